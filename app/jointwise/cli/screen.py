"""Printing. Whatever a name or a message holds, it is shown as text: never markup, never a terminal's command."""

import os
import shlex
import subprocess
import textwrap
from collections.abc import Iterable, Sequence
from datetime import datetime
from math import floor, isfinite, log10

from rich.cells import cell_len
from rich.console import Console
from rich.segment import Segment, Segments
from rich.style import Style
from rich.text import Text

_VERDICT_STYLES = {"ok": "bold green", "not_ok": "bold red", "not_decidable": "bold yellow", "undefined": "bold"}
_GAP = "  "
_LEAST_WRAPPED = 24


class Figure(str):
    """A number as text, which a table aligns as a number."""


class Verdict(str):
    """A verdict, which has a colour besides its word."""

    @property
    def style(self) -> str:
        return _VERDICT_STYLES[self]


def console(stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def plain(text: str) -> str:
    """Control characters, and those that reorder or hide text, as their escapes."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def say(text: str = "", style: str = "") -> None:
    console().print(Text(plain(text), style), soft_wrap=True)


def note(text: str, style: str = "") -> None:
    """On stderr, so that it stays out of what a script reads."""
    console(stderr=True).print(Text(plain(text), style), soft_wrap=True)


def warn(warnings: Iterable[str]) -> None:
    for text in dict.fromkeys(warnings):
        say(f"Note: {text}", "yellow")


def label_synthetic(synthetic: bool) -> None:
    warn(["This comes from synthetic data, and must never design a joint."] if synthetic else [])


def command(*words: object) -> str:
    """A command to paste, quoted for this system's shell."""
    texts = ["jointwise", *map(str, words)]
    return subprocess.list2cmdline(texts) if os.name == "nt" else shlex.join(texts)


def number(value: float | None, digits: int = 4) -> Figure:
    if value is None:
        return Figure("-")
    if not isfinite(value) or not 1e-4 <= abs(value) < 1e9:
        return Figure(f"{value:.{digits}g}")
    text = f"{value:.{max(0, digits - 1 - floor(log10(abs(value))))}f}"
    return Figure(text.rstrip("0").rstrip(".") if "." in text else text)


def exact(value: float | str | None) -> str:
    """A setting or a limit, which rounding would make another."""
    return value if isinstance(value, str) else number(value, 12)


def percent(share: float | None) -> Figure:
    """Never 100% or 0% for what is neither."""
    if share is None:
        return Figure("-")
    return Figure(">99.9%" if 0.999 < share < 1 else "<0.1%" if 0 < share < 0.001 else f"{share:.1%}")


def chance(probability: float | None) -> Figure:
    """A model is never certain."""
    return percent(None if probability is None else min(max(probability, 1e-9), 1 - 1e-9))


def score(value: float | None) -> Figure:
    return Figure("-" if value is None else f"{value:.3f}")


def span(low: float | None, high: float | None) -> str:
    """Limits, in words."""
    if low is None or high is None:
        return "" if low is high else f"min {exact(low)}" if high is None else f"max {exact(high)}"
    return f"{exact(low)} to {exact(high)}"


def with_unit(name: str, unit: str | None) -> str:
    return f"{name} [{unit}]" if unit else name


def table(titles: Sequence[str], rows: Iterable[Sequence[object]], empty: str = "") -> None:
    """No cell is ever cut short, and a column with nothing in it is left out.

    Rich's own tables take a second for every 10,000 cells, and squeeze numbers to fit.
    """
    cells = [[_shown(value) for value in row] for row in rows]
    if not cells:
        if empty:
            say(empty)
        return
    out = console()
    columns = [[plain(title), *own] for title, own in zip(titles, zip(*cells, strict=True), strict=True) if any(own)]
    widths = [max(map(cell_len, column)) for column in columns]
    figures = [all(isinstance(cell, Figure) or not cell for cell in column[1:]) for column in columns]
    indent = sum(widths[:-1]) + len(_GAP) * (len(widths) - 1)
    if out.is_terminal and _LEAST_WRAPPED <= out.width - indent < widths[-1]:
        widths[-1] = out.width - indent
    segments = []
    for place, row in enumerate(zip(*columns, strict=True)):
        last, *more = textwrap.wrap(row[-1], widths[-1]) if cell_len(row[-1]) > widths[-1] else [row[-1]]
        for cell, width, right in zip([*row[:-1], last], widths, figures, strict=True):
            style = "bold" if not place else cell.style if isinstance(cell, Verdict) else None
            room = " " * (width - cell_len(cell))
            text = Segment(cell, Style.parse(style) if style else None)
            segments += [Segment(room), text, Segment(_GAP)] if right else [text, Segment(room + _GAP)]
        segments[-1] = Segment("".join(f"\n{' ' * indent}{line}" for line in more) + "\n")
        if not place:
            segments.append(Segment(("-" if out.options.ascii_only else "─") * (indent + widths[-1]) + "\n"))
    out.print(Segments([*Segment.simplify(segments), Segment.line()]), soft_wrap=True)


def _shown(value: object) -> str:
    if isinstance(value, Verdict | Figure):
        return value
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return Figure(value) if isinstance(value, int) else number(value)
    if isinstance(value, datetime):
        return f"{value.astimezone():%Y-%m-%d %H:%M:%S}"
    return "" if value is None else plain(str(value))
