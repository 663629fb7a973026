from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from rowcast.adapters.postgres.queries import load_queries
from rowcast.api.operations.access.stores import delete_store, finish_deleting_store
from rowcast.api.operations.operator.erase import erase
from rowcast.core.errors import InvalidInput, NotFound
from rowcast.core.undoing.plans import CannotUndo
from tests.support.waiting import wait_for

SCHEMA = """
create table users (id int primary key, name text, password text, card text default 'none', seen int,
    bio text);
create table posts (id int primary key, user_id int references users on delete cascade on update cascade);
create table likes (user_id int references users on delete cascade);
create table keyless (n int);
create table vault (id int primary key, pin int not null);
select rowcast.track('users', exclude => '{card}', ignore => '{seen}'), rowcast.track('posts') as p,
       rowcast.track('keyless') as k, rowcast.track('vault', exclude => '{pin}') as v;
"""
LONG = "repeat('x', 40000)"


def rows_of(db, *tables):
    tables = tables or ("users", "posts", "likes", "keyless", "vault")
    return [[tuple(row) for row in db.execute(f"select * from {table} order by 1")] for table in tables]


def test_each_obstacle_is_named_and_nothing_changes(db, commit, undo, worker):
    db.execute(SCHEMA)
    commit(f"""insert into users select n, 'n', 'secret' from generate_series(1, 9) n;
               update users set bio = {LONG} where id = 4; insert into vault values (1, 1234);
               create table sums (id text primary key, cents int); select rowcast.track('sums');
               insert into sums values ('1', 450), ('x', 0)""")
    cases = [
        (
            "update users set name = 'a' where id = 1",
            "update users set name = 'b' where id = 1",
            "(id = 1): it has changed since, in name",
        ),
        (
            "update users set password = 'new' where id = 2",
            "",
            "(id = 2): the earlier value of password was hidden",
        ),
        ("delete from users where id = 3", "", "(id = 3): the earlier value of password was hidden"),
        ("update users set bio = '' where id = 4", "", "(id = 4): the earlier value of bio was cut"),
        (
            "update users set id = 50 where id = 5",
            "insert into users values (5)",
            "(id = 5): it has changed since: another row",
        ),
        (
            "insert into users values (10, 'n', 'a')",
            "update users set password = 'b' where id = 10",
            "perhaps in password",
        ),
        (
            "insert into users values (11)",
            "insert into posts values (1, 11)",
            "posts (id = 1): a cascade or trigger would delete it",
        ),
        (
            "insert into users values (12)",
            "insert into likes values (12)",
            "likes: a cascade or trigger would delete 1 of",
        ),
        (
            "update users set id = 60 where id = 6",
            "insert into posts values (2, 60)",
            "posts (id = 2): a cascade or trigger would change",
        ),
        (
            "delete from posts where id = 2",
            "delete from users where id = 60",
            "posts (id = 2): insert or update on table",
        ),
        (
            "update users set name = 'a' where id = 7",
            "select rowcast.mute(); delete from users where id = 7",
            "it was deleted",
        ),
        ("delete from vault", "", "column pin needs a value"),
        (
            "delete from sums where id = '1'",
            "alter table sums alter cents type numeric using cents / 100.0",
            "column cents has been altered since",
        ),
        (
            "delete from sums",
            "alter table sums alter id type int using id::int",
            "key's column id has been altered",
        ),
        ("insert into keyless values (1)", "", "keyless: it has no key"),
        ("truncate posts", "", "posts: the transaction truncated it"),
        (
            "insert into posts values (3, 8); update users set name = 'a' where id = 8",
            "alter table users rename name to title",
            "name has been renamed",
        ),
        (
            "insert into vault values (2, 1)",
            "select rowcast.untrack('vault')",
            "vault: it is no longer tracked",
        ),
        (
            "insert into posts values (4)",
            "alter table posts disable trigger user",
            "posts: its trigger is disabled",
        ),
        ("insert into users values (14)", "select rowcast.count_lost_events(1)", "events were lost"),
        (
            "insert into users values (13)",
            "update rowcast.stores set expired_through = (select last_id from rowcast.log_head)",
            "retention",
        ),
    ]
    for statements, later, reason in cases:
        transaction = commit(statements)
        commit(later or "select")
        before = rows_of(db)
        with pytest.raises(CannotUndo) as refusal:
            undo(transaction)
        assert reason in refusal.value.message
        assert "secret" not in refusal.value.message
        assert rows_of(db) == before
    with pytest.raises(NotFound):
        undo(commit("select rowcast.emit('a.b')"))
    with pytest.raises(InvalidInput):
        undo("1; select")

    transaction = commit("insert into users values (20)")
    worker.stop()
    db.execute("insert into users values (21)")
    db.execute("update rowcast.inbox set transaction_id = %s::xid8", [transaction])
    with pytest.raises(CannotUndo, match="still unmatched"):
        undo(transaction)


