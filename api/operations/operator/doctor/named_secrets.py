"""Checks that the named secrets which subscriptions use are set."""

from collections import defaultdict
from collections.abc import AsyncIterator

from rowcast.adapters.postgres.database import fetch_documents
from rowcast.adapters.postgres.queries import load_queries
from rowcast.api.operations.operator.doctor.findings import Finding, Installation, format_names
from rowcast.core.encryption import keyring_of
from rowcast.core.webhooks.credentials import Credentials
from rowcast.core.webhooks.subscribers import WebhookSubscriber


async def check_named_secrets(installation: Installation) -> AsyncIterator[Finding]:
    keyring, query = keyring_of(installation.settings), load_queries("doctor")["may_use_named_secrets"]
    users: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for subscriber in await fetch_documents(installation.connection, WebhookSubscriber, query):
        assert subscriber.store, "every subscription has a store"
        for name in Credentials(subscriber, keyring).unset_names:
            users[subscriber.store.id, name].append(f"{subscriber.name} ({subscriber.id})")
    for (store_id, name), names in sorted(users.items()):
        yield Finding(
            "fault",
            f"The named secret {name} is not set in store {store_id}, so every attempt fails for "
            f"the subscriptions that use it: {format_names(names)}.",
            f"Set it in that store, with PUT /api/secrets/{name}. Then retry any dead letters.",
        )
