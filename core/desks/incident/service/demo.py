"""This desk's part of the demo: an alert in the inbox, and the tour's case."""

from core.desks.incident.case import Incident
from core.desks.incident.details import TriageDetails
from core.desks.incident.service.cases import read
from core.desks.incident.service.inbox import inbox, receive
from core.engine.callers import Caller
from core.engine.contract import Headline
from core.engine.demo import SEEDS, examples, seed
from core.evidence.report import Report


def finish_demo(caller: Caller) -> None:
    caller.require("manager", "incident")
    if not inbox(caller, everything=True):
        receive(caller, seed(caller, SEEDS / "incident" / "waiting.log").data)


def prepared_case(caller: Caller) -> Incident:
    caller.require("analyst", "incident")
    return read(seed(caller, examples("incident")[0]))


def headline(report: Report) -> Headline:
    tried = {step.part: step.text for step in reversed(TriageDetails.of(report).steps) if step.incidents}
    if "do" not in tried:
        return Headline("No known fix", "Only the trigger, as the log shows it")
    lines = (f"{words}: {tried[part]}" for part, words in (("do", "Worked"), ("avoid", "Did not")) if part in tried)
    return Headline("The fix is known", "\n".join(lines))
