"""Text to dates, in both orders of day and month. pandas does the parsing."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mlr_app.reading.spelling import DATE

Moments = NDArray[np.datetime64]
PLAIN_FORMATS = [
    *("%Y %m %d", "%d %b %Y", "%b %d %Y", "%d %b %y", "%b %d %y"),
    *("%Y %m", "%b %Y", "%m %Y", "%Y%m%d"),
]
DAY_FIRST, MONTH_FIRST = ["%d %m %Y", "%d %m %y"], ["%m %d %Y", "%m %d %y"]
TIME_FORMATS = [
    clock + zone
    for zone in ("", "%z")
    for clock in ("%H:%M:%S", "%H:%M", "%H:%M:%S.%f", "%I:%M%p", "%I:%M:%S%p")
]


@dataclass(frozen=True)
class Dates:
    day_first: Moments
    month_first: Moments

    @property
    def unread(self) -> NDArray[np.bool_]:
        return np.asarray(np.isnat(self.day_first) & np.isnat(self.month_first))

    @property
    def orders(self) -> set[bool]:
        """The values of "day first" that some cell proves, by having a day over 12."""
        no_day_first, no_month_first = np.isnat(self.day_first), np.isnat(self.month_first)
        proofs = {True: no_month_first & ~no_day_first, False: no_day_first & ~no_month_first}
        return {order for order, proof in proofs.items() if proof.any()}

    @property
    def doubtful(self) -> NDArray[np.intp]:
        both = ~np.isnat(self.day_first) & ~np.isnat(self.month_first)
        return np.flatnonzero(both & (self.day_first != self.month_first))


def read_dates(cells: Any) -> Dates:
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
    times, time_of_row = _distinct(pc.struct_field(parts, "time"))
    times = times.str.replace("UTC|GMT", "Z", regex=True).str.replace(" ", "").replace("", "0:00")
    since_midnight = (_parse(times, TIME_FORMATS) - np.datetime64("1900-01-01"))[time_of_row]
    return Dates(
        _parse(days, DAY_FIRST + PLAIN_FORMATS)[day_of_row] + since_midnight,
        _parse(days, MONTH_FIRST + PLAIN_FORMATS)[day_of_row] + since_midnight,
    )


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
