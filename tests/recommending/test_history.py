"""`recommend` from past baskets, and `backtest`."""

from collections import Counter, defaultdict
from datetime import date, datetime

import basketry as bk
import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

pytestmark = pytest.mark.filterwarnings("ignore::basketry.BasketryWarning")


def pulls(history, cart):
    """The score of each item for a cart with no customer, by the manual's definition."""
    span = max(len(history) - 1, 1)
    weights = [1 / max(len(row), 1) for row in history]
    recent = [
        weight * 0.5 ** (4 * (len(history) - 1 - at) / span) for at, weight in enumerate(weights)
    ]
    doubt = 10 * sum(map(bool, history)) / max(sum(map(len, history)), 1)

    def held(amounts, *items):
        return sum(it for it, row in zip(amounts, history, strict=True) if row >= set(items))

    def pull(item):
        rules = [held(weights, own, item) / (held(weights, own) + doubt) for own in cart]
        return sum(it**4 for it in (0.1 * held(recent, item) / sum(recent), *rules)) ** 0.25

    return {item: pull(item) for item in set().union(*history) - cart}


@given(
    st.lists(st.sets(st.sampled_from("abcdefg")), min_size=1, max_size=25),
    st.lists(st.sets(st.sampled_from("abcdez")), min_size=1, max_size=4),
    st.integers(1, 8),
)
def test_offers_match_the_definition(history, carts, top):
    found = bk.recommend(bk.Baskets(history), carts, top=top)

    assert found.columns == ["basket", "rank", "item", "score", "antecedent"]
    for number, cart in enumerate(carts):
        own, expected = found.filter(basket=number), pulls(history, cart)
        best = sorted(expected.values(), reverse=True)[:top]
        assert own["rank"].to_list() == list(range(1, len(best) + 1))
        assert own["score"].to_list() == pytest.approx(best, rel=1e-4)
        assert [expected[item] for item in own["item"]] == pytest.approx(best, rel=1e-4)
        assert all(set(reason) <= cart for reason in own["antecedent"])


def test_each_offer_has_its_reason():
    rows = [(["tea", "jam"], "ann"), (["soap"], "bob"), (["soap"], "bob"), (["egg"], "cy")] * 20
    history = bk.Baskets(pl.DataFrame(rows, ["items", "who"], orient="row"), customer="who")
    carts = pl.DataFrame({"items": [["tea"], ["fig"]], "who": ["cy", None]})

    found = bk.recommend(history, bk.Baskets(carts, customer="who"), top=3)

    assert sorted(found.filter(basket=0).select("item", "antecedent", "reason").rows()) == [
        ("egg", [], "buy_again"),
        ("jam", ["tea"], "rule"),
        ("soap", [], "best_sellers"),
    ]
    assert found.filter(basket=1)["reason"].to_list() == ["best_sellers"] * 3
    assert bk.recommend(history, carts["items"], top=3, threads=1).columns == found.columns[:-1]


def test_backtest_scores_a_known_case():
    # The later baskets are all {a, b}. Either is second to milk among the best sellers.
    rows = [["milk"]] * 50 + [["a", "b"]] * 50

    assert bk.backtest(rows, top=2).rows() == [("basketry", 1, 1, 1), ("best_sellers", 1, 0.5, 1)]
    assert bk.backtest(rows, top=1, after=51).row(1) == ("best_sellers", 0, 0, 1)
    assert bk.backtest(rows, after=50).row(0) == ("basketry", 0, 0, 1)


@pytest.mark.parametrize(
    ("after", "message"),
    [(3, "a date or datetime"), (date(1990, 1, 1), "there are 0 and"), ("2040-01-01", "and 0")],
)
def test_a_split_that_cannot_work_is_named(after, message):
    with pytest.raises(bk.InputError, match=message):
        bk.backtest(bk.sample(100, times=True), after=after)


