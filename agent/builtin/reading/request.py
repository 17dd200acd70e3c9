"""What one question asks for: its measures, groups, filters and the kind of words that it uses."""

from dataclasses import dataclass, field
from itertools import groupby

from agent.builtin import columns as roles
from agent.builtin.reading import conditions
from agent.builtin.reading.conditions import Clause
from agent.builtin.reading.periods import Period
from agent.builtin.reading.tokens import Token, tokenize
from agent.builtin.recipe import WEEKDAY, Cell, Filter, Grain, How, Measure
from agent.builtin.view import View

LONGEST = 1500  # characters of a request that are read
COMPARING = {"compare", "higher", "lower"}
MOVING = {"change", "up", "down"}
_HOWS: tuple[How, ...] = ("sum", "mean", "median", "min", "max")
_GRAINS: tuple[Grain, ...] = ("day", "week", "month", "quarter", "year")
_LIMITS = {">", ">=", "<", "<=", ">_after", ">=_after", "<_after", "<=_after"}


@dataclass
class Request:
    view: View
    tags: list[str]
    hows: list[How]
    measures: list[Measure] = field(default_factory=list)
    groups: list[str] = field(default_factory=list)
    levels: tuple[Cell, ...] = ()  # named groups of the first grouping, to be compared
    filters: list[Filter] = field(default_factory=list)
    periods: list[Period] = field(default_factory=list)
    lifted: list[str] = field(default_factory=list)  # columns whose earlier filters are taken off
    date: str | None = None
    grain: Grain | None = None
    top: int | None = None
    unknown: list[str] = field(default_factory=list)
    unsupported: list[str] = field(default_factory=list)
    guesses: list[Token] = field(default_factory=list)

    def says(self, *tags: str) -> bool:
        return any(tag in self.tags for tag in tags)

    def columns(self) -> list[str]:
        named = [name for measure in self.measures for name in (measure.column, measure.per) if name]
        return [*named, *self.groups, *(one.column for one in self.filters)]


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
        )

    return min((_read_with(text, view) for view in views), key=misfit)


def _read_with(text: str, view: View) -> list[Request]:
    tokens = tokenize(text[:LONGEST], view)
    clauses = [list(part) for is_break, part in groupby(tokens, lambda t: t.tag == "break") if not is_break]
    requests = [_read_clause(Clause(clause), view) for clause in clauses or [[]]]
    if len(text) > LONGEST:
        requests[-1].unknown.append(text[LONGEST : LONGEST + 20] + "…")
    return requests


def _read_clause(clause: Clause, view: View) -> Request:
    hows = [how for token in clause.tokens for how in _HOWS if token.tag == how]
    request = Request(view, [token.tag for token in clause.tokens], list(dict.fromkeys(hows)))
    request.guesses = [token for token in clause.tokens if token.guessed]
    request.filters = conditions.number_filters(clause, view) + conditions.name_lookups(clause, view)
    _read_time(clause, request)
    _read_rates(clause, request)
    _read_values(clause, request)
    _read_columns(clause, request)
    _read_flags(clause, request)
    _settle_measures(clause, request)
    for token in clause.tagged("number"):
        if request.says("top", "bottom") and request.top is None and token.number in range(1, 101):
            request.top, token.tag = int(token.number), "used"
    idle = [t for t in clause.tagged("not", "not_after") if t.value != "applied"]
    request.unknown += [token.text for token in (*clause.tagged("unknown", "number", *_LIMITS), *idle)]
    request.unsupported = [token.text for token in clause.tagged("unsupported")]
    return request


