"""A slow, plain evaluator of filters, against which the compiler's shortcuts are checked."""

from rowcast.core.filters.objects import parse_object
from rowcast.core.filters.parser import parse_expression
from rowcast.core.filters.syntax import All, Array, Comparison, Constant, Either, Not, Path
from rowcast.core.filters.tokens import leading_space
from rowcast.core.filters.values import RELATIONS, equal, is_true


def interpret(text, subject):
    start = leading_space(text)
    tree = parse_object(text, start) if text.startswith("{", start) else parse_expression(text)
    return is_true(_value(tree, subject))


def _value(node, subject):
    match node:
        case Constant(value):
            return value
        case Path(root, steps):
            return _follow(getattr(subject, root), steps)
        case Array(members):
            return [_value(member, subject) for member in members]
        case Not(operand):
            return not is_true(_value(operand, subject))
        case All(operands):
            return all(is_true(_value(operand, subject)) for operand in operands)
        case Either(operands):
            return any(is_true(_value(operand, subject)) for operand in operands)
        case Comparison(left, operator, right):
            return _compare(_value(left, subject), operator, _value(right, subject))


def _follow(value, steps):
    for step in steps:
        if isinstance(value, list):
            value = dict(enumerate(value)).get(step.index)
        else:
            value = value.get(step.name) if isinstance(value, dict) else None
    return value


def _compare(left, operator, right):
    if operator == "!=":
        return not equal(left, right)
    if operator == "in":
        return isinstance(right, list) and any(equal(left, member) for member in right)
    if operator == "contains" and isinstance(left, list):
        return any(equal(right, member) for member in left)
    if operator == "contains":
        return isinstance(left, str) and isinstance(right, str) and right in left
    return RELATIONS[operator](left, right)
