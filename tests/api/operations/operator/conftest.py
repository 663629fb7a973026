import pytest


@pytest.fixture
def orders(db):
    db.execute("create table orders (id int primary key, note text, card_token text)")
    db.execute("select rowcast.track('orders', resource => 'order', exclude => '{card_token}')")
