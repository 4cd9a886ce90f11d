"""`basketry.mlxtend`, against the installed mlxtend."""

import inspect
import pickle

import basketry as bk
import numpy as np
import pandas as pd
import pytest
from basketry import mlxtend as ours
from hypothesis import given, settings
from hypothesis import strategies as st

theirs = pytest.importorskip("mlxtend.frequent_patterns")
TheirEncoder = pytest.importorskip("mlxtend.preprocessing").TransactionEncoder

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::RuntimeWarning")

MINERS = ["apriori", "fpgrowth", "fpmax", "hmine"]
METRICS = inspect.signature(theirs.association_rules).parameters["return_metrics"].default
ABC = pd.DataFrame({"a": [1, 1, 1, 0], "b": [1, 1, 0, 1], "c": [1, 0, 0, 1]}).astype(bool)


@st.composite
def tables(draw):
    random = np.random.default_rng(draw(st.integers(0, 10**6)))
    height, width = draw(st.integers(1, 30)), draw(st.integers(1, 6))
    cells = random.random((height, width)) < random.choice([0, 0.4, 0.7, 0.9, 1], width)
    names = draw(st.sampled_from([list("fbdace"), [0, 7, 3, 9, 2, 5]]))
    frame = pd.DataFrame(cells, columns=names[:width], index=random.permutation(height))
    kinds = [bool, bool, int, float, "boolean", pd.SparseDtype(bool, False), pd.SparseDtype(int, 0)]
    return frame, frame.astype(draw(st.sampled_from(kinds)))


def supports(itemsets):
    return sorted((sorted(items), share) for share, items in itemsets.to_numpy())


def in_order(rules):
    keys = [(sorted(x), sorted(y)) for x, y in rules[["antecedents", "consequents"]].to_numpy()]
    return rules.iloc[sorted(range(len(keys)), key=keys.__getitem__)].reset_index(drop=True)


@pytest.mark.parametrize("name", [*MINERS, "association_rules"])
def test_the_arguments_are_mlxtends(name):
    def positional(function):
        return [
            (it.name, list(it.default) if isinstance(it.default, tuple) else it.default)
            for it in inspect.signature(function).parameters.values()
            if it.kind == it.POSITIONAL_OR_KEYWORD
        ]

    assert positional(getattr(ours, name)) == positional(getattr(theirs, name))


@given(
    table=tables(),
    name=st.sampled_from(MINERS),
    # mlxtend is exact on these.
    min_support=st.sampled_from([1 / 64, 0.125, 0.25, 0.5, 0.75, 1]),
    use_colnames=st.booleans(),
    max_len=st.sampled_from([None, 1, 2, 3]),
)
def test_itemsets_are_mlxtends(table, name, min_support, use_colnames, max_len):
    plain, typed = table
    options = {"min_support": min_support, "use_colnames": use_colnames}
    if name == "fpmax":
        maximal = supports(theirs.fpmax(plain, **options))
        expected = [it for it in maximal if len(it[0]) <= (max_len or 6)]
    else:
        expected = supports(getattr(theirs, name)(plain, max_len=max_len, **options))

    found = getattr(ours, name)(typed, max_len=max_len, **options)

    assert supports(found) == expected
    if expected:
        assert dict(found.dtypes) == {"support": float, "itemsets": object}
    assert all(type(items) is frozenset for items in found["itemsets"])
    if name == "apriori" and expected:
        pd.testing.assert_frame_equal(found, theirs.apriori(plain, max_len=max_len, **options))


@settings(max_examples=150)
@given(
    table=tables(),
    metric=st.sampled_from(METRICS),
    threshold=st.sampled_from([-0.1, 0, 0.1, 0.3, 0.5, 2 / 3, 0.8, 1, 1.2]),
    support_only=st.sampled_from([False, False, True]),
    columns=st.sampled_from([METRICS, ["lift", "support"]]),
)
def test_rules_are_mlxtends_with_those_on_the_threshold(
    table, metric, threshold, support_only, columns
):
    miner = theirs.fpmax if support_only else theirs.fpgrowth
    itemsets = miner(table[0], 0.125, use_colnames=True)
    if itemsets.empty:
        return
    options = {"metric": metric, "support_only": support_only, "return_metrics": columns}

    found = ours.association_rules(itemsets, min_threshold=threshold, **options)

    expected = theirs.association_rules(itemsets, min_threshold=threshold - 1e-9, **options)
    assert list(found.columns) == list(expected.columns)
    pd.testing.assert_frame_equal(in_order(found), in_order(expected), rtol=1e-9, atol=1e-12)
    if metric in columns and not support_only:
        assert (found[metric] >= threshold).all()


