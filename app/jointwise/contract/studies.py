"""Design studies: tolerance, search, sensitivity, sweeps and maps."""

from datetime import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, Field, model_validator

from jointwise.contract.adaptation import Range, Value
from jointwise.contract.fields import Count, Id, Number, Request, Text
from jointwise.contract.prediction import LimitOverride, Verdict

StudyKind = Literal["tolerance", "search", "sensitivity", "sweep", "map"]
Direction = Literal["increasing", "decreasing", "mixed", "none"]
Setting = dict[str, Value | Text]
MAX_OPTIONS = 20_000


class StudyRequest(Request):
    version: Id | None = Field(None, description="The live version when absent.")
    limits: dict[str, LimitOverride | None] | None = None
    seed: Count = Field(0, ge=0, lt=2**32)


class Spread(Request):
    sd: Value | None = Field(None, ge=0)
    tolerance: Value | None = Field(None, ge=0, description="± this: at 3σ if normal, and the ends if uniform.")
    distribution: Literal["normal", "uniform"] = "normal"

    @model_validator(mode="after")
    def _has_one_size(self) -> Self:
        if (self.sd is None) == (self.tolerance is None):
            raise ValueError("give either `sd` or `tolerance`")
        return self

    @property
    def deviation(self) -> float:
        return self.sd or (self.tolerance or 0) / (3 if self.distribution == "normal" else float(3**0.5))


class Correlation(Request):
    between: tuple[Text, Text]
    r: Number = Field(ge=-1, le=1)


class _Scattered(StudyRequest):
    scatter: dict[str, Spread] = Field({})
    correlations: list[Correlation] = Field([], max_length=5000)


class ToleranceRequest(_Scattered):
    inputs: Setting
    samples: Count = Field(20_000, ge=100, le=200_000)


class Choices(Request):
    choices: list[Value | Text] = Field(min_length=1, max_length=500)


class SearchRequest(_Scattered):
    fixed: Setting = Field({})
    free: dict[str, Range | Choices] = Field({})
    catalogue: list[dict[str, Value | Text | None]] | None = Field(
        None,
        min_length=1,
        max_length=MAX_OPTIONS,
        description="Real tools. Fields that are no input, such as a name, are passed on.",
    )
    stacks: list[Setting] | None = Field(
        None, min_length=1, max_length=500, description="Finds the fewest tools for all."
    )
    count: Count = Field(10, ge=1, le=200)


class SensitivityRequest(StudyRequest):
    fixed: Setting = Field({})
    ranges: dict[str, Range] = Field({}, description="The trained ranges when absent.")
    samples: Count | None = Field(None, ge=64, le=16_384, description="Rounded up to a power of 2.")


class Axis(Request):
    """The trained range or categories, where it gives none."""

    input: Text
    min: Value | None = None
    max: Value | None = None
    steps: Count = Field(50, ge=2, le=200)
    choices: Annotated[list[Value | Text], Field(min_length=1, max_length=200)] | None = None


class SweepRequest(StudyRequest):
    inputs: Setting
    x: Axis


class MapRequest(SweepRequest):
    y: Axis


class Study(BaseModel):
    """What every study's reply starts with."""

    study_id: int
    kind: StudyKind
    process: str
    version: int
    revision: int
    seed: int
    synthetic: bool
    key: str
    created_at: datetime


class Histogram(BaseModel):
    edges: list[float]
    counts: list[int]


class OutputTolerance(BaseModel):
    mean: float | None = None
    sd: float | None = None
    cpk: float | None = None
    cpk_with_model_error: float | None = None
    ppm: float | None
    histogram: Histogram | None = None
    variance_shares: dict[str, float] = Field(default_factory=dict)


class ClassTolerance(BaseModel):
    probabilities: dict[str, float | None]
    ppm: float | None
    variance_shares: dict[str, float]


class ToleranceFindings(BaseModel):
    p_ok: float | None
    share_outside: float
    outputs: dict[str, OutputTolerance | ClassTolerance]


class Effect(BaseModel):
    first: float
    total: float
    direction: Direction | None


class SensitivityFindings(BaseModel):
    share_outside: float
    outputs: dict[str, dict[str, Effect]]


class Found(BaseModel):
    inputs: dict[str, float | str]
    tool: dict[str, float | str | None] | None = Field(description="The catalogue's entry, or the tool's settings.")
    p_ok: float
    margin: float | None = Field(description="The least room to a limit, in deviations.")
    verdict: Verdict
    outputs: dict[str, dict[str, Any]]
    stack: int | None = Field(description="Which of `stacks`, from 0.")


class ToolSet(BaseModel):
    tool: dict[str, float | str | None]
    stacks: list[int]


class SearchFindings(BaseModel):
    feasible: bool
    blocking: list[str] = Field(description="The outputs whose limits stand in the way, the worst first.")
    detail: str
    candidates: list[Found]
    tool_sets: list[ToolSet] | None = None
    unjoinable: list[int] | None = None


class GridFindings(BaseModel):
    """Columns as in a batch's reply, with a row for each point; in a map, `x` varies fastest."""

    axes: dict[str, list[float | str]]
    inputs: dict[str, list[float | str]]
    verdict: list[Verdict]
    p_ok: list[float | None]
    action: list[str]
    domain: dict[str, list[Any]]
    failure: dict[str, list[float | None]] | None
    outputs: dict[str, dict[str, Any]]


class Tolerance(ToleranceFindings, Study):
    pass


class Sensitivity(SensitivityFindings, Study):
    pass


class Search(SearchFindings, Study):
    pass


class Grid(GridFindings, Study):
    pass
