"""Another tool may replicate the whole database, Rowcast's tables included."""

NEVER_CHANGED = {"access_levels", "match_lock", "mute_key"}


def test_rowcast_works_under_a_publication_of_all_tables(db, cluster, connect, drain):
    superuser = connect(user=cluster.info.user, password=cluster.info.password)
    superuser.execute("create publication everything for all tables")
    db.execute(
        """create table t (id int primary key); select rowcast.track('t'), rowcast.alias('t.seen', 't.*');
           insert into t values (1)"""
    )
    drain()
    assert db.execute("select type from rowcast.events order by id").fetchall() == [
        ("t.created",),
        ("t.seen",),
    ]

    tables = db.execute("select tablename from pg_tables where schemaname = 'rowcast'").fetchall()
    for table in {name for (name,) in tables} - NEVER_CHANGED:
        db.execute(f"delete from rowcast.{table} where false")
