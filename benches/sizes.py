"""Times every public function on ten baskets, on a usual input and on ten times that."""

import tempfile
import warnings
from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from types import SimpleNamespace

import basketry as bk
import polars as pl
from basketry.shop import DEPARTMENTS
from harness import Child, arguments, best_times, peak_memory, print_header, print_row

USUAL = 100_000
TINY = [["milk", "eggs", "rolls"], ["milk", "eggs"], ["milk", "ham"], ["rice", "ham"], ["rice"]] * 2


class Case(SimpleNamespace):
    """A list column of baskets, and what functions take beside it, made when first asked for."""

    @classmethod
    def of(cls, baskets: int, folder: Path, *, strings: bool = False) -> "Case":
        shop = bk.Baskets(TINY) if baskets == len(TINY) else bk.sample(baskets, seed=5)
        names = shop.items["item"].sort().to_list()
        label = {name: name if strings else code for code, name in enumerate(names)}
        data = shop.to_frame()["items"].list.eval(pl.element().replace_strict(label))
        departments = enumerate(DEPARTMENTS.items(), len(names))
        return cls(
            data=data if strings else data.cast(pl.List(pl.Int64)),
            support=0.2 if baskets == len(TINY) else 0.001,
            pair=[label["milk"], label["eggs"]],
            taxonomy={
                label[item]: name if strings else code
                for code, (name, items) in departments
                for item in items
                if item in label
            },
            folder=folder,
        )

    def mine(self, miner: Callable[..., pl.DataFrame], **options: object) -> pl.DataFrame:
        return miner(self.data, min_support=self.support, **options)

    @cached_property
    def rules(self) -> pl.DataFrame:
        return self.mine(bk.association_rules)

    @cached_property
    def closed(self) -> pl.DataFrame:
        return self.mine(bk.closed_itemsets)

    @cached_property
    def indirect(self) -> pl.DataFrame:
        return bk.indirect_associations(self.data)

    def saved(self, table: pl.DataFrame, write: Callable[[pl.DataFrame, Path], object]) -> Path:
        path = self.folder / f"{id(self)}-{table.width}.parquet"
        write(table, path)
        return path


def _mining(miner: Callable[..., object], **options: object) -> Callable[[Case], object]:
    return lambda case: partial(case.mine, miner, **options)


def _given(function: Callable[..., object], *names: str) -> Callable[[Case], object]:
    return lambda case: partial(function, *(getattr(case, name) for name in names))


# Each turns a case into the call to time.
CALLS: dict[str, Callable[[Case], Callable[[], object]]] = {
    **{
        miner.__name__: _mining(miner)
        for miner in (
            *(bk.frequent_itemsets, bk.closed_itemsets, bk.maximal_itemsets, bk.count_itemsets),
            bk.association_rules,
        )
    },
    "correlated_itemsets": _mining(bk.correlated_itemsets, min_cosine=0.05),
    "min_max_rules": _mining(bk.min_max_rules, min_confidence=0.5),
    "scan_itemsets": lambda it: lambda: it.mine(bk.scan_itemsets).collect(),
    **{
        f"{function.__name__}, no options": _given(function, "data")
        for function in (
            *(bk.Baskets, bk.frequent_itemsets, bk.correlated_itemsets, bk.association_rules),
            *(bk.minimal_rare_itemsets, bk.infrequent_itemsets, bk.negative_correlations),
            *(bk.exception_rules, bk.negated_itemsets, bk.negative_rules, bk.substitutes),
            *(bk.indirect_associations, bk.mediator_table, bk.item_space, bk.spatial_itemsets),
            bk.top_itemsets_per_item,
        )
    },
    "compressing_itemsets, 50 rounds": lambda it: partial(
        bk.compressing_itemsets, it.data, max_rounds=50
    ),
    **{
        function.__name__: _given(function, *names)
        for names, functions in {
            ("closed",): [bk.expand_closed],
            ("rules",): [bk.add_measures, bk.diversity],
            ("rules", "rules"): [bk.compare_diversity],
            ("rules", "data"): [
                bk.significance,
                bk.productive_rules,
                bk.interestingness,
                bk.recommend,
                bk.evaluate,
            ],
            ("data", "data"): [bk.compare],
            ("data", "closed"): [bk.compressed_size],
            ("indirect",): [bk.group_by_mediator],
            ("data", "taxonomy"): [
                bk.generalized_itemsets,
                bk.generalized_rules,
                bk.taxonomy_negative_itemsets,
                bk.taxonomy_negative_rules,
            ],
        }.items()
        for function in functions
    },
    "confidence_interval": lambda it: partial(bk.confidence_interval, it.rules, it.data, "lift"),
    "mixed_count": lambda it: partial(bk.mixed_count, it.data, it.pair[:1], it.pair[1:]),
    "add_negated_items": _given(bk.add_negated_items, "data", "pair"),
    "Baskets.count": lambda it: partial(bk.Baskets(it.data).count, it.closed["items"]),
    "Baskets.containing": lambda it: partial(bk.Baskets(it.data).containing, it.pair),
    "Baskets.to_frame": lambda it: bk.Baskets(it.data).to_frame,
    "sample": lambda it: partial(bk.sample, len(it.data)),
    "read": lambda it: partial(bk.read, it.saved(it.data.to_frame(), pl.DataFrame.write_parquet)),
    "write": lambda it: partial(it.saved, it.rules, bk.write),
    "read_results": lambda it: partial(bk.read_results, it.saved(it.rules, bk.write)),
    "report": lambda it: partial(bk.report, it.data, it.folder / "report.html"),
}


def memory_of(name: str, case: Case) -> int:
    """The size of the baskets, and what the call adds to it at its peak."""
    warnings.simplefilter("ignore", bk.BasketryWarning)
    return case.data.estimated_size() + peak_memory(CALLS[name](case))[0]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--only", nargs="+", default=[""], metavar="TEXT", help="part of a name")
    parser.add_argument("--memory", action="store_true", help="measure memory too, which is slow")
    args = parser.parse_args()
    warnings.simplefilter("ignore", bk.BasketryWarning)
    columns = ["10 baskets", f"{USUAL:,}", f"{10 * USUAL:,}", "as strings", "time x", "memory x"]
    print_header("Milliseconds by the number of `sample` baskets", ["function", *columns])
    with tempfile.TemporaryDirectory() as folder:
        cases = [Case.of(size, Path(folder)) for size in (len(TINY), USUAL, 10 * USUAL)]
        cases.append(Case.of(10 * USUAL, Path(folder), strings=True))
        for name in (name for name in CALLS if any(part in name for part in args.only)):
            times = best_times(*map(CALLS[name], cases), repeats=args.repeats)
            memory = []
            for case in cases[1:3] if args.memory else ():
                with Child() as child:
                    memory.append(child.call(memory_of, name, case))
            growth = (times[2] / times[1], memory[1] / memory[0] if memory else None)
            print_row(name, *(1e3 * seconds for seconds in times), *growth)


if __name__ == "__main__":
    main()
