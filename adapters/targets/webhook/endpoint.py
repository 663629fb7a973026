"""Sends a subscription's prepared requests with its token and certificates, and judges the answers."""

from time import monotonic

from rowcast.adapters.delivering.services import Services
from rowcast.adapters.targets.webhook.tokens import TokenCache
from rowcast.core.delivery.attempts import Outcome
from rowcast.core.shaping.requests import PreparedRequest
from rowcast.core.webhooks.answers import NO_SOCKET_SECONDS, Answer
from rowcast.core.webhooks.credentials import Credentials
from rowcast.core.webhooks.kept_answers import kept_text, quotable_forms
from rowcast.core.webhooks.request_rules import path_secret_forms, path_secret_names
from rowcast.core.webhooks.requests import user_agent
from rowcast.core.webhooks.subscribers import WebhookSubscriber
from rowcast.core.webhooks.tls import TlsOptions


class Endpoint:
    def __init__(self, subscriber: WebhookSubscriber, credentials: Credentials, services: Services) -> None:
        self._sender = services.sender.for_subscriber(subscriber.is_public)
        self._url = subscriber.url
        self._timeout = subscriber.timeout_ms / 1000
        self._keeps_answers = subscriber.keep_responses or subscriber.format == "changes"
        self._secrets = _quotable_secrets(subscriber, credentials) if self._keeps_answers else []
        self._tls: TlsOptions | None = None
        if credentials.client_certificate or subscriber.ca_certificate:
            self._tls = TlsOptions(credentials.client_certificate, subscriber.ca_certificate)
        self._tokens: TokenCache | None = None
        if credentials.oauth2:
            agent = user_agent(services.settings.brand)
            self._tokens = TokenCache(credentials.oauth2, self._sender, self._tls, agent, self._timeout)

    async def send(self, request: PreparedRequest) -> Outcome:
        if self._tokens:
            answer, secrets = await self._send_with_token(self._tokens, request)
        else:
            answer, secrets = await self._post(request, request.headers, self._timeout), self._secrets
        if answer.not_sent:
            return Outcome(wait_seconds=NO_SOCKET_SECONDS)
        # A deletion may be repeated, or be of something that was never sent. Either way the thing is gone.
        if answer.status in (404, 410) and request.method == "DELETE":
            return Outcome(response_status=answer.status)
        is_kept = answer.error and answer.body and self._keeps_answers
        kept = kept_text(answer.body, secrets) if is_kept else None
        return Outcome(answer.error, answer.status, kept, answer.retry_after, answer.detail)

    async def _send_with_token(
        self, tokens: TokenCache, request: PreparedRequest
    ) -> tuple[Answer, list[str]]:
        """Gives the answer, and the secrets that it may quote. After a 401 it tries once with a new token."""
        deadline = monotonic() + self._timeout
        secrets = self._secrets
        for is_last in (False, True):
            token = await tokens.get(deadline)
            if isinstance(token, Answer):
                return token, []
            if self._keeps_answers:
                secrets = [*quotable_forms([token]), *secrets]
            headers = request.headers | {"Authorization": f"Bearer {token}"}
            answer = await self._post(request, headers, deadline - monotonic())
            if answer.status != 401 or is_last:
                break
            tokens.discard(token)
        return answer, secrets

    async def _post(self, request: PreparedRequest, headers: dict[str, str], timeout: float) -> Answer:
        return await self._sender.post(
            self._url, headers, request.body, timeout, method=request.method, path=request.path, tls=self._tls
        )


def _quotable_secrets(subscriber: WebhookSubscriber, credentials: Credentials) -> list[str]:
    names = path_secret_names(subscriber.rules) & credentials.named_secrets.keys()
    in_paths = [form for name in names for form in path_secret_forms(credentials.named_secrets[name])]
    return quotable_forms([*credentials.values(), *in_paths])
