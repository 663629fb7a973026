"""API tokens: making, recognising and revoking them."""

import hashlib
import secrets
from typing import Annotated

from msgspec import Meta, structs

from rowcast.adapters.postgres.database import fetch_all, fetch_one
from rowcast.adapters.postgres.queries import load_queries
from rowcast.api.operations.base.context import ALL_SCOPES, Caller, Context, Runtime, Scope, operation
from rowcast.api.operations.base.idempotency import IdempotencyKey, repoint_key, take_key
from rowcast.api.operations.base.inputs import Input, Name, Output, Timestamp
from rowcast.core.errors import Forbidden, NotAuthenticated, NotFound
from rowcast.core.events.ids import new_id

QUERIES = load_queries("tokens")


class NewToken(Input):
    name: Name = "token"
    scopes: Annotated[list[Scope], Meta(min_length=1, description="By default the caller's own.")] | None = (
        None
    )
    operator: Annotated[bool, Meta(description="Reaches every store.")] = False


class TokenQuery(Input):
    all_stores: Annotated[bool, Meta(description="For operators: every store's tokens.")] = False


class Token(Output):
    id: str
    name: str
    store_id: str | None
    operator: bool
    scopes: list[Scope]
    created_at: Timestamp
    last_used_at: Timestamp | None
    revoked_at: Timestamp | None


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
    scopes: list[Scope]


def _hash(token: str) -> bytes:
    return hashlib.sha256(token.encode(errors="replace")).digest()


async def authenticate(runtime: Runtime, token: str) -> Caller:
    return await _find_caller(runtime, token_hash=_hash(token))


async def caller_with_token_id(runtime: Runtime, token_id: str) -> Caller:
    """Looks a token up again by its id, for a stream or a login. Raises once the token is revoked."""
    return await _find_caller(runtime, token_id=token_id)


async def _find_caller(
    runtime: Runtime, token_hash: bytes | None = None, token_id: str | None = None
) -> Caller:
    async with runtime.connection() as connection:
        cursor = await connection.execute(QUERIES["authenticate"], {"hash": token_hash, "id": token_id})
        row = await cursor.fetchone()
    if row is None:
        raise NotAuthenticated("The token is unknown or has been revoked.")
    found_id, name, store_id, scopes = row
    return Caller(f"token:{found_id}", frozenset(scopes), store_id, found_id, name)


@operation()
async def describe_caller(context: Context) -> Identity:
    """Show who the caller is and what it may do."""
    caller = context.caller
    scopes = [scope for scope in ALL_SCOPES if scope in caller.scopes]
    return Identity(caller.actor, caller.token_id, caller.name, context.store_id, caller.is_operator, scopes)


@operation("settings:write")
async def create_token(
    context: Context, new: NewToken, *, idempotency_key: IdempotencyKey | None = None
) -> IssuedToken:
    """Create a token, with at most the caller's own rights.

    A token can't be shown twice, so a repeated idempotency key revokes the earlier one and gives a new one.
    """
    if new.operator:
        context.caller.require_operator()
    scopes = [scope for scope in ALL_SCOPES if scope in (new.scopes or context.caller.scopes)]
    _require_all(context.caller, scopes, "give")
    token_id, token = new_id(), f"rc_{secrets.token_hex(32)}"
    store_id = None if new.operator else context.store_id
    row = {"id": token_id, "name": new.name, "store_id": store_id, "scopes": scopes, "hash": _hash(token)}
    async with context.transaction() as connection:
        if idempotency_key and (earlier_id := await take_key(context, connection, idempotency_key, token_id)):
            await connection.execute(QUERIES["revoke"], {"id": earlier_id})
            await repoint_key(context, connection, idempotency_key, token_id)
        await connection.execute(QUERIES["insert"], row)
    return IssuedToken(**structs.asdict(await _get_token(context, token_id)), token=token)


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


def _require_all(caller: Caller, scopes: list[Scope], action: str) -> None:
    if missing := [scope for scope in scopes if scope not in caller.scopes]:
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
