"""The points behind a model's card, and where it was trained."""

from pydantic import BaseModel, Field

from jointwise.contract.adaptation import Range

MAX_POINTS = 2000


class OutputPoints(BaseModel):
    """Columns with an entry for each run, evenly thinned where there are many."""

    unit: str | None
    rows: int = Field(description="How many runs there are before thinning.")
    actual: list[float]
    predicted: list[float] = Field(description="By a model that was fitted without the run.")
    before: list[float] | None = Field(description="The parent's prediction; only in `before-after`.")
    failed: list[bool]
    dataset: list[int]
    row: list[int] = Field(description="The row number in the dataset's file.")


class HeldOut(BaseModel):
    version: int
    synthetic: bool
    outputs: dict[str, OutputPoints] = Field(description="The numeric outputs.")


class TrainedRegion(BaseModel):
    categories: dict[str, str]
    ranges: dict[str, Range]
    typical: dict[str, float | str] = Field(description="A central training setting, and a good one if there is one.")


class TrainedDomain(BaseModel):
    version: int
    synthetic: bool
    regions: list[TrainedRegion] = Field(description="One for each combination of categories, the largest first.")
    linked: list[str] = Field(description="Inputs that only varied together, as a material's descriptors do.")
