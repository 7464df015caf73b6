"""Within one sentence, which label goes with which number."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import pairwise

from core.desks.pitch.figures.metrics import MARKETS, Kind, Label, Mark, find_labels
from core.desks.pitch.figures.reading import PERIOD
from core.evidence.dates import find_dates
from core.evidence.figures import Figure, find_figures

_DURATION = re.compile(r"\+?[ -]?(months?|mos?|mths?|years?|yrs?)\b(?![- ](?:over|on)\b)", re.IGNORECASE)
_SHARES = {"half": 50, "a third": 33, "one third": 33, "two thirds": 67, "a quarter": 25, "three quarters": 75}
_FRACTION = re.compile(rf"\b({'|'.join(_SHARES).replace(' ', '[ -]')})(?= of (?:\w+ )?(?:revenue|sales|MRR|ARR))", re.I)
_YEAR = re.compile(r"(?:19|20)\d\d")
_COUNTED_THING = re.compile(
    r"\+? (?!(?:in|of|per|a|and|at|to|on|for|with|as|by|from|is|this|last|today|now|left|net|gross|monthly"
    r"|annual\w*|each|total|up)\b)[a-z]",
    re.IGNORECASE,
)
_FILLER = re.compile(
    r"\b(?:an?|the|our|of|in|is|are|was|now|currently|current|total|net|gross|about|around|roughly|approx\w*|over"
    r"|worth|left|remaining|just|only|us|active)\b",
    re.IGNORECASE,
)
_JOINT = re.compile(r",|\b(?:and|with|but|while|against|plus|versus|vs|which|so)\b", re.IGNORECASE)
_LEADS_TO_VALUE = re.compile(
    r"(?:[:=]|\b(?:to|reach(?:ed|ing|es)?|hit|is|was|now|currently|at|(?:accounts?|accounting) for|makes? up"
    r"|represents?|brings? in|contributes?|generates?))"
    r"(?: about| around| over| roughly| nearly| almost| just)?\W*$"
)
_PURPOSE = re.compile(r"\b(?:for|to|on|at|from|into|will|by|per)\b", re.IGNORECASE)

# How well a label fits a number: the best, less something for each word between them. 0 is no fit.
_BEST_FIT = 10
_LABEL_FIRST = 0.5  # settles a tie, since `MRR $54K` is commoner than `$54K MRR`
_WEAK_FIT = 0.5  # a vague label's share of its fit


@dataclass(frozen=True)
class Number:
    figure: Figure
    kind: Kind
    start: int
    end: int
    earlier: Figure | None = None  # the X of "from X to Y" or of "Y, up from X"
    upper: Figure | None = None  # the other end of a range


@dataclass(frozen=True)
class Pair:
    mark: Mark
    number: Number


def find_numbers(text: str, marks: list[Mark]) -> list[Number]:
    dates = find_dates(text)
    numbers: list[Number] = []
    for figure in find_figures(text):
        written = text[figure.start : figure.end]
        in_date = any(date.start <= figure.start < date.end for date in dates)
        in_label = any(mark.start <= figure.start < mark.end for mark in marks)
        is_year = _YEAR.fullmatch(written) and not _counts_something(text, figure, marks)
        is_factor = re.match(r"[^=]{0,40}[x×*] [^=]*=|[^=]{0,25}=", text[figure.end :]) and re.search(" [x×*] ", text)
        if in_date or in_label or is_year or is_factor or (numbers and figure.start < numbers[-1].end):
            continue
        number = _number(text, figure)
        if numbers and re.fullmatch(r"[-–]", text[numbers[-1].end : number.start]):  # a range
            low = numbers.pop()
            kind = number.kind if low.kind == "count" else low.kind
            number = Number(low.figure, kind, low.start, number.end, upper=number.figure)
        numbers.append(number)
    for match in _FRACTION.finditer(text):
        percent = Decimal(_SHARES[match[1].lower().replace("-", " ")])
        share = Figure(percent, step=Decimal(10), unit="percent", start=match.start(), end=match.end())
        numbers = [n for n in numbers if not share.start <= n.start < share.end] + [_number(text, share)]
    return _with_earlier_values(text, sorted(numbers, key=lambda number: number.start))


def pair_up(text: str) -> tuple[list[Pair], list[Number]]:
    """The pairs, and all the sentence's numbers."""
    marks = find_labels(text)
    numbers = find_numbers(text, marks)
    pairs: list[Pair] = []
    kind: Kind
    for kind in ("months", "ratio", "count", "money", "percent"):
        free = [n for n in numbers if _suits(text, n, kind) and all(n is not pair.number for pair in pairs)]
        pairs += _best_pairs(text, _merged(text, [m for m in marks if m.label.kind == kind]), free)
    pairs += _unlabelled_prices(text, pairs, numbers)
    return sorted(pairs, key=lambda pair: pair.number.start), numbers


