"""The sixteen measures of diversity."""

import csv
from collections import Counter

import basketry as bk
import pytest

from tests.measures.judging import EIGHT, SIDES


def values(source, **options):
    return dict(bk.diversity(source, **options).rows())


def test_the_published_values_hold(shared):
    with (shared / "spec/diversity_expected.csv").open() as lines:
        for counts, name, value in list(csv.reader(lines))[1:]:
            expected = None if value == "null" else pytest.approx(float(value), rel=1e-9, abs=1e-12)
            assert values(map(int, counts.split()), names=name) == {name: expected}, counts


def test_no_classes_give_nulls_and_huge_counts_overflow_nothing():
    assert list(values([0, 0]).values()) == list(values([]).values()) == [None] * 16
    small, large = values([3, 2, 1]), values([3 * 10**18, 2 * 10**18, 10**18])
    assert large.pop("mcintosh") == pytest.approx(1 - 14**0.5 / 6)
    assert large == pytest.approx({name: small[name] for name in large})


@pytest.mark.parametrize("by", ["rule", *SIDES, "item"])
def test_a_table_is_turned_into_classes(by):
    rules, sums = bk.association_rules(EIGHT, min_count=2, max_consequent_size=None), Counter()
    for at, (x, y, held) in enumerate(rules.select(*SIDES, "count").rows()):
        classes = {"rule": [at], "antecedent": [tuple(x)], "consequent": [tuple(y)], "item": x + y}
        sums.update(dict.fromkeys(classes[by], held))
    assert values(rules, by=by) == values(sums.values())
    assert set(values(rules.clear(), by=by).values()) == {None}


def test_itemsets_have_classes_too():
    closed = bk.maximal_itemsets(EIGHT, min_count=3)
    assert values(closed) == values([4, 3])
    assert values(closed, by="item") == values([7, 4, 3])


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ([3, -1], {}, "number 1 is -1"),
        ([3, None], {}, "number 1 is None"),
        (["a"], {}, "list of counts"),
        ([3], {"names": ["shanon"]}, "Did you mean 'shannon'"),
        ([3], {"by": "item"}, "needs a table"),
    ],
)
def test_bad_input_is_explained(source, options, message):
    with pytest.raises(ValueError, match=message):
        bk.diversity(source, **options)


def test_even_counts_are_the_more_diverse_by_every_measure():
    verdicts = dict(bk.compare_diversity([9, 2, 1], [4, 4, 4])["measure", "more_diverse"].rows())
    assert verdicts.pop("max") == "tie"
    assert set(verdicts.values()) == {"second"}


def test_equal_size_keeps_the_largest_classes():
    assert set(bk.compare_diversity([1, 5, 3], [3, 5])["more_diverse"]) == {"tie"}
    whole = bk.compare_diversity([1, 5, 3], [3, 5], equal_size=False)
    assert whole.filter(measure="max")["more_diverse"].item() == "first"
    assert bk.compare_diversity([4], [4]).filter(measure="variance")["more_diverse"].item() is None
