"""What a question asks about: which posts, which measure, and what of them."""

import re
from datetime import date, timedelta

from core.desks.post.networks import Measure
from core.desks.post.results import Results
from core.desks.post.topics import usual_topic
from core.desks.post.words import Factor, days_in, formats_in, on_the_24_hour_clock, part_of, parts_in, terms
from core.evidence.clock import today

Level = tuple[Factor, str]

_KEYWORD = re.compile(
    r"(?i)\b(?:my|our|the|do|are) ((?:[\w-]+ ){1,2})(?:posts?|content)\b|\bposts? (?:about|on|with) ((?:[\w-]+ ?){1,2})"
)
_NO_SUBJECT = terms("last latest recent recently old other own doing work perform top worst popular three five average")
_MEASURES: dict[Measure, str] = {
    "reach": "reach", "views": "views", "impressions": "impressions", "likes": "likes|liked", "comments": "comments",
    "shares": "shares", "saves": "saves", "engagements": "engagements?",
}  # fmt: skip
ONE = "reel|photo|video|carousel|story|tweet"
RANKING = re.compile(
    rf"(?i)\b(?:best|top|worst|weakest|(?:most|least) \w+)(?:[- ]performing| \d+| three| five)? "
    rf"(?:posts?|(?:{ONE})s?)\b"
    rf"(?! (?:format|type|topic))|\b(?:which|what) (?:of (?:my|our) )?(?:posts?|{ONE}) (?!format|type|topic).*"
    r"\b(?:best|worst|most|least|fewest)\b"
)
WORST = re.compile(r"(?i)\b(?:worst|worse|weakest|not|least|fewest|stop|avoid)\b|n['’]t\b")
CHANGE = re.compile(
    r"(?i)\b(?:(?:going|gone|is|are|been) (?:up|down)|dropp\w+|drop|fall\w*|fell|declin\w+|grow\w*|improv(?:ing|ed)"
    r"|trend|getting (?:better|worse)|over time|lately)\b|\breach (?:up|down)\b"
)
OVERALL = re.compile(
    r"(?i)\b(?:formats?|topics?|types?|kinds?|content|posts?|posting|work\w*|perform\w*|reach|doing)\b"
)


def measure_in(question: str) -> Measure | None:
    named = [name for name, words in _MEASURES.items() if re.search(rf"(?i)\b(?:{words})\b", question)]
    return named[0] if named else None


def levels_in(results: Results, question: str) -> list[Level]:
    asked, usual = terms(question), usual_topic(re.sub(r"(?i)\boffers?\b", "discount", question))
    topics = dict.fromkeys(topic for result in results.settled if (topic := result.levels["topic"]))
    named = [t for t in topics if (terms(t) and terms(t) <= asked) or (usual and usual_topic(t) == usual)]
    groups = [word.lower() for word in re.findall(r"(?i)\b(weekend|weekday)s?\b", question)]
    found: list[Level] = [("topic", topic) for topic in named]
    found += [("format", format) for format in formats_in(question)]
    found += [("weekday", day) for day in sorted(groups, reverse=True) or days_in(question, short=False)]
    hours = [
        on_the_24_hour_clock(int(hour), half in "pP")
        for hour, half in re.findall(r"(?i)\b(\d\d?)(?::\d\d)? ?([ap])m\b", question)
    ]
    hours = hours or [int(hour) for hour in re.findall(r"\b(\d\d?):\d\d\b", question)]
    found += [("hour", part) for part in dict.fromkeys([*parts_in(question), *map(part_of, hours)])]
    if re.search(r"(?i)\b(?:paid|pay\w*|boost\w*|sponsored|ads|promoted)\b", question):
        found.append(("paid", "paid"))
    return found


def common_topic_in(question: str) -> str | None:
    """One that most brands have. "Any tips?" and "what is new?" ask about no topic, so those two never count."""
    topic = usual_topic(question)
    return topic if topic not in ("tips", "new product", "community") else None


def month_in(question: str) -> date | None:
    """The first day of "this month" or "last month"."""
    if not (named := re.search(r"(?i)\b(this|last) month\b", question)):
        return None
    first = today().replace(day=1)
    return first if named[1].lower() == "this" else (first - timedelta(1)).replace(day=1)


def keywords_in(question: str, levels: list[Level]) -> str:
    """The subject of "my cake posts" or "posts about cake", where it is no format, day or time."""
    match = _KEYWORD.search(question)
    words = [word for word in (match[1] or match[2]).lower().split() if terms(word) - _NO_SUBJECT] if match else []
    taken = any(formats_in(word) or days_in(word) or parts_in(word) for word in words) or ("paid", "paid") in levels
    return "" if taken else " ".join(words)
