"""The answer: the run, finished in the order that memory suggests, as claims with their evidence."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from core.desks.metric import wording
from core.desks.metric.checks import CHECKS, FAULTS
from core.desks.metric.checks.events import segment_of
from core.desks.metric.details import details, parts, reading
from core.desks.metric.precedent import Guidance, guidance
from core.desks.metric.records import Format, Investigation
from core.desks.metric.run import Run
from core.desks.metric.study import Study
from core.errors import BadInput
from core.evidence.beliefs import set_aside
from core.evidence.events import Outage
from core.evidence.findings import Finding, Findings, Source, quoted, recorded, working
from core.evidence.records import slug
from core.evidence.report import Basis, MemoryUse, Report, Tone
from core.evidence.rules import standing_rule
from core.evidence.wording import joined
from core.memory.history import History

CHANGE, FOUND, WHERE, RULED_OUT, NOT_RUN = "The change", "What explains it", "Where", "Ruled out", "Not checked"
PAST, NEXT, READING = "What happened before", "What to look at next", "How the question was read"
SECTIONS = [CHANGE, FOUND, WHERE, RULED_OUT, NOT_RUN, PAST, NEXT, READING]
_SHOWN, _SUPPORT_CITED = 4, 8


def conclude(run: Run, history: History | None) -> Report:
    study = run.study
    try:
        past = guidance(study, history) if history else Guidance()
    except BaseException:
        run.close()
        raise
    run.finish(past.order)
    verdict = run.verdict
    findings = Findings([*_change(study), *(finding_of(study, name) for name in _told(study, verdict))])
    if run.stopped:
        skipped = ", ".join(CHECKS[n].title.lower() for n, r in study.results.items() if r.outcome == "skipped")
        text = f"Skipped, and so not ruled out: {skipped}. {run.stopped}"
        findings.add(Finding("skipped", text, Basis.COMPUTED, [_sum(study)], NOT_RUN))
    briefs: dict[str, Any] = {}
    if history:
        for finding in (*_outages(study, history), *_past(past, history)):
            findings.add(finding)
        briefs = _briefs(study, verdict, history, findings)
        _reflect(study, past, history, findings)
    for finding in _reading(study):
        findings.add(finding)
    return Report(
        desk="metric",
        title=wording.title(study),
        verdict=verdict,
        summary=joined(
            wording.headline(study), wording.premise(study), wording.cause(study, verdict), *study.case.remarks
        ),
        memory=history.use([p.record.key for p in past.precedents]) if history else MemoryUse(state="off"),
        sections=SECTIONS,
        claims=findings.claims,
        evidence=findings.evidence,
        beliefs=[belief.id for belief in past.beliefs],
        withheld=findings.withheld,
        details=details(study) | briefs,
    )


def finding_of(study: Study, name: str) -> Finding:
    result, title = study.results[name], CHECKS[name].title
    section = {"confirmed": FOUND, "ruled_out": RULED_OUT}.get(result.outcome, NOT_RUN)
    if name in ("segment", "normal_variation") and result.outcome != "not_applicable":
        section = WHERE if name == "segment" else CHANGE
    tone: Tone = "flag" if name in FAULTS and result.confirmed else "note"
    if name == "abnormal_baseline" and result.confirmed:
        section, tone = CHANGE, "caution"
    steps = working(f"{result.text}\n\n{result.sql}".strip(), f"check: {title.lower()}")
    sources = [steps, *map(recorded, result.records)]
    return Finding(name, f"{title}: {result.text}", Basis.COMPUTED, sources, section, tone)


def _told(study: Study, verdict: str) -> list[str]:
    """The checks that ran, the verdict's first."""
    names = [name for name in CHECKS if study.results[name].outcome != "skipped"]
    return sorted(names, key=lambda name: name != verdict)


def _sum(study: Study) -> Source:
    steps = " ".join(f"{study.signed(part['size'])} ({part['title'].lower()})" for part in parts(study))
    return working(f"{steps} = {study.signed(study.change)}", "the parts of the change")


def _change(study: Study) -> Iterator[Finding]:
    totals = working(wording.headline(study), "the totals")
    if correction := wording.premise(study):
        asked = quoted(study.case.question or "The size that was given", "the question")
        yield Finding("wrong_premise", correction, Basis.COMPUTED, [asked, totals], CHANGE, "caution")
    yield Finding("change", wording.headline(study), Basis.COMPUTED, [totals], CHANGE)
    if len(listed := parts(study)) > 1:
        text = ", ".join(f"{part['title'].lower()} {study.signed(part['size'])}" for part in listed)
        yield Finding("parts", f"The parts add up to the change: {text}.", Basis.COMPUTED, [_sum(study)], CHANGE)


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
        text = "No earlier investigation is like this one." + ("" if past.order else " Every check was run.")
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


def _briefs(study: Study, verdict: str, history: History, findings: Findings) -> dict[str, Any]:
    """One for each stored format. The audience is the one given, else one that the question names."""
    formats, case = history.all(Format), study.case
    if case.audience:
        named = [record for record in formats if record.key == slug(case.audience)]
    else:
        named = [record for record in formats if f"-{record.key}-" in f"-{slug(case.question)}-"]
    if case.audience and not named:
        known = ", ".join(record.body.audience for record in formats) or "none"
        raise BadInput(
            f"No format is stored for {case.audience} (stored: {known}). Add one with: precedent metrics format"
        )
    briefs = {record.body.audience: wording.brief(study, verdict, record.body) for record in formats}
    if not named:
        return {"briefs": briefs}
    findings.add(Finding("format", named[0].body.account(), Basis.RECORDED, [recorded(named[0])], READING))
    return {"briefs": briefs, "audience": named[0].body.audience, "brief": briefs[named[0].body.audience]}


def _reflect(study: Study, past: Guidance, history: History, findings: Findings) -> None:
    if past.precedents and not study.case.until:
        question = f"What did earlier investigations of {study.metric.title} find, and which sources proved unreliable?"
        if reflection := history.reflection(question, [Investigation]):
            findings.add_reflection(*reflection, PAST)


def _reading(study: Study) -> Iterator[Finding]:
    read, case = reading(study), study.case
    settings = {
        "where": study.where,
        "by": ", ".join(read["by"]),
        "roles": ", ".join(f"{role}={name}" for role, name in read["roles"].items()),
        "links": ", ".join(f"{kind}={name}" for kind, name in read["links"].items()),
        "calendar": read["calendar"],
        "time zone": read["time_zone"],
    }
    when = f"{read['period']} by {read['date']}" if read["period"] else ""
    compared = joined(f"{read['formula']} in {read['table']},", when, f"against {read['baseline']}")
    told = "; ".join([compared, *(f"{name}: {value}" for name, value in settings.items() if value)])
    text = joined(f"{told}.", f"Suggested from the table: {', '.join(read['suggested'])}." if read["suggested"] else "")
    asked = quoted(case.question or text, "the question")
    yield Finding("reading", text, Basis.INPUT, [asked], READING)
    for remark in case.remarks:
        yield Finding("reading_remark", remark, Basis.INPUT, [asked], READING, "caution")
    for note in study.metric.table.notes:
        yield Finding("table_note", note, Basis.INPUT, [quoted(note, read["table"])], READING)
