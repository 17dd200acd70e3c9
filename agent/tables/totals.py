"""Rows that add up other rows, and would count every amount twice."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from agent.tables import words
from agent.tables.account import Account, Omitted, quoted, row_list
from agent.tables.body import omit_rows
from agent.tables.grid import Grid
from agent.tables.kinds import Pattern, Row, kind_of
from agent.tables.numbers import NumberCells
from agent.tables.shapes import Floats, Mask, group_by_shape, mask

_SMALL = 20_000  # rows; in a larger table only the ends and rows with blanks are searched
_EDGE = 30  # rows
_MOST_LABELLED = 5000
_MOST_SUMMED = 80  # columns


@dataclass(frozen=True)
class _Label:
    text: str
    column: int
    exact: bool  # "Total", as against "Total Wine & More"
    certain: bool  # "Grand total" is nobody's name


@dataclass(frozen=True)
class _Match:
    columns: int = 0  # in which the row equals the sum
    compared: int = 0
    digits: int = 0  # significant digits that agree: the more, the less it can be chance
    parts: int = 0  # the most rows that went into one of the sums

    @property
    def most(self) -> bool:
        return self.columns > 0 and (self.columns * 2 >= self.compared or self.digits >= 4)


def without_totals(body: Grid, names: list[str], account: Account) -> Grid:
    if len(body) < 2:
        return body
    search = _Search(body, names)
    totals = search.run()
    omit_rows(body, totals, Omitted.TOTAL, account)
    if doubtful := {at: text for at, text in sorted(search.doubtful.items()) if not totals[at]}:
        where, labels = (
            row_list(body.numbers[list(doubtful)].tolist()),
            quoted(dict.fromkeys(doubtful.values())),
        )
        account.warn(
            f"{labels.en} ({where.en}) may sum up other rows, but I kept it as data. "
            "If it does, say to leave it out, or sums will count it twice.",
            f"{labels.ja}（{where.ja}）は他の行の集計かもしれませんが、データとして残しました。"
            "集計行であれば、二重に数えないよう除外を指示してください。",
        )
    return body.where(~totals)


class _Search:
    def __init__(self, body: Grid, names: list[str]) -> None:
        self.body, self.size = body, len(body)
        self.sample = body.part(0, self.size - 1).sample()
        self.pattern = Pattern.of(self.sample)
        numeric = [index for index, kind in self.pattern.typed.items() if kind == "number"]
        self.summed = [index for index in numeric if not words.names_an_id(names[index])][:_MOST_SUMMED]
        self.totals = np.zeros(self.size, np.bool_)
        self.doubtful: dict[int, str] = {}
        self.rows = self._candidates()
        self.labels = {at: label for at, row in self.rows.items() if (label := _label(row))}
        self.ordinary = np.ones(self.size, np.bool_)
        self.ordinary[[at for at, label in self.labels.items() if label.exact or self._is_hollow(at)]] = False

    def run(self) -> Mask:
        closing = self.size
        while closing - 1 in self.labels or (closing > 1 and self._summary_label(closing - 1)):
            closing -= 1
        for at in range(closing, self.size):
            self.ordinary[at] &= at in self.labels
        if not self.ordinary.any():
            return self.totals
        previous = -1
        for at in sorted(self.labels):
            self.totals[at] = self._is_labelled_total(at, previous, at_edge=at >= closing or at == 0)
            previous = at if self.totals[at] or not self.ordinary[at] else previous
        for at in dict.fromkeys([*range(max(closing, self.size - _EDGE), self.size), self.size - 1, 0]):
            if at not in self.labels:
                self.totals[at] = self._is_unlabelled_total(at)
        return self.totals

    def _candidates(self) -> dict[int, Row]:
        positions = np.arange(self.size)
        if self.size > _SMALL:
            fills = self.body.fills()
            positions = positions[(fills < self.pattern.usual_fill) | (positions >= self.size - _EDGE)]
        hinted = np.zeros(len(positions), np.bool_)
        for column in self.body.columns[:8]:
            hinted |= mask(pc.match_substring_regex(column.take(positions), words.TOTAL_HINT))
        found = sorted(
            {0, *positions[hinted][-_MOST_LABELLED:].tolist(), *range(max(0, self.size - _EDGE), self.size)}
        )
        return dict(zip(found, self.body.rows(found), strict=True))

    @cached_property
    def _values(self) -> Floats:
        """A row of numbers for each row of the table."""
        values = np.zeros((self.size, len(self.summed)))
        cells = [NumberCells(group_by_shape(self.body.columns[index]), self.size) for index in self.summed]
        commas = sum(column.evidence["comma"] - column.evidence["point"] for column in cells) > 0
        for place, column in enumerate(cells):
            own = column.evidence.most_common(1)
            values[:, place] = column.read(
                own[0][0]
                if own
                else "comma"
                if commas or column.looks_grouped and "." in (column.ambiguous or ())
                else "point"
            )
        return values

    @cached_property
    def _describing(self) -> list[int]:
        """The columns that say what a row is about, and that ordinary rows fill."""
        rows = [row for row in self.sample if not _label(row)] or self.sample
        return [
            index
            for index, cells in enumerate(zip(*rows, strict=True))
            if (index not in self.summed or index == 0)
            and sum(kind_of(cell) in ("blank", "marker") for cell in cells)
            <= max(len(cells) // 10, len(cells) > 2)
        ]

    def _is_hollow(self, at: int) -> bool:
        """Whether the row lacks a name or date that the others have, or has a label in its place."""
        row, label = self.rows[at], self.labels.get(at)
        if label and label.column in self.pattern.typed and label.column in self._describing:
            return True
        blank = [index for index in self._describing if not row[index] or words.DASHES.fullmatch(row[index])]
        others = len(self._describing) - bool(label)
        return bool(blank) and (not label or label.exact or len(blank) * 2 >= others)

    def _summary_label(self, at: int) -> str:
        first = next((cell for cell in self.rows.get(at, []) if kind_of(cell) == "text"), "")
        return first if words.SUMMARY.fullmatch(words.label(first[:80])) else ""

    def _match(self, at: int, start: int = 0, stop: int | None = None, mean: bool = False) -> _Match:
        parts = self.ordinary[start:stop].copy()
        if start <= at < (stop or self.size):
            parts[at - start] = False
        values = self._values[start:stop][parts]
        counts = (np.nan_to_num(values) != 0).sum(axis=0)
        sums = np.nansum(values, axis=0) / (np.maximum(1, (~np.isnan(values)).sum(axis=0)) if mean else 1)
        stated = self._values[at]
        compared = [place for place, value in enumerate(stated) if value and not math.isnan(value)]
        equal = [
            place for place in compared if _agrees(stated[place], sums[place], 1 if mean else counts[place])
        ]
        digits = sum(
            len(f"{abs(stated[place]):.12g}".replace(".", "").strip("0"))
            for place in equal
            if counts[place] > 1
        )
        return _Match(len(equal), len(compared), digits, max((counts[place] for place in equal), default=0))

    def _is_labelled_total(self, at: int, previous: int, at_edge: bool) -> bool:
        label, hollow = self.labels[at], self._is_hollow(at)
        recurs = label.exact and sum(other.text == label.text for other in self.labels.values()) > 1
        if (hollow and (at_edge or label.certain)) or (label.certain and at_edge and not recurs):
            if label.exact or at or self._match(at).most:
                return True
        # Statistics list "Total" as a category ahead of its parts; that is part of their design.
        leads = (
            recurs
            and not hollow
            and self.labels[min(self.labels)].text == label.text
            and min(self.labels) == 0
        )
        matches = [self._match(at, previous + 1, at)] if at > previous + 1 and not leads else []
        if at_edge and not leads:
            matches.append(self._match(at))
        if label.exact or hollow:
            if any(
                match.most
                and (match.parts > 1 or hollow or label.certain or self.size == 2 or self.totals.any())
                for match in matches
            ):
                return True
        elif any(
            match.most
            and (match.parts > 1 or self.totals.any())
            and (match.digits > 1 or match.columns > 1 or at_edge)
            for match in matches
        ):
            return True
        if label.exact and at_edge and not recurs and at and self._outweighs(at):
            return True
        if label.exact or hollow:
            self.doubtful[at] = label.text
        return False

    def _outweighs(self, at: int) -> bool:
        """About the sum or more, as under a list of the top ten."""
        others = self._values[self.ordinary]
        sums = np.nansum(others, axis=0)
        return len(others) >= 3 and bool(
            (
                (self._values[at] >= 0.95 * sums)
                & (sums > 0)
                & (np.nan_to_num(others).min(axis=0) >= 0)
                & (self._values[at] > 1.5 * np.nan_to_num(others).max(axis=0))
            ).any()
        )

    def _is_unlabelled_total(self, at: int) -> bool:
        row, summary, hollow = self.rows[at], self._summary_label(at), self._is_hollow(at)
        if summary and (self.pattern.compare(row)[1] or (at and self.totals[at - 1 :].any())):
            return True
        if not (summary or hollow or self._stands_out(row)):
            return False
        match = self._match(at)
        if summary:
            if (match.most and match.parts > 1) or (
                at and self._match(at, mean=True).most and match.compared
            ):
                return True
            if not words.label(summary).startswith(("all ", "national")):
                self.doubtful[at] = summary
            return False
        if hollow:
            nameless = not any(row[index] for index in self._describing)
            return match.most and match.parts > 1 and (nameless or match.digits >= 3)
        if match.parts < 3 or match.columns * 2 < match.compared:
            return False
        dated = any(kind_of(cell) == "date" for cell in row)
        if match.digits >= 4 and (match.columns > 1 or not dated):
            return True
        if match.digits >= 2:
            self.doubtful[at] = next(cell for cell in row if cell)
        return False

    def _stands_out(self, row: Row) -> bool:
        """Spares a large table the adding up, unless the row has more digits than any sampled."""
        return self.size <= _SMALL or any(
            len(row[index].partition(".")[0])
            > 1 + max(len(other[index].partition(".")[0]) for other in self.sample[1:])
            for index in self.summed
        )


def _label(row: Row) -> _Label | None:
    texts = [
        (index, cell) for index, cell in enumerate(row[:8]) if kind_of(cell) == "text" and len(cell) <= 80
    ]
    found = [
        _Label(cell, index, bool(words.TOTAL.fullmatch(plain)), bool(words.CERTAIN_TOTAL.fullmatch(plain)))
        for index, cell in texts[:3]
        if words.TOTAL_WITHIN.search(plain := words.label(cell))
    ]
    return max(found, key=lambda label: label.exact, default=None)


def _agrees(stated: float, computed: float, parts: int) -> bool:
    """Equal, allowing for each part having been rounded."""
    decimals = len(f"{stated:.6f}".rstrip("0").partition(".")[2])
    rounding = 10.0**-decimals * (0.5 + math.sqrt(parts) / 2)
    return abs(stated - computed) <= min(rounding, abs(stated) * 0.002) + abs(stated) * 1e-9
