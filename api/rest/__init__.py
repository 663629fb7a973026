"""The HTTP face of the operations."""

from rowcast.api.rest.app import create_app

__all__ = ["create_app"]
