"""A typed question about the results, as a job. One with a word that is not accounted for is not answered."""

import re
import tomllib
from functools import cache
from pathlib import Path

import regex
from pydantic import BaseModel

from core.desks.post.reading.periods import MARK, NUMBER, number, periods_in
from core.desks.post.reading.topics import usual_topic
from core.desks.post.reading.words import PART_WORDS, on_the_24_hour_clock
from core.desks.post.records.jobs import EACH_NETWORK, JOBS, TRAITS, Job, JobKind, Period
from core.desks.post.records.levels import DAYS, FORMAT, format_family, part_of
from core.desks.post.records.measures import Measure
from core.desks.post.records.networks import names_pattern, network_name, networks
from core.evidence.clock import today

_WORST = r"(?i)\b(?:worst|bottom|weakest|lowest|least|fewest|flops?)\b"
_ASKS = r"(?i)^(?:why|how|wh(?:at|ich)|do|does|did|is|are|should)\b|\?"
_AUDIENCE = r"(?i)\b(?:followers?|subs|subscribers?|follows?(?= us| me))\b"
_GAINED = r"(?i)\b(?:new|gain\w*|gets?|got|getting|brings?|brought|drives?|drove|per)\b"
_EITHER = r"(?i)\b(?:or|vs|versus|than|against)\b"
_ADVICE = r"(?i)\b(?:more|less|why|will|should|help|give|make|use)\b(?! me| us)|\bhow (?:do|can|could|would|to)\b"
_POSTS = r"(?i)\b(?:which|posts?|posted|tweets?|uploads?|ones?)\b"
_NETWORKS = r"(?:all|each|every|which|what|across|per|by)(?: of)?(?: our| my| the)? (?:network|platform|channel)s?"
_CONTROLS: dict[JobKind | None, JobKind] = {"when": "compare", "usual": "report", "last": "top"}
_SUBJECT = (
    r"(?:posts?|tweets?|content|⟦f⟧) about ((?:[\w-]+ ?){1,3}?)"
    r"(?= (?:do|did|get|vs|or|than|in|on|by|perform|work)\w*\b| ?[^\w\s-]|$)"
    r"|(?:my|our|do|are|vs|or|than) ((?:[\w-]+ ){1,2})(?=posts|tweets|content)"
)


class Vocabulary(BaseModel):
    filler: str
    judging: str
    of_a_draft: str
    of_a_calendar: str
    measures: dict[Measure, str]
    traits: dict[str, str]
    jobs: dict[JobKind, str]


@cache
def vocabulary() -> Vocabulary:
    return Vocabulary(**tomllib.loads(Path(__file__).with_name("questions.toml").read_text("utf-8")))


class Words:
    """A question from which each part that is understood is taken out."""

    def __init__(self, text: str) -> None:
        self.text = text

    def take(self, pattern: str, mark: str = "⟦x⟧") -> list[str]:
        whole = regex.compile(rf"(?i)(?<![\w⟦])(?:{pattern.replace(chr(10), '')})(?![\w⟧])")
        found = [match[0] for match in whole.finditer(self.text)]
        self.text = whole.sub(mark, self.text)
        return found

    def left(self, filler: bool = True) -> list[str]:
        """Without "'s" and its like, though "n't" stays."""
        bare = re.sub(r"⟦.?⟧|(?<=[\w⟧])['’](?:s|d|re|ve|m)\b", " ", self.text.lower())
        return [word for word in re.findall(r"\w+", bare) if not (filler and word in vocabulary().filler.split())]


def leads_to_a_draft(text: str) -> bool:
    words, known = Words(text), vocabulary()
    judged = words.take(known.judging)
    words.take(f"{known.of_a_draft}|{names_pattern()}")
    return bool(judged) and not words.left()


def measure_in(text: str) -> Measure | None:
    return next((name for name, words in vocabulary().measures.items() if Words(text).take(words)), None)


def read_question(text: str) -> Job:
    periods, rest = periods_in(text)
    words, known = Words(rest), vocabulary()
    words.take(r"for (?:my|our|the) (?:boss|client|manager|team)")
    named = list(dict.fromkeys(map(network_name, words.take(names_pattern()))))
    named = [EACH_NETWORK] if words.take(_NETWORKS) and not named else named if len(named) > 1 else []
    measures = [name for name, pattern in known.measures.items() if words.take(pattern)]
    if measures:
        words.take("(?<=(?:many|more|most|fewer) )(?:people|accounts|users)")
    counts = words.take(rf"(?<=(?:top|bottom|best|worst) ){NUMBER}|{NUMBER}(?= (?:{known.jobs['top']})\b)")
    cues = {kind: found for kind, pattern in known.jobs.items() if (found := Words(words.text).take(pattern))}
    for pattern in known.jobs.values():
        words.take(pattern)
    sides = [name for name, pattern in known.traits.items() if words.take(pattern)]
    sides += _levels(words) + _subjects(words) + named
    kind = _kind(text, cues, sides, periods)
    total = False
    if kind is None or (kind == "usual" and [cue.lower() for cue in cues[kind]] == ["how many"]):
        kind, total = _figure(text, bool(kind), bool(measures), sides, periods)
    # Followers are the account's, unless the question is of gaining them, or sets posts against each other.
    of_posts = sides or kind in ("top", "when", "last", "test") or re.search(_GAINED, text)
    of_the_account = [] if of_posts else re.findall(_AUDIENCE, text)
    factors = [word.lower().rstrip("s") for word in cues.get("compare", ()) if re.match("(?i)format|topic", word)]
    # One measure, and one period, unless it is a report or a comparison of two.
    too_much = (len(measures) > 1 and kind != "report") or len(periods) > (2 if kind == "compare" else 1)
    two_jobs = kind == "trend" and ("top" in cues or (len(sides) > 1 and re.search(_EITHER, text)))
    by = re.search(r"(?i)\bby (week|month)", text)
    if kind == "report" and not periods and re.search(r"(?i)\bweekly\b", text):
        periods = periods_in("last week")[0]
    read = {
        "kind": kind, "measure": next(iter(measures), None), "worst": bool(re.search(_WORST, text)), "total": total,
        "sides": sides or (factors if kind == "compare" else ()), "by": by and by[1].lower(),
        "period": next(iter(periods), None), "against": next(iter(periods[1:]), None),
        "count": min(max(number(counts[0]), 1), 50) if counts else 3,
    }  # fmt: skip
    if (unread := words.left() + of_the_account) or too_much or two_jobs or not kind:
        fitting: list[JobKind] = (
            ["report"] if periods else ["compare"] if sides else ["top", "trend"] if measures else []
        )
        nearest = [_CONTROLS.get(one, one) for one in [kind, *cues, *([] if kind or cues else fitting)]]
        read |= {"kind": "unknown", "unread": unread, "nearest": [one for one in dict.fromkeys(nearest) if one in JOBS]}
    return Job.model_validate(read)


