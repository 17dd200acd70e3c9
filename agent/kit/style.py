"""One look for every chart, and last repairs to a figure before it is saved."""

import contextlib
import itertools
import re
import unicodedata
from typing import Any

import matplotlib as mpl
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.category import StrCategoryFormatter
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.text import Text
from matplotlib.ticker import FixedLocator, Formatter, FuncFormatter, MaxNLocator, ScalarFormatter

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
BLUE, ORANGE, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PALETTE = [BLUE, ORANGE, GREEN, RED, "#CC79A7", "#56B4E9", "#000000", "#999999"]
INK, GREY = "#222222", "#6B6B6B"

MAX_LABEL_EMS = 18
_families = ["DejaVu Sans"]
# A line may break after a space or a CJK character, but not before closing punctuation.
_PIECES = re.compile(r"(?:[^\s\u2e80-\uffef]{1,30}|[（「]?\S)[、。，）」ー]*\s*|\s+")
_MATH = re.compile(r"\$\\mathdefault\{")


def apply(font: str | None) -> None:
    """Set the style. `font` is a font file for the characters that the default font lacks."""
    _families[1:] = _fallback(font)
    settings: dict[Any, Any] = {
        "font.family": list(_families),
        "font.size": 11,
        "text.color": INK,
        "figure.figsize": (8, 4.8),
        "figure.facecolor": "white",
        "axes.prop_cycle": cycler(color=PALETTE),
        "axes.titlesize": 13,
        "axes.titlelocation": "left",
        "axes.titlepad": 10,
        "axes.edgecolor": GREY,
        "axes.labelcolor": INK,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.axisbelow": True,
        "axes.grid": True,
        "axes.grid.axis": "y",
        "axes.formatter.useoffset": False,
        "grid.color": "#E4E4E4",
        "xtick.labelsize": 10,
        "ytick.labelsize": 10,
        "lines.linewidth": 2,
        "legend.frameon": False,
        "legend.fontsize": 10,
        "image.cmap": "cividis",
        "date.converter": "concise",
    }
    mpl.rcParams.update(settings)


def _fallback(font: str | None) -> list[str]:
    manager = font_manager.fontManager
    if font is None:
        return sorted({entry.name for entry in manager.ttflist} & {"Noto Sans CJK JP"})
    if not any(entry.fname == str(font) for entry in manager.ttflist):
        manager.addfont(font)
    return [next(entry.name for entry in manager.ttflist if entry.fname == str(font))]


def finish(figure: Figure) -> None:
    """Make a figure readable, whatever drew it. Widths are estimated, since a trial drawing is slow."""
    for axes in figure.axes:
        for axis in (axes.xaxis, axes.yaxis):
            _separate_thousands(axis)
        _fit_ticks(axes)
    for text in figure.findobj(Text):
        text.set_fontfamily(_families)
        if not _MATH.search(text.get_text()):  # a log axis writes its powers as mathematics
            text.set_parse_math(False)
    width = figure.get_figwidth() * 72
    for text in figure.texts:
        _wrap(text, width * 0.94)
    for axes in figure.axes:
        _wrap(axes.xaxis.label, _room(axes))
        _wrap(axes.yaxis.label, axes.get_position().height * figure.get_figheight() * 72)
        for title in _titles(axes):
            _wrap(title, _room(axes))
    if figure.get_layout_engine() is None:
        with contextlib.suppress(RuntimeError):  # refused where a colour bar was laid out by hand
            figure.set_layout_engine("tight")


def ems(text: str) -> float:
    """About how wide the text's longest line is, in units of the font size."""
    return max(sum(_em(character) for character in line) for line in text.split("\n"))


def shorten(text: str, width: float = MAX_LABEL_EMS) -> str:
    if ems(text) <= width:
        return text
    widths = itertools.accumulate(_em(character) for character in text)
    return text[: sum(1 for used in widths if used <= width - 1)] + "…"


def _em(character: str) -> float:
    if unicodedata.east_asian_width(character) in "WF" or character in "MWmw%@":
        return 1
    if character in " iljtfr.,:;'()-/I":
        return 0.36
    return 0.7 if character.isupper() else 0.63


def _wrapped(text: str, width: float) -> str:
    lines = []
    for paragraph in text.split("\n"):
        line = ""
        for piece in _PIECES.findall(paragraph):
            if line and ems(line + piece.rstrip()) > width:
                lines.append(line.rstrip())
                line = ""
            line += piece
        lines.append(line)
    return "\n".join(lines)


