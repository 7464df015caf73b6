"""Counts and totals: what a desk offers to have counted, what is asked, and the arithmetic."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import Any

from pydantic import BaseModel, ConfigDict

from core.evidence.figures import show_money, show_number
from core.evidence.records import Body, Record
from core.evidence.wording import counted, listed

PERIODS = ("month", "quarter", "year")
UNSTATED = "not stated"
Values = str | Sequence[str] | None  # None is not known; an empty sequence is known to be none


class Count(BaseModel):
    """A question as its controls. An item must fit every facet under `where`, by any one of its values."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    of: str | None = None
    total: str | None = None
    where: dict[str, list[str]] = {}
    since: date | None = None
    until: date | None = None
    dated: str | None = None  # which of its dates the period is about; the first unless said
    by: str | None = None  # a facet, or one of PERIODS
    words: str = ""


@dataclass(frozen=True)
class Item:
    """One thing to count, such as an invoice, with every record that tells of it."""

    records: Sequence[Record[Any]]
    facets: Mapping[str, Values]
    days: Mapping[str, date | None]
    amounts: Mapping[str, Sequence[tuple[Decimal | int | None, str | None]]] = field(default_factory=dict)
    aside: str = ""  # what it is, where that keeps it out of a count: "void"
    unless_by: Sequence[str] = ()  # the facets by which it can be asked for all the same

    def values(self, facet: str) -> Sequence[str]:
        held = self.facets[facet] or ()
        return [held] if isinstance(held, str) else held


@dataclass(frozen=True)
class Facet:
    name: str
    # The values that it always offers, each with what else people call it. Others are found in the records.
    values: Mapping[str, Sequence[str]] = field(default_factory=dict)
    called: Sequence[str] = ()
    is_name: bool = False  # its first words will do: "Acme" for "Acme Metals Ltd"
    is_noun: bool = False  # its values name the thing itself: "How many reels?"
    several: bool = False  # one item may have several of its values
    # For a state that is reached on a day of its own: that date's name, or None where the day is not kept.
    reached: Mapping[str, str | None] = field(default_factory=dict)


@dataclass(frozen=True)
class Amount:
    name: str
    called: Sequence[str] = ()
    is_money: bool = True
    comes_later: bool = False  # than the item's first date, so a period may be about either


@dataclass(frozen=True)
class Countable:
    name: str  # in the plural
    noun: str
    kinds: Sequence[type[Body]]
    items: Callable[..., Iterable[Item]]  # is given the records of each of those kinds
    about: str  # exactly what is counted
    facets: Sequence[Facet]
    dates: Sequence[str]
    amounts: Sequence[Amount] = ()  # "how much" is the first, if that is money
    called: Sequence[str] = ()
    owners: Sequence[str] = ()  # what a total may be asked of, though a count of them is another: "companies"
    verbs: Sequence[str] = ()  # what is true of each on its first date, and so narrows nothing: "published"

    def choices(self, items: Sequence[Item]) -> dict[str, list[str]]:
        """Each facet's values, in one spelling each."""
        found = {}
        for facet in self.facets:
            held = sorted({value for item in items for value in item.values(facet.name)}, key=lambda v: (v.lower(), v))
            found[facet.name] = list(_spellings([*facet.values, *held]).values())
        return found

    def counted(self, number: int) -> str:
        return counted(number, self.noun, self.name)


@dataclass(frozen=True)
class Tallied:
    items: list[Item]
    left_out: Counter[str]  # those that might have fitted, by the reason


def tally(countable: Countable, items: Iterable[Item], count: Count) -> Tallied:
    wanted = {facet: {value.casefold() for value in values} for facet, values in count.where.items()}
    dated, found = count.dated or countable.dates[0], Tallied([], Counter())
    words = [re.compile(rf"(?i)(?<!\w){re.escape(word)}(?:e?s)?(?!\w)") for word in count.words.split()]
    for item in items:
        lacks = [facet for facet in wanted if item.facets[facet] is None]
        if any(wanted[f].isdisjoint(map(str.casefold, item.values(f))) for f in wanted if f not in lacks):
            continue
        if day := item.days[dated]:
            if not (count.since or date.min) <= day <= (count.until or date.max):
                continue
        elif count.since or count.until:
            lacks.append(dated)
        if words and not all(any(word.search(_text(record.body)) for record in item.records) for word in words):
            continue
        if item.aside and {*wanted, count.by}.isdisjoint(item.unless_by):
            found.left_out[item.aside] += 1
        elif lacks:
            found.left_out[f"with no {lacks[0]} on record"] += 1
        else:
            found.items.append(item)
    return found


def sums(items: Iterable[Item], amount: str) -> dict[str | None, Decimal]:
    """By currency, since two are never added."""
    found: dict[str | None, Decimal] = defaultdict(Decimal)
    for item in items:
        for value, currency in item.amounts[amount]:
            if value is not None:
                found[currency and currency.upper()] += value
    return dict(sorted(found.items(), key=lambda pair: pair[0] or "~"))


def show_sums(totals: Mapping[str | None, Decimal], amount: Amount) -> str:
    if not amount.is_money:
        return listed([show_number(value) for value in totals.values()])
    return listed(
        [show_money(value, code) + ("" if code else " in no stated currency") for code, value in totals.items()]
    )


def groups(items: Sequence[Item], by: str, dated: str) -> dict[str, list[Item]]:
    """Periods in order, and else the largest first. An item with two values is in both groups."""
    found: dict[str, list[Item]] = defaultdict(list)
    if by in PERIODS:
        for item in items:
            found[_period(day, by) if (day := item.days[dated]) else UNSTATED].append(item)
        return dict(sorted(found.items()))
    spelled = _spellings(value for item in items for value in item.values(by))
    for item in items:
        for name in {spelled[value.casefold()] for value in item.values(by)} or [
            "none" if item.facets[by] is not None else UNSTATED
        ]:
            found[name].append(item)
    return dict(sorted(found.items(), key=lambda pair: (-len(pair[1]), pair[0])))


def conditions(countable: Countable, count: Count) -> list[str]:
    said = [f"{facet} {listed(values, 'or')}" for facet, values in count.where.items()]
    period = [f"{word} {day}" for word, day in (("from", count.since), ("up to", count.until)) if day]
    if period:
        said.append(" ".join([count.dated or countable.dates[0], *period]))
    return [*said, f"the words “{count.words}”"] if count.words else said


def _text(body: Body) -> str:
    return f"{body.account()} {body.passages()}"


def _period(day: date, by: str) -> str:
    return {"month": f"{day:%Y-%m}", "quarter": f"{day.year} Q{(day.month + 2) // 3}", "year": f"{day.year}"}[by]


def _spellings(values: Iterable[str]) -> dict[str, str]:
    first: dict[str, str] = {}
    for value in values:
        first.setdefault(value.casefold(), value)
    return first
