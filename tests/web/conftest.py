import pytest

from benchmarks.service import KEY
from tests.web.browser import Visit, find_chromium, launched


# Not for the session: Playwright keeps an event loop running, which other tests could not start theirs beside.
@pytest.fixture(scope="module")
def browser():
    if not find_chromium():
        pytest.skip("needs Chromium on PATH, or its path in JOINTWISE_TEST_CHROMIUM; on Debian, apt install chromium")
    with launched() as own:
        yield own


@pytest.fixture
def stranger(browser, service):
    """Any console error or outside request fails the test."""
    visit = Visit(browser, service.url)
    yield visit
    visit.page.context.close()
    assert visit.faults == []


@pytest.fixture
def visit(stranger):
    stranger.open(f"key={KEY}")
    return stranger
