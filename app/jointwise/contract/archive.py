"""Carrying a model to another service, and exporting and pruning decisions."""

from datetime import UTC, datetime
from typing import Annotated, Literal, Self

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, model_validator

from jointwise.contract.fields import Request, Text

Moment = Annotated[AwareDatetime, Field(ge=datetime(1970, 1, 1, tzinfo=UTC), lt=datetime(9000, 1, 1, tzinfo=UTC))]
ExportFormat = Literal["jsonl", "csv"]


class ImportOptions(Request):
    name: Text | None = Field(None, description="The process to import into. The one in the file when absent.")
    promote: bool = Field(False, description="A process's first version goes live by itself.")
    process: Literal["keep", "replace"] | None = Field(
        None, description="Needed where the process exists and differs from the file's: whose limits hold."
    )


class ImportedModel(BaseModel):
    process: str
    version: int
    live: bool
    job: int = Field(description="Records where the file came from.")
    warnings: list[str]


class ExportRequest(Request):
    start: Moment | None = Field(None, alias="from", description="Included. The first decision when absent.")
    end: Moment | None = Field(None, alias="to", description="Left out. The present when absent or later.")
    process: Text | None = Field(None, description="Every process when absent.")

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.start and self.end and self.start >= self.end:
            raise ValueError("`from` must be before `to`")
        return self


class DownloadOptions(Request):
    format: ExportFormat = Field("jsonl", description="`jsonl` has a line for a decision; `csv` a row for a joint.")
    reference: Text | None = Field(None, description="Only this part. Such a file allows no prune.")


class PruneRequest(Request):
    sha256: str = Field(pattern=r"^[0-9a-fA-F]{64}$", description="Of your saved copy of the `jsonl` file.")


class _Range(BaseModel):
    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    id: int
    start: datetime | None = Field(alias="from")
    end: datetime = Field(alias="to")
    process: str | None
    warnings: list[str]


class DecisionExport(_Range):
    key: str
    created_at: datetime
    pruned: int = Field(description="Decisions that were deleted, and that only its file now holds.")
    pruned_by: str | None
    pruned_at: datetime | None
    pruned_sha256: str | None = Field(description="Of the file that holds them.")


class ExportSeal(_Range):
    """The last line of a `jsonl` file, under `export`. A file without it is incomplete."""

    format: int
    reference: str | None
    decisions: int
    sha256: str = Field(description="Of every line before this one.")


class Pruned(BaseModel):
    deleted: int
    kept_observed: int = Field(description="Decisions with observations stay: models learn from those.")
    kept_changed: int = Field(description="Near a decision that came after the download. Export the range again.")
