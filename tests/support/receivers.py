"""Webhook receivers on real loopback sockets."""

import json
import threading
import time
from dataclasses import dataclass
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support.waiting import wait_for


@dataclass
class Received:
    path: str
    headers: dict  # with lower-case names
    body: bytes
    at: float  # time.time()
    method: str = "POST"
    client_certificate: dict | None = None

    def json(self):
        return json.loads(self.body, parse_float=Decimal)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1

    def do_POST(self):
        headers = {name.lower(): value for name, value in self.headers.items()}
        length = int(headers["content-length"])
        request = Received(self.path, headers, self.rfile.read(length), time.time(), self.command)
        if len(request.body) < length:
            return
        if hasattr(self.connection, "getpeercert"):
            request.client_certificate = self.connection.getpeercert()
        self.server.requests.append(request)
        answer = self.server.respond(request)
        status, answer_headers, body = (answer, {}, b"") if isinstance(answer, int) else answer
        self.send_response(status)
        for name, value in {"content-length": len(body), **answer_headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    do_PUT = do_PATCH = do_DELETE = do_POST

    def log_message(self, *_):
        pass


class Receiver(ThreadingHTTPServer):
    """`respond(request)` gives a status, or (status, headers, body). It may block, and may be replaced."""

    request_queue_size = 1024

    def __init__(self, respond, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            # The handshake is left to each connection's thread, so that a stalled one blocks no other.
            self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        self.respond = respond
        self.requests = []
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}/hook"

    def wait_for(self, count, timeout=30):
        wait_for(lambda: len(self.requests) >= count, timeout)
        return list(self.requests)

    def handle_error(self, request, client_address):
        """Senders hang up on purpose in many tests."""


@pytest.fixture
def make_receiver():
    """Give `tls`, a server's SSLContext, for a receiver that speaks HTTPS."""
    receivers = []

    def make(respond=lambda request: 200, tls=None):
        receivers.append(Receiver(respond, tls))
        threading.Thread(target=receivers[-1].serve_forever, args=(0.02,), daemon=True).start()
        return receivers[-1]

    yield make
    for receiver in receivers:
        receiver.shutdown()
        receiver.server_close()


@pytest.fixture
def receiver(make_receiver):
    return make_receiver()
