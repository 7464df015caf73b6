"""Triggers: what sets a symptom off. A line that shows one outweighs any number of lines that show the symptom."""

import re

from core.desks.incident.case import SLOW_SECONDS
from core.desks.incident.reading.lines import durations, looks_logged, statuses
from core.desks.incident.reading.terms import STOCK_ADVICE, spaced
from core.desks.incident.rules.families import HINT, NAMED, SHOWN, TRIGGERS

_ALL_CLEAR = re.compile(
    r"\b(?:no|without|zero) (?:recent |new |known |sign of )?(?:deploy|change|release|error|leak|lock|deadlock|issue|"
    r"problem|failover)|"
    r"(?<!not )(?<!no )\b(?:healthy|unchanged|ruled out|looks? (?:fine|normal|ok)|(?:is|are) (?:fine|normal|"
    r"ok))\b(?! (?:host|target|upstream|instance))|"
    r"leak detection(?: threshold)?\W+(?:\d|enabled|disabled)|(?:deadlocks|leaks|evicted keys)\W+0\b|"
    r"hit (?:rate|ratio)\W+(?:is |at )?(?:9\d|100|0\.9\d*)\b(?!.*(?:\bto|>|→|now) ?\d)"
)
_LOOK_UP = r"look(?:ing|ed)? ?up"
_INSIDE_THE_LOOP = re.compile(
    r"\b(?:inside|within|in|during) (?:the )?(?:\w+ )?(?:poll\w*|batch|loop)(?: loop| ?\(\))?"
)
_A_CALL = re.compile(
    rf"{_LOOK_UP}|\bcall|query|select\b|statement|client|fetch(?!ed \d)|\brpc|grpc|https?://|\bapi\b|invok|upstream|"
    r"request to|convert|resolve|\w\(\)"
)
_FROM_ELSEWHERE = re.compile(
    r"\b(?:responded|answered|replied|provider|vendor|calling|call to)\b|\b\d{3}\b[a-z ]{0,22} from [a-z]"
)
_THE_WHOLE_LOOP = re.compile(
    r"batch|\bpoll|records|messages|iteration|\bloop|cycle|\bjob\b|\btask\b|\bstart(?:ed|up)|\bgc\b|\brun\b|"
    r"migration|deploy|backup"
)
_TOOK = re.compile(
    r"\b(?:took|tak(?:es|ing)|(?:completed?|finished|returned|responded|answered|done|ok|"
    r"succeeded)\W+(?:\w+\W+)?(?:in|after)|"
    r"duration|elapsed|latency|slow(?:ly)?|spent|blocked|blocking|dur|rt)\b"
)
_NO_MEASUREMENT = re.compile(
    r"(?:timeout|interval|ttl|every|retry\w* in|back ?off|sleep\w*|threshold|limit|budget|last|past|ago|window|"
    r"uptime|slo|expected)\W+(?:\w+\W+){0,2}$"
)


def is_all_clear(text: str) -> bool:
    return bool(_ALL_CLEAR.search(spaced(text)))


def trigger_in(text: str, symptoms: list[str], slow: float = SLOW_SECONDS) -> tuple[str, int] | None:
    """The weightiest trigger that one line shows, with its weight."""
    words = spaced(STOCK_ADVICE.sub("", text))
    if _ALL_CLEAR.search(words):
        return None
    found = [(name, family.weight) for name, family in TRIGGERS.items() if family.shown_by.search(words)]
    if {"pool_exhausted", "consumer_lag"} & set(symptoms):  # their stock messages speak of limits and timeouts
        stock = re.search(r"max (?:poll|pool)|queue ?pool", words)
        found = [pair for pair in found if pair[0] != "dependency" and not (stock and pair[0] == "limit")]
    refusals = [code for code in statuses(text) if code == "429" or code >= "500"] if looks_logged(text) else []
    if refusals and _FROM_ELSEWHERE.search(words):
        found.append(("rate_limit", NAMED) if "429" in refusals else ("dependency", SHOWN))
    if weight := _slowness(text, symptoms, slow):
        found.append(("slow_call", weight))
    return max(found, key=lambda pair: pair[1], default=None)


def seconds_in(text: str) -> float:
    """The longest duration that was measured, and not merely allowed."""
    measured = [seconds for seconds, place in durations(text) if not _NO_MEASUREMENT.search(spaced(text[:place]))]
    return max(measured, default=0.0)


def _slowness(text: str, symptoms: list[str], slow: float) -> int:
    """A call that took long is a trigger. The loop or the request around it, which took long too, is the symptom."""
    if seconds_in(text) < slow:
        return 0
    words = spaced(text)
    took = _TOOK.search(words)
    subject = _subject(words, took)
    whole_loop = _THE_WHOLE_LOOP.search(subject) and not re.search(rf"{_LOOK_UP}|\bcall\b|query|https?://", subject)
    if whole_loop or (re.search(r"time(?:d )?out|deadline|exceeded", words) and not took):
        return 0
    if "latency" in symptoms:  # there, "orders-api" is the service that is slow, and not something that it calls
        subject = re.sub(r"\bapi\b", "", subject)
    if symptoms:
        return NAMED if _A_CALL.search(subject) and (took or re.search(_LOOK_UP, subject)) else 0
    if call := _A_CALL.search(words) or re.search(r"\bpoll|\bloop|per (?:message|record)", words):
        # With no verb, a time that comes before the call may be the line's age.
        return NAMED if took or durations(words[call.start() :]) else 0
    if re.search(r"\b(?:get|post|put|patch|delete) /|\brequest\b", words):
        return HINT
    if not took:
        return 0
    return NAMED if re.search(r"\bslow|warn|handler", words) else SHOWN


def _subject(words: str, took: re.Match[str] | None) -> str:
    """What it was that took long: what was waited for, or else the last words before the verb or the duration."""
    if awaited := re.search(
        r"(?:wait\w*|blocked|spent|stuck) (?:for )?(?:\d\S* (?:\w+ )?)?(?:wait\w* )?(?:on|for|in|by) ([a-z].{0,40})",
        words,
    ):
        return _INSIDE_THE_LOOP.sub(" ", awaited[1])
    if took and took[0] == "slow" and not re.search(r"(?:is|was|very|too) $", words[: took.start()]):
        return " ".join(words[took.end() :].split()[:3])
    end = took.start() if took else max(durations(words), default=(0, len(words)))[1]
    before = _INSIDE_THE_LOOP.sub(" ", re.sub(r"\[[^\]]*\]|\S*\d\d:\d\d\S*", " ", words[:end]))
    said = [part for part in re.split(r": | - ", before) if re.search(r"[a-z]{3}", part)]
    return " ".join(said[-1].split()[-8:]) if said else ""
