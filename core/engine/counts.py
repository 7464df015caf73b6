"""Counts and totals over all of the ledger's records. Neither recall nor a model has any part in the figure."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any

from pydantic import BaseModel

from core.engine.callers import Caller, stored
from core.engine.contract import load_desk
from core.errors import BadInput, ModelUnavailable
from core.evidence import clock
from core.evidence.counts import PERIODS, Count, Countable, Item, conditions, groups, show_sums, sums, tally
from core.evidence.figures import plain
from core.evidence.findings import Finding, Source, recorded, working
from core.evidence.report import Basis, ModelUse
from core.evidence.wording import capital, joined, listed, shorten, some
from core.intake.count_questions import Understood, understand
from core.llm.model import Question, Spent

COUNT, COUNTED = "The count", "The records counted"
_LISTED, _GROUPS, _IN_BRIEF, _NAMED, _SHORT = 20, 60, 6, 40, 220
_INSTRUCTIONS = """Fill in a form that counts or totals a team's records, to fit this question: {question}
Today is {today}. Each source describes one thing that can be counted. Use only its names and values. Dates are \
YYYY-MM-DD, and both ends count. Use null for what is not asked. Count nothing yourself."""


@dataclass(frozen=True)
class Offer:
    """A countable, with what one workspace holds of it."""

    caller: Caller
    countable: Countable

    @cached_property
    def items(self) -> list[Item]:
        return list(self.countable.items(*(stored(self.caller, kind) for kind in self.countable.kinds)))

    @cached_property
    def choices(self) -> dict[str, list[str]]:
        return self.countable.choices(self.items)


@dataclass(frozen=True)
class Counted:
    heading: str
    summary: str
    findings: list[Finding]
    details: dict[str, Any]


class _Condition(BaseModel):
    facet: str
    values: list[str]


class Controls(BaseModel):
    of: str | None
    total: str | None
    where: list[_Condition]
    since: str | None
    until: str | None
    dated: str | None
    by: str | None


def offers(caller: Caller) -> dict[str, Offer]:
    """What can be counted at the desks that the caller may see."""
    desks = caller.require_any("viewer")
    return {one.name: Offer(caller, one) for desk in desks for one in load_desk(desk).countables}


def read(question: str, offered: Mapping[str, Offer]) -> Understood:
    return understand(question, [(offer.countable, offer.choices) for offer in offered.values()], clock.today())


def checked(count: Count, offered: Mapping[str, Offer]) -> Count:
    """With each name as the records spell it. A misspelt vendor must not count as none."""
    offer = offered[_among(count.of or "", list(offered), "to count")]
    countable = offer.countable
    if count.since and count.until and count.since > count.until:
        raise BadInput(f"The period ends on {count.until}, before it starts.")
    where: dict[str, list[str]] = {}
    for name, values in count.where.items():
        facet = _among(name, list(offer.choices), f"to choose {countable.name} by")
        where.setdefault(facet, []).extend(_among(value, offer.choices[facet], f"as {facet}") for value in values)
    return Count(
        of=countable.name,
        total=count.total and _among(count.total, [amount.name for amount in countable.amounts], "to add up"),
        where={facet: list(dict.fromkeys(values)) for facet, values in where.items() if values},
        since=count.since,
        until=count.until,
        dated=count.dated and _among(count.dated, countable.dates, "to date them by"),
        by=count.by and _among(count.by, [*offer.choices, *PERIODS], "to split by"),
        words=" ".join(count.words.split()),
    )


def counted(offer: Offer, count: Count) -> Counted:
    countable, found = offer.countable, tally(offer.countable, offer.items, count)
    amount = next((amount for amount in countable.amounts if amount.name == count.total), None)

    def figure(items: Sequence[Item]) -> str:
        if not amount:
            return countable.counted(len(items))
        if not (total := show_sums(sums(items, amount.name), amount)):
            return (
                f"{countable.counted(len(items))}, with no figure for {amount.name}" if items else countable.counted(0)
            )
        return f"{total}{'' if amount.is_money else f' {amount.name}'} over {countable.counted(len(items))}"

    which = f" with {listed(said)}" if (said := conditions(countable, count)) else ""
    asked = f"{f'Total {amount.name} of' if amount else 'Count of'} all {countable.name}{which}."
    gaps = [f"{number:,} {why}" for why, number in found.left_out.items()]
    cautions = [f"Left out: {'; '.join(gaps)}."] if gaps else []
    if amount and (blank := sum(any(v is None for v, _ in item.amounts[amount.name]) for item in found.items)):
        cautions.append(f"The total leaves out {countable.counted(blank)} with no figure on record.")
    steps = [working(f"{asked} {countable.about} The ledger holds {len(offer.items):,}, and {len(found.items):,} fit.")]
    findings = [Finding("count", f"{figure(found.items)}. {countable.about}", Basis.COMPUTED, steps, COUNT)]
    findings += [Finding("left_out", text, Basis.COMPUTED, steps, COUNT, "caution") for text in cautions]
    split = groups(found.items, count.by, count.dated or countable.dates[0]) if count.by else {}
    if amount and count.by not in PERIODS and len(sums(found.items, amount.name)) == 1:
        split = dict(sorted(split.items(), key=lambda group: -sum(sums(group[1], amount.name).values())))
    for name, items in list(split.items())[:_GROUPS]:
        findings.append(Finding("group", f"{capital(name)}: {figure(items)}.", Basis.COMPUTED, steps, COUNT))
    if len(split) > _GROUPS:
        rest = f"These are the first {_GROUPS} groups of {len(split):,}."
        findings.append(Finding("groups", rest, Basis.COMPUTED, steps, COUNT))
    latest = sorted(found.items, key=lambda item: item.days[countable.dates[0]] or date.min, reverse=True)
    for item in latest[:_LISTED]:
        text = shorten(item.records[0].body.account(), _SHORT)
        findings.append(Finding("record", text, Basis.RECORDED, list(map(recorded, item.records)), COUNTED))
    if len(latest) > _LISTED:
        rest = f"These are the latest {_LISTED} of {len(latest):,}. The JSON export names them all."
        findings.append(Finding("records", rest, Basis.COMPUTED, steps, COUNTED))

    def figures(items: Sequence[Item]) -> dict[str, Any]:
        totals = sums(items, amount.name) if amount else {}
        return {"number": len(items), "totals": {currency or "": plain(total) for currency, total in totals.items()}}

    details = figures(found.items) | {
        "groups": {name: figures(items) for name, items in split.items()},
        "left_out": dict(found.left_out),
        "records": [[record.body.kind, record.key] for item in latest for record in item.records],
    }
    leading = some([f"{name}, {figure(items)}" for name, items in split.items()], _IN_BRIEF, "; ")
    summary = joined(asked, leading and f"By {count.by}: {leading}.", *cautions)
    return Counted(figure(found.items), summary, findings, details)


def proposed(
    caller: Caller, question: str, offered: Mapping[str, Offer], spent: Spent
) -> tuple[Count | None, ModelUse]:
    """The controls as the model would set them. Nothing is counted until a person sends them."""
    if (model := caller.services.model) is None:
        return None, ModelUse()
    instructions = _INSTRUCTIONS.format(question=json.dumps(question), today=clock.today())
    try:
        reply = model.ask(Question(instructions, Controls, sources=[*map(_described, offered.values())]), spent)
    except ModelUnavailable as error:
        return None, ModelUse(state="unavailable", note=f"The model could not propose a count: {error}")
    where = {one.facet: one.values for one in reply.value.where}
    with suppress(BadInput, ValueError):  # it named something that is not on offer
        count = checked(Count.model_validate(reply.value.model_dump() | {"where": where}), offered)
        return count, ModelUse(state="on", name=reply.model, note="The model proposed this count. Check it first.")
    return None, ModelUse(state="on", name=reply.model)


def _described(offer: Offer) -> Source:
    one = offer.countable
    facets = {facet: values[:_NAMED] for facet, values in offer.choices.items()}
    said = {"of": one.name, "about": one.about, "total": [amount.name for amount in one.amounts], "where": facets}
    said |= {"dated": list(one.dates), "by": [*facets, *PERIODS]}
    return Source(Basis.COMPUTED, json.dumps(said, ensure_ascii=False), one.name)


def _among(given: str, choices: Sequence[str], what: str) -> str:
    for choice in choices:
        if given.casefold() in (choice.casefold(), choice.casefold().replace(" ", "_")):
            return choice
    raise BadInput(f"There is no “{given}” {what}. The choices are: {some(choices, _NAMED) or 'none'}.")
