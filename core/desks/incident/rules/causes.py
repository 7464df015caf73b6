"""Past incidents grouped by trigger. A step's record is counted within one group."""

from collections import defaultdict
from collections.abc import Iterable

from core.desks.incident.reading import terms
from core.desks.incident.reading.lines import codes
from core.desks.incident.records import Mark, Story
from core.desks.incident.rules.past import PastIncident, by_age
from core.intake.tracebacks import exception_in

_SAME_CAUSE = 0.5  # the share of the shorter account's telling words that the longer has too
_COMPARED = 8  # the latest incidents with a line, which keeps the grouping linear


def worded_alike(one: Story, other: Story) -> bool:
    ours, theirs = frozenset(one.cause_words), frozenset(other.cause_words)
    return len(ours & theirs) >= min(2, len(ours), len(theirs)) and terms.overlap(ours, theirs) >= _SAME_CAUSE


def agree(one: Story, mark: Mark, other: Story, its: Mark) -> bool:
    """Whether a line that two incidents had is the signature of both: their causes must bear it out alike."""
    if (mark.sure and its.sure) or not (one.cause and other.cause) or worded_alike(one, other):
        return True
    both = terms.terms(mark.text) & terms.terms(one.cause) & terms.terms(other.cause) - terms.terms(one.service)
    return len(both) > (1 if set(mark.needs) & set(its.needs) else 2)


def by_trigger(pasts: Iterable[PastIncident]) -> list[list[PastIncident]]:
    """Tied by a person, or by a signature. Each group is oldest first, and its oldest incident gives it its name."""
    ordered = sorted(pasts, key=by_age)
    heads = {past.key: past.key for past in ordered}
    holders: defaultdict[object, list[tuple[PastIncident, Mark]]] = defaultdict(list)

    def head(key: str) -> str:
        while heads[key] != key:
            key = heads[key]
        return key

    for past in ordered:
        tied = [past.story.repeats] if past.story.repeats in heads else []
        for mark in (mark for mark in past.story.signature if mark.kind != "component"):
            earlier = holders[terms.terms(mark.text), exception_in(mark.quote), *codes(mark.text)]
            tied += [one.key for one, its in earlier[-_COMPARED:] if agree(past.story, mark, one.story, its)]
            earlier.append((past, mark))
        for key in tied:
            heads[head(past.key)] = head(key)
    groups: defaultdict[str, list[PastIncident]] = defaultdict(list)
    for past in ordered:
        groups[head(past.key)].append(past)
    return list(groups.values())


def topics(past: PastIncident) -> list[str]:
    """Names for its trigger, the surest first. Another incident that has one of them has this trigger."""
    story = past.story
    tied = (mark for mark in story.signature if mark.needs and mark.trigger != "change")
    lines = sorted(" ".join(sorted(terms.terms(mark.text))) for mark in tied)
    frames = sorted(terms.key_of(mark.text) for mark in story.signature if mark.kind == "frame")
    return frames or [*lines, " ".join(story.cause_words) or f"only {past.key}"]
