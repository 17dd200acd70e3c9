"""Tests on a series in time: trend and seasonality."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from . import charts, estimates, findings, periods, serial
from .describe import over_time
from .findings import Test
from .measures import Measure
from .results import record
from .sample import Sample, dates
from .state import Finding, say

MIN_PERIODS = 6
MIN_CYCLES = 2
_SEASONS = {"day": ("day_of_week", 7), "month": ("month", 12), "quarter": ("quarter", 4)}


def trend(
    frame: pd.DataFrame,
    date: str,
    value: str | None = None,
    how: str = "sum",
    per: str | None = None,
    period: str = "auto",
    *,
    name: str = "",
    unit: str = "",
    chart: bool = True,
) -> Finding:
    """Whether the figure rises or falls steadily. The effect is its change per period."""
    measure = Measure(value, how, per, unit)
    sample = measure.sample(frame, date=dates(frame, date))
    calendar = periods.calendar(sample.data["date"], period)
    figures, caveats = _complete_periods(measure, sample, calendar)
    name = name or say(
        f"{measure.name}: trend by {calendar.word}", f"{measure.name}の{calendar.word}別の傾向"
    )
    each = say(f"change per {calendar.word}", f"{calendar.word}ごとの変化")
    test = Test(name, say(f"{measure.name}, {each}", f"{measure.name}の{each}"), len(figures))
    test.unit, test.caveats = findings.difference_unit(unit), caveats
    lines = figures.to_frame(charts.with_unit(measure.name, unit))
    record(name, lines.set_axis(pd.Index([calendar.label(one) for one in lines.index], name=calendar.word)))
    for one in figures.index[:1].union(figures.index[-1:]):
        when = calendar.label(one)
        record(say(f"{measure.name}, {when}", f"{measure.name}（{when}）"), figures[one], unit)
    y, line = figures.to_numpy(), None
    if len(y) < MIN_PERIODS:
        finding = test.impossible(findings.too_few(MIN_PERIODS, "complete periods", "完了した期間の数"))
    elif not estimates.varies(y):
        finding = test.impossible(findings.no_variation())
    else:
        finding = _test_slope(test, figures, calendar.period)
        line = pd.Series(y.mean() + finding.effect * _line(figures)[:, 1], index=figures.index)
    if chart and len(y):
        axis = str(lines.columns[0])
        charts.timeline(name, lines.reindex(calendar.span), calendar, axis, measure.adds_up, line)
    return finding


def _complete_periods(
    measure: Measure, sample: Sample, calendar: periods.Calendar
) -> tuple[pd.Series, list[str]]:
    figures = over_time(measure, sample, calendar).drop(calendar.incomplete)
    reason = say(f"in an incomplete {calendar.word}", f"データが一部しかない{calendar.word}")
    sample.keep(~calendar.of_rows.isin(calendar.incomplete), reason)
    sample.count()
    caveats = calendar.notes()
    if partial := say(", ", "、").join(calendar.label(one) for one in calendar.incomplete):
        caveats.append(
            say(f"Left out as incomplete: {partial}.", f"{partial}はデータが一部しかないため除きました。")
        )
    if figures.isna().any():
        caveats.append(
            say(
                "Periods without data were skipped, not taken as zero.",
                "データのない期間は0とせず、除外しました。",
            )
        )
    return figures.dropna(), caveats


def _line(figures: pd.Series) -> Any:
    steps = figures.index.asi8.astype(float)
    return np.column_stack([np.ones(len(steps)), steps - steps.mean()])


def _seasons(figures: pd.Series, period: str) -> Any:
    return np.asarray(getattr(figures.index, _SEASONS[period][0]))


def _with_seasons(figures: pd.Series, period: str) -> Any:
    """A line and an indicator for each season but one, or None without two full cycles."""
    if period not in _SEASONS or len(figures) < MIN_CYCLES * _SEASONS[period][1]:
        return None
    seasons = _seasons(figures, period)
    if len(np.unique(seasons)) < 2:
        return None
    return np.column_stack([_line(figures), seasons[:, None] == np.unique(seasons)[1:]])


def _test_slope(test: Test, figures: pd.Series, period: str) -> Finding:
    y, design = figures.to_numpy(), _line(figures)
    y = y - y.mean()
    method = say("linear trend allowing for autocorrelation", "自己相関を考慮した線形トレンド")
    seasonal = _with_seasons(figures, period)
    # A season that peaks late in each cycle would pass for growth.
    if seasonal is not None and _test_seasons(y, seasonal).p_value < 0.05:
        design = seasonal
        method = say(
            "linear trend allowing for seasons and autocorrelation", "季節性と自己相関を考慮した線形トレンド"
        )
    test.caveats += findings.few_rows(len(y))
    test.caveats.append(
        say("A past trend is not a forecast.", "過去の傾向であり、将来の予測ではありません。")
    )
    return test.found(method, serial.slope(y, np.roll(design, -2, axis=1)))  # the line goes last


def _test_seasons(y: Any, design: Any) -> estimates.Estimate:
    """An F-test of the seasons against the line alone, averaged over strengths of autocorrelation."""
    full, bare = serial.fit(y, design), serial.fit(y, design[:, :2])
    k, rounding = design.shape[1] - 2, (1e-9 * np.ptp(y)) ** 2
    f = np.maximum(bare.squares - full.squares, 0) / k / (np.maximum(full.squares, rounding) / full.df)
    p_value = float(min(full.weights @ stats.f.sf(f, k, full.df), 1))
    return estimates.explained_share(f[full.weights.argmax()], k, full.df, p_value)


def seasonality(
    frame: pd.DataFrame,
    date: str,
    value: str | None = None,
    how: str = "sum",
    cycle: str = "auto",
    *,
    name: str = "",
    unit: str = "",
    chart: bool = True,
) -> Finding:
    """Whether the figure follows the day of the week, or the time of year, beyond its trend."""
    measure = Measure(value, how, None, unit)
    sample = measure.sample(frame, date=dates(frame, date))
    calendar = _seasonal_calendar(sample.data["date"], cycle)
    figures, caveats = _complete_periods(measure, sample, calendar)
    what = measure.name
    if measure.adds_up and calendar.period == "month" and calendar.grain in ("day", "week"):
        # February is not a weak month for being a short one.
        weeks = sample.data["date"].dt.normalize().groupby(calendar.of_rows).nunique()
        figures /= (
            figures.index.days_in_month if calendar.grain == "day" else 7 * weeks.reindex(figures.index)
        )
        figures, what = figures.dropna(), say(f"{what} per day", f"1日あたりの{what}")
    season = say("day of the week", "曜日") if calendar.period == "day" else calendar.word
    name = name or say(f"{what} by {season}", f"{season}別の{what}")
    share = say(
        f"share of short-term variation explained by {season}", f"{season}で説明できる短期的な変動の割合"
    )
    test = Test(name, share, len(figures), "%", signed=False, caveats=caveats)
    if cycle == "week" and calendar.period != "day":
        return test.impossible(
            say("A weekly pattern needs daily data.", "曜日の傾向を調べるには日次データが必要です。")
        )
    if (design := _with_seasons(figures, calendar.period)) is None:
        return test.impossible(findings.too_few(MIN_CYCLES, "full cycles", "完全な周期の数"))
    y = figures.to_numpy()
    if not estimates.varies(y):
        return test.impossible(findings.no_variation())
    level = figures - np.linalg.pinv(design)[1] @ y * design[:, 1]
    _describe_seasons(name, level, calendar.period, season, charts.with_unit(what, unit), unit, chart)
    method = say(
        "F-test of seasons allowing for trend and autocorrelation",
        "トレンドと自己相関を考慮した季節性のF検定",
    )
    return test.found(method, _test_seasons(y - y.mean(), design))


def _seasonal_calendar(days: pd.Series, cycle: str) -> periods.Calendar:
    if cycle not in ("auto", "week", "year"):
        raise ValueError(f'cycle must be "auto", "week" or "year", not {cycle!r}.')
    months = periods.calendar(days, "month")
    two_years = len(months.span) - len(months.incomplete) >= 12 * MIN_CYCLES
    is_yearly = cycle == "year" or (cycle == "auto" and (two_years or months.grain != "day"))
    return months if is_yearly else periods.calendar(days, "day")


def _describe_seasons(
    name: str, level: pd.Series, period: str, season: str, axis: str, unit: str, chart: bool
) -> None:
    """`level` is the series with its trend taken out."""
    names = {
        "day": say("Mon Tue Wed Thu Fri Sat Sun", "月曜 火曜 水曜 木曜 金曜 土曜 日曜").split(),
        "month": [
            "",
            *say(
                "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec", " ".join(f"{m}月" for m in range(1, 13))
            ).split(),
        ],
        "quarter": ["", "Q1", "Q2", "Q3", "Q4"],
    }[period]
    seasons = _seasons(level, period)
    means = level.groupby(seasons).mean().rename(index=names.__getitem__).rename_axis(season)
    axis = say(f"{axis}, trend removed", f"{axis}（トレンド除去後）")
    record(name, means.rename(axis))
    for en, ja, one in (("highest", "最大", means.idxmax()), ("lowest", "最小", means.idxmin())):
        record(say(f"{name}: {en}", f"{name}：{ja}"), one)
        record(
            say(f"{name}: {en} value, trend removed", f"{name}：{ja}の値（トレンド除去後）"), means[one], unit
        )
    if chart:
        charts.seasons(name, means, np.unique(seasons, return_inverse=True)[1], level.to_numpy(), axis)
