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
    """With where it was read, and whether it is sure. A blog's date or a file's may be the day of publication,
    so the text must bear it out, and the timeline must begin on it."""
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
    story = [p for topic in _STORY for p in prose if p.topic == topic and (topic == "title" or p not in front)]
    title = next((p for p in story if p.topic == "title"), None)
    year = filed[0].year if filed else None
    if not filed:
        return next(((day, passage, passage is title) for day, passage in days(story)), None)
    try:
        first = next((one for one in days(story, year) if timedelta(0) <= filed[0] - one[0] <= _WRITTEN_WITHIN), None)
        timeline = days((p for p in story if p.topic == "timeline"), year)
        began = min(timeline, key=lambda one: one[0], default=None)
        told = first if first and first[1].topic != "timeline" else began or next(days(story, year), None)
    except Ambiguous:  # with a date at hand, one that reads both ways is no reason to refuse the file
        return *filed, False
    if not told:
        return *filed, filed[1] in posted
    agreed = not began or began[0] == told[0]
    if told[0] == filed[0]:
        return *filed, agreed
    is_better = told is began or (told is first and (front or filed[1] is not file or told[1] is title))
    return (*told, agreed and told[1] is title) if is_better and told[0] < filed[0] else (*filed, False)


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
