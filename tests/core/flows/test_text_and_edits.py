"""The parts of flows that need no database."""

import email
import email.policy
from datetime import UTC, datetime

import msgspec
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from rowcast.core import exact_json
from rowcast.core.errors import InvalidInput
from rowcast.core.events.event import RawEvent
from rowcast.core.flows import Email, Note, Tag, Wait, Webhook
from rowcast.core.flows.checks import read_actions
from rowcast.core.flows.edits import still_to_do, with_kept_bearers
from rowcast.core.flows.mail import Mailbox, build_mail
from rowcast.core.flows.templates import Values, literal, one_line, parse_template

DATA = '{"a": [1.10, {"b": true}], "ship to": "x", "a}}b": "y", "none": null, "tiny": 0.00000001}'
A, B, C = (Webhook(f"https://{name}.example.com/") for name in "abc")


def values_of(data):
    raw = msgspec.Raw(data if isinstance(data, str) else exact_json.encode(data))
    previous = msgspec.Raw('{"n": 1}')
    return Values(
        RawEvent(
            "e1", "order.updated", "order", "7", "noon", "user:1", raw, ["n"], previous, None, "1", False
        )
    )


def mail_of(to, data, subject="s", parse=parse_template):
    sender = Mailbox("Café, Inc.", "shop@example.com")
    mail = build_mail(
        Email(to, subject, "t"), parse, values_of(data), sender=sender, key="k", now=datetime.now(UTC)
    )
    return mail, email.message_from_bytes(mail.content, policy=email.policy.default)


@pytest.mark.parametrize(
    ("text", "filled"),
    [
        ("{{data.a.0}} {{ data.a[1].b }} {{data.tiny}}", "1.10 true 0.00000001"),
        ("{{data.a}}", '[1.10,{"b":true}]'),
        ("""{{data["ship to"]}}{{data['a}}b']}}""", "xy"),
        ("[{{data.none}}{{data.missing.deep}}]", "[]"),
        ("{{id}} {{resource}}/{{resourceId}} {{occurredAt}} {{actor}}", "e1 order/7 noon user:1"),
        ("{{changed.0}} was {{previous.n}}", "n was 1"),
        ('{{"{{"}}data.a}} p{q:r{s}}', "{{data.a}} p{q:r{s}}"),
        ('{"n":{{previous.n}}}', '{"n":1}'),
    ],
)
def test_paths_are_filled_in(text, filled):
    assert parse_template(text).fill(values_of(DATA)) == filled


@pytest.mark.parametrize(
    ("text", "position", "words"),
    [
        ("Hi {{data.name", 3, "no closing"),
        ("Hi {{{data.name}}}", 3, "no closing"),
        ("Hi {{name}}", 5, "data"),
        ("{{data.a | upper}}", 9, "only helper"),
        ("{{data.a | json}}", 9, "in a payload"),
        ("{{}}", 2, "Only a path"),
        ("{{data.a == 1}}", 2, "Only a path"),
        ("{{id}}" * 201, 1200, "at most 200"),
    ],
)
def test_a_bad_path_is_refused_at_its_position(text, position, words):
    with pytest.raises(InvalidInput, match=words) as caught:
        parse_template(text)
    assert caught.value.position == position


@pytest.mark.parametrize(
    "to",
    [
        "{{data.a}}, bob@example.com",
        " {{data.a}};\n{{data.b}}; ",
        ["{{data.a}}", "Bob <{{data.b}}>", "{{data.a}}"],
        '"Lovelace, Ada" <{{data.a}}>, {{data.a}} <bob@{{data.domain}}>',
    ],
)
def test_recipients_can_be_written_in_the_usual_ways(to):
    mail, _ = mail_of(to, {"a": " ada@bücher.example\n", "b": "bob@example.com", "domain": "Example.COM"})
    assert mail.recipients == ["ada@xn--bcher-kva.example", "bob@example.com"]


@pytest.mark.parametrize(
    "address",
    [
        "a@x.example,b@x.example",
        "a@x.example\nb@x.example",
        "a@x.example>",
        "a",
        "=?utf-8?q?a?=@x.example",
        ["a@x.example"],
    ],
)
def test_a_value_gives_one_address_or_none(address):
    with pytest.raises(InvalidInput, match="not one address"):
        mail_of("{{data.a}}", {"a": address})


PIECES = [
    "\r\n",
    "\u2028",
    "\x85",
    "Bcc: e@x.example",
    "=?utf-8?q?=0D=0AX:_y?=",
    '"',
    "\\",
    ",",
    "<e@x.example>",
    "é",
    " ",
    "x" * 400,
]


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=6).map("".join))
@example("é" * 2000)
def test_no_value_changes_the_headers_or_recipients(value):
    mail, message = mail_of("{{data.v}} <ada@example.com>", {"v": value}, subject="{{data.v}}")
    assert [box.addr_spec for box in message["To"].addresses] == mail.recipients == ["ada@example.com"]
    assert message["From"].addresses[0].display_name == "Café, Inc."
    assert (len(message.keys()), message["Subject"].strip()) == (9, one_line(value)[:900].strip())
    assert mail.content.isascii()
    assert max(map(len, mail.content.split(b"\r\n"))) <= 998


def test_a_functions_text_is_not_expanded():
    assert mail_of("ada@example.com", {"v": 1}, "{{data.v}}", literal)[1]["Subject"] == "{{data.v}}"


def test_actions_from_python_are_checked_like_those_from_json():
    assert read_actions([Note("\\u0000"), {"type": "tag", "add": ["a"]}]) == [Note("\\u0000"), Tag(add=["a"])]
    for bad, field in (
        (Wait(-1), "actions[0].seconds"),
        (Note("\0"), "actions"),
        (object(), "actions"),
        (1, "actions[0]"),
    ):
        with pytest.raises(InvalidInput) as caught:
            read_actions([bad])
        assert caught.value.field == field


@pytest.mark.parametrize(
    ("pinned", "current", "to_do"),
    [
        ([A, B], [A, C], [C]),
        ([A, B], [C, A], [C]),
        ([A, B], [A], []),
        ([Note("old"), B], [Note("reworded"), C], [C]),
        ([Note("dropped"), B], [C], [C]),
        ([A, B], [C], None),
    ],
)
def test_a_retried_run_does_what_it_has_not_done_of_the_edited_flow(pinned, current, to_do):
    assert still_to_do(pinned, 1, current) == to_do


def test_bearers_follow_their_urls_through_a_reordering():
    old = [Webhook(A.url, "a"), Webhook(B.url, "b"), Webhook(C.url, "c")]
    kept = with_kept_bearers([Webhook(A.url + "new"), Webhook(C.url, None), Webhook(B.url + "moved"), A], old)
    assert [action.bearer or None for action in kept] == [None, None, "b", "a"]
