"""The first read: which job the owner asks for, with no history."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta

from core.desks.post.case import Brief, PostThresholds
from core.desks.post.reading.periods import MARK, NUMBER, number, periods_in
from core.desks.post.reading.plain_rules import read_plain
from core.desks.post.reading.questions import Words, leads_to_a_draft, measure_in, read_question, vocabulary
from core.desks.post.reading.text import sentences
from core.desks.post.reading.words import terms
from core.desks.post.records.jobs import Job, JobKind, Period
from core.desks.post.records.levels import DAYS, FORMAT, format_family, part_of
from core.desks.post.records.networks import Network, names_pattern, network
from core.desks.post.records.posts import has_hour
from core.evidence.clock import today

READOUT = "Weekly readout"
_NOTICE = 2  # days before an event on which it may be announced, besides its own
_THING = rf"(?:{FORMAT}|posts?|captions?|tweets?|thread|something|announcement|ideas?)"
_POLITE = r"(?:(?:please|(?:can|could|would) (?:you|u)|help me|let['’]?s),? )*"
_ANOTHER_JOB = r"top|best|worst|most|last|latest|report|summary|recap|list|reply|response|of|to|all"
# All of a request for a post that comes before what it is to be about.
_ORDER = re.compile(
    rf"(?i)(?:^|, ){_POLITE}(?:(?:(?:write|draft|create|make|plan|give|suggest|schedule|(?:(?:i|we) )?(?:need|want))"
    rf"(?: me| us)? |(?<=u )do )(?:(?!(?:{_ANOTHER_JOB})\b)[\w⟦⟧-]+ ){{0,3}}?{_THING}(?: {_THING})?\b"
    r"(?= (?:for|about|on|to|that|with|please|\w+ing)\b| ?[^\w\s]|$)"
    r"|what (?:should|can|could|shall) (?:i|we) (?:post|upload|tweet)(?: next)?\b(?! more| less)"
    r"|(?:write|post)(?= about)|announce\b)"
)
_PLANNING = rf"(?i)\b(?:plan|schedule|calendar)\b|\b(?:make|create|draft|suggest)\b.*{MARK} posts"
_WRITING = r"(?i)\b(?:plan|schedule|calendar|write|draft|ideas?|announce)\b"
_CHECK = re.compile(
    r"(?i)^(?:please )?(?:check|proofread|review)\b|^(?:is|does) this\b.*\b(?:ok|okay|ready|break|fine)\b"
)
_STANDING = re.compile(r"(?i)^(?:please )?(?:never|always|stop \w+ing|from now on)\b[^?]*$")
_NEWS = re.compile(r"(?i)(?:our |we(?:['’]re| are| have)? )?(?:an? )?new\b[^?]*")  # "Our new rye loaf"


@dataclass(frozen=True)
class Request:
    brief: Brief
    limits: PostThresholds
    network: Network
    job: Job
    format: str | None  # asked for
    days: tuple[str, ...]  # on which it is wanted; none for any
    part: str | None
    said: tuple[str, ...]  # preferences of this conversation, which this answer keeps
    offered: tuple[str, ...]  # those of this message, which may be saved as rules

    @property
    def is_readout(self) -> bool:
        return self.job.kind == "report" and self.brief.job is None and self.brief.text.casefold() == READOUT.casefold()

    @property
    def subject(self) -> str:
        return self.brief.words or self.brief.draft or self.job.about


def first_read(brief: Brief, limits: PostThresholds) -> Request:
    job = brief.job or read_job(brief.text)
    if brief.draft is not None and job.kind != "check":
        job = job.model_copy(update={"kind": "check"}) if job.kind == "plan" else Job(kind="check")
    format, at = brief.format or job.format, datetime.fromisoformat(brief.at) if brief.at else None
    return Request(
        brief=brief,
        limits=limits,
        network=network(brief.platform),
        job=job,
        format=format_family(format) if format else None,
        days=(DAYS[at.weekday()],) if at else _days(job),
        part=part_of(at.hour) if at and has_hour(brief.at) else None,
        said=tuple(dict.fromkeys(said for message in (*brief.earlier, brief.text) for said in _preferences(message))),
        offered=tuple(_preferences(brief.text)),
    )


def read_job(message: str) -> Job:
    """What a message plainly asks for. Anything else is unknown, and is never taken for a plan."""
    preferences = _preferences(message)
    text = " ".join(span.text for span in sentences(message) if span.text.strip() not in preferences).strip()
    if not text:
        return Job(kind="preference" if preferences else "unknown")
    if text.casefold() == READOUT.casefold():
        return Job(kind="report")
    periods, marked = periods_in(text, ahead=True)
    if _CHECK.search(text) and (split_draft(text) or re.search(r"(?i)\b(?:this|draft|caption)\b", marked)):
        return Job(kind="check")
    if week := _week(marked, periods):
        return week
    orders = [(span, order) for span in sentences(marked) if (order := _ORDER.search(span.text))]
    question = read_question(text)
    if re.search(r"(?i)\bthis:\s", text) and not orders:  # what follows is a text, and no question
        return Job(kind="unknown", nearest=("check",))
    if question.kind != "unknown" and not (orders and question.kind in ("compare", "test")):
        return question
    if orders and len(periods) == marked.count(MARK):
        span, order = orders[0]
        return _plan(marked, span.start + order.start(), span.start + order.end(), periods)
    if _NEWS.fullmatch(text) and not (measure_in(text) or question.nearest):
        return _plan(marked, 0, 0, periods)
    if Words(text).take(vocabulary().judging) or re.search('["“]', text):
        return _nearer(question, "check")
    ahead = any(period.first > today() for period in periods_in(text)[0])
    return _nearer(question, "plan") if ahead or re.search(_WRITING, text) else question


def _nearer(question: Job, kind: JobKind) -> Job:
    """Its period was read as a past one, so it does not go along."""
    return question.model_copy(update={"nearest": (kind, *question.nearest), "period": None, "against": None})


def split_draft(message: str) -> tuple[str, str] | None:
    """The words that ask for a check, and the draft: it stands in quotation marks, or after a colon."""
    if quoted := re.fullmatch(r"(?s)([^\"“]*)[\"“](.+)[\"”]([^\"”]*)", message):
        asking = f"{quoted[1]} {quoted[3]}".strip(" :-–—,.?\n")
        if leads_to_a_draft(asking) or (_CHECK.search(quoted[1]) and not re.search(r"\w", quoted[3])):
            return asking, quoted[2]
    colon = re.fullmatch(r"(?s)([^:]+):\s+(\S.*)", message)
    if colon and leads_to_a_draft(colon[1]) and re.search(r"(?i)\b(?:this|draft|caption)\b", colon[1]):
        return colon[1], colon[2]
    return None


def _preferences(message: str) -> list[str]:
    said = (span.text.strip() for span in sentences(message)) if not split_draft(message) else ()
    return [sentence for sentence in said if _STANDING.match(sentence) or read_plain(sentence)]


def _plan(marked: str, start: int, end: int, periods: list[Period]) -> Job:
    """A day next to the words that ask for a post is when it goes out. Any other is when its subject happens."""
    order, after = marked[start:end], re.sub(rf"(?i) (?:on|for) (?:{names_pattern()})\b", "", marked[end:])
    adjoining = re.match(rf" (?:(?:for|on|to go out(?: on)?) )?{MARK}(?=\W*$|,| (?:about|on|for|to|\w+ing)\b)", after)
    posting = marked[:end].count(MARK) - (not adjoining) if adjoining or MARK in order else None
    events = [period for place, period in enumerate(periods) if place != posting and period.last >= today()]
    about = f"{marked[:start]} {after[adjoining.end() if adjoining else 0 :]}"
    about = re.sub(rf"(?i)(?:\b(?:on|for|this) )?{MARK}", "", about).strip(" ,:.?!")
    about = re.sub(r"(?i)^(?:for|about|on|saying|(?:to )?(?:announc|promot)\w+)\b ?", "", about)
    format = re.search(rf"(?i)\b(?:{FORMAT})\b", order)
    aim = re.match(r"(?i)to (?:get|gain)\b", about)
    return Job(
        kind="plan",
        about=" ".join(about.split()) if (terms(about) or not about.isascii()) and not aim else "",
        format=format[0].lower() if format else None,
        period=None if posting is None else periods[posting],
        event=max(events[0].first, today()) if events else None,
        measure=measure_in(about) if aim else None,
    )


def _week(marked: str, periods: list[Period]) -> Job | None:
    words, known = Words(marked), vocabulary()
    measures = [name for name, pattern in known.measures.items() if words.take(pattern)]
    words.take(f"{known.of_a_calendar}|{NUMBER}|{names_pattern()}")
    weeks, each = re.search(rf"(?i)\b({NUMBER})[- ]weeks?\b", marked), re.search(rf"(?i)\b({NUMBER}) posts", marked)
    several_days = weeks or "calendar" in marked.lower() or (periods and len(periods[0].days) > 1)
    if words.left(filler=False) or len(measures) > 1 or len(periods) > 1:
        return None
    if not (several_days and re.search(_PLANNING, marked)) or (periods and periods[0].last < today()):
        return None
    period = periods[0] if periods else Period(first=today() + timedelta(1), last=today() + timedelta(1))
    if weeks or period.first == period.last:
        period = Period(
            first=period.first, last=period.first + timedelta(7 * max(number(weeks[1]) if weeks else 1, 1) - 1)
        )
    spread = 1 if re.search(r"(?i)\b(?:a|per) week\b", marked) else max(len(period.days) / 7, 1)
    count = min(max(round(number(each[1]) / spread), 1), 7) if each else 3
    return Job(kind="week", period=period, count=count, measure=next(iter(measures), None))


def _days(job: Job) -> tuple[str, ...]:
    if job.kind not in ("plan", "check"):
        return ()
    days = [day for day in job.period.days if day >= today()] if job.period else []
    if job.event:
        notice = Period(first=job.event - timedelta(_NOTICE), last=job.event).days
        days = [day for day in days if day <= job.event] or [day for day in notice if day >= today()]
    return tuple(DAYS[day.weekday()] for day in days) if len(days) < len(DAYS) else ()
