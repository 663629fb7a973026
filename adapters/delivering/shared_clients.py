"""Clients that many couriers share, such as a broker's connection. They live as long as the worker."""

import asyncio
from collections.abc import Callable, Hashable
from typing import Any, Protocol, TypeVar


class Closable(Protocol):
    async def aclose(self) -> None: ...


Client = TypeVar("Client", bound=Closable)


class SharedClients:
    def __init__(self) -> None:
        self._clients: dict[Hashable, Any] = {}

    def get(self, key: Hashable, make: Callable[[], Client]) -> Client:
        if key not in self._clients:
            self._clients[key] = make()
        client: Client = self._clients[key]
        return client

    async def aclose(self) -> None:
        await asyncio.gather(*(client.aclose() for client in self._clients.values()), return_exceptions=True)
