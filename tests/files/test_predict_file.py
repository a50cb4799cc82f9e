import csv
import json
from io import BytesIO, StringIO
from urllib.parse import unquote

import openpyxl
import pytest

from tests import plate

PROCESS = "plate-from-files"
CLEAN = "material,depth,width,note\nsteel,1.7,5,first\nsteel,1.15,5,\n"


@pytest.fixture(scope="module")
def ask(service):
    plate.live(service, PROCESS)

    def ask(table, expect=200, filename="joints.csv", headers=None, **query):
        file = {"file": (filename, table.encode() if isinstance(table, str) else table)}
        reply = service.api.post(f"/processes/{PROCESS}/predict-file", files=file, params=query, headers=headers)
        assert reply.status_code == expect, reply.text
        return reply

    return ask


def rows_of(reply, encoding="utf-8-sig", delimiter=","):
    return list(csv.DictReader(StringIO(reply.content.decode(encoding)), delimiter=delimiter))


def sheet_of(reply):
    header, *rows = openpyxl.load_workbook(BytesIO(reply.content)).active.rows
    return [{title.value: cell for title, cell in zip(header, row, strict=True)} for row in rows]


def test_each_row_gets_the_answer_that_it_gets_alone_and_all_are_one_decision(service, ask):
    reply = ask(CLEAN, reference="BODY 7")
    rows = rows_of(reply)
    assert [list(row.values())[:4] for row in rows] == [["steel", "1.7", "5", "first"], ["steel", "1.15", "5", ""]]
    for row, inputs in zip(rows, (plate.GOOD, plate.BAD), strict=True):
        alone = service.predict(PROCESS, inputs)
        assert row["verdict"] == alone["verdict"]
        for title, field in (("predicted", "value"), ("lower", "lower"), ("upper", "upper")):
            assert float(row[f"interlock {title} [mm]"]) == pytest.approx(alone["outputs"]["interlock"][field])
    assert json.loads(reply.headers["Jointwise-Counts"]) == {
        "ok": 1,
        "not_ok": 1,
        "not_decidable": 0,
        "undefined": 0,
        "errors": 0,
    }
    decision = service.call("GET", f"/decisions/{reply.headers['Jointwise-Decision-Id']}")
    assert (decision["reference"], decision["verdict"]) == ("BODY 7", ["ok", "not_ok"])
    assert decision["inputs"] == plate.columns(plate.GOOD, plate.BAD)
    assert {row["decision_id"] for row in rows} == {decision["decision_id"]}


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8-sig", "utf-16"])
def test_a_german_file_comes_back_german(ask, encoding):
    reply = ask("material;depth;width;Prüfer\r\nsteel;1,7;5;Müller\r\nsteel;1,15;5;-0,5\r\n".encode(encoding))
    first, second = rows_of(reply, encoding, ";")
    assert (first["depth"], first["Prüfer"], second["Prüfer"]) == ("1,7", "Müller", "-0,5")
    assert first["interlock predicted [mm]"].startswith("0,4")


def test_whole_numbers_between_semicolons_get_decimal_commas_and_points_get_points(ask):
    for depth, mark in (("2", ","), ("1.7", ".")):
        (row,) = rows_of(ask(f"material;depth;width\nsteel;{depth};5\n"), delimiter=";")
        assert row["interlock accepted from [mm]"] == f"0{mark}3"
    assert ask("sep=;\nmaterial;depth;width\nsteel;1,7;5\n").content.startswith(b"sep=;\r\nmaterial;")


def test_a_rows_own_limits_apply_and_an_empty_cell_keeps_the_processs(service, ask):
    table = "Reference,joint,material,depth,width,Interlock_min [mm],max force\n"
    table += "007,a,steel,1.15,5,0.1,\n007,b,steel,1.15,5,,\n008,a,steel,1.7,5,,40\n008,b,steel,1.7,5,low,\n"
    rows = rows_of(ask(table))
    assert [row["verdict"] for row in rows] == ["ok", "not_ok", "not_ok", "not_decidable"]
    assert [row["interlock accepted from [mm]"] for row in rows] == ["0.1", "0.3", "0.3", ""]
    assert "Row 5, column 'Interlock_min [mm]': 'low'" in rows[3]["error"]
    (found,) = service.call("GET", "/decisions", params={"reference": "007", "joint": "b"})["items"]
    assert found["rows"] == [1]


