"""The REST API's client, sync and async."""

from rowcast.api.client.carriers import Awaiting, Blocking
from rowcast.api.client.methods import Methods


class Client(Methods, Blocking):
    """`store` names the store for an operator token. Other options go to `httpx.Client`."""


class AsyncClient(Methods, Awaiting):
    """The same methods as Client's, to await or to use with `async for`."""
