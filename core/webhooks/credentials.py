"""A subscriber's secrets, decrypted once for all of its attempts."""

from datetime import UTC, datetime

from msgspec.structs import replace

from rowcast.core.delivery.attempts import Outcome
from rowcast.core.encryption import Keyring, is_encrypted, named_secret_owner
from rowcast.core.events.event import LoggedEvent
from rowcast.core.webhooks.oauth import OAuthClient
from rowcast.core.webhooks.request_headers import secret_names
from rowcast.core.webhooks.request_rules import path_secret_names
from rowcast.core.webhooks.subscribers import SigningSubscriber, WebhookSubscriber
from rowcast.core.webhooks.tls import ClientCertificate

SHORTEST_WAIT_SECONDS = 5
LONGEST_WAIT_SECONDS = 300
# The JSON columns of `subscribers` that hold a secret, each with the name of that member.
SECRET_MEMBERS = {"oauth2": "clientSecret", "client_certificate": "key"}


class Credentials:
    def __init__(self, subscriber: SigningSubscriber, keyring: Keyring) -> None:
        def decrypt(value: str) -> str:
            return keyring.decrypt(value, subscriber.id)

        secret = decrypt(subscriber.secret)
        # A replaced secret that can't be decrypted is left out, so that rotating recovers from a lost key.
        replaced = [each for each in map(decrypt, subscriber.replaced_secrets) if not is_encrypted(each)]
        self.signing_secrets = list(dict.fromkeys([secret, *replaced]))
        self.bearer: str | None = None
        self.headers: dict[str, str] = {}
        self.named_secrets: dict[str, str] = {}
        # The named secrets that it uses, and that its store lacks.
        self.unset_names: set[str] = set()
        self.oauth2: OAuthClient | None = None
        self.client_certificate: ClientCertificate | None = None
        if isinstance(subscriber, WebhookSubscriber) and subscriber.store:
            self.bearer = subscriber.bearer and decrypt(subscriber.bearer)
            self.headers = {name: decrypt(value) for name, value in subscriber.headers.items()}
            if oauth2 := subscriber.oauth2:
                self.oauth2 = replace(oauth2, client_secret=decrypt(oauth2.client_secret))
            if client := subscriber.client_certificate:
                self.client_certificate = replace(client, key=decrypt(client.key))
            names = secret_names(self.headers) | path_secret_names(subscriber.rules)
            self.unset_names = names - subscriber.named_secrets.keys()
            for name in names & subscriber.named_secrets.keys():
                owner = named_secret_owner(subscriber.store.id, name)
                self.named_secrets[name] = keyring.decrypt(subscriber.named_secrets[name], owner)
        # Why nothing can be sent with these, or None if all could be decrypted.
        self.fault = next(map(keyring.explain_failure, filter(is_encrypted, self.values())), None)

    def values(self) -> list[str]:
        own = [self.bearer] if self.bearer else []
        own += [self.oauth2.client_secret] if self.oauth2 else []
        own += [self.client_certificate.key] if self.client_certificate else []
        return [*self.signing_secrets, *own, *self.headers.values(), *self.named_secrets.values()]

    def __repr__(self) -> str:
        return "Credentials(...)"


def wait_for_key(event: LoggedEvent) -> Outcome:
    """Postpones a delivery whose secret can't be decrypted, without spending an attempt.

    Older events wait longer, so that a growing backlog isn't rewritten all the time.
    """
    age = (datetime.now(UTC) - datetime.fromisoformat(event.occurred_at)).total_seconds()
    return Outcome(wait_seconds=min(max(age / 10, SHORTEST_WAIT_SECONDS), LONGEST_WAIT_SECONDS))
