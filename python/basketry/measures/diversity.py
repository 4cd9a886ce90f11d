"""How evenly counts are spread over classes: Hilderman and Hamilton's sixteen measures."""

from collections.abc import Iterable
from typing import TypeAlias

import polars as pl

from basketry.errors import InputError
from basketry.item_lists import encode_itemsets
from basketry.measures.definitions import look_up
from basketry.run.job import Job
from basketry.run.options import Option, checked, one_of, switch
from basketry.schemas import ITEMSETS, SIDES, check_rules, check_table, kind_of

Source: TypeAlias = pl.DataFrame | Iterable[float]

CLASSES = ("rule", *SIDES, "item")
_BY = one_of(
    "What a table's classes are: each rule, or each distinct antecedent, consequent or item, with "
    "the sum of `count` over its rows.",
    CLASSES,
)
_TIE = 1e-12


def _definitions() -> dict[str, tuple[pl.Expr, str]]:
    """Each measure of a `count` column in ascending order, and which way is more diverse."""
    count, m = pl.col("count"), pl.len().cast(pl.Float64)
    total = count.sum()
    p, q, most = count / total, 1 / m, m.log(2)

    def entropy(shares: pl.Expr) -> pl.Expr:
        return 0 - (shares * shares.log(2)).sum()

    lorenz = q * ((m - pl.int_range(pl.len())) * p).sum()
    schutz = (p - q).abs().sum() / 2
    mcintosh = (total - (count**2).sum().sqrt()) / (total - total.sqrt())
    return {
        "variance": (pl.when(m > 1).then(((p - q) ** 2).sum() / (m - 1)), "lower"),
        "simpson": ((p**2).sum(), "lower"),
        "shannon": (entropy(p), "higher"),
        "total": (m * entropy(p), "higher"),
        "max": (most, "higher"),
        "mcintosh": (pl.when(total != 1).then(mcintosh), "higher"),
        "lorenz": (lorenz, "higher"),
        "gini": ((1 + q - 2 * lorenz).clip(0), "lower"),
        "berger": (p.max(), "lower"),
        "schutz": (schutz, "lower"),
        "bray": (1 - schutz, "higher"),
        "whittaker": (1 - schutz, "higher"),
        "kullback": (entropy(p), "higher"),
        "macarthur": ((entropy((p + q) / 2) - (entropy(p) + most) / 2).clip(0), "lower"),
        "theil": ((p * p.log(2) - q * q.log(2)).abs().sum(), "lower"),
        "atkinson": ((1 - (p * m).log().mean().exp()).clip(0), "lower"),
    }


def _checked(counts: pl.Series) -> pl.Series:
    if len(counts) and not counts.dtype.is_numeric():
        raise InputError(f"Counts must be numbers, not {counts.dtype}.")
    counts = counts.cast(pl.Float64).alias("count")
    faulty = ~((counts >= 0) & counts.is_finite()).fill_null(False)
    if faulty.any():
        row = faulty.arg_true()[0]
        raise InputError(
            f"Counts must be finite and not negative, but number {row} is {counts[row]}."
        )
    return counts


