"""Find what does not go together: negative rules, correlations, exceptions or rare itemsets."""

import argparse
from collections.abc import Callable

import polars as pl

from basketry import negative
from basketry.cli.flags import RUNNING, add_keywords, keywords
from basketry.cli.negative import add_own_keywords, refuse_unused
from basketry.cli.output import add_output, emit, note
from basketry.cli.source import add_source, load
from basketry.cli.taxonomy import add_taxonomy, load_taxonomies

_SHARED = ("min_support", "min_count", "min_confidence", "max_size", *RUNNING)
_OWN = (
    *("min_certainty", "forms", "negation", "max_lift", "alpha", "correction"),
    *("min_exception_count", "max_reference_confidence", "include_zero", "floor_count"),
    *("negate", "max_negated", "min_positive", "min_interest", "combine"),
)
# For each kind: the miner, what it finds, and which rows are the best.
_Kinds = dict[str, tuple[Callable[..., pl.DataFrame], str, list[str | pl.Expr]]]


def _kinds(with_taxonomy: bool) -> _Kinds:
    if with_taxonomy:
        shortfall = pl.col("expected_count") - pl.col("count")
        return {
            "rules": (negative.taxonomy_negative_rules, "negative rules", ["interest"]),
            "itemsets": (negative.taxonomy_negative_itemsets, "negative itemsets", [shortfall]),
        }
    leverage = pl.col("support") * (1 - 1 / pl.col("lift"))
    return {
        "rules": (negative.negative_rules, "negative rules", [leverage]),
        "correlations": (negative.negative_correlations, "correlations", [-pl.col("p_value")]),
        "exceptions": (negative.exception_rules, "exception rules", ["confidence", "count"]),
        "itemsets": (negative.negated_itemsets, "itemsets with negated items", ["count"]),
        "rare": (negative.minimal_rare_itemsets, "minimal rare itemsets", ["count"]),
        "infrequent": (negative.infrequent_itemsets, "infrequent itemsets", ["count"]),
    }


def add_flags(parser: argparse.ArgumentParser) -> None:
    add_source(parser)
    parser.add_argument(
        "--kind", choices=list(_kinds(False)), default="rules", help="default: rules"
    )
    add_taxonomy(parser, "find rules or itemsets that fall short of what it suggests; repeatable")
    add_keywords(parser, _SHARED)
    add_own_keywords(parser, _OWN)
    add_output(parser)


def run(args: argparse.Namespace) -> None:
    kinds = _kinds(bool(args.taxonomy))
    if args.kind not in kinds:
        raise ValueError(f"--taxonomy applies to --kind rules or itemsets, not {args.kind}.")
    miner, what, best_by = kinds[args.kind]
    where = f"to --kind {args.kind}"
    if args.kind in _kinds(True):
        where += f" {'with' if args.taxonomy else 'without'} --taxonomy"
    refuse_unused(args, (*_SHARED, *_OWN), miner, where)
    baskets = load(args)
    taxonomies = [load_taxonomies(args)] if args.taxonomy else []
    found = miner(baskets, *taxonomies, **keywords(args, (*_SHARED, *_OWN), baskets))
    if args.taxonomy and args.kind == "rules":
        note("Each rule says that baskets with the antecedent lack the consequent.")
    elif args.kind == "rules":
        note("The columns ending in _negated say which side of a rule is absent.")
    emit(found, args, what, best_by)