def test_results_on_a_threshold_are_returned(groceries):
    table = pd.DataFrame({"a": [True] * 7 + [False] * 93, "b": [True] * 7 + [False] * 93})
    assert len(ours.fpgrowth(table, 0.07)) == len(ours.hmine(table, 0.07)) == 3

    rows = groceries.to_frame()["items"].to_list()
    table = ours.TransactionEncoder().set_output(transform="pandas").fit_transform(rows)
    rules = ours.association_rules(ours.fpgrowth(table, 0.001, use_colnames=True))
    assert (len(rules), (rules["confidence"] == 0.8).sum()) == (413, 39)


def test_any_supports_and_collections_make_rules():
    itemsets = pd.DataFrame(
        {"support": [0.3, 2**-0.5, 0.1, 1 / np.pi], "itemsets": [("a",), [2], {2, "a"}, ["a"]]}
    )

    found = ours.association_rules(itemsets, min_threshold=0.2)

    expected = theirs.association_rules(itemsets, min_threshold=0.2)
    assert len(found) == 1
    pd.testing.assert_frame_equal(found, expected)


def test_many_splits_are_judged_in_batches():
    table = pd.DataFrame(np.random.default_rng(0).random((200, 12)) < 0.9)
    native = bk.association_rules(
        [np.flatnonzero(row) for row in table.to_numpy()],
        min_count=1,
        min_confidence=0.92,
        max_consequent_size=None,
    )

    found = in_order(ours.association_rules(ours.apriori(table, 0.005), min_threshold=0.92))

    rows = found[["antecedents", "consequents", "confidence"]].to_numpy()
    expected = sorted(native.select("antecedent", "consequent", "confidence").rows())
    assert [(sorted(x), sorted(y), value) for x, y, value in rows] == expected


def test_any_column_names_are_items():
    table = ABC.set_axis([("a", 1), 2.5, ""], axis=1)
    pd.testing.assert_frame_equal(
        ours.apriori(table, 0.25, use_colnames=True), theirs.apriori(table, 0.25, use_colnames=True)
    )


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda it: it.apriori(ABC, 0), ValueError, r"within the interval `\(0, 1\]`. Got 0."),
        (lambda it: it.fpmax(ABC, 5), ValueError, "Got 5."),
        (lambda it: it.fpgrowth(ABC * 2), ValueError, "True, False, 0, 1. Found value 2"),
        (lambda it: it.hmine(ABC.where(ABC)), ValueError, "NaN values are not permitted"),
        (lambda it: it.association_rules(it.apriori(ABC, 1)), ValueError, "itemsets is empty"),
        (lambda it: it.association_rules(ABC), ValueError, "columns 'support' and 'itemsets'"),
        (lambda it: it.association_rules(it.apriori(ABC), metric="x"), ValueError, "Metric must"),
        (lambda it: it.association_rules(it.fpmax(ABC)), KeyError, "support_only=True"),
        (lambda it: it.association_rules(it.apriori(ABC), return_metrics=["x"], min_threshold=0),
         KeyError, "x"),
        (lambda it: it.association_rules(it.apriori(ABC), null_values=True), TypeError, "df_orig"),
        (lambda it: it.association_rules(it.apriori(ABC), 1, ABC, True), TypeError, "num_itemsets"),
    ],
)  # fmt: skip
def test_errors_are_mlxtends(call, error, message):
    for library in (theirs, ours):
        with pytest.raises(error, match=message):
            call(library)


