"""Names a request's user and route in the events of its writes."""

from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from functools import partial
from typing import Any

from asgiref.sync import iscoroutinefunction, markcoroutinefunction
from django.http import HttpRequest

from rowcast.api.framework.attribution import (
    Attribution,
    Source,
    attributing,
    request_context,
    request_id_from,
)


class RowcastMiddleware:
    """Subclass it to change `actor`, `context` or `store`. They are called before each write."""

    sync_capable = True
    async_capable = True

    def __init__(self, get_response: Callable[[HttpRequest], Any]) -> None:
        self.get_response = get_response
        self._is_async = iscoroutinefunction(get_response)
        if self._is_async:
            markcoroutinefunction(self)

    def actor(self, request: HttpRequest) -> tuple[str, str | None] | None:
        """The actor and its display name. None leaves the default actor."""
        user = getattr(request, "user", None)
        if user is None or not user.is_authenticated or user.pk is None:
            return None
        return f"user:{user.pk}", str(user.get_username() if hasattr(user, "get_username") else user)

    def context(self, request: HttpRequest) -> Mapping[str, Any] | None:
        route = request.resolver_match.route if request.resolver_match else None
        return request_context(request.rowcast_request_id, route)  # type: ignore[attr-defined]

    def store(self, request: HttpRequest) -> object:
        """The store of rows whose model has no `store`. None leaves it `default`."""
        return None

    def __call__(self, request: HttpRequest) -> Any:
        request_id = request_id_from(request.headers.get("X-Request-ID", ""))
        request.rowcast_request_id = request_id  # type: ignore[attr-defined]
        source = partial(self._attribution, request)
        if self._is_async:
            return self._respond_async(request, source)
        with attributing(source):
            return _covering_stream(self.get_response(request), source)

    async def _respond_async(self, request: HttpRequest, source: Source) -> Any:
        with attributing(source):
            return _covering_stream(await self.get_response(request), source)

    def _attribution(self, request: HttpRequest) -> Attribution:
        actor, name = self.actor(request) or (None, None)
        return Attribution(actor, name, self.context(request) or {}, self.store(request))


def _covering_stream(response: Any, source: Source) -> Any:
    """A streaming response's code runs after the middleware has returned."""
    # Replacing a file's iterator would stop the server from sending the file directly.
    if response.streaming and not getattr(response, "file_to_stream", None):
        wrap: Any = _attributed_async if response.is_async else _attributed
        response.streaming_content = wrap(response.streaming_content, source)
    return response


def _attributed(chunks: Iterator[bytes], source: Source) -> Iterator[bytes]:
    while True:
        with attributing(source):
            chunk = next(chunks, None)
        if chunk is None:
            return
        yield chunk


async def _attributed_async(chunks: AsyncIterator[bytes], source: Source) -> AsyncIterator[bytes]:
    while True:
        with attributing(source):
            chunk = await anext(chunks, None)
        if chunk is None:
            return
        yield chunk
