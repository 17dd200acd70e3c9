"""Requests that are recognised by rule, in English and Japanese, so that they cost no model call."""

import re
import unicodedata


def _whole(pattern: str, text: str) -> re.Match[str] | None:
    tidy = unicodedata.normalize("NFKC", text).strip()
    return re.fullmatch(rf"(?:please,? )?(?:{pattern})(?:,? please)?[\s.!。]*", tidy, re.I | re.S)


def _argument(match: re.Match[str] | None) -> str | None:
    if match is None:
        return None
    return next((group for group in match.groups() if group), "").strip(" \"'“”「」『』`")


_DO = r"(?:する|して(?:ください|下さい)?)?"


def is_cancel(text: str) -> bool:
    return bool(
        _whole(
            rf"(?:cancel|stop|abort)(?: (?:it|this|that|the run))?|(?:キャンセル|中止|停止){_DO}|止めて", text
        )
    )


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
    return _argument(_whole(r"forget\s*:?\s+(.+?)|忘れて\s*:\s*(.+?)|(.+?)を忘れて(?:ください)?", text))


def name_to_save(text: str) -> str | None:
    english = r"save(?: (?:this|it|that))?(?: analysis)? as:?\s+(.{1,80}?)"
    japanese = rf"(?:この分析を|これを)?(.{{1,80}}?)(?:として|という名前で)保存{_DO}|保存\s*:\s*(.{{1,80}}?)"
    return _argument(_whole(f"{english}|{japanese}", text))


def name_to_rerun(text: str) -> str | None:
    """An empty name means whichever analysis was saved last."""
    forms = [
        r"same(?: analysis)?(?: as (?:last \w+|before)| again)",
        r"(?:先週|前回|先月|いつも)と同じ(?:分析)?(?:で|を|ように)?(?:お願いします|して)?",
        r"(?:re-?)?run:?\s+(.{1,80}?)(?: (?:on|with) this(?: file)?)?",
        rf"(.{{1,80}}?)を再?実行{_DO}",
    ]
    return _argument(_whole("|".join(forms), text))


def asks_for_pull_request(text: str) -> bool:
    """Narrow, because the thread's data may itself be about pull requests."""
    english = r"(?:open|make|create|raise) an? (?:pull request|PR)\b.*|PR:.+"
    return bool(_whole(rf"{english}|プルリク(?:エスト)?を(?:作成|作って|出して).*", text))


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


def is_assent(text: str) -> bool:
    return bool(
        _whole(
            r"ok(?:ay)?|yes|go(?: ahead)?|approved?|lgtm|looks good(?: to me)?|はい|承認|お願いします", text
        )
    )
