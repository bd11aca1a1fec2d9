"""Where the table is: every way of saving the same rows gives the same table."""

import numpy as np
import pytest

from mlr_app.errors import InputError
from mlr_app.phrases import name_lines
from mlr_app.reading import Kind, ReadOptions, read_table

ROWS = [
    ("north", 4, 5.02, 33.08),
    ("south", 7, 4.45, 31.43),
    ("east", 6, 7.59, 44.48),
    ("north", 8, 7.01, 46.7),
    ("west", 0, -0.42, 8.8),
    ("east", 1, 1.22, 15.52),
]
HEADER = "shop,a,b,y\n"
BODY = "".join(",".join(map(str, row)) + "\n" for row in ROWS)
CLEAN = HEADER + BODY


def read(text, **options):
    return read_table(text.encode(), ReadOptions(**options))


def rows_of(table):
    return list(table.frame.itertuples(index=False, name=None))


def said(table):
    return " ".join(note.text for note in table.receipt.notes)


def each_line(change, text=CLEAN):
    return "".join(change(line) + "\n" for line in text.splitlines())


SAVED_AS = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", " "),
    "spaces and decimal commas": CLEAN.replace(",", " ").replace(".", ","),
    "aligned": each_line(lambda line: "".join(cell.rjust(9) for cell in line.split(","))),
    "markdown": each_line(
        lambda line: f"| {line.replace(',', ' | ')} |", HEADER + "---,--:,--:,--:\n" + BODY
    ),
    "full-width commas": CLEAN.replace(",", "，"),
    "aligned with tabs": CLEAN.replace(",", "\t").replace("st\t", "st\t\t"),
    "long comment": "# made by a logger, version 2\n" * 300 + CLEAN,
    "thousands in the units": HEADER + ",(kg),(cm),($000)\n" + BODY,
    "code fence": "```csv\n" + CLEAN + "```\n",
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "doubled line ends": CLEAN.replace("\n", "\r\r\n"),
    "mixed line ends": CLEAN.replace("\n", "\r", 2),
    "no final line end": CLEAN.rstrip(),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "quoted": each_line(lambda line: '"' + line.replace(",", '","') + '"'),
    "quoted and spaced": each_line(lambda line: '"' + line.replace(",", '", "') + '"'),
    "whole lines quoted": each_line(lambda line: f'"{line}"'),
    "trailing commas": each_line(lambda line: line + ",,"),
    "trailing commas in the data": HEADER + each_line(lambda line: line + ",", BODY),
    "trailing comma in the header": "shop,a,b,y,\n" + BODY,
    "one trailing comma": CLEAN.replace("46.7", "46.7,"),
    "empty columns": each_line(lambda line: "," + line.replace(",", ",,", 1)),
    "empty rows": "\n,,,\n" + CLEAN.replace("west", "\n  \n,,,\nwest") + ",,,\n\n",
    "title": "Sales, by shop\n\n" + CLEAN,
    "padded title": "Sales in 2024,,,\n" + CLEAN,
    "title as wide as the table": "Sales, costs, staff, and more\n" + CLEAN,
    "details": "Exported,2024-05-01,,\nRows,6,,\nAuthor,Ann,,\n" + CLEAN,
    "title that ends in a year": "Sales, costs, staff, 2024\n" + CLEAN,
    "details as wide as the table": "Shop,North,2024,5\n\n" + CLEAN,
    "small table of details": "lat,lon,height,zone\n52.1,13.4,38,0\n\n" + CLEAN,
    "wider table of details": "lat,lon,height,offset,zone\n52.1,13.4,38,0,GMT\n\n" + CLEAN,
    "many details": "".join(f"Setting {i},{i}\n" for i in range(12)) + "\n" + CLEAN,
    "stray quote in the title": 'Sales of 5" nails\n' + CLEAN,
    "comments": "# a, b, c, d\n" + CLEAN.replace("west", "# checked\nwest"),
    "commented header": "# " + CLEAN.replace(",", " "),
    "group headings": "Place,Inputs,,Output\n" + CLEAN,
    "units": HEADER + ",kg,m2,%\n" + BODY,
    "dashes for units": HEADER + "-,-,-,-\n" + BODY,
    "units after a blank line": HEADER + "\nname,kg,m2,%\n" + BODY,
    "units of one column": HEADER + ",,,EUR\n" + BODY,
    "footnotes": CLEAN + "\nSource: a survey, by post, in May, twice\n* estimated,,,\nEnd\n",
    "total": CLEAN + "Total,26,24.87,180.01\n",
    "total in another language": CLEAN + "Yhteensä,26,24.87,180.01\n",
    "total without a label": CLEAN + ",26,24.87,180.01\n",
    "total of one column": CLEAN + "\nGrand total:,,,180.01\n",
    "two-line title": "Sales by shop\nin May\n" + CLEAN,
    "summary block": CLEAN + "Max,8,7.59,46.7\nMean,4.33,4.15,30\nSD,3.27,3.17,15.2\nN,6,6,6\n",
    "subtotals above": HEADER
    + "Alle,26,24.87,180.01\nA,17,17.06,108.99\n"
    + BODY.replace("north,8", "B,9,7.81,71.02\nnorth,8"),
    "total and average": CLEAN + "Total,26,24.87,180.01\nAverage,4.33,4.15,30\n",
    "average without a label": CLEAN + "\n,4.33,4.145,30.002\n",
    "total first": HEADER + "Total,26,24.87,180.01\n" + BODY,
    "subtotals": CLEAN.replace("north,8", "Subtotal,17,17.06,108.99\nnorth,8")
    + "Subtotal,9,7.81,71.02\nTotal,26,24.87,180.01\n",
    "header repeated": CLEAN.replace("west", HEADER + "west"),
    "second table": CLEAN + "\nTargets,,,\nshop,p,q,r\nnorth,1,2,3\nsouth,4,5,6\n",
}