def _read_time(clause: Clause, request: Request) -> None:
    view = request.view
    request.date = view.time.name if view.time else None
    for token in clause.tagged("column"):
        if roles.is_time(column := view[token.column]):
            request.date, token.tag = column.name, "used"
            if _is_grouped(clause, token) or clause.beside(token, -1).tag == "top":
                request.grain = "year" if roles.is_year(column) else "day"
    for token in clause.tagged(*_GRAINS, "weekday", "period", "previous"):
        if not request.date or (token.tag != "period" and token.tag != "year" and _is_yearly(request)):
            token.tag = "unknown" if token.tag != "previous" or not request.date else token.tag
        elif token.tag == "weekday":
            request.groups.append(WEEKDAY)
        elif clause.beside(token, -1).tag == "all":
            request.lifted.append(request.date)
        else:
            request.grain = next((grain for grain in _GRAINS if grain == token.tag), request.grain)
    if not request.date:
        return
    is_change = request.says("why", *MOVING, *COMPARING) and not request.says("trend") and not request.grain
    for period, negated in conditions.named_periods(clause, view, request.date, is_change):
        if negated:
            request.filters.append(during(request.date, period).model_copy(update={"negated": True}))
        else:
            request.periods.append(period)


def during(date: str, *periods: Period) -> Filter:
    return Filter(column=date, test="during", values=tuple(day for p in periods for day in p.as_text()))


def _is_yearly(request: Request) -> bool:
    return bool(request.date and roles.is_year(request.view[request.date]))


def _is_grouped(clause: Clause, token: Token) -> bool:
    before, after = clause.beside(token, -1), clause.beside(token, 1)
    is_per = (before.tag == "per" and before.text.isascii()) or (
        after.tag == "per" and not after.text.isascii()
    )
    is_listed = before.tag == "grouped" and token.gap in ("and", ",", "or")
    return is_per or is_listed or before.tag in ("by", "which") or after.tag == "by_after"


def _read_rates(clause: Clause, request: Request) -> None:
    """ "refund rate", "share of orders from Osaka": how often a value occurs."""
    view = request.view
    has_quantity = any(roles.is_quantity(view[token.column]) for token in clause.tagged("column"))
    for word in clause.tagged("rate"):
        before = clause.beside(word, -1)
        later = [] if has_quantity else [t for t in clause.tokens if t.start > word.start]
        flags = [t for t in later if t.tag == "column" and not _is_grouped(clause, t)]
        for token in [*([before] if word.gap in ("", "の", "された", "した") else []), *flags, *later[::-1]]:
            hit = roles.yes_value(view[token.column]) if token.tag == "column" else token.value
            if token.tag in ("column", "value") and hit and not clause.marker(token, "not"):
                request.measures.append(Measure(column=token.column, how="rate", hit=hit))
                token.tag = word.tag = "used"
                break


def _read_values(clause: Clause, request: Request) -> None:
    filters = conditions.value_filters(clause)
    for token in clause.tagged("value"):
        if clause.marker(token, "with"):
            request.lifted.append(token.column)
    filters = [one for one in filters if one.column not in request.lifted]
    named = {one.column for one in filters}
    for token in clause.tagged("column"):
        if token.column in named and not _is_grouped(clause, token):
            token.tag = "used"  # "the Osaka region"
    rivals = sorted((one for one in filters if not one.negated), key=lambda one: -len(one.values))
    has_other_contrast = len(request.periods) > 1 or request.says("previous", "by", "by_after", "which")
    if rivals and request.says(*COMPARING) and (len(rivals[0].values) > 1 or not has_other_contrast):
        request.groups.append(rivals[0].column)
        request.levels = _in_claimed_order(clause, rivals[0])
        if len(request.levels) <= 2:
            filters.remove(rivals[0])
    request.filters += filters


def _in_claimed_order(clause: Clause, rivals: Filter) -> tuple[Cell, ...]:
    """In 「東京より大阪が高い」 the group that the claim is about comes second."""
    first = next(token for token in clause.tagged("value") if token.column == rivals.column)
    return rivals.values[::-1] if clause.beside(first, 1).text in ("より", "比べ") else rivals.values


