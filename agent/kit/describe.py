"""Plain figures with their charts: overall, by group, by period, and a distribution. Nothing is tested."""

from typing import Any

import numpy as np
import pandas as pd

from . import charts, periods
from .cells import label
from .findings import difference_unit
from .measures import Measure, whole
from .results import record
from .sample import Sample, column, dates, numbers
from .state import say


def summarize(
    frame: pd.DataFrame,
    value: str | None = None,
    how: str = "sum",
    per: str | None = None,
    *,
    name: str = "",
    unit: str = "",
    chart: bool = True,
) -> Any:
    """Record and return one figure. One figure makes no chart, whatever `chart` says."""
    measure = Measure(value, how, per, unit)
    sample = measure.sample(frame)
    sample.count()
    # pandas sums no rows to 0, which would pass for a real figure.
    figure = measure.of(sample.data) if len(sample.data) or measure.how in ("count", "nunique") else np.nan
    return record(name or measure.name, whole(figure), unit)


def by_group(
    frame: pd.DataFrame,
    group: str,
    value: str | None = None,
    how: str = "sum",
    per: str | None = None,
    top: int = 12,
    ascending: bool = False,
    *,
    name: str = "",
    unit: str = "",
    chart: bool = True,
) -> pd.Series:
    """Record and return the figure of every group, ranked. The chart shows the first `top`."""
    measure = Measure(value, how, per, unit)
    sample = measure.sample(frame, group=labels(frame, group))
    sample.count()
    grouped = sample.data.groupby("group", observed=True)
    figures = whole(measure.of(grouped)).sort_values(ascending=ascending, kind="stable")
    figures = figures.set_axis(pd.Index(figures.index.astype(object), name=group)).rename(measure.name)
    name = name or say(f"{measure.name} by {group}", f"{group}別の{measure.name}")
    table = figures.to_frame(charts.with_unit(measure.name, unit))
    has_shares = measure.adds_up and (figures >= 0).all() and figures.sum() > 0
    if has_shares:
        table[say("share (%)", "構成比（%）")] = 100 * figures / figures.sum()
    if value is not None:
        table[say("rows", "行数")] = grouped.size().rename(index=str)
    record(name, table)
    if figures.isna().all():
        return figures
    named = figures.dropna().drop(_blank(), errors="ignore")
    if len(named):
        _record_extremes(name, named, unit, lowest_first=ascending)
    if has_shares and len(named):
        record(
            say(f"{name}: share of the highest", f"{name}：最大の構成比"),
            100 * named.max() / figures.sum(),
            "%",
        )
    record(say(f"{name}: overall", f"{name}：全体"), whole(measure.of(sample.data)), unit)
    if chart:
        charts.bars(name, figures.dropna(), max(top or len(figures), 1), str(table.columns[0]), group)
    return figures


def labels(frame: pd.DataFrame, group: str) -> pd.Series:
    """The column as named categories. Blanks form one of their own, so that the parts make the total."""
    values = column(frame, group)
    codes, levels = pd.factorize(values)
    names = [level if isinstance(level, str) else label(level) for level in levels]
    places, distinct = pd.factorize(np.array([*names, _blank()], dtype=object), sort=True)
    return pd.Series(pd.Categorical.from_codes(places[codes], distinct), index=values.index, name=group)


def _blank() -> str:
    return say("(blank)", "（空欄）")


def _record_extremes(name: str, figures: pd.Series, unit: str, lowest_first: bool = False) -> None:
    ends = [("highest", "最大", figures.max()), ("lowest", "最小", figures.min())]
    for en, ja, figure in reversed(ends) if lowest_first else ends:
        tied = list(figures.index[figures == figure])
        holders = say(", ", "、").join(tied[:5]) + ("…" if len(tied) > 5 else "")
        record(say(f"{name}: {en}", f"{name}：{ja}"), holders)
        record(say(f"{name}: {en} value", f"{name}：{ja}の値"), whole(figure), unit)


