"""A report as a file, laid out by its desk or in the way that all desks share."""

import json
from contextlib import suppress
from functools import cache
from typing import Any, Literal, overload

from core.engine import answers
from core.engine.answers import MEMORY
from core.engine.callers import Caller, connect
from core.engine.contract import load_desk
from core.engine.kinds import body_of
from core.errors import BadInput
from core.evidence.export import ENDINGS, MEDIA_TYPES, Format, TextFormat, in_full, rendered, withdrawal
from core.evidence.printouts import Paragraph, Printout, Span
from core.evidence.report import Report
from core.evidence.scrubbing import ERASED, Scrubber
from core.ledger.records import Records
from core.ledger.reports import withdrawn_since


@overload
def export_report(report: Report, form: TextFormat) -> str: ...
@overload
def export_report(report: Report, form: Literal["docx"]) -> bytes: ...
def export_report(report: Report, form: Format) -> str | bytes:
    """Bytes for `docx`, and text for the other formats. Each names the cited records that no longer count."""
    if form not in MEDIA_TYPES:
        raise BadInput(f"A report is exported as {ENDINGS}, and not as .{form}.")
    report = up_to_date(report)
    if form == "json":
        return report.model_dump_json(indent=2) + "\n"
    desk = None if report.desk == MEMORY else load_desk(report.desk)
    parts = (desk.export_parts if desk else in_full)(_with_evidence_marked(report))
    mark = [Paragraph([Span(withdrawal(report), "strong")])] if report.withdrawn else []
    return rendered(Printout(desk.export_heading if desk else "Ask memory", report.title, [*mark, *parts]), form)


def up_to_date(report: Report) -> Report:
    """As it stands in the workspace that it came from. One that was read back from JSON knows of none."""
    origin = report.origin
    if not (origin.home and (report.saved or any(item.record for item in report.evidence))):
        return report
    return as_it_stands(connect(origin.workspace, home=origin.home), report)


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
    withdrawn = {}
    for ref in withdrawn_since(workspace, report):
        if ref.key != ERASED and not Records(workspace).get(body_of(ref.kind), ref.key):
            quotes = [item.quote for item in report.evidence if item.record == ref]
            report = Scrubber(ref.kind, ref.key, quotes).report(report, fixed_choices(report.desk))
            ref = ref.model_copy(update={"key": ERASED})
        withdrawn[ref.kind, ref.key] = ref
    return report.model_copy(update={"withdrawn": list(withdrawn.values())})


@cache
def fixed_choices(desk: str) -> set[str]:
    """The fixed choices in a desk's details, without which they would not open."""
    found: set[str] = set()

    def note(node: dict[str, Any]) -> None:
        found.update(code for code in (*node.get("enum", ()), node.get("const")) if isinstance(code, str))

    if desk != MEMORY:
        json.loads(json.dumps(load_desk(desk).details.model_json_schema()), object_hook=note)
    return found


def _with_evidence_marked(report: Report) -> Report:
    gone = {(ref.kind, ref.key) for ref in report.withdrawn if ref.key != ERASED}
    evidence = [
        item.model_copy(update={"where": f"{item.where}, retracted since"})
        if item.record and (item.record.kind, item.record.key) in gone
        else item
        for item in report.evidence
    ]
    return report.model_copy(update={"evidence": evidence})
