"""Encodings, workbooks, and files that are refused."""

import datetime
import io
import zipfile
from pathlib import Path

import openpyxl
import pytest

from mlr_app import limits
from mlr_app.errors import InputError
from mlr_app.reading import Kind, ReadOptions, read_table

DIGITS = "".join(f"{i};{i * i}\n" for i in range(300))
TABLE = [["x", "y"], *([i, i * 1.125] for i in range(1, 7))]


@pytest.mark.parametrize(
    ("header", "encoding"),
    [
        *(("Größe;Preis €", e) for e in ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"]),
        ("Площадь квартиры;Стоимость", "cp1251"),
        ("房屋面积;每月租金", "gbk"),
        ("部屋の面積;家賃の合計", "shift_jis"),
    ],
)
def test_encodings(header, encoding):
    table = read_table(f"{header}\n{DIGITS}".encode(encoding))
    assert list(table.kinds) == header.split(";")
    assert len(table.frame) == 300


def test_encoding_is_judged_from_late_lines_too():
    table = read_table(("town,y\n" + "Bonn,1\n" * 20_000 + "Düsseldorf Süd,2\n").encode("cp1252"))
    assert table.frame["town"].iloc[-1] == "Düsseldorf Süd"


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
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
    with pytest.raises(InputError, match="17,179,869,184 cells"):
        read_table(with_last_cell_at(b'r="XFD1048576"'))
    with pytest.raises(InputError, match="too large"):
        read_table(with_last_cell_at(b"r='XFD1048576'"))


@pytest.mark.parametrize(
    ("limit", "data", "cause"),
    [
        ("FILE_BYTES", b"x,y\n" + b"1,2\n" * 30, "larger than the limit"),
        ("WORKBOOK_CELLS", b"x,y,z\n1,2,3" + b"\n" * 50, "empty lines"),
        ("UNPACKED_WORKBOOK_BYTES", workbook(Data=TABLE), "unpacks to"),
        ("COLUMNS", b",".join([b"1"] * 101), "101 columns"),
        ("COLUMNS", b",".join([b"1"] * 5000), "5,000 columns"),
    ],
    ids=["bytes", "cells", "unpacked", "columns", "many columns"],
)
def test_limits(monkeypatch, limit, data, cause):
    monkeypatch.setattr(limits, limit, 100)
    with pytest.raises(InputError, match=cause):
        read_table(data)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b" \n,,\n", "empty"),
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
