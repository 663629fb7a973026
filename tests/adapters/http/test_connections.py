"""How both senders keep, replace and choose connections."""

import asyncio
import socket
import time
from unittest import mock

import pytest

from rowcast.adapters.http import opening, pool, resolving
from rowcast.adapters.http.failures import DROPPED
from rowcast.core.webhooks.answers import Answer
from tests.adapters.http.peers import answer, hang_up, network_error, resolve_to, stall, until

pytestmark = pytest.mark.anyio


async def test_connections_are_kept(sender, serve):
    peer = await serve(*[answer(204), answer(200), answer(500, b"x" * 30_000)] * 10)
    for _ in range(30):
        await sender.post(peer.url, {}, b"", 30)
    assert len(peer.requests) == 30
    assert peer.connections == 1


async def test_a_connection_closed_while_idle_costs_no_attempt(sender, serve):
    peer = await serve()
    for _ in range(5):
        assert await sender.post(peer.url, {}, b"", 30) == Answer(200)
        peer.hang_up()


async def test_connections_that_all_prove_stale_cost_no_attempt(sender, serve):
    together = asyncio.Barrier(4)
    used = set()

    async def answer_once(reader, writer):
        if writer in used:
            return writer.close()
        used.add(writer)
        if len(used) <= together.parties:
            await together.wait()
        return writer.write(answer())

    peer = await serve(answer_once)
    await asyncio.gather(*(sender.post(peer.url, {}, b"", 30) for _ in range(4)))
    assert [await sender.post(peer.url, {}, b"", 30) for _ in range(6)] == [Answer(200)] * 6


@pytest.mark.parametrize("half_closes", [False, True])
async def test_an_early_answer_counts_only_if_the_request_has_left(sender, half_closes):
    heard = []

    async def speak_first(reader, writer):
        writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\nConnection: close\r\n\r\n")
        if half_closes:
            writer.write_eof()
        heard.append(await reader.read(4))
        writer.close()

    async with await asyncio.start_server(speak_first, "127.0.0.1", 0) as server:
        url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/"
        connect = pool.ConnectionPool._connect

        async def connect_and_hear(self, destination):
            stream = await connect(self, destination)
            await until(lambda: stream._closed if half_closes else not stream.is_reusable)
            return stream

        with mock.patch.object(pool.ConnectionPool, "_connect", connect_and_hear):
            result = await sender.post(url, {}, b"", 30)
        await until(lambda: heard)
    assert (result, heard) == ((network_error(DROPPED), [b""]) if half_closes else (Answer(200), [b"POST"]))


async def test_a_request_is_sent_again_only_once(sender, serve):
    peer = await serve(answer(), hang_up)
    await sender.post(peer.url, {}, b"", 30)
    assert await sender.post(peer.url, {}, b"", 30) == network_error(DROPPED)
    assert len(peer.requests) == 3


@pytest.mark.parametrize("timeouts", [(100, 0.05), (0.2, 0.4)])
async def test_a_kept_connection_follows_each_request_s_own_timeout(sender, serve, timeouts):
    peer = await serve(answer(), stall)
    await sender.post(peer.url, {}, b"", timeouts[0])
    started = time.monotonic()
    async with asyncio.timeout(30):
        assert await sender.post(peer.url, {}, b"", timeouts[1]) == Answer(None, "timeout")
    assert time.monotonic() - started >= timeouts[1]


async def test_stray_bytes_do_not_pass_for_the_next_answer(sender, serve):
    peer = await serve(answer(200) + answer(202), answer(500))
    assert await sender.post(peer.url, {}, b"", 30) == Answer(200)
    assert await sender.post(peer.url, {}, b"", 30) == Answer(500, "http_500")


async def test_bytes_sent_to_an_idle_connection_do_not_pass_for_an_answer(sender, serve):
    peer = await serve(answer(200), answer(500))
    await sender.post(peer.url, {}, b"", 30)
    [writer] = peer.open
    writer.write(answer(202))
    # A round trip elsewhere gives those bytes time to arrive.
    await sender.post((await serve()).url, {}, b"", 30)
    assert await sender.post(peer.url, {}, b"", 30) == Answer(500, "http_500")


async def test_idle_connections_are_closed_and_busy_ones_are_not(make_sender, serve, monkeypatch):
    monkeypatch.setattr(opening, "IDLE_SECONDS", 0.03)
    sender, idle = await make_sender(), await serve()

    async def outlast_the_idle_one(reader, writer):
        await until(lambda: idle.requests and not idle.open)
        writer.write(answer())

    busy = await serve(outlast_the_idle_one)
    answers = await asyncio.gather(*(sender.post(peer.url, {}, b"", 30) for peer in (busy, idle)))
    assert answers == [Answer(200)] * 2


