"""The stored form of a model: a tree of JSON settings and plain arrays."""

from dataclasses import dataclass, field
from typing import Any

from jointwise.contract.errors import Conflict


@dataclass(frozen=True)
class Part:
    kind: str
    format: int
    settings: dict[str, Any] = field(default_factory=dict)
    arrays: dict[str, Any] = field(default_factory=dict)
    children: dict[str, "Part"] = field(default_factory=dict)

    def expect(self, kind: str, format: int) -> None:
        """Refuse a part that this release would misread."""
        if (self.kind, self.format) != (kind, format):
            raise self.unreadable()

    def unreadable(self) -> Conflict:
        return Conflict(
            f"This model holds a '{self.kind}' part in format {self.format}, which a newer release wrote. "
            "Upgrade Jointwise."
        )

    @property
    def nbytes(self) -> int:
        own = sum(array.nbytes for array in self.arrays.values())
        return own + sum(child.nbytes for child in self.children.values())


def columns_part(columns: dict[str, Any]) -> Part:
    """Named arrays, in their order."""
    return Part("columns", 1, {"names": list(columns)}, {str(index): own for index, own in enumerate(columns.values())})


def columns_of(part: Part) -> dict[str, Any]:
    part.expect("columns", 1)
    return {name: part.arrays[str(index)] for index, name in enumerate(part.settings["names"])}
