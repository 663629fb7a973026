"""Finds the App that `--app module:app` names."""

import importlib
import sys
import traceback
from pathlib import Path

from rowcast.adapters.apps.extension import AppExtension
from rowcast.api.framework.app import App
from rowcast.core.errors import InvalidInput


def load_extension(reference: str) -> AppExtension:
    return AppExtension(load_app(reference))


def load_app(reference: str) -> App:
    """Looks in the current folder too. `:app` may be left out, and `shop/app.py` means `shop.app`."""
    path, _, attribute = reference.strip().partition(":")
    module_name, attribute = path.removeprefix("./").removesuffix(".py").replace("/", "."), attribute or "app"
    if not all(part.replace("-", "_").isidentifier() for part in module_name.split(".")):
        raise _refusal(f"--app takes a module and a name, as in myshop.events:app, not {reference!r}.")
    if str(Path.cwd()) not in sys.path:
        sys.path.insert(0, str(Path.cwd()))
    try:
        module = importlib.import_module(module_name)
    except Exception as error:
        if isinstance(error, ModuleNotFoundError) and f"{module_name}.".startswith(f"{error.name}."):
            raise _refusal(f"There is no module {module_name}, installed or in {Path.cwd()}.") from None
        raise _refusal(
            f"Importing {module_name} failed{_place(error)}: {type(error).__name__}: {error}"
        ) from error

    if isinstance(app := getattr(module, attribute, None), App):
        return app
    found = (
        f"is of type {type(app).__name__}, not rowcast.api.App"
        if hasattr(module, attribute)
        else "does not exist"
    )
    hints = [f" Try {module_name}:{name}." for name, value in vars(module).items() if isinstance(value, App)]
    raise _refusal(f"{module_name}:{attribute} {found}.{''.join(hints[:1])}")


def _place(error: Exception) -> str:
    """The last module-level line on the way to the error. A SyntaxError names its own."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.name == "<module>"]
    return f" at {frames[-1].filename} line {frames[-1].lineno}" if frames else ""


def _refusal(message: str) -> InvalidInput:
    return InvalidInput(message, field="app")
