"""What all the parts of a worker share."""

from dataclasses import dataclass, field

from rowcast.adapters.delivering.shared_clients import SharedClients
from rowcast.adapters.delivering.store_directory import StoreDirectory
from rowcast.adapters.http import Sender
from rowcast.adapters.postgres.database import Database
from rowcast.core.settings import Settings


@dataclass(frozen=True, slots=True)
class Services:
    settings: Settings
    database: Database
    sender: Sender
    clients: SharedClients = field(default_factory=SharedClients)
    stores: StoreDirectory = field(default_factory=StoreDirectory)