def _counts_something(text: str, figure: Figure, marks: list[Mark]) -> bool:
    return any(m.label.kind == "count" and m.start == figure.end + 1 for m in marks) and not re.search(
        r"\b(?:in|by|of|FY) ?$", text[: figure.start]
    )


def _number(text: str, figure: Figure) -> Number:
    start, end = figure.start, figure.end
    if figure.unit != "plain":
        return Number(figure, "percent" if figure.unit == "percent" else "ratio", start, end)
    if figure.currency:
        return Number(figure, "money", start, end)
    if duration := _DURATION.match(text, end):
        months = 12 if duration[1][0].lower() == "y" else 1
        figure = replace(figure, value=figure.value * months, step=figure.step * months)
        return Number(figure, "months", start, duration.end())
    if ratio := re.match(r" ?(?::|to) ?1\b(?![.,]\d)", text[end:]):
        return Number(figure, "ratio", start, end + ratio.end())
    return Number(figure, "count", start, end)


def _suits(text: str, number: Number, kind: Kind) -> bool:
    """A number with no unit may be money, months or a ratio, unless it counts some other thing."""
    if number.kind == kind or (kind, number.kind) == ("percent", "ratio"):
        return True
    if number.kind != "count" or (number.figure.spelled and number.figure.scale == 1) or kind == "percent":
        return False
    before_label = any(m.start == 0 and m.label.kind == kind for m in find_labels(text[number.end :].lstrip("+ ")))
    if _COUNTED_THING.match(text, number.end) and not before_label:
        return False
    if kind == "money":
        return number.figure.value >= 100 or number.figure.value == 0
    return number.figure.value < 100 and bool(re.search(r"(?:[:=|]|\b(?:of|is)) ?$", text[: number.start]))


def _with_earlier_values(text: str, numbers: list[Number]) -> list[Number]:
    """The starting value of a change is not a figure of today, so it is folded into the one that is."""
    kept: list[Number] = []
    for number in numbers:
        before = next((n for n in reversed(kept) if n.kind in (number.kind, "count") and not n.earlier), None)
        between = text[before.end : number.start] if before else ""
        is_compared = re.search(r"\b(?:(?:up|down) from|vs\.?|versus) \D{0,12}$", between)
        if before and before.kind == number.kind and is_compared:
            kept[kept.index(before)] = replace(before, earlier=number.figure)
        elif before and _is_change(text[: before.start], between) and _alike(before, number):
            kept.remove(before)
            kept.append(replace(number, earlier=before.figure))
        else:
            kept.append(number)
    return kept


def _is_change(lead: str, between: str) -> bool:
    if len(between) > 60 or ";" in between:
        return False
    says_from = re.search(r"\b(?:from|grew|went|rose|grown)(?: just| only| about)? ~?$", lead, re.IGNORECASE)
    return bool(re.search(r"(?:→|->) ?$", between) or (says_from and re.search(r"\bto(?: \w+)? ~?$", between)))


def _alike(before: Number, number: Number) -> bool:
    return before.kind == number.kind or before.figure.value == 0 or number.kind in ("months", "percent")


def _merged(text: str, marks: list[Mark]) -> list[Mark]:
    """`Total addressable market (TAM)` and `valuation (post-money)` are one label each."""
    merged: list[Mark] = []
    for mark in marks:
        if merged and re.fullmatch(r"[ (]*|,? i\.e\.,? ", text[merged[-1].end : mark.start]):
            last = merged.pop()
            label = last.label if mark.label.weak and not last.label.weak else mark.label
            mark = Mark(label, last.start, mark.end + 1 if text.startswith(")", mark.end) else mark.end)
        merged.append(mark)
    return merged


