"""What an operation runs with: the process's resources, who is calling, and in which store."""

import dataclasses
import functools
import inspect
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, contextmanager, nullcontext
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal, TypeVar, cast, get_args

import msgspec
import psycopg

from rowcast.adapters.http import Resolver, Sender, open_sender
from rowcast.adapters.postgres.catalog import CatalogCache
from rowcast.adapters.postgres.database import (
    Connection,
    Database,
    live_connection,
    open_database,
)
from rowcast.adapters.postgres.log_watcher import LogWatcher, open_log_watcher
from rowcast.adapters.postgres.queries import load_queries
from rowcast.adapters.postgres.schema import NOT_INSTALLED
from rowcast.api.operations.base.inputs import Input, checked
from rowcast.api.operations.base.storable import check_storable
from rowcast.core.errors import Conflict, Forbidden, InvalidInput, NotFound, Unavailable
from rowcast.core.events.event import DEFAULT_STORE
from rowcast.core.rate_limits import RateLimits
from rowcast.core.settings import Settings
from rowcast.core.webhooks.outbound import OutboundPolicy

QUERIES = load_queries("context")

Scope = Literal["events:read", "events:write", "settings:read", "settings:write"]
ALL_SCOPES: tuple[Scope, ...] = get_args(Scope)
# What a token can be given. No operation asks for `portal`: see `Caller.is_portal`.
TokenScope = Literal[Scope, "portal"]
PORTAL_REQUESTS_A_SECOND = 50
StoreId = Annotated[str, msgspec.Meta(min_length=1, max_length=200)]
Operation = TypeVar("Operation", bound=Callable[..., Awaitable[Any]])


@contextmanager
def database_errors_explained() -> Iterator[None]:
    try:
        yield
    except (psycopg.errors.InvalidSchemaName, psycopg.errors.UndefinedTable) as error:
        raise Unavailable(NOT_INSTALLED) from error
    except psycopg.errors.InvalidParameterValue as error:
        # Rowcast's SQL functions raise this for a bad argument, with its name in the error's column field.
        message = ". ".join(filter(None, [error.diag.message_primary, error.diag.message_hint]))
        raise InvalidInput(message, field=error.diag.column_name) from None
    except psycopg.errors.UntranslatableCharacter:
        raise InvalidInput("The database's encoding can't hold one of these characters.") from None
    except psycopg.errors.ReadOnlySqlTransaction as error:
        raise Unavailable("The database is read-only. Point Rowcast at the primary.") from error
    except psycopg.OperationalError as error:
        raise Unavailable("The database is not available. Try again shortly.") from error


@dataclass(frozen=True)
class Runtime:
    """What one process shares among all of its requests."""

    settings: Settings
    database: Database
    sender: Sender
    policy: OutboundPolicy
    watcher: LogWatcher
    # How many event streams each store has open, and apart from those, how many its portal tokens have.
    open_streams: Counter[str] = dataclasses.field(default_factory=Counter)
    open_portal_streams: Counter[str] = dataclasses.field(default_factory=Counter)
    # How many test events each store's portal tokens have in flight.
    portal_tests: Counter[str] = dataclasses.field(default_factory=Counter)
    portal_catalog: CatalogCache = dataclasses.field(default_factory=CatalogCache)
    portal_requests: RateLimits = dataclasses.field(
        default_factory=lambda: RateLimits(PORTAL_REQUESTS_A_SECOND)
    )

    @asynccontextmanager
    async def connection(self) -> AsyncIterator[Connection]:
        """An autocommit connection.

        Don't ask for a second while holding it, as callers that each hold one and wait for another can
        exhaust the pool.
        """
        with database_errors_explained():
            async with live_connection(self.database) as connection:
                yield connection


@asynccontextmanager
async def open_runtime(settings: Settings, resolver: Resolver | None = None) -> AsyncIterator[Runtime]:
    async with (
        open_sender(settings, resolver) as sender,
        open_database(settings) as database,
        open_log_watcher(settings.direct_url) as watcher,
    ):
        yield Runtime(settings, database, sender, OutboundPolicy.from_settings(settings), watcher)


