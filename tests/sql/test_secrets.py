"""Excluded and redacted columns."""

import subprocess

import psycopg
import pytest

SECRET_NAMES = """password passwordHash encrypted_password user_pwd reset_token accessToken
    refresh_tokens client_secret
    SECRET private_key privateKey api_key APIKey credentials"""
PLAIN_NAMES = (
    "secretary token_count token_id password_changed_at input_tokens passenger public_key tokenizer key"
)


def test_redacted_changes_are_events_and_excluded_ones_are_not(db, take):
    db.execute(
        "create table t (card text, pin text); select rowcast.track('t', exclude => '{card}', "
        "redact => '{pin}')"
    )
    db.execute("insert into t values ('1', null); update t set card = '2'")
    db.execute("update t set pin = 'a'; update t set pin = 'b'; update t set pin = 'b'")
    assert [(e.data, e.changed, e.previous) for e in take()] == [
        ({"pin": None}, [], {}),
        ({"pin": "[redacted]"}, ["pin"], {"pin": None}),
        ({"pin": "[redacted]"}, ["pin"], {"pin": "[redacted]"}),
    ]


def test_columns_named_like_secrets_are_redacted_with_a_notice(db, take, notices):
    columns = ", ".join(f"\"{name}\" text default 'x'" for name in f"{SECRET_NAMES} {PLAIN_NAMES}".split())
    db.execute(f"create table t ({columns}); select rowcast.track('t'); insert into t default values")
    (event,) = take()
    assert event.data == dict.fromkeys(SECRET_NAMES.split(), "[redacted]") | dict.fromkeys(
        PLAIN_NAMES.split(), "x"
    )
    assert ", ".join(SECRET_NAMES.split()) in notices[0]


def test_the_rule_covers_later_columns_until_a_list_replaces_it(db, take):
    db.execute(
        "create table t (password text); select rowcast.track('t'); alter table t rename password to pw"
    )
    write = "insert into t values ('a', 'b')"
    db.execute(f"alter table t add api_token text; {write}; select rowcast.track('t'); {write}")
    db.execute(f"select rowcast.track('t', redact => '{{}}'); {write}")
    hidden = {"pw": "[redacted]", "api_token": "[redacted]"}
    assert [e.data for e in take()] == [hidden, hidden, {"pw": "a", "api_token": "b"}]


@pytest.mark.parametrize("meeting", ["insert into t values (0, 'HUSH')", "select rowcast.refresh_captures()"])
@pytest.mark.parametrize("then", ["select", "select rowcast.refresh_captures()", "select rowcast.track('t')"])
def test_a_later_secret_stays_hidden_when_it_is_renamed(db, connect, take, meeting, then):
    db.execute("create table t (id int primary key); select rowcast.track('t')")
    writer = connect()
    writer.execute("insert into t values (1)")
    db.execute(f"alter table t add api_token text; {meeting}")
    for old, new in [("api_token", "a"), ("a", "b")]:
        db.execute(f"alter table t rename {old} to {new}; {then}")
        writer.execute(f"update t set {new} = 'HUSH{new}' where id = 1")
        events = take()
        assert events[-1].data == {"id": 1, new: "[redacted]"}
        assert "HUSH" not in str(events)


def test_a_later_secret_stays_hidden_in_a_restored_copy(db, database_url, make_database, postgres_binaries):
    db.execute(
        """create table t (gone int, id int); select rowcast.track('t');
           alter table t drop gone, add api_token text, add note text;
           insert into t values (1, 'HUSH', 'hello');
           alter table t rename api_token to a; select rowcast.refresh_captures();
           delete from rowcast.inbox"""
    )
    copy = make_database()
    dump = subprocess.run([postgres_binaries / "pg_dump", database_url], check=True, capture_output=True)
    restore = [postgres_binaries / "psql", "-Xq1", "-v", "ON_ERROR_STOP=1", copy]
    subprocess.run(restore, input=dump.stdout, check=True, stdout=subprocess.DEVNULL)
    with psycopg.connect(copy) as restored:
        restored.execute("select rowcast.refresh_captures(); alter table t rename a to b; delete from t")
        events = restored.execute("select data::jsonb from rowcast.inbox").fetchall()
    assert events == [({"id": 1, "b": "[redacted]", "note": "hello"},)]


@pytest.mark.parametrize("isolation", ["read committed", "repeatable read", "serializable"])
def test_writers_that_meet_a_later_secret_at_once_both_commit(db, connect, take, isolation):
    db.execute("create table t (id int); select rowcast.track('t'); alter table t add api_token text")
    writers = [connect(), connect()]
    for writer in writers:
        writer.execute(f"set lock_timeout = '1s'; begin isolation level {isolation}")
        writer.execute("insert into t values (1, 'HUSH')")
    for writer in writers:
        writer.execute("commit")
    assert [e.data["api_token"] for e in take()] == ["[redacted]"] * 2


def test_no_hidden_value_reaches_the_schema_or_a_warning(db, database_url, postgres_binaries, notices, drain):
    db.execute(
        """create table t (id int primary key, shop text, card text, pin json, doc json, body text);
           create table sessions (token text primary key, n int);
           select rowcast.track('t', store_column => 'shop', exclude => '{card}', redact => '{pin}');
           select rowcast.track('sessions'), rowcast.alias('t.touched', 't.*')"""
    )
    writes = r"""
        insert into t values (1, 'a', 'HUSH1', '"HUSH2"', null, 'SHOWN'),
        (2, 'a', 'HUSH3', '"HUSH4\u0000"', null, '');
        update t set shop = 'b'; update t set doc = '"\u0000"';
        update t set body = repeat('x', 50000), doc = null;
        update t set {pin} = '"HUSH5"'; select rowcast.backfill_batch('t', null, 10); analyze t;
        delete from t;
        insert into sessions values ('HUSH6', 1); update sessions set token = 'HUSH7'; delete from sessions"""
    db.execute(writes.replace("{pin}", "pin"))
    db.execute("alter table t rename card to c; alter table t rename pin to p")
    drain()
    db.execute(writes.replace("{pin}", "p"))
    db.execute(
        "alter table rowcast.inbox add check (false) not valid; insert into t values (3, 'a', 'HUSH8', '8')"
    )

    command = [postgres_binaries / "pg_dump", "--schema=rowcast", database_url]
    dump = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    assert "SHOWN" in dump
    assert "WARNING" in str(notices)
    assert "HUSH" not in dump + str(notices)
