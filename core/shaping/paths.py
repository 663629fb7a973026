"""The `path` of an entry in `requests`: text with values from the event, and named secrets."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import quote

from rowcast.core.errors import InvalidInput
from rowcast.core.flows.templates import Template, Values, parse_template, placeholders
from rowcast.core.webhooks.request_headers import SECRET_REFERENCE
from rowcast.core.webhooks.urls import encode_as_typed, has_dot_segment

# After a lone %, a value such as "2F" would complete an escape, and so stop being text.
_BROKEN_ESCAPE = re.compile(r"%(?![0-9A-Fa-f]{2})")


@dataclass(frozen=True)
class _Value:
    source: str
    template: Template

    def fill(self, values: Values) -> str:
        text = self.template.fill(values)
        if text in ("", ".", ".."):
            # Any of these would turn a request about one document into one about its whole collection.
            fault = "is a dot or two" if text else "is missing, null or empty"
            raise InvalidInput(f"{self.source} {fault}, which a path can't hold.")
        return quote(text, safe="")


@dataclass(frozen=True)
class _Secret:
    name: str


class PathTemplate:
    def __init__(self, text: str) -> None:
        """Raises InvalidInput, with a position."""
        if text[:1] not in ("", "/", "?"):
            raise InvalidInput("A path starts with /, or with ? if it is only a query.", position=0)
        self._parts: list[str | _Value | _Secret] = []
        end = 0
        for found in placeholders(text):
            self._parts += [_literal(text[end : found.start()], end), _placeholder(found)]
            end = found.end()
        self._parts.append(_literal(text[end:], end))
        if has_dot_segment("".join(part if isinstance(part, str) else "x" for part in self._parts)):
            raise InvalidInput("A path can't have a segment . or .., as it must stay under the target's URL.")

    def fill(self, values: Values, secrets: Mapping[str, str] | None) -> str:
        """Percent-encoded. Without `secrets`, their references stay as they are, for showing."""
        pieces = []
        for part in self._parts:
            if isinstance(part, str):
                pieces.append(part)
            elif isinstance(part, _Value):
                pieces.append(part.fill(values))
            else:
                pieces.append(f"{{{{secrets.{part.name}}}}}" if secrets is None else secrets[part.name])
        return "".join(pieces)


def secret_for_path(name: str, secrets: Mapping[str, str]) -> str:
    """A secret keeps its slashes and its query, as a chat service's token has them."""
    if name not in secrets:
        raise InvalidInput(f"A path uses the secret {name}, which is not set.")
    if has_dot_segment(secrets[name]):
        raise InvalidInput(f"The secret {name} has a segment . or .., which a path can't hold.")
    return encode_as_typed(_BROKEN_ESCAPE.sub("%25", secrets[name]))


def _literal(text: str, offset: int) -> str:
    # This refuses a {{ that is never closed.
    _parse(text, offset)
    if broken := _BROKEN_ESCAPE.search(text):
        raise InvalidInput("Write a percent sign as %25.", position=offset + broken.start())
    if "#" in text:
        raise InvalidInput("A fragment is never sent. Write # as %23.", position=offset + text.index("#"))
    return encode_as_typed(text)


def _placeholder(found: re.Match[str]) -> _Value | _Secret:
    if secret := SECRET_REFERENCE.fullmatch(found[0]):
        return _Secret(secret[1])
    return _Value(found[0], _parse(found[0], found.start()))


def _parse(text: str, offset: int) -> Template:
    try:
        return parse_template(text)
    except InvalidInput as error:
        raise InvalidInput(error.message, position=offset + (error.position or 0)) from None
