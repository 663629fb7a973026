import shutil

import psycopg
import pytest

from rowcast.adapters.local_postgres.binaries import from_conda_forge
from rowcast.adapters.local_postgres.private import PrivatePostgres
from rowcast.adapters.postgres.migrator import migrate
from tests.support.waiting import wait_for


@pytest.fixture
def database_url(tmp_path):
    """Debian 12 has no package of pgvector, so this server comes from conda-forge."""
    server = PrivatePostgres(tmp_path / "postgres", fsync=False)
    server.binaries = from_conda_forge(18, "pgvector")
    with server:
        url = server.create_database("shop")
        with psycopg.connect(server.url, dbname="shop") as superuser:
            superuser.execute("create extension vector")
        migrate(url)
        yield url
    shutil.rmtree(server.folder)


@pytest.mark.timeout(600)
def test_a_large_vector_is_cut_and_a_filter_still_sees_every_tag(db, api, worker, receiver):
    db.execute("create table docs (id int primary key, embedding vector(4000), tags text[])")
    db.execute("select rowcast.track('docs')")
    subscription = {"name": "Search", "topics": ["docs.*"], "filter": 'data.tags contains "tag 28"'}
    api.post("/api/subscriptions", json=subscription | {"target": {"url": receiver.url}}).raise_for_status()
    tags = [f"tag {n}" for n in range(1, 31)]
    db.execute("insert into docs values (1, array_fill(0.1234567::real, '{4000}'), %s)", [tags])
    receiver.wait_for(1)
    event = wait_for(
        lambda: db.execute("select data, truncated from rowcast.events where resource = 'docs'").fetchone()
    )
    assert event == ({"id": 1, "embedding": ("[" + "0.1234567," * 100)[:1000], "tags": tags}, True)
