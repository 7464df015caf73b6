"""Which of a question's periods is asked about, and what it is set against."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import cast

from core.desks.metric.case.inquiry import FORECAST, LAST_YEAR, PREVIOUS
from core.desks.metric.case.periods import DAY, MONTHS_IN, WEEK, Span, Unit, around
from core.desks.metric.reading.questions.calendar import Calendar
from core.desks.metric.reading.questions.time_parser import times_in
from core.desks.metric.reading.questions.times import Mention, Step, ranging, stepped
from core.desks.metric.reading.questions.words import NoReading, Words, spelled
from core.errors import BadInput

VERSUS = r"vs?\.?|versus|against|compar(?:ed?|ing|ison) (?:to|with|against)|relative to|than"
_BEATS = r"beat|exceed\w*|outperform\w*|underperform\w*|outpac\w+|trail(?:ed)?|lag(?:ged)?|above|below|under|behind"
_AGAINST = (
    rf"(?:{VERSUS}|{_BEATS}|on|from|over|since|ahead of|short of)(?: (?:it was|they were))?(?: in| on| at)?(?: the)?"
)
_FORECAST = rf"(?:the )?(?:forecast|budget|target|expectation)s?|(?:{_AGAINST}|miss\w*) plan"


@dataclass(frozen=True)
class When:
    period: str = ""  # each is blank where it is not named
    baseline: str = ""
    if_a_flow: str = ""  # what to ask, where this reading holds only for a level


def read_when(words: Words, calendar: Calendar, names: Sequence[str] = ()) -> When:
    """`names` are those of columns, in which a word of time names no period."""
    forecast = bool(words.take(_FORECAST))
    found, steps = _terms(words, calendar, names)
    found = _with_ranges(words, _with_years(words, _without_glosses(words, found, calendar), calendar), calendar)
    if len(found) == 1 and not (steps or forecast) and words.take_before("since(?: the)?", found[0].start):
        return _since(found[0], calendar)
    period, baseline = _compared(words, _in_order(words, found, calendar), steps, forecast, calendar)
    moment = next((words.whole[one.start : one.end] for one in found if one.moment), "")
    return When(period, baseline, moment and f"“{moment}” is a moment, and this metric is of a period. Name the days.")


def _terms(words: Words, calendar: Calendar, names: Sequence[str]) -> tuple[list[Mention], list[Step]]:
    text = words.text
    for name in (name for name in names if re.search(r"[^\W_][\W_]+[^\W_]", name)):
        text = re.sub(rf"(?i)\b{spelled(name)}\b", lambda match: "\0" * len(match[0]), text)
    found, steps = [], []
    terms = list(times_in(text, calendar))
    for term in terms:
        if isinstance(term, Mention):
            found.append(term)
        elif isinstance(term, Step):
            if not (term.compares or words.follows(rf"(?:{_AGAINST}|to|with|and)(?: the)?", term.start)):
                continue  # "two weeks ago" may be the period itself, and stays unread
            words.take_before("since(?: the)?", term.start)
            steps.append(term)
        words.blank(*(term if isinstance(term, tuple) else (term.start, term.end)))
    return found, steps


def _since(one: Mention, calendar: Calendar) -> When:
    """A level is set against where it stood then. So is a flow, if "then" is one date of its table."""
    then, now = one.span(calendar), calendar.this(calendar.grain)
    if one.said.startswith("last"):
        then = calendar.this(cast(Unit, one.said.split()[1])).back(1)
    if then.end > now.start:
        raise BadInput(f"The table has nothing since {then.label}. Name the period and its baseline.")
    doubt = (
        f"“Since” may mean all of {then.first_day}..{calendar.end}, or the latest period against {then.label}. "
        "Name the period and its baseline."
    )
    is_one_date = then.unit == calendar.grain != "day" and not one.moment
    return When(now.label, calendar.around(then.last_day, calendar.grain).label, "" if is_one_date else doubt)


def _compared(
    words: Words, found: list[Mention], steps: list[Step], forecast: bool, calendar: Calendar
) -> tuple[str, str]:
    if len(found) == 2 and len(steps) == 1 and steps[0].compares:
        period, baseline = _placed(found[0], found[1], calendar)
        if stepped(found[0], steps[0], calendar) in (baseline.label, PREVIOUS * (period.back(1) == baseline)) or (
            steps[0].unit == "year" and period.months and period.months_back(12) == baseline
        ):
            steps = []  # "YoY" only repeats what the two periods say
    if len(found) == 2 and not steps and (one_step := _as_a_step(found[0], found[1], calendar)):
        found, steps = found[:1], [one_step]
    if len(found) + len(steps) + forecast > 2 or len(steps) + forecast > 1:
        raise BadInput("The question names more than two periods. Ask about one, against one baseline.")
    if len(found) == 2:
        period, baseline = _placed(found[0], found[1], calendar)
        return period.label, baseline.label if baseline != period else PREVIOUS
    step = next(iter(steps), None)
    if not found:
        return ("", FORECAST if forecast else "") if not step else _without_a_period(step, calendar)
    [one] = found
    if words.follows("up to|through", one.start):
        raise BadInput(f"From when, up to {one.span(calendar).label}? Name both ends of the period.")
    is_a_range = re.search(r"\s(?:to|until|through)\s", words.whole[one.start : one.end])
    is_the_baseline = one.same or words.follows(rf"(?:{VERSUS}|from)(?: in| on| at)?(?: the)?", one.start)
    is_the_baseline = is_the_baseline or (not (step or forecast) and _is_measured_against(words, one, calendar))
    if is_the_baseline and not (step or forecast or is_a_range):
        if one.said.startswith("last") and one.said != "last year":
            unit = cast(Unit, one.said.split()[1])
            now = calendar.picked or calendar.this(unit)
            return "" if calendar.picked else now.label, stepped(Mention.of(now), Step(1, unit), calendar)
        return "", LAST_YEAR if one.said == "last year" else one.span(calendar).label
    step = step or (Step(1, one.to_date) if one.to_date else None)
    return one.span(calendar).label, FORECAST if forecast else stepped(one, step, calendar) if step else ""


def _is_measured_against(words: Words, one: Mention, calendar: Calendar) -> bool:
    """Whether it is the object of a word of comparison, as in "ahead of last year", and so no period to ask about."""
    before, span = words.whole[: one.start], one.span(calendar)
    lead = re.search(
        rf"(?i)\b(?:(ahead of)|short of|((?:up|down) on)|{_BEATS}|(?:lagg|trail|beat)ing)(?: the)?\s*$", before
    )
    if not lead or one.said.startswith("this") or (one.to_date and span.last_day == calendar.end):
        return False
    asks_why = r"(?i)\b(?:what|whats|which|who|reasons?|story|drivers?|factors?|causes?)\b[^,.?;]*behind(?: the)?\s*$"
    if re.search(asks_why, before) or (lead[2] and span.unit == "day"):
        return False
    needs_no_object = re.match(r"(?i)behind|under|lag|trail|outperform", lead[0])
    is_of_now = re.search(r"(?i)\b(?:is|are|has|have|does|do)\b", before)
    may_say_when = needs_no_object and not is_of_now and (one.said or span.unit in ("day", "range"))
    if may_say_when or (lead[1] and one.recurs):
        raise NoReading(f"{span.label} may be the period, or what it is set against. Name both, with “against”.")
    return True


def _without_a_period(step: Step, calendar: Calendar) -> tuple[str, str]:
    if (step.count, step.unit) in ((1, "year"), (1, None)):
        return "", LAST_YEAR if step.unit else PREVIOUS
    if calendar.picked:
        return "", stepped(Mention.of(calendar.picked), step, calendar)
    if step.whole and step.count > 1:
        raise BadInput("The question names a baseline, but no period. Name one.")
    is_of_its_unit = step.count == 1 and (step.compares or step.whole)
    unit = "day" if step.weekday is not None else step.unit if is_of_its_unit else None
    latest = calendar.whole(unit or calendar.usual_unit)
    return latest.label, stepped(Mention.of(latest), step, calendar)


def _as_a_step(period: Mention, other: Mention, calendar: Calendar) -> Step | None:
    """In "this month against last month" and "Friday against last week", last is counted from the period."""
    now = period.span(calendar)
    if not other.said.startswith("last"):
        then = other.span(calendar)
        if other.same and then.unit in MONTHS_IN:
            months = 12 * (now.first_day.year - then.first_day.year) + now.first_day.month - then.first_day.month
            return Step(months // MONTHS_IN[then.unit], then.unit, by_date=now.unit == "range")
        if other.same and then.unit == "week":
            return Step((now.start - then.start) // WEEK, "week")
        years = now.last_day.year - then.first_day.year
        is_a_part = then.unit == "year" and now.unit != "year"  # as in "Q1 2025 against 2024"
        return Step(years, "year") if is_a_part and years > 0 else None
    unit = cast(Unit, other.said.split()[1])
    is_shorter = now.length < around(now.first_day, unit).length and now.unit != unit
    if unit == "year" or is_shorter or period.to_date or period.said or other.span(calendar) == now:
        return Step(1, unit)
    return None


def _without_glosses(words: Words, found: list[Mention], calendar: Calendar) -> list[Mention]:
    """In "last week (3-9 May)", the brackets say which days are meant."""
    kept: list[Mention] = []
    for one in found:
        is_a_gloss = kept and re.fullmatch(r"\s*\(\s*", words.whole[kept[-1].end : one.start])
        if is_a_gloss and one.span(calendar).unit != "year":
            named = kept.pop()
            year = one.year or (None if named.said else named.year)
            one = replace(one, start=named.start, year=year)
        kept.append(one)
    return kept


def _with_years(words: Words, found: list[Mention], calendar: Calendar) -> list[Mention]:
    """ "March last year", "Q1 revenue in 2024" and "YTD 2026" are one period each."""

    def year_of(one: Mention) -> int | None:
        if one.said.endswith("year"):
            return calendar.end.year - one.said.startswith("last")
        return one.year if words.whole[one.start : one.end].isdigit() else None

    if len(found) == 3 and not found[2].year and all(map(year_of, found[:2])):  # "2025 against 2024, in March"
        return [replace(found[2], year=year_of(one), start=one.start, end=one.end) for one in found[:2]]
    kept: list[Mention] = []
    for one in found:
        last, year = kept[-1] if kept else None, year_of(one)
        between = words.whole[last.end : one.start] if last else ""
        if last and year and not re.search(rf"(?i)\b(?:{_AGAINST}|to|with|between|and)(?!\w)", between):
            if not last.year:
                kept[-1] = replace(last, end=one.end, year=year)
                continue
            if last.to_date == "year" and year == last.year:
                kept[-1] = replace(last, end=one.end)
                continue
        kept.append(one)
    return kept


def _with_ranges(words: Words, found: list[Mention], calendar: Calendar) -> list[Mention]:
    """The two ends of a range, as one. "From W12 to W13" is no range, but a baseline and a period."""
    kept: list[Mention] = []
    for one in found:
        first = kept[-1] if kept else None
        joint = first and re.fullmatch(
            r"(?i)\s*(to|until|through|thru|and|&|-|–|—|\.\.)\s*", words.whole[first.end : one.start]
        )
        if not (first and joint):
            kept.append(one)
            continue
        is_led = words.follows("from|between", first.start)
        are_days = first.span(calendar).unit == one.span(calendar).unit == "day"
        may_compare = joint[1].lower() in ("to", "and") and is_led
        if may_compare and (not are_days and (len(found) == 2 or first.span(calendar).unit == "range")):
            kept.append(one)
            continue
        is_a_state = re.search(r"(?i)\b(?:was|were|is|are|happened)\b", words.whole[: first.start])
        if may_compare and len(found) == 2 and words.follows("from", first.start) and not is_a_state:
            ends = [end.span(calendar).label for end in (first, one)]
            raise NoReading(
                f"That may be the days {ends[0]}..{ends[1]}, or {ends[1]} against {ends[0]}. Write one of those."
            )
        words.blank(first.end, one.start)
        kept[-1] = ranging(first, one)
        whole = kept[-1].span(calendar)
        is_gapped = whole.length > first.span(calendar).length + one.span(calendar).length + DAY * bool(whole.months)
        if joint[1].lower() in ("and", "&") and not is_led and is_gapped:
            raise BadInput("Those two periods do not touch. Ask about one, or about one against the other.")
    return kept


def _in_order(words: Words, found: list[Mention], calendar: Calendar) -> list[Mention]:
    """The period first, and then the baseline."""
    if len(found) != 2:
        return found
    first, second = found
    between = words.whole[first.end : second.start]
    if re.search(rf"(?i)\b(?:{VERSUS}|{_BEATS})(?!\w)", between):
        return found
    is_led = words.follows(rf"(?:{VERSUS}|from|between)(?: the)?", first.start)
    if is_led or _is_measured_against(words, first, calendar):
        return [second, first]
    if words.take_before("since(?: the)?", second.start) or words.follows("compare", first.start):
        return found
    if words.follows(rf"{_AGAINST}|(?:to|with)(?: the)?", second.start):
        return found
    labels = [one.span(calendar).label for one in found]
    raise BadInput(f"The question names {labels[0]} and {labels[1]}. Write which is set against which.")


def _placed(period: Mention, baseline: Mention, calendar: Calendar) -> tuple[Span, Span]:
    """One that names no year takes the year that brings it near the other."""

    def near(one: Mention, other: Span, fits: Callable[[Span], bool]) -> Span | None:
        spans = (one.placed(other.first_day.year + years) for years in (-1, 0, 1))
        held = [
            s for s in spans if s and s != other and calendar.first <= s.last_day and s.first_day <= calendar.latest
        ]
        return min(filter(fits, held), key=lambda span: abs(span.start - other.start) // (4 * WEEK), default=None)

    now, then = period.span(calendar), baseline.span(calendar)
    if not period.year and baseline.year and period.placed(baseline.year) != then:
        in_that_year = period.placed(baseline.year)
        is_later = in_that_year and in_that_year.start > then.start
        return (in_that_year if is_later else near(period, then, lambda _: True)) or now, then
    if not baseline.year:
        same_year = baseline.placed(now.first_day.year)
        if same_year and same_year.start < now.start:
            return now, same_year
        return now, near(baseline, now, lambda span: span.first_day.year <= now.last_day.year) or then
    return now, then
