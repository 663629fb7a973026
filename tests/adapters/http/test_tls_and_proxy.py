import asyncio
import base64
import socket
import ssl
import sys
from contextlib import suppress
from datetime import UTC, datetime

import pytest
import trustme
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization

from rowcast.adapters.http import open_sender
from rowcast.adapters.http.failures import REFUSED
from rowcast.adapters.http.opening import read_certificates
from rowcast.adapters.http.tls_contexts import TlsContexts
from rowcast.core.errors import InvalidInput
from rowcast.core.settings import Settings
from rowcast.core.webhooks.answers import Answer
from tests.adapters.http.peers import answer, network_error, resolve_to

pytestmark = pytest.mark.anyio

WRONG_NAME = network_error("The certificate was not accepted: Hostname mismatch.")


@pytest.fixture(scope="module")
def ca():
    return trustme.CA()


@pytest.fixture
def ca_file(ca, tmp_path):
    """A bundle as people save them: a byte order mark, a comment, CRLF, and our CA not the first."""
    text = "\ufeff# Société\n".encode() + trustme.CA().cert_pem.bytes() + ca.cert_pem.bytes()
    (tmp_path / "ca.pem").write_bytes(text.replace(b"\n", b"\r\n"))
    return str(tmp_path / "ca.pem")


def certified(ca, name, **options):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    ca.issue_cert(name, **options).configure_cert(context)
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
    assert await sender.post(f"https://two.test:{peer.port}/", {}, b"", 30) == WRONG_NAME
    assert len(peer.requests) == 1


async def test_an_unknown_authority_is_a_network_error(sender, serve, ca):
    peer = await serve(tls=certified(ca, "one.test"))
    assert await sender.post(f"https://one.test:{peer.port}/", {}, b"", 30) == network_error(
        "The certificate was not accepted: unable to get local issuer certificate."
    )
    assert not peer.requests


async def test_an_expired_certificate_is_named_beside_another_address_s_failure(
    make_sender, serve, ca, ca_file
):
    peer = await serve(tls=certified(ca, "one.test", not_after=datetime(2020, 1, 1, tzinfo=UTC)))
    sender = await make_sender(resolve_to("127.0.0.1", "127.0.0.2"), ca_file=ca_file)
    assert await sender.post(f"https://one.test:{peer.port}/", {}, b"", 30) == network_error(
        f"The certificate was not accepted: certificate has expired. {REFUSED}"
    )


async def test_a_port_that_speaks_plain_http_is_named(sender):
    async def refuse(reader, writer):
        await reader.read(4096)
        writer.write(answer(400))
        writer.close()

    async with await asyncio.start_server(refuse, "127.0.0.1", 0) as server:
        result = await sender.post(f"https://one.test:{server.sockets[0].getsockname()[1]}/", {}, b"", 30)
    assert result.detail.startswith("The TLS handshake failed: ")


def without_key_usage(ca):
    """The same authority as `openssl req -x509` would have made it."""
    old = x509.load_pem_x509_certificate(ca.cert_pem.bytes())
    extensions = [
        each for each in old.extensions if not isinstance(each.value, x509.KeyUsage | x509.BasicConstraints)
    ]
    builder = x509.CertificateBuilder(
        old.issuer,
        old.subject,
        old.public_key(),
        1,
        old.not_valid_before_utc.replace(tzinfo=None),
        old.not_valid_after_utc.replace(tzinfo=None),
        extensions,
    )
    key = serialization.load_pem_private_key(ca.private_key_pem.bytes(), None)
    builder = builder.add_extension(x509.BasicConstraints(ca=True, path_length=None), critical=True)
    return builder.sign(key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM)


async def test_an_authority_that_fails_the_strict_checks_is_named(make_sender, serve, ca, tmp_path):
    path = tmp_path / "ca.pem"
    path.write_bytes(without_key_usage(ca))
    sender = await make_sender(ca_file=str(path))
    if sys.version_info < (3, 13):
        # Python turns these checks on by itself from 3.13. The context is cached for this file alone.
        TlsContexts(read_certificates(str(path))).usual.verify_flags |= ssl.VERIFY_X509_STRICT
    peer = await serve(tls=certified(ca, "one.test"))
    assert await sender.post(f"https://one.test:{peer.port}/", {}, b"", 30) == network_error(
        "The certificate was not accepted: CA cert does not include key usage extension."
    )


@pytest.mark.parametrize("kind", ["httpx", "native"])
@pytest.mark.parametrize("reason", ["shutdown", "idle limit", "asked to close"])
async def test_a_tls_connection_ends_with_close_notify(ca, ca_file, kind, reason):
    def serve_one():
        """Without close_notify, the last read raises SSLEOFError."""
        context = certified(ca, "127.0.0.1")
        context.options &= ~ssl.OP_IGNORE_UNEXPECTED_EOF
        with context.wrap_socket(listener.accept()[0], server_side=True, suppress_ragged_eofs=False) as tls:
            tls.settimeout(30)
            assert tls.recv(4096).startswith(b"POST")
            tls.sendall(answer(connection="close" if reason == "asked to close" else "keep-alive"))
            return tls.recv(1)

    settings = Settings(sender=kind, allow_targets=("127.0.0.1",), ca_file=ca_file)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        last_read = asyncio.create_task(asyncio.to_thread(serve_one))
        async with open_sender(settings, max_idle=0 if reason == "idle limit" else 1) as sender:
            url = f"https://127.0.0.1:{listener.getsockname()[1]}/"
            assert await sender.post(url, {}, b"", 30) == Answer(200)
            if reason != "shutdown":
                await last_read
        assert await last_read == b""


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
    assert await sender.post("https://two.test/hook", {}, b"", 30) == WRONG_NAME

    assert proxy.requests[0].line == "CONNECT one.test:443 HTTP/1.1"
    assert (
        proxy.requests[0].headers["proxy-authorization"] == "Basic " + base64.b64encode(b"ada:p@ss").decode()
    )
    assert ["proxy-authorization" in request.headers for request in peer.requests] == [False, False]


async def test_a_refusing_proxy_is_a_network_error(make_sender, serve):
    proxy = await serve(answer(407))
    proxy_url = f"http://127.0.0.1:{proxy.port}"
    sender = await make_sender(no_outside_names, allow_targets=(), outbound_proxy=proxy_url)
    assert await sender.post("https://one.test/hook", {}, b"", 30) == network_error(
        "The proxy refused the tunnel with status 407."
    )
    assert len(proxy.requests) == 1
    await proxy.stop()
    assert await sender.post("https://one.test/hook", {}, b"", 30) == network_error(
        f"The proxy could not be used. {REFUSED}"
    )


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
