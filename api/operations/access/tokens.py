"""API tokens: making, recognising and revoking them."""

import hashlib
import secrets
import time
from typing import Annotated, Any

from msgspec import UNSET, Meta, UnsetType, structs

from rowcast.adapters.postgres.database import Connection, fetch_all, fetch_one
from rowcast.adapters.postgres.queries import load_queries
from rowcast.api.operations.base.context import (
    ALL_SCOPES,
    Caller,
    Context,
    Runtime,
    Scope,
    TokenScope,
    operation,
)
from rowcast.api.operations.base.idempotency import IdempotencyKey, repoint_key, take_key
from rowcast.api.operations.base.inputs import Input, Name, Output, Timestamp
from rowcast.core.errors import Forbidden, InvalidInput, NotAuthenticated, NotFound, TooManyRequests
from rowcast.core.events.ids import new_id

QUERIES = load_queries("tokens")
PORTAL_PREFIX = "rc_portal_"
# What a portal token may do with public subscriptions and public events.
_PORTAL_READS: frozenset[Scope] = frozenset({"events:read", "settings:read"})
_PORTAL_WRITES: frozenset[Scope] = _PORTAL_READS | {"settings:write"}


class NewToken(Input):
    name: Name = "token"
    scopes: (
        Annotated[
            list[TokenScope],
            Meta(min_length=1, description="By default the caller's own. `portal` stands alone."),
        ]
        | None
    ) = None
    operator: Annotated[bool, Meta(description="Reaches every store.")] = False


class TokenQuery(Input):
    all_stores: Annotated[bool, Meta(description="For operators: every store's tokens.")] = False


class Token(Output):
    id: str
    name: str
    store_id: str | None
    operator: bool
    scopes: list[TokenScope]
    created_at: Timestamp
    last_used_at: Timestamp | None
    revoked_at: Timestamp | None
    expires_at: Annotated[Timestamp | None, Meta(description="Only a portal link expires.")]


class IssuedToken(Token):
    token: Annotated[str, Meta(description="Shown only this once.")]


class TokenList(Output):
    tokens: list[Token]


class Identity(Output):
    actor: str
    token_id: str | None
    name: str | None
    store_id: str
    operator: bool
    scopes: list[TokenScope]
    read_only: Annotated[bool, Meta(description="For a portal token.")] | UnsetType = UNSET
    expires_at: Annotated[Timestamp | None, Meta(description="For a portal token.")] | UnsetType = UNSET


def is_portal_token(token: str) -> bool:
    return token.startswith(PORTAL_PREFIX)


def _hash(token: str) -> bytes:
    # Release 1.0 looks tokens up by SHA-256, and knows neither the portal's limits nor expiry. With another
    # hash, a process of that release that is still running finds no portal token.
    algorithm = hashlib.sha512 if is_portal_token(token) else hashlib.sha256
    return algorithm(token.encode(errors="replace")).digest()


def new_token(name: str, store_id: str | None, scopes: list[TokenScope]) -> tuple[str, dict[str, Any]]:
    """A token's text, and the row to save for it."""
    token = (PORTAL_PREFIX if "portal" in scopes else "rc_") + secrets.token_hex(32)
    return token, {"id": new_id(), "name": name, "store_id": store_id, "scopes": scopes, "hash": _hash(token)}


async def authenticate(runtime: Runtime, token: str) -> Caller:
    token_hash, limits = _hash(token), runtime.portal_requests
    # Counted first, so that a flood costs the database nothing.
    if is_portal_token(token) and not limits.take(token_hash, time.monotonic()):
        raise TooManyRequests(f"A portal token can make {limits.per_second} requests a second.")
    return await _find_caller(runtime, token_hash=token_hash)


async def caller_with_token_id(runtime: Runtime, token_id: str) -> Caller:
    """Looks a token up again by its id, for a stream or a login. Raises once it is revoked or has expired."""
    return await _find_caller(runtime, token_id=token_id)


