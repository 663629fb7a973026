"""Encrypts secrets for storage, with AES-256-GCM.

A stored value is plain text, or `PREFIX`, the key's id, a colon, and the nonce and ciphertext in base64.
Each is bound to its owner, so a value that is copied to another subscriber's row doesn't decrypt there.
"""

import base64
import hashlib
import re
import secrets
from contextlib import suppress
from functools import cache

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from rowcast.core.errors import InvalidInput
from rowcast.core.settings import ENCRYPTION_KEY_PATTERN, TAKES, Settings

VARIABLE = "ROWCAST_ENCRYPTION_KEYS"
# No header value, bearer or named secret may hold a control character, so none can pass for an encrypted one.
# `rowcast.encryption_key_id` looks for the same prefix.
PREFIX = "\x01aes256gcm:"
_NONCE_BYTES = 12


def generate_key() -> str:
    return base64.urlsafe_b64encode(AESGCM.generate_key(256)).decode()


def is_encrypted(value: str | None) -> bool:
    return value is not None and value.startswith(PREFIX)


def key_id_of(encrypted: str) -> str:
    return encrypted.removeprefix(PREFIX).partition(":")[0]


def named_secret_owner(store_id: str, name: str) -> str:
    """What a named secret is bound to. All other secrets are bound to their subscriber's id."""
    return f"{name}/{store_id}"


class Keyring:
    """The first key encrypts, and any of them decrypts. With no keys, values are stored as they are."""

    def __init__(self, keys: tuple[str, ...]) -> None:
        if not all(re.fullmatch(ENCRYPTION_KEY_PATTERN, key) for key in keys):
            raise InvalidInput(f"{VARIABLE} takes {TAKES['encryption_keys']}.", field=VARIABLE)
        raw_keys = [base64.urlsafe_b64decode(key.rstrip("=") + "=") for key in keys]
        self._ciphers = {hashlib.sha256(key).hexdigest()[:12]: AESGCM(key) for key in raw_keys}
        self.key_ids = list(self._ciphers)

    def encrypt(self, value: str, owner: str) -> str:
        """An empty value, and one that is encrypted already, stay as they are."""
        if not self.key_ids or not value or is_encrypted(value):
            return value
        key_id, nonce = self.key_ids[0], secrets.token_bytes(_NONCE_BYTES)
        ciphertext = self._ciphers[key_id].encrypt(nonce, value.encode(), owner.encode())
        return f"{PREFIX}{key_id}:{base64.b64encode(nonce + ciphertext).decode()}"

    def decrypt(self, value: str, owner: str) -> str:
        """A value whose key is missing, or that is damaged, stays encrypted, so that an edit can keep it.

        Test the result with `is_encrypted` before sending or showing it.
        """
        if is_encrypted(value) and (cipher := self._ciphers.get(key_id_of(value))):
            with suppress(InvalidTag, ValueError):
                data = base64.b64decode(value.rpartition(":")[2])
                return cipher.decrypt(data[:_NONCE_BYTES], data[_NONCE_BYTES:], owner.encode()).decode()
        return value

    def explain_failure(self, encrypted: str) -> str:
        """Why `decrypt` left this value encrypted, to follow "The secret ..."."""
        key_id = key_id_of(encrypted)
        if key_id in self._ciphers:
            return "is damaged, or was copied from another row"
        return f"is encrypted with the key {key_id}, which is not in {VARIABLE}"


_cached_keyring = cache(Keyring)


def keyring_of(settings: Settings) -> Keyring:
    return _cached_keyring(settings.encryption_keys)
