"""The route that Prometheus scrapes."""

from litestar import Response

from rowcast.api.operations.base.context import Context, operation
from rowcast.api.operations.operator.metrics import render_metrics
from rowcast.api.rest.answers import ANSWER_HEADERS
from rowcast.api.rest.routing import route

TEXT_FORMAT = "text/plain; version=0.0.4"


@operation(operator=True)
async def get_metrics(context: Context) -> Response[bytes]:
    """Get the whole installation's metrics, in Prometheus's text format."""
    return Response(await render_metrics(context), media_type=TEXT_FORMAT, headers=ANSWER_HEADERS)


handlers = [route("GET", "/metrics", get_metrics, answers={200: str}, media_type="text/plain")]
