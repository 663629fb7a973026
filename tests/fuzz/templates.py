"""Flow templates: a refusal with a position, or a template that fills in and never expands a value."""

import msgspec

from rowcast.core import exact_json
from rowcast.core.errors import InvalidInput
from rowcast.core.events.event import RawEvent
from rowcast.core.flows.templates import MAX_PATHS, Values, parse_template

EXAMPLES = [
    "Order {{ resourceId }} for {{data.email}} came to {{data.total}}.",
    "{{data.lines | json}}",
    "{{ data['ship to'] }} / {{data.lines[0].sku}} / {{previous.total}}",
    '{{"{{"}} literal }} {{"a\\"b"}} {{id}}{{occurredAt}}{{changed}}',
]
FRAGMENTS = [*"{}[]|.\"'\\ 0(", "{{", "}}", "| json", "data", ".note", "{{data.note}}", "actor", "==", "not "]
# If a filled-in value were read as a template, this one would show the total.
NOTE = "<{{data.total}}>"
ROW = {"email": "ada@example.com", "total": 12, "note": NOTE, "ship to": None, "lines": [{"sku": "A-1"}]}
VALUES = Values(
    RawEvent(
        id="evt_1",
        type="order.updated",
        resource="order",
        resource_id="7",
        occurred_at="2030-01-31T00:00:00Z",
        actor="user:1",
        data=msgspec.Raw(exact_json.encode(ROW)),
        changed=["total"],
        previous=msgspec.Raw(b'{"total": 1.50}'),
        table="public.orders",
        transaction_id="1",
        truncated=False,
    )
)


def check(text: str) -> bool:
    try:
        parse_template(text, in_payload=True).value(VALUES)
        filled = parse_template(text).fill(VALUES)
    except InvalidInput as error:
        assert 0 <= error.position <= len(text)
        assert error.message.encode()
        return False
    if "{{" not in text:
        assert filled == text
    # A complete template is unchanged by what follows it, as long as there is room for another path.
    if text.count("{{") < MAX_PATHS:
        assert parse_template(text + " {{data.note}}").fill(VALUES) == f"{filled} {NOTE}"
    return True
