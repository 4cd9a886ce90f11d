"""The exceptions and warnings that callers can catch by name."""

import inspect
import json
import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias


@dataclass(frozen=True)
class Suggestion:
    """Options to add to a call, and what comes of them."""

    options: Mapping[str, Any]
    outcome: str = ""
    # Another public function to call with them.
    function: str | None = None


# Writes a suggestion as the user would type it, or gives `None` where it cannot be typed.
Spelling: TypeAlias = Callable[[Suggestion], str | None]


def as_python(way: Suggestion) -> str:
    """A suggestion as keywords.

    Examples:
        >>> as_python(Suggestion({"kind": "closed", "top": None}))
        'kind="closed", top=None'
    """
    values = {
        name: json.dumps(value, ensure_ascii=False) if isinstance(value, str | list) else value
        for name, value in way.options.items()
    }
    keywords = ", ".join(f"{name}={value}" for name, value in values.items())
    return " with ".join(filter(None, (way.function, keywords)))


class Advised(Exception):
    """A problem with its ways out as data, so that each interface can spell them its own way."""

    lead = "On this data,"

    def __init__(self, problem: str, ways: Iterable[Suggestion] = (), closing: str = "") -> None:
        super().__init__(problem)
        self.ways, self.closing = list(ways), closing

    @property
    def suggestions(self) -> list[dict[str, Any]]:
        """Options to add to the call, each dict a way out of its own. The best comes first."""
        return [dict(way.options) for way in self.ways if way.function is None]

    def worded(self, spell: Spelling, prose: Callable[[str], str] = str) -> str:
        """The message. `prose` rewords the sentences around the ways out."""
        ways = [f"{typed} {way.outcome}".strip() for way in self.ways if (typed := spell(way))]
        listed = f"{self.lead} {'; '.join(ways)}." if ways else ""
        return " ".join(filter(None, (prose(self.args[0]), listed, prose(self.closing))))

    def __str__(self) -> str:
        return self.worded(as_python)


class InputError(Advised, ValueError):
    """The data cannot be used. The message names the place and the remedy."""


class TooManyResults(Advised, RuntimeError):
    """A miner found more than `limit` rows. `suggestions` lists options that give fewer."""

    limit: int | None = None


class TooMuchWork(TooManyResults):
    """A step on the way to the result is too large, however small the result may be."""


class OutOfMemory(Advised, MemoryError):
    """A miner's work does not fit in memory."""


class BasketryWarning(Advised, UserWarning):
    """A call worked, but perhaps not as it was meant."""


class EmptyResultWarning(BasketryWarning):
    """A result has no rows. The message says why, and what would give rows."""

    lead = "Try"


def warn(message: str | BasketryWarning, category: type[BasketryWarning] = BasketryWarning) -> None:
    """Warn at the line that called into the package."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] == "basketry":
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)
