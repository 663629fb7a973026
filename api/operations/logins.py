"""Release 1.0's manual had programs import `login_link` from here."""

from rowcast.api.operations.access.logins import login_link

__all__ = ["login_link"]
