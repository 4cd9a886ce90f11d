"""Times `Baskets` on every layout, and `read`, `write` and `read_results` on every format."""

import gzip
import resource
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import basketry as bk
import numpy as np
import polars as pl
from harness import Child, arguments, best_times, peak_memory, print_header, print_row, timed

NAMED = {"basket": "order", "item": "product"}
Case = tuple[str, Callable[[], bk.Baskets]]


def long_frame(rows: int, seed: int = 0) -> pl.DataFrame:
    """Shuffled rows with string keys and labels: ten a basket, of 20,000 products."""
    random = np.random.default_rng(seed)
    orders = seed * rows + random.integers(0, rows // 10, rows)
    numbers = pl.DataFrame({"order": orders, "product": random.zipf(1.2, rows) % 20_000})
    return numbers.select(
        order="order-2024-" + pl.col("order").cast(str),
        product="product no. " + pl.col("product").cast(str),
    )


def long_memory(rows: int) -> int:
    frame = long_frame(rows)
    return peak_memory(lambda: bk.Baskets(frame, **NAMED))[0]


def against_polars(repeats: int) -> None:
    print_header("A shuffled long frame", ["rows", "Baskets, ms", "group_by, ms", "ratio", "MB"])
    for rows in (10**6, 10**7):
        frame = long_frame(rows)
        ours, theirs = best_times(
            lambda frame=frame: bk.Baskets(frame, **NAMED),
            lambda frame=frame: frame.group_by("order").agg("product"),
            repeats=repeats,
        )
        with Child() as child:
            memory = child.call(long_memory, rows)
        print_row(rows, 1e3 * ours, 1e3 * theirs, theirs / ours, memory / 1e6)


class Shop:
    """The same baskets in every layout."""

    def __init__(self, size: int) -> None:
        self.baskets = bk.sample(size)
        self.lists = self.baskets.to_frame().filter(pl.col("items").list.len() > 0)
        self.long = self.lists.explode("items").rename({"basket": "order", "items": "product"})
        self.joined = self.lists.select(pl.col("items").list.join(","))
        width = self.lists["items"].list.len().max()
        cells = (pl.col("items").list.get(at, null_on_oob=True) for at in range(width))
        self.padded = self.lists.select(it.alias(f"Item {at + 1}") for at, it in enumerate(cells))
        self.numbers = self.long.select(pl.all().rank("dense") - 1)
        self.matrix = np.zeros(self.numbers.max().to_numpy()[0] + 1, bool)
        self.matrix[*self.numbers.to_numpy().T] = True
        self.onehot = pl.DataFrame(self.matrix, self.long["product"].unique().sort().to_list())
        self.attributes = self.padded[:, :8].rename(lambda name: f"choice {name}")


def layouts(shop: Shop) -> Iterator[Case]:
    import pandas as pd
    from scipy import sparse

    def case(name: str, data: object, **options: object) -> Case:
        return name, lambda: bk.Baskets(data, **options)

    yield case("Python lists", shop.lists["items"].to_list())
    yield case("list column", shop.lists["items"])
    yield case("joined text", shop.joined)
    yield case("long, Polars", shop.long, **NAMED)
    yield case("long, lazy", shop.long.lazy(), **NAMED)
    yield case("long, pandas", shop.long.to_pandas(), **NAMED)
    yield case("long, pandas objects", shop.long.to_pandas().astype({"product": object}), **NAMED)
    yield case("long, Arrow", shop.long.to_arrow(), **NAMED)
    yield case("rows", shop.padded)
    yield case("one-hot, Polars", shop.onehot)
    yield case("one-hot, pandas", shop.onehot.to_pandas())
    yield case("one-hot, sparse pandas", shop.onehot.to_pandas().astype(pd.SparseDtype(bool)))
    yield case("one-hot, NumPy", shop.matrix)
    yield case("one-hot, SciPy", sparse.csr_array(shop.matrix))
    yield case("categorical", shop.attributes, layout="categorical")


def formats(shop: Shop, folder: Path) -> Iterator[Case]:
    def case(name: str, file: str, save: Callable[[Path], object], **options: object) -> Case:
        save(folder / file)
        return name, lambda: bk.read(folder / file, **options)

    def text(content: str) -> Callable[[Path], object]:
        return lambda path: path.write_text(content, encoding="utf-8")

    long, tenth = shop.long, shop.onehot.head(shop.onehot.height // 10)
    yield case("Parquet, long", "a.parquet", long.write_parquet, **NAMED)
    yield case("CSV, long", "a.csv", long.write_csv, **NAMED)
    yield case(
        "CSV, long, all quoted", "a.csv", text(long.write_csv(quote_style="always")), **NAMED
    )
    zipped = gzip.compress(long.write_csv().encode(), 1)
    yield case("CSV, long, gzip", "a.csv.gz", lambda path: path.write_bytes(zipped), **NAMED)
    yield case("CSV, ragged", "a.csv", text("\n".join(shop.joined["items"])))
    yield case("CSV, padded", "a.csv", shop.padded.write_csv)
    yield case("CSV, one-hot (a tenth)", "a.csv", tenth.write_csv)
    codes = shop.numbers.group_by("order").agg(pl.col("product").cast(str))["product"]
    yield case("FIMI", "a.dat", text("\n".join(codes.list.join(" "))))
    yield case("JSON Lines", "a.jsonl", shop.lists.write_ndjson)
    header = "".join(f"@attribute '{name}' {{t}}\n" for name in tenth.columns)
    cells = tenth.select(pl.all().replace_strict({True: "t", False: "?"}))
    arff = f"@relation shop\n{header}@data\n{cells.write_csv(include_header=False)}"
    yield case("ARFF (a tenth)", "a.arff", text(arff))
    few = long.head(long.height // 100)
    yield case("Excel, long (a hundredth)", "a.xlsx", few.write_excel, **NAMED)


def csv_memory(path: Path) -> int:
    return peak_memory(lambda: bk.read(path, **NAMED))[0]


def against_read_csv(folder: Path, repeats: int) -> None:
    """Five million rows beside Polars' own reader, and the same baskets in two other forms."""
    lists = bk.sample(850_000).to_frame().filter(pl.col("items").list.len() > 0)
    long = lists.explode("items").rename({"basket": "order", "items": "product"})
    path, columns = folder / "a.csv", list(NAMED.values())
    wide = long.with_columns(n=1, price=2.5, day=pl.date(2024, 1, 1), store=pl.lit("North"))
    titles = ["file", "read, ms", "read_csv + Baskets, ms", "ratio", "MB"]
    print_header(f"A long CSV of {long.height:,} rows", titles)
    for name, frame, style in (
        ("plain", long, "necessary"),
        ("quoted", long, "always"),
        ("six columns", wide, "necessary"),
    ):
        frame.write_csv(path, quote_style=style)
        ours, theirs = best_times(
            lambda: bk.read(path, **NAMED),
            lambda: bk.Baskets(pl.read_csv(path, columns=columns), **NAMED),
            repeats=repeats,
        )
        with Child() as child:
            print_row(
                name, 1e3 * ours, 1e3 * theirs, ours / theirs, child.call(csv_memory, path) / 1e6
            )
    cells = (
        pl.col("items").list.get(at, null_on_oob=True).alias(f"Item {at + 1}")
        for at in range(lists["items"].list.len().max())
    )
    long.write_csv(path)
    lists.write_ndjson(folder / "b.jsonl")
    lists.select(cells).write_csv(folder / "b.csv")
    usual, *others = best_times(
        lambda: bk.read(path, **NAMED),
        lambda: bk.read(folder / "b.jsonl"),
        lambda: bk.read(folder / "b.csv"),
        repeats=repeats,
    )
    print_header("The same baskets", ["file", "read, ms", "over the long CSV"])
    for name, seconds in zip(("JSON Lines", "padded rows"), others, strict=True):
        print_row(name, 1e3 * seconds, seconds / usual)


def time_cases(title: str, cases: Iterator[Case], repeats: int) -> None:
    print_header(title, ["input", "occurrences", "ms"])
    for name, work in cases:
        runs = [timed(work) for _ in range(repeats)]
        print_row(name, runs[0][1].items["count"].sum(), 1e3 * min(it for it, _ in runs))


def time_results(shop: Shop, folder: Path) -> None:
    rules = bk.association_rules(shop.baskets, min_support=0.0005)
    print_header("Saving rules", ["format", "rules", "write, ms", "read_results, ms"])
    for ending in ("parquet", "csv", "json", "xlsx"):
        table = rules.head(20_000 if ending == "xlsx" else 500_000)
        path = folder / f"rules.{ending}"
        writing, _ = timed(lambda table=table, path=path: bk.write(table, path))
        reading, again = timed(lambda path=path: bk.read_results(path))
        assert again.equals(table)
        print_row(ending, table.height, 1e3 * writing, 1e3 * reading)


def mine_files(folder: Path) -> tuple[int, float, float, float]:
    reading, baskets = timed(lambda: bk.read(folder / "part*.parquet", **NAMED))
    mining, _ = timed(lambda: bk.frequent_itemsets(baskets, min_support=0.001))
    return len(baskets), reading, mining, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def past_memory(folder: Path) -> None:
    for part in range(20):
        long_frame(5_000_000, part).write_parquet(folder / f"part{part}.parquet")
    print_header("100 million rows in 20 files", ["baskets", "read, s", "mine, s", "peak GB"])
    with Child() as child:
        print_row(*child.call(mine_files, folder))


def main() -> None:
    parser = arguments(__doc__)
    usual = ["long", "csv", "layouts", "formats", "results"]
    parser.add_argument("--only", nargs="+", choices=[*usual, "huge"], default=usual)
    parser.add_argument("--baskets", type=int, default=300_000)
    args = parser.parse_args()
    shop = Shop(args.baskets) if {"layouts", "formats", "results"} & set(args.only) else None
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        parts = {
            "long": lambda: against_polars(args.repeats),
            "csv": lambda: against_read_csv(folder, args.repeats),
            "layouts": lambda: time_cases("Layouts", layouts(shop), args.repeats),
            "formats": lambda: time_cases("Formats", formats(shop, folder), args.repeats),
            "results": lambda: time_results(shop, folder),
            "huge": lambda: past_memory(folder),
        }
        for part in args.only:
            parts[part]()


if __name__ == "__main__":
    main()
