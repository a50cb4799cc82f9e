"""Clients as they are, byte for byte, and what the service tells its operators."""

import json
import socket
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from http.client import HTTPResponse

import pytest
from prometheus_client.parser import text_string_to_metric_families

from benchmarks.service import KEY, Service
from tests import plate
from tests.plate import BAD, GOOD, columns

pytestmark = pytest.mark.only_on("sqlite")
BODY = json.dumps({"inputs": GOOD}).encode()
JAVA = "Connection: Upgrade, HTTP2-Settings\r\nHTTP2-Settings: AAEAAEAAAAIAAAAB\r\nUpgrade: h2c\r\n"
SIZED = f"Content-Length: {len(BODY)}\r\n"


@pytest.fixture(scope="module")
def process(service):
    plate.live(service, "line-plate")
    return "line-plate"


def head(process, headers, version="1.1"):
    return f"POST /api/v1/processes/{process}/predict HTTP/{version}\r\nX-API-Key: {KEY}\r\n{headers}\r\n".encode()


def connect(service):
    return socket.create_connection(("127.0.0.1", service.port), timeout=60)


def read(connection):
    with closing(HTTPResponse(connection)) as reply:
        reply.begin()
        return reply.status, reply.read()


@pytest.mark.parametrize(
    ("headers", "pieces"),
    [
        (JAVA + SIZED, [BODY]),
        (JAVA + SIZED, [b"", BODY[:9], BODY[9:]]),
        (JAVA + "Transfer-Encoding: chunked\r\n", [b"%x\r\n%s\r\n0\r\n\r\n" % (len(BODY), BODY)]),
        (SIZED + "Expect: 100-continue\r\n", [b"", BODY]),
    ],
    ids=["h2c", "h2c in pieces", "h2c chunked", "100-continue"],
)
def test_a_body_arrives_whole_again_and_again_on_one_connection(service, process, headers, pieces):
    with connect(service) as connection:
        for _ in range(2):
            for piece in [head(process, headers) + pieces[0], *pieces[1:]]:
                connection.sendall(piece)
                time.sleep(0.02)
            status, reply = read(connection)
            assert (status, json.loads(reply)["verdict"]) == (200, "ok")


def test_http_1_0_without_a_host_gets_a_sized_reply_and_a_close(service, process):
    with connect(service) as connection:
        connection.sendall(head(process, SIZED, "1.0") + BODY)
        headers, _, body = b"".join(iter(lambda: connection.recv(65536), b"")).partition(b"\r\n\r\n")
    assert b"content-length: %d" % len(body) in headers
    assert json.loads(body)["verdict"] == "ok"


def test_an_endless_header_is_cut_off(service):
    with connect(service) as connection:
        connection.sendall(b"GET /health/live HTTP/1.1\r\nFiller: ")
        time.sleep(0.2)
        connection.sendall(b"x" * 66_000)
        assert read(connection)[0] == 400


@pytest.mark.parametrize(
    ("inputs", "limits", "codes"),
    [
        (GOOD, {}, (1, 1, 1)),
        (BAD, {}, (2, 1, 1)),
        (GOOD | {"material": "wood"}, {}, (3, 3, 3)),
        (GOOD, {"interlock": None}, (0, 1, 1)),
    ],
)
def test_the_flat_view_has_one_level_and_opc_ua_result_codes(service, process, inputs, limits, codes):
    flat = service.call("POST", f"/processes/{process}/predict?view=flat", {"inputs": inputs, "limits": limits})
    assert (flat["verdict"], flat["action"], flat["domain"]) == codes
    assert not any(isinstance(value, dict | list | bool) for value in flat.values())
    recorded = service.call("GET", f"/decisions/{flat['decision_id']}")["outputs"]["interlock"]
    assert [flat[f"interlock_{end}"] for end in ("lower", "upper")] == [recorded["lower"], recorded["upper"]]


@pytest.mark.parametrize("copies", [1, 400])
def test_a_flat_batch_gives_columns_of_codes(service, process, copies):
    body = {"inputs": columns(*[GOOD, BAD, GOOD | {"depth": None}] * copies), "on_error": "row"}
    flat = service.call("POST", f"/processes/{process}/predict-batch?view=flat", body)
    assert (flat["verdict"], flat["domain"]) == ([1, 2, 3] * copies, [1, 1, 0] * copies)


def samples(service):
    text = service.api.get(f"{service.url}/metrics").text
    families = text_string_to_metric_families(text)
    return {(own.name, *sorted(own.labels.values())): own.value for family in families for own in family.samples}


def test_metrics_add_up_over_api_processes_and_count_each_recorded_joint_once(tmp_path):
    with Service(tmp_path, ["serve", "--workers", "2"]) as service:
        plate.live(service, "plate")
        path, apart = "/processes/plate/predict", {"Connection": "close"}
        with ThreadPoolExecutor(4) as threads:
            bodies = [{"inputs": GOOD, "request_id": index % 15} for index in range(20)]
            list(threads.map(lambda body: service.call("POST", path, body, headers=apart), bodies))
        service.predict_batch("plate", columns(*[BAD] * 900))
        service.call("GET", "/jobs/77", expect=404)
        found = samples(service)
    assert found["jointwise_verdicts_total", "ok", "plate"] == 15
    assert found["jointwise_verdicts_total", "not_ok", "plate"] == 900
    assert found["jointwise_request_duration_seconds_count", "/api/v1/processes/{name}/predict", "200", "POST"] == 20
    assert found["jointwise_request_duration_seconds_count", "/api/v1/jobs/{id}", "404", "GET"] == 1
    assert (found["jointwise_jobs", "succeeded"], found["jointwise_live_version", "plate"]) == (1, 1)
    assert found["jointwise_worker_silence_seconds",] < 60


def test_a_request_is_one_json_line_in_the_log_under_its_id(service):
    reply = service.api.get("/processes/forged%0A%7B%22level%22:1%7D", headers={"X-Request-Id": "mes-4711"})
    assert reply.headers["X-Request-Id"] == "mes-4711"
    made = service.api.get("/nowhere", headers={"X-Request-Id": "not usable"}).headers["X-Request-Id"]
    service.call("GET", "/me")
    lines = [json.loads(line) for line in service.log.read_text().splitlines() if line.startswith("{")]
    by_id = {line.get("request_id"): line for line in lines}
    assert (by_id["mes-4711"]["status"], by_id["mes-4711"]["key"]) == (404, "admin")
    assert by_id["mes-4711"]["path"].endswith('forged\n{"level":1}')
    assert by_id[made]["path"] == "/api/v1/nowhere"


def test_more_than_can_wait_is_refused_while_the_rest_still_waits(tmp_path):
    resource = pytest.importorskip("resource")
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(4096, most), most))
    with Service(tmp_path) as service, ExitStack() as stack:
        plate.live(service, "plate")
        service.predict("plate", GOOD)
        connections = [stack.enter_context(connect(service)) for _ in range(1400)]
        with closing(sqlite3.connect(tmp_path / "jointwise.db", timeout=60)) as writer:
            writer.execute("BEGIN IMMEDIATE")
            for connection in connections:
                connection.sendall(head("plate", SIZED) + BODY)
            status, refusal = read(connections[-1])
            assert (status, b"overloaded" in refusal) == (503, True)
        statuses = [read(connection)[0] for connection in connections[:-1]]
        assert set(statuses) <= {200, 503}
        assert statuses.count(503) > 200
        service.predict("plate", GOOD)
        assert samples(service)["jointwise_verdicts_total", "ok", "plate"] >= statuses.count(200) + 2
