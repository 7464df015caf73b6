"""A typed question, read by rules."""

from core.desks.metric.questions.reading import Reading, Vocabulary, read_question
from core.desks.metric.questions.words import spelled

__all__ = ["Reading", "Vocabulary", "read_question", "spelled"]
