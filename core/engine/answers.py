"""The one path through a desk: first read, history, model, verifier, ledger."""

import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from core.engine.callers import Caller
from core.engine.case_files import KeptReplies, keep_files
from core.engine.cases import Case, ReadCase
from core.engine.configuration import thresholds
from core.engine.contract import load_desk
from core.engine.registry import listing
from core.errors import BadInput, ModelUnavailable
from core.evidence.comparison import Comparison
from core.evidence.findings import Findings
from core.evidence.readings import Confirmation
from core.evidence.records import RecordRef
from core.evidence.redaction import redacted
from core.evidence.report import ModelUse, Report, Work
from core.evidence.wording import joined, some
from core.ledger import reports as stored
from core.ledger.books import Books
from core.ledger.changes import changing
from core.llm.budget import Dossier
from core.llm.model import Answer, Model, Question, Spent
from core.llm.reader import Reader
from core.memory.history import History

Read = TypeVar("Read", bound=ReadCase)
Progress = Callable[[str], object]

MEMORY = "memory"  # stands for the desk in an answer of Ask memory


@dataclass(frozen=True)
class SavedReport:
    report: Report
    case: Case
    withdrawn: list[RecordRef]  # cited then, and retracted since


@dataclass(frozen=True)
class Answered:
    """A report, and its case as the model or a person has left it."""

    case: Case
    report: Report


def answer(caller: Caller, case: Case, memory: bool = True, model: bool = True, save: bool = True) -> Report:
    """Answer a case at its desk. With `model` off, `widen` can add the model's part afterwards."""
    return answer_all(caller, [case], memory, model, save)[0]


def answer_all(
    caller: Caller,
    cases: Sequence[Case],
    memory: bool = True,
    model: bool = True,
    save: bool = True,
    *,
    queue: bool = False,
) -> list[Report]:
    """A report for each of one desk's cases, in their order. An earlier case may bear on a later one.

    With `queue`, cases that are saved also join the desk's queue, if it keeps one.
    """
    if not cases:
        return []
    name = cases[0].desk
    if any(case.desk != name for case in cases):
        raise BadInput("Cases that are answered together must be of one desk.")
    caller.require("analyst", name)
    desk, cases = load_desk(name), [redacted(case) for case in cases]
    if queue and memory and save and desk.enqueue:
        with changing(caller.open_workspace(), caller.actor) as changes:
            read = desk.first_read(cases, thresholds(caller, name), Books(changes.workspace))
            queued = desk.enqueue(caller, changes, read, lane(caller, memory, save)[0])
        answered = [(report.of(caller.origin), case) for report, case in zip(queued, cases, strict=True)]
    else:
        answered = list(zip(_concluded(caller, cases, memory, save), cases, strict=True))
        _store(caller, answered)
    return [widen(caller, case, report) if model else report for report, case in answered]


def _concluded(caller: Caller, cases: Sequence[Case], memory: bool, save: bool) -> Sequence[Report]:
    """History counts what a whole batch read, so each of several reports keeps its desk's own count."""
    desk, started = load_desk(cases[0].desk), time.perf_counter()
    cases = [as_checked(caller, case) if isinstance(case, ReadCase) else case for case in cases]
    read = desk.first_read(cases, thresholds(caller, cases[0].desk), Books(caller.existing_workspace()))
    history, save = lane(caller, memory, save)
    if save:
        desk.before_answer(caller)
    concluded = desk.conclude(read, history)
    seconds = round((time.perf_counter() - started) / len(cases), 3)
    for report in concluded:
        report.of(caller.origin)
        report.author, report.saved = caller.actor, save
        if len(cases) == 1:
            report.work = Work(recalls=history.recalls, records_read=history.records_read) if history else Work()
        report.work.seconds = seconds
    return concluded


def as_checked(caller: Caller, case: Read) -> Read:
    """With what people have confirmed of its readings. The stored case never holds that, since it can be taken back."""
    caller.require("viewer", case.desk)
    said = [record.body for record in Books(caller.existing_workspace()).labelled(Confirmation, [case.scope()])]
    return case.model_copy(update={"confirmations": (*said, *case.confirmations)})


def answer_again(caller: Caller, case: Case, report: Report) -> Answered:
    """The computed report, asked for in the way that this one was, and in its place."""
    caller.require("analyst", case.desk)
    case = redacted(case)
    asked = case.model_copy(update={"recomputes": report.id}) if hasattr(case, "recomputes") else case
    [again] = _concluded(caller, [asked], report.memory.state != "off", report.saved)
    again.id, again.created_at, again.author = report.id, report.created_at, report.author
    _store(caller, [(again, case)])
    return Answered(case, again)


def lane(caller: Caller, memory: bool, save: bool) -> tuple[History | None, bool]:
    """Rule 6: with memory off there is no handle on history, and nothing may be written."""
    if not memory:
        return None, False
    workspace = caller.open_workspace() if save else caller.existing_workspace()
    return History(workspace, caller.services.memory, caller.waits), save


@dataclass
class _Heard:
    """What the model has said of one case. Its blind read serves both lanes of a comparison."""

    pieces: dict[str, str] = field(default_factory=dict)
    answers: list[tuple[Question[Any], Answer[Any]]] = field(default_factory=list)


def widen(caller: Caller, case: Case, report: Report) -> Report:
    """The report with the model's part added: its reading of the case, and its verified sentences."""
    return with_model(caller, case, report).report


