"""However a table was saved, and in whatever combination of ways, the values that went in come out."""

import csv
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import Phase, given, note, settings
from hypothesis import strategies as st

from benchmarks.saved_forms import NAMES, PROCESS, WAYS, Form, clean_rows, saved
from jointwise.contract.datasets import FileOptions
from jointwise.contract.errors import InvalidInput
from jointwise.contract.inspection import InspectOptions
from jointwise.contract.process import ProcessSpec
from jointwise.files.exports import Dialect, as_csv
from jointwise.files.mistakes import probable_mistakes
from jointwise.files.reader import read_file
from jointwise.files.variables import interpret
from jointwise.services.inspection import inspect

SPEC = ProcessSpec.model_validate(PROCESS)
ROWS = clean_rows()
SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=200, phases=[Phase.generate])
FORMS = st.builds(Form, **{name: st.sampled_from([getattr(Form, name), *ways]) for name, ways in WAYS.items()})
SINGLE_WAYS = [
    pytest.param(Form(**{"container": container, name: way}), id=f"{container} {name} {way!r}")
    for container in ("csv", "xlsx")
    for name, ways in WAYS.items()
    for way in ways
]


def assert_reads_as(data, spec, rows, names=NAMES, **options):
    read = interpret(read_file(data, spec, FileOptions(**options)), spec)
    material, *numbers = zip(*rows, strict=True)
    assert [label.casefold() for label in read.labels[names[0]]] == [label.casefold() for label in material]
    for name, values in zip(names[1:], numbers, strict=True):
        np.testing.assert_array_equal(read.numbers[name], np.array(values, float))


@pytest.mark.parametrize("form", SINGLE_WAYS)
def test_each_way_alone(form):
    assert_reads_as(saved(ROWS, form), SPEC, ROWS)


@SEEDED
@given(FORMS)
def test_ways_together_with_and_without_a_process(form):
    note(str(form))
    data = saved(ROWS, form)
    assert_reads_as(data, SPEC, ROWS)
    proposed = inspect(data, InspectOptions(outputs=["force", "höhe"], inputs=["material", "die depth", "offset"]))
    by_name = {variable.name.casefold(): variable for variable in proposed.process.variables}
    variables = [by_name[name] for name in ("material", "die depth", "offset", "force", "höhe")]
    assert_reads_as(data, proposed.process, ROWS, [variable.name for variable in variables])
    assert [own.unit for own in variables] == ([None, "mm", "µm", "N", "mm"] if form.units else [None] * 5)


NUMBERS = st.one_of(
    st.integers(-(10**7), 10**7).filter(lambda number: number != -99),
    st.integers(1000, 999_999).map(lambda number: number / 1000).filter(lambda number: number != -99),
    st.floats(-1e12, 1e12).filter(lambda number: number != -99).map(lambda number: float(f"{number:.12g}")),
)
LABELS = st.text("abXYäöüß€ ,;|\"'-/", min_size=1, max_size=8).map(lambda text: f"x{' '.join(text.split())}x")


@SEEDED
@given(st.lists(st.tuples(LABELS, *[NUMBERS] * 4), min_size=1, max_size=5), FORMS)
def test_any_values_are_read_rightly_or_the_decimal_mark_is_asked_for(rows, form):
    note(str(form))
    data = saved(rows, form)
    try:
        assert_reads_as(data, SPEC, rows)
    except InvalidInput as error:
        assert "decimal=" in str(error)
        assert_reads_as(data, SPEC, rows, decimal=form.decimal)


@SEEDED
@given(FORMS, st.lists(st.tuples(st.floats(0, 1), st.integers(0, 3), st.binary(max_size=3)), min_size=1, max_size=4))
def test_a_damaged_file_is_read_or_refused_and_nothing_crashes(form, damage):
    data = bytearray(saved(ROWS[:8], form))
    for place, length, replacement in damage:
        start = int(place * len(data))
        data[start : start + length] = replacement
    with suppress(InvalidInput):
        table = read_file(bytes(data), SPEC, FileOptions())
        probable_mistakes(interpret(table, SPEC), SPEC)
        assert {len(column.numbers) for column in table.columns} == {len(table)}
    with suppress(InvalidInput):
        assert inspect(bytes(data), InspectOptions()).process.outputs


CELLS = st.sampled_from(["", "0", "1", "2", "-99", "1,5", "0.25", "1e300", "1e-300", "a", "ok", "NA", "#REF!", "mm"])
TITLES = st.sampled_from(["", "a", "A", "b [mm]", "b", "id", "failed", "failed (%)", "stack", "type", "neck", "[mm]"])


@settings(SEEDED, max_examples=300)
@given(st.lists(TITLES, min_size=2, max_size=5), st.lists(st.lists(CELLS, min_size=5, max_size=5), max_size=14))
def test_a_proposal_uploads_unless_it_says_why_not(titles, rows):
    data = as_csv(titles, [row[: len(titles)] for row in rows], Dialect(";"))
    try:
        found = inspect(data, InspectOptions(header_row=1))
    except InvalidInput:
        return
    if not any("would be refused" in warning for warning in found.warnings):
        table = read_file(data, found.process, FileOptions(header_row=1))
        assert len(interpret(table, found.process).row_numbers) == found.rows


@SEEDED
@given(st.lists(st.text("=+-@;\t' a\"\n", min_size=1, max_size=6), min_size=1, max_size=4))
def test_no_export_holds_a_formula_and_our_own_reader_gets_the_text_back(texts):
    data = as_csv(["material", "Die depth", "offset", "note"], [["x", 1.0, 2.0, text] for text in texts])
    for delimiter in ",;\t":
        for cells in csv.reader(data.decode("utf-8-sig").splitlines(keepends=True), delimiter=delimiter):
            assert not any(cell.startswith(("=", "@")) for cell in cells)
    if not any("'" in text for text in texts):
        read = read_file(data, SPEC, FileOptions()).columns[3].as_texts()
        assert [text.strip() for text in read] == [text.strip() for text in texts]
