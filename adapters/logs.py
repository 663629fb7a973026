"""Log lines on standard error, as JSON or text, with each `extra` field and without URLs or row data."""

import logging
import re
import sys
import traceback
from datetime import UTC, datetime
from typing import Any

import msgspec

from rowcast.core.settings import Settings
from rowcast.core.terminal_text import printable

_STANDARD_FIELDS = {*vars(logging.makeLogRecord({})), "message", "asctime", "color_message"}
_URL = re.compile(r"\b[a-z][a-z0-9+.-]*://\S+", re.IGNORECASE)
# These libraries put URLs, job arguments, mail and connection details into their messages. So only the
# fixed text of a message is logged, with placeholders for its arguments.
_LIBRARIES = (
    "aiosmtplib",
    "asyncio",
    "httpcore",
    "httpx",
    "litestar",
    "mcp",
    "procrastinate",
    "psycopg",
    "sse_starlette",
    "uvicorn",
)


def configure_logging(settings: Settings) -> None:
    as_text = settings.log_format == "text" or (settings.log_format == "auto" and sys.stderr.isatty())
    handler = logging.StreamHandler()
    handler.setFormatter(TextFormatter() if as_text else JsonFormatter())
    level = logging.getLevelNamesMapping()[settings.log_level.upper()]
    logging.basicConfig(level=level, handlers=[handler], force=True)
    logging.captureWarnings(True)
    for library in _LIBRARIES:
        logging.getLogger(library).setLevel(max(level, logging.WARNING))


def _fields(record: logging.LogRecord) -> dict[str, Any]:
    fields: dict[str, Any] = {
        "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
        "level": record.levelname.lower(),
        "logger": record.name,
    }
    if record.name.startswith(_LIBRARIES):
        fields["message"] = _library_wording(record)
    else:
        fields["message"] = record.getMessage()
        for name, value in vars(record).items():
            if name not in _STANDARD_FIELDS:
                fields.setdefault(name, value)
    if record.exc_info and (error := record.exc_info[1]):
        # An exception's message often quotes a URL or a row. Its class and frames locate the fault.
        fields["exception"] = type(error).__name__
        fields["stack"] = [
            f"{f.filename}:{f.lineno} {f.name}" for f in traceback.extract_tb(error.__traceback__)
        ]
    return fields


def _library_wording(record: logging.LogRecord) -> str:
    if record.name.startswith("procrastinate"):
        # procrastinate formats job arguments and errors into the message, so only its `action` is safe.
        return str(getattr(record, "action", "job queue message"))
    wording = str(record.msg)
    if isinstance(record.args, tuple) and record.args:
        wording %= tuple(_placeholder(argument) for argument in record.args)
    return _URL.sub("[url]", wording.strip().partition("\n")[0])


def _placeholder(argument: object) -> object:
    if isinstance(argument, int | float):
        return argument
    return type(argument).__name__ if isinstance(argument, BaseException) else "…"


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return msgspec.json.encode(_fields(record), enc_hook=str).decode()


class TextFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        fields = _fields(record)
        del fields["logger"]
        stack = fields.pop("stack", [])
        head = f"{fields.pop('time')[11:19]} {fields.pop('level'):<7} {fields.pop('message')}"
        line = " ".join([head, *(f"{name}={value}" for name, value in fields.items())])
        return "\n    ".join(map(printable, [line, *stack]))
