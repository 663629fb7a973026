"""Who sent a request. The only place that reads credentials."""

from rowcast.api.operations import tokens
from rowcast.api.operations.context import Caller
from rowcast.api.rest.requests import HttpRequest, runtime_of
from rowcast.core.errors import NotAuthenticated


async def authenticate(request: HttpRequest) -> Caller:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not token.strip():
        raise NotAuthenticated(
            "Send a token as `Authorization: Bearer <token>`. `rowcast token create` makes one."
        )
    return await tokens.authenticate(runtime_of(request), token.strip())