def _figure(
    text: str, how_many: bool, measured: bool, sides: list[str], periods: list[Period]
) -> tuple[JobKind | None, bool]:
    """The job for a question that asks only for a figure, and whether that is a sum. A wish for advice is none."""
    each = re.search(r"(?i)\b(?:per|each|an?) (?:post|tweet|upload)\b|\bdoes an?\b", text)
    of_posts = measured and not each and re.search(r"(?i)\bhow many (?:posts|tweets)\b" if how_many else _POSTS, text)
    named = measured or how_many or (periods and re.search(r"(?i)\b(?:numbers|stats|results|performance)\b", text))
    if not named or of_posts or re.search(_ADVICE, text) or any(period.first > today() for period in periods):
        return None, False
    total = (
        not each and (measured or bool(sides or not periods)) and (how_many or bool(periods) or "total" in text.lower())
    )
    return "report" if periods and not (sides or each) else "usual", total


def _kind(text: str, cues: dict[JobKind, list[str]], sides: list[str], periods: list[Period]) -> JobKind | None:
    kind = next(iter(cues), None)
    either = len(sides) > 1 and re.search(_EITHER, text)
    of_a_factor = kind == "top" and re.search(r"(?i)\b(?:formats?|topics?|kinds?|types?|works?)\b", text)
    if set(sides) & networks().keys() and re.search(r"(?i)^when\b|\b(?:best|what|which) (?:time|day|hour)", text):
        return "when"  # an hour is asked for, and not a network
    if (
        kind == "top"
        and len(sides) == 1
        and sides[0] in TRAITS
        and re.search(rf"(?i)\b(?:which|what) {sides[0]}", text)
    ):
        return kind  # "which hashtags" is not whether to have any
    if EACH_NETWORK in sides and kind == "top" and not re.search(r"(?i)\b(?:posts?|tweets?)\b", text):
        return "compare"
    if len(periods) == 1 and not sides and all(word.lower().startswith("work") for word in cues.get("compare", "-")):
        return "report" if len(cues) == 1 else kind  # "what worked last week"
    if len(periods) == 2 or (kind in (None, "top", "when", "usual") and (either or of_a_factor)):
        return "compare"
    if kind is None and re.search(_ASKS, text):
        if periods and not sides and re.match(r"(?i)how(?:['’][ds]| did| was| has| is| are)\b", text):
            return "report"
        why = re.match(r"(?i)why\b", text) and re.search(r"(?i)\b(?:low|little|badly|poorly)\b", text)
        return (
            "compare"
            if sides and not re.search(r"(?i)^how (?:do|can|should|to) (?:i|we)", text)
            else "trend"
            if why
            else None
        )
    return kind


def _levels(words: Words) -> list[str]:
    hours = [re.findall(r"\d+|[ap]m", clock.lower()) for clock in words.take(r"\d\d?(?::\d\d)? ?[ap]m|\d\d?:\d\d")]
    return list(dict.fromkeys([
        *map(format_family, words.take(FORMAT, "⟦f⟧")),
        *(day.capitalize().rstrip("s") for day in words.take(rf"(?:{'|'.join(DAYS)})s?")),
        *sorted((group.lower().rstrip("s") for group in words.take("week(?:end|day)s?")), reverse=True),
        *(part for part, pattern in PART_WORDS.items() if words.take(pattern)),
        *(part_of(on_the_24_hour_clock(int(h[0]), h[-1] == "pm") if "m" in h[-1] else int(h[0])) for h in hours),
        *(["paid"] if words.take(r"(?:paid|boost(?:ed|ing)?|promoted)(?: (?:or|vs\.?) organic)?") else []),
    ]))  # fmt: skip


def _subjects(words: Words) -> list[str]:
    """That of "my cake posts" or "posts about cake", and a word that is a usual topic by itself."""
    phrases = [" ".join(Words(m[1] or m[2]).left()) for m in re.finditer(_SUBJECT, words.text, re.IGNORECASE)]
    alone = [word for word in words.left() if usual_topic(word) and not Words(word).take(vocabulary().judging)]
    phrases += [word for word in alone if not any(word in phrase for phrase in phrases)]
    return [phrase for phrase in phrases if phrase and MARK not in phrase and words.take(re.escape(phrase))]
