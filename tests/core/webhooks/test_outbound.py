from ipaddress import ip_address

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rowcast.core.errors import InvalidInput
from rowcast.core.settings import Settings
from rowcast.core.webhooks.addresses import is_public
from rowcast.core.webhooks.outbound import OutboundPolicy
from rowcast.core.webhooks.urls import parse_url

REFUSALS = {
    "HTTPS": ["http://example.com"],
    "start with https://": [
        "",
        "example.com/hook",
        "ftp://example.com",
        "https:///hook",
        "https:example.com",
    ],
    "credentials": ["https://ada:pw@example.com", "https://@example.com", "https://example.com@10.0.0.1"],
    "IP address": [
        *("https://93.184.216.34", "https://127.0.0.1.", "https://127.1", "https://2130706433"),
        *("https://0x7f000001", "https://0X7F.0.0.1", "https://0177.0.0.1", "https://0", "https://a.0x"),
        *("https://１２７.０.０.１", "https://127。0。0。1", "https://①②⑦.⓪.⓪.①"),
        *("https://[::1]", "https://[::ffff:7f00:1]", "https://[fe80::1%25lo]", "https://[v1.example.com]"),
    ],
    "must be public": [
        *("https://localhost", "https://LOCALHOST.", "https://app.localhost", "https://ⓛocalhost"),
        *(
            "https://printer.local",
            "https://db.internal.:8443",
            "https://db.ｉｎｔｅｒｎａｌ。",
            "https://a.home.arpa",
        ),
    ],
    "bare": ["https://billing", "https://billing."],
    "not a valid": [
        *("https://a..com", "https://localhost..", "https://%31%32%37.0.0.1", "https://a b.com"),
        *("https://:443", "https://" + "a" * 64 + ".com", "https://a\u200d.com"),
    ],
    "port": [
        "https://example.com:0",
        "https://example.com:65536",
        "https://example.com:x",
        "https://a.com:٤٤٣",
    ],
    "control character": ["https://example.com\\@a.com", "https://exa\nmple.com", "https://a.com/\x00\ud800"],
    "longer than": ["https://example.com/" + "a" * 5000],
}


def policy(*allow, **others):
    return OutboundPolicy.from_settings(Settings(allow_targets=allow, **others))


def accepts(policy, url):
    try:
        policy.check_url(url)
    except InvalidInput:
        return False
    return True


@pytest.mark.parametrize("reason", REFUSALS)
def test_a_refusal_gives_the_reason_and_field_but_not_the_url(reason):
    for url in REFUSALS[reason]:
        with pytest.raises(InvalidInput, match=reason) as refused:
            policy().check_url(url + "/hush", field="target.url")
        assert refused.value.field == "target.url"
        assert "hush" not in refused.value.message


@pytest.mark.parametrize(
    ("typed", "called"),
    [
        (" HTTPS://Example.COM.:443\n", "https://example.com/"),
        (
            "https://my_app.example.com:8443/a?b=c%20d&e=[1]#f",
            "https://my_app.example.com:8443/a?b=c%20d&e=[1]",
        ),
        ("https://straße.example/ü", "https://xn--strae-oqa.example/%C3%BC"),
        ("https://1.2.3.4.example.com/a/./b/%2E%2e/c//d/..", "https://1.2.3.4.example.com/a/c//"),
        ("https://local.example.com/@ada", "https://local.example.com/@ada"),
    ],
)
def test_a_public_url_is_taken_as_people_type_it(typed, called):
    assert policy().check_url(typed).text == called


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from([*"a.1:/[]%?#@ é。'", "0x", "::1", ".com", "%2e", "xn--"]), max_size=8))
def test_a_url_is_refused_or_reads_the_same_the_second_time(pieces):
    for text in ("https://" + "".join(pieces), "https://a.com" + "".join(pieces)):
        try:
            url = parse_url(text)
        except InvalidInput:
            continue
        assert url.text.isascii()
        assert parse_url(url.text) == url


