"""What each column means."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from mlr_app.errors import InputError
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
        (["SEK 5.50", "SEK 1,600.00"], [5.5, 1600]),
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
    assert '"about 5" and "broken"' in said(table)
    assert "line 22 and line 23" in said(table)


def test_types_come_from_all_rows():
    assert read([*range(300), *(f"w{i}" for i in range(900))]).kinds["x"] is Kind.LABEL
    assert read([""] * 5000 + ["2.5"]).numbers("x")[-1] == 2.5
    assert read([""] * 5000 + ["word"]).kinds["x"] is Kind.LABEL
    assert read(["1.200"] * 5000 + ["1.234,5"]).numbers("x")[0] == 1200


@pytest.mark.parametrize(
    "cells",
    [
        ["1Fam", "1Fam", "1Fam", "2fmCon", "Duplex"] * 9,
        [f"{row}{seat}" for row in range(1, 9) for seat in "ABCDEF"],
        ["02134", "10001", "94110"],
        ["1st", "2nd", "3rd"] * 5,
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


def test_words_for_missing_are_labels_until_the_offer_is_taken():
    data = b"x,y\nNA,1\nNone,NA\nEU,3\n#N/A,4\n,5\n"
    table = read_table(data)
    assert table.frame["x"].cat.categories.tolist() == ["EU", "NA", "None"]
    (offer,) = table.receipt.offers
    assert read_table(data, offer.answers[0].options).frame["x"].dropna().tolist() == ["EU"]


@pytest.mark.parametrize(
    ("usual", "slip"),
    [
        ("New York", "new york"),
        ("New York", "New-York"),
        ("St. Louis", "St Louis"),
        ("ABC", "ＡＢＣ"),
        ("M", "m"),
        ("Café", "Cafe\u0301"),
    ],
)
def test_slip_joins_the_usual_spelling(usual, slip):
    assert read([usual] * 5 + [slip] * 2 + ["z"]).frame["x"].tolist() == [usual] * 7 + ["z"]


@pytest.mark.parametrize(
    "cells",
    [
        ["AA"] * 9 + ["Aa"] * 2 + ["aa"],
        ["A"] * 9 + ["A-", "A+", "B"],
        ["C"] * 9 + ["C++", "C#", "R"],
        ["v1.5"] * 9 + ["v15", "w"],
    ],
)
def test_labels_that_differ_in_meaning_stay_apart(cells):
    assert read(cells).frame["x"].tolist() == cells


def test_frequent_spellings_are_merged_only_on_request():
    cells = ["New York"] * 4 + ["new york"] * 3 + ["Rome"]
    table = read(cells)
    assert table.frame["x"].tolist() == cells
    merged = read_table(file(cells), table.receipt.offers[0].answers[0].options)
    assert merged.frame["x"].tolist() == ["New York"] * 7 + ["Rome"]
    assert not merged.receipt.offers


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
        ("%y/%m/%d", "2019-11-01", "MS"),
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
    for table, answer in zip(tables, question.answers, strict=True):
        assert not table.receipt.questions
        assert [each.chosen for each in table.receipt.answered] == [answer.label]
        # The answer can be changed, and changed back.
        for other in table.receipt.answered[0].answers:
            assert read_table(data, other.options).receipt.answered[0].chosen == other.label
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


@pytest.mark.parametrize("code", ["-200", "-999", "9999", "-99.9", "888888", "7777"])
def test_suspected_missing_code(code):
    data = file([code, 12, 15.5, 11, code, 19])
    assert_array_equal(answered(data, [code, "line 2"]), [NAN, float(code)])


@pytest.mark.parametrize(
    "cells",
    [
        [-200, -200, -150, 30, 400],
        [99, 99, 18, 45, 71],
        [999, 999, 199, 299, 499],
        [-1, -1, 0, 0, 1, 1],
        [-2, -1, -1, 0, 0, 1, 1, 2],
        [1, 10, 100, 1000, 10_000] * 3,
        [-3, -3, *range(0, 30, 2)],
    ],
)
def test_ordinary_values_raise_no_question(cells):
    assert not read(cells).receipt.questions


def test_codes_side_by_side_are_asked_about_in_turn():
    data = file([1, 5, 3, 98, 99, 2, 98, 99])
    options = ReadOptions()
    for code in ("98", "99"):
        question = read_table(data, options).receipt.questions[0]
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


@pytest.mark.parametrize("code", [-1, -9, 32767, 123456])
def test_any_recurring_far_value_is_asked_about(code):
    assert_array_equal(answered(file([code, *range(20, 60, 3), code]), [str(code)]), [NAN, code])


def test_recurring_zero_among_years_is_asked_about():
    assert_array_equal(answered(file([0, *range(1950, 2020, 5), 0]), ["far"]), [NAN, 0])


@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize("odd", ["0,000", "0,500", "1,5", "12.5", "84.000"])
def test_one_odd_cell_never_rescales_a_column(odd, separator):
    table = read([*(f"{km},000 km" for km in range(10, 40)), f"{odd} km"], separator=separator)
    assert table.receipt.questions or table.numbers("x")[0] == 10_000


@pytest.mark.parametrize(
    "others", [["1", "2", "1,2", "3,1"] * 2, ["10,12", "3,10"] * 4, ["7"] * 7 + ["2,5"]]
)
def test_doubtful_column_is_no_evidence_about_another(others):
    rows = [f"{other}\t1.{800 + 7 * i + 1}" for i, other in enumerate(others)]
    questions = read_table("\n".join(["other\theight", *rows]).encode()).receipt.questions
    assert "height" in [question.column for question in questions]


def test_thousands_points_between_commas_are_asked_about():
    assert answered(file(["2.499", "828", "1.423", "950"], separator=","), []) == [2.499, 2499]


@pytest.mark.parametrize(
    "odd",
    [
        ["<5.5"] * 3,
        ["125 b", "130 b"],
        ["trace"] * 40,
        ["5 kg"] * 4,
        ["~7", "8*"],
        [f"ca. {x}" for x in range(50)],
        ["none"] * 9,
        ["3+"] * 9,
    ],
)
def test_many_unreadable_cells_raise_a_question(odd):
    data = file([*range(10, 40), *odd])
    table = read_table(data)
    (question,) = table.receipt.questions
    assert (table.kinds["x"], question.column) == (Kind.NUMBER, "x")
    assert odd[0] in question.text
    numbers, labels = (read_table(data, answer.options) for answer in question.answers)
    assert (numbers.frame["x"].count(), labels.kinds["x"]) == (30, Kind.LABEL)
    assert not numbers.receipt.questions + labels.receipt.questions
    assert labels.receipt.answered[0].chosen == "Use labels"


@pytest.mark.parametrize("cells", [["5 kg", "300 g", "2 kg", "700 g"], ["$5", "€6", "$7", "€8"]])
def test_mixed_units_raise_a_question(cells):
    assert [question.column for question in read(cells).receipt.questions] == ["x"]


def test_thousands_and_millions():
    table = read(["$850K", "$1.014M", "$2bn", "$900"], separator=",")
    assert table.numbers("x").tolist() == [850_000, 1_014_000, 2e9, 900]
    assert read(["850K", "1.2M", "30"]).numbers("x").tolist() == [850_000, 1_200_000, 30]
    assert read(["300K", "310K"]).numbers("x").tolist() == [300, 310]


@pytest.mark.parametrize(
    ("cell", "moment"),
    [
        *((q, "2015-04-01") for q in ["2015Q2", "2015-Q2", "2015 q2", "Q2 2015", "2Q2015"]),
        ("20141013T000000", "2014-10-13"),
        ("20141013T153000Z", "2014-10-13 15:30"),
    ],
)
def test_quarters_and_compact_timestamps(cell, moment):
    assert read([cell, cell]).frame["x"].tolist() == [pd.Timestamp(moment)] * 2


def test_digits_as_dates_on_request():
    as_date = {"kinds": (("x", Kind.DATE),)}
    assert read(["202107", "202108"]).kinds["x"] is Kind.NUMBER
    assert read(["202107", "202108"], **as_date).frame["x"].iloc[0] == pd.Timestamp("2021-07")
    assert read(["1970", "1971"], **as_date).numbers("x").tolist() == [0, 365]


@pytest.mark.parametrize("kind", [Kind.NUMBER, Kind.DATE])
def test_type_that_cannot_be_applied_names_a_cell(kind):
    with pytest.raises(InputError, match='"soon" on line 3'):
        read(["", "soon", "later"], kinds=(("x", kind),))


@pytest.mark.parametrize("mark", "-/.")
def test_year_first_or_last(mark):
    data = file([f"23{mark}03{mark}{day:02}" for day in range(1, 20)])
    days = answered(data, ["23 March 2001", "1 March 2023"])
    assert pd.to_datetime(days, unit="D").strftime("%F").tolist() == ["2001-03-23", "2023-03-01"]


def test_recurring_cells_like_dates_may_be_labels():
    data = file(["10-10-10", "5-10-10", "20-10-10"] * 5)
    (question,) = read_table(data).receipt.questions
    tables = [read_table(data, answer.options) for answer in question.answers]
    assert [table.kinds["x"] for table in tables] == [Kind.LABEL, Kind.DATE]


@pytest.mark.parametrize("codes", [[888888, 999999], [-7, -8, -9], [1e30]])
def test_each_of_several_codes_is_asked_about(codes):
    table = read([*range(20, 60, 3), *codes, *range(21, 60, 5), *codes])
    assert (len(table.receipt.questions), table.receipt.skipped) == (len(codes), ())
