"""The public Python API. See docs/python.md.

Each name is imported on first use, so that a receiver which needs only `verify` loads no server or driver.
"""

from importlib import import_module
from typing import TYPE_CHECKING

_HOMES = {
    "rowcast.api.framework.app": ("App",),
    "rowcast.api.framework.events": ("Event",),
    "rowcast.api.framework.failures": ("Failure",),
    "rowcast.api.framework.writing": ("emit", "publish", "set_actor", "set_store"),
    "rowcast.api.verification": ("verify",),
    "rowcast.core.signing": ("VerificationError",),
}

if TYPE_CHECKING:
    from rowcast.api.framework.app import App as App
    from rowcast.api.framework.events import Event as Event
    from rowcast.api.framework.failures import Failure as Failure
    from rowcast.api.framework.writing import emit as emit
    from rowcast.api.verification import verify as verify
    from rowcast.core.signing import VerificationError as VerificationError
else:
    __all__ = sorted(name for names in _HOMES.values() for name in names)

    def __getattr__(name):
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(home), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__():
        return __all__
