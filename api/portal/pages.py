"""The portal's page and its files. Every URL in them is relative, so that they work under any path prefix."""

import functools
from collections.abc import Iterable
from html import escape
from pathlib import Path
from string import Template
from typing import Any
from urllib.parse import urlsplit

from litestar import Request, Response, get

from rowcast.api.dashboard import pages as dashboard
from rowcast.api.dashboard.pages import Asset, send
from rowcast.api.portal.palette import stylesheet
from rowcast.core.settings import Settings

FOLDER = Path(__file__).parent / "static"
DEFAULT_COLOR = "#5548e8"
# What the portal uses of the dashboard's files, and serves under `shared/`. Styles apply in this order.
SHARED_STYLES = ("theme", "base", "page", "controls", "forms", "tables", "feeds", "code")
SHARED_SCRIPTS = ("js/lib/", "js/ui/")


@get("/portal")
async def show_page(request: Request[Any, Any, Any]) -> Response[bytes]:
    # Relative URLs would resolve wrongly from /portal/. A browser keeps the fragment through a redirect.
    if (request.scope.get("raw_path") or b"").partition(b"?")[0].endswith(b"/"):
        return Response(b"", status_code=307, headers={"Location": "../portal"})
    settings: Settings = request.app.state.runtime.settings
    return send(request, _page(settings.brand, settings.portal_logo_url), _headers(settings))


@get("/portal/static/{name:path}")
async def show_asset(request: Request[Any, Any, Any]) -> Response[bytes]:
    settings: Settings = request.app.state.runtime.settings
    asset = _assets(settings.portal_color or DEFAULT_COLOR).get(request.path_params["name"].lstrip("/"))
    return send(request, asset, dashboard.HEADERS)


@functools.cache
def _assets(color: str) -> dict[str, Asset]:
    names = [f"css/{name}.css" for name in SHARED_STYLES]
    names += sorted(name for name in dashboard.assets() if name.startswith(SHARED_SCRIPTS))
    shared = {f"shared/{name.removeprefix('js/')}": dashboard.assets()[name] for name in names}
    own = {name: asset for name, asset in dashboard.assets(FOLDER).items() if name != "index.html"}
    return shared | own | {"brand.css": Asset(stylesheet(color).encode(), "text/css")}


@functools.cache
def _page(brand: str, logo_url: str | None) -> Asset:
    names = _assets(DEFAULT_COLOR)
    page = Template(dashboard.assets(FOLDER)["index.html"].content.decode()).substitute(
        brand=escape(brand),
        logo=escape(logo_url or ""),
        icon=escape(logo_url or "portal/static/icon.svg"),
        styles=_links("stylesheet", (name for name in names if name.endswith(".css"))),
        # Without these, a browser learns of each module only once it has loaded the one that imports it.
        modules=_links("modulepreload", (name for name in names if name.endswith(".js"))),
    )
    return Asset(page.encode(), "text/html")


def _links(relation: str, names: Iterable[str]) -> str:
    return "\n    ".join(f'<link rel="{relation}" href="portal/static/{name}" />' for name in names)


def _headers(settings: Settings) -> dict[str, str]:
    policy = dict(directive.split(" ", 1) for directive in dashboard.POLICY)
    if settings.portal_origins:
        policy["frame-ancestors"] = " ".join(origin.rstrip("/") for origin in settings.portal_origins)
    if settings.portal_logo_url:
        logo = urlsplit(settings.portal_logo_url)
        policy["img-src"] += f" {logo.scheme}://{logo.netloc}"
    return dashboard.HEADERS | {
        "Content-Security-Policy": "; ".join(f"{name} {sources}" for name, sources in policy.items()),
        "Referrer-Policy": "no-referrer",
        "X-Robots-Tag": "noindex",
    }
