"""What the tour does beyond comparing two answers: it checks a reading, and tells a story across the desks."""

from core.engine import answers
from core.engine.answers import Answered
from core.engine.callers import Caller
from core.engine.cases import ReadCase
from core.engine.contract import Scene, load_desk
from core.engine.demo import is_demo
from core.engine.registry import DESKS
from core.errors import BadInput
from core.ledger.records import Records, Version


def history_version(caller: Caller) -> Version:
    """Changes with every record, so that the tour keeps no answer that its history has outdated."""
    caller.require_any("viewer")
    return Records(caller.required_workspace()).version()


def desk_that_asks(caller: Caller) -> str | None:
    """The first of this person's desks that has a case with a reading to check."""
    return next((desk for desk in caller.require_any("analyst") if load_desk(desk).case_to_check), None)


def bring_to_check(caller: Caller, desk: str, *, save: bool = True) -> Answered:
    """Reads that case from its file, as if for the first time, and answers it."""
    _require_demo(caller, desk)
    read = load_desk(desk).case_to_check
    assert read
    case: ReadCase = read(caller)
    report = answers.answer(caller, case, model=False, save=False)
    if not save:
        return Answered(case, report)
    # However often the tour is given, the case has one saved report.
    if earlier := next((line for line in answers.reports(caller, desk) if line.title == report.title), None):
        return answers.answer_again(caller, case, answers.report(caller, earlier.id).report)
    return Answered(case, answers.answer(caller, case, model=False))


def story(caller: Caller) -> list[Scene]:
    """The scenes in the desks' order. Each desk learns from the one before it, through records alone."""
    parts = {desk.name: part for desk in DESKS if (part := load_desk(desk.name).story)}
    _require_demo(caller, *parts)
    return [scene for part in parts.values() for scene in part(caller)]


def _require_demo(caller: Caller, *desks: str) -> None:
    caller.require_any("analyst")
    for desk in desks:
        caller.require("analyst", desk)
    if not is_demo(caller):
        raise BadInput("The tour stores invented records, so it runs only where the demo is loaded.")
