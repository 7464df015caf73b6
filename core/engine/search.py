"""The records and beliefs nearest to a question: by meaning, and by the question's own words."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from core.engine.beliefs import beliefs
from core.engine.callers import Caller
from core.engine.inspector import records_behind
from core.errors import MemoryUnavailable
from core.evidence.records import Record
from core.evidence.reviewed import ReviewedBelief
from core.evidence.stems import stem as english_stem
from core.ledger import browsing
from core.ledger.browsing import Scope, Search
from core.ledger.records import Records

_SHOWN, _BELIEFS, _WORDS, _CANDIDATES = 8, 3, 8, 200
_FLOOR = 0.33  # on the standard scale; below it, texts share little more than their language
_BAND = 0.2  # a record this far behind the best one is about something else
_WORDING_WEIGHT = 0.5
_USUAL = re.compile(
    r"wh(?:at|en|ere|ich|o|y)|how|with|about|ha[sd]|have|do(?:es)?|did|w(?:as|ere)|are|th(?:at|is|an|e|ey|em|eir|ere)|from"
    r"|been|ever|happen(?:ed|s)?|be(?:fore|came|st|tter)|after|last|many|much|(?:sh|w|c)ould|tell|know|records?|our|you"
    r"|and|for|any(?:thing)?|all|can|works?|standing|time",
    re.IGNORECASE,
)
# What people call each kind of record, beside its own name.
_CALLED = {
    "investments": "deal|compan(?:y|ie)|startup|portfolio",
    "postmortems": "incident|outage",
    "fixes": "bug|fix",
    "resolutions": "invoice|decision",
    "policies": "policy|rule",
}


@dataclass(frozen=True)
class Nearest:
    records: list[Record[Any]]
    beliefs: list[ReviewedBelief]
    gap: str = ""  # why the search is not whole
    stems: Sequence[str] = ()  # of the question's words


def nearest(caller: Caller, within: Scope, question: str) -> Nearest:
    workspace, likeness = caller.required_workspace(), {}
    try:
        recall = caller.services.memory.recall(workspace, None, [question], caller.waits)
        likeness, gap = recall.scores[0], recall.gap
    except MemoryUnavailable as error:
        gap = f"Memory is unavailable, so records were searched by their words alone. {error}"
    words = [word for word in dict.fromkeys(re.findall(r"\w[\w-]{2,}", question)) if not _USUAL.fullmatch(word)]
    named = {word: kinds for word in words if (kinds := _kinds_called(word, within))}
    stems = [_stem(word) for word in words if word not in named][:_WORDS]
    wanted = {kind for kinds in named.values() for kind in kinds}
    wording = _wording(caller, within, stems)
    if named and not stems:  # such as "What are our rules?"
        listed, _ = browsing.search(workspace, replace(within, kinds=list(wanted)), Search(), _SHOWN)
        wording = dict.fromkeys((line.id for line in listed), 1.0)
    found = records_behind(caller, within, [*likeness, *wording])
    scores = {id: likeness.get(id, 0) + _WORDING_WEIGHT * wording.get(id, 0) for id in found}
    # The kind that the question names is preferred, where any of it comes near.
    of_the_kind = {id: score + _BAND / 2 for id, score in scores.items() if found[id].body.kind in wanted}
    scores = of_the_kind if max(of_the_kind.values(), default=0) >= _FLOOR else scores
    floor = max(_FLOOR, max(scores.values(), default=0) - _BAND)
    best = sorted((id for id in scores if scores[id] >= floor), key=lambda id: (-scores[id], id))
    return Nearest([found[id] for id in best[:_SHOWN]], _beliefs(caller, stems), gap, stems)


def _wording(caller: Caller, within: Scope, stems: list[str]) -> dict[str, float]:
    """Each record's share of the question's words, the rarer ones counting for more."""
    workspace = caller.required_workspace()
    size = sum(count for kind, count in Records(workspace).count_kinds().items() if kind in within.kinds)
    shared: dict[str, float] = {}
    whole = 0.0
    for stem in stems:
        lines, total = browsing.search(workspace, within, Search(stem), _CANDIDATES)
        weight = math.log(1 + size / (total or size or 1))
        whole += weight
        for line in lines:
            if _holds(f"{line.account} {line.key}", stem):
                shared[line.id] = shared.get(line.id, 0) + weight
    return {id: weight / whole for id, weight in shared.items()}


def _beliefs(caller: Caller, stems: list[str]) -> list[ReviewedBelief]:
    current = [held for held in beliefs(caller) if held.cited and not held.is_set_aside]
    shared = Counter({place: sum(_holds(held.text, stem) for stem in stems) for place, held in enumerate(current)})
    return [current[place] for place, count in shared.most_common(_BELIEFS) if count and 2 * count >= len(stems)]


def _kinds_called(word: str, within: Scope) -> list[str]:
    return [kind for kind in within.kinds if re.fullmatch(rf"(?i)(?:{kind}?|{_CALLED.get(kind, kind)})s?", word)]


def _holds(text: str, stem: str) -> bool:
    return bool(re.search(rf"(?<![a-z]){re.escape(stem)}", text, re.IGNORECASE))


def _stem(word: str) -> str:
    """The start that a word shares with its stem, since the ledger is searched by text: "retries" gives "retri"."""
    root = english_stem(word.lower())
    while not word.lower().startswith(root):
        root = root[:-1]
    return root
