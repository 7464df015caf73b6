"""A repeated line that proves nothing by itself. Only a person can tell whether it shows the past incident's cause."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from core.desks.incident.reading import terms
from core.desks.incident.rules.echoes import Listener, ends
from core.desks.incident.rules.first_read import FirstRead
from core.desks.incident.rules.hypotheses import Hypothesis, weigh
from core.desks.incident.rules.signature import with_signature

_OFFERS = 2


def offer_lines(groups: Sequence[Sequence[Hypothesis]], read: FirstRead, listener: Listener) -> None:
    """For the nearest triggers that share a line with the alert, the most telling one that would settle it."""
    sharing = [shared for group in groups if (shared := [found for found in group if found.lines])]
    for group in sharing[:_OFFERS]:
        found, rivals = group[0], [one for other in sharing if other is not group for one in other]
        for line in sorted(_own_lines(found, rivals, read), key=lambda line: -len(terms.telling(line))):
            told = replace(found.past, story=with_signature(found.past.story, line))
            if told.is_a_postmortem and weigh(told, read, listener, 0).same_trigger:
                found.offered = line
                break


def _own_lines(found: Hypothesis, rivals: list[Hypothesis], read: FirstRead) -> Iterator[str]:
    """Not a line that another trigger gave too, one that then ended otherwise, or the symptom of a known trigger."""
    marks = found.past.story.signature
    for clue, line in found.lines.items():
        common = any(terms.terms(line) <= terms.terms(rival.lines.get(clue, "")) for rival in rivals)
        parted = not ends(clue.said, line) and any(line in m.text and not ends(m.text, line) for m in marks)
        if not (common or parted or (marks and clue.only_symptom) or (read.is_title(clue) and not clue.troubled)):
            yield line
