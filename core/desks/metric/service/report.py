"""The answer: the run, finished in the order that memory suggests, as claims with their evidence."""

from collections.abc import Iterator
from datetime import timedelta

from core.desks.metric.case.inquiry import Inquiry, MetricThresholds
from core.desks.metric.details import MetricDetails
from core.desks.metric.records import Format, Investigation
from core.desks.metric.rules import wording
from core.desks.metric.rules.checks import CHECKS, FAULTS
from core.desks.metric.rules.checks.events import segment_of
from core.desks.metric.rules.findings import FOUND, PAST, READING, SECTIONS, reading_findings, run_findings
from core.desks.metric.rules.precedents import Guidance
from core.desks.metric.rules.report_details import details_of
from core.desks.metric.rules.run import Run
from core.desks.metric.rules.study import Study
from core.desks.metric.service.engines import engines_for
from core.desks.metric.service.kinds import kind_reading
from core.desks.metric.service.precedents import guidance
from core.errors import BadInput
from core.evidence.beliefs import set_aside
from core.evidence.events import Event, Outage
from core.evidence.findings import Finding, Findings, recorded, working
from core.evidence.records import slug
from core.evidence.report import Basis, MemoryUse, Report
from core.evidence.rules import standing_rule
from core.evidence.wording import joined
from core.ledger.books import Books
from core.memory.history import History

_SHOWN, _SUPPORT_CITED = 4, 8


def first_read(case: Inquiry, limits: MetricThresholds, books: Books) -> Run:
    return Run(case, limits, engines_for(case), books.all(Event))


def conclude(run: Run, history: History | None) -> Report:
    study = run.study
    try:
        past = guidance(study, history) if history else Guidance()
    except BaseException:
        run.close()
        raise
    run.finish(past.order)
    verdict = run.verdict
    findings = Findings(list(run_findings(run)))
    details = details_of(run)
    if history:
        for finding in (*_outages(study, history), *_past(past, history)):
            findings.add(finding)
        _add_briefs(details, run, history, findings)
        _reflect(study, past, history, findings)
    for finding in reading_findings(study):
        findings.add(finding)
    return Report(
        desk="metric",
        title=wording.title(study),
        verdict=verdict,
        summary=joined(
            wording.headline(study),
            wording.premise(study),
            wording.cause(study, verdict, run.movers),
            *study.case.remarks,
        ),
        memory=history.use([p.record.key for p in past.precedents]) if history else MemoryUse(state="off"),
        sections=SECTIONS,
        claims=findings.claims,
        evidence=findings.evidence,
        readings=[kind_reading(study.metric)],
        beliefs=[belief.id for belief in past.beliefs],
        withheld=findings.withheld,
        details=details.as_json(),
    )


def _outages(study: Study, history: History) -> Iterator[Finding]:
    """They corroborate what the pipeline check found, and never change the verdict."""
    fault = any(map(study.confirms, FAULTS))
    early = timedelta(1 if fault else 0)  # a load that fails in the morning lacks the day before

    def overlaps(outage: Outage) -> bool:
        timely = any(span.days_within(outage.starts - early, outage.ends or outage.starts) for span in study.spans)
        return timely and segment_of(study, outage) is not None

    overlapping = [record for record in history.all(Outage) if overlaps(record.body)] if study.spans else []
    for record in overlapping[:_SHOWN]:
        bearing = "It overlaps the fault, which is not proof." if fault else "The table shows no fault that matters."
        text = f"An outage is on record: {record.body.account().rstrip('.')}. {bearing}"
        yield Finding("outage", text, Basis.RECORDED, [recorded(record)], FOUND if fault else PAST, "caution")


def _past(past: Guidance, history: History) -> Iterator[Finding]:
    notes = {record.body.unreliable: record for record in reversed(past.unreliable[:_SHOWN])}
    for note, record in notes.items():
        text = f"A source was noted as unreliable on {record.body.confirmed_on}: {note}"
        yield Finding("unreliable_source", text, Basis.RECORDED, [recorded(record)], PAST, "caution")
    for belief in past.beliefs:
        yield Finding(
            "belief", belief.text, Basis.RECORDED, [recorded(r) for r in belief.support[:_SUPPORT_CITED]], PAST
        )
    if past.order and past.precedents:
        order = ", ".join(CHECKS[name].title.lower() for name in past.order)
        text = f"Earlier investigations put the checks in this order: {order}."
        yield Finding("order", text, Basis.RECORDED, [recorded(p.record) for p in past.precedents], PAST)
    for precedent in past.precedents[:_SHOWN]:
        yield Finding("precedent", precedent.record.body.account(), Basis.RECORDED, [recorded(precedent.record)], PAST)
    if not past.precedents and history.complete:
        text = "No earlier investigation is like this one." + ("" if past.order else " No check was skipped.")
        yield Finding("no_precedent", text, Basis.COMPUTED, [working("None of this metric, in this direction.")], PAST)
    for review in past.set_aside:
        text = f"A manager set this aside, so it did not order the checks: {review.body.text}"
        yield set_aside(review, text, PAST)
    for rule in past.rules:
        if done := past.applied.get(rule.key):
            text = f"{done}, by the standing rule: {rule.body.text}"
            yield Finding("rule_applied", text, Basis.RECORDED, [recorded(rule)], PAST)
        else:
            yield standing_rule(rule, PAST)


def _add_briefs(details: MetricDetails, run: Run, history: History, findings: Findings) -> None:
    """One for each stored format. The audience is the one given, else one that the question names."""
    formats, case = history.all(Format), run.study.case
    if case.audience:
        named = [record for record in formats if record.key == slug(case.audience)]
    else:
        named = [record for record in formats if f"-{record.key}-" in f"-{slug(case.question)}-"]
    if case.audience and not named:
        known = ", ".join(record.body.audience for record in formats) or "none"
        raise BadInput(f"No format is stored for {case.audience} (stored: {known}).")
    details.briefs = {
        record.body.audience: wording.brief(run.study, run.verdict, run.movers, record.body) for record in formats
    }
    if named:
        findings.add(Finding("format", named[0].body.account(), Basis.RECORDED, [recorded(named[0])], READING))
        details.audience = named[0].body.audience
        details.brief = details.briefs[details.audience]


def _reflect(study: Study, past: Guidance, history: History, findings: Findings) -> None:
    if past.precedents and not study.case.until:
        question = f"What did earlier investigations of {study.metric.title} find, and which sources proved unreliable?"
        if reflection := history.reflection(question, [Investigation]):
            findings.add_reflection(*reflection, PAST)
