"""The day of an incident, from a passage of its postmortem."""

import re
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from itertools import takewhile

from core.desks.incident.reading.outline import Passage
from core.errors import Ambiguous
from core.evidence.dates import find_dates
from core.intake.dates import DateOrder, date_order, read_date

_STORY = ("title", "", "summary", "symptoms", "timeline", "impact", "cause", "actions", "other")
_WRITTEN_WITHIN = timedelta(days=90)  # an earlier day in the text is background
_DAYS = re.compile(r"(?<=[a-z] )(\d\d?) ?[-–] ?\d\d?(?=,? \d{4})")  # "March 4-5, 2026" began on the 4th
_ORDINAL_POINT = re.compile(r"(?:(?<=\b\d)|(?<=\b\d\d))\.(?= [A-Z])")  # "4. March"


def day_of_incident(name: str, prose: list[Passage], order: DateOrder | None) -> tuple[date, Passage, bool] | None:
    """With where it was read, and whether it is sure. A blog's date, a file's or a title's may be the day of
    writing, so the text and the timeline must not begin on another."""
    front = [passage for passage in prose if passage.where.startswith("front matter")]
    posted = [p for p in front if p.where.casefold() == "front matter, date"]
    if any(p.topic == "timeline" for p in prose):  # a date that follows the timeline is that of the writer's signature
        posted += [p for p in takewhile(lambda p: p.topic != "timeline", reversed(prose)) if p.topic == "date"]

    def days(passages: Iterable[Passage], year: int | None = None) -> Iterator[tuple[date, Passage]]:
        return ((day, passage) for passage in passages if (day := day_in(passage, prose, name, order, year)))

    if stated := next(days(p for p in prose if p.topic == "date" and p not in posted), None):
        return *stated, True
    file = Passage(name.replace("_", " "), "the file's name")
    filed = next(days([*posted, *(p for p in prose if p.topic == "published"), file, *front]), None)
    title = [p for p in prose if p.topic == "title"][:1]
    heading = {*front, *title}
    story = [p for topic in _STORY for p in prose if p.topic == topic and p not in heading]
    if not (given := filed or next(days(title), None)):
        return next(((*one, False) for one in days(story)), None)
    try:
        titled = next(days(title, given[0].year), None)
        told = list(days(story, given[0].year))
    except Ambiguous:  # with a date at hand, one that reads both ways is no reason to refuse the file
        return *given, False
    if titled and not _shortly_before(titled[0], given[0]):
        return *given, False
    given = titled or given
    first = [one for one in told if _shortly_before(one[0], given[0])][:1]
    began = sorted((one for one in told if one[1].topic == "timeline"), key=lambda one: one[0])[:1]
    if not (openings := [one for one in first if one[1].topic != "timeline"] + began):
        return *given, given is titled or (given[1] in posted and not told)
    if all(day == given[0] for day, _ in openings):
        return *given, True
    return (*openings[0], False) if openings[0][0] < given[0] else (*given, False)


def _shortly_before(day: date, written: date) -> bool:
    return timedelta(0) <= written - day <= _WRITTEN_WITHIN


def day_in(
    passage: Passage, prose: list[Passage], name: str, order: DateOrder | None, year: int | None = None
) -> date | None:
    """`prose` is the whole postmortem, whose other dates may show which way round 03/04/2026 is."""
    text = _ORDINAL_POINT.sub("", _DAYS.sub(r"\1", passage.text))
    stated = [mention for mention in find_dates(text) if mention.day]
    years = [mention.year for mention in find_dates(text) if mention.year] or ([year] if year else [])
    try:
        if stated and years:
            first = stated[0]
            if not first.either_order:
                return date(first.year or years[0], first.month, first.day or 1)
            text = text[first.start : first.end]
        elif passage.topic not in ("date", "ended"):
            return None
        others = [found for p in prose for found in re.findall(r"\b\d\d?[-/]\d\d?[-/]\d{4}\b", p.text)]
        day, whole = read_date(
            text, order or date_order((cell, f"{name}, {passage.where}") for cell in [text, *others])
        )
    except ValueError:
        return None
    return day if whole else None
