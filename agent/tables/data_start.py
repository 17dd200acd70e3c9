"""Where the data begins, going by the types of its cells."""

import re
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from agent.tables.kinds import Pattern, Row, filled, has_values, is_comment, is_year, kind_of

_LONG_TABLE = 20  # rows; no list of settings above a table has as many figures


@dataclass
class _Run:
    """Rows of data with no header between them."""

    labelled: bool
    rows: list[int] = field(default_factory=list)
    cells: int = 0
    width: int = 0


def end_of_long_table(rows: list[Row]) -> int:
    """Where the first long table ends if a far wider one follows, which must not make a title of it."""
    end = 0
    for _, group in groupby(rows, key=lambda row: filled(row) > 0):
        block = list(group)
        end += len(block)
        data = [row for row in block if filled(row) > 1 and has_values(row)]
        if len(data) >= max(_LONG_TABLE, 0.8 * len(block)):
            wider = max(map(filled, rows[end:]), default=0) > 1.2 * max(map(filled, block))
            headed = not has_values(next(row for row in block if filled(row) > 1))
            return end if wider and headed else len(rows)
    return len(rows)


def pattern_of_body(rows: list[Row]) -> Pattern:
    fills = sorted(filled(row) for row in rows)
    widest = fills[-2] if len(fills) > 1 and fills[-2] > 1 else fills[-1]
    wide = [row for row in rows if filled(row) > widest / 2 and not is_comment(row)]
    start = next((index for index, row in enumerate(wide) if has_values(row)), 0)
    # Where there is a choice, the first row with values is left out: it may be a header of years.
    return Pattern.of(wide[start + (len(wide) - start > 2) :])


def is_label_row(row: Row, pattern: Pattern) -> bool:
    fitting, other = pattern.compare(row)
    return other > fitting or _is_series(row, pattern)


def _is_series(row: Row, pattern: Pattern) -> bool:
    """Years, or even steps, across the columns of numbers."""
    columns = [index for index, kind in pattern.typed.items() if kind == kind_of(row[index]) == "number"]
    cells = [row[index] for index in columns]
    if not cells or len(cells) < pattern.compare(row)[0]:
        return False
    if all(map(is_year, cells)):
        return not pattern.years.intersection(columns)
    if len(cells) < 3 or not all(re.fullmatch(r"[0-9]{1,8}", cell) for cell in cells):
        return False
    steps = {int(after) - int(before) for before, after in pairwise(cells)}
    return len(steps) == 1 and steps != {0}


def first_data_row(rows: list[Row], pattern: Pattern) -> int | None:
    """The start of the first run of data that is more than a summary above the real table."""
    runs = _runs(rows, pattern)
    if not runs:
        return None
    largest = max(runs, key=lambda run: run.cells)

    def is_table(run: _Run) -> bool:
        as_wide = run.width >= 0.8 * largest.width and len(run.rows) > 1
        return run is largest or (run.labelled and (as_wide or run.cells * 2 > largest.cells))

    return next(filter(is_table, runs)).rows[0]


def _runs(rows: list[Row], pattern: Pattern) -> list[_Run]:
    runs: list[_Run] = []
    labels: Row | None = None  # the latest row of labels, until data follows it
    for index, row in enumerate(rows):
        fitting, other = pattern.compare(row)
        fill, above = filled(row), filled(rows[index - 1]) if index else 0
        in_table = bool(runs) and runs[-1].labelled and labels is None
        # Inside a table, only a break and a row without values can start another.
        may_head = (above <= 1 and not has_values(row)) if in_table else (not runs or labels or fill > above)
        heads = other > fitting or _heads_as_series(rows, index, labels, pattern)
        wide = fill * 2 > pattern.usual_fill
        if may_head and heads and wide:
            labels = row
        elif fitting and fitting >= other and not is_comment(row) and (runs or labels or wide):
            if fitting == other and not (in_table or labels):
                continue
            if labels or not runs:
                runs.append(_Run(labelled=labels is not None))
            run, labels = runs[-1], None
            run.rows.append(index)
            run.cells, run.width = run.cells + fill, max(run.width, fill)
    return runs


def _heads_as_series(rows: list[Row], index: int, labels: Row | None, pattern: Pattern) -> bool:
    """A row such as 1, 2, 3 is data if a complete header is above it, or its like below it."""
    if not _is_series(rows[index], pattern):
        return False
    if labels is not None:
        names = [labels[column] for column in pattern.typed]
        if all(names) and len(set(names)) == len(names):
            return False
    return not any(_is_series(row, pattern) for row in rows[index + 1 : index + 2])
