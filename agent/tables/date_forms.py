"""Where the parts of a date stand in a shape such as "99/99/9999 9:99 PM"."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

from agent.tables.shapes import LONGEST_VALUE

Order = Literal["day", "month", "year"]
Span = tuple[int, int]

# English, German, French, Spanish, Portuguese, Italian, Dutch, Swedish, Russian, Polish and Turkish.
_MONTH_NAMES = [
    "january januar jänner janvier enero janeiro gennaio januari января январь stycznia ocak",
    "february februar février fevrier febrero fevereiro febbraio februari февраля февраль lutego şubat",
    "march märz mrz mars marzo março maart mrt марта март marca mart",
    "april avril abril aprile апреля апрель kwietnia nisan",
    "may mai mayo maio maggio mei maj мая май maja mayıs",
    "june juni juin junio junho giugno июня июнь czerwca haziran",
    "july juli juillet julio julho luglio июля июль lipca temmuz",
    "august août aout agosto augustus augusti августа август sierpnia ağustos",
    "september septembre septiembre setembro settembre сентября сентябрь września eylül",
    "october oktober octobre octubre outubro ottobre октября октябрь października ekim",
    "november novembre noviembre novembro ноября ноябрь listopada kasım",
    "december dezember décembre decembre diciembre dezembro dicembre декабря декабрь grudnia aralık",
]
_MONTHS = {
    name[:length]: month
    for month, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in (3, 4, len(name))
    if name[:length] != "jui"
}
# The year before each era's first.
_ERAS = {"明治": 1867, "大正": 1911, "昭和": 1925, "平成": 1988, "令和": 2018, "民國": 1911, "民国": 1911}
_ERAS |= {era[0]: year for era, year in list(_ERAS.items())[:5]}
_ERAS |= dict(zip("MTSHR", _ERAS.values(), strict=False))
ZONES = {"Z": 0, "UTC": 0, "GMT": 0, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9, "KST": 9}
ZONES |= {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}

_HALF_DAY = r"[AaPp]\.? ?[Mm]\.?|午前|午後|上午|下午|오전|오후"
_TIME = re.compile(
    rf"(?:(?<=9)[T_:;-]|(?<=[日)])|,? (?:at |um |à |- )?)(?P<early>{_HALF_DAY})? ?"
    rf"(?P<hour>99?)(?:(?:[:時时]|(?<= 99)[.h]|(?<= 9)[.h]|(?<=9-99-99-99)\.)(?P<minute>99?)分?"
    rf"(?:[:.]?(?P<second>99?)秒?(?:[.,:](?P<fraction>9+))?)?|時|(?= ?[AaPp][Mm]))"
    rf" ?(?P<late>{_HALF_DAY})?(?: Uhr)? ?(?P<zone>Z|[A-Z]{{2,4}}|[A-Z][a-z]+/\w+)?"
    r" ?(?:(?P<sign>[+-])(?P<zone_hour>99?)(?::?(?P<zone_minute>99))?)?"
    r"(?: \(?[A-Z]{3,4}\)?)?(?P<year> 9999)?$"
)
_COMPACT = re.compile(
    r"(?P<date>9{8})(?:(?:[T _-](?=9999))?(?P<hour>99)(?P<minute>99)?(?P<second>99)?)?"
    r"(?:(?:\.999)?\[[-+]?99?:)?(?P<zone>Z|(?<=:)[A-Z]{3}(?=]))?]?"  # OFX ends in [-5:EST]
)
_FILLER = re.compile(
    r"(?i)\b(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\b\.?"
    r"|^(?:mo|di|mi|do|fr|sa|so)\b\.?|^(?:(?:mon|diens|donners|frei|sams|sonn)tag|mittwoch"
    r"|(?:lun|mar|mercre|jeu|vendre|same)di|dimanche|lunes|martes|miércoles|jueves|viernes|sábado|domingo)\b"
    r"|(?:星期|周|週)[一二三四五六日天]|[월화수목금토일]요일"
    r"|\([月火水木金土日월화수목금토일祝・]+\)"
    r"|[月火水木金土日]曜日?|(?<=9)(?:st|nd|rd|th|er)\b|\b(?:of|de|г)\b"
)
_ERA = re.compile(rf"({'|'.join(_ERAS)})\.? ?(99?9?|元)[年./-] ?(99?)(?:月|[月./-] ?(99?)日?)?")
_YEAR_FIRST = re.compile(r"(9999|99)[年년/] ?(99?)[月월](?: ?(99?)[日일]|[分度期])?|(9999)-?M(99)")
_NUMERIC = re.compile(r"(9{1,4})([-/.]|\. | )(99?)\2(9{1,4})\.?")
_YEAR_MONTH = re.compile(
    r"(?P<year>9999)(?:[-/.]|\. )(?P<month>99?)|(?P<month_first>99?)[-/.](?P<year_last>9999)"
)
_PARTS: dict[Order, tuple[str, str, str]] = {
    "day": ("day", "month", "year"),
    "month": ("month", "day", "year"),
    "year": ("year", "month", "day"),
}


@dataclass(frozen=True)
class DateForm:
    """`layouts` holds the places of year, month and day: for each order, or under None if fixed."""

    layouts: dict[Order | None, dict[str, Span]]
    month: int = 0  # when it is given by name
    era: int = 0
    clock: dict[str, Span] = field(default_factory=dict)
    afternoon: bool | None = None  # None on a 24-hour clock
    zone: str = ""  # a name, or the sign of the offset in `clock`


@lru_cache(maxsize=4096)
def date_form(shape: str) -> DateForm | None:
    if len(shape) > LONGEST_VALUE or "9" not in shape:
        return None
    shape = shape.partition(" as of ")[0]  # brokers add the value date to the booking date
    time = _COMPACT.fullmatch(shape)
    if time:
        day_part = time["date"]
    elif time := _TIME.search(shape, shape.index("9") + 1):  # "Mon 01.01.2024" has no time
        day_part = shape[: time.start()]
        if time["year"]:  # "Mon Jan 5 10:00:00 2025"
            day_part = day_part.ljust(time.start("year")) + time["year"]
    else:
        day_part = shape
    # Blanked rather than removed, so that every digit keeps its place.
    day = _calendar(_FILLER.sub(lambda found: " " * len(found[0]), day_part))
    if not day or not time:
        return day
    said = time.groupdict()
    half = said.get("early") or said.get("late")
    parts = ("hour", "minute", "second", "fraction", "zone_hour", "zone_minute")
    return DateForm(
        day.layouts,
        day.month,
        day.era,
        clock={part: time.span(part) for part in parts if said.get(part)},
        afternoon=(half[0] in "Pp" or half in ("午後", "下午", "오후")) if half else None,
        zone=said.get("sign") or said["zone"] or "",
    )


def _calendar(text: str) -> DateForm | None:
    start, end = len(text) - len(text.lstrip(" ,")), len(text.rstrip(" ,"))
    if found := _ERA.fullmatch(text, start, end):
        spans = {
            part: found.span(at) for at, part in enumerate(_PARTS["year"], 2) if "9" in (found[at] or "")
        }
        return DateForm({None: spans}, era=_ERAS[found[1]])
    if found := _YEAR_FIRST.fullmatch(text, start, end):
        runs = [found.span(at) for at in range(1, 6) if found[at]]
        return DateForm({None: dict(zip(_PARTS["year"], runs, strict=False))})
    if found := _NUMERIC.fullmatch(text, start, end):
        return _three_numbers([found.span(at) for at in (1, 3, 4)], found[2])
    if found := _YEAR_MONTH.fullmatch(text, start, end):
        spans = {
            name.partition("_")[0]: found.span(name) for name, digits in found.groupdict().items() if digits
        }
        return DateForm({None: spans})
    if text == "9" * 8:
        return DateForm(
            _orders(["day", "month"], [(0, 2), (2, 4), (4, 8)]) | _orders(["year"], [(0, 4), (4, 6), (6, 8)])
        )
    if text == "9" * 6:
        year_month: dict[Order | None, dict[str, Span]] = {None: {"year": (0, 4), "month": (4, 6)}}
        return DateForm(year_month | _orders(["year", "day", "month"], [(0, 2), (2, 4), (4, 6)]))
    return _with_month_name(text)


def _orders(orders: list[Order], spans: list[Span]) -> dict[Order | None, dict[str, Span]]:
    return {order: dict(zip(_PARTS[order], spans, strict=True)) for order in orders}


def _three_numbers(spans: list[Span], separator: str) -> DateForm | None:
    first, _, last = (end - start for start, end in spans)
    year_first = dict(zip(_PARTS["year"], spans, strict=True))
    if first == 4 and last <= 2:
        return DateForm({None: year_first})
    if first == 3 and last <= 2 and separator == "/":  # Taiwan counts its years from 1912
        return DateForm({None: year_first}, era=_ERAS["民國"])
    orders: list[Order] = ["day", "month"] if first <= 2 and last in (2, 4) else []
    if first == 2 and last <= 2:
        orders.append("year")
    return DateForm(_orders(orders, spans)) if orders and (separator != " " or last == 4) else None


def _with_month_name(text: str) -> DateForm | None:
    names = re.findall(r"[^\W\d]+", text)
    month = _MONTHS.get(names[0].lower()) if len(names) == 1 else None
    if not month or re.search(r"[^\w\s,./'-]", text):
        return None
    runs = [found.span() for found in re.finditer(r"9+", text)]
    sizes = [end - start for start, end in runs]
    if sizes == [4] or re.fullmatch(r"\D+(?:-| ?')99", text):
        return DateForm({None: {"year": runs[0]}}, month)
    if sizes in ([4, 1], [4, 2]):
        return DateForm({None: {"year": runs[0], "day": runs[1]}}, month)
    if sizes in ([1, 2], [2, 2], [1, 4], [2, 4]):
        return DateForm({None: {"day": runs[0], "year": runs[1]}}, month)
    return None