def _wrap(text: Text, points: float) -> None:
    width = points / _size(text) / (1.12 if text.get_fontweight() in ("bold", 700) else 1)
    if ems(text.get_text()) > width:
        text.set_text(_wrapped(text.get_text(), width))


def _size(text: Text) -> float:
    return text.get_fontproperties().get_size_in_points()


def _titles(axes: Axes) -> list[Text]:
    return [axes.title, *(getattr(axes, name) for name in ("_left_title", "_right_title"))]


def _room(axes: Axes) -> float:
    """The width in points that the plot will have once its left-hand labels have taken theirs."""
    ticks = axes.yaxis.get_majorticklabels() if _names_ticks(axes.yaxis) else []
    labels = max((ems(tick.get_text()) * _size(tick) for tick in ticks), default=40)
    whole = axes.get_position().width * axes.figure.bbox.width / axes.figure.dpi * 72
    return float(max(whole * 1.14 - labels, whole * 0.4))


class _Thousands(ScalarFormatter):
    def __init__(self) -> None:
        super().__init__(useOffset=False, useMathText=False)
        self.set_powerlimits((-7, 16))

    def __call__(self, x: float, pos: int | None = None) -> str:
        text = super().__call__(x, pos)
        low, high = sorted(self.axis.get_view_interval()) if self.axis else (0, 0)
        if low >= 1700 and high <= 2200:  # years
            return text
        return re.sub(r"(?<![.\d])\d{4,}", lambda digits: f"{int(digits[0]):,}", text)


def _separate_thousands(axis: Any) -> None:
    if type(axis.get_major_formatter()) is ScalarFormatter:
        axis.set_major_formatter(_Thousands())


def _names_ticks(axis: Any) -> bool:
    """Whether the ticks are a fixed list of labels, not points on a scale."""
    formatter: Formatter = axis.get_major_formatter()
    return isinstance(formatter, StrCategoryFormatter) or isinstance(axis.get_major_locator(), FixedLocator)


def _relabel(axis: Any, labels: dict[float, str]) -> None:
    axis.set_major_locator(FixedLocator(list(labels)))
    axis.set_major_formatter(FuncFormatter(lambda place, _: labels.get(place, "")))


def _named_ticks(axis: Any) -> tuple[dict[float, str], float]:
    ticks = axis.get_majorticklabels()
    labels = {
        place: shorten(tick.get_text()) for place, tick in zip(axis.get_majorticklocs(), ticks, strict=False)
    }
    return labels, _size(ticks[0]) if ticks else 10


def _thinned(labels: dict[float, str], room_for: float) -> dict[float, str]:
    step = -(-len(labels) // max(int(room_for), 1))
    return dict(list(labels.items())[:: max(step, 1)])


def _fit_ticks(axes: Axes) -> None:
    if axes.name != "rectilinear" or not axes.axison:
        return
    if _names_ticks(axes.yaxis):
        labels, size = _named_ticks(axes.yaxis)
        height = axes.get_position().height * axes.figure.bbox.height / axes.figure.dpi * 72
        if labels:
            _relabel(axes.yaxis, _thinned(labels, height / size))
    if _names_ticks(axes.xaxis):
        _fit_named_ticks(axes)
    elif isinstance(axes.xaxis.get_major_formatter(), _Thousands) and axes.get_xscale() == "linear":
        ticks = axes.xaxis.get_majorticklabels()
        widest = max(((ems(tick.get_text()) + 1) * _size(tick) for tick in ticks), default=0)
        if widest * (len(ticks) - 1) > _room(axes):
            axes.xaxis.set_major_locator(
                MaxNLocator(max(int(_room(axes) / widest) - 1, 2), steps=[1, 2, 5, 10])
            )


def _fit_named_ticks(axes: Axes) -> None:
    """Leave the labels level if they fit, wrapped if need be; otherwise slant them and skip some."""
    labels, size = _named_ticks(axes.xaxis)
    if not labels:
        return
    room = _room(axes) / size
    slot = room / (len(labels) + 0.5) - 0.4
    level = {place: _wrapped(text, slot) for place, text in labels.items()}
    wraps = slot >= 4 or level == labels
    if wraps and all(ems(text) <= slot and text.count("\n") < 3 for text in level.values()):
        _relabel(axes.xaxis, level)
        axes.tick_params(axis="x", labelrotation=0)
        alignment = "center"
    else:
        _relabel(axes.xaxis, _thinned(labels, room / 1.7))
        axes.tick_params(axis="x", labelrotation=45)
        alignment = "right"
    for tick in axes.xaxis.get_majorticklabels():
        tick.set(horizontalalignment=alignment, rotation_mode="anchor")
