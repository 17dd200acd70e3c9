"""Comparing a number between independent groups, or between two measurements of the same rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from . import charts, estimates, findings, grouping, serial
from .estimates import Estimate
from .findings import Test
from .results import record
from .sample import Sample, column, numbers
from .state import Finding, say

MIN_GROUP = 3
MIN_PAIRS = 5
MAX_RANKED_PAIRS = 2000  # the Hodges-Lehmann estimate looks at every pair of pairs


def compare_groups(
    frame: pd.DataFrame,
    value: str,
    group: str,
    groups: Sequence[Any] | None = None,
    *,
    name: str = "",
    unit: str = "",
    chart: bool = True,
) -> Finding:
    """Whether the mean of `value` differs: the first group minus the second, or among three or more."""
    sample = Sample(frame, value=numbers(frame, value), group=column(frame, group))
    chosen = grouping.choose(sample, frame, group, groups, MIN_GROUP)
    sample.count()
    values, name = sample.data["value"].to_numpy(), name or chosen.title(value, group)
    parts = [values[chosen.codes == code] for code in range(len(chosen.names))]
    _describe(name, chosen.names, parts, value, group, unit, chart)
    if len(parts) == 2:
        test = Test(
            name, _mean_gap(*chosen.names), len(values), findings.difference_unit(unit), chosen.signed
        )
    else:
        explained = say(f"share of variation explained by {group}", f"{group}で説明できるばらつきの割合")
        test = Test(name, explained, len(values), "%", signed=False)
    if len(parts) < 2:
        return test.impossible(findings.too_few(2, "groups", "グループ数"))
    if chosen.sizes.min() < MIN_GROUP:
        return test.impossible(findings.too_few(MIN_GROUP, "rows in each group", "各グループの行数"))
    if not estimates.varies(values):
        return test.impossible(findings.no_variation())
    test.caveats = [*findings.few_rows(chosen.sizes.min()), findings.not_a_cause()]
    method, result, caveats = _two(*parts) if len(parts) == 2 else _several(parts)
    result = serial.widen_groups(result, sample.times(), chosen.codes, values, np.ones(len(values)))
    return test.found(method, result if len(parts) == 2 else result.within(0, 100), caveats)


def _mean_gap(first: str, second: str) -> str:
    return say(f"mean of {first} minus mean of {second}", f"{first}の平均 − {second}の平均")


def _means_are_reliable(parts: Sequence[Any], fewest: int) -> bool:
    if not all(estimates.varies(part) for part in parts):
        return False
    # A small group may have missed the long tail by chance, so the skew is judged from all of them.
    skewness = estimates.skew(np.concatenate([part - part.mean() for part in parts]))
    smallest = min(len(part) for part in parts)
    return smallest >= fewest and estimates.mean_is_reliable(skewness, smallest)


def _two(first: Any, second: Any) -> tuple[str, Estimate, list[str]]:
    gap, sizes = first.mean() - second.mean(), [len(first), len(second)]
    welch = estimates.welch(gap, [part.var(ddof=1) / len(part) for part in (first, second)], sizes)
    caveats = []
    if gap * (np.median(first) - np.median(second)) < 0:
        caveats.append(say("The medians differ the other way.", "中央値では大小が逆になっています。"))
    if _means_are_reliable([first, second], 0) and (min(sizes) >= 15 or max(sizes) < 2 * min(sizes)):
        return say("Welch's t-test", "Welchのt検定"), welch, caveats
    if max(first.var(), second.var()) > 4 * min(first.var(), second.var()):
        caveats.append(
            say(
                "The groups are small or skewed and differ in spread, so the interval may be too narrow.",
                "件数が少ないか分布に偏りがあり、ばらつきも異なるため、区間が実際より狭い可能性があります。",
            )
        )
    method = say("permutation test of means", "平均の並べ替え検定")
    # Skew misleads Welch's test and unequal spread misleads shuffling, so both must agree.
    return method, estimates.permuted_means(first, second).or_wider(welch), caveats


def _several(parts: list[Any]) -> tuple[str, Estimate, list[str]]:
    k, sizes = len(parts), np.array([len(part) for part in parts])
    caveats = [
        say("The test does not say which groups differ.", "どのグループ間に差があるかは検定していません。")
    ]
    if _means_are_reliable(parts, max(10, 2 * k)):
        method, p_value = say("Welch's ANOVA", "Welchの分散分析"), _welch_anova(parts, sizes)
    else:
        method, p_value = say("Kruskal-Wallis test", "Kruskal-Wallis検定"), stats.kruskal(*parts).pvalue
        if _has_small_scattered_group(parts):  # its few rows can all rank at one end by chance
            p_value = max(p_value, _welch_anova(parts, sizes))
            caveats.append(
                say(
                    "A small group varies far more than the rest, so the means had to differ as well.",
                    "件数が少なくばらつきの大きいグループがあるため、平均にも差があることを条件にしました。",
                )
            )
        parts = np.split(stats.rankdata(np.concatenate(parts)), np.cumsum(sizes)[:-1])
        if all(estimates.varies(part) for part in parts):  # alone, it takes unequal spread for a shift
            p_value = max(p_value, _welch_anova(parts, sizes))
        caveats.append(say("Ranks were compared, not means.", "平均ではなく順位を比較しました。"))
    within = sum(part.var() * len(part) for part in parts)
    between = np.concatenate(parts).var() * sizes.sum() - within
    f = max(between, 0) / (k - 1) / (within / (sizes.sum() - k)) if within else np.inf
    return method, estimates.explained_share(f, k - 1, sizes.sum() - k, p_value), caveats


def _has_small_scattered_group(parts: list[Any]) -> bool:
    if not all(estimates.varies(part) for part in parts):
        return False
    rows, variances = np.array([(len(part) - 1, part.var(ddof=1)) for part in parts]).T
    of_the_rest = (rows @ variances - rows * variances) / (rows.sum() - rows)
    return bool(np.any((rows + 1 < findings.FEW_ROWS) & (variances > 4 * of_the_rest)))


def _welch_anova(parts: list[Any], sizes: Any) -> float:
    k, means = len(parts), np.array([part.mean() for part in parts])
    weights = sizes / np.array([part.var(ddof=1) for part in parts])
    spread = weights @ (means - np.average(means, weights=weights)) ** 2 / (k - 1)
    noise = np.sum((1 - weights / weights.sum()) ** 2 / (sizes - 1)) / (k**2 - 1)
    return float(stats.f.sf(spread / (1 + 2 * (k - 2) * noise), k - 1, 1 / (3 * noise)))


def _describe(
    name: str, names: list[str], parts: list[Any], value: str, group: str, unit: str, chart: bool
) -> None:
    series = dict(zip(names, map(pd.Series, parts), strict=True))
    table = pd.DataFrame(
        [(len(part), part.mean(), part.median(), part.std()) for part in series.values()],
        index=pd.Index(names, name=group),
        columns=say("rows,mean,median,standard deviation", "行数,平均,中央値,標準偏差").split(","),
    )
    record(name, table)
    sizes, means, errors = table.iloc[:, 0], table.iloc[:, 1].dropna(), table.iloc[:, 3]
    if means.empty:
        return
    for one in means.index if len(means) <= 2 else [means.idxmax(), means.idxmin()]:
        record(say(f"Mean {value}, {one}", f"{value}の平均（{one}）"), means[one], unit)
    if len(means) > 2:
        record(
            say(f"{group} with the highest mean {value}", f"{value}の平均が最も高い{group}"), means.idxmax()
        )
        record(
            say(f"{group} with the lowest mean {value}", f"{value}の平均が最も低い{group}"), means.idxmin()
        )
    if chart:
        half = stats.t.ppf(0.975, sizes - 1) * errors / np.sqrt(sizes)
        measure = charts.with_unit(say(f"Mean {value}", f"{value}の平均"), unit)
        charts.intervals(name, means, means - half, means + half, sizes, measure, group)


def compare_paired(
    frame: pd.DataFrame, first: str, second: str, *, name: str = "", unit: str = "", chart: bool = True
) -> Finding:
    """Whether two measurements of the same rows differ: column `first` minus column `second`."""
    sample = Sample(frame, first=numbers(frame, first), second=numbers(frame, second))
    sample.count()
    both = sample.data.to_numpy(dtype=float)
    gaps, n = both[:, 0] - both[:, 1], len(both)
    name = name or say(f"{first} vs {second}, paired", f"{first}と{second}の比較（対応あり）")
    test = Test(name, _mean_gap(first, second), n, findings.difference_unit(unit))
    for role, measure in (("first", first), ("second", second)):
        record(say(f"Mean {measure}", f"{measure}の平均"), sample.data[role].mean(), unit)
    for rows, en, ja in ((gaps > 0, "above", "上回る"), (gaps < 0, "below", "下回る")):
        record(
            say(f"Rows with {first} {en} {second}", f"{first}が{second}を{ja}行数"),
            rows.sum(),
            say("rows", "行"),
        )
    if chart and n:
        axis = charts.with_unit(f"{first} − {second}", test.unit)
        charts.histogram(
            name, gaps, axis, {say("No difference", "差なし"): 0, say("Mean", "平均"): gaps.mean()}
        )
    if n < MIN_PAIRS:
        return test.impossible(findings.too_few(MIN_PAIRS, "complete pairs", "両方の値がそろった行数"))
    yes_or_no = np.isin(both, (0, 1)).all()
    if not gaps.any() or not (yes_or_no or estimates.varies(gaps, both)):
        return test.impossible(findings.no_variation())
    test.caveats = [*findings.few_rows(n), findings.only_related()]
    skewness = estimates.skew(gaps)
    lopsided = abs(skewness) > 1 and not estimates.mean_is_reliable(skewness, n)
    if yes_or_no:
        method, result = say("exact McNemar test", "McNemarの正確検定"), _mcnemar(gaps)
    elif lopsided and n <= MAX_RANKED_PAIRS and np.mean(gaps == 0) < 0.1:
        method, result = say("Wilcoxon signed-rank test", "Wilcoxonの符号順位検定"), _signed_ranks(gaps)
        test.effect_name = say(f"typical value of {first} minus {second}", f"{first} − {second}の代表値")
        if result.effect * gaps.mean() < 0:
            test.caveats.insert(0, say("The means differ the other way.", "平均では大小が逆になっています。"))
    else:
        method = say("paired t-test", "対応のあるt検定")
        result = estimates.student(gaps.mean(), stats.sem(gaps), n - 1)
    result = serial.widen(result, sample.times(), np.full(n, 1 / n), gaps - gaps.mean(), np.ones((n, 1)))
    return test.found(method, result)


def _mcnemar(gaps: Any) -> Estimate:
    """With Agresti and Min's interval."""
    up, down, n = int((gaps > 0).sum()), int((gaps < 0).sum()), len(gaps) + 2
    centre, half = (up - down) / n, 1.96 * np.sqrt(up + down + 1 - (up - down) ** 2 / n) / n
    return Estimate(gaps.mean(), centre - half, centre + half, stats.binomtest(up, up + down).pvalue).within(
        -1, 1
    )


def _signed_ranks(gaps: Any) -> Estimate:
    """With the Hodges-Lehmann estimate and its interval."""
    n = len(gaps)
    averages = np.sort(np.add.outer(gaps, gaps)[np.triu_indices(n)]) / 2
    cut = max(int(n * (n + 1) / 4 - 1.96 * np.sqrt(n * (n + 1) * (2 * n + 1) / 24)) - 1, 0)
    return Estimate(
        float(np.median(averages)), averages[cut], averages[-1 - cut], stats.wilcoxon(gaps).pvalue
    )
