"""Choosing the groups of a comparison, in the order that gives its effect a sign."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .cells import label
from .sample import Sample, column
from .state import say

MAX_GROUPS = 60


@dataclass(frozen=True)
class Groups:
    names: list[str]
    codes: Any  # for each row of the sample, its group's place in `names`
    signed: bool  # two groups, in an order that the caller chose

    @property
    def sizes(self) -> Any:
        return np.bincount(self.codes, minlength=len(self.names))

    def title(self, measure: str, group: str) -> str:
        if len(self.names) == 2:
            first, second = self.names
            return say(f"{measure}: {first} vs {second}", f"{measure}：{first}と{second}の比較")
        return say(f"{measure} by {group}", f"{group}別の{measure}")


def choose(
    sample: Sample, frame: pd.DataFrame, group: str, wanted: Sequence[Any] | None, fewest: int
) -> Groups:
    """Narrow the sample, whose "group" role is set, to the wanted groups or to those that are big enough."""
    codes, levels = pd.factorize(sample.data["group"], sort=False)
    found = [label(level) for level in levels]
    if wanted is None:
        sizes = np.bincount(codes, minlength=len(found))
        order = sorted(range(len(found)), key=lambda i: (-sizes[i], found[i]))
        big = [i for i in order if sizes[i] >= fewest]
        order = big if len(big) >= 2 else order[:MAX_GROUPS]
        if len(order) > MAX_GROUPS:
            raise ValueError(
                f"{group!r} has {len(order)} groups; at most {MAX_GROUPS} can be compared. Name some in "
                "groups=[...], or use kit.correlate if it is a number."
            )
        place = np.full(len(found), -1)
        place[order] = range(len(order))
        names, reason = (
            [found[i] for i in order],
            say("group too small to compare", "件数が少なすぎるグループ"),
        )
    else:
        names = resolve(column(frame, group), wanted)
        otherwise = 1 if len(names) == 1 else -1
        place = np.array([names.index(name) if name in names else otherwise for name in found], dtype=int)
        if len(names) == 1:
            rest = [name for name in found if name != names[0]]
            names.append(rest[0] if len(rest) == 1 else say("the rest", "その他"))
        reason = say(f"{group} is not one of those compared", f"{group}が比較対象外")
    codes = place[codes]
    sample.keep(codes >= 0, reason)
    if all(name in ("True", "False") or name.lstrip("-").replace(".", "").isdigit() for name in names):
        names = [f"{group} = {name}" for name in names]  # a bare "1" says nothing in a sentence
    return Groups(names, codes[codes >= 0], signed=wanted is not None and len(names) == 2)


def resolve(values: pd.Series, wanted: Any) -> list[str]:
    """The labels of the wanted values, each of which must occur in the column."""
    known = {level: label(level) for level in values.dropna().unique()}
    names = []
    for level in [wanted] if pd.api.types.is_scalar(wanted) else list(wanted):
        name = known.get(level, label(level)) if pd.api.types.is_hashable(level) else None
        if name is None or (known and name not in known.values()):
            raise ValueError(f"{values.name!r} has no value {level!r}. It has {list(known.values())[:20]}.")
        names.append(name)
    if not names or len(set(names)) < len(names):
        raise ValueError(f'Name each value of {values.name!r} once, as in ["B", "A"].')
    return names
