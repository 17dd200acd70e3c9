"""Whether two numbers move together."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from . import charts, estimates, findings, serial
from .estimates import Estimate
from .findings import Test
from .results import record
from .sample import Sample, numbers
from .state import Finding, say

MIN_ROWS = 8


def correlate(
    frame: pd.DataFrame, x: str, y: str, *, name: str = "", unit: str = "", chart: bool = True
) -> Finding:
    """Whether `y` rises or falls with `x`. `unit` is that of `y`, for the chart."""
    if x == y:
        raise ValueError("kit.correlate needs two different columns.")
    sample = Sample(frame, x=numbers(frame, x), y=numbers(frame, y))
    sample.count()
    pair, n = sample.data.to_numpy(dtype=float).T, len(sample.data)
    name = name or say(f"{y} against {x}", f"{x}と{y}の関係")
    test = Test(name, say(f"correlation of {x} and {y} (-1 to 1)", f"{x}と{y}の相関係数（−1〜1）"), n)
    testable = all(estimates.varies(values) for values in pair)
    by_rank = testable and any(_has_long_tail(values) for values in pair)
    if chart and n:
        charts.scatter(name, pair[0], pair[1], x, charts.with_unit(y, unit), line=testable and not by_rank)
    if n < MIN_ROWS:
        return test.impossible(findings.too_few(MIN_ROWS, "rows", "行数"))
    if not testable:
        return test.impossible(findings.no_variation())
    ranks = stats.rankdata(pair, axis=1)
    record(say(f"Pearson's r, {x} and {y}", f"{x}と{y}のPearson相関係数"), np.corrcoef(pair)[0, 1])
    record(say(f"Spearman's rho, {x} and {y}", f"{x}と{y}のSpearman順位相関係数"), np.corrcoef(ranks)[0, 1])
    first, second = stats.zscore(ranks if by_rank else pair, axis=1)
    r, times = float(np.clip(first @ second / n, -1, 1)), sample.times()
    design = np.column_stack([np.ones(n), first])
    result = serial.widen(_correlation(r, n, by_rank), times, first / n, second - r * first, design)
    test.caveats = [*_shared_trend(times, ranks), *findings.few_rows(n), findings.only_related()]
    spearman = say("Spearman's rank correlation", "Spearmanの順位相関")
    return test.found(
        spearman if by_rank else say("Pearson's correlation", "Pearsonの相関"), result.within(-1, 1)
    )


def _has_long_tail(values: Any) -> bool:
    extreme = np.abs(stats.zscore(values)).max() > stats.norm.isf(0.0005 / len(values))
    return len(np.unique(values)) > 2 and bool(extreme or abs(estimates.skew(values)) > 1)


def _correlation(r: float, n: int, by_rank: bool) -> Estimate:
    """With Fisher's interval; for ranks, with Bonett and Wright's variance."""
    half = stats.norm.ppf(0.975) * np.sqrt((1 + r**2 / 2 if by_rank else 1) / (n - 3))
    centre = np.arctanh(np.clip(r, -1 + 1e-15, 1 - 1e-15))
    p_value = estimates.student(r, np.sqrt((1 - r**2) / (n - 2)), n - 2).p_value
    return Estimate(r, min(np.tanh(centre - half), r), max(np.tanh(centre + half), r), p_value)


def _shared_trend(times: pd.Series | None, ranks: Any) -> list[str]:
    if (
        times is None
        or times.nunique() < MIN_ROWS
        or np.abs(np.corrcoef(times.rank(), ranks)[0, 1:]).min() < 0.5
    ):
        return []
    return [
        say(
            "Both drift over time, which alone makes them correlate.",
            "どちらも時間とともに変化しており、それだけでも相関は生じます。",
        )
    ]
