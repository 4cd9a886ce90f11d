"""Every negative pattern, compared with its definition on small random data."""

import random
from fractions import Fraction

import basketry as bk
import pytest
from basketry.run.job import Job
from basketry.run.miner import quietly
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.negative.twins import TaxonomyTwin, Twin, assert_rows

pytestmark = pytest.mark.filterwarnings("ignore::basketry.BasketryWarning")

ITEMS = "abcdef"
SIZES = st.sampled_from([2, 3, 4])
MIN_COUNTS = st.integers(1, 5)
# No p-value of so few baskets is exactly one of these, where rounding would decide.
ALPHAS = st.sampled_from([None, 0.0501, 0.4999])
FORMS = ["x_not_y", "not_x_y", "not_x_not_y"]
some = settings(max_examples=60)


def shares(*texts):
    return st.sampled_from([Fraction(it) for it in texts])


def options(**each):
    return st.fixed_dictionaries(each)


@st.composite
def baskets(draw):
    """A few kinds of basket, each repeated, so that some items avoid each other."""
    rng = random.Random(draw(st.integers(0, 2**32)))
    chances = {item: rng.choice([0.1, 0.3, 0.5, 0.5, 0.7, 1]) for item in ITEMS}
    kinds = [[it for it in ITEMS if rng.random() < chances[it]] for _ in range(rng.randint(1, 12))]
    return [kind for kind in kinds for _ in range(rng.choice([1, 1, 2, 5]))]


@st.composite
def taxonomies(draw, most):
    rng, found = random.Random(draw(st.integers(0, 2**32))), []
    for names in ["WXYZ", "wxyz"][: rng.randint(1, most)]:
        parents = {item: rng.choice(names[1:]) for item in ITEMS + "q" if rng.random() < 0.85}
        higher = {
            it: rng.choice(names[:at]) for at, it in enumerate(names) if at > rng.random() * 3
        }
        found.append(parents | higher)
    return found


@pytest.fixture(autouse=True, params=[7, 1 << 19], ids=["many blocks", "one block"])
def _blocks(request, monkeypatch):
    monkeypatch.setenv("BASKETRY_BLOCK_ROWS", str(request.param))


def find(miner, rows, *arguments, **options):
    """The advice on empty results has tests of its own, and would take most of the time here."""
    return quietly(miner, rows, Job(), *arguments, **options)


@some
@given(baskets(), MIN_COUNTS, options(include_zero=st.booleans(), max_size=st.none() | SIZES))
def test_minimal_rare_itemsets_match_the_definition(rows, min_count, options):
    found = find(bk.minimal_rare_itemsets, rows, min_count=min_count, **options)
    assert_rows(found, Twin(rows, min_count).minimal_rare(**options))


@some
@given(baskets(), MIN_COUNTS, options(floor_count=st.integers(1, 3), max_size=st.none() | SIZES))
def test_infrequent_itemsets_match_the_definition(rows, min_count, options):
    found = find(bk.infrequent_itemsets, rows, min_count=min_count, **options)
    assert_rows(found, Twin(rows, min_count).infrequent(**options))


@some
@given(
    baskets(),
    MIN_COUNTS,
    options(
        max_lift=shares("1", "4/5", "1/2", "0", "2"),
        max_size=SIZES | st.none(),
        alpha=ALPHAS,
        correction=st.sampled_from(["holm", "benjamini_hochberg", "layered", "bonferroni", "none"]),
    ),
)
def test_negative_correlations_match_the_definition(rows, min_count, options):
    found = find(bk.negative_correlations, rows, min_count=min_count, **options)
    assert_rows(found, Twin(rows, min_count).correlations(**options))


@some
@given(
    baskets(),
    MIN_COUNTS,
    options(
        min_confidence=shares("1/2", "0", "2/3"),
        min_exception_count=st.integers(1, 3),
        max_reference_confidence=shares("1", "3/4", "1/2"),
        max_size=SIZES,
    ),
)
def test_exception_rules_match_the_definition(rows, min_count, options):
    found = find(bk.exception_rules, rows, min_count=min_count, **options)
    assert_rows(found, Twin(rows, min_count).exceptions(**options))


