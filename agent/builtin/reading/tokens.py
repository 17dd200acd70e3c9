"""Cuts a request into tokens, so that every word is either understood or known not to be."""

import difflib
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from agent.builtin import columns as roles
from agent.builtin.reading.periods import Period, extent, find_periods
from agent.builtin.reading.vocabulary import KEYWORDS, SYNONYMS
from agent.builtin.view import View
from agent.models import Column

_NUMBER = re.compile(
    r"(?<![a-z0-9.])[$€£¥]?(-?\d{1,15}(?:,\d{3})*(?:\.\d+)?)(?:(万|億|千|[km]\b| million)|st|nd|rd|th)?%?(?![a-z])",
    re.IGNORECASE,
)
_SCALES = {"千": 1e3, "k": 1e3, "万": 1e4, "m": 1e6, " million": 1e6, "億": 1e8}
_SPELLED = {"first": 1, "second": 2, "third": 3, "two": 2, "three": 3, "four": 4, "five": 5, "ten": 10}
_BREAK = re.compile(
    r"[?!;。\n]|\.(?=\s|$)|(?:,? and|,)(?= (?:what|how|which|why|do|does|did|is|are|show|compare)\b)"
    r"|(?<=[かて])、|、(?=また|そして|それと)",
    re.IGNORECASE,
)
# Hiragana between other scripts is grammar, so it is never reported as an unknown word.
_WORD = re.compile(r"[^\W_ぁ-ヿ一-鿿々]+(?:[-&][^\W_ぁ-ヿ一-鿿々]+)*|[ァ-ヺー一-鿿々]+")
_ENDINGS = "(?:e|es|s|ed|ing|al|ors?|ers?)?"
_EXACT, _KEYWORD, _LOOSE, _FILLER = range(4)  # among equally long readings, the first of these wins


@dataclass
class Token:
    tag: str  # a keyword's tag, or column, value, period, number, break or unknown
    text: str
    start: int
    column: str = ""
    value: str = ""
    number: float = 0
    period: Period | None = None
    guessed: bool = False  # the plan should say how this was read
    gap: str = ""  # the small words and punctuation since the token before

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def tokenize(request: str, view: View) -> list[Token]:
    text = unicodedata.normalize("NFKC", request).strip()
    readings = [*_names(text, view), *_general(text, view)]
    taken = [False] * len(text)
    tokens = []
    for _, token in sorted(readings, key=lambda item: (-len(item[1].text), item[0])):
        if token.text and not any(taken[token.start : token.end]):
            taken[token.start : token.end] = [True] * len(token.text)
            tokens.append(token)
    rest = "".join(" " if used else character for character, used in zip(text, taken, strict=True))
    tokens += [Token("unknown", found[0], found.start()) for found in _WORD.finditer(rest)]
    tokens.sort(key=lambda token: token.start)
    tokens = _partial_names([token for token in tokens if token.tag != "filler"], text, view)
    for before, token in pairwise([Token("break", "", 0), *tokens]):
        token.gap = text[before.end : token.start].strip().lower()
        _prefer_keyword(before, token, view)
    return tokens


def _general(text: str, view: View) -> Iterator[tuple[float, Token]]:
    if view.time:
        for found, period, guessed in find_periods(text, extent(view.time)):
            yield _KEYWORD, Token("period", found[0], found.start(), period=period, guessed=guessed)
    for tag, pattern in (*KEYWORDS.items(), ("break", _BREAK)):
        for found in pattern.finditer(text):
            rank = _FILLER if tag in ("filler", "rows") else _KEYWORD
            yield rank, Token(tag, found[0], found.start())
    for found in _NUMBER.finditer(text):
        number = float(found[1].replace(",", "")) * _SCALES.get((found[2] or "").lower(), 1)
        yield _KEYWORD, Token("number", found[0], found.start(), number=number)
    for found in re.finditer(rf"\b({'|'.join(_SPELLED)})\b", text, re.IGNORECASE | re.ASCII):
        yield _KEYWORD, Token("number", found[0], found.start(), number=_SPELLED[found[0].lower()])
    for found, _ in _spellings(view.table.name, text):
        yield _FILLER, Token("rows", found[0], found.start())


