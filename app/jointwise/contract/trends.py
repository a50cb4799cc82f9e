"""What a line has asked and measured, over time."""

from datetime import datetime

from pydantic import BaseModel, Field

from jointwise.contract.fields import Request


class TrendQuery(Request):
    hours: int = Field(24, ge=1, le=24 * 366, description="How far back from now.")
    periods: int = Field(48, ge=1, le=120, description="Into how many equal periods that time is divided.")


class Period(BaseModel):
    start: datetime
    counts: dict[str, int] = Field(description="Joints in all, and by verdict, action and domain status.")
    estimated: bool = Field(description="Scaled up from a sample of its decisions, so a rare verdict may be missing.")


class VerdictTrend(BaseModel):
    period_seconds: float
    periods: list[Period] = Field(description="Oldest first. The last one holds the present moment.")


class MeasuredOutput(BaseModel):
    """Columns, oldest first. The predictions are the live version's."""

    unit: str | None
    observation: list[int]
    created_at: list[datetime]
    measured: list[float]
    predicted: list[float]
    lower: list[float | None]
    upper: list[float | None]


class ProductionResults(BaseModel):
    version: int
    synthetic: bool
    confidence: float
    outputs: dict[str, MeasuredOutput] = Field(description="The numeric outputs, at joints within the domain.")
