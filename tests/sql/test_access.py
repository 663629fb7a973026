"""Who may do what, above all where Rowcast's owner does not own the tables."""

import pytest
from psycopg import errors

from rowcast.adapters.postgres.migrator import migrate

CALLS = {
    "read": [
        "table rowcast.events",
        "table rowcast.deliveries",
        "table rowcast.tracked_tables",
        "select rowcast.history('a', '1')",
        "select rowcast.table_faults()",
    ],
    "emit": ["select rowcast.emit('a.b')"],
    "admin": [
        "select rowcast.mute()",
        "select rowcast.alias('a.c', 'a.b'), rowcast.unalias('a.c')",
        "select rowcast.subscribe('crm', '{a.*}', 'https://crm.example.com')",
        "select rowcast.track_schema(current_user)",
    ],
    "nobody": ["table rowcast.inbox", "table rowcast.subscribers", "table rowcast.mute_key"],
}


def assert_opens(connection, *levels):
    for level, calls in CALLS.items():
        for call in calls:
            if level in levels:
                connection.execute(call)
            else:
                with pytest.raises(errors.InsufficientPrivilege):
                    connection.execute(call)


def upgrade(db, database_url):
    db.execute("update rowcast.schema_state set code_checksum = null")
    migrate(database_url)


def test_public_may_only_name_its_actor_context_and_store(db):
    db.execute("create table t (); select rowcast.track('t')")
    functions = """select proname from pg_proc where pronamespace = 'rowcast'::regnamespace
                   and has_function_privilege('public', oid, 'execute') order by 1"""
    tables = """select relname from pg_class where relnamespace = 'rowcast'::regnamespace
                and relkind in ('r', 'v')
                and has_table_privilege('public', oid, 'select, insert, update, delete')"""
    assert db.execute(functions).fetchall() == [("set_actor",), ("set_context",), ("set_store",)]
    assert db.execute(tables).fetchall() == []


def test_privileges_can_be_put_back_after_a_restore_without_them(db, make_role):
    db.execute(
        "grant all on all routines in schema rowcast to public; revoke all on schema rowcast from public"
    )
    db.execute("select rowcast.apply_privileges()")
    anyone = make_role()
    anyone.execute("select rowcast.set_actor('user:1')")
    assert_opens(anyone)


def test_definer_functions_fix_their_search_path(db):
    db.execute("create table t (); select rowcast.track('t')")
    query = """select proname from pg_proc where pronamespace = 'rowcast'::regnamespace and prosecdef
               and array_position(proconfig, 'search_path=pg_catalog, pg_temp') is null"""
    assert db.execute(query).fetchall() == []


def test_each_level_opens_its_own_and_outlasts_an_upgrade(db, database_url, make_role):
    db.execute("create table t (token text); select rowcast.track('t')")
    nobody, reader, emitter, admin, former = (
        make_role(*levels.split()) for levels in ("", "read", "emit", "admin", "read admin")
    )
    db.execute("select rowcast.revoke_access(%s)", (former.info.user,))
    db.execute("drop function rowcast.emit, rowcast.mute; drop view rowcast.tracked_tables")
    upgrade(db, database_url)
    assert_opens(nobody)
    assert_opens(former)
    assert_opens(reader, "read")
    assert_opens(emitter, "emit")
    assert_opens(admin, "read", "emit", "admin")


def test_a_mistaken_grant_is_explained(db, owner):
    for arguments, words in [(("nobody_at_all", "read"), "no role"), ((owner, "write"), "not a level")]:
        with pytest.raises(errors.InvalidParameterValue, match=words):
            db.execute("select rowcast.grant_access(%s, %s)", arguments)


def test_a_role_that_may_only_insert_is_recorded_and_no_more(db, make_role, take):
    writer = make_role()
    db.execute(
        f"""create table t (id int primary key); alter table t enable row level security;
            create policy anyone on t for insert with check (true); grant insert on t to {writer.info.user};
            select rowcast.track('t')"""
    )
    writer.execute("insert into t values (1)")
    writer.execute("set rowcast.muted = on; select rowcast.set_actor('user:7'); insert into t values (2)")
    assert [(e.resource_id, e.actor) for e in take()] == [("1", f"db:{writer.info.user}"), ("2", "user:7")]
    assert_opens(writer)
    for forgery in [
        "select rowcast.append_event('default', 't.created', '3', '{}')",
        "create table own (id int); create trigger x after insert on own for each row execute function "
        "rowcast.capture_1()",
    ]:
        with pytest.raises(errors.InsufficientPrivilege):
            writer.execute(forgery)


def test_tracking_needs_the_tables_owner(db, make_role):
    admin = make_role("admin")
    db.execute("create table t (); grant all on t to public; select rowcast.track('t')")
    for call in ["track('t')", "untrack('t')", "remove_tracking('t', null)"]:
        with pytest.raises(errors.InsufficientPrivilege, match="Only the owner"):
            admin.execute(f"select rowcast.{call}")


def test_another_roles_tables_from_tracking_to_uninstalling(db, database_url, make_role, take, faults):
    app = make_role("admin")
    app.execute(
        """create table t (id int primary key, card text, n int) partition by range (id);
           select rowcast.track('t', exclude => '{card}');
           create table part partition of t default; insert into t values (1, 'CARD', 1);
           alter table t alter card type varchar(9); alter table t rename card to pan; update t set n = 2;
           select rowcast.backfill_batch('t', null, 5); analyze t"""
    )
    with app.transaction():
        app.execute("update t set n = 3")
        upgrade(db, database_url)
    for fault in faults():
        app.execute(fault.cure)
    app.execute("truncate part; select rowcast.untrack('t'); select rowcast.track('t', exclude => '{pan}')")
    assert [e.data for e in take()] == [
        *({"id": 1, "n": n} for n in (1, 2, 2, 3)),
        {"partition": f"{app.info.user}.part"},
    ]

    db.execute("drop schema rowcast cascade")
    app.execute("insert into t values (2)")
    assert db.execute("select from pg_trigger union all select from pg_statistic_ext").fetchall() == []
