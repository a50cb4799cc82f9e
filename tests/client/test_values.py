import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from jointwise import Client
from jointwise.client import InvalidInput
from jointwise.contract.prediction import LimitOverride, PredictReply
from tests import plate
from tests.plate import BAD, GOOD

FRAME = pd.DataFrame([GOOD, BAD])


def test_a_prediction_is_typed_and_equals_the_bare_reply(client, service, live):
    reply, bare = client.predict(live, GOOD), service.predict(live, GOOD)
    assert isinstance(reply, PredictReply)
    assert reply.model_dump(mode="json", exclude_unset=True) == bare | {"decision_id": reply.decision_id}


@pytest.mark.parametrize(
    "inputs",
    [
        FRAME.iloc[0],
        {"material": np.str_("steel"), "depth": np.float64(1.7), "width": np.int16(5)},
        {"material": "steel", "depth": np.array(1.7), "width": np.float32(5)},
    ],
)
def test_one_joint_may_come_from_numpy_or_pandas(client, live, inputs):
    assert client.predict(live, inputs, reference=np.int64(7)).outputs == client.predict(live, GOOD).outputs


@pytest.mark.parametrize(
    ("table", "columns"),
    [
        (FRAME, None),
        (FRAME.convert_dtypes().set_axis([9, 4]), None),
        (FRAME.astype({"material": "category"}).assign(note="x"), list(GOOD)),
        (FRAME.to_numpy(), list(GOOD)),
        (FRAME.to_records(index=False), None),
        ([GOOD, BAD], None),
        ([tuple(GOOD.values()), tuple(BAD.values())], list(GOOD)),
        ({"material": "steel", "depth": np.array([1.7, 1.15]), "width": np.float64(5)}, None),
        ({"material": ("steel", "steel"), "depth": [np.float64(1.7), 1.15], "width": FRAME.width}, None),
    ],
)
def test_every_form_of_a_table_gets_the_same_answer(client, service, live, table, columns):
    reply = client.predict_batch(live, table, columns=columns, joint=np.arange(2))
    bare = service.predict_batch(live, plate.columns(GOOD, BAD))
    assert reply.verdict == ["ok", "not_ok"]
    assert reply.outputs["interlock"].value == bare["outputs"]["interlock"]["value"]


@pytest.mark.parametrize(
    ("table", "columns", "said"),
    [
        (np.ones((2, 3)), None, "with a name in `columns`"),
        (np.ones((2, 3)), ["depth"], "with a name in `columns`"),
        (FRAME, ["height"], "no column 'height'"),
        ({"depth": [1, 2], "width": [1]}, None, "differ in length"),
        (FRAME.set_axis(["a", "a", "b"], axis=1), None, "same name"),
        (FRAME.assign(depth=[object(), 1]), None, "cannot be sent"),
    ],
)
def test_a_table_that_cannot_be_read_says_why(client, live, table, columns, said):
    with pytest.raises(InvalidInput, match=said):
        client.predict_batch(live, table, columns=columns)


@pytest.mark.parametrize("bound", [np.nan, np.array([0.3, np.nan]), pd.array([0.3, None], "Float64"), -np.inf])
def test_a_limit_that_is_not_a_number_is_refused_and_not_lifted(client, live, bound):
    with pytest.raises(InvalidInput):
        client.predict_batch(live, FRAME, limits={"interlock": {"min": bound}, "force": {"min": 0}})


def test_a_bound_that_a_contract_type_leaves_unset_stays_the_processes(client, live):
    assert client.predict(live, BAD, limits={"interlock": LimitOverride(max=9.0)}).verdict == "not_ok"
    assert client.predict(live, BAD, limits={"interlock": {"min": None, "max": 9}}).verdict == "ok"


def test_a_frames_empty_cells_are_uploaded_as_empty(client, name):
    client.define(name, plate.SPEC)
    frame = pd.DataFrame(plate.rows(1500)).astype({"force": "Float64"})
    frame.loc[1, "interlock"], frame.loc[2, "force"], frame.loc[3, "material"] = np.nan, pd.NA, None
    dataset = client.upload(name, frame)
    assert [(entry.row, entry.status) for entry in dataset.report] == [(2, "partial"), (3, "partial"), (4, "unusable")]
    pd.testing.assert_frame_equal(pd.DataFrame(client.rows(dataset.id)).astype({"force": "Float64"}), frame)


@pytest.mark.parametrize("process", ["", "..", "a/live"])
def test_a_name_cannot_reach_another_route(client, process):
    with pytest.raises(InvalidInput, match="is not a name"):
        client.process(process)


@pytest.mark.parametrize("ending", ["/", "/docs", "/api/v1/", "/#key=abc"])
def test_any_link_that_the_service_prints_is_its_address(service, ending):
    with Client(service.url + ending, "key") as client:
        assert client.url == service.url


def loaded_by(code):
    listing = f"{code}\nimport sys; print(*sys.modules)"
    return set(
        subprocess.run([sys.executable, "-c", listing], capture_output=True, text=True, check=True).stdout.split()
    )


def test_the_client_loads_neither_the_server_nor_numpy_and_the_help_not_even_the_client():
    heavy = {"jointwise.server", "jointwise.core", "fastapi", "sqlalchemy", "numpy", "pandas"}
    with_client = loaded_by("from jointwise import Client")
    assert "httpx" in with_client and not heavy & with_client
    assert not {*heavy, "httpx", "jointwise.contract.fields"} & loaded_by("import jointwise.cli")
