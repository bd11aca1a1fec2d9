"""Encodings, workbooks, and files that are refused."""

import datetime
import gzip
import io
import zipfile
from decimal import Decimal
from pathlib import Path

import openpyxl
import pandas as pd
import pyreadstat
import pytest

from mlr_app import limits
from mlr_app.errors import InputError
from mlr_app.reading import Kind, ReadOptions, read_table, table_from_frame

DIGITS = "".join(f"{i};{i * i}\n" for i in range(300))
TABLE = [["x", "y"], *([i, i * 1.125] for i in range(1, 7))]


@pytest.mark.parametrize(
    ("header", "encoding"),
    [
        *(("Größe;Preis €", e) for e in ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"]),
        ("Площадь квартиры;Стоимость", "cp1251"),
        ("房屋面积;每月租金", "gbk"),
        ("部屋の面積;家賃の合計", "shift_jis"),
    ],
)
def test_encodings(header, encoding):
    table = read_table(f"{header}\n{DIGITS}".encode(encoding))
    assert list(table.kinds) == header.split(";")
    assert len(table.frame) == 300


def test_numbers_survive_when_a_short_header_is_too_little_to_detect():
    assert read_table("Größe;Preis €\n1;2\n3;5\n".encode("cp1252")).find("Größe") == "Größe"
    table = read_table(f"Größe;Preis €\n{DIGITS}".encode("cp1252"))
    assert table.numbers(table.find("2")).tolist() == [i * i for i in range(300)]


def test_encoding_is_judged_from_late_lines_too():
    text = "town,y\n" + "Bonn,1\n" * 50_000 + "Düsseldorf Süd,2\n"
    assert read_table(text.encode("cp1252")).frame["town"].iloc[-1] == "Düsseldorf Süd"


def workbook(change=lambda sheet: None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    change(book.worksheets[0])
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def test_workbook_cells_and_rows():
    day = datetime.datetime(1970, 1, 3, 12)
    rows = [
        [],
        [None, "Report"],
        [None, "when", "code", "net\nprice", "paid"],
        [None, day, "0101", 1.234, True],
        [],
        [None, day.date(), "0102", "#DIV/0!", False],
        [None, day, "0103", 0.1 + 0.7, True],
    ]
    table = read_table(workbook(Data=rows))
    assert list(table.kinds.values()) == [Kind.DATE, Kind.LABEL, Kind.NUMBER, Kind.LABEL]
    assert table.frame.index.tolist() == [4, 6, 7]
    assert table.numbers("when").tolist() == [2.5, 2, 2.5]
    assert table.frame["net price"].dropna().tolist() == [1.234, 0.1 + 0.7]
    assert table.cells().loc[6].tolist() == ["1970-01-03", "0102", "#DIV/0!", "False"]
    assert not table.receipt.questions


def test_old_excel_format():
    table = read_table(Path(__file__).with_name("squares.xls").read_bytes())
    assert table.frame.to_dict("list") == {"x": [1, 2, 3], "y": [1, 4, 9]}


def test_choice_of_sheet():
    data = workbook(Empty=[], Notes=[["Version", 2]], Data=TABLE, More=[["p", "q"], *TABLE[1:] * 2])
    receipt = read_table(data).receipt
    assert (receipt.options.sheet, receipt.sheets) == ("Data", ("Empty", "Notes", "Data", "More"))
    assert list(read_table(data, ReadOptions(sheet="More")).kinds) == ["p", "q"]
    with pytest.raises(InputError, match=r'no sheet "Other".*"Notes"'):
        read_table(data, ReadOptions(sheet="Other"))
    with pytest.raises(InputError, match='sheet "Empty" is empty'):
        read_table(data, ReadOptions(sheet="Empty"))


def with_last_cell_at(reference):
    file = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(workbook(Data=TABLE))) as old,
        zipfile.ZipFile(file, "w") as new,
    ):
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b'r="B7"', reference))
    return file.getvalue()


def test_far_cell_is_refused():
    with pytest.raises(InputError, match="too large"):
        read_table(with_last_cell_at(b'r="XFD1048576"'))


