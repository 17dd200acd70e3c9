"""Typed tables written as Arrow IPC that the sandbox can memory-map without a copy."""

import pyarrow as pa

from agent.models import Table
from agent.tables.parallel import THREADS
from agent.tables.profile import profile
from agent.tables.reading import read_tables
from agent.tables.wire import Request


def read_and_store(request: Request) -> list[Table]:
    pa.set_cpu_count(min(THREADS, pa.cpu_count()))  # each thread's stack counts against the memory cap
    tables = []
    for number, reading in enumerate(
        read_tables(request.path, request.name, request.options, request.limits)
    ):
        file = f"{request.prefix}-{number + 1}.arrow"
        rows = reading.to_arrow()
        # Python's own file object, so that a full disk surfaces as OSError with its errno.
        with (request.folder / file).open("wb") as sink, pa.ipc.new_file(sink, rows.schema) as writer:
            writer.write_table(rows)
        tables.append(profile(reading, request.name, request.options, file))
    return tables
