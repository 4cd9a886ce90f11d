"""The error for data that can be read in several ways. It shows the calls that were tried."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice
from typing import Any

from basketry.coded import CodedBaskets
from basketry.errors import InputError, Spelling, Suggestion

# How many calls are tried, how many questions each may raise in turn, and how many are shown.
_TRIALS, _DEPTH, _SHOWN = 24, 3, 8


class Undecided(InputError):
    """The content does not decide how to read the data."""

    def __init__(
        self,
        problem: str,
        ways: Iterable[Suggestion] = (),
        rows: Iterable[Sequence[object]] = (),
        closing: str = "",
    ) -> None:
        super().__init__(problem, ways, closing)
        self.shown = [
            " | ".join(map(_cell, row[:12])) + " | ..." * (len(row) > 12) for row in islice(rows, 5)
        ]
        # What stands before and after the options of a whole call, and those that it had.
        self.call = ("Baskets(data, ", ")")
        self.given: Mapping[str, Any] = {}

    def try_out(self, attempt: Callable[[Mapping[str, Any]], CodedBaskets]) -> None:
        """Keep the ways that work in `attempt`, completed where they raise another question.

        Those that leave one item in every basket go last, but for those that overrule the audit.
        """
        waiting, tried = [(way, 1) for way in self.ways], list[Mapping[str, Any]]()
        working: list[tuple[int, Suggestion]] = []
        while waiting and len(tried) < _TRIALS:
            way, depth = waiting.pop(0)
            if way.options in tried:
                continue
            tried.append(way.options)
            try:
                baskets = attempt(way.options)
                is_meant = way.options.get("item_separator") == "" or isinstance(
                    way.options.get("basket"), list
                )
                is_single = baskets.core.n_cells <= len(baskets) and not is_meant
                overrules = depth > 1 and way.options.get("audit") is False
                working.append((is_single + 2 * overrules, way))
            except Undecided as question:
                further = [
                    Suggestion({**way.options, **it.options}, _both(way, it))
                    for it in question.ways
                ]
                waiting[:0] = [(it, depth + 1) for it in further if depth < _DEPTH]
            except InputError as error:
                if error.ways:
                    # Later rows may yet tell how dates or numbers are written.
                    working.append((0, way))
                elif len(tried) == depth:
                    self.args = (
                        f"{self.args[0]}\nThe likeliest reading ({way.outcome}) fails: {error}",
                    )
        self.ways = [way for _, way in sorted(working, key=lambda found: found[0])][:_SHOWN]

    def worded(self, spell: Spelling, prose: Callable[[str], str] = str) -> str:
        lines = [prose(self.args[0])]
        lines += ["It begins:", *(f"    {row}" for row in self.shown)] if self.shown else []
        lines += ["Choose one of these:" if len(self.ways) > 1 else "Use:"] if self.ways else []
        for way in self.ways:
            options = {
                name: _plain(value)
                for name, value in {**self.given, **way.options}.items()
                if value is not None
            }
            lines.append(
                f"    {self.call[0]}{spell(Suggestion(options))}{self.call[1]}  # {way.outcome}"
            )
        return "\n".join(filter(None, [*lines, prose(self.closing)]))


def _both(first: Suggestion, then: Suggestion) -> str:
    return then.outcome if then.outcome in first.outcome else f"{first.outcome}; {then.outcome}"


def _plain(value: object) -> object:
    return (value[0] if len(value) == 1 else list(value)) if isinstance(value, tuple) else value


def _cell(value: object) -> str:
    text = "" if value is None else re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", str(value)[:61])
    return text if len(text) <= 60 else f"{text[:57]}..."
