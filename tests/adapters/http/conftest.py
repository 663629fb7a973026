import asyncio
from contextlib import AsyncExitStack

import pytest

from rowcast.adapters.http import open_sender
from rowcast.core.settings import Settings
from tests.adapters.http.peers import Peer, resolve_to


@pytest.fixture(params=["uvloop", "asyncio"])
def anyio_backend(request):
    """Workers run on uvloop, and an application that embeds Rowcast may not."""
    return "asyncio", {"use_uvloop": request.param == "uvloop"}


@pytest.fixture(params=["httpx", "native"])
async def make_sender(request):
    """Opens each kind of sender in turn. Every name resolves to loopback, which is allowed."""
    async with AsyncExitStack() as stack:

        async def make(resolver=None, max_idle=None, **settings):
            settings = Settings(
                **{"sender": request.param, "allow_targets": ("127.0.0.0/8", "*.test"), **settings}
            )
            return await stack.enter_async_context(
                open_sender(settings, resolver or resolve_to("127.0.0.1"), max_idle)
            )

        yield make


@pytest.fixture
async def sender(make_sender):
    return await make_sender()


@pytest.fixture
async def serve():
    peers = []

    async def start(*script, **options):
        peers.append(await Peer(*script).start(**options))
        return peers[-1]

    yield start
    await asyncio.gather(*(peer.stop() for peer in peers))
