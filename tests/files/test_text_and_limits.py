"""Users' text stays text wherever it is written, and a request past a limit is refused with nothing stored."""

from io import BytesIO
from urllib.parse import unquote

import openpyxl
import pytest

from benchmarks.limits import json_cases
from benchmarks.watch import JOINT, SERVED, serve_a_model
from jointwise.files.exports import as_csv
from tests import plate

TEXTS = ["x'); DROP TABLE datasets; --", '=HYPERLINK("a")', "%_\\", "{0} %s :name"]


@pytest.mark.only_on("sqlite", "postgresql")
def test_any_text_may_be_a_header_a_label_a_reference_and_a_file_name(service, name):
    label, depth, interlock, reference = TEXTS
    rows = [[TEXTS[at % 2], row["depth"], row["interlock"], "\0"] for at, row in enumerate(plate.rows(40))]
    table = b"Title\n" + as_csv([label, depth, interlock, "\0note"], rows).removeprefix(b"\xef\xbb\xbf")
    found = service.call("POST", "/inspect", params={"outputs": interlock}, files={"file": table})
    assert [own["name"] for own in found["process"]["inputs"]] == [label, depth]
    service.call("PUT", f"/processes/{name}", found["process"])
    file = {"file": ('../..\\a";\r\nSet-Cookie: x.csv', table)}
    dataset = service.call("POST", f"/processes/{name}/datasets", expect=201, files=file)
    assert service.call("GET", f"/datasets/{dataset['id']}/rows")["rows"][1][label] == TEXTS[1]
    download = service.api.get(f"/datasets/{dataset['id']}/file")
    assert (download.content, "set-cookie" in download.headers) == (table, False)
    assert not set(unquote(download.headers["Content-Disposition"])) & set('/\\"\r\n')

    service.train(name, method="linear")
    for text in (reference, interlock, "ab\\"):
        service.predict(name, {label: TEXTS[0], depth: 1.5}, reference=text)
    found = service.call("GET", "/decisions", params={"process": name, "reference": interlock})
    assert [item["reference"] for item in found["items"]] == [interlock]
    plan = service.api.post(f"/processes/{name}/plans?format=xlsx", json={"count": 8})
    cells = [cell for row in openpyxl.load_workbook(BytesIO(plan.content)).active.rows for cell in row]
    assert {cell.data_type for cell in cells if cell.value == TEXTS[1]} == {"s"}


def test_past_each_limit_on_json_a_request_is_refused_and_the_service_goes_on(service):
    serve_a_model(service)
    for title, route, parts in json_cases():
        assert service.api.request(*route.split(), **parts).status_code in (413, 422), title
    assert len(service.call("GET", "/decisions", params={"process": SERVED})["items"]) == 1
    assert service.predict(SERVED, JOINT)["version"] == 1
