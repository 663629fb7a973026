"""The page and its files. Every URL in them is relative, so that they work under any path prefix."""

import functools
import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from litestar import Request, Response, get
from litestar.exceptions import NotFoundException

FOLDER = Path(__file__).parent / "static"
# Not from `mimetypes`: a machine's own table may call scripts text/plain, which browsers refuse as modules.
MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    # Together these make the browser refuse innerHTML and the other ways to parse a string as markup.
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
)
HEADERS = {
    "Content-Security-Policy": "; ".join(POLICY),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    # The browser revalidates each file on every use, so that an upgrade never mixes old and new modules.
    "Cache-Control": "no-cache",
}


@dataclass(frozen=True)
class Asset:
    content: bytes
    media_type: str

    @functools.cached_property
    def etag(self) -> str:
        return f'"{hashlib.sha256(self.content).hexdigest()[:24]}"'


@functools.cache
def assets(folder: Path = FOLDER) -> dict[str, Asset]:
    return {
        path.relative_to(folder).as_posix(): Asset(path.read_bytes(), MEDIA_TYPES[path.suffix])
        for path in folder.rglob("*")
        if path.suffix in MEDIA_TYPES
    }


@get("/")
async def show_page(request: Request[Any, Any, Any]) -> Response[bytes]:
    # Mounted at /prefix, relative URLs resolve only from /prefix/.
    if last_part := (request.scope.get("raw_path") or b"").partition(b"?")[0].rpartition(b"/")[2]:
        return Response(b"", status_code=307, headers={"Location": f"./{quote(last_part, safe='%')}/"})
    return send(request, assets()["index.html"], HEADERS)


@get("/static/{name:path}")
async def show_asset(request: Request[Any, Any, Any]) -> Response[bytes]:
    return send(request, assets().get(request.path_params["name"].lstrip("/")), HEADERS)


def send(request: Request[Any, Any, Any], asset: Asset | None, headers: dict[str, str]) -> Response[bytes]:
    if asset is None:
        raise NotFoundException
    headers = {**headers, "ETag": asset.etag}
    if asset.etag in request.headers.get("if-none-match", ""):
        return Response(b"", status_code=304, headers=headers)
    return Response(asset.content, media_type=asset.media_type, headers=headers)
