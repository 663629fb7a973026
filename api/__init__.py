"""The public Python API."""

from rowcast.api.verification import verify
from rowcast.core.signing import VerificationError

__all__ = ["VerificationError", "verify"]
