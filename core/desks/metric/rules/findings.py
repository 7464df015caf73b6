"""A finished run as findings, each in its section of the report and with its evidence."""

from collections.abc import Iterator

from core.desks.metric.case.inquiry import Definition
from core.desks.metric.rules import wording
from core.desks.metric.rules.checks import CHECKS, FAULTS
from core.desks.metric.rules.report_details import parts, reading
from core.desks.metric.rules.run import Run
from core.desks.metric.rules.study import Study
from core.evidence.findings import Finding, Source, quoted, recorded, working
from core.evidence.report import Basis, Tone
from core.evidence.wording import joined

CHANGE, FOUND, WHERE, RULED_OUT, NOT_RUN = (
    "The change",
    "What explains it",
    "Where",
    "Ruled out",
    "Not checked",
)
PAST, NEXT, READING = "What happened before", "What to look at next", "How the question was read"
OPEN = "Still open"
SECTIONS = [CHANGE, FOUND, WHERE, OPEN, RULED_OUT, NOT_RUN, PAST, NEXT, READING]


def run_findings(run: Run) -> Iterator[Finding]:
    """The change, each check that ran, and what was skipped."""
    study = run.study
    yield from _change(study)
    yield from (finding_of(study, name) for name in _told(study, run.verdict))
    told = {"days": wording.when, "contributors": wording.where, "bridge": wording.bridge}
    for code, tell in told.items():
        if text := tell(study, run.movers):
            yield Finding(code, text, Basis.COMPUTED, [working(text, "what moved most")], WHERE)
    if run.stopped:
        skipped = ", ".join(CHECKS[n].title.lower() for n, r in study.results.items() if r.outcome == "skipped")
        text = f"Skipped, and so not ruled out: {skipped}. {run.stopped}"
        yield Finding("skipped", text, Basis.COMPUTED, [_sum(study)], NOT_RUN)


def finding_of(study: Study, name: str) -> Finding:
    result, title = study.results[name], CHECKS[name].title
    section = {"confirmed": FOUND, "ruled_out": RULED_OUT, "inconclusive": OPEN}.get(result.outcome, NOT_RUN)
    if name in ("segment", "normal_variation") and result.outcome != "not_applicable":
        section = WHERE if name == "segment" else CHANGE
    tone: Tone = "flag" if name in FAULTS and result.confirmed else "note"
    if result.confirmed and (name == "abnormal_baseline" or (name in FAULTS and study.share(name) <= 0)):
        section, tone = CHANGE, "caution"
    steps = working(f"{result.text}\n\n{result.sql}".strip(), f"check: {title.lower()}")
    sources = [steps, *map(recorded, result.records)]
    # This check is told under the change whatever it found, where its title would read as the finding.
    heading = "Beyond normal variation" if (name, result.outcome) == ("normal_variation", "ruled_out") else title
    return Finding(name, f"{heading}: {result.text}", Basis.COMPUTED, sources, section, tone)


def _told(study: Study, verdict: str) -> list[str]:
    """The checks that ran, the verdict's first."""
    names = [name for name in CHECKS if study.results[name].outcome != "skipped"]
    return sorted(names, key=lambda name: name != verdict)


def _sum(study: Study) -> Source:
    steps = " ".join(f"{study.signed(part.size)} ({part.title.lower()})" for part in parts(study))
    return working(f"{steps} = {study.signed(study.change)}", "the parts of the change")


def _change(study: Study) -> Iterator[Finding]:
    totals = working(wording.headline(study), "the totals")
    if correction := wording.premise(study):
        asked = quoted(study.case.question or "The size that was given", "the question")
        yield Finding("wrong_premise", correction, Basis.COMPUTED, [asked, totals], CHANGE, "caution")
    yield Finding("change", wording.headline(study), Basis.COMPUTED, [totals], CHANGE)
    if len(listed := parts(study)) > 1:
        text = ", ".join(f"{part.title.lower()} {study.signed(part.size)}" for part in listed)
        yield Finding("parts", f"The parts add up to the change: {text}.", Basis.COMPUTED, [_sum(study)], CHANGE)


def _on_total_rows(metric: Definition) -> Iterator[str]:
    if metric.total_rows:
        used = "give the figure of the whole, and are not added to" if metric.totals_hold_more else "are not added to"
        yield f"Rows with {' or '.join(metric.total_rows)} are totals. They {used} the other rows."


def reading_findings(study: Study) -> Iterator[Finding]:
    read, case = reading(study), study.case
    settings = {
        "where": study.where,
        "by": ", ".join(read.by),
        "roles": ", ".join(f"{role}={name}" for role, name in read.roles.items()),
        "links": ", ".join(f"{kind}={name}" for kind, name in read.links.items()),
        "calendar": read.calendar,
        "time zone": read.time_zone,
    }
    when = f"{read.period} by {read.date}" if read.period else ""
    compared = joined(f"{read.formula} in {read.table},", when, f"against {read.baseline}")
    told = "; ".join([compared, *(f"{name}: {value}" for name, value in settings.items() if value)])
    text = joined(f"{told}.", f"Suggested from the table: {', '.join(read.suggested)}." if read.suggested else "")
    asked = quoted(case.question or text, "the question")
    yield Finding("reading", text, Basis.INPUT, [asked], READING)
    for remark in case.remarks:
        yield Finding("reading_remark", remark, Basis.INPUT, [asked], READING, "caution")
    for note in (*study.metric.table.notes, *_on_total_rows(study.metric)):
        yield Finding("table_note", note, Basis.INPUT, [quoted(note, read.table)], READING)
