"""The two options that make a change safe to send: `if_match` and `idempotency_key`.

An operation offers one by having a keyword argument of that name. REST then reads it from a header, and MCP
from an argument.
"""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from rowcast.api.operations.base import idempotency
from rowcast.api.operations.base.idempotency import IdempotencyKey


@dataclass(frozen=True)
class Safeguard:
    keyword: str
    header: str
    argument: str
    description: str


IF_MATCH = Safeguard(
    "if_match",
    "If-Match",
    "etag",
    "The ETag that you read. If the object has been edited since, this is refused and changes nothing.",
)
IDEMPOTENCY_KEY = Safeguard(
    "idempotency_key",
    idempotency.HEADER,
    "idempotencyKey",
    "Any unique text, such as a UUID. Repeating the request with it within 24 hours adds no second object.",
)


def safeguards_of(operation: Callable[..., Any]) -> tuple[Safeguard, ...]:
    parameters = inspect.signature(operation).parameters
    return tuple(each for each in (IF_MATCH, IDEMPOTENCY_KEY) if each.keyword in parameters)


def as_keywords(given: Mapping[Safeguard, str], route: str, body: Mapping[str, Any]) -> dict[str, Any]:
    """The keyword arguments for the operation, from the text that a face received for each safeguard."""
    keywords: dict[str, Any] = {}
    if IF_MATCH in given:
        keywords[IF_MATCH.keyword] = given[IF_MATCH]
    # An empty key is a script's unset variable, and must not make unrelated requests count as repeats.
    if given.get(IDEMPOTENCY_KEY):
        keywords[IDEMPOTENCY_KEY.keyword] = IdempotencyKey(given[IDEMPOTENCY_KEY], route, body)
    return keywords
