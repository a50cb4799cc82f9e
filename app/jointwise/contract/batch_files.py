"""Predicting for every row of a file."""

from typing import Literal

from pydantic import Field

from jointwise.contract.datasets import FileOptions
from jointwise.contract.fields import MAX_ID, Text

TableFormat = Literal["csv", "xlsx"]
DECISION_HEADER = "Jointwise-Decision-Id"
VERSION_HEADER = "Jointwise-Version"
COUNTS_HEADER = "Jointwise-Counts"


class BatchFileOptions(FileOptions):
    format: TableFormat | None = Field(None, description="Of the reply. When absent, a workbook gets a workbook.")
    version: int | None = Field(None, ge=1, le=MAX_ID, description="The live version when absent.")
    reference: Text | None = Field(None, description="For every row, where the table has no such column.")
    request_id: Text | None = Field(None, description="Makes a retry return the first answers.")
    on_error: Literal["row", "reject"] = Field("row", description="`row` answers all but the bad rows.")
