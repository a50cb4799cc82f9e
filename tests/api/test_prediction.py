import json
from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import pytest

from jointwise.contract.prediction import BatchDecision, BatchReply, Decision, PredictReply
from tests import plate
from tests.plate import BAD, GOOD, columns


@pytest.fixture(scope="module")
def process(service):
    plate.live(service, "plate")
    return "plate"


@pytest.fixture
def part():
    return str(uuid4())


def recorded(service, reference, **query):
    return service.call("GET", "/decisions", params={"reference": reference, **query})["items"]


def test_a_good_joint_is_ok_and_a_bad_one_is_not(service, process):
    reply = PredictReply(**service.predict(process, GOOD))
    assert (reply.verdict, reply.action, reply.domain.status, reply.domain.reasons) == ("ok", "reuse", "inside", [])
    for name, value in plate.truth(**GOOD).items():
        assert reply.outputs[name].lower < value < reply.outputs[name].upper
    interlock, force = reply.outputs.values()
    assert interlock.upper - interlock.lower == pytest.approx(2 * 1.645 * 0.01, rel=0.3)
    assert (interlock.limits, interlock.unit, force.verdict, force.p_ok) == (
        {"min": 0.3, "max": None},
        "mm",
        "undefined",
        None,
    )
    assert reply.p_ok > 0.99
    bad = service.predict(process, BAD)
    assert (bad["verdict"], bad["p_ok"] < 0.01) == ("not_ok", True)


@pytest.mark.parametrize("change", [{"depth": 3}, {"depth": 1e300}, {"width": -1.7e308}, {"material": "wood"}])
def test_outside_is_never_decided(service, process, change):
    reply = service.predict(process, GOOD | change)
    assert (reply["domain"]["status"], reply["action"]) == ("outside", "collect_data")
    assert (reply["verdict"], reply["outputs"]["interlock"]["verdict"], reply["p_ok"]) == (
        "not_decidable",
        "not_decidable",
        None,
    )
    assert next(iter(change)) in reply["domain"]["reasons"][0]
    assert (reply["outputs"]["force"]["value"] is None) == ("material" in change)


def test_an_uncertain_corner_asks_for_a_simulation(service, process):
    reply = service.predict(process, {"material": "steel", "depth": 2.05, "width": 6.05})
    force = reply["outputs"]["force"]
    assert force["uncertainty"] > force["uncertainty_threshold"]
    assert (reply["action"], reply["domain"]["status"]) == ("simulate_point", "edge")


@pytest.mark.parametrize(
    ("limits", "verdict", "used"),
    [
        ({"max": 0.35}, "not_ok", {"min": 0.3, "max": 0.35}),
        ({"min": 0.45}, "not_decidable", {"min": 0.45, "max": None}),
        ({"min": None, "max": 1e308}, "ok", {"min": None, "max": 1e308}),
        ({"min": None}, "undefined", {"min": None, "max": None}),
        (None, "undefined", {"min": None, "max": None}),
    ],
)
def test_a_request_overrides_limits_bound_by_bound(service, process, limits, verdict, used):
    reply = service.predict(process, GOOD, limits={"interlock": limits})
    assert (reply["verdict"], reply["outputs"]["interlock"]["limits"]) == (verdict, used)


@pytest.mark.parametrize("value", ["NaN", '"NaN"', "1e999", "-Infinity", "true", "null", '"1.5"', "[1]", "9" * 400])
def test_a_bad_value_is_named_and_not_recorded(service, process, part, value):
    body = json.dumps({"inputs": GOOD | {"depth": "?"}, "reference": part}).replace('"?"', value)
    reply = service.api.post(f"/processes/{process}/predict", content=body)
    assert (reply.status_code, reply.headers["content-type"]) == (422, "application/problem+json")
    assert "inputs.depth" in reply.json()["detail"]
    assert recorded(service, part) == []


@pytest.mark.parametrize(
    ("inputs", "options", "status", "named"),
    [
        ({"material": "steel", "depth": 1.5}, {}, 422, "lacks width"),
        ({"material": "steel", "depth": 1.5, "widht": 5}, {}, 422, "Did you mean 'width'"),
        (GOOD | {"material": True}, {}, 422, "inputs.material"),
        (GOOD, {"limits": {"neck": {"min": 1}}}, 422, "limits.neck"),
        (GOOD, {"limits": {"interlock": {"max": 0.2}}}, 422, "min 0.3 is above max 0.2"),
        (GOOD, {"limit": {}}, 422, "limit: is not a known field"),
        (GOOD, {"reference": "x" * 201}, 422, "reference"),
        (GOOD, {"version": 7}, 404, "no version 7"),
    ],
)
def test_a_bad_request_names_its_fault(service, process, inputs, options, status, named):
    assert named in service.predict(process, inputs, status, **options)["detail"]


