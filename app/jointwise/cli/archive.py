"""Carrying models between services, and exporting, searching and pruning decisions."""

import sys
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from jointwise.cli import screen
from jointwise.cli.exits import Exit
from jointwise.cli.saving import require_writable, save
from jointwise.cli.session import Session, remote
from jointwise.contract.errors import InvalidInput

if TYPE_CHECKING:
    from jointwise.contract.archive import DecisionExport, ExportSeal, ImportedModel, Pruned

app = typer.Typer()
_PANEL = "Archive"
_TIME = "As 2026-01-31 or 2026-01-31T06:00, in this machine's zone unless it ends in one."


def _moment(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text).astimezone()
    except (ValueError, OverflowError, OSError) as error:
        raise typer.BadParameter(f"{text!r} is not a time. {_TIME}") from error


@remote(app, _PANEL)
def export_model(
    session: Session,
    process: str,
    file: Annotated[Path, typer.Argument(help="Such as clinching.jwmodel.")],
    version: Annotated[int | None, typer.Option(help="The live one when absent.")] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the file if it exists.")] = False,
) -> None:
    """Save a model with its process as one file, to carry to another service."""
    require_writable(file, overwrite)
    if (version := version or session.client.process(process).live_version) is None:
        raise InvalidInput(f"Process '{process}' has no model yet.")
    save(file, session.client.export_model(process, version), overwrite)
    screen.note(f"Version {version} of '{process}' is saved in {file}. It holds the runs that it learned from.")


@remote(app, _PANEL)
def import_model(
    session: Session,
    file: Path,
    name: Annotated[str | None, typer.Option(help="The process to import into, if not the file's.")] = None,
    promote: Annotated[bool, typer.Option("--promote", help="Make it live. A first version is anyway.")] = False,
    process: Annotated[
        Literal["keep", "replace"] | None, typer.Option(help="If the process here differs from the file's.")
    ] = None,
) -> None:
    """Load a model that export-model saved."""

    def render(model: "ImportedModel") -> None:
        state = (
            "live" if model.live else f"not live. To use it: {screen.command('promote', model.process, model.version)}"
        )
        screen.say(f"Imported as version {model.version} of '{model.process}', which is {state}")
        screen.warn(model.warnings)

    session.show(session.client.import_model(file, name=name, promote=promote, process=process), render)


@remote(app, _PANEL)
def export_decisions(
    session: Session,
    file: Annotated[Path, typer.Argument(help="A .jsonl file holds everything; a .csv file a row for each joint.")],
    start: Annotated[datetime | None, typer.Option("--from", parser=_moment, metavar="TIME", help=_TIME)] = None,
    end: Annotated[datetime | None, typer.Option("--to", parser=_moment, metavar="TIME", help="Left out.")] = None,
    process: Annotated[str | None, typer.Option(help="Only this process.")] = None,
    reference: Annotated[str | None, typer.Option(help="Only this part.")] = None,
) -> None:
    """Save the decisions of a range of time."""
    if file.suffix.lower() not in (".jsonl", ".csv"):
        raise InvalidInput(f"{file} must end in .jsonl or .csv.")
    if file.exists() or not file.parent.is_dir():
        raise InvalidInput(f"{file} exists, or its folder does not. An export never replaces a file.")
    export = session.client.create_export(start, end, process=process)
    with session.working("Exporting"):
        format: Literal["csv", "jsonl"] = "csv" if file.suffix.lower() == ".csv" else "jsonl"
        session.client.download_export(export.id, file, format=format, reference=reference)

    def render(export: "DecisionExport") -> None:
        screen.say(f"Export {export.id}, {_range(export)}, is saved in {file}.")
        screen.warn(export.warnings)

    session.show(export, render)


def _range(export: "DecisionExport | ExportSeal") -> str:
    start, end = (each and f"{each.astimezone():%Y-%m-%d %H:%M:%S %z}" for each in (export.start, export.end))
    return f"from {start or 'the beginning'} to {end}" + (f" in '{export.process}'" if export.process else "")


@remote(app, _PANEL)
def exports(session: Session) -> None:
    """List the exports of decisions, and which of them were pruned."""
    session.show(
        session.client.exports(),
        lambda found: screen.table(
            ["Export", "From", "To", "Process", "Key", "Pruned", "By", "SHA-256 of its file"],
            [(e.id, e.start, e.end, e.process, e.key, e.pruned, e.pruned_by, e.pruned_sha256) for e in found],
            "There are no exports.",
        ),
    )


@remote(app, _PANEL)
def prune(
    session: Session,
    file: Annotated[Path, typer.Argument(help="Your archived copy of an export: .jsonl or .jsonl.gz.")],
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
) -> None:
    """Delete for good the decisions that an export file holds. It needs an admin key."""
    from jointwise.files.decision_files import search

    with session.working("Checking the file"):
        _, seal, sha256, fault = search(file, None)
    if fault or not seal:
        raise InvalidInput(f"Nothing was deleted, since {file} cannot be relied on: {fault}.")
    if not yes:
        question = f"Delete {seal.decisions:,} decisions, {_range(seal)}? Only this file will then hold them."
        typer.confirm(screen.plain(question), abort=True, err=True)
    with session.working("Pruning"):
        pruned = session.client.prune(seal.id, sha256)

    def render(pruned: "Pruned") -> None:
        screen.say(f"Deleted {pruned.deleted:,} decisions. Kept {pruned.kept_observed:,} that have observations.")
        if pruned.kept_changed:
            screen.warn([f"Kept {pruned.kept_changed:,} more, where the range has changed since. Export it again."])

    session.show(pruned, render)


@app.command(rich_help_panel=_PANEL)
def search_exports(
    reference: Annotated[str, typer.Argument(help="The part's serial number or VIN.")],
    places: Annotated[list[Path], typer.Argument(exists=True, help="Export files, or folders of them.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print each decision whole, one a line.")] = False,
) -> None:
    """Find a part's decisions in export files. It needs no service."""
    from pydantic_core import to_json

    from jointwise.files.decision_files import joint_rows, search

    files = [file for place in places for file in _export_files(place)]
    searched = {file: search(file, reference) for file in files}
    # Ranges may overlap. The latest file knows most of a decision's observations.
    in_order = sorted(searched.values(), key=lambda each: each.seal.id if each.seal else 0)
    found = dict(sorted({own["decision_id"]: own for each in in_order for own in each.decisions}.items()))
    if as_json:
        sys.stdout.buffer.writelines(to_json(decision) + b"\n" for decision in found.values())
    else:
        titles = ["created_at", "process", "joint", "verdict", "version", "key", "decision_id", "row"]
        joints = [joint for decision in found.values() for joint in joint_rows(decision, reference)]
        empty = f"No decision about '{reference}' is in these {len(files)} files."
        screen.table(titles, [[joint[title] for title in titles] for joint in joints], empty)
    faults = [f"{file} may lack decisions: {each.fault}." for file, each in searched.items() if each.fault]
    for fault in faults if files else ["No .jsonl or .jsonl.gz file is there."]:
        screen.note(f"Error: {fault}", "red")
    raise typer.Exit(Exit.REFUSED if faults or not files else Exit.DONE)


def _export_files(place: Path) -> list[Path]:
    return sorted([*place.rglob("*.jsonl"), *place.rglob("*.jsonl.gz")]) if place.is_dir() else [place]