@pytest.mark.parametrize(
    ("limit", "data", "cause"),
    [
        ("UPLOAD_BYTES", b"x,y\n" + b"1,2\n" * 30, "larger than the limit"),
        ("UPLOAD_BYTES", gzip.compress(b"x,y\n" + b"1,2\n" * 300), "larger than the limit"),
        ("WORKBOOK_CELLS", workbook(Data=TABLE * 10), "140 cells"),
        ("RAGGED_ROWS", b"x,y\n" + b"1,2\n3\n4,5\n" * 200, "do not have 2 fields"),
        ("UNPACKED_WORKBOOK_BYTES", workbook(Data=TABLE), "Unpacked"),
        ("COLUMNS", b",".join([b"1"] * 101), "101 columns"),
        ("COLUMNS", b",".join([b"1"] * 5000), "5,000 columns"),
    ],
    ids=["bytes", "gzip", "cells", "ragged", "unpacked", "columns", "many columns"],
)
def test_limits(monkeypatch, limit, data, cause):
    monkeypatch.setattr(limits, limit, 100)
    with pytest.raises(InputError, match=cause):
        read_table(data)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b" \n,,\n", "empty|no rows"),
        (b"a,b,y\n", "no rows"),
        (b"a,b,y\n,,\n\n", "no rows"),
        (b"name,town\nAnn,Rome\nBo,Oslo\n", "no numeric column"),
        (b"Dear reader,\nthis is a letter.\n", "no numeric column|no rows"),
        (b"%PDF-1.7\n1 0 obj\n", "a PDF"),
        (b"\x89PNG\r\n\x1a\n\0\0", "an image"),
        (b'[{"x": 1}]', "JSON"),
        (b"<!DOCTYPE html><p>1,2", "web page"),
        (bytes(range(256)) * 8, "binary"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "damaged"),
        (b'x,y,z\n1,2,a\n3,4,"b\n5,6,c\n7,8,d\n', "line 3 is never closed"),
        (b'x,y,z\n1,2,a\n3,4,"b\n5,6,"c"\n7,8,d\n', "line 3 is never closed"),
        (b'x,"y,z\n1,2,3\n3,4,5\n', "line 1 is never closed"),
        (b"x,y\n1,5,2\n1,7,3\n2,5,4\n", "2 names, but the rows have 3 fields"),
        (b"x,Fuel, litres,y\n1,5,2\n1,7,3\n2,5,4\n", "4 names, but the rows have 3 fields"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusal_names_the_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        read_table(data)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"encoding": "klingon"}, "not a known text encoding"),
        ({"encoding": "hex"}, "not a known text encoding"),
        ({"encoding": "ascii"}, "not ascii text"),
        ({"separator": "ab"}, "cannot separate"),
        ({"decimal": ";"}, "not a decimal mark"),
        ({"header_line": -1}, "line -1"),
        ({"header_line": 10**30}, "no header on line"),
        ({"kinds": (("y", "colour"),)}, "not a type"),
        ({"kinds": (("z", Kind.LABEL),)}, 'no column "z"'),
        ({"merge_labels": ("z",)}, 'no column "z"'),
        ({"missing": ("\udcff",)}, "not valid text"),
    ],
)
def test_bad_options(options, cause):
    with pytest.raises(InputError, match=cause):
        read_table("é,y\n1,2\n3,5\n".encode(), ReadOptions(**options))


@pytest.mark.parametrize("dress", ["£{}", "{} m²", "{}\xa0€"])
def test_western_signs_in_every_cell(dress):
    text = "x,y\n" + "".join(f"1,{dress.format(y)}\n" for y in (35.5, 12, 7))
    assert read_table(text.encode("cp1252")).numbers("y").tolist() == [35.5, 12, 7]


def said(table):
    return " ".join(note.text for note in table.receipt.notes)


def test_merged_labels_and_durations():
    rows = [["north" * (i == 0) or None, datetime.timedelta(seconds=90 + i)] for i in range(3)]
    data = workbook(lambda sheet: sheet.merge_cells("A2:A4"), Data=[["zone", "lap"], *rows])
    assert read_table(data).frame.to_dict("list") == {"zone": ["north"] * 3, "lap": [90, 91, 92]}


def test_text_cells_in_a_workbook_are_not_judged_by_its_numbers():
    data = workbook(Data=[["price", "sold"], [8.4, "1.566"], [3.125, 819], [8.7, "1.764"]])
    (question,) = read_table(data).receipt.questions
    frame = read_table(data, question.answers[1].options).frame
    assert frame.to_dict("list") == {"price": [8.4, 3.125, 8.7], "sold": [1566, 819, 1764]}


def test_hidden_rows_and_uncomputed_formulas_are_mentioned():
    def hide(sheet):
        sheet.row_dimensions[3].hidden = True

    table = read_table(workbook(hide, Data=[*TABLE, [9, "=A8*2"]]))
    assert "read too: line 3" in said(table)
    assert "B8" in said(table)


def test_unused_sheet_refuses_nothing(monkeypatch):
    monkeypatch.setattr(limits, "WORKBOOK_CELLS", 100)
    assert len(read_table(workbook(Data=TABLE, Archive=TABLE * 20)).frame) == 6


