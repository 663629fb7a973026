"""What each action does. Notes, tags and published events commit together with the run's progress."""

import asyncio
import time
from collections.abc import Sequence
from datetime import UTC, datetime

from rowcast.adapters.delivering.services import Services
from rowcast.adapters.postgres.database import fetch_all
from rowcast.adapters.targets.credentials import open_credentials
from rowcast.adapters.targets.flow.annotations import add_note, change_tags
from rowcast.adapters.targets.flow.publishing import publish
from rowcast.adapters.targets.flow.run import QUERIES, Run
from rowcast.adapters.targets.flow.smtp import ACCEPTED, send_mail
from rowcast.adapters.targets.flow.waits import wait
from rowcast.core.delivery.attempts import Outcome
from rowcast.core.encryption import is_encrypted
from rowcast.core.errors import InvalidInput
from rowcast.core.events.event import Store
from rowcast.core.flows import Action, Email, HttpAction, Note, Publish, Tag, Wait, WakeAgent
from rowcast.core.flows.checks import blaming, read_tag
from rowcast.core.flows.edits import bearer_to_send
from rowcast.core.flows.mail import build_mail
from rowcast.core.flows.progress import RefusedRecipient
from rowcast.core.flows.shapes import listed
from rowcast.core.flows.smtp_settings import SmtpSettings
from rowcast.core.flows.subscribers import FlowSubscriber
from rowcast.core.flows.templates import Parser
from rowcast.core.webhooks.answers import NO_SOCKET_SECONDS
from rowcast.core.webhooks.credentials import wait_for_key
from rowcast.core.webhooks.requests import RequestBuilder

# SMTP servers allow a client far fewer connections than web servers do.
MAILS_AT_ONCE = 8


class Effects:
    def __init__(
        self, subscriber: FlowSubscriber, services: Services, parse: Parser, current: Sequence[Action]
    ) -> None:
        self._subscriber = subscriber
        self._services = services
        self._parse = parse
        self._current_actions = current
        self._credentials = open_credentials(subscriber, services.settings)
        self._mail_slots = asyncio.Semaphore(MAILS_AT_ONCE)

    async def perform(self, run: Run, action: Action) -> Outcome | None:
        """Does the action and moves the run past it, unless the outcome is a failure or a wait.

        Raises InvalidInput if a filled-in value doesn't fit its field.
        """
        match action:
            case Wait():
                return await wait(run, action)
            case Note():
                async with run.finishing_action() as connection:
                    await add_note(connection, run.event, self._fill(run, action.text))
            case Tag():
                await self._tag(run, action)
            case Publish():
                return await publish(run, action, self._parse)
            case Email() | HttpAction():
                await run.claim()
                outcome = await (
                    self._mail(run, action) if isinstance(action, Email) else self._post(run, action)
                )
                if not outcome.error and outcome.wait_seconds is None:
                    await run.finish_action()
                return outcome
        return None

    def _fill(self, run: Run, text: str) -> str:
        return self._parse(text).fill(run.values)

    async def _tag(self, run: Run, action: Tag) -> None:
        with blaming("add"):
            add = [tag for text in listed(action.add) if (tag := read_tag(self._fill(run, text)))]
        with blaming("remove"):
            remove = [tag for text in listed(action.remove) if (tag := read_tag(self._fill(run, text)))]
        async with run.finishing_action() as connection:
            await change_tags(connection, run.event, add, remove)

    async def _mail(self, run: Run, action: Email) -> Outcome:
        settings = self._services.settings
        try:
            server = SmtpSettings.of(settings)
        except InvalidInput as error:
            return Outcome("smtp_settings", error_detail=error.message)
        key = f"{run.id}.{run.progress.index}"
        mail = build_mail(
            action, self._parse, run.values, sender=server.sender, key=key, now=datetime.now(UTC)
        )
        settled = run.progress.settled_recipients.setdefault(str(run.progress.index), {})
        async with self._mail_slots:
            outcome = await send_mail(server, settings.ca_file, mail, settled)
        run.progress.refused_recipients[str(run.progress.index)] = [
            RefusedRecipient(index, settled[address])
            for index, address in enumerate(mail.recipients)
            if settled.get(address, ACCEPTED) != ACCEPTED
        ]
        return outcome

    async def _post(self, run: Run, action: HttpAction) -> Outcome:
        pinned_bearer = run.progress.bearers.get(str(run.progress.index))
        bearer = bearer_to_send(action, pinned_bearer, self._current_actions)
        if self._credentials.fault or is_encrypted(bearer):
            return wait_for_key(run.event)
        builder = RequestBuilder(
            store=self._subscriber.store or await self._store_of(run),
            brand=self._services.settings.brand,
            secrets=self._credentials.signing_secrets,
            target_kind="agent" if isinstance(action, WakeAgent) else "webhook",
            bearer=bearer,
        )
        # Receivers drop repeats by their webhook-id, so each of a run's requests needs a different one.
        earlier = sum(isinstance(done, HttpAction) for done in run.progress.actions[: run.progress.index])
        webhook_id = f"{run.id}_{earlier + 1}" if earlier else run.id
        headers, body = builder.build(webhook_id, run.event, run.event.type, int(time.time()))
        answer = await self._services.sender.post(
            action.url, headers, body, self._subscriber.timeout_ms / 1000
        )
        if answer.not_sent:
            return Outcome(wait_seconds=NO_SOCKET_SECONDS)
        return Outcome(answer.error, answer.status, error_detail=answer.detail)

    async def _store_of(self, run: Run) -> Store:
        async with run.database.connection() as connection:
            (store,) = await fetch_all(connection, Store, QUERIES["store"], {"id": run.event.store_id})
        return store
