import asyncio

import pytest
from msgspec.structs import replace

from rowcast.adapters.jobs.housekeeping import tidy
from rowcast.adapters.postgres.database import open_database
from rowcast.core.encryption import generate_key
from tests.api.secrets.signing import add_flow, add_subscription, ok, signers
from tests.support.waiting import wait_for

SECRETS = [f"secret-{number}" for number in range(9)]


@pytest.fixture
def settings(settings):
    return replace(settings, encryption_keys=(generate_key(),))


@pytest.fixture(params=["subscription", "flow"])
def path(request, api, receiver):
    if request.param == "flow":
        return add_flow(api, {"type": "webhook", "url": receiver.url})
    return add_subscription(api, receiver.url)


def rotate(api, path, secret, **options):
    return ok(api.post(f"{path}/rotate-secret", json={"secret": secret, **options}))


def test_five_replaced_secrets_sign_until_they_are_ended(api, db, path, receiver, emit, drain):
    def signing_now():
        emit()
        drain()
        return signers(receiver.requests[-1], SECRETS)

    for secret in [*SECRETS[:8], SECRETS[7]]:
        rotate(api, path, secret)
    assert signing_now() == SECRETS[2:8]
    rotate(api, path, SECRETS[8], expireOld=True)
    assert signing_now() == [SECRETS[8]]
    # Giving the current secret again ends the others without rotating.
    rotate(api, path, SECRETS[0])
    rotate(api, path, SECRETS[1])
    rotate(api, path, SECRETS[1], expireOld=True)
    assert signing_now() == [SECRETS[1]]

    rotate(api, path, SECRETS[2])
    rotate(api, path, SECRETS[3])
    assert api.delete(path).is_success
    assert db.execute("select from rowcast.stored_secrets").rowcount == 0


def test_each_replaced_secret_expires_by_itself_in_a_running_worker(
    api, db, settings, receiver, emit, worker
):
    async def run_tidy():
        async with open_database(settings) as database:
            await tidy(database)

    def signing_now():
        count = len(receiver.requests)
        emit()
        return signers(receiver.wait_for(count + 1)[-1], SECRETS)

    path = add_subscription(api, receiver.url, secret=SECRETS[0])
    ok(api.patch(path, json={"secret": SECRETS[1]}))
    rotate(api, path, SECRETS[2])
    wait_for(lambda: signing_now() == SECRETS[:3])

    stored = "select from rowcast.stored_secrets"
    for expiry, left in (
        (
            "earlier_secrets = jsonb_set(earlier_secrets, '{0,until}', to_jsonb(now() + '0.2 s'))",
            SECRETS[1:3],
        ),
        ("previous_secret_until = now() + '0.2 s'", SECRETS[2:3]),
    ):
        db.execute(f"update rowcast.subscribers set {expiry}")
        updated_at = ok(api.get(path))["updatedAt"]
        wait_for(lambda left=left: asyncio.run(run_tidy()) or db.execute(stored).rowcount == len(left))
        wait_for(lambda left=left: signing_now() == left)
        assert ok(api.get(path))["updatedAt"] == updated_at


def test_the_echo_sink_verifies_with_an_encrypted_secret(api, server):
    path = add_subscription(api, f"{server.url}/api/events/echo")
    rotate(api, path, SECRETS[0])
    assert ok(api.post(f"{path}/test"))["delivery"]["status"] == "delivered"
