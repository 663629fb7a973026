"""The libpq and psycopg options that Rowcast connects with."""

from typing import Any

from psycopg import pq
from psycopg.conninfo import conninfo_to_dict, timeout_from_conninfo

_REQUIRED: dict[str, Any] = {
    "autocommit": True,
    # Prepared statements don't survive a transaction pooler.
    "prepare_threshold": None,
    "client_encoding": "utf8",
}
# Each applies unless the URL, or one of libpq's environment variables, gives another value.
_DEFAULTS: dict[str, Any] = {
    "connect_timeout": 5,
    "fallback_application_name": "rowcast",
    "keepalives_idle": 15,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    # Keepalives cover only an idle connection. This ends one whose server vanished under a query.
    "tcp_user_timeout": 30_000,
    # Otherwise libpq takes the first host that answers, which after a failover may be a standby.
    "target_session_attrs": "primary",
}


def connection_options(url: str) -> dict[str, Any]:
    """Keyword arguments for connecting to `url`."""
    given = _given_parameters(url)
    options = _REQUIRED | {name: value for name, value in _DEFAULTS.items() if name not in given}
    if _count_hosts(given) == 1:
        # With no other host to try, a standby is accepted. It can be read, and the checks can then name it.
        options.pop("target_session_attrs", None)
    return options


def longest_connect_seconds(url: str) -> int:
    """How long connecting may take, as libpq gives each host the whole timeout."""
    given = _given_parameters(url)
    return timeout_from_conninfo(_DEFAULTS | given) * _count_hosts(given)


def _given_parameters(url: str) -> dict[str, Any]:
    from_environment = {
        option.keyword.decode(): option.val.decode(errors="replace")
        for option in pq.Conninfo.get_defaults()
        if option.val and option.val != option.compiled
    }
    return from_environment | conninfo_to_dict(url)


def _count_hosts(parameters: dict[str, Any]) -> int:
    return 1 + max(str(parameters.get(name, "")).count(",") for name in ("host", "hostaddr"))
