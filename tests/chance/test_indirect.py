"""Indirect associations: the definition, known figures and limits."""

import math
import re
import subprocess
import sys
from fractions import Fraction
from itertools import combinations

import basketry as bk
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.chance import twins
from tests.chance.shops import rounded, small_shop
from tests.negative.test_examples import ROWS
from tests.negative.twins import Twin, assert_rows


@pytest.mark.filterwarnings("ignore::basketry.EmptyResultWarning")
@settings(max_examples=50)
@given(
    st.integers(0, 2**32),
    st.integers(1, 5),
    st.sampled_from([None, None, 0, Fraction(1, 4), Fraction(1, 2)]),
    st.fixed_dictionaries(
        {
            "min_dependence": st.sampled_from([Fraction(1, 10), 0, Fraction(1, 2), Fraction(2, 3)]),
            "dependence": st.sampled_from(["cosine", "confidence"]),
            "max_mediator_size": st.sampled_from([2, 1, 3, None]),
        }
    ),
)
def test_indirect_associations_and_their_table_match_the_definition(seed, min_count, most, options):
    rows = [[item for item in row if item < "h"] for row in small_shop(seed, 24)]
    twin, expected = Twin(rows, min_count), twins.expectation(rows)
    limit = min_count - 1 if most is None else math.floor(most * len(rows))
    mediated = [(*row, expected(row[:1], row[1:2])) for row in twins.mediated(twin, **options)]
    seldom = [row for row in mediated if row[3] <= limit and (most is not None or row[3] < row[-1])]
    classes = [
        ("i" if twin.count(pair) <= limit else "f")
        + ("m" if any(row[:2] == pair for row in mediated) else "n")
        for pair in combinations(twin.common, 2)
    ]
    options |= {"min_count": min_count, "max_pair_support": most}

    found, table = bk.indirect_associations(rows, **options), bk.mediator_table(rows, **options)

    assert_rows(found, seldom)
    assert table.row(0)[:4] == tuple(classes.count(name) for name in ("fm", "fn", "im", "in"))
    for mediator in {row[2] for row in seldom[:1] + seldom[-1:]}:
        around = bk.indirect_associations(rows, mediator=mediator[::-1], **options)
        assert_rows(around, [row for row in seldom if row[2] == mediator])


def test_indirect_associations():
    options = {"min_support": 0.2, "min_dependence": 0.3}
    found = bk.indirect_associations(ROWS, **options)
    assert rounded(found, " ".join(found.columns[:-1])) == [
        ("chips", "nuts", ["pepsi"], 0, 4, 6, 0.3814, 0.7171),
        ("coke", "pepsi", ["chips"], 0, 7, 4, 0.7462, 0.3814),
    ]
    assert bk.mediator_table(ROWS, **options).rows() == [(0, 3, 2, 1, math.inf, 1 / 3, 2)]
    assert bk.mediator_table([["tea"]]).rows() == [(0, 0, 0, 0, None, None, None)]
    assert sorted(bk.group_by_mediator(found).rows()) == [
        (["chips"], ["coke", "pepsi"], 1, 1),
        (["pepsi"], ["chips", "nuts"], 1, 1),
    ]


def test_density_is_the_share_of_pairs_that_avoid_each_other():
    rows = [["m", "a", "b"], ["m", "c"]]
    found = bk.indirect_associations(rows, max_mediator_size=1, max_pair_support=0)
    assert bk.group_by_mediator(found).rows() == [(["m"], ["a", "b", "c"], 2, 2 / 3)]


def test_the_mediators_of_groceries(groceries):
    textbook = bk.indirect_associations(groceries, max_pair_support=Fraction(98, len(groceries)))
    assert (textbook.height, textbook.n_unique(["item_a", "item_b"])) == (2_358, 847)
    assert bk.group_by_mediator(textbook).height == 17
    assert bk.mediator_table(groceries).row(0)[:4] == (208, 5, 847, 2_768)
    below = textbook.filter(pl.col("pair_count") < pl.col("expected_count"))
    assert bk.indirect_associations(groceries).equals(below)


def test_pairs_are_counted_once_across_blocks():
    rows = [[*range(side, 200, 2), -1 - mediator] for side in (0, 1) for mediator in range(30)]
    table = bk.mediator_table(rows, min_count=1, max_mediator_size=1)
    assert table.row(0)[:4] == (2 * math.comb(100, 2) + 30 * 200, 0, 100**2 + math.comb(30, 2), 0)


REFUSED = """
import basketry as bk

try:
    bk.{miner}([range(300)])
except bk.TooManyResults as error:
    print(error, open("/proc/self/status").read())
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak of memory from /proc")
@pytest.mark.parametrize("miner", ["indirect_associations", "mediator_table"])
def test_too_many_candidates_are_refused_from_a_sample(miner):
    printed = subprocess.check_output(
        [sys.executable, "-c", REFUSED.format(miner=miner)], text=True
    )
    assert "takes 2,000,000,000 candidates" in printed
    assert int(re.search(r"VmHWM:\s+(\d+) kB", printed)[1]) < 600_000


def test_too_many_frequent_itemsets_on_the_way_are_named():
    with pytest.raises(bk.TooManyResults, match="takes more than 10,000,000 frequent itemsets"):
        bk.indirect_associations([range(60)], max_mediator_size=9, max_results=10)


def test_a_mediator_spares_the_search_for_all_others():
    rows = [range(3_000), [-1, -2], [-1, -3]]
    assert bk.indirect_associations(rows, mediator=[-1])["item_a"].to_list() == [-3]


def test_groups_are_made_of_indirect_associations_only():
    with pytest.raises(bk.InputError, match="indirect_associations"):
        bk.group_by_mediator(bk.frequent_itemsets(ROWS))
