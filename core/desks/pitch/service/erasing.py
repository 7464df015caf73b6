"""Where the desk copies words to."""

from core.desks.pitch.records.evaluations import Evaluation
from core.engine.copies import Erasing

_READ = {Evaluation.kind: ("company", "figures")}  # from the deck, or from what a person confirmed of it

ERASING = Erasing(from_the_case=_READ, from_precedents=_READ)
