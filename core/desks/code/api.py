"""The Code audit's own calls, offered as `api.code`."""

from core.desks.code.case import Submission
from core.desks.code.details import CodeFinding, Proposal, findings_of
from core.desks.code.records import Crash, Dismissal, Patch, Scope, Service
from core.desks.code.service.fixes import Candidate, candidates, dismiss, dismissals_of, from_git, record, reopen, teach
from core.desks.code.service.learned import FixedBug, hold_back, narrow, promote, taught, try_patterns
from core.desks.code.service.results import corrected_files, corrected_version, fails, patch, sarif
from core.desks.code.service.submissions import paste, read, read_paths
from core.desks.code.service.supervision import Overview, Rehearsal, acknowledge, overview, rehearse, supervise
from core.desks.code.supervisor.job import Job
from core.desks.code.supervisor.supervisor import Outcome
from core.evidence.fixes import Fix

__all__ = [
    "Candidate",
    "CodeFinding",
    "Crash",
    "Dismissal",
    "Fix",
    "FixedBug",
    "Job",
    "Outcome",
    "Overview",
    "Patch",
    "Proposal",
    "Rehearsal",
    "Scope",
    "Service",
    "Submission",
    "acknowledge",
    "candidates",
    "corrected_files",
    "corrected_version",
    "dismiss",
    "dismissals_of",
    "fails",
    "findings_of",
    "from_git",
    "hold_back",
    "narrow",
    "overview",
    "paste",
    "patch",
    "promote",
    "read",
    "read_paths",
    "record",
    "rehearse",
    "reopen",
    "sarif",
    "supervise",
    "taught",
    "teach",
    "try_patterns",
]  # fmt: skip
