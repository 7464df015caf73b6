"""Fixed bugs from a table, and the one way in which any fixed bug is made ready for the ledger."""

import re
import textwrap
from dataclasses import dataclass, replace

from core.desks.code.case import PYTHON
from core.desks.code.reading.languages import language_of_a_fix, parsed
from core.desks.code.reading.secrets import masked
from core.desks.code.rules.lessons import pattern_of
from core.desks.code.service.pattern_search import as_read
from core.evidence.fixes import Fix
from core.evidence.redaction import redact
from core.intake.columns import Column
from core.intake.files import Upload
from core.intake.importers import Batch, TableImporter
from core.intake.options import ReadOptions
from core.intake.sheets import cell_text
from core.intake.tables import Table
from core.intake.values import Values

MAX_SIDE = 50_000  # characters
_NOTES = 10  # fixes with no pattern that an import names
_SEVERITIES = {"low": "minor,trivial", "medium": "moderate,normal", "high": "major", "critical": "blocker"}


def storable(before: str, after: str, title: str, lesson: str) -> dict[str, str]:
    """With no secret left in the code or in the words about it."""
    before, after, title, lesson = masked(
        textwrap.dedent(before).strip("\n"), textwrap.dedent(after).strip("\n"), title, lesson
    )
    return {"before": before, "after": after, "title": redact(title), "lesson": redact(lesson)}


def _gather(table: Table, values: Values) -> None:
    """Code is taken from the cells as it stands, since text in general has its spacing tidied."""
    rows = []
    for row, fields in values.rows:
        before, after = (_unfenced(cell_text(table.cell(row, side))) for side in ("before", "after"))
        language = language_of_a_fix(fields.get("language", ""), before, after, fields.get("path", ""))
        if language == PYTHON:
            before, after = _realigned(before), _realigned(after)
        cwe = re.fullmatch(r"(?i)(?:cwe[- ]?)?(\d{1,5})", fields.pop("cwe", "0"))
        if before == after:
            values.refuse(table, row, "after", "this is the same as before, so nothing was fixed")
        elif max(len(before), len(after)) > MAX_SIDE:
            values.refuse(table, row, None, f"the code is over the limit of {MAX_SIDE:,} characters")
        elif not cwe:
            values.refuse(table, row, "cwe", "this is not a number such as CWE-89")
        else:
            fields |= storable(before, after, fields["title"], fields.get("lesson", ""))
            rows.append((row, fields | {"language": language, "cwe": int(cwe[1]) or None}))
    values.rows = rows


def _unfenced(code: str) -> str:
    code = re.sub(r"\A```\w*\n|\n```\Z", "", code)
    on_one_line = "\n" not in code and "\\n" in code and not parsed(code) and parsed(code.replace("\\n", "\n"))
    return code.replace("\\n", "\n") if on_one_line else code


def _realigned(code: str) -> str:
    """A cell loses the spaces before its first line, and the other lines keep theirs."""
    indents = sorted({line[: len(line) - len(line.lstrip())] for line in code.split("\n")[1:] if line.strip()}, key=len)
    if parsed(code) or not indents:
        return code
    return next((text for indent in indents if parsed(text := textwrap.dedent(indent + code))), code)


@dataclass(frozen=True)
class _FixImporter(TableImporter):
    def read(self, upload: Upload, options: ReadOptions) -> Batch:
        batch = super().read(upload, options)
        fixes = as_read([draft.body for draft in batch.drafts if isinstance(draft.body, Fix)])
        batch.drafts = [replace(draft, body=fix) for draft, fix in zip(batch.drafts, fixes, strict=True)]
        refusals = [
            (d.key, why) for d, fix in zip(batch.drafts, fixes, strict=True) if isinstance(why := pattern_of(fix), str)
        ]
        batch.notes += [f"{key} is kept as history, with no pattern. {why}" for key, why in refusals[:_NOTES]]
        if len(refusals) > _NOTES:
            batch.notes.append(f"{len(refusals) - _NOTES:,} more give no pattern. The list of fixes says why.")
        return batch


FIXES = _FixImporter(
    Fix,
    about="Bugs that your team has fixed: the code before and after, one row each.",
    columns=[
        Column("id", synonyms="key,ticket,issue,bug id,ref,reference", help="Else the title and a digest of the code."),
        Column("title", required=True, synonyms="summary,bug,name,subject,description"),
        Column("language", synonyms="lang", help="Else told from the code."),
        Column("before", required=True, is_code=True, help="The faulty function or statements.",
               synonyms="code before,before code,buggy code,buggy,old code,old,broken,original"),
        Column("after", required=True, is_code=True,
               synonyms="code after,after code,fixed code,new code,new,fix,corrected"),
        Column("fixed_on", "date", synonyms="date fixed,fix date,fixed date,fixed at,resolved on,resolved,date"),
        Column("lesson", synonyms="lessons,lesson learned,lessons learned,root cause,takeaway,notes,note,comments"),
        Column("cwe", synonyms="cwe id"),
        Column("severity", "choice", choices=_SEVERITIES),
        Column("path", synonyms="file,file path"),
    ],
    example=[
        "bug-1", "Durations over a day came out too short (invented; replace this row)", "python",
        "waited = (ended - started).seconds", "waited = (ended - started).total_seconds()", "2026-03-15",
        "timedelta.seconds leaves out the days", "", "medium", "jobs/timing.py",
    ],
    gather=_gather,
)  # fmt: skip
