"""Outbound HTTP. See docs/outbound.md.

A request goes down through three layers: `sender` checks its URL and picks an address, `pool` finds or
opens a connection, and `httpcore_protocol` or `native_protocol` speaks HTTP/1.1 on that connection.
"""

from rowcast.adapters.http.opening import open_sender
from rowcast.adapters.http.resolving import Resolver
from rowcast.adapters.http.sender import Sender

__all__ = ["Resolver", "Sender", "open_sender"]
