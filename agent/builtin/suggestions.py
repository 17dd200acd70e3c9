"""Analyses worth making when the question leaves the choice to us."""

from itertools import zip_longest

from agent.builtin import columns as roles
from agent.builtin.choosing import comparison, latest_periods
from agent.builtin.recipe import WEEKDAY, Filter, Measure, Recipe
from agent.builtin.view import View

_PER_FAMILY = 6


def suggestions(view: View, measure: Measure, filters: tuple[Filter, ...]) -> list[Recipe]:
    """Best first, taking one from each family of analysis in turn."""
    base = Recipe(kind="figure", table=view.table.name, measure=measure, filters=filters, suggested=True)
    settled = {measure.column, *(one.column for one in filters if one.test == "is")}
    groups = [column.name for column in view.categories if column.name not in settled][:_PER_FAMILY]
    labels = [column.name for column in view.labels() if measure.column or column.distinct < view.table.rows]
    is_quantity = bool(measure.column and not measure.per and roles.is_quantity(view[measure.column]))
    mean = Measure(column=measure.column, how="mean")
    others = [column.name for column in view.quantities if column.name != measure.column][:_PER_FAMILY]
    rates = [
        comparison(base.but(measure=roles.usual_measure(flag), group=group), view)
        for flag in view.flags
        if flag.name not in settled and roles.is_outcome(flag)
        for group in groups[:3]
        if group != flag.name
    ]
    tests = [comparison(base.but(group=group), view) for group in groups[1:] + groups[:1] if measure.column]
    families = [
        _over_time(base, view, groups),
        [base.but(kind="ranking", group=group) for group in (*groups, *labels[:2])],
        tests[:1] + rates + tests[1:] if view.table.rows >= 20 else [],
        [base.but(kind="distribution", measure=mean.model_copy(update={"how": "median"}))]
        if is_quantity
        else [],
        [base.but(kind="relation", measure=mean, others=(other,)) for other in others if is_quantity],
    ]
    ordered = [recipe for round_ in zip_longest(*families) for recipe in round_ if recipe]
    return list(dict.fromkeys([*ordered, base, base.but(kind="missing", measure=Measure())]))


def _over_time(base: Recipe, view: View, groups: list[str]) -> list[Recipe]:
    if not view.time or view.time.distinct < 3:
        return []
    timed = base.but(date=view.time.name)
    recipes = [timed.but(kind="trend" if view.time.distinct >= 8 else "timeline")]
    is_whole = not any(one.test == "during" for one in base.filters)
    periods = tuple(period.as_text() for period in latest_periods(view, view.time.name))
    if periods and is_whole and base.measure.how in ("sum", "mean", "rate"):
        recipes += [timed.but(kind="change", periods=periods, group=group) for group in groups[:1]]
    if view.time.kind == "date" and view.time.distinct >= 60:
        recipes.append(base.but(kind="ranking", group=WEEKDAY, date=view.time.name))
    return recipes
