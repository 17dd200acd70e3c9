"""The columns that an analysis needs: checked, converted and cleared of blanks, with every row counted."""

import difflib
import re
from typing import Any

import numpy as np
import pandas as pd

from . import lineage
from .cells import label
from .state import say

_TIME_NAME = re.compile(r"year|month|week|day|年|年度|月|週|日", re.IGNORECASE)


def column(frame: pd.DataFrame, name: Any) -> pd.Series:
    if not isinstance(frame, pd.DataFrame):
        raise ValueError(f"Pass a DataFrame first, then column names; got a {type(frame).__name__}.")
    if not pd.api.types.is_hashable(name):
        raise ValueError(f"Pass one column's name, not a {type(name).__name__}. Add a column if need be.")
    if name not in frame.columns:
        if name is not None and name in frame.index.names:
            return pd.Series(frame.index.get_level_values(name), index=frame.index)
        names = [str(known) for known in frame.columns]
        nearest = difflib.get_close_matches(str(name), names, n=8, cutoff=0)
        raise ValueError(f"There is no column {name!r}. The nearest are {nearest}.")
    if not isinstance(found := frame[name], pd.Series):
        raise ValueError(f"Several columns are called {name!r}. Rename them first.")
    return found


def numbers(frame: pd.DataFrame, name: Any) -> pd.Series:
    """The column as floats. Infinity counts as blank; a duration is in days."""
    values = column(frame, name)
    if values.dtype.kind == "m":
        return values / pd.Timedelta(days=1)
    try:
        if values.dtype.kind == "M":
            raise TypeError
        converted = values if values.dtype.kind in "biuf" else pd.to_numeric(values.astype(object))
        floats = converted.to_numpy(dtype=float, na_value=np.nan)
    except (TypeError, ValueError):
        raise ValueError(
            f"Column {name!r} is {values.dtype}, not numbers. Convert it with pd.to_numeric, or treat "
            "it as a category (kit.by_group, kit.compare_rates, kit.associate)."
        ) from None
    return pd.Series(np.where(np.isfinite(floats), floats, np.nan), index=values.index, name=name)


def dates(frame: pd.DataFrame, name: Any) -> pd.Series:
    """The column as local times. Whole years and ISO text will do."""
    values = column(frame, name)
    if isinstance(values.dtype, pd.PeriodDtype):
        return values.dt.to_timestamp()
    try:
        if values.dtype.kind in "iuf":
            years = values.dropna()
            if not (years.between(1000, 2999) & (years % 1 == 0)).all():
                raise ValueError
            values = pd.to_datetime(values.astype("Int64").astype("string"), format="%Y")
        elif values.dtype.kind != "M":
            values = pd.to_datetime(values.astype(object), format="ISO8601")
        return values.dt.tz_localize(None)
    except (TypeError, ValueError, AttributeError):
        raise ValueError(
            f"Column {name!r} holds neither dates nor years. Convert it with pd.to_datetime(..., format=...)."
        ) from None


class Sample:
    """Columns of one frame under short role names, as `data`. Rows with a blank are left out."""

    def __init__(self, frame: pd.DataFrame, **roles: pd.Series | None) -> None:
        given = {role: values for role, values in roles.items() if values is not None}
        self.data = pd.DataFrame({role: values.array for role, values in given.items()}, range(len(frame)))
        self._frame = frame
        self._lineage = lineage.trace(frame)
        for role, values in given.items():
            name = label(values.name)
            self.keep(self.data[role].notna(), say(f"{name} is blank", f"{name}が空欄"))

    def keep(self, mask: Any, reason: str) -> None:
        flags = np.asarray(mask, dtype=bool)
        if not flags.all():
            self.data = self.data[flags]
            self._lineage = self._lineage and self._lineage.select(flags, reason)

    def count(self, *notes: str) -> None:
        """Put the rows that remain on record as used."""
        lineage.note_use(self._lineage and self._lineage.noting(*notes))

    def times(self) -> pd.Series | None:
        """When each row happened, going by the frame's first column that tells."""
        frame = self._frame
        kinds = [dtype.kind for dtype in frame.dtypes]
        found = [frame.iloc[:, i] for i, kind in enumerate(kinds) if kind == "M"]
        if isinstance(frame.index, pd.DatetimeIndex):
            found.append(frame.index.to_series())
        for i, name in enumerate(frame.columns):
            if kinds[i] in "iu" and _TIME_NAME.fullmatch(str(name)):
                found.append(frame.iloc[:, i])
        for values in found:
            if (kept := values.iloc[self.data.index]).notna().mean() > 0.95:
                return kept.ffill().bfill()
        return None
