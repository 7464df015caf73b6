"""The one report widget: the verdict, then claims that wear their basis and open to their evidence."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from html import escape
from itertools import groupby

import streamlit as st

from core.engine import answers
from core.engine.callers import Caller
from core.engine.cases import Case
from core.engine.exports import as_it_stands, export_report
from core.evidence.export import MEDIA_TYPES, Format, notices, withdrawal
from core.evidence.report import BASIS_MEANINGS, TONE_WORDS, Claim, Report
from core.ledger.reports import ReportLine
from core.ui import layout, shell
from core.ui.downloads import download
from core.ui.sources import Sources
from core.ui.text import Badge, Link, badge, faint, moment, notice, prose, table, with_code

_EXPORTS: dict[Format, str] = {"docx": "Word", "md": "Markdown", "html": "HTML", "json": "JSON"}
_LATEST, _EARLIER = 8, 200  # reports listed among other things, and on a tab of their own


def show_report(
    report: Report,
    after: Mapping[str, layout.View] | None = None,
    retry: layout.View | None = None,
    case: Case | None = None,
    under_verdict: layout.View = lambda: None,
    wording: Callable[[Claim], str] | None = None,
) -> None:
    """`after` holds a desk's own widgets, each under the name of the section that it follows.

    With its `case`, a quotation opens to its source. `wording` gives a claim's line as HTML.
    """
    after, sources = after or {}, Sources(case)
    show_verdict(report)
    under_verdict()
    if retry and report.memory.state == "unavailable" and st.button("Ask memory again", icon=":material/refresh:"):
        retry()
    _exports(report)
    sections = report.by_section()
    for section in report.sections:
        if section in sections:
            show_claims(report, section, sections[section], sources, wording)
        if section in after:
            after[section]()
    legend = " &nbsp; ".join(f"{badge(basis, basis)} {meaning}" for basis, meaning in BASIS_MEANINGS.items())
    st.html(f'<div class="p-faint">{legend}</div>')
    sources.send_pictures()


def show_verdict(report: Report) -> None:
    case = f'<div class="p-case">{escape(report.title)}</div>'
    verdict = f'<div class="p-title">{escape(report.verdict_words)}</div>'
    st.html(f'<div class="p-box p-verdict p-{escape(report.verdict)}">{case}{verdict}{prose(report.summary)}</div>')
    if report.withdrawn:
        notice("warning", withdrawal(report))
    for line in notices(report):
        notice("warning" if line == report.memory.note else "info", line)


def show_claims(
    report: Report,
    heading: str,
    claims: Iterable[Claim],
    sources: Sources | None = None,
    wording: Callable[[Claim], str] | None = None,
) -> None:
    sources = sources or Sources(None)
    title = f'<div class="p-section" role="heading" aria-level="3">{escape(heading)}</div>'
    rows = "".join(_claim(report, claim, sources, wording(claim) if wording else "") for claim in claims)
    st.html(f'<section class="p-desk-{escape(report.desk)}">{title}{rows}</section>')


def earlier_reports(desk: str | None, *, latest: bool = False) -> None:
    """Of one desk, or of all."""
    slot = shell.slot("reports listed", desk)
    most = _LATEST if latest else st.session_state.get(slot, _EARLIER)
    lines = answers.reports(shell.caller(), desk, limit=most + 1)
    report_table(lines[:most], "No report is saved yet.")
    if len(lines) > most and not latest:
        st.button("Show earlier reports", on_click=st.session_state.update, args=({slot: most + _EARLIER},))


def report_table(lines: Sequence[ReportLine], empty: str) -> None:
    rows = [
        (
            Link(line.title, shell.report_address(line.desk, line.id)),
            Badge(line.verdict, line.heading),
            moment(line.created_at),
            line.author,
            Badge("caution", "cites a withdrawn record") if line.marked else "",
        )
        for line in lines
    ]
    table(["Case", "Verdict", "When", "By", ""], rows, empty)


def _exports(report: Report) -> None:
    kept = f"Saved as {report.id}, at this page's address" if report.saved else "This view is not saved"
    with layout.row():
        for form, name in _EXPORTS.items():
            data = partial(_exported, shell.caller(), report, form)
            download(name, data, f"{report.id}.{form}", MEDIA_TYPES[form], key=f"export:{report.id}:{form}")
        faint(f"{kept}. {moment(report.created_at)}, {report.author}. Memory {report.memory.state}.")


def _exported(me: Caller, report: Report, form: Format) -> str | bytes:
    """The page may have been open since before a record was withdrawn."""
    return export_report(as_it_stands(me, report), form)


def _claim(report: Report, claim: Claim, sources: Sources, worded: str) -> str:
    tone = f"{badge(claim.tone, TONE_WORDS[claim.tone])} " if TONE_WORDS[claim.tone] else ""
    by_place = (list(items) for _, items in groupby(report.cited_by(claim), lambda item: (item.basis, item.where)))
    evidence = "".join(
        f'<div class="p-evidence p-{items[0].basis}">{badge(items[0].basis, items[0].basis)} '
        f'<span class="p-faint">{escape(items[0].where)}</span>{sources.of_evidence(items)}</div>'
        for items in by_place
    )
    text = with_code(prose(claim.text)) if report.desk == "code" else prose(claim.text)
    summary = f'<span class="p-text">{tone}{worded or text}</span>{badge(claim.basis, claim.basis)}'
    return f'<details class="p-claim"><summary>{summary}</summary>{evidence}</details>'
