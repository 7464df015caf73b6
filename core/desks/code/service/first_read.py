"""The first read: ruff, secrets and flow analysis, with other tools' findings merged in. It has no history."""

from collections.abc import Sequence

from core.desks.code.case import PYTHON, CodeFile, CodeThresholds, Submission
from core.desks.code.reading.languages import is_test
from core.desks.code.reading.ruff import run_ruff
from core.desks.code.reading.syntax.units import Unit
from core.desks.code.rules.checks import FirstRead, own_checks
from core.desks.code.rules.flaws import CheckedFile, Flaw
from core.desks.code.rules.other_tools import merge
from core.desks.code.rules.python.project import Project
from core.desks.code.rules.ruff_rules import ruff_flaws
from core.desks.code.rules.weaknesses import LOADER, SYNTAX, unproven
from core.errors import BadInput
from core.ledger.books import Books


def first_read(case: Submission, limits: CodeThresholds, _books: Books) -> FirstRead:
    if case.base is not None and case.values is None:
        raise BadInput("A saved report does not keep the base that it was compared with. Audit the checkout again.")
    if case.base is None and not case.files and not case.unread and not case.reported:
        raise BadInput("This submission was too large to be saved with its report. Submit it again.")
    units = [Unit(file) for file in case.files]
    examined = examine(units, Project(units, case.library))
    merge(examined, case.reported)
    return FirstRead(case, limits, examined)


def examine(files: Sequence[CodeFile | Unit], project: Project | None = None) -> list[CheckedFile]:
    """Calls are followed within each file, and into the files of `project`."""
    examined = [own_checks(file if isinstance(file, Unit) else Unit(file), project or Project()) for file in files]
    python = [one for one in examined if one.unit.file.language == PYTHON and not one.unit.file.only_calls]
    units = [one.unit for one in python]
    for one, found in zip(python, ruff_flaws(units, run_ruff(units)), strict=True):
        one.flaws += [flaw for flaw in found if not _joins_its_flow(flaw, one.flaws)]
        if not one.unit.tree:
            broken = one.unit.file.is_hunk or any(flaw.rule == SYNTAX for flaw in found)
            one.gap = "it does not parse" if broken else "the flow analysis cannot read this version of Python's syntax"
    for one in (one for one in examined if is_test(one.unit.file.path)):
        for flaw in one.flaws:  # nobody outside chooses a test's values
            flaw.severity = flaw.severity if flaw.rule == SYNTAX else unproven(flaw.severity)
    return examined


def _joins_its_flow(by_ruff: Flaw, flaws: Sequence[Flaw]) -> bool:
    """Where the flow analysis shows what reaches a loader, that finding takes ruff's name and its fix."""
    same = next((one for one in flaws if one.rule == by_ruff.rule == LOADER and one.line == by_ruff.line), None)
    if same:
        same.tools += by_ruff.tools
        same.repairs += by_ruff.repairs
    return bool(same)
