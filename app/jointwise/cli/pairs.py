"""NAME=VALUE words as people type them."""

import csv
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from math import isfinite
from typing import TYPE_CHECKING, Any

from jointwise.cli.options import LimitOptions
from jointwise.contract.errors import InvalidInput

if TYPE_CHECKING:
    from jointwise.client import Client
    from jointwise.contract.process import Input, Output

_NUMBER = re.compile(r"[+-]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][+-]?[0-9]+)?")
_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2},[0-9]{3}")


def listed(options: Sequence[str] | None) -> list[str]:
    """From an option that is repeated, or holds commas. A name with a comma goes in double quotes."""
    rows = csv.reader(options or [], skipinitialspace=True)
    return [name.strip() for row in rows for name in row if name.strip()]


def read_number(name: str, text: str, unit: str | None = None) -> float:
    digits = text.removesuffix(unit or "").strip()
    if _THOUSANDS.fullmatch(digits):
        raise InvalidInput(
            f"{name}={text} could mean {digits.replace(',', '.')} or {digits.replace(',', '')}. Write one."
        )
    if not _NUMBER.fullmatch(digits) or not isfinite(value := float(digits.replace(",", "."))):
        raise InvalidInput(f"{name} needs a number{f' in {unit}' if unit else ''}, not '{text}'.")
    return value


@dataclass
class Space:
    """`open` holds the inputs that were named with no value."""

    fixed: dict[str, float | str] = field(default_factory=dict)
    ranges: dict[str, dict[str, float]] = field(default_factory=dict)
    choices: dict[str, list[float | str]] = field(default_factory=dict)
    open: list[str] = field(default_factory=list)
    names: list[str] = field(default_factory=list)


class Vocabulary:
    """Reads words by a process's variables. A name that it lacks goes to the service, which knows every revision."""

    def __init__(self, variables: Iterable["Input | Output"]) -> None:
        from jointwise.contract.fields import text_key

        self._key, self.variables = text_key, {own.name: own for own in variables}
        self._names = {text_key(own.header): own.name for own in self.variables.values()}
        self._names |= {text_key(name): name for name in self.variables}

    @classmethod
    def of(cls, client: "Client", process: str) -> "Vocabulary":
        from jointwise.client import NotAllowed

        try:
            return cls(client.process(process).variables)
        except NotAllowed:
            # A line's key may predict, but not read the process.
            return cls([])

    def name(self, text: str) -> str:
        return self._names.get(self._key(text), text.strip())

    def unit(self, name: str) -> str | None:
        return self.variables[name].unit if name in self.variables else None

    def split(self, word: str) -> tuple[str, str]:
        # A name may hold an equals sign too.
        cuts = [place for place, letter in enumerate(word) if letter == "="]
        cut = next((place for place in cuts if self._key(word[:place]) in self._names), cuts[0] if cuts else None)
        if cut is None or not word[cut + 1 :].strip():
            raise InvalidInput(f"'{word}' has no value. Write NAME=VALUE with no space, or in quotes.")
        return self.name(word[:cut]), word[cut + 1 :].strip()

    def texts(self, words: Sequence[str] | None) -> dict[str, str]:
        found: dict[str, str] = {}
        for name, text in map(self.split, words or []):
            if found.setdefault(name, text) != text:
                raise InvalidInput(f"{name} is given twice, as {found[name]} and {text}.")
        return found

    def values(self, words: Sequence[str] | None) -> dict[str, float | str]:
        return {name: self._value(name, text) for name, text in self.texts(words).items()}

    def numbers(self, words: Sequence[str] | None) -> dict[str, float]:
        return {name: read_number(name, text, self.unit(name)) for name, text in self.texts(words).items()}

    def limits(self, given: LimitOptions) -> dict[str, dict[str, float | None]]:
        found: dict[str, dict[str, float | None]] = {}
        for side, words in (("min", given.lowest), ("max", given.highest)):
            for name, text in self.texts(words).items():
                bound = None if text.lower() == "none" else read_number(name, text, self.unit(name))
                found.setdefault(name, {})[side] = bound
        return found

    def space(self, words: Sequence[str] | None) -> Space:
        given: dict[str, list[str]] = {}
        for word in words or []:
            name, text = (
                (self.name(word), "") if self._key(word) in self._names or "=" not in word else self.split(word)
            )
            given.setdefault(name, []).append(text)
        space = Space(names=list(given))
        for name, texts in given.items():
            numeric = name in self.variables and self.variables[name].holds_numbers
            if numeric and any("," in text for text in texts):
                raise InvalidInput(
                    f"{name}: a comma here could be a decimal mark or a list. Write decimals with a point, and "
                    f"choices as {name}=5 {name}=6."
                )
            if texts == [""]:
                if name not in self.variables:
                    raise InvalidInput(f"'{name}' is not an input. Write NAME=VALUE with no space, or in quotes.")
                space.open.append(name)
            elif len(texts) > 1:
                space.choices[name] = [self._value(name, text) for text in texts]
            elif numeric and ".." in texts[0]:
                if "..." in texts[0]:
                    raise InvalidInput(f"{name}={texts[0]}: write a range with two dots, as in 0.5..1.5.")
                low, high = (read_number(name, end, self.unit(name)) for end in texts[0].split("..", 1))
                space.ranges[name] = {"min": low, "max": high}
            else:
                space.fixed[name] = self._value(name, texts[0])
        return space

    def _value(self, name: str, text: str) -> Any:
        known = self.variables.get(name)
        is_number = known.holds_numbers if known else _NUMBER.fullmatch(text)
        return read_number(name, text, self.unit(name)) if is_number else text
