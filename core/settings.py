"""Every `ROWCAST_*` setting: a field named `database_url` is read from `ROWCAST_DATABASE_URL`."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, get_origin

import msgspec
from msgspec import Meta

from rowcast.core.errors import InvalidInput

Seconds = Annotated[float, Meta(ge=0, le=10 * 365 * 86400)]
Days = Annotated[float, Meta(gt=0, le=36500)]
WebUrl = Annotated[str, Meta(pattern=r"^(?i:https?)://[^\s/?#]+[^\s?#]*$")]
# These two go into a content security policy, whose syntax has room for nothing but a plain host and port.
_HOST_AND_PORT = r"[A-Za-z0-9-]+(\.[A-Za-z0-9-]+)*(:[0-9]{1,5})?"
Origin = Annotated[str, Meta(pattern=rf"^(?i:https?)://(\*\.)?{_HOST_AND_PORT}/?\Z")]
ImageUrl = Annotated[str, Meta(pattern=rf"^(?i:https?)://{_HOST_AND_PORT}/\S*\Z")]
Color = Annotated[str, Meta(pattern=r"^#?([0-9A-Fa-f]{3}){1,2}\Z")]
# 32 bytes in either base64 alphabet.
ENCRYPTION_KEY_PATTERN = r"^[A-Za-z0-9+/_-]{43}=?$"

SWITCH_WORDS = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(
    ("false", "no", "off", "0"), False
)

# These can hold a secret, so each can also be read from the file that `ROWCAST_<NAME>_FILE` names.
SECRET_SETTINGS = ("database_url", "listen_url", "outbound_proxy", "smtp_url", "encryption_keys")
CONNECTION_PREFIX = "ROWCAST_CONNECTION_"

# What an error says that a variable takes. It never repeats the value, which may hold a password.
TAKES = {
    "pool_size": "a whole number, 2 or more",
    "public_url": "a URL such as https://events.example.com",
    "portal_url": "a URL such as https://webhooks.example.com",
    "brand": "letters, digits and hyphens, starting with a letter",
    "sender": "httpx or native",
    "outbound_proxy": "a URL such as http://proxy.example.com:3128",
    "encryption_keys": "keys from `rowcast keys generate`, separated by commas",
    "retry_schedule": "seconds separated by commas, such as 60,300,1800",
    "disable_after": "a number of seconds, such as 43200",
    "hold": "true or false (also yes/no, on/off, 1/0)",
    "max_subscriptions": "a whole number, 1 or more",
    "max_streams": "a whole number, 1 or more",
    "portal_logo_url": "an image's URL, such as https://example.com/logo.svg",
    "portal_color": "a colour in hex, such as #0b6e4f",
    "portal_origins": "origins separated by commas, such as https://app.example.com,https://*.example.com",
    "event_retention_days": "a number of days above 0, or forever",
    "delivery_retention_days": "a number of days above 0",
    "smtp_url": "a URL such as smtp://user:password@mail.example.com:587",
    "log_level": "debug, info, warning or error",
    "log_format": "auto, json or text",
    "local_postgres_version": "a major version from 14 to 18",
}


class Settings(msgspec.Struct, frozen=True, kw_only=True):
    database_url: str = ""
    listen_url: str | None = None
    pool_size: Annotated[int, Meta(ge=2)] = 10
    public_url: WebUrl | None = None
    brand: Annotated[str, Meta(pattern=r"^[A-Za-z][A-Za-z0-9-]*$")] = "Rowcast"
    sender: Literal["httpx", "native"] = "httpx"
    allow_targets: tuple[str, ...] = ()
    portal_allow_targets: tuple[str, ...] = ()
    portal_url: WebUrl | None = None
    outbound_proxy: WebUrl | None = None
    ca_file: str | None = None
    encryption_keys: tuple[Annotated[str, Meta(pattern=ENCRYPTION_KEY_PATTERN)], ...] = ()
    retry_schedule: tuple[Seconds, ...] = (60, 300, 1800, 7200, 28800)
    disable_after: Seconds = 12 * 3600
    hold: bool = False
    max_subscriptions: Annotated[int, Meta(ge=1)] = 20
    max_streams: Annotated[int, Meta(ge=1)] = 1000
    portal_logo_url: ImageUrl | None = None
    portal_color: Color | None = None
    portal_origins: tuple[Origin, ...] = ()
    # None keeps events forever.
    event_retention_days: Days | None = 90
    delivery_retention_days: Days = 30
    smtp_url: Annotated[str, Meta(pattern=r"^smtp[a-z+]*://\S+$")] | None = None
    email_from: str | None = None
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    log_format: Literal["auto", "json", "text"] = "auto"
    local_postgres_version: Annotated[int, Meta(ge=14, le=18)] | None = None
    # The brokers' URLs by name, in lower case, each from a variable `ROWCAST_CONNECTION_<NAME>`.
    connections: dict[str, str] = {}

    @property
    def direct_url(self) -> str:
        """A connection that keeps its session, for LISTEN and advisory locks."""
        return self.listen_url or self.database_url

    def __repr__(self) -> str:
        # Several settings hold passwords.
        return "Settings(...)"

    @classmethod
    def from_environment(cls, environment: Mapping[str, str]) -> "Settings":
        """An empty variable counts as unset. This reads no file, so it ignores the `_FILE` variables."""
        values: dict[str, Any] = {}
        values["connections"] = {
            variable.removeprefix(CONNECTION_PREFIX).lower(): unquoted(url)
            for variable, url in environment.items()
            if variable.startswith(CONNECTION_PREFIX) and not variable.endswith("_FILE")
        }
        for field in single_settings():
            variable = variable_of(field.name)
            if text := unquoted(environment.get(variable, "")):
                try:
                    values[field.name] = _parse(field, text)
                except ValueError:
                    raise InvalidInput(f"{variable} takes {TAKES[field.name]}.", field=variable) from None
        return cls(**values)


def single_settings() -> list[msgspec.structs.FieldInfo]:
    """The settings that each come from one variable."""
    return [field for field in msgspec.structs.fields(Settings) if field.name != "connections"]


def connection_variable(name: str) -> str:
    return CONNECTION_PREFIX + name.upper()


def variable_of(setting: str) -> str:
    return f"ROWCAST_{setting.upper()}"


def unquoted(text: str) -> str:
    """Without surrounding space, or the quotes that `docker run --env-file` leaves around a value."""
    text = text.strip()
    return text[1:-1].strip() if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"" else text


def _parse(field: msgspec.structs.FieldInfo, text: str) -> Any:
    word = text.lower()
    given: object = text
    if get_origin(field.type) is tuple:
        given = text.replace(",", " ").split() or None
    elif field.type is bool:
        given = SWITCH_WORDS.get(word)
    elif get_origin(field.type) is Literal:
        given = "warning" if word == "warn" else word
    elif field.name in ("public_url", "portal_url"):
        given = text.rstrip("/")
    elif field.name == "event_retention_days" and word == "forever":
        return None
    value = msgspec.convert(given, field.type, strict=False)
    if value is None:
        raise ValueError("msgspec reads the word null as None")
    return value
