"""Field types shared by the requests, and how names and labels are compared."""

import re
import unicodedata
from collections.abc import Callable
from sys import float_info
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

_PLAIN_NUMBER = re.compile(r"([+-]?)0*([0-9]+)(?:\.([0-9]*?)0*)?")
MAX_TEXT = 200
MAX_ID = 2**31 - 1


class Request(BaseModel):
    """Unknown fields are refused: a misspelt `limits` must not pass as no limits."""

    model_config = ConfigDict(extra="forbid", frozen=True)


def _without_nul(text: str) -> str:
    if "\0" in text:
        raise ValueError("must not contain a NUL character")
    return text


Number = Annotated[float, Field(strict=True, allow_inf_nan=False)]
Count = Annotated[int, Field(strict=True)]
Id = Annotated[int, Field(strict=True, ge=1, le=MAX_ID)]
Text = Annotated[str, Field(min_length=1, max_length=MAX_TEXT), AfterValidator(_without_nul)]
Prose = Annotated[str, Field(max_length=2000), AfterValidator(_without_nul)]


def disorder(least: float | None, most: float | None) -> str | None:
    """What is wrong with a pair of bounds, if anything."""
    return f"min {least:g} is above max {most:g}" if least is not None and most is not None and least > most else None


def text_key(text: str) -> str:
    """What a name is compared by: letter case, spacing and Unicode form do not count."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def label_text(value: str | float) -> str:
    """A category as text: the number 1.0 reads "1"."""
    return " ".join(value.split()) if isinstance(value, str) else repr(value).removesuffix(".0")


def label_key(value: str | float) -> str:
    """What a category is compared by: as for names, and 1, 1.0 and "01" are one."""
    key = text_key(label_text(value))
    if number := _PLAIN_NUMBER.fullmatch(key):
        sign, whole, fraction = number.groups()
        return sign.strip("+") + whole + (f".{fraction}" if fraction else "")
    return key


def _is_number(value: object) -> bool:
    return (type(value) is float or type(value) is int) and -float_info.max <= value <= float_info.max


def _is_label(value: object) -> bool:
    return 0 < len(value.strip()) <= MAX_TEXT if isinstance(value, str) else _is_number(value)


# Whether a JSON value will do for an input of each kind.
ACCEPTS: dict[str, Callable[[object], bool]] = {"number": _is_number, "category": _is_label}
