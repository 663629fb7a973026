import pytest

from rowcast.core.errors import InvalidInput
from rowcast.core.filters import compile_filter


def error_of(source):
    with pytest.raises(InvalidInput) as caught:
        compile_filter(source)
    assert caught.value.field == "filter"
    return caught.value


# ‸ marks the position.
@pytest.mark.parametrize(
    ("marked", "message"),
    [
        ("data.a ‸= 1", "Use '=='"),
        ("data.a ‸&& data.b", "Use 'and'"),
        ("data.a ‸|| data.b", "Use 'or'"),
        ("‸!data.a", "Use 'not'"),
        ("data.a ‸=== 1", "Use '=='"),
        ("data.a ‸!== 1", "Use '!='"),
        ("data.a ‸<> 1", "Use '!='"),
        ("data.a ‸=> 1", "Use '>='"),
        ("data.a ‸≥ 1", "Use '>='"),
        ("data.a ‸&gt; 1", "Use '>'"),
        ("data.a > ‸−1", "Use '-'"),
        ("‸status == 1", "type, actor, resource, changed, data, previous"),
        ("data.a == ‸paid", 'in quotes: "paid"'),
        ("‸previus.a", 'Did you mean "previous"'),
        ("‸NEW.a", 'Use "data"'),
        ("‸Data.a", 'write "data"'),
        ("data.a == ‸True", 'write "true"'),
        ("data.a == ‸None", 'Use "null"'),
        ("data.a ‸AND data.b", 'write "and"'),
        ("data.a ‸starts_with 'x'", 'write "startsWith"'),
        ("data.a ‸IS NULL", "== null"),
        ("data.a ‸like 'x%'", "contains, startsWith"),
        ("data.a ‸not in [1]", 'Put "not" before'),
        ("data.a in (1‸, 2)", "square brackets"),
        ("data.a.includes‸('x')", "no functions"),
        ("data.a‸->>'b'", "with dots"),
        ("data.ship‸-to", "brackets"),
        ("data.a ‸+ 1", "no arithmetic"),
        ("data.a == 1‸;", "semicolon"),
        ("‸`data.a`", "backticks"),
        ("data.a == ‸“paid”", "straight quotes"),
        ("data.a == ‸‘paid’", "straight quotes"),
        ('data.a == "paid‸”', "straight quotes"),
        ('data.a == ‸"paid', "never closed"),
        ('data.a == ‸"paid\\', "never closed"),
        ('data.a == "C:‸\\dir"', "Unknown escape"),
        ('data.a == "‸\x00"', "U+0000"),
        ('data.a == "‸\ud800"', "U+D800"),
        ('"😀" == ‸😀', "U+1F600"),
        ("data.a > ‸1e5", "plain digits"),
        ("data.a > ‸.5", "plain digits"),
        ("data.a > ‸5.", "plain digits"),
        ("data.a > ‸2030-01-31", "in quotes"),
        ("data.a > 1‸,000", "no commas"),
        ("data.a == data.b ‸== data.c", "can't be chained"),
        ("1 < data.a ‸< 3", "can't be chained"),
        ("data.a ==‸", "ends here"),
        ("data.a and ‸or data.b", "Expected a value"),
        ("(data.a‸", 'Expected ")"'),
        ("data.a‸)", 'found ")"'),
        ("data.a ‸data.b", "Expected an operator"),
        ("data.‸", "field name"),
        ("data.a[‸-1]", "from 0 up"),
        ("data.a[‸1.5]", "from 0 up"),
        ("data.a[0‸", 'Expected "]"'),
        ("[1, ‸]", "Expected a value"),
        ("[1 ‸== 1]", 'Expected "," or "]"'),
        ('{"a": ‸“b”}', "straight quotes"),
        ('{"a":‸\u00a01}', "NO-BREAK SPACE"),
        ("{‸'a': 1}", "double quotes"),
        ('{"a": 1} ‸or true', "Nothing can follow"),
        (' ‸{"a": {"above": 1}}', "Unknown operator"),
        ('‸{"a": {"gt": 1}, "a": {"lt": 5}}', "appears twice"),
        ('‸{"a": NaN}', "not JSON numbers"),
        ('‸{"a": 1e99999999999999999999}', "at most 1000"),
    ],
    ids=ascii,
)
def test_an_error_names_its_cause_and_position(marked, message):
    error = error_of(marked.replace("‸", ""))
    assert message in error.message
    assert error.position == marked.index("‸")


def test_a_filter_has_at_most_1000_characters():
    compile_filter('"' + "é" * 998 + '"')
    error = error_of('"' + "é" * 999 + '"')
    assert ("1000 characters" in error.message, error.position) == (True, 1000)


def test_a_filter_has_at_most_400_tokens():
    array = "[" + ",".join("1" * 199) + "]"
    compile_filter(f"not {array}")
    error = error_of(f"not not {array}")
    assert ("400 tokens" in error.message, error.position) == (True, 406)


@pytest.mark.parametrize(("opening", "closing"), [("(", ")"), ("[", "]"), ("not ", "")])
def test_a_filter_has_at_most_32_levels(opening, closing):
    compile_filter(" and ".join([opening * 32 + "data" + closing * 32] * 2))
    error = error_of(opening * 33 + "data" + closing * 33)
    assert ("32 levels" in error.message, error.position) == (True, 32 * len(opening))


def test_deep_json_text_is_refused():
    assert "32 levels" in error_of('{"a":' + "[" * 9000).message


@pytest.mark.parametrize("source", [7, True, ["data.a"]])
def test_a_filter_is_text_or_an_object(source):
    assert "an expression" in error_of(source).message
