"""Units, as headers give them."""

import re

from jointwise.contract.fields import text_key

_BRACKETS = re.compile(r"(.*?)[ _]?(?:\[([^\[\]]*)\]|\(([^()]*)\))")
# One letter would too often be something else, as in "Thickness_A".
_WORDED = re.compile(r"(.+?)(?: in | / |, |_)([^ _]{2,}|%|°)", re.IGNORECASE)
_SAME_UNIT = {
    **dict.fromkeys(["°", "degree", "degrees", "grad"], "deg"),
    **dict.fromkeys(["n/mm2", "n/mm^2"], "mpa"),
    **dict.fromkeys(["μm", "micron"], "um"),
    "inch": "in",
    "sec": "s",
    "percent": "%",
}
_KNOWN = re.compile(
    r"[nucm]?m\^?[23]?|in|[km]?n|k?nm|lbf|[kmg]?pa|bar|[pk]si|deg|rad|m?s|min|h|[mk]?a|k?v|k?[wjg]|°[cf]|k|l|%"
    r"|k?hz|rpm|h(v|rc|b)|[mμ]?(ohm|ω)|cycles"
)
# After a mere underscore or comma these are words.
_ALSO_WORDS = {"min", "in", "grad", "rad", "bar", "m2", "m3"}


def unit_key(unit: str) -> str:
    key = text_key(unit).strip("[]() ")
    return _SAME_UNIT.get(key, key)


def is_unit(text: str, expected: str | None = None) -> bool:
    """Square brackets always hold a unit. Round ones may hold anything, as in "Thickness (top)"."""
    key = unit_key(text)
    known = all(_KNOWN.fullmatch(term) for term in key.removeprefix("1/").split("/"))
    return text.startswith("[") or known or key == unit_key(expected or "[?]")


def split_unit(header: str, expected: str | None = None) -> tuple[str, str | None]:
    """The header without its unit, and that unit."""
    header = " ".join(header.split())
    if parts := _BRACKETS.fullmatch(header):
        name, square, round_ = parts.groups()
        if square is not None or is_unit(round_, expected):
            return name, square or round_
    elif (parts := _WORDED.fullmatch(header)) and parts[2].lower() not in _ALSO_WORDS and is_unit(parts[2], expected):
        return parts[1], parts[2]
    return header, None
