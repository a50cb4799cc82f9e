"""Uploading and reading tables of runs."""

from datetime import datetime
from typing import Literal, get_args

from pydantic import BaseModel, Field, StrictBool

from jointwise.contract.fields import MAX_ID, Request, Text

Source = Literal["simulation", "experiment", "production"]
RowStatus = Literal["ok", "failed", "partial", "unusable"]
ROWS_PER_PAGE = 1000
MAX_ROWS_PER_PAGE = 25_000


def rank(source: Source) -> int:
    """Production outranks experiments, which outrank simulations."""
    return get_args(Source).index(source)


class FileOptions(Request):
    """Needed only where a file is ambiguous; the error then names the one to give."""

    sheet: Text | None = Field(None, description="The workbook's sheet, by name.")
    decimal: Literal[".", ","] | None = Field(None, description="The decimal mark.")
    encoding: Text | None = Field(None, description="A text file's encoding, such as cp1250.")
    header_row: int | None = Field(None, ge=1, le=MAX_ID, description="The header's row, counted from 1.")


class UploadOptions(FileOptions):
    source: Source = "simulation"
    replaces: int | None = Field(None, ge=1, le=MAX_ID, description="A dataset to archive in its favour.")


class JsonRows(Request):
    rows: list[dict[str, float | str | bool | None]]


class ArchiveRequest(Request):
    archived: StrictBool


class ReportEntry(BaseModel):
    row: int = Field(description="The row number in the file; from 1 for JSON rows.")
    status: RowStatus
    reason: str


class DatasetSummary(BaseModel):
    id: int
    process: str
    revision: int
    source: Source
    filename: str | None
    rows: int = Field(description="Every row stored, failed and filtered runs included.")
    counts: dict[RowStatus, int]
    warnings: list[str]
    archived: bool
    from_observations: bool
    replaces: int | None
    synthetic: bool
    key: str
    created_at: datetime


class Dataset(DatasetSummary):
    report: list[ReportEntry]


class RowsPage(BaseModel):
    rows: list[dict[str, float | str | None]]
    row_numbers: list[int]
    statuses: list[RowStatus]
    total: int
    next_page: int | None
    synthetic: bool
