"""What the desk has learned, the posts behind it, and the week that follows from it. All from the ledger."""

from collections.abc import Sequence
from datetime import date, timedelta

from pydantic import BaseModel

from core.desks.post.case import PostThresholds
from core.desks.post.records.checks import clock
from core.desks.post.records.jobs import Period
from core.desks.post.records.networks import network, networks, title_of
from core.desks.post.records.posts import DESK, YOUNG, Post
from core.desks.post.rules.choices import Chooser
from core.desks.post.rules.results import Brand, Results, middle
from core.desks.post.rules.rulebook import checks_of, in_force
from core.desks.post.rules.statements import statement
from core.desks.post.rules.week import Week, entry_faults, plan_week
from core.desks.post.service.history import brand_of, chooser_of
from core.engine.callers import Caller
from core.engine.configuration import thresholds
from core.errors import BadInput
from core.evidence.clock import today
from core.evidence.wording import counted
from core.evidence.work import Waiting
from core.intake.dates import YEARS
from core.memory.history import History

_WORTH_MEASURING_AGAIN = 45  # days


class EffectLine(BaseModel):
    factor: str
    level: str
    ratio: float
    low: float
    high: float
    posts: int
    supported: bool


class TrendPoint(BaseModel):
    day: date
    value: int | float
    format: str
    paid: bool


class Learned(BaseModel):
    platform: str
    measure: str
    posts: int
    provisional: int
    median: int | float | None
    lessons: list[str]  # the supported effects, in words
    effects: list[EffectLine]
    trend: list[TrendPoint]


class PostLine(BaseModel):
    key: str
    post: Post
    topic: str | None  # as the estimates take it
    provisional: bool
    maybe_paid: bool  # it looks promoted, and nobody has said
    posted: str  # on the brand's clock


def learned(caller: Caller, platform: str | None = None) -> Learned:
    """Every estimate on a network, or on the most used one, with its count and interval."""
    caller.require("viewer", DESK)
    history, brand = open_brand(caller)
    results, chooser = choosing(history, brand, platform or _usual(brand))
    effects = [
        EffectLine(
            factor=e.factor, level=results.spelled(e.level) if e.factor == "format" else e.level,
            ratio=round(e.size, 3), low=round(e.low, 3), high=round(e.high, 3), posts=e.posts,
            supported=e.supported and e not in chooser.set_aside,
        )
        for e in results.effects()
    ]  # fmt: skip
    return Learned(
        platform=results.platform,
        measure=results.measure,
        posts=len(results.settled),
        provisional=len(results.provisional),
        median=middle(results.settled),
        lessons=[f"{statement(results, effect)}." for effect in chooser.supported],
        effects=effects,
        trend=[
            TrendPoint(day=r.day, value=r.value, format=r.record.body.format or "", paid=r.paid)
            for r in results.settled
            if r.day
        ],
    )


def posts(caller: Caller) -> list[PostLine]:
    """Every post, latest first."""
    caller.require("viewer", DESK)
    _, brand = open_brand(caller)
    unsure = {key for results in brand.each_network() for key in results.maybe_paid}
    return [
        PostLine(
            key=r.key,
            post=r.body,
            topic=brand.topic_of(r.body),
            provisional=brand.is_provisional(r.body),
            maybe_paid=r.key in unsure,
            posted=_posted(brand, r.body),
        )
        for r in sorted([*brand.posts, *brand.replies], key=lambda r: r.body.happened_at() or date.min, reverse=True)
    ]


def _posted(brand: Brand, post: Post) -> str:
    day, minute = brand.when(post.published_at)
    return str(post.happened_at() or "") if minute is None else f"{day} {clock(minute)}"


def week(caller: Caller, *, start: date | None = None, platforms: Sequence[str] | None = None, posts: int = 3) -> Week:
    """Seven days from `start`, or from tomorrow, with so many posts on each network."""
    caller.require("viewer", DESK)
    if not 1 <= posts <= 7:
        raise BadInput("A week takes 1 to 7 posts on each network.")
    start = start or today() + timedelta(1)
    if start.year not in YEARS:
        raise BadInput(f"{start} is too far away. Check the year.")
    history, brand = open_brand(caller)
    profile = brand.profile.body if brand.profile else None
    names = dict.fromkeys(network(name).name for name in platforms or (profile and profile.networks) or [_usual(brand)])
    entries = [entry for name in names for entry in plan_week(*choosing(history, brand, name), start, posts)]
    entries.sort(key=lambda entry: (entry.day, entry.clock))
    return Week(brand=caller.workspace, time_zone=profile.time_zone if profile else None, entries=entries)


def week_faults(caller: Caller, week: Week) -> list[str]:
    """Where a calendar that a person has edited breaks a rule or a network's limit."""
    caller.require("viewer", DESK)
    rules = _history(caller).rules(DESK)
    return [
        fault for entry in week.entries for fault in entry_faults(entry, checks_of(in_force(rules, entry.platform)))
    ]


def usual_network(caller: Caller) -> str:
    """The most used, or else the first in the profile."""
    caller.require("viewer", DESK)
    return _usual(open_brand(caller)[1])


def waiting(caller: Caller) -> list[Waiting]:
    """Lines for Home on what waits for a person."""
    caller.require("viewer", DESK)
    brand = Brand(_history(caller).labelled(Post, YOUNG), None, _limits(caller))
    ages = [(post.body, (today() - day).days) for post in brand.posts if (day := post.body.happened_at())]
    due = [
        post
        for post, age in ages
        if brand.is_provisional(post) and brand.limits.settled_after_days <= age <= _WORTH_MEASURING_AGAIN
    ]
    where = ", ".join(sorted({title_of(post.platform) for post in due}))
    text = f"{counted(len(due), 'provisional post')} to measure again ({where})."
    return [Waiting(text, len(due), "Results")] if due else []


def _usual(brand: Brand) -> str:
    used = [*brand.platforms, *(brand.profile.body.networks if brand.profile else ()), *networks()]
    return next(name for name in used if name in networks())


def choosing(history: History, brand: Brand, platform: str, until: date | None = None) -> tuple[Results, Chooser]:
    results = brand.on(network(platform).name).within(Period(first=date(1970, 1, 1), last=until) if until else None)
    return results, chooser_of(history, results, checks_of(in_force(history.rules(DESK), results.platform)))


def open_brand(caller: Caller) -> tuple[History, Brand]:
    history = _history(caller)
    return history, brand_of(history, _limits(caller))


def _history(caller: Caller) -> History:
    return History(caller.existing_workspace(), caller.services.memory, caller.waits)


def _limits(caller: Caller) -> PostThresholds:
    return PostThresholds.model_validate(thresholds(caller, DESK).model_dump())
