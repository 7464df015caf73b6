"""What pages, commands and your own programs call. docs/api.md has examples.

    caller = api.connect(workspace="fund", actor="Dana")
    api.import_file(caller, "investments", api.Upload.of("portfolio.xlsx"))
    report = api.answer(caller, api.pitch.read(api.Upload.of("deck.pdf")))

Each desk's own calls are under its name, as `api.pitch`, which is imported on first use.
"""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

from core.desks import DESKS
from core.desks.contract import Case, Thresholds
from core.errors import Ambiguous, BadInput, Forbidden, MemoryUnavailable, PrecedentError
from core.evidence.comparison import Comparison
from core.evidence.held import Held
from core.evidence.proof import Proof
from core.evidence.records import Record, Standing
from core.evidence.report import Report
from core.evidence.roles import ROLES, Role
from core.intake.files import Upload
from core.intake.importers import Batch
from core.intake.tables import ReadOptions
from core.ledger.backup import BackupContents
from core.ledger.browsing import Search
from core.ledger.reports import ReportLine
from core.workflows.answering import SavedReport, answer, compare, export_report, report, reports, widen
from core.workflows.asking import ask_memory
from core.workflows.backups import Restored, backup, restore
from core.workflows.believing import OpenedBelief, belief, beliefs, beliefs_digest
from core.workflows.configuring import fixed_settings, save_settings, set_thresholds, thresholds
from core.workflows.demo import DEMO_WORKSPACE, SEEDS, examples, is_demo, load_demo, prepared_case, reset_demo
from core.workflows.diagnosing import Diagnosis, check_model, doctor
from core.workflows.erasing import Erased, erase
from core.workflows.importing import Imported, import_file, importable, preview_import
from core.workflows.inspecting import (
    PAGE_SIZE,
    Insight,
    Inspected,
    SearchResult,
    hindsight_facts,
    insights,
    inspect,
    search_records,
)
from core.workflows.keeping import (
    correct,
    create_workspace,
    get_record,
    record_counts,
    records,
    retract,
    revisions,
    unretract,
    workspaces,
)
from core.workflows.kinds import DESK_OF, IMPORT_KINDS, KINDS, desk_of, importer, is_book, role_to_change
from core.workflows.overview import learned_this_week, waiting
from core.workflows.remembering import (
    MemoryStatus,
    index,
    index_in_background,
    memory_status,
    reindex,
    start_memory,
    stop_memory,
)
from core.workflows.replaying import LATEST_CASES, replay
from core.workflows.reviewing import Consequences, Ruling, preview_review, review
from core.workflows.story import Story, story
from core.workflows.team import grant, team
from core.workflows.wiring import DEFAULT_WORKSPACE, Caller, connect, connect_as, disconnect

if TYPE_CHECKING:
    from core.workflows import ap as ap
    from core.workflows import code as code
    from core.workflows import heal as heal
    from core.workflows import incident as incident
    from core.workflows import metric as metric
    from core.workflows import pitch as pitch
    from core.workflows import post as post

__all__ = [
    "DEFAULT_WORKSPACE", "DEMO_WORKSPACE", "DESKS", "DESK_OF", "IMPORT_KINDS", "KINDS", "LATEST_CASES", "PAGE_SIZE",
    "ROLES", "SEEDS", "Ambiguous", "BackupContents", "BadInput", "Batch", "Caller", "Case", "Comparison",
    "Consequences", "Diagnosis", "Erased", "Forbidden", "Held", "Imported", "Insight", "Inspected", "MemoryStatus",
    "MemoryUnavailable", "OpenedBelief", "PrecedentError", "Proof", "ReadOptions", "Record", "Report", "ReportLine",
    "Restored", "Role", "Ruling", "SavedReport", "Search", "SearchResult", "Standing", "Story", "Thresholds", "Upload",
    "answer", "ap", "ask_memory", "backup", "belief", "beliefs", "beliefs_digest", "check_model", "code", "compare",
    "connect", "connect_as", "correct", "create_workspace", "desk_of", "disconnect", "doctor", "erase", "examples",
    "export_report", "fixed_settings", "get_record", "grant", "heal", "hindsight_facts", "import_file", "importable",
    "importer", "incident", "index", "index_in_background", "insights", "inspect", "is_book", "is_demo",
    "learned_this_week", "load_demo", "memory_status", "metric", "pitch", "post", "prepared_case", "preview_import",
    "preview_review", "record_counts", "records", "reindex", "replay", "report", "reports", "reset_demo", "restore",
    "retract", "review", "revisions", "role_to_change", "save_settings", "search_records", "set_thresholds",
    "start_memory", "stop_memory", "story", "team", "thresholds", "unretract", "waiting", "widen", "workspaces",
]  # fmt: skip

if not TYPE_CHECKING:

    def __getattr__(name: str) -> ModuleType:
        if name == "heal" or any(desk.name == name for desk in DESKS):
            return import_module(f"core.workflows.{name}")
        raise AttributeError(f"core.api has no {name}")
