"""The receiver behind `rowcast listen`: an ASGI application that verifies and prints each delivery."""

import time
from collections.abc import Iterator
from typing import Any

import msgspec
from litestar import Litestar, Request, Response, post
from rich.text import Text

from rowcast.api.cli.event_lines import diff_lines, json_line, type_label
from rowcast.api.cli.output import console, plain, remarks
from rowcast.core import exact_json
from rowcast.core.webhooks import signing

MAX_BODY_BYTES = 1_000_000


class _Content(msgspec.Struct):
    """The `data` of a CloudEvent, or of the changes format."""

    object: dict[str, Any] | None = None
    changed: list[str] = []
    previous: dict[str, Any] | None = None
    after: dict[str, Any] | None = None
    changes: list[str] = []
    before: dict[str, Any] | None = None


class _Envelope(msgspec.Struct):
    type: str
    data: _Content
    subject: str | None = None
    resource: dict[str, Any] = {}


def create_receiver(secret: str | None, *, as_json: bool) -> Litestar:
    @post(["/", "/{rest:path}"])
    async def receive(request: Request[Any, Any, Any]) -> Response[str]:
        body = await request.body()
        clock = plain(time.strftime("%H:%M:%S"), "dim")
        try:
            if secret:
                signing.verify(body, request.headers, secret, now=time.time())
            lines = list(_describe(body, clock, verified=bool(secret)))
        except signing.VerificationError as error:
            return _refuse(401, error.message, clock)
        except (ValueError, RecursionError, msgspec.DecodeError):
            return _refuse(400, "the body is not a Rowcast delivery", clock)
        for line in [json_line(exact_json.decode(body))] if as_json else lines:
            console.print(line)
        return Response("", status_code=200)

    return Litestar([receive], request_max_body_size=MAX_BODY_BYTES, openapi_config=None, logging_config=None)


def _refuse(status: int, reason: str, clock: Text) -> Response[str]:
    remarks.print(clock, plain(f"refused with {status}: {reason}", "red"))
    return Response(reason, status_code=status, media_type="text/plain")


def _describe(body: bytes, clock: Text, *, verified: bool) -> Iterator[Text]:
    payload = exact_json.decode(body)
    verdict = plain("verified", "green") if verified else plain("not verified", "yellow")
    # An agent target gets a batch.
    for envelope in msgspec.convert(payload if isinstance(payload, list) else [payload], list[_Envelope]):
        content = envelope.data
        subject = plain(envelope.subject or envelope.resource.get("id"))
        yield Text("  ").join([clock, type_label(envelope.type), subject, verdict])
        yield from diff_lines(
            content.object or content.after or content.before or {},
            content.changed or (content.changes if content.before and content.after else []),
            content.previous or content.before or {},
        )
