"""The first read: what the alert itself shows, with no history."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from core.desks.incident.case import SLOW_SECONDS, Alert, Incident, IncidentThresholds, Line
from core.desks.incident.reading import terms
from core.desks.incident.reading.alerts import is_label
from core.desks.incident.reading.lines import errors_given, is_troubled, level_of, looks_logged, reasons
from core.desks.incident.reading.outline import sentences
from core.desks.incident.records import TeamFamily
from core.desks.incident.rules.families import CERTAIN, NAMED, SHOWN, TRIGGERS, Family
from core.desks.incident.rules.symptoms import leading, symptoms_in
from core.desks.incident.rules.triggers import is_all_clear, seconds_in, trigger_in
from core.evidence.wording import shorten
from core.intake.tracebacks import Frame, Trace, exception_in

_MESSAGE_LENGTH = 220
_MOST_SYMPTOMS = 3
_WEIGHED = 6  # triggers that are set against each past incident; the rest are hints
_RARE = 20  # a symptom is noise if another is logged this many times as often
_STRAY = 200  # and so is a trigger's line, if the symptoms are
_PREFIX = re.compile(
    r"^(?:\[(?:ERROR|WARN|INFO|FATAL|DEBUG) *\]\s*|"
    r"\[?(?:\d+[:/-][\d:.,/T+-]*Z?|UTC|[A-Z][a-z]{2} +\d\d?|ERROR|WARN(?:ING)?|INFO|FATAL|DEBUG)\b[\]:]*\s+|"
    r"\[[^\]]{1,60}\d[^\]]{0,20}\]:?\s+|[-|]\s+)+"
)


@dataclass(frozen=True)
class Clue:
    """One kind of line, and what it shows."""

    text: str
    where: str
    count: int
    symptoms: tuple[str, ...]
    trigger: str = ""  # the name of its kind
    weight: int = 0  # how much it proves, from HINT to CERTAIN
    frames: tuple[Frame, ...] = ()
    label: bool = False  # of a payload
    own: Family | None = None  # where the trigger is of a family that the team added

    @property
    def family(self) -> Family:
        return self.own or TRIGGERS[self.trigger]

    @cached_property
    def terms(self) -> frozenset[str]:
        return terms.terms(self.text)

    @cached_property
    def keys(self) -> frozenset[str]:
        return terms.keys_in(self.text)

    @cached_property
    def troubled(self) -> bool:
        return is_troubled(self.text)

    @cached_property
    def quiet(self) -> bool:
        """Whether it says that something is well, or only where the alert comes from."""
        return self.label or is_all_clear(self.text)

    @cached_property
    def routine(self) -> bool:
        return level_of(self.text) == "info" and not self.trigger and not self.troubled

    @property
    def only_symptom(self) -> bool:
        return bool(self.symptoms) and not self.trigger

    @cached_property
    def said(self) -> str:
        """The line less its time and level. It is compared whole, as the reason often comes last."""
        said = re.search(r'"(?:msg|message)": ?"((?:[^"\\]|\\.){12,})"\}?$', self.text)
        text = said[1] if said and not errors_given(self.text) else _PREFIX.sub("", self.text) or self.text
        return " ".join(text.split())

    @property
    def message(self) -> str:
        return shorten(self.said, _MESSAGE_LENGTH)


@dataclass(frozen=True)
class FirstRead:
    alert: Alert
    clues: list[Clue]
    symptoms: list[str]  # the leading ones
    triggers: list[Clue]  # the weightiest first
    recomputes: str | None = None

    @property
    def trigger(self) -> Clue | None:
        return self.triggers[0] if self.triggers and self.triggers[0].weight >= SHOWN else None

    @property
    def weighty(self) -> list[Clue]:
        return self.triggers[:_WEIGHED]

    def is_title(self, clue: Clue) -> bool:
        """Whether it only names the alarm, over the lines that say more."""
        return self.alert.title.rstrip("…") in clue.text and len(self.clues) > 1

    @cached_property
    def keys(self) -> frozenset[str]:
        """Of every name anywhere in the alert."""
        frames = [frame.text for trace in self.alert.traces for frame in trace.frames]
        return frozenset().union(
            *(clue.keys for clue in self.clues), *map(terms.keys_in, [self.alert.service, *frames])
        )

    @cached_property
    def subject(self) -> str:
        """The symptom in the alert's own words."""
        shown = [clue.message for clue in self.clues if clue.only_symptom and clue.message not in self.alert.title]
        return " ".join([self.alert.title, *shown[:2]])

    @cached_property
    def terms(self) -> frozenset[str]:
        frames = [frame.text for trace in self.alert.traces for frame in trace.frames]
        return frozenset().union(*(clue.terms for clue in self.clues), *map(terms.terms, [self.alert.service, *frames]))

    @cached_property
    def gist(self) -> str:
        """The alert's most telling lines first, for a search by meaning and keyword."""
        lines = [*self.weighty, *self.unexplained[:3], *(c for c in self.clues if c.symptoms), *self.clues]
        return "\n".join(dict.fromkeys([self.alert.title, self.alert.service, *(c.message for c in lines[:12])]))

    @property
    def unexplained(self) -> list[Clue]:
        """Errors that are neither a known symptom nor a known trigger."""
        errors = [
            c
            for c in self.clues
            if c.troubled and not (c.symptoms or c.trigger or c.quiet or c.message in self.alert.title)
        ]
        return sorted(errors, key=lambda clue: (level_of(clue.text) != "error", -clue.count))