def _best_pairs(text: str, marks: list[Mark], numbers: list[Number]) -> list[Pair]:
    """Only neighbours can pair. Of all the ways to pair them, the one that reads most naturally wins."""
    listed = len(marks) == len(numbers) > 1 and marks[-1].end <= numbers[0].start
    if listed and all(re.fullmatch(r"[ ,/]*(?:and |& )?", text[a.end : b.start]) for a, b in pairwise(marks)):
        return [Pair(mark, number) for mark, number in zip(marks, numbers, strict=True)]
    tokens: list[Mark | Number] = [*marks, *numbers]
    tokens.sort(key=lambda token: token.start)
    best: list[tuple[float, list[Pair]]] = [(0, []), (0, [])]  # for each token, the best pairing of those up to it
    for left, right in pairwise(tokens):
        gap, choice = text[left.end : right.start], best[-1]
        if isinstance(left, Mark) and isinstance(right, Number):
            fit, pair = _fit_before(left.label, gap, right), Pair(left, right)
        elif isinstance(left, Number) and isinstance(right, Mark):
            fit, pair = _fit_after(right.label, gap), Pair(right, left)
        else:
            fit = 0
        if fit > 0:
            fit *= _WEAK_FIT if pair.mark.label.weak else 1
            choice = max(choice, (best[-2][0] + fit, [*best[-2][1], pair]), key=lambda option: option[0])
        best.append(choice)
    return best[-1][1]


def _fit_before(label: Label, gap: str, number: Number) -> float:
    """`MRR reached $54K`"""
    if gap.count("(") > gap.count(")") and re.search(r"\w", gap.partition("(")[0]):
        return 0
    gap = re.sub(r"\([^)]*\)", "", gap)
    if number.earlier:
        gap = re.sub(r"\bfrom\b.*\bto\b|\S+ ?(?:→|->)", "to", gap)
    leads = _LEADS_TO_VALUE.search(gap)
    joined = _JOINT.search(gap)
    if label.side == "after" or re.search(r"[;•·]|\w.*\|", gap) or (joined and not leads):
        return 0
    if label.name == "raise" and re.search(r"\b(?:at|to|on)\b", gap) and not re.fullmatch(r" up to \W*", gap):
        return 0
    words = len(re.findall(r"[^\W\d_]{2,}", _FILLER.sub("", PERIOD.sub("", gap))))
    most_words = 3
    if leads:  # a market or a largest customer is often described at length before its number
        most_words = 14 if label.name in (*MARKETS, "top_customer") else 7
    if words > most_words:
        return 0
    return _BEST_FIT + _LABEL_FIRST - min(words, 5) - (3 if joined else 0)


def _fit_after(label: Label, gap: str) -> float:
    """`$54K in MRR`"""
    gap = PERIOD.sub("", re.sub(r"\([^)]*\)", "", gap))
    if label.name == "top_customer" and re.fullmatch(r" of [\w ]{0,30}(?:from|is) (?:our |a |the |just )?", gap):
        return _BEST_FIT
    if label.name == "raise":
        gap = re.sub(r"\b(?:for|on|via)\b", "", gap)
    if label.side == "before" or re.search(r"[;:|•·/]", gap) or _JOINT.search(gap) or _PURPOSE.search(gap):
        return 0
    words = len(re.findall(r"\w[\w-]*", _FILLER.sub("", gap)))
    most_words = 4 if label.name in MARKETS else 2
    if words > most_words:
        return 0
    return _BEST_FIT - 1.5 * words - (1 if "(" in gap else 0)


def _unlabelled_prices(text: str, pairs: list[Pair], numbers: list[Number]) -> Iterator[Pair]:
    """`120 customers at $450 a month`, `$49 per clinic per month`"""
    for number in numbers:
        if number.kind != "money" or any(pair.number is number for pair in pairs):
            continue
        lead, tail = text[: number.start], text[number.end : number.end + 40]
        each = re.match(r" ?(?:per |/ ?|a )(?!month|year|mo\b|yr\b)[a-z]+ ?(?:per |/ ?|a )(?:month|mo|year|yr)\b", tail)
        counted = re.search(r"\d[\w ,]{1,40} (?:at|@|[x×])(?: an average of| about)? ~?$", lead)
        if each or (counted and PERIOD.match(tail.lstrip()) and any(p.mark.label.name == "customers" for p in pairs)):
            yield Pair(Mark(Label("price", "money", ""), number.start, number.start), number)
