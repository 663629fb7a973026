import msgspec

from rowcast.core.delivery.coalescing import Diff, with_earlier_diffs
from rowcast.core.events.event import LoggedEvent


def test_a_previous_value_that_was_cut_is_not_replaced_by_a_later_one():
    previous = msgspec.Raw(b'{"note": "second", "total": 1.50}')
    last = LoggedEvent(
        "e", "order.updated", "order", "1", "", "", msgspec.Raw(b"{}"), ["note", "total"], previous,
        "orders", "1", False, "default",
    )  # fmt: skip
    merged = with_earlier_diffs(last, [Diff(["note"], "{}", truncated=True)])
    assert (merged.changed, bytes(merged.previous)) == (["note", "total"], b'{"total":1.50}')
    assert merged.truncated