def _names(text: str, view: View) -> Iterator[tuple[float, Token]]:
    for name, column in view.columns.items():
        short = re.sub(r"\s*[(（\[].*[)）\]]$", "", name)
        if roles.is_id(column):  # "customers" means customer_id
            short = re.sub(r"[ _]?(id|ID|Id|番号|コード)$", "", short)
        for alias in dict.fromkeys([name, short]):
            for found, how in _spellings(alias, text):
                if how != "exact" or not _is_common(found[0]) or _is_marked(found, name):
                    rank = _EXACT if how == "exact" and alias == name else _LOOSE
                    guessed = how == "synonym" and not roles.is_id(column)
                    yield rank + guessed / 2, Token("column", found[0], found.start(), name, guessed=guessed)
    for name, column in view.columns.items():
        for value in _values(column):
            for found, how in _spellings(value, text):
                is_vague = len(value) < 3 and value.isascii()
                if (is_vague or _is_keyword(found[0])) and not _is_marked(found, value):
                    continue
                rank = _EXACT if how == "exact" else _LOOSE
                yield rank, Token("value", found[0], found.start(), name, value)


def _values(column: Column) -> list[str]:
    if column.kind not in ("text", "id") or roles.is_flag(column):
        return []
    return [item.value for item in column.frequent if len(item.value) <= 80 and not item.value.isdigit()]


def _is_keyword(word: str) -> bool:
    return any(pattern.fullmatch(word) for tag, pattern in KEYWORDS.items() if tag != "rows")


def _is_common(word: str) -> bool:
    return len(word) <= 3 and word.isascii() and _is_keyword(word)


def _is_marked(found: re.Match[str], name: str) -> bool:
    """Whether an everyday word is written as a name: quoted, or capitalised within a sentence."""
    before = found.string[: found.start()]
    if before.endswith(('"', "“", "「", "`", "=", "= ", " '")):
        return True
    is_opening = not before.strip() or before.rstrip()[-1] in ".?!"
    is_english = found.string[found.end() :].startswith(" ") and _is_keyword(name)
    return found[0] == name != name.lower() and name != "I" and not (is_opening and is_english)


def stem(word: str) -> str:
    cut = re.sub(r"(ies|ing|ed|es|al|ors?|ers?|(?<!s)s|e|y)$", "", word)
    return cut if len(cut) >= 4 or (len(cut) == 3 and word == cut + "s") else word


def _spellings(name: str, text: str) -> Iterator[tuple[re.Match[str], str]]:
    """Where the text says this name: exactly, inflected, or by a synonym."""
    words = roles.words_of(name)
    plain = " ".join(words)
    synonyms = SYNONYMS.get(plain) or SYNONYMS.get(plain.removesuffix("s"), [])
    lowered = text.lower()
    for how, parts in (("exact", words), ("inflected", words), *(("synonym", s.split()) for s in synonyms)):
        if not parts or stem(parts[0]) not in lowered:
            continue
        *leading, last = map(re.escape, parts)
        if how != "exact" and parts[-1].isascii() and len(parts[-1]) > 2:
            last = re.escape(stem(parts[-1])) + (
                "(?:y|ies)" if parts[-1].endswith(("y", "ies")) else _ENDINGS
            )
        body = r"[\W_]{0,3}".join([*leading, last])
        edge = "[a-z0-9]" if plain.isascii() and parts[0].isascii() else "(?!)"
        yield from (
            (found, how) for found in re.finditer(f"(?<!{edge}){body}(?!{edge})", text, re.IGNORECASE)
        )


def _partial_names(tokens: list[Token], text: str, view: View) -> list[Token]:
    """Read an unknown word as the column that it is a part or a misspelling of."""
    kept: list[Token] = []
    earlier: list[str] = []
    for token in tokens:
        fitting = _columns_like(token.text, view) if token.tag == "unknown" else []
        both = [name for name in earlier if name in fitting]
        if both and token.start - kept[-1].end <= 1:  # two words of one name
            kept[-1].column, kept[-1].text, earlier = both[0], text[kept[-1].start : token.end], both
            continue
        if fitting:
            token.tag, token.column, token.guessed = "column", fitting[0], True
        kept.append(token)
        earlier = fitting
    return kept


def _columns_like(word: str, view: View) -> list[str]:
    word = word.lower()
    forms = [stem(form) for form in (word, *SYNONYMS.get(word, []))]
    fitting = []
    for name in view.columns:
        parts = roles.words_of(name)
        whole = "".join(parts)
        is_part = any(
            len(form) > 2 and (form in map(stem, parts) or (len(form) > 4 and whole.endswith(form)))
            if form.isascii()
            else len(form) > 1 and form in whole
            for form in forms
        )
        if is_part or (len(word) > 4 and difflib.get_close_matches(word, [whole], cutoff=0.85)):
            fitting.append(name)
    return sorted(fitting, key=len)


def _prefer_keyword(token: Token, following: Token, view: View) -> None:
    """In "total revenue", "total" is a keyword even where a column has that name."""
    if token.tag == following.tag == "column" and not following.gap:
        for tag in ("sum", "mean", "median", "min", "max"):
            if KEYWORDS[tag].fullmatch(token.text) and roles.is_quantity(view[following.column]):
                token.tag, token.column = tag, ""
