import pytest


@pytest.fixture
def orders(db):
    db.execute("create table orders (id bigint primary key, note text, total numeric)")
    db.execute("select rowcast.track('orders', resource => 'order')")


@pytest.fixture
def subscribe(db, orders):
    """Sends every order event to a URL, and gives the secret."""

    def add(url, name="hook"):
        query = "select secret from rowcast.subscribe(%s, '{order.*}', %s)"
        return db.execute(query, [name, url]).fetchone().secret

    return add
