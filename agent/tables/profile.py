"""The profile of a typed table."""

import pyarrow as pa
import pyarrow.compute as pc

from agent.models import Column, Frequent, Phrase, ReadOptions, Table
from agent.tables.reading import Reading


def profile(reading: Reading, source: str, options: ReadOptions, file: str) -> Table:
    rows = reading.rows
    return Table(
        name=reading.name,
        source=source,
        options=options,
        file=file,
        rows=len(rows),
        columns=[_column(name, rows[index]) for index, name in enumerate(rows.column_names)],
        sample=[[str(cell) for cell in row.values()] for row in rows[:5].to_pylist()],
        summary=Phrase(en=f"{len(rows):,} rows", ja=f"{len(rows):,} 行"),
    )


def _column(name: str, values: pa.ChunkedArray) -> Column:
    counts = sorted(pc.value_counts(values.drop_null()).to_pylist(), key=lambda item: -item["counts"])
    column = Column(name=name, kind="text", dtype="str", missing=values.null_count, distinct=len(counts))
    if pa.types.is_timestamp(values.type):
        column.kind, column.dtype = "date", "datetime64[us]"
        column.minimum, column.maximum = str(pc.min(values)), str(pc.max(values))
    elif values.type in (pa.int64(), pa.float64()):
        column.kind = "number"
        column.dtype = "int64" if values.type == pa.int64() and not values.null_count else "float64"
        column.minimum, column.maximum = pc.min(values).as_py(), pc.max(values).as_py()
        column.mean, column.std = pc.mean(values).as_py(), pc.stddev(values, ddof=1).as_py()
        column.median = pc.quantile(values)[0].as_py()
    else:
        column.frequent = [Frequent(value=str(item["values"]), count=item["counts"]) for item in counts[:12]]
    return column
