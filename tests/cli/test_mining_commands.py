"""The commands `itemsets`, `rules` and `demo`."""

import subprocess
import sys

import basketry as bk
import pytest

ROWS = [[1, 2, 3], [1, 2, 3], [1, 2], [1, 2], [1, 3], [2], [4], [4]]


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "baskets.dat"
    path.write_text("".join(" ".join(map(str, row)) + "\n" for row in ROWS))
    return path


@pytest.mark.parametrize("ending", ["parquet", "csv"])
@pytest.mark.parametrize(
    ("command", "miner", "options"),
    [
        ("itemsets --min-count 2", bk.frequent_itemsets, {"min_count": 2}),
        ("itemsets --kind closed --top 3", bk.closed_itemsets, {"top": 3}),
        ("itemsets --kind maximal --min-support 0.25", bk.maximal_itemsets, {"min_count": 2}),
        ("itemsets --min-cosine 0.6", bk.correlated_itemsets, {"min_cosine": 0.6}),
        ("itemsets --containing 1 3", bk.frequent_itemsets, {"containing": [1, 3]}),
        ("rules --consequent 3", bk.association_rules, {"consequent": [3]}),
        (
            "rules --min-count 2 --max-consequent-size none",
            bk.association_rules,
            {"min_count": 2, "max_consequent_size": None},
        ),
    ],
)
def test_a_command_saves_what_the_function_returns(cli, file, command, miner, options, ending):
    name, *flags = command.split()
    saved = file.with_name(f"found.{ending}")

    assert cli(name, file, *flags, "-o", saved)[0] == 0
    assert bk.read_results(saved).equals(miner(ROWS, **options))


def test_the_best_rows_come_first_and_the_default_top_is_named(cli, file):
    status, out, err = cli("itemsets", file)

    assert status == 0
    assert [line.split("|")[2].strip() for line in out.splitlines()[2:5]] == ["5", "5", "4"]
    assert "--top 100" in err
    assert "--top" not in cli("itemsets", file, "--min-count", 2)[2]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--min-support 5", "--min-count 5"),
        ("--kind maximal", "needs a threshold"),
        ("--min-count 1 --max-results 6", "--kind closed gives 6"),
        ("--min-count 1 --max-results 6 -o found.parquet", "--kind closed gives 6"),
    ],
)
def test_a_refusal_is_short_and_names_flags(cli, file, flags, message, monkeypatch):
    monkeypatch.chdir(file.parent)
    status, out, err = cli("itemsets", file, *flags.split())

    assert (status, out, len(err.splitlines())) == (2, "", 1)
    assert message in err
    assert list(file.parent.iterdir()) == [file]


def test_an_empty_result_says_why(cli, file):
    status, _, err = cli("itemsets", file, "--min-support", 0.9)

    assert status == 0
    assert "Try --min-count 5" in err


def test_the_demo_finds_the_rare_companions():
    printed = subprocess.check_output([sys.executable, "-m", "basketry", "demo"], text=True)

    assert "blinis, caviar" in printed


def test_summary_can_leave_items_out(tmp_path, cli):
    (tmp_path / "d.csv").write_text("tea,jam\ntea\ntea,egg,jam\n")

    _, output, _ = cli("summary", tmp_path / "d.csv", "--excluding", "tea", "-o", "-")

    assert [line.split(",")[:2] for line in output.splitlines()[1:]] == [["jam", "2"], ["egg", "1"]]
