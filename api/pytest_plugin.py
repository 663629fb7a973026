"""The pytest fixture `rowcast`. pytest loads this in every run, so it imports Rowcast only on use."""

import os
import sys
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from rowcast.api import App, Harness, Settings


def _has_django() -> bool:
    hosts = sys.modules.get("rowcast.api.framework.hosts")
    return bool(hosts and hosts.current and "pytest_django.plugin" in sys.modules)


def pytest_itemcollected(item: pytest.Item) -> None:
    """pytest-django makes only the test databases that it sees a use for while collecting."""
    fixtures = getattr(item, "fixturenames", ())
    has_chosen = "db" in fixtures or item.get_closest_marker("django_db")
    if "rowcast" in fixtures and not has_chosen and _has_django():
        item.add_marker(pytest.mark.django_db(transaction=True))


@pytest.fixture
def rowcast_database() -> "str | Settings":
    """The database that `rowcast` uses and empties. Override it to give a URL, Settings or a Django alias."""
    from psycopg.conninfo import conninfo_to_dict

    if _has_django():
        return "default"
    if url := os.environ.get("ROWCAST_TEST_DATABASE_URL"):
        return url
    # A shell may well point at a real database, whose events must not be deleted.
    url = os.environ.get("ROWCAST_DATABASE_URL", "")
    if "test" in str(conninfo_to_dict(url).get("dbname", "")).lower().replace("-", "_").split("_"):
        return url
    pytest.fail(
        "The fixture `rowcast` deletes Rowcast's events, so it needs a test database. Set "
        "ROWCAST_TEST_DATABASE_URL, or define a fixture `rowcast_database` that gives its URL.",
        pytrace=False,
    )


@pytest.fixture
def rowcast_app() -> "App | None":
    """The App that `rowcast` runs: by default Django's apps, or the one that ROWCAST_APP names."""
    from rowcast.api.cli.app_loading import load_app

    reference = os.environ.get("ROWCAST_APP")
    return load_app(reference) if reference and not _has_django() else None


@pytest.fixture
def rowcast(
    request: pytest.FixtureRequest, rowcast_database: "str | Settings", rowcast_app: "App | None"
) -> "Harness":
    """A Harness on a database that has none of earlier tests' events or pending work."""
    from rowcast.api.framework.testing import clean_harness

    if _has_django():
        request.getfixturevalue("db")
    return clean_harness(rowcast_database, rowcast_app)
