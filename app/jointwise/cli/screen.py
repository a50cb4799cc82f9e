"""Printing. Whatever a name or a message holds, it is shown as text: never markup, never a terminal's command."""

import os
import shlex
import subprocess
import sys
from collections.abc import Iterable, Sequence
from datetime import datetime
from math import floor, isfinite, log10

from rich import box
from rich.console import Console
from rich.measure import Measurement
from rich.table import Table
from rich.text import Text

_VERDICT_STYLES = {"ok": "bold green", "not_ok": "bold red", "not_decidable": "bold yellow", "undefined": "bold"}
_UNBOUNDED = 10_000


class Figure(str):
    """A number as text, which a table aligns as a number."""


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


def verdict(word: str) -> Text:
    return Text(plain(word), _VERDICT_STYLES.get(word, ""))


def table(titles: Sequence[str], rows: Iterable[Sequence[object]], empty: str = "") -> None:
    """No cell is ever cut short. A column with nothing in it is left out."""
    cells = [[_shown(value) for value in row] for row in rows]
    if not cells:
        if empty:
            say(empty)
        return
    kept = [place for place in range(len(titles)) if any(row[place] for row in cells)]
    grid = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    for place in kept:
        figures = all(isinstance(row[place], Figure) or not row[place] for row in cells)
        grid.add_column(Text(plain(titles[place])), justify="right" if figures else "left", overflow="fold")
    for row in cells:
        grid.add_row(*(own if isinstance(own := row[place], Text) else Text(own) for place in kept))
    out = console()
    needs = Measurement.get(out, out.options.update_width(_UNBOUNDED), grid)
    out.width = max(out.width, needs.minimum) if sys.stdout.isatty() else needs.maximum
    out.print(grid)
    out.print()


def _shown(value: object) -> Text | str:
    if isinstance(value, Text | Figure):
        return value
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return Figure(value) if isinstance(value, int) else number(value)
    if isinstance(value, datetime):
        return f"{value.astimezone():%Y-%m-%d %H:%M:%S}"
    return "" if value is None else plain(str(value))
