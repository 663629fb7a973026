import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rowcast.core.brokers.addresses import BrokerAddress
from rowcast.core.brokers.topics import TopicTemplate, escape
from rowcast.core.errors import InvalidInput


def test_a_type_keeps_its_dot_and_a_store_stays_one_level():
    template = TopicTemplate("shop.{{ store }}.{{resource}}.{{type}}")
    assert template.fill("shop_1-a", "line", "line.created") == "shop.shop_1-a.line.line.created"
    assert template.fill("a.b *{{type}}", "x", "x.y") == "shop.a__2Eb__20__2A__7B__7Btype__7D__7D.x.x.y"


@settings(derandomize=True, max_examples=300)
@given(st.text("_2E5Fa-. *>é\n"))
def test_an_escaped_value_is_safe_everywhere_and_can_be_read_back(value):
    escaped = escape(value).encode()
    assert re.fullmatch(rb"[\w-]*", escaped)
    assert re.sub(rb"__([0-9A-F]{2})", lambda found: bytes([int(found[1], 16)]), escaped).decode() == value


@pytest.mark.parametrize("text", ["{{data.id}}", "a.{{store", "{{Store}}"])
def test_other_placeholders_are_refused(text):
    with pytest.raises(InvalidInput, match="can hold only"):
        TopicTemplate(text)


def test_an_address_lists_servers_and_decodes_its_login():
    address = BrokerAddress.parse("kafkas://me:p%40ss%2F@one:9092,[::1]:9093?sasl.mechanism=SCRAM-SHA-512")
    assert (address.servers, address.user, address.password) == (["one:9092", "[::1]:9093"], "me", "p@ss/")
    assert address.options == {"sasl.mechanism": "SCRAM-SHA-512"}


@pytest.mark.parametrize(
    "url", ["nats://", "nats://me:hunter2/x@one", "nats://me:hunter2#@one", "nats://a,,b"]
)
def test_a_bad_address_is_refused_without_being_quoted(url):
    with pytest.raises(ValueError, match=r"^give host:port, and percent-encode the password$"):
        BrokerAddress.parse(url)