@pytest.mark.parametrize("how", SAVED_AS)
def test_same_table_however_it_is_saved(how):
    table = read(SAVED_AS[how])
    assert list(table.kinds) == ["shop", "a", "b", "y"]
    assert rows_of(table) == ROWS
    assert not table.receipt.questions


@pytest.mark.parametrize("how", SAVED_AS)
def test_receipt_options_give_the_same_table(how):
    data = SAVED_AS[how].encode()
    table = read_table(data)
    assert read_table(data, table.receipt.options).frame.equals(table.frame)


def test_clean_file_needs_no_notes():
    receipt = read(CLEAN).receipt
    assert (receipt.notes, receipt.skipped) == ((), ())
    assert receipt.description == (
        "Text in utf-8, separated by commas.",
        "The header is on line 1.",
        "6 rows and 4 columns were read.",
    )


def test_rows_keep_their_lines():
    table = read(
        'Title\n\nname,"long\nname"\n"a\r\nb",1\n\nc,2\nd,3,4\ne,7\nTotal,10\n', skip_lines=(11,)
    )
    assert list(table.kinds) == ["name", "long name"]
    assert table.frame.index.tolist() == [5, 8, 10]
    skipped = [run.first_line for run in table.receipt.skipped]
    assert skipped == [1, 2, 7, 9, 11]
    assert "line 11 (a totals row)" in said(table)


@pytest.mark.parametrize(
    "first",
    ["4,5.5,9", "1,2,3", "?,5.5,9", ",5.5,9", "oops,5.5,9", "2000,2010,7", "NA,NA,NA"],
)
def test_first_row_of_a_headerless_file_is_data(first):
    table = read(first + "\n3,4.5,7\n8,1.5,2\n5,2.5,6\n")
    assert list(table.kinds) == ["column 1", "column 2", "column 3"]
    assert table.frame.index.tolist() == [1, 2, 3, 4]


def test_headerless_files_with_labels_or_years():
    assert rows_of(read(BODY)) == ROWS
    assert rows_of(read("Rows,6,,\n\n" + BODY)) == ROWS
    assert len(read("west,,,9.5\n" + BODY).frame) == 7
    assert len(read("a,1\nb,2\nc,4\n").frame) == 3
    assert len(read("1990,1995,7\n1992,1999,3\n1985,2001,4\n").frame) == 3
    assert len(read("Ann,1990,1991\nBob,1980,1987\nCy,1975,1990\n").frame) == 3


@pytest.mark.parametrize(
    "header",
    [
        "2018,2019,2020",
        "size,2019,2020",
        "2020,2010,2000",
        "10m,20m,40m",
        "2024-01-01,2024-02-01,2024-03-01",
        "size,5,cost",
    ],
)
def test_header_of_numbers(header):
    table = read(header + "\n3.5,4.5,7.1\n8.5,1.5,2.2\n5.5,2.5,6.3\n")
    assert list(table.kinds) == header.split(",")
    assert len(table.frame) == 3


