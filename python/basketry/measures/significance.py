"""Tests whether rules hold more often than chance would have them."""

import math

import polars as pl

from basketry.baskets import Data
from basketry.errors import InputError
from basketry.measures import corrections
from basketry.measures.adjusted import log_poisson_tail, with_expected
from basketry.measures.contingency import Cells, computed, log_normal_tail
from basketry.measures.definitions import RULE_MEASURES
from basketry.measures.recount import AS_MINED, Recount, in_data
from basketry.reading.taxonomy import Taxonomy
from basketry.run.checks import Threshold
from basketry.run.groups import GroupBy
from basketry.run.job import Job
from basketry.run.options import Option, checked, number, one_of, whole_number
from basketry.schemas import SIDES, check_rules, first_row

TESTS = ("fisher", "chi_squared", "adjusted")

_SIZE = pl.col("antecedent").list.len() + pl.col("consequent").list.len()


@checked(
    rules=Option("A table of rules."),
    data=Option("The baskets that they were mined from or, with `n_tests`, any to test them in."),
    test=one_of(
        "Fisher's exact test, or chi-squared with no continuity correction. Both take all baskets "
        "to be alike. The adjusted test allows for their sizes.",
        TESTS,
    ),
    alternative=one_of("Whether the sides attract, or repel.", ("greater", "less")),
    correction=one_of(
        "Layered, Bonferroni and Holm bound the chance of any false rule; the two of Benjamini "
        "bound their share.",
        corrections.BY_SIZE,
    ),
    alpha=number("That bound."),
    max_size=whole_number("The limit used in mining. The default is the longest basket."),
    max_consequent_size=whole_number("The limit used in mining. The default is none."),
    n_tests=whole_number(
        "The number of rules to correct for, if they were fixed before `data` was seen. It is at "
        "least the number of rows, and turns the layered correction into Bonferroni's."
    ),
    **AS_MINED,
)
def significance(
    rules: pl.DataFrame,
    data: Data,
    *,
    test: str = "fisher",
    alternative: str = "greater",
    correction: str = "layered",
    alpha: Threshold = 0.05,
    max_size: int | None = None,
    max_consequent_size: int | None = None,
    n_tests: int | None = None,
    taxonomy: Taxonomy | None = None,
    group_by: GroupBy = None,
    threads: int | None = None,
    progress: bool | None = None,
) -> pl.DataFrame:
    """Test each rule against the independence of its sides, allowing for the whole search.

    Mined rules were picked for looking strong, so the correction counts every rule that the miner
    could have returned, not only the rows of the table.

    Returns:
        The rules with `p_value`, its natural logarithm `log_p_value`, which never underflows,
        `p_adjusted` and `significant`.

    Examples:
        >>> from basketry import association_rules
        >>> data = [["tea", "jam"]] * 10 + [["egg"]] * 10
        >>> tested = significance(association_rules(data), data)
        >>> tested.select("p_value", "p_adjusted", "significant").row(0)
        (5.41...e-06, 3.24...e-05, True)
    """
    rules = check_rules(rules, SIDES, "significance")
    _check_sizes(rules, max_size, max_consequent_size)
    if n_tests is not None and n_tests < rules.height:
        raise ValueError(f"n_tests={n_tests} is below the number of rules, {rules.height}.")

    def tested(recount: Recount) -> pl.DataFrame:
        table, job = recount.table, recount.job
        # The number of tests depends on the categories and the group.
        if n_tests is None and correction != "none" and table.height:
            recount.check()
        if test == "adjusted":
            counts, means = with_expected(recount)
            log_p = log_poisson_tail(counts, means, job, upper=alternative == "greater")
        else:
            own = n_tests is None
            cells = recount.own_counts(f"pass n_tests={rules.height}") if own else recount.counts()
            log_p = computed(cells, [_log_p(test, alternative, job)], job).to_series()
        if n_tests is not None or correction == "none" or table.is_empty():
            plain = "bonferroni" if correction == "layered" else correction
            adjusted = corrections.adjust(log_p, plain, math.log(n_tests or 1))
        else:
            search = _search(recount, max_size, max_consequent_size)
            adjusted = search.adjust(log_p, table.select(_SIZE).to_series(), correction)
        return table.with_columns(
            p_value=log_p.exp(),
            log_p_value=log_p,
            p_adjusted=adjusted.exp(),
            significant=adjusted.exp() <= float(alpha),
        )

    with Job(threads, progress, label="testing") as job:
        return in_data(tested, rules, data, job, "significance", taxonomy, group_by)


def _log_p(test: str, alternative: str, job: Job) -> pl.Expr:
    """The logarithm of the p-value, by a test of a rule's four counts."""
    greater = alternative == "greater"
    if test == "chi_squared":
        return _log_chi_squared_p(greater)
    return Cells(threads=job.threads).log_tail("greater" if greater else "less")


def _search(recount: Recount, longest: int | None, widest: int | None) -> corrections.Search:
    """The rules that could have been mined from the baskets. The table's must be among them."""
    items = recount.baskets.core.n_items
    longest = longest or recount.baskets.sizes().to_frame().max().item() or 0
    possible = _SIZE.is_between(2, min(longest, items))
    if (row := first_row(recount.table, ~possible)) is not None:
        raise InputError(
            f"The rule in row {row} cannot be mined from this data, whose {items:,} items make "
            f"rules of 2 to {min(longest, items)}. Pass the baskets that it was mined from, "
            "or max_size, or n_tests."
        )
    return corrections.Search.of_rules(items, longest, widest)


def _check_sizes(rules: pl.DataFrame, longest: int | None, widest: int | None) -> None:
    limits = {
        "max_size": (longest, _SIZE),
        "max_consequent_size": (widest, pl.col("consequent").list.len()),
    }
    for name, (limit, size) in limits.items():
        if limit and rules.height and (row := first_row(rules, size > limit)) is not None:
            raise InputError(
                f"The rule in row {row} is longer than {name}={limit} allows. Pass the limit that "
                "was used in mining."
            )


def _log_chi_squared_p(greater: bool) -> pl.Expr:
    cells = Cells()
    tail = log_normal_tail(RULE_MEASURES["chi_squared"].expression(cells))
    tested = cells.D > 0 if greater else cells.D < 0
    return pl.when(tested).then(tail).otherwise((-tail.exp()).log1p()).fill_null(0.0)
