"""The design studies."""

import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from jointwise.cli.exits import Exit
from jointwise.cli.options import FileReading, LimitOptions, ProcessName, Seed, Settings, Version, pairs_option
from jointwise.cli.pairs import Space, Vocabulary, listed, read_number
from jointwise.cli.saving import Destination
from jointwise.cli.session import Session, remote
from jointwise.cli.views import findings, records
from jointwise.contract.errors import InvalidInput

if TYPE_CHECKING:
    from jointwise.client.studies import Options, Scattered

app = typer.Typer()
_PANEL = "Study"
Words = list[str] | None
Samples = Annotated[int | None, typer.Option(help="More take longer, and give steadier figures.")]


@dataclass
class StudyOptions(LimitOptions, Destination):
    version: Version = None
    seed: Seed = 0

    def given(self, names: Vocabulary) -> "Options":
        return {"version": self.version, "seed": self.seed, "limits": names.limits(self)}


@dataclass
class ScatterOptions(StudyOptions):
    tolerance: Annotated[Words, pairs_option("--tolerance", "INPUT=X", "It scatters by this either way.")] = None
    sd: Annotated[Words, pairs_option("--sd", "INPUT=X", "Or by this standard deviation.")] = None
    uniform: Annotated[Words, typer.Option(metavar="A,B", help="Inputs that scatter evenly, not normally.")] = None
    correlation: Annotated[Words, pairs_option("--correlation", "A,B=R", "Two inputs that scatter together.")] = None

    def with_scatter(self, names: Vocabulary) -> "Scattered":
        scatter: dict[str, dict[str, float | str]] = {}
        for size, words in (("tolerance", self.tolerance), ("sd", self.sd)):
            for name, value in names.numbers(words).items():
                scatter.setdefault(name, {})[size] = value
        for name in listed(self.uniform):
            scatter.setdefault(names.name(name), {})["distribution"] = "uniform"
        correlations = [
            {"between": list(map(names.name, listed([pair]))), "r": read_number(pair, text)}
            for pair, text in names.texts(self.correlation).items()
        ]
        return {**self.given(names), "scatter": scatter, "correlations": correlations}


def _report(session: Session, study: Any, names: Vocabulary, destination: Destination) -> None:
    if destination.to:
        destination.write(session.client.study_table(study.study_id, destination.format))
    session.show(study, lambda study: findings.study(study, names, destination.to))


@remote(app, _PANEL)
def tolerance(
    session: Session,
    process: ProcessName,
    inputs: Annotated[list[str], typer.Argument(metavar="NAME=VALUE...")],
    options: ScatterOptions,
    samples: Samples = None,
) -> None:
    """What scatter in the inputs does to a joint: Cpk and ppm."""
    options.check()
    names = Vocabulary.of(session.client, process)
    with session.working("Sampling"):
        study = session.client.tolerance(process, names.values(inputs), samples=samples, **options.with_scatter(names))
    _report(session, study, names, options)


@remote(app, _PANEL)
def search(
    session: Session,
    process: ProcessName,
    reading: FileReading,
    options: ScatterOptions,
    settings: Settings = None,
    catalogue: Annotated[Path | None, typer.Option(exists=True, dir_okay=False, help="A table of real tools.")] = None,
    stack: Annotated[Words, pairs_option("--stack", '"A=1 B=2"', "Repeat it to find the fewest tools for all.")] = None,
    count: Annotated[int, typer.Option(help="How many candidates.")] = 10,
) -> Exit | None:
    """Find the best settings or tools.

    The exit code is 13 if nothing is feasible.
    """
    options.check(catalogue)
    client, names = session.client, Vocabulary.of(session.client, process)
    space = names.space(settings)
    free: dict[str, Any] = space.ranges | {name: {"choices": own} for name, own in space.choices.items()}
    trained = client.model(process, options.version).inputs if space.open else {}
    for name in space.open:
        if name not in trained:
            raise InvalidInput(f"'{name}' is not an input. The inputs are: {', '.join(trained)}.")
        own = trained[name]
        free[name] = {"choices": own["categories"]} if "categories" in own else {"min": own["min"], "max": own["max"]}
    with session.working("Searching"):
        study = client.search(
            process,
            fixed=space.fixed,
            free=free,
            catalogue=catalogue,
            stacks=[names.values(_words(text)) for text in stack] if stack else None,
            count=count,
            reading=reading.given,
            **options.with_scatter(names),
        )
    _report(session, study, names, options)
    return None if study.feasible else Exit.NOT_PASSED


