"""How values of every kind reach an event."""

from decimal import Decimal

import pytest


@pytest.mark.parametrize(
    "awkward", [r'{"k":"\u0000"}', r'"\ud800"', "1e999999", "[" * 5000 + "]" * 5000], ids=len
)
def test_json_that_jsonb_refuses_leaves_the_other_columns_intact(db, take, awkward):
    db.execute("create table t (id int primary key, n int, doc json); select rowcast.track('t')")
    db.execute("insert into t values (1, 1, %s)", (awkward,))
    db.execute("update t set n = 2; update t set n = 2; delete from t")
    events = take()
    assert [(e.type, e.changed, e.data["n"], e.truncated) for e in events] == [
        ("t.created", [], 1, True),
        ("t.updated", ["n"], 2, True),
        ("t.deleted", [], 2, True),
    ]


def test_unconvertible_values_are_compared_by_their_text(db, take):
    db.execute(r"""create table t (id int primary key, doc json); insert into t values (1, '"a\u0000"')""")
    db.execute(r"""select rowcast.track('t'); update t set doc = '"b\u0000"'; update t set doc = '1'""")
    assert [(e.data["doc"], e.previous, e.truncated) for e in take()] == [
        (r'"b\u0000"', {"doc": r'"a\u0000"'}, True),
        (1, {"doc": r'"b\u0000"'}, True),
    ]


def test_types_without_equality_are_compared_as_json(db, take, cluster):
    has_xml = cluster.execute(
        "select setting like '%libxml%' from pg_config where name = 'CONFIGURE'"
    ).fetchone()[0]
    db.execute(
        f"create table t (id int primary key, n int, doc json, page {'xml' if has_xml else 'text'}, at point)"
    )
    db.execute("""insert into t values (1, 1, '{"a": 1, "b": {"c": 1, "d": 2}}', '<a/>', '(1,2)')""")
    db.execute("select rowcast.track('t'); update t set n = 2")
    db.execute("""update t set doc = '{"b":{"d":2,"c":1},"a":1}'""")
    assert [(e.changed, e.previous) for e in take()] == [(["n"], {"n": 1})]


def test_json_null_equals_sql_null(db, take):
    db.execute(
        "create table t (a json, b jsonb); insert into t values (null, 'null'); select rowcast.track('t')"
    )
    db.execute("update t set a = 'null', b = null")
    assert take() == []


def test_values_that_their_type_calls_equal_may_still_change(db, take):
    db.execute("create table t (span interval, code bpchar); insert into t values ('1 day', 'a')")
    db.execute("select rowcast.track('t'); update t set span = '24 hours', code = 'a '")
    assert [e.changed for e in take()] == [["code", "span"]]


def test_no_digit_is_lost(db, take):
    db.execute("create table t (id bigint primary key, amount numeric); select rowcast.track('t')")
    db.execute("insert into t values (9007199254740993, 12345678901234567890.123456789)")
    db.execute("update t set amount = amount + 0.000000001")
    created, updated = take()
    assert created.resource_id == "9007199254740993"
    assert created.data == {"id": 9007199254740993, "amount": Decimal("12345678901234567890.123456789")}
    assert updated.previous == {"amount": Decimal("12345678901234567890.123456789")}


def test_values_that_json_has_no_number_for_are_strings(db, take):
    db.execute(
        "create table t (a float8, b float4, c numeric, d timestamptz, e date); select rowcast.track('t')"
    )
    db.execute("insert into t values ('NaN', '-Infinity', 'NaN', 'infinity', '0044-03-15 BC')")
    db.execute("update t set a = 'NaN', c = 'NaN'")
    assert [e.data for e in take()] == [
        {"a": "NaN", "b": "-Infinity", "c": "NaN", "d": "infinity", "e": "0044-03-15 BC"}
    ]