@dataclass(frozen=True)
class Caller:
    actor: str
    scopes: frozenset[Scope]
    # None for an operator, who reaches every store.
    store_id: str | None
    token_id: str | None = None
    name: str | None = None
    # A customer of the team. Its scopes count only in operations that are marked `portal=True`.
    is_portal: bool = False
    expires_at: str | None = None

    @property
    def is_operator(self) -> bool:
        return self.store_id is None

    def require_rights_for(self, guarded: Callable[..., Any]) -> None:
        """Checks all that `@operation` declares for a function."""
        needs = vars(guarded)
        if self.is_portal and not needs["admits_portal"]:
            raise Forbidden("A portal token can't do this.")
        if needs["needs_operator"]:
            self.require_operator()
        self.require(*needs["scopes"])

    def require(self, *scopes: Scope) -> None:
        if missing := [scope for scope in scopes if scope not in self.scopes]:
            if self.is_portal:
                raise Forbidden("This link is read-only.")
            raise Forbidden(f"This needs a token with the scope {' and '.join(missing)}.")

    def require_operator(self) -> None:
        if not self.is_operator:
            raise Forbidden("This needs an operator token.")


@dataclass(frozen=True)
class Context:
    """A caller acting in one store.

    Get one from `enter_store`, which checks that the caller may reach that store.
    """

    runtime: Runtime
    caller: Caller
    store_id: str
    # The connection that every operation must use, if `bound_to` has set one.
    held: Connection | None = None

    def connection(self) -> AbstractAsyncContextManager[Connection]:
        return nullcontext(self.held) if self.held else self.runtime.connection()

    def bound_to(self, connection: Connection) -> "Context":
        """A context whose operations all run on `connection`, and so inside its open transaction."""
        return replace(self, held=connection)

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[Connection]:
        """A transaction whose events carry the caller as their actor, and belong to this store."""
        claims = {"actor": self.caller.actor, "name": self.caller.name, "store_id": self.store_id}
        async with self.connection() as connection, connection.transaction():
            await connection.execute(QUERIES["claim_transaction"], claims)
            yield connection


def check_store_id(store_id: object, field: str) -> str:
    check_storable(store_id, field)
    if not isinstance(store_id, str) or not 1 <= len(store_id.encode()) <= 200:
        raise InvalidInput("A store's id is text of 1 to 200 bytes.", field=field)
    return store_id


async def enter_store(
    runtime: Runtime, caller: Caller, store_id: object = None, *, may_be_new: bool = False
) -> Context:
    """A context in the store that the caller named, or else in its own. Only operators reach other stores."""
    own_store = caller.store_id or DEFAULT_STORE
    if store_id is None or store_id == own_store:
        return Context(runtime, caller, own_store)
    store_id = check_store_id(store_id, "storeId")
    if caller.is_operator:
        async with runtime.connection() as connection:
            cursor = await connection.execute(QUERIES["store_state"], {"store_id": store_id})
            ((exists, is_being_deleted),) = await cursor.fetchall()
        if is_being_deleted:
            refusal = Conflict if may_be_new else NotFound
            raise refusal(f"The store {store_id!r} is being deleted.", field="storeId")
        if exists or may_be_new:
            return Context(runtime, caller, store_id)
    raise NotFound(f"There is no store {store_id!r}.", field="storeId")


async def local_operator(
    runtime: Runtime, store_id: str | None = None, *, create: bool = False, actor: str = "system:cli"
) -> Context:
    """A context with all rights, for whoever holds the database's credentials.

    With `create`, the store is made if it is missing.
    """
    caller = Caller(actor, frozenset(ALL_SCOPES), None)
    context = await enter_store(runtime, caller, store_id, may_be_new=create)
    if create:
        async with runtime.connection() as connection:
            await connection.execute(QUERIES["ensure_store"], {"store_id": context.store_id})
    return context


def operation(
    *scopes: Scope, operator: bool = False, portal: bool = False
) -> Callable[[Operation], Operation]:
    """Decorates `async def name(context, ...)`.

    Each call first checks the caller's rights, and then validates every `str` and `Input` argument.
    Portal tokens are refused unless `portal` is set, and then the operation itself must show such a caller
    nothing but public subscriptions and public events.
    """

    def guard(function: Operation) -> Operation:
        signature = inspect.signature(function)

        @functools.wraps(function)
        async def guarded(context: Context, *positional: Any, **named: Any) -> Any:
            context.caller.require_rights_for(guarded)
            call = signature.bind(context, *positional, **named)
            for name, value in call.arguments.items():
                if isinstance(value, Input):
                    call.arguments[name] = checked(value)
                elif isinstance(value, str):
                    check_storable(value, name)
            return await function(*call.args, **call.kwargs)

        # REST and MCP read these to check rights before parsing a request, and to document each operation.
        vars(guarded).update(scopes=scopes, needs_operator=operator, admits_portal=portal)
        return cast(Operation, guarded)

    return guard
