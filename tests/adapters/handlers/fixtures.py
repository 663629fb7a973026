"""Fixtures for the tests of functions and projections."""

import pytest

from rowcast.api import App


@pytest.fixture
def app():
    return App()


@pytest.fixture
def orders(db):
    db.execute("create table orders (id bigint primary key, total numeric, status text default 'new')")
    db.execute("select rowcast.track('orders', resource => 'order')")


@pytest.fixture
def start_worker(app, db, make_worker):
    """Starts a worker with the app, and returns once its handlers are registered."""
    from rowcast.adapters.apps.extension import AppExtension
    from tests.support.waiting import wait_for

    started = []

    def start():
        extension = AppExtension(app)
        started.append((make_worker(extension=extension), extension))
        registered = """select (select count(*) from rowcast.subscribers where kind = 'function')
                             + (select count(*) from rowcast.projections)"""
        wait_for(lambda: db.execute(registered).fetchone()[0] == len(app.functions) + len(app.projections))

    yield start
    for worker, extension in started:
        worker.stop()
        extension.close()
