"""An SMTP server on a loopback socket."""

import asyncio
import email
import email.policy
import threading

from aiosmtpd.smtp import SMTP, AuthResult


class MailServer:
    """`refuse(address)` gives the reply that turns a recipient away, or None."""

    def __init__(self, implicit_tls=None, login=None, **options):
        self.envelopes, self.logins, self.greetings = [], [], []
        self.refuse = lambda address: None
        self.reply_to_data = lambda: "250 OK"
        self._login = login
        self._loop = asyncio.new_event_loop()

        def protocol():
            return SMTP(self, hostname="mail", loop=self._loop, authenticator=self._authenticate, **options)

        listening = self._loop.create_server(protocol, "127.0.0.1", 0, ssl=implicit_tls)
        self._server = self._loop.run_until_complete(listening)
        self.port = self._server.sockets[0].getsockname()[1]
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    @property
    def messages(self):
        return [
            email.message_from_bytes(each.content, policy=email.policy.default) for each in self.envelopes
        ]

    def _authenticate(self, server, session, envelope, mechanism, given):
        self.logins.append((given.login.decode(), given.password.decode()))
        return AuthResult(success=self.logins[-1] == self._login, handled=False)

    async def handle_EHLO(self, server, session, envelope, hostname, responses):
        self.greetings.append(hostname)
        if "." not in hostname:
            return ["504 5.5.2 need fully-qualified hostname"]
        session.host_name = hostname
        return responses

    async def handle_RCPT(self, server, session, envelope, address, options):
        if refusal := self.refuse(address):
            return refusal
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        envelope.encrypted = server.transport.get_extra_info("ssl_object") is not None
        self.envelopes.append(envelope)
        return self.reply_to_data()

    def stop(self):
        asyncio.run_coroutine_threadsafe(self._close(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _close(self):
        self._server.close()
        sessions = asyncio.all_tasks() - {asyncio.current_task()}
        for session in sessions:
            session.cancel()
        await asyncio.gather(*sessions, return_exceptions=True)
