"""The flags that stand for the miners' keywords."""

import argparse
import re
from collections.abc import Iterable
from typing import Any

from basketry.baskets import Baskets, Label


def limit(text: str) -> int | None:
    return None if text.lower() == "none" else int(text)


limit.__name__ = "number or 'none'"


def number(kind: type, metavar: str, meaning: str) -> dict[str, Any]:
    return {"type": kind, "metavar": metavar, "help": meaning}


def _items(meaning: str) -> dict[str, Any]:
    return {"nargs": "+", "action": "extend", "metavar": "ITEM", "help": meaning}


FLAGS: dict[str, dict[str, Any]] = {
    "min_support": number(float, "SHARE", "least share of the baskets, above 0 and at most 1"),
    "min_count": number(int, "N", "least number of baskets"),
    "min_cosine": number(float, "X", "find correlated itemsets with at least this cosine"),
    "min_all_confidence": number(float, "X", "likewise, by all-confidence"),
    "min_kulczynski": number(float, "X", "likewise, by Kulczynski"),
    "min_max_confidence": number(float, "X", "likewise, by max-confidence"),
    "min_confidence": number(float, "X", "least confidence of a rule"),
    "min_lift": number(float, "X", "least lift of a rule"),
    "top": number(int, "N", "find only the N best"),
    "min_size": number(int, "N", "fewest items"),
    "max_size": number(int, "N", "most items"),
    "max_consequent_size": {"type": limit, "metavar": "N", "help": "a number, or 'none'"},
    "containing": _items("items that every result must hold"),
    "excluding": _items("items to remove from the data"),
    "antecedent": _items("items allowed in an antecedent"),
    "consequent": _items("items allowed in a consequent"),
    "max_results": {"type": limit, "metavar": "N", "help": "fail past N results; 'none' lifts it"},
    "threads": number(int, "N", "threads to use (default: one per core)"),
    "progress": {"action": argparse.BooleanOptionalAction, "help": "show a progress bar"},
}
# The keywords that every miner takes.
RUNNING = ("max_results", "threads", "progress")


def add_keywords(parser: argparse.ArgumentParser, names: Iterable[str]) -> None:
    """Add the flags of these shared keywords. One that is not given stays out of the namespace."""
    for name in names:
        parser.add_argument(f"--{name.replace('_', '-')}", default=argparse.SUPPRESS, **FLAGS[name])


def keywords(args: argparse.Namespace, names: Iterable[str], baskets: Baskets) -> dict[str, Any]:
    """Those of the keywords that were given, with items in the type of the baskets' labels."""
    given = {name: getattr(args, name) for name in names if hasattr(args, name)}
    return {
        name: [label(text, baskets) for text in value] if isinstance(value, list) else value
        for name, value in given.items()
    }


def label(text: str, baskets: Baskets) -> Label:
    """An item that was typed, in the type of the baskets' labels."""
    numeric = baskets._items["item"].dtype.is_integer() and re.fullmatch(r"-?[0-9]+", text)
    return int(text) if numeric else text


def as_flags(message: str, parser: argparse.ArgumentParser) -> str:
    """Reword a message for the command line: `min_count=3` becomes `--min-count 3`."""
    flags = {it.dest: it.option_strings[-1] for it in parser._actions if it.option_strings}

    def reword(match: re.Match[str]) -> str:
        name, equals = match.groups()
        if name not in flags or not (equals or "_" in name):
            return match[0]
        return flags[name] + (" " if equals else "")

    if "kind" in flags:
        message = re.sub(
            r"\b(closed|maximal|spatial|compressing)_itemsets\b", r"--kind \1", message
        )
        message = message.replace("top_itemsets_per_item", "--kind per-item")
    return re.sub(r"(?<![\w'\"/=-])([a-z_]+)\b(=?)", reword, message)