@pytest.mark.parametrize(
    ("title", "message"),
    [("interlok min", "Call it 'interlock min'"), ("interlock min [µm]", "is in µm"), ("Depth", "Two columns")],
)
def test_a_doubtful_column_is_never_passed_over(ask, title, message):
    assert message in ask(f"material,depth,width,{title}\nsteel,1.7,5,1\n", 422).json()["detail"]


def test_bad_rows_are_named_and_the_rest_answered(ask):
    table = "Title\n" + CLEAN + "steel,deep,5,\n\nsteel,1.5,,\n#REF!,1.5,5,\nbrass,1.5,5,\n"
    reply = ask(table)
    rows = rows_of(reply)
    assert [row["verdict"] for row in rows] == ["ok", "not_ok", *["not_decidable"] * 4]
    assert [row["error"][:28] for row in rows[2:]] == [
        "Row 5, column 'depth': 'deep",
        "Row 7: input 'width' has no ",
        "Row 8, column 'material': '#",
        "",
    ]
    assert (rows[5]["domain"], "brass" in rows[5]["reasons"]) == ("outside", True)
    assert json.loads(reply.headers["Jointwise-Counts"])["errors"] == 3
    assert "Row 5, column 'depth'" in ask(table, 422, on_error="reject").json()["detail"]


def test_text_stays_text_in_both_formats(ask):
    texts = ["=1+1", "@SUM(A1)", "-2+3", "a;=1+1", "<r><t>x</r>", "http://example.com", "00123", "1" * 20]
    table = "material,depth,width,reference,=cmd\n" + "".join(f"steel,1.7,5,{text},{text}\n" for text in texts)
    guarded = ["'=1+1", "'@SUM(A1)", "'-2+3", "a;'=1+1", *texts[4:]]
    assert [row["'=cmd"] for row in rows_of(ask(table))] == guarded
    rows = sheet_of(ask(table, format="xlsx"))
    for title in ("reference", "=cmd"):
        assert [(row[title].value, row[title].data_type) for row in rows] == [(text, "s") for text in texts]
    assert (rows[0]["depth"].value, rows[0]["verdict"].value) == (1.7, "ok")


def test_an_answered_workbook_can_be_sent_again_and_takes_the_measured_results(service, ask):
    first = ask("reference,material,depth,width\n-,-,mm,-\n=A1,steel,1.7,5\n", format="xlsx")
    again = ask(first.content, filename="..\\Tür\r\n1.xlsx")
    assert unquote(again.headers["Content-Disposition"]).endswith("1-predicted.xlsx")
    assert "\\" not in unquote(again.headers["Content-Disposition"])
    assert list(sheet_of(again)[0]) == list(sheet_of(first)[0])
    assert sheet_of(again)[1]["decision_id"].value == again.headers["Jointwise-Decision-Id"]
    header, units, row = ask(again.content, format="csv").text.splitlines()
    measured = f"{header},interlock\n{units},mm\n{row},0.44\n".encode()
    observed = service.call("POST", f"/processes/{PROCESS}/observations", expect=201, files={"file": measured})
    assert len(observed["ids"]) == 1


def test_a_retry_makes_no_second_decision(ask):
    first, second = (ask(CLEAN, headers={"Idempotency-Key": "file 1"}) for _ in range(2))
    assert first.content == second.content
    ask(CLEAN.replace("1.7", "1.8"), 409, request_id="file 1")


def test_lagged_inputs_come_from_the_rows_above(service, name):
    spec = {"inputs": [{"name": "x"}, {"name": "before", "column": "x", "lag": 1}], "outputs": [{"name": "y"}]}
    xs = [(7 * index) % 11 for index in range(60)]
    plate.live(service, name, spec, [{"x": x, "y": x + 2 * xs[index - 1]} for index, x in enumerate(xs)])
    rows = rows_of(service.api.post(f"/processes/{name}/predict-file", files={"file": b"x\n3\n10\n"}))
    assert "1 rows earlier" in rows[0]["error"]
    assert float(rows[1]["y predicted"]) == pytest.approx(16, abs=0.1)
