"""What is planned: a post, a campaign or a dated event. It is a book, and so never evidence."""

import datetime as dt
from typing import ClassVar, Literal, Self, get_args

from pydantic import Field, model_validator

from core.desks.post.records.measures import ExpectedRange
from core.desks.post.records.networks import networks, title_of
from core.evidence.digests import digest
from core.evidence.records import Body, Standing
from core.evidence.wording import joined, shorten

State = Literal["idea", "drafted", "approved", "scheduled", "posted"]
STATES: tuple[State, ...] = get_args(State)


class Planned(Body):
    kind: ClassVar[str] = "calendar"
    standing: ClassVar[Standing] = Standing.BOOK

    type: Literal["post", "campaign", "event"] = "post"
    day: dt.date = Field(ge=dt.date(2000, 1, 1), le=dt.date(2200, 1, 1))
    until: dt.date | None = None  # of a campaign or an event
    time: dt.time | None = None  # on the brand's clock
    title: str = Field("", max_length=200)
    platform: str | None = None
    format: str = Field("", max_length=60)
    topic: str = Field("", max_length=60)
    campaign: str = Field("", max_length=200)
    caption: str = Field("", max_length=100_000)
    state: State = "idea"
    expected: ExpectedRange | None = None  # as forecast before it went out
    post: str | None = None  # the key of the measured post, where a person named it

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.type == "post" and self.platform not in networks():
            raise ValueError(f"a post needs its network, one of: {', '.join(networks())}")
        if self.type != "post" and not self.title.strip():
            raise ValueError("a campaign or an event needs a title")
        if self.until and self.until < self.day:
            raise ValueError("it cannot end before it begins")
        return self

    @property
    def content(self) -> str:
        """Blank where it only holds a slot, as a proposed week's may."""
        return self.title or shorten(self.caption, 50) or joined(self.format, self.topic and f"on {self.topic}")

    @property
    def name(self) -> str:
        return self.content.strip() or "Subject to be chosen"

    @property
    def last(self) -> dt.date:
        return self.day if self.type == "post" else self.until or self.day

    def natural_key(self) -> str:
        return f"{self.day}-{digest(self.model_dump_json(), 6)}"

    def account(self) -> str:
        what = f"{title_of(self.platform)} post ({self.state})" if self.type == "post" else self.type.capitalize()
        return f"{what} planned for {self.day}: {self.name}"

    def happened_at(self) -> dt.date:
        return self.day
