"""Remove Rowcast and all that it has recorded."""

import click

from rowcast.api.cli.database import database_options, open_settings
from rowcast.api.cli.output import say
from rowcast.api.operations.operator.installing import uninstall


@click.command()
@click.option("--yes", "-y", is_flag=True, help="Don't ask first.")
@database_options
def command(yes: bool, database_url: str | None, local: bool) -> None:
    """Remove Rowcast and all that it has recorded.

    Its triggers, events, subscriptions and tokens go; your tables and rows stay. It refuses while one of
    your own views or functions uses Rowcast. Stop workers and servers first.
    """

    def confirm(name: str) -> None:
        if not yes:
            question = f"Remove Rowcast from database {name}, with every event and subscription?"
            click.confirm(question, abort=True, err=True)

    with open_settings(database_url, local, migrate_local=False) as settings:
        name = uninstall(settings, confirm)
    if name is None:
        say("Rowcast is not installed in this database.")
    else:
        say(f"Rowcast has been removed from database {name}.")
