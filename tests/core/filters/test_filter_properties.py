import json

from hypothesis import given, settings
from hypothesis import strategies as st

from rowcast.core.errors import InvalidInput
from rowcast.core.filters import compile_filter, subject_from
from rowcast.core.filters.syntax import COMPARISONS, ROOTS

seeded = settings(derandomize=True, deadline=None, max_examples=300)

# Few distinct values, so that comparisons often hold.
numbers = st.sampled_from([0, 1, -1, 1.0, 0.1, 2.5, 2**53, 2**53 + 1])
strings = st.sampled_from(["", "a", "ab", "b", "1", 'é"\n'])
scalars = st.none() | st.booleans() | numbers | strings
arrays = st.lists(scalars | st.lists(scalars, max_size=2), max_size=3)
literals = scalars | arrays
values = literals | st.dictionaries(st.sampled_from(["a", "0"]), literals)
rows = st.fixed_dictionaries({"a": values}, optional={"b": values})


def spell(value):
    return json.dumps(value, ensure_ascii=False)


paths = st.builds(
    str.__add__, st.sampled_from(ROOTS), st.sampled_from(["", ".a", ".b", ".0", "[1]", '["a"].a', ".a[0][0]"])
)
expressions = st.recursive(
    paths | literals.map(spell),
    lambda inner: st.one_of(
        st.builds("({} {} {})".format, inner, st.sampled_from([*COMPARISONS, "and", "or"]), inner),
        st.builds("(not {})".format, inner),
        st.builds("[{}, {}]".format, inner, inner),
    ),
    max_leaves=6,
)
fragments = st.sampled_from(
    [*ROOTS, *COMPARISONS, *"()[]{}.,:\"'\\-=!&“ 1a\x00\ud800", " not ", " and ", "1.5"]
)


@st.composite
def damaged(draw):
    text = draw(expressions | rows.map(spell))
    cut = draw(st.integers(0, len(text)))
    return text[:cut] + draw(fragments) + text[cut + draw(st.integers(0, 2)) :]


@settings(seeded, max_examples=600)
@given(st.text() | st.lists(fragments).map("".join) | damaged())
def test_any_text_parses_or_gives_a_positioned_error(text):
    try:
        predicate = compile_filter(text)
    except InvalidInput as error:
        assert 0 <= error.position <= len(text)
        assert error.message.encode()
    else:
        assert type(predicate(subject_from({}))) is bool


@seeded
@given(expressions, st.dictionaries(st.sampled_from(ROOTS), values | rows))
def test_evaluation_never_raises_and_not_inverts_it(text, event):
    subject = subject_from(event)
    assert compile_filter(text)(subject) is (not compile_filter(f"not {text}")(subject))


@seeded
@given(values, literals)
def test_a_constant_compares_like_the_same_value_read_from_the_event(left, right):
    subject = subject_from({"data": {"a": left, "b": right}})
    for operator in COMPARISONS:
        specialised = compile_filter(f"data.a {operator} {spell(right)}")
        assert specialised(subject) is compile_filter(f"data.a {operator} data.b")(subject)


SPELLINGS = {
    "eq": ("{} == {}", literals),
    "ne": ("{} != {}", literals),
    "gt": ("{} > {}", numbers | strings),
    "gte": ("{} >= {}", numbers | strings),
    "lt": ("{} < {}", numbers | strings),
    "lte": ("{} <= {}", numbers | strings),
    "in": ("{} in {}", arrays),
    "nin": ("not {} in {}", arrays),
    "contains": ("{} contains {}", literals),
    "startsWith": ("{} startsWith {}", strings),
    "endsWith": ("{} endsWith {}", strings),
    "exists": ("({} != null) == {}", st.booleans()),
}
FIELDS = {"a": "data.a", "payload.b": "data.b", "after.a.0": "data.a[0]", "before.a": "previous.a"}


@seeded
@given(st.data(), rows, rows)
def test_an_object_filter_agrees_with_its_expression(choices, data, previous):
    source, conditions = {}, []
    for field in choices.draw(st.lists(st.sampled_from(list(FIELDS)), min_size=1, max_size=2, unique=True)):
        operator = choices.draw(st.sampled_from(list(SPELLINGS)))
        template, operands = SPELLINGS[operator]
        operand = choices.draw(operands)
        source[field] = {operator: operand}
        conditions.append(template.format(FIELDS[field], spell(operand)))
    subject = subject_from({"data": data, "previous": previous})
    assert compile_filter(source)(subject) is compile_filter(" and ".join(conditions))(subject)
