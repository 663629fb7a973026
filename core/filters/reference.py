"""Topics and filters, explained for the vocabulary endpoint, MCP and the dashboard."""

from typing import Any

import msgspec

from rowcast.core.events.topics import EXACT_ONLY_TYPES, MAX_TOPICS
from rowcast.core.filters.objects import OPERATORS
from rowcast.core.filters.syntax import MAX_CHARACTERS, MAX_LEVELS, MAX_TOKENS


class Example(msgspec.Struct, frozen=True):
    filter: str | dict[str, Any]
    description: str


class PatternExample(msgspec.Struct, frozen=True):
    pattern: str
    description: str


PATTERN_RULES = (
    "An event's type is <resource>.<verb>, in a-z, 0-9 and _.",
    "A pattern is a type in which either segment may be *, which accepts any one segment. * alone is *.*.",
    "* stands for a whole segment: ord*.created is refused, and so is order with no verb.",
    f"Give 1 to {MAX_TOPICS} patterns. An event is selected if any of them matches.",
    f"No wildcard matches <resource>.snapshot, {', '.join(sorted(EXACT_ONLY_TYPES))}. Name those exactly.",
)

PATTERN_EXAMPLES = (
    PatternExample("order.created", "New orders"),
    PatternExample("order.*", "Everything that happens to orders, aliases included"),
    PatternExample("*.deleted", "Deletions of any resource"),
    PatternExample("*", "Every type but those that must be named exactly"),
)

GRAMMAR = """\
expression := and ("or" and)*
and        := not ("and" not)*
not        := "not" not | comparison
comparison := primary (op primary)?
op         := == != < <= > >= in contains startsWith endsWith
primary    := literal | path | "[" (primary ("," primary)*)? "]" | "(" expression ")"
literal    := string | number | true | false | null
path       := root ("." segment | "[" integer "]" | "[" string "]")*
root       := type | actor | resource | changed | data | previous | context"""

FILTER_RULES = (
    "data is the row as written. After an update, changed lists the fields that changed and previous "
    "holds their old values; otherwise they are [] and {}.",
    "context is the object that the writer gave to rowcast.set_context, or missing.",
    r"""Strings take either quote and the escapes \" \' \\ \n \t \r. Keywords are case-sensitive.""",
    "Numbers are integers or decimals, maybe negative, and compare exactly.",
    'Indexes count from 0: data.lines[0] or data.lines.0. data["ship to"] reaches any name.',
    "A missing path equals null. == and != are deep JSON equality, with no conversion between types.",
    "< <= > >= hold only between two numbers or two strings. in needs an array on its right.",
    "contains searches an array for a member, or a string for a string.",
    "startsWith and endsWith need two strings.",
    'false, null, missing, 0 and "" count as false. All else is true, [] and {} too.',
    "A filter may also be an object of fields, all of which must hold. A bare field, "
    "payload.x and after.x mean data.x; before.x means previous.x. A bare value means eq. "
    f"Operators: {', '.join(OPERATORS)}.",
    f"Limits: {MAX_CHARACTERS} characters, {MAX_TOKENS} tokens, {MAX_LEVELS} levels.",
    "No filter, or a blank one, matches every event.",
)

EXAMPLES = (
    Example('changed contains "status" and data.status == "paid"', "The status has just become paid"),
    Example("data.total > 100", "The total is over 100"),
    Example('data.country in ["DE", "FR", "NL"]', "The country is one of these"),
    Example("data.stock < 5 and previous.stock >= 5", "Stock has just fallen below 5"),
    Example("data.price < previous.price", "The price went down"),
    Example('changed contains "shipped_at" and previous.shipped_at == null', "An empty field was filled in"),
    Example('not actor startsWith "flow:"', "The write was not made by a flow"),
    Example('data.email endsWith "@example.com" or data.tags contains "vip"', "Either of two conditions"),
    Example('data.lines[0].sku == "A-1"', "A value inside a JSON column"),
    Example('data["ship to"] != null', "A column with a space in its name is set"),
    Example(
        {"severity": {"in": ["P1", "P2"]}, "payload.usagePercent": {"gte": 90}},
        "As an object: severe, and at 90% or more",
    ),
    Example({"before.status": "open", "after.status": "closed"}, "As an object: went from open to closed"),
)
