"""A recursive-descent parser for the expression grammar in `reference.GRAMMAR`."""

from collections.abc import Iterator
from contextlib import contextmanager

from rowcast.core.errors import InvalidInput
from rowcast.core.filters import hints
from rowcast.core.filters.syntax import (
    COMPARISONS,
    MAX_LEVELS,
    ROOTS,
    All,
    Array,
    Comparison,
    Constant,
    Either,
    Node,
    Not,
    Path,
    Step,
    filter_error,
)
from rowcast.core.filters.tokens import FilterToken, tokenize

_LITERALS = {"true": True, "false": False, "null": None}
_OPERATORS = (*COMPARISONS, "and", "or", "not")


def parse_expression(text: str) -> Node:
    parser = _Parser(text)
    if parser.next.kind == "end":
        return All(())
    node = parser.expression()
    if parser.next.text:
        raise parser.after_value('an operator, "and", "or" or the end of the filter')
    return node


class _Parser:
    def __init__(self, text: str) -> None:
        self._tokens = iter(tokenize(text))
        self._level = 0
        self.next = self._last = next(self._tokens)

    def expression(self) -> Node:
        operands = [self._conjunction()]
        while self._accept("or"):
            operands.append(self._conjunction())
        return Either(tuple(operands)) if len(operands) > 1 else operands[0]

    def _conjunction(self) -> Node:
        operands = [self._negation()]
        while self._accept("and"):
            operands.append(self._negation())
        return All(tuple(operands)) if len(operands) > 1 else operands[0]

    def _negation(self) -> Node:
        if not self._accept("not"):
            return self._comparison()
        with self._nested():
            return Not(self._negation())

    def _comparison(self) -> Node:
        left = self._primary()
        if self.next.text not in COMPARISONS:
            return left
        node = Comparison(left, self._take().text, self._primary())
        if self.next.text in COMPARISONS:
            raise filter_error('Comparisons can\'t be chained: join them with "and".', self.next.position)
        return node

    def _primary(self) -> Node:
        token = self.next
        if token.kind in ("string", "number"):
            return Constant(self._take().value)
        if token.text in _LITERALS:
            return Constant(_LITERALS[self._take().text])
        if token.text in ROOTS:
            return self._path()
        if self._accept("["):
            with self._nested():
                return self._array()
        if self._accept("("):
            with self._nested():
                node = self.expression()
            if not self._accept(")"):
                raise self.after_value('")"')
            return node
        if token.kind == "word" and token.text not in _OPERATORS:
            raise filter_error(hints.for_unknown_root(token.text), token.position)
        advice = {".": hints.NUMBER, "not": hints.NOT_GOES_FIRST}.get(token.text)
        raise self._expected("a value or a path", advice)

    def _array(self) -> Node:
        members = []
        if not self._accept("]"):
            members.append(self._primary())
            while self._accept(","):
                members.append(self._primary())
            if not self._accept("]"):
                raise self._expected('"," or "]"')
        values = [member.value for member in members if isinstance(member, Constant)]
        return Constant(values) if len(values) == len(members) else Array(tuple(members))

    def _path(self) -> Path:
        root, steps = self._take().text, []
        while True:
            if self._accept("."):
                if self.next.kind != "segment":
                    raise self._expected("a field name or an index after the dot", hints.ODD_NAME)
                steps.append(Step.after_dot(self._take().text))
            elif self._accept("["):
                steps.append(self._bracketed_step())
            else:
                return Path(root, tuple(steps))

    def _bracketed_step(self) -> Step:
        if self.next.kind == "string":
            step = Step(self._take().value)
        elif self.next.kind == "number" and self.next.text.isdigit():
            step = Step.after_dot(self._take().text)
        else:
            raise self._expected("an index from 0 up, or a name in quotes")
        if not self._accept("]"):
            raise self._expected('"]"')
        return step

    def _take(self) -> FilterToken:
        self._last, self.next = self.next, next(self._tokens)
        return self._last

    def _accept(self, text: str) -> bool:
        # A string's text has its quotes, and only `_path` meets segments, so neither can pass for a keyword.
        if self.next.text != text:
            return False
        self._take()
        return True

    @contextmanager
    def _nested(self) -> Iterator[None]:
        if self._level == MAX_LEVELS:
            raise filter_error(
                f"A filter can be nested at most {MAX_LEVELS} levels deep.", self._last.position
            )
        self._level += 1
        yield
        self._level -= 1

    def after_value(self, wanted: str) -> InvalidInput:
        """The error for a token that can't follow a complete value."""
        advice = {
            "(": hints.NO_CALLS,
            "not": hints.NOT_GOES_FIRST,
            ",": 'Arrays take square brackets, numbers take no commas, and conditions are joined with "and".',
        }.get(self.next.text)
        if self.next.kind == "word" and not advice:
            advice = hints.for_word(self.next.text)
        return self._expected(wanted, advice)

    def _expected(self, wanted: str, advice: str | None = None) -> InvalidInput:
        token = self.next
        found = {"end": "the filter ends here", "string": "found a string"}.get(
            token.kind, f'found "{token.text}"'
        )
        return filter_error(f"Expected {wanted}, but {found}. {advice or ''}".rstrip(), token.position)
