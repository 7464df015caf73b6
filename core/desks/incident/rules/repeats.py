"""Whether a line of an alert is a line of a past incident again."""

import re

from core.desks.incident.reading import terms
from core.desks.incident.reading.lines import codes, error_code, errors_given, reasons
from core.desks.incident.records import Mark
from core.desks.incident.rules.first_read import Clue
from core.desks.incident.rules.signature import TRACED, sizes_in
from core.desks.incident.rules.triggers import seconds_in
from core.intake.tracebacks import exception_in

SAME_LINE = 0.75  # the share of a line's words that must recur
_LONG = 4  # telling words; an alert may quote so long a part of a line in its stead
_TIME_FACTOR = 10  # a line that was slow then is another line when it is quick
_SIZE_FACTOR = 3  # 500 records are not the 5,000 that were to blame, but 4,000 are


def repeats(mark: Mark, clue: Clue, service: str) -> bool:
    if clue.quiet:
        return False
    if mark.kind == "frame":
        key = terms.key_of(mark.text)
        same_place = terms.key_of(clue.frames[0].name) == key if clue.frames else key in clue.keys
        return same_place and (mark.trigger == "leak" == clue.trigger or _thrown(mark.quote) == _thrown(clue.text))
    words = terms.terms(mark.text) - terms.terms(service)
    if mark.kind == "component":
        return clue.troubled and bool(words) and words <= clue.terms
    ours = clue.terms
    if clue.frames and clue.trigger in TRACED:  # many faults share a message, so the line must name the code
        place = terms.terms(clue.frames[0].name)
        return bool(place) and place <= words and words <= ours | terms.terms(clue.frames[0].text)
    said = terms.terms(clue.said) - terms.terms(service)
    whole = bool(words) and len(words & ours) >= SAME_LINE * len(words) and ours.issuperset(mark.needs)
    part = said <= words and len(said - terms.COMMONPLACE) >= _LONG and not ours.isdisjoint(mark.needs or said)
    same_kind = mark.trigger == clue.trigger or bool(clue.own) or words <= ours
    errors = errors_given(clue.text)
    # A structured line may come again with fewer of its fields, but it is more than its bare error.
    same_error = bool(errors) and errors == errors_given(mark.text)
    trimmed = same_error and said <= words and len(said - terms.terms(" ".join(errors))) > 1 and len(said) > _LONG
    return (trimmed or ((whole or part) and same_kind)) and not _set_apart(mark, clue, words)


def _set_apart(mark: Mark, clue: Clue, words: frozenset[str]) -> bool:
    """Two lines, however alike, may give another status, reason, error, table, site, state, exception, time or size."""
    pairs = [(of(mark.text), of(clue.text)) for of in (codes, error_code, reasons, _tables, _sites, _states, _thrown)]
    sizes = sizes_in(clue.message)
    size = mark.value
    errors = [terms.terms(" ".join(errors_given(text))) for text in (mark.text, clue.text)]
    return (
        any(then and now and set(then).isdisjoint(now) for then, now in pairs)
        or (all(errors) and terms.overlap(*errors) < SAME_LINE)
        or (
            (mark.trigger in ("slow_call", "gc") or not clue.troubled)
            and seconds_in(mark.text) > _TIME_FACTOR * seconds_in(clue.text)
        )
        or (
            size is not None and bool(sizes) and not any(size / _SIZE_FACTOR <= n <= size * _SIZE_FACTOR for n in sizes)
        )
        # In a short line, one word put for another is the whole difference.
        or bool(len(words) <= _LONG and words - clue.terms and terms.telling(clue.said) - words)
    )


def _thrown(text: str) -> list[str]:
    return [name] if (name := exception_in(text)) else []


def _states(text: str) -> list[str]:
    """As planSummary=COLLSCAN is another than planSummary=IXSCAN."""
    return re.findall(r"\b(?!level|severity)\w+=[A-Z_]{4,}\b", text)


def _tables(text: str) -> list[str]:
    """Two slow statements share most of their words, whatever they read."""
    found = re.findall(r"\b(?:(?:FROM|JOIN|UPDATE|INTO) |(?:ns|table|collection)=)(?:\w+\.)?[\"`]?([A-Za-z_]+)", text)
    return [name.lower() for name in found]


def _sites(text: str) -> list[str]:
    """So do two failed calls, whoever they were to. A site's subdomains are one, and so are its numbered hosts."""
    hosts = re.findall(r"https?://([a-z][\w.-]*)", text)
    return [re.sub(r"\d+", "", ".".join(host.split(".")[-2:])) for host in hosts]
