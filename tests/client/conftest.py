import pytest

from benchmarks.service import KEY
from jointwise import Client
from tests import plate


@pytest.fixture
def client(service):
    with Client(service.url, KEY) as client:
        yield client


@pytest.fixture(scope="session")
def live(service):
    plate.live(service, "plate for the client")
    return "plate for the client"
