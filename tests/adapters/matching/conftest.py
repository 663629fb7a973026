import pytest


@pytest.fixture(autouse=True)
def orders(db):
    db.execute("create table orders (id bigint primary key, status text default 'new', total numeric)")
    db.execute("select rowcast.track('orders', resource => 'order')")
