"""Output that cannot be written gives one line and the right status, and loses nothing."""

import errno
import os
import subprocess
import sys
from functools import partial

import basketry as bk
import pytest

resource = pytest.importorskip("resource")

ITEMSETS = ["-m", "basketry", "itemsets", "baskets.txt", "--min-count", "1"]


def fill_disk():
    """Past this size a write fails as it does on a full disk, though with its own number."""
    resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200))


@pytest.fixture
def python(tmp_path):
    """Runs Python beside a file of baskets with 255 itemsets. Gives its status and its errors."""
    (tmp_path / "baskets.txt").write_text("a,b,c,d,e,f,g,čaj\na,b\nc\n", encoding="utf-8")

    def run(*arguments, before=None, stdout=subprocess.DEVNULL, **variables):
        done = subprocess.run(
            [sys.executable, "-B", *arguments],
            cwd=tmp_path,
            env=os.environ | variables,
            preexec_fn=before,
            stdout=stdout,
            stderr=subprocess.PIPE,
            text=True,
        )
        return done.returncode, done.stderr.splitlines()

    return run


@pytest.mark.parametrize("name", ["a.parquet", "a.csv", "a.xlsx", "a.json", "a.html"])
def test_a_full_disk_is_one_line_and_leaves_the_old_file(python, name, tmp_path):
    (tmp_path / name).write_text("old")
    command = ["-m", "basketry", "report", "baskets.txt"] if name == "a.html" else ITEMSETS

    found = python(*command, "-o", name, before=fill_disk)

    error = OSError(errno.EFBIG, os.strerror(errno.EFBIG), name)
    assert found == (2, [f"basketry: error: {error}"])
    assert (tmp_path / name).read_text() == "old"
    assert sorted(os.listdir(tmp_path)) == [name, "baskets.txt"]


def test_a_full_disk_is_an_os_error_in_python(python):
    script = """
import sys, basketry as bk, polars as pl
for rows in (50, 30_000):
    for name in ("a.parquet", "a.csv", "a.xlsx", "a.json"):
        try:
            bk.write(pl.select(a=pl.int_range(rows) * 7_919), name)
        except OSError as error:
            print(error.errno, error.filename, file=sys.stderr)
"""
    lines = [f"{errno.EFBIG} a.{ending}" for ending in ("parquet", "csv", "xlsx", "json")]

    assert python("-c", script, before=fill_disk) == (0, lines * 2)


@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize("flags", [[], ["-o", "-"]])
def test_a_full_standard_output_is_one_line(python, flags, unbuffered, tmp_path):
    with (tmp_path / "out").open("w") as out:
        status, errors = python(
            *ITEMSETS, *flags, before=fill_disk, stdout=out, PYTHONUNBUFFERED=unbuffered
        )

    assert (status, len(errors)) == (2, 1)
    assert os.strerror(errno.EFBIG) in errors[0]


def test_a_closed_standard_output_is_an_error_only_if_the_result_goes_there(python, tmp_path):
    close = partial(os.close, 1)

    status, errors = python(*ITEMSETS, before=close)

    assert (status, len(errors)) == (2, 1)
    assert "Standard output is closed" in errors[0]
    assert python(*ITEMSETS, "-o", "a.csv", before=close) == (0, [])
    assert bk.read_results(tmp_path / "a.csv").height == 255


def test_a_closed_error_output_keeps_messages_out_of_the_result(python, tmp_path):
    with (tmp_path / "out").open("w") as out:
        found = python(*ITEMSETS[:-1], "9", "-o", "-", before=partial(os.close, 2), stdout=out)

    assert found == (0, [])
    assert (tmp_path / "out").read_text() == "items,count,support\n"


def test_a_reader_that_has_gone_ends_the_command_quietly(python):
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "w") as out:
        assert python(*ITEMSETS, "-o", "-", stdout=out) == (141, [])


@pytest.mark.parametrize("name", ["čaj.csv", os.fsdecode(b"\xff.parquet")])
def test_a_name_that_the_console_cannot_encode_is_saved(python, name, tmp_path):
    assert python(*ITEMSETS, "-o", name, PYTHONIOENCODING="ascii") == (0, [])
    assert bk.read_results(tmp_path / name).height == 255
