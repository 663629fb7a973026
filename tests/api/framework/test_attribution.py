"""The middleware under FastAPI, Starlette and Litestar, and `acting_as`, on SQLAlchemy's engines."""

import asyncio
import re
from contextlib import suppress
from types import SimpleNamespace
from typing import Annotated

import httpx
import pytest
from fastapi import APIRouter, BackgroundTasks, Depends, FastAPI, Request
from litestar import Litestar, post
from litestar import Request as LitestarRequest
from litestar.middleware import AbstractAuthenticationMiddleware, AuthenticationResult
from psycopg.conninfo import conninfo_to_dict
from sqlalchemy import create_engine, text
from sqlalchemy.ext.asyncio import create_async_engine
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column
from starlette.applications import Starlette
from starlette.authentication import AuthCredentials, AuthenticationBackend, SimpleUser
from starlette.middleware import Middleware
from starlette.middleware.authentication import AuthenticationMiddleware
from starlette.responses import StreamingResponse
from starlette.routing import Route

from rowcast.api import Harness, InvalidInput, RowcastMiddleware, acting_as, attribute_writes, set_actor

WRITE = text("insert into notes (label) values (:label)")


class Base(DeclarativeBase):
    pass


class User(Base):
    __tablename__ = "users"
    id: Mapped[int] = mapped_column(primary_key=True)
    username: Mapped[str]


@pytest.fixture
def recorded(db):
    """The label, actor, name, context and store of each write."""
    db.execute("create table notes (id serial primary key, label text); select rowcast.track('notes')")
    query = """select data::jsonb ->> 'label', regexp_replace(actor, '^db:.*', 'db'), actor_name,
                      context::jsonb, store_id from rowcast.inbox order by position"""
    return lambda: [tuple(row) for row in db.execute(query)]


@pytest.fixture
def make_engine(database_url):
    def make(create, size):
        address = conninfo_to_dict(database_url)
        engine = create("postgresql+psycopg://", connect_args=address, pool_size=size, max_overflow=0)
        attribute_writes(engine)
        return engine

    return make


@pytest.fixture
def engine(make_engine):
    """It has one connection, so anything that leaks reaches the next write."""
    yield (engine := make_engine(create_engine, 1))
    engine.dispose()


def client_of(app):
    return httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://shop.test")


def fastapi_app(write):
    def current_user(request: Request):
        if name := request.headers.get("user"):
            request.state.user = {"id": name, "name": name}

    router = APIRouter(dependencies=[Depends(current_user)])

    @router.post("/{label}")
    async def note(label: str, tasks: BackgroundTasks):
        await write(label)
        tasks.add_task(write, label)

    app = FastAPI()
    app.include_router(router, prefix="/notes")
    app.add_middleware(RowcastMiddleware)
    return app


def starlette_app(write):
    class Backend(AuthenticationBackend):
        async def authenticate(self, connection):
            name = connection.headers.get("user")
            return (AuthCredentials(), SimpleUser(name)) if name else None

    async def note(request):
        async def stream():
            yield b"first"
            await write(request.path_params["label"])

        await write(request.path_params["label"])
        return StreamingResponse(stream())

    middleware = [Middleware(RowcastMiddleware), Middleware(AuthenticationMiddleware, backend=Backend())]
    return Starlette(routes=[Route("/notes/{label}", note, methods=["POST"])], middleware=middleware)


def litestar_app(write):
    class Authentication(AbstractAuthenticationMiddleware):
        async def authenticate_request(self, connection):
            name = connection.headers.get("user")
            return AuthenticationResult(name and SimpleNamespace(id=name, username=name), None)

    @post("/notes/{label:str}")
    async def note(request: LitestarRequest) -> None:
        for _ in range(2):
            await write(request.path_params["label"])

    return Litestar([note], middleware=[RowcastMiddleware, Authentication], logging_config=None)