@some
@given(
    baskets(),
    MIN_COUNTS,
    options(
        negate=st.none() | st.lists(st.sampled_from(ITEMS + "q")),
        max_negated=st.integers(1, 3),
        min_positive=st.integers(0, 2),
        max_size=st.integers(3, 5),
    ),
)
def test_negated_itemsets_match_the_definition(rows, min_count, options):
    found = find(bk.negated_itemsets, rows, min_count=min_count, **options)
    assert_rows(found, Twin(rows, min_count).negated(**options))


@some
@given(
    baskets(),
    MIN_COUNTS,
    st.lists(st.sampled_from(ITEMS + "q"), max_size=2),
    st.lists(st.sampled_from(ITEMS + "q"), max_size=3),
)
def test_mixed_counts_are_exact_and_within_their_bounds(rows, min_count, present, absent):
    twin = Twin(rows, min_count)
    count = twin.count(tuple(present), tuple(absent))
    known = find(bk.frequent_itemsets, rows, min_count=min_count)

    low, estimate, high = bk.mixed_count_bounds(
        known, present, absent, n=len(rows), min_count=min_count
    )

    assert bk.mixed_count(rows, present, absent) == count
    assert low <= min(count, estimate) <= max(count, estimate) <= high
    if min_count == 1 or twin.frequent((*present, *absent)):
        assert low == high


@some
@given(baskets(), st.lists(st.sampled_from(ITEMS + "q")))
def test_negated_items_go_to_the_baskets_that_lack_them(rows, items):
    added = bk.add_negated_items(rows, items).to_frame()["items"].to_list()
    assert added == [
        sorted({*row, *(f"not {it}" for it in items if it not in row)}) for row in rows
    ]


@some
@given(
    baskets(),
    MIN_COUNTS,
    options(
        min_confidence=shares("1/2", "0", "2/3", "1"),
        min_certainty=shares("1/5", "0", "1/3", "1"),
        forms=st.just(FORMS) | st.sets(st.sampled_from(FORMS), min_size=1),
        negation=st.sampled_from(["not_all", "none_of"]),
        negate=st.none() | st.lists(st.sampled_from(ITEMS + "q"), max_size=3),
        max_size=SIZES,
    ),
)
def test_negative_rules_match_the_definition(rows, min_count, options):
    found = find(bk.negative_rules, rows, min_count=min_count, **options)
    assert_rows(found, Twin(rows, min_count).negative_rules(**options))


@some
@given(baskets(), MIN_COUNTS, taxonomies(1), SIZES, shares("1/2", "0", "1"))
def test_generalized_patterns_match_the_definition(rows, min_count, trees, max_size, confidence):
    twin, sizes = (
        TaxonomyTwin(rows, min_count, trees),
        {"min_count": min_count, "max_size": max_size},
    )

    itemsets = find(bk.generalized_itemsets, rows, trees[0], **sizes).drop("has_category")
    rules = find(bk.generalized_rules, rows, trees[0], min_confidence=confidence, **sizes)

    assert_rows(itemsets, list(map(twin.described, twin.generalized(trees[0], max_size))))
    assert_rows(rules.drop("has_category"), twin.generalized_rules(confidence, max_size))


@some
@given(
    baskets(),
    MIN_COUNTS,
    taxonomies(2),
    options(
        min_interest=shares("1/100", "1/10", "1/4"),
        max_size=st.integers(2, 3),
        combine=st.sampled_from(["min", "max"]),
    ),
)
def test_taxonomy_negatives_match_the_definition(rows, min_count, trees, options):
    twin = TaxonomyTwin(rows, min_count, trees)

    itemsets = find(bk.taxonomy_negative_itemsets, rows, trees, min_count=min_count, **options)
    rules = find(bk.taxonomy_negative_rules, rows, trees, min_count=min_count, **options)

    assert_rows(itemsets, twin.negative_itemsets(**options))
    assert_rows(rules, twin.negative_taxonomy_rules(**options))