def test_what_was_not_recorded_is_kept_and_listed(db, commit, undo):
    db.execute(f"{SCHEMA} select rowcast.alias('users.touched', 'users.*')")
    commit(f"insert into users values (1, 'a', 'secret', '4111', 1, {LONG}), (2, 'b', null, '4222', 1, null)")
    transaction = commit("""
        select rowcast.set_store('acme');
        update users set id = 3, name = 'c', seen = 2 where id = 1; delete from users where id = 2""")
    commit("update users set seen = 9")
    present = rows_of(db)
    plan = undo(transaction, dry_run=True)
    assert (rows_of(db), plan.transaction_id) == (present, None)
    assert [(change.action, change.row) for change in plan.changes] == [
        ("update", "public.users (id = 3)"),
        ("insert", "public.users (id = 2)"),
    ]
    assert "Can't vouch for card of public.users: not recorded, and given its default." in plan.caveats

    undone = undo(transaction).transaction_id
    assert rows_of(db, "users") == [
        [(1, "a", "secret", "4111", 9, "x" * 40000), (2, "b", None, "none", 1, None)]
    ]
    commit("select")
    stores = db.execute("select distinct store_id from rowcast.events where transaction_id = %s", [undone])
    assert stores.fetchall() == [("acme",)]
    undo(undone)
    assert rows_of(db) == present


def test_stores_partitions_and_keys_from_extensions(db, commit, undo, operate):
    db.execute("""
        create schema aside; create extension ltree schema aside;
        create table carts (id int primary key, shop text);
        create table items (id int primary key,
            cart int references carts on delete cascade deferrable initially deferred);
        create table paths (id aside.ltree primary key) partition by range (id);
        create table all_paths partition of paths default;
        select rowcast.track('carts', store_column => 'shop'); select rowcast.track('all_paths');
        select rowcast.track('items', store_via => 'cart')""")
    undo(commit("insert into paths values ('a.b')"))
    assert rows_of(db, "paths") == [[]]

    commit("insert into carts values (1, 'a'), (2, 'b'), (3, 'c'); insert into items values (1, 1)")
    for statements in ("delete from carts where id = 1", "delete from items; update carts set shop = 'x'"):
        undone = undo(commit(statements)).transaction_id
        commit("select")
        query = "select store_id from rowcast.events where transaction_id = %s and type = 'items.created'"
        assert db.execute(query, [undone]).fetchall() == [("a",)]

    # Without its event in the old store, a row that moved would look newly inserted.
    moves = [commit(f"update carts set shop = 'z' where id = {id}") for id in (1, 2, 3)]
    operate(erase, "carts", "1", "a")
    operate(delete_store, "b")
    operate(finish_deleting_store, "b")
    commit("select")
    for transaction in moves[:2]:
        with pytest.raises(CannotUndo, match="erased, or deleted with their store"):
            undo(transaction)
    undo(moves[2], dry_run=True)
    db.execute("update rowcast.migrations set applied_at = now()")
    with pytest.raises(CannotUndo, match="an erasure by release"):
        undo(moves[2])
    assert rows_of(db, "carts") == [[(1, "z"), (2, "z"), (3, "z")]]


