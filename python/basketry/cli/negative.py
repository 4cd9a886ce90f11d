"""The flags of the commands for what does not go together."""

import argparse
import inspect
from collections.abc import Callable, Iterable
from typing import Any

from basketry.measures.corrections import CORRECTIONS
from basketry.negative.indirect import DEPENDENCES
from basketry.negative.rules import FORMS, NEGATIONS
from basketry.taxonomy.negative import COMBINATIONS


def _share_or_none(text: str) -> float | None:
    return None if text.lower() == "none" else float(text)


_share_or_none.__name__ = "number or 'none'"


def _value(kind: object, metavar: str, meaning: str) -> dict[str, Any]:
    return {"type": kind, "metavar": metavar, "help": meaning}


_FLAGS: dict[str, dict[str, Any]] = {
    "min_certainty": _value(float, "X", "least certainty of a rule (default: 0.2)"),
    "forms": {"nargs": "+", "choices": list(FORMS), "help": "default: the first two"},
    "negation": {"choices": NEGATIONS, "help": "what it takes to lack several items"},
    "max_lift": _value(float, "X", "highest lift (default: 0.8)"),
    "alpha": _value(_share_or_none, "X", "highest adjusted p-value (default: 0.05), or 'none'"),
    "correction": {"choices": (*CORRECTIONS, "layered"), "help": "default: holm"},
    "min_exception_count": _value(int, "N", "least number of failures (default: 5)"),
    "max_reference_confidence": _value(float, "X", "highest confidence of the exception alone"),
    "include_zero": {
        "action": argparse.BooleanOptionalAction,
        "help": "list rare itemsets that never occur (default: yes)",
    },
    "floor_count": _value(int, "N", "least count of an infrequent itemset (default: 2)"),
    "negate": {"nargs": "+", "action": "extend", "metavar": "ITEM", "help": "items to negate"},
    "max_negated": _value(int, "N", "most negated items (default: 1)"),
    "min_positive": _value(int, "N", "fewest items that are not negated (default: 1)"),
    "min_interest": _value(float, "X", "least shortfall, with a taxonomy (default: 0.1)"),
    "combine": {"choices": COMBINATIONS, "help": "which expectation counts (default: min)"},
    "max_pair_support": _value(_share_or_none, "SHARE", "highest share with both items"),
    "min_dependence": _value(float, "X", "least dependence on the mediator (default: 0.1)"),
    "dependence": {"choices": DEPENDENCES, "help": "default: cosine"},
    "max_mediator_size": _value(int, "N", "most items of a mediator (default: 2)"),
}


def add_own_keywords(parser: argparse.ArgumentParser, names: Iterable[str]) -> None:
    """As `flags.add_keywords`, for the keywords that only these commands have."""
    for name in names:
        parser.add_argument(
            f"--{name.replace('_', '-')}", default=argparse.SUPPRESS, **_FLAGS[name]
        )


def refuse_unused(
    args: argparse.Namespace, names: Iterable[str], miner: Callable[..., object], where: str
) -> None:
    """Fail if one of these keywords was given and the miner does not take it."""
    for name in names:
        if hasattr(args, name) and name not in inspect.signature(miner).parameters:
            raise ValueError(f"--{name.replace('_', '-')} does not apply {where}.")