def test_header_of_years_over_values_that_look_like_years():
    table = read("Sales\nshop,2019,2020,2021\nA,1950,2010,1890\nB,2040,1830,1999\n")
    assert list(table.kinds) == ["shop", "2019", "2020", "2021"]


def test_years_under_group_headings():
    table = read("Land,People,,Income,\n,2019,2020,2019,2020\nA,1.5,1.6,30,31\nB,2.5,2.6,40,45\n")
    assert table.frame.index.tolist() == [3, 4]
    assert list(table.kinds)[1:3] == ["2019", "2020"]


def test_gaps_in_aligned_columns_are_refused():
    with pytest.raises(InputError, match="Write NA in the gaps"):
        read("a  b  y\n1     3\n4     6\n7  8  9\n1     2\n")


def test_details_above_two_columns():
    table = read("Author,Ann\nRows,3\n\nname,score\nBo,1\nCy,2\nDi,4\n")
    assert rows_of(table) == [("Bo", 1), ("Cy", 2), ("Di", 4)]


def test_row_names_from_r():
    table = read('"a" "y"\n"Mazda RX4" 1 2.5\n"Fiat 128" 3 4.5\n"Valiant" 5 6.5\n')
    assert list(table.kinds) == ["column 1", "a", "y"]
    assert rows_of(table)[0] == ("Mazda RX4", 1, 2.5)


def test_aligned_columns_with_spaces_in_names():
    table = read("Home town    Floor area  Rent\nNew York     50   2.5\nRome         70   1.5\n")
    assert list(table.kinds) == ["Home town", "Floor area", "Rent"]


def test_single_column():
    assert read("y\n1.5\n2\n\n4\n").numbers("y").tolist() == [1.5, 2, 4]


def test_blank_and_repeated_names():
    table = read(", a ,a,A,column 1\n1,2,3,4,5\n6,7,8,9,1\n")
    assert list(table.kinds) == ["column 1 (1)", "a", "a (3)", "A", "column 1"]
    assert 'repeats the name "a"' in said(table)


@pytest.mark.parametrize(
    "last",
    ["Total,5,6.1,30.2", "Average,5,6.1,30.2", "west,26,3.3,20.5", "west,?,?,?", "west,2,oops,9"],
)
def test_real_last_row_is_kept(last):
    assert len(read(CLEAN + last).frame) == 7


def test_centre_point_is_no_average():
    assert len(read("x,y\n1,2\n3,6\n1,2\n3,6\n2,4\n").frame) == 5


def test_recurring_label_is_no_summary():
    table = read("grade,y\nPoor,1\nAverage,2\nGood,3\nAverage,2\n")
    assert len(table.frame) == 4


@pytest.mark.parametrize("row", ["east,6,44.48", "east,6,7,59,44.48", "6,7.59,44.48"])
@pytest.mark.parametrize("ending", ["", ","])
def test_short_or_long_row_shifts_nothing(row, ending):
    body = BODY.replace("east,6,7.59,44.48", row).replace("\n", ending + "\n")
    table = read(HEADER + body)
    assert rows_of(table) == ROWS[:2] + ROWS[3:]
    assert "line 4" in said(table)


def test_value_pushed_past_a_trailing_separator():
    table = read(HEADER + BODY.replace("\n", ",\n").replace("7.59,44.48,", "7,59,44.48"))
    assert rows_of(table) == ROWS[:2] + ROWS[3:]


@pytest.mark.parametrize("remarks", [1, 3])
def test_rows_may_leave_out_a_last_remark(remarks):
    rows = [f"{i},{i * i}" + ",checked" * (i < remarks) for i in range(5)]
    table = read("\n".join(["x,y,remark", *rows]))
    assert table.numbers("y").tolist() == [0, 1, 4, 9, 16]
    assert table.frame["remark"].count() == remarks


def test_options_override_the_guess():
    assert read("1,2\n3,4\n5,7\n", header_line=1).kinds == {"1": Kind.NUMBER, "2": Kind.NUMBER}
    assert list(read("a,b\nc,d\n1,2\n3,5\n", header_line=2).kinds) == ["c", "d"]
    assert list(read("a:b\n1:2\n3:5\n", separator=":").kinds) == ["a", "b"]
    assert np.array_equal(read("1,5\n2,5\n", separator=";").numbers("column 1"), [1.5, 2.5])
    late = read("note\n" * 500 + CLEAN, header_line=501)
    assert late.frame.index[0] == 502


