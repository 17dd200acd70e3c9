"""Rows below the header that are not data: blanks, repeated headers, notes and further tables."""

import re

import numpy as np
import pyarrow.compute as pc

from agent.tables import words
from agent.tables.account import Account, Omitted
from agent.tables.grid import Grid
from agent.tables.kinds import Pattern, Row, filled, has_values, kind_of
from agent.tables.shapes import Ints, Mask, mask

_LONGEST_FOOTER = 300  # rows
_MOST_INSPECTED = 2000  # odd rows looked at one by one


def omit_rows(grid: Grid, rows: Mask, kind: Omitted, account: Account) -> None:
    positions = np.flatnonzero(rows)
    text = " / ".join(" ".join(filter(None, row)) for row in grid.rows(positions[:4]) if filled(row))
    account.omit(kind, grid.numbers[positions].tolist(), text)


def next_table(body: Grid, header: list[Row]) -> int | None:
    """Where another table starts: after a blank row, with a header of its own."""
    fills = body.fills()
    resumes = np.flatnonzero((fills[1:] > 0) & (fills[:-1] == 0)) + 1
    resumes = resumes[np.cumsum(fills > 1)[resumes - 1] > 0][:50]
    if not len(resumes):
        return None
    first = body.part(0, int(resumes[0]))
    pattern = Pattern.of([row for row in first.sample() if filled(row)])
    for start in map(int, resumes):
        rows = [row for row in body.rows(range(start, min(start + 10, len(body)))) if filled(row) > 1]
        if len(rows) < 2 or rows[0] in header or has_values(rows[0]) or not has_values(rows[1]):
            continue
        misplaced = pattern.compare(rows[0])[1]
        if not _is_marked(rows[0]) and (misplaced > 1 or misplaced == len(pattern.typed) == 1):
            return start
        if misplaced and pattern.compare(rows[1])[1] and filled(rows[0]) >= filled(rows[1]) and len(rows) > 2:
            return start
    return None


def without_asides(body: Grid, header: list[Row], account: Account) -> Grid:
    if not len(body):
        return body
    fills = body.fills()
    blank = fills == 0
    repeated = _repeats(body, header) & ~blank
    blank |= _rules(body)
    candidates = ~blank & ~repeated
    notes = np.zeros(len(body), np.bool_)
    if candidates.any():
        full = np.flatnonzero(candidates & (fills * 2 > fills[candidates].max()))
        sample = body.rows(full[:: len(full) // 100 + 1])
        pattern = Pattern.of(sample)
        notes = _footer(body, fills, candidates, pattern, sample) | _remarks(body, fills, candidates, pattern)
    omit_rows(body, repeated, Omitted.HEADER, account)
    omit_rows(body, notes, Omitted.NOTE, account)
    account.omit(Omitted.BLANK, body.numbers[blank].tolist())
    return body.where(candidates & ~notes)


def _repeats(body: Grid, header: list[Row]) -> Mask:
    repeated = np.zeros(len(body), np.bool_)
    for row in header:
        same = np.full(len(body), filled(row) > 1 or len(row) == 1)
        for column, name in zip(body.columns, row, strict=True):
            if same.any():
                same &= mask(pc.equal(column, name) if name else column.is_null())
        repeated |= same
    return repeated


def _rules(body: Grid) -> Mask:
    """Lines drawn with dashes."""
    first = body.columns[0]
    drawn = np.zeros(len(body), np.bool_)
    for start in ("---", "===", "+--", ":--", "___"):
        drawn |= mask(pc.starts_with(first, start))
    positions = np.flatnonzero(drawn)
    for position, row in zip(positions, body.rows(positions), strict=True):
        drawn[position] = bool(re.fullmatch(r"[-=+:_ ]+", "".join(row)))
    return drawn


def _is_marked(row: Row) -> bool:
    return bool(words.NOTE.match(words.plain(next(cell for cell in row if cell)[:80])))


def _footer(body: Grid, fills: Ints, candidates: Mask, pattern: Pattern, sample: list[Row]) -> Mask:
    """The closing run of rows without data, from the first one that is plainly a note."""
    present = np.flatnonzero(candidates)
    tail = present[1:][-_LONGEST_FOOTER:]
    after_gap = np.diff(present, prepend=present[0])[len(present) - len(tail) :] > 1
    gaps_are_rare = after_gap.sum() <= max(1, len(tail) // 10) or not after_gap[: len(tail) // 2].any()
    usual_width = int(np.median(body.widths[present[:1000]]))
    longest = [max(map(len, cells)) for cells in zip(*sample[: max(1, len(sample) * 3 // 4)], strict=True)]
    marks_are_usual = sum(map(_is_marked, sample)) * 3 > len(sample)
    notes = np.zeros(len(body), np.bool_)
    for position, gap, row in reversed(list(zip(tail, after_gap, body.rows(tail), strict=True))):
        fitting, other = pattern.compare(row)
        fill = int(fills[position])
        sparse = fill < pattern.usual_fill and fill <= max(2, pattern.usual_fill / 2)
        short = body.widths[position] < usual_width
        marked = _is_marked(row) and not marks_are_usual
        if _is_total(row):
            continue
        if not (sparse or short or marked) or (
            fitting > other and not (sparse and gap and gaps_are_rare and fill > fitting)
        ):
            break
        prose = any(len(cell) > max(30, 1.5 * most) for cell, most in zip(row, longest, strict=True))
        lone = fill == 1 and short and usual_width > 2 and (body.widths[present] == 1).sum() < 3
        if (
            (other and (sparse or short))
            or (marked and not fitting and (sparse or fill > 1))
            or (sparse and (prose or lone or (gap and gaps_are_rare)))
        ):
            notes[position:] = candidates[position:]
    for position, row in zip(tail, body.rows(tail), strict=True):
        notes[position] &= not _is_total(row)
    return notes


def _is_total(row: Row) -> bool:
    """A labelled total with a figure, which is judged, and counted, with the other totals."""
    first = next(cell for cell in row if cell)
    return len(first) < 40 and bool(words.TOTAL_WITHIN.search(words.label(first))) and has_values(row)


def _remarks(body: Grid, fills: Ints, candidates: Mask, pattern: Pattern) -> Mask:
    """Comments among the data, and lone headings in a column of numbers or dates."""
    hashed = mask(pc.starts_with(body.columns[0], "#"))
    hashed &= hashed.sum() * 2 < candidates.sum()
    positions = np.flatnonzero(candidates & (hashed | (fills == 1)))[:_MOST_INSPECTED]
    remarks = np.zeros(len(body), np.bool_)
    for position, row in zip(positions, body.rows(positions), strict=True):
        fitting, other = pattern.compare(row)
        if hashed[position] and not fitting and kind_of(row[0]) == "text":
            remarks[position] = fills[position] < pattern.usual_fill or row[0].startswith("# ")
        elif fills[position] == 1 and pattern.usual_fill > 1:
            remarks[position] = other > 0 and not has_values(row)
    return remarks
