"""The kinds of the `itemsets` command that need no threshold."""

import argparse
import inspect
from collections.abc import Callable
from typing import Any

import polars as pl

from basketry.baskets import Baskets
from basketry.cli.flags import FLAGS, limit, number
from basketry.cli.output import emit
from basketry.summaries.compression import compressing_itemsets
from basketry.summaries.per_item import top_itemsets_per_item
from basketry.summaries.spatial import spatial_itemsets

KINDS: dict[str, Callable[..., pl.DataFrame]] = {
    "spatial": spatial_itemsets,
    "compressing": compressing_itemsets,
    "per-item": top_itemsets_per_item,
}
_OWN: dict[str, dict[str, Any]] = {
    "distance_ratio": number(float, "X", "spatial: from 0 to 1; more gives larger clusters"),
    "max_items": {"type": limit, "metavar": "N", "help": "spatial: fail past N items, or 'none'"},
    "top_items": number(int, "N", "spatial: keep only the N most frequent items"),
    "max_rounds": number(int, "N", "compressing: stop after N rounds"),
    "max_seconds": number(float, "X", "compressing: stop after this time"),
    "thorough": {"action": "store_true", "help": "compressing: retry all unions in every round"},
}


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def add_flags(parser: argparse.ArgumentParser) -> None:
    """Add the flags that only these kinds take."""
    group = parser.add_argument_group(f"kinds with no threshold ({', '.join(KINDS)})")
    for name, settings in _OWN.items():
        group.add_argument(_flag(name), default=argparse.SUPPRESS, **settings)


def check(args: argparse.Namespace) -> None:
    """Refuse the flags that do not apply to `args.kind`, whether or not it is one of `KINDS`."""
    taken = inspect.signature(KINDS[args.kind]).parameters if args.kind in KINDS else FLAGS
    for name in (*FLAGS, *_OWN):
        if hasattr(args, name) and name not in taken:
            raise ValueError(f"{_flag(name)} does not apply to --kind {args.kind}.")


def run(args: argparse.Namespace, baskets: Baskets) -> None:
    """Find and show the itemsets of one of `KINDS`."""
    check(args)
    options = {name: getattr(args, name) for name in (*FLAGS, *_OWN) if hasattr(args, name)}
    found = KINDS[args.kind](baskets, **options)
    if args.kind == "per-item":
        emit(found, args, "rows")
    else:
        emit(found, args, "itemsets", ["usage" if args.kind == "compressing" else "count"])
