"""Installing, upgrading and removing Rowcast's schema.

These take settings in place of a `Context`, which needs the schema to exist.
"""

from collections.abc import Callable

from rowcast.adapters.postgres import migrator, uninstaller
from rowcast.core.settings import Settings


def install_or_upgrade(settings: Settings) -> bool:
    """Returns True if Rowcast was installed already."""
    was_installed = migrator.installed_in(settings.database_url) is not None
    migrator.migrate(settings.database_url)
    return was_installed


def uninstall(settings: Settings, confirm: Callable[[str], object]) -> str | None:
    """Returns the database's name, or None if Rowcast was not installed there.

    `confirm` is called with that name before anything is removed, and can raise to stop it.
    """
    database_name = migrator.installed_in(settings.database_url)
    if database_name is not None:
        confirm(database_name)
        uninstaller.uninstall(settings.database_url)
    return database_name
