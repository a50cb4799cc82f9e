import numpy as np
import orjson
import pytest

from jointwise.contract.process import ProcessSpec
from jointwise.files.mistakes import probable_mistakes
from jointwise.files.reader import read_json
from jointwise.files.variables import interpret
from tests import plate


def warnings_for(change, **spec):
    rows = [row | change(at, row) for at, row in enumerate(plate.rows(40), 1)]
    process = ProcessSpec.model_validate(plate.SPEC | spec)
    return probable_mistakes(interpret(read_json(orjson.dumps({"rows": rows})), process), process)


def in_rows(numbers, **cells):
    return lambda at, _: cells if at in numbers else {}


MISTAKES = {
    "'force' is -99 in rows 3, 9, far from": in_rows((3, 9), force=-99),
    "'width' is 9999 in row 2, far from": in_rows((2,), width=9999),
    "'depth' is 1500 in row 4, where most are near 1.": in_rows((4,), depth=1500),
    "'force' is 0.048 in row 4 and as far off in row 6": in_rows((4, 6), force=0.048),
    "'interlock' is a copy or a multiple of input 'depth'": lambda _, row: {"interlock": row["depth"] * 1000},
    "'force' is empty in just the rows where 'material' is alu": in_rows(range(2, 41, 2), force=None),
    "both 'al-u' and 'alu'": in_rows((2,), material="al-u"),
}


@pytest.mark.parametrize(("message", "change"), MISTAKES.items(), ids=range(len(MISTAKES)))
def test_a_probable_mistake_is_pointed_out_once(message, change):
    (warning,) = warnings_for(change)
    assert message in warning


SOUND = {
    "clean": lambda *_: {},
    "values over six decades": lambda at, _: {"force": 10 ** (at / 7)},
    "values that pass through zero": lambda at, _: {"force": float(np.sin(at * np.pi / 7).round(12)) * at**2},
    "99 among its neighbours": lambda at, _: {"force": 80 + at},
    "-9 among signed values": lambda at, _: {"force": at - 20},
    "scattered gaps": in_rows((3, 8, 20, 21), force=None),
    "a failed run's wild value": in_rows((3,), force=1e9, failed=True),
}


@pytest.mark.parametrize("change", SOUND.values(), ids=SOUND)
def test_sound_data_gets_no_warning(change):
    assert warnings_for(change) == []


def test_a_declared_marker_gets_no_warning():
    assert warnings_for(in_rows((3,), force=-99), missing=[-99]) == []


def test_an_upload_gives_the_warning_and_stores_the_rows_as_they_are(service, name):
    service.call("PUT", f"/processes/{name}", plate.SPEC)
    rows = plate.rows(20)
    rows[0]["force"] = -99
    dataset = service.upload(name, rows)
    assert "-99 in row 1" in dataset["warnings"][0]
    assert service.call("GET", f"/datasets/{dataset['id']}/rows")["rows"] == rows
