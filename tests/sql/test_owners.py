"""Tables change hands and roles are dropped, where Rowcast's owner owns neither."""

import pytest


@pytest.fixture
def superuser(cluster, connect):
    return connect(user=cluster.info.user, password=cluster.info.password)


def drop_role(superuser, connection):
    role = connection.info.user
    superuser.execute(f"drop schema {role}; revoke all on database {superuser.info.dbname} from {role}")
    superuser.execute(f"drop role {role}")


def hand_over(superuser, table, connection):
    role = connection.info.user
    superuser.execute(f"alter table {table} owner to {role}; alter table {table} set schema {role}")
    return f"{role}.t"


@pytest.fixture
def partitioned(superuser):
    superuser.execute("create table t (id int, card text) partition by range (id)")
    superuser.execute("select rowcast.track('t', exclude => '{card}')")


@pytest.mark.usefixtures("partitioned")
def test_a_new_owner_who_may_track_adds_partitions_at_once(superuser, make_role, take):
    new = make_role("admin")
    hand_over(superuser, "t", new)
    new.execute("create table part partition of t default; insert into t values (1, 'CARD')")
    assert [e.data for e in take()] == [{"id": 1}]


@pytest.mark.parametrize("by_worker", [True, False])
@pytest.mark.usefixtures("partitioned")
def test_any_other_new_owner_is_let_in_by_a_worker_or_the_cure(db, superuser, make_role, faults, by_worker):
    new = make_role()
    hand_over(superuser, "t", new)
    (fault,) = faults()
    db.execute("select rowcast.refresh_captures()" if by_worker else fault.cure)
    assert faults() == []
    new.execute("create table part partition of t default")


@pytest.mark.usefixtures("partitioned")
def test_past_owners_of_a_partitioned_table_can_be_dropped(db, superuser, make_role):
    first, second = make_role(), make_role()
    table = hand_over(superuser, "t", first)
    db.execute("select rowcast.refresh_captures()")
    table = hand_over(superuser, table, second)
    db.execute("select rowcast.refresh_captures()")
    drop_role(superuser, first)
    second.execute(f"create table part partition of {table} default; drop table {table}")
    db.execute("select rowcast.refresh_captures()")
    drop_role(superuser, second)


def test_an_owner_without_access_alters_and_drops_its_table_and_is_dropped(superuser, make_role, take):
    app = make_role()
    app.execute("create table t (id int, card text)")
    superuser.execute("select rowcast.track(%s, exclude => '{card}')", (f"{app.info.user}.t",))
    app.execute(
        """alter table t alter card type varchar(9); alter table t rename card to pan;
           insert into t values (1, 'CARD'); create table u (like t including all); drop table t, u"""
    )
    assert [e.data for e in take()] == [{"id": 1}]
    drop_role(superuser, app)


def test_a_role_that_tracked_can_be_dropped_once_its_access_is_revoked(db, superuser, make_role):
    app = make_role("admin")
    app.execute("create table t (card text); select rowcast.track('t', exclude => '{card}'); drop table t")
    db.execute("select rowcast.revoke_access(%s)", (app.info.user,))
    drop_role(superuser, app)


def test_tracking_needs_no_right_to_create_in_the_tables_schema(superuser, make_role, take):
    app = make_role("admin")
    superuser.execute(
        f"""create schema shop; grant usage on schema shop to public;
            create table shop.t (id int, card text); alter table shop.t owner to {app.info.user}"""
    )
    app.execute("select rowcast.track('shop.t', exclude => '{card}'); insert into shop.t values (1, 'CARD')")
    assert [e.data for e in take()] == [{"id": 1}]
