"""Past incidents, sorted into those with this alert's trigger and those with only its symptom."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import log
from pathlib import PurePath

from core.desks.incident.reading import terms
from core.desks.incident.records import Action, Mark, Story
from core.desks.incident.rules.causes import by_trigger
from core.desks.incident.rules.echoes import Listener
from core.desks.incident.rules.first_read import Clue, FirstRead
from core.desks.incident.rules.hypotheses import Hypothesis, doubt_common_lines, weigh
from core.desks.incident.rules.offers import offer_lines
from core.desks.incident.rules.past import PastIncident
from core.evidence.fixes import Fix
from core.evidence.records import Likeness, Record
from core.intake.tracebacks import exception_in

NEAREST = 3
_CRASHES = 4
_READ_WHOLE = 80  # the nearest postmortems, whose every word is then compared with the alert's
# What each kind of likeness adds to a passage's cosine. They only order the incidents, and confirm nothing.
_RARE_WORDS, _KEYWORD, _LINKED, _SERVICE, _SYMPTOM, _ECHO = 0.5, 0.15, 0.03, 0.08, 0.05, 0.3


@dataclass
class Precedents:
    same: list[Hypothesis] = field(default_factory=list)  # their signature is in the alert; best first
    ours: list[list[Hypothesis]] = field(default_factory=list)  # those, with the rest of their triggers' incidents
    others: list[list[Hypothesis]] = field(default_factory=list)  # the same symptom, by trigger, likeliest first
    ranked: list[Hypothesis] = field(default_factory=list)  # all, nearest first

    @cached_property
    def keys(self) -> list[str]:
        grouped = {found.past.key for group in (*self.ours, *self.others) for found in group}
        return [found.past.key for found in self.ranked if found.past.key in grouped]

    @property
    def echoing(self) -> list[Hypothesis]:
        """Those with a line that this alert repeats, whether or not it proves anything."""
        return [found for found in self.ranked if found.lines]

    @property
    def nearest(self) -> list[Hypothesis]:
        """Of those that are not precedents."""
        keys = set(self.keys)
        return [found for found in self.ranked if found.past.key not in keys][:NEAREST]


def precedents_among(
    pasts: Sequence[PastIncident], read: FirstRead, similarity: Mapping[str, float], hits: Mapping[str, Likeness]
) -> Precedents:
    """By key, `similarity` is the cosine of the symptoms, and `hits` is what a search of the passages found."""
    listener = Listener(read)
    weighed = {past.key: weigh(past, read, listener, similarity.get(past.key, 0)) for past in pasts}
    doubt_common_lines(list(weighed.values()))
    near = _nearness(list(weighed.values()), read, hits)
    ranked = sorted(weighed.values(), key=lambda f: (f.same_trigger and f.weight, near[f.past.key]), reverse=True)
    precedents = Precedents([found for found in ranked if found.same_trigger], ranked=ranked)
    places = {found.past.key: place for place, found in enumerate(ranked)}
    groups = [[weighed[past.key] for past in reversed(group)] for group in by_trigger(pasts)]
    groups.sort(key=lambda group: min(places[found.past.key] for found in group))
    if not precedents.same:
        offer_lines(groups, read, listener)
    for group in groups:
        if any(found.same_trigger for found in group):
            precedents.ours.append(group)
        elif any((f.same_symptom or f.lines) and (f.same_service or places[f.past.key] < NEAREST) for f in group):
            precedents.others.append(group)
    return precedents


def _nearness(weighed: list[Hypothesis], read: FirstRead, hits: Mapping[str, Likeness]) -> dict[str, float]:
    """A word counts by how few of the team's incidents have it. That part needs no Hindsight."""
    best, near = max((hit.keyword for hit in hits.values()), default=0) or 1, {}
    for found in weighed:
        hit = hits.get(found.past.key)
        near[found.past.key] = (
            (hit.meaning + _KEYWORD * hit.keyword / best + _LINKED if hit else 0)
            + _SERVICE * found.same_service
            + _SYMPTOM * found.same_symptom
            + _ECHO * bool(found.signs or found.echoed)
        )
    asked, closest = terms.terms(read.gist), sorted(weighed, key=lambda found: -near[found.past.key])[:_READ_WHOLE]
    shared = {found.past.key: asked & terms.vocabulary(found.past.story.passages()) for found in closest}
    holders = Counter(word for words in shared.values() for word in words)
    rarity = {word: log((len(closest) + 1) / max(holders[word], 1)) for word in sorted(asked)}
    for key, words in shared.items():
        near[key] += _RARE_WORDS * sum(rarity[word] for word in sorted(words)) / (sum(rarity.values()) or 1)
    return near


def crashes_in(read: FirstRead) -> list[Clue]:
    return [clue for clue in read.clues if clue.frames and exception_in(clue.text)][:_CRASHES]


def fixes_of(crashes: list[Clue], fixes: list[Record[Fix]]) -> list[PastIncident]:
    """A crash that the supervisor mended is precedent for the same exception in the same function."""
    return [
        _told(record, clue.frames[0].name, clue.text)
        for record in fixes
        for clue in crashes
        if record.body.exception.rpartition(".")[2] == exception_in(clue.text)
        and record.body.function.rpartition(".")[2] == clue.frames[0].function.rpartition(".")[2]
        and PurePath(record.body.path).name in ("", PurePath(clue.frames[0].file).name)
    ]


def _told(record: Record[Fix], frame: str, error: str) -> PastIncident:
    fix = record.body
    step = f"Apply the supervisor's verified fix to {fix.path or fix.function}: {fix.title}"
    story = Story(
        title=fix.title,
        date=fix.fixed_on,
        service=fix.service,
        cause=f"{fix.exception} in {fix.function}. {fix.lesson or fix.message}".strip(),
        actions=(Action(text=step, result="worked", quote=fix.account(), status="sure"),),
        signature=(Mark(kind="frame", text=frame, quote=error, trigger="code_fault", sure=True),),
    )
    return PastIncident(record, story)
