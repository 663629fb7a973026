"""How a `Harness` learns about the web framework around it, without importing that."""

from typing import Protocol

from rowcast.api.framework.app import App
from rowcast.core.settings import Settings


class Host(Protocol):
    """Its databases go by the names that the framework gives them."""

    def has_database(self, name: str) -> bool: ...

    def settings(self, name: str) -> Settings: ...

    def app(self, name: str) -> App: ...

    def require_commits(self, url: str) -> None:
        """Raises if the test's writes to this database will never be committed."""


# Set by `rowcast.api.django` when Django starts.
current: Host | None = None
