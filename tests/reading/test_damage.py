"""Seeded damage: the outcome is a table that accounts for every line, or a refusal."""

import io
import random
from pathlib import Path

import numpy as np
import openpyxl
import pytest

from mlr_app.errors import InputError
from mlr_app.reading import ColumnFormat, Kind, read_new_rows, read_table

FILES = [
    b"x,y\n1,2\n3,4.5\n6,7\n8,9\n",
    b"100 4 9.3\n50  3 4.8\n100 4 8.9\n",
    b"Title;;\r\n\r\nday;a;b\r\n;kg;%\r\n01.02.2024;1,5;3\r\n13.02.2024;1.200;-999\r\nTotal;9;9\r\n",
    'shop,"pri\nce",é\n"a, b","$1,200",NA\nc,$3,5 kg\n"d\ne",$4,6 kg\n\nSource: us\n'.encode(),
    b'"a"\t"b"\n"r1"\t2020-01-01 10:00\t007\n"r2"\t2020-01-02\t1e308\n"r3"\t\t-1e308\n',
    b"y\n1\n2\n3\n",
]
SCRAPS = [
    *(bytes([byte]) for byte in b'\n\n\r,,;\t |"".-09e#%(\0\xff'),
    *(
        text.encode()
        for text in ["\n\n", "Total", "NA", "sep=;\n", "１", "٣", "²", "\xa0", "\ufeff"]
    ),
]
EXPECTED = [
    {"x": ColumnFormat(Kind.NUMBER)},
    {"a": ColumnFormat(Kind.DATE), "b": ColumnFormat(Kind.LABEL)},
]


def damage(data, rng):
    for _ in range(rng.randint(1, 6)):
        at = rng.randrange(len(data) + 1)
        scrap = rng.choice([rng.choice(SCRAPS), rng.choice(SCRAPS), b"", data[at // 2 : at]])
        data = data[:at] + scrap + data[at + rng.choice([0, 0, 1, 3, 20]) :]
    return data


def check(table, data):
    receipt, frame = table.receipt, table.frame
    assert frame.index.is_unique
    assert frame.index.is_monotonic_increasing
    assert list(frame) == list(table.kinds)
    assert table.cells().shape == frame.shape
    assert not any(np.isinf(table.numbers(n)).any() for n in frame if table.kinds[n] != "label")
    lines = [*frame.index, *filter(None, [receipt.options.header_line])]
    lines += [n for run in receipt.skipped for n in range(run.first_line, run.last_line + 1)]
    text = data.decode(receipt.options.encoding).encode()
    every_line = range(1, len(text.splitlines()) + 1)
    assert len(set(lines)) == len(lines)
    assert set(lines) <= set(every_line)
    if b'"' not in text:  # a quoted cell may run over further lines
        assert sorted(lines) == list(every_line)


@pytest.mark.parametrize("seed", range(6))
def test_damaged_text(seed):
    rng = random.Random(seed)
    tables = 0
    for _ in range(100):
        data = damage(FILES[seed % len(FILES)], rng)
        try:
            table = (
                read_table(data)
                if rng.random() < 0.7
                else read_new_rows(data, rng.choice(EXPECTED))
            )
        except InputError:
            continue
        check(table, data)
        tables += 1
    assert tables > 20


def test_damaged_workbook():
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in [["x", "y"], [1, 2], [3, 5]]:
        book.active.append(row)
    book.save(file)
    rng = random.Random(0)
    for _ in range(25):
        data = bytearray(file.getvalue())
        data[rng.randrange(4, len(data))] ^= 1 << rng.randrange(8)
        try:
            table = read_table(bytes(data))
        except InputError:
            continue
        assert table.numbers("y").tolist() == [2, 5]


def test_damaged_old_workbook():
    """This format has no checksums, so the damage reaches the parser."""
    whole = Path(__file__).with_name("squares.xls").read_bytes()
    rng = random.Random(0)
    outcomes = set()
    for _ in range(30):
        data = bytearray(whole)
        for at in rng.sample(range(8, 2000), 3):
            data[at] = rng.choice([0, 127, 255])
        try:
            outcomes.add(len(read_table(bytes(data)).frame))
        except InputError:
            outcomes.add("refused")
    assert outcomes >= {3, "refused"}
