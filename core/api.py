"""What your own programs call. docs/api.md has examples.

    caller = api.connect(workspace="fund", actor="Dana")
    api.import_file(caller, "investments", api.Upload.of("portfolio.xlsx"))
    report = api.answer(caller, api.pitch.read(api.Upload.of("deck.pdf")))

Each desk's own calls are under its name, as `api.pitch`, which is imported on first use.
"""

from importlib import import_module
from types import ModuleType

from core.engine.answers import answer, compare, report, reports, widen
from core.engine.backups import backup, restore
from core.engine.beliefs import belief, beliefs
from core.engine.callers import Caller, connect, connect_as, disconnect
from core.engine.configuration import set_thresholds, thresholds
from core.engine.corrections import correct
from core.engine.demo import examples, load_demo
from core.engine.diagnosis import doctor
from core.engine.erasure import erase
from core.engine.exports import export_report
from core.engine.import_log import imports, undo_import
from core.engine.imports import Imported, import_file, preview_import
from core.engine.inspector import (
    inspect,
    search_records,
)
from core.engine.memory_index import (
    index,
    reindex,
)
from core.engine.memory_questions import ask_memory
from core.engine.readings import confirm, readings
from core.engine.records import (
    get_record,
    records,
    retract,
    unretract,
)
from core.engine.registry import DESKS
from core.engine.replays import replay
from core.engine.reviews import Ruling, preview_review, review
from core.engine.team import grant
from core.errors import Ambiguous, BadInput, Forbidden, PrecedentError
from core.evidence.comparison import Comparison
from core.evidence.proof import Proof
from core.evidence.records import Record
from core.evidence.report import Report
from core.intake.files import Upload
from core.intake.options import ReadOptions
from core.ledger.browsing import Search

__all__ = [
    "Ambiguous", "BadInput", "Caller", "Comparison", "Forbidden", "Imported", "PrecedentError", "Proof", "ReadOptions",
    "Record", "Report", "Ruling", "Search", "Upload", "answer", "ask_memory", "backup", "belief", "beliefs", "compare",
    "confirm", "connect", "connect_as", "correct", "disconnect", "doctor", "erase", "examples", "export_report",
    "get_record", "grant", "import_file", "imports", "index", "inspect", "load_demo", "preview_import",
    "preview_review", "readings", "records", "reindex", "replay", "report", "reports", "restore", "retract", "review",
    "search_records", "set_thresholds", "thresholds", "undo_import", "unretract", "widen",
]  # fmt: skip


def __getattr__(name: str) -> ModuleType:
    if any(desk.name == name for desk in DESKS):
        return import_module(f"core.desks.{name}.api")
    raise AttributeError(f"core.api has no {name}")
