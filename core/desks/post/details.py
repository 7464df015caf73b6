"""What a report of the Post planner adds to the shared fields."""

from datetime import date
from typing import Literal

from pydantic import BaseModel

from core.desks.post.records.checks import Check
from core.desks.post.records.jobs import Job, JobKind
from core.desks.post.records.measures import ExpectedRange, Measure
from core.desks.post.records.networks import Network
from core.engine.cases import Details

Intent = JobKind | Literal["readout", "why", "which"]  # the last two are in reports of release 0.1.0
Status = Literal["kept", "broken", "reminder", "in_force", "replaced", "elsewhere"]


class RuleStatus(BaseModel):
    key: str | None  # none: it was only said in this conversation
    text: str
    read_as: str
    status: Status


class WeekTotals(BaseModel):
    first: str
    last: str
    posts: int
    total: int | float
    above: int | None  # the posts above the norm; none where too few came before to judge by


class Point(BaseModel):
    """A week or a month of a trend."""

    start: date
    posts: int
    value: float


class CaptionLimits(BaseModel):
    """All that a caption is held to. It is kept with the report, so that a model's captions meet the same."""

    network: Network
    checks: list[Check]
    given: list[str]  # the owner's own words: the only source of a price, a date or an offer
    about: str = ""
    day: str | None = None
    spare_tags: list[str] = []  # for a rule that asks for more hashtags


class Caption(BaseModel):
    text: str
    repaired: bool


class ModelDetails(Details):
    """The only part that a model's answer can add."""

    captions: list[Caption] = []
    caption: str | None = None  # one that is fit to post


class PostDetails(ModelDetails):
    platform: str
    intent: Intent
    tests: list[str]
    format: str | None
    slot: str | None
    angle: str | None
    expected: ExpectedRange | None
    heading: str = ""  # stands for the verdict, which is "plan" for every question
    job: Job | None = None
    outline: list[str] = []
    measure: Measure | None = None  # of the series
    series: list[Point] = []
    week: WeekTotals | None = None  # of a readout
    reflected: bool = False  # Hindsight worded the readout, so the model is not asked to
    offered_rules: list[str]
    rules: list[RuleStatus]
    reminders: list[str]
    length: int
    violations: list[str]
    guard: CaptionLimits
