import io
import itertools
import re
import warnings

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import seaborn as sns

from agent import kit


def drawn():
    """The one open figure, finished and rendered. A missing glyph is an error."""
    [figure] = map(plt.figure, plt.get_fignums())
    kit.style.finish(figure)
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "Glyph")
        figure.savefig(io.BytesIO(), format="raw")
    return figure.axes[0]


def assert_readable(axes):
    page, (left, right) = axes.figure.bbox.padded(1), axes.get_xlim()
    content = axes.get_tightbbox()
    assert page.contains(content.x0, content.y0) and page.contains(content.x1, content.y1)
    ticks = [tick for tick in axes.get_xticklabels() if left <= tick.get_position()[0] <= right]
    for one, other in itertools.pairwise(ticks):
        if one.get_rotation():
            apart = np.ptp(axes.transData.transform([one.get_position(), other.get_position()])[:, 0])
            assert apart * np.sin(np.pi / 4) >= one.get_size() * axes.figure.dpi / 72
        else:
            assert not one.get_window_extent().overlaps(other.get_window_extent())


@pytest.mark.parametrize(
    "title",
    ["地域別の売上高と、前年同月比の推移（税込み）" * 4, "Revenue WITH refunds by region " * 6],
    ids=["ja", "en"],
)
def test_long_titles_and_japanese_survive_a_change_of_theme(title):
    sns.set_theme()
    plt.bar([f"北海道営業本部第{number}支店" for number in range(40)], range(40))
    plt.title(title)
    axes = drawn()
    assert_readable(axes)
    assert "".join(axes.get_title("left").split()) == "".join(title.split())


def test_big_numbers_get_separators_and_years_do_not():
    plt.plot([2019, 2024], [1e6, 3e6])
    axes = drawn()
    assert "2,000,000" in [tick.get_text() for tick in axes.get_yticklabels()]
    assert "2020" in [tick.get_text() for tick in axes.get_xticklabels()]
    assert axes.yaxis.get_offset_text().get_text() == ""


def test_dollars_stay_text_and_a_log_axis_stays_readable():
    plt.style.use("default")
    plt.barh(["$5_% to $10", "$^ or $"], [10, 1e10], log=True)
    plt.title("From $1_ to $2")
    axes = drawn()
    assert "1,000,000" in [tick.get_text() for tick in axes.get_xticklabels()]
    assert_readable(axes)


@pytest.mark.parametrize(
    "analyse",
    [
        lambda df: kit.by_group(df, "地域", "売上", unit="円"),
        lambda df: kit.by_period(df, "日付", "売上", group="地域"),
        lambda df: kit.distribution(df, "売上"),
        lambda df: kit.explain_change(df, "売上", "地域", "日付", "2024-01", "2024-02"),
        lambda df: kit.compare_groups(df, "売上", "地域"),
        lambda df: kit.compare_rates(df, "成約", "地域", ["大阪"]),
        lambda df: kit.compare_paired(df, "売上", "予算"),
        lambda df: kit.correlate(df, "予算", "売上"),
        lambda df: kit.associate(df, "成約", "地域"),
        lambda df: kit.trend(df, "日付", "売上"),
        lambda df: kit.seasonality(df, "日付", "売上"),
        lambda df: kit.regress(df, "売上", ["予算", "地域"]),
    ],
)
def test_each_analysis_draws_one_labelled_chart_and_speaks_japanese(analyse, random, collect):
    frame = pd.DataFrame(random.normal(5e7, 1e7, (90, 2)), columns=["売上", "予算"]).assign(
        日付=pd.date_range("2024-01-01", periods=90),
        地域=random.choice(["大阪", "東京", "北海道・東北エリア統括第一営業本部札幌支店"], 90),
        成約=random.choice(["あり", "なし"], 90),
    )
    kit.session.begin({"売上表": frame}, "ja")
    analyse(frame)
    axes, recorded = drawn(), collect()
    assert_readable(axes)
    words = [axes.get_title("left"), axes.get_xlabel(), axes.get_ylabel()]
    assert all(words)
    words += [one.name for one in (*recorded.values, *recorded.tables)]
    words += [text for one in recorded.findings for text in (one.method, one.effect_name, *one.caveats)]
    words += [part.reason for part in recorded.row_use[0].left_out]
    assert re.findall(r"(?<![A-Za-z])[a-z]{3,}", " ".join(words)) == []
