import asyncio
import json
import socket
from datetime import UTC, datetime, timedelta
from urllib.parse import urlsplit

import pytest
from standardwebhooks import Webhook

from tests.chaos.checker import Change
from tests.chaos.receivers import SECRET, FlakyReceiver

ROW = {"id": 1, "amount": 700, "write_id": 2}
BODY = json.dumps({"id": "e", "type": "account.created", "data": {"object": ROW, "store": {"id": "north"}}})


def receive(secret=SECRET, age=timedelta(), hang_up=False):
    """Gives a receiver's note of one request, which is sent whole before the receiver gets to read it."""
    sent_at = datetime.now(UTC) - age
    request = (
        f"POST / HTTP/1.1\r\nContent-Length: {len(BODY)}\r\nUser-Agent: test\r\nwebhook-id: d\r\n"
        f"webhook-timestamp: {int(sent_at.timestamp())}\r\n"
        f"webhook-signature: {Webhook(secret).sign('d', sent_at, BODY)}\r\n\r\n{BODY}"
    )

    async def send():
        # With this seed the first request is answered with 204.
        receiver = FlakyReceiver(seed=1, answer_seconds=0)
        async with receiver.listening() as target, asyncio.timeout(30):
            with socket.create_connection(("127.0.0.1", urlsplit(target["url"]).port)) as sender:
                sender.sendall(request.encode())
                if hang_up:
                    sender.close()
                while not receiver.requests:  # noqa: ASYNC110
                    await asyncio.sleep(0.005)
        return receiver.requests[0]

    return asyncio.run(send())


def test_a_request_is_noted_with_its_change_and_ids():
    assert receive()[:5] == (Change("created", "north", 1, 700, 2), "d", "e", True, True)


@pytest.mark.parametrize("fault", [{"secret": "whsec_b3RoZXIh"}, {"age": timedelta(hours=1)}])
def test_a_wrong_or_old_signature_is_noticed(fault):
    assert not receive(**fault).signed


def test_a_request_whose_sender_gave_up_before_it_was_read_is_not_taken():
    assert not receive(hang_up=True).accepted
