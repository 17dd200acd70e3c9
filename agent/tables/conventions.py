"""The choices that a table's columns make together, decimal mark and date order, and their account."""

import re
from collections import Counter, defaultdict

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from agent.models import Phrase, ReadOptions
from agent.tables.account import Account, plural, quoted, row_list
from agent.tables.columns import Draft, Typed, as_number, draft, excel_dates
from agent.tables.date_forms import Order
from agent.tables.dates import LAST_SHORT_YEAR, DateCells, Locale, Moments
from agent.tables.grid import Grid
from agent.tables.numbers import Mark, NumberCells, is_currency
from agent.tables.shapes import Mask, mask

_ORDERS = {
    "day": Phrase(en="day first", ja="日/月/年"),
    "month": Phrase(en="month first", ja="月/日/年"),
    "year": Phrase(en="year first", ja="年/月/日"),
}
_MARKS = {
    "point": Phrase(en="decimal point", ja="ピリオド"),
    "comma": Phrase(en="decimal comma", ja="カンマ"),
}
_CURRENCY_COLUMN = re.compile(r"currency|\bccy\b|währung|devise|valuta|moneda|moeda|通貨|币种|통화")
_DAYLIGHT_SAVING = 60  # minutes


def type_columns(
    names: list[str], body: Grid, options: ReadOptions, separator: str, account: Account
) -> list[Typed]:
    drafts = [draft(name, text) for name, text in zip(names, body.columns, strict=True)]
    typist = _Typist(drafts, body, options, separator, account)
    columns = [typist.finish(index, column) for index, column in enumerate(drafts)]
    typist.report()
    return columns


