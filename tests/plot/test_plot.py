"""The charts: what they draw, and what they say that they left out."""

import itertools
import json
import xml.etree.ElementTree as ET

import basketry as bk
import numpy as np
import polars as pl
import pytest
from basketry.charts import layout

vl_convert = pytest.importorskip("vl_convert")
plot = pytest.importorskip("basketry.plot")

resource = pytest.importorskip("resource")
if resource.getrlimit(resource.RLIMIT_AS)[0] != resource.RLIM_INFINITY:
    pytest.skip("vl-convert aborts under a limit on addresses", allow_module_level=True)

pytestmark = pytest.mark.filterwarnings("ignore::basketry.EmptyResultWarning")

RULE_CHARTS = [plot.rule_scatter, plot.rule_matrix, plot.rule_network]
AWKWARD = ["</script><b>", 'a "b" & c', "constructor", "__proto__", "datum.x", "x" * 300]


@pytest.fixture(scope="module")
def shop():
    return bk.sample(3000)


@pytest.fixture(scope="module")
def rules(shop):
    return bk.association_rules(shop, min_count=10)


def rendered(chart):
    spec = json.dumps(chart.to_dict(), allow_nan=False)
    return ET.fromstring(vl_convert.vegalite_to_svg(spec, allowed_base_urls=[]))


def marks(svg, word):
    """The descriptions of the marks that have a tooltip called `word`."""
    groups = (it for it in svg.iter() if "role-mark" in it.get("class", ""))
    described = (mark.get("aria-label", "") for group in groups for mark in group)
    return [text for text in described if f"{word}: " in text]


def subtitle(chart):
    return " ".join(chart.title.subtitle)


def test_the_bars_are_the_most_frequent_items(shop):
    chart = plot.item_frequencies(shop, top=5)

    bars = marks(rendered(chart), "baskets")

    assert len(bars) == 5
    for bar, (item, count, _) in zip(bars, shop.items.rows(), strict=False):
        assert item in bar
        assert f"{count:,}" in bar
    assert f"5 of {shop.items.height} items" in subtitle(chart)


def test_no_items_make_no_bars():
    assert "There are no items." in "".join(rendered(plot.item_frequencies([])).itertext())


@pytest.mark.parametrize("draw", [plot.rule_scatter, plot.rule_network])
def test_the_best_rules_are_drawn(draw, rules):
    best = rules.sort(bk.measure("cosine"), descending=True, maintain_order=True).head(12)

    chart = draw(rules, by="cosine", top=12)

    drawn = {text.split("rule: ")[1].split(";")[0] for text in marks(rendered(chart), "rule")}
    assert drawn == {f"{' + '.join(x)} → {y[0]}" for x, y, *_ in best.rows()}
    assert f"leaves out {rules.height - 12:,}." in subtitle(chart)


def test_the_matrix_has_every_rule_between_its_rows_and_columns(rules):
    chart = plot.rule_matrix(rules, by="lift", top=6)

    [cells] = chart.to_dict()["datasets"].values()

    rows, columns = ({it[side].strip() for it in cells} for side in "yx")
    between = [x for x, y, *_ in rules.rows() if " + ".join(x) in rows and y[0] in columns]
    assert (len(rows), len(cells)) == (6, len(between))
    assert len(columns) <= 6
    assert cells[0]["color"] == rules["lift"].max()
    assert len(marks(rendered(chart), "rule")) == len(cells)


def test_a_million_rules_make_small_charts():
    rules = bk.association_rules(bk.sample(20_000), min_count=5).head(1_000_000)
    assert rules.height == 1_000_000
    for draw in RULE_CHARTS:
        chart = draw(rules)
        assert "of 1,000,000 rules" in subtitle(chart)
        assert len(chart.to_json()) < 1_000_000
    shade = plot.rule_scatter(rules).layer[0].data
    assert shade["rules"].sum() == 1_000_000


@pytest.mark.parametrize("draw", RULE_CHARTS)
def test_rules_that_cannot_be_drawn_are_counted(draw):
    rules = bk.association_rules([["a", "b"], ["a", "b"], ["a"], ["c"]])

    chart = draw(rules, color="conviction")

    assert len(marks(rendered(chart), "rule")) == 1
    assert "1 cannot be drawn" in subtitle(chart)


@pytest.mark.parametrize("draw", RULE_CHARTS)
def test_no_rules_make_an_empty_chart_and_negated_ones_an_error(draw, rules):
    assert "There are no rules." in "".join(rendered(draw(rules.clear())).itertext())
    with pytest.raises(bk.InputError, match="negated"):
        draw(rules.with_columns(antecedent_negated=True))
    with pytest.raises(ValueError, match="top must be at most"):
        draw(rules, top=10**6)


