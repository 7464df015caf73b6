"""Which belief a manager's review is about. A trigger is a group of incidents, whose members come and go."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from core.desks.incident.records import Story
from core.desks.incident.rules.causes import by_trigger, topics, worded_alike
from core.desks.incident.rules.past import PastIncident
from core.desks.incident.rules.signature import signed
from core.desks.incident.rules.steps import Gist, Step, gist, reusable, same_step, steps_of
from core.evidence.beliefs import Review, belief_id, record_mark
from core.evidence.records import Record
from core.evidence.wording import shorten

_CAUSE_LENGTH = 110
# As beliefs.py words a belief. Stored reviews hold this wording, so it must stay readable.
_WORDING = re.compile(r"“(?P<step>.+)” [a-z ]+: \d+ of \d+, (?P<where>.*)when the cause was “(?P<cause>.+)”\.")


@dataclass
class Lesson:
    """One step's record under one trigger."""

    step: Step
    group: list[PastIncident]
    id: str = ""


def lessons(pasts: Iterable[PastIncident], reviews: Iterable[Record[Review]]) -> list[Lesson]:
    """One that was reviewed keeps the id of its review. Where two have merged, the later review speaks for both."""
    groups = by_trigger(pasts)
    found = [Lesson(step, group) for group in groups for step in steps_of(group)]
    reviews = sorted(reviews, key=lambda review: (review.recorded_at, review.key), reverse=True)
    by_id = defaultdict(list)
    for lesson in found if reviews else ():
        for id in _possible_ids(lesson):
            by_id[id].append(lesson)
    for review in reviews:
        meant = by_id[review.key] or _worded_as(review.body, found)
        if free := next((lesson for lesson in meant if not lesson.id), None):
            free.id = review.key
    taken = {review.key for review in reviews}
    for lesson in (lesson for lesson in found if not lesson.id):
        usual = _usual_id(lesson.step)
        lesson.id = belief_id("incident", usual, next(iter(lesson.step.tries))) if usual in taken else usual
        taken.add(lesson.id)
    return found


class ReviewedSteps:
    """The beliefs as a plan or a runbook needs them, which sees only some of the incidents."""

    def __init__(self, known: Iterable[Lesson], reviews: Iterable[Record[Review]]) -> None:
        self._set_aside = {review.key: review for review in reviews if review.body.sets_aside}
        self._ids = {(key, action): one.id for one in known for key, (_, action) in one.step.tries.items()}
        self.obeyed: dict[str, tuple[str, Record[Review]]] = {}  # each with the step that it took out

    def ids(self, step: Step) -> list[str]:
        tries = [(key, action) for key, (past, action) in step.tries.items() if past.is_a_postmortem]
        known = [self._ids[tried] for tried in tries if tried in self._ids]
        if tries and not known:
            return [_usual_id(step)]
        return list(dict.fromkeys(known))

    def steps(self, pasts: Iterable[PastIncident]) -> Iterator[Step]:
        """Without what a manager has set aside."""
        for step in steps_of(pasts):
            for key, (_, action) in list(step.tries.items()):
                if review := self._set_aside.get(self._ids.get((key, action), "")):
                    self.obeyed.setdefault(review.key, (step.text, review))
                    del step.tries[key]
            if step.tries:
                yield step


def setting_of(past: PastIncident) -> tuple[str, str]:
    """Its service and its cause, as a belief words them."""
    where = f"at {past.story.service}, " if past.story.service else ""
    return where, shorten(past.cause, _CAUSE_LENGTH).replace(",", "")


def _id(topic: str, step: Gist) -> str:
    return belief_id("incident", topic, step.kind, *sorted(step.done_to))


def _usual_id(step: Step) -> str:
    first, _ = next(iter(step.tries.values()))
    return _id(topics(first)[0], step.gist)


def _possible_ids(lesson: Lesson) -> set[str]:
    gists = {gist(action.text, past.story.service) for past, action in lesson.step.tries.values()}
    return {_id(topic, its) for topic in {t for past in lesson.group for t in topics(past)} for its in gists}


def _worded_as(review: Review, found: list[Lesson]) -> list[Lesson]:
    """Its id came of an incident that is gone, or of another stemmer, but it still quotes the step and the cause,
    and knows the incidents that it rested on, however their causes are worded now."""
    if not (said := _WORDING.fullmatch(review.text)):
        return []
    if quoted := [one for one in found if _is_quoted(one, said)]:
        return quoted
    alike = [one for one in found if same_step(one.step.gist, gist(said["step"], one.group[0].story.service))]
    then = signed(Story(title="", cause=said["cause"]))
    keys = [(one, key) for one in alike for past in one.group for key in (past.key, past.story.repeats)]
    its_own = [one for one, key in keys if record_mark(key) in review.rested_on]
    return its_own or [one for one in alike if any(worded_alike(then, past.story) for past in one.group)]


def _is_quoted(lesson: Lesson, said: re.Match[str]) -> bool:
    tried = any(reusable(action.text) == said["step"] for _, action in lesson.step.tries.values())
    return tried and (said["where"], said["cause"]) in map(setting_of, lesson.group)
