"""The two ways to carry out the client's calls, and descriptors that type each method for both."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from contextlib import aclosing, closing, contextmanager
from functools import wraps
from typing import Any, Concatenate, Generic, ParamSpec, Self, TypeVar, overload

import httpx

from rowcast.api.client.exchanges import Call, Feed, Pages, check_status
from rowcast.core.errors import InvalidInput, Unavailable

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
RECONNECT_SECONDS = 1.0


class Blocking:
    def __init__(self, url: str, token: str, *, store: str | None = None, **httpx_options: Any) -> None:
        self._http = httpx.Client(**_options(url, token, httpx_options))
        self._store = store

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _call(self, call: Call[Result]) -> Result:
        with _network_errors():
            return call.finish(self._http.send(call.build(self._http, self._store)))

    def _pages(self, pages: Pages[Result] | None) -> Iterator[Result]:
        while pages:
            items, cursor = self._call(pages.call)
            yield from items
            pages = pages.after(cursor)

    def _feed(self, feed: Feed[Result]) -> Iterator[Result]:
        while True:
            request = feed.call().build(self._http, self._store)
            with _outages(feed), closing(self._http.send(request, stream=True)) as response:
                if not response.is_success:
                    response.read()
                    check_status(response)
                for chunk in response.iter_bytes():
                    yield from feed.take(chunk)
            time.sleep(RECONNECT_SECONDS)


class Awaiting:
    def __init__(self, url: str, token: str, *, store: str | None = None, **httpx_options: Any) -> None:
        self._http = httpx.AsyncClient(**_options(url, token, httpx_options))
        self._store = store

    async def aclose(self) -> None:
        await self._http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def _call(self, call: Call[Result]) -> Result:
        with _network_errors():
            return call.finish(await self._http.send(call.build(self._http, self._store)))

    async def _pages(self, pages: Pages[Result] | None) -> AsyncIterator[Result]:
        while pages:
            items, cursor = await self._call(pages.call)
            for item in items:
                yield item
            pages = pages.after(cursor)

    async def _feed(self, feed: Feed[Result]) -> AsyncIterator[Result]:
        while True:
            request = feed.call().build(self._http, self._store)
            with _outages(feed):
                async with aclosing(await self._http.send(request, stream=True)) as response:
                    if not response.is_success:
                        await response.aread()
                        check_status(response)
                    async for chunk in response.aiter_bytes():
                        for event in feed.take(chunk):
                            yield event
            await asyncio.sleep(RECONNECT_SECONDS)


class _Method:
    """Wraps a method that only describes a call, and has its client carry that out."""

    def __init__(self, describe: Callable[..., Any]) -> None:
        self._describe = describe

    def _bind(self, client: Any) -> Any:
        if client is None:
            return self._describe

        @wraps(self._describe.__get__(client))
        def method(*arguments: Any, **named: Any) -> Any:
            plan = self._describe(client, *arguments, **named)
            return {Call: client._call, Pages: client._pages, Feed: client._feed}[type(plan)](plan)

        return method


class Answers(_Method, Generic[Arguments, Result]):
    def __init__(self, describe: Callable[Concatenate[Any, Arguments], Call[Result]]) -> None:
        super().__init__(describe)

    @overload
    def __get__(self, client: Blocking, owner: type) -> Callable[Arguments, Result]: ...
    @overload
    def __get__(self, client: Awaiting, owner: type) -> Callable[Arguments, Coroutine[Any, Any, Result]]: ...
    def __get__(self, client: Any, owner: type) -> Any:
        return self._bind(client)


class Yields(_Method, Generic[Arguments, Result]):
    def __init__(self, describe: Callable[Concatenate[Any, Arguments], Pages[Result] | Feed[Result]]) -> None:
        super().__init__(describe)

    @overload
    def __get__(self, client: Blocking, owner: type) -> Callable[Arguments, Iterator[Result]]: ...
    @overload
    def __get__(self, client: Awaiting, owner: type) -> Callable[Arguments, AsyncIterator[Result]]: ...
    def __get__(self, client: Any, owner: type) -> Any:
        return self._bind(client)


def _options(url: str, token: str, given: dict[str, Any]) -> dict[str, Any]:
    url, token = url.strip(), token.strip()
    if not url.lower().startswith(("http://", "https://")):
        raise InvalidInput("The client's URL must start with http:// or https://.", field="url")
    if not (token and token.isascii() and token.isprintable()):
        raise InvalidInput("That is not a token. `rowcast token create` makes one.", field="token")
    headers = {**given.get("headers", {}), "Authorization": f"Bearer {token}"}
    # The timeout is longer than a test delivery may take, and longer than the gap between a stream's pings.
    return {"timeout": 70, **given, "base_url": url, "headers": headers}


@contextmanager
def _network_errors() -> Iterator[None]:
    try:
        yield
    except httpx.TransportError as error:
        raise Unavailable(f"Rowcast can't be reached: {type(error).__name__}.") from error


@contextmanager
def _outages(feed: Feed[Any]) -> Iterator[None]:
    """Lets a stream outlast an outage.

    Before the first answer it raises instead, because a wrong URL is then the likelier cause.
    """
    try:
        with _network_errors():
            yield
    except Unavailable:
        if not feed.has_connected:
            raise
