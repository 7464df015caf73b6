"""Steps as they can be used again: one wording for many, and no old revision or host in it."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from core.desks.incident.reading import terms
from core.desks.incident.reading.vocabulary import PLACEHOLDERS, VERB
from core.desks.incident.records import Action
from core.desks.incident.rules.past import PastIncident, by_age
from core.evidence.wording import some

_SETTING = re.compile(r"\b[a-z]+(?:[._][a-z]+){2,}")  # counts as one word
_NO_OBJECT = terms.terms(
    "pod service instance app application deployment deploy release version revision previous last good known change "
    "host pid manually kubectl back rolling number count them latest prior affected production container repeat step"
)
_WORST_FIRST = ("worse", "worked", "no_effect")
_SAME_OBJECT = 0.6  # the share of the shorter wording that the longer has too
_COMPARED = 50  # the latest steps of a kind, which keeps the counting linear
_NAMED = 3  # incidents, the latest first


class Gist(NamedTuple):
    kind: str  # a kind of verb in vocabulary.toml, or blank
    done_to: frozenset[str]


def reusable(text: str) -> str:
    for pattern, name in PLACEHOLDERS:
        text = pattern.sub(name, text)
    return text


@lru_cache(maxsize=16384)
def gist(text: str, service: str = "") -> Gist:
    if VERB.search(re.sub(r"`[^`]*`", "", text)):  # then a command or an aside only says how it was done
        text = re.sub(r"`[^`]* [^`]*`|\(.*?\)", " ", text)
    text = re.sub(r"<\w+>|`", " ", reusable(text))
    text = _SETTING.sub(lambda name: re.sub(r"[._]", "", name[0]), text)
    verb = VERB.search(text)
    if not verb:
        return Gist("", terms.terms(text) - _NO_OBJECT)
    kind, after = verb.lastgroup or "", text[verb.end() :]
    if kind in ("scale", "add", "raise") and re.search(r"(?i)\b(?:replicas?|consumers|workers|pods|instances)\b", text):
        down = re.search(r"(?i)\b(?:down|in|zero)\b(?! \w+ing)", after[:30])
        return Gist("scale", frozenset({"down"} if down else ()))
    rest = text[: verb.start()] + re.split(r" (?:from|to|so|and|with|because|after|until) ", after)[0]
    return Gist(kind, terms.terms(rest) - _NO_OBJECT - terms.terms(service))


def same_step(one: Gist, other: Gist) -> bool:
    alike = one.done_to == other.done_to or terms.overlap(one.done_to, other.done_to) > _SAME_OBJECT
    return one.kind == other.kind and alike


@dataclass
class Step:
    """One step's record across the incidents of one trigger. Each outage counts once."""

    gist: Gist
    tries: dict[str, tuple[PastIncident, Action]] = field(default_factory=dict)  # oldest first

    @property
    def text(self) -> str:
        """In the words of its latest try."""
        return reusable((self.with_result("worked") or list(self.tries.values()))[-1][1].text)

    @property
    def times(self) -> int:
        return sum(len(self.with_result(result)) for result in _WORST_FIRST)

    def with_result(self, result: str) -> list[tuple[PastIncident, Action]]:
        """One outage may be on record after each of its triages, and again in its postmortem."""
        found, counted = [], set[tuple[date, str]]()
        for past, action in (one for one in self.tries.values() if one[1].result == result):
            if counted.isdisjoint(past.moments):
                found.append((past, action))
            counted |= past.moments
        return found

    @property
    def helps(self) -> bool:
        """A step that once made this trigger worse is never advised for it."""
        return any(action.result == "worked" for _, action in self.tries.values()) and not self.backfired

    @property
    def backfired(self) -> bool:
        return any(action.result == "worse" for _, action in self.tries.values())

    def counts(self) -> str:
        parts, times = [], self.times
        for result, words in (("worked", "worked"), ("worse", "made it worse"), ("no_effect", "had no effect")):
            if tries := self.with_result(result):
                names = some([past.name for past, _ in reversed(tries)], _NAMED, "; ")
                share = f" {len(tries)} of {times} times" if times > 1 else ""
                parts.append(f"{words}{share} ({names})")
        return ", ".join(parts)


def steps_of(pasts: Iterable[PastIncident]) -> list[Step]:
    kinds: defaultdict[str, list[Step]] = defaultdict(list)
    steps = []
    for past in sorted(pasts, key=by_age):
        tried = [action for action in past.story.actions if action.counts]
        for action in sorted(tried, key=lambda action: _WORST_FIRST.index(action.result)):
            its = gist(action.text, past.story.service)
            step = next((step for step in kinds[its.kind][-_COMPARED:] if same_step(step.gist, its)), None)
            if step is None:
                steps.append(step := Step(its))
                kinds[its.kind].append(step)
            step.tries.setdefault(past.key, (past, action))
    return steps