def test_the_blend_follows_the_data_where_habits_rule():
    # Nothing but habit is in this data, so buying again is the best that can be done.
    rng = np.random.default_rng(0)
    favourites = rng.integers(0, 3000, (300, 12))
    who = rng.integers(0, 300, 6000)
    rows = [[*rng.choice(favourites[it], 3), *rng.integers(0, 3000, 2)] for it in who]
    baskets = bk.Baskets(pl.DataFrame({"items": np.array(rows), "who": who}), customer="who")

    hits = dict(bk.backtest(baskets).select("method", "hit_rate").rows())

    assert hits["basketry"] > 0.95 * hits["buy_again"] > 10 * hits["best_sellers"]


def baselines(past, carts, customers, hidden):
    """The hits in the top 5 of the nearest items by cosine, buying again and the best sellers."""
    labels = {label: at for at, label in enumerate(past["items"].explode().unique().sort())}
    cells = [(at, labels[item]) for at, row in enumerate(past["items"].to_list()) for item in row]
    held = sparse.csr_array((np.ones(len(cells), np.float32), tuple(zip(*cells, strict=True))))
    pairs = (held.T @ held).toarray()
    counts = pairs.diagonal()
    cosines = pairs / np.sqrt(np.outer(counts, counts))
    recency = 0.5 ** ((past["time"].max() - past["time"]).dt.total_days().to_numpy() / 90)
    visits, hits = defaultdict(list), Counter()
    for at, customer in enumerate(past["customer"]):
        visits[customer] += [at] * (customer is not None)
    for cart, customer, item in zip(carts, customers, hidden, strict=True):
        own, mine = [labels[it] for it in cart if it in labels], visits[customer]
        ways = cosines[own].max(axis=0, initial=0), recency[mine] @ held[mine], counts.copy()
        for way, scores in enumerate(ways if item in labels else ()):
            scores[own] = 0
            hits[way] += (scores > scores[labels[item]]).sum() < 5 and scores[labels[item]] > 0
    return hits.values()


@pytest.mark.parametrize("month", [4, 7, 10])
def test_online_retail_beats_the_simple_ways_by_a_tenth(month, shared):
    columns = {"basket": "InvoiceNo", "item": "StockCode", "quantity": "Quantity"}
    path = shared / "data/retail/online_retail.parquet"
    baskets = bk.read(path, **columns, customer="CustomerID", time="InvoiceDate")
    is_past = pl.col("time") < datetime(2011, month, 1)
    later = baskets.filter(~is_past & (pl.col("size") > 1)).to_frame().sample(2500, seed=0)
    rng, carts = np.random.default_rng(0), later["items"].to_list()
    hidden = [cart.pop(rng.integers(len(cart))) for cart in carts]
    asked = bk.Baskets(pl.DataFrame({"items": carts, "who": later["customer"]}), customer="who")

    found = bk.recommend(baskets.filter(is_past), asked)

    hits = (found["item"] == pl.Series(hidden).gather(found["basket"])).sum()
    others = baselines(baskets.filter(is_past).to_frame(), carts, later["customer"], hidden)
    assert found.height == 5 * len(carts)
    assert hits >= 1.1 * max(others)


def test_the_commands(tmp_path, cli):
    lines = [
        f"{at},{item},{at % 3},2026-01-{at + 1:02}" for at in range(20) for item in ("tea", "jam")
    ]
    (tmp_path / "past.csv").write_text("\n".join(["order,item,who,day", *lines]))
    (tmp_path / "carts.csv").write_text("order,item,who\n99,jam,1\n")
    flags = ("--customer", "who", "--time", "day")

    from_file = cli("recommend", tmp_path / "past.csv", tmp_path / "carts.csv", *flags, "-o", "-")
    typed = cli("recommend", tmp_path / "past.csv", *flags, "--for", "tea", "-o", "-")
    tested = cli("backtest", tmp_path / "past.csv", *flags, "--after", "2026-01-15", "-o", "-")

    assert from_file[1].splitlines()[1].startswith("99,1,tea,")
    assert typed[1].splitlines()[1].startswith("0,1,jam,")
    assert tested[1].splitlines()[1:] == [
        f"{it},1.0,1.0,1.0" for it in ("basketry", "best_sellers", "buy_again")
    ]
