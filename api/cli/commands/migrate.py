"""Install or upgrade Rowcast's schema."""

import click

from rowcast.adapters.postgres.migrator import migration_script
from rowcast.api.cli.database import database_options, open_settings
from rowcast.api.cli.output import say
from rowcast.api.operations.operator.installing import install_or_upgrade
from rowcast.core.version import VERSION


@click.command()
@click.option("--print", "print_only", is_flag=True, help="Print the SQL instead. Needs no database.")
@database_options
def command(print_only: bool, database_url: str | None, local: bool) -> None:
    """Install or upgrade Rowcast's schema.

    Everything goes into schema rowcast, in one transaction, with no extension and no superuser. It is safe
    to run on every deploy, and from several machines at once.
    """
    if print_only:
        click.echo(migration_script().encode(), nl=False)
        return
    with open_settings(database_url, local, migrate_local=False) as settings:
        is_upgrade = install_or_upgrade(settings)
    if is_upgrade:
        say(f"Schema rowcast is up to date with Rowcast {VERSION}.")
    else:
        say(f"Rowcast {VERSION} is installed in schema rowcast. Next: rowcast track TABLE")