def _words(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError as error:
        raise InvalidInput(f"--stack {text}: {error}.") from None


@remote(app, _PANEL)
def sensitivity(
    session: Session, process: ProcessName, options: StudyOptions, settings: Settings = None, samples: Samples = None
) -> None:
    """Which inputs move each output most."""
    options.check()
    names = Vocabulary.of(session.client, process)
    space = names.space(settings)
    if space.choices:
        raise InvalidInput(f"Give {next(iter(space.choices))} one value or a range: this study takes no choices.")
    with session.working("Sampling"):
        study = session.client.sensitivity(
            process, fixed=space.fixed, ranges=space.ranges, samples=samples, **options.given(names)
        )
    _report(session, study, names, options)


@remote(app, _PANEL)
def sweep(
    session: Session, process: ProcessName, options: StudyOptions, settings: Settings = None, steps: int = 11
) -> None:
    """The outputs along one varying input."""
    options.check()
    names = Vocabulary.of(session.client, process)
    (x,) = _axes(space := names.space(settings), 1, steps)
    _report(session, session.client.sweep(process, space.fixed, x, **options.given(names)), names, options)


@remote(app, _PANEL, name="map")
def process_window(
    session: Session, process: ProcessName, options: StudyOptions, settings: Settings = None, steps: int = 21
) -> None:
    """The process window over two varying inputs."""
    options.check()
    names = Vocabulary.of(session.client, process)
    x, y = _axes(space := names.space(settings), 2, steps)
    with session.working("Mapping"):
        study = session.client.map(process, space.fixed, x, y, **options.given(names))
    _report(session, study, names, options)


def _axes(space: Space, count: int, steps: int) -> list[dict[str, Any]]:
    varying = [name for name in space.names if name not in space.fixed]
    if len(varying) != count:
        raise InvalidInput(
            f"{'One input' if count == 1 else 'Two inputs'} must vary, not {len(varying)}. Give the name alone, or "
            "NAME=LOW..HIGH, and every other input as NAME=VALUE."
        )
    return [
        {"input": name, "steps": steps, "choices": space.choices.get(name), **space.ranges.get(name, {})}
        for name in varying
    ]


@remote(app, _PANEL)
def compare(
    session: Session,
    process: ProcessName,
    outputs: Annotated[Words, typer.Option(metavar="A,B", help="Every class output when absent.")] = None,
    by: Annotated[str | None, typer.Option(help="The category that forms the Friedman test's blocks.")] = None,
    repeats: int = 30,
    seed: Seed = 0,
) -> None:
    """Score every classifier, vote and stack on the class outputs."""
    job = session.client.compare_classifiers(
        process, outputs=listed(outputs) or None, by=by, repeats=repeats, seed=seed, wait=False
    )
    session.show(session.wait(job, "Comparing"), lambda job: findings.comparison(job.result or {}))


@remote(app, "Look up")
def studies(
    session: Session,
    process: ProcessName,
    destination: Destination,
    number: Annotated[int | None, typer.Argument(help="Show this one again.")] = None,
) -> None:
    """List a process's studies, or show one."""
    destination.check()
    if number is None:
        if destination.to:
            raise InvalidInput("--to writes one study. Give its number.")
        return session.show(session.client.studies(process), records.studies)
    study = session.client.study(number)
    if study.process != process:
        raise InvalidInput(f"Study {number} is of the process '{study.process}', not '{process}'.")
    return _report(session, study, Vocabulary.of(session.client, process), destination)
