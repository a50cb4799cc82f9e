"""The commands for whoever runs the service. Each imports the server only when it is run."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from jointwise.cli import screen
from jointwise.contract.errors import JointwiseError

app = typer.Typer()
_PANEL = "Run the service"
Host = Annotated[str, typer.Option(help="The address to listen on.")]
Port = Annotated[int, typer.Option(min=1, max=65535)]
Workers = Annotated[int, typer.Option(min=1, help="API processes.")]


@contextmanager
def _faults_as_messages() -> Iterator[None]:
    from pydantic import ValidationError

    try:
        yield
    except (JointwiseError, OSError, ValidationError) as error:
        typer.echo(f"Error: {error}", err=True)
        raise typer.Exit(1) from error


@app.command(rich_help_panel=_PANEL)
def serve(
    host: Host = "127.0.0.1",
    port: Port = 8000,
    workers: Workers = 1,
    worker: Annotated[bool, typer.Option(help="Also run a job worker.")] = True,
) -> None:
    """Migrate the database, then run the API and a job worker."""
    from jointwise import server

    with _faults_as_messages():
        server.serve(server.Listener(host, port, workers), worker)


@app.command(rich_help_panel=_PANEL)
def demo(host: Host = "127.0.0.1", port: Port = 8000, workers: Workers = 1) -> None:
    """Serve, with the synthetic example processes loaded."""
    from jointwise import server

    with _faults_as_messages():
        server.serve(server.Listener(host, port, workers), demo=True)


@app.command(rich_help_panel=_PANEL)
def worker() -> None:
    """Run a job worker alone."""
    from jointwise import server

    with _faults_as_messages():
        server.work_alone()


@app.command(rich_help_panel=_PANEL)
def backup(file: Annotated[Path, typer.Argument(help="It must not exist.")]) -> None:
    """Copy the SQLite database to a file. The service may keep running."""
    from jointwise.settings import Settings
    from jointwise.store.backups import back_up

    with _faults_as_messages():
        back_up(Settings(), file)
    screen.say(f"The backup {file} is written and checked.")


@app.command(rich_help_panel=_PANEL)
def restore(file: Path) -> None:
    """Put a backup in the place of the SQLite database, which is kept under another name. Stop the service first."""
    from jointwise.settings import Settings
    from jointwise.store import backups

    with _faults_as_messages():
        kept = backups.restore(Settings(), file)
    screen.say(f"{file} is restored. Keys that were revoked after it was made hold again.")
    if kept:
        screen.say(f"The database that it replaced, with any later decisions, is kept as {kept}")
