"""A parsed table: every column of the file, whether the process uses it or not."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import orjson

from jointwise.contract.fields import label_text
from jointwise.core.arrays import Floats, Ints
from jointwise.core.parts import Part


@dataclass(frozen=True)
class Column:
    """`numbers` is NaN where a cell is no number. `texts` is kept where numbers alone would lose something.

    `unit` comes from a row of units under the header.
    """

    header: str
    unit: str | None
    numbers: Floats
    texts: list[str] | None

    def take(self, rows: slice) -> Self:
        return replace(self, numbers=self.numbers[rows], texts=self.texts and self.texts[rows])

    def as_texts(self) -> list[str]:
        if self.texts is not None:
            return self.texts
        return ["" if np.isnan(number) else label_text(number) for number in self.numbers.tolist()]

    def to_part(self) -> Part:
        arrays = {"numbers": self.numbers}
        if self.texts is not None:
            arrays["texts"] = np.frombuffer(orjson.dumps(self.texts), dtype=np.uint8)
        return Part("column", 1, {"header": self.header, "unit": self.unit}, arrays)

    @classmethod
    def from_part(cls, part: Part) -> Self:
        part.expect("column", 1)
        texts = orjson.loads(part.arrays["texts"].tobytes()) if "texts" in part.arrays else None
        return cls(part.settings["header"], part.settings["unit"], part.arrays["numbers"], texts)


@dataclass(frozen=True)
class Table:
    columns: list[Column]
    row_numbers: Ints

    def __len__(self) -> int:
        return len(self.row_numbers)

    def take(self, rows: slice) -> "Table":
        return Table([column.take(rows) for column in self.columns], self.row_numbers[rows])

    def to_part(self) -> Part:
        columns = {str(index): column.to_part() for index, column in enumerate(self.columns)}
        return Part("table", 1, arrays={"row_numbers": self.row_numbers}, children=columns)

    @classmethod
    def from_part(cls, part: Part) -> Self:
        part.expect("table", 1)
        columns = [Column.from_part(part.children[str(index)]) for index in range(len(part.children))]
        return cls(columns, part.arrays["row_numbers"])
