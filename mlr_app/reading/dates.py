"""Text to dates, in each order of day, month and year that the cells allow."""

import datetime
import re
from contextlib import suppress
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mlr_app.reading.spelling import DATE

Timestamps = NDArray[np.datetime64]
ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
CLOCKS = ("%H:%M:%S", "%H:%M", "%H:%M:%S.%f", "%I:%M%p", "%I:%M:%S%p", "%H%M", "%H%M%S")


class Dates(NamedTuple):
    readings: dict[str, Timestamps]  # by order, those that read the most; "" where none matters
    may_be_labels: bool = False
    utc_offsets: NDArray[np.timedelta64] | None = None  # the readings themselves are in UTC


def read_dates(cells: Any, are_dates: bool) -> Dates:
    """`are_dates` allows spellings, such as 202107, that could also be something else."""
    with suppress(pa.ArrowInvalid):
        cells[:20].cast(pa.timestamp("us"))  # failing takes long, so a few cells try first
        return Dates({"": cells.cast(pa.timestamp("us")).to_numpy()})
    if not pc.all(pc.string_is_ascii(cells), min_count=0).as_py():
        cells = pc.utf8_normalize(cells, "NFKC")
    parts = pc.extract_regex(pc.utf8_trim_whitespace(cells), DATE)
    days, day_of_row = _distinct(pc.struct_field(parts, "date"))
    times, time_of_row = _distinct(pc.struct_field(parts, "time"))
    zones, zone_of_row = _distinct(pc.struct_field(parts, "offset"))
    minutes = [60 * int(zone[:3]) + int(zone[0] + zone[-2:]) if zone else 0 for zone in zones]
    offsets = np.array(minutes, "m8[m]")[zone_of_row]
    since_midnight = _times_of_day(times)[time_of_row] - offsets

    fields = [re.findall(r"\d+|[a-z]{3}|q", day.lower()) for day in days]
    if not are_dates and _may_lack_years(fields):
        fields = [[]] * len(fields)
    calendars = {o: _calendar([_year_month_day(each, o) for each in fields]) for o in ORDERS}
    short = [day for day in days if re.fullmatch(r"\d\d?[-/.]\d\d?[-/.]\d\d", day)]
    # Years first are usual with dashes. With other marks, the dates must lie closer together so.
    walk = {order: _distance_walked(dates) for order, dates in calendars.items()}
    if not any("-" in day for day in short) and walk["ymd"] >= min(walk["dmy"], walk["mdy"]):
        del calendars["ymd"]
    read = {order: np.count_nonzero(~np.isnat(dates)) for order, dates in calendars.items()}
    best = {order: calendars[order] for order in read if read[order] == max(read.values())}
    if len(best) == len(calendars) and len({dates.tobytes() for dates in best.values()}) == 1:
        best = {"": best["dmy"]}
    # A few recurring cells such as 10-10-10 may be grades of fertiliser, or versions.
    recur = len(days) <= min(12, len(cells) / 3) and times == [""]
    readings = {order: dates[day_of_row] + since_midnight for order, dates in best.items()}
    may_be_labels = recur and any("/" not in day for day in short)
    return Dates(readings, may_be_labels, offsets if any(minutes) else None)


def is_monthly(dates: Timestamps) -> bool:
    """Over a year of months, each on its first day."""
    days = np.unique(dates[~np.isnat(dates)])
    return len(days) > 12 and bool(np.all(days == days.astype("M8[M]")))


def _distinct(texts: Any) -> tuple[list[str], NDArray[np.int32]]:
    encoded = pc.fill_null(texts, "").combine_chunks().dictionary_encode()
    return encoded.dictionary.to_pylist(), encoded.indices.to_numpy()


def _may_lack_years(fields: list[list[str]]) -> bool:
    """The 20 of Jan-20 may be a day, unless the month changes more often than it does."""
    pairs = [each for each in fields if each]
    if not all(len(each) == 2 and each[0] in MONTHS and int(each[1]) < 32 for each in pairs):
        return False
    months, numbers = (sum(a[k] != b[k] for a, b in pairwise(pairs)) for k in (0, 1))
    return months <= numbers


def _year_month_day(fields: list[str], order: str) -> tuple[int, int, int]:
    """The order counts only where the fields themselves leave it open."""
    numbers = [field for field in fields if field.isdigit()]
    if not numbers:
        return 0, 0, 0
    if len(fields) == 1:  # 2021, 202107 or 20210731
        return int(fields[0][:4]), int(fields[0][4:6] or 1), int(fields[0][6:] or 1)
    if len(numbers[0]) == 4 or (order == "ymd" and list(map(len, fields)) == [2, 2, 2]):
        year, rest = numbers[0], numbers[1:]
    elif order == "ymd" and len(numbers) == 3:
        return 0, 0, 0
    else:
        year, rest = numbers[-1], numbers[:-1][:: -1 if order == "dmy" else 1]
    named = [MONTHS.index(field) + 1 for field in fields if field in MONTHS]
    month, day, *_ = *named, *map(int, rest), 1, 1
    return int(year), 3 * month - 2 if "q" in fields else month, day


def _calendar(triples: list[tuple[int, int, int]]) -> Timestamps:
    # The century turns in the widest gap from 30 to 69, so that a run of years stays in one piece.
    edges = np.unique([29, 70, *(year for year, _, _ in triples if 30 <= year <= 69)])
    latest = edges[np.argmax(np.diff(edges))]

    def date(year: int, month: int, day: int) -> datetime.date | None:
        century = 0 if year > 99 else 2000 if year <= latest else 1900
        with suppress(ValueError):
            return datetime.date(century + year, month, day)
        return None

    return np.array([date(*triple) for triple in triples], "datetime64[us]")


def _distance_walked(dates: Timestamps) -> float:
    days = dates[~np.isnat(dates)].astype("M8[D]").astype(np.int64)
    return float(np.abs(np.diff(days)).sum()) if len(days) else np.inf


def _times_of_day(times: list[str]) -> NDArray[np.timedelta64]:
    texts = pd.Series([time.replace(" ", "") or "0:00" for time in times])
    moments = np.full(len(texts), np.datetime64("NaT", "us"))
    for spelling in CLOCKS:
        if (unread := np.isnat(moments)).any():
            moments[unread] = pd.to_datetime(texts[unread], format=spelling, errors="coerce")
    return moments - np.datetime64("1900-01-01")
