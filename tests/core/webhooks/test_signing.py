import hmac
import re
import subprocess
import sys
import time
from datetime import UTC, datetime
from decimal import Decimal

import pytest
from standardwebhooks import Webhook

from rowcast import api
from rowcast.core.errors import InvalidInput
from rowcast.core.webhooks.signing import (
    VerificationError,
    body_signature,
    new_secret,
    signing_key,
    standard_secret,
    verify,
    webhook_signature,
)

SECRET = "ab" * 32
BODY = '{"name":"Zoë 日本"}'.encode()
NOW = 1_800_000_000


def signed(body=BODY, secrets=(SECRET,), at=NOW):
    signature = webhook_signature([signing_key(secret) for secret in secrets], "D1", int(at), body)
    return {"webhook-id": "D1", "webhook-timestamp": str(int(at)), "webhook-signature": signature}


def test_a_new_secret_is_64_hex_characters_that_are_themselves_the_key():
    secret = new_secret()
    assert re.fullmatch("[0-9a-f]{64}", secret)
    assert secret != new_secret()
    assert signing_key(secret) == signing_key(standard_secret(secret)) == secret.encode()


def test_a_standard_secret_is_decoded_with_or_without_padding():
    assert {signing_key(text) for text in ("whsec_AP8=", "whsec_AP8", "whsec_AP8=\n")} == {b"\x00\xff"}


@pytest.mark.parametrize("secret", ["", "whsec_", "whsec_hush!", "whsec_hushé", "whsec_A", "hush\ud800"])
def test_an_unusable_secret_is_refused_without_being_quoted(secret):
    with pytest.raises(InvalidInput) as refused:
        signing_key(secret)
    assert refused.value.field == "secret"
    assert "hush" not in refused.value.message


def test_the_standard_library_verifies_either_key_of_a_rotation():
    secrets = [new_secret(), "whsec_AAECAwQFBgcICQoLDA0ODw==", "pässword" * 20]
    headers = signed(secrets=secrets, at=time.time())
    for secret in secrets:
        assert Webhook(standard_secret(secret)).verify(BODY, headers) == {"name": "Zoë 日本"}
        assert api.verify(BODY, headers, secret) == {"name": "Zoë 日本"}


def test_our_signature_equals_the_standard_librarys():
    theirs = Webhook(standard_secret(SECRET)).sign("D1", datetime.fromtimestamp(NOW, UTC), BODY.decode())
    assert signed()["webhook-signature"] == theirs


def test_the_body_signature_is_a_hex_hmac_each_time():
    for body in (BODY, b"", BODY):
        assert body_signature(b"key", body) == "sha256=" + hmac.digest(b"key", body, "sha256").hex()


@pytest.mark.parametrize("direction", [1, -1])
def test_a_signature_holds_for_five_minutes_either_way(direction):
    verify(BODY, signed(), SECRET, now=NOW + 300 * direction)
    with pytest.raises(VerificationError, match="five minutes"):
        verify(BODY, signed(), SECRET, now=NOW + 301 * direction)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"webhook-id": "D2"}, "no signature matches"),
        ({"webhook-id": "\udcff"}, "no signature matches"),
        ({"webhook-id": ""}, "webhook-id header is missing"),
        ({"webhook-timestamp": str(NOW + 1)}, "no signature matches"),
        ({"webhook-timestamp": "nan"}, "Unix seconds"),
        ({"webhook-timestamp": "9" * 5000}, "Unix seconds"),
        ({"webhook-signature": "v1,é v1, \udcff"}, "no signature matches"),
        ({"webhook-signature": signed()["webhook-signature"].replace("v1,", "v2,")}, "no signature matches"),
        (signed(body=b"{}"), "no signature matches"),
        (signed(secrets=["another"]), "no signature matches"),
        ({"webhook-signature": "", "X-Rowcast-Signature": body_signature(SECRET.encode(), BODY)}, "missing"),
    ],
)
def test_a_changed_request_is_refused_with_the_reason(change, reason):
    with pytest.raises(VerificationError, match=reason):
        verify(BODY, signed() | change, SECRET, now=NOW)


def test_the_public_verifier_takes_any_header_case_and_keeps_every_digit():
    body = '{"price":0.10000000000000000001,"id":123456789012345678901234567890}'
    headers = {name.title(): value for name, value in signed(body.encode(), at=time.time()).items()}
    payload = api.verify(body, headers, standard_secret(SECRET))
    assert payload == {"price": Decimal("0.10000000000000000001"), "id": 123456789012345678901234567890}
    with pytest.raises(TypeError, match="raw request body"):
        api.verify(payload, headers, SECRET)


def test_importing_the_verifier_loads_no_server():
    code = "import sys; from rowcast.api import verify; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], check=True, capture_output=True, text=True)
    assert not {"litestar", "psycopg", "procrastinate", "httpx"} & set(loaded.stdout.split())
