"""What a worker needs to know of a subscriber in order to send its requests."""

from typing import Literal

import msgspec

from rowcast.core import exact_json
from rowcast.core.delivery.subscribers import Subscriber
from rowcast.core.webhooks.oauth import OAuthClient
from rowcast.core.webhooks.request_rules import ContentType, RequestRule
from rowcast.core.webhooks.tls import ClientCertificate

EnvelopeFormat = Literal["cloudevents", "changes"]
WebhookKind = Literal["webhook", "agent"]


class SigningSubscriber(Subscriber, frozen=True):
    """Its secrets are as they are stored. `Credentials` decrypts them."""

    secret: str
    # Those that still sign after a rotation, newest first.
    replaced_secrets: list[str]


class WebhookSubscriber(SigningSubscriber, frozen=True):
    kind: WebhookKind
    url: str
    bearer: str | None
    format: EnvelopeFormat
    headers: dict[str, str]
    named_secrets: dict[str, str]
    keep_responses: bool
    # Left undecoded, so that no number in a body passes through a float.
    requests: msgspec.Raw
    content_type: ContentType
    oauth2: OAuthClient | None
    client_certificate: ClientCertificate | None
    ca_certificate: str | None

    @property
    def rules(self) -> list[RequestRule]:
        return msgspec.convert(exact_json.decode(self.requests) or [], list[RequestRule])
