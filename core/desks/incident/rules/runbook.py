"""A service's living runbook: how it fails, what worked and what backfired, computed from the records each time."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from core.desks.incident.details import RunbookDetails, TriggerGroup
from core.desks.incident.rules.causes import by_trigger
from core.desks.incident.rules.lessons import ReviewedSteps
from core.desks.incident.rules.past import PastIncident
from core.desks.incident.rules.plan import warning_code
from core.evidence.findings import Finding, Findings, recorded
from core.evidence.records import Record
from core.evidence.report import Basis, MemoryUse, Report, Tone
from core.evidence.rules import Rule, standing_rule
from core.evidence.wording import capital, joined, shorten

UNNAMED = "(no service named)"
RULES, GENERATED = "Team rules", "Hindsight's mental model"
_TRIGGERS, _SOURCES = 40, 10


def runbook_of(
    pasts: list[PastIncident],
    reviewed: ReviewedSteps,
    rules: list[Record[Rule]],
    model: tuple[str, list[Record[Any]]] | None,
) -> Report:
    """`model` is Hindsight's mental model of the service, with the records that it rests on."""
    groups = sorted(by_trigger(pasts), key=len, reverse=True)
    findings, sections = Findings(), []
    for number, group in enumerate(groups[:_TRIGGERS], 1):
        sections.append(f"{number}. {capital(shorten(group[-1].story.title, 60))}: {_times(len(group))}")
        for finding in _trigger(group, sections[-1], reviewed):
            findings.add(finding)
    for rule in rules:
        findings.add(standing_rule(rule, RULES))
    if model:
        findings.add_reflection(*model, GENERATED, most=10)
    days = sorted(past.story.date for past in pasts if past.story.date)
    span = f", from {days[0]} to {days[-1]}" if days else ""
    cut = f"The commonest {_TRIGGERS} are shown." if len(groups) > _TRIGGERS else ""
    triggers = [TriggerGroup(cause=g[-1].story.cause, incidents=[past.key for past in g]) for g in groups]
    return Report(
        desk="incident",
        title=pasts[0].story.service or UNNAMED,
        verdict="runbook",
        summary=joined(f"Incidents: {len(pasts):,}{span}. Triggers: {len(groups):,}.", cut),
        memory=MemoryUse(state="on", precedents=[past.key for past in pasts]),
        sections=[*sections, RULES, GENERATED],
        claims=findings.claims,
        evidence=findings.evidence,
        withheld=findings.withheld,
        details=RunbookDetails(triggers=triggers).as_json(),
    )


def _trigger(group: list[PastIncident], section: str, reviewed: ReviewedSteps) -> Iterator[Finding]:
    latest = group[: -_SOURCES - 1 : -1]
    sources = [recorded(past.record) for past in latest]
    text = f"Cause: {latest[0].cause}. Seen in {'; '.join(past.name for past in latest)}."
    yield Finding("fails", text, Basis.RECORDED, sources, section)
    sure = [mark for mark in latest[0].story.signature if mark.sure]
    if marks := list(dict.fromkeys(shorten(mark.text, 140) for mark in sure or latest[0].story.signature))[:3]:
        lead = "Recognise it by" if sure else "Recognised by these lines, which nobody has checked"
        yield Finding("signature", f"{lead}: {'; '.join(marks)}", Basis.RECORDED, sources[:1], section)
    for step in sorted(reviewed.steps(group), key=lambda step: (not step.helps, not step.backfired)):
        code = "worked" if step.helps else warning_code(step)
        tone: Tone = "ok" if step.helps else "flag" if code == "backfired" else "caution"
        tries = [recorded(past.record, action.quote or action.text) for past, action in step.tries.values()]
        yield Finding(code, f"{step.text}: {step.counts()}.", Basis.RECORDED, tries[-_SOURCES:], section, tone)
    if people := Counter(name for one in group if "people" not in one.story.to_check for name in one.story.people):
        text = f"Ask: {', '.join(name for name, _ in people.most_common(4))}."
        yield Finding("ask", text, Basis.RECORDED, sources, section)


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count:,} times")
