"""SPMF's formats for values and for sequences."""

import io

import basketry as bk
import pytest

NAMES = "@CONVERTED_FROM_TEXT\n" + "".join(f"@ITEM={at}=p{at}\n" for at in range(1500))


def read(text, **options):
    return bk.read(io.BytesIO(text.encode()), **options).to_frame()


def test_utilities_become_values():
    assert read("3 7:12:10 2\n\n7:0:-4\n").rows() == [(0, [3, 7], [10, 2]), (1, [7], [-4])]
    assert read("3 7:1.75:1.5 0.25\n")["values"].to_list() == [[1.5, 0.25]]


def test_a_sequence_is_a_customer_with_times():
    found = read("3 7 -1 5 -1 -2\n-2\n<4> 5 -1 <9> 3 5 -1 -2\n").drop("basket")
    assert found.columns == ["items", "customer", "time"]
    assert found.rows() == [([3, 7], 0, 0), ([5], 0, 1), ([], 1, 0), ([5], 2, 4), ([3, 5], 2, 9)]


@pytest.mark.parametrize("line", ["1 2:30:10 20\n", "1 2 -1 -2\n"])
def test_many_names_do_not_hide_the_kind(line):
    assert read(NAMES + line)["items"].to_list() == [["p1", "p2"]]


def test_public_files_hold_what_their_description_says(shared):
    chess = bk.read(shared / "data/utility/chess_negative.txt.gz")
    assert (len(chess), chess.items.height, chess.items["value"].sum()) == (3196, 75, -420_651)
    retail = bk.read(shared / "data/sequences/online_retail.txt.gz")
    assert (retail.to_frame()["customer"].n_unique(), retail.items.height) == (4339, 3665)
