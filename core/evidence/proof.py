"""What a replay found: the same past cases answered with memory, with the ledger alone, and with neither."""

import math
import random
from collections.abc import Sequence
from datetime import date, datetime
from statistics import fmean
from typing import Literal

from pydantic import BaseModel

from core.evidence.report import Work

ENOUGH_CASES = 10
_Z = 1.96
_RESAMPLES = 2000
_CURVE_POINTS = 8
_SAME = 1e-9

Better = Literal["higher", "lower"]
Finding = Literal["too_few", "helps", "hurts", "no_clear_difference"]


class Lane(BaseModel):
    verdict: str
    scores: dict[str, float]


class Replayed(BaseModel):
    key: str
    title: str
    day: date
    control: bool  # no precedent and no rule applied, so memory had nothing to add
    precedents: list[str]
    on: Lane
    off: Lane
    ledger: Lane  # with the ledger, and without Hindsight
    worse: list[str] = []  # the measures on which memory did worse
    worse_than_ledger: list[str] = []  # and those on which it did worse than the ledger alone
    found_by_hindsight: int = 0  # records that the answer cites, and that of the ledger alone does not

    def leaks(self, measures: Sequence[str]) -> bool:
        on, off, ledger = ([lane.scores.get(name) for name in measures] for lane in (self.on, self.off, self.ledger))
        return self.control and (self.on.verdict != self.off.verdict or not on == off == ledger)


class Difference(BaseModel):
    """One lane minus another over the same cases, with a 95% interval."""

    cases: int
    difference: float | None = None
    low: float | None = None
    high: float | None = None
    better: int = 0
    worse: int = 0
    finding: Finding = "too_few"


class Paired(Difference):
    """Each lane's mean. The difference is on minus off."""

    on: float | None = None
    off: float | None = None
    ledger: float | None = None


class Point(BaseModel):
    until: date
    cases: int  # replayed so far
    on: float
    off: float
    ledger: float | None = None


class Measured(BaseModel):
    name: str
    title: str
    better: Better
    share: bool
    informed: Paired  # the cases that memory had something for
    control: Paired
    ledger_adds: Difference  # over the informed cases: the ledger alone minus off
    hindsight_adds: Difference  # and on minus the ledger alone
    curve: list[Point]  # over all cases, in consecutive blocks

    def show(self, value: float | None, signed: bool = False) -> str:
        if value is None:
            return "–"
        if self.share:
            return f"{100 * value:+.0f} points" if signed else f"{value:.0%}"
        return f"{value:+.2f}" if signed else f"{value:.2f}"


class Repeats(BaseModel):
    """How a model's part varied when the same answers were asked for again."""

    runs: int
    answers: int  # cases times two lanes
    verdict_flips: int = 0
    text_flips: int = 0  # answers whose generated sentences differed between runs
    grade_flips: int = 0  # cases in which the better-graded lane differed between runs
    shown: int = 0
    withheld: int = 0
    failed: int = 0


class Proof(BaseModel):
    desk: str
    synthetic: bool
    method: str
    measures: list[Measured]
    cases: list[Replayed]
    leaks: list[str]  # the keys of control cases that the two lanes answered differently
    work: dict[str, Work]
    model: Repeats | None = None
    notes: list[str]
    hindsight_job: str  # what the desk asks Hindsight for, and how much of that is scored
    incomplete: int  # cases for which Hindsight could not be searched in full
    replayed_at: datetime
    author: str

    @property
    def made_worse(self) -> list[Replayed]:
        return [case for case in self.cases if case.worse or case.worse_than_ledger]


def gain(on: float, off: float, better: Better) -> int:
    """1 where memory did better, -1 where it did worse."""
    ahead = on - off if better == "higher" else off - on
    return (ahead > _SAME) - (ahead < -_SAME)


def measured(
    name: str, title: str, better: Better, share: bool, retrieval: bool, cases: Sequence[Replayed]
) -> Measured:
    scored = [case for case in cases if name in case.on.scores and name in case.off.scores]

    def pairs(some: Sequence[Replayed], *lanes: str) -> list[tuple[float, float]]:
        scores = ([getattr(case, lane).scores.get(name) for lane in lanes] for case in some)
        return [(one, other) for one, other in scores if one is not None and other is not None]

    def of_ledger(some: Sequence[Replayed]) -> float | None:
        scores = [score for score, _ in pairs(some, "ledger", "on")]
        return fmean(scores) if scores else None

    def group(some: Sequence[Replayed]) -> Paired:
        return paired(pairs(some, "on", "off"), better, share).model_copy(update={"ledger": of_ledger(some)})

    def adds(*lanes: str) -> Difference:
        return Difference(**paired(pairs(informed, *lanes), better, share).model_dump())

    informed = [case for case in scored if retrieval or not case.control]
    size = max(math.ceil(len(scored) / _CURVE_POINTS), 3)
    curve = []
    for start in range(0, len(scored), size):
        block = scored[start : start + size]
        on, off = map(fmean, zip(*pairs(block, "on", "off"), strict=True))
        curve.append(Point(until=block[-1].day, cases=start + len(block), on=on, off=off, ledger=of_ledger(block)))
    return Measured(
        name=name, title=title, better=better, share=share, curve=curve,
        informed=group(informed), control=group([case for case in scored if case.control and not retrieval]),
        ledger_adds=adds("ledger", "off"), hindsight_adds=adds("on", "ledger"),
    )  # fmt: skip


def paired(pairs: Sequence[tuple[float, float]], better: Better, share: bool) -> Paired:
    if not pairs:
        return Paired(cases=0)
    differences = [on - off for on, off in pairs]
    low, high = _adjusted_wald(differences) if share and set(differences) <= {-1, 0, 1} else _bootstrap(differences)
    gains = [gain(on, off, better) for on, off in pairs]
    clear = gain(low, 0, better) if gain(low, 0, better) == gain(high, 0, better) else 0
    findings: dict[int, Finding] = {1: "helps", 0: "no_clear_difference", -1: "hurts"}
    return Paired(
        cases=len(pairs),
        on=fmean(on for on, _ in pairs),
        off=fmean(off for _, off in pairs),
        difference=fmean(differences),
        low=low,
        high=high,
        better=gains.count(1),
        worse=gains.count(-1),
        finding=findings[clear] if len(pairs) >= ENOUGH_CASES else "too_few",
    )


def _adjusted_wald(differences: Sequence[float]) -> tuple[float, float]:
    """Bonett and Price's interval for paired proportions, which keeps its width when all cases agree."""
    count = len(differences) + 2
    up, down = ((differences.count(sign) + 1) / count for sign in (1, -1))
    margin = _Z * math.sqrt((up + down - (up - down) ** 2) / count)
    mean = fmean(differences)
    return min(mean, max(-1, up - down - margin)), max(mean, min(1, up - down + margin))


def _bootstrap(differences: Sequence[float]) -> tuple[float, float]:
    draw = random.Random(0)
    means = sorted(fmean(draw.choices(differences, k=len(differences))) for _ in range(_RESAMPLES))
    return means[_RESAMPLES // 40], means[-1 - _RESAMPLES // 40]
