"""Building the answer to a request that succeeded."""

from collections.abc import Mapping

from litestar import Response

from rowcast.api.operations.base.context import Context
from rowcast.api.operations.base.etags import Tagged
from rowcast.core import exact_json

ANSWER_HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}


def json_response(
    result: object, status: int = 200, headers: Mapping[str, str] | None = None
) -> Response[bytes]:
    """Encodes the result itself, because Litestar's encoder would turn Decimals into strings."""
    body = b"" if status == 204 else exact_json.encode(result)
    all_headers = {**ANSWER_HEADERS, **(headers or {})}
    if isinstance(result, Tagged):
        all_headers["ETag"] = result.etag
    return Response(body, status_code=status, media_type="application/json", headers=all_headers)


def deliveries_due(context: Context, runs_queued: int) -> dict[str, str]:
    """The header that tells whoever recorded an event how many runs of flows it queued."""
    return {f"X-{context.runtime.settings.brand}-Deliveries-Due": str(runs_queued)}
