"""Every test here also fails if the page ever shows one of Rowcast's own terms."""

import re

import pytest
from msgspec.structs import replace

from tests.api.dashboard.conftest import Dashboard

INSIDE_WORDS = re.compile(
    r"rowcast|\b(stores?|tenants?|tables?|columns?|flows?|subscri\w+|topics?|exposures?|lookups?|operators?|"
    r"scopes?|tokens?|workers?|dead letters?|probes?|database|postgres|etag|undefined|null(?=\.)|NaN)\b",
    re.IGNORECASE,
)
# Reports the text and labels of everything that is put on the page, however briefly. Blocks of code are the
# customer's data and programs.
WATCHER = """
const report = (node) => {
  if (node.nodeType === Node.TEXT_NODE) return node.parentElement?.closest("pre") ? [] : [node.data];
  const labels = ["title", "aria-label", "placeholder", "alt"].map((name) => node.getAttribute?.(name) ?? "");
  return [...labels, ...[...node.childNodes].flatMap(report)];
};
if (location.pathname.endsWith("/portal")) {
  new MutationObserver((changes) => {
    const texts = changes.flatMap(({ addedNodes }) => [...addedNodes].flatMap(report));
    console.debug("shown: " + texts.filter(Boolean).join(" | "));
  }).observe(document, { childList: true, subtree: true });
}
"""
# Tab alone won't do: past the end of the page, Firefox gives the focus to its own toolbar.
KEY_TOWARDS = """(name) => {
  const focused = document.activeElement;
  const controls = (document.querySelector("dialog[open]") ?? document).querySelectorAll(
    "a, button, input, select, textarea, summary",
  );
  const label = (control) => (control.labels?.[0] ?? control).innerText.trim();
  const named = [...controls].filter((each) => each.checkVisibility() && label(each).startsWith(name));
  if (named.length === 0) return null;
  if (named.includes(focused)) return "here";
  const ahead = focused.compareDocumentPosition(named.at(-1)) & Node.DOCUMENT_POSITION_FOLLOWING;
  return ahead ? "Tab" : "Shift+Tab";
}"""


class Portal(Dashboard):
    """A tab with the portal in it."""

    def __init__(self, page, server):
        super().__init__(page, server)
        self.shown = []
        page.add_init_script(WATCHER)
        page.on(
            "console", lambda message: message.text.startswith("shown: ") and self.shown.append(message.text)
        )

    def open(self, title="Endpoints", **options):
        """Follows a new link of the store acme, and gives a client that holds its token."""
        client = self.server.portal(store="acme", **options)
        self.page.goto(client.link.url)
        self.expect_title(title)
        return client

    def visit(self, path, title):
        self.page.evaluate("(path) => (location.hash = path)", path)
        self.expect_title(title)

    def tab_to(self, name):
        """Presses Tab or Shift+Tab until the control whose label starts with `name` has the focus."""
        for _ in range(60):
            key = self.page.wait_for_function(KEY_TOWARDS, arg=name).json_value()
            if key == "here":
                return
            self.page.keyboard.press(key)
        pytest.fail(f"Tab never reaches {name}")

    def press(self, name, key="Enter"):
        self.tab_to(name)
        self.page.keyboard.press(key)

    def fits(self):
        return self.page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.fixture
def settings(settings):
    return replace(settings, brand="Acme", retry_schedule=(0.05,))


@pytest.fixture
def portal(window, server):
    tab = Portal(window.new_page(), server)
    yield tab
    tab.page.close()
    assert tab.problems == []
    assert tab.shown
    assert [text for text in tab.shown if INSIDE_WORDS.search(text)] == []
    assert window.cookies() == []


@pytest.fixture
def shop(db):
    db.execute(
        """create table orders (id bigint primary key, shop text default 'acme', status text, total numeric,
                                risk text default 'private');
           select rowcast.track('orders', resource => 'order', store_column => 'shop');
           select rowcast.expose('order.placed', topic => 'order.created', fields => '{id, total}',
                                 description => 'An order was placed');
           select rowcast.expose('order.changed', topic => 'order.updated', fields => '{id, status}',
                                 description => 'An order <b>changed</b>')"""
    )


def add_endpoint(client, url, **fields):
    body = {"name": "Warehouse", "topics": ["order.*"], "target": {"url": url}, **fields}
    return client.post("/api/subscriptions", json=body).raise_for_status().json()