@pytest.mark.anyio
async def test_concurrent_requests_keep_their_own_users_in_each_framework(make_engine, recorded):
    engine = make_engine(create_async_engine, 2)

    async def write(label):
        async with engine.begin() as connection:
            await connection.execute(WRITE, {"label": label})

    for make_app in (fastapi_app, starlette_app, litestar_app):
        start = len(recorded())
        async with client_of(make_app(write)) as http:
            named = [http.post(f"/notes/{id}", headers={"User": id, "X-Request-ID": id}) for id in "abc"]
            answers = await asyncio.gather(*named, http.post("/notes/z", headers={"X-Request-ID": "<b>"}))
        assert all(answer.is_success for answer in answers)
        await write("zz")
        *users, first, second, outside = sorted(recorded()[start:], key=lambda row: row[0])
        assert users == [
            (id, f"user:{id}", id, {"requestId": id, "route": "/notes/{label}"}, "default") for id in "aabbcc"
        ], make_app
        assert first == second
        assert first[:3] == ("z", "db", None)
        assert re.fullmatch("[0-9a-f]{32}", first[3]["requestId"])
        assert outside == ("zz", "db", None, None, "default")
    await engine.dispose()


@pytest.mark.anyio
async def test_a_sync_view_whose_user_is_an_expired_row_and_a_subclass(engine, db, recorded):
    db.execute("create table users as select 7 as id, 'seven' as username")

    class Tenants(RowcastMiddleware):
        def store(self, scope):
            return "acme"

        def context(self, scope):
            return {"query": scope["query_string"].decode()}

    def open_session(request: Request):
        with Session(engine) as session:
            request.state.user = session.get(User, 7)
            yield session

    app = FastAPI()
    app.add_middleware(Tenants)

    @app.post("/")
    def note(session: Annotated[Session, Depends(open_session)]):
        session.commit()
        session.add(User(id=db.execute("select max(id) + 1 from users").fetchone()[0], username="new"))
        session.commit()
        session.close()
        session.execute(WRITE, {"label": "detached"})
        session.commit()

    async with client_of(app) as http:
        for query in ("short", "x" * 3000):
            (await http.post(f"/?{query}")).raise_for_status()
    assert recorded() == [
        ("detached", "user:7", "seven", context, "acme") for context in ({"query": "short"}, None)
    ]


def test_a_block_ends_within_its_transaction_and_yields_to_set_actor(engine, recorded):
    attribute_writes(engine)
    with Session(engine) as session:
        with acting_as("job:1", "100% :a", context={"run": 1}, store="acme"):
            with suppress(ZeroDivisionError), session.begin_nested():
                session.execute(WRITE, {"label": "undone"})
                raise ZeroDivisionError
            session.execute(WRITE, [{"label": "many"}] * 2)
            with acting_as(None, context={"reason": "typo"}):
                session.execute(WRITE, {"label": "nested"})
        session.execute(WRITE, {"label": "after"})
        with acting_as("job:2"):
            set_actor(session, "robot:1")
            session.execute(WRITE, {"label": "named"})
        session.commit()
    with acting_as("job:3"), engine.execution_options(isolation_level="AUTOCOMMIT").connect() as connection:
        connection.execute(WRITE, {"label": "autocommit"})
    assert recorded() == [
        *[("many", "job:1", "100% :a", {"run": 1}, "acme")] * 2,
        ("nested", "job:1", "100% :a", {"run": 1, "reason": "typo"}, "acme"),
        ("after", "db", None, None, "default"),
        ("named", "robot:1", None, None, "default"),
        ("autocommit", "db", None, None, "default"),
    ]
    with pytest.raises(InvalidInput, match="2048 bytes"), acting_as("job:4", context={"long": "x" * 2048}):
        pass
    with pytest.raises(TypeError, match="not a Session"):
        attribute_writes(session)


def test_a_functions_writes_through_the_engine_are_its_own(app, settings, engine, db, recorded):
    @app.on("tick.sent")
    def note(event):
        with engine.begin() as connection:
            connection.execute(WRITE, {"label": "handled"})

    harness = Harness(settings, app)
    db.execute("select rowcast.emit('tick.sent', store => 'acme')")
    event = harness.one("notes.created")
    assert (event.actor[:5], event.store_id) == ("flow:", "acme")
    assert db.execute("select depth from rowcast.event_log where id = %s", [event.id]).fetchone()[0] == 1
