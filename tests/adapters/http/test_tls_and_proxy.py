import asyncio
import base64
import ssl
import sys
from contextlib import suppress

import pytest
import trustme

from rowcast.adapters.http import open_sender
from rowcast.core.errors import InvalidInput
from rowcast.core.settings import Settings
from rowcast.core.webhooks.answers import Answer
from tests.adapters.http.peers import answer, resolve_to

pytestmark = pytest.mark.anyio


@pytest.fixture(scope="module")
def ca():
    return trustme.CA()


@pytest.fixture
def ca_file(ca, tmp_path):
    """A bundle as people save them: a byte order mark, a comment, CRLF, and our CA not the first."""
    text = "\ufeff# Société\n".encode() + trustme.CA().cert_pem.bytes() + ca.cert_pem.bytes()
    (tmp_path / "ca.pem").write_bytes(text.replace(b"\n", b"\r\n"))
    return str(tmp_path / "ca.pem")


def certified(ca, name):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    ca.issue_cert(name).configure_cert(context)
    return context


async def no_outside_names(host):
    raise OSError


def tunnel_to(peer):
    async def copy(reader, writer):
        with suppress(OSError):
            while (data := await reader.read(65536)) and not writer.is_closing():
                writer.write(data)
        writer.close()

    async def step(reader, writer):
        from_peer, to_peer = await asyncio.open_connection("127.0.0.1", peer.port)
        writer.write(b"HTTP/1.1 200 Connected\r\n\r\n")
        await asyncio.gather(copy(reader, to_peer), copy(from_peer, writer))

    return step


async def test_a_certificate_serves_only_its_own_name(make_sender, serve, ca, ca_file):
    peer = await serve(answer(200, b"ok"), tls=certified(ca, "one.test"))
    sender = await make_sender(ca_file=ca_file)
    assert await sender.post(f"https://one.test:{peer.port}/", {}, b"", 30) == Answer(200, None, b"ok")
    # The first name's connection to this address is still open.
    assert await sender.post(f"https://two.test:{peer.port}/", {}, b"", 30) == Answer(None, "network")
    assert len(peer.requests) == 1


async def test_an_unknown_authority_is_a_network_error(sender, serve, ca):
    peer = await serve(tls=certified(ca, "one.test"))
    assert await sender.post(f"https://one.test:{peer.port}/", {}, b"", 30) == Answer(None, "network")
    assert not peer.requests


@pytest.mark.parametrize("scheme", ["http", "https"])
async def test_outside_requests_share_a_tunnel_through_the_proxy(make_sender, serve, ca, ca_file, scheme):
    if (
        scheme == "https"
        and sys.version_info < (3, 11, 8)
        and "uvloop" not in repr(asyncio.get_running_loop())
    ):
        pytest.skip("this asyncio mishandles a failed TLS handshake inside TLS")
    peer = await serve(tls=certified(ca, "one.test"))
    proxy = await serve(tunnel_to(peer), tls=certified(ca, "127.0.0.1") if scheme == "https" else None)
    proxy_url = f"{scheme}://ada:p%40ss@127.0.0.1:{proxy.port}"
    sender = await make_sender(no_outside_names, allow_targets=(), outbound_proxy=proxy_url, ca_file=ca_file)

    for _ in range(2):
        assert await sender.post("https://one.test/hook", {}, b"", 30) == Answer(200)
    assert await sender.post("https://two.test/hook", {}, b"", 30) == Answer(None, "network")

    assert proxy.requests[0].line == "CONNECT one.test:443 HTTP/1.1"
    assert (
        proxy.requests[0].headers["proxy-authorization"] == "Basic " + base64.b64encode(b"ada:p@ss").decode()
    )
    assert ["proxy-authorization" in request.headers for request in peer.requests] == [False, False]


async def test_a_refusing_proxy_is_a_network_error(make_sender, serve):
    proxy = await serve(answer(407))
    proxy_url = f"http://127.0.0.1:{proxy.port}"
    sender = await make_sender(no_outside_names, allow_targets=(), outbound_proxy=proxy_url)
    assert await sender.post("https://one.test/hook", {}, b"", 30) == Answer(None, "network")
    assert len(proxy.requests) == 1


async def test_internal_receivers_are_dialled_without_the_proxy(make_sender, serve):
    proxy, peer = await serve(), await serve()
    sender = await make_sender(outbound_proxy=f"http://127.0.0.1:{proxy.port}")
    assert await sender.post(f"http://billing.test:{peer.port}/", {}, b"", 30) == Answer(200)
    assert proxy.connections == 0


async def refusal(**settings):
    with pytest.raises(InvalidInput) as refused:
        async with open_sender(Settings(**settings), resolve_to()):
            pass
    return refused.value.message


async def test_an_unusable_ca_file_is_named(tmp_path):
    path = tmp_path / "ca.pem"
    assert (
        await refusal(ca_file=str(path))
        == f"ROWCAST_CA_FILE: {path} can't be read: No such file or directory"
    )
    for text in ("", "hello", "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----"):
        path.write_text(text)
        assert "is not a file of PEM certificates" in await refusal(ca_file=str(path))


async def test_an_unusable_proxy_is_named_without_its_password():
    for proxy in ("proxy.test:3128", "socks5://ada:hush@proxy.test", "http://ada:hush@proxy.test:port"):
        message = await refusal(outbound_proxy=proxy)
        assert message.startswith("ROWCAST_OUTBOUND_PROXY must look like")
        assert "hush" not in message


async def test_the_native_sender_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "httptools", None)
    assert "pip install '.[fast]'" in await refusal(sender="native")
