"""From a file to a live model."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from jointwise.cli import definition, screen, uploading
from jointwise.cli.definition import Judging, Meaning, Roles
from jointwise.cli.exits import Exit
from jointwise.cli.options import FileReading, ProcessName, Reason, SameName, Seed, Source, TableFile, pairs_option
from jointwise.cli.pairs import Vocabulary, listed
from jointwise.cli.session import Session, remote
from jointwise.cli.views import models, tables
from jointwise.contract.errors import InvalidInput, JointwiseError, NotFound

if TYPE_CHECKING:
    from jointwise.client import Client
    from jointwise.contract.process import Process, ProcessSpec
    from jointwise.contract.training import ModelCard, TrainingRequest

app = typer.Typer()
_PANEL = "From a file to a model"


@remote(app, _PANEL)
def inspect(session: Session, file: TableFile, roles: Roles, reading: FileReading) -> None:
    """Show a file's columns and the role proposed for each."""
    with session.working("Reading"):
        found = session.client.inspect(
            file, outputs=listed(roles.outputs), inputs=listed(roles.inputs), **reading.given
        )
    options = [f"--{name.replace('_', '-')}={own}" for name, own in reading.given.items() if own is not None]
    options += [f"--inputs={own}" for own in roles.inputs or []]
    session.show(found, lambda found: tables.inspection(found, file, options))


@remote(app, _PANEL)
def train(
    session: Session,
    file: TableFile,
    reading: FileReading,
    meaning: Meaning,
    judging: Judging,
    roles: Roles,
    process: Annotated[str | None, typer.Option("--process", "-p", help="The file's name when absent.")] = None,
    source: Source = "simulation",
    method: Annotated[
        Literal["auto", "linear", "fuzzy", "neural", "gp", "anfis"] | None,
        typer.Option(metavar="NAME", help="auto, linear, fuzzy, neural, gp or anfis. The live model's, or auto."),
    ] = None,
    option: Annotated[list[str] | None, pairs_option("--option", "NAME=VALUE", "A method's option.")] = None,
    seed: Seed = 0,
    promote: Annotated[bool, typer.Option(help="Make it live. A first model always is.")] = True,
    replace: SameName = None,
) -> Exit | None:
    """Make a live model from a file of runs.

    Run it again when the file has grown: the process keeps its definition, and the file replaces its earlier upload.
    """
    from jointwise.contract.training import TrainingRequest

    client, name, stored = session.client, process or re.sub(r"[^\w .-]+", "-", file.stem).strip(" .-")[:100], None
    with suppress(NotFound):
        stored = client.process(name)
    live = client.model(name, stored.live_version) if stored and stored.live_version else None
    chosen, options = (live.method, live.options) if live and not method else (method or "auto", {})
    options = options | _method_options(option)
    request = TrainingRequest.model_validate({"method": chosen, "options": options, "seed": seed})
    spec = definition.with_options(_spec_for(session, file, stored, roles, reading), judging, meaning)
    defined = client.define(name, spec)
    try:
        dataset = uploading.upload(session, name, file, source, replace, reading)
    except JointwiseError:
        if stored:
            client.define(name, stored)
        raise
    if not session.as_json:
        tables.process(defined)
        tables.dataset(dataset)
    if live and _is_current(client, live, defined, request):
        screen.note(f"Version {live.version} has learned from these rows already, so nothing is trained.")
        card, warnings = live, []
    else:
        job = client.train(name, method=request.method, options=options, seed=seed, promote=promote, wait=False)
        result = session.wait(job, "Training").result or {}
        card = client.model(name, result["version"])
        warnings = [text for text in result["warnings"] if text.startswith("Not promoted")]
    reply = {"process": client.process(name), "dataset": dataset, "model": card}
    session.show(reply, lambda _: models.trained(card, defined, warnings, _typical(client, card)))
    return Exit.NOT_PASSED if promote and not card.live else None


