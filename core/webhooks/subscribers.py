"""What a worker needs to know of a subscriber in order to send its requests."""

from typing import Literal

from rowcast.core.delivery.subscribers import Subscriber

EnvelopeFormat = Literal["cloudevents", "changes"]
WebhookKind = Literal["webhook", "agent"]


class SigningSubscriber(Subscriber, frozen=True):
    secret: str
    # Set for as long as it still signs after a rotation.
    previous_secret: str | None

    @property
    def signing_secrets(self) -> list[str]:
        return [self.secret, self.previous_secret] if self.previous_secret else [self.secret]


class WebhookSubscriber(SigningSubscriber, frozen=True):
    kind: WebhookKind
    url: str
    bearer: str | None
    format: EnvelopeFormat
    headers: dict[str, str]
    named_secrets: dict[str, str]
