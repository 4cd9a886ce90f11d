"""The command `rules`, which also judges and prunes what it finds."""

import argparse
from typing import Any

import polars as pl

from basketry.cli import mining
from basketry.cli.commands import LEVERAGE, has_support
from basketry.cli.flags import add_options, keywords
from basketry.cli.output import emit
from basketry.cli.source import load_taxonomies
from basketry.errors import EmptyResultWarning, warn
from basketry.measures.columns import add_measures, rule_measure
from basketry.measures.productive import productive_rules
from basketry.measures.significance import significance
from basketry.mining.query import DEFAULT_RULE_SIZE

_GENERALIZED_SIZE = 3
_TESTING = ("test", "alternative", "correction", "alpha")


def _measure(name: str) -> str:
    """Checked when the flags are parsed, so that no search is run in vain."""
    try:
        rule_measure(name)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
    return name


def _measures(names: str) -> list[str]:
    return [name if name == "all" else _measure(name) for name in names.split(",")]


def add_flags(parser: argparse.ArgumentParser, command: str) -> None:
    mining.add_flags(parser, command)
    add = parser.add_argument_group("measures").add_argument
    names: dict[str, Any] = {"nargs": "+", "action": "extend", "default": [], "metavar": "NAME"}
    add("--measures", type=_measures, **names, help="add these, such as conviction or phi, or all")
    add("--sort", type=_measure, metavar="NAME", help="order the rules by a measure, best first")

    group = parser.add_argument_group("significance")
    add = group.add_argument
    add("--significance", action="store_true", help="add p-values; each flag below implies it")
    add("--significant", action="store_true", help="keep only the significant rules")
    add_options(group, [significance], only=_TESTING.__contains__)

    group = parser.add_argument_group("pruning")
    add = group.add_argument
    add("--productive", action="store_true", help="drop rules no more confident than a shorter one")
    add_options(group, [productive_rules], only="min_improvement".__eq__)
    add("--min-max", action="store_true", help="find only the non-redundant basis")


def run(args: argparse.Namespace) -> None:
    given = vars(args)
    recounting: dict[str, Any] = {
        name: given[name] for name in ("group_by", "threads", "progress") if name in given
    }
    testing = {name: given[name] for name in _TESTING if name in given}
    tests = args.significance or args.significant or testing
    prunes = args.productive or "min_improvement" in given
    _, baskets, rules = mining.find(args)
    if args.taxonomy:
        [recounting["taxonomy"]] = load_taxonomies(args)
    if tests:
        rules = significance(rules, baskets, **_search_limits(given), **testing, **recounting)
    if args.significant:
        rules = _only_significant(rules)
    if rules.height and prunes:
        rules = productive_rules(rules, baskets, **keywords(args, productive_rules) | recounting)
    names = [name for listed in args.measures for name in listed]
    if "all" in names:
        rules = add_measures(rules, data=baskets, **recounting)
    if missing := [
        name for name in (*names, args.sort) if name not in (*rules.columns, "all", None)
    ]:
        rules = add_measures(rules, missing, data=baskets, **recounting)
    if args.sort:
        higher = rule_measure(args.sort).stronger == "higher"
        rules = rules.sort(args.sort, descending=higher, nulls_last=True, maintain_order=True)
        emit(rules, args, "rules")
    else:
        by = given.get("by", "leverage")
        emit(rules, args, "rules", [LEVERAGE if by == "leverage" else by])


def _search_limits(given: dict[str, Any]) -> dict[str, Any]:
    """The limits on the size of the rules that were searched for."""
    default = None if has_support(given) else DEFAULT_RULE_SIZE
    return {
        "max_size": given.get("max_size") or (_GENERALIZED_SIZE if given["taxonomy"] else default),
        "max_consequent_size": given.get("max_consequent_size", None if given["min_max"] else 1),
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
