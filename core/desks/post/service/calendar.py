"""The calendar that is kept: its entries, their faults, and each one's forecast beside its result."""

import secrets
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import BaseModel

from core.desks.post.records.calendar import Planned
from core.desks.post.records.jobs import Period
from core.desks.post.records.measures import Measure, in_unit
from core.desks.post.records.networks import network
from core.desks.post.records.posts import DESK, Post
from core.desks.post.rules.calendar import forecast, matches
from core.desks.post.rules.rulebook import checks_of, in_force
from core.desks.post.rules.week import Entry, Week, entry_faults
from core.desks.post.service.brand import profile
from core.desks.post.service.lessons import open_brand
from core.desks.post.service.rulebook import store_meanings
from core.engine.callers import Caller, stored
from core.engine.records import get_record
from core.errors import BadInput
from core.evidence.clock import today
from core.evidence.records import Draft
from core.intake.validation import validated
from core.ledger.changes import changing


class CalendarLine(BaseModel):
    key: str
    entry: Planned
    state: str  # posted, once a measured post is matched to it
    faults: list[str]
    post: str | None  # that post's key
    result: int | float | None  # in the measure of the forecast
    measure: Measure | None

    @property
    def outcome(self) -> str:
        """The forecast beside the result."""
        expected, measure = self.entry.expected, self.measure
        if not measure:
            return ""
        said = (
            [f"Forecast {measure}: {in_unit(measure, expected.low):,} to {in_unit(measure, expected.high):,}."]
            if expected
            else []
        )
        return " ".join([*said, *([] if self.result is None else [f"Result: {in_unit(measure, self.result):,}."])])


def calendar(caller: Caller, period: Period | None = None) -> list[CalendarLine]:
    """The entries that touch a period, or all, in the order of time. Each is held to the rules as they are now."""
    caller.require("viewer", DESK)
    history, brand = open_brand(caller)
    plans, rules = stored(caller, Planned), history.rules(DESK)
    became, lines = matches(plans, brand), []
    names = {plan.body.platform for plan in plans if plan.body.platform}
    checks = {name: checks_of(in_force(rules, name)) for name in names}
    usual = {name: brand.on(name).measure for name in names}
    for record in sorted(plans, key=lambda record: (record.body.day, str(record.body.time))):
        plan, post = record.body, became.get(record.key)
        if period and (plan.last < period.first or plan.day > period.last):
            continue
        measure = plan.expected.measure if plan.expected else usual.get(plan.platform or "")
        lines.append(CalendarLine(
            key=record.key, entry=plan, state="posted" if post else plan.state, post=post.key if post else None,
            faults=entry_faults(_entry(plan), checks[plan.platform or ""]) if plan.type == "post" else [],
            result=post.body.figure(measure) if post and measure else None, measure=measure,
        ))  # fmt: skip
    return lines


def save_entry(caller: Caller, fields: Mapping[str, Any], key: str | None = None) -> CalendarLine:
    """Add an entry with these fields of `Planned`, or change them in the entry `key`."""
    caller.require("analyst", DESK)
    before = get_record(caller, Planned.kind, key) if key else None
    if before and before.retracted:
        raise BadInput(f"The entry {key} was removed.")
    given = (dict(before.body) if before else {}) | dict(fields)
    plan = validated(Planned, given | {"platform": network(given["platform"]).name if given.get("platform") else None})
    if plan.post and "post" in fields:
        get_record(caller, Post.kind, plan.post)
    if not (key or plan.content.strip()):
        raise BadInput("The entry is empty. Give the post a title, a caption, a format or a topic.")
    if not key:  # the same entry is not added twice
        wanted = plan.model_dump(exclude={"expected"})
        if same := [line for line in calendar(caller) if line.entry.model_dump(exclude={"expected"}) == wanted]:
            return same[0]
    gone_out = (
        before and before.body.expected and any(one.key == key and one.state == "posted" for one in calendar(caller))
    )
    [key] = _save(caller, [(key, plan)], forecasts=not gone_out)
    return next(line for line in calendar(caller) if line.key == key)


def keep_week(caller: Caller, week: Week) -> list[str]:
    """Put a proposed week on the calendar, as ideas. A day that has a post on that network is left as it is."""
    caller.require("analyst", DESK)
    taken = {(record.body.day, record.body.platform) for record in stored(caller, Planned)}
    new = [entry.model_dump(exclude={"why"}) for entry in week.entries if (entry.day, entry.platform) not in taken]
    return _save(caller, [(None, validated(Planned, fields)) for fields in new], forecasts=True)


def remove_entry(caller: Caller, key: str) -> None:
    """Take an entry off the calendar."""
    caller.require("analyst", DESK)
    with changing(caller.required_workspace(), caller.actor) as changes:
        changes.set_retracted(Planned, key, True, "taken off the calendar")


def calendar_week(caller: Caller, period: Period | None = None) -> Week:
    """The planned posts, in the form that `as_ics` and `as_csv` write."""
    caller.require("viewer", DESK)
    brand, lines = profile(caller), calendar(caller, period)
    entries = [_entry(line.entry) for line in lines if line.entry.type == "post"]
    return Week(brand=caller.workspace, time_zone=brand.time_zone if brand else None, entries=entries)


def _save(caller: Caller, plans: Sequence[tuple[str | None, Planned]], forecasts: bool) -> list[str]:
    store_meanings(caller)
    brand, drafts = open_brand(caller)[1], []
    for key, plan in plans:
        if forecasts and plan.type == "post" and (plan.day >= today() or not plan.expected):
            plan = plan.model_copy(update={"expected": forecast(brand.on(plan.platform or ""), plan)})
        drafts.append(Draft(key or f"{plan.day}-{secrets.token_hex(3)}", plan, f"an entry by {caller.actor}"))
    with changing(caller.open_workspace(), caller.actor) as changes:
        changes.save(drafts, "planned")
    return [draft.key for draft in drafts]


def _entry(plan: Planned) -> Entry:
    return Entry.model_validate(plan.model_dump(include=set(Entry.model_fields)))
