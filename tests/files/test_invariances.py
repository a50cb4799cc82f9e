"""What must make no difference to an answer, on generated tables and requests."""

import re

import numpy as np
import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jointwise.contract.errors import InvalidInput
from jointwise.contract.training import TrainingOptions
from jointwise.core.runs import Runs
from jointwise.core.training.joint import train
from jointwise.core.training.recipe import Recipe
from jointwise.core.trust.verdict import VERDICTS, Band
from jointwise.core.zoned import ZonedModel
from jointwise.store import blobs, parts
from tests import plate
from tests.core.shapes import points
from tests.files.test_saved_forms import SEEDED
from tests.store.databases import migrated

SPEC = {"inputs": [{"name": "grade", "kind": "category"}, *plate.SPEC["inputs"][1:], {"name": "gap"}]}
PROCESS = "invariant-plate"
OPTIONS = {"neural": {"hidden": (8,), "epochs": 20}}
METHODS = st.sampled_from(["linear", "fuzzy", "gp", "anfis", "neural"])
SCALES = st.sampled_from([1e-6, 0.2, 1.0, 210_000.0])


@st.composite
def tables(draw, least=5):
    """Small and awkward: with replicates, a constant input, a constant output, a gap or a category, or none."""
    count, inputs = draw(st.integers(least, 30)), draw(st.integers(1, 3))
    random = np.random.default_rng(draw(st.integers(0, 999)))
    x = random.random((count, inputs))
    x = x.round(1) if draw(st.booleans()) else x
    x = np.column_stack([x, np.full(count, 1.2)]) if draw(st.booleans()) else x
    y = (np.sin(3 * x[:, 0]) + x.sum(axis=1) + random.normal(0, 0.05, count)) * draw(st.sampled_from([1, 1, 1, 0]))
    y[-1] = np.nan if draw(st.booleans()) else y[-1]
    return x, y, {"material": np.array(["1", "ä b"])[np.arange(count) % 2]} if draw(st.booleans()) else {}


def trained(method, x, y, categories):
    options = TrainingOptions(folds=2, **OPTIONS.get(method, {}))
    try:
        return ZonedModel([train(Runs.passing(points(x, **categories), {"y": y}), Recipe(method, options)).model])
    except InvalidInput as error:
        assert re.search(r"at least \d+ rows|\d+ parameters.*one for each row", str(error))
        return None


def answers(model, at):
    check = model.check(at, {"y": Band.of(len(at), 0.5, None)})
    output = check.outputs["y"]
    return np.array([output.estimate.value, output.lower, output.upper, check.verdict, check.domain.status])


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    with migrated(tmp_path_factory.mktemp("models")) as opened:
        yield opened


@settings(SEEDED, max_examples=30)
@given(METHODS, tables(), SCALES)
def test_a_model_answers_alike_when_loaded_and_row_by_row_and_never_vouches_far_away(database, method, table, scale):
    x, y, categories = table
    if (model := trained(method, x * scale, y, categories)) is None:
        return
    manifest, contents = parts.flatten(model.to_part())
    blobs.save(database, contents)
    with database.reading() as connection:
        loaded = ZonedModel.from_part(parts.load(connection, orjson.loads(orjson.dumps(manifest))))
    asked = points(np.vstack([x[:-2] * scale, x[:1] * 0 + 1e6 * scale, x[:1] * 0 + 1e300]), **categories)
    expected, tolerance = answers(model, asked), 1e-4 * np.nanstd(y)
    np.testing.assert_allclose(answers(loaded, asked), expected, rtol=1e-9, atol=tolerance)
    for row in (0, len(x) - 3):
        alone = answers(loaded, asked.take(slice(row, row + 1)))
        np.testing.assert_allclose(alone[:, 0], expected[:, row], atol=tolerance)
    assert np.isfinite(expected[0]).all()
    assert [VERDICTS[int(code)] for code in expected[3, -2:]] == ["not_decidable"] * 2


@settings(SEEDED, max_examples=15)
@given(METHODS, tables(least=15), st.lists(SCALES, min_size=5, max_size=5))
def test_other_units_give_the_same_predictions(method, table, scales):
    x, y, categories = table
    factors, unit = np.array(scales[: x.shape[1]]), scales[-1]
    plain, converted = trained(method, x, y, categories), trained(method, x * factors, y * unit, categories)
    assert (plain is None) == (converted is None)
    if plain:
        expected = plain.value(points(x, **categories), "y")
        found = converted.value(points(x * factors, **categories), "y") / unit
        np.testing.assert_allclose(found, expected, atol=1e-3 * np.nanstd(y))


@pytest.fixture(scope="module")
def served(service):
    rows = [row | {"grade": 1 + (row["material"] == "alu"), "gap": 1.2} for row in plate.rows()]
    plate.live(service, PROCESS, plate.SPEC | SPEC, rows)
    return service


def said(reply):
    return {key: value for key, value in reply.items() if key not in ("decision_id", "plan")}


@settings(SEEDED, max_examples=40)
@given(st.integers(1, 3), st.floats(0.5, 2.5), st.integers(3, 7), st.sampled_from([int, float, str]), st.randoms())
def test_the_way_a_request_is_written_makes_no_difference(served, grade, depth, width, spell, random):
    plain = {"grade": str(grade), "depth": depth, "width": float(width), "gap": 1.2}
    fields = list((plain | {"grade": spell(grade), "width": width}).items())
    random.shuffle(fields)
    assert said(served.predict(PROCESS, dict(fields))) == said(served.predict(PROCESS, plain))


@settings(SEEDED, max_examples=60)
@given(st.sampled_from(["depth", "width", "gap"]), st.floats(allow_nan=False, allow_infinity=False))
def test_any_finite_number_is_answered_and_one_beyond_the_data_is_outside(served, name, value):
    reply = served.predict(PROCESS, {"grade": 1, "depth": 1.7, "width": 5, "gap": 1.2} | {name: value})
    assert isinstance(reply["outputs"]["interlock"]["value"], float)
    if not {"depth": 0.5 < value < 2.5, "width": 3 < value < 7, "gap": 1.1 < value < 1.3}[name]:
        assert (reply["domain"]["status"], reply["verdict"]) == ("outside", "not_decidable")


def test_an_input_that_was_always_1_2_is_outside_at_1_5(served):
    joint = {"grade": 1, "depth": 1.7, "width": 5}
    statuses = [served.predict(PROCESS, joint | {"gap": gap})["domain"]["status"] for gap in (1.2, 1.5)]
    assert statuses == ["inside", "outside"]


def test_a_row_with_one_empty_output_trains_the_other_and_is_reported(service, name):
    rows = plate.rows(30)
    rows[4]["force"] = None
    assert [(entry["row"], entry["status"]) for entry in plate.live(service, name, table=rows)["report"]] == [
        (5, "partial")
    ]
    outputs = service.call("GET", f"/processes/{name}/models/1")["outputs"]
    assert (outputs["interlock"]["rows"], outputs["force"]["rows"]) == (30, 29)


def test_replicates_give_their_scatter(service, name):
    rows = [{"x": x, "y": 0.2 * x + offset} for x in range(1, 13) for offset in (0.20, 0.28)]
    plate.live(service, name, {"inputs": [{"name": "x"}], "outputs": [{"name": "y"}]}, rows, "gp")
    output = service.call("GET", f"/processes/{name}/models/1")["outputs"]["y"]
    assert (output["scatter_basis"], output["scatter"]) == ("replicates", pytest.approx(0.08 / 2**0.5, rel=0.01))
