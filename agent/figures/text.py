"""Sentences and words, in languages with and without spaces."""

import re
import unicodedata
from functools import lru_cache

_SENTENCE_END = re.compile(r"[。！？\n]+|(?<!\bvs)(?<!\be\.g)(?<!\bi\.e)[.!?]+(?=\s+[^a-z]|\s*$)")
_COMMON = {"the", "and", "for", "was", "were", "with", "that", "than", "are", "has", "have", "from", "per"}


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Spans that cover the text, each ending after its full stop."""
    ends = sorted({0, len(text), *(match.end() for match in _SENTENCE_END.finditer(text))})
    return list(zip(ends, ends[1:], strict=False))


@lru_cache(maxsize=4096)
def words(text: str) -> frozenset[str]:
    """Rough stems, and pairs of characters for Japanese."""
    text = _fold(text)
    stems = {word.removesuffix("s")[:6] for word in re.findall(r"[a-z]{3,}", text) if word not in _COMMON}
    return frozenset(stems | set(re.findall(r"(?=([\u30a1-\u30ff\u4e00-\u9fff]{2}))", text)))


def mentions(sentence: str, label: str) -> bool:
    """Whether the sentence names this label. A month such as 2024-03 may be named as March or 3月."""
    if len(label) == 1:
        return re.search(rf"(?<![A-Za-z\d.,]){re.escape(label)}(?![A-Za-z\d%]|[.,]\d)", sentence) is not None
    return _pattern(label).search(_fold(sentence)) is not None


@lru_cache(maxsize=4096)
def _pattern(label: str) -> re.Pattern[str]:
    forms = [re.escape(_fold(label)).replace("_", "[_ ]") + "s?"]
    if date := re.match(r"\d{4}-(0[1-9]|1[0-2])", label):
        month = int(date[1])
        name = "janfebmaraprmayjunjulaugsepoctnovdec"[month * 3 - 3 : month * 3]
        forms += [rf"{name}(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?", f"{month}月"]
    elif quarter := re.fullmatch(r"\d{4}[- ]?Q([1-4])", label):
        forms += [f"q{quarter[1]}", f"第{quarter[1]}四半期"]
    # Japanese has no spaces, so only a Latin label needs clear edges.
    edged = (rf"(?<![a-z\d]){form}(?![a-z\d]|[.,]\d)" if form[0].isascii() else form for form in forms)
    return re.compile("|".join(form.replace(r"月(?![a-z\d]|[.,]\d)", "月") for form in edged))


@lru_cache(maxsize=4096)
def _fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()
