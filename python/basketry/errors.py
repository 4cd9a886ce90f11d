"""The exceptions and warnings that callers can catch by name."""

import inspect
import warnings


class InputError(ValueError):
    """The data cannot be used. The message names the place and the remedy."""


class TooManyResults(RuntimeError):
    """A miner found more than `max_results` rows. The message names a way out."""


class BasketryWarning(UserWarning):
    """A call worked, but perhaps not as it was meant."""


class EmptyResultWarning(BasketryWarning):
    """A result has no rows. The message says why, and what would give rows."""


def warn(message: str, category: type[BasketryWarning] = BasketryWarning) -> None:
    """Warn at the line that called into the package."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] == "basketry":
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)
