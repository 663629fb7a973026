"""Sends a subscription's deliveries as signed requests."""

import time

from rowcast.adapters.delivering.services import Services
from rowcast.adapters.targets.credentials import open_credentials
from rowcast.core.delivery.attempts import DueDelivery, Outcome
from rowcast.core.errors import InvalidInput
from rowcast.core.webhooks.answers import NO_SOCKET_SECONDS
from rowcast.core.webhooks.credentials import wait_for_key
from rowcast.core.webhooks.kept_answers import kept_text, quotable_forms
from rowcast.core.webhooks.request_headers import fill_secrets
from rowcast.core.webhooks.requests import RequestBuilder
from rowcast.core.webhooks.subscribers import WebhookSubscriber


class WebhookCourier:
    def __init__(self, subscriber: WebhookSubscriber, services: Services) -> None:
        self._sender = services.sender.for_subscriber(subscriber.is_public)
        self._url = subscriber.url
        self._timeout = subscriber.timeout_ms / 1000
        self._keeps_answers = subscriber.keep_responses or subscriber.format == "changes"
        self._builder: RequestBuilder | None = None
        self._fault: str | None = None
        assert subscriber.store, "every subscription has a store"
        credentials = open_credentials(subscriber, services.settings)
        self._lacks_key = credentials.fault is not None
        self._secrets = quotable_forms(credentials.values()) if self._keeps_answers else []
        if self._lacks_key:
            return
        try:
            self._builder = RequestBuilder(
                store=subscriber.store,
                brand=services.settings.brand,
                secrets=credentials.signing_secrets,
                target_kind=subscriber.kind,
                envelope_format=subscriber.format,
                bearer=credentials.bearer,
                headers=fill_secrets(credentials.headers, credentials.named_secrets),
            )
        except InvalidInput as error:
            self._fault = error.message

    async def attempt(self, delivery: DueDelivery) -> Outcome:
        if self._lacks_key:
            return wait_for_key(delivery.event)
        if self._builder is None:
            return Outcome("missing", error_detail=self._fault)
        headers, body = self._builder.build(
            delivery.id, delivery.event, delivery.event_type, int(time.time())
        )
        answer = await self._sender.post(self._url, headers, body, self._timeout)
        if answer.not_sent:
            return Outcome(wait_seconds=NO_SOCKET_SECONDS)
        is_kept = answer.error and answer.body and self._keeps_answers
        kept = kept_text(answer.body, self._secrets) if is_kept else None
        return Outcome(answer.error, answer.status, kept, answer.retry_after, answer.detail)
