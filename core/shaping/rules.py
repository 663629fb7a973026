"""Compiles a subscription's `requests`, and fills them in for an event."""

from collections.abc import Mapping, Sequence
from typing import Any

from msgspec import UNSET

from rowcast.core import exact_json
from rowcast.core.errors import InvalidInput
from rowcast.core.events.event import LoggedEvent
from rowcast.core.events.topics import any_topic_matches, check_topics
from rowcast.core.flows.checks import LARGEST_PAYLOAD, blaming
from rowcast.core.flows.templates import (
    MAX_PATHS,
    Template,
    Values,
    map_texts,
    parse_template,
    template_fields,
)
from rowcast.core.shaping.paths import PathTemplate
from rowcast.core.webhooks.request_headers import SECRET_REFERENCE
from rowcast.core.webhooks.request_rules import RequestRule

LARGEST_BODY = 1_000_000


class CompiledRule:
    """Errors name the entry's field, and never quote row data, as they go into the delivery log."""

    def __init__(self, rule: RequestRule, field: str) -> None:
        self.method = rule.method
        self._topics = rule.topics
        self._field = field
        self._path_count = 0
        self._data_fields: set[str] = set()
        if rule.topics is not UNSET:
            with blaming(f"{field}.topics"):
                check_topics(rule.topics)
        with blaming(f"{field}.path"):
            self._path = PathTemplate(rule.path or "")
        self._body = map_texts(rule.body, self._compile_text, f"{field}.body")
        with blaming(f"{field}.body"):
            if rule.body is not UNSET and len(exact_json.encode(rule.body)) > LARGEST_PAYLOAD:
                raise InvalidInput(f"A body can be at most {LARGEST_PAYLOAD:,} bytes of JSON.")
            if self._path_count > MAX_PATHS:
                raise InvalidInput(f"A body can hold at most {MAX_PATHS} paths.")

    def fits(self, event: LoggedEvent) -> bool:
        return self._topics is UNSET or any_topic_matches(self._topics, event.type)

    def path(self, values: Values, secrets: Mapping[str, str] | None) -> str:
        with blaming(f"{self._field}.path"):
            return self._path.fill(values, secrets)

    def body(self, values: Values) -> bytes | None:
        """None stands for the envelope."""
        if self._body is UNSET:
            return b"" if self.method == "DELETE" else None
        with blaming(f"{self._field}.body"):
            self._check_nothing_dropped(values)
            body = exact_json.encode(_filled(self._body, values))
            if len(body) > LARGEST_BODY:
                raise InvalidInput(f"Filled in, it is larger than {LARGEST_BODY:,} bytes.")
        return body

    def _compile_text(self, text: str, field: str) -> Template:
        with blaming(field):
            if secret := SECRET_REFERENCE.search(text):
                raise InvalidInput(
                    "A named secret can go in a path or a header only.", position=secret.start()
                )
            template = parse_template(text, in_payload=True)
        self._path_count += len(template.readers)
        self._data_fields |= template_fields(text)
        return template

    def _check_nothing_dropped(self, values: Values) -> None:
        """Sending null for a field that bounding dropped would tell the receiver that it is empty."""
        data = values.subject.data if values.event.truncated else None
        if isinstance(data, dict) and data.get("_truncated") and (lost := self._data_fields - data.keys()):
            raise InvalidInput(f"The event was cut to size, and has no data.{min(lost)}.")


def compile_rules(rules: Sequence[RequestRule]) -> list[CompiledRule]:
    return [CompiledRule(rule, f"requests[{index}]") for index, rule in enumerate(rules)]


def check_rules(rules: Sequence[RequestRule]) -> None:
    compile_rules(rules)
    for index, rule in enumerate(rules[:-1]):
        if rule.topics is UNSET:
            message = f"requests[{index}] has no topics, so no later entry would ever be used. Put it last."
            raise InvalidInput(message, field=f"requests[{index}].topics")


def entry_fields(entry: Mapping[str, Any]) -> frozenset[str]:
    """The fields of events that a stored entry's path and body name."""
    fields: set[str] = set()
    texts = [SECRET_REFERENCE.sub("", entry.get("path", "")), entry.get("body")]
    map_texts(texts, lambda text, _: fields.update(template_fields(text)), "")
    return frozenset(fields)


def _filled(body: Any, values: Values) -> Any:
    if isinstance(body, dict):
        return {name: _filled(member, values) for name, member in body.items()}
    if isinstance(body, list):
        return [_filled(member, values) for member in body]
    return body.value(values) if isinstance(body, Template) else body
