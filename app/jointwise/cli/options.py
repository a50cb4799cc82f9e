"""Arguments and options that several commands take."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

if TYPE_CHECKING:
    from jointwise.client.processes import Reading

_FILE = "Only if the file is ambiguous"


def pairs_option(flag: str, metavar: str, help: str, panel: str | None = None) -> Any:
    return typer.Option(flag, metavar=metavar, help=help, rich_help_panel=panel)


ProcessName = Annotated[str, typer.Argument(metavar="PROCESS")]
TableFile = Annotated[Path, typer.Argument(exists=True, dir_okay=False, metavar="FILE", help="CSV or a workbook.")]
Settings = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="SETTING...",
        help="NAME=VALUE fixes an input. NAME=LOW..HIGH, or NAME alone for the trained range, lets it vary. "
        "Repeat NAME=VALUE to list choices.",
    ),
]
Version = Annotated[int | None, typer.Option(help="A model version, instead of the live one.")]
Seed = Annotated[int, typer.Option(help="The same seed gives the same result.")]
Last = Annotated[int, typer.Option(min=1, help="How many of the newest to list.")]
Reason = Annotated[str, typer.Option(help="Kept on the record.")]
Source = Annotated[
    Literal["simulation", "experiment", "production"],
    typer.Option(metavar="KIND", help="simulation, experiment or production."),
]
SameName = Annotated[
    bool | None,
    typer.Option(
        "--replace/--add",
        help="Replace or keep an earlier upload of this name.",
        show_default=False,
    ),
]


@dataclass
class FileReading:
    sheet: Annotated[str | None, typer.Option(rich_help_panel=_FILE)] = None
    decimal: Annotated[Literal[".", ","] | None, typer.Option(rich_help_panel=_FILE)] = None
    encoding: Annotated[str | None, typer.Option(help="Such as cp1250.", rich_help_panel=_FILE)] = None
    header_row: Annotated[int | None, typer.Option(help="Counted from 1.", rich_help_panel=_FILE)] = None

    @property
    def given(self) -> "Reading":
        return {"sheet": self.sheet, "decimal": self.decimal, "encoding": self.encoding, "header_row": self.header_row}


@dataclass
class LimitOptions:
    lowest: Annotated[list[str] | None, pairs_option("--min", "OUTPUT=X", "A lower limit; `none` lifts it.")] = None
    highest: Annotated[list[str] | None, pairs_option("--max", "OUTPUT=X", "An upper limit; `none` lifts it.")] = None
