import pytest
from psycopg.conninfo import conninfo_to_dict
from sqlalchemy import create_engine, text
from sqlalchemy.ext.asyncio import AsyncSession, create_async_engine
from sqlalchemy.orm import Session, scoped_session, sessionmaker

from rowcast.api import Harness, InvalidInput, emit, set_actor, set_context, set_store


def options(database_url):
    return {"url": "postgresql+psycopg://", "connect_args": conninfo_to_dict(database_url)}


@pytest.fixture
def engine(database_url):
    yield (engine := create_engine(**options(database_url)))
    engine.dispose()


def test_the_helpers_take_connections_and_sessions(app, settings, engine, orders, owner):
    autocommit = engine.execution_options(isolation_level="AUTOCOMMIT")

    @app.on("tick.sent")
    def relay(event):
        with autocommit.connect() as connection:
            emit(connection, "tick.relayed")

    harness = Harness(settings, app)
    for number, each in enumerate([engine.connect(), Session(engine), scoped_session(sessionmaker(engine))]):
        set_actor(each, "user:42")
        set_context(each, {"note": ":a %s"})
        set_store(each, "acme")
        each.execute(text("insert into orders (id) values (:id)"), {"id": number})
        each.commit()
        each.execute(text("delete from orders"))
        each.commit()
        each.close()
    created = [(event.actor, event.context, event.store_id) for event in harness.events("order.created")]
    assert created == [("user:42", {"note": ":a %s"}, "acme")] * 3
    assert [event.actor for event in harness.events("order.deleted")] == [f"db:{owner}"] * 3

    with autocommit.connect() as connection:
        with pytest.raises(InvalidInput, match="AUTOCOMMIT"):
            set_actor(connection, "user:42")
        emit(connection, "tick.sent", {"n": 1})
    assert harness.one("tick.relayed").actor.startswith("flow:")


@pytest.mark.anyio
async def test_the_helpers_are_awaited_on_an_async_session(database_url, db):
    engine = create_async_engine(**options(database_url))
    async with AsyncSession(engine) as session, engine.connect() as connection:
        for each in (session, connection):
            await set_actor(each, "user:42")
            await emit(each, "tick.sent")
            await each.commit()
    await engine.dispose()
    assert db.execute("select actor from rowcast.inbox").fetchall() == [("user:42",)] * 2
