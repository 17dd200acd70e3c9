"""A column of dates, and the order of their parts."""

import re

import numpy as np
from numpy.typing import NDArray

from agent.tables.date_forms import ZONES, DateForm, Order, Span, date_form
from agent.tables.shapes import Group, Ints

Moments = NDArray[np.datetime64]

LAST_SHORT_YEAR = 49  # 49 is 2049 and 50 is 1950, as in Excel
_MINUTE = 60_000_000  # microseconds
_NOT_A_TIME = np.datetime64("NaT", "us")


class DateCells:
    """The cells of one column that can be read as dates."""

    def __init__(self, groups: list[Group], size: int) -> None:
        self.size = size
        self.forms = [(group, form) for group in groups if (form := date_form(group.shape))]
        if any(not re.fullmatch(r"[9.]{6,8}", group.shape) for group, _ in self.forms):
            # Among dates that are written out, a bare 123456 is a stray number.
            self.forms = [(group, form) for group, form in self.forms if group.shape != "999999"]
        orders = list(dict.fromkeys(order for _, form in self.forms for order in form.layouts))
        if not any(len(form.layouts) > 1 for _, form in self.forms if None in form.layouts) and any(orders):
            orders = [order for order in orders if order]
        readings = {order: self._read(order) for order in orders}
        fits = {order: int((~np.isnat(moments)).sum()) for order, moments in readings.items()}
        self.fitting = max(fits.values(), default=0)
        self.readings = {order: moments for order, moments in readings.items() if fits[order] == self.fitting}
        if None in self.readings:  # 202401 is a month sooner than it is 20 April 2001
            self.readings = {None: self.readings[None]}

    @property
    def certain_order(self) -> Order | None:
        return next(iter(self.readings)) if len(self.readings) == 1 else None

    @property
    def short_years(self) -> bool:
        return any(
            not form.era and all(_width(layout["year"]) == 2 for layout in form.layouts.values())
            for _, form in self.forms
        )

    def likeliest_order(self, local: Order | None) -> Order | None:
        """Where the cells allow several. `local` is the order that the rest of the file suggests."""
        spans = {order: _days_spanned(moments) for order, moments in self.readings.items()}
        dotted = any(re.match(r"99?\.", group.shape) for group, _ in self.forms)
        twelve_hour = any(form.afternoon is not None for _, form in self.forms)

        def score(order: Order | None) -> float:
            moments = self.readings[order][~np.isnat(self.readings[order])]
            days = moments.astype("datetime64[D]")
            steps = np.diff(days).astype(np.int64)
            in_sequence = len(steps) >= 3 and bool((steps >= 0).all() or (steps <= 0).all())
            monthly = len(np.unique(days)) >= 3 and bool((days == days.astype("datetime64[M]")).all())
            return (
                3 * in_sequence
                + 4.6 * (monthly and order != "year")
                + 2.5 * (order == local)
                + 2 * (spans[order] * 3 < max(spans.values()))
                + 2 * (spans[order] <= max(366, min(spans.values()) * 3))
                + {"month": 0.1 + twelve_hour - 4 * dotted, "year": -1.0}.get(order or "", 0)
            )

        return max(self.readings, key=score)

    def zones(self) -> tuple[list[str], Ints]:
        """The time zones that occur, and each cell's offset from UTC in minutes."""
        names: set[str] = set()
        offsets = np.zeros(self.size, np.int64)
        for group, form in self.forms:
            if form.zone in ("+", "-"):
                minutes = _part(group, form.clock, "zone_hour") * 60 + _part(group, form.clock, "zone_minute")
                offsets[group.rows] = -minutes if form.zone == "-" else minutes
                names |= {f"UTC{form.zone}{value // 60:02}:{value % 60:02}" for value in np.unique(minutes)}
            elif form.zone:
                offsets[group.rows] = ZONES.get(form.zone, 0) * 60
                names.add("UTC" if form.zone == "Z" else form.zone)
        return sorted(names), offsets

    def _read(self, order: Order | None) -> Moments:
        moments = np.full(self.size, _NOT_A_TIME)
        for group, form in self.forms:
            layout = form.layouts.get(order) or form.layouts.get(None)
            if layout is None and "year" in form.layouts and _width(form.layouts["year"]["year"]) == 4:
                layout = form.layouts["year"]
            if layout is not None:
                moments[group.rows] = _moments(group, form, layout)
        return moments


def _width(span: Span) -> int:
    return span[1] - span[0]


def _part(group: Group, spans: dict[str, Span], name: str, default: int = 0) -> Ints:
    return group.integers(spans[name]) if name in spans else np.full(len(group.rows), default, np.int64)


def _moments(group: Group, form: DateForm, layout: dict[str, Span]) -> Moments:
    year = _part(group, layout, "year", 1) + form.era
    if not form.era and _width(layout["year"]) == 2:
        year += np.where(year <= LAST_SHORT_YEAR, 2000, 1900)
    month, day = _part(group, layout, "month", form.month), _part(group, layout, "day", 1)
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (day - 1).astype("timedelta64[D]")
    valid = (month >= 1) & (month <= 12) & (day >= 1) & (days.astype("datetime64[M]") == months)
    # Bare digits and pairs of numbers are often something else, so they need a likely year.
    loose = group.shape[:6].isdigit() or "day" not in layout or form.era
    valid &= (year >= 1800) & (year <= 2100) if loose else year >= 1000
    moments = days.astype("datetime64[us]")
    if form.clock:
        hour, minute, second = (_part(group, form.clock, name) for name in ("hour", "minute", "second"))
        valid &= (hour <= 24) & (minute < 60) & (second <= 60)
        if form.afternoon is not None:
            hour = np.where(hour > 12, hour, hour % 12 + 12 * form.afternoon)
        micro = (hour * 60 + minute) * _MINUTE + second * 1_000_000
        if span := form.clock.get("fraction"):
            digits = min(6, _width(span))
            micro += group.integers((span[0], span[0] + digits)) * 10 ** (6 - digits)
        moments = moments + micro.astype("timedelta64[us]")
    return np.where(valid, moments, _NOT_A_TIME)


def _days_spanned(moments: Moments) -> int:
    days = moments[~np.isnat(moments)].astype("datetime64[D]").astype(np.int64)
    return int(days.max() - days.min()) if len(days) else 0
