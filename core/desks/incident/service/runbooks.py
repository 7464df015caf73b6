"""The services that have past incidents, and the runbook of each."""

from collections import Counter

from core.desks.incident.rules.past import PastIncident
from core.desks.incident.rules.postmortem import Postmortem
from core.desks.incident.rules.runbook import UNNAMED, runbook_of
from core.desks.incident.service.beliefs import reviewed
from core.engine.callers import Caller
from core.errors import BadInput
from core.evidence.report import Report
from core.evidence.wording import some
from core.memory.history import History


def services(caller: Caller) -> dict[str, int]:
    """Each service that has a runbook, with its number of incidents."""
    caller.require("viewer", "incident")
    stored = _history(caller).counts(Postmortem, "service:")
    counts = Counter({name or UNNAMED: count for name, count in stored.items()})
    return dict(sorted(counts.items(), key=lambda pair: (-pair[1], pair[0])))


def runbook(caller: Caller, service: str, *, generated: bool = True) -> Report:
    """How a service fails, what worked and what backfired. `generated` adds Hindsight's mental model."""
    caller.require("viewer", "incident")
    history, name = _history(caller), "" if service == UNNAMED else service.strip().casefold()
    pasts = [PastIncident.of(record) for record in history.labelled(Postmortem, f"service:{name}")]
    if not pasts:
        known = some(list(services(caller)), 30) or "none yet, so import some postmortems"
        raise BadInput(f"No incident is recorded for {service}. The services are: {known}.")
    question = f"How does the service {service} fail, which steps worked, and which made it worse?"
    model = history.mental_model(f"Runbook of {name}", question, [Postmortem]) if generated and name else None
    report = runbook_of(pasts, reviewed(history), history.rules("incident"), model).of(caller.origin)
    report.author = caller.actor
    return report


def _history(caller: Caller) -> History:
    return History(caller.existing_workspace(), caller.services.memory, caller.waits)
