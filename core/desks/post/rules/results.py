"""One network's measured posts, on one measure and one clock, and what they show."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import cached_property
from statistics import median

from core.desks.post.case import PostThresholds
from core.desks.post.reading.topics import own_topic
from core.desks.post.records.jobs import Period
from core.desks.post.records.levels import DAYS, WEEKEND, WORKDAYS, Factor, format_family, hours_of, part_of, plural
from core.desks.post.records.measures import Measure, in_unit
from core.desks.post.records.networks import networks, title_of
from core.desks.post.records.posts import Post, Profile, has_hour, has_zone
from core.desks.post.rules.estimate import LEAST_TO_FORECAST, Effect, Estimate
from core.desks.post.rules.promotion import look_promoted
from core.desks.post.rules.regression import Observation
from core.evidence.records import Record
from core.intake.dates import read_zone

CITED = 3  # posts beside a claim
_MOST_TOPICS = 30


@dataclass(frozen=True, slots=True)
class Result:
    """One settled post, with its figure and what the estimates know of it."""

    record: Record[Post]
    value: float
    day: date | None
    minute: int | None  # after midnight, on the brand's clock
    levels: dict[Factor, str | None]

    @property
    def paid(self) -> bool:
        return bool(self.record.body.paid)

    def has(self, factor: Factor, level: str) -> bool:
        if (factor, level) == ("weekday", "weekend"):
            return self.levels[factor] in WEEKEND
        if (factor, level) == ("weekday", "weekday"):
            return self.levels[factor] in WORKDAYS
        return self.levels[factor] == level


class Brand:
    """All that the ledger holds of a brand's posts."""

    def __init__(self, posts: Sequence[Record[Post]], profile: Record[Profile] | None, limits: PostThresholds) -> None:
        self.posts = [post for post in posts if not post.body.is_reply]
        self.replies = [post for post in posts if post.body.is_reply]
        self.profile, self.limits = profile, limits
        name = profile and profile.body.time_zone
        self.zone = read_zone(name) if name else None
        given = Counter(post.body.topic for post in posts if post.body.topic and not post.body.topic_assigned)
        own = [topic.lower() for topic in (profile.body.topics if profile else ())]
        self.topics = list(dict.fromkeys([*own, *(topic for topic, _ in given.most_common(_MOST_TOPICS))]))

    @property
    def platforms(self) -> list[str]:
        """The most used first."""
        return [name for name, _ in Counter(post.body.platform for post in self.posts).most_common() if name]

    def topic_of(self, post: Post) -> str | None:
        return post.topic if post.topic and not post.topic_assigned else own_topic(post.text, post.topic, self.topics)

    def is_provisional(self, post: Post) -> bool:
        age = post.age_when_measured
        return age is not None and age < self.limits.settled_after_days and bool(post.counts)

    def on(self, platform: str) -> "Results":
        """Posts that name no network stand in only where no post names one."""
        mine = [post for post in self.posts if post.body.platform == platform]
        return Results(self, platform, mine if self.platforms else self.posts)

    def each_network(self) -> list["Results"]:
        """Posts that name no network are the first listed network's."""
        return [self.on(name) for name in self.platforms or list(networks())[:1]] if self.posts else []

    def when(self, moment: str | None) -> tuple[date | None, int | None]:
        """The day and the minute on the brand's clock. An instant has no minute until the brand's zone is known."""
        if not moment:
            return None, None
        at = datetime.fromisoformat(moment)
        if not has_hour(moment) or (at.tzinfo and not self.zone):
            return at.date(), None
        at = at.astimezone(self.zone) if at.tzinfo else at
        return at.date(), 60 * at.hour + at.minute

    def result(self, record: Record[Post], measure: Measure) -> Result:
        post = record.body
        day, minute = self.when(post.published_at)
        day = post.happened_at() if minute is None else day
        levels: dict[Factor, str | None] = {
            "format": format_family(post.format) if post.format else None,
            "topic": self.topic_of(post),
            "weekday": DAYS[day.weekday()] if day else None,
            "hour": None if minute is None else part_of(minute // 60),
            "paid": "paid" if post.paid else None,
        }
        return Result(record, post.figure(measure) or in_unit(measure, 0), day, minute, levels)


class Results:
    """One network's posts, on one measure."""

    def __init__(
        self, brand: Brand, platform: str, posts: Sequence[Record[Post]], measure: Measure | None = None
    ) -> None:
        self.brand, self.platform, self.title, self.posts = brand, platform, title_of(platform), posts
        young = {post.key for post in posts if brand.is_provisional(post.body)}
        self.provisional = [post for post in posts if post.key in young]
        old = [post for post in posts if post.key not in young]
        self.measure = measure or _measure(platform, old or posts)
        found = [brand.result(post, self.measure) for post in old if post.body.figure(self.measure) is not None]
        self.settled = sorted(found, key=lambda r: (r.day or date.min, r.minute or 0, r.record.key))  # oldest first
        self.unmeasured = len(old) - len(self.settled)

    @cached_property
    def estimate(self) -> Estimate | None:
        return self.fitted(self.settled)

    @cached_property
    def maybe_paid(self) -> dict[str, Record[Post]]:
        """By key. They stay out of the estimates until a person says whether they were promoted."""
        return {record.key: record for record in look_promoted(self.posts)}

    def fitted(self, results: Sequence[Result]) -> Estimate | None:
        results = [result for result in results if result.record.key not in self.maybe_paid]
        seen = [Observation(max(r.value, 0), r.day.toordinal() if r.day else None, r.levels) for r in results]
        return Estimate(seen, self.brand.limits.half_life_days) if len(seen) >= LEAST_TO_FORECAST else None

    def effects(self, factor: Factor | None = None) -> list[Effect]:
        return [e for e in (self.estimate.effects if self.estimate else []) if factor in (None, e.factor)]

    def measured_by(self, measure: Measure | None) -> "Results":
        return self if measure in (None, self.measure) else Results(self.brand, self.platform, self.posts, measure)

    def within(self, period: Period | None) -> "Results":
        if period is None:
            return self
        fewer = Results(self.brand, self.platform, [], self.measure)
        fewer.posts, fewer.settled = self.posts, [result for result in self.settled if period.holds(result.day)]
        return fewer

    @property
    def needs_zone(self) -> bool:
        return not self.brand.zone and any(has_zone(post.body.published_at) for post in self.posts)

    def having(self, factor: Factor, level: str) -> list[Result]:
        return [result for result in self.settled if result.has(factor, level)]

    def used(self, factor: Factor) -> list[str]:
        return list(dict.fromkeys(level for result in self.settled if (level := result.levels[factor])))

    def with_topic(self, topic: str, fits: Callable[[Post], bool]) -> "Results":
        """The same posts, with one more topic that the owner's question brought up."""
        again = Results(self.brand, self.platform, self.posts, self.measure)
        again.settled = [
            replace(r, levels=r.levels | {"topic": topic}) if fits(r.record.body) else r for r in self.settled
        ]
        return again

    @cached_property
    def _spellings(self) -> dict[str, str]:
        used = Counter(post.body.format for post in self.posts if post.body.format)
        return {format_family(word): word for word, _ in reversed(used.most_common())}

    def spelled(self, format: str) -> str:
        """As the brand itself mostly writes it."""
        return self._spellings.get(format, format)

    def name(self, factor: Factor, level: str) -> str:
        """A level as a plural that a sentence can be about."""
        if factor == "format":
            return plural(self.spelled(level))
        if factor == "hour":
            return f"{level} posts ({hours_of(level)})"
        return f"posts on the topic “{level}”" if factor == "topic" else f"{level} posts"


def latest(results: Sequence[Result], most: int = CITED) -> list[Result]:
    return list(reversed(results[-most:]))


def middle(results: Sequence[Result]) -> float | None:
    """The median, of the unpaid ones where there are any."""
    values = [result.value for result in results if not result.paid] or [result.value for result in results]
    if not values:
        return None
    return round(median(values)) if isinstance(values[0], int) else type(values[0])(median(values))


def _measure(platform: str, posts: Sequence[Record[Post]]) -> Measure:
    """Reach, views and impressions are never mixed. The first that at least half as many posts have as any is used."""
    usual: Sequence[Measure] = (
        networks()[platform].measures if platform in networks() else ("reach", "views", "impressions")
    )
    fallback: Sequence[Measure] = ("likes", "engagements")
    for group in (usual, fallback):
        have = {name: sum(getattr(post.body, name) is not None for post in posts) for name in group}
        if most := max(have.values()):
            return next(name for name in group if 2 * have[name] >= most)
    return usual[0]