@pytest.mark.parametrize(
    ("entry", "allowed", "refused"),
    [
        ("Billing.Internal.", "http://billing.internal:81", "http://a.billing.internal"),
        ("localhost:3000", "http://localhost:3000", "http://localhost:5432"),
        ("*.svc.cluster.local", "http://a.b.svc.cluster.local", "http://asvc.cluster.local"),
        ("bücher.internal", "http://xn--bcher-kva.internal", "http://bucher.internal"),
        ("127.0.0.1", "http://127.0.0.1:9", "http://127.0.0.2"),
        ("127.0.0.1:9", "http://127.0.0.1:9", "http://127.0.0.1"),
        ("10.0.0.0/8", "http://10.1.2.3", "http://010.1.2.3"),
        ("10.0.0.0/8", "http://[::ffff:10.1.2.3]", "http://ada@10.1.2.3"),
        ("10.0.0.0/8", "https://example.com", "http://example.com"),
        ("::1", "http://[0::1]:9", "http://[::2]"),
        ("[::1]:9", "http://[::1]:9", "http://[::1]"),
        ("fd00::/8", "http://[fd12::1]", "http://[fc00::1]"),
    ],
)
def test_an_allowed_target_exempts_itself_and_no_more(entry, allowed, refused):
    assert accepts(policy(entry), allowed)
    assert not accepts(policy(entry), refused)


@pytest.mark.parametrize(
    ("entry", "reason"),
    [
        ("http://billing/hush", "not a URL"),
        ("10.0.0.0/33", "not a valid CIDR"),
        ("billing/hush", "not a valid CIDR"),
        ("10.0.0.5/8", "write 10.0.0.0/8 for the whole range, or 10.0.0.5"),
        ("10.0.0.256", "IP address"),
        ("*", "not a valid name"),
        ("a b", "not a valid name"),
        ("*.10.0.0.1", "wildcard"),
    ],
)
def test_a_bad_allowed_target_is_explained(entry, reason):
    with pytest.raises(InvalidInput, match=f"ROWCAST_ALLOW_TARGETS, entry 2: .*{reason}") as refused:
        policy("localhost", entry)
    assert "hush" not in refused.value.message


@pytest.mark.parametrize(
    "own", ["https://events.example.com", "http://127.0.0.1:8400", "https://a.com/rowcast"]
)
def test_only_the_echo_sink_of_our_own_host_may_be_called(own):
    for allow in ((), ("127.0.0.1", "events.example.com", "a.com")):
        ours = policy(*allow, public_url=own + "/")
        assert accepts(ours, own + "/api/events/echo")
        for path in ("", "/api/events", "/api/events/echo/../publish", "/api/events/echoes"):
            with pytest.raises(InvalidInput, match="Rowcast's own"):
                ours.check_url(own + path)


def test_our_own_host_is_known_in_any_spelling_and_on_any_port():
    ours = policy(public_url="https://bücher.example")
    for url in ("https://BÜCHER.example./", "https://xn--bcher-kva.example:8443/api/events/echo"):
        assert not accepts(ours, url)


def test_an_allowed_neighbour_on_our_own_host_may_be_called():
    assert accepts(policy("127.0.0.1", public_url="http://127.0.0.1:8400"), "http://127.0.0.1:9000/hook")
    assert accepts(policy("a.com", public_url="https://a.com/rowcast"), "https://a.com/hook")


def test_a_bad_public_url_is_named():
    with pytest.raises(InvalidInput, match="ROWCAST_PUBLIC_URL"):
        policy(public_url="events.example.com")


def test_special_addresses_are_not_public():
    special = """
        0.0.0.0 10.1.1.1 100.64.0.1 100.127.255.255 127.9.9.9 169.254.1.1 172.16.0.1 172.31.255.255 192.0.0.9
        192.0.2.1 192.168.1.1 198.19.0.1 224.0.0.1 239.1.1.1 240.0.0.1 255.255.255.255
        :: ::1 ::10.0.0.1 ::ffff:127.0.0.1 ::ffff:100.64.0.1 ::ffff:0:10.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1
        100::1 2001::1 2001:db8::1 2002:a00:1::1 2002:7f00:1:: fc00::1 fd00::1 fe80::1 fec0::1 ff02::1 ff0e::1
    """
    assert [text for text in special.split() if is_public(ip_address(text))] == []


def test_ordinary_addresses_are_public_even_when_wrapped():
    ordinary = """
        93.184.216.34 100.63.255.255 100.128.0.0 172.32.0.0 223.255.255.255
        2606:2800:220:1::1 ::ffff:93.184.216.34 64:ff9b::93.184.216.34 2002:5db8:d822::1
    """
    assert [text for text in ordinary.split() if not is_public(ip_address(text))] == []
