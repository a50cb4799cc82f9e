"""The regression methods. A new one is a module that meets `Surrogate`, and a line here."""

from jointwise.core.parts import Part
from jointwise.core.surrogates.fuzzy import Fuzzy
from jointwise.core.surrogates.linear import Linear
from jointwise.core.surrogates.neural import Neural
from jointwise.core.surrogates.protocol import Surrogate

METHODS: dict[str, type[Surrogate]] = {
    Linear.kind: Linear,
    Fuzzy.kind: Fuzzy,
    Neural.kind: Neural,
}


def surrogate_from_part(part: Part) -> Surrogate:
    if part.kind not in METHODS:
        raise part.unreadable()
    return METHODS[part.kind].from_part(part)
