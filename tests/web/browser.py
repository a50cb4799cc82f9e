"""The system's Chromium, and a page that keeps what went wrong in it."""

import os
import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

SCREEN = {"width": 1366, "height": 768}
# Long enough for a training on a busy machine.
PATIENCE_MS = 240_000
_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]

# One step hands over to the next through an event, so the page must be found idle several times running.
_SETTLED = """async () => {
    for (let idle = 0, deadline = Date.now() + 120_000; idle < 3; ) {
        await new Promise((resolve) => setTimeout(resolve, 15));
        idle = document.querySelector("main") && !document.querySelector("[aria-busy]") ? idle + 1 : 0;
        if (Date.now() > deadline) throw new Error("The page is still busy.");
    }
}"""


def find_chromium():
    names = ("chromium", "chromium-browser", "google-chrome", "chrome", "msedge")
    return os.environ.get("JOINTWISE_TEST_CHROMIUM") or next(filter(None, map(shutil.which, names)), None)


@contextmanager
def launched():
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=find_chromium(), args=_QUIET) as own,
    ):
        yield own


class Visit:
    """`faults` holds console errors, uncaught exceptions, alert boxes and requests to anywhere but `url`."""

    def __init__(self, browser, url):
        self.url, self.faults = url, []
        self.page = page = browser.new_context(viewport=SCREEN).new_page()
        page.set_default_timeout(60_000)
        page.on("console", lambda message: message.type == "error" and self.faults.append(message.text))
        page.on("pageerror", lambda error: self.faults.append(error.stack))
        page.on("dialog", lambda dialog: self.faults.append(f"alert: {dialog.message}") or dialog.dismiss())
        page.on("request", self._note_if_outside)

    def _note_if_outside(self, request):
        if not request.url.removeprefix("blob:").startswith((f"{self.url}/", "data:")):
            self.faults.append(f"outside request: {request.url}")

    def settle(self):
        """Until the page has been drawn for its address, and nothing on it is still loading."""
        self.page.evaluate(_SETTLED)

    def open(self, address):
        self.page.goto(f"{self.url}/#{address}")
        self.settle()

    def follow(self, name):
        self.page.get_by_role("link", name=name, exact=True).last.click()
        self.settle()

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).last.click()
        self.settle()

    def control(self, label):
        return self.page.get_by_label(label, exact=True)

    def choose_file(self, label, path):
        self.control(label).set_input_files(path)
        self.settle()

    def download(self, name, folder):
        with self.page.expect_download() as waiting:
            self.press(name)
        waiting.value.save_as(path := folder / waiting.value.suggested_filename)
        return path

    def until(self, text):
        """For the end of a job."""
        self.page.get_by_text(text).first.wait_for(timeout=PATIENCE_MS)
        self.settle()

    @property
    def text(self):
        return self.page.locator("main").inner_text().replace("\xa0", " ")

    @property
    def verdict(self):
        return self.page.locator(".banner .verdict").evaluate("mark => mark.lastChild.textContent")

    def refused(self, status):
        """Chromium logs every refusal as an error. This takes off one that the test brought about."""
        expected = [fault for fault in self.faults if f"status of {status}" in fault]
        assert expected, self.faults
        self.faults.remove(expected[0])