def test_triggers_may_help_but_not_change_the_outcome(db, commit, undo):
    db.execute("""
        create table carts (id int primary key, total int not null default 0, stamp int);
        create table items (id int primary key, cart int references carts deferrable, price int);
        create table audit (note text);
        create function add_up() returns trigger language plpgsql as $$ begin
            update carts set total = total + coalesce(new.price, 0) - coalesce(old.price, 0) where id = 1;
            insert into audit values (tg_op);
            return null;
        end $$;
        create trigger add_up after insert or delete on items for each row execute function add_up();
        create function follow() returns trigger language plpgsql as $$ begin
            update items set price = price + 100 where id = 2; return null;
        end $$;
        create trigger follow after update on items for each row when (new.id = 1 and new.price = 7)
            execute function follow();
        create function stamp() returns trigger language plpgsql as $$ begin
            new.stamp := coalesce(old.stamp, 0) + 1; return new;
        end $$;
        select count(rowcast.track(name)) from unnest('{carts, items}'::regclass[]) name""")
    commit("insert into carts values (1); insert into items values (1, 1, 5), (2, 1, 5)")
    before = rows_of(db, "carts", "items")
    plan = undo(commit("insert into items values (3, 1, 20), (4, 1, 1); delete from items where id = 3"))
    assert rows_of(db, "carts", "items") == before
    assert "A trigger or cascade also writes to public.audit: 1 inserted, 0 updated." in plan.caveats

    # The trigger's update of the second row is recorded before the statement's own.
    transaction = commit("update items set price = 7")
    assert db.execute("select price from rowcast.rows_at(null::items) order by id").fetchall() == [
        (7,),
        (107,),
    ]
    undo(transaction)
    assert rows_of(db, "carts", "items") == before

    db.execute("create trigger stamp before update on carts for each row execute function stamp()")
    transaction = commit("update carts set total = 0")
    with pytest.raises(CannotUndo, match="stamp would not come out as it was"):
        undo(transaction)
    db.execute("select rowcast.track('carts', ignore => '{stamp}')")
    undo(transaction)
    assert rows_of(db, "carts") == [[(1, 10, 2)]]


def test_rows_that_differ_only_in_hidden_columns_get_their_own_keys_back(db, commit, undo):
    db.execute(SCHEMA)
    commit("insert into vault values (1, 111), (2, 222)")
    undo(
        commit(
            "update vault set id = 0 where id = 1; update vault set id = 1 where id = 2; update"
            " vault set id = 2 where id = 0"
        )
    )
    assert rows_of(db, "vault") == [[(1, 111), (2, 222)]]
    db.execute("alter table vault drop constraint vault_pkey, add primary key (id) deferrable")
    with pytest.raises(CannotUndo, match="swapped keys"):
        undo(commit("update vault set id = 3 - id"))


def test_it_waits_for_a_writer_and_then_judges_what_that_left(db, database_url, commit, undo):
    db.execute(SCHEMA)
    waits = "select from pg_stat_activity where datname = current_database() and wait_event = 'transactionid'"
    with psycopg.connect(database_url) as writer, ThreadPoolExecutor() as threads:
        for user, write, end, reason in [
            (1, "update users set name = 'mine' where id = 1", writer.commit, "has changed since"),
            (2, "insert into likes values (2)", writer.commit, "would delete 1"),
            (3, "update users set name = 'mine' where id = 3", writer.rollback, None),
        ]:
            transaction = commit(f"insert into posts values ({user}); insert into users values ({user})")
            writer.execute(write)
            outcome = threads.submit(undo, transaction)
            wait_for(lambda: db.execute(waits).rowcount)
            # The undo holds this row while it waits. It must be the one to give way.
            writer.execute(f"select from posts where id = {user} for update")
            end()
            assert reason in outcome.exception().message if reason else outcome.result().transaction_id
    assert db.execute("select id, name from users order by id").fetchall() == [(1, "mine"), (2, None)]
    assert rows_of(db, "posts", "likes") == [[(1, None), (2, None)], [(2,)]]


