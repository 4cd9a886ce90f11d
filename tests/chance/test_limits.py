"""What holds for complements, substitutes and indirect associations alike."""

import basketry as bk
import polars as pl
import pytest

SHOP = bk.sample(3_000)
each_miner = pytest.mark.parametrize(
    "name", ["complements", "substitutes", "indirect_associations"]
)


@each_miner
def test_max_results_is_exact_and_threads_change_nothing(name):
    mine = getattr(bk, name)
    found = mine(SHOP, threads=1)
    assert mine(SHOP, threads=4, max_results=found.height).equals(found)
    assert mine(SHOP, max_results=None).equals(found)
    with pytest.raises(bk.TooManyResults, match=f"more than {found.height - 1:,} "):
        mine(SHOP, max_results=found.height - 1)


@each_miner
@pytest.mark.parametrize("data", [[], [[]], [["milk"]], [["milk", "tea"]] * 9], ids=str)
def test_an_empty_result_has_the_usual_columns_and_warns(name, data):
    with pytest.warns(bk.EmptyResultWarning):
        found = getattr(bk, name)(pl.Series(data, dtype=pl.List(pl.String)))
    assert found.equals(getattr(bk, name)(SHOP).clear())
    assert found.schema == getattr(bk, name)(SHOP).schema


@each_miner
def test_integer_labels_keep_their_type_and_order(name):
    number = {label: at for at, label in enumerate(sorted(SHOP.items["item"]))}
    numbered = pl.element().replace_strict(number, return_dtype=pl.Int16)

    found = getattr(bk, name)(SHOP.to_frame()["items"].list.eval(numbered))

    expected = getattr(bk, name)(SHOP).with_columns(
        pl.selectors.list().list.eval(numbered),
        pl.selectors.string().replace_strict(number, return_dtype=pl.Int16),
    )
    assert found.schema == expected.schema
    assert found.equals(expected)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("complements", {"item": "Cola"}, "Did you mean 'cola'"),
        ("substitutes", {"item": "Cola"}, "Did you mean 'cola'"),
        ("substitutes", {"item": "cola", "excluding": ["cola"]}, "is in excluding"),
        ("complements", {"min_lift": 1_000}, r"Try min_lift=\d"),
        ("complements", {"min_count": 2_000}, "Try min_count="),
        ("indirect_associations", {"mediator": ["Cola"]}, "Did you mean 'cola'"),
        ("indirect_associations", {"min_dependence": 1}, "Try min_dependence=0"),
    ],
)
def test_an_empty_result_says_why(name, options, message):
    with pytest.warns(bk.EmptyResultWarning, match=message):
        assert getattr(bk, name)(SHOP, **options).is_empty()


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("complements", {"min_support": 5}, "min_count=5"),
        ("complements", {"min_lift": -1}, "at least 0"),
        ("substitutes", {"alpha": 5}, "from 0 to 1"),
        ("substitutes", {"min_score": 2}, "from 0 to 1"),
        ("indirect_associations", {"dependence": "lift"}, "cosine"),
    ],
)
def test_bad_options_are_named(name, options, message):
    with pytest.raises(ValueError, match=message):
        getattr(bk, name)(SHOP, **options)


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("complements", lambda: bk.complements(SHOP)),
        ("complements --for nori --top 1", lambda: bk.complements(SHOP, item="nori", top=1)),
        ("substitutes", lambda: bk.substitutes(SHOP)),
        ("substitutes --for cola --top 1", lambda: bk.substitutes(SHOP, item="cola", top=1)),
        (
            "indirect --min-dependence 0.3",
            lambda: bk.indirect_associations(SHOP, min_dependence=0.3),
        ),
        ("indirect --mediator crisps", lambda: bk.indirect_associations(SHOP, mediator="crisps")),
        ("indirect --kind groups", lambda: bk.group_by_mediator(bk.indirect_associations(SHOP))),
        ("indirect --kind table --min-count 50", lambda: bk.mediator_table(SHOP, min_count=50)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_command_saves_what_its_function_returns(cli, tmp_path, command, expected):
    (tmp_path / "shop.csv").write_text("\n".join(SHOP.to_frame()["items"].list.join(",")))
    name, *flags = command.split()
    status, out, _ = cli(name, tmp_path / "shop.csv", *flags, "-o", tmp_path / "found.parquet")
    found = bk.read_results(tmp_path / "found.parquet")
    assert status == 0
    assert found.height
    assert found.equals(expected())
    assert "item" in out or "n_fm" in out
