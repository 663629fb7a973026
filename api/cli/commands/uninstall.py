"""Remove Rowcast and all that it has recorded."""

import click

from rowcast.adapters.postgres.migrator import installed_in
from rowcast.adapters.postgres.uninstaller import uninstall
from rowcast.api.cli.database import database_options, open_settings
from rowcast.api.cli.output import say


@click.command()
@click.option("--yes", "-y", is_flag=True, help="Don't ask first.")
@database_options
def command(yes: bool, database_url: str | None, local: bool) -> None:
    """Remove Rowcast and all that it has recorded.

    Its triggers, events, subscriptions and tokens go; your tables and rows stay. It refuses while one of
    your own views or functions uses Rowcast. Stop workers and servers first.
    """
    with open_settings(database_url, local, migrate_local=False) as settings:
        name = installed_in(settings.database_url)
        if name is None:
            say("Rowcast is not installed in this database.")
            return
        if not yes:
            question = f"Remove Rowcast from database {name}, with every event and subscription?"
            click.confirm(question, abort=True, err=True)
        uninstall(settings.database_url)
    say(f"Rowcast has been removed from database {name}.")