async def test_stalled_requests_and_names_hold_up_no_others(make_sender, serve):
    async def resolve(host):
        if host == "slow.test":
            await asyncio.Event().wait()
        return ["127.0.0.1"]

    sender = await make_sender(resolve)
    slow, healthy = await serve(stall), await serve()
    urls = [slow.url, f"http://slow.test:{slow.port}/"] * 150
    stalled = [asyncio.create_task(sender.post(url, {}, b"", 100)) for url in urls]
    await until(lambda: len(slow.requests) == 150)

    assert await sender.post(f"http://healthy.test:{healthy.port}/", {}, b"", 30) == Answer(200)

    assert all(task.cancel() for task in stalled)
    await asyncio.wait(stalled)


async def test_a_refusing_address_falls_over_to_the_next(make_sender, serve):
    peer = await serve()
    sender = await make_sender(resolve_to("::1", "127.0.0.2", "127.0.0.1"))
    assert await sender.post(f"http://hooks.test:{peer.port}/", {}, b"", 30) == Answer(200)


async def test_a_silent_address_falls_over_to_the_next(make_sender, serve, monkeypatch):
    monkeypatch.setattr(pool, "FALLBACK_SECONDS", 0.05)
    peer = await serve()
    sender = await make_sender(resolve_to("127.0.0.2", "127.0.0.1"))
    silent = ("127.0.0.2", peer.port)
    # A listener with a full queue ignores new connections.
    with socket.create_server(silent, backlog=0), socket.create_connection(silent):
        assert await sender.post(f"http://hooks.test:{peer.port}/", {}, b"", 30) == Answer(200)


async def test_a_connection_that_is_never_accepted_is_a_timeout(sender):
    with (
        socket.create_server(("127.0.0.1", 0), backlog=0) as full,
        socket.create_connection(full.getsockname()),
    ):
        url = f"http://127.0.0.1:{full.getsockname()[1]}/"
        assert await sender.post(url, {}, b"", 0.05) == Answer(None, "timeout")


async def test_a_kept_connection_is_left_when_its_name_moves(make_sender, serve, monkeypatch):
    monkeypatch.setattr(resolving, "CACHE_SECONDS", 0)
    old = await serve(answer(200))
    await serve(answer(202), host="127.0.0.2", port=old.port)
    addresses = iter(["127.0.0.1", "127.0.0.2"])

    async def resolve(host):
        return [next(addresses)]

    sender = await make_sender(resolve)
    url = f"http://hooks.test:{old.port}/"
    assert [(await sender.post(url, {}, b"", 30)).status for _ in range(2)] == [200, 202]


async def test_loopback_is_not_dialled_unless_allowed(make_sender, serve):
    peer = await serve()
    sender = await make_sender(allow_targets=())
    for url in (peer.url, f"https://hooks.test:{peer.port}/"):
        assert await sender.post(url, {}, b"", 30) == Answer(None, "invalid_url")
    assert peer.connections == 0


async def test_the_echo_sink_is_reached_on_loopback(make_sender, serve):
    peer = await serve()
    own = f"http://127.0.0.1:{peer.port}"
    sender = await make_sender(allow_targets=(), public_url=own)
    assert await sender.post(f"{own}/api/events/echo", {}, b"", 30) == Answer(200)
    assert await sender.post(f"{own}/api/events", {}, b"", 30) == Answer(None, "invalid_url")


async def test_the_least_recently_used_connection_is_closed_past_the_idle_limit(make_sender, serve):
    sender = await make_sender(max_idle=2)
    first, second, third = [await serve() for _ in range(3)]
    for peer in (first, second, first, third, first, third):
        assert await sender.post(peer.url, {}, b"", 30) == Answer(200)
    await until(lambda: not second.open)
    assert (first.connections, third.connections) == (1, 1)


async def test_the_idle_limit_is_a_quarter_of_the_open_file_limit(make_sender, serve):
    together = asyncio.Barrier(5)

    async def answer_together(reader, writer):
        await together.wait()
        writer.write(answer())

    with mock.patch.object(opening.resource, "getrlimit", return_value=(8, 1000)):
        sender = await make_sender()
    peer = await serve(answer_together)
    for _ in range(2):
        answers = await asyncio.gather(*(sender.post(peer.url, {}, b"", 30) for _ in range(5)))
        assert answers == [Answer(200)] * 5
    assert peer.connections == 5 + 3
