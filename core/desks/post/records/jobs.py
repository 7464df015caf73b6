"""What the desk can be asked to do. Controls, a typed question and a model's tool call all come to one of these."""

from datetime import date, timedelta
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from core.desks.post.records.measures import Measure

JobKind = Literal[
    "plan", "check", "compare", "top", "trend", "report", "week", "when", "usual", "last", "notes", "test", "rules",
    "preference", "unknown",
]  # fmt: skip
JOBS: dict[JobKind, str] = {
    "plan": "Plan a post", "check": "Check a draft", "compare": "Compare posts", "top": "Top posts", "trend": "Trend",
    "report": "Report",
}  # fmt: skip
EACH_NETWORK = "network"  # a side that stands for all that have posts
TRAITS = ("hashtags", "emojis", "links", "questions", "caption length")  # what a caption may have more or less of


class Period(BaseModel):
    model_config = ConfigDict(frozen=True)

    first: date = Field(ge=date(1970, 1, 1))
    last: date = Field(le=date(2200, 1, 1))

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.last < self.first:
            raise ValueError("a period cannot end before it begins")
        return self

    @classmethod
    def months(cls, year: int, month: int, count: int = 1) -> Self:
        """`month` may run over either end of the year."""
        first, after = (date(year + (one - 1) // 12, (one - 1) % 12 + 1, 1) for one in (month, month + count))
        return cls(first=first, last=after - timedelta(1))

    @property
    def days(self) -> list[date]:
        return [self.first + timedelta(step) for step in range((self.last - self.first).days + 1)]

    def holds(self, day: date | None) -> bool:
        return day is not None and self.first <= day <= self.last

    def before(self) -> "Period":
        """As many whole months, or else as many days."""
        count = 12 * (self.last.year - self.first.year) + self.last.month - self.first.month + 1
        if self == Period.months(self.first.year, self.first.month, count):
            return Period.months(self.first.year, self.first.month - count, count)
        return Period(first=self.first - (self.last - self.first) - timedelta(1), last=self.first - timedelta(1))

    def __str__(self) -> str:
        if self == Period.months(self.first.year, self.first.month):
            return f"{self.first:%B %Y}"
        return " to ".join(dict.fromkeys(f"{day.day} {day:%B %Y}" for day in (self.first, self.last)))


class Job(BaseModel):
    model_config = ConfigDict(frozen=True)

    kind: JobKind
    about: str = Field("", max_length=4000)  # what a post is to be about
    format: str | None = None  # of that post
    event: date | None = None  # what it announces, and must not come after
    period: Period | None = None  # when to post, or which posts to look at
    against: Period | None = None
    measure: Measure | None = None  # none: the network's own
    sides: tuple[str, ...] = ()  # formats, days, topics, traits or networks: those to compare, or to keep to
    worst: bool = False
    total: bool = False  # the sum is asked for, and not what is usual
    count: int = Field(3, ge=1, le=50)  # posts in a ranking, or in a week
    by: Literal["week", "month"] | None = None  # of a trend
    nearest: tuple[JobKind, ...] = ()  # of one that is unknown
    unread: tuple[str, ...] = ()  # and the words that made it so
