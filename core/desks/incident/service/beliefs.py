"""The desk's beliefs and a manager's reviews of them, from the history."""

from core.desks.incident.rules.beliefs import belief_of
from core.desks.incident.rules.lessons import ReviewedSteps, lessons
from core.desks.incident.rules.past import PastIncident
from core.desks.incident.rules.postmortem import Postmortem
from core.evidence.beliefs import Belief, Review
from core.evidence.records import Record
from core.memory.history import History


def beliefs(history: History) -> list[Belief]:
    return [belief_of(lesson) for lesson in lessons(_pasts(history), _reviews(history))]


def reviewed(history: History, pasts: list[PastIncident] | None = None) -> ReviewedSteps:
    """It takes every postmortem to place a review. `pasts` are those, where they are at hand."""
    reviews = _reviews(history)
    return ReviewedSteps(lessons(pasts or _pasts(history), reviews) if reviews else [], reviews)


def _pasts(history: History) -> list[PastIncident]:
    return [PastIncident.of(record) for record in history.all(Postmortem)]


def _reviews(history: History) -> list[Record[Review]]:
    return [review for review in history.all(Review) if review.body.desk == "incident"]
