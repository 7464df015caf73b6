"""A typed question, read by rules. What they cannot place is listed, for a model or for the analyst."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta

from core.desks.metric.case import FORECAST, LAST_YEAR, PREVIOUS, WEEKDAYS, Premise
from core.desks.metric.expressions import Condition
from core.desks.metric.periods import DAY, Span, Unit, around, read_period
from core.errors import BadInput
from core.evidence.clock import today
from core.evidence.dates import MONTHS, find_dates
from core.evidence.figures import find_figures

MAX_QUESTION = 1000
_FALL = (
    r"drop\w*|f[ae]ll\w*|down|declin\w+|decreas\w+|dip\w*|slump\w*|low(?:er)?|sh?[rua]+nk|lost|lose|tank\w*|"
    r"plung\w+|plummet\w*|short|miss\w*|below|under|behind|crash\w*|collaps\w+|slid\w*|weak\w*|bad|poor|soft"
)
_RISE = (
    r"r[io]sen?|rising|up|increas\w+|jump\w*|spik\w+|gr[eo]w\w*|surg\w+|high(?:er)?|climb\w*|"
    r"soar\w*|beat|above|ahead|gain\w*|strong\w*"
)
_AGAINST = r"\b(?:vs\.?|versus|against|compared? (?:to|with)|relative to|than|from|on|over)\s+(?:in\s+)?(?:the\s+)?$"
_FILLER = frozenset(
    re.findall(
        r"\w+",
        """why did does do is was were are has have had the a an in on at of for to by so much what happened happen
        whats
        happening with our my we us it its this that there go went gone going change changed move moved explain me tell
        show please can could you cause caused causing reason behind drove driving vs versus against compared compare
        than from and or about around roughly nearly almost over during how come s suddenly sharply such big relative
        same period previous prior before only just been be all total overall week month day quarter year sales revenue
        number between look looks seem seems i see any idea off general particular terms""",
    )
)
_UNITS = "day|week|month|quarter|year"
# In "1 to 15 June 2026" both days are of that month.
_DAY_RANGE = re.compile(
    rf"(?i)(?<![\w-])(\d\d?)(?:st|nd|rd|th)? ?(?:-|–|to|and) ?(\d\d?)(?:st|nd|rd|th)? "
    rf"((?:{'|'.join(month[:3] for month in MONTHS)})[a-z]*(?: \d{{4}})?)"
)
Values = Mapping[str, Sequence[str]]  # by dimension


@dataclass(frozen=True)
class Vocabulary:
    """What a question about this table can name."""

    values: Values
    names: Sequence[str]  # others that may stand in it, such as the metric's
    latest: date  # of the table's last row
    week_starts: int


@dataclass
class Reading:
    period: str = ""
    baseline: str = ""
    where: list[str] = field(default_factory=list)
    by: list[str] = field(default_factory=list)
    premise: Premise = field(default_factory=Premise)
    unread: list[str] = field(default_factory=list)


class _Words:
    """The question, from which each reader blanks out what it understood."""

    def __init__(self, text: str) -> None:
        self.text = text

    def take(self, pattern: str, flags: int = re.IGNORECASE) -> list[re.Match[str]]:
        found = list(re.finditer(rf"(?<!\w)(?:{pattern})(?!\w)", self.text, flags))
        for match in found:
            self.blank(*match.span())
        return found

    def blank(self, start: int, end: int) -> None:
        self.text = self.text[:start] + " " * (end - start) + self.text[end:]


def spelled(name: str) -> str:
    """A pattern for a name, with any spacing between its words."""
    return r"[\W_]*".join(map(re.escape, re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)))) or "(?!)"


def read_question(text: str, known: Vocabulary) -> Reading:
    if len(text) > MAX_QUESTION:
        raise BadInput(f"A question is limited to {MAX_QUESTION:,} characters.")
    text = _DAY_RANGE.sub(r"\1 \3 to \2 \3", text)
    words, reading = _Words(text), Reading()
    reading.baseline = _named_baseline(words)
    _periods(words, text, reading, known.latest, known.week_starts)
    reading.by = [
        name for name in known.values if words.take(rf"(?:by|per|across|(?:in )?which|each) {spelled(name)}s?")
    ]
    reading.where = _segments(words, text, known.values)
    for name in sorted([*known.names, *known.values], key=len, reverse=True):
        words.take(f"{spelled(name)}s?")
    reading.premise = _premise(words)
    reading.unread = [word for word in re.findall(r"[^\W_]+", words.text) if word.casefold() not in _FILLER]
    return reading


def _named_baseline(words: _Words) -> str:
    against = r"(?:vs\.?|versus|against|compared? (?:to|with)|than|on|from|over)(?: in)?(?: the)?"
    if words.take(
        r"yoy|year[- ](?:on|over)[- ]year|(?:the )?same \w+ (?:of )?(?:last|a|the previous) year(?: ago| "
        rf"earlier)?|{against} (?:last|previous|prior|a) year(?: ago| earlier)?"
    ):
        return LAST_YEAR
    if words.take(r"(?:the )?(?:forecast|budget|target|expectations?)s?") or words.take(
        rf"(?:{against}|below|under|behind|above|miss\w*) plan"
    ):
        return FORECAST
    before = (
        rf"wow|mom|qoq|(?:{_UNITS})[- ](?:on|over)[- ](?:{_UNITS})|{against} (?:(?:previous|prior) "
        rf"(?:{_UNITS}|period)|(?:{_UNITS}) before)"
    )
    return PREVIOUS if words.take(before) else ""


def _periods(words: _Words, text: str, reading: Reading, latest: date, week_starts: int) -> None:
    found = sorted(_spans(words, latest, week_starts), key=lambda item: item[0])
    if len(found) > 1 and re.fullmatch(r"\s*(?:to|until|through|and|-|–|\.\.)\s*", text[found[0][1] : found[1][0]]):
        (start, _, first), (_, end, last) = found[:2]
        if first.unit == "day" or not re.search(r"\b(?:from|between)\s+$", text[:start], re.IGNORECASE):
            found[:2] = [(start, end, Span(first.start, last.end))]
        else:  # "from W12 to W13" names a baseline and a period
            found[:2] = found[1], found[0]
    elif (
        len(found) > 1
        and re.search(_AGAINST, text[: found[0][0]], re.IGNORECASE)
        and found[0][2].start < found[1][2].start
    ):
        found.reverse()
    if len(found) > 2:
        raise BadInput(f"The question names {len(found)} periods. Ask about one, against one baseline.")
    if len(found) == 1 and re.search(r"(?i)\b(?:vs\.?|versus|against|compared? (?:to|with))\s*$", text[: found[0][0]]):
        reading.baseline = found[0][2].label
    elif found:
        reading.period = found[0][2].label
    if len(found) == 2:
        reading.baseline = found[1][2].label if found[1][2] != found[0][2] else PREVIOUS


def _spans(words: _Words, latest: date, week_starts: int) -> list[tuple[int, int, Span]]:
    def read(template: str, year: str | None) -> Span:
        """With no year, the latest such period that the table has begun."""
        for guess in [int(year)] if year else range(latest.year + 1, latest.year - 7, -1):
            try:
                span = read_period(template.format(guess), week_starts)
            except BadInput:
                continue
            if year or span.first_day <= latest:
                return span
        raise BadInput(f"The question names a period that does not exist: {template.format(year or latest.year)}.")

    year = r"(?:,? (?:of |in )?((?:19|20)\d\d))?"
    found = [(*m.span(), read_period(m[0], week_starts)) for m in words.take(r"\d{4}-(?:W\d\d?|Q[1-4])")]
    found += [(*m.span(), read(f"{{}}-W{m[1]}", m[2])) for m in words.take(rf"(?:c?w|wk|week) ?#?(\d\d?){year}")]
    found += [(*m.span(), read(f"{{}}-Q{m[1]}", m[2])) for m in words.take(rf"q([1-4]){year}")]
    for mention in find_dates(words.text):
        if mention.either_order and mention.month != mention.day:
            raise BadInput(f"{words.text[mention.start : mention.end]} reads both ways. Write it like 2026-03-04.")
        span = read(f"{{}}-{mention.month:02}" + (f"-{mention.day:02}" if mention.day else ""), str(mention.year or ""))
        if span.unit == "day" and re.search(
            r"(?i)week (?:of|starting|beginning|ending|commencing) (?:the )?$", words.text[: mention.start]
        ):
            span = around(span.first_day, "week", week_starts)
        found.append((mention.start, mention.end, span))
        words.blank(mention.start, mention.end)
    words.take(r"(?<=week )(?:starting|beginning|ending|commencing)")
    for number, name in enumerate(MONTHS, 1):
        led = "|".join(f"(?<={word} )" for word in ("in", "for", "vs", "to", "with", "from", "during", "against"))
        whole = "(?!)" if name in ("May", "March") else name  # alone, those two are verbs
        months = words.take(rf"{whole}|(?:{led}){name[:3]}(?:{name[3:]})?")
        found += [(*m.span(), read(f"{{}}-{number:02}", None)) for m in months]
    found += [
        (*m.span(), read("{}", m[1]))
        for m in words.take(r"(?:(?<=in )|(?<=for )|(?<=vs )|(?<=against ))((?:19|20)\d\d)")
    ]
    return found + _relative(words, latest, week_starts, dated=bool(found))


def _relative(words: _Words, latest: date, week_starts: int, dated: bool) -> list[tuple[int, int, Span]]:
    """From today, or from the day after the table's last where the table ends sooner."""
    now = min(today(), latest + timedelta(1))
    found = []
    for match in words.take(r"(?:last|past) (\d+) (day|week)s"):
        end = around(now, "day").start
        found.append(
            (
                *match.span(),
                Span(end - max(1, min(int(match[1]), 3660)) * DAY * (7 if match[2].lower() == "week" else 1), end),
            )
        )
    for match in words.take(rf"(this|current|last|past|latest) ({_UNITS})|(today|yesterday)"):
        unit: Unit = (match[2] or "day").lower()  # type: ignore[assignment]
        back = (match[1] or match[3]).lower() in ("last", "past", "yesterday")
        found.append(
            (
                *match.span(),
                around(now, unit, week_starts).back(1) if back else around(min(now, latest), unit, week_starts),
            )
        )
    for number, name in enumerate(WEEKDAYS):
        day = latest - timedelta((latest.weekday() - number) % 7)
        found += [(*m.span(), around(day, "day")) for m in words.take(f"(?:last )?{name}") if not dated]
    return found


