"""A broker's topic with placeholders, filled so that no value can add a level, a wildcard or a space."""

import re

from rowcast.core.errors import InvalidInput

FIELD = "target.topic"
_PLACEHOLDER = re.compile(r"\{\{\s*(store|resource|type)\s*\}\}")
# Kafka allows only letters, digits, dots, hyphens and underscores, so two underscores start an escape.
# An underscore that could be read as the start of one is escaped too, which keeps different values different.
_UNSAFE = re.compile(r"[^A-Za-z0-9_-]|_(?![A-Za-z0-9-])")


class TopicTemplate:
    def __init__(self, text: str) -> None:
        rest = _PLACEHOLDER.sub("", text)
        if "{{" in rest or "}}" in rest:
            raise InvalidInput("A topic can hold only {{store}}, {{resource}} and {{type}}.", field=FIELD)
        self._text = text

    def fill(self, store_id: str, resource: str, event_type: str) -> str:
        values = {
            "store": escape(store_id),
            "resource": escape(resource),
            # Rowcast itself puts the dot in a type, so it stays a level.
            "type": ".".join(map(escape, event_type.split("."))),
        }
        return _PLACEHOLDER.sub(lambda found: values[found[1]], self._text)


def escape(value: str) -> str:
    return _UNSAFE.sub(lambda found: "".join(f"__{byte:02X}" for byte in found[0].encode()), value)
