"""Searches code for the patterns of fixed bugs, and reads a fix for the weaknesses that it removed."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from itertools import product

from core.desks.code.case import CHECKED, PYTHON, Severity
from core.desks.code.patterns import Match, Pattern, Source, reading_of
from core.desks.code.reading.syntax.units import Unit
from core.desks.code.rules.flaws import LONGEST_SPAN, CheckedFile, Flaw, Repair
from core.desks.code.rules.lessons import LEARNED, REPEAT, Lesson, pattern_of, snippet
from core.desks.code.rules.parts import parts_of, reduced
from core.desks.code.rules.patches import edits_between
from core.desks.code.rules.weaknesses import SECRET, SYNTAX, WEAKNESSES, by_cwe, rank, unproven
from core.desks.code.service.first_read import examine
from core.desks.code.service.fix_trials import changed
from core.evidence.fixes import Fix

_LONG = 80  # lines, above which a file is searched a function at a time


def as_read(fixes: Sequence[Fix]) -> list[Fix]:
    """Each fix with its shape, and with the weaknesses that the first read finds before it and no longer after."""
    unread = [fix for fix in fixes if fix.read_as != reading_of(fix)]
    examined = iter(examine([snippet(text, fix.language) for fix in unread for text in (fix.before, fix.after)]))

    def read(fix: Fix) -> Fix:
        before, after = (Counter(flaw.rule for flaw in next(examined).flaws) for _ in range(2))
        removed = sorted(set(before - after) - {SYNTAX})
        cwe = fix.cwe or next((WEAKNESSES[name].cwe for name in removed if WEAKNESSES[name].cwe), None)
        fix = fix.model_copy(update={"weaknesses": removed or by_cwe(fix.cwe)[:1], "cwe": cwe})
        fix = fix.model_copy(update={"shape": getattr(pattern_of(fix), "shape", "")})
        return fix.model_copy(update={"read_as": reading_of(fix)})

    fresh = {id(fix): read(fix) for fix in unread}
    return [fresh.get(id(fix), fix) for fix in fixes]


def search(one: CheckedFile, lessons: Sequence[Lesson]) -> None:
    """Marks the flaws that repeat a fixed bug, and adds the repeats that no rule found."""
    unit = one.unit
    if unit.file.language not in CHECKED:
        return
    source = Source(unit.text, unit.file.language)
    lessons = [lesson for lesson in lessons if lesson.reaches(unit.file.path) and lesson.may_fit(source)]
    if lessons and unit.tree and len(unit.lines) > _LONG:
        lessons, source = _narrowed(unit, lessons)
    for lesson in lessons:
        for pattern, match in lesson.find(source):
            if not lesson.concerns(unit.excerpt(match.line, match.end_line)):
                continue
            repair = partial(_repair, lesson, pattern, source, match, unit.text)
            flaw = _same_flaw(one, lesson, match, repair)
            if flaw is None:
                # A pattern sees shapes alone. Where the flow analysis saw that the values are safe, it knows better.
                if not one.cleared.isdisjoint(product(lesson.weaknesses, range(match.line, match.end_line + 1))):
                    continue
                if not lesson.has_its_sink(pattern, source, match):
                    continue
                one.flaws.append(flaw := _flaw(lesson, match))
            flaw.repeats += [fix.key for fix in lesson.fixes if fix.key not in flaw.repeats]
            flaw.repairs.insert(0, repair)


def _narrowed(unit: Unit, lessons: Sequence[Lesson]) -> tuple[list[Lesson], Source]:
    """The lessons that fit some part of the file, and the file with only those parts."""
    parts = parts_of(unit)
    fitting = [(lesson, part) for lesson in lessons for part in parts if lesson.find(part.source)]
    if not fitting:
        return [], Source("", PYTHON)
    idle = [part for part in parts if not any(part is fitted for _, fitted in fitting)]
    return [lesson for lesson in lessons if any(lesson is fitted for fitted, _ in fitting)], reduced(unit, idle)


def _same_flaw(one: CheckedFile, lesson: Lesson, match: Match, repair: Callable[[], Repair | None]) -> Flaw | None:
    """The flaw, found already by a rule, a tool or another pattern, that this match is."""
    here = [flaw for flaw in one.flaws if flaw.touches(match.line, match.end_line)]
    weaknesses, cwe = lesson.weaknesses, lesson.fixes[0].body.cwe
    same = [flaw for flaw in here if flaw.rule in weaknesses or (flaw.imported and cwe and flaw.cwe == cwe)]
    same += [f for f in here if f.rule.startswith(LEARNED) and f.rule != lesson.rule and f.line == match.line]
    return same[0] if same else _mended_too(one, here, repair)


def _mended_too(one: CheckedFile, here: Sequence[Flaw], repair: Callable[[], Repair | None]) -> Flaw | None:
    """A rule's finding that the pattern's repair removes is the same flaw, whatever the two are called."""
    by_rule = [flaw for flaw in here if flaw.rule in WEAKNESSES and flaw.rule != SECRET]
    if not by_rule or not (made := repair()):
        return None
    edits = [edit for edit in map(one.unit.in_file, made.edits) if edit]
    [after] = examine([changed(one.unit.file, edits)], one.project)
    gone = Counter(flaw.rule for flaw in one.flaws) - Counter(flaw.rule for flaw in after.flaws)
    return next((flaw for flaw in by_rule if flaw.rule in gone and not after.gap), None)


def _flaw(lesson: Lesson, match: Match) -> Flaw:
    fix = lesson.fixes[0].body
    crashed = any(one.body.exception for one in lesson.fixes)
    usual: Severity = unproven(WEAKNESSES[min(lesson.weaknesses)].severity) if lesson.weaknesses else "medium"
    detail = f"It has the shape `{' '.join(lesson.shape.split())[:200]}`."
    lines = match.line, min(match.end_line, match.line + LONGEST_SPAN)
    title = REPEAT + fix.title.removesuffix(".")
    rated = max((one.body.severity for one in lesson.fixes if one.body.severity), key=rank, default=usual)
    severity: Severity = "high" if crashed or rated == "critical" else rated
    return Flaw(lesson.rule, *lines, detail, severity, title, fix.lesson, fix.cwe, tools=["learned pattern"])


def _repair(lesson: Lesson, pattern: Pattern, source: Source, match: Match, whole: str) -> Repair | None:
    text = pattern.repair(source, match)
    note = f"The repair that held in {lesson.fixes[0].key}, under this code's names."
    edits = edits_between(source.text, text) if text else []
    untouched = all(source.text[start:end] == whole[start:end] for start, end, _ in edits)
    return Repair(edits, note, "precedent") if edits and untouched else None
