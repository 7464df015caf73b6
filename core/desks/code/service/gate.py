"""Compares an audit with one of the change's base, so that only what is new is reported."""

from collections.abc import Callable

from core.desks.code.reading.syntax.units import Unit
from core.desks.code.rules.checks import FirstRead
from core.desks.code.rules.flaws import CheckedFile
from core.desks.code.rules.novelty import mark_old
from core.desks.code.rules.python.project import Project
from core.desks.code.service.first_read import examine


def set_old_aside(read: FirstRead, search: Callable[[CheckedFile], None]) -> None:
    """Marks the flaws that the base has too. `search` adds what the learned patterns find."""
    flawed = [one for one in read.examined if one.flaws]
    if read.case.base is None or not flawed:
        return
    callers = [one.unit.file for one in flawed if one.unit.file.only_calls]
    units = [Unit(file) for file in (*read.case.earlier, *callers)]
    before = examine(units, Project(units, read.case.library))
    for one in before[: len(read.case.earlier)]:
        search(one)
    mark_old(flawed, before)
    earlier = {file.path: set(file.text.split("\n")) for file in read.case.earlier}
    for one in flawed:
        file = one.unit.file
        for flaw in (flaw for flaw in one.flaws if flaw.imported):
            # The other tool did not read the base, so its result is new if its line is.
            lines = set(one.unit.excerpt(flaw.line, flaw.end_line).removesuffix("\n").split("\n"))
            flaw.old = not file.text or bool(file.only_calls) or lines <= earlier.get(file.path, set())