def test_a_process_without_a_model_says_so(service, name):
    service.predict(name, GOOD, 404)
    service.call("PUT", f"/processes/{name}", plate.SPEC)
    assert "no model yet" in service.predict(name, GOOD, 409)["detail"]


def test_a_category_is_the_same_as_text_or_number(service, name):
    plate.live(
        service, name, table=[row | {"material": 1 if row["material"] == "steel" else "Alu"} for row in plate.rows()]
    )
    for spellings in ([1, 1.0, "1", " 1.0"], ["Alu", "ALU "]):
        replies = [service.predict(name, GOOD | {"material": spelling}) for spelling in spellings]
        assert all(reply["outputs"] == replies[0]["outputs"] and reply["verdict"] == "ok" for reply in replies)


def test_limits_and_confidence_apply_at_once_and_a_version_keeps_its_variables(service, name):
    plate.live(service, name)
    narrow = service.predict(name, GOOD)["outputs"]["force"]
    spec = {
        "inputs": [*plate.SPEC["inputs"], {"name": "speed"}],
        "outputs": [{"name": "force", "unit": "kN", "limits": {"max": 10}}],
    }
    service.call("PUT", f"/processes/{name}", spec | {"confidence": 0.99})
    for inputs in (GOOD, GOOD | {"speed": 3}):
        reply = service.predict(name, inputs)
        assert (reply["verdict"], reply["outputs"]["interlock"]["limits"]["min"]) == ("not_ok", 0.3)
        assert reply["outputs"]["force"]["upper"] > narrow["upper"]
        assert "'speed' is newer" in reply["warnings"][0]
    service.call("PUT", f"/processes/{name}", spec | {"confidence": 0.999})
    reply = service.predict(name, GOOD)
    assert (reply["verdict"], reply["outputs"]["force"]["lower"]) == ("not_decidable", None)
    assert "needs 999" in reply["warnings"][0]


def test_a_request_cannot_lift_a_filter(service, name):
    plate.live(
        service, name, plate.SPEC | {"outputs": [{"name": "interlock", "valid": {"min": 0.25}}, {"name": "force"}]}
    )
    reply = service.predict(name, BAD, limits={"interlock": None, "force": {"max": 99}})
    assert (reply["verdict"], reply["outputs"]["interlock"]["limits"]["min"]) == ("not_ok", 0.25)
    assert reply["failure"]["probability"] > 0.9
    service.call("PUT", f"/processes/{name}", plate.SPEC | {"outputs": [{"name": "interlock"}, {"name": "force"}]})
    assert "applies the old one" in service.predict(name, BAD)["warnings"][0]


def test_a_decision_reads_back_by_id_and_by_part(service, process, part):
    text = f"{part}'; DROP TABLE decisions; -- ü%"
    replies = [service.predict(process, GOOD, reference=text, joint=joint) for joint in ("A", "B", "A")]
    stored = service.call("GET", f"/decisions/{replies[0]['decision_id']}")
    assert stored.items() >= replies[0].items()
    decision = Decision(**stored)
    assert (decision.inputs, decision.reference, decision.key, decision.observations) == (GOOD, text, "admin", [])
    assert decision.created_at.utcoffset().total_seconds() == 0
    assert recorded(service, text, joint="A", process=process)[1:] == [stored]
    first = service.call("GET", "/decisions", params={"reference": text, "limit": 2})
    listed = first["items"] + recorded(service, text, before=first["next"])
    assert [item["decision_id"] for item in listed] == [reply["decision_id"] for reply in reversed(replies)]
    for unknown in (uuid4(), "nonsense"):
        service.call("GET", f"/decisions/{unknown}", expect=404)


def test_an_empty_identifier_is_none(service, process, part):
    replies = [service.predict(process, inputs, reference=part, joint="", request_id="") for inputs in (GOOD, BAD)]
    service.predict_batch(process, columns(GOOD, BAD), reference=[part, ""], joint=["", 7])
    batch, *singles = recorded(service, part)
    assert (batch["rows"], [each["joint"] for each in singles]) == ([0], [None, None])
    assert replies[0]["decision_id"] != replies[1]["decision_id"]


