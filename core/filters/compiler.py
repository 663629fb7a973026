"""Turns a filter's tree into closures, once, so that matching an event walks no tree."""

from collections.abc import Callable
from functools import lru_cache
from operator import attrgetter
from typing import Any

from rowcast.core.filters.members import contains, is_member
from rowcast.core.filters.subject import Subject
from rowcast.core.filters.syntax import All, Array, Comparison, Constant, Either, Node, Not, Path, Step
from rowcast.core.filters.values import CONTAINERS, NUMBERS, ORDERINGS, RELATIONS, is_true

Predicate = Callable[[Subject], bool]
Reader = Callable[[Subject], Any]


def compile_test(node: Node) -> Predicate:
    match node:
        case All(operands):
            return _all([compile_test(operand) for operand in operands])
        case Either(operands):
            return _either([compile_test(operand) for operand in operands])
        case Not(operand):
            test = compile_test(operand)
            return lambda subject: not test(subject)
        case Comparison(left, "!=", right):
            return compile_test(Not(Comparison(left, "==", right)))
        case Comparison(Path() as path, operator, Constant(value)) if type(value) not in CONTAINERS:
            return _shared_comparison(path, operator, value)
        case Comparison(left, operator, Constant(value)):
            return _against_constant(compile_reader(left), operator, value)
        case Comparison(left, operator, right):
            return _comparison(compile_reader(left), operator, compile_reader(right))
        case _:
            read = compile_reader(node)
            return lambda subject: is_true(read(subject))


def _all(tests: list[Predicate]) -> Predicate:
    if len(tests) == 1:
        return tests[0]

    def all_hold(subject: Subject) -> bool:
        for test in tests:  # noqa: SIM110 (all() would make a generator for every event)
            if not test(subject):
                return False
        return True

    return all_hold


def _either(tests: list[Predicate]) -> Predicate:
    def one_holds(subject: Subject) -> bool:
        for test in tests:  # noqa: SIM110 (any() would make a generator for every event)
            if test(subject):
                return True
        return False

    return one_holds


@lru_cache(maxsize=4096, typed=True)
def _shared_comparison(path: Path, operator: str, constant: Any) -> Predicate:
    """Many filters have the same clauses. One closure for each keeps them in the CPU's cache."""
    return _against_constant(compile_reader(path), operator, constant)


def _against_constant(read: Reader, operator: str, constant: Any) -> Predicate:
    """Nearly every comparison has this shape, so the constant's type is looked at here and not per event."""
    kind = type(constant)
    if operator == "==" and (constant is None or kind is bool):
        return lambda subject: read(subject) is constant
    if operator == "==" and kind is str:
        return lambda subject: read(subject) == constant
    if operator == "==" and kind in NUMBERS:
        return lambda subject: type(value := read(subject)) in NUMBERS and value == constant
    if operator in ORDERINGS and kind in NUMBERS:
        ordered = ORDERINGS[operator]
        return lambda subject: type(value := read(subject)) in NUMBERS and ordered(value, constant)
    if operator == "contains":
        return lambda subject: contains(read(subject), constant, subject)
    if operator == "in" and kind is list and all(type(m) is str or type(m) in NUMBERS for m in constant):
        members, unfit = frozenset(constant), CONTAINERS | {bool}
        return lambda subject: type(value := read(subject)) not in unfit and value in members
    return _comparison(read, operator, lambda subject: constant)


def _comparison(read_left: Reader, operator: str, read_right: Reader) -> Predicate:
    if operator == "in":
        return lambda subject: is_member(read_left(subject), read_right(subject), subject)
    if operator == "contains":
        return lambda subject: contains(read_left(subject), read_right(subject), subject)
    holds = RELATIONS[operator]
    return lambda subject: holds(read_left(subject), read_right(subject))


def compile_reader(node: Node) -> Reader:
    match node:
        case Constant(value):
            return lambda subject: value
        case Path(root, steps):
            return _path_reader(root, steps)
        case Array(members):
            readers = [compile_reader(member) for member in members]
            return lambda subject: [read(subject) for read in readers]
        case _:
            return compile_test(node)


@lru_cache(maxsize=4096)
def _path_reader(root_name: str, steps: tuple[Step, ...]) -> Reader:
    read_root = attrgetter(root_name)
    if not steps:
        return read_root
    if len(steps) == 1 and steps[0].index is None:
        field = steps[0].name
        return lambda subject: root.get(field) if type(root := read_root(subject)) is dict else None
    route = [(step.name, step.index) for step in steps]

    def follow(subject: Subject) -> Any:
        value = read_root(subject)
        for name, index in route:
            if type(value) is dict:
                value = value.get(name)
            elif type(value) is list and index is not None and index < len(value):
                value = value[index]
            else:
                return None
        return value

    return follow