def test_cells_are_the_text_of_the_rows():
    table = read('id,price\n007,"$1,200.50"\n\n008,n/a\n009,$3\nTotal,"$1,203.50"\n')
    assert table.cells().to_dict("index") == {
        2: {"id": "007", "price": "$1,200.50"},
        4: {"id": "008", "price": "n/a"},
        5: {"id": "009", "price": "$3"},
    }


def test_find():
    table = read("Price,price,Floor area,1\n1,2,3,4\n5,6,7,9\n")
    assert [table.find(name) for name in ["price", " floor AREA ", "1", "2"]] == [
        "price",
        "Floor area",
        "1",
        "price",
    ]
    with pytest.raises(InputError, match='could be "Price" and "price"'):
        table.find("PRICE")
    with pytest.raises(InputError, match='Close names: "Floor area"'):
        table.find("flor area")
    with pytest.raises(InputError, match='no column "5"'):
        table.find("5")


def test_name_lines():
    assert name_lines([7]) == "line 7"
    assert name_lines(np.array([7, 9])) == "line 7 and line 9"
    assert name_lines(range(1, 46)) == "line 1, line 2, line 3, line 4, line 5 and 40 more"


@pytest.mark.parametrize("first", ["0,1,2", "1,2,3", "10,20,30", "400,450,520"])
def test_steady_first_row_far_from_the_rest_is_asked_about(first):
    data = (first + "\n47,54,70\n48,50,75\n54,44,81\n").encode()
    (question,) = read_table(data).receipt.questions
    header, row = (read_table(data, answer.options) for answer in question.answers)
    assert question.column is None
    assert (list(header.kinds), len(row.frame)) == (first.split(","), 4)
    assert not header.receipt.questions + row.receipt.questions


@pytest.mark.parametrize("top", ["", "Preise, Mai 2024\n"])
@pytest.mark.parametrize("header", ["Region;Typ;Preis", "Region;Typ;Preis, EUR"])
@pytest.mark.parametrize("separator", ";\t|")
def test_structure_beats_content(top, header, separator):
    text = f"{top}{header}\nNord;Haus;10,34\nSüd;Hof;9,5\nOst;Haus;12,27\n"
    table = read(text.replace(";", separator))
    assert (table.frame.iloc[:, 2].tolist(), table.receipt.questions) == ([10.34, 9.5, 12.27], ())


def test_lists_in_cells_do_not_split():
    assert read("marks,age\n5;2;3,22\n1;2;1,42\n4;4;6,31\n").numbers("age")[0] == 22


def test_two_separators_that_fit_are_asked_about():
    data = b"5;2;3,22.5\n1;2;1,42.5\n4;4;6,31.5\n"
    (question,) = read_table(data).receipt.questions
    assert [read_table(data, a.options).frame.shape[1] for a in question.answers] == [3, 2]


def test_hash_in_a_name():
    table = read("# of rooms,price\n1,2\n3,5\n")
    assert list(table.kinds) == ["# of rooms", "price"]
    assert read("# x,y\n1,2\n3,5\n").find("x") == "# x"


def test_title_is_listed_whole():
    assert "Sales by shop / in May" in said(read(SAVED_AS["two-line title"]))


@pytest.mark.parametrize("row", ["west,<0.5,<2,<1", "west,lost,lost,lost", "west,NA,NA,NA"])
def test_rows_after_a_blank_line_stay(row):
    table = read(CLEAN + f"\n{row}\n" + BODY)
    assert len(table.frame.dropna()) == 12


@pytest.mark.parametrize(
    ("ending", "rows"),
    [("Total,25,22.5,170\n", [6, 7]), ("\nsite,p,q,r\n" + BODY, [6, 13])],
)
def test_rows_that_may_not_be_data_are_asked_about(ending, rows):
    data = (CLEAN + ending).encode()
    (question,) = read_table(data).receipt.questions
    tables = [read_table(data, answer.options) for answer in question.answers]
    assert (question.column, [len(table.frame) for table in tables]) == (None, rows)
    assert not any(table.receipt.questions for table in tables)


