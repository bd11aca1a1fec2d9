"""What each column means."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from mlr_app.reading import Kind, ReadOptions, read_table

NAN = float("nan")


def file(cells, beside="1", separator=";"):
    rows = [f'"{cell}"{separator}{beside}' for cell in cells]
    return "\n".join([f"x{separator}y", *rows]).encode()


def read(cells, beside="1", separator=";", **options):
    return read_table(file(cells, beside, separator), ReadOptions(**options))


def said(table):
    return " ".join(note.text for note in table.receipt.notes)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["+1", ".5", "3.", "1E3", " 2 "], [1, 0.5, 3, 1000, 2]),
        (["1,5", "-2,25", "1,5E2"], [1.5, -2.25, 150]),
        (["1,234.5", "1,200", "7"], [1234.5, 1200, 7]),
        (["1.234,5", "1.200", "7"], [1234.5, 1200, 7]),
        (["1.234.567", "1.200"], [1234567, 1200]),
        (["1 234,5", "2\xa0000", "3\u202f000"], [1234.5, 2000, 3000]),
        (["1'234.5", "12,34,567"], [1234.5, 1234567]),
        (["0.125", "1.200"], [0.125, 1.2]),
        (["1.5", "2,5", "3.5"], [1.5, 2.5, 3.5]),
        (["$1,200.50 ", "-$3", "$-4", "($5)", "6"], [1200.5, -3, -4, -5, 6]),
        (["1,5 €", "2 €", "3"], [1.5, 2, 3]),
        (["USD 5", "USD 6"], [5, 6]),
        (["58%", "2.5 %", "-1%"], [58, 2.5, -1]),
        (["0", "0", "0", "5%"], [0, 0, 0, 5]),
        (["\u200b3.5", "\u202a4\u202c"], [3.5, 4]),
        (["5 kg", "6kg", "7.5 Kg"], [5, 6, 7.5]),
        (["50 m²", "60 m²"], [50, 60]),
        (["20.5 °C", "−3 °C"], [20.5, -3]),
        (["50 km/h", "60 km/h"], [50, 60]),
        (["1 year", "2 years"], [1, 2]),
        (["１２．５", "３"], [12.5, 3]),
        (["−1", "(2.5)", "3-"], [-1, -2.5, -3]),
        (["1", "?", "NA", "#N/A", "", "-", "null", "2"], [1, NAN, NAN, NAN, NAN, NAN, NAN, 2]),
        (["1", "inf", "1e999", "2", "nan", "3"], [1, NAN, NAN, 2, NAN, 3]),
        (["1", "10²", "3"], [1, NAN, 3]),
        (["5", "07", "130"], [5, 7, 130]),
        (["01", "02", "12"], [1, 2, 12]),
        (["045", "090", "270"], [45, 90, 270]),
        (["$250,000", "$99,500"], [250_000, 99_500]),
        ([" $   12.50 ", " $ -   ", " $ (3.00)"], [12.5, 0, -3]),
        (["20240315", "20241315"], [20240315, 20241315]),
    ],
)
def test_spellings_of_numbers(cells, values):
    table = read(cells)
    assert_array_equal(table.numbers("x"), values)
    assert not table.receipt.questions


@pytest.mark.parametrize("dress", [str, "${}".format, lambda text: text.replace(".", ",")])
def test_numbers_are_correctly_rounded(dress):
    rng = np.random.default_rng(1)
    texts = [
        f"{rng.integers(10**6)}.{rng.integers(10**18)}e{rng.integers(-30, 30)}" for _ in range(2000)
    ]
    texts += ["9007199254740993.0", "2.2250738585072011e-308"]
    assert read(map(dress, texts)).numbers("x").tolist() == list(map(float, texts))


def test_stray_words_are_missing_and_named():
    table = read([*range(20), "about 5", "broken", *range(20)])
    assert np.isnan(table.numbers("x")).sum() == 2
    assert '"about 5", "broken"' in said(table)
    assert "line 22 and line 23" in said(table)


def test_types_come_from_all_rows():
    assert read([*range(300), *(f"w{i}" for i in range(900))]).kinds["x"] is Kind.LABEL
    assert read([""] * 5000 + ["2.5"]).numbers("x")[-1] == 2.5
    assert read([""] * 5000 + ["word"]).kinds["x"] is Kind.LABEL
    assert read(["1.200"] * 5000 + ["1.234,5"]).numbers("x")[0] == 1200


@pytest.mark.parametrize(
    "cells",
    [
        ["5 kg", "300 g", "2 kg", "700 g"],
        ["$5", "€6", "$7", "€8"],
        ["02134", "10001", "94110"],
        ["0", "1", "2", "3+"] * 10,
        ["1st", "2nd", "3rd"],
        ["10-20", "20-30"],
        ["10:30", "11:45"],
        ["A1", "B2"],
        ["Jan-01", "Jan-02", "Jan-03"],
    ],
)
def test_labels_that_resemble_numbers(cells):
    assert read(cells).frame["x"].tolist() == cells


@pytest.mark.parametrize("odd", ["300 g", "5k", "0.5"])
def test_odd_unit_is_never_stripped(odd):
    table = read([*(f"{i} kg" for i in range(1, 30)), odd])
    assert np.isnan(table.numbers("x")[-1])
    assert "line 31" in said(table)


def test_kinds_can_be_set():
    assert read(["01", "02"], kinds=(("X", Kind.NUMBER),)).numbers("x").tolist() == [1, 2]
    assert read(["1.50", "2"], kinds=(("1", Kind.LABEL),)).frame["x"].tolist() == ["1.50", "2"]
    assert read(["20240131", "x"], kinds=(("x", Kind.DATE),)).numbers("x")[0] == 19753


def test_words_for_missing_among_labels():
    assert read(["NA", "None", "EU", ""]).frame["x"].cat.categories.tolist() == ["EU", "NA", "None"]
    table = read_table(b"x,y\nNA,1\nNone,NA\nEU,3\n#N/A,4\n")
    assert table.frame["x"].cat.categories.tolist() == ["EU", "None"]


def test_similar_labels_are_pointed_out_and_merged():
    cells = ["New York", "new york", "New  York", " New York", "Café", "Cafe\u0301"]
    assert read(cells).receipt.similar_labels == {"x": (("New York", "New  York", "new york"),)}
    merged = read(cells, merge_labels=("x",))
    assert merged.frame["x"].tolist() == ["New York"] * 4 + ["Café"] * 2
    assert merged.receipt.similar_labels == {}


def test_column_of_ids():
    ids = [f"u{i * 7919 % 25_000}" for i in range(30_000)]
    column = read(ids).frame["x"]
    assert column.tolist() == ids
    assert column.cat.categories.tolist() == sorted(set(ids))


@pytest.mark.parametrize(
    ("cell", "moment"),
    [
        *(
            (cell, "2024-03-15")
            for cell in [
                *("2024-03-15", "2024/3/15", "15/03/2024", "3/15/2024", "15.03.24", "15-Mar-24"),
                *("15 March 2024", "March 15th, 2024", "Fri, 15 Mar 2024", "2024年3月15日"),
                *("15MAR2024", "2024. 3. 15."),
            ]
        ),
        ("2024-03", "2024-03-01"),
        *((cell, "2024-03-01") for cell in ["Mar 2024", "2024 Mar", "2024M03", "2024年3月"]),
        ("2024-03-15T18:00:00.250", "2024-03-15 18:00:00.25"),
        ("3/15/2024 6:00 PM", "2024-03-15 18:00"),
        ("2024-03-15T18:00:00Z", "2024-03-15 18:00"),
        ("2024-03-15 23:30:00+05:30", "2024-03-15 18:00"),
    ],
)
def test_spellings_of_dates(cell, moment):
    table = read([cell, "NA", cell])
    days = (pd.Timestamp(moment) - pd.Timestamp(0)) / pd.Timedelta(days=1)
    assert table.kinds["x"] is Kind.DATE
    assert_array_equal(table.numbers("x"), [days, NAN, days])


@pytest.mark.parametrize(
    ("spelling", "first", "step"),
    [
        ("%b-%y", "2019-11-01", "MS"),
        ("%m/%d/%Y", "2019-11-01", "MS"),
        ("%d/%m/%Y", "2019-11-01", "MS"),
        ("%Y%m%d", "2019-11-01", "9D"),
        ("%m/%d/%y", "1945-01-20", "1000D"),
        ("%d-%b-%y", "2020-01-20", "500D"),
    ],
)
def test_series_of_dates(spelling, first, step):
    dates = pd.date_range(first, periods=26, freq=step)
    data = file(dates.strftime(spelling))
    table = read_table(data)
    assert (table.frame["x"].tolist(), table.receipt.questions) == (dates.tolist(), ())
    assert read_table(data, table.receipt.options).frame.equals(table.frame)


def test_lone_month_is_read_when_a_date_is_expected():
    assert read(["Feb-20"], kinds=(("x", Kind.DATE),)).frame["x"].tolist() == [
        pd.Timestamp("2020-02")
    ]


def test_impossible_date_is_missing():
    table = read(["2023-02-27", "2023-02-28", "2023-02-30"])
    assert table.frame["x"].isna().tolist() == [False, False, True]
    assert "line 4" in said(table)


def answered(data, words):
    (question,) = read_table(data).receipt.questions
    assert all(word in question.text for word in words)
    tables = [read_table(data, answer.options) for answer in question.answers]
    assert not any(table.receipt.questions for table in tables)
    return [table.numbers(question.column)[0] for table in tables]


def test_doubtful_decimal_mark():
    assert answered(file(["1.200", "3.450", "7"]), ['"x"', "line 2", "1.2 or 1200"]) == [1.2, 1200]
    assert answered(file(["1,200", "950"]), ["1,200"]) == [1.2, 1200]
    assert answered(file(["1.200", "3.450", "4,5"], separator=","), ["1.200"]) == [1.2, 1200]


@pytest.mark.parametrize(
    ("cell", "beside", "separator", "value"),
    [
        ("1.200", "1", ",", 1.2),
        ("1,200", "1", ",", 1200),
        ("1.200", "2,5", ";", 1200),
        ("$1,200", "2,5", ";", 1.2),
        ("1.200", "0.125", ";", 1.2),
    ],
)
def test_the_file_settles_the_decimal_mark(cell, beside, separator, value):
    table = read([cell, cell], beside, separator)
    assert (table.numbers("x")[0], table.receipt.questions) == (value, ())


def test_doubtful_order_of_day_and_month():
    data = file(["01/02/1970", "03/04/1970"])
    assert answered(data, ["line 2", "1 February 1970", "2 January 1970"]) == [31, 1]
    assert read(["01/02/1970", "13/04/1970"]).numbers("x")[0] == 31
    table = read_table(b"x,z,y\n01/02/1970,04/13/1970,1\n03/04/1970,04/14/1970,2\n")
    assert (table.numbers("x")[0], table.receipt.questions) == (1, ())


@pytest.mark.parametrize("code", ["-200", "-999", "9999", "-99.9"])
def test_suspected_missing_code(code):
    data = file([code, 12, 15.5, 11, code, 19])
    assert_array_equal(answered(data, [code, "line 2"]), [NAN, float(code)])


@pytest.mark.parametrize(
    "cells",
    [
        [-200, -200, -150, 30, 400],
        [99, 99, 18, 45, 71],
        [999, 999, 199, 299, 499],
        [-1, -1, 50, 51, 52],
    ],
)
def test_ordinary_values_raise_no_question(cells):
    assert not read(cells).receipt.questions


def test_codes_side_by_side_are_asked_about_in_turn():
    data = file([1, 5, 3, 98, 99, 2, 98, 99])
    options = ReadOptions()
    for code in ("99", "98"):
        (question,) = read_table(data, options).receipt.questions
        options = question.answers[0].options
        assert options.missing[-1] == code
    assert np.nanmax(read_table(data, options).numbers("x")) == 5


def test_code_above_a_wide_range():
    assert_array_equal(answered(file([9999, 500, 3000, 9999, 1250]), ["9999"]), [NAN, 9999])


def test_answer_spares_columns_where_the_code_is_ordinary():
    data = b"rating,pulse,age\n1,99,18\n99,80,45\n3,120,99\n99,99,30\n5,72,41\n"
    rating, age = read_table(data).receipt.questions
    options = rating.answers[0].options
    table = read_table(data, options)
    assert options.missing == ("rating=99",)
    assert table.frame.count().tolist() == [3, 5, 5]
    assert [question.text for question in table.receipt.questions] == [age.text]
    assert read_table(data, table.receipt.questions[0].answers[1].options).receipt.questions == ()


def test_marker_for_one_column():
    data = b"a,b,c,d\n0,0,x,x\n1,2,y,y\n"
    table = read_table(data, ReadOptions(missing=("A=0", "d=x")))
    assert table.frame.count().tolist() == [1, 2, 2, 1]


def test_missing_markers():
    table = read(["-200,0", "-200", "1,5", "lost"], missing=("-200", "Lost"))
    assert_array_equal(table.numbers("x"), [NAN, NAN, 1.5, NAN])
    assert read(["a", "lost"], missing=("lost",)).frame["x"].count() == 1


def test_notes_stay_short():
    rows = (
        f"{i},{'?' * 500 + str(i) if i % 20 == 0 else i}" + ",1" * (i % 7 == 0)
        for i in range(20_000)
    )
    table = read_table("\n".join(["x,y", *rows]).encode())
    assert 0 < len(said(table)) < 1000
