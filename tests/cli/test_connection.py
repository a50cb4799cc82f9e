import httpx
import pytest

from benchmarks.service import KEY, free_port


def test_on_the_services_machine_the_key_is_found(shell, tmp_path):
    own = {"JOINTWISE_KEY": None, "JOINTWISE_DATA_DIR": str(tmp_path)}
    assert "admin.key cannot be read" in shell("keys whoami", 4, **own)
    assert "admin (admin)" in shell("keys whoami", JOINTWISE_ADMIN_KEY=KEY, **own)
    (tmp_path / "admin.key").write_text(f"{KEY}\n")
    assert "admin (admin)" in shell("keys whoami", **own)
    shell("keys whoami --key wrong", 4, **own)


@pytest.fixture
def sent(monkeypatch):
    """Requests end here, so that none leaves the test."""
    requests = []

    def answer(_, request):
        requests.append(request)
        return httpx.Response(200, json={"name": "someone", "role": "line"})

    monkeypatch.setattr(httpx.HTTPTransport, "handle_request", answer)
    return requests


@pytest.mark.parametrize(
    ("url", "code"),
    [
        ("http://plant.invalid:8000", 4),
        ("http://127.0.0.1.plant.invalid", 4),
        ("http://localhost.plant.invalid", 4),
        ("http://192.0.2.1", 4),
        ("http://127.0.0.1@plant.invalid", 2),
        ("plant.invalid:8000", 2),
        ("http://localhost:8000", 0),
        ("http://[::1]:8000", 0),
    ],
)
def test_the_found_key_goes_to_loopback_alone(shell, sent, url, code):
    shell(f"keys whoami --url {url}", code, JOINTWISE_KEY=None, JOINTWISE_ADMIN_KEY="found")
    assert [request.headers["x-api-key"] for request in sent] == ["found"] * (code == 0)


def test_a_given_key_goes_to_any_address(shell, sent):
    shell("keys whoami", JOINTWISE_URL="http://plant.invalid", JOINTWISE_KEY="given", JOINTWISE_ADMIN_KEY="found")
    assert [(request.url.host, request.headers["x-api-key"]) for request in sent] == [("plant.invalid", "given")]


def test_a_proxy_in_the_environment_is_not_used(shell):
    nowhere = f"http://127.0.0.1:{free_port()}"
    assert "admin" in shell("keys whoami", HTTP_PROXY=nowhere, http_proxy=nowhere, NO_PROXY=None, no_proxy=None)


def test_a_service_that_is_not_running_gets_one_helpful_line(shell):
    done = shell.result(f"processes --json --url http://127.0.0.1:{free_port()}", 3)
    assert not done.stdout and done.stderr.count("\n") == 1 and "`jointwise serve`" in done.stderr