@pytest.mark.parametrize("labels", [AWKWARD, [3, 10, 200, -1, 0, 2**60]])
def test_labels_stay_text(labels):
    rows = [list(pair) for pair in itertools.pairwise(labels)] * 3
    rules = bk.association_rules(rows, min_count=1)
    charts = [plot.item_frequencies(rows), plot.item_map(rows), *(it(rules) for it in RULE_CHARTS)]
    for chart in charts:
        described = " ".join(marks(rendered(chart), "item") + marks(rendered(chart), "rule"))
        assert all(str(label) in described.replace("\N{WORD JOINER}", "") for label in labels)
        assert "</script><b>" not in chart.to_html()


def test_the_map_orders_items_as_the_axes_of_their_space_do(shop):
    expected = bk.item_space(shop, top_items=30).coordinates

    chart = plot.item_map(shop, top=30)

    dots = chart.layer[0].data.sort("tip")
    assert dots["x"].arg_sort().equals(expected["axis_1"].arg_sort())
    assert dots["y"].arg_sort(descending=True).equals(expected["axis_2"].arg_sort())
    assert len(marks(rendered(chart), "item")) == 30


@pytest.mark.filterwarnings("ignore::basketry.BasketryWarning")
@pytest.mark.parametrize(("rows", "placed"), [([], 0), ([["a"]], 0), ([["a"], ["b"]], 2)])
def test_data_with_few_axes_has_a_map(rows, placed):
    assert len(marks(rendered(plot.item_map(rows, clusters=True)), "item")) == placed


@pytest.mark.parametrize("ratio", [0, 0.3])
def test_the_map_joins_the_centre_of_each_cluster_to_its_members(shop, ratio):
    clusters = bk.item_space(shop, top_items=30).clusters(ratio)["members"].to_list()

    chart = plot.item_map(shop, top=30, clusters=True, distance_ratio=ratio)

    [dots] = (layer.data for layer in chart.layer if layer.mark.type == "point")
    item_at = {(x, y): tip.split(";")[0].removeprefix("item: ") for x, y, tip in dots.rows()}
    bands = pl.concat(layer.data for layer in chart.layer if layer.mark.type == "rule")
    drawn = [
        sorted({item_at[end] for x, y, x2, y2, *_ in part.rows() for end in ((x, y), (x2, y2))})
        for part in bands.partition_by("tip")
    ]
    assert sorted(map(tuple, drawn)) == sorted({tuple(it) for it in clusters if len(it) > 1})
    assert len(marks(rendered(chart), "cluster")) == bands.height


def test_the_first_pairs_are_lines(shop):
    pairs = bk.complements(shop)

    chart = plot.pair_network(pairs, top=4)

    assert marks(rendered(chart), "pair") == [
        f"pair: {a} and {b}; baskets with both: {count}" for a, b, count, *_ in pairs.head(4).rows()
    ]
    assert f"4 of {pairs.height} pairs" in subtitle(chart)
    assert not marks(rendered(plot.pair_network(pairs.clear())), "pair")


def test_indirect_associations_surround_their_mediator(shop):
    found = bk.indirect_associations(shop)
    around = found.filter(pl.col("mediator") == ["crisps"])

    chart = plot.indirect_associations(found, mediator="crisps", top=1)

    pairs = marks(rendered(chart), "pair")
    assert pairs == ["pair: cola and diet cola; baskets with both: 0"]
    assert f"1 of {around.height:,} pairs" in subtitle(chart)
    assert f"{found.height - around.height:,}" in subtitle(chart)
    assert len(marks(rendered(plot.indirect_associations(found)), "pair")) == 12
    assert not marks(rendered(plot.indirect_associations(found.clear())), "pair")
    with pytest.raises(bk.InputError, match="No pair has the mediator"):
        plot.indirect_associations(found, mediator=["gravel"])
    with pytest.raises(bk.InputError, match="indirect_associations"):
        plot.indirect_associations(shop.items)


def test_no_two_nodes_of_a_network_overlap():
    edges = np.array(list(itertools.combinations(range(8), 2)) + [(0, it) for it in range(8, 30)])
    sizes = np.tile([90.0, 40.0], (30, 1))

    points = layout.network(edges, sizes, (800, 600))

    for a, b in itertools.combinations(points, 2):
        assert (abs(a - b) > [89, 39]).any()
