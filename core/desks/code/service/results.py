"""What is taken away from an audit: a patch, corrected files, SARIF, and a yes or no for CI."""

import io
import json
import zipfile
from collections import defaultdict
from pathlib import PurePosixPath

from core.desks.code.case import CodeFile, Submission
from core.desks.code.details import CodeDetails, Edit, findings_of
from core.desks.code.reading.secrets import PLACEHOLDER
from core.desks.code.rules import patches
from core.desks.code.rules.weaknesses import SEVERITIES, rank
from core.desks.code.service.sarif_export import as_sarif
from core.engine.exports import up_to_date
from core.errors import BadInput
from core.evidence.export import withdrawal
from core.evidence.report import Report
from core.intake.files import Upload


def patch(case: Submission, report: Report) -> bytes:
    """A unified diff for the real files. A line that held a secret holds it here, or it would not apply."""
    diff = patches.real_patch(_changes(case, report), case.values or {})
    report = up_to_date(report)
    mark = f"# {' '.join(withdrawal(report).split())}\n" if diff and report.withdrawn else ""  # git and patch skip it
    return mark.encode() + diff


def corrected_files(case: Submission, report: Report) -> dict[str, bytes]:
    """Each whole file that a fix changes. A diff's files are not whole, and so get only the patch."""
    changes = _changes(case, report)
    return {file.path: patches.real_file(file, edits, case.values or {}) for file, edits in changes if not file.is_hunk}


def corrected_version(case: Submission, report: Report) -> Upload | None:
    """The corrected file, or a ZIP of them."""
    files = corrected_files(case, report)
    if len(files) <= 1:
        return next((Upload(PurePosixPath(path).name, data) for path, data in files.items()), None)
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for path, data in files.items():
            archive.writestr(path, data)
    return Upload("corrected.zip", packed.getvalue())


def can_restore(case: Submission, report: Report) -> bool:
    """Whether the patch can be made: a saved case has no secrets and, if it was large, no code."""
    numbers = list(_edits(report))
    if any(number >= len(case.files) for number in numbers):
        return False
    return case.values is not None or not any(PLACEHOLDER.search(case.files[number].text) for number in numbers)


def sarif(report: Report) -> str:
    """The findings as SARIF 2.1.0, without the dismissed ones, which GitHub would show as open."""
    return json.dumps(as_sarif(up_to_date(report)), indent=2) + "\n"


def fails(report: Report, severity: str) -> bool:
    """Whether a finding or an unanswered pattern is this severe. Dismissed findings and a model's never count."""
    if severity not in SEVERITIES:
        raise BadInput(f"A severity is one of {', '.join(SEVERITIES)}, and not {severity}.")
    rated = [one.severity for one in findings_of(report)]
    rated += [one.severity for one in CodeDetails.of(report).common_patterns]
    return any(rank(one) >= rank(severity) for one in rated)


def _edits(report: Report) -> dict[int, list[Edit]]:
    edits: dict[int, list[Edit]] = defaultdict(list)
    for finding in (*findings_of(report), *findings_of(report, "model_findings")):
        if finding.fix and finding.fix.in_patch:
            edits[finding.file] += finding.fix.edits
    return edits


def _changes(case: Submission, report: Report) -> list[tuple[CodeFile, list[Edit]]]:
    if not can_restore(case, report):
        raise BadInput(
            "The saved report keeps neither secrets nor large submissions. Audit the code again for its patch."
        )
    return [(case.files[number], edits) for number, edits in sorted(_edits(report).items())]
