"""Looks at encoded baskets for signs that their table was misread, whatever its format."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias

import polars as pl

from basketry.coded import CodedBaskets
from basketry.errors import Suggestion
from basketry.reading import joined
from basketry.reading.columns import is_text
from basketry.reading.infer import names, shapes
from basketry.reading.infer.candidates import by_row
from basketry.reading.infer.layout import Plan
from basketry.reading.infer.suggestions import Undecided
from basketry.reading.lists import KEYLESS, REPEATED
from basketry.reading.options import Options
from basketry.reading.tables import Table, pick
from basketry.run.job import Job

# A cause, and the options that would remove it.
Signs: TypeAlias = Iterator[tuple[str, list[Suggestion]]]


@dataclass(frozen=True)
class Audit:
    baskets: CodedBaskets
    table: Table
    plan: Plan
    options: Options
    job: Job

    def run(self) -> None:
        """Raise `Undecided` at the first sign that no option settles."""
        checks = {
            "long": (self._sparse_ids, self._joined_labels),
            "lists": (
                self._sparse_ids,
                self._marks_in_labels,
                self._joined_labels,
                self._odd_start,
            ),
            "rows": (self._marks_in_labels, self._joined_labels, self._odd_start),
            "onehot": (self._sum_row, self._odd_column),
            "categorical": (self._id_as_attribute,),
        }[self.plan.layout]
        for check in (self._rounded_ids, self._repeated_ids, *checks) if len(self.baskets) else ():
            for cause, ways in check():
                if not any(False in way.options.values() for way in ways):
                    ways.append(Suggestion({"audit": False}, "it is meant so"))
                raise Undecided(cause, ways, self.table.shown(self.plan.head))

    def _labels(self) -> pl.Series:
        """A sample of the labels, if they were cut from text."""
        labels, cells = self.baskets.items.labels, self.plan.head[self.plan.cells[0]]
        if labels.dtype != pl.String or not is_text(cells.dtype):
            return pl.Series(dtype=pl.String)
        return labels.gather_every(len(labels) // 2000 + 1)

    def _rounded_ids(self) -> Signs:
        ids = self.baskets.ids if self.plan.keys else pl.Series()
        columns = [*(ids.struct.unnest() if ids.dtype == pl.Struct else [ids]), self._labels()]
        for column in (it for it in columns if it.dtype == pl.String and self.table.name):
            short = column.filter(column.str.contains("E+", literal=True))
            if (
                at := short.str.contains(r"^\d(?:[.,]\d{1,8})?E\+[1-3]\d$").index_of(True)
            ) is not None:
                yield (
                    f"A spreadsheet has rounded numbers such as {short[at]} to scientific "
                    "notation, so that different ones merge. Export them again, as text.",
                    [],
                )

    def _repeated_ids(self) -> Signs:
        if self.plan.guessed_key and len(self.baskets) != self.table.rows_read:
            key = self.plan.keys[0]
            yield (
                f"Column {key!r} starts like an id, but later rows repeat it or lack it.",
                by_row(self.plan.layout, [key], self.plan.given),
            )

    def _sparse_ids(self) -> Signs:
        keyless, count = self.baskets.dropped.get(KEYLESS, 0), len(self.baskets)
        is_telling = min(keyless, count) >= (2 if self.table.name else 10) and 4 * keyless >= count
        if (
            is_telling
            and self.table.rows_read - keyless <= 1.1 * count
            and self.options.fill_down is None
        ):
            yield (
                f"{keyless:,} rows have no id, and the others each their own.",
                [
                    Suggestion(
                        {"fill_down": True}, "a row without an id belongs to the basket above"
                    ),
                    Suggestion({"fill_down": False}, "such rows are dropped"),
                ],
            )

    def _joined_labels(self) -> Signs:
        options, is_single = self.options, self.baskets.core.n_cells <= len(self.baskets)
        if (
            options.item_separator is not None
            or options.separator
            or options.layout in ("long", "rows")
        ):
            return
        if is_single:
            for separator in joined.joining(self._labels(), joined.SEPARATORS + " /+&"):
                way = Suggestion({"item_separator": separator}, f"{separator!r} separates items")
                # Otherwise there are more words than labels, as in names of products.
                labels = self._labels()
                if not self.plan.keys or labels.str.split(separator).explode().n_unique() <= len(
                    labels
                ):
                    yield f"Every basket has one item, and many of those hold {separator!r}.", [way]
        elif self.plan.layout == "rows" and self.table.unheaded and options.header is None:
            once = self.baskets.items.counts == 1
            if once.sum() >= 6 and 2 * once.sum() > len(once) and joined.joining(self._labels()):
                yield (
                    "Most labels occur once, and many are lists of items.",
                    [Suggestion({"header": True}, "the first row is a header")],
                )

    def _marks_in_labels(self) -> Signs:
        labels = self._labels()
        counted = labels.filter(labels.str.contains(joined.COUNT))
        bare = counted.str.replace(joined.COUNT, "")
        # In labels such as `rooms=2` the number is no count, and the word is never alone.
        is_count = bare.is_in(self.baskets.items.labels.cast(pl.String).implode()) | (
            bare.is_duplicated() & ~counted.str.contains("[=:]")
        )
        if self.options.strip_counts is None and 5 * is_count.sum() >= max(len(labels), 10):
            yield (
                f"Labels such as {counted.filter(is_count)[0]!r} hold a count.",
                [
                    Suggestion({"strip_counts": True}, "the counts are no part of the items"),
                    Suggestion({"strip_counts": False}, "they are"),
                ],
            )
        marked = labels.filter(labels.str.contains(r"""^'|^[\[{(][^\]})]*$|^[^\[{(]*[\]})]$"""))
        if self.options.quote is None and 3 * len(marked) >= max(len(labels), 6):
            is_quoted = self.table.untyped and marked.str.starts_with("'").all()
            yield (
                f"Labels such as {marked[0]!r} hold a quote or half of a pair of brackets.",
                [Suggestion({"quote": "'"}, "cells are in single quotes")] * is_quoted,
            )

    def _odd_start(self) -> Signs:
        top, items = self.table.unheaded, self.baskets.items
        if (
            top is None
            or self.options.header is not None
            or self.plan.keys
            or len(self.baskets) <= 10
        ):
            return
        title = top.title_rows()
        first = self.baskets.take(
            pl.int_range(min(title or 1, len(self.baskets)), eager=True), self.job
        ).items.labels
        if (
            first.is_empty()
            or first.dtype != pl.String
            or (items.counts.filter(items.labels.is_in(first.implode())) > 1).any()
        ):
            return
        # The share of occurrences that are alone of their kind is the chance that an item is new.
        occurrences = self.baskets.core.n_cells + self.baskets.dropped.get(REPEATED, 0) - len(first)
        chance = (1 + (items.counts == 1).sum() - len(first)) / (1 + occurrences)
        if chance ** len(first) <= (0.6 if title else 0.05):
            ways = [
                Suggestion({"skip_rows": top.ends[(title or 1) - 1]}, "baskets, after that start")
            ]
            ways += [Suggestion({"header": True}, "a table with a header")] * (
                len(first) > 1 and not title
            )
            yield (
                f"It starts with {names.listed(first.to_list())}, found nowhere else: a title or a "
                "header, perhaps.",
                [*ways, Suggestion({"header": False}, "baskets from the first row on")],
            )

    def _numbers(self) -> pl.DataFrame | None:
        """The first rows of a one-hot table, if they hold other numbers than 0 and 1."""
        head = pick(self.plan.head, self.plan.cells)
        return None if head.width < 3 or shapes.are_flags(head) else shapes.as_numbers(head)

    def _sum_row(self) -> Signs:
        last, count = self.table.last_row, len(self.baskets)
        if (
            last is None
            or count < 3
            or self.options.skip_last is not None
            or self.baskets.sizes()[-1] < self.baskets.core.n_items
        ):
            return
        name = str(self.baskets.ids[-1]) if self.plan.keys else ""
        totals = shapes.as_numbers(last).row(0)
        if count <= self.plan.head.height:
            sums = shapes.as_numbers(pick(self.plan.head, self.plan.cells)[:-1]).sum().row(0)
            adds_up = (
                all(abs(total - part) < 1e-6 for total, part in zip(totals, sums, strict=True))
                and max(totals) > 1
            )
        else:
            adds_up = sum(totals) >= self.baskets.core.n_cells - self.baskets.core.n_items
        if adds_up or names.says("total", name):
            yield (
                f"The last row{f', {name!r},' * bool(name)} adds up the others and is no basket.",
                [Suggestion({"skip_last": 1}, "leaves it out")],
            )

    def _odd_column(self) -> Signs:
        head, counts = self.plan.head, self.baskets.items.counts
        if head.height < 5 or len(counts) < 3 or not (counts >= 0.8 * len(self.baskets)).any():
            return
        if (numbers := self._numbers()) is None:
            return
        total, sparse = numbers.sum_horizontal(), [it for it in numbers if not (it > 0).all()]
        are_flags = all((it <= 1).all() for it in sparse)
        is_telling = 2 * len(sparse) > numbers.width and (
            are_flags or (head.height >= 20 and not self.options.layout)
        )
        sums = [it.name for it in numbers if (it == total - it).all() and (it > 1).any()]
        full = [it.name for it in numbers if is_telling and (it > 0).all() and (it != 1).any()]
        if odd := sums or full:
            way = Suggestion(
                {"ignore": [*self.plan.given.get("ignore", ()), *odd]}, "it is no item"
            )
            yield (
                f"Column {names.listed(odd)} {'adds up the others' if sums else 'is never zero'}.",
                [way],
            )

    def _id_as_attribute(self) -> Signs:
        column = self.plan.head[self.plan.cells[0]]
        if (
            self.plan.keys
            or len(column) < 10
            or len(self.plan.cells) < 2
            or not shapes.is_id(column)
        ):
            return
        numbers = column.cast(pl.String).cast(pl.Int64, strict=False)
        counts_up = (
            not numbers.has_nulls()
            and (numbers.diff() == 1).all()
            and (numbers[0] == 1 or numbers[0] > 2100)
        )
        if self.table.name and (
            not shapes.are_numbers(column.to_frame()) or (counts_up and self.options.bins is None)
        ):
            yield (
                f"Column {column.name!r} differs in every row, as an id does.",
                [Suggestion({"basket": column.name}, "it is the id")],
            )