def by_period(
    frame: pd.DataFrame,
    date: str,
    value: str | None = None,
    how: str = "sum",
    per: str | None = None,
    period: str = "auto",
    group: str | None = None,
    *,
    name: str = "",
    unit: str = "",
    chart: bool = True,
) -> pd.Series | pd.DataFrame:
    """Record and return the figure of every period; with `group`, a column for each group."""
    measure = Measure(value, how, per, unit)
    sample = measure.sample(
        frame, date=dates(frame, date), group=None if group is None else labels(frame, group)
    )
    calendar = periods.calendar(sample.data["date"], period)
    partial = say(", ", "、").join(calendar.label(one) for one in calendar.incomplete)
    warning = say(
        f"Incomplete, so not compared with other periods: {partial}",
        f"{partial}は期間の一部しかデータがないため、他の期間との比較から除いています",
    )
    sample.count(*([warning] if partial else []), *calendar.notes())
    name = name or say(f"{measure.name} by {calendar.word}", f"{calendar.word}別の{measure.name}")
    axis = charts.with_unit(measure.name, unit)
    overall = over_time(measure, sample, calendar).rename(measure.name)
    lines = overall.to_frame(axis)
    if group is not None and len(sample.data):
        split = measure.of(sample.data.groupby([calendar.of_rows, "group"], observed=True)).unstack()
        lines = split.reindex(overall.index).set_axis(pd.Index(list(split.columns), name=group), axis=1)
        lines = lines[lines.abs().sum().sort_values(ascending=False, kind="stable").index]
        lines = lines.fillna(0) if measure.how == "count" else lines
    index = pd.Index([calendar.label(one) for one in overall.index], name=calendar.word)
    table, complete = lines.set_axis(index).apply(whole), ~overall.index.isin(calendar.incomplete)
    note = {say("note", "備考"): np.where(complete, "", say("incomplete", "一部期間のみ"))} if partial else {}
    record(name, table.assign(**note))
    if overall.notna().any():
        record(say(f"{name}: overall", f"{name}：全体"), whole(measure.of(sample.data)), unit)
        _record_course(name, overall.set_axis(index)[complete].dropna(), unit)
        if partial:
            record(say(f"{name}: incomplete periods", f"{name}：データが一部のみの期間"), partial)
        if chart:
            charts.timeline(name, lines, calendar, axis, from_zero=measure.adds_up)
    return table if group is not None else whole(overall.set_axis(index))


def over_time(measure: Measure, sample: Sample, calendar: periods.Calendar) -> pd.Series:
    """A period without rows has a count of zero. Any other figure is unknown there."""
    figures = measure.of(sample.data.groupby(calendar.of_rows)).astype(float).reindex(calendar.span)
    return figures.fillna(0) if measure.how == "count" else figures


def _record_course(name: str, figures: pd.Series, unit: str) -> None:
    """`figures` are those of complete periods."""
    if figures.empty:
        return
    _record_extremes(name, figures, unit)
    latest, last = figures.index[-1], figures.iloc[-1]
    record(say(f"{name}: last complete period", f"{name}：直近の完了した期間"), latest)
    record(say(f"{name}: last complete value", f"{name}：直近の完了した期間の値"), whole(last), unit)
    if len(figures) > 1:
        previous, before = figures.index[-2], figures.iloc[-2]
        change = say(f"{name}: change from {previous} to {latest}", f"{name}：{previous}から{latest}への増減")
        record(change, whole(last - before), difference_unit(unit))
        if before > 0 and unit != "%":
            record(say(f"{change}, relative", f"{change}率"), 100 * (last / before - 1), "%")


def distribution(
    frame: pd.DataFrame, value: str, *, name: str = "", unit: str = "", chart: bool = True
) -> pd.Series:
    """Record and return the centre, spread and extremes of a number."""
    sample = Sample(frame, value=numbers(frame, value))
    sample.count()
    values, name = sample.data["value"], name or say(f"Distribution of {value}", f"{value}の分布")
    lower, median, upper = values.quantile([0.25, 0.5, 0.75])
    mean, middle = say("Mean", "平均"), say("Median", "中央値")
    figures = {
        mean: values.mean(),
        middle: median,
        say("Standard deviation", "標準偏差"): values.std(),
        say("Minimum", "最小値"): values.min(),
        say("Lower quartile", "第1四分位数"): lower,
        say("Upper quartile", "第3四分位数"): upper,
        say("Maximum", "最大値"): values.max(),
    }
    for statistic, figure in figures.items():
        record(say(f"{name}: {statistic.lower()}", f"{name}：{statistic}"), whole(figure), unit)
    reach = 1.5 * (upper - lower)
    outliers = (~values.between(lower - reach, upper + reach)).sum()
    record(
        say(f"{name}: outliers (1.5 × IQR rule)", f"{name}：外れ値（四分位範囲の1.5倍基準）"),
        outliers,
        say("rows", "行"),
    )
    if chart and len(values):
        marks = {middle: median, mean: figures[mean]}
        charts.histogram(name, values.to_numpy(), charts.with_unit(value, unit), marks)
    return pd.Series(figures, name=value)
