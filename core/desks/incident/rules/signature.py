"""A past incident's signature: its own log lines and traces, and what a person called its signature."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import TypeVar, cast

from core.desks.incident.reading import terms
from core.desks.incident.reading.accounts import effect_in
from core.desks.incident.reading.lines import durations, is_a_command, looks_logged
from core.desks.incident.reading.logs import digest
from core.desks.incident.reading.outline import sentences
from core.desks.incident.records import Mark, Story
from core.desks.incident.rules.families import CERTAIN, SHOWN
from core.desks.incident.rules.first_read import Clue, clues_in
from core.desks.incident.rules.symptoms import beyond_symptoms, leading, reason_given, symptoms_in
from core.evidence.dates import find_dates

S = TypeVar("S", bound=Story)

# Signatures and labels hold stems, which compare only with the same stemmer's. Raise this when `terms` gives others.
SIGNATURE_VERSION = 6

_MOST_SYMPTOMS = 4
_CHOSEN = 4  # lines; so few were picked by their author, and more are pasted output
_OWN_MESSAGE = 4  # words; a shorter message needs its exception to tell it from others
TRACED = ("code_fault", "leak")  # for these, where it happened is the trigger

_DENIED = re.compile(
    r"(?i)ruled out|red herring|unrelated|suspect|at first|initially|another root cause|nothing to do with"
)
_DENIAL = re.compile(
    r"(?i)\b(?:(?:was|is|were|,|and|but) not|wasn't|rather than|unlike|instead of) (?!\w+(?:ed|ing)\b)[^,.;:]*"
)
_LINK_PATH = re.compile(r"(https?://[^/\s]+)/\S*")  # a link to a change blames none of the words in its address
_QUOTED_ERROR = re.compile(r"`[^`]+: [^`]+`")  # what failed, and why: a program's words amid those of who saw it
_NUMBER = re.compile(r"(?<![\w.:-])\d{1,3}(?:,\d{3})+(?![\w:-])|(?<![\w.:-])\d{1,12}(?![\w:-]|\.\d)")


def signed(past: S) -> S:
    """The record with its signature and its kinds worked out afresh."""
    stated = () if "stated_signature" in past.to_check else past.stated_signature
    logs = digest(past.logs)
    clues = clues_in(logs.lines, logs.traces)
    blamed = terms.telling(_LINK_PATH.sub(r"\1", asserted(past.cause))) - terms.terms(past.service)
    lines = [mark for mark in _lines(past, blamed, clues) if may_be_its_own(past, mark.text)]
    marks = [*_stated(stated), *_frames(clues, past.cause), *lines]
    said = [name for text in (*past.symptoms, effect_in(past.title)) for name in symptoms_in(text, spoken=True)]
    logged = [name for clue in clues for name in clue.symptoms]
    told = symptoms_in(past.cause, spoken=True) if not said + logged else []
    derived = {
        "signature": tuple({(mark.kind, mark.text): mark for mark in reversed(marks)}.values())[::-1],
        "cause_words": tuple(sorted(blamed)),
        "symptom_kinds": tuple(dict.fromkeys([*leading(said), *leading([*said, *logged, *told])]))[:_MOST_SYMPTOMS],
        "trigger_kinds": tuple(dict.fromkeys(mark.trigger for mark in marks if mark.trigger)),
        "signature_version": SIGNATURE_VERSION,
    }
    return past.model_copy(update=derived)


def may_be_its_own(past: Story, line: str) -> bool:
    """Not once a person has checked it and given its signature, nor if the timeline first has it on a later day."""
    if past.checked and past.stated_signature:
        return False
    entry = past.text[: max(past.text.find(line), 0)].rpartition("\n")[2]
    days = [(day.year, day.month, day.day) for day in find_dates(entry)[:1] if day.year and not day.either_order]
    return not (past.date and days and all(days[0]) and days[0] > past.date.timetuple()[:3])


def with_signature(past: S, line: str) -> S:
    """With one more line that a person calls its signature. That settles any that a model had proposed."""
    kept = () if "stated_signature" in past.to_check else past.stated_signature
    waiting = tuple(part for part in past.to_check if part != "stated_signature")
    return signed(past.model_copy(update={"stated_signature": (*kept, line), "to_check": waiting}))


def current(past: S) -> S:
    """One that was stored under another version is signed again for this use, and stays as it is in the ledger."""
    if past.signature_version == SIGNATURE_VERSION:
        return past
    return cast(S, _signed_again(type(past), past.model_dump_json()))


@lru_cache(maxsize=4096)
def _signed_again(kind: type[Story], stored: str) -> Story:
    return signed(kind.model_validate_json(stored))


@lru_cache(maxsize=16384)
def asserted(cause: str) -> str:
    """The cause without what it says was not to blame."""
    return " ".join(_DENIAL.sub(" ", sentence) for sentence in sentences(cause) if not _DENIED.search(sentence))


def sizes_in(text: str) -> list[float]:
    """Its numbers that are no durations."""
    timed = {place for _, place in durations(text)}
    return [float(match[0].replace(",", "")) for match in _NUMBER.finditer(text) if match.start() not in timed]


def _stated(lines: Sequence[str]) -> Iterator[Mark]:
    logs = digest(lines)
    clues = clues_in(logs.lines, logs.traces)
    yield from _frames(clues, "")
    for clue in (clue for clue in clues if clue.terms and not clue.frames):
        if len(clue.terms) == 1:
            yield Mark(kind="component", text=clue.message, sure=True)
        else:
            size = max(sizes_in(clue.text), default=None) if clue.trigger == "batch" else None
            yield Mark(kind="line", text=clue.said, trigger=clue.trigger, value=size, sure=True)


def _frames(clues: list[Clue], cause: str) -> Iterator[Mark]:
    """The frames of a timeout or of a full heap are those of its victim, unless the cause blames that code."""
    for clue in (clue for clue in clues if clue.frames):
        function = terms.terms(clue.frames[0].function.rpartition(".")[2])
        if clue.trigger in TRACED or (function - terms.COMMONPLACE and function <= terms.terms(cause)):
            yield Mark(kind="frame", text=clue.frames[0].name, quote=clue.text, trigger=clue.trigger, sure=True)


def _lines(past: Story, blamed: frozenset[str], clues: list[Clue]) -> Iterator[Mark]:
    """Not those that only show the symptom, nor routine ones that the cause does not bear out."""
    marks, seen = [], terms.terms(_QUOTED_ERROR.sub(" ", " ".join(t for t in past.symptoms if not looks_logged(t))))
    for clue in (_in_any_client(clue) for clue in clues if not is_a_command(clue.text)):
        words = clue.terms - terms.terms(past.service)
        needs, sizes = words & blamed, sizes_in(clue.message)
        value = _blamed_size(past.cause, sizes) if needs or clue.trigger == "batch" or "=" in clue.text else None
        if clue.quiet or len(words) < 2 or (clue.frames and (clue.trigger in TRACED or clue.symptoms)):
            continue
        if clue.only_symptom:
            own = bool((needs - seen) & terms.terms(beyond_symptoms(clue.text)))
            own |= bool(reason_given(clue.text) & words & (blamed | terms.terms(past.title)))
        elif clue.weight >= SHOWN:
            own = True
        elif clue.routine or (clue.trigger and not clue.troubled):
            own = value is not None or (len(needs) > 1 and clue.trigger != "change")
        else:
            own = not words <= seen or bool(needs)
            own &= clue.troubled or len(needs) > 1 or len(clues) <= _CHOSEN
        if own:
            marks.append(
                Mark(kind="line", text=clue.said, trigger=clue.trigger, needs=tuple(sorted(needs)), value=value)
            )
    yield from sorted(marks, key=lambda mark: (not mark.needs, not mark.trigger))


def _in_any_client(clue: Clue) -> Clue:
    """A server's refusal reads the same whichever library's exception carries it."""
    message = re.sub(r"^(?:\w+\.)+\w+(?:Error|Exception): ", "", clue.text)
    return replace(clue, text=message) if clue.weight == CERTAIN and len(terms.terms(message)) >= _OWN_MESSAGE else clue


def _blamed_size(cause: str, sizes: list[float]) -> float | None:
    """The size that both the cause and the line give: 5000, and not the 500 that it was raised from."""
    before = {float(old.replace(",", "")) for old in re.findall(r"\bfrom (\d[\d,]{0,12}) to \d", cause)}
    return max(
        (size for size in sizes_in(cause) if size in sizes and (size >= 10 or not size) and size not in before),
        default=None,
    )
