"""Serves an operation as a tool. Its signature says what is parsed, and what the input schema shows."""

import inspect
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, get_type_hints

import msgspec

from rowcast.api.operations.base.context import Caller, Context, Runtime, Scope, enter_store
from rowcast.api.operations.base.etags import Tagged
from rowcast.api.operations.base.inputs import Input, parse, without_read_only
from rowcast.api.operations.base.safeguards import as_keywords, safeguards_of
from rowcast.core import exact_json
from rowcast.core.errors import InvalidInput

Json = dict[str, Any]
STORE_ID = {"type": "string", "description": "Only for an operator token. By default `default`."}


class _Identified(Input):
    id: str


class _Safeguards(Input):
    etag: str | None = None
    idempotency_key: str | None = None


@dataclass(frozen=True)
class Tool:
    name: str
    operation: Callable[..., Awaitable[Any]]
    # `changes` may overwrite or remove something; `adds` does not.
    effect: Literal["reads", "adds", "changes"]
    # What an agent should know besides the operation's own description.
    advice: str = ""
    # The tool that lists what `id` names.
    ids_from: str | None = None
    # Whether it leads to requests or mail to the outside.
    sends: bool = False

    @property
    def scopes(self) -> tuple[Scope, ...]:
        return tuple(vars(self.operation)["scopes"])

    @property
    def description(self) -> str:
        needs = f"Needs {' and '.join(self.scopes)}."
        return " ".join(f"{inspect.getdoc(self.operation)} {self.advice} {needs}".split())

    @cached_property
    def input_schema(self) -> Json:
        fields = _schema_of(self._input)
        properties, required = {**fields["properties"], "storeId": STORE_ID}, fields["required"]
        for each in safeguards_of(self.operation):
            properties[each.argument] = {"type": "string", "description": each.description}
        if str in self._parameters:
            properties = {"id": {"type": "string", "description": f"From {self.ids_from}."}, **properties}
            required = ["id", *required]
        return {
            "type": "object",
            "properties": properties,
            "required": required,
            "additionalProperties": False,
        }

    async def call(self, runtime: Runtime, caller: Caller, arguments: Json) -> object:
        caller.require_rights_for(self.operation)
        fields = dict(arguments)
        by_type: dict[Any, Any] = {Context: await enter_store(runtime, caller, fields.pop("storeId", None))}
        if str in self._parameters:
            if "id" not in fields:
                raise InvalidInput("id is required.", field="id")
            by_type[str] = parse(_Identified, {"id": fields.pop("id")}).id
        keywords = self._take_safeguards(fields)
        by_type[self._input] = parse(self._input, self._as_rest_takes(fields), from_text=self._is_query)
        result = await self.operation(*(by_type[hint] for hint in self._parameters), **keywords)
        if self.effect == "reads" and isinstance(result, Tagged):
            return {**exact_json.decode(exact_json.encode(result)), "etag": result.etag}
        return {"id": by_type[str], "deleted": True} if result is None else result

    def _take_safeguards(self, fields: Json) -> Json:
        """Removes them from `fields`, and gives them as the operation's keyword arguments."""
        named = [each for each in safeguards_of(self.operation) if each.argument in fields]
        values = {each.argument: fields.pop(each.argument) for each in named}
        parse(_Safeguards, values)
        given = {each: values[each.argument] for each in named if values[each.argument] is not None}
        return as_keywords(given, f"tool {self.name}", fields)

    def _as_rest_takes(self, fields: Json) -> Json:
        """Accepts what REST does: `since: 0` as a number, and a whole object with its read-only fields."""
        if self._is_query and type(fields.get("since")) is int:
            return fields | {"since": str(fields["since"])}
        if self.effect == "changes" and "createdAt" in fields:
            return without_read_only(fields, self._input, get_type_hints(self.operation)["return"])
        return fields

    @property
    def _is_query(self) -> bool:
        return self.name.startswith("list_")

    @cached_property
    def _parameters(self) -> list[Any]:
        hints = get_type_hints(self.operation)
        parameters = inspect.signature(self.operation).parameters.values()
        return [hints[each.name] for each in parameters if each.kind is not each.KEYWORD_ONLY]

    @property
    def _input(self) -> type[Input]:
        return next((hint for hint in self._parameters if issubclass(hint, Input)), Input)


def _schema_of(shape: type[Input]) -> Json:
    """With every reference written out, as many clients and models don't follow them."""
    (schema,), definitions = msgspec.json.schema_components([shape], ref_template="{name}")

    def written_out(node: Any) -> Any:
        if isinstance(node, list):
            return [written_out(member) for member in node]
        if not isinstance(node, dict):
            return node
        if "$ref" in node:
            definition = {key: value for key, value in definitions[node["$ref"]].items() if key != "title"}
            return written_out(definition | {key: value for key, value in node.items() if key != "$ref"})
        # A discriminator only points at definitions; each choice states its own tag.
        return {key: written_out(value) for key, value in node.items() if key != "discriminator"}

    whole: Json = written_out(schema)
    return whole
