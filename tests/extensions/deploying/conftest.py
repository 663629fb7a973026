import pytest

from tests.extensions.deploying.machine import Machine


@pytest.fixture
def machine(tmp_path, database_url, db):
    db.execute(
        "create table orders (id text primary key); select rowcast.track('orders', resource => 'order')"
    )
    machine = Machine(tmp_path, database_url)
    yield machine
    machine.kill_everything()
