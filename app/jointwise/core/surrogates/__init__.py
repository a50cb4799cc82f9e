"""The regression methods. A new one is a module that meets `Surrogate`, and a line here."""

from collections.abc import Callable

from jointwise.core.parts import Part
from jointwise.core.surrogates.anfis import Anfis
from jointwise.core.surrogates.blend import Blend
from jointwise.core.surrogates.boosting import Boosting
from jointwise.core.surrogates.fuzzy import Fuzzy
from jointwise.core.surrogates.gp import GaussianProcess, RobustProcess, TwoScaleProcess
from jointwise.core.surrogates.linear import Linear
from jointwise.core.surrogates.neural import Neural
from jointwise.core.surrogates.protocol import Predictor, Surrogate
from jointwise.core.surrogates.transferred import Corrected, Load, NewDomainOf, Scaled

# What a user can ask for by name.
METHODS: dict[str, type[Surrogate]] = {
    method.kind: method for method in (Linear, Fuzzy, Neural, GaussianProcess, Anfis)
}
# What `auto` blends. The first also settles whether failed runs' values are used.
BLEND_MEMBERS: list[type[Surrogate]] = [RobustProcess, TwoScaleProcess, Neural, Boosting]
_STORED: dict[str, type[Surrogate]] = {**METHODS, Boosting.kind: Boosting}
_COMPOSITES: dict[str, Callable[[Part, Load], Predictor]] = {
    Blend.kind: Blend.from_part,
    Scaled.kind: Scaled.from_part,
    NewDomainOf.kind: NewDomainOf.from_part,
    Corrected.kind: Corrected.from_part,
}


def predictor_from_part(part: Part) -> Predictor:
    if part.kind in _COMPOSITES:
        return _COMPOSITES[part.kind](part, predictor_from_part)
    if part.kind not in _STORED:
        raise part.unreadable()
    return _STORED[part.kind].from_part(part)
