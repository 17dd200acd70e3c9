"""Bytes in, typed tables out, with an account of the reading. Importing this loads no data library."""

from agent.tables.describe import describe_tables
from agent.tables.export import export_table
from agent.tables.formats import is_supported
from agent.tables.process import read_file
from agent.tables.requests import parse_reading_request

__all__ = ["describe_tables", "export_table", "is_supported", "parse_reading_request", "read_file"]
