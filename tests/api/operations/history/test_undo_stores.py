import pytest

from rowcast.core.undoing.plans import CannotUndo

SCHEMA = """
create table carts (id int primary key, shop text, code int unique);
create table items (id int primary key, cart int references carts deferrable initially deferred);
select rowcast.track('carts', store_column => 'shop'); select rowcast.track('items', store_via => 'cart');
insert into carts values (1, 'a', 1), (2, 'b', 2), (3, 'c', 3); insert into items values (1, 1)"""
# This can be undone only by retracing it.
SWAP = """update carts set code = 0 where id = 2; update carts set code = 2 where id = 3;
          update carts set code = 3 where id = 2"""


def test_a_childs_event_goes_to_its_own_store_in_whatever_order_rows_come_back(db, commit, undo):
    commit(SCHEMA)
    query = "select type, store_id from rowcast.events where transaction_id = %s and resource = 'items'"
    move, put_back = "update carts set shop = 'x' where id = 1", ("items.created", "a")
    for statements, event in [
        (f"delete from carts where id = 1; {SWAP}; delete from items", put_back),
        (f"{move}; {SWAP}; delete from items", put_back),
        # The parent has to wait for its unique value.
        ("delete from items; delete from carts where id = 1; insert into carts values (4, 'd', 1)", put_back),
        (f"{move}; insert into items values (2, 1)", ("items.deleted", "x")),
    ]:
        undone = undo(commit(statements)).transaction_id
        commit("select")
        assert db.execute(query, [undone]).fetchall() == [event], statements
        assert db.execute("select * from items").fetchall() == [(1, 1)]

    db.execute("""
        create function late() returns trigger language plpgsql as $$ begin
            update carts set shop = 'x' where id = 1; return new;
        end $$;
        create trigger late before insert on items for each row execute function late()""")
    with pytest.raises(CannotUndo, match=r"items \(id = 1\): its event would go to the store x"):
        undo(commit(f"delete from items; {move}"))
    assert db.execute("select * from items").fetchall() == []
