"""A claim, and the one rule that turns its cases into a verdict."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from swarmclust.output.words import share

VERDICTS = ("reproduced", "partly", "not reproduced", "inconsistent as printed", "not tested")
REPRODUCED, PARTLY, NOT_REPRODUCED, INCONSISTENT, NOT_TESTED = VERDICTS
TOLERANCE = 5  # percent: how near a value must be to the printed one


@dataclass(frozen=True)
class Claim:
    where: str
    text: str
    published: str
    case: str  # what must be true of each case
    holds: Any = ()  # one truth value for each case
    remark: str = ""
    internal: bool = False  # the cases set the paper against itself or arithmetic, not against our runs

    @property
    def verdict(self) -> str:
        cases = np.asarray(self.holds, dtype=bool)
        if not cases.size:
            return NOT_TESTED
        if cases.all():
            return REPRODUCED
        if self.internal:
            return INCONSISTENT
        return PARTLY if cases.mean() >= 0.5 else NOT_REPRODUCED

    @property
    def ours(self) -> str:
        cases = np.asarray(self.holds, dtype=bool)
        if not cases.size:
            return self.remark
        tally = (
            f"True in {share(cases)} cases." if cases.size > 1 else "True." if cases.all() else "Not true."
        )
        return f"{tally} {self.remark}".strip()

    @property
    def rule(self) -> str:
        if self.verdict == NOT_TESTED:
            return self.case
        scale = "otherwise inconsistent as printed" if self.internal else "partly if in at least half"
        return f"{self.case} Reproduced if true in every case; {scale}."
