"""Text to dates, in both orders of day and month. pandas does the parsing."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mlr_app.reading.spelling import DATE

Moments = NDArray[np.datetime64]
PLAIN_FORMATS = [
    *("%Y %m %d", "%d %b %Y", "%b %d %Y"),
    *("%Y %m", "%YM%m", "%Y %b", "%b %Y", "%m %Y", "%Y%m%d"),
]
DAY_FIRST, MONTH_FIRST = ["%d %m %Y"], ["%m %d %Y"]
SHORT_YEAR = r"^((?:\d\d?|[A-Za-z]{3}) (?:\w{1,3} )?)(\d\d)$"
TIME_FORMATS = [
    clock + zone
    for zone in ("", "%z")
    for clock in ("%H:%M:%S", "%H:%M", "%H:%M:%S.%f", "%I:%M%p", "%I:%M:%S%p")
]


@dataclass(frozen=True)
class Dates:
    day_first: Moments
    month_first: Moments

    @cached_property
    def unread(self) -> NDArray[np.bool_]:
        return np.asarray(np.isnat(self.day_first) & np.isnat(self.month_first))

    @cached_property
    def orders(self) -> set[bool]:
        """The values of "day first" that some cell proves, by having a day over 12."""
        no_day_first, no_month_first = np.isnat(self.day_first), np.isnat(self.month_first)
        proofs = {True: no_month_first & ~no_day_first, False: no_day_first & ~no_month_first}
        return {order for order, proof in proofs.items() if proof.any()}

    @cached_property
    def monthly_orders(self) -> set[bool]:
        """The values of "day first" that give over a year of months, each on its first day."""
        readings = {True: self.day_first, False: self.month_first}
        rows = self.doubtful
        days = {order: np.unique(moments[rows]) for order, moments in readings.items()}
        return {o for o, d in days.items() if len(d) > 11 and np.all(d == d.astype("M8[M]"))}

    @cached_property
    def doubtful(self) -> NDArray[np.intp]:
        both = ~np.isnat(self.day_first) & ~np.isnat(self.month_first)
        return np.flatnonzero(both & (self.day_first != self.month_first))


def read_dates(cells: Any, are_dates: bool) -> Dates:
    try:
        iso = pc.if_else(pc.equal(cells, ""), None, cells).cast(pa.timestamp("us")).to_numpy()
    except pa.ArrowInvalid:
        pass
    else:
        return Dates(iso, iso)
    parts = pc.extract_regex(pc.utf8_trim_whitespace(pc.utf8_normalize(cells, "NFKC")), DATE)
    days, day_of_row = _distinct(pc.struct_field(parts, "date"))
    # Only the words remain, with months cut to three letters: "3rd March, 2020" is "3 Mar 2020".
    days = days.str.replace(r"(\d)(?:st|nd|rd|th)", r"\1", regex=True)
    days = days.str.replace(r"([A-Za-z]{3})[A-Za-z]*", r" \1 ", regex=True)
    days = days.str.replace(r"[^0-9A-Za-z]+", " ", regex=True).str.strip()
    days = _with_full_years(days, are_dates)
    times, time_of_row = _distinct(pc.struct_field(parts, "time"))
    times = times.str.replace("UTC|GMT", "Z", regex=True).str.replace(" ", "").replace("", "0:00")
    since_midnight = (_parse(times, TIME_FORMATS) - np.datetime64("1900-01-01"))[time_of_row]
    return Dates(
        _parse(days, DAY_FIRST + PLAIN_FORMATS)[day_of_row] + since_midnight,
        _parse(days, MONTH_FIRST + PLAIN_FORMATS)[day_of_row] + since_midnight,
    )


def _with_full_years(days: "pd.Series[str]", are_dates: bool) -> "pd.Series[str]":
    parts = days.str.extract(SHORT_YEAR).dropna()
    starts, years = parts[0], parts[1].astype(int)
    # The 20 of Jan-20 may be a day, unless the month changes more often than it does.
    may_be_days = starts.str.fullmatch("[A-Za-z]+ ").all() and years.between(1, 31).all()
    is_monthly = (starts != starts.shift()).sum() > (years != years.shift()).sum()
    if parts.empty or (may_be_days and not is_monthly and not are_dates):
        return days
    # The century turns in the widest gap from 30 to 69, so that a run of years stays in one piece.
    edges = np.unique(np.r_[29, years[years.between(30, 69)], 70])
    latest = edges[np.argmax(np.diff(edges))]
    years += np.where(years <= latest, 2000, 1900)
    return (starts + years.astype("str")).reindex(days.index).fillna(days)


def _distinct(texts: Any) -> tuple["pd.Series[str]", NDArray[np.int32]]:
    encoded = pc.fill_null(texts, "").combine_chunks().dictionary_encode()
    return pd.Series(encoded.dictionary, dtype="str"), encoded.indices.to_numpy()


def _parse(texts: "pd.Series[str]", formats: list[str]) -> Moments:
    moments = np.full(len(texts), np.datetime64("NaT", "us"))
    for spelling in formats:
        unread = np.isnat(moments) & (texts != "").to_numpy()
        if not unread.any():
            break
        parsed = pd.to_datetime(texts[unread], format=spelling, errors="coerce", utc=True)
        moments[unread] = parsed.dt.tz_localize(None).to_numpy()
    return moments
