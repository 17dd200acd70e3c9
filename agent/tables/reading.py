"""A file's tables, typed: unpack, decode, cut into cells, find the table, give the columns types."""

from dataclasses import dataclass, replace
from pathlib import Path

import pyarrow as pa

from agent.errors import InputError
from agent.models import ReadLimits, ReadOptions
from agent.tables import containers, formats, markup, records, refusals
from agent.tables.account import Account, quoted, row_list
from agent.tables.columns import Typed
from agent.tables.conventions import type_columns
from agent.tables.delimited import describe_separator, read_delimited
from agent.tables.encoding import to_utf8
from agent.tables.grid import Grid
from agent.tables.layout import distinct_names, find_blocks


@dataclass(frozen=True)
class Reading:
    name: str
    columns: list[Typed]
    account: Account
    sheet: str | None = None

    @property
    def rows(self) -> int:
        return len(self.columns[0].values) if self.columns else 0

    def to_arrow(self) -> pa.Table:
        """Laid out as pandas holds it, so that loading copies nothing."""
        return pa.table({column.name: _as_pandas_holds(column.values) for column in self.columns})


def _as_pandas_holds(values: pa.Array) -> pa.Array:
    if pa.types.is_string(values.type):
        return values.cast(pa.large_string())
    if values.null_count and values.type in (pa.int64(), pa.float64()):
        return pa.array(values.to_numpy(zero_copy_only=False), pa.float64())  # NaN in place of null
    return values


def read_tables(path: Path, name: str, options: ReadOptions, limits: ReadLimits) -> list[Reading]:
    refusals.check_file(path, name, limits)
    readings = _Reader(options, limits).file(path.read_bytes(), name, Account())
    names = distinct_names([reading.name for reading in readings], Account())
    return [replace(reading, name=unique) for reading, unique in zip(readings, names, strict=True)]


@dataclass(frozen=True)
class _Reader:
    options: ReadOptions
    limits: ReadLimits

    def file(self, data: bytes, name: str, account: Account, packed: bool = False) -> list[Reading]:
        if not data:
            raise refusals.empty(name)
        container = containers.identify(data, name, self.limits)
        if container in ("gzip", "zip") and packed:
            raise refusals.not_a_table(name, "an archive inside an archive", "二重に圧縮されたファイル")
        if container == "gzip":
            return self.file(containers.gunzip(data, name, self.limits), name, account, packed=True)
        if container == "zip":
            return self._archive(data, name, account)
        if container == "workbook":
            readings = self._workbook(data, name, account)
        elif container == "parquet":
            account.note("Parquet, with its own column types.", "Parquet の列の型をそのまま使いました。")
            readings = [
                Reading(formats.stem(name), records.read_parquet(data, name, self.limits, account), account)
            ]
        else:
            readings = self._text(data, name, account)
        if not any(reading.rows for reading in readings):
            raise refusals.no_rows(name)
        return _with_rows(readings)

    def _archive(self, data: bytes, name: str, account: Account) -> list[Reading]:
        readings: list[Reading] = []
        failures: list[InputError] = []
        for member, content in containers.unzip(data, name, self.limits, account):
            try:
                readings += self.file(content, member, account.copy(), packed=True)
            except InputError as error:
                failures.append(error)
        if not readings:
            raise failures[0]
        readings[0].account.warnings += [failure.phrase for failure in failures]
        return readings

    def _workbook(self, data: bytes, name: str, account: Account) -> list[Reading]:
        from agent.tables.workbook import read_workbook  # text files need no workbook library

        grids, several = read_workbook(data, name, self.options.sheet, self.limits, account)
        if not grids:
            raise refusals.empty(name)
        readings = []
        for position, (sheet, grid) in enumerate(grids.items()):
            own = account.copy()
            own.note(f"Sheet {quoted([sheet]).en}.", f"シート{quoted([sheet]).ja}を読みました。")
            # A row number that was given for one sheet says nothing about the others.
            reader = (
                self
                if position == 0
                else replace(self, options=self.options.model_copy(update={"header_row": None}))
            )
            found = reader._grid(grid, sheet if several else formats.stem(name), "", own)
            readings += [replace(reading, sheet=sheet) for reading in found]
        return readings

    def _text(self, data: bytes, name: str, account: Account) -> list[Reading]:
        text, encoding = to_utf8(data, name, self.options.encoding, account)
        title = formats.stem(name)
        if records.is_json(text):
            account.note(f"JSON records in {encoding}.", f"{encoding} の JSON レコードとして読みました。")
            names, grid = records.read_json(text, name, self.limits)
            return [
                Reading(
                    title,
                    type_columns(distinct_names(names, account), grid, self.options, "", account),
                    account,
                )
            ]
        if formats.suffix(name) in formats.JSON and text.strip():
            raise refusals.not_a_table(
                name, "JSON without a list of records", "レコードの並びを含まない JSON "
            )
        if markup.is_markup(text):
            account.note(
                f"An HTML or XML table in {encoding}.", f"{encoding} の HTML・XML の表として読みました。"
            )
            return self._grid(markup.read_markup(text, name, self.limits), title, "", account)
        grid, separator = read_delimited(text, name, self.limits)
        if not grid.fills().any():
            raise refusals.empty(name)
        separated = describe_separator(separator)
        account.note(f"{encoding} text, {separated.en}.", f"文字コードは {encoding}、{separated.ja}です。")
        return self._grid(grid, title, separator, account)

    def _grid(self, grid: Grid, title: str, separator: str, account: Account) -> list[Reading]:
        readings: list[Reading] = []
        for block in find_blocks(grid, self.options.header_row, account):
            if readings and len(block.body):
                where = row_list(block.body.numbers[[0]].tolist())
                readings[0].account.warn(
                    f"Another table follows, with data from {where.en}; I read it separately.",
                    f"{where.ja}から別の表が続くため、分けて読みました。",
                )
            columns = type_columns(block.names, block.body, self.options, separator, block.account)
            readings.append(Reading(title, columns, block.account))
        return readings


def _with_rows(readings: list[Reading]) -> list[Reading]:
    kept = [reading for reading in readings if reading.rows]
    if bare := [reading.name for reading in readings if not reading.rows]:
        listed = quoted(bare)
        kept[0].account.note(
            f"Left out for having no rows of data: {listed.en}.", f"データの行がない{listed.ja}は除きました。"
        )
    return kept
