"""Which rows name the columns."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from agent.tables import words
from agent.tables.kinds import Pattern, Row, filled, has_values, kind_of

SEARCHED_ROWS = 200
_MOST_HEADER_ROWS = 8
_UNIT = re.compile(r"[(\[（].*[)\]）]|[%‰°℃$€£¥円人件]\w?|[千万億]\w|[kcm]?[gm]|#\w.*")


@dataclass(frozen=True)
class Header:
    rows: list[int]  # none if the table has no header
    data_starts: int


def find_header(rows: list[Row]) -> Header:
    """Find where the data begins by its types, then look above it for the fullest row of labels."""
    pattern = _pattern_of_body(rows)
    first = _first_data_row(rows, pattern) if pattern.typed else None
    if first is None:
        return _header_of_text(rows)
    used = _used_columns(rows[first:])
    above = [index for index in range(first) if _can_name(rows[index], used, pattern)]
    if not above:
        start = first
        while start and filled(rows[start - 1]) > max(1, pattern.usual_fill / 2):
            start -= 1
        return Header([], start)
    coverage = {index: _coverage(rows[index], used) for index in above}
    fullest = [index for index in above if coverage[index] >= 0.8 * max(coverage.values())]
    main = fullest[-1]
    while main - 1 in fullest and not (_is_setting(rows[main - 1]) and len(used) <= 3):
        main -= 1
    return _with_neighbours(rows, main, first, used, pattern)


def is_label_row(row: Row, pattern: Pattern) -> bool:
    """Labels where the data has values, or a series of years or other steps across the columns."""
    fitting, other = pattern.compare(row)
    if other > fitting:
        return True
    numbers = [row[index] for index, kind in pattern.typed.items() if kind == kind_of(row[index]) == "number"]
    if len(numbers) < fitting or not all(re.fullmatch(r"\d{1,8}", cell) for cell in numbers):
        return False
    values = [int(cell) for cell in numbers]
    steps = {after - before for before, after in pairwise(values)}
    if values and all(1900 <= value <= 2100 or 190001 <= value <= 210012 for value in values):
        return len(values) > 1 or other > 0
    return (len(values) >= 3 and len(steps) == 1 and steps != {0}) or (
        other > 0 and other == fitting and 0 not in pattern.typed
    )


def _pattern_of_body(rows: list[Row]) -> Pattern:
    fills = sorted(filled(row) for row in rows)
    widest = fills[-2] if len(fills) > 1 and fills[-2] > 1 else fills[-1]
    wide = [row for row in rows if filled(row) > widest / 2 and not row[0].startswith("# ")]
    start = next((index for index, row in enumerate(wide) if has_values(row)), 0)
    # Where there is a choice, the first row with values is left out: it may be a header of years.
    return Pattern.of(wide[start + (len(wide) - start > 2) :])


def _first_data_row(rows: list[Row], pattern: Pattern) -> int | None:
    """The start of the first run of data that is more than a summary above the real table."""
    runs: list[list[int]] = []
    labelled: list[bool] = []
    after_labels, previous_fill = False, 0
    series_are_data = sum(is_label_row(row, pattern) for row in rows) > max(6, len(rows) / 2)
    for index, row in enumerate(rows):
        fitting, other = pattern.compare(row)
        fill = filled(row)
        labels = other > fitting or (not series_are_data and is_label_row(row, pattern))
        if (
            labels
            and fitting
            and (runs or after_labels)
            and _has_like_neighbour(rows, index, pattern, after_labels)
        ):
            labels = other > fitting
        if labels and fill > pattern.usual_fill / 2 and (not runs or fill > previous_fill):
            after_labels = True
        elif (
            fitting > other
            and not row[0].startswith("# ")
            and (runs or after_labels or fill * 2 > pattern.usual_fill)
        ):
            if after_labels or not runs:
                runs.append([])
                labelled.append(after_labels)
            runs[-1].append(index)
            after_labels = False
        previous_fill = fill
    if not runs:
        return None
    sizes = [sum(filled(rows[index]) for index in run) for run in runs]
    widths = [max(filled(rows[index]) for index in run) for run in runs]
    largest = sizes.index(max(sizes))
    for run, size, width, has_labels in zip(runs, sizes, widths, labelled, strict=True):
        as_wide = width >= 0.8 * widths[largest]
        if size == max(sizes) or (has_labels and (size * 2 > max(sizes) or (as_wide and len(run) > 1))):
            return run[0]
    return None


def _has_like_neighbour(rows: list[Row], index: int, pattern: Pattern, after_labels: bool) -> bool:
    """Whether a row of steps (1, 2, 3) is just data: it follows data, or a header that is complete."""
    above = rows[index - 1]
    if after_labels:
        names = [above[column] for column in pattern.typed]
        return all(names) and len(set(names)) == len(names)
    return filled(above) * 2 > filled(rows[index])


def _used_columns(rows: list[Row]) -> list[int]:
    return [index for index, cells in enumerate(zip(*rows[:50], strict=True)) if any(cells)]


def _coverage(row: Row, used: list[int]) -> float:
    named = sum(bool(row[index]) for index in used)
    return named * (0.75 if row[0].startswith("# ") else 1)


def _can_name(row: Row, used: list[int], pattern: Pattern) -> bool:
    named = sum(bool(row[index]) for index in used)
    if _is_rule(row) or (pattern.compare(row)[0] and not is_label_row(row, pattern)):
        return False
    if filled(row) == 1 and len(used) > 1:  # a title, unless it heads one of two columns
        return len(used) == 2 and named == 1 and not _is_setting(row) and not row[0].startswith("#")
    return named * 3 >= len(used) or named > 2


def _is_rule(row: Row) -> bool:
    return bool(re.fullmatch(r"[-=+:_]{3,}", "".join(row)))


def _is_setting(row: Row) -> bool:
    """Such as "Account:, Savings" above the table."""
    cells = [cell for cell in row if cell]
    return bool(cells) and (
        bool(re.search(r"[:：]( |$)|：", cells[0])) or bool(words.NOTE.match(words.plain(cells[0])))
    )


def _is_incomplete(rows: list[Row], used: list[int]) -> bool:
    names = [tuple(row[index] for row in rows) for index in used]
    return len(set(names)) < len(names) or not all(any(name) for name in names)


def _with_neighbours(rows: list[Row], main: int, first: int, used: list[int], pattern: Pattern) -> Header:
    chosen = [main]
    for index in range(main + 1, min(first, main + _MOST_HEADER_ROWS)):
        if not filled(rows[index]) or _is_rule(rows[index]):
            continue
        if not _continues(rows[index], [rows[at] for at in chosen], used, pattern):
            break
        chosen.append(index)
    while chosen[0] and len(chosen) < _MOST_HEADER_ROWS:
        if not _groups(rows[chosen[0] - 1], [rows[at] for at in chosen], used):
            break
        chosen.insert(0, chosen[0] - 1)
    return Header(chosen, chosen[-1] + 1)


def _continues(row: Row, header: list[Row], used: list[int], pattern: Pattern) -> bool:
    """Whether a row between the header and the first values holds sub-headings or units."""
    labels = [row[index] for index in pattern.typed if kind_of(row[index]) not in ("blank", "marker")]
    if not labels or (filled(row) == 1 and row[used[0]] and len(used) > 1):
        return False
    if pattern.compare(row)[0] and not is_label_row(row, pattern):
        return False
    return (
        not row[used[0]]
        or _is_incomplete(header, used[1:])
        or len(set(labels)) == len(pattern.typed) > 1
        or len(set(labels)) > 2
        or all(_UNIT.fullmatch(label) for label in labels)
    )


def _groups(row: Row, header: list[Row], used: list[int]) -> bool:
    """Whether the row above the header names groups of its columns, rather than being a title."""
    cells = [cell for cell in row if cell]
    if not cells or _is_rule(row) or _is_setting(row):
        return False
    if len(cells) == 1:
        column = row.index(cells[0])
        return column > used[0] and len(cells[0]) <= 30 and _is_incomplete(header, used) and column < used[-1]
    if row[used[0]] and len(cells) == 2 and row[used[0] + 1] and len(used) > 3:  # a name and its value
        return not header[0][used[0]] and _is_incomplete(header, used[1:])
    return _is_incomplete(header, used) or not (row[used[0]] or has_values(row))


def _header_of_text(rows: list[Row]) -> Header:
    """With no numbers or dates to go by: the first row that is about as full as the table."""
    fills = [0 if _is_rule(row) or row[0].startswith("# ") else filled(row) for row in rows]
    usual = max(
        Counter(fill for fill in fills if fill).most_common(),
        key=lambda pair: pair[0] * pair[1],
        default=(0,),
    )[0]
    wide = [
        index
        for index, fill in enumerate(fills)
        if fill >= 0.7 * usual or (fill and fill == usual - 1 and not rows[index][0])
    ]
    main = wide[0]
    # A few wide rows set off by a blank line are a preamble.
    gap = next((index for index in wide[1:6] if not filled(rows[index - 1])), None)
    if gap and all(fills[gap : gap + 10]) and len(rows) - gap > 2 * gap:
        settings = usual > 1 and all(
            _is_setting(rows[index]) or fills[index] < usual for index in wide if index < gap
        )
        main = gap if settings or (usual == 1 and gap == wide[1]) else main
    below = [row for row in rows[main + 1 :] if row != rows[main]]
    recurring = sum(
        bool(cell) and any(row[index] == cell for row in below) for index, cell in enumerate(rows[main])
    )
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
    return [" ".join(dict.fromkeys(row[index] for row in rows if row[index])) for index in range(width)]
