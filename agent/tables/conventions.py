"""A table's columns typed together, since one column often settles how to read another."""

import re

import pyarrow as pa

from agent.models import ReadOptions
from agent.tables import words
from agent.tables.account import Account
from agent.tables.columns import Draft, Typed, draft, excel_dates
from agent.tables.date_columns import DateColumns
from agent.tables.date_forms import Order
from agent.tables.dates import DateCells
from agent.tables.grid import Grid
from agent.tables.number_columns import NumberColumns
from agent.tables.numbers import NumberCells
from agent.tables.parallel import each_column
from agent.tables.remarks import Remarks
from agent.tables.shapes import mask


def type_columns(
    names: list[str], body: Grid, options: ReadOptions, separator: str, account: Account
) -> list[Typed]:
    drafts = each_column(lambda named: draft(*named), list(zip(names, body.columns, strict=True)), len(body))
    remarks = Remarks(body.numbers, account)
    numbers = NumberColumns(drafts, options.decimal, separator == ";", remarks)
    continental = separator == ";" or numbers.marks["comma"] > 0
    dates = DateColumns(drafts, options.date_order, _local_order(drafts, continental), remarks)
    columns = []
    for index, column in enumerate(drafts):
        if isinstance(column.cells, DateCells):
            typed = dates.finish(column, column.cells)
        elif isinstance(column.cells, NumberCells):
            typed = numbers.finish(column, column.cells)
        else:
            typed = column.cells
        if pa.types.is_string(typed.values.type):
            _describe_text(column, typed, index in body.padded, remarks)
        if dated := excel_dates(typed):
            en = "numbers such as 45292 were read as Excel dates."
            remarks.add(column, en, "45292 のような数値を Excel の日付として読みました。", warning=True)
        columns.append(dated or typed)
    remarks.report()
    return columns


def _local_order(drafts: list[Draft], continental: bool) -> Order | None:
    """The order of dates where the file seems to come from."""
    units = (
        unit for column in drafts if isinstance(column.cells, NumberCells) for unit in column.cells.units
    )
    signs = " ".join([*(column.name for column in drafts), *units])
    if any(sign == "¥" or "\u3040" <= sign <= "\u9fff" or "\uac00" <= sign <= "\ud7af" for sign in signs):
        return "year"
    if continental or re.search(r"[£€₹à-ÿа-я]|EUR|GBP|(?i:datum|fecha)", signs):
        return "day"
    return "month" if re.search(r"\$|USD", signs) else None


def _describe_text(column: Draft, typed: Typed, padded: bool, remarks: Remarks) -> None:
    if typed.values.null_count > column.text.null_count:
        remarks.count_markers(column, mask(typed.values.is_null()))
    if column.near_miss:
        remarks.add(
            column,
            "kept as text, because too many cells are neither valid numbers nor valid dates.",
            "数値や日付として読めないセルが多いため、文字列のままにしました。",
            warning=words.names_a_measure(column.name) or words.names_a_date(column.name),
        )
    if padded and typed.kind == "text":
        remarks.add(
            column,
            "labels that differ only by spaces around them were read as the same.",
            "前後の空白だけが違う値は、同じ値として読みました。",
            warning=True,
        )