def with_model(
    caller: Caller, case: Case, report: Report, progress: Progress = lambda _words: None, heard: _Heard | None = None
) -> Answered:
    """Rule 2: the model may read, and code then decides again. Its sentences touch nothing that code decided."""
    caller.require("analyst", case.desk)
    started, spent, heard = time.perf_counter(), Spent(), heard or _Heard()
    desk, model, first = load_desk(case.desk), caller.services.model, report
    if model is None or report.model.state == "on":
        return Answered(case, report)
    case = redacted(case)
    notes: list[str] = []
    if desk.checking and isinstance(case, ReadCase):
        reader = Reader(model, spent, KeptReplies(caller, case) if report.saved else heard.pieces, progress)
        read, notes = desk.checking.by_model(case, reader), reader.notes
        if read != case:
            case, report = read, answer_again(caller, read, report).report
        progress("The model is writing its part.")
    memory = report.memory.state != "off"
    meant = desk.directed(case, model, spent, lambda one: _concluded(caller, [one], memory, False)[0].summary)
    if meant != case:
        case, report = meant, answer_again(caller, meant, report).report
    if question := desk.question(case, report):
        report = _with_sentences(report, model, question, spent, heard)
    elif not (notes or spent.calls):
        return Answered(case, report)
    use = report.model.model_copy(update={"note": joined(*notes, report.model.note)})
    seconds = round(first.work.seconds + time.perf_counter() - started, 3)
    work = report.work.model_copy(update={"model_calls": spent.calls, "tokens": spent.tokens, "seconds": seconds})
    report = report.model_copy(update={"model": use, "work": work})
    if not _was_checked_meanwhile(caller, report):
        _store(caller, [(report, case)])
    return Answered(case, report)


def _with_sentences(report: Report, model: Model, question: Question[Any], spent: Spent, heard: _Heard) -> Report:
    findings, details = Findings.of(report), {}
    try:
        reply = next((given for same, given in heard.answers if same == question), None) or model.ask(question, spent)
        heard.answers.append((question, reply))
    except ModelUnavailable as error:
        use = ModelUse(state="unavailable", note=f"There is no generated text: {error}")
    else:
        details = added.as_json() if (added := load_desk(report.desk).take_answer(reply, report, findings)) else {}
        use = ModelUse(state="on", name=reply.model, note=left_out_note(reply.dossier))
    written = {"claims": findings.claims, "evidence": findings.evidence, "withheld": findings.withheld}
    decided = {name: value for name, value in report.details.items() if value is not None or name not in details}
    return report.model_copy(update={"model": use, "details": details | decided, **written})


def _was_checked_meanwhile(caller: Caller, report: Report) -> bool:
    """A person may confirm a reading while the model writes, and their report is then the later one."""
    if not (report.saved and report.readings):
        return False
    return stored.load_report(caller.required_workspace(), report.id)[0].readings != report.readings


def compare(caller: Caller, case: Case, model: bool = True) -> Comparison:
    """Both answers and what differed. It is a dry run: nothing is saved."""
    return compare_all(caller, [case], model)[0]


def compare_all(caller: Caller, cases: Sequence[Case], model: bool = True) -> list[Comparison]:
    """A comparison for each of one desk's cases. Each lane answers them as one batch."""
    lanes = [answer_all(caller, cases, memory, model=False, save=False) for memory in (False, True)]
    comparisons = []
    for case, off, on in zip(cases, *lanes, strict=True):
        if model:
            heard = _Heard()
            off, on = (with_model(caller, case, report, heard=heard).report for report in (off, on))
        comparisons.append(Comparison.of(on, off))
    return comparisons


def report(caller: Caller, id: str) -> SavedReport:
    caller.require_any("viewer")
    workspace = caller.required_workspace()
    found, case = stored.load_report(workspace, id)
    caller.require("viewer", found.desk)
    kind = load_desk(found.desk).case
    return SavedReport(found, kind.model_validate(case), found.withdrawn)


def report_at(caller: Caller, desk: str, id: str) -> SavedReport:
    saved = report(caller, id)
    if saved.report.desk != desk:
        raise BadInput(f"{id} is a report of {listing(saved.report.desk).title}, and not of {listing(desk).title}.")
    return saved


def reports(
    caller: Caller, desk: str | None = None, citing: tuple[str, str] | None = None, limit: int | None = None
) -> list[stored.ReportLine]:
    """Saved reports, latest first. `citing` is a record's kind and key."""
    workspace, desks = caller.existing_workspace(), [d for d in caller.require_any("viewer") if desk in (None, d)]
    return stored.list_reports(workspace, desks, citing, limit) if workspace else []


def reports_on(caller: Caller, desk: str, scopes: Collection[str]) -> list[SavedReport]:
    """Those whose case is this material. A reading that was dropped is in none of them, so each case is asked."""
    caller.require("viewer", desk)
    if not (scopes and issubclass(load_desk(desk).case, ReadCase)):
        return []
    saved = (report(caller, line.id) for line in reversed(reports(caller, desk)))
    return [one for one in saved if isinstance(one.case, ReadCase) and one.case.scope() in scopes]


def _store(caller: Caller, answered: Sequence[tuple[Report, Case]]) -> None:
    """A case that was given twice may have the one report."""
    if saved := list({report.id: (report, case) for report, case in answered if report.saved}.values()):
        for _, case in saved:
            if isinstance(case, ReadCase):
                keep_files(caller, case)
        assessments = [draft for report, case in saved for draft in load_desk(case.desk).assessments(case, report)]
        with changing(caller.open_workspace(), caller.actor) as changes:
            changes.save(assessments, why="answered")
            stored.save_reports(changes, saved)


def left_out_note(dossier: Dossier) -> str:
    places = list(dict.fromkeys(source.where.partition(" (")[0] for source in dossier.left_out))
    if not places:
        return ""
    return f"To fit its token budget, the model was not shown all of: {some(places, 6, '; ')}."