def test_a_retry_gets_the_first_reply_even_after_a_promotion(service, name, part):
    plate.live(service, name)
    first = service.predict(name, GOOD, reference=part, request_id="r1")
    service.train(name, method="fuzzy", promote=True)
    same = {"reference": part, "inputs": {"width": 5, "depth": 1.7, "material": "steel"}}
    assert service.call("POST", f"/processes/{name}/predict", same, headers={"Idempotency-Key": "r1"}) == first
    assert "different request" in service.predict(name, BAD, 409, reference=part, request_id="r1")["detail"]
    service.predict(name, GOOD, 409, reference=part, request_id="r1", limits={"interlock": {"min": None}})
    assert len(recorded(service, part)) == 1


def test_racing_requests_each_get_their_own_answer_and_retries_one_record(service, process, part):
    def ask(index):
        if index % 4 == 3:
            return service.predict(process, GOOD | {"depth": None}, 422, reference=part)
        return service.predict(
            process, GOOD | {"width": 4.1 + index // 4 / 20}, reference=part, request_id=f"{part}{index // 4}"
        )

    with ThreadPoolExecutor(16) as threads:
        replies = list(threads.map(ask, range(128)))
    assert replies[0::4] == replies[1::4] == replies[2::4]
    expected = [plate.truth("steel", 1.7, 4.1 + step / 20)["force"] for step in range(32)]
    assert [reply["outputs"]["force"]["value"] for reply in replies[0::4]] == pytest.approx(expected, abs=0.2)
    assert len(recorded(service, part)) == 32


@pytest.mark.parametrize("copies", [1, 1000], ids=["small", "a car body"])
def test_a_batch_answers_as_single_requests_do_and_is_one_decision(service, process, part, copies):
    requests, minima = [GOOD, BAD, GOOD | {"material": "wood"}], [0.9, None, 0.1]
    joints = [f"J{row}" for row in range(3 * copies)]
    options = {
        "limits": {"interlock": {"min": minima * copies, "max": 2}},
        "reference": part,
        "joint": joints,
        "request_id": part,
    }
    reply = service.predict_batch(process, columns(*requests * copies), **options)
    assert BatchReply(**reply).verdict == ["not_ok", "ok", "not_decidable"] * copies
    for row, (inputs, least) in enumerate(zip(requests, minima, strict=True)):
        single = service.predict(process, inputs, limits={"interlock": {"min": least, "max": 2}})["outputs"][
            "interlock"
        ]
        for field in ("value", "lower", "upper", "p_ok"):
            assert reply["outputs"]["interlock"][field][row - 3] == pytest.approx(single[field])
    assert service.predict_batch(process, columns(*requests * copies), **options) == reply
    (match,) = recorded(service, part, joint="J1")
    assert (match["rows"], match["counts"]["joints"], match["counts"]["outside"]) == ([1], 3 * copies, copies)
    stored = service.call("GET", f"/decisions/{match['decision_id']}")
    assert stored.items() >= reply.items()
    assert BatchDecision(**stored).joint == joints


def test_a_bad_row_refuses_the_batch_or_only_itself(service, process):
    inputs = columns(GOOD, GOOD | {"depth": "deep"}, GOOD)
    assert "Row 1 (from 0): inputs.depth" in service.predict_batch(process, inputs, 422)["detail"]
    assert (
        "joint has 2 values" in service.predict_batch(process, inputs, 422, joint=["a", "b"], on_error="row")["detail"]
    )
    reply = BatchReply(
        **service.predict_batch(process, inputs, on_error="row", limits={"interlock": {"max": [1, 1, 0.1]}})
    )
    assert reply.verdict == reply.outputs["interlock"].verdict == ["ok", "not_decidable", "not_decidable"]
    assert reply.outputs["force"].value[1:] == [None, None]
    assert [error and error.split()[0] for error in reply.errors] == [None, "inputs.depth", "limits.interlock:"]


@pytest.mark.parametrize("second", [BAD, GOOD | {"depth": None}])
def test_a_large_batch_keeps_a_row_that_differs_from_all_the_others(service, process, second):
    def ask(rows):
        joints, least = [GOOD] * rows, [0.3] * rows
        joints[1], least[2] = second, 0.9
        return service.predict_batch(process, columns(*joints), limits={"interlock": {"min": least}}, on_error="row")

    small, large = ask(4), ask(1000)
    assert large["verdict"] == small["verdict"] + ["ok"] * 996
    for name, output in small["outputs"].items():
        assert large["outputs"][name]["limits"] == {end: own + own[3:] * 996 for end, own in output["limits"].items()}
        for field in ("value", "lower", "scatter", "uncertainty_threshold"):
            assert large["outputs"][name][field] == pytest.approx(output[field] + output[field][3:] * 996, abs=1e-6)
