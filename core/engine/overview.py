"""For Home: what waits at each desk, and what was learned this week."""

from collections import Counter
from datetime import date, timedelta

from core.engine.beliefs import beliefs
from core.engine.callers import Caller
from core.engine.contract import load_desk
from core.engine.records import desks_in_use
from core.engine.registry import listing
from core.evidence.reviewed import ReviewedBelief
from core.evidence.wording import counted
from core.evidence.work import EARLIER_REPORTS, Waiting
from core.ledger import counts
from core.ledger.database import now
from core.ledger.reports import waiting_readings
from core.ledger.workspaces import Workspace

_REPORTS_NAMED = 50  # at one desk


def waiting(caller: Caller) -> dict[str, list[Waiting]]:
    """By desk, what waits for a person. A desk is imported only where its records may hold something."""
    in_use, workspace = desks_in_use(caller), caller.existing_workspace()
    found: dict[str, list[Waiting]] = {name: [] for name in caller.desks()}
    if workspace is None:
        return found
    for name, own in found.items():
        signs, in_records = listing(name).waits_in, set()
        if any(counts.any_labelled(workspace, *sign) for sign in signs) if signs else name in in_use:
            desk = load_desk(name)
            own += desk.waiting(caller)
            if desk.unchecked and (in_records := {one.id for one in desk.unchecked.waiting(caller)}):
                own.append(Waiting(f"Readings to check: {len(in_records):,}", len(in_records), desk.unchecked.tab))
        own += _in_reports(workspace, name, in_records)
    return found


def _in_reports(workspace: Workspace, desk: str, without: set[str]) -> list[Waiting]:
    held = Counter(report for id, report in waiting_readings(workspace, desk).items() if id not in without)
    latest = list(held)[::-1][:_REPORTS_NAMED]
    titles = counts.titles(workspace, latest)
    found = [Waiting(f"{counted(held[id], 'reading')} to check in {titles[id]}", held[id], report=id) for id in latest]
    if rest := held.total() - sum(one.count for one in found):
        found.append(Waiting(f"Readings to check in earlier reports: {rest:,}", rest, EARLIER_REPORTS))
    return found


def learned_this_week(caller: Caller) -> list[ReviewedBelief]:
    """The beliefs that rest on a record which was stored or changed in the last seven days."""
    since = now() - timedelta(days=7)
    found = [held for held in beliefs(caller) if not held.is_set_aside and (held.last_recorded or since) > since]
    return sorted(
        found, key=lambda belief: (belief.status == "established", belief.last_seen or date.min), reverse=True
    )
