import psycopg

from rowcast.adapters.postgres.migrator import migrate
from rowcast.api.operations.operator.doctor import diagnose
from tests.support.waiting import wait_for

UNBUILT = "select array(select name from rowcast.background_indexes where not is_ready order by 1)"


def test_a_large_logs_indexes_are_left_to_a_worker_which_outlasts_an_interruption(
    db, database_url, make_worker, operate, drain
):
    def unbuilt():
        return db.execute(UNBUILT).fetchone()[0]

    def findings():
        return "\n".join(finding.text for finding in operate(diagnose) if "The index" in finding.text)

    assert unbuilt() == []
    db.execute("""
        insert into rowcast.event_log (
            id, transaction_id, occurred_at, store_id, type, resource, actor, data, changed, previous,
            truncated)
        select lpad(n::text, 26, '0'), '1', now(), 'old', 'a.b', 'a', repeat('a', 400),
               '{}', '{}', '{}', false
        from generate_series(1, 3000) n;
        drop index rowcast.event_log_by_actor, rowcast.event_log_by_hour;
        update rowcast.schema_state set code_checksum = 'older'""")
    migrate(database_url)
    assert unbuilt() == ["event_log_by_actor", "event_log_by_hour"]
    assert findings().count("is not built") == 2

    # A concurrent build waits for older snapshots, which holds it still for the test.
    with psycopg.connect(database_url) as reader:
        reader.execute("set transaction isolation level repeatable read; select 1")
        worker = make_worker()
        wait_for(lambda: f"waits for the transaction of process {reader.info.backend_pid}" in findings())
        db.execute("select rowcast.emit('a.b')")
        wait_for(lambda: db.execute("select from rowcast.events where store_id = 'default'").rowcount)
        worker.stop()
        wait_for(lambda: "is invalid" in findings())

    drain()
    assert (unbuilt(), findings()) == ([], "")
