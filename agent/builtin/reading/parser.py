"""Reads a text as one request for each question in it."""

import re
import unicodedata
from itertools import groupby

from agent.builtin import columns as roles
from agent.builtin.reading import conditions
from agent.builtin.reading.clause import Clause
from agent.builtin.reading.request import COMPARING, GRAINS, MOVING, Request, during
from agent.builtin.reading.scanner import tokenize
from agent.builtin.reading.subjects import read_subjects
from agent.builtin.reading.token import Token
from agent.builtin.recipe import WEEKDAY, How
from agent.builtin.view import View

LONGEST = 1500  # characters of a request that are read
_HOWS: tuple[How, ...] = ("sum", "mean", "median", "min", "max")
_LIMITS = {">", ">=", "<", "<=", ">_after", ">=_after", "<_after", "<=_after"}


def read(text: str, views: list[View]) -> list[Request]:
    """The text's questions, read against the table that explains most of its words."""

    def misfit(requests: list[Request]) -> tuple[int, ...]:
        view = requests[0].view
        measured = [measure.column or "" for request in requests for measure in request.measures]
        return (
            sum(len(request.unknown) for request in requests),
            len(view.joins_for(measured)),  # a joined amount is repeated on every row that it matches
            sum(len(request.guesses) for request in requests),
            len(view.joins_for([name for request in requests for name in request.columns()])),
            view.table.name.lower() not in text.lower(),
            not view.quantities,
        )

    return min((_read_with(text, view) for view in views), key=misfit)


def _read_with(text: str, view: View) -> list[Request]:
    text = unicodedata.normalize("NFKC", text).strip()
    tokens = tokenize(text[:LONGEST], view)
    clauses = [list(part) for is_break, part in groupby(tokens, lambda t: t.tag == "break") if not is_break]
    requests = [_read_clause(Clause(part), text[part[0].start : part[-1].end], view) for part in clauses]
    requests = requests or [_read_clause(Clause([]), "", view)]
    if len(text) > LONGEST:
        requests[-1].unknown.append(text[LONGEST : LONGEST + 20] + "…")
    return requests


def _read_clause(clause: Clause, text: str, view: View) -> Request:
    hows = [how for token in clause.tokens for how in _HOWS if token.tag == how]
    request = Request(view, text, [token.tag for token in clause.tokens], list(dict.fromkeys(hows)))
    clause = Clause([token for token in clause.tokens if token.tag != "money"])  # "the fare paid by women"
    request.guesses = [token for token in clause.tokens if token.guessed]
    request.filters = conditions.number_filters(clause, view) + conditions.name_lookups(clause, view)
    _read_time(clause, request)
    read_subjects(clause, request)
    for token in clause.tagged("number"):
        if request.says("top", "bottom") and request.top is None and token.number in range(1, 101):
            request.top, token.tag = int(token.number), "used"
    _read_leftovers(clause, request)
    return request


def _read_leftovers(clause: Clause, request: Request) -> None:
    idle = [token for token in clause.tagged("not", "not_after") if token.value != "applied"]
    if not (request.filters or request.periods or request.columns() or request.top or request.hows):
        idle += clause.tagged("only", "only_after")
    request.unknown = [token.text for token in (*clause.tagged("unknown", "number", *_LIMITS), *idle)]
    request.words = [(token.tag, token.text) for token in clause.tokens]
    request.unsupported = [token.text for token in clause.tagged("unsupported")]
    for token in clause.tagged("unknown"):
        if conditions.is_a_name(clause, token):
            request.absent.append(token.text)
        elif clause.is_grouped(token) and clause.beside(token, -1).text.lower() not in ("each", "which"):
            request.essential += [] if token.text.endswith("ing") else [token.text]  # not "by adding"


def _read_time(clause: Clause, request: Request) -> None:
    view = request.view
    request.date = view.time.name if view.time else None
    for token in clause.tagged("column"):
        if roles.is_time(column := view[token.column]):
            request.date, token.tag = column.name, "used"
            if clause.is_grouped(token) or clause.beside(token, -1).tag == "top":
                request.grain = "year" if roles.is_year(column) else "day"
    for token in clause.tagged(*GRAINS, "weekday", "period", "previous"):
        if not _can_be_dated(token, request) or clause.marker(token, "with"):
            token.tag = "unknown"
        elif token.tag == "weekday":
            request.groups.append(WEEKDAY)
        elif request.date and clause.beside(token, -1).tag == "all":
            request.lifted.append(request.date)
            token.tag = "used"
        else:
            request.grain = next((grain for grain in GRAINS if grain == token.tag), request.grain)
    if not request.date:
        return
    is_change = request.says("why", *MOVING, *COMPARING) and not request.says("trend") and not request.grain
    for period, negated in conditions.named_periods(clause, view, request.date, is_change):
        if negated:
            request.filters.append(during(request.date, period).model_copy(update={"negated": True}))
        else:
            request.periods.append(period)


def _can_be_dated(token: Token, request: Request) -> bool:
    """A column of years has no months, weeks or days."""
    if not request.date or not roles.is_year(request.view[request.date]):
        return request.date is not None
    if period := token.period:
        return period.first.strftime("%m%d") == period.following().strftime("%m%d") == "0101"
    return token.tag == "year" or (token.tag == "previous" and re.search("year|年", token.text) is not None)
