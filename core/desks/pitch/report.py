"""Puts the first read and the history together as a report."""

from typing import Any

from core.desks.pitch import assessment, comparables, mandate, precedent, verdict
from core.desks.pitch.case import Pitch
from core.desks.pitch.checks import result
from core.desks.pitch.first_read import FIGURES, QUESTIONS, READING, FirstRead
from core.desks.pitch.records import Evaluation
from core.evidence.figures import plain
from core.evidence.findings import Findings
from core.evidence.records import Draft
from core.evidence.report import MemoryUse, Report
from core.evidence.wording import joined
from core.memory.history import History

SECTIONS = [
    verdict.SECTION, READING, result.SECTION, comparables.SECTION, precedent.SAME_FLAG, precedent.EVALUATED,
    precedent.RULES, mandate.SECTION, assessment.TEAM, assessment.MARKET, assessment.PRODUCT, QUESTIONS, FIGURES,
]  # fmt: skip
HEADLINE_FIGURES = ("raise", "pre_money", "post_money", "cash", "burn", "mrr", "arr", "tam", "sam", "som")
_TONES = ("flag", "caution", "ok", "note")


def conclude(read: FirstRead, history: History | None) -> Report:
    past = precedent.consult(read, history) if history else precedent.Precedent()
    decision = verdict.decide(read, past.findings)
    own = sorted(read.findings, key=lambda finding: _TONES.index(finding.tone))
    ordered = sorted([decision.finding(read), *own, *past.findings], key=lambda f: SECTIONS.index(f.section))
    findings = Findings(ordered)
    return Report(
        desk="pitch",
        title=read.profile.company or read.case.document.name,
        verdict=decision.verdict,
        summary=joined(decision.reason, past.summary),
        memory=history.use(past.keys) if history else MemoryUse(state="off"),
        sections=SECTIONS,
        claims=findings.claims,
        evidence=findings.evidence,
        beliefs=past.beliefs,
        details=_details(read) | past.details,
    )


def evaluations(case: Pitch, report: Report) -> list[Draft]:
    """A recomputation revises its first report's evaluation, and is not a second one."""
    if not report.details["company"]:
        return []
    evaluation = Evaluation(
        company=report.details["company"],
        evaluated_on=report.created_at.astimezone().date(),
        verdict=report.verdict,
        report=report.id,
        figures={reading["name"]: reading["shown"] for reading in report.details["readings"]},
    )
    return [Draft(case.corrects or report.id, evaluation, f"report {report.id}")]


def _details(read: FirstRead) -> dict[str, Any]:
    headline = {name: reading for name in HEADLINE_FIGURES if (reading := read.figures.get(name))}
    return {
        "company": read.profile.company,
        "subject": read.profile.description,
        "stage": read.profile.stage,
        "figures": {name: plain(round(reading.monthly.value, 2)) for name, reading in headline.items()},
        "currency": read.figures.currency,
        "currencies": {name: reading.currency for name, reading in headline.items()},
        "readings": [reading.to_json() for reading in read.figures.current.values()],
        "projections": [reading.to_json() for reading in read.figures.projections],
        "flags": read.flags,
    }
