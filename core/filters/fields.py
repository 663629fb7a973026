"""Which fields of an event's `data` a filter names."""

from collections.abc import Iterator

from rowcast.core.filters.syntax import All, Array, Comparison, Constant, Either, Node, Not, Path

_CHANGED = Path("changed", ())


def fields_in(node: Node) -> Iterator[str]:
    """Fields that are read from `data` or `previous`, or looked for in `changed`."""
    match node:
        case Path("data" | "previous", (first, *_)) if first.name is not None:
            yield first.name
        case Comparison(left, "contains", Constant(str(name))) if left == _CHANGED:
            yield name
        case Comparison(Constant(str(name)), "in", right) if right == _CHANGED:
            yield name
        case Comparison(left, "==" | "!=", Constant(list(names))) if left == _CHANGED:
            yield from (name for name in names if isinstance(name, str))
        case Comparison(left, _, right):
            yield from fields_in(left)
            yield from fields_in(right)
        case Not(operand):
            yield from fields_in(operand)
        case All(members) | Either(members) | Array(members):
            for member in members:
                yield from fields_in(member)
