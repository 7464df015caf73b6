"""The words that people have explained, for tables with the same columns."""

from core.desks.metric.case.inquiry import Definition
from core.desks.metric.reading.questions.time_parser import FISCAL_YEAR
from core.desks.metric.records import Word
from core.desks.metric.service.storing import store
from core.engine.callers import Caller, stored
from core.engine.records import retract
from core.errors import BadInput
from core.evidence.records import Record
from core.evidence.redaction import redact
from core.memory.history import History

_LONGEST = 200
_NEAREST = 2


def remember_word(caller: Caller, metric: Definition, word: str, meaning: str) -> Record[Word]:
    """`meaning` is what a question could say in its place. Blank, the word does not matter."""
    caller.require("analyst", "metric")
    word, meaning = (redact(" ".join(text.split())) for text in (word, meaning))
    if not any(map(str.isalnum, word)) or max(len(word), len(meaning)) > _LONGEST:
        raise BadInput(f"Give a word and its meaning, of up to {_LONGEST} characters each.")
    body = Word(word=word, meaning=meaning, table=metric.table.name, columns=metric.table.layout)
    return store(caller, body.natural_key(), body, "explained a word", restore=True)


def forget_word(caller: Caller, word: Word) -> None:
    """The next question that holds it asks about it again."""
    caller.require("manager", "metric")
    retract(caller, Word.kind, word.natural_key(), "The meaning was taken back.")


def explained_words(caller: Caller, metric: Definition) -> list[Word]:
    caller.require("viewer", "metric")
    return [found.body for found in stored(caller, Word, f"columns:{metric.table.layout}")]


def meanings(caller: Caller, metric: Definition) -> dict[str, str]:
    return {one.word.casefold(): one.meaning for one in explained_words(caller, metric)}


def nearest_meanings(caller: Caller, metric: Definition, word: str) -> list[str]:
    """Those of the explained words that Hindsight finds most like this one. They are offered, and never assumed."""
    if not any(meanings(caller, metric).values()):
        return []
    [hits] = History(caller.existing_workspace(), caller.services.memory, caller.waits).like(Word, [word])
    known = (hit.record.body for hit in hits if hit.record.body.word.casefold() != FISCAL_YEAR)
    return [one.meaning for one in known if one.meaning and one.columns == metric.table.layout][:_NEAREST]
