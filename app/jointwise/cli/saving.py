"""Writing result files, without ever replacing one that the command reads."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from jointwise.contract.errors import InvalidInput

_FORMATS = ("csv", "xlsx")


@dataclass
class Destination:
    to: Annotated[Path | None, typer.Option("--to", "-o", help="Write the table to this .csv or .xlsx file.")] = None
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace that file if it exists.")] = False

    @property
    def format(self) -> str:
        return self.to.suffix.lower()[1:] if self.to else _FORMATS[0]

    def check(self, *read: Path | None) -> None:
        """Before any work is done or recorded."""
        if self.to:
            require_writable(self.to, self.overwrite, filter(None, read))
            if self.format not in _FORMATS:
                raise InvalidInput(f"{self.to} must end in .csv or .xlsx.")

    def write(self, content: bytes) -> None:
        assert self.to
        save(self.to, content, self.overwrite)


def require_writable(path: Path, overwrite: bool, read: Iterable[Path] = ()) -> None:
    if not path.parent.is_dir():
        raise InvalidInput(f"The folder {path.parent} does not exist.")
    if path.exists() and any(path.samefile(own) for own in read):
        raise InvalidInput(f"{path} is the file being read, and is never overwritten. Name another with --to.")
    if path.exists() and not overwrite:
        raise InvalidInput(f"{path} exists. Name another file, or give --overwrite.")


def save(path: Path, content: bytes, overwrite: bool) -> None:
    require_writable(path, overwrite)
    with path.open("wb" if overwrite else "xb") as file:
        file.write(content)
