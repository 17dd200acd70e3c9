"""Match the figures of a sentence with facts, and refuse a match that could well be an accident.

"$48,213.70" can hardly hit a fact by chance. "12%" easily can, so its sentence must point to the fact.
"""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import get_args

from agent.figures.facts import Fact, Origin
from agent.figures.parsing import Figure
from agent.figures.text import mentions, words

_NEGLIGIBLE = 0.01  # the chance that an invented figure would have matched some fact as well
_TOLERABLE = 0.15  # the same, among the few values that the code singled out
_DISTINCTIVE = 3  # a word in the names of this many records, or fewer, points to them
_COMPARABLE = 20  # a fact within this factor of a figure may be what it was meant to be


@dataclass(frozen=True)
class Setting:
    """Where a figure stands."""

    sentence: str
    clause: str
    others: list[Figure]  # in the same sentence
    task: int | None  # preferred where several facts would do


class _Scale:
    """The facts that can be written in one unit, in order of size."""

    def __init__(self, facts: list[Fact], unit: str, has_decimals: bool) -> None:
        readings = ((size, fact) for fact in facts for size in fact.sizes(unit, has_decimals))
        self._readings = sorted(readings, key=_size)
        uses = {(word, fact.record) for _, fact in self._readings if fact.task for word in fact.words}
        spread = Counter(word for word, _ in uses)
        self._distinctive = {word for word, records in spread.items() if records <= _DISTINCTIVE}

    def between(self, low: float, high: float) -> list[tuple[float, Fact]]:
        readings = self._readings
        return readings[bisect_left(readings, low, key=_size) : bisect_right(readings, high, key=_size)]

    def points_to(self, text: str, fact: Fact) -> bool:
        if fact.row:
            return mentions(text, fact.row)
        return not self._distinctive.isdisjoint(fact.words & words(text))


class Facts:
    def __init__(self, facts: Iterable[Fact]) -> None:
        self._facts = list(facts)
        self._scales: dict[tuple[str, bool], _Scale] = {}

    def match(self, figure: Figure, setting: Setting) -> Fact | None:
        def rank(fact: Fact) -> tuple[bool, int, int]:
            shared = len((fact.words | words(fact.row)) & words(setting.sentence))
            return setting.task not in (None, fact.task), get_args(Origin).index(fact.origin), -shared

        ranked = sorted(self._candidates(figure, setting.sentence), key=rank)
        return next((fact for fact in ranked[:50] if self._is_meant(figure, fact, setting)), None)

    def _scale(self, figure: Figure) -> _Scale:
        key = (figure.unit, figure.step < 1)
        if key not in self._scales:
            self._scales[key] = _Scale(self._facts, *key)
        return self._scales[key]

    def _candidates(self, figure: Figure, sentence: str) -> list[Fact]:
        facts = (fact for _, fact in self._scale(figure).between(*figure.limits))
        return [f for f in facts if f.agrees_in_sign(figure) and not _is_about_another_row(sentence, f)]

    def _is_meant(self, figure: Figure, fact: Fact, setting: Setting) -> bool:
        if fact.origin == "threshold":
            return figure.bound in ("over", "under") and abs(figure.value) == abs(fact.value)
        if fact.origin == "question":
            return figure.value == fact.value
        scale, size = self._scale(figure), max(abs(figure.value), figure.step)
        nearby = scale.between(size / 2, size * 2)
        if figure.unit == "p" or scale.points_to(setting.clause, fact):
            return True
        if _chance(figure, [near for near, _ in nearby]) <= _NEGLIGIBLE and _digits(figure) > 2:
            return True
        beside = [found for other in setting.others for found in self._candidates(other, setting.sentence)]
        is_quoted_with = fact.record in {found.record for found in beside}
        if is_quoted_with and fact.row and mentions(setting.sentence, fact.row):
            return True
        taken = {(found.record, found.hint) for found in beside}
        for _, rival in scale.between(size / _COMPARABLE, size * _COMPARABLE):
            is_free = rival.task and (rival.record, rival.hint) not in taken
            if is_free and scale.points_to(setting.clause, rival):
                return False  # the clause names something of this kind, and that has another value
        if scale.points_to(setting.sentence, fact):
            return True
        if fact.origin == "profile":
            return not fact.row and bool(fact.words & words(setting.sentence))
        chance = _chance(figure, [near for near, other in nearby if other.origin == fact.origin])
        if fact.origin == "table":
            return chance <= _NEGLIGIBLE
        return chance <= _TOLERABLE or is_quoted_with


def _size(reading: tuple[float, Fact]) -> float:
    return reading[0]


def _digits(figure: Figure) -> int:
    """Roughly how many digits the figure commits to."""
    low, high = figure.limits
    return len(str(int(min(high / (high - low), 1e9)))) if high > low else 9


def _chance(figure: Figure, nearby: list[float]) -> float:
    """How much of the range from half to twice the figure is covered by the facts that it misses."""
    low, high = figure.limits
    misses = {size for size in nearby if not low <= size <= high}
    return len(misses) * (high - low) / (max(abs(figure.value), figure.step) * 1.5)


def _is_about_another_row(sentence: str, fact: Fact) -> bool:
    """Tokyo's figure is wrong in a sentence about Osaka."""
    if not fact.row or mentions(sentence, fact.row):
        return False
    return any(mentions(sentence, other) for other in fact.rows)
