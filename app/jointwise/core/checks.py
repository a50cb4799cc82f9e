"""What a model says about rows of inputs. Every array has an entry for each row."""

from typing import NamedTuple

from jointwise.core.arrays import Floats, Ints
from jointwise.core.surrogates.protocol import Estimate
from jointwise.core.trust.domain import DomainCheck
from jointwise.core.trust.verdict import Band


class OutputCheck(NamedTuple):
    """NaN stands for no answer.

    `deviation` is that of the truth around the value, with outliers tamed.
    """

    estimate: Estimate
    lower: Floats
    upper: Floats
    deviation: Floats
    uncertainty_threshold: Floats
    scatter: Floats
    band: Band
    p_ok: Floats
    domain: DomainCheck
    action: Ints
    verdict: Ints


class ClassCheck(NamedTuple):
    """`probabilities` has a column for each label, NaN where there is no answer."""

    probabilities: Floats
    uncertainty: Floats
    p_ok: Floats
    domain: DomainCheck
    action: Ints
    verdict: Ints


class JointCheck(NamedTuple):
    """Of the whole joint. The two failure columns are None where no run has failed."""

    verdict: Ints
    action: Ints
    p_ok: Floats
    p_failure: Floats | None
    failure_threshold: Floats | None
    domain: DomainCheck
    outputs: dict[str, OutputCheck]
    classes: dict[str, ClassCheck]