def _read_columns(clause: Clause, request: Request) -> None:
    view, splitting = request.view, []
    for token in clause.tagged("column"):
        column, before, after = view[token.column], clause.beside(token, -1), clause.beside(token, 1)
        if before.tag == "all" or clause.marker(token, "with"):
            request.lifted.append(column.name)
            token.tag = "used"
        elif roles.is_flag(column):
            continue
        elif not roles.is_quantity(column):
            _read_category(clause, token, request)
        elif column.minimum == 0 and (clause.is_negated(token) or _is_required(token, before, after)):
            test = "is" if clause.is_negated(token) else ">"
            request.filters.append(Filter(column=column.name, test=test, values=(0,)))
        elif _is_grouped(clause, token):
            splitting.append(token)
            token.tag = "grouped"
        else:
            request.measures.append(Measure(column=column.name))
    for token in splitting:
        is_per = "per" in (clause.beside(token, -1).tag, clause.beside(token, 1).tag)
        is_counted = request.says("count", "rows") and not request.says("top", "bottom")
        has_subject = any(roles.is_flag(view[other.column]) for other in clause.tagged("column"))
        if is_per and request.measures and view[token.column] not in view.categories:
            request.measures[-1] = Measure(column=request.measures[-1].column, per=token.column)
        elif request.measures or is_counted or has_subject or view[token.column] in view.categories:
            request.groups.append(token.column)
        else:
            request.measures.append(Measure(column=token.column))  # "top products by revenue"


def _is_required(token: Token, before: Token, after: Token) -> bool:
    return (before.tag == "rows" and token.gap in ("with", "with a")) or after.gap.startswith("あり")


def _read_category(clause: Clause, token: Token, request: Request) -> None:
    column, rows = request.view[token.column], request.view.table.rows
    before, after = clause.beside(token, -1), clause.beside(token, 1)
    is_counted = before.tag in ("count", "distinct") or after.tag in ("count", "distinct")
    is_row = roles.is_id(column) and column.distinct == rows
    is_ranked = before.tag in ("top", "bottom", "number") and token.text.lower() != column.name.lower()
    if is_row and not (before.tag == "which" or (is_ranked and request.says("by"))):
        token.tag = "rows"
        request.tags.append("rows")
    elif is_counted and not _is_grouped(clause, token):
        request.measures.append(Measure(column=column.name, how="nunique"))
    elif not roles.is_id(column) or _is_grouped(clause, token) or request.says("top", "bottom"):
        request.groups.append(column.name)
        token.tag = "grouped"


def _read_flags(clause: Clause, request: Request) -> None:
    """A yes/no column can be a filter, a grouping or the thing measured."""
    tokens = [token for token in clause.tagged("column") if roles.is_flag(request.view[token.column])]
    is_contrast = request.says(*COMPARING, "relation") and not request.levels
    for token in tokens:
        column = request.view[token.column]
        yes = roles.yes_value(column) or True
        negated = clause.is_negated(token)
        is_paired = sum(other.column == token.column for other in tokens) > 1  # "members and non-members"
        is_picked = clause.marker(token, "only") is not None
        is_last = token is tokens[-1] and not request.measures
        is_grouped = _is_grouped(clause, token) or is_paired
        if is_grouped or (is_contrast and not is_last and not request.groups and not is_picked):
            if column.name not in request.groups:
                request.groups.append(column.name)
                is_directed = request.says("higher", "lower") and len(request.groups) == 1
                request.levels = (yes,) if is_directed and not negated else request.levels
        elif is_last and not (negated or is_picked or request.says("count", "export", "sum")):
            request.measures.append(roles.usual_measure(column))
        else:
            request.filters.append(Filter(column=column.name, test="is", values=(yes,), negated=negated))


def _settle_measures(clause: Clause, request: Request) -> None:
    """Give each named column its way of being summarised."""
    is_per_row = any(
        "per" in (clause.beside(t, -1).tag, clause.beside(t, 1).tag) for t in clause.tagged("rows")
    )
    if not request.hows and (is_per_row or any("order value" in t.text.lower() for t in clause.tokens)):
        request.hows = ["mean"]
    measures = []
    for measure in request.measures:
        if measure.how != "sum" or measure.per or not measure.column:
            measures.append(measure)
        elif request.hows:
            measures += [Measure(column=measure.column, how=how) for how in request.hows]
        elif request.says("count") and not request.says("mean"):
            measures.append(measure)
        else:
            measures.append(roles.usual_measure(request.view[measure.column]))
    is_counting = request.says("count") or (request.says("rows") and not request.says("overview", "export"))
    if not measures and is_counting and set(request.hows) <= {"sum"}:
        measures = [Measure()]
    request.measures = list(dict.fromkeys(measures))
    request.groups = list(dict.fromkeys(request.groups))
