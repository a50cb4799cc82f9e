import os
from contextlib import ExitStack
from functools import cached_property
from itertools import count

import pytest
from threadpoolctl import threadpool_limits

from benchmarks.postgres import Postgres, postgres_programs
from benchmarks.service import Service

# The folders whose tests run on each database. Elsewhere, `service` and `database_url` mean SQLite.
ON_BOTH_DATABASES = {"api", "store", "operations"}
_names = count()


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="A test that is skipped fails.")


def pytest_configure(config):
    config.addinivalue_line("markers", "only_on(database): 'sqlite' or 'postgresql', where the other adds nothing")


def pytest_generate_tests(metafunc):
    if "database_kind" in metafunc.fixturenames:
        only = metafunc.definition.get_closest_marker("only_on")
        if only or metafunc.definition.path.parent.name in ON_BOTH_DATABASES:
            kinds = only.args if only else ["sqlite", "postgresql"]
            metafunc.parametrize("database_kind", kinds, indirect=True, scope="session")


def pytest_runtest_setup(item):
    if item.get_closest_marker("public_data") and "JOINTWISE_PUBLIC_DATA" not in os.environ:
        pytest.skip("needs the public tables in JOINTWISE_PUBLIC_DATA; see docs/benchmarks.md")


def _fail_if_skipped(report, config):
    if report.skipped and config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", f"No test may be skipped here: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return _fail_if_skipped((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _fail_if_skipped((yield), collector.config)


@pytest.fixture(scope="session", autouse=True)
def one_blas_thread():
    with threadpool_limits(1):
        yield


@pytest.fixture(scope="session")
def database_kind(request):
    return getattr(request, "param", "sqlite")


def installed_postgres():
    if not postgres_programs():
        pytest.skip("needs PostgreSQL's server programs; on Debian, apt install postgresql")
    return Postgres()


class Shared(ExitStack):
    """What is started on first use and kept to the end, however often the tests change database."""

    def __init__(self, directory):
        super().__init__()
        self._directory, self._services = directory, {}

    @cached_property
    def postgres(self):
        return self.enter_context(installed_postgres())

    def database_url(self, kind):
        return self.postgres.new_database() if kind == "postgresql" else ""

    def service(self, kind):
        if kind not in self._services:
            service = Service(self._directory / kind, JOINTWISE_DATABASE_URL=self.database_url(kind))
            self._services[kind] = self.enter_context(service)
        return self._services[kind]

    def logs(self):
        return "".join(service.log.read_text() for service in self._services.values())


@pytest.fixture(scope="session")
def shared(tmp_path_factory):
    with Shared(tmp_path_factory.mktemp("shared")) as running:
        yield running
    assert "Traceback" not in running.logs()


@pytest.fixture(scope="session")
def service(shared, database_kind):
    """Shared by the tests that each keep to a process of their own."""
    return shared.service(database_kind)


@pytest.fixture
def database_url(shared, database_kind):
    """JOINTWISE_DATABASE_URL for an empty database of the test's own. It is blank for SQLite."""
    return shared.database_url(database_kind)


@pytest.fixture
def own_postgres():
    """A server that the test may stop."""
    with installed_postgres() as server:
        yield server


@pytest.fixture
def name():
    return f"process-{next(_names)}"
