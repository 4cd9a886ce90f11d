"""Random baskets, written in every layout and dialect, read back as themselves."""

import csv
import io
import json
import random

import basketry as bk
import pytest

PLAIN = ["tea", "jam", "rye bread", "crème", "茶", "007", "oat milk"]
AWKWARD = [
    "Milk, whole",
    "Top | Red",
    "Fish &amp; chips",
    'pan 7"',
    '"Big" mug',
    "it's",
    "a\nb",
    "NA",
    "1/2 lb",
    "[new] cap",
    "x=1",
]


def random_baskets(rng):
    labels = rng.sample(PLAIN, 4) + rng.sample(AWKWARD, rng.randint(0, 3))
    baskets = [rng.sample(labels, rng.randint(1, 4)) for _ in range(rng.randint(15, 40))]
    return labels, baskets


def as_table(layout, labels, baskets, rng):
    if layout == "long":
        return [
            ["order", "item"],
            *([f"A{at}", it] for at, row in enumerate(baskets) for it in row),
        ]
    if layout == "ragged":
        return baskets
    if layout == "padded":
        return [[f"Item {at}" for at in range(1, 5)], *([*row, "", "", ""][:4] for row in baskets)]
    if layout == "onehot":
        no, yes = rng.choice([("0", "1"), ("no", "yes"), ("", "x"), ("nie", "tak")])
        return [labels, *([yes if it in row else no for it in labels] for row in baskets)]
    free = [mark for mark in ",;|" if mark not in "".join(labels)]
    join = rng.choice([json.dumps, str, *(mark.join for mark in free)])
    return [["order", "items"], *([at, join(row)] for at, row in enumerate(baskets))]


def as_bytes(table, rng):
    dialect = {
        "delimiter": rng.choice(",;\t|"),
        "quoting": rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        "lineterminator": rng.choice(["\n", "\r\n"]),
    }
    csv.writer(text := io.StringIO(), **dialect).writerows(table)
    return text.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"]))


def read(content, **options):
    return bk.read(io.BytesIO(content), **options).to_frame()["items"].to_list()


@pytest.mark.parametrize("layout", ["long", "ragged", "padded", "onehot", "lists"])
def test_a_file_gives_its_baskets_or_suggests_the_call_that_does(layout):
    for seed in range(25):
        rng = random.Random(f"{layout} {seed}")
        labels, baskets = random_baskets(rng)
        content = as_bytes(as_table(layout, labels, baskets, rng), rng)
        try:
            found = [read(content)]
        except bk.InputError as error:
            found = [read(content, **options) for options in error.suggestions]
        assert list(map(sorted, baskets)) in found, (seed, content)
