import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rowcast.core.errors import InvalidInput
from rowcast.core.events.topics import (
    any_topic_matches,
    check_pattern,
    check_topics,
    check_type,
    topic_matches,
)


@pytest.mark.parametrize(
    ("pattern", "type", "expected"),
    [
        ("order.created", "order.created", True),
        ("order.created", "order.updated", False),
        ("order.*", "order.paid", True),
        ("order.*", "order_item.created", False),
        ("*.created", "order.created", True),
        ("*.created", "order.recreated", False),
        ("*.*", "order.created", True),
        ("*", "order.created", True),
        ("flow.*", "flow.created", True),
        ("*.failed", "payment.failed", True),
        ("snapshot.*", "snapshot.created", True),
    ],
)
def test_segments_match_pairwise(pattern, type, expected):
    check_pattern(pattern)
    assert topic_matches(pattern, type) is expected


@pytest.mark.parametrize(
    "type",
    [
        "order.snapshot",
        "delivery.failed",
        *(f"flow.run_{v}" for v in ("started", "paused", "completed", "failed")),
    ],
)
def test_types_that_could_flood_or_loop_match_only_their_exact_name(type):
    resource, verb = type.split(".")
    wildcards = ["*", "*.*", f"{resource}.*", f"*.{verb}"]
    assert not any_topic_matches(wildcards, type)
    assert any_topic_matches([*wildcards, type], type)


@pytest.mark.parametrize(
    ("pattern", "hint"),
    [
        ("order", '"order.*"'),
        ("order.", '"order.*"'),
        ("ord*.created", "whole segment"),
        ("order.**", "whole segment"),
        ("order*", "whole segment"),
        ("*.snapshot", "exact name"),
        ("OrderItem.Created", '"order_item.created"'),
        ("order-item:created", '"order_item.created"'),
        ("order.created\n", 'did you mean "order.created"'),
        ("“order.*”", 'did you mean "order.*"'),
        ("order.created, order.updated", "its own entry"),
        ("shop.order.created", "two segments"),
        ("", "<resource>.<verb>"),
        ("a\x00.\ud800", r"a\x00.\ud800"),
        ("a." + "b" * 1000, "at most"),
        (7, "must be text"),
    ],
)
def test_a_pattern_that_could_never_match_is_refused_with_a_hint(pattern, hint):
    with pytest.raises(InvalidInput) as caught:
        check_topics(["order.*", pattern], field="trigger.topics")
    assert hint in caught.value.message
    assert caught.value.field == "trigger.topics"


def test_there_are_one_to_twenty_topics():
    check_topics(["*"] * 20)
    for topics in ([], ["*"] * 21):
        with pytest.raises(InvalidInput, match="1 to 20"):
            check_topics(topics)
    with pytest.raises(InvalidInput, match="list"):
        check_topics("*")


@pytest.mark.parametrize(
    ("type", "hint"),
    [("order.*", "no wildcard"), ("Order.Paid", '"order.paid"'), ("paid", "<resource>.<verb>")],
)
def test_a_type_is_one_resource_and_one_verb(type, hint):
    check_type("disk_2.threshold_exceeded")
    with pytest.raises(InvalidInput) as caught:
        check_type(type)
    assert hint in caught.value.message
    assert caught.value.field == "type"


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    st.lists(st.sampled_from(["*", ".", ".", "order", "snapshot", "A", " ", "\n"]), max_size=4).map("".join)
)
def test_every_accepted_pattern_matches_some_type(pattern):
    try:
        check_pattern(pattern)
    except InvalidInput:
        return
    type = "x.x" if pattern == "*" else pattern.replace("*", "x")
    check_type(type)
    assert topic_matches(pattern, type)
