"""Putting a test on record, with the caveats that several analyses share."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from . import serial
from .estimates import Estimate
from .results import add_finding
from .state import Finding, say

FEW_ROWS = 20


@dataclass
class Test:
    """A test in the making. It ends in `found` or in `impossible`."""

    name: str
    effect_name: str
    n: int
    unit: str = ""
    signed: bool = True
    caveats: list[str] = field(default_factory=list)

    def found(self, method: str, result: Estimate, caveats: Sequence[str] = ()) -> Finding:
        finding = self._finding(method, [*caveats, *serial.caveats(result), *self.caveats])
        finding.effect, finding.p_value = result.effect, result.p_value
        finding.low, finding.high = result.low, result.high
        return add_finding(finding)

    def impossible(self, why: str) -> Finding:
        return add_finding(self._finding(say("not tested", "検定なし"), [why]))

    def _finding(self, method: str, caveats: list[str]) -> Finding:
        return Finding(
            self.name, method, self.effect_name, self.n, unit=self.unit, signed=self.signed, caveats=caveats
        )


def too_few(needed: int, en: str, ja: str) -> str:
    return say(
        f"Too little data to test: at least {needed} {en} are needed.",
        f"データが少なく検定できません。{ja}が{needed}以上必要です。",
    )


def no_variation() -> str:
    return say(
        "The values do not vary, so there is nothing to test.", "値にばらつきがないため検定できません。"
    )


def few_rows(rows: int) -> list[str]:
    note = say(
        "There are few observations, so only a large effect could show.",
        "データが少ないため、大きな効果でなければ検出できません。",
    )
    return [note] if rows < FEW_ROWS else []


def not_a_cause() -> str:
    return say(
        "This shows an association; it shows a cause only if the groups were assigned at random.",
        "無作為に割り付けたのでない限り、これは関連を示すもので、因果関係を示すものではありません。",
    )


def only_related() -> str:
    return say(
        "This shows an association, not a cause.",
        "これは関連を示すもので、因果関係を示すものではありません。",
    )


def difference_unit(unit: str) -> str:
    """Two percentages differ by points."""
    return say("points", "ポイント") if unit == "%" else unit
