"""Asking about joints, and the recorded answers."""

from datetime import datetime
from typing import Annotated, Any, Literal, TypeVar
from uuid import UUID

from pydantic import BaseModel, BeforeValidator, Field

from jointwise.contract.adaptation import Observation, PlanCall
from jointwise.contract.fields import Id, Number, Request, Text

MAX_BATCH_ROWS = 50_000
Verdict = Literal["ok", "not_ok", "not_decidable", "undefined"]
Action = Literal["reuse", "simulate_point", "collect_data"]
DomainStatus = Literal["inside", "edge", "outside"]
Item = TypeVar("Item")


def _as_identifier(given: object) -> object:
    """Serial numbers often arrive as JSON integers, and a controller sends "" for a field that it leaves out."""
    return str(given) if type(given) is int else None if given == "" else given


Identifier = Annotated[Text | None, BeforeValidator(_as_identifier)]
# Checked against the model version, which knows each input's kind.
InputValue = Annotated[Any, Field(json_schema_extra={"type": ["number", "string"]})]
Column = Annotated[list[Item], Field(min_length=1, max_length=MAX_BATCH_ROWS, fail_fast=True)]


class LimitOverride(Request):
    """A bound that is absent stays the process's; null removes it."""

    min: Number | None = None
    max: Number | None = None


class BatchLimitOverride(Request):
    min: Number | Column[Number | None] | None = None
    max: Number | Column[Number | None] | None = None


class _Question(Request):
    version: Id | None = Field(None, description="The live version when absent.")
    request_id: Identifier = Field(None, description="Makes a retry return the first reply.")


class PredictRequest(_Question):
    inputs: dict[str, InputValue]
    limits: dict[str, LimitOverride | None] | None = None
    reference: Identifier = Field(None, description="The part's serial number or VIN.")
    joint: Identifier = Field(None, description="The position on that part.")


class BatchRequest(_Question):
    inputs: dict[str, Column[InputValue]]
    limits: dict[str, BatchLimitOverride | None] | None = None
    reference: Identifier | Column[Identifier] = None
    joint: Identifier | Column[Identifier] = None
    on_error: Literal["reject", "row"] = Field("reject", description="`row` answers all but the bad rows.")


class DomainReply(BaseModel):
    status: DomainStatus
    distance: float | None
    threshold: float | None
    reasons: list[str]


class OutputReply(BaseModel):
    value: float | None
    lower: float | None
    upper: float | None
    unit: str | None
    p_ok: float | None
    uncertainty: float | None
    uncertainty_threshold: float
    scatter: float
    action: Action
    verdict: Verdict
    limits: dict[Literal["min", "max"], float | None] = Field(description="As applied, the filter included.")
    membership: float | None = Field(None, description="Fuzzy models only.")
    domain: DomainReply | None = Field(None, description="Only for an output with a domain of its own.")


class ClassReply(BaseModel):
    value: str | None
    probabilities: dict[str, float | None]
    p_ok: float | None
    uncertainty: float | None = Field(description="The probability that `value` is the wrong label.")
    uncertainty_threshold: float
    action: Action
    verdict: Verdict
    domain: DomainReply | None = None


class FailureReply(BaseModel):
    probability: float | None
    threshold: float | None = Field(description="A joint likelier than this to fail is never `ok`.")


class _Answer(BaseModel):
    decision_id: str
    version: int
    synthetic: bool
    confidence: float
    warnings: list[str]


class PredictReply(_Answer):
    verdict: Verdict
    p_ok: float | None
    action: Action
    plan: PlanCall | None = Field(description="Unless the action is `reuse`.")
    domain: DomainReply
    failure: FailureReply | None
    outputs: dict[str, OutputReply | ClassReply]


class BatchDomainReply(BaseModel):
    status: list[DomainStatus | None]
    distance: list[float | None]
    threshold: list[float | None]
    reasons: list[list[str] | None]


class BatchOutputReply(BaseModel):
    value: list[float | None]
    lower: list[float | None]
    upper: list[float | None]
    unit: str | None
    p_ok: list[float | None]
    uncertainty: list[float | None]
    uncertainty_threshold: list[float | None]
    scatter: list[float | None]
    action: list[Action | None]
    verdict: list[Verdict]
    limits: dict[Literal["min", "max"], list[float | None]]
    membership: list[float | None] | None = None
    domain: BatchDomainReply | None = None


class BatchClassReply(BaseModel):
    value: list[str | None]
    probabilities: dict[str, list[float | None]]
    p_ok: list[float | None]
    uncertainty: list[float | None]
    uncertainty_threshold: list[float | None]
    action: list[Action | None]
    verdict: list[Verdict]
    domain: BatchDomainReply | None = None


class BatchFailureReply(BaseModel):
    probability: list[float | None]
    threshold: list[float | None]


class BatchReply(_Answer):
    verdict: list[Verdict]
    p_ok: list[float | None]
    action: list[Action | None]
    plan: list[PlanCall | None]
    domain: BatchDomainReply
    failure: BatchFailureReply | None
    outputs: dict[str, BatchOutputReply | BatchClassReply]
    errors: list[str | None]


class DecisionSearch(Request):
    process: Text | None = None
    reference: Text | None = None
    joint: Text | None = None
    before: UUID | None = Field(None, description="The previous page's `next`.")
    limit: int = Field(100, ge=1, le=1000)


class DecisionRecord(BaseModel):
    decision_id: str
    process: str
    revision: int
    version: int
    key: str
    created_at: datetime
    request_id: str | None
    batch: bool
    counts: dict[str, int] = Field(description="Joints in all, and by verdict, action and domain status.")


class _Asked(DecisionRecord):
    inputs: dict[str, Any]
    limits: dict[str, Any] | None
    reference: Any
    joint: Any
    observations: list[Observation]


class Decision(PredictReply, _Asked):
    """The reply as it was given, with what was asked."""


class BatchDecision(BatchReply, _Asked):
    """The reply to a batch as it was given, with what was asked."""


class BatchMatch(DecisionRecord):
    """A batch in a listing. Fetch it by its id for the columns."""

    rows: list[int] | None = Field(description="The rows, from 0, that match the search; null for all.")
