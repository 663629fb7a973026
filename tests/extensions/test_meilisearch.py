"""A real Meilisearch, from conda-forge, kept equal to a table by its preset."""

import random
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import psycopg
import pytest
from msgspec.structs import replace

from rowcast.adapters.local_postgres.binaries import install_programs
from tests.support.brokers import free_port
from tests.support.waiting import wait_for

KEY = "a-master-key-for-this-test"
ROW_COUNT = 1500
NAMES = ['Quote " and \\', "a/../b?c#d", "Zoë 🙂", "{{data.id}}", "line\nbreak", None]
WRITES = [
    "insert into products values (%(id)s, %(name)s, %(stock)s)",
    "update products set name = %(name)s, stock = %(stock)s where id = %(id)s",
    "delete from products where id = %(id)s",
    "update products set id = %(other)s, stock = %(stock)s where id = %(id)s",
]


class Meilisearch:
    def __init__(self, folder):
        self._program = install_programs("Meilisearch", "meilisearch", ["meilisearch"]) / "meilisearch"
        self._folder, self._address = folder, f"127.0.0.1:{free_port()}"
        self.url = f"http://{self._address}"
        self.client = httpx.Client(
            base_url=self.url, headers={"Authorization": f"Bearer {KEY}"}, trust_env=False
        )

    def start(self):
        options = [
            "--no-analytics",
            "--http-addr",
            self._address,
            "--master-key",
            KEY,
            "--log-level",
            "ERROR",
        ]
        self._process = subprocess.Popen(
            [self._program, *options], cwd=self._folder, stderr=subprocess.DEVNULL
        )
        wait_for(self._is_up)

    def kill(self):
        self._process.kill()
        self._process.wait()

    def documents(self):
        """By id, once every task has been processed."""
        wait_for(lambda: not self.tasks("enqueued,processing"), 90)
        page = self.client.get("/indexes/products/documents", params={"limit": 100_000}).json()
        return {document["id"]: document for document in page["results"]}

    def tasks(self, statuses):
        return self.client.get("/tasks", params={"statuses": statuses}).json()["results"]

    def _is_up(self):
        with suppress(httpx.TransportError):
            return self.client.get("/health").is_success


@pytest.fixture
def meilisearch(tmp_path):
    server = Meilisearch(tmp_path)
    server.start()
    yield server
    server.client.close()
    server.kill()


@pytest.fixture
def settings(settings):
    return replace(settings, retry_schedule=(0.2, 0.5, 1, 2, 4, 8))


@pytest.fixture
def products(db, cli, meilisearch):
    db.execute("create table products (id bigint primary key, name text, stock int)")
    db.execute("insert into products select n, 'Product ' || n, 0 from generate_series(1, %s) n", [ROW_COUNT])
    cli("track", "products", "--resource", "product")
    values = [f"url={meilisearch.url}", "resource=product", "index=products"]
    cli("preset", "create", "meilisearch", *values, env={"MEILISEARCH_KEY": KEY})


def write_at_random(url, seed, stop):
    """Half of the writes go to a few keys, which are thus given up and taken again in quick succession."""
    chance = random.Random(seed)
    with psycopg.connect(url, autocommit=True) as connection:
        for _ in range(3000):
            keys = range(1, chance.choice([20, 2 * ROW_COUNT]))
            values = {
                "id": chance.choice(keys),
                "other": chance.choice(keys),
                "name": chance.choice(NAMES),
                "stock": chance.randrange(10**6),
            }
            with suppress(psycopg.errors.UniqueViolation, psycopg.errors.DeadlockDetected):
                connection.execute(chance.choice(WRITES), values)
            if stop.wait(0.01):
                return


def count(db, condition):
    return db.execute(f"select count(*) from rowcast.deliveries where {condition}").fetchone().count


def wait_until_sent(db):
    query = "select from rowcast.inbox union all select from rowcast.pending_deliveries"
    wait_for(lambda: not db.execute(query).rowcount, 120)


def table(db):
    return {row.id: row._asdict() for row in db.execute("select * from products")}


@pytest.mark.timeout(300)
def test_an_index_equals_its_table_after_a_backfill_under_writes_and_an_outage(
    products, meilisearch, worker, db, cli, settings
):
    stop = threading.Event()
    with ThreadPoolExecutor() as threads:
        try:
            writers = [threads.submit(write_at_random, settings.database_url, seed, stop) for seed in (1, 2)]
            wait_for(lambda: count(db, "status = 'delivered'") > 20)
            backfill = threads.submit(cli, "backfill", "products")
            wait_for(lambda: count(db, "status = 'delivered' and event_type = 'product.snapshot'"), 60)
            meilisearch.kill()
            wait_for(lambda: count(db, "error = 'network'") >= 5)
            backfill.result()
            assert count(db, "status = 'pending' and event_type = 'product.snapshot'")
            waiting = count(db, "true")
            wait_for(lambda: count(db, "true") > waiting + 100)
            meilisearch.start()
            wait_for(lambda: not count(db, "status = 'pending' and event_type = 'product.snapshot'"), 120)
        finally:
            stop.set()
    for writer in writers:
        writer.result()
    wait_until_sent(db)

    assert meilisearch.documents() == table(db)
    assert count(db, "status = 'failed'") == 0
    # A deletion may come before the first document has made the index.
    assert {task["error"]["code"] for task in meilisearch.tasks("failed")} <= {"index_not_found"}
    key_changes = "event_id in (select id from rowcast.events where 'id' = any (changed))"
    assert count(db, f"event_type = 'product.deleted' and {key_changes}") > 5


def test_what_a_test_a_cut_event_an_erasure_and_a_truncate_do(products, meilisearch, worker, api, db, cli):
    (subscription,) = api.get("/api/subscriptions").json()["subscriptions"]
    assert (
        api.post(f"/api/subscriptions/{subscription['id']}/test").json()["delivery"]["status"] == "delivered"
    )
    db.execute("update products set name = repeat('x', 40000) where id = 1")
    db.execute("update products set stock = 5 where id in (2, 3)")
    wait_until_sent(db)
    cli("erase", "product", "3")
    db.execute("truncate products")
    wait_until_sent(db)
    assert meilisearch.documents() == {
        1: {"id": 1, "name": "x" * 1000, "stock": 0},
        2: {"id": 2, "name": "Product 2", "stock": 5},
    }
    assert meilisearch.tasks("failed") == []
