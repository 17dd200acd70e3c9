"""Requests that are recognised by rule, in English and Japanese, so that they cost no model call."""

import re
import unicodedata

from agent.tables import parse_reading_request


def _whole(pattern: str, text: str) -> re.Match[str] | None:
    tidy = unicodedata.normalize("NFKC", text).strip()
    return re.fullmatch(rf"(?:please,? )?(?:{pattern})(?:,? please)?[\s.!。]*", tidy, re.I | re.S)


def _argument(match: re.Match[str] | None) -> str | None:
    if match is None:
        return None
    return next((group for group in match.groups() if group), "").strip(" \"'“”「」『』`")


_DO = r"(?:する|して(?:ください|下さい)?)?"


def is_cancel(text: str) -> bool:
    english = r"(?:cancel|stop|abort)(?: (?:it|(?:this|that|the)(?: (?:run|analysis|plan))?))?\??"
    noun = rf"(?:キャンセル|中止|停止|ストップ)(?:{_DO}|で|[でを]?お願いします)"
    verb = r"(?:止|や)めて(?:ください|下さい)?"
    return bool(_whole(rf"{english}|(?:(?:分析|実行|処理)を)?(?:{noun}|{verb})", text))


def is_forget_thread(text: str) -> bool:
    return bool(
        _whole(rf"forget this thread|このスレッド(?:のデータ)?を(?:忘れて(?:ください)?|削除{_DO})", text)
    )


def is_help(text: str) -> bool:
    return bool(_whole(r"(?:help|\?|what can you do|ヘルプ|使い方(?:を教えて|は)?)\??", text))


def is_glossary_listing(text: str) -> bool:
    english = r"(?:(?:list|show)(?: the)? )?(?:glossary|definitions)|what do you remember\??"
    return bool(_whole(rf"{english}|用語集(?:を(?:表示{_DO}|見せて))?", text))


def is_saved_listing(text: str) -> bool:
    return bool(
        _whole(r"(?:(?:list|show)(?: the)? )?saved analyses|list saved|保存した分析(?:の一覧)?", text)
    )


def definition_to_remember(text: str) -> str | None:
    return _argument(
        _whole(
            r"remember(?:\s*:| that)\s*(.+?)|(?:覚えて(?:おいて)?|記憶)(?:ください)?\s*[:、]\s*(.+?)", text
        )
    )


def thing_to_forget(text: str) -> str | None:
    """A glossary entry or a saved analysis. Without the colon it may be mere feedback: "forget task 2"."""
    return _argument(
        _whole(r"forget(?:\s*:\s*|\s+)(.+?)|忘れて\s*:\s*(.+?)|(.+?)を忘れて(?:ください)?", text)
    )


def opens_with_command_and_colon(text: str) -> bool:
    return bool(
        re.match(r"\s*(?:please,? )?(?:remember|forget|(?:覚えて|記憶|忘れて)\w*)\s*[:：]", text, re.I)
    )


_FILE_FORMAT = re.compile(
    r"(?<![a-z])(?:csv|xlsx?|excel|png|pdf|html|image|file)(?![a-z])|エクセル|画像|ファイル", re.I
)


def name_to_save(text: str) -> str | None:
    english = r"save(?: (?:this|it|that))?(?: analysis)? as:?\s+(.{1,80}?)"
    japanese = rf"(?:この分析を|これを)?(.{{1,80}}?)(?:として|という名前で)保存{_DO}|保存\s*:\s*(.{{1,80}}?)"
    name = _argument(_whole(f"{english}|{japanese}", text))
    return None if name and _FILE_FORMAT.search(name) else name


def name_to_rerun(text: str) -> str | None:
    """An empty name means whichever analysis was saved last."""
    forms = [
        r"same(?: analysis)?(?: as (?:last \w+|before)| again)\??",
        r"(?:先週|前回|先月|いつも)と同じ(?:分析)?(?:で|を|ように)?(?:お願いします|して)?",
        r"(?:re-?)?run:?\s+(.{1,80}?)(?: (?:on|with) this(?: file| one)?)?",
        rf"(.{{1,80}}?)を再?実行{_DO}",
    ]
    return _argument(_whole("|".join(forms), text))


def asks_for_pull_request(text: str) -> bool:
    """Narrow, because the thread's data may itself be about pull requests."""
    english = (
        r"(?:can you )?(?:open|make|create|raise) an? (?:pull request\b.*|PR(?: (?:to|that|for) .*)?\??)"
    )
    return bool(
        _whole(
            rf"{english}|PR:.+|(?:この分析[のを])?(?:PR|プルリク(?:エスト)?)を(?:作成|作って|出して).*", text
        )
    )


def mentions_repository(text: str) -> bool:
    return bool(re.search(r"\bpull request\b|\bthe repo(?:sitory)?\b|プルリク|リポジトリ", text, re.I))


_PLEASANTRY = (
    r"thanks?(?: you)?(?: (?:a lot|so much|very much|all|everyone|team))?|thx|ty|cheers"
    r"|great|nice|cool|perfect|awesome|good (?:job|work)|got it|lol|wow|interesting"
    r"|(?:どうも)?ありがとう?(?:ございま(?:す|した))?|助かりま(?:す|した)|(?:了解|承知)(?:です|しました)?"
    r"|なるほど|お疲れ(?:様|さま)(?:です|でした)?|いいね"
)


def is_pleasantry(text: str) -> bool:
    """Thanks, emoji and the like, and nothing else."""
    rest = re.sub(rf":[\w+-]+:|\b(?:{_PLEASANTRY})\b|\+1", "", text, flags=re.I)
    return not any(character.isalnum() for character in rest)


def has_pleasantry(text: str) -> bool:
    return bool(re.search(rf"(?<![a-z])(?:{_PLEASANTRY})(?![a-z])", text, re.I))


def question_beside_reading_request(text: str) -> str:
    """The question in “Use the second sheet. What is revenue by region?”, or nothing."""
    clauses = re.split(r"(?<=[.;,]) |(?<=[。、\n])", text)
    rest = " ".join(clause for clause in clauses if not parse_reading_request(clause)).strip()
    asks = r"[?？]$|^(?:and |then )?(?:what|which|how|why|show|chart|plot|compare)\b|教えて|見せて|分析して"
    return rest if re.search(asks, rest, re.I) else ""


def is_assent(text: str) -> bool:
    return bool(
        _whole(
            r"ok(?:ay)?|yes|go(?: ahead)?|approved?|lgtm|looks good(?: to me)?|はい|承認|お願いします", text
        )
    )
