"""One column's cells as numbers, labels or flags."""

from collections import Counter
from collections.abc import Collection

import numpy as np

from jointwise.contract.adaptation import LARGEST_VALUE
from jointwise.contract.errors import InvalidInput
from jointwise.contract.fields import MAX_TEXT, label_key, label_text
from jointwise.contract.process import ProcessSpec
from jointwise.core.arrays import Floats, Ints, Labels, Mask
from jointwise.files import numbers
from jointwise.files.cells import MISSING, is_error
from jointwise.files.sheet_survey import UNCALCULATED
from jointwise.files.table import Column

_FAILED = dict.fromkeys(["true", "1", "yes", "y", "x", "wahr", "ja"], True)
_FAILED |= dict.fromkeys(["false", "0", "no", "n", "falsch", "nein"], False)


def commonest_spellings(labels: list[str]) -> dict[str, str]:
    """For each spelling, the commonest one of the same category."""
    chosen: dict[str, str] = {}
    return {label: chosen.setdefault(label_key(label), label) for label, _ in Counter(labels).most_common()}


class ColumnReader:
    """Reads columns under one process's markers for missing values.

    Where `faults` is given, a bad cell is noted there by its row's index and has no value, instead of being refused.
    """

    def __init__(self, row_numbers: Ints, spec: ProcessSpec, faults: dict[int, str] | None = None) -> None:
        self._faults = faults
        self._row_numbers = row_numbers
        self._missing_keys = MISSING | {label_key(marker) for marker in spec.missing}
        markers = [label_text(marker).replace(",", ".") for marker in spec.missing]
        self._missing_numbers = numbers.parse(markers, ".")

    def _object(self, column: Column, row: int, fault: str) -> None:
        text = column.take(slice(row, row + 1)).as_texts()[0][:50]
        if text == UNCALCULATED:
            text, fault = "=…", "is a formula without a saved result. Open the workbook in Excel and save it again."
        message = f"Row {self._row_numbers[row]}, column '{column.header}': '{text}' {fault}"
        if self._faults is None:
            raise InvalidInput(message)
        self._faults.setdefault(row, message)

    def numbers(self, column: Column | None, words: Collection[str]) -> Floats:
        """`words` are texts that may stand in place of a number."""
        if column is None:
            return np.full(len(self._row_numbers), np.nan)
        if column.texts is not None:
            allowed = {*self._missing_keys, *words}
            for row in np.flatnonzero(np.isnan(column.numbers)).tolist():
                if column.texts[row] and label_key(column.texts[row]) not in allowed:
                    advice = "Correct it, or add it to the process's `missing` if it means no value."
                    self._object(column, row, f"is not a number like the others in the table. {advice}")
        values = np.where(np.isin(column.numbers, self._missing_numbers), np.nan, column.numbers)
        for row in np.flatnonzero(np.abs(values) > LARGEST_VALUE).tolist():
            self._object(column, row, f"is beyond ±{LARGEST_VALUE:g}. Correct it.")
            values[row] = np.nan
        return values

    def labels(self, column: Column | None) -> Labels:
        if column is None:
            return np.full(len(self._row_numbers), "")
        texts = column.as_texts()
        spellings = commonest_spellings(texts)
        given = {text for text in spellings if label_key(text) not in self._missing_keys}
        given -= self._faulty(column, texts, given)
        shown = {text: label_text(spellings[text]) for text in given}
        return np.array([shown.get(text, "") for text in texts])

    def _faulty(self, column: Column, texts: list[str], among: set[str]) -> set[str]:
        faults = {text: "is a spreadsheet's error, not a label. Correct it." for text in among if is_error(text)}
        faults |= {text: "holds a NUL character. Remove it." for text in among if "\0" in text}
        faults |= {text: f"has over {MAX_TEXT} characters, the limit." for text in among if len(text) > MAX_TEXT}
        for row, text in enumerate(texts if faults else ()):
            if text in faults:
                self._object(column, row, faults[text])
        return set(faults)

    def names(self, column: Column) -> list[str | None]:
        """Of parts or joints, each as it is written: a joint may well be called NA."""
        texts = column.as_texts()
        faulty = self._faulty(column, texts, set(texts))
        return [None if not text or text in faulty else text.replace("\u00a0", " ") for text in texts]

    def group_keys(self, column: Column | None) -> Labels:
        labels = self.labels(column)
        if column is not None:
            numeric = [label_text(number) for number in column.numbers.tolist()]
            labels = np.where(np.isnan(column.numbers) | (labels == ""), labels, numeric)
        distinct, members = np.unique(labels, return_inverse=True)
        return np.array([label_key(label) for label in distinct.tolist()])[members]

    def flags(self, column: Column) -> Mask:
        keys = self.group_keys(column).tolist()
        for row, key in enumerate(keys):
            if key and key not in _FAILED:
                self._object(column, row, "must be true or false, 1 or 0, yes or no, or empty.")
        return np.array([_FAILED.get(key, False) for key in keys])
