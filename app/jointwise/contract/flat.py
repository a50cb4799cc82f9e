"""A prediction's reply for controllers: one level, with integer codes."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field

# Verdicts are OPC UA's ResultEvaluationEnum. A register that nothing has written to holds 0, so 0 is never good news.
CODES: dict[str, dict[str | None, int]] = {
    "verdict": {"undefined": 0, "ok": 1, "not_ok": 2, "not_decidable": 3},
    "action": {None: 0, "reuse": 1, "simulate_point": 2, "collect_data": 3},
    "domain": {None: 0, "inside": 1, "edge": 2, "outside": 3},
}


class FlatReply(BaseModel):
    """Also NAME_value, NAME_lower, NAME_upper, NAME_p_ok and NAME_verdict for each output. A batch gives columns."""

    model_config = ConfigDict(extra="allow")

    decision_id: str
    version: int
    synthetic: int
    verdict: int | list[int] = Field(description="0 undefined, 1 ok, 2 not_ok, 3 not_decidable.")
    action: int | list[int] = Field(description="1 reuse, 2 simulate_point, 3 collect_data; 0 for a bad row.")
    domain: int | list[int] = Field(description="1 inside, 2 edge, 3 outside; 0 for a bad row.")
    p_ok: float | list[float | None] | None


def flatten(reply: dict[str, Any]) -> dict[str, Any]:
    flat = {
        "decision_id": reply["decision_id"],
        "version": reply["version"],
        "synthetic": int(reply["synthetic"]),
        "verdict": _coded("verdict", reply["verdict"]),
        "action": _coded("action", reply["action"]),
        "domain": _coded("domain", reply["domain"]["status"]),
        "p_ok": reply["p_ok"],
    }
    for name, output in reply["outputs"].items():
        flat |= {f"{name}_{field}": output[field] for field in ("value", "lower", "upper", "p_ok") if field in output}
        flat[f"{name}_verdict"] = _coded("verdict", output["verdict"])
    return flat


def _coded(field: str, words: Any) -> int | list[int]:
    codes = CODES[field]
    return [codes[word] for word in words] if isinstance(words, list) else codes[words]
