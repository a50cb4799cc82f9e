"""Carrying a model over to a new material or range."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from jointwise.cli import screen, uploading
from jointwise.cli.exits import Exit
from jointwise.cli.options import FileReading, Last, ProcessName, SameName, Seed, Settings, Source, TableFile, Version
from jointwise.cli.pairs import Vocabulary
from jointwise.cli.saving import Destination
from jointwise.cli.session import Session, remote
from jointwise.cli.views import adaptation, tables

if TYPE_CHECKING:
    from jointwise.client.adaptation import Planning

app = typer.Typer()
_PANEL = "Adapt"


@remote(app, _PANEL)
def backlog(session: Session, process: ProcessName, last: Last = 20) -> None:
    """List the joints that the live model was asked about and doubts."""
    session.show(session.client.backlog(process, limit=last), lambda entries: adaptation.backlog(entries, process))


@remote(app, _PANEL)
def plan(
    session: Session,
    process: ProcessName,
    destination: Destination,
    settings: Settings = None,
    count: Annotated[int, typer.Option(help="How many runs.")] = 20,
    seed: Seed = 0,
) -> None:
    """Plan the runs to simulate or test next.

    An input that is not named varies as it does in the data. Fill in the file's results, and give it to `adapt`.
    """
    destination.check()
    names = Vocabulary.of(session.client, process)
    space = names.space(settings)
    request: Planning = {"fixed": space.fixed, "ranges": space.ranges, "choices": space.choices}
    request |= {"count": count, "seed": seed}
    with session.working("Planning"):
        if destination.to:
            destination.write(session.client.plan_table(process, destination.format, **request))
        else:
            planned = session.client.plan(process, **request)
    if destination.to:
        follow = screen.command("adapt", process, destination.to)
        said = f"The plan is in {destination.to}. Make the runs, fill in their results, and then: {follow}"
        session.show({"file": destination.to}, lambda _: screen.say(said))
    else:
        session.show(planned, lambda planned: adaptation.plan(planned, names))


@remote(app, _PANEL)
def adapt(
    session: Session,
    process: ProcessName,
    file: TableFile,
    reading: FileReading,
    source: Source = "simulation",
    strategy: Literal["auto", "classic"] = "auto",
    promote: Annotated[bool, typer.Option("--promote", help="Make it live if it passes the gate.")] = False,
    version: Version = None,
    seed: Seed = 0,
    replace: SameName = None,
) -> Exit | None:
    """Adapt the model to a file of new runs.

    The exit code is 13 if the new version fails the gate, or was to be promoted and is not.
    """
    client = session.client
    names = Vocabulary.of(client, process)
    dataset = uploading.upload(session, process, file, source, replace, reading)
    if not session.as_json:
        tables.dataset(dataset)
    job = client.adapt(
        process, [dataset.id], strategy=strategy, version=version, seed=seed, promote=promote, wait=False
    )
    result = (job := session.wait(job, "Adapting")).result or {}
    session.show(job, lambda _: adaptation.outcome(result, process, names))
    return None if result["passed"] and (result["live"] or not promote) else Exit.NOT_PASSED


@remote(app, _PANEL)
def alerts(
    session: Session,
    process: ProcessName,
    close: Annotated[str | None, typer.Option(metavar="REASON", help="Close the open alert first.")] = None,
    last: Last = 20,
) -> None:
    """List drift alerts."""
    if close is not None:
        session.client.close_alert(process, close)
    session.show(session.client.alerts(process, limit=last), adaptation.alerts)
