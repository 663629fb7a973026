"""The host application may run procrastinate too, in the same database."""

import asyncio

import procrastinate
from procrastinate.schema import SchemaManager

from tests.adapters.shop import add_orders, order_ids, subscribe
from tests.api.operations.operator.aged_log import column

HOST_JOBS = "select id, status::text, attempts from public.procrastinate_jobs order by id"


def test_neither_queue_touches_the_others_jobs(db, database_url, orders, receiver, make_worker):
    db.execute(SchemaManager.get_schema().encode())
    host = procrastinate.App(connector=procrastinate.PsycopgConnector(conninfo=database_url))
    done = []

    # Even under a name and a queue that Rowcast uses.
    @host.task(name="rowcast.match", queue="rowcast")
    async def host_task():
        done.append(True)

    async def defer():
        async with host.open_async():
            await host_task.defer_async()

    async def work():
        async with host.open_async():
            await host.run_worker_async(wait=False, install_signal_handlers=False)

    asyncio.run(defer())
    db.execute("insert into public.procrastinate_workers (last_heartbeat) values ('2000-01-01')")
    subscribe(db, receiver.url)
    worker = make_worker()
    add_orders(db, 1)
    receiver.wait_for(1)
    worker.stop()
    assert order_ids(receiver) == [1]
    assert db.execute(HOST_JOBS).fetchall() == [(1, "todo", 0)]
    assert column(db, "select count(*) from public.procrastinate_workers") == [1]

    db.execute(
        """begin;
           set local search_path = rowcast;
           insert into procrastinate_jobs (queue_name, task_name) values ('rowcast', 'rowcast.match');
           commit"""
    )
    ours = db.execute("table rowcast.procrastinate_jobs").fetchall()
    asyncio.run(work())
    assert done == [True]
    assert ours
    assert db.execute("table rowcast.procrastinate_jobs").fetchall() == ours
