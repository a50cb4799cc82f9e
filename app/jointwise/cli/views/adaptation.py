"""The backlog, plans, adaptations and alerts."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from jointwise.cli.screen import command, exact, label_synthetic, number, say, score, table, warn, with_unit

if TYPE_CHECKING:
    from jointwise.cli.pairs import Vocabulary
    from jointwise.contract.adaptation import Alert, BacklogEntry, Plan


def plan_command(process: str, request: Mapping[str, Any]) -> str:
    words = [f"{name}={exact(value)}" for name, value in request.get("fixed", {}).items()]
    words += [f"{name}={exact(own['min'])}..{exact(own['max'])}" for name, own in request.get("ranges", {}).items()]
    words += [f"{name}={exact(value)}" for name, own in request.get("choices", {}).items() for value in own]
    return command("plan", process, *words, "--count", request.get("count", 20), "--to", "plan.csv")


def backlog(entries: list[BacklogEntry], process: str) -> None:
    for entry in entries:
        joint = " ".join(f"{name}={exact(value)}" for name, value in entry.inputs.items())
        say(f"{entry.action}, asked {entry.asked:,} {'time' if entry.asked == 1 else 'times'}: {joint}", "bold")
        for reason in entry.reasons:
            say(f"  {reason}")
        if entry.action == "collect_data":
            say(f"  {plan_command(process, entry.plan.body)}")
        else:
            row = [] if entry.row is None else ["--row", entry.row]
            say(f"  {command('observe', process, '--decision', entry.decision_id, *row, 'OUTPUT=X')}")
    if not entries:
        say("The live model doubts nothing that it was asked.")


def plan(planned: Plan, names: Vocabulary) -> None:
    titles = ["Run", *(with_unit(name, names.unit(name)) for name in planned.rows[0])]
    table(titles, ([run, *row.values()] for run, row in enumerate(planned.rows, 1)))
    chosen = f"where version {planned.version} is least sure" if planned.version else "spread evenly"
    say(f"{len(planned.rows):,} runs, {chosen}. For a table to fill in, add --to plan.csv.")
    label_synthetic(planned.synthetic)


def outcome(result: Mapping[str, Any], process: str, names: Vocabulary) -> None:
    outputs, version = result["outputs"].items(), result["version"]
    say("On the new rows, the old model's CoP and R², and the error before and after with each row held out:")
    table(
        ["Output", "CoP", "R²", "Advice", "RMSE before", "After", "Applied"],
        (
            [with_unit(name, names.unit(name)), score(own["cop"]), score(own["r2"]), own["recommendation"]]
            + [number(own[when]["rmse"], 3) for when in ("before", "after")]
            + [own["applied"]]
            for name, own in outputs
            if "recommendation" in own
        ),
    )
    table(
        ["Class", "Log loss before", "After", "Applied"],
        (
            [name, own["log_loss_before"], own["log_loss_after"], own["applied"]]
            for name, own in outputs
            if "log_loss_before" in own
        ),
    )
    warn(result["warnings"])
    if result["live"]:
        say(f"Version {version} passed the gate, and is live.", "bold green")
    elif result["passed"]:
        say(f"Version {version} passed the gate. To make it live: {command('promote', process, version)}", "bold")
    else:
        say(f"Version {version} failed the gate, and is not live.", "bold red")


def alerts(alerts: list[Alert]) -> None:
    table(
        ["When", "Kind", "Open", "Version", "Job", "Detail", "Closed because"],
        ([a.created_at, a.kind, a.open, a.version, a.job, a.detail, a.closed_because] for a in alerts),
        "There has been no alert.",
    )
