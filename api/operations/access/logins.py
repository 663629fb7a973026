"""Dashboard logins: sessions that stand for a token, and one-time links that start one."""

import hashlib
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import timedelta
from typing import Literal

from rowcast.adapters.postgres.database import fetch_value
from rowcast.adapters.postgres.queries import load_queries
from rowcast.api.operations.access import tokens
from rowcast.api.operations.base.context import Caller, Runtime
from rowcast.core.errors import Forbidden, NotAuthenticated, RowcastError

QUERIES = load_queries("logins")
SESSION_LIFETIME = timedelta(hours=12)
LINK_LIFETIME = timedelta(hours=1)
MOST_GUESSES = 10
GUESS_WINDOW = timedelta(minutes=1)


class TooManyFailedLogins(RowcastError):
    """This client has failed to log in too often."""


async def login_link(runtime: Runtime, token: str, base_url: str) -> str:
    """A URL that opens the dashboard logged in with `token`, once, within an hour.

    The code is in the URL's fragment, which browsers don't send to servers. It works only once, so the copy
    in the browser's history is useless.
    """
    code = await _issue(runtime, await tokens.authenticate(runtime, token), "link", LINK_LIFETIME)
    return f"{base_url.rstrip('/')}/#/login?code={code}"


async def log_in_with_token(runtime: Runtime, token: str, client: str) -> str:
    """Returns a new session's secret. A failure counts against the address `client`."""
    async with _as_guess(runtime, client):
        caller = await tokens.authenticate(runtime, token)
    return await _issue(runtime, caller, "session", SESSION_LIFETIME)


async def log_in_with_link(runtime: Runtime, code: str, client: str) -> str:
    async with _as_guess(runtime, client):
        refusal = "This link has been used or has expired. Log in with a token."
        caller = await _find_caller(runtime, QUERIES["spend_link"], code, refusal)
    return await _issue(runtime, caller, "session", SESSION_LIFETIME)


async def authenticate(runtime: Runtime, session: str) -> Caller:
    return await _find_caller(runtime, QUERIES["token_of_session"], session, "This login has ended.")


async def log_out(runtime: Runtime, session: str) -> None:
    async with runtime.connection() as connection:
        await connection.execute(QUERIES["delete"], {"hash": _hash(session)})


def _hash(secret: str) -> bytes:
    return hashlib.sha256(secret.encode()).digest()


async def _issue(
    runtime: Runtime, caller: Caller, kind: Literal["session", "link"], lifetime: timedelta
) -> str:
    if caller.is_portal:
        raise Forbidden("A portal token opens the portal, not the dashboard.")
    secret = secrets.token_hex(32)
    row = {"hash": _hash(secret), "kind": kind, "token_id": caller.token_id, "lifetime": lifetime}
    async with runtime.connection() as connection:
        await connection.execute(QUERIES["insert"], row)
    return secret


async def _find_caller(runtime: Runtime, query: bytes, secret: str, refusal: str) -> Caller:
    async with runtime.connection() as connection:
        token_id = await fetch_value(connection, query, {"hash": _hash(secret)})
    if token_id is None:
        raise NotAuthenticated(refusal)
    return await tokens.caller_with_token_id(runtime, token_id)


@asynccontextmanager
async def _as_guess(runtime: Runtime, client: str) -> AsyncIterator[None]:
    """Counts a login as failed before trying it, and undoes that if it succeeds.

    Counting only afterwards would let many simultaneous guesses pass the limit.
    """
    guess = {"client": client, "most": MOST_GUESSES, "window": GUESS_WINDOW}
    async with runtime.connection() as connection:
        await connection.execute(QUERIES["delete_expired"])
        if not await fetch_value(connection, QUERIES["count_guess"], guess):
            raise TooManyFailedLogins("Too many failed logins from this address. Try again in a minute.")
    yield
    async with runtime.connection() as connection:
        await connection.execute(QUERIES["uncount_guess"], guess)