def test_missing_values_are_refused_and_the_option_alone_is_harmless():
    with pytest.raises(ValueError, match="fillna"):
        ours.fpgrowth(ABC.where(ABC), null_values=True)
    with pytest.raises(ValueError, match="fillna"):
        ours.association_rules(ours.apriori(ABC), 4, ABC.where(ABC), null_values=True)
    assert ours.fpgrowth(ABC, null_values=True).equals(ours.fpgrowth(ABC))


def test_tables_without_cells_have_no_itemsets():
    for table in (ABC.iloc[:0], ABC.iloc[:, :0], ABC & False):
        assert ours.apriori(table).shape == (0, 2)


@pytest.mark.parametrize("name", MINERS)
def test_an_empty_result_has_mlxtends_types(name):
    pd.testing.assert_frame_equal(getattr(ours, name)(ABC, 1), getattr(theirs, name)(ABC, 1))


def test_one_thread_leaves_the_pools_of_other_libraries_idle(ticks_by_thread):
    table = pd.DataFrame(np.ones((2, 19), bool))
    before = ticks_by_thread()

    assert len(ours.fpgrowth(table, threads=1)) == 2**19 - 1

    # A sort by Polars would have kept its threads at work.
    assert all(ticks - before.get(thread, 0) <= 1 for thread, ticks in ticks_by_thread().items())


def test_the_ways_out_of_too_many_results_are_mlxtends_keywords_and_work():
    table = pd.DataFrame(np.random.default_rng(0).random((70, 9)) < 0.7)

    with pytest.raises(bk.TooManyResults) as raised:
        ours.fpgrowth(table, 0.01, max_results=50)

    assert raised.value.limit == 50
    assert not any(word in str(raised.value) for word in ("min_count", "max_size", "top"))
    assert raised.value.suggestions
    for options in raised.value.suggestions:
        assert 0 < len(ours.fpgrowth(table, **{"min_support": 0.01} | options)) <= 50


def test_too_many_results_are_refused():
    with pytest.raises(bk.TooManyResults, match="max_len"):
        ours.fpgrowth(pd.DataFrame(np.ones((2, 40), bool)))
    with pytest.raises(bk.TooManyResults, match="min_threshold"):
        ours.association_rules(ours.apriori(ABC, 0.25), min_threshold=0, max_results=3)
    giant = pd.DataFrame({"support": [1.0], "itemsets": [frozenset(range(70))]})
    with pytest.raises(bk.TooManyResults):
        ours.association_rules(giant, support_only=True)
    with pytest.raises(KeyError, match="missing"):
        ours.association_rules(giant)


@settings(max_examples=30)
@given(rows=st.lists(st.lists(st.sampled_from("abcde"), min_size=1), min_size=1))
def test_the_encoder_is_mlxtends(rows):
    encoder, expected = ours.TransactionEncoder(), TheirEncoder()

    table = encoder.fit_transform(rows)

    np.testing.assert_array_equal(table, expected.fit_transform(rows), strict=True)
    np.testing.assert_array_equal(
        encoder.transform(rows, sparse=True).toarray(), table, strict=True
    )
    assert vars(pickle.loads(pickle.dumps(encoder))) == vars(expected)
    assert encoder.inverse_transform(table) == expected.inverse_transform(table)
    pd.testing.assert_frame_equal(
        encoder.set_output(transform="pandas").transform(rows),
        expected.set_output(transform="pandas").transform(rows),
    )
    with pytest.raises(KeyError):
        encoder.transform([["z"]])


def test_the_encoder_keeps_the_index_of_a_series_as_mlxtend_does():
    rows = pd.Series([["tea", "jam"], ["tea"]], index=["A7", "B2"])

    found, expected = (
        kind().set_output(transform="pandas").fit_transform(rows)
        for kind in (ours.TransactionEncoder, TheirEncoder)
    )

    pd.testing.assert_frame_equal(found, expected)


def test_the_encoder_takes_rows_that_are_iterators():
    rows = [["tea", "jam"], ["tea"]]
    expected = TheirEncoder().fit(rows).transform([iter(row) for row in rows]).tolist()

    encoder = ours.TransactionEncoder()

    assert encoder.fit_transform(map(iter, rows)).tolist() == expected
    assert encoder.transform([iter(row) for row in rows]).tolist() == expected