WRITER_SETTINGS = {
    "TimeZone": "Asia/Kathmandu",
    "DateStyle": "German, DMY",
    "IntervalStyle": "sql_standard",
    "bytea_output": "escape",
    "extra_float_digits": "-10",
    "standard_conforming_strings": "off",
    "quote_all_identifiers": "on",
    "search_path": "",
}
# The table in docs/events.md: type, value, and JSON.
TYPES = [
    ("timestamptz", "2024-03-01 12:00:00.5+02", "2024-03-01T10:00:00.5+00:00"),
    ("timestamptz[]", '{"2024-03-01 12:00+02"}', ["2024-03-01T10:00:00+00:00"]),
    ("timestamp", "2024-03-01 12:00", "2024-03-01T12:00:00"),
    ("date", "2024-03-01", "2024-03-01"),
    ("timetz", "12:00+02", "12:00:00+02"),
    ("interval", "1 day 2 hours", "P1DT2H"),
    ("bytea", "a", "\\x61"),
    ("float8", "1.00000000000001", Decimal("1.00000000000001")),
    ("money", "12", "$12.00"),
    ("daterange", "[2024-03-01,2024-03-05)", "[2024-03-01,2024-03-05)"),
    ("tstzrange", "[2024-03-01 12:00+02,)", '["2024-03-01 10:00:00+00",)'),
    ("point", "(1.00000000000001,2)", "(1.00000000000001,2)"),
    ("public.mood", "glad", "glad"),
    ("public.moment", "2024-03-01 12:00+02", "2024-03-01T10:00:00+00:00"),
    ("public.pair", '(1,"1 day")', {"n": 1, "span": "P1D"}),
]


@pytest.mark.parametrize("added_later", [False, True])
def test_the_writers_settings_never_change_the_json(db, connect, take, added_later):
    db.execute("create type mood as enum ('glad'); create domain moment as timestamptz")
    db.execute("create type pair as (n int, span interval)")
    writer = connect()
    for name, value in WRITER_SETTINGS.items():
        writer.execute("select set_config(%s, %s, false)", (name, value))

    for n, (kind, value, expected) in enumerate(TYPES):
        steps = [f"alter table t{n} add v {kind}", f"select rowcast.track('t{n}')"]
        db.execute(f"create table t{n} (); " + "; ".join(reversed(steps) if added_later else steps))
        writer.execute(f"insert into public.t{n} values ('{value}'); update public.t{n} set v = null")
        created, updated = take()
        assert created.data == updated.previous == {"v": expected}, kind
        assert created.table_name == f"public.t{n}"

    for name, value in WRITER_SETTINGS.items():
        assert writer.execute("select current_setting(%s)", (name,)).fetchone()[0] == value


def test_a_change_in_a_floats_last_digit_is_an_event(db, take):
    db.execute("create table t (v float8); insert into t values (1); select rowcast.track('t')")
    db.execute("set extra_float_digits = -5; update t set v = 1.00000000000001")
    assert [e.changed for e in take()] == [["v"]]


def test_a_huge_value_is_cut(db, take):
    db.execute("create table t (id int primary key, body text); select rowcast.track('t')")
    db.execute("insert into t values (1, repeat('x', 20000000))")
    assert [(e.data, e.truncated) for e in take()] == [({"id": 1, "body": "x" * 1000}, True)]


def test_a_huge_excluded_value_is_never_read(db, take):
    db.execute(
        "create table t (id int primary key, n int, body text); alter table t alter body set storage external"
    )
    db.execute(
        "insert into t values (1, 1, repeat('x', 20000000)); select rowcast.track('t', exclude => '{body}')"
    )
    blocks = "select pg_stat_get_xact_blocks_fetched(reltoastrelid) from pg_class where relname = 't'"
    for change in ("select", "alter table t add later int"):
        db.execute(change)
        with db.transaction():
            before = db.execute(blocks).fetchone()
            db.execute("update t set n = n + 1")
            assert db.execute(blocks).fetchone() == before
    assert [(e.data["n"], "body" in e.data, e.truncated) for e in take()] == [
        (2, False, False),
        (3, False, False),
    ]


def test_the_diff_is_taken_before_the_cut(db, take):
    db.execute(
        "create table t (body text); insert into t values (repeat('x', 40000)); select rowcast.track('t')"
    )
    db.execute("update t set body = overlay(body placing 'y' from 1500)")
    (event,) = take()
    assert (event.changed, event.truncated) == (["body"], True)
    assert event.data == event.previous == {"body": "x" * 1000}


