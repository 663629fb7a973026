import pytest

from rowcast.core.errors import InvalidInput
from rowcast.core.webhooks.request_headers import check_headers, fill_secrets


@pytest.mark.parametrize(
    ("headers", "cause"),
    [
        ({"X-Key": "a\r\nX-Evil: 1"}, "one line"),
        ({"X-Key": "grüß"}, "ASCII"),
        ({"X Key": "a"}, "not a header name"),
        ({"X-Key\n": "a"}, "not a header name"),
        ({"Webhook-Signature": "a"}, "can't be overridden"),
        ({"x-acme-event": "a"}, "can't be overridden"),
        ({"X-Key": "a", "x-key": "b"}, "only in case"),
        ({"X-Key": "a" * 4097}, "at most 4096"),
        ({f"X-{n}": "a" for n in range(21)}, "at most 20"),
    ],
)
def test_a_bad_header_is_refused_with_its_cause(headers, cause):
    with pytest.raises(InvalidInput, match=cause):
        check_headers(headers, "Acme")


def test_a_secret_that_would_break_the_header_is_named_but_not_shown():
    with pytest.raises(InvalidInput, match="secret KEY") as caught:
        fill_secrets({"X-Key": "{{ secrets.KEY }}"}, {"KEY": "hush\nhush"})
    assert "hush" not in caught.value.message
