"""Measuring, wrapping and shortening chart text. Widths are estimated, since a trial drawing is slow."""

import itertools
import re
import unicodedata

MAX_LABEL_EMS = 18

# A line may break after a space or a CJK character, but not before closing punctuation.
_PIECES = re.compile(r"(?:[^\s\u2e80-\uffef]{1,30}|[（「]?\S)[、。，）」ー]*\s*|\s+")


def ems(text: str) -> float:
    """About how wide the text's longest line is, in units of the font size."""
    return max(sum(map(_em, line)) for line in text.split("\n"))


def shorten(text: str, width: float = MAX_LABEL_EMS) -> str:
    """Cut from the middle: long labels often differ only at the end."""
    if ems(text) <= width:
        return text
    head, tail = _fitting(text, 0.55 * (width - 1)), _fitting(text[::-1], 0.45 * (width - 1))
    return f"{head.rstrip()}…{tail[::-1].lstrip()}"


def wrap(text: str, width: float) -> str:
    lines = []
    for paragraph in text.split("\n"):
        line = ""
        for piece in _PIECES.findall(paragraph):
            if line and ems(line + piece.rstrip()) > width:
                lines.append(line.rstrip())
                line = ""
            line += piece
        lines.append(line)
    return "\n".join(lines)


def _fitting(text: str, width: float) -> str:
    return text[: sum(used <= width for used in itertools.accumulate(map(_em, text)))]


def _em(character: str) -> float:
    if unicodedata.east_asian_width(character) in "WF" or character in "MWmw%@…":
        return 1
    if character in " iljtfr.,:;'()-/I":
        return 0.36
    return 0.7 if character.isupper() else 0.63
