"""Django's `loaddata`, which here records no events: a fixture is not something that happened."""

from collections.abc import Sequence

from django.core.management.commands import loaddata

from rowcast.api.django.configuration import is_postgres
from rowcast.api.django.queries import is_installed, query


class Command(loaddata.Command):
    def loaddata(self, fixture_labels: Sequence[str]) -> None:
        if not (is_postgres(self.using) and is_installed(self.using)):
            super().loaddata(fixture_labels)
            return
        (row,) = query(self.using, "mute")
        super().loaddata(fixture_labels)
        # The caller's transaction may go on. After a failure, its rollback does this.
        query(self.using, "restore_muting", {"earlier": row["current_setting"]})
