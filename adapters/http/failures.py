"""Why a request got no answer, in the words that a delivery's `errorDetail` shows.

No text here quotes an exception's message, which could hold the receiver's host or address.
"""

import errno
import os
import ssl

UNKNOWN_NAME = "The host name did not resolve."
REFUSED = "The connection was refused."
DROPPED = "The connection was dropped before an answer came."
NOT_HTTP = "The answer was not HTTP, or broke off within its headers."
OUT_OF_FILES = "The worker has reached its limit on open files."


class Unreachable(Exception):
    """No connection was made, so nothing was sent and another address may be tried. The message says why."""


class InvalidAnswer(ConnectionError):
    """The receiver sent some bytes, but they stopped making sense as an HTTP answer."""


def is_out_of_files(error: OSError) -> bool:
    """Whether the process, or the whole system, has no file descriptor left."""
    return error.errno in (errno.EMFILE, errno.ENFILE)


def tls_reason(error: ssl.SSLError) -> str:
    return (getattr(error, "reason", None) or "no reason given").replace("_", " ").lower()


def refuses_certificate(error: Exception | None) -> bool:
    """Whether this is a server's alert about the client's certificate, or about the lack of one."""
    reason = tls_reason(error) if isinstance(error, ssl.SSLError) else ""
    return "alert" in reason and ("certificate" in reason or "unknown ca" in reason)


def describe_connect_failure(error: OSError) -> str:
    match error:
        case ssl.SSLCertVerificationError():
            # After a mismatch, Python appends the host that was asked for.
            reason = error.verify_message.partition(", certificate is not valid for")[0]
            return f"The certificate was not accepted: {reason}."
        case ssl.SSLError():
            return f"The TLS handshake failed: {tls_reason(error)}."
        case ConnectionRefusedError():
            return REFUSED
        case ConnectionError():
            return DROPPED
        case TimeoutError():
            return "An address did not accept the connection in time."
    return f"No connection could be made: {os.strerror(error.errno or errno.EIO)}."
