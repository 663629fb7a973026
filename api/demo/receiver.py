"""The other end of the demo's webhooks. It verifies each, and then answers as its path says."""

import random
import secrets
from typing import Any

from litestar import Litestar, Request, Response, post

from rowcast.api.verification import verify
from rowcast.core.webhooks.signing import VerificationError


class Receiver:
    def __init__(self) -> None:
        self.secret = secrets.token_hex(32)
        self.verified = 0
        self.forged = 0
        self.delivered_orders: set[int] = set()
        self.merchants_paid_orders: set[str] = set()

    def create_app(self) -> Litestar:
        @post("/{behavior:str}")
        async def receive(behavior: str, request: Request[Any, Any, Any]) -> Response[str]:
            try:
                payload = verify(await request.body(), request.headers, self.secret)
            except VerificationError:
                self.forged += 1
                return Response("", status_code=401)
            self.verified += 1
            if isinstance(payload, dict) and payload["type"] == "order.delivered":
                self.delivered_orders.add(payload["data"]["object"]["id"])
            if isinstance(payload, dict) and (behavior, payload["type"]) == ("merchant", "order.paid"):
                self.merchants_paid_orders.add(payload["data"]["object"]["number"])
            statuses = {"flaky": random.choice([200, 200, 503]), "dead": 500, "gone": 410}
            status = statuses.get(behavior, 200)
            return Response("Try again later." if status == 503 else "", status_code=status)

        return Litestar([receive], openapi_config=None, logging_config=None)
