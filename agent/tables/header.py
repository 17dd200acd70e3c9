"""Which rows name the columns."""

import re
from collections import Counter
from dataclasses import dataclass

from agent.tables import words
from agent.tables.data_start import end_of_long_table, first_data_row, is_label_row, pattern_of_body
from agent.tables.kinds import Pattern, Row, filled, has_values, is_comment, is_rule, kind_of

SEARCHED_ROWS = 200
_MOST_HEADER_ROWS = 8
_UNIT = re.compile(r"[(\[（].*[)\]）]|[%‰°℃$€£¥円人件]\w?|[千万億]\w|[kcm]?[gm]|USD|EUR|JPY|#\w.*")


@dataclass(frozen=True)
class Header:
    rows: list[int]  # none if the table has no header
    data_starts: int


def find_header(rows: list[Row]) -> Header:
    """Find where the data begins, then look above it for the fullest row of labels."""
    rows = rows[: end_of_long_table(rows)]
    pattern = pattern_of_body(rows)
    first = first_data_row(rows, pattern)
    if first is None:
        return _header_of_text(rows)
    used = [index for index, cells in enumerate(zip(*rows[first : first + 50], strict=True)) if any(cells)]
    return _Search(rows, first, pattern, used).header()


@dataclass(frozen=True)
class _Search:
    rows: list[Row]
    first: int  # the first row that is surely data
    pattern: Pattern
    used: list[int]  # the columns that hold data

    def header(self) -> Header:
        main = self._main_row()
        if main is None:
            start = self.first
            while start and self._could_be_data(self.rows[start - 1]):
                start -= 1
            return Header([], start)
        chosen = [main]
        for index in range(main + 1, self.first):
            if not filled(self.rows[index]) or is_rule(self.rows[index]):
                continue
            if not self._continues(self.rows[index], [self.rows[at] for at in chosen]):
                break
            chosen.append(index)
        while chosen[0] and len(chosen) < _MOST_HEADER_ROWS:
            if not self._groups(self.rows[chosen[0] - 1], [self.rows[at] for at in chosen]):
                break
            chosen.insert(0, chosen[0] - 1)
        return Header(chosen[:_MOST_HEADER_ROWS], chosen[-1] + 1)

    def _could_be_data(self, row: Row) -> bool:
        fitting, other = self.pattern.compare(row)
        return fitting >= other and filled(row) > max(1, self.pattern.usual_fill / 2)

    def _main_row(self) -> int | None:
        candidates = [index for index in range(self.first) if self._can_name(self.rows[index])]
        labelled = [index for index in candidates if is_label_row(self.rows[index], self.pattern)]
        coverage = {
            index: self._named(self.rows[index]) * (0.75 if is_comment(self.rows[index]) else 1)
            for index in labelled or candidates
        }
        fullest = [index for index in coverage if coverage[index] >= 0.8 * max(coverage.values())]
        if not fullest:
            return None
        main = fullest[-1]
        while main - 1 in fullest and not (len(self.used) <= 3 and _is_setting(self.rows[main - 1])):
            main -= 1
        return main

    def _named(self, row: Row) -> int:
        return sum(bool(row[index]) for index in self.used)

    def _can_name(self, row: Row) -> bool:
        if is_rule(row) or (self.pattern.compare(row)[0] and not is_label_row(row, self.pattern)):
            return False
        if filled(row) == 1 and len(self.used) > 1:  # a title, unless it heads one of two columns
            return len(self.used) == 2 and self._named(row) == 1 and not _is_setting(row)
        reaches_across = any(row[index] for index in self.used[(len(self.used) + 1) // 2 :])
        return self._named(row) * 2 > len(self.used) or (reaches_across and self._named(row) > 1)

    def _continues(self, row: Row, header: list[Row]) -> bool:
        """Whether a row between the header and the first values holds sub-headings or units."""
        typed, first_column = self.pattern.typed, self.used[0]
        labels = [row[index] for index in typed if kind_of(row[index]) not in ("blank", "marker")]
        if not labels or (self.pattern.compare(row)[0] and not is_label_row(row, self.pattern)):
            return False
        if filled(row) == 1 and row[first_column] and len(self.used) > 1:
            return len(header) > 1  # the name of the first column, or else the heading of a section
        return (
            not row[first_column]
            or _is_incomplete(header, self.used[1:])
            or (len(set(labels)) > 1 and len(labels) >= min(3, len(typed)))
            or all(_UNIT.fullmatch(label) for label in labels)
        )

    def _groups(self, row: Row, header: list[Row]) -> bool:
        """Whether the row above the header names groups of its columns, rather than being a title."""
        places = [index for index, cell in enumerate(row) if cell]
        if not places or is_rule(row) or _is_setting(row):
            return False
        left, incomplete = self.used[0], _is_incomplete(header, self.used)
        if len(places) == 1:
            return incomplete and left < places[0] < self.used[-1] and len(row[places[0]]) <= 30
        if places == [left, left + 1] and len(self.used) > 3:  # a name and its value, most likely
            return not header[0][left] and _is_incomplete(header, self.used[1:])
        return incomplete or not (row[left] or has_values(row))


def _is_setting(row: Row) -> bool:
    """Such as "Account:, Savings" or a comment, above the table."""
    first = words.plain(next((cell for cell in row if cell), ""))
    return bool(re.search(r":(?!\d)", first) or words.NOTE.match(first))


def _is_incomplete(header: list[Row], columns: list[int]) -> bool:
    names = [tuple(row[index] for row in header) for index in columns]
    return len(set(names)) < len(names) or not all(any(name) for name in names)


def _header_of_text(rows: list[Row]) -> Header:
    """With no numbers or dates to go by: the first row that is about as full as the table."""
    fills = [0 if is_rule(row) or is_comment(row) else filled(row) for row in rows]
    counts = Counter(fills)
    usual = max(counts, key=lambda fill: fill * counts[fill])
    wide = [index for index, fill in enumerate(fills) if fill + (fill and not rows[index][0]) >= 0.7 * usual]
    main = wide[0]
    # A few rows set off by a blank line are a preamble, if the table then goes on unbroken.
    gap = next((index for index in wide[1:6] if not filled(rows[index - 1])), None)
    if gap and all(fills[gap : gap + 10]) and len(rows) > gap + 2:
        preamble = [index for index in wide if index < gap]
        if all(_is_setting(rows[index]) or fills[index] < max(2, usual) for index in preamble):
            main = gap if usual > 1 or len(preamble) == 1 else main
    below = [row for row in rows[main + 1 :] if row != rows[main]]
    recurring = sum(any(row[at] == cell for row in below) for at, cell in enumerate(rows[main]) if cell)
    return Header([], main) if recurring * 2 > fills[main] else Header([main], main + 1)


def column_names(header: list[Row], width: int) -> list[str]:
    """The header rows joined; blank where a column has none."""
    rows = [[" ".join(cell.split()) for cell in row[:width]] for row in header]
    for level, row in enumerate(rows[:-1]):
        for index in range(1, width):  # a group's name stands only over its first column
            starts_group = any(upper[index] != upper[index - 1] for upper in rows[:level])
            spans = any(lower[index] and lower[index - 1] for lower in rows[level + 1 :])
            if not row[index] and spans and not starts_group:
                row[index] = row[index - 1]
    parts = (
        [row[at] for row in rows if row[at] and not words.DASHES.fullmatch(row[at])] for at in range(width)
    )
    return [" ".join(dict.fromkeys(part)) for part in parts]
