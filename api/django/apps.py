"""Connects Rowcast to Django when the project starts."""

from django.apps import AppConfig
from django.core import checks
from django.db import connections
from django.db.backends.signals import connection_created
from django.db.models.signals import post_migrate, pre_migrate
from django.utils.module_loading import autodiscover_modules

from rowcast.api.django.attribution import clear_open_transactions, watch_connection
from rowcast.api.django.checks import check_declarations, check_drift, check_settings
from rowcast.api.django.migrating import after_migrating, before_migrating
from rowcast.api.django.testing import DjangoHost
from rowcast.api.framework import hosts
from rowcast.api.framework.attribution import after_blocks


class RowcastConfig(AppConfig):
    name = "rowcast.api.django"
    label = "rowcast"
    verbose_name = "Rowcast"

    def ready(self) -> None:
        autodiscover_modules("events")
        pre_migrate.connect(before_migrating, sender=self)
        post_migrate.connect(after_migrating, sender=self)
        connection_created.connect(watch_connection)
        for connection in connections.all(initialized_only=True):
            watch_connection(connection)
        after_blocks.append(clear_open_transactions)
        checks.register(check_settings)
        checks.register(check_declarations, checks.Tags.models)
        checks.register(check_drift, checks.Tags.database)
        hosts.current = DjangoHost()
