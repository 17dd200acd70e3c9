"""Match a written figure with a fact, and refuse a match that could well be an accident."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from agent.figures.parsing import Figure
from agent.figures.text import mentions, words
from agent.figures.units import CURRENCIES, PERCENT, names_a_percentage, standard_unit, unit_scale

Origin = Literal["recorded", "table", "printed", "profile", "question", "earlier", "threshold"]
COUNT = "count"  # the unit of a number of rows, which is never a percentage or money

_PREFERRED: tuple[Origin, ...] = ("recorded", "table", "printed", "profile", "earlier", "question")
_RATE = re.compile(
    r"(?i)rate|ratio|share|growth|change|margin|proportion|fraction|lift|churn|yoy|mom|ctr|cvr|率|比|割合|シェア"
)
_CHANGE = re.compile(r"(?i)growth|(?<!absolute )change|yoy|増減|変化|成長|伸び|前[年月週期]")
_MAX_CHANCE = 0.01  # that some fact nearby would have matched an invented figure as well
_FEW = 3  # so few recorded or printed neighbours are not a crowd


@dataclass(frozen=True)
class Fact:
    value: float
    unit: str
    origin: Origin
    name: str = ""  # what it measures: a value's name, a column, the words of a printed line
    task: int | None = None
    table: str = ""
    row: str = ""  # in a table, its row's label
    rows: tuple[str, ...] = ()  # the labels of all that table's rows


class Facts:
    def __init__(self, facts: Iterable[Fact]) -> None:
        self._facts = list(facts)
        self._indexes: dict[tuple[str, bool], list[tuple[float, int]]] = {}

    def match(self, figure: Figure, sentence: str, task: int | None = None) -> Fact | None:
        """The fact that the figure stands for. `task` is preferred where several would do."""
        low, high = figure.limits
        candidates = [
            fact
            for _, fact in self._between(figure, low, high)
            if _agrees_in_sign(figure, fact) and self._is_meant(figure, fact, sentence)
        ]
        return min(candidates, key=lambda fact: _rank(fact, sentence, task), default=None)

    def _between(self, figure: Figure, low: float, high: float) -> Iterator[tuple[float, Fact]]:
        key = (figure.unit, figure.step < 1)
        if key not in self._indexes:
            readings = ((size, n) for n, fact in enumerate(self._facts) for size in _sizes(fact, *key))
            self._indexes[key] = sorted(readings)
        index = self._indexes[key]
        for size, n in index[bisect_left(index, (low, -1)) : bisect_right(index, (high, len(self._facts)))]:
            yield size, self._facts[n]

    def _is_meant(self, figure: Figure, fact: Fact, sentence: str) -> bool:
        if fact.origin == "threshold":
            return figure.bound in ("over", "under") and abs(figure.value) == abs(fact.value)
        if fact.origin == "question" and figure.value != fact.value:
            return False
        if fact.row and not mentions(sentence, fact.row):
            if any(mentions(sentence, other) for other in fact.rows):
                return False  # Tokyo's figure in a sentence about Osaka
        elif fact.row or figure.unit == "p" or words(fact.name) & words(sentence):
            return True
        return not self._is_crowded(figure, fact.origin)

    def _is_crowded(self, figure: Figure, origin: Origin) -> bool:
        """Whether facts of this origin lie so thickly here that nearly any figure would hit one."""
        low, high = figure.limits
        size = max(abs(figure.value), figure.step)
        nearby = {near for near, fact in self._between(figure, size / 2, size * 2) if fact.origin == origin}
        if len(nearby) <= _FEW and origin not in ("table", "profile"):
            return False
        others = len(nearby) - (origin == "table")
        return others * (high - low) / (size * 1.5) > _MAX_CHANCE * (5 if origin == "recorded" else 1)


def _sizes(fact: Fact, unit: str, has_decimals: bool) -> Iterator[float]:
    """What the fact comes to when it is written in this unit; nothing if it cannot be."""
    size, own = abs(fact.value), standard_unit(fact.unit)
    if fact.origin == "threshold":
        yield from (size, size * 100) if unit == PERCENT else (size,)
    elif unit == "p" or fact.unit == "p":
        if fact.unit == "p" and unit in ("p", ""):
            yield size
    elif unit in (PERCENT, "points"):
        if own == PERCENT or names_a_percentage(fact.name) or (unit == "points" and fact.unit != COUNT):
            yield size
        if not fact.unit:
            is_rate = _RATE.search(fact.name)
            if is_rate or (has_decimals and size != int(size)):
                yield size
            if size <= 1 or is_rate:
                yield size * 100
        elif fact.unit.casefold() in ("points", "pt", "pts", "ポイント"):
            yield size
    elif unit == "times":
        if own == PERCENT and _CHANGE.search(fact.name):
            yield 1 + fact.value / 100
        elif own == "times" or not fact.unit:
            yield size
    elif not (unit in CURRENCIES and (fact.unit == COUNT or own not in ("", unit))):
        yield size * unit_scale(fact.unit)
        if not unit:
            yield size


def _agrees_in_sign(figure: Figure, fact: Fact) -> bool:
    if figure.signed:
        return figure.value * fact.value >= 0
    # The sign of a difference depends on which side came first; that of a change does not.
    return figure.direction * fact.value >= 0 or figure.unit == "times" or not is_a_change(fact.name)


def is_a_change(name: str) -> bool:
    return _CHANGE.search(name) is not None


def _rank(fact: Fact, sentence: str, task: int | None) -> tuple[bool, int, int]:
    preference = _PREFERRED.index(fact.origin) if fact.origin in _PREFERRED else len(_PREFERRED)
    shared = len(words(f"{fact.name} {fact.row}") & words(sentence))
    return task is not None and fact.task != task, preference, -shared
