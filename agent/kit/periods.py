"""Cutting dates into days, weeks, months, quarters or years, and spotting the periods only partly covered."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from .sample import dates as dates_in
from .state import say

FREQUENCIES = {"day": "D", "week": "W-SUN", "month": "M", "quarter": "Q", "year": "Y"}
_ORDER = list(FREQUENCIES)
_JAPANESE = {"day": "日", "week": "週", "month": "月", "quarter": "四半期", "year": "年"}
_DAY = pd.Timedelta(days=1)
MAX_PERIODS = 20_000


@dataclass(frozen=True)
class Calendar:
    period: str
    grain: str  # how often the data has a row: "month" for a table of monthly figures
    of_rows: pd.Series  # each row's period
    incomplete: list[pd.Period]

    @property
    def word(self) -> str:
        return say(self.period, _JAPANESE[self.period])

    @property
    def span(self) -> pd.PeriodIndex:
        """Every period from the first to the last, whether or not it has rows."""
        if self.of_rows.empty:
            return pd.PeriodIndex([], freq=FREQUENCIES[self.period])
        return pd.period_range(self.of_rows.min(), self.of_rows.max())

    def label(self, period: pd.Period) -> str:
        return str(period.start_time.date() if self.period == "week" else period)

    def notes(self) -> list[str]:
        if self.grain != "week" or self.period in ("week", "year"):
            return []
        return [
            say(
                f"The data is weekly, so one {self.word} can hold a week more than another.",
                f"週次データのため、{self.word}によって含まれる週の数が異なります。",
            )
        ]


def calendar(dates: pd.Series, period: str) -> Calendar:
    if period != "auto" and period not in FREQUENCIES:
        raise ValueError(f'period must be "auto" or one of {_ORDER}, not {period!r}.')
    days = pd.DatetimeIndex(dates.dt.normalize().unique()).sort_values()
    step = grain(days)
    # A period finer than the data's own would be mostly empty.
    period = max(_suitable(days, step) if period == "auto" else period, step, key=_ORDER.index)
    of_rows = dates.dt.to_period(FREQUENCIES[period])
    if len(days) and (of_rows.max() - of_rows.min()).n > MAX_PERIODS:
        raise ValueError(
            f"That makes over {MAX_PERIODS} periods. Use a longer period, or leave out stray dates."
        )
    return Calendar(period, step, of_rows, _incomplete(dates, days, period, step) if len(days) > 1 else [])


def recent(
    frame: pd.DataFrame,
    date: str,
    period: str = "month",
    back: int = 0,
    count: int = 1,
    complete: bool = True,
) -> tuple[str, str]:
    """The first and last day of the data's latest `count` periods, or of those `back` periods earlier."""
    if period not in FREQUENCIES:
        raise ValueError(f"period must be one of {_ORDER}, not {period!r}.")
    times = dates_in(frame, date).dropna()
    if times.empty:
        raise ValueError(f"Column {date!r} holds no dates.")
    first, last = times.min().to_period("D"), times.max().to_period("D")
    if date in frame and frame[date].dtype.kind in "iuf":
        last = last.asfreq("Y").asfreq("D", "end")
    elif first.day == last.day == 1 and 1 < times.nunique() <= (last - first).n / 28 + 1:
        last = last.asfreq("M").asfreq("D", "end")  # a monthly series covers its last month whole
    latest = last.asfreq(FREQUENCIES[period])
    lacking = pd.period_range(last + 1, latest.asfreq("D", "end"))
    # A weekend without rows does not make a month incomplete.
    is_cut = any(period == "week" or day.day_of_week < 5 for day in lacking)
    latest -= back + int(complete and is_cut)
    return str((latest - count + 1).asfreq("D", "start")), str(latest.asfreq("D", "end"))


def grain(days: pd.DatetimeIndex) -> str:
    """`days` are distinct and sorted."""
    if len(days) < 2:
        return "day"
    gaps = (days[1:] - days[:-1]).days
    if gaps.min() >= 28 and (days.day.nunique() == 1 or (days.day >= 25).all() or (days.day <= 4).all()):
        return "year" if gaps.min() >= 360 else "quarter" if gaps.min() >= 88 else "month"
    return "week" if len(days) > 2 and (gaps % 7 == 0).all() else "day"


def _suitable(days: pd.DatetimeIndex, step: str) -> str:
    span = (days[-1] - days[0]).days if len(days) else 0
    if span > 3660:
        return "year"
    return "day" if span <= 70 else "week" if span < 360 or step == "week" else "month"


def _incomplete(dates: pd.Series, days: pd.DatetimeIndex, period: str, step: str) -> list[pd.Period]:
    """The first and last period, if one more row at the data's usual spacing would still fall inside."""
    first, last = days[0], days[-1]
    if period == "day":
        return [last.to_period("D")] if _stops_early(dates) else []
    if step == "day":
        gap = usual_gap(days)
        before, after = first - gap, last + gap
    else:
        offset = pd.DateOffset(**{"week": {"days": 7}, "month": {"months": 1}}.get(step, {"months": 3}))
        before, after = first - offset, last + offset
    frequency = FREQUENCIES[period]
    ends = [(first, before), (last, after)] if step != period else []
    cut = [
        end.to_period(frequency)
        for end, beyond in ends
        if end.to_period(frequency) == beyond.to_period(frequency)
    ]
    return sorted(set(cut))


def usual_gap(days: pd.DatetimeIndex) -> Any:
    """The longest gap that is routine, such as a weekend in a table of working days."""
    return pd.Series(days[1:] - days[:-1]).quantile(0.9, interpolation="lower") if len(days) > 1 else _DAY


def _stops_early(dates: pd.Series) -> bool:
    """Whether the last day's rows end well before those of any other day."""
    days = dates.dt.normalize()
    closing = (dates - days).groupby(days).max()
    return len(closing) > 3 and bool(closing.iloc[-1] < closing.iloc[:-1].min() - pd.Timedelta(hours=1))
