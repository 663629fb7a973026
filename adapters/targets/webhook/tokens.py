"""Gets and keeps one subscription's OAuth access token."""

import asyncio
from time import monotonic

from msgspec import structs

from rowcast.adapters.http import Sender
from rowcast.adapters.http.transport import MAX_READ_BYTES
from rowcast.core.webhooks.answers import Answer
from rowcast.core.webhooks.oauth import OAUTH_ERROR, OAuthClient, explain_no_token, read_token, token_request
from rowcast.core.webhooks.tls import TlsOptions


class TokenCache:
    def __init__(
        self, client: OAuthClient, sender: Sender, tls: TlsOptions | None, user_agent: str, timeout: float
    ) -> None:
        self._client = client
        self._sender = sender
        # The token endpoint may be a public service while the receiver is private, or share its authority.
        self._tls = tls and structs.replace(tls, also_usual_authorities=True)
        self._user_agent = user_agent
        self._timeout = timeout
        self._secret_in_body = False
        self._token = ""
        self._usable_until = 0.0
        self._fetching: asyncio.Task[str | Answer] | None = None

    async def get(self, deadline: float) -> str | Answer:
        """The token, or the failure to report. Requests that need a new one together share a fetch."""
        if monotonic() < self._usable_until:
            return self._token
        if self._fetching is None or self._fetching.done():
            self._fetching = asyncio.create_task(self._fetch())
        fetching = self._fetching
        await asyncio.wait([fetching], timeout=deadline - monotonic())
        return fetching.result() if fetching.done() else _failure(Answer(None, "timeout"))

    def discard(self, refused: str) -> None:
        """A late refusal of an older token leaves the current one alone."""
        if refused == self._token:
            self._usable_until = 0.0

    async def _fetch(self) -> str | Answer:
        began = monotonic()
        answer = await self._ask(self._secret_in_body, began + self._timeout)
        if answer.status in (400, 401):
            # The standard has servers take the secret as Basic authentication, but some want it in the form.
            other = await self._ask(not self._secret_in_body, began + self._timeout)
            if other.error is None:
                answer, self._secret_in_body = other, not self._secret_in_body
        if (token := read_token(answer)) is None:
            return _failure(answer)
        self._token, self._usable_until = token.value, began + token.usable_seconds
        return token.value

    async def _ask(self, secret_in_body: bool, deadline: float) -> Answer:
        headers, body = token_request(self._client, secret_in_body=secret_in_body)
        headers["User-Agent"] = self._user_agent
        url, timeout = self._client.token_url, deadline - monotonic()
        return await self._sender.post(url, headers, body, timeout, tls=self._tls, kept_bytes=MAX_READ_BYTES)


def _failure(answer: Answer) -> Answer:
    """It has no status, as the token endpoint's 410 or 404 says nothing about the receiver."""
    return Answer(None, OAUTH_ERROR, detail=explain_no_token(answer), not_sent=answer.not_sent)
