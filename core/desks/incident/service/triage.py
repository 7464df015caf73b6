"""An alert beside the history: every signature is compared exactly, and Hindsight finds other wordings."""

from core.desks.incident.rules.first_read import FirstRead
from core.desks.incident.rules.lessons import ReviewedSteps
from core.desks.incident.rules.past import PastIncident
from core.desks.incident.rules.plan import make_plan
from core.desks.incident.rules.postmortem import Postmortem
from core.desks.incident.rules.precedents import Precedents, crashes_in, fixes_of, precedents_among
from core.desks.incident.rules.report import report_of
from core.desks.incident.service.beliefs import reviewed
from core.evidence.fixes import Fix
from core.evidence.report import MemoryUse, Report
from core.memory.history import History

_MOST_PRECEDENTS = 50  # that a report names


def conclude(read: FirstRead, history: History | None) -> Report:
    if history is None:
        return report_of(
            read, Precedents(), make_plan(read, Precedents(), [], ReviewedSteps([], [])), MemoryUse(state="off")
        )
    [hits] = history.like(Postmortem, [read.subject])
    passages = history.search(Postmortem, read.gist)
    stored = [PastIncident.of(record) for record in history.all(Postmortem)]
    pasts = [past for past in stored if not (read.recomputes and past.story.report == read.recomputes)]
    if crashes := crashes_in(read):
        pasts += fixes_of(crashes, history.labelled(Fix, "origin:supervisor"))
    precedents = precedents_among(pasts, read, {hit.record.key: hit.similarity for hit in hits}, passages)
    plan = make_plan(read, precedents, history.rules("incident"), reviewed(history, stored))
    nearest = [found.past.key for found in precedents.nearest]
    return report_of(read, precedents, plan, history.use(precedents.keys[:_MOST_PRECEDENTS], nearest))
