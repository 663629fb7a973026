"""What a preview takes and gives. The Python client imports these, so they need no database."""

from collections.abc import Mapping
from typing import Annotated, Any

from msgspec import Meta

from rowcast.api.operations.base.inputs import Input, Output, parse, without_read_only
from rowcast.api.operations.subscriptions.shapes import NewSubscription, Subscription
from rowcast.core.webhooks.kept_answers import HIDDEN
from rowcast.core.webhooks.request_rules import Method


class PreviewQuery(Input):
    subscription: Annotated[
        NewSubscription | str, Meta(description="A subscription's settings, or the id of a saved one.")
    ]
    event_id: str

    @classmethod
    def normalize(cls, given: Mapping[str, Any]) -> Mapping[str, Any]:
        """Takes a subscription as it was read: with its read-only fields, and without its credentials."""
        if not isinstance(draft := given.get("subscription"), Mapping):
            return given
        draft = dict(NewSubscription.normalize(without_read_only(draft, NewSubscription, Subscription)))
        if isinstance(target := draft.get("target"), dict):
            # A certificate changes nothing in a request.
            target.pop("clientCertificate", None)
            if isinstance(target.get("oauth2"), Mapping):
                target["oauth2"] = {**target["oauth2"], "clientSecret": HIDDEN}
        # Parsed by itself first, so that an error names its field as creating the subscription would.
        parse(NewSubscription, draft)
        return {**given, "subscription": draft}


class RequestPreview(Output):
    method: Method
    url: Annotated[str, Meta(description="A named secret stays as `{{secrets.NAME}}`.")]
    headers: Annotated[
        dict[str, str], Meta(description="Signatures, tokens and its own headers' values are `[redacted]`.")
    ]
    body: Annotated[str, Meta(description="The exact text that would be sent.")]
