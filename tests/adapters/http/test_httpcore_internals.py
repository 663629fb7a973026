"""Pins the private parts of httpcore that `httpcore_protocol` relies on. Read that module if one fails."""

import logging

import httpcore
import pytest

from rowcast.adapters.http.httpcore_protocol import LOGGER_NAME, unparsed_bytes
from tests.adapters.http.peers import answer

pytestmark = pytest.mark.anyio


async def exchange(received):
    origin = httpcore.Origin(b"http", b"hooks.test", 80)
    connection = httpcore.AsyncHTTP11Connection(origin, httpcore.AsyncMockStream([received]))
    await connection.request("POST", "http://hooks.test/")
    return connection


@pytest.mark.parametrize("extra", [b"", b"HTTP/1.1 408"])
async def test_bytes_past_an_answer_can_be_seen_on_a_connection_that_calls_itself_idle(extra):
    connection = await exchange(answer(200, b"ok") + extra)
    assert connection.is_idle()
    assert unparsed_bytes(connection) == extra


async def test_only_the_muted_logger_quotes_headers_and_others_requests_are_not_muted(caplog):
    caplog.set_level(logging.DEBUG, "httpcore")
    await exchange(answer(200, x_key="hush"))
    assert {record.name for record in caplog.records if "hush" in record.getMessage()} == {LOGGER_NAME}
