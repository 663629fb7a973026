"""Times as people type them at a terminal."""

import re
from datetime import UTC, datetime, timedelta

import click

_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days"}


def _as_rfc_3339(text: str) -> str:
    """Takes an age, or an ISO date or time. One without a zone is local, as printed times are."""
    try:
        if age := re.fullmatch("([0-9]+)([smhd])", text):
            return (datetime.now(UTC) - timedelta(**{_UNITS[age[2]]: int(age[1])})).isoformat()
        return datetime.fromisoformat(text).astimezone(UTC).isoformat()
    except (ValueError, OverflowError):
        raise click.BadParameter(
            "Give a time such as 2025-06-01 or 2025-06-01T09:30Z, or an age such as 2h."
        ) from None


TIME = click.types.FuncParamType(_as_rfc_3339)
TIME.name = "time"
