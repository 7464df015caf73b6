"""A report as a file, laid out by its desk or in the way that all desks share."""

from contextlib import suppress
from typing import Literal, overload

from core.engine import answers
from core.engine.answers import MEMORY
from core.engine.callers import Caller
from core.engine.contract import load_desk
from core.errors import BadInput
from core.evidence.export import ENDINGS, MEDIA_TYPES, Format, TextFormat, in_full, rendered, withdrawal
from core.evidence.printouts import Paragraph, Printout, Span
from core.evidence.report import Report
from core.evidence.scrubbing import ERASED
from core.ledger.reports import withdrawn_since


@overload
def export_report(report: Report, form: TextFormat) -> str: ...
@overload
def export_report(report: Report, form: Literal["docx"]) -> bytes: ...
def export_report(report: Report, form: Format) -> str | bytes:
    """Bytes for `docx`, and text for the other formats. Each names the cited records that no longer count."""
    if form not in MEDIA_TYPES:
        raise BadInput(f"A report is exported as {ENDINGS}, and not as .{form}.")
    if form == "json":
        return report.model_dump_json(indent=2) + "\n"
    desk = None if report.desk == MEMORY else load_desk(report.desk)
    parts = (desk.export_parts if desk else in_full)(_with_evidence_marked(report))
    mark = [Paragraph([Span(withdrawal(report), "strong")])] if report.withdrawn else []
    return rendered(Printout(desk.export_heading if desk else "Ask memory", report.title, [*mark, *parts]), form)


def as_it_stands(caller: Caller, report: Report) -> Report:
    """A report that was kept at hand, with what has been retracted or erased since."""
    caller.require_any("viewer")
    if not (workspace := caller.existing_workspace()):
        return report
    if report.saved:
        with suppress(BadInput):  # its workspace was reset
            stored = answers.report(caller, report.id).report
            if stored.model_dump_json().count(ERASED) > report.model_dump_json().count(ERASED):
                return stored
    return report.model_copy(update={"withdrawn": withdrawn_since(workspace, report)})


def _with_evidence_marked(report: Report) -> Report:
    gone = {(ref.kind, ref.key) for ref in report.withdrawn if ref.key != ERASED}
    evidence = [
        item.model_copy(update={"where": f"{item.where}, retracted since"})
        if item.record and (item.record.kind, item.record.key) in gone
        else item
        for item in report.evidence
    ]
    return report.model_copy(update={"evidence": evidence})
