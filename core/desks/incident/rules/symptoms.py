"""Symptoms: what hurts. Many triggers give the same one, so a symptom never says that an incident is a repeat."""

import re
from functools import lru_cache

from core.desks.incident.reading.lines import error_code, is_troubled, statuses
from core.desks.incident.reading.terms import spaced, telling
from core.desks.incident.rules.families import STATUSES, SYMPTOMS, Family
from core.intake.tracebacks import exception_in

_SPOKEN_STATUS = re.compile(
    r"(?<![\w.,:/=-])(?:50[0234]|40[134]|429)(?=s\b|\W*$|(?:\W+(?:on|in|from|for|at|after|across)\b))"
)
_SAYS_NOTHING_OF = {"replication_lag": "consumer_lag"}  # though both have the word "lag"


def symptoms_in(text: str, spoken: bool = False) -> list[str]:
    """With `spoken`, a person wrote the text, and a bare "503" in it is a status."""
    words = spaced(text)
    found = [name for name, family in SYMPTOMS.items() if family.shown_by.search(words)]
    found = [name for name in found if name not in map(_SAYS_NOTHING_OF.get, found)]
    codes = [*statuses(text), *(_SPOKEN_STATUS.findall(words) if spoken else ())]
    named = [f"http_{code}" for code in dict.fromkeys(codes) if code >= "400"]
    return sorted([*found, *named], key=_vagueness)


def beyond_symptoms(text: str) -> str:
    """The words of a line, less those that make it a symptom."""
    words = spaced(text)
    for family in SYMPTOMS.values():
        words = re.sub(rf"(?:{family.shown_by.pattern})\w*", " ", words)
    return words


def reason_given(text: str) -> frozenset[str]:
    """The telling words of the error code that ends a line of trouble, unless that is a symptom or an exception."""
    codes = (code for code in error_code(text) if not (symptoms_in(code) or exception_in(code)))
    return telling(" ".join(code for code in codes if is_troubled(text.removesuffix(code))))


@lru_cache(maxsize=16384)
def symptoms_told(sentences: tuple[str, ...]) -> frozenset[str]:
    """All that a postmortem says was seen, and not only what leads."""
    return frozenset(name for sentence in sentences for name in symptoms_in(sentence, spoken=True))


def _vagueness(name: str) -> tuple[bool, bool]:
    """A bare 500 says little, but more than "errors" does."""
    vague = symptom(name).vague
    return vague, vague and name in SYMPTOMS


def symptom(name: str) -> Family:
    if name in SYMPTOMS:
        return SYMPTOMS[name]
    code = name.removeprefix("http_")
    usual = STATUSES.get(code) or STATUSES.get(code[:1]) or SYMPTOMS["errors"]
    return Family(name, f"HTTP {code}", usual.causes, usual.checks, vague=code in ("400", "500"))


def leading(names: list[str]) -> list[str]:
    """Where something definite hurts, the errors and slowness that come with it add nothing."""
    definite = [name for name in names if not symptom(name).vague]
    inner = [name for name in definite if not name.startswith("http_")]
    return list(dict.fromkeys(inner or definite or names))


def alike(one: str, other: str) -> bool:
    """An error rate is any 5xx, but a 502 is not a 503."""
    return one == other or ("errors" in (one, other) and "http_5" in one + other)