def _spec_for(
    session: Session, file: Path, stored: "Process | None", roles: Roles, reading: FileReading
) -> "ProcessSpec":
    outputs = listed(roles.outputs) or list(dict.fromkeys(own.header for own in stored.outputs) if stored else [])
    if not outputs:
        raise InvalidInput(
            f"Name the result columns, as in --outputs interlock,neck. To see them: {screen.command('inspect', file)}"
        )
    with session.working("Reading"):
        found = session.client.inspect(file, outputs=outputs, inputs=listed(roles.inputs), **reading.given)
    if not stored:
        for warning in found.warnings:
            screen.note(f"Note: {warning}", "yellow")
        return found.process
    spec = definition.with_variables(stored, found.process, roles)
    read = {own.source[0] for own in spec.variables}
    varying = {column.name for column in found.columns if column.distinct > 1}
    if ignored := [own.name for own in found.process.inputs if own.source[0] not in read and own.name in varying]:
        screen.note(
            f"Note: The process has no input for {', '.join(ignored)}. To change that, give --inputs.", "yellow"
        )
    return spec


def _method_options(words: list[str] | None) -> dict[str, Any]:
    def value(text: str) -> Any:
        with suppress(ValueError):
            return json.loads(text)
        return text

    lists = ("hidden", "members")
    texts = Vocabulary([]).texts(words).items()
    return {name: list(map(value, listed([text]))) if name in lists else value(text) for name, text in texts}


def _typical(client: "Client", card: "ModelCard") -> dict[str, float | str]:
    return client.domain(card.process, card.version).regions[0].typical


def _is_current(client: "Client", live: "ModelCard", process: "Process", request: "TrainingRequest") -> bool:
    """Whether this training would only make the live version again."""
    options = request.options.model_dump(mode="json", exclude_defaults=True)
    return (
        live.adaptation is None
        and set(live.datasets) == {own.id for own in client.datasets(process.name) if not own.archived}
        and (live.method, live.options, live.seed) == (request.method, options, request.seed)
        and definition.trains_alike(client.process(process.name, live.revision), process)
    )


@remote(app, _PANEL)
def limits(session: Session, process: ProcessName, judging: Judging) -> None:
    """Change a process's limits. They apply at once."""
    spec = definition.with_options(session.client.process(process), judging, Meaning())
    session.show(session.client.define(process, spec), tables.process)


@remote(app, _PANEL)
def define(
    session: Session,
    process: ProcessName,
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="As `processes NAME --json` prints it.")],
) -> None:
    """Define a process from JSON, for lags and derived classes."""
    from jointwise.contract.process import ProcessSpec

    try:
        fields = json.loads(file.read_bytes())
    except ValueError as error:
        raise InvalidInput(f"{file} is not JSON: {error}.") from None
    session.show(session.client.define(process, ProcessSpec.model_validate(fields)), tables.process)


@remote(app, _PANEL)
def upload(
    session: Session,
    process: ProcessName,
    file: TableFile,
    reading: FileReading,
    source: Source = "simulation",
    replace: SameName = None,
) -> None:
    """Store a file of runs, without training."""
    session.show(uploading.upload(session, process, file, source, replace, reading), tables.dataset)


@remote(app, _PANEL)
def evaluate(
    session: Session,
    process: ProcessName,
    dataset: Annotated[int, typer.Argument(help="As `upload` or `datasets` numbers it.")],
    version: Annotated[int | None, typer.Option(help="The live one when absent.")] = None,
) -> None:
    """Score a model on a stored dataset."""
    version = session.client.live(process).version if version is None else version
    with session.working("Scoring"):
        scored = session.client.evaluate(process, version, dataset)
    session.show(scored, models.evaluation)


@remote(app, _PANEL)
def promote(session: Session, process: ProcessName, version: int, reason: Reason = "") -> None:
    """Make a version live, or roll back to one."""
    done = session.client.promote(process, version, reason)
    session.show(done, lambda done: screen.say(f"Version {done.version} of {process} is live."))
