"""What both senders promise about one request and its answer."""

import asyncio
import gzip
import logging

import pytest

from rowcast.adapters.http.failures import DROPPED, NOT_HTTP, REFUSED
from rowcast.core.webhooks.answers import Answer
from tests.adapters.http.peers import answer, hang_up, network_error, stall, until

pytestmark = pytest.mark.anyio


async def test_the_request_arrives_as_given(sender, serve):
    peer = await serve(answer(201, b"thanks"))
    body = "Zoë 日本".encode() * 50_000
    url = f"http://Hooks.Test.:{peer.port}/a/../b c/é%2F?q=é&r='%20#part"

    assert await sender.post(url, {"User-Agent": "Rowcast/1"}, body, 30) == Answer(201, None, b"thanks")

    [request] = peer.requests
    assert request.line == "POST /b%20c/%C3%A9%2F?q=%C3%A9&r=%27%20 HTTP/1.1"
    assert request.headers["host"] == f"hooks.test:{peer.port}"
    assert request.headers["user-agent"] == "Rowcast/1"
    assert request.body == body


async def test_each_answer_gets_its_error(sender, serve):
    cases = {
        answer(204): Answer(204),
        answer(299): Answer(299),
        b"HTTP/1.1 103 Early Hints\r\n\r\n" + answer(200, b"ok"): Answer(200, None, b"ok"),
        b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n0\r\n\r\n": Answer(200, None, b"a"),
        b"HTTP/1.0 201\r\nContent-Length: 0\r\n\r\n": Answer(201),
        b"HTTP/1.1 202 Bare line feeds\nContent-Length: 0\n\n": Answer(202),
        b"HTTP/1.1 204 No Content\r\nTransfer-Encoding: chunked\r\n\r\n": Answer(204),
        answer(200, b"0\r\n\r\n", transfer_encoding="chunked"): Answer(200),
        answer(200, Content_Length=0): Answer(200),
        answer(200, folded="a\r\n b"): Answer(200),
        b"HTTP/1.1 101 Go\r\nConnection: upgrade\r\nUpgrade: x\r\n\r\n": network_error(NOT_HTTP),
        b"SSH-2.0\r\n\r\n": network_error(NOT_HTTP),
        answer(304): Answer(304, "redirect"),
        answer(410, b"x" * 5000): Answer(410, "http_410", b"x" * 1024),
        answer(429, Retry_After="120"): Answer(429, "http_429", b"", "120"),
        answer(503, retry_after="später"): Answer(503, "http_503"),
        answer(999, b"\xff\x00"): Answer(999, "http_999", b"\xff\x00"),
    }
    peer = await serve(*cases)
    assert [await sender.post(peer.url, {}, b"", 30) for _ in cases] == list(cases.values())


async def test_odd_answers_give_one_result_from_both_senders(sender, serve):
    def encoded(status, *codings):
        lines = [f"HTTP/1.1 {status} Odd", *(f"Transfer-Encoding: {each}" for each in codings)]
        return "\r\n".join([*lines, "Retry-After: 7", "", "1", "a", "0", "", ""]).encode()

    date = "Fri, 31 Dec 2027 23:59:59 GMT"
    cases = {
        answer(503, b"busy", folded="a\r\n\tb", retry_after=9): Answer(503, "http_503", b"busy", "9"),
        answer(429, retry_after=date.replace(", ", ",\r\n  ")): Answer(429, "http_429", b"", date),
        encoded(200, "Chunked"): Answer(200, None, b"a", "7"),
        encoded(200, "identity"): Answer(200, None, b"", "7"),
        encoded(200, "gzip, chunked"): Answer(200, None, b"", "7"),
        encoded(503, "chunked", "chunked"): Answer(503, "http_503", b"", "7"),
        b"HTTP/1.1 100 Continue\r\n\r\n" + encoded(201, "gzip"): Answer(201, None, b"", "7"),
        answer(200, b"ok", content_length="2, 2"): Answer(200, None, b"ok"),
        answer(200, b"ok", Content_Length=1): Answer(200),
        answer(202, **{"bad name": "x"}): Answer(202),
        b"HTTP/1.1 200 O\x00K\r\nContent-Length: 2\r\n\r\nok": Answer(200),
        b"RTSP/1.0 200 OK\r\nContent-Length: 0\r\n\r\n": network_error(NOT_HTTP),
    }
    peer = await serve(*cases)
    assert [await sender.post(peer.url, {}, b"", 30) for _ in cases] == list(cases.values())
    assert len(peer.requests) == len(cases)


async def test_header_values_stay_text(sender, serve):
    peer = await serve()
    headers = {
        "X-Name": " Zoë 日本 ",
        "X-Lines": "a\r\nX-Injected: 1\x00\n",
        "X-Half": "a\ud800b",
        "X-Empty": "",
        "Bad Name\r\nX-Injected": "1",
        "Host": "other.test",
        "Content-Length": "0",
        "Transfer-Encoding": "chunked",
    }
    assert await sender.post(peer.url, headers, b"body", 30) == Answer(200)

    [request] = peer.requests
    assert request.body == b"body"
    assert request.headers["host"] == f"127.0.0.1:{peer.port}"
    assert {name: value for name, value in request.headers.items() if name.startswith("x-")} == {
        "x-name": "Zoë 日本",
        "x-lines": "a  X-Injected: 1",
        "x-half": "a b",
        "x-empty": "",
    }


