"""Which flaws a change brought, and which were there at its base."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence

from core.desks.code.reading.syntax.units import Unit
from core.desks.code.rules.findings import without_layout
from core.desks.code.rules.flaws import CheckedFile, Flaw
from core.desks.code.rules.weaknesses import rank


def _code(unit: Unit, flaw: Flaw) -> str:
    return without_layout(unit.excerpt(flaw.line, flaw.end_line))


def _place(unit: Unit, flaw: Flaw) -> tuple[str, str]:
    return unit.file.path, unit.function_name(flaw.line)


_LIKENESSES: list[Callable[[Unit, Flaw], Hashable]] = [
    lambda unit, flaw: (_place(unit, flaw), _code(unit, flaw)),  # untouched
    _code,  # moved or renamed
    lambda unit, flaw: (_place(unit, flaw), flaw.detail),  # edited, and flawed in the same way
]


def mark_old(now: Sequence[CheckedFile], before: Sequence[CheckedFile]) -> None:
    """Each earlier flaw excuses one of today's, unless that has become more severe or takes in more values."""
    earlier = {id(flaw): (one.unit, flaw) for one in before for flaw in one.flaws}
    for likeness in _LIKENESSES:
        alike = defaultdict(list)
        for unit, flaw in earlier.values():
            alike[flaw.rule, flaw.mark, likeness(unit, flaw)].append(flaw)
        for unit, flaw in [(one.unit, flaw) for one in now for flaw in one.flaws if not flaw.old]:
            for other in alike[flaw.rule, flaw.mark, likeness(unit, flaw)]:
                # A function that only lost its last caller is rated higher, and is no worse.
                is_graver = rank(flaw.severity) > rank(other.severity) and (
                    flaw.detail != other.detail or flaw.remote or not flaw.inputs
                )
                is_worse = is_graver or flaw.inputs > other.inputs
                if id(other) in earlier and not is_worse:
                    flaw.old = True
                    del earlier[id(other)]
                    break
