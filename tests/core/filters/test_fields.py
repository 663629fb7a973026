from rowcast.core.filters import filter_fields


def test_every_way_of_naming_a_field_is_seen():
    source = """not (data.a.x[0] == previous["b c"]) or "d" in changed or changed == ["e"]
                or 1 in [data.f, actor] or type contains "g" or data == null"""
    assert filter_fields(source) == {"a", "b c", "d", "e", "f"}
    assert filter_fields('{"before.a": 1, "b.c": 2}') == {"a", "b"}
    assert filter_fields("data.a =") == filter_fields(None) == set()
