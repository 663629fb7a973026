import pytest
from msgspec.structs import replace

from tests.adapters.targets.flow.mail_servers import MailServer


@pytest.fixture
def orders(db):
    db.execute(
        """create table orders (id bigint primary key, status text default 'new', total numeric,
                                name text, email text default 'ada@example.com')"""
    )
    db.execute("select rowcast.track('orders', resource => 'order')")


@pytest.fixture
def make_mail_server():
    servers = []

    def make(**options):
        servers.append(MailServer(**options))
        return servers[-1]

    yield make
    for server in servers:
        server.stop()


@pytest.fixture
def mail_server(make_mail_server):
    return make_mail_server()


@pytest.fixture
def settings(settings, mail_server):
    return replace(
        settings,
        smtp_url=f"smtp://127.0.0.1:{mail_server.port}",
        email_from="The Shop <shop@example.com>",
        retry_schedule=(0,),
    )
