import pytest


@pytest.fixture
def emit(db):
    return lambda count=1: db.execute(
        "select rowcast.emit('order.placed') from generate_series(1, %s)", [count]
    )
