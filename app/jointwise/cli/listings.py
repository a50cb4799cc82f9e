"""Looking up what is stored."""

from typing import Annotated

import typer

from jointwise.cli.options import Last, ProcessName
from jointwise.cli.session import Session, remote
from jointwise.cli.views import answers, records, tables
from jointwise.cli.views import models as cards
from jointwise.contract.errors import InvalidInput

app = typer.Typer()
_PANEL = "Look up"
One = Annotated[int | None, typer.Argument(help="Show this one in full.")]


@remote(app, _PANEL)
def processes(session: Session, process: Annotated[str | None, typer.Argument(help="Show this one.")] = None) -> None:
    """List the processes, or show one's variables and limits."""
    if process is None:
        session.show(session.client.processes(), records.processes)
    else:
        session.show(session.client.process(process), tables.process)


@remote(app, _PANEL)
def datasets(
    session: Session,
    process: ProcessName,
    number: One = None,
    archive: Annotated[
        bool | None, typer.Option("--archive/--restore", help="Keep it out of later training, or bring it back.")
    ] = None,
) -> None:
    """List a process's datasets, or show or archive one."""
    client = session.client
    every = client.datasets(process)
    if number is None and archive is None:
        return session.show(every, records.datasets)
    if number is None or number not in [own.id for own in every]:
        raise InvalidInput(f"Give the number of a dataset of '{process}': {[own.id for own in every]}.")
    if archive is not None:
        client.archive_dataset(number, archive)
    return session.show(client.dataset(number), lambda dataset: tables.dataset(dataset, in_full=True))


@remote(app, _PANEL)
def models(session: Session, process: ProcessName, version: One = None, last: Last = 20) -> None:
    """List a process's model versions, or show one's card."""
    client = session.client
    if version is None:
        session.show(client.models(process, limit=last), cards.versions)
    else:
        session.show(client.model(process, version), lambda card: cards.card(card, client.process(process)))


@remote(app, _PANEL)
def decisions(
    session: Session,
    id: Annotated[str | None, typer.Argument(help="Show this one in full.")] = None,
    process: Annotated[str | None, typer.Option("--process", "-p")] = None,
    reference: Annotated[str | None, typer.Option(help="A part's serial number or VIN.")] = None,
    joint: str | None = None,
    last: Last = 20,
) -> None:
    """List recorded predictions, or show one."""
    if id is None:
        session.show(session.client.decisions(process, reference=reference, joint=joint, limit=last), answers.listing)
    else:
        session.show(session.client.decision(id), answers.decision)


@remote(app, _PANEL)
def jobs(
    session: Session,
    number: One = None,
    process: Annotated[str | None, typer.Option("--process", "-p")] = None,
    wait: Annotated[bool, typer.Option("--wait", help="Until it ends. The exit code is 1 if it fails.")] = False,
    cancel: Annotated[bool, typer.Option("--cancel")] = False,
    last: Last = 20,
) -> None:
    """List jobs, or show, wait for or cancel one."""
    client = session.client
    if number is None:
        if wait or cancel:
            raise InvalidInput("Give the job's number.")
        return session.show(client.jobs(process, limit=last), records.jobs)
    job = client.cancel(number) if cancel else client.job(number)
    return session.show(session.wait(job, f"Job {number}", own=False) if wait else job, records.job)
