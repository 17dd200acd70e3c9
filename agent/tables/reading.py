"""A file's tables, typed."""

from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
from pyarrow import csv

from agent.models import ReadLimits, ReadOptions
from agent.tables import formats, refusals


@dataclass
class Reading:
    name: str
    rows: pa.Table

    def to_arrow(self) -> pa.Table:
        return self.rows


def read_tables(path: Path, name: str, options: ReadOptions, limits: ReadLimits) -> list[Reading]:
    if not path.stat().st_size:
        raise refusals.empty(name)
    rows = csv.read_csv(
        path,
        parse_options=csv.ParseOptions(newlines_in_values=True),
        convert_options=csv.ConvertOptions(strings_can_be_null=True, null_values=[""]),
    )
    if not len(rows):
        raise refusals.no_rows(name)
    plain = {pa.date32(): pa.timestamp("us"), pa.null(): pa.float64()}
    schema = pa.schema([(field.name, plain.get(field.type, field.type)) for field in rows.schema])
    return [Reading(formats.stem(name), rows.cast(schema).combine_chunks())]