def first_read(case: Incident, limits: IncidentThresholds, own: Sequence[TeamFamily] = ()) -> FirstRead:
    alert = case.alert
    clues = [_claimed(clue, own) for clue in clues_in(alert.lines, alert.traces, limits.slow_seconds)]
    said = [name for clue in clues if not looks_logged(clue.text) and not clue.frames for name in clue.symptoms]
    logged: Counter[str] = Counter()
    for clue in clues:
        logged.update(dict.fromkeys(clue.symptoms, clue.count))
    commonest = [name for name, count in logged.most_common() if _RARE * count >= max(logged.values())]
    titled = symptoms_in(alert.title, spoken=not looks_logged(alert.title))
    symptoms = list(dict.fromkeys([*leading(titled or said), *leading([*titled, *said, *commonest])]))[:_MOST_SYMPTOMS]
    triggers = sorted(
        (clue for clue in clues if clue.trigger), key=lambda clue: _rank(clue, symptoms, logged), reverse=True
    )
    return FirstRead(alert, clues, symptoms, triggers, case.recomputes)


def clues_in(lines: tuple[Line, ...], traces: tuple[Trace, ...], slow: float = SLOW_SECONDS) -> list[Clue]:
    """A log line is one clue, and so is each sentence that a person wrote."""
    traced = [_of_trace(trace, lines, slow) for trace in traces]
    errors = {_shape(clue.text) for clue in traced}
    clues = []
    for line in lines:
        if is_label(line):
            clues.append(Clue(line.text, line.where, line.count, (), label=True))
        elif _shape(line.text) not in errors:
            spoken = not looks_logged(line.text)
            parts = [part for whole in sentences(line.text) for part in whole.split("; ")] if spoken else []
            parts = parts if len(parts) > 1 and not (exception_in(line.text) or reasons(line.text)) else [line.text]
            clues += [_of_text(part, line.where, line.count, spoken, slow) for part in parts]
    return [*clues, *traced]


def diagnosis_of(clue: Clue) -> str:
    title = clue.family.title
    place = f" in {' from '.join(dict.fromkeys(frame.name for frame in clue.frames[:2]))}" if clue.frames else ""
    if clue.trigger == "code_fault":
        title = exception_in(clue.text) or title
    took = f" of {seconds:,.1f} s" if clue.trigger == "slow_call" and (seconds := seconds_in(clue.text)) else ""
    return f"{title}{took}{place}: “{clue.message}”"


def _claimed(clue: Clue, own: Sequence[TeamFamily]) -> Clue:
    if not (found := next((family for family in own if family.is_in(clue.text)), None)) or clue.label:
        return clue
    family = Family(found.natural_key(), found.title, found.causes.rstrip("."), list(found.checks))
    return replace(clue, trigger=family.name, weight=CERTAIN, own=family)


def _of_text(text: str, where: str, count: int, spoken: bool, slow: float) -> Clue:
    symptoms = [] if is_all_clear(text) and not is_troubled(text) else symptoms_in(text, spoken)
    trigger, weight = trigger_in(text, symptoms, slow) or ("", 0)
    if not (trigger or symptoms) and exception_in(text) not in ("", "Error", "Exception"):
        trigger, weight = "code_fault", SHOWN if re.search(r"(?:Error|Exception|panic): \S", text) else 0
    if weight > SHOWN and level_of(text) == "info" and not is_troubled(text) and trigger != "slow_call":
        weight = SHOWN
    return Clue(text, where, count, tuple(symptoms), trigger if weight else "", weight)


def _of_trace(trace: Trace, lines: tuple[Line, ...], slow: float) -> Clue:
    """The frames of a timeout or of a full pool are those of its victim, so they make no trigger of it."""
    text = trace.error or trace.lead or "A stack trace"
    known = next((line.where for line in lines if _shape(line.text) == _shape(text)), None)
    where = (
        f"line {trace.number}"
        if trace.number and (not known or known.startswith("line"))
        else known or "the stack trace"
    )
    symptoms = symptoms_in(text)
    found = trigger_in(text, symptoms, slow)
    announced = trigger_in(trace.lead, symptoms_in(trace.lead), slow)
    if announced and announced[0] == "leak" and not (found or symptoms):
        text, found = trace.lead, announced
    hurts = [name for name in symptoms if name != "http_500"]
    if trace.frames and not hurts and (not found or found[1] < SHOWN):
        found = "code_fault", NAMED
    trigger, weight = found or ("", 0)
    return Clue(text, where, trace.count, tuple(symptoms), trigger, weight, trace.frames)


def _rank(clue: Clue, symptoms: list[str], logged: Counter[str]) -> tuple[int, bool, bool, int, float]:
    """In a long log, one stray line does not outweigh a trigger that repeats as often as the symptom."""
    stray = clue.count * _STRAY < sum(logged.values()) and not clue.frames and clue.weight == CERTAIN
    fits = clue.trigger == "leak" and bool({"pool_exhausted", "memory"} & set(symptoms))
    weight = SHOWN if stray and not fits else clue.weight
    return weight, bool(clue.own), bool(clue.frames), clue.count, seconds_in(clue.text)


def _shape(text: str) -> str:
    return re.sub(r"\d+", "", text.strip())
