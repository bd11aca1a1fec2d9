"""Rows to be scored by a model."""

import pandas as pd
import pytest

from mlr_app.errors import InputError
from mlr_app.reading import ColumnFormat, Kind, read_new_rows, read_table, table_from_frame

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
    assert list(table.row_faults) == [4, 5]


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


def test_row_of_gaps_and_ragged_rows_have_their_reasons():
    table = read_new_rows(b"miles,stops\n2,3\n,\n4\n\n5,6,7\nfar,1\n,\n", TWO)
    assert table.frame.index.tolist() == [2, 3, 4, 6, 7, 8]
    assert table.row_faults == {
        4: "The row has 1 field instead of 2.",
        6: "The row has 3 fields instead of 2.",
    }
    assert table.cell_faults == {"miles": {7: 'miles "far" is not a plain number.'}}


def scored(fitted, new):
    formats = read_table("\n".join(["x;y", *(f"{cell};1" for cell in fitted)]).encode()).formats
    return read_new_rows("\n".join(["x", *new]).encode(), {"x": formats["x"]})


@pytest.mark.parametrize(
    ("fitted", "new", "values"),
    [
        (["150 lb", "160 lb"], ["100 kg", "100 lbs", "100"], [None, 100, 100]),
        (["$5", "$6"], ["€5", "$1.5M", "7"], [None, 1_500_000, 7]),
        (["$5K", "$6K"], ["$7K", "$1.5M"], [7, None]),
        (["0.25", "0.5"], ["25%", "0.3"], [None, 0.3]),
        (["25%", "50%"], ["30%", "40"], [30, 40]),
        (["2,5", "1.200,5"], ["1.200", "850"], [1200, 850]),
        (["2.5", "3.5"], ["1.200", "850"], [1.2, 850]),
        (["13/01/1970", "14/01/1970"], ["02/01/1970"], [1]),
        (["01/13/1970", "01/14/1970"], ["02/01/1970"], [31]),
    ],
)
def test_new_rows_are_read_as_the_fitted_ones_were(fitted, new, values):
    table = scored(fitted, new)
    assert [None if x != x else x for x in table.numbers("x")] == values
    assert len(table.cell_faults.get("x", ())) == values.count(None)
    assert not table.receipt.questions


def test_joined_spellings_are_remembered():
    table = scored(["Lyon"] * 3 + ["lyon", "Graz"], ["lyon", "lyon", "lyon", "Lyon"])
    assert table.frame["x"].tolist() == ["Lyon"] * 4


def test_fractions_for_a_model_of_percentages_are_asked_about():
    frame, expected = pd.DataFrame({"x": [0.25, 1.5]}), {"x": ColumnFormat(Kind.NUMBER, "%")}
    (question,) = table_from_frame(frame, expected=expected).receipt.questions
    tables = [table_from_frame(frame, answer.options, expected) for answer in question.answers]
    assert [table.numbers("x").tolist() for table in tables] == [[25, 150], [0.25, 1.5]]
