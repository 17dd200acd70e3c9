"""How measures, filters and periods are named for a reader."""

import calendar

from agent.builtin import columns as roles
from agent.builtin.reading.periods import Period, containing
from agent.builtin.recipe import WEEKDAY, Cell, Filter, Measure
from agent.builtin.view import View
from agent.models import Language

_HOWS = {
    "sum": ("total {}", "{}の合計"),
    "mean": ("average {}", "{}の平均"),
    "median": ("median {}", "{}の中央値"),
    "min": ("lowest {}", "{}の最小値"),
    "max": ("highest {}", "{}の最大値"),
    "nunique": ("number of distinct {} values", "{}の種類数"),
}
_GRAINS = {"day": "日", "week": "週", "month": "月", "quarter": "四半期", "year": "年"}
_LIMITS = {
    ">": ("is over", "より大きい"),
    ">=": ("is at least", "以上"),
    "<": ("is under", "未満"),
    "<=": ("is at most", "以下"),
}


class Labels:
    def __init__(self, view: View, language: Language) -> None:
        self.view = view
        self.language = language

    def say(self, en: str, ja: str) -> str:
        return ja if self.language == "ja" else en

    def series(self, items: list[str], word: str = "and") -> str:
        if self.language == "ja":
            return ("、" if word == "and" else "または").join(items)
        return f"{', '.join(items[:-1])} {word} {items[-1]}" if len(items) > 1 else "".join(items)

    def measure(self, measure: Measure) -> str:
        name = measure.column
        if name is None:
            return self.say("number of rows", "件数")
        if measure.per:
            return self.say(f"{name} per {measure.per}", f"{measure.per}あたりの{name}")
        if measure.how == "rate":
            event = name if roles.is_flag(self.view[name]) else measure.hit
            return self.say(f"“{event}” rate", f"「{event}」の割合")
        if roles.words_of(name)[:1] == [_HOWS[measure.how][0].split()[0]]:
            return name  # not "total Total"
        return self.say(*_HOWS[measure.how]).format(name)

    def group(self, name: str | None) -> str:
        return self.say("day of the week", "曜日") if name == WEEKDAY else name or ""

    def level(self, group: str | None, value: Cell) -> str:
        if group and group != WEEKDAY and roles.is_flag(self.view[group]):
            return self.say(f"“{group}” rows", f"「{group}」に該当する行")
        return str(value)

    def grain(self, grain: str | None) -> str:
        return self.say(grain or "period", _GRAINS.get(grain or "", "期間"))

    def period(self, first: object, last: object) -> str:
        period = Period.from_text(first, last)
        year, month = period.first.year, period.first.month
        if period == containing(period.first, "year"):
            return self.say(f"{year}", f"{year}年")
        if period == containing(period.first, "month"):
            return self.say(f"{calendar.month_name[month]} {year}", f"{year}年{month}月")
        return str(first) if first == last else self.say(f"{first} to {last}", f"{first}〜{last}")

    def filter(self, one: Filter, opposite: bool = False) -> str:
        """The rows that it keeps, or with `opposite` those that it leaves out."""
        negated, name = one.negated != opposite, one.column
        values = [f"{value:,}" if type(value) in (int, float) else str(value) for value in one.values]
        verb, ending = ("is not", "以外") if negated else ("is", "")
        if one.test == "during":
            spans = [self.period(*span) for span in zip(one.values[::2], one.values[1::2], strict=True)]
            listed = self.series(spans, "or")
            return self.say(f"{name} {verb} in {listed}", f"{name}が{listed}{ending}")
        if one.test == "between":
            low, high = values
            return self.say(f"{name} {verb} between {low} and {high}", f"{name}が{low}〜{high}{ending}")
        if one.test in _LIMITS:
            en, ja = _LIMITS[one.limit(opposite)]
            return self.say(f"{name} {en} {values[0]}", f"{name}が{values[0]}{ja}")
        if one.test == "is" and one.values == (roles.yes_value(self.view[name]),):
            return (
                self.say(f"not {name}", f"{name}を除く")
                if negated
                else self.say(f"only {name}", f"{name}のみ")
            )
        name, listed = self.series([name, *one.elsewhere], "or"), self.series(values, "or")
        return self.say(f"{name} {verb} {listed}", f"{name}が{listed}{ending}")

    def filters(self, filters: tuple[Filter, ...]) -> str:
        """In brackets, ready to follow a noun."""
        listed = self.say("; ", "、").join(map(self.filter, filters))
        return self.say(f" ({listed})", f"（{listed}）") if filters else ""

    def opening(self, text: str) -> str:
        """With a capital, unless it starts with a column's name."""
        starts_with_name = any(text.startswith(f"{name} ") for name in self.view.columns)
        return text if starts_with_name or self.language == "ja" else text[:1].upper() + text[1:]
