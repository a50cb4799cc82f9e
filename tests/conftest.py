import os
from itertools import count

import pytest
from threadpoolctl import threadpool_limits

from benchmarks.service import Service

_names = count()


def pytest_runtest_setup(item):
    if item.get_closest_marker("public_data") and "JOINTWISE_PUBLIC_DATA" not in os.environ:
        pytest.skip("needs the public tables in JOINTWISE_PUBLIC_DATA; see docs/benchmarks.md")


@pytest.fixture(scope="session", autouse=True)
def one_blas_thread():
    with threadpool_limits(1):
        yield


@pytest.fixture(scope="session")
def service(tmp_path_factory):
    """Shared by the tests that each keep to a process of their own."""
    # An empty PostgreSQL database, if one is named.
    address = os.environ.get("JOINTWISE_TEST_DATABASE_URL", "")
    with Service(tmp_path_factory.mktemp("service"), JOINTWISE_DATABASE_URL=address) as running:
        yield running
    assert "Traceback" not in running.log.read_text()


@pytest.fixture
def name():
    return f"process-{next(_names)}"
