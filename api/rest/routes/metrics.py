"""The route that Prometheus scrapes."""

from typing import Annotated

from litestar import Response
from msgspec import Meta

from rowcast.api.operations.base.context import Context, operation
from rowcast.api.operations.base.inputs import Input
from rowcast.api.operations.operator.metrics import render_metrics
from rowcast.api.rest.answers import ANSWER_HEADERS
from rowcast.api.rest.routing import route

TEXT_FORMAT = "text/plain; version=0.0.4"


class MetricsQuery(Input):
    totals: Annotated[bool, Meta(description="Sums, in place of a series for each store and subscriber.")] = (
        False
    )


@operation(operator=True)
async def get_metrics(context: Context, query: MetricsQuery) -> Response[bytes]:
    """Get the whole installation's metrics, in Prometheus's text format."""
    text = await render_metrics(context, totals=query.totals)
    return Response(text, media_type=TEXT_FORMAT, headers=ANSWER_HEADERS)


handlers = [route("GET", "/metrics", get_metrics, answers={200: str}, media_type="text/plain")]
