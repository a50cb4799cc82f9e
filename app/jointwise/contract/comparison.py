"""Comparing defect classifiers."""

from pydantic import BaseModel, Field

from jointwise.contract.fields import Count, Id, Request, Text


class ComparisonRequest(Request):
    outputs: list[Text] | None = Field(None, min_length=1, max_length=50, description="Every class output when absent.")
    datasets: list[Id] | None = Field(None, min_length=1, max_length=1000)
    by: Text | None = Field(
        None, description="The category that forms the Friedman test's blocks. The first when absent."
    )
    repeats: Count = Field(30, ge=1, le=100)
    seed: Count = Field(0, ge=0, lt=2**31)


class CandidateScore(BaseModel):
    name: str
    f_score: float
    f_score_sd: float
    auc: float | None


class CurvePoint(BaseModel):
    rows: int
    f_scores: dict[str, float]


class OutputComparison(BaseModel):
    rows: int
    candidates: list[CandidateScore]
    learning_curves: list[CurvePoint]


class FriedmanTest(BaseModel):
    blocks: dict[str, list[float]] = Field(description="The seven's F-scores, in the order of `mean_ranks`.")
    mean_ranks: dict[str, float]
    statistic: float | None
    p_value: float | None
