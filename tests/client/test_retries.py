import json
import time
from contextlib import closing
from email.utils import formatdate

import httpx
import pandas as pd
import pytest

from benchmarks.service import KEY, free_port
from jointwise import Client
from jointwise import client as errors
from tests import plate
from tests.plate import GOOD


class Network(httpx.HTTPTransport):
    """To the real service. Each mishap in turn is a reply given in its place, or the loss of its own."""

    def __init__(self, *mishaps):
        super().__init__()
        self.mishaps, self.requests = list(mishaps), []

    def handle_request(self, request):
        self.requests.append(request)
        mishap = self.mishaps.pop(0) if self.mishaps else None
        if isinstance(mishap, httpx.Response):
            return mishap
        if mishap == "refused":
            raise httpx.ConnectError("refused")
        response = super().handle_request(request)
        if mishap == "lost":
            with closing(response):
                response.read()
            raise httpx.ReadError("reset")
        return response


@pytest.fixture
def pauses(monkeypatch):
    taken = []
    monkeypatch.setattr(time, "sleep", taken.append)
    return taken


@pytest.fixture
def through(service, live, pauses):
    opened = []

    def connect(*mishaps):
        opened.append(Client(service.url, KEY, transport=(network := Network(*mishaps))))
        return opened[-1], network

    yield connect
    for client in opened:
        client.close()


def busy(retry_after):
    return httpx.Response(503, headers={"Retry-After": retry_after}, json={"detail": "Busy."})


def test_a_prediction_whose_replies_are_lost_is_recorded_once(through, live, name):
    client, network = through("lost", busy("0"), "refused", "lost")
    reply = client.predict(live, GOOD, reference=name)
    assert len(network.requests) == 5
    assert len({json.loads(request.content)["request_id"] for request in network.requests}) == 1
    assert [each.decision_id for each in client.decisions(reference=name)] == [reply.decision_id]
    assert client.predict(live, GOOD, reference=name).decision_id != reply.decision_id


def test_a_file_is_sent_whole_again_and_recorded_once(through, live, name, tmp_path):
    pd.DataFrame([GOOD, plate.BAD]).to_csv(tmp_path / "joints.csv", index=False)
    client, _ = through("lost")
    answer = client.predict_file(live, tmp_path / "joints.csv", reference=name)
    assert (answer.counts["ok"], answer.counts["not_ok"]) == (1, 1)
    assert [each.decision_id for each in client.decisions(reference=name)] == [answer.decision_id]


def test_retry_after_is_honoured_in_seconds_and_as_a_date(through, live, pauses):
    client, _ = through(busy("7"), busy(formatdate(time.time() + 20, usegmt=True)), busy("soon"))
    assert client.predict(live, GOOD).verdict == "ok"
    assert pauses[0] == 7 and 10 < pauses[1] <= 20 and 0.3 <= pauses[2] <= 0.5


def test_it_gives_up_after_its_retries_or_when_asked_to_wait_very_long(through, live):
    for mishaps in ([busy("1") for _ in range(5)], [busy("3600")]):
        client, network = through(*mishaps)
        with pytest.raises(errors.Unavailable, match="Busy"):
            client.predict(live, GOOD)
        assert len(network.requests) == len(mishaps)


@pytest.mark.parametrize("mishap", ["lost", busy("1")])
@pytest.mark.parametrize(
    "call",
    [
        lambda client, live, name: client.promote(live, 1),
        lambda client, live, name: client.create_key(name, "line"),
        lambda client, live, name: client.sweep(live, GOOD, "depth"),
        lambda client, live, name: client.train(name),
    ],
)
def test_what_is_not_safe_to_repeat_is_sent_once(through, live, name, call, mishap):
    client, network = through(mishap)
    with pytest.raises(errors.Unavailable, match=r"may have been carried out|Busy"):
        call(client, live, name)
    assert len(network.requests) == 1


def test_anything_is_tried_again_if_it_never_left(through, name):
    client, _ = through("refused")
    assert client.define(name, plate.SPEC).revision == 1


def test_each_fault_has_its_exception_and_the_services_words(service, client, live, name, through):
    with pytest.raises(errors.InvalidInput, match="lacks width"):
        client.predict(live, {"material": "steel", "depth": 1})
    with pytest.raises(errors.NotFound, match="nowhere"):
        client.predict("nowhere", GOOD)
    client.predict(live, GOOD, request_id=name)
    with pytest.raises(errors.Conflict):
        client.predict(live, plate.BAD, request_id=name)
    for key in ("wrong", client.create_key(name, "line").key):
        with Client(service.url, key) as other, pytest.raises(errors.NotAllowed):
            other.train(live)
    for page in (httpx.Response(200, text="<html>"), httpx.Response(500, text="<html>"), httpx.Response(302)):
        with pytest.raises(errors.ServiceFault):
            through(page)[0].predict(live, GOOD)
    with Client(f"http://127.0.0.1:{free_port()}", KEY) as absent:
        assert not absent.ready()
        with pytest.raises(errors.Unreachable, match="Cannot connect"):
            absent.processes()


def test_waiting_ends_with_the_job_its_failure_or_the_timeout(client, name):
    client.define(name, plate.SPEC)
    few = client.upload(name, plate.rows(2)).id
    with pytest.raises(errors.JobFailed, match="rows") as failure:
        client.train(name)
    assert failure.value.job.status == "failed"
    client.upload(name, plate.rows(), replaces=few)
    slow, seen = client.train(name, method="neural", options={"epochs": 5000}, wait=False), []
    with pytest.raises(errors.StillRunning):
        client.wait(slow, timeout=0, on_progress=seen.append)
    assert [job.id for job in seen] == [slow.id]
    client.cancel(slow.id)
    with pytest.raises(errors.JobFailed, match="cancelled"):
        client.wait(slow.id)


def test_a_listing_follows_its_pages(client, live, name, monkeypatch):
    monkeypatch.setattr("jointwise.client.connection._PAGE_ITEMS", 2)
    made = [client.predict(live, GOOD, reference=name).decision_id for _ in range(6)]
    assert [each.decision_id for each in client.decisions(reference=name, limit=5)] == made[:0:-1]
