"""Outbound HTTP: the policy and its address checks, above one of two HTTP engines."""

from rowcast.adapters.http.opening import open_sender
from rowcast.adapters.http.resolving import Resolver
from rowcast.adapters.http.sender import Sender

__all__ = ["Resolver", "Sender", "open_sender"]
