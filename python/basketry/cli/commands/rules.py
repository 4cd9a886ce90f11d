"""Find association rules."""

import argparse
from typing import Any

import polars as pl

from basketry.baskets import Baskets
from basketry.cli.flags import RUNNING, add_keywords, keywords
from basketry.cli.output import add_output, emit, note
from basketry.cli.source import add_source, load
from basketry.cli.taxonomy import add_taxonomy, mine_generalized
from basketry.errors import EmptyResultWarning, warn
from basketry.measures.columns import add_measures, rule_measure
from basketry.measures.productive import min_max_rules, productive_rules
from basketry.measures.significance import CORRECTIONS, TESTS, significance
from basketry.mining.query import DEFAULT_RULE_SIZE, RANKINGS
from basketry.mining.rules import association_rules
from basketry.run.checks import DEFAULT_TOP
from basketry.taxonomy.generalized import generalized_rules

KEYWORDS = (
    *("min_support", "min_count", "min_confidence", "min_lift", "top", "max_size"),
    *("max_consequent_size", "antecedent", "consequent", "excluding", *RUNNING),
)
_OF_BASIS = ("min_support", "min_count", "min_confidence", "excluding", *RUNNING)
_TESTING = ("test", "alternative", "correction", "alpha")


def add_mining(parser: argparse.ArgumentParser) -> None:
    """Add the flags for the options of `association_rules`."""
    add_keywords(parser, KEYWORDS)
    parser.add_argument("--by", choices=RANKINGS, default="leverage", help="default: leverage")


def _has_threshold(options: dict[str, Any]) -> bool:
    return bool(options.keys() & {"min_support", "min_count"})


def note_defaults(options: dict[str, Any]) -> None:
    """Say which limits apply for want of a support threshold."""
    if not _has_threshold(options):
        top, size = options.get("top", DEFAULT_TOP), options.get("max_size", DEFAULT_RULE_SIZE)
        note(f"No support threshold was given, so --top {top} --max-size {size} applies.")


def _measure(name: str) -> str:
    """Checked when the flags are parsed, so that no search is run in vain."""
    try:
        rule_measure(name)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
    return name


def _measures(names: str) -> list[str]:
    return [name if name == "all" else _measure(name) for name in names.split(",")]


def add_flags(parser: argparse.ArgumentParser) -> None:
    add_source(parser)
    add_mining(parser)
    add_taxonomy(parser)
    add = parser.add_argument_group("measures").add_argument
    names: dict[str, Any] = {"nargs": "+", "action": "extend", "default": [], "metavar": "NAME"}
    add("--measures", type=_measures, **names, help="add these, such as conviction or phi, or all")
    add("--sort", type=_measure, metavar="NAME", help="order the rules by a measure, best first")

    add = parser.add_argument_group("significance").add_argument
    add("--significance", action="store_true", help="add p-values; each flag below implies it")
    add("--significant", action="store_true", help="keep only the significant rules")
    add("--test", choices=TESTS, help="default: fisher")
    add("--alternative", choices=("greater", "less"), help="default: greater")
    add("--correction", choices=CORRECTIONS, help="default: layered")
    add("--alpha", type=float, metavar="X", help="default: 0.05")

    add = parser.add_argument_group("pruning").add_argument
    add("--productive", action="store_true", help="drop rules no more confident than a shorter one")
    add("--min-improvement", type=float, metavar="X", help="likewise, by at least this margin")
    add("--min-max", action="store_true", help="find only the non-redundant basis")
    add_output(parser)


def run(args: argparse.Namespace) -> None:
    baskets = load(args)
    options = keywords(args, KEYWORDS, baskets)
    running = {name: options[name] for name in ("threads", "progress") if name in options}
    testing = {name: value for name in _TESTING if (value := getattr(args, name)) is not None}
    tests = args.significance or args.significant or testing
    prunes = args.productive or args.min_improvement is not None
    if args.taxonomy and (tests or prunes or args.min_max):
        raise ValueError("--taxonomy does not go with the flags for significance and pruning.")
    rules = _mine(baskets, options, args)
    if tests:
        rules = significance(rules, baskets, **_search_limits(options, args), **testing)
    if args.significant:
        rules = _only_significant(rules)
    if rules.height and prunes:
        margin = args.min_improvement or 0
        rules = productive_rules(rules, baskets, min_improvement=margin, **running)
    names = [name for listed in args.measures for name in listed]
    if "all" in names:
        rules = add_measures(rules, data=None if args.taxonomy else baskets, **running)
    if missing := [
        name for name in (*names, args.sort) if name not in (*rules.columns, "all", None)
    ]:
        rules = add_measures(rules, missing, data=baskets, **running)
    if args.sort:
        higher = rule_measure(args.sort).stronger == "higher"
        rules = rules.sort(args.sort, descending=higher, nulls_last=True, maintain_order=True)
        emit(rules, args, "rules")
    else:
        leverage = pl.col("support") * (1 - 1 / pl.col("lift"))
        emit(rules, args, "rules", [leverage if args.by == "leverage" else args.by])


def _mine(baskets: Baskets, options: dict[str, Any], args: argparse.Namespace) -> pl.DataFrame:
    if args.taxonomy:
        return mine_generalized(generalized_rules, args, KEYWORDS, baskets)
    if not args.min_max:
        rules = association_rules(baskets, by=args.by, **options)
        note_defaults(options)
        return rules
    if other := [name for name in options if name not in _OF_BASIS]:
        raise ValueError(f"--min-max does not go with --{other[0].replace('_', '-')}.")
    if not _has_threshold(options):
        raise ValueError("--min-max needs a threshold: give min_support or min_count.")
    return min_max_rules(baskets, **options)


def _search_limits(options: dict[str, Any], args: argparse.Namespace) -> dict[str, Any]:
    """The limits on the size of the rules that were searched for."""
    return {
        "max_size": options.get("max_size", None if _has_threshold(options) else DEFAULT_RULE_SIZE),
        "max_consequent_size": options.get("max_consequent_size", None if args.min_max else 1),
    }


def _only_significant(rules: pl.DataFrame) -> pl.DataFrame:
    kept = rules.filter("significant")
    if kept.is_empty() and rules.height:
        warn(
            f"None of the {rules.height:,} rules is significant; the least p_adjusted is "
            f"{rules['p_adjusted'].sort()[0]:.3g}. A lower max_size makes the correction milder.",
            EmptyResultWarning,
        )
    return kept
