"""A report as a file. Users' text stays text in each format."""

import csv
import io
from collections.abc import Iterable
from typing import Literal

from core.evidence.printouts import Bullets, Heading, Line, Paragraph, Part, Printout, Span
from core.evidence.printouts.markdown import to_markdown
from core.evidence.readings import to_check
from core.evidence.report import BASIS_MEANINGS, TONE_WORDS, Claim, Report
from core.evidence.scrubbing import ERASED
from core.evidence.wording import joined, listed

TextFormat = Literal["md", "html", "json"]
Format = Literal[TextFormat, "docx"]
MEDIA_TYPES: dict[Format, str] = {
    "docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    "md": "text/markdown",
    "html": "text/html",
    "json": "application/json",
}
ENDINGS = listed([f".{form}" for form in MEDIA_TYPES], "or")


def rendered(printout: Printout, form: Literal["md", "html", "docx"]) -> str | bytes:
    """A format's library is loaded only when it is asked for."""
    match form:
        case "md":
            return to_markdown(printout)
        case "html":
            from core.evidence.printouts.web import to_html

            return to_html(printout)
        case "docx":
            from core.evidence.printouts.word import to_docx

            return to_docx(printout)


def withdrawal(report: Report) -> str:
    """The mark of a report that rests on records which no longer count."""
    retracted = ", ".join(ref.key for ref in report.withdrawn if ref.key != ERASED)
    return joined(
        retracted and f"This report cites records that were retracted since: {retracted}.",
        "This report cites a record that was erased since."
        if any(ref.key == ERASED for ref in report.withdrawn)
        else "",
    )


def notices(report: Report) -> list[str]:
    """What a reader must know about how this report was made."""
    lines = [report.memory.note, report.model.note]
    if report.withheld:
        lines.append(f"Generated sentences withheld because their evidence fell short: {report.withheld}.")
    return [line for line in lines if line]


def in_full(report: Report) -> list[Part]:
    """Every claim, and all its evidence."""
    made = f"{report.id}, {report.created_at:%Y-%m-%d}, {report.author}. Memory {report.memory.state}."
    parts: list[Part] = [
        Paragraph([Span(made, "aside")]),
        Paragraph([Span(f"{report.verdict_words}.", "strong"), report.summary]),
        *map(Paragraph, notices(report)),
    ]
    for section, claims in report.by_section().items():
        parts += [Heading(section), Bullets([_claim(claim) for claim in claims])]
    if waiting := to_check(report.readings):
        asked = [f"{one.label}: {one.shown}? ({one.where}: {one.quote})" for one in waiting]
        parts += [Heading("Read, and not checked yet"), Bullets(asked)]
    evidence: list[Line] = [
        [Span(item.id, "strong"), Span(item.basis, "badge"), Span(item.where, "aside", then=":"), item.quote]
        for item in report.evidence
    ]
    legend: list[Line] = [[Span(basis, "badge"), meaning] for basis, meaning in BASIS_MEANINGS.items()]
    return [*parts, Heading("Evidence"), Bullets(evidence), Heading("Badges"), Bullets(legend)]


def _claim(claim: Claim) -> Line:
    tone = Span(TONE_WORDS[claim.tone] and f"{TONE_WORDS[claim.tone]}:", "strong")
    return [tone, claim.text, Span(claim.basis, "badge"), Span(f"({', '.join(claim.evidence)})", "aside")]


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """Give a number as a number: a text that begins with a minus sign is guarded like a formula."""
    text = io.StringIO()
    csv.writer(text).writerows([as_cell(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    return text.getvalue()


def as_cell(text: str) -> str:
    """A spreadsheet would run it if it began like a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
