"""What a file holds, and the process that it suggests."""

from typing import Literal

from pydantic import BaseModel, Field

from jointwise.contract.datasets import FileOptions
from jointwise.contract.fields import Text
from jointwise.contract.limits import MAX_INPUTS, MAX_OUTPUTS
from jointwise.contract.process import ProcessSpec

Role = Literal["input", "output", "group", "failed", "unused"]


class InspectOptions(FileOptions):
    outputs: list[Text] = Field([], max_length=MAX_OUTPUTS, description="The results, by header or name. Repeat it.")
    inputs: list[Text] = Field([], max_length=MAX_INPUTS, description="The settings. When given, no others are.")


class InspectedColumn(BaseModel):
    name: str = Field(description="Its name as a variable: the header without its unit.")
    header: str
    kind: Literal["number", "category"] = Field(description="As an output, a category is a `class`.")
    unit: str | None
    role: Role = Field(description="`group` is no variable, but is named in `group_by`.")
    reason: str = Field(description="Why it has that role.")
    missing: int = Field(description="Rows without a value.")
    distinct: int
    min: float | None
    max: float | None
    levels: list[str] | None = Field(description="Its values, the commonest first, if there are 50 at most.")
    samples: list[str] = Field(description="The first five rows' cells.")


class Inspection(BaseModel):
    process: ProcessSpec = Field(description="Ready for `PUT /processes/{name}`.")
    columns: list[InspectedColumn]
    rows: int
    groups: int | None = Field(description="How many sets of replicates `group_by` makes, if it is proposed.")
    warnings: list[str]
    sheet: str | None
    sheets: list[str] = Field(description="The workbook's sheets that hold a table.")
    header_row: int
