"""Every `ROWCAST_*` setting: a field named `database_url` is read from `ROWCAST_DATABASE_URL`."""

from collections.abc import Mapping
from typing import Annotated, Literal, get_origin

import msgspec

from rowcast.core.errors import InvalidInput

Seconds = Annotated[float, msgspec.Meta(ge=0, le=10 * 365 * 86400)]
Days = Annotated[float, msgspec.Meta(gt=0, le=36500)]


class Settings(msgspec.Struct, frozen=True, kw_only=True):
    database_url: str = ""
    listen_url: str | None = None
    pool_size: Annotated[int, msgspec.Meta(ge=2)] = 10
    public_url: str | None = None
    brand: Annotated[str, msgspec.Meta(pattern=r"^[A-Za-z][A-Za-z0-9-]*$")] = "Rowcast"
    sender: Literal["httpx", "native"] = "httpx"
    allow_targets: tuple[str, ...] = ()
    outbound_proxy: str | None = None
    ca_file: str | None = None
    retry_schedule: tuple[Seconds, ...] = (60, 300, 1800, 7200, 28800)
    disable_after: Seconds = 12 * 3600
    hold: bool = False
    max_subscriptions: Annotated[int, msgspec.Meta(ge=1)] = 20
    # None keeps events forever.
    event_retention_days: Days | None = 90
    delivery_retention_days: Days = 30
    smtp_url: str | None = None
    email_from: str | None = None
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    log_format: Literal["auto", "json", "text"] = "auto"

    @property
    def direct_url(self) -> str:
        """A connection that keeps its session, for LISTEN and advisory locks."""
        return self.listen_url or self.database_url

    def __repr__(self) -> str:
        # Several settings hold passwords.
        return "Settings(...)"

    @classmethod
    def from_environment(cls, environment: Mapping[str, str]) -> "Settings":
        values = {}
        for field in msgspec.structs.fields(cls):
            variable = f"ROWCAST_{field.name.upper()}"
            text = environment.get(variable, "").strip()
            if not text:
                continue
            parts = [part.strip() for part in text.split(",") if part.strip()]
            try:
                given = parts if get_origin(field.type) is tuple else text
                values[field.name] = msgspec.convert(given, field.type, strict=False)
            except msgspec.ValidationError as error:
                raise InvalidInput(f"{variable}: {error}", field=variable) from None
        return cls(**values)