async def test_a_redirect_is_not_followed(sender, serve):
    elsewhere = await serve()
    peer = await serve(answer(307, location=elsewhere.url))
    assert await sender.post(peer.url, {}, b"", 30) == Answer(307, "redirect")
    assert elsewhere.connections == 0


async def test_a_cookie_is_not_sent_back(sender, serve):
    peer = await serve(answer(set_cookie="session=1; Path=/"))
    for _ in range(2):
        await sender.post(peer.url, {}, b"", 30)
    assert ["cookie" in request.headers for request in peer.requests] == [False, False]


async def test_a_compressed_body_is_not_unpacked(sender, serve):
    bomb = gzip.compress(bytes(5_000_000))
    peer = await serve(answer(200, bomb, content_encoding="gzip"))
    assert await sender.post(peer.url, {}, b"", 30) == Answer(200, None, bomb[:1024])
    assert "accept-encoding" not in peer.requests[0].headers


@pytest.mark.parametrize(
    ("start", "piece", "expected"),
    [
        (b"HTTP/1.1 200 OK\r\n\r\n", b"x" * 4096, Answer(200, None, b"x" * 1024)),
        (b"HTTP/1.1 200 OK\r\n", b"a: " + b"x" * 4096 + b"\r\n", network_error(NOT_HTTP)),
    ],
    ids=["body", "headers"],
)
async def test_an_endless_answer_is_cut_off(sender, serve, start, piece, expected):
    sent = 0

    async def flood(reader, writer):
        nonlocal sent
        writer.write(start)
        while sent < 64_000_000 and not writer.is_closing():
            writer.write(piece)
            sent += len(piece)
            await writer.drain()
            await asyncio.sleep(0)

    peer = await serve(flood)
    assert await sender.post(peer.url, {}, b"", 30) == expected
    await until(lambda: not peer.open)
    # The kernel's buffers take some that is never read.
    assert sent < 16_000_000


async def test_the_timeout_is_total_and_spares_a_status_that_has_arrived(sender, serve):
    def trickle(start):
        async def step(reader, writer):
            writer.write(start)
            while not writer.is_closing() and not reader.at_eof():
                writer.write(b"x")
                await asyncio.sleep(0.02)

        return step

    steps = [
        stall,
        trickle(b"HTTP/1.1 200 OK\r\nslow: "),
        trickle(answer(200, content_length=9999)),
        answer(200, content_length=9999),
        trickle(answer(500, content_length=9999)),
    ]
    peers = [await serve(step) for step in steps]
    answers = await asyncio.gather(*(sender.post(peer.url, {}, b"", 0.8) for peer in peers))

    assert [(each.status, each.error) for each in answers] == [
        (None, "timeout"),
        (None, "timeout"),
        (200, None),
        (200, None),
        (500, "http_500"),
    ]
    await until(lambda: not any(peer.open for peer in peers))


@pytest.mark.parametrize("start", [answer(200, content_length=100), b"HTTP/1.0 200 OK\r\n\r\n"])
async def test_a_success_stands_when_a_close_ends_its_body(sender, serve, start):
    async def break_off(reader, writer):
        writer.write(start + b"par")
        writer.close()

    peer = await serve(break_off)
    assert await sender.post(peer.url, {}, b"", 30) == Answer(200, None, b"par")


async def test_a_broken_receiver_is_a_network_error(sender, serve, caplog):
    silent, garbled, gone = await serve(hang_up), await serve(b"SSH-2.0\r\n\r\n"), await serve()
    await gone.stop()
    for peer, detail in ((silent, DROPPED), (garbled, NOT_HTTP), (gone, REFUSED)):
        assert await sender.post(peer.url, {}, b"", 30) == network_error(detail)
    assert len(silent.requests) == 1
    assert "unexpected" not in caplog.text


async def test_cancelling_a_request_closes_its_connection(sender, serve):
    peer = await serve(stall)
    request = asyncio.create_task(sender.post(peer.url, {}, b"", 60))
    await until(lambda: peer.requests)
    request.cancel()
    with pytest.raises(asyncio.CancelledError):
        await request
    await until(lambda: not peer.open)


async def test_proxy_variables_are_ignored(make_sender, serve, monkeypatch):
    proxy, peer = await serve(), await serve()
    for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY"):
        monkeypatch.setenv(name, f"http://127.0.0.1:{proxy.port}")
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    sender = await make_sender()
    assert await sender.post(peer.url, {}, b"", 30) == Answer(200)
    assert (proxy.connections, peer.connections) == (0, 1)


async def test_nothing_about_a_request_is_logged(sender, serve, caplog):
    caplog.set_level(1)
    caplog.set_level(logging.DEBUG, "httpcore")
    peer = await serve(answer(302, b"hush", location="/hush"), hang_up)
    for _ in range(2):
        await sender.post(f"http://hush.test:{peer.port}/hush", {"X-Key": "hush"}, b"hush", 30)
    assert peer.requests
    assert "hush" not in caplog.text
