"""The `jointwise` command."""

import typer

from jointwise.cli import adapting, archive, keys, listings, operations, predicting, studies, training

app = typer.Typer(
    help="Checked, recorded joint-quality predictions. Start with `jointwise demo`, or `jointwise serve`.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for commands in (operations, training, predicting, adapting, studies, listings, archive):
    app.add_typer(commands.app)
app.add_typer(keys.app, name="keys")
