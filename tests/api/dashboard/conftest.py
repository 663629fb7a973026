"""A real browser on a real server. Every test fails on a console error or a request to another origin."""

import os
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.programs import require_program
from tests.support.waiting import wait_for

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
PATIENCE_MS = 20_000


def launch_chromium(playwright):
    # The headless shell has no tabs or toolbars to draw, so it takes less CPU than the whole browser.
    path = require_program("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    return playwright.chromium.launch(executable_path=path, args=FLAGS)


def launch_firefox(playwright):
    # This channel speaks WebDriver BiDi, so it drives a released Firefox, not Playwright's own build.
    path = require_program("firefox-esr", "firefox")
    return playwright.firefox.launch(channel="moz-firefox", executable_path=path)


BROWSERS = {"chromium": launch_chromium, "firefox": launch_firefox}


# Playwright keeps an event loop running in this thread, which breaks asyncio.run. So it ends with this
# folder, which `__init__.py` makes a package, and no test here can use `drain`.
@pytest.fixture(scope="package")
def window():
    """One browser context for all the tests, since a new window costs far more than a new tab."""
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = BROWSERS[os.environ.get("ROWCAST_TEST_BROWSER", "chromium")](playwright)
        context = browser.new_context(viewport={"width": 1280, "height": 900}, reduced_motion="reduce")
        # A window closes with its last tab.
        context.new_page()
        yield context


class Dashboard:
    """A tab. Chromium logs refused requests as errors, so a test lists their statuses in `refusals`."""

    def __init__(self, page, server):
        self.page, self.server, self.url = page, server, server.url + "/"
        self.refusals = set()
        self.problems, self.requested = [], []
        page.set_default_timeout(PATIENCE_MS)
        # Violations of the content security policy arrive as console errors.
        page.on("console", self._note)
        page.on("pageerror", lambda error: self.problems.append(error.stack))
        # What the browser has asked, such as whether to leave a filled form, and the answer that it gets.
        self.questions, self.agrees = [], True
        page.on("dialog", self._answer)
        page.on("request", lambda request: self.requested.append(request.url))

    def _answer(self, dialog):
        self.questions.append(dialog.message)
        dialog.accept() if self.agrees else dialog.dismiss()

    def _note(self, message):
        is_expected = any(f"responded with a status of {status}" in message.text for status in self.refusals)
        if message.type == "error" and not is_expected:
            self.problems.append(f"{message.text} at {message.location['url']}")

    def log_in(self, path="/", token=None):
        self.page.goto(f"{self.url}#{path}")
        self.field("Token").fill(token or self.server.token())
        self.page.keyboard.press("Enter")
        self.page.wait_for_selector(".page")

    def visit(self, path, title):
        self.page.goto(f"{self.url}#{path}")
        self.expect_title(title)

    def expect_title(self, title):
        expect(self.page.locator("main:not([aria-busy]) h1")).to_have_text(title)

    def expect_text(self, *texts):
        for text in texts:
            expect(self.page.locator("main")).to_contain_text(text)

    def field(self, label):
        return self.page.get_by_label(label, exact=True)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def link(self, name):
        return self.page.get_by_role("link", name=name, exact=True)

    def confirm(self, name):
        self.page.get_by_role("dialog").get_by_role("button", name=name, exact=True).click()

    def rows(self, text=None):
        return self.page.locator("details.row > summary", has_text=text)

    def foreign_requests(self):
        return [url for url in self.requested if urlsplit(url).netloc != urlsplit(self.url).netloc]


@pytest.fixture
def dashboard(window, server):
    tab = Dashboard(window.new_page(), server)
    yield tab
    # A later server may get the same port, and cookies ignore ports anyway.
    for page in window.pages[1:]:
        if page.url.startswith(server.url):
            page.evaluate("localStorage.clear()")
        page.close()
    window.clear_cookies()
    assert tab.problems == []
    assert tab.foreign_requests() == []


@pytest.fixture
def orders(db):
    db.execute(
        "create table orders (id bigint primary key, status text default 'open', total numeric, extra jsonb);"
        "select rowcast.track('orders', resource => 'order')"
    )


@pytest.fixture
def subscribe(api):
    def create(url, **fields):
        body = {"name": "CRM", "topics": ["order.*"], "target": {"url": url}, **fields}
        return api.post("/api/subscriptions", json=body).raise_for_status().json()

    return create


@pytest.fixture
def wait_for_deliveries(db):
    def wait(count, status):
        query = "select count(*) from rowcast.deliveries where status = %s"
        wait_for(lambda: db.execute(query, [status]).fetchone().count == count)

    return wait
