"""The commands for whoever runs the service. Each imports the server only when it is run."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import typer
from pydantic import ValidationError

from jointwise.contract.errors import JointwiseError

app = typer.Typer()
Host = Annotated[str, typer.Option(help="The address to listen on.")]
Port = Annotated[int, typer.Option(min=1, max=65535)]
Workers = Annotated[int, typer.Option(min=1, help="API processes.")]


@contextmanager
def _faults_as_messages() -> Iterator[None]:
    try:
        yield
    except (JointwiseError, OSError, ValidationError) as error:
        typer.echo(f"Error: {error}", err=True)
        raise typer.Exit(1) from error


@app.command()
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


@app.command()
def demo(host: Host = "127.0.0.1", port: Port = 8000, workers: Workers = 1) -> None:
    """Serve, with the synthetic example processes loaded."""
    from jointwise import server

    with _faults_as_messages():
        server.serve(server.Listener(host, port, workers), demo=True)


@app.command()
def worker() -> None:
    """Run a job worker alone."""
    from jointwise import server

    with _faults_as_messages():
        server.work_alone()
