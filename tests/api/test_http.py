import re

import httpx
import pytest

from benchmarks.service import KEY
from tests import plate


@pytest.fixture
def stranger(service):
    with httpx.Client(base_url=service.url, trust_env=False) as client:
        yield client


def test_the_key_may_come_as_a_bearer_token(stranger):
    assert stranger.get("/api/v1/processes", headers={"Authorization": f"Bearer {KEY}"}).status_code == 200


def test_the_docs_page_needs_no_other_host(stranger):
    page = stranger.get("/docs").text
    assets = re.findall(r'(?:src|href)="([^"]+)"', page)
    assert len(assets) >= 2
    assert "://" not in page
    assert all(stranger.get(asset).status_code == 200 for asset in assets)


@pytest.mark.parametrize(
    "headers",
    [
        {},
        {"Content-Type": "application/x-www-form-urlencoded"},
        {"Connection": "Upgrade, HTTP2-Settings", "Upgrade": "h2c"},
    ],
    ids=["no content type", "curl -d", "Java's upgrade offer"],
)
def test_json_is_read_however_the_client_labels_it(service, name, headers):
    body = b'{"inputs": [{"name": "a"}], "outputs": [{"name": "b"}]}'
    assert service.api.put(f"/processes/{name}", content=body, headers=headers).json()["revision"] == 1


@pytest.mark.parametrize(
    ("method", "path", "content", "status"),
    [
        ("GET", "/nowhere", None, 404),
        ("GET", "/jobs/99999999999999999999", None, 404),
        ("DELETE", "/processes", None, 405),
        ("GET", "/decisions?referenz=1", None, 422),
        ("POST", "/processes/p/predict", b"{not json", 422),
        ("POST", "/processes/p/predict", b"[" * 100_000, 422),
        ("POST", "/processes/p/predict?version=1", b'{"inputs": {}}', 422),
        ("POST", "/processes/p/predict", [b" " * 600_000] * 2, 413),
        ("POST", "/processes/p/predict", b" " * 1_100_000, 413),
    ],
    ids=range(9),
)
def test_errors_are_problem_documents(service, method, path, content, status):
    reply = service.api.request(method, path, content=iter(content) if isinstance(content, list) else content)
    assert (reply.status_code, reply.headers["content-type"]) == (status, "application/problem+json")
    assert reply.json().keys() == {"type", "title", "status", "detail"}


def test_names_may_be_any_text(service):
    spec = {"inputs": [{"name": "Winkel β [°]"}], "outputs": [{"name": "verdict"}, {"name": "<b>/{x}"}]}
    rows = [
        {"Winkel β [°]": row["depth"], "verdict": row["force"], "<b>/{x}": row["interlock"]} for row in plate.rows()
    ]
    plate.live(service, "Fügen 1.2", spec, rows)
    reply = service.predict_batch("Fügen 1.2", {"Winkel β [°]": [1.5, None]}, on_error="row")
    assert reply["outputs"]["<b>/{x}"]["value"] == [pytest.approx(0.325, abs=0.02), None]
