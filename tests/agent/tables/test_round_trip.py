"""A table written in any dialect reads back equal, and no input crashes the reader."""

import contextlib
import csv
import datetime as dt
import io

from hypothesis import given, settings
from hypothesis import strategies as st

from agent.errors import InputError

SEEDED = settings(derandomize=True, deadline=None, database=None, max_examples=60)
LABELS = ["東京", "大阪の店", "NA", "a,b", "x;y", 'say "hi"', "two\nlines", "a|b", "O'Neil", "tab\there"]
ROWS = st.lists(
    st.tuples(
        st.dates(dt.date(1990, 1, 1), dt.date(2040, 1, 1)),
        st.sampled_from(LABELS),
        st.integers(0, 9999).map("{:05}".format),
        st.none() | st.integers(-(10**9), 10**9).map(lambda cents: cents / 100),
    ),
    max_size=12,
)
FIRST_ROW = (dt.date(2025, 3, 14), "東京の本店", "00007", 1234.56)  # its day settles the order


@SEEDED
@given(
    rows=ROWS,
    separator=st.sampled_from(",;\t|"),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp932", "euc_jp"]),
    marks=st.sampled_from([("", "."), (",", "."), (".", ","), (" ", ","), ("'", ".")]),
    dates=st.sampled_from(
        ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%Y%m%d", "%d %b %Y", "%Y年%m月%d日"]
    ),
    above=st.sampled_from([[], [["Sales report"]], [["Sales report"], ["Owner:", "Finance"], []]]),
    below=st.sampled_from([[], [["Total", "", "", "1"]], [[], ["Source: the ledger"]]]),
)
def test_any_dialect_reads_back_equal(
    read, rows, separator, newline, quoting, encoding, marks, dates, above, below
):
    rows = [FIRST_ROW, *rows]
    spelling = str.maketrans({",": marks[0], ".": marks[1]})
    written = [
        [day.strftime(dates), label, code, "" if amount is None else f"{amount:,.2f}".translate(spelling)]
        for day, label, code, amount in rows
    ]
    writer = csv.writer(text := io.StringIO(), delimiter=separator, quoting=quoting, lineterminator="\r\n")
    writer.writerows([*above, ["date", "shop", "code", "amount"], *written, *below])
    result = read(text.getvalue().replace("\r\n", newline).encode(encoding))
    assert result.names == ["date", "shop", "code", "amount"]
    assert list(zip(*(result[name] for name in result.names), strict=True)) == [
        (str(day), *rest) for day, *rest in rows
    ]


PIECES = [
    *',,,;\t|\n\n\n\r" #-%',
    "1",
    "2.5",
    "1,234",
    "2025",
    "2025-01-02",
    "3/4/25",
    "Total",
    "name",
    "合計",
    "NA",
    "é",
    "\0",
]


@SEEDED
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join).map(str.encode) | st.binary(max_size=60))
def test_any_input_is_read_or_explained(read_all, content):
    with contextlib.suppress(InputError):
        assert all(read.table.rows == len(read.frame) > 0 for read in read_all(content))
