"""Sends a subscription's deliveries as signed requests."""

import time
from collections.abc import Sequence

import msgspec

from rowcast.adapters.delivering.services import Services
from rowcast.adapters.delivering.store_directory import WAIT_FOR_STORE
from rowcast.adapters.postgres.database import fetch_value
from rowcast.adapters.postgres.queries import load_queries
from rowcast.adapters.targets.credentials import open_credentials
from rowcast.adapters.targets.webhook.endpoint import Endpoint
from rowcast.core.delivery.attempts import DueDelivery, Outcome
from rowcast.core.errors import InvalidInput
from rowcast.core.events.event import LoggedEvent
from rowcast.core.events.old_keys import (
    KeyColumns,
    is_for_old_key,
    old_key_deletion,
    require_old_key_deletion,
)
from rowcast.core.shaping.requests import PreparedRequest, RequestShaper
from rowcast.core.webhooks.credentials import wait_for_key
from rowcast.core.webhooks.request_headers import fill_secrets
from rowcast.core.webhooks.request_rules import TEMPLATE_ERROR
from rowcast.core.webhooks.requests import RequestBuilder
from rowcast.core.webhooks.subscribers import WebhookSubscriber


class WebhookCourier:
    def __init__(self, subscriber: WebhookSubscriber, services: Services) -> None:
        self._shaper: RequestShaper | None = None
        self._fault: str | None = None
        self._database = services.database
        self._stores = services.stores if subscriber.all_stores else None
        self._key_columns: KeyColumns = {}
        self._takes_batches = subscriber.batch is not None
        assert subscriber.store, "every subscription has a store"
        credentials = open_credentials(subscriber, services.settings)
        self._lacks_key = credentials.fault is not None
        if self._lacks_key:
            return
        self._endpoint = Endpoint(subscriber, credentials, services)
        try:
            self._builder = RequestBuilder(
                store=subscriber.store,
                other_stores=self._stores.store if self._stores else None,
                brand=services.settings.brand,
                secrets=credentials.signing_secrets,
                target_kind=subscriber.kind,
                envelope_format=subscriber.format,
                bearer=credentials.bearer,
                headers=fill_secrets(credentials.headers, credentials.named_secrets),
                content_type=subscriber.content_type,
            )
            self._shaper = RequestShaper(self._builder, subscriber.rules, credentials.named_secrets)
        except InvalidInput as error:
            self._fault = error.message

    async def attempt(self, delivery: DueDelivery) -> Outcome:
        if self._takes_batches:
            return await self.attempt_batch([delivery])
        if self._shaper is None:
            return self._without_sending(delivery)
        event = delivery.event
        try:
            if is_for_old_key(event, delivery.event_type):
                event = await self._deletion_of_old_key(event)
            if self._stores and not await self._stores.load(self._database, [delivery]):
                return WAIT_FOR_STORE
            request = self._shaper.prepare(delivery.id, event, delivery.event_type, int(time.time()))
        except InvalidInput as error:
            return Outcome(TEMPLATE_ERROR, error_detail=error.message, final=True)
        return await self._endpoint.send(request)

    def size_in_batch(self, delivery: DueDelivery) -> int:
        if self._shaper is None:
            return 0
        return len(msgspec.json.encode(self._builder.envelope(delivery.event, delivery.event_type)))

    async def attempt_batch(self, deliveries: Sequence[DueDelivery]) -> Outcome:
        if self._shaper is None:
            return self._without_sending(deliveries[0])
        if self._stores and not await self._stores.load(self._database, deliveries):
            return WAIT_FOR_STORE
        headers, body = self._builder.build_batch(deliveries, int(time.time()))
        return await self._endpoint.send(PreparedRequest("POST", "", headers, body))

    async def _deletion_of_old_key(self, event: LoggedEvent) -> LoggedEvent:
        """The keys are read when they are first needed, and again if the table's has changed."""
        if deletion := old_key_deletion(event, self._key_columns):
            return deletion
        async with self._database.connection() as connection:
            self._key_columns = await fetch_value(connection, load_queries("old_keys")["key_columns"], {})
        return require_old_key_deletion(event, self._key_columns)

    def _without_sending(self, delivery: DueDelivery) -> Outcome:
        return (
            wait_for_key(delivery.event) if self._lacks_key else Outcome("missing", error_detail=self._fault)
        )