def _segments(words: _Words, text: str, values: Values) -> list[str]:
    lowered = text.casefold()
    present = [
        (name, value)
        for name, known in values.items()
        for value in known
        if value.casefold() in lowered or not value.isalnum()
    ]
    chosen: dict[tuple[str, str], list[str]] = {}
    for named in (True, False):  # `store 7` first, then values that say by themselves what they are
        for name, value in sorted(present, key=lambda pair: -len(pair[1])):
            plain = (
                not re.search(r"[^\W\d]", value)
                or (value.casefold() in _FILLER and not value.isupper())
                or len(value) < 2
                or re.fullmatch(f"(?i){_FALL}|{_RISE}|new|other|yes|no|true|false", value)
            )
            column = (
                spelled(re.sub(r"(?i)[ _]?(?:id|no|code|name)$", "", name) or name) + r"(?:[ _]?(?:id|no|code|name))?"
            )
            bare = (
                spelled(value)
                if named or (len(value) > 2 and value.casefold() not in _FILLER)
                else f"(?-i:{re.escape(value)})"
            )
            pattern = rf"{column}s?\s*[=:#]?\s*{bare}|{bare}\s+{column}s?" if named else rf"{bare}(?:e?s|ern)?"
            for match in words.take(pattern) if named or not plain else ():
                if not named and (also := [n for n, v in present if v.casefold() == value.casefold() and n != name]):
                    raise BadInput(f"{value} is a value of both {name} and {also[0]}. Write {name}={value}.")
                without = re.search(
                    r"(?i)\b(?:excluding|except|without|outside|not in|apart from)(?: of| for)?(?: the)? $",
                    text[: match.start()],
                )
                if without:
                    words.blank(*without.span())
                chosen.setdefault((name, "!=" if without else "="), []).append(value)
    return [Condition(name, operator, tuple(dict.fromkeys(found))).text for (name, operator), found in chosen.items()]


def _premise(words: _Words) -> Premise:
    text = words.text
    figures = [f for f in find_figures(text) if not f.spelled or f.unit == "percent"]
    # "Fell to 80K" states a level, and "by 80K" a change.
    sizes = [f for f in figures if not re.search(r"(?i)\b(?:to|from|at)\s+$", text[: f.start])]
    percent = next((f for f in sizes if f.unit == "percent"), None)
    amount = next(
        (f for f in sizes if f.unit == "plain" and (f.currency or re.search(r"(?i)\bby\s+$", text[: f.start]))), None
    )
    for figure in (f for f in figures if f in (percent, amount) or f not in sizes):
        words.blank(figure.start, figure.end)
    words.take(r"(?:what(?:'s| is)?) (?:behind|up)")
    falls, rises = words.take(_FALL), words.take(_RISE)
    negative = bool(percent and percent.value < 0)
    return Premise(
        direction="fall" if (falls or negative) and not rises else "rise" if rises and not falls else None,
        percent=float(abs(percent.value)) if percent else None,
        amount=float(abs(amount.value)) if amount else None,
    )
