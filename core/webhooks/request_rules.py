"""The entries of a subscription's `requests`. `core/shaping/` turns them into requests."""

import re
from collections.abc import Iterable
from typing import Annotated, Any, Literal
from urllib.parse import quote, unquote

import msgspec
from msgspec import UNSET, Meta

from rowcast.core.webhooks.request_headers import SECRET_REFERENCE

Method = Literal["POST", "PUT", "PATCH", "DELETE"]
ContentType = Literal["application/json", "application/cloudevents+json"]
# The error of a delivery whose request could not be made from its event.
TEMPLATE_ERROR = "template"


class RequestRule(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Shapes the requests for the events that `topics` fit, or without `topics` for all."""

    topics: list[str] | msgspec.UnsetType = UNSET
    method: Method = "POST"
    path: (
        Annotated[
            str,
            Meta(
                max_length=2000,
                description="Added to the URL's path, and may end in a query. "
                "It may hold paths such as `{{resourceId}}`, and `{{secrets.NAME}}`.",
            ),
        ]
        | msgspec.UnsetType
    ) = UNSET
    body: Annotated[
        Any,
        Meta(
            description="JSON whose strings may hold `{{data.name}}`, or be `{{data.total | json}}`. "
            "Left out, it is the envelope, or nothing for DELETE."
        ),
    ] = UNSET


def path_secret_names(rules: Iterable[RequestRule] | None) -> set[str]:
    return {name for rule in rules or () for name in SECRET_REFERENCE.findall(rule.path or "")}


def path_secret_forms(secret: str) -> list[str]:
    """The ways in which an answer may quote a secret from the path: whole or in parts, encoded or not."""
    parts = [secret, *re.split(r"[/?&=]", secret)]
    return [form for part in parts for form in (part, quote(part), unquote(part))]
