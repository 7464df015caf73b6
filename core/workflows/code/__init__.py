"""The Code audit's own calls, offered as `api.code`."""

from core.desks.code.case import Submission
from core.desks.code.records import Dismissal, Found, Proposal, Scope, findings_of
from core.desks.code.weaknesses import SEVERITIES
from core.evidence.fixes import Fix
from core.workflows.code.learning import Candidate, Taught, candidates, dismiss, from_git, record, taught, teach
from core.workflows.code.reading import paste, prepared_case, read, read_paths
from core.workflows.code.results import can_restore, corrected_files, corrected_version, fails, patch, sarif
from core.workflows.heal import waiting

__all__ = [
    "SEVERITIES", "Candidate", "Dismissal", "Fix", "Found", "Proposal", "Scope", "Submission", "Taught", "can_restore",
    "candidates", "corrected_files", "corrected_version", "dismiss", "fails", "findings_of", "from_git", "paste",
    "patch", "prepared_case", "read", "read_paths", "record", "sarif", "taught", "teach", "waiting",
]  # fmt: skip
