"""What both senders do when the process has no file descriptor left."""

import asyncio
import os
import resource
import socket
from contextlib import ExitStack, contextmanager, suppress

import pytest

from rowcast.adapters.http.failures import OUT_OF_FILES
from rowcast.adapters.http.resolving import system_resolver
from rowcast.core.webhooks.answers import Answer
from tests.adapters.http.peers import answer, until

pytestmark = pytest.mark.anyio

NOT_SENT = Answer(None, "network", detail=OUT_OF_FILES, not_sent=True)


@contextmanager
def no_descriptors_left():
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    with ExitStack() as stack:
        stack.callback(resource.setrlimit, resource.RLIMIT_NOFILE, limits)
        highest = max(map(int, os.listdir("/dev/fd")))  # noqa: PTH208
        resource.setrlimit(resource.RLIMIT_NOFILE, (highest + 1, limits[1]))
        with suppress(OSError):
            while True:
                stack.callback(os.close, os.open(os.devnull, os.O_RDONLY))
        yield


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
async def test_a_request_without_a_descriptor_is_not_sent_and_the_next_is(make_sender, serve, host, caplog):
    peer = await serve()
    sender = await make_sender(system_resolver, allow_targets=(host,))
    url = f"http://{host}:{peer.port}/"
    with no_descriptors_left():
        assert await sender.post(url, {}, b"", 30) == NOT_SENT
    assert await sender.post(url, {}, b"", 30) == Answer(200)
    assert len(peer.requests) == 1
    assert "unexpected" not in caplog.text


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
async def test_idle_connections_give_up_their_descriptors(make_sender, serve, host):
    together = asyncio.Barrier(8)

    async def answer_together(reader, writer):
        await together.wait()
        writer.write(answer())

    idle = await serve(answer_together)
    sender = await make_sender(system_resolver, allow_targets=(host, "127.0.0.1"))
    await asyncio.gather(*(sender.post(idle.url, {}, b"", 30) for _ in range(together.parties)))

    # The kernel completes connections to a listener without using a descriptor in this process.
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        url = f"http://{host}:{listener.getsockname()[1]}/"
        with no_descriptors_left():
            requests = asyncio.gather(*(sender.post(url, {}, b"", 30) for _ in range(3)))
            await until(lambda: not idle.open)
            for _ in range(3):
                connection, _ = await asyncio.wait_for(asyncio.get_running_loop().sock_accept(listener), 30)
                with connection:
                    await asyncio.get_running_loop().sock_recv(connection, 4096)
                    connection.sendall(answer())
            assert await requests == [Answer(200)] * 3
