"""Points a `Harness` at Django's test databases."""

from typing import TYPE_CHECKING

from django.db import DEFAULT_DB_ALIAS, connections
from msgspec.structs import replace
from psycopg.conninfo import conninfo_to_dict

from rowcast.api.django.app import gathered_app
from rowcast.api.django.configuration import rowcast_settings
from rowcast.api.framework.app import App
from rowcast.core.errors import Conflict
from rowcast.core.settings import Settings

if TYPE_CHECKING:
    from rowcast.api.framework.testing import Harness


class DjangoHost:
    def has_database(self, name: str) -> bool:
        return name in connections

    def settings(self, name: str) -> Settings:
        """Refuses any but a test database, as a harness sends webhooks and the fixture deletes events."""
        entry = connections[name].settings_dict
        chosen = entry["TEST"]["NAME"]
        # A parallel run's databases are named after the test database.
        if not str(entry["NAME"]).startswith(("test_", *([chosen] if chosen else []))):
            raise Conflict(
                f"Django's database {name!r} is not a test database. "
                "Use a TransactionTestCase that lists it in `databases`, or pytest-django."
            )
        # A setting's direct URL leads to the real database.
        return replace(rowcast_settings(name), listen_url=None)

    def app(self, name: str) -> App:
        return gathered_app(name)

    def require_commits(self, url: str) -> None:
        name = conninfo_to_dict(url).get("dbname")
        for connection in connections.all(initialized_only=True):
            if connection.in_atomic_block and connection.settings_dict["NAME"] == name:
                raise Conflict(
                    "A Harness sees only committed writes, and this test is inside a transaction, as in a "
                    "TestCase. Use TransactionTestCase, or with pytest-django, "
                    "@pytest.mark.django_db(transaction=True)."
                )


class HarnessMixin:
    """Gives each test of a TransactionTestCase `self.rowcast`, as the pytest fixture of that name does."""

    rowcast_database = DEFAULT_DB_ALIAS
    rowcast: "Harness"

    def setUp(self) -> None:
        from rowcast.api.framework.testing import clean_harness

        self.rowcast = clean_harness(self.rowcast_database)
        super().setUp()  # type: ignore[misc]
