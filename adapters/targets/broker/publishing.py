"""What a broker's folder must provide."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Literal, Protocol

import msgspec

from rowcast.core.errors import InvalidInput
from rowcast.core.settings import Settings, connection_variable


class Message(msgspec.Struct, gc=False):
    topic: str
    delivery_id: str
    event_type: str
    # The envelope's `subject`: the resource and its id.
    subject: str
    body: bytes
    content_type: str
    max_length: int | None


class PublishFailed(Exception):
    """`detail` is shown in the delivery log, so it names no host and no credential."""

    def __init__(self, error: Literal["network", "timeout", "rejected"], detail: str) -> None:
        self.error, self.detail = error, detail


class Publisher(Protocol):
    """One connection, which all the subscriptions that name it share. It connects when it is first used."""

    async def publish(self, message: Message) -> None:
        """Returns once the broker has the message, or raises PublishFailed, in bounded time."""

    async def aclose(self) -> None: ...


@dataclass(frozen=True, kw_only=True)
class Broker:
    # Also the name of its extra.
    name: str
    # The import name of its makers' client.
    client: str
    schemes: tuple[str, ...]
    # Takes the URL and a timeout in seconds, and only then imports the client. It must not connect yet.
    # For a bad URL it raises ValueError, with a message that doesn't quote it.
    open_publisher: Callable[[str, float], Publisher]
    # Says what is wrong with a filled topic, or gives None.
    topic_fault: Callable[[str], str | None] = lambda topic: None
    can_trim: bool = False

    def publisher_for(self, connection: str, settings: Settings, timeout: float) -> Publisher:
        """Raises InvalidInput, with the cure, if this process lacks the client or a usable setting."""
        if find_spec(self.client) is None:
            message = f"A {self.name} target needs its client. Install Rowcast with the extra `{self.name}`."
            raise InvalidInput(message, field="target.kind")
        variable = connection_variable(connection)
        url = settings.connections.get(connection.lower(), "")
        beginnings = tuple(f"{scheme}://" for scheme in self.schemes)
        if not url.startswith(beginnings):
            message = f"Set {variable} to a URL that starts with {' or '.join(beginnings)}."
            raise InvalidInput(message, field="target.connection")
        try:
            return self.open_publisher(url, timeout)
        except ValueError as error:
            raise InvalidInput(f"{variable} can't be used: {error}.", field="target.connection") from None
