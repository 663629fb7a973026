import base64

import pytest

from rowcast.core.encryption import PREFIX, Keyring, generate_key, is_encrypted
from rowcast.core.errors import InvalidInput
from rowcast.core.settings import Settings

OLD, NEW = generate_key(), generate_key()


@pytest.mark.parametrize("secret", ["x", "a:b:c", "clé 🔑", "s" * 4096])
def test_the_first_key_encrypts_and_any_decrypts(secret):
    stored = Keyring((OLD, NEW)).encrypt(secret, "owner")
    assert is_encrypted(stored)
    assert stored != Keyring((OLD,)).encrypt(secret, "owner")
    assert Keyring((NEW, OLD)).decrypt(stored, "owner") == secret
    assert Keyring((NEW,)).decrypt(stored, "owner") == stored
    assert "not in ROWCAST_ENCRYPTION_KEYS" in Keyring((NEW,)).explain_failure(stored)


def test_without_keys_values_stay_as_they_are_and_plain_ones_are_always_read():
    assert Keyring(()).encrypt("hush", "owner") == "hush"
    assert Keyring(()).decrypt("hush", "owner") == Keyring((NEW,)).decrypt("hush", "owner") == "hush"


def test_a_value_that_was_changed_cut_or_moved_does_not_decrypt():
    keyring = Keyring((NEW,))
    stored = keyring.encrypt("hush!", "owner")
    assert keyring.decrypt(stored, "another") == stored
    assert "damaged" in keyring.explain_failure(stored)
    for at in range(len(PREFIX), len(stored)):
        for damaged in stored[:at], stored[:at] + ("A" if stored[at] != "A" else "B") + stored[at + 1 :]:
            assert keyring.decrypt(damaged, "owner") == damaged


def test_values_stored_today_stay_readable():
    stored = "\x01aes256gcm:66687aadf862:AB8fXFW2dTDMU/0F6K2lZQGYypYlDik8sfT6QhkZHpQ="
    assert Keyring(("A" * 43 + "=",)).decrypt(stored, "owner") == "hush"


def test_keys_are_read_in_either_base64_alphabet_and_a_bad_one_is_not_quoted():
    raw = b"\xfb\xff" * 16
    spellings = base64.b64encode(raw).decode(), base64.urlsafe_b64encode(raw).decode().rstrip("=")
    settings = Settings.from_environment({"ROWCAST_ENCRYPTION_KEYS": f"{NEW}, " + "\n".join(spellings)})
    assert len(Keyring(settings.encryption_keys).key_ids) == 2
    for bad in "hunter2", f"{NEW},hunter2", NEW[:-2], ",":
        with pytest.raises(InvalidInput, match="rowcast keys generate") as refusal:
            Settings.from_environment({"ROWCAST_ENCRYPTION_KEYS": bad})
        assert "hunter2" not in refusal.value.message
        assert NEW[:20] not in refusal.value.message
