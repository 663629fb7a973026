"""What all the parts of a worker share."""

from dataclasses import dataclass

from rowcast.adapters.http import Sender
from rowcast.adapters.postgres.database import Database
from rowcast.core.settings import Settings


@dataclass(frozen=True, slots=True)
class Services:
    settings: Settings
    database: Database
    sender: Sender