def test_foreign_keys_on_hidden_columns(db, commit, undo):
    db.execute("""
        create table staff (id int primary key, token text unique,
            boss int references staff on delete set null);
        create table visits (token text references staff (token));
        select rowcast.track('staff', redact => '{token}', exclude => '{boss}')""")
    first, second = commit("insert into staff values (1, 'secret')"), commit("insert into staff values (2)")
    commit("insert into visits values ('secret'); insert into staff values (3, null, 2)")
    with pytest.raises(CannotUndo, match="visits_token_fkey") as refusal:
        undo(first)
    assert "secret" not in refusal.value.message
    with pytest.raises(CannotUndo, match="would update rows of it"):
        undo(second)
    assert rows_of(db, "staff") == [[(1, "secret", None), (2, None, None), (3, None, 2)]]


def test_the_undos_own_updates_hide_no_cascade_to_an_excluded_column(db, commit, undo):
    db.execute("""
        create table teams (id int primary key); select rowcast.track('teams');
        create table staff (id int primary key, team int references teams on update cascade, seen int,
            boss int references staff on delete set null);
        select rowcast.track('staff', exclude => '{boss}', ignore => '{seen}')""")
    commit("insert into teams values (1), (2); insert into staff values (1, 1)")
    transaction = commit("insert into staff values (2); update staff set team = 2 where id = 1")
    commit("insert into staff values (3, null, null, 2)")
    with pytest.raises(CannotUndo, match="would update rows of it"):
        undo(transaction)
    assert rows_of(db, "staff") == [[(1, 2, None, None), (2, None, None, None), (3, None, None, 2)]]

    # These steps have no event either: a cascade has done the work, or only an ignored column is left.
    before = rows_of(db, "teams", "staff")
    undo(commit("update teams set id = 5 where id = 2"))
    undo(commit("update staff set team = 1, seen = 1 where id = 1; update staff set team = 2 where id = 1"))
    assert rows_of(db, "teams", "staff") == before


def test_a_cascade_leaves_no_row_at_a_key_that_it_passed_through(db, commit, undo):
    db.execute("""
        create table carts (id int primary key);
        create table items (cart int references carts on update cascade, n int, primary key (cart, n));
        select rowcast.track('carts'); select rowcast.track('items'); insert into carts values (1)""")
    undo(commit("insert into items values (1, 1); update carts set id = 2"))
    assert rows_of(db, "carts", "items") == [[(1,)], []]


def test_what_retention_took_from_a_store_counts_after_it_is_deleted(db, commit, undo, operate):
    db.execute("""create table carts (id int primary key, shop text);
                  select rowcast.track('carts', store_column => 'shop')""")
    commit("insert into carts values (1, 'a')")
    move = commit("update carts set shop = 'z'")
    expire = "update rowcast.stores set expired_through = (select last_id from rowcast.log_head) where id = "
    commit(f"{expire}'a'; delete from rowcast.event_log where store_id = 'a'")
    operate(delete_store, "a")
    operate(finish_deleting_store, "a")
    with pytest.raises(CannotUndo, match="retention"):
        undo(move)

    forget = load_queries("housekeeping")["forget_log_gaps"]
    assert db.execute(forget, {"step": 10}).rowcount == 0
    commit("insert into carts values (2, 'z')")
    commit(f"{expire}'z'")
    db.execute(forget, {"step": 10})
    assert not db.execute("select from rowcast.log_gaps").rowcount
