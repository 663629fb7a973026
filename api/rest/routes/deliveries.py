"""Deliveries, test pings and the echo sink."""

from rowcast.api.operations.subscriptions import deliveries, delivery_requests, echoes
from rowcast.api.rest.requests import HttpRequest, read_body, runtime_of
from rowcast.api.rest.routing import route
from rowcast.core.webhooks.outbound import ECHO_PATH


async def receive_echo(request: HttpRequest) -> echoes.EchoReceipt:
    """Receive one of Rowcast's own deliveries. Its signature is the credential."""
    return await echoes.receive_echo(runtime_of(request), dict(request.headers), await read_body(request))


handlers = [
    route("GET", "/api/deliveries", deliveries.list_deliveries),
    route("POST", "/api/deliveries/retry", deliveries.retry_dead_letters),
    route("POST", "/api/deliveries/dismiss", deliveries.dismiss_dead_letters),
    route("GET", "/api/deliveries/{id}", deliveries.get_delivery),
    route("GET", "/api/deliveries/{id}/request", delivery_requests.get_delivery_request),
    route("POST", "/api/deliveries/{id}/retry", deliveries.retry_delivery),
    route("POST", "/api/deliveries/{id}/dismiss", deliveries.dismiss_delivery),
    route("POST", "/api/subscriptions/{id}/test", deliveries.send_test_event),
    route("GET", ECHO_PATH, echoes.list_echoes),
    route("POST", ECHO_PATH, receive_echo),
]
