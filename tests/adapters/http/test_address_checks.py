"""The checks above the connections. The transport here only records its calls, so no socket can open."""

import asyncio
import socket
import threading

import pytest

from rowcast.adapters.http import resolving
from rowcast.adapters.http.failures import DROPPED, UNKNOWN_NAME, Unreachable
from rowcast.adapters.http.resolving import NameCache, system_resolver
from rowcast.adapters.http.sender import Sender
from rowcast.core.settings import Settings
from rowcast.core.webhooks.answers import Answer
from rowcast.core.webhooks.outbound import OutboundPolicy
from tests.adapters.http.peers import network_error, resolve_to

pytestmark = pytest.mark.anyio

URL = "https://hooks.test/hush"
PUBLIC, OTHER_PUBLIC = "93.184.216.34", "2606:2800:220:1::1"
REFUSED = Answer(None, "invalid_url")


class RecordingSender:
    def __init__(self, resolver, allow=(), has_proxy=False, failures=None):
        policy = OutboundPolicy.from_settings(Settings(allow_targets=allow))
        self.sender = Sender(policy, NameCache(resolver), self, has_proxy=has_proxy)
        self.failures = failures or {}
        self.dialled = []

    async def send(self, url=URL, timeout=30):
        return await self.sender.post(url, {}, b"", timeout)

    async def post(self, destination, request, answer):
        self.dialled.append(destination.address)
        if destination.address in self.failures:
            raise self.failures[destination.address]
        answer.status = 200


@pytest.fixture
def no_cache(monkeypatch):
    monkeypatch.setattr(resolving, "CACHE_SECONDS", 0)


@pytest.mark.parametrize("has_proxy", [False, True])
async def test_one_address_that_is_not_public_refuses_the_name(has_proxy):
    for addresses in (["10.0.0.1"], [PUBLIC, "192.168.0.1"], ["::ffff:10.0.0.1"], ["fe80::1%lo", PUBLIC]):
        recorder = RecordingSender(resolve_to(*addresses), has_proxy=has_proxy)
        assert await recorder.send() == REFUSED
        assert recorder.dialled == []


async def test_a_name_that_turns_private_is_refused_from_then_on(no_cache):
    answers = iter([PUBLIC, "10.0.0.1", "10.0.0.1", PUBLIC])

    async def resolve(host):
        return [next(answers)]

    recorder = RecordingSender(resolve)
    assert [await recorder.send() for _ in range(4)] == [Answer(200), REFUSED, REFUSED, Answer(200)]
    assert recorder.dialled == [PUBLIC, PUBLIC]


async def test_an_allowed_range_admits_only_its_own_addresses():
    assert await RecordingSender(resolve_to("10.1.0.1"), allow=("10.1.0.0/16",)).send() == Answer(200)
    assert await RecordingSender(resolve_to("10.1.0.1", "10.2.0.1"), allow=("10.1.0.0/16",)).send() == REFUSED


async def test_only_outside_addresses_go_through_the_proxy():
    for address, dialled in ((PUBLIC, None), ("10.0.0.1", "10.0.0.1")):
        recorder = RecordingSender(resolve_to(address), allow=("10.0.0.0/8",), has_proxy=True)
        await recorder.send()
        assert recorder.dialled == [dialled]


async def test_an_address_that_failed_is_tried_last_even_after_a_new_look_up(no_cache):
    recorder = RecordingSender(resolve_to(OTHER_PUBLIC, PUBLIC), failures={OTHER_PUBLIC: Unreachable})
    assert [await recorder.send() for _ in range(2)] == [Answer(200)] * 2
    assert recorder.dialled == [OTHER_PUBLIC, PUBLIC, PUBLIC]


@pytest.mark.parametrize(
    ("failure", "first"), [(TimeoutError, Answer(None, "timeout")), (ConnectionError, network_error(DROPPED))]
)
async def test_a_request_that_may_have_left_moves_on_only_at_the_next_attempt(failure, first):
    recorder = RecordingSender(resolve_to(OTHER_PUBLIC, PUBLIC), failures={OTHER_PUBLIC: failure})
    assert [await recorder.send() for _ in range(2)] == [first, Answer(200)]


async def test_requests_share_one_look_up_which_outlives_an_impatient_one():
    asked, found = [], asyncio.Event()

    async def resolve(host):
        asked.append(host)
        await found.wait()
        return [PUBLIC]

    recorder = RecordingSender(resolve)
    patient = asyncio.gather(*(recorder.send(f"{URL}/{number}") for number in range(5)))
    assert await recorder.send(timeout=0.01) == Answer(None, "timeout")
    found.set()
    assert [*await patient, await recorder.send()] == [Answer(200)] * 6
    assert asked == ["hooks.test"]


async def test_an_unknown_name_is_a_network_error():
    async def resolve(host):
        raise socket.gaierror

    assert await RecordingSender(resolve).send() == network_error(UNKNOWN_NAME)


async def test_a_surprise_is_logged_by_its_class_alone(caplog):
    recorder = RecordingSender(resolve_to(PUBLIC), failures={PUBLIC: RuntimeError(URL)})
    assert await recorder.send() == Answer(None, "network")
    assert "RuntimeError" in caplog.text
    assert "hush" not in caplog.text


async def test_hung_system_look_ups_hold_up_no_other(monkeypatch):
    released, real = threading.Event(), socket.getaddrinfo

    def getaddrinfo(host, *arguments, **options):
        if host != "healthy.test":
            released.wait(60)
        return real("127.0.0.1", *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    hung = [asyncio.create_task(system_resolver(f"slow{number}.test")) for number in range(50)]
    await asyncio.sleep(0)
    assert await system_resolver("healthy.test") == ["127.0.0.1"]
    assert not any(task.done() for task in hung)
    released.set()
    await asyncio.gather(*hung)