def test_sure_total_can_be_kept():
    assert len(read(SAVED_AS["total"], keep_lines=(8,)).frame) == 7


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("steps", [6, 9, 14])
def test_dilution_series_has_no_total(steps, order):
    doses = 100 / 2.0 ** np.arange(steps)[::order]
    table = read("dose,signal\n" + "".join(f"{x:.2f},{x * 0.0213:.3f}\n" for x in doses))
    assert (len(table.frame), table.receipt.questions) == (steps, ())


def test_exact_line_has_no_total():
    for rows in range(3, 9):
        table = read("x,y\n" + "".join(f"{125 * x},{x * 2.375}\n" for x in range(1, rows + 1)))
        assert (len(table.frame), table.receipt.questions) == (rows, ())


def test_subtotals_of_long_groups_and_their_totals():
    rng = np.random.default_rng(0)
    groups = [rng.uniform(1, 99, (rows, 2)).round(2) for rows in (3000, 5, 1, 700, 40, 2)]
    lines = []
    for half in (groups[:3], groups[3:]):
        lines += [row for group in half for row in (*group, group.sum(0))]
        lines.append(np.vstack(half).sum(0))
    lines.append(np.vstack(groups).sum(0))
    table = read("a,b\n" + "".join(f"{a:.2f},{b:.2f}\n" for a, b in lines))
    assert np.array_equal(table.frame, np.vstack(groups))
    assert not table.receipt.questions


@pytest.mark.parametrize(
    "small",
    [[[[782, 50]], [[1642, 64]]], [[[np.nan, 0]]], [[[0, 0], [0, 0], [9, 2], [5, 6]]]],
    ids=["b's grand total is a sum by chance", "a sum of nothing", "zeros that are data"],
)
def test_subtotals_of_very_small_groups(small):
    groups = [[[608, 60], [402, 52], [858, 60], [5573, 46]], *small, [[7211, 50], [3051, 54]]]
    lines = [row for group in groups for row in (*group, np.nansum(group, axis=0))]
    lines.append(np.nansum(np.vstack(groups), axis=0))
    table = read("a,b\n" + "".join(f"{a:.0f},{b:.0f}\n" for a, b in lines))
    assert np.array_equal(table.frame, np.vstack(groups), equal_nan=True)


def test_lines_are_counted_across_blocks():
    """The text is split in blocks, whose ends fall inside these cells."""
    note = '"' + "a line of a long remark\n" * 99 + '"'
    rows = [f"{i},{note}" if i % 50 else f"{i},a,b" for i in range(1, 3000)]
    table = read("\n".join(["x,remark", *rows]))
    x = table.numbers("x")
    assert (len(x), table.receipt.rows_lost) == (2940, 59)
    assert np.array_equal(table.frame.index, 2 + 100 * (x - 1) - 99 * (x // 50))


@pytest.mark.parametrize("cycle", [range(7), [1, 1, 2], [1, 2, 5, 8], [2, 3, 5, 5]])
def test_cycle_has_no_subtotals(cycle):
    table = read("name,y\n" + "".join(f"n{i},{y}\n" for i, y in enumerate([*cycle] * 70)))
    assert len(table.frame) == 70 * len(cycle) or table.receipt.questions


def test_total_of_one_column_beside_rates():
    rows = [f"{i % 7 + 20},{i % 5 + 1.5},{i % 11 + 60},{i * i % 37 + 0.25}" for i in range(20)]
    total = sum(i * i % 37 + 0.25 for i in range(20))
    assert len(read("\n".join(["a,b,c,y", *rows, f"24.9,3.1,61,{total}"])).frame) == 20


def test_a_title_and_a_note_of_two_words_do_not_make_tabs_spaces():
    rows = "".join(f"{n},5\t{n * n},25\n" for n in range(8))
    table = read(f"Sales, 2024\nx\ty\n{rows}\nSource: generated\n")
    assert list(table.frame) == ["x", "y"]
    assert rows_of(table) == [(n + 0.5, n * n + 0.25) for n in range(8)]


def test_zeros_under_zeros_among_subtotals_are_a_question():
    rows = "3.5,41 7.25,12 1.5,9 12.25,62 0,0 0,0 9.75,23 9.75,23 4.5,17 6.25,31 10.75,48"
    data = "\n".join(["x,y", *rows.split()]).encode()
    (question,) = read_table(data).receipt.questions
    kept = {tuple(read_table(data, each.options).frame.index) for each in question.answers}
    assert kept == {(2, 3, 4, 6, 7, 8, 10, 11), (2, 3, 4, 6, 8, 10, 11)}
