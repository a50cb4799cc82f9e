"""Adapting a model: plans, observations, adaptations and drift."""

from datetime import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, Field, StrictBool, model_validator

from jointwise.contract.datasets import FileOptions, Source
from jointwise.contract.fields import Count, Id, Number, Prose, Request, Text
from jointwise.contract.process import Bounds
from jointwise.contract.training import Metrics

Strategy = Literal["auto", "classic"]
Recommendation = Literal["reuse", "recalibrate", "fine_tune"]
LARGEST_VALUE = 1e100
Value = Annotated[Number, Field(ge=-LARGEST_VALUE, le=LARGEST_VALUE)]


class AdaptationRequest(Request):
    datasets: list[Id] = Field(min_length=1, max_length=1000)
    strategy: Strategy = "auto"
    version: Id | None = Field(None, description="The parent. The live version when absent.")
    seed: Count = Field(0, ge=0, lt=2**32)
    promote: StrictBool = Field(False, description="Acts only if the candidate passes the gate.")


class OutputAdaptation(BaseModel):
    cop: float | None = Field(description="The parent's, on the new rows.")
    r2: float | None
    recommendation: Recommendation
    applied: str
    rows: int
    parent_cross_validated: Metrics
    before: Metrics
    after: Metrics = Field(description="The candidate's, each new row held out.")
    objections: list[str] = Field(description="Why it fails the gate.")


class ClassAdaptation(BaseModel):
    applied: Literal["refit", "reuse"] = "refit"
    rows: int
    parent_cross_validated_log_loss: float
    log_loss_before: float | None = Field(description="The parent's, on the new rows.")
    log_loss_after: float | None = Field(description="The candidate's, each new row held out.")
    objections: list[str]


class Range(Bounds):
    min: Value
    max: Value


class PlanRequest(Request):
    count: Count = Field(20, ge=1, le=2000)
    fixed: dict[str, Value | Text] = Field({})
    ranges: dict[str, Range] = Field({}, description="What the data has shown, when absent.")
    choices: dict[str, Annotated[list[Value | Text], Field(min_length=1, max_length=500)]] = Field(
        {}, description="The values that a category, or a number set in steps, may take."
    )
    seed: Count = Field(0, ge=0, lt=2**32)


class Plan(BaseModel):
    rows: list[dict[str, float | str]]
    design: Literal["latin_hypercube", "most_uncertain"]
    version: int | None = Field(description="The model that chose the runs.")
    synthetic: bool


class PlanCall(BaseModel):
    """The request that gets the runs to make."""

    method: Literal["POST"]
    path: str
    body: dict[str, Any]


class BacklogEntry(BaseModel):
    action: Literal["simulate_point", "collect_data"]
    asked: int = Field(description="How many joints like this one were asked about.")
    inputs: dict[str, float | str]
    decision_id: str = Field(description="The latest of them, to attach an observation to.")
    row: int | None
    reasons: list[str]
    plan: PlanCall


class ObservationRequest(Request):
    outputs: dict[str, Value | Text] = Field({})
    failed: StrictBool = Field(False, description="The run broke down.")
    source: Source = "simulation"
    row: Count | None = Field(None, ge=0, description="Which joint of a batch, from 0.")

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not self.outputs and not self.failed:
            raise ValueError("give at least one of `outputs`, or `failed`: true")
        return self


class ObservationFileOptions(FileOptions):
    source: Source = "simulation"


class ReasonRequest(Request):
    reason: Prose = ""


class Withdrawal(BaseModel):
    reason: str
    key: str
    created_at: datetime


class Observation(BaseModel):
    id: int
    decision_id: str
    row: int | None
    source: Source
    outputs: dict[str, float | str]
    failed: bool
    key: str
    created_at: datetime
    withdrawn: Withdrawal | None


class Observed(Observation):
    job: int | None = Field(description="The job that it started or joined.")


class ObservedFile(BaseModel):
    ids: list[int]
    job: int | None


class Withdrawn(Observation):
    learned_by: list[int] = Field(description="The versions that learned from it. Roll back if one is live.")


class Alert(BaseModel):
    id: int
    process: str
    version: int
    kind: Literal["drift", "outside", "bias"]
    output: str | None
    detail: str
    open: bool = Field(description="A bias is reported once, and is never open.")
    job: int | None = Field(description="The job that prepares a candidate.")
    created_at: datetime
    closed_at: datetime | None
    closed_because: str | None
