"""The API on a real uvicorn, with no worker, and clients that hold tokens."""

import socket
from contextlib import ExitStack

import pytest


async def resolve_nothing(host):
    """Keeps the names in tests' URLs from ever being looked up."""
    raise OSError


class Server:
    def __init__(self, settings, listener, portal_only=False):
        from anyio.from_thread import start_blocking_portal

        from rowcast.api.rest.app import create_app, create_portal_app
        from rowcast.api.rest.server import serving

        self.settings = settings
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        self.app = (create_portal_app if portal_only else create_app)(settings, resolve_nothing)
        self._clients, self._running = ExitStack(), ExitStack()
        self._portal = self._running.enter_context(start_blocking_portal())
        self._running.enter_context(self._portal.wrap_async_context_manager(serving(self.app, listener)))
        self.runtime = self.app.state.runtime

    def call(self, operation, *arguments, store="default"):
        """Runs an operation as the local operator. The store is made if it is new."""
        from rowcast.api.operations.base.context import local_operator

        async def run():
            return await operation(await local_operator(self.runtime, store, create=True), *arguments)

        return self._portal.call(run)

    def token(self, *scopes, store="default", operator=False):
        """A new token's text. With no scopes named, it has all four."""
        from rowcast.api.operations.access.tokens import NewToken, create_token

        return self.call(
            create_token, NewToken(scopes=list(scopes) or None, operator=operator), store=store
        ).token

    def client(self, *scopes, store="default", operator=False):
        """An httpx client with a new token."""
        return self.client_with(self.token(*scopes, store=store, operator=operator))

    def portal(self, store="default", **fields):
        """An httpx client with the token of a new portal link, which is its `link`."""
        from rowcast.api.operations.access.portal_links import NewPortalLink, create_portal_link
        from rowcast.api.operations.base.inputs import parse

        link = self.call(create_portal_link, parse(NewPortalLink, fields), store=store)
        client = self.client_with(link.token)
        client.link = link
        return client

    def client_with(self, token):
        """An httpx client with this token, or with none."""
        import httpx

        headers = {"Authorization": f"Bearer {token}"} if token else {}
        # Plain HTTP needs no certificates, and loading them is slow.
        client = httpx.Client(base_url=self.url, headers=headers, timeout=30, trust_env=False, verify=False)
        return self._clients.enter_context(client)

    def stop_serving(self):
        self._running.close()

    def stop(self):
        self.stop_serving()
        self._clients.close()


@pytest.fixture
def make_server():
    """`make_server(settings)`. The settings' public URL is the server's own, unless they name one."""
    from msgspec.structs import replace

    with ExitStack() as stack:

        def make(settings, portal_only=False):
            listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
            own_url = f"http://127.0.0.1:{listener.getsockname()[1]}"
            server = Server(
                replace(settings, public_url=settings.public_url or own_url), listener, portal_only
            )
            stack.callback(server.stop)
            return server

        yield make


@pytest.fixture
def server(make_server, settings):
    return make_server(settings)


@pytest.fixture
def api(server):
    """A client with all four scopes in the default store."""
    return server.client()
