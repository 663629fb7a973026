"""The portal in a team's own product: under its brand, in its frame, and under its path."""

import pytest
from litestar import Litestar, Response, get
from msgspec.structs import replace
from playwright.sync_api import expect

from rowcast.api import Embedded
from rowcast.api.portal.palette import stylesheet
from tests.api.dashboard.portal.conftest import add_endpoint
from tests.api.dashboard.test_pages import HOSTS, hosting

LOGO = '<svg xmlns="http://www.w3.org/2000/svg" width="90" height="30"><rect width="90" height="30"/></svg>'
# The lowest contrast of a text in the brand's colour on a background that it can have, by WCAG's formula.
CONTRAST = """(css) => {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  document.adoptedStyleSheets = [sheet];
  const luminance = (name) => {
    document.body.style.color = `var(--${name})`;
    const [r, g, b] = getComputedStyle(document.body).color.match(/\\d+/g).map((part) => part / 255)
      .map((part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const pairs = [
    ...["canvas", "surface", "sunken", "hover", "accent-wash"].map((behind) => ["accent", behind]),
    ...["accent-fill", "accent-fill-hover"].map((behind) => ["on-accent-fill", behind]),
  ];
  return Math.min(...pairs.map((pair) => pair.map(luminance)).map(([a, b]) => Math.max(a / b, b / a)));
}"""


@pytest.fixture
def site():
    """The team's application. As `localhost` it is another site than the portal, on 127.0.0.1."""

    @get("/")
    async def page() -> Response[str]:
        frame = '<iframe width=900 height=700 sandbox="allow-scripts allow-same-origin allow-forms"></iframe>'
        return Response(f'<link rel=icon href="data:,"><input>{frame}', media_type="text/html")

    @get("/logo.svg")
    async def logo() -> Response[str]:
        return Response(LOGO, media_type="image/svg+xml")

    with hosting(Litestar([page, logo], openapi_config=None, logging_config=None)) as url:
        yield url.replace("127.0.0.1", "localhost")


@pytest.mark.usefixtures("shop")
def test_it_works_in_a_frame_of_the_listed_origins_and_no_others(portal, make_server, settings, site):
    logo = f'{site}/logo.svg?"><b>'
    server = make_server(
        replace(settings, portal_origins=("https://*.example.com", f"{site}/"), portal_logo_url=logo)
    )
    page, frame = portal.page, portal.page.frame_locator("iframe")
    client = server.portal(store="acme")
    secret = add_endpoint(client, "https://hooks.example.com")["target"]["standardSecret"]

    def show(url):
        page.locator("iframe").evaluate("(frame, url) => (frame.src = url)", url)

    page.goto(site)
    page.evaluate("addEventListener('message', ({data}) => (document.title = data.type))")
    page.locator("input").focus()
    show(client.link.url + "&theme=dark")
    expect(frame.get_by_role("img", name="Acme")).to_be_visible()
    expect(frame.locator("html")).to_have_css("color-scheme", "dark")
    expect(frame.get_by_role("link", name="Warehouse")).to_be_visible()
    expect(page.locator("input")).to_be_focused()
    frame.get_by_role("link", name="Warehouse").click()
    frame.locator(".card", has_text="Signing secret").get_by_role("button", name="Copy").click()
    page.locator("input").press("ControlOrMeta+v")
    expect(page.locator("input")).to_have_value(secret)
    assert page.frames[1].evaluate("localStorage.length + sessionStorage.length") == 0

    portal.refusals = {401}
    server.client(store="acme").delete(f"/api/tokens/{client.link.id}").raise_for_status()
    expect(page).to_have_title("portal.expired")
    expect(frame.locator("main")).to_contain_text("To go on, reload the page.")
    show(server.portal(store="other").link.url)
    expect(frame.locator("main")).to_contain_text("No endpoints yet")
    elsewhere = {url.partition("?")[0] for url in portal.requested if not url.startswith(server.url)}
    assert elsewhere == {f"{site}/", f"{site}/logo.svg"}
    assert portal.problems == []

    # One server lists another origin, and the other lists none.
    for host, refusing in ((site.replace("localhost", "127.0.0.1"), server), (site, portal.server)):
        page.goto(host)
        with page.expect_console_message(lambda message: "frame-ancestors" in message.text):
            show(refusing.portal(store="acme").link.url)
        expect(frame.locator(".masthead")).to_have_count(0)
    portal.problems = [each for each in portal.problems if "frame-ancestors" not in each]


@pytest.mark.parametrize("host", HOSTS)
def test_it_works_under_a_prefix(portal, server, settings, host):
    with hosting(HOSTS[host](Embedded(settings, worker=False))) as url:
        portal.page.goto(f"{url}/ops/hooks/portal/#token={server.portal(store='acme').link.token}")
        portal.expect_text("No endpoints yet")
        assert all(each.startswith(f"{url}/ops/hooks/") for each in portal.requested)
        portal.page.close()


def test_any_colour_can_be_read_in_light_and_in_dark(portal, make_server, settings):
    portal.server = make_server(replace(settings, portal_color="ff0"))
    portal.open()
    expect(portal.link("Add your first endpoint")).to_have_css("background-color", "rgb(255, 255, 0)")
    expect(portal.link("Add your first endpoint")).to_have_css("color", "rgb(0, 0, 0)")
    sheets = [stylesheet(red + green + blue) for red in "047bf" for green in "047bf" for blue in "047bf"]
    for scheme in ("light", "dark"):
        portal.page.emulate_media(color_scheme=scheme)
        assert min(portal.page.evaluate(f"(sheets) => sheets.map({CONTRAST})", sheets)) >= 4.5