async def _find_caller(
    runtime: Runtime, token_hash: bytes | None = None, token_id: str | None = None
) -> Caller:
    async with runtime.connection() as connection:
        cursor = await connection.execute(QUERIES["authenticate"], {"hash": token_hash, "id": token_id})
        row = await cursor.fetchone()
    if row is None:
        raise NotAuthenticated("The token is unknown, has expired or has been revoked.")
    found_id, name, store_id, scopes, actor, read_only, expires_at = row
    if is_portal := "portal" in scopes:
        scopes = _PORTAL_READS if read_only else _PORTAL_WRITES
    actor = actor or f"token:{found_id}"
    return Caller(actor, frozenset(scopes), store_id, found_id, name, is_portal, expires_at)


@operation(portal=True)
async def describe_caller(context: Context) -> Identity:
    """Show who the caller is and what it may do."""
    caller = context.caller
    scopes: list[TokenScope] = [scope for scope in ALL_SCOPES if scope in caller.scopes]
    identity = Identity(
        caller.actor, caller.token_id, caller.name, context.store_id, caller.is_operator, scopes
    )
    if not caller.is_portal:
        return identity
    read_only = "settings:write" not in caller.scopes
    return structs.replace(identity, scopes=["portal"], read_only=read_only, expires_at=caller.expires_at)


@operation("settings:write")
async def create_token(
    context: Context, new: NewToken, *, idempotency_key: IdempotencyKey | None = None
) -> IssuedToken:
    """Create a token, with at most the caller's own rights.

    A token can't be shown twice, so a repeated idempotency key revokes the earlier one and gives a new one.
    """
    if new.operator:
        context.caller.require_operator()
    token, row = new_token(
        new.name, None if new.operator else context.store_id, _scopes_to_give(context.caller, new)
    )
    token_id = row["id"]
    async with context.transaction() as connection:
        await replace_earlier_token(context, connection, idempotency_key, token_id)
        await connection.execute(QUERIES["insert"], row)
    return IssuedToken(**structs.asdict(await _get_token(context, token_id)), token=token)


async def replace_earlier_token(
    context: Context, connection: Connection, key: IdempotencyKey | None, token_id: str
) -> None:
    """Makes the key stand for a new token, and revokes the one that it stood for."""
    if key and (earlier_id := await take_key(context, connection, key, token_id)):
        await connection.execute(QUERIES["revoke"], {"id": earlier_id})
        await repoint_key(context, connection, key, token_id)


@operation("settings:read")
async def list_tokens(context: Context, query: TokenQuery) -> TokenList:
    """List the store's tokens, revoked ones too. Operators also see operator tokens."""
    if query.all_stores:
        context.caller.require_operator()
    selection = _selection(context, None, all_stores=query.all_stores)
    async with context.connection() as connection:
        return TokenList(await fetch_all(connection, Token, QUERIES["select"], selection))


@operation("settings:write")
async def revoke_token(context: Context, token_id: str) -> None:
    """Revoke a token that has no more rights than the caller."""
    _require_all(context.caller, (await _get_token(context, token_id)).scopes, "revoke a token with")
    async with context.connection() as connection:
        await connection.execute(QUERIES["revoke"], {"id": token_id})


def _scopes_to_give(caller: Caller, new: NewToken) -> list[TokenScope]:
    if "portal" not in (new.scopes or ()):
        scopes: list[TokenScope] = [scope for scope in ALL_SCOPES if scope in (new.scopes or caller.scopes)]
        _require_all(caller, scopes, "give")
        return scopes
    if new.operator or set(new.scopes or ()) != {"portal"}:
        raise InvalidInput("The scope portal stands alone, in a token of one store.", field="scopes")
    # As for a portal link.
    _require_all(caller, ["events:read"], "give")
    return ["portal"]


def _require_all(caller: Caller, scopes: list[TokenScope], action: str) -> None:
    if missing := [scope for scope in scopes if scope != "portal" and scope not in caller.scopes]:
        raise Forbidden(
            f"A token can't {action} a scope that it lacks: {', '.join(missing)}.", field="scopes"
        )


async def _get_token(context: Context, token_id: str) -> Token:
    selection = _selection(context, token_id, all_stores=context.caller.is_operator)
    async with context.connection() as connection:
        if token := await fetch_one(connection, Token, QUERIES["select"], selection):
            return token
    raise NotFound("There is no such token.")


def _selection(context: Context, token_id: str | None, *, all_stores: bool) -> dict[str, object]:
    operator = context.caller.is_operator
    return {"id": token_id, "store_id": context.store_id, "operator": operator, "all_stores": all_stores}
