"""A pitch, with whatever the analyst has corrected in its reading."""

from typing import ClassVar

from core.desks.contract import Case
from core.intake.documents import Document


class Pitch(Case):
    desk: ClassVar[str] = "pitch"

    document: Document
    company: str | None = None
    subject: str | None = None  # what the company does
    stage: str | None = None
    corrections: dict[str, str] = {}  # a figure's name, and its value as typed; "none" drops it
    corrects: str | None = None  # the first report on this deck, where this is a recomputation
