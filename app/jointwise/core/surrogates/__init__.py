"""The regression methods. A new one is a module that meets `Surrogate`, and a line here."""

from jointwise.core.parts import Part
from jointwise.core.surrogates.anfis import Anfis
from jointwise.core.surrogates.blend import Blend
from jointwise.core.surrogates.boosting import Boosting
from jointwise.core.surrogates.fuzzy import Fuzzy
from jointwise.core.surrogates.gp import GaussianProcess, RobustProcess, TwoScaleProcess
from jointwise.core.surrogates.linear import Linear
from jointwise.core.surrogates.neural import Neural
from jointwise.core.surrogates.protocol import Predictor, Surrogate

# What a user can ask for by name.
METHODS: dict[str, type[Surrogate]] = {
    method.kind: method for method in (Linear, Fuzzy, Neural, GaussianProcess, Anfis)
}
# What `auto` blends. The first also settles whether failed runs' values are used.
BLEND_MEMBERS: list[type[Surrogate]] = [RobustProcess, TwoScaleProcess, Neural, Boosting]
_STORED: dict[str, type[Surrogate]] = {**METHODS, Boosting.kind: Boosting}


def predictor_from_part(part: Part) -> Predictor:
    if part.kind == Blend.kind:
        return Blend.from_part(part, predictor_from_part)
    if part.kind not in _STORED:
        raise part.unreadable()
    return _STORED[part.kind].from_part(part)
