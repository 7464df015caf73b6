"""Fixed bugs with no active pattern, recalled for code that is like theirs was. None of them is a finding."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from core.desks.code.case import CHECKED, CodeFile
from core.desks.code.reading.files import lines_of
from core.desks.code.reading.syntax.units import Unit
from core.evidence.fixes import Fix, names_in
from core.evidence.records import Record
from core.memory.history import History

_MOST_RECALLS = 24
MOST_NEAREST = 10
# The share of neighbouring words and signs that two pieces of code have in common. Hindsight's likeness alone is high
# for any two functions of one application.
_ALIKE = 0.4
_FEWEST_PAIRS = 8


@dataclass(frozen=True)
class Passage:
    path: str
    line: int
    function: str
    text: str


@dataclass(frozen=True)
class Near:
    passage: Passage
    fix: Record[Fix]
    is_same_function: bool
    likeness: float


def nearest(
    history: History, units: Sequence[Unit], earlier: Sequence[CodeFile], fixes: Sequence[Record[Fix]]
) -> list[Near] | None:
    """For what a change touches, or for all of a small submission. The likest first. None where it is too large."""
    if not fixes:
        return []
    before = {file.path: file.text for file in earlier}
    passages = [one for unit in units for one in _passages(unit) if one.text not in before.get(one.path, "")]
    if len(passages) > _MOST_RECALLS and not earlier and not any(unit.file.changed for unit in units):
        return None
    asked = list(dict.fromkeys(names_in(one.text) for one in passages))[:_MOST_RECALLS]
    hits = history.like(Fix, asked) if asked else []
    recalled = {names: {hit.record.key for hit in its} for names, its in zip(asked, hits, strict=True)}
    everything = {fix.key for fix in fixes}
    found = []
    for passage in passages:
        keys = recalled.get(names_in(passage.text), everything)  # what was not recalled for meets every fix
        candidates = [(fix, _is_same_function(passage, fix.body)) for fix in fixes]
        judged = (_judged(passage, fix, is_same) for fix, is_same in candidates if is_same or fix.key in keys)
        found += sorted(filter(None, judged), key=lambda near: -near.likeness)[:2]
    return sorted(found, key=lambda near: -near.likeness)[:MOST_NEAREST]


def _passages(unit: Unit) -> Iterator[Passage]:
    file = unit.file
    if file.language not in CHECKED or file.only_calls:
        return
    spans = unit.functions if unit.functions or not unit.extent else [(unit.extent[0], unit.extent[-1], "")]
    for first, last, name in spans:
        if file.changed is None or any(first <= unit.own_line(line) <= last for line in file.changed):
            yield Passage(file.path, unit.file_line(first), name.rpartition(".")[2], unit.excerpt(first, last))


def _is_same_function(passage: Passage, fix: Fix) -> bool:
    ours, theirs = f"/{passage.path}", f"/{fix.path}"
    if not (passage.function and fix.path and (ours.endswith(theirs) or theirs.endswith(ours))):
        return False
    heading = next((line for line in lines_of(fix.before) if "(" in line and not line.startswith("@")), "")
    return passage.function in re.findall(r"\w+", heading.partition("(")[0])


def _judged(passage: Passage, fix: Record[Fix], is_same_function: bool) -> Near | None:
    ours, before, after = (_pairs(text) for text in (passage.text, fix.body.before, fix.body.after))
    if not ours or ours == after:
        return None
    likeness = len(ours & before) / len(ours | before)
    has_the_fix = len(ours & after) / len(ours | after) > likeness
    is_alike = likeness >= _ALIKE and len(ours & before) >= _FEWEST_PAIRS and not has_the_fix
    return Near(passage, fix, is_same_function, likeness) if is_same_function or is_alike else None


@lru_cache(maxsize=4096)
def _pairs(code: str) -> frozenset[tuple[str, str]]:
    return frozenset(pairwise(re.findall(r"\w+|[^\w\s]", code)))
