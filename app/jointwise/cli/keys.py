"""Issuing and revoking keys."""

from typing import Annotated, Literal

import typer

from jointwise.cli import screen
from jointwise.cli.session import Session, remote
from jointwise.cli.views import records

app = typer.Typer(help="Issue, list and revoke keys.", no_args_is_help=True)


@remote(app, name="list")
def list_keys(session: Session) -> None:
    """List the keys. Their secrets are not stored."""
    session.show(session.client.keys(), records.keys)


@remote(app)
def create(
    session: Session,
    name: Annotated[str, typer.Argument(help="Every record made with the key carries it.")],
    role: Annotated[Literal["line", "engineer", "admin"], typer.Option(help="A line may only predict and observe.")],
) -> None:
    """Issue a key, and print it."""
    issued = session.client.create_key(name, role)
    screen.note(f"The {issued.role} key '{issued.name}' is shown this once.")
    session.show(issued, lambda issued: screen.say(issued.key))


@remote(app)
def revoke(session: Session, name: str) -> None:
    """Revoke a key, at once and for good."""
    session.show(session.client.revoke_key(name), lambda key: screen.say(f"The key '{key.name}' is revoked."))


@remote(app)
def whoami(session: Session) -> None:
    """Show the name and role of the key in use."""
    session.show(session.client.me(), lambda me: screen.say(f"{me.name} ({me.role}) at {session.client.url}"))
