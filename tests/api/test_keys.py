import re
from uuid import uuid4

import httpx
import pytest

from benchmarks.service import KEY, Service
from tests import plate
from tests.plate import GOOD, columns

OPEN = {"GET /health/live", "GET /health/ready"}
FOR_A_LINE = {
    "POST /api/v1/processes/{name}/predict",
    "POST /api/v1/processes/{name}/predict-batch",
    "POST /api/v1/processes/{name}/predict-file",
    "POST /api/v1/processes/{name}/observations",
    "POST /api/v1/decisions/{id}/observations",
    "GET /api/v1/decisions",
    "GET /api/v1/decisions/{id}",
    "GET /api/v1/me",
    "GET /metrics",
}
FOR_AN_ADMIN = {
    "POST /api/v1/keys",
    "GET /api/v1/keys",
    "DELETE /api/v1/keys/{name}",
    "POST /api/v1/decision-exports/{id}/prune",
}


def issue(service, role):
    issued = service.call("POST", "/keys", {"name": f"{role}-{uuid4()}", "role": role}, 201)
    return issued["name"], {"X-API-Key": issued["key"]}


def statuses(service, headers):
    """Of every route in the schema, asked about things that do not exist."""
    with httpx.Client(base_url=service.url, trust_env=False) as client:
        return {
            f"{method.upper()} {path}": client.request(
                method, re.sub(r"{\w+}", "999999", path), headers=headers
            ).status_code
            for path, methods in client.get("/openapi.json").json()["paths"].items()
            for method in methods
        }


@pytest.fixture(scope="module")
def process(service):
    plate.live(service, "keyed-plate")
    return "keyed-plate"


@pytest.mark.only_on("sqlite")
@pytest.mark.parametrize(
    "headers", [{}, {"X-API-Key": "wrong"}, {"Authorization": f"Basic {KEY}"}, {"X-API-Key": b"\xfc"}]
)
def test_every_route_but_health_needs_a_key(service, headers):
    found = statuses(service, headers)
    assert {route for route, status in found.items() if status != 401} == OPEN
    assert len(found) > 50


def test_every_route_checks_the_role_and_refuses_a_revoked_key(service):
    name, line = issue(service, "line")
    assert {route for route, status in statuses(service, line).items() if status != 403} == OPEN | FOR_A_LINE
    _, engineer = issue(service, "engineer")
    assert {route for route, status in statuses(service, engineer).items() if status == 403} == FOR_AN_ADMIN
    service.call("DELETE", f"/keys/{name}")
    assert {route for route, status in statuses(service, line).items() if status != 401} == OPEN


def test_a_revoked_key_that_was_just_used_gets_no_further_answer(service, process):
    name, line = issue(service, "line")
    path, body = f"/processes/{process}/predict", {"inputs": GOOD, "reference": name, "request_id": "1"}
    service.call("POST", path, body, headers=line)
    assert service.call("DELETE", f"/keys/{name}")["revoked_by"] == "admin"
    for again in (body, body | {"request_id": "2"}, {"nonsense": 1}):
        assert service.api.post(path, json=again, headers=line).status_code == 401
    assert [own["key"] for own in service.call("GET", f"/decisions?reference={name}")["items"]] == [name]


def test_a_line_reads_only_its_own_decisions_and_may_observe_any(service, process):
    (_, riveter), (name, gauge) = issue(service, "line"), issue(service, "line")
    made = service.call("POST", f"/processes/{process}/predict", {"inputs": GOOD, "reference": name}, headers=riveter)
    own = service.call("POST", f"/processes/{process}/predict-batch", {"inputs": columns(GOOD)}, headers=gauge)
    path = f"/decisions/{made['decision_id']}"
    assert [item["decision_id"] for item in service.call("GET", "/decisions", headers=gauge)["items"]] == [
        own["decision_id"]
    ]
    assert service.call("GET", f"/decisions?reference={name}", headers=gauge)["items"] == []
    service.call("GET", path, expect=404, headers=gauge)
    service.call("POST", f"{path}/observations", {"outputs": {"force": 51}, "source": "production"}, 201, headers=gauge)
    assert service.call("GET", path, headers=riveter)["observations"][0]["key"] == name


def test_a_name_is_given_out_once_and_a_key_cannot_revoke_itself(service):
    name, admin = issue(service, "admin")
    service.call("DELETE", f"/keys/{name}", expect=409, headers=admin)
    service.call("DELETE", f"/keys/{name}")
    for taken in (name, "admin"):
        service.call("POST", "/keys", {"name": taken, "role": "line"}, 409)
    service.call("DELETE", "/keys/nobody", expect=404)
    assert all("key" not in listed for listed in service.call("GET", "/keys")["items"])


@pytest.mark.only_on("sqlite")
def test_no_key_is_stored_or_logged_and_the_first_admin_key_can_be_revoked(tmp_path):
    with Service(tmp_path, ["serve", "--no-worker"], JOINTWISE_LOG_LEVEL="debug") as service:
        _, second = issue(service, "admin")
        service.call("GET", f"/processes?key={KEY}")
        service.call("DELETE", "/keys/admin", headers=second)
        service.call("GET", "/me", expect=401)
    kept = b"".join(path.read_bytes() for path in tmp_path.iterdir() if path.is_file())
    assert b'"path": "/api/v1/keys/admin"' in kept
    assert KEY.encode() not in kept
    assert second["X-API-Key"].encode() not in kept
    with Service(tmp_path, ["serve", "--no-worker"], JOINTWISE_ADMIN_KEY="another") as service:
        assert service.call("GET", "/me", headers={"X-API-Key": "another"}) == {"name": "admin", "role": "admin"}
        service.call("GET", "/me", expect=401)
