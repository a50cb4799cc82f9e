"""Asking about joints, and reporting what they turned out to be."""

from pathlib import Path
from typing import Annotated

import typer

from jointwise.cli.exits import Exit, for_verdicts
from jointwise.cli.options import FileReading, LimitOptions, ProcessName, Reason, Source, Version
from jointwise.cli.pairs import Vocabulary
from jointwise.cli.saving import Destination
from jointwise.cli.screen import say, warn
from jointwise.cli.session import Session, remote
from jointwise.cli.views import answers
from jointwise.contract.errors import InvalidInput

app = typer.Typer()
_PANEL = "Predict"


@remote(app, _PANEL)
def predict(
    session: Session,
    process: ProcessName,
    words: Annotated[list[str], typer.Argument(metavar="NAME=VALUE... | FILE")],
    reading: FileReading,
    destination: Destination,
    limits: LimitOptions,
    reference: Annotated[str | None, typer.Option(help="The part's serial number or VIN.")] = None,
    joint: Annotated[str | None, typer.Option(help="The position on that part.")] = None,
    request_id: Annotated[str | None, typer.Option(help="Running it again then records nothing new.")] = None,
    version: Version = None,
) -> Exit:
    """Judge one joint, or every row of a file.

    The exit code is 0 only if every verdict is ok: 10 is not_ok, 11 not_decidable, and 12 undefined.
    """
    client = session.client
    if (file := _as_file(words)) is None:
        if destination.to:
            raise InvalidInput("--to is for a file of joints. For one joint, give --json and redirect it.")
        names = Vocabulary.of(client, process)
        reply = client.predict(
            process,
            names.values(words),
            limits=names.limits(limits),
            reference=reference,
            joint=joint,
            version=version,
            request_id=request_id,
        )
        session.show(reply, lambda reply: answers.prediction(reply, process))
        return for_verdicts([reply.verdict])
    if limits.lowest or limits.highest or joint:
        raise InvalidInput("For a file, give these as its columns: `OUTPUT min`, `OUTPUT max` and `joint`.")
    ending = ".xlsx" if file.suffix.lower().startswith((".xls", ".ods")) else ".csv"
    destination.to = saved = destination.to or file.with_name(f"{file.stem}-predicted{ending}")
    destination.check(file)
    with session.working("Predicting"):
        answer = client.predict_file(
            process,
            file,
            format=destination.format,
            reference=reference,
            version=version,
            request_id=request_id,
            **reading.given,
        )
    destination.write(answer.content)
    session.show(answer.model_dump(exclude={"content"}) | {"file": saved}, lambda _: answers.file(answer, saved))
    return for_verdicts([word for word, count in answer.counts.items() if count and word != "errors"])


def _as_file(words: list[str]) -> Path | None:
    path = Path(words[0])
    if len(words) > 1 or ("=" in words[0] and not path.is_file()):
        return None
    if not path.is_file():
        raise InvalidInput(f"'{path}' is neither a file nor NAME=VALUE.")
    return path


@remote(app, _PANEL)
def observe(
    session: Session,
    process: ProcessName,
    reading: FileReading,
    words: Annotated[list[str] | None, typer.Argument(metavar="OUTPUT=VALUE... | FILE")] = None,
    decision: Annotated[str | None, typer.Option(help="The prediction's id. Not for a file.")] = None,
    row: Annotated[int | None, typer.Option(help="Which joint of a batch, from 0.")] = None,
    failed: Annotated[bool, typer.Option("--failed", help="The run broke down.")] = False,
    source: Source = "simulation",
) -> None:
    """Record true results. A file is matched by reference and joint."""
    client = session.client
    if words and (file := _as_file(words)):
        if decision or failed or row is not None:
            raise InvalidInput("--decision, --row and --failed are for one joint, not for a file.")
        with session.working("Uploading"):
            many = client.observe_table(process, file, source=source, **reading.given)
        session.show(many, lambda many: answers.observed(many.ids, many.job))
    elif decision:
        if (owner := client.decision(decision).process) != process:
            raise InvalidInput(f"That decision is of the process '{owner}', not '{process}'.")
        outputs = Vocabulary.of(client, process).values(words)
        one = client.observe(decision, outputs, failed=failed, source=source, row=row)
        session.show(one, lambda one: answers.observed([one.id], one.job))
    else:
        raise InvalidInput("Give a file of results, or --decision with the id that `predict` printed.")


@remote(app, _PANEL)
def withdraw(session: Session, observation: int, reason: Reason = "") -> None:
    """Keep a mistaken observation out of later models."""
    done = session.client.withdraw(observation, reason)
    session.show(done, lambda done: say(f"Observation {done.id} is withdrawn."))
    if not session.as_json:
        warn(f"Version {version} learned from it. If that one is live, roll back." for version in done.learned_by)
