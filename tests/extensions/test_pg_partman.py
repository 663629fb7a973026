from rowcast.adapters.jobs.housekeeping import tidy
from rowcast.api.operations.operator.doctor import diagnose


def test_a_partition_that_pg_partman_adds_is_a_warning_until_a_worker_covers_it(
    db, superuser, owner, create_extension, operate, events
):
    kind = "native" if create_extension("pg_partman", "partman").startswith("4.") else "range"
    superuser.execute(f"grant all on schema partman to {owner}")
    superuser.execute(f"grant all on all tables in schema partman to {owner}")
    db.execute("create table visits (id int primary key, ip text) partition by range (id)")
    db.execute(
        """select partman.create_parent(
               'public.visits', 'id', p_type => %s, p_interval => '10', p_premake => 1)""",
        [kind],
    )
    db.execute("select rowcast.track('visits', exclude => '{ip}')")
    db.execute("insert into visits values (15, 'HUSH'); select partman.run_maintenance()")
    db.execute("insert into visits values (25, 'HUSH')")

    def findings():
        return [(each.level, each.text) for each in operate(diagnose) if "visits" in each.text]

    ((level, text),) = findings()
    assert level == "warning"
    assert "public.visits_p20 has no TRUNCATE trigger" in text
    operate(lambda context: tidy(context.runtime.database))
    assert findings() == []
    db.execute("truncate visits_p20")
    assert [data for _, data, _ in events()] == [{"id": 15}, {"id": 25}, {"partition": "public.visits_p20"}]
