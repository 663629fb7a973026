"""Endpoints that fail at random in the ways that real ones do, and keep a note of every request."""

import asyncio
import contextlib
import json
import random
import time

from standardwebhooks import Webhook, WebhookVerificationError

from tests.chaos.checker import Change, Request

TIMEOUT_SECONDS = 2
SECRET = "whsec_" + "Y2hhb3Mh" * 4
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
WEIGHTS = [behaviour[0] for behaviour in BEHAVIOURS]


class FlakyReceiver:
    def __init__(self, seed):
        self._chance = random.Random(seed)
        self._webhook = Webhook(SECRET)
        self.requests = []

    @contextlib.asynccontextmanager
    async def listening(self):
        """Gives the URL."""
        server = await asyncio.start_server(self._serve, "127.0.0.1", 0, backlog=1024)
        with contextlib.closing(server):
            yield f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/"

    async def _serve(self, reader, writer):
        # Python 3.11 logs a traceback for each connection that is cancelled as the run ends.
        endings = (asyncio.IncompleteReadError, ConnectionError, asyncio.CancelledError)
        with contextlib.closing(writer), contextlib.suppress(*endings):
            while True:
                lines = (await reader.readuntil(b"\r\n\r\n")).decode().splitlines()[1:-1]
                headers = {name.lower(): value for name, value in (line.split(": ", 1) for line in lines)}
                body = await reader.readexactly(int(headers["content-length"]))
                ((_, accepted, delay, head),) = self._chance.choices(BEHAVIOURS, WEIGHTS)
                self._note(headers, body, accepted)
                if delay:
                    await asyncio.sleep(delay)
                if head is None or writer.is_closing():
                    return
                writer.write(f"HTTP/1.1 {head}\r\ncontent-length: 0\r\n\r\n".encode())

    def _note(self, headers, body, accepted):
        try:
            event, signed = self._webhook.verify(body, headers), True
        except WebhookVerificationError:
            event, signed = json.loads(body), False
        row, store = event["data"]["object"], event["data"]["store"]["id"]
        verb = event["type"].removeprefix("account.")
        change = Change(verb, store, row["id"], row["amount"], row["write_id"])
        self.requests.append(
            Request(change, headers["webhook-id"], event["id"], accepted, signed, time.monotonic())
        )
