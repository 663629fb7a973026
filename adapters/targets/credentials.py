"""Decrypts a subscriber's secrets for its courier."""

import logging

from rowcast.core.encryption import keyring_of
from rowcast.core.settings import Settings
from rowcast.core.webhooks.credentials import Credentials
from rowcast.core.webhooks.subscribers import SigningSubscriber

logger = logging.getLogger(__name__)


def open_credentials(subscriber: SigningSubscriber, settings: Settings) -> Credentials:
    credentials = Credentials(subscriber, keyring_of(settings))
    if credentials.fault:
        logger.warning(
            "Requests wait for a secret that can't be decrypted",
            extra={"subscriber": subscriber.id, "reason": f"The secret {credentials.fault}"},
        )
    return credentials