def _classes(source: Source, by: str, caller: str) -> pl.Series:
    """The count of each class that is not empty, in ascending order."""
    if not isinstance(source, pl.DataFrame | pl.LazyFrame):
        if by != "rule":
            raise ValueError(f"by={by!r} needs a table of rules; a list of counts has no items.")
        try:
            counts = (
                source
                if isinstance(source, pl.Series)
                else pl.Series(list(source), dtype=pl.Float64)
            )
        except (TypeError, ValueError, pl.exceptions.PolarsError):
            raise InputError(
                f"{caller} takes a Polars table of rules or a list of counts."
            ) from None
        counts = _checked(counts)
    elif by == "rule":
        counts = _checked(check_rules(source, ["count"], caller, allow_negated=True)["count"])
    else:
        of_itemsets = kind_of(source.lazy().clear().collect()) is ITEMSETS
        read = [by] if by != "item" else ["items"] if of_itemsets else [*SIDES]
        columns = [*read, "count"]
        if "items" in read:
            table = check_table(source, ITEMSETS, columns, caller)
        else:
            table = check_rules(source, columns, caller)
        if table.is_empty():
            return _checked(table["count"])
        # As codes, the lists come sorted and without repeats, and are far quicker to group.
        lists = encode_itemsets(table.select(pl.concat_list(read)).to_series(), job := Job())
        classes = pl.DataFrame({"key": lists.labelled_by_code().rows(job)})
        classes = classes.with_columns(_checked(table["count"]))
        classes = classes.explode("key") if by == "item" else classes
        counts = classes.group_by("key").sum()["count"]
    return counts.filter(counts > 0).sort()


def _values(counts: pl.Series, measures: list[pl.Expr]) -> pl.Series:
    if counts.is_empty() or not measures:
        return pl.Series([None] * len(measures), dtype=pl.Float64)
    named = (measure.alias(str(at)) for at, measure in enumerate(measures))
    return pl.Series(counts.rechunk().to_frame().select(named).row(0), dtype=pl.Float64)


@checked(
    source=Option("A list of counts, or a table of rules or itemsets. Zero counts are dropped."),
    names=Option(
        "Some of variance, simpson, shannon, total, max, mcintosh, lorenz, gini, berger, schutz, "
        "bray, whittaker, kullback, macarthur, theil and atkinson. The default is all."
    ),
    by=_BY,
)
def diversity(
    source: Source, names: str | Iterable[str] | None = None, *, by: str = "rule"
) -> pl.DataFrame:
    """Measure how evenly counts are spread, and over how many classes.

    Returns:
        `measure` and `value`. With no classes every value is null.

    Examples:
        >>> diversity([5, 5, 5, 5], ["shannon", "berger"]).rows()
        [('shannon', 2.0), ('berger', 0.25)]
    """
    known = _definitions()
    asked = list(known if names is None else [names] if isinstance(names, str) else names)
    measures = [look_up(name, known, "measure of diversity")[0] for name in asked]
    values = _values(_classes(source, by, "diversity"), measures)
    return pl.DataFrame({"measure": pl.Series(asked, dtype=pl.String), "value": values})


@checked(
    first=Option("Rules of one data set, or a list of counts."),
    second=Option("Rules of another, mined at the same `min_support` and `min_confidence`."),
    by=_BY,
    equal_size=switch(
        "Cut both to the same number of classes, keeping the largest. Without this, most measures "
        "mainly tell which has more."
    ),
)
def compare_diversity(
    first: Source, second: Source, *, by: str = "rule", equal_size: bool = True
) -> pl.DataFrame:
    """Say, by each measure of `diversity`, which of two sets of rules is the more diverse.

    Returns:
        `measure`, its values `first` and `second`, and `more_diverse`: `"first"`, `"second"`,
        `"tie"`, or null if a value is.

    Examples:
        >>> compare_diversity([5, 5], [9, 1]).filter(measure="berger").row(0)
        ('berger', 0.5, 0.9, 'first')
    """
    both = [_classes(source, by, "compare_diversity") for source in (first, second)]
    if equal_size:
        both = [counts.tail(min(map(len, both))) for counts in both]
    known = _definitions()
    ones, others = (_values(counts, [value for value, _ in known.values()]) for counts in both)
    lead = (ones - others) * pl.Series([1 if way == "higher" else -1 for _, way in known.values()])
    verdict = (
        pl.when(lead.abs() <= _TIE)
        .then(pl.lit("tie"))
        .when(lead > 0)
        .then(pl.lit("first"))
        .when(lead < 0)
        .then(pl.lit("second"))
    )
    table = pl.DataFrame({"measure": list(known), "first": ones, "second": others})
    return table.with_columns(more_diverse=verdict)
