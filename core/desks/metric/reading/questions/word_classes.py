"""Words that cannot change an answer, known by their part of speech in word_classes.toml and by their place."""

import re
import tomllib
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from core.desks.metric.reading.questions.column_words import stem
from core.desks.metric.reading.questions.plain_words import IDLE, MOVES, NARROWING, is_everyday
from core.desks.metric.reading.questions.words import Words

_VERBS = ("faring", "handling", "asking")
_SUBJECTS = "i|we|you|it|they|what|that|this|which|who|someone|anyone|something|anything|please|pls"
_AUXILIARIES = "am|is|are|was|were|be|been|do|does|did|have|has|had|can|could|would|might|will|s|re|ve|m|d"
_BEFORE_A_VERB = f"{_AUXILIARIES}|get|got|seems?|seemed|need|want|like|to|just|still|really|also|suddenly"
_PARTICLES = r"up|down|ahead|behind|above|below|under|short|more|less|worse|high|low|\w+(?<!ov)er|\w+ly"
_QUANTIFIERS = "more|fewer|less|so|many|much|far|our|the"
_PREPOSITIONS = "in|for|at|on|from|with|among|by|via|only|of"
_CLAUSE = r"[^,.;:?!()–—]*"


@dataclass(frozen=True)
class _Word:
    text: str = ""
    start: int = 0
    end: int = 0
    is_a_name: bool = False  # of a column, or of a value

    def is_any(self, pattern: str) -> bool:
        return not self.is_a_name and bool(re.fullmatch(pattern, self.text, re.IGNORECASE))


@cache
def _classes() -> dict[str, set[str]]:
    """Verbs by their stems, and other words as they are."""
    entries = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    listed = {name: set(re.findall(r"\w+", text)) for name, text in entries.items()}
    return listed | {name: set(map(stem, listed[name])) for name in _VERBS}


def take_a_breakdown(words: Words, figures: Collection[str]) -> None:
    """A later clause that only asks which: every answer names the contributors. `figures` are stems."""
    asks = r"which|what(?= \w+s\b)|(?:split|break|broken)(?: it| that| this)?(?: down)? by"
    for match in re.finditer(rf"(?i)(?:[,.;:?!–—-] |\band )(?:{asks}) ([^\W\d_]+)({_CLAUSE})", words.whole):
        noun, is_unread = match[1], words.text[match.start(1) : match.end(1)] == match[1]
        names_more = {noun.casefold(), noun.casefold().removesuffix("s")} & NARROWING or stem(noun) in figures
        rest = re.findall(r"\w+", match[2])
        if is_unread and noun.islower() and not (is_everyday(noun) or names_more) and all(map(is_everyday, rest)):
            words.blank(*match.span(1))
            words.take_before("split|broken(?: down)?", match.start(1) - len(" by "))
            words.read_as(noun, "a request for the top contributors")


def take_ordinary_words(words: Words, names: Collection[int], own: Collection[str], has_a_metric: bool) -> None:
    """`names` are the places at which the table's columns and values were read, and `own` the stems that it uses."""
    found = re.finditer(r"[^\W_]+|[,.;:?!()]", words.whole)
    said = [_Word(), *(_Word(one[0], *one.span(), one.start() in names) for one in found), _Word()]
    for at, word in enumerate(said[1:-1], 1):
        is_plain = word.text.islower() or (word.text.istitle() and said[at - 1].is_any(r"[.?!]?"))
        if not is_plain or words.text[word.start : word.end] != word.text or word.text.casefold() in IDLE:
            continue
        if word.is_any("if") and _sets_no_condition(words, word):
            words.blank(word.start, word.end)
        elif stem(word.text) not in own and (part := _part_of_speech(said, at, has_a_metric)):
            words.blank(word.start, word.end)
            words.read_as(word.text, f"{part} that picks no rows")


def sizes_of_rows(words: Words, names: Collection[int]) -> list[str]:
    """ "Big orders" picks rows, where "the big revenue drop" only stresses."""
    sized = re.finditer(r"(?i)\b(big|biggest|huge|massive|key|main) (?=\w+(?: (\w+))?)", words.whole)
    return [
        one[1]
        for one in sized
        if one.end() in names
        and one.start() not in names
        and not (words.follows("the|an?|this|that", one.start()) and re.fullmatch(MOVES, one[2] or ""))
    ]


def _sets_no_condition(words: Words, word: _Word) -> bool:
    """It stands for "whether", or its clause names nothing."""
    clause = re.findall(r"\w+", re.split(r"[,.;:?!()]", words.whole[word.end :])[0].casefold())
    is_empty = all(one in IDLE or one in _classes()["adjectives"] for one in clause)
    return is_empty or words.follows(r"check|see|know|wonder\w*|curious|ask\w*|tell (?:me|us)|find out", word.start)


def _part_of_speech(said: list[_Word], at: int, has_a_metric: bool) -> str:
    classes, word, before, after = _classes(), said[at].text.casefold(), said[at - 1], said[at + 1]
    if word in classes["adverbs"]:
        return "an adverb"
    if word in classes["adjectives"] and not (after.is_a_name or before.is_any(_PREPOSITIONS) or _is_a_verb(after)):
        return "an adjective"
    kinds = {kind for kind in _VERBS if stem(word) in classes[kind] and (has_a_metric or kind != "handling")}
    # "Runs", "production" and "runner" share a verb's stem, and are nouns.
    if not kinds or (re.search(r"(?:[^s]s|ion|ment|[ae]nce|ive|al|or)$", word) and word not in classes[min(kinds)]):
        return ""
    if before.is_any("an?"):  # a verb that does duty as a noun: "took a knock"
        is_an_object = "faring" in kinds and stem(said[at - 2].text) in {*classes["faring"], "had", "have", "has"}
        return "a turn of phrase" if is_an_object and not after.is_a_name else ""
    if _is_a_verb(after):  # so this is the end of its subject, as in "orders handled fell"
        return ""
    following = next(one for one in said[at + 1 :] if not one.is_any(_QUANTIFIERS))
    if kinds == {"faring"} and following.is_a_name:  # with an object it may pick rows: "keep fewer customers"
        return ""
    subject = next(one for one in reversed(said[:at]) if not _may_lead_a_verb(one))
    if subject.is_any(_SUBJECTS) or ("asking" in kinds and subject.is_any("[,.;:?!]?")):
        is_led = before.is_any(_AUXILIARIES) and subject.is_any("what|which|who")
        return "" if after.is_a_name and is_led and "asking" not in kinds else "a verb"
    # Where no metric is named, a word after a value may be its name: "Leeds building".
    return "a verb" if has_a_metric and subject.is_a_name and not after.is_a_name else ""


def _may_lead_a_verb(word: _Word) -> bool:
    return word.is_any(_BEFORE_A_VERB) or word.text in _classes()["adverbs"]


def _is_a_verb(word: _Word) -> bool:
    is_a_move = word.is_any(MOVES.removeprefix("(?i)")) and not word.is_any(_PARTICLES)
    return is_a_move or word.is_any(f"{_AUXILIARIES}|go|went|change[ds]?|move[ds]?")
