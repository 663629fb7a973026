import socket
import subprocess
import sys

import pytest
from click.testing import CliRunner
from psycopg.conninfo import make_conninfo

from rowcast.adapters.postgres.urls import checked_url
from rowcast.api.cli import rowcast
from rowcast.core.errors import InvalidInput


def test_help_loads_no_command():
    program = """
import sys
from rowcast.api.cli import rowcast
rowcast(["--help"], standalone_mode=False)
print(sorted({"psycopg", "litestar", "httpx", "rich"} & set(sys.modules)))
"""
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert "Install or upgrade Rowcast's schema." in printed
    assert printed.endswith("[]\n")


@pytest.mark.parametrize("name", rowcast.list_commands(None))
def test_every_command_explains_itself_and_its_options(name):
    assert CliRunner().invoke(rowcast, [name, "--help"]).exit_code == 0
    command = rowcast.get_command(None, name)
    for each in [command, *getattr(command, "commands", {}).values()]:
        assert each.help
        options = [option for option in each.params if option.param_type_name == "option"]
        assert [option.name for option in options if not (option.help or option.hidden)] == []


def test_a_mistyped_command_gets_a_suggestion():
    assert "migrate" in CliRunner().invoke(rowcast, ["migarte"]).stderr


def test_without_a_database_both_ways_are_explained(cli):
    message = cli("store", "list", env={"ROWCAST_DATABASE_URL": None}, status=1).stderr
    assert "ROWCAST_DATABASE_URL" in message
    assert "--local" in message


def test_an_unreachable_database_is_named_without_its_password(cli):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"postgresql://me:hunter2@127.0.0.1:{closed.getsockname()[1]}/shop"
        message = cli("store", "list", "--database-url", url, status=1).stderr
    assert message.startswith("Error: The database can't be reached")
    assert "refused" in message
    assert "hunter2" not in message


def test_a_missing_database_or_schema_and_a_bad_setting_are_named(cli, database_url, make_database):
    missing = make_conninfo(database_url, dbname="missing")
    assert '"missing" does not exist' in cli("migrate", "--database-url", missing, status=1).stderr
    assert "Run `rowcast migrate`" in cli("store", "list", "--database-url", make_database(), status=1).stderr
    assert (
        "ROWCAST_HOLD takes true or false" in cli("migrate", env={"ROWCAST_HOLD": "maybe"}, status=1).stderr
    )


@pytest.mark.parametrize(
    "url",
    [
        "mysql://me:hunter2@127.0.0.1/shop",
        "me:hunter2@127.0.0.1/shop",
        "postgresql://me:hunter2%@127.0.0.1/shop",
        "postgresql://me:p@hunter2@127.0.0.1/shop",
        "postgresql://me:hunter2/x@127.0.0.1/shop",
        "postgresql://me:12/hunter2@127.0.0.1/shop",
        "postgresql://me:hunter2@127.0.0.1:port/shop",
        "postgresql://me:hunter2@127.0.0.1/shop?schema=public",
    ],
)
def test_a_malformed_url_is_refused_without_being_quoted(url):
    with pytest.raises(InvalidInput, match="--database-url is not a Postgres URL") as refusal:
        checked_url(url, "--database-url")
    assert "hunter2" not in refusal.value.message


def test_urls_are_taken_as_other_tools_write_them():
    assert checked_url("postgresql+psycopg://me:a%40b@db/shop", "") == "postgresql://me:a%40b@db/shop"
    for url in (
        "postgres://db/shop?sslmode=require",
        "host=/run/postgresql dbname=a@b",
        "postgresql:///shop",
    ):
        assert checked_url(url, "") == url