FRAME = pd.DataFrame(
    {
        "x": [1.125, 2.375, None, 9.75],
        "town": ["Lyon", "NA", "Graz", "Lyon"],
        "day": pd.to_datetime(["2024-01-02", "2024-02-01", "2024-03-04", "2024-04-03"]),
    }
)


def zipped(**files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


@pytest.mark.parametrize(
    "save",
    [
        lambda path: FRAME.to_csv(path, index=False, compression="gzip"),
        lambda path: path.write_bytes(zipped(table=FRAME.to_csv(index=False), README="Hello")),
        lambda path: FRAME.to_parquet(path),
        lambda path: FRAME.to_stata(path, write_index=False),
        lambda path: FRAME.to_stata(path, write_index=False, version=118),
        lambda path: pyreadstat.write_sav(FRAME, path),
    ],
)
def test_other_formats(tmp_path, save):
    save(path := tmp_path / "table")
    for data in (path, path.read_bytes()):
        table = read_table(data)
        assert table.frame["x"].dropna().tolist() == [1.125, 2.375, 9.75]
        assert table.frame[["town", "day"]].to_dict("list") == FRAME.iloc[:, 1:].to_dict("list")
        assert table.cells().shape == (4, 3)
    with pytest.raises(InputError, match="damaged"):
        read_table(path.read_bytes()[:-40][:400])


def test_archive_must_hold_one_table():
    assert len(read_table(zipped(book=workbook(Data=TABLE))).frame) == 6
    with pytest.raises(InputError, match='"a" and "b"'):
        read_table(zipped(a="x\n1", b="y\n2"))


def test_typed_columns():
    frame = pd.DataFrame(
        {
            0: pd.array([1, None, 3], "Int64"),
            ("a", "b"): [True, False, True],
            "grade": pd.Categorical([1, 2, None]),
            "text": ["1,5", "2,25", None],
            "when": pd.date_range("1970-01-02", periods=3, tz="Etc/GMT-12"),
            "lap": pd.to_timedelta([1, 2, 3], "min"),
            "nothing": None,
            "exact": [Decimal("1.250"), Decimal("2.125"), None],
            "other": [b"\xff", [1, 2], None],
        },
        index=list("zzy"),
    )
    table = table_from_frame(frame)
    assert table.frame.index.tolist() == [1, 2, 3]
    assert table.frame["0"].dropna().tolist() == [1, 3]
    assert table.frame["a b"].tolist() == ["True", "False", "True"]
    assert (table.kinds["grade"], table.frame["grade"].count()) == (Kind.LABEL, 2)
    assert table.frame["text"].dropna().tolist() == [1.5, 2.25]
    assert table.numbers("when").tolist() == [0.5, 1.5, 2.5]
    assert (table.frame["exact"].dropna().tolist(), table.receipt.questions) == ([1.25, 2.125], ())
    assert table.numbers("lap").tolist() == [60, 120, 180]


def test_frame_keeps_every_row_and_is_left_as_it_was():
    frame = pd.DataFrame({"x": [1.25, 2.5, 7.75, 11.5], "y": [10.0, 25.0, 99.0, 134.0]})
    assert len(table_from_frame(frame, ReadOptions(missing=("99",))).frame) == 4
    assert frame["y"].tolist() == [10, 25, 99, 134]


@pytest.mark.parametrize("save", [pd.DataFrame.to_parquet, lambda f, p: f.to_csv(p, index=False)])
def test_only_the_wanted_columns_of_a_large_file_are_read(tmp_path, monkeypatch, save):
    save(FRAME, path := tmp_path / "table")
    monkeypatch.setattr(limits, "WHOLE_FILE_BYTES", 10)
    monkeypatch.setattr(limits, "UPLOAD_BYTES", 50)
    table = read_table(path, wanted=["X", "day"])
    assert (list(table.kinds), list(table.cells())) == (["x", "day"], list(FRAME))
    assert list(read_table(path, wanted=["1", "day"]).kinds) == list(FRAME)


def test_spss_labels_for_all_values_or_for_one(tmp_path):
    frame = pd.DataFrame({"pay": [1.125, 2.5, 99, 4.25, 7], "sex": [1.0, 2, 1, 2, 2]})
    labels = {"pay": {99: "refused"}, "sex": {1: "m", 2: "f"}}
    pyreadstat.write_sav(frame, tmp_path / "a.sav", variable_value_labels=labels)
    read = read_table(tmp_path / "a.sav").frame
    assert (read["pay"].dropna().tolist(), "".join(read["sex"])) == ([1.125, 2.5, 4.25, 7], "mfmff")
