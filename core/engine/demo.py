"""The demo workspace: invented history, and a prepared case for each desk."""

import gzip
import shutil
from collections.abc import Callable, Collection
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

from core.engine import demo_dates
from core.engine.answers import reports
from core.engine.callers import Caller
from core.engine.cases import Case
from core.engine.contract import load_desk
from core.engine.imports import Imported, import_file
from core.engine.registry import DESKS, listing
from core.engine.replays import from_the_ledger
from core.errors import BadInput
from core.evidence import clock
from core.evidence.redaction import redacted
from core.intake.files import Upload
from core.intake.options import ReadOptions
from core.ledger.changes import changing
from core.ledger.outbox import Outbox
from core.ledger.reports import save_reports

DEMO_WORKSPACE = "demo"
SEEDS = demo_dates.SEEDS
_PAST = timedelta(weeks=9)  # Home's twelve weeks then hold it all for another fortnight
_NOT_SEARCHED = "This case was answered while the demo loaded, from what the ledger held on its day, with no search."

Progress = Callable[[float, str], object]  # is told the share that is done, and the desk that comes next


def load_demo(caller: Caller, desks: Collection[str] | None = None, progress: Progress | None = None) -> list[Imported]:
    """Import the invented history in seeds/, where each file or folder is named after its kind."""
    chosen, results = [desk for desk in DESKS if desks is None or desk.name in desks], []
    for desk in chosen:
        caller.require("manager", desk.name)
    caller.open_workspace().mark_invented(caller.actor, demo_dates.weeks_until(clock.today()))
    # Reading the seeds must not spend a key's allowance, or wait for memory.
    keyless = replace(caller, waits=False, services=replace(caller.services, model=None))
    for place, desk in enumerate(chosen):
        if progress:
            progress(place / len(chosen), desk.title)
        folder, hooks = SEEDS / desk.name, load_desk(desk.name)
        unmoved = hooks.keeps_its_dates()
        results += [
            import_file(keyless, kind, seed(caller, path, unmoved), ReadOptions(desk=desk.name))
            for kind in (*desk.imports, "rules")
            for path in sorted([*folder.glob(f"{kind}.*"), *folder.glob(f"{kind}/*")])
        ]
        if not (desk.keeps_a_queue or reports(caller, desk.name, limit=1)):
            _answer_past_cases(keyless, desk.name)
        hooks.finish_demo(keyless)
    return results


def _answer_past_cases(caller: Caller, desk: str) -> None:
    """So that the desk has earlier reports, and Home has cases to chart. A queue works through its own past."""
    for trial, report in from_the_ledger(caller, desk, clock.today() - _PAST):
        report.saved, report.memory = True, report.memory.model_copy(update={"note": _NOT_SEARCHED})
        with clock.backdated(trial.day), changing(caller.required_workspace(), caller.actor) as changes:
            save_reports(changes, [(report, redacted(trial.case))])


def reset_demo(caller: Caller, progress: Progress | None = None) -> list[Imported]:
    """Delete all that the demo workspace holds, and load it afresh. No other workspace can be reset."""
    for desk in DESKS:
        caller.require("manager", desk.name)
    if workspace := caller.existing_workspace():
        if workspace.name.casefold() != DEMO_WORKSPACE or not workspace.is_invented:
            raise BadInput(f"Only the workspace {DEMO_WORKSPACE} can be reset, and only once the demo is loaded in it.")
        workspace.empty()
        Outbox(workspace).start_over(None)  # so that the bank is emptied when memory is next reached
        shutil.rmtree(caller.files(), ignore_errors=True)
    return load_demo(caller, progress=progress)


def is_demo(caller: Caller) -> bool:
    caller.require_any("viewer")
    workspace = caller.existing_workspace()
    return bool(workspace and workspace.is_invented)


def weeks_moved(caller: Caller) -> int:
    """By how much the workspace's invented dates were moved: not at all, outside the demo."""
    caller.require_any("viewer")
    workspace = caller.existing_workspace()
    return workspace.weeks_moved if workspace else 0


def weeks_behind(caller: Caller) -> int:
    """How much later the demo's dates would be after a reset."""
    return demo_dates.weeks_until(clock.today()) - weeks_moved(caller)


def seed(caller: Caller, path: Path, unmoved: Collection[str] = ()) -> Upload:
    """A file of seeds/, with its dates moved as the workspace's were, except in lines with a word of `unmoved`."""
    weeks, upload = weeks_moved(caller), Upload.of(path)
    text = (gzip.decompress(upload.data) if upload.suffix == ".gz" else upload.data).decode()
    parts = text.splitlines(keepends=True) if unmoved else [text]
    parts = [part if any(word in part for word in unmoved) else demo_dates.moved(part, weeks) for part in parts]
    return Upload(upload.name.removesuffix(".gz"), "".join(parts).encode())


def examples(desk: str) -> list[Path]:
    """Invented cases to try."""
    return sorted((SEEDS / desk / "examples").iterdir())


def prepared_case(caller: Caller, desk: str) -> Case:
    """The tour's case for a desk."""
    caller.require("analyst", listing(desk).name)
    case: Case = load_desk(desk).prepared_case(caller)
    return case
