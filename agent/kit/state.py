"""What one run of generated code has recorded so far. `session` starts and reads it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import pandas as pd

if TYPE_CHECKING:
    from .lineage import Lineage, Source

Cell = int | float | str | None


@dataclass
class Value:
    name: str
    value: Cell
    unit: str


@dataclass
class Finding:
    """One statistical test. Without a p-value, the data did not allow one."""

    name: str
    method: str
    effect_name: str
    n: int
    effect: float | None = None
    low: float | None = None
    high: float | None = None
    p_value: float | None = None
    unit: str = ""
    signed: bool = True
    caveats: list[str] = field(default_factory=list)


@dataclass
class Table:
    frame: pd.DataFrame
    deliver: bool


@dataclass
class State:
    language: str = "en"
    values: dict[str, Value] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    tables: dict[str, Table] = field(default_factory=dict)
    originals: list[Source] = field(default_factory=list)  # the tables as they were read
    derived: list[Source] = field(default_factory=list)  # what `keep` and `join` returned
    used: list[Lineage] = field(default_factory=list)  # rows that reached a kit analysis
    prepared: list[Lineage] = field(default_factory=list)  # rows last seen in `keep` or `join`


current = State()


def say(en: str, ja: str) -> str:
    return ja if current.language == "ja" else en
