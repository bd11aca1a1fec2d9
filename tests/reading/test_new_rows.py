"""Rows to be scored by a model."""

import pytest

from mlr_app.errors import InputError
from mlr_app.reading import ColumnFormat, Kind, read_new_rows

TWO = {"miles": ColumnFormat(Kind.NUMBER), "stops": ColumnFormat(Kind.NUMBER)}
MIXED = {"zone": ColumnFormat(Kind.LABEL), "miles": ColumnFormat(Kind.NUMBER)}


def read(text, expected):
    frame = read_new_rows(text.encode(), expected).frame
    return frame.astype(object).where(frame.notna(), None).to_dict("list")


@pytest.mark.parametrize(
    "text",
    [
        "102,4",
        "102;4\n",
        "102 4",
        "102\t4",
        "102,4,",
        "miles,stops\n102,4",
        "Trips\n\nmiles;stops\n102;4",
    ],
)
def test_one_row(text):
    assert read(text, TWO) == {"miles": [102], "stops": [4]}


@pytest.mark.parametrize("text", ["102,4", "102.4", "miles\n102,4", "miles;\n102,4;"])
def test_one_feature(text):
    assert read(text, {"miles": ColumnFormat(Kind.NUMBER)}) == {"miles": [102.4]}


def test_names_in_any_order_and_case():
    table = read_new_rows(b"note,Miles,ZONE\nhi,5,01\n", MIXED)
    assert table.frame[table.find("zone")].tolist() == ["01"]
    assert table.numbers(table.find("miles")).tolist() == [5]


def test_labels_alone():
    zone = {"zone": ColumnFormat(Kind.LABEL)}
    assert read("zone\nNew York\nNA\n", zone) == {"zone": ["New York", "NA"]}
    assert read("New York\nRome\n", zone) == {"zone": ["New York", "Rome"]}
    assert read("north,yes\n", zone | {"smoker": ColumnFormat(Kind.LABEL)}) == {
        "zone": ["north"],
        "smoker": ["yes"],
    }


def test_years_are_not_a_header():
    assert read("2020,2021\n3,4\n", TWO) == {"miles": [2020, 3], "stops": [2021, 4]}
    assert read("2020,2021\n3,4\n", dict.fromkeys(["2021", "2020"], ColumnFormat(Kind.NUMBER))) == {
        "2020": [3],
        "2021": [4],
    }


def test_bad_rows_keep_their_place():
    table = read_new_rows(b"miles,stops\nfar,many\n1,2\n3\n4,5,6\n?,\n7,8\nnone,lots\n", TWO)
    assert table.frame.index.tolist() == [2, 3, 4, 5, 6, 7, 8]
    assert table.frame.dropna().index.tolist() == [3, 7]
    assert table.cells()["miles"].tolist() == ["far", "1", "3", "4", "?", "7", "none"]
    assert "line 4 and line 5" in table.receipt.notes[0].text


def test_gaps_keep_their_place():
    assert read("miles\n1\n\n3\n\n", {"miles": ColumnFormat(Kind.NUMBER)}) == {
        "miles": [1, None, 3]
    }
    assert read(",4\n", TWO) == {"miles": [None], "stops": [4]}
    assert read("north,\nsouth,3\n", MIXED) == {"zone": ["north", "south"], "miles": [None, 3]}


def test_extra_columns_without_a_header():
    assert list(read("100,4,9.3\n50,3,4.8\n", TWO)) == ["column 1", "column 2", "column 3"]


def test_other_names_are_a_header():
    assert read("km,halts\n1,2\n", TWO) == {"km": [1], "halts": [2]}


def test_too_few_values():
    with pytest.raises(InputError, match='needs "miles" and "stops"'):
        read("102\n", TWO)