@pytest.mark.parametrize("kind", ["json", "jsonb"])
def test_deep_nesting_is_cut_at_64_levels(db, take, kind):
    db.execute(f"create table t (doc {kind}); select rowcast.track('t')")
    for levels, cut in [(63, False), (64, True), (2000, True)]:
        db.execute("insert into t values (%s)", ("[" * levels + "1" + "]" * levels,))
        db.execute("update t set doc = '1' where doc::text <> '1'")
        created, updated = take()
        assert created.truncated == updated.truncated == cut
        assert created.data == updated.previous
        assert str(created.data["doc"]) == "[" * 63 + ("'[truncated]'" if cut else "1") + "]" * 63


def test_the_worker_carries_on_past_awkward_rows(db, drain):
    db.execute("create table t (id text, doc json, shop text)")
    db.execute("select rowcast.track('t', key => '{id}', store_column => 'shop')")
    noise = "(select string_agg(md5(n::text), '') from generate_series(1, 500) n)"
    db.execute(f"insert into t values ({noise}, (repeat('[', 2000) || repeat(']', 2000))::json, {noise})")
    db.execute(r"""insert into t values ('2', '"\u0000"', 'acme')""")
    drain()
    events = db.execute("select store_id, truncated from rowcast.events order by id").fetchall()
    assert events == [("unassigned", True), ("acme", True)]


def test_the_largest_field_is_cut_first_and_small_ones_stay_whole(db, take):
    db.execute("create table t (embedding real[], tags text[], note text); select rowcast.track('t')")
    tags = [f"tag {n}" for n in range(30)]
    db.execute("insert into t values (array_fill(0.12345, '{5000}'), %s, repeat('x', 5000))", [tags])
    (event,) = take()
    assert event.truncated
    assert event.data == {"embedding": [Decimal("0.12345")] * 25, "tags": tags, "note": "x" * 5000}


def test_previous_is_cut_before_data_of_the_same_size(db, take):
    db.execute("create table t (body text); insert into t values (repeat('a', 20000))")
    db.execute("select rowcast.track('t'); update t set body = repeat('b', 20000)")
    assert [(e.data, e.previous) for e in take()] == [({"body": "b" * 20000}, {"body": "a" * 1000})]


FAILING_CASTS = {
    "raises": "raise 'no JSON for %', $1",
    "asserts": "assert false",
    "gives null": "return null",
    "gives what jsonb refuses": r"""return '"\u0000"'""",
    "recurses for ever": "return to_json($1)",
    "is not permitted": "return (select to_json(rolpassword) from pg_authid limit 1)",
}


@pytest.mark.parametrize("cast", FAILING_CASTS)
def test_a_failing_cast_costs_only_its_own_column(db, take, notices, cast):
    db.execute(
        f"""create type mood as enum ('glad', 'sad');
            create function mood_json(mood) returns json language plpgsql
                as $$ begin {FAILING_CASTS[cast]}; end $$;
            create cast (mood as json) with function mood_json;
            create function mood_text(mood) returns text language plpgsql as $$ begin raise 'no'; end $$;
            create cast (mood as text) with function mood_text;
            create table t (id int primary key, mood mood, moods mood[], tags text[]);
            select rowcast.track('t', strict => true)"""
    )
    db.execute("insert into t values (1, 'glad', '{glad}', '{a}')")
    db.execute("update t set mood = 'glad'; update t set mood = 'sad'")
    row = {"id": 1, "mood": "glad", "moods": "{glad}", "tags": ["a"]}
    assert [(e.data, e.previous, e.truncated) for e in take()] == [
        (row, {}, True),
        (row | {"mood": "sad"}, {"mood": "glad"}, True),
    ]
    assert notices == []


def test_names_that_plpgsql_reserves_keep_the_fast_path(db, take):
    db.execute("create table t (id int, loop text[], by text); select rowcast.track('t', exclude => '{by}')")
    # The general path would hide a fast path that fails.
    db.execute("alter function rowcast.describe_write rename to out_of_order")
    db.execute("insert into t values (1, '{a}', 'b'); update t set loop = '{}'")
    assert [e.data for e in take()] == [{"id": 1, "loop": ["a"]}, {"id": 1, "loop": []}]