class _Typist:
    def __init__(
        self, drafts: list[Draft], body: Grid, options: ReadOptions, separator: str, account: Account
    ) -> None:
        self.body, self.options, self.account = body, options, account
        numbers = [column.cells for column in drafts if isinstance(column.cells, NumberCells)]
        dates = [column.cells for column in drafts if isinstance(column.cells, DateCells)]
        self.marks: Counter[Mark] = Counter(
            cells.evidence.most_common(1)[0][0] for cells in numbers if cells.evidence
        )
        self.marks += Counter[Mark]("point" for column in drafts if column.has_decimal_point)
        self.orders = {cells.certain_order for cells in dates} - {None}
        names = " ".join(column.name for column in drafts)
        self.has_currency_column = bool(_CURRENCY_COLUMN.search(names.lower()))
        self.continental = separator == ";"
        signs = names + "".join(unit for cells in numbers for unit in cells.units)
        self.locale = Locale(self._local_order(signs))
        # Columns that share a remark are named together. Keys are (is a warning, English, Japanese).
        self.remarks: dict[tuple[bool, str, str], list[str]] = defaultdict(list)
        self.examples: dict[object, tuple[str, str]] = {}
        self.markers: Counter[str] = Counter()

    def _local_order(self, signs: str) -> Order | None:
        if re.search(r"[\u3040-\u9fff\uac00-\ud7af¥]", signs):
            return "year"
        if (
            self.continental
            or self.marks["comma"]
            or re.search(r"[£€₹à-ÿа-я]|EUR|GBP|(?i:datum|fecha)", signs)
        ):
            return "day"
        return "month" if re.search(r"\$|USD", signs) else None

    def finish(self, index: int, column: Draft) -> Typed:
        if isinstance(column.cells, DateCells):
            return self._dates(column, column.cells)
        typed = self._numbers(column, column.cells) if isinstance(column.cells, NumberCells) else column.cells
        if column.near_miss:
            self._remark(
                column,
                True,
                "kept as text, because too many cells are neither valid numbers nor valid dates.",
                "数値や日付として読めないセルが多いため、文字列のままにしました。",
            )
        if pa.types.is_string(typed.values.type):
            if typed.values.null_count > column.text.null_count:
                self._count_markers(column, mask(typed.values.is_null()))
            if index in self.body.padded and typed.kind == "text":
                self._remark(
                    column,
                    True,
                    "labels that differ only by spaces around them were read as the same.",
                    "前後の空白だけが違う値は、同じ値として読みました。",
                )
        if dated := excel_dates(typed):
            self._remark(
                column,
                True,
                "numbers such as 45292 were read as Excel dates.",
                "45292 のような数値を Excel の日付として読みました。",
            )
        return dated or typed

    def report(self) -> None:
        for (warning, en, ja), names in self.remarks.items():
            listed = quoted(names)
            (self.account.warn if warning else self.account.note)(f"{listed.en}: {en}", f"{listed.ja}：{ja}")
        if self.markers:
            count, listed = self.markers.total(), quoted(marker for marker, _ in self.markers.most_common())
            self.account.note(
                f"Read as missing: {plural(count, 'cell')} with {listed.en}.",
                f"{listed.ja}のセル {count:,} 個は欠損として読みました。",
            )

    def _remark(self, column: Draft, warning: bool, en: str, ja: str) -> None:
        self.remarks[warning, en, ja].append(column.name)

    def _numbers(self, column: Draft, cells: NumberCells) -> Typed:
        units = sorted(cells.units)
        if len(units) > 1:
            listed = quoted(units)
            if not (self.has_currency_column and all(map(is_currency, units))):
                self._remark(
                    column,
                    True,
                    f"kept as text, because it mixes units ({listed.en}).",
                    f"単位が混在しているため（{listed.ja}）、文字列のままにしました。",
                )
                return Typed(column.name, "text", column.text)
            self._remark(
                column,
                True,
                f"mixes currencies ({listed.en}); add up each on its own.",
                f"通貨が混在しています（{listed.ja}）。合計は通貨ごとに出してください。",
            )
        mark = self._mark(column, cells)
        values = cells.read(mark)
        missing = np.isnan(values)
        self._count_unread(column, missing, Phrase(en="numbers", ja="数値"))
        if cells.forms and cells.written_whole(mark) and np.abs(values[~missing]).max(initial=0) < 2**53:
            array = pa.array(np.where(missing, 0, values).astype(np.int64), mask=missing)
        else:
            array = pa.array(values, mask=missing)
        unit = units[0] if len(units) == 1 else None
        self._remark_on_numbers(column, cells, mark, unit)
        return as_number(column.name, array, unit)

    def _remark_on_numbers(self, column: Draft, cells: NumberCells, mark: Mark, unit: str | None) -> None:
        if unit == "%":
            self._remark(
                column, False, "percentages, so 12.5 means 12.5%.", "百分率です（12.5 は 12.5% の意味）。"
            )
            if any(
                not form.unit and group.pick(next(iter(form.places.values()))).max() > ord("0")
                for group, form in cells.forms
            ):
                self._remark(
                    column,
                    True,
                    "only some cells have a % sign; all were read as written.",
                    "% の付いたセルと付いていないセルがあり、どちらも書かれた数字のまま読みました。",
                )
        elif unit:
            self._remark(column, False, f"numbers in {unit}.", f"単位が {unit} の数値です。")
        if len(cells.evidence) > 1:
            self._remark(
                column,
                True,
                "mixes decimal points and decimal commas.",
                "小数点にピリオドとカンマが混在しています。",
            )
        elif mark == "comma" and (cells.evidence or cells.ambiguous):
            self._remark(column, False, "read with a decimal comma.", "カンマを小数点として読みました。")
        if any(form.flagged for _, form in cells.forms):
            self._remark(
                column,
                False,
                "footnote marks after numbers were dropped.",
                "数値の後ろの注記記号は除きました。",
            )
        if any(form.scale for _, form in cells.forms):
            self._remark(
                column,
                False,
                "short forms such as 1.2K were multiplied out.",
                "1.2万 のような略記は数値に直しました。",
            )

    def _mark(self, column: Draft, cells: NumberCells) -> Mark:
        if cells.evidence and not (len(cells.evidence) > 1 and self.options.decimal):
            return cells.evidence.most_common(1)[0][0]
        if self.options.decimal or not cells.ambiguous:
            return self.options.decimal or "point"
        row, separator = cells.ambiguous
        as_decimal: Mark = "point" if separator == "." else "comma"
        as_grouping: Mark = "comma" if separator == "." else "point"
        if len(self.marks) == 1 and not (cells.looks_grouped and as_decimal in self.marks):
            return next(iter(self.marks))
        if self.marks:
            mark = self.marks.most_common(1)[0][0]
        elif cells.looks_grouped or (separator == "." and set(cells.units) & {"€", "EUR", "Rp", "₫"}):
            mark = as_grouping
        else:
            mark = "comma" if self.continental and self.locale.order != "year" else "point"
        text = column.text[row].as_py()
        text, value = self.examples.setdefault((separator, mark), (text, f"{cells.read(mark)[row]:.10g}"))
        other = _MARKS[as_grouping if mark == as_decimal else as_decimal]
        usual = separator == "," and mark == "point" and not self.continental and not self.marks["comma"]
        self._remark(
            column,
            not usual,
            f'{text} could be a decimal or have a thousands separator; I read it as {value}. Reply "{other.en}" to change that.',
            f"{text} は小数とも桁区切りとも読めるため、{value} として読みました。違う場合は「小数点は{other.ja}」と返信してください。",
        )
        return mark

    def _dates(self, column: Draft, cells: DateCells) -> Typed:
        moments = cells.readings[self._order(column, cells)]
        self._count_unread(column, np.isnat(moments), Phrase(en="dates", ja="日付"))
        if cells.short_years:
            first, last = 1901 + LAST_SHORT_YEAR, 2000 + LAST_SHORT_YEAR
            self._remark(
                column,
                False,
                f"two-digit years were read as {first} to {last}.",
                f"2 桁の年は {first}〜{last} 年として読みました。",
            )
        if all("day" not in layout for _, form in cells.forms for layout in form.layouts.values()):
            self._remark(
                column,
                False,
                "months, each read as its first day.",
                "年月は、その月の 1 日として読みました。",
            )
        return Typed(
            column.name, "date", pa.array(self._on_one_clock(column, cells, moments), mask=np.isnat(moments))
        )

    def _order(self, column: Draft, cells: DateCells) -> Order | None:
        asked, possible = self.options.date_order, list(cells.readings)
        shown = [order for order in possible if order in self.orders]
        if asked in possible:
            order = asked
        elif len(possible) == 1 or len(shown) == 1:
            order = (shown or possible)[0]
        else:
            order = cells.likeliest_order(self.locale)
            self._warn_of_order(column, cells, order)
            # Later columns follow this one, so that a start and an end are never read two ways.
            self.locale = Locale(order, settled=True)
        if order:
            said = _ORDERS[order]
            self._remark(column, False, f"dates read {said.en}.", f"日付は{said.ja}の順として読みました。")
            if (
                asked
                and asked != order
                and any(len(form.layouts) > 1 for _, form in cells.forms)
                and order != "year"
            ):
                self._remark(
                    column,
                    True,
                    f"the dates are not valid {_ORDERS[asked].en}, so I read them {said.en}.",
                    f"{_ORDERS[asked].ja}の順では日付にならないため、{said.ja}の順で読みました。",
                )
        return order

    def _warn_of_order(self, column: Draft, cells: DateCells, order: Order | None) -> None:
        taken = cells.readings[order]
        for other, moments in cells.readings.items():
            differs = np.flatnonzero((moments != taken) & ~np.isnat(taken))
            if order and other and len(differs):
                row = int(differs[0])
                example = (column.text[row].as_py(), str(taken[row].astype("datetime64[D]")))
                text, day = self.examples.setdefault((order, other), example)
                self._remark(
                    column,
                    True,
                    f'the order of the dates is ambiguous; I read them {_ORDERS[order].en} ({text} is {day}). Reply "dates are {_ORDERS[other].en}" to change that.',
                    f"日付の順序を特定できないため、{_ORDERS[order].ja}の順で読みました（{text} は {day}）。違う場合は「日付は{_ORDERS[other].ja}の順」と返信してください。",
                )
                return

    def _on_one_clock(self, column: Draft, cells: DateCells, moments: Moments) -> Moments:
        zones, offsets = cells.zones()
        if not zones:
            return moments
        listed = ", ".join(zones[:4])
        zoned = np.concatenate([group.rows for group, form in cells.forms if form.zone])
        if np.ptp(offsets[zoned]) <= _DAYLIGHT_SAVING:
            self._remark(
                column, False, f"times are as written, in {listed}.", f"時刻は書かれたまま（{listed}）です。"
            )
            return moments
        self._remark(
            column,
            True,
            f"times in several zones ({listed}) were converted to UTC.",
            f"複数のタイムゾーン（{listed}）の時刻を UTC に揃えました。",
        )
        return moments - offsets.astype("timedelta64[m]")

    def _count_markers(self, column: Draft, rows: Mask) -> None:
        for item in pc.value_counts(column.text.filter(rows).drop_null()).to_pylist():
            self.markers[item["values"]] += item["counts"]

    def _count_unread(self, column: Draft, missing: Mask, kind: Phrase) -> None:
        assert column.markers is not None
        self._count_markers(column, missing & column.markers)
        strays = missing & ~column.markers & mask(column.text.is_valid())
        if count := int(strays.sum()):
            self.account.misfits += count
            name, where = quoted([column.name]), row_list(self.body.numbers[strays].tolist())
            listed = quoted(column.text.filter(strays).unique().to_pylist(), 24, 3)
            self.account.warn(
                f"{name.en}: {plural(count, 'cell')} did not fit among the {kind.en} and will count as missing: {listed.en} ({where.en}).",
                f"{name.ja}：{kind.ja}として読めない {count:,} 個のセルを欠損としました：{listed.ja}（{where.ja}）。",
            )
