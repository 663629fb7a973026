"""An App whose handlers use the ORM, and the search for a project's Apps."""

import sys
from typing import TYPE_CHECKING

from django.apps import apps
from django.core.exceptions import ImproperlyConfigured
from django.db import DEFAULT_DB_ALIAS, connections

from rowcast.api.framework.app import App

if TYPE_CHECKING:
    from rowcast.adapters.handlers.transactions import Transactions


class DjangoApp(App):
    """Each call of a handler runs in `transaction.atomic(using)`, and gets that database's events.

    A handler's last parameter, `connection`, may be left out. If it is there, it gets Django's connection.
    """

    _projections_need_connection = False

    def __init__(self, name: str = "app", *, using: str = DEFAULT_DB_ALIAS) -> None:
        super().__init__(name)
        self.using = using

    def transactions(self) -> "Transactions":
        from rowcast.api.django.transactions import AtomicTransactions

        return AtomicTransactions(self.using)


def project_apps(using: str) -> list[App]:
    """The Apps in the installed apps' `events` modules that serve this database."""
    modules = [sys.modules.get(f"{config.name}.events") for config in apps.get_app_configs()]
    # `isinstance` would load any lazy object that a module holds.
    found = [
        each for module in modules if module for each in vars(module).values() if issubclass(type(each), App)
    ]
    for app in found:
        if getattr(app, "using", DEFAULT_DB_ALIAS) not in connections:
            raise ImproperlyConfigured(f"The app {app.name} uses {app.using!r}, which is not in DATABASES.")
    return [app for app in dict.fromkeys(found) if getattr(app, "using", DEFAULT_DB_ALIAS) == using]


def gathered_app(using: str) -> App:
    """One App that stands for all of `project_apps`."""
    gathered, parts = App(), project_apps(using)
    gathered.parts = parts
    for part in parts:
        twice = {*gathered.functions} & {*part.functions} | {*gathered.projections} & {*part.projections}
        if twice:
            raise ImproperlyConfigured(f"Two apps have a handler named {min(twice)}. Rename one.")
        gathered.functions |= part.functions
        gathered.projections |= part.projections
    return gathered
