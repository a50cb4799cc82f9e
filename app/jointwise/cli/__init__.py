"""The `jointwise` command."""

import typer

from jointwise.cli import operations

app = typer.Typer(
    help="Checked, recorded joint-quality predictions.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.add_typer(operations.app)
