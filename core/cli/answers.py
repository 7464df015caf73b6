"""What every desk's command does with its case, and how a report reads in a terminal."""

from pathlib import Path
from typing import Annotated, Any

import typer

from core.cli.common import announce_memory, emit, out_option
from core.engine import answers
from core.engine.answers import answer
from core.engine.callers import Caller
from core.engine.cases import Case
from core.engine.exports import export_report
from core.errors import BadInput
from core.evidence.comparison import Comparison
from core.evidence.export import ENDINGS, MEDIA_TYPES, notices, withdrawal
from core.evidence.readings import to_check
from core.evidence.report import TONE_WORDS, Report

Encoding = Annotated[
    str | None,
    typer.Option("--encoding", metavar="NAME", help="Of text in neither UTF-8 nor Windows-1252, as in cp1250."),
]
Out = Annotated[Path | None, out_option(f"Also write the report as {ENDINGS}.")]


def run_desk(caller: Caller, case: Case, no_memory: bool, compare: bool, out: Path | None, as_json: bool) -> Report:
    """Returns the report that it showed; of a comparison, the one with memory."""
    check_switches(no_memory, compare)
    form = _form(out)
    if not no_memory:
        announce_memory(caller)
    if compare:
        both = answers.compare(caller, case)
        _write(both.on, out, form)
        emit(as_json, both, comparison_text(both))
        return both.on
    report = answer(caller, case, memory=not no_memory)
    show_report(report, out, as_json)
    return report


def show_report(report: Report, out: Path | None, as_json: bool) -> None:
    _write(report, out, _form(out))
    emit(as_json, report, _report_text(report))


def _form(out: Path | None) -> Any:
    form = out and out.suffix.lower().lstrip(".")
    if out and form not in MEDIA_TYPES:
        raise BadInput(f"--out takes a name that ends in {ENDINGS}, and got {out}.")
    return form


def check_switches(no_memory: bool, compare: bool) -> None:
    if no_memory and compare:
        raise BadInput("--compare answers both with memory and without, so it cannot take --no-memory.")


def _write(report: Report, out: Path | None, form: Any) -> None:
    if out:
        file: str | bytes = export_report(report, form)
        out.write_bytes(file.encode() if isinstance(file, str) else file)


def _report_text(report: Report) -> str:
    lines = [f"{report.title}: {report.verdict_words.upper()}", report.summary, *notices(report)]
    lines += [withdrawal(report)] if report.withdrawn else []
    for section, claims in report.by_section().items():
        lines += ["", section]
        for claim in claims:
            tone = f"{TONE_WORDS[claim.tone]}: " if TONE_WORDS[claim.tone] else ""
            places = [item.record.key if item.record else item.where for item in report.cited_by(claim)]
            lines.append(f"  - {tone}{claim.text} [{claim.basis}: {', '.join(list(dict.fromkeys(places))[:4])}]")
    if waiting := to_check(report.readings):
        lines += ["", "To check, with precedent confirm" if report.saved else "To check"]
        lines += [f"  {one.id}  {one.label}: {one.shown}? {one.doubt} [{one.where}: {one.quote}]" for one in waiting]
    kept = f"Saved as {report.id}" if report.saved else "Not saved"
    return "\n".join([*lines, "", f"{kept}. Memory {report.memory.state}. --json or --out gives the full evidence."])


def comparison_text(both: Comparison) -> str:
    lines = [both.on.title]
    for name, report, only in (("on", both.on, both.diff.only_on), ("off", both.off, both.diff.only_off)):
        work = report.work
        lines += ["", f"Memory {name}: {report.verdict_words.upper()}. {report.summary}", *notices(report)]
        lines.append(
            f"  Recalls {work.recalls}, records read {work.records_read}, model calls {work.model_calls}, "
            f"tokens {work.tokens}, {work.seconds:.2f} s."
        )
        lines += [f"  + {claim.text} [{claim.basis}]" for claim in only]
    return "\n".join([*lines, "", f"Claims in both: {both.diff.shared_claims}. Nothing was saved."])
