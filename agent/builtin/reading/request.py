"""What one question asks for: its measures, groups, filters and the kind of words that it uses."""

from dataclasses import dataclass, field

from agent.builtin.reading.periods import Period
from agent.builtin.reading.token import Token
from agent.builtin.recipe import Cell, Filter, Grain, How, Measure
from agent.builtin.view import View

COMPARING = {"compare", "higher", "lower"}
MOVING = {"change", "up", "down"}
GRAINS: tuple[Grain, ...] = ("day", "week", "month", "quarter", "year")


@dataclass
class Request:
    view: View
    text: str
    tags: list[str]
    hows: list[How]
    measures: list[Measure] = field(default_factory=list)
    groups: list[str] = field(default_factory=list)
    levels: tuple[Cell, ...] = ()  # named groups of the first grouping, to be compared
    filters: list[Filter] = field(default_factory=list)
    periods: list[Period] = field(default_factory=list)
    lifted: list[str] = field(default_factory=list)  # columns whose earlier filters are taken off
    date: str | None = None
    grain: Grain | None = None
    top: int | None = None
    averaged: bool = False  # "average revenue per day": the mean of totals, not of rows
    unknown: list[str] = field(default_factory=list)
    essential: list[str] = field(default_factory=list)  # the unknown words that name a measure or a group
    absent: list[str] = field(default_factory=list)  # those that name rows to keep or leave out
    unsupported: list[str] = field(default_factory=list)
    words: list[tuple[str, str]] = field(default_factory=list)  # each keyword's tag and text, unless used up
    guesses: list[Token] = field(default_factory=list)

    def says(self, *tags: str) -> bool:
        return any(tag in self.tags for tag in tags)

    def columns(self) -> list[str]:
        named = [name for measure in self.measures for name in (measure.column, measure.per) if name]
        return [*named, *self.groups, *(one.column for one in self.filters)]


def during(date: str, *periods: Period) -> Filter:
    return Filter(column=date, test="during", values=tuple(day for p in periods for day in p.as_text()))
