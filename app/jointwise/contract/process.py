"""A process: what the variables of a joining task are."""

from collections import Counter
from datetime import datetime
from typing import Any, Literal, Self

from pydantic import BaseModel, Field, StrictBool, model_validator

from jointwise.contract.fields import Count, Number, Prose, Request, Text, disorder, label_key, text_key
from jointwise.contract.limits import MAX_INPUTS, MAX_OUTPUTS

FAILED_COLUMN = "failed"
DEFECT_LABELS = ("defect", "ok")
# In place of a lag: any number of classes may be derived from one column.
DERIVED = -1
NAME_PATTERN = r"^\w[\w .-]{0,99}$"


class Bounds(Request):
    min: Number | None = None
    max: Number | None = None

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if fault := disorder(self.min, self.max):
            raise ValueError(fault)
        return self


class Variable(Request):
    name: Text
    unit: Text | None = None
    column: Text | None = Field(None, description="Its header in files. The name when absent.")

    @property
    def header(self) -> str:
        return self.column or self.name

    @property
    def source(self) -> tuple[str, int]:
        """Where in a table its values come from: the column, and how many rows earlier."""
        return text_key(self.header), 0

    @model_validator(mode="after")
    def _has_a_usable_name(self) -> Self:
        if {text_key(self.name), text_key(self.header)} & {"", FAILED_COLUMN}:
            raise ValueError(f"a name or column cannot be blank, or '{FAILED_COLUMN}', which marks failed runs")
        return self


class Input(Variable):
    kind: Literal["number", "category"] = "number"
    lag: Count = Field(0, ge=0, le=10_000, description="Takes the column's value this many rows earlier.")

    @property
    def holds_numbers(self) -> bool:
        return self.kind == "number"

    @property
    def source(self) -> tuple[str, int]:
        return text_key(self.header), self.lag


class ByCategory(Request):
    by: Text = Field(description="A category input.")
    values: dict[Text, Number] = Field(min_length=1)


class Output(Variable):
    kind: Literal["number", "class"] = "number"
    limits: Bounds | None = Field(None, description="Acceptance limits.")
    valid: Bounds | None = Field(None, description="The technological filter: a run beyond it has failed.")
    empty_means: Number | None = Field(None, description="The value of an empty cell.")
    ok: list[Text | Number] | None = Field(None, min_length=1, max_length=100, description="A class's good labels.")
    defect_above: Number | ByCategory | None = Field(None, description="Derives a class from the column's numbers.")
    defect_below: Number | ByCategory | None = None

    @property
    def threshold(self) -> float | ByCategory | None:
        return self.defect_below if self.defect_above is None else self.defect_above

    @property
    def holds_numbers(self) -> bool:
        return self.kind == "number" or self.threshold is not None

    @property
    def source(self) -> tuple[str, int]:
        return text_key(self.header), 0 if self.threshold is None else DERIVED

    @property
    def acceptable(self) -> list[str] | None:
        """The keys of a class's good labels."""
        if self.threshold is not None:
            return ["ok"]
        return [label_key(label) for label in self.ok] if self.ok else None

    def extends(self, earlier: "Output") -> bool:
        """Whether it is the earlier one, with thresholds for further categories."""
        ours, theirs = self.threshold, earlier.threshold
        if not (isinstance(ours, ByCategory) and isinstance(theirs, ByCategory)):
            return False
        same_rule = (self.source, ours.by, self.defect_above is None) == (
            earlier.source,
            theirs.by,
            earlier.defect_above is None,
        )
        return same_rule and theirs.values.items() <= ours.values.items()

    @model_validator(mode="after")
    def _has_the_fields_of_its_kind(self) -> Self:
        of_classes = [name for name in ("ok", "defect_above", "defect_below") if getattr(self, name) is not None]
        if self.kind == "number" and of_classes:
            raise ValueError(f'`{of_classes[0]}` needs "kind": "class"')
        if self.kind == "class" and (
            self.limits or self.valid or (self.empty_means is not None and not self.holds_numbers)
        ):
            raise ValueError(
                "a class output has `ok`, `defect_above` or `defect_below`, and no limits, valid or empty_means"
            )
        if len(of_classes) > 1 + (self.ok == ["ok"]):
            raise ValueError("give only one of `ok`, `defect_above` and `defect_below`")
        return self


class ProcessSpec(Request):
    inputs: list[Input] = Field(min_length=1, max_length=MAX_INPUTS)
    outputs: list[Output] = Field(min_length=1, max_length=MAX_OUTPUTS)
    description: Prose = ""
    group_by: list[Text] = Field([], max_length=100, description="Rows equal in these share a fold.")
    series: Text | None = Field(None, description="The column that keeps a file's time series apart.")
    missing: list[Text | Number] = Field([], max_length=100, description="Cell values that mean no value.")
    confidence: Number = Field(0.9, ge=0.5, lt=1)
    sufficiency: Number = Field(0.95, gt=0, lt=1, description="What CoP and R² of a sufficient model exceed.")
    auto_promote: StrictBool = False
    synthetic: StrictBool = Field(False, description="Labels its data, models and predictions as made up.")

    @model_validator(mode="before")
    @classmethod
    def _ignore_what_get_adds(cls, given: Any) -> Any:
        """So that a process can be fetched, edited and sent back."""
        if cls is ProcessSpec and isinstance(given, dict):
            return {key: value for key, value in given.items() if key not in ProcessState.model_fields}
        return given

    @model_validator(mode="after")
    def _variables_are_distinct(self) -> Self:
        names = Counter(text_key(variable.name) for variable in self.variables)
        sources = Counter(variable.source for variable in self.variables)
        for variable in self.variables:
            if names[text_key(variable.name)] > 1:
                raise ValueError(f"two variables have the name '{variable.name}'; give each its own")
            if sources[variable.source] > 1 and variable.source[1] != DERIVED:
                raise ValueError(f"two variables read column '{variable.header}'; give one another column or a lag")
        categories = [variable.name for variable in self.inputs if variable.kind == "category"]
        for output in self.outputs:
            if isinstance(output.threshold, ByCategory) and output.threshold.by not in categories:
                raise ValueError(
                    f"'{output.name}' has its threshold by '{output.threshold.by}', which is no category input"
                )
        return self

    @property
    def extra_columns(self) -> list[str]:
        """What `group_by` and `series` name that is no variable."""
        known = {text_key(text) for variable in self.variables for text in (variable.name, variable.header)}
        named = [*self.group_by, *filter(None, [self.series])]
        return list({text_key(name): name for name in named if text_key(name) not in known}.values())

    def for_observations(self) -> Self:
        """Observations give each variable by its name, lagged already, with no marks for missing values."""
        plain = {"column": None, "lag": 0, "empty_means": None}
        named = {text_key(variable.header): variable.name for variable in self.variables}
        inputs, outputs = (
            [each.model_copy(update={key: plain[key] for key in plain if hasattr(each, key)}) for each in variables]
            for variables in (self.inputs, self.outputs)
        )
        group_by = [named.get(text_key(name), name) for name in self.group_by]
        return self.model_copy(
            update={"inputs": inputs, "outputs": outputs, "group_by": group_by, "series": None, "missing": []}
        )

    @property
    def in_time(self) -> bool:
        return self.series is not None or any(variable.lag for variable in self.inputs)

    @property
    def variables(self) -> list[Input | Output]:
        return [*self.inputs, *self.outputs]


class ProcessState(BaseModel):
    name: str
    revision: Count
    live_version: int | None
    revised_at: datetime


class Process(ProcessSpec, ProcessState):
    """A revision of a process, as the service answers it."""
