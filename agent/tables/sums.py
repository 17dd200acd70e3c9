"""Whether one row's figures are the sums of other rows, and how unlikely that is by chance."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from agent.tables.grid import Grid
from agent.tables.numbers import Mark, NumberCells
from agent.tables.shapes import Floats, Ints, group_by_shape

_LARGEST_GROUP = 300  # rows


@dataclass(frozen=True)
class Match:
    columns: int  # in which the row equals the sum
    compared: int
    digits: int  # significant digits that agree
    parts: int  # the most rows that went into one of the sums

    @property
    def holds(self) -> bool:
        """Not every column has to agree: a total row holds averages for rates."""
        return self.columns > 0 and (self.columns * 2 >= self.compared or self.digits >= 4)

    @property
    def adds_up(self) -> bool:
        return self.holds and self.parts > 1


class Sums:
    def __init__(self, body: Grid, columns: list[int]) -> None:
        self.body, self.columns = body, columns

    @cached_property
    def _values(self) -> Floats:
        size = len(self.body)
        cells = [NumberCells(group_by_shape(self.body.columns[index]), size) for index in self.columns]
        commas = sum(column.evidence["comma"] - column.evidence["point"] for column in cells) > 0
        dots_group = any(column.looks_grouped and "." in (column.ambiguous or ()) for column in cells)
        usual: Mark = "comma" if commas or dots_group else "point"
        values = np.zeros((size, len(cells)))
        for place, column in enumerate(cells):
            values[:, place] = column.read(
                max(column.evidence, key=column.evidence.__getitem__, default=usual)
            )
        return values

    def match(self, row: int, parts: Ints, mean: bool = False) -> Match:
        values, stated = self._values[parts[parts != row]], self._values[row]
        counts = (np.nan_to_num(values) != 0).sum(axis=0)
        sums = np.nansum(values, axis=0) / (np.maximum(1, (~np.isnan(values)).sum(axis=0)) if mean else 1)
        compared = np.flatnonzero(np.nan_to_num(stated))
        equal = [at for at in compared if _agrees(stated[at], sums[at], 1 if mean else counts[at])]
        digits = sum(_significant_digits(stated[at]) for at in equal if counts[at] > 1)
        return Match(len(equal), len(compared), digits, max((counts[at] for at in equal), default=0))

    def first_heads_group(self) -> bool:
        """Whether the first row is the sum of the next few, as a country is of its regions."""
        stated, running = self._values[0], np.nancumsum(self._values[1:_LARGEST_GROUP], axis=0)
        close = np.isclose(running, stated, rtol=1e-6) & (stated != 0)
        if not close.any():
            return False
        match = self.match(0, np.arange(int(close.sum(axis=1).argmax()) + 2))
        return match.parts > 1 and match.digits >= 4 and match.columns * 2 >= match.compared

    def outweighs(self, row: int, parts: Ints) -> bool:
        """About the sum or more, as under a list of the top ten."""
        values, stated = np.nan_to_num(self._values[parts]), self._values[row]
        if len(values) < 3:
            return False
        amounts = (values.min(axis=0) >= 0) & (values.max(axis=0) > 0)
        return bool(
            (amounts & (stated >= 0.95 * values.sum(axis=0)) & (stated > 1.5 * values.max(axis=0))).any()
        )


def _significant_digits(value: float) -> int:
    return len(f"{abs(value):.11e}".partition("e")[0].replace(".", "").rstrip("0"))


def _agrees(stated: float, computed: float, parts: int) -> bool:
    """Equal, allowing for each part having been rounded."""
    decimals = len(f"{stated:.6f}".rstrip("0").partition(".")[2])
    rounding = 10.0**-decimals * (0.5 + math.sqrt(parts) / 2)
    return bool(abs(stated - computed) <= min(rounding, abs(stated) * 0.002) + abs(stated) * 1e-9)
