"""What a face does with an exception that is a fault in Rowcast itself."""

import logging
import traceback

logger = logging.getLogger(__name__)


def report_unexpected_error(error: Exception, place: str | None) -> str:
    """Logs the error's class and stack, and returns what to tell the caller.

    The exception's message is left out of both, as it may quote a row or a secret.
    """
    frames = "".join(traceback.format_tb(error.__traceback__))
    logger.error("%s in %s\n%s", type(error).__name__, place, frames)
    return "Rowcast met an unexpected error. Its log says where."
