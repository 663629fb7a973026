"""Endpoints that fail at random in the ways that real ones do, and keep a note of every request.

They share a process with the writers, and a full run sends them some 350,000 requests. So they parse and
verify requests themselves, which costs far less than streams and the Standard Webhooks library do.
"""

import asyncio
import base64
import contextlib
import hmac
import itertools
import random
import re
import select
import sys
import time

import msgspec

from tests.chaos.checker import Change, Request

TIMEOUT_SECONDS = 2
KEY = b"chaos!" * 4
SECRET = "whsec_" + base64.b64encode(KEY).decode()
HEADER = re.compile(r"\r\n(content-length|user-agent|webhook-\w+): ([^\r]*)", re.IGNORECASE)
# (weight, whether the event is taken, seconds before answering, the answer's head or None to hang up)
BEHAVIOURS = (
    (9500, True, 0, "204 No Content"),
    (100, True, 0.05, "200 OK"),
    (200, False, 0, "500 Internal Server Error"),
    (100, False, 0, "400 Bad Request"),
    (1, False, 0, "429 Too Many Requests\r\nretry-after: 1"),
    (50, False, 0, None),
    # The sender can't know that these two were taken, and has to repeat them.
    (45, True, 0, None),
    (4, True, TIMEOUT_SECONDS + 0.5, "200 OK"),
)
SUMMED_WEIGHTS = list(itertools.accumulate(behaviour[0] for behaviour in BEHAVIOURS))


class FlakyReceiver:
    def __init__(self, seed, answer_seconds):
        self._answer_seconds = answer_seconds
        self._chance = random.Random(seed)
        self.connections = set()
        self.requests = []
        self.accepted = set()

    @contextlib.asynccontextmanager
    async def listening(self):
        """Gives the subscription's target."""
        loop = asyncio.get_running_loop()
        server = await loop.create_server(lambda: _Connection(self), "127.0.0.1", 0, backlog=1024)
        try:
            yield {"url": f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/", "secret": SECRET}
        finally:
            server.close()
            for connection in list(self.connections):
                connection.answer(None)

    def take(self, connection, headers, body):
        ((_, accepted, delay, head),) = self._chance.choices(BEHAVIOURS, cum_weights=SUMMED_WEIGHTS)
        # On a busy machine a request can lie unread until it has timed out, been repeated and been followed
        # by the next. Taking it then would be the receiver's disorder, and not the sender's.
        notes = _read_request(headers, body, accepted and not connection.has_hung_up())
        place = len(self.requests)
        self.requests += notes
        self.accepted.update(note.change for note in notes if note.accepted)
        if delay := max(delay, self._answer_seconds):
            asyncio.get_running_loop().call_later(delay, self._answer_late, connection, head, place)
        else:
            connection.answer(head)

    def _answer_late(self, connection, head, place):
        if not connection.has_hung_up():
            self.requests[place] = self.requests[place]._replace(answered_at=time.monotonic())
        connection.answer(head)


class _Connection(asyncio.Protocol):
    def __init__(self, receiver):
        self._receiver = receiver
        self._received = b""
        self._poll = select.poll()

    def connection_made(self, transport):
        self._transport = transport
        self._poll.register(transport.get_extra_info("socket").fileno(), select.POLLIN)
        self._receiver.connections.add(self)

    def connection_lost(self, _error):
        self._receiver.connections.discard(self)

    def data_received(self, data):
        self._received += data
        head, is_whole, body = self._received.partition(b"\r\n\r\n")
        if is_whole:
            headers = {name.lower(): value for name, value in HEADER.findall(head.decode())}
            if len(body) >= int(headers["content-length"]):
                self._received = b""
                self._receiver.take(self, headers, body)

    def has_hung_up(self):
        """Asks the kernel, as the event loop may be behind. A waiting sender writes nothing more."""
        return self._transport.is_closing() or bool(self._poll.poll(0))

    def answer(self, head):
        if head is None:
            self._transport.close()
        elif not self._transport.is_closing():
            self._transport.write(f"HTTP/1.1 {head}\r\ncontent-length: 0\r\n\r\n".encode())


def _read_request(headers, body, accepted):
    """Gives a note for each of its events."""
    payload = msgspec.json.decode(body)
    batch = tuple(event["id"] for event in payload) if isinstance(payload, list) else ()
    signed, worker, at = _is_signed(headers, body), sys.intern(headers["user-agent"]), time.monotonic()
    return [
        Request(
            change_of(event),
            headers["webhook-id"],
            event["id"],
            accepted,
            signed,
            at,
            None,
            worker,
            batch=batch,
            previous_write_id=event["data"].get("previous", {}).get("write_id"),
        )
        for event in (payload if batch else [payload])
    ]


def change_of(event):
    row, store = event["data"]["object"], sys.intern(event["data"]["store"]["id"])
    verb = sys.intern(event["type"].removeprefix("account."))
    return Change(verb, store, row["id"], row["amount"], row["write_id"])


def _is_signed(headers, body):
    sent_at = headers["webhook-timestamp"]
    digest = hmac.digest(KEY, f"{headers['webhook-id']}.{sent_at}.".encode() + body, "sha256")
    is_recent = abs(time.time() - int(sent_at)) < 300
    return is_recent and f"v1,{base64.b64encode(digest).decode()}" in headers["webhook-signature"].split()
