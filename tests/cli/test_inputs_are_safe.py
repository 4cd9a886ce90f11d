"""No way of naming a file lets a command write over something that it reads."""

import os
import sys

import polars as pl
import pytest


@pytest.fixture
def files(tmp_path, monkeypatch):
    """Some inputs in the working and home folder. Gives a function that reads them all."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "sales").mkdir()
    for month in ("jan", "feb"):
        pl.DataFrame({"items": [["tea", "jam"]] * 3}).write_parquet(f"sales/{month}.parquet")
    for name in ("d.csv", "other.csv", "page.html"):
        (tmp_path / name).write_text("tea,jam\ntea,jam\ntea\n")
    (tmp_path / "shelves.csv").write_text("item,shelf\ntea,drinks\n")
    os.symlink("d.csv", "soft.csv")
    os.link("d.csv", "hard.csv")
    os.symlink("d.csv", "d-report.html")
    return lambda: {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "command",
    [
        "rules sales -o sales/jan.parquet",
        "itemsets sales/*.parquet --min-count 1 -o sales/feb.parquet",
        "rules ~/sales/**/*.parquet -o ./sales/../sales/feb.parquet",
        "rules d.csv --output=~/d.csv",
        "summary ~/d.csv -o d.csv",
        "rules d.c?v -o d.csv",
        "rules d.csv -o soft.csv",
        "rules soft.csv -o hard.csv",
        "compare other.csv d.csv -o d.csv",
        "rules d.csv --taxonomy shel*.csv -o ~/shelves.csv",
        "report page.html -o page.html",
        "report d.csv",
    ],
)
def test_an_output_that_is_an_input_is_refused(command, files, cli):
    before = files()

    status, _, error = cli(*command.split())

    assert (status, files()) == (2, before)
    assert "would replace the" in error


@pytest.mark.parametrize(
    ("stream", "mode", "command"),
    [("stdin", "r", "rules - -o d.csv"), ("stdout", "a", "rules d.csv -o -")],
)
def test_a_redirected_stream_counts_as_its_file(stream, mode, command, files, cli, monkeypatch):
    before = files()

    with open("d.csv", mode) as file, monkeypatch.context() as patch:
        patch.setattr(sys, stream, file)
        status, _, error = cli(*command.split())

    assert (status, files()) == (2, before)
    assert "would replace the data" in error


def test_a_new_file_beside_the_inputs_is_written(files, cli):
    assert cli("itemsets", "sales", "-o", "sales/itemsets.csv")[0] == 0
    assert pl.read_csv("sales/itemsets.csv").height == 3
