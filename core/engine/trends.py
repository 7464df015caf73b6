"""For managers: the cases over time, and how much rests on each belief. All is counted from what is stored."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from importlib import import_module
from typing import Literal

from core.engine.callers import Caller
from core.engine.registry import listing
from core.evidence import clock
from core.evidence.reviewed import ReviewedBelief
from core.evidence.wording import counted
from core.evidence.work import Arrivals, Cleared, show_totals, totals
from core.ledger import counts
from core.ledger.records import Records, record_id
from core.ledger.reports import BELIEFS
from core.ledger.workspaces import Workspace

Step = Literal["day", "week", "month"]
PERIODS: dict[Step, int] = {"day": 14, "week": 12, "month": 12}
COUNTED = {
    "cases": "Saved answers at each desk. In the AP queue, each invoice once, on the day that it arrived.",
    "touchless_share": "Of the invoices that arrived, those approved with no person and not taken back.",
    "cleared": "The whole amount of the invoices that a belief cleared with no person. Currencies are never added.",
    "questions_per_case": "Readings that a person had to check or correct, each once, divided by the cases.",
}

# By workspace and desk: the state of the desk's records, and its queue's figures then.
_counted: dict[tuple[str, str], tuple[object, list[Arrivals], list[Cleared]]] = {}


@dataclass(frozen=True)
class Period:
    starts: date
    cases: dict[str, int]  # by desk
    invoices: int  # the cases that joined a queue
    touchless: int
    touchless_share: float | None
    cleared: dict[str, Decimal]  # by currency
    questions: int
    questions_per_case: float | None


@dataclass(frozen=True)
class Trends:
    by: Step
    periods: list[Period]  # oldest first; the last holds today


@dataclass(frozen=True)
class Reliance:
    """What rests on a belief, or on several."""

    cases: int  # whose saved answer relied on it
    cleared: int  # with no person
    money: dict[str, Decimal]  # of those, by currency

    def sentence(self) -> str:
        if self.cleared:
            return f"It cleared {counted(self.cleared, 'invoice')} with no person, for {show_totals(self.money)}."
        return f"{counted(self.cases, 'case')} relied on it." if self.cases else "No case has relied on it yet."


def trends(caller: Caller, by: Step | None = None) -> Trends:
    """Over the caller's desks. With no step, the finest at which the first case is still in sight."""
    desks, workspace = caller.require_any("viewer"), caller.existing_workspace()
    if workspace is None:
        return Trends(by or "day", [_period(day, {}, [], [], 0) for day in _starts(by or "day")])
    queues = {name: _queue(workspace, name) for name in desks if listing(name).keeps_a_queue}
    others = [name for name in desks if name not in queues]
    days = [one.day for arrivals, _ in queues.values() for one in arrivals]
    days += [at.astimezone().date()] if (at := counts.first_report(workspace, others)) else []
    by = by or next((step for step in PERIODS if _starts(step)[0] <= min(days, default=date.max)), "month")
    starts = _starts(by)
    edges = [datetime.combine(day, time()).astimezone(UTC) for day in starts]
    cases, asked = counts.reports_between(workspace, others, edges), counts.questions_between(workspace, others, edges)
    arrived: dict[int, list[Arrivals]] = defaultdict(list)
    cleared: dict[int, list[Cleared]] = defaultdict(list)
    for name, (arrivals, by_beliefs) in queues.items():
        for some in arrivals:
            place = bisect_right(starts, some.day) - 1
            arrived[place].append(some)
            cases[name, place] += some.cases
            asked[name, place] += some.questions
        for one in by_beliefs:
            cleared[bisect_right(starts, one.day) - 1].append(one)
    periods = [
        _period(
            day,
            {name: cases[name, place] for name in desks if cases[name, place]},
            arrived[place],
            cleared[place],
            sum(asked[name, place] for name in desks),
        )
        for place, day in enumerate(starts)
    ]
    return Trends(by, periods)


def reliance(caller: Caller, beliefs: Sequence[ReviewedBelief]) -> dict[str, Reliance]:
    """By each belief's id."""
    by_id = _cited_as(caller, beliefs)
    cleared: dict[str, list[Cleared]] = defaultdict(list)
    for one in _cleared(caller, beliefs):
        for id in one.beliefs:
            cleared[id].append(one)
    cases = Counter(counts.cases_citing(caller.required_workspace(), list(by_id)) if by_id else {})
    return {
        held.id: Reliance(max(cases[id], len(cleared[id])), len(cleared[id]), totals(cleared[id]))
        for id, held in by_id.items()
    }


def cleared_by(caller: Caller, beliefs: Sequence[ReviewedBelief]) -> list[Cleared]:
    """A case that took two of them is there once."""
    ids = _cited_as(caller, beliefs)
    return [one for one in _cleared(caller, beliefs) if any(id in ids for id in one.beliefs)]


def _cited_as(caller: Caller, beliefs: Sequence[ReviewedBelief]) -> dict[str, ReviewedBelief]:
    desks, workspace = caller.require_any("viewer"), caller.existing_workspace()
    return {record_id(workspace, BELIEFS, held.id): held for held in beliefs if workspace and held.desk in desks}


def _cleared(caller: Caller, beliefs: Sequence[ReviewedBelief]) -> list[Cleared]:
    desks = {held.desk for held in beliefs} & {name for name in caller.desks() if listing(name).keeps_a_queue}
    return [one for name in desks for one in _queue(caller.required_workspace(), name)[1]]


def _queue(workspace: Workspace, desk: str) -> tuple[list[Arrivals], list[Cleared]]:
    state, known = Records(workspace).version(listing(desk).other_kinds), _counted.get((workspace.id, desk))
    if not state.records:
        return [], []
    if not known or known[0] != state:
        figures = import_module(f"core.desks.{desk}.service.throughput")
        known = _counted[workspace.id, desk] = state, figures.arrivals(workspace), figures.cleared(workspace)
    return known[1], known[2]


def _period(
    starts: date, cases: dict[str, int], arrived: Sequence[Arrivals], cleared: Sequence[Cleared], questions: int
) -> Period:
    invoices, touchless = sum(some.cases for some in arrived), sum(some.touchless for some in arrived)
    share, each = touchless / invoices if invoices else None, questions / sum(cases.values()) if cases else None
    return Period(starts, cases, invoices, touchless, share, totals(cleared), questions, each)


def _starts(by: Step) -> list[date]:
    today, back = clock.today(), range(PERIODS[by] - 1, -1, -1)
    if by == "month":
        months = (divmod(today.year * 12 + today.month - 1 - n, 12) for n in back)
        return [date(year, month + 1, 1) for year, month in months]
    if by == "week":
        return [today - timedelta(today.weekday() + 7 * n) for n in back]
    return [today - timedelta(n) for n in back]
