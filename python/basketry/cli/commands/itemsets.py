"""Find frequent, closed, maximal or correlated itemsets, or a small set that sums up the data."""

import argparse

import polars as pl

from basketry.cli import summary_kinds
from basketry.cli.flags import RUNNING, add_keywords, keywords
from basketry.cli.output import add_output, emit, note
from basketry.cli.source import add_source, load
from basketry.cli.taxonomy import add_taxonomy, mine_generalized
from basketry.mining.itemsets import (
    closed_itemsets,
    correlated_itemsets,
    frequent_itemsets,
    maximal_itemsets,
)
from basketry.mining.query import CORRELATIONS
from basketry.mining.scan import scan_itemsets
from basketry.run.checks import DEFAULT_TOP
from basketry.taxonomy.generalized import generalized_itemsets

_MINERS = {"all": frequent_itemsets, "closed": closed_itemsets, "maximal": maximal_itemsets}
_MEASURES = tuple(f"min_{name}" for name in CORRELATIONS)
_THRESHOLDS = ("min_support", "min_count", *_MEASURES)
_KEYWORDS = (*_THRESHOLDS, "top", "min_size", "max_size", "containing", "excluding", *RUNNING)


def add_flags(parser: argparse.ArgumentParser) -> None:
    add_source(parser)
    kinds = [*_MINERS, *summary_kinds.KINDS]
    parser.add_argument("--kind", choices=kinds, default="all", help="default: all")
    add_keywords(parser, _KEYWORDS)
    summary_kinds.add_flags(parser)
    add_taxonomy(parser)
    add_output(parser)


def run(args: argparse.Namespace) -> None:
    summary_kinds.check(args)
    baskets = load(args)
    if args.taxonomy:
        generalized = mine_generalized(generalized_itemsets, args, _KEYWORDS, baskets)
        return emit(generalized, args, "itemsets", ["count"])
    if args.kind in summary_kinds.KINDS:
        return summary_kinds.run(args, baskets)
    options = keywords(args, _KEYWORDS, baskets)
    by_threshold = options.keys() & _THRESHOLDS and "top" not in options
    found: pl.DataFrame | pl.LazyFrame
    if by_threshold and (args.output or "").lower().endswith(".parquet"):
        found = scan_itemsets(baskets, kind=args.kind, **options)
    elif options.keys() & _MEASURES:
        found = correlated_itemsets(baskets, kind=args.kind, **options)
    else:
        found = _MINERS[args.kind](baskets, **options)
    if not by_threshold and "top" not in options:
        note(f"No threshold was given, so --top {DEFAULT_TOP} applies.")
    measures = [name for name in CORRELATIONS if name in found.collect_schema()]
    emit(found, args, "itemsets", [*measures, "count", -pl.col("items").list.len().cast(int)])
