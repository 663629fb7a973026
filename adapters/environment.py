"""Reads settings from the environment, and from the files that its `_FILE` variables name."""

import os
from collections.abc import Mapping
from pathlib import Path

from rowcast.core.errors import InvalidInput
from rowcast.core.settings import CONNECTION_PREFIX, SECRET_SETTINGS, Settings, unquoted, variable_of

MAX_FILE_BYTES = 64 * 1024


def read_settings(environment: Mapping[str, str] = os.environ) -> Settings:
    connections = [name.removesuffix("_FILE") for name in environment if name.startswith(CONNECTION_PREFIX)]
    secrets = {
        name: read_secret(name, environment) for name in (*map(variable_of, SECRET_SETTINGS), *connections)
    }
    return Settings.from_environment({**environment, **secrets})


def read_secret(variable: str, environment: Mapping[str, str] = os.environ) -> str:
    """The variable's value, or the content of the file that `<variable>_FILE` names, or else empty."""
    file_variable = f"{variable}_FILE"
    value, path = (unquoted(environment.get(name, "")) for name in (variable, file_variable))
    if not path:
        return value
    if value:
        raise InvalidInput(f"Set {variable} or {file_variable}, not both.", field=file_variable)

    def refusal(fault: str) -> InvalidInput:
        # The path is left out, in case the secret itself was put in the variable by mistake.
        return InvalidInput(f"The file that {file_variable} names {fault}.", field=file_variable)

    try:
        with Path(path).open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
        if len(content) > MAX_FILE_BYTES:
            raise refusal("is larger than 64 KB")
        value = unquoted(content.decode("utf-8-sig"))
    except OSError as error:
        raise refusal(f"can't be read: {error.strerror}") from None
    except UnicodeDecodeError:
        raise refusal("is not UTF-8") from None
    if not value:
        raise refusal("is empty")
    return value
