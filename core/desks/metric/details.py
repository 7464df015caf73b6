"""What a report adds to the shared fields: what scripts read, and what the page draws.

Codes such as a check's result are plain strings here, since an erase may replace any word in a saved report.
"""

from typing import Any

from pydantic import BaseModel, ConfigDict

from core.engine.cases import Details


class SegmentMove(BaseModel):
    where: dict[str, str | None]
    current: float
    baseline: float
    change: float
    # Of a ratio or a mean: the two add up to the change.
    rate: float | None = None
    mix: float | None = None


class SingleRecord(BaseModel):
    record: str
    value: float
    in_baseline: bool


class StockOut(BaseModel):
    where: dict[str, str | None]
    days: int
    in_baseline: bool


class CheckFigures(BaseModel):
    """What a check measured besides its size. Each sets only its own fields."""

    model_config = ConfigDict(frozen=True)

    # Partial period: both periods at the same cut-off.
    current: float | None = None
    baseline: float | None = None
    change: float | None = None
    # Normal variation: the range in which the period would be usual.
    low: float | None = None
    high: float | None = None
    # Pipeline: the kinds of fault.
    faults: list[str] = []
    # Calendar: in the period, and in the baseline.
    trading_days: list[int] = []
    # Single records.
    records: list[SingleRecord] = []
    # Pricing: the three add up to the change.
    price: float | None = None
    volume: float | None = None
    mix: float | None = None
    # Stock-outs.
    out: list[StockOut] = []


class _CheckOutcome(BaseModel):
    name: str
    title: str
    result: str  # confirmed, ruled_out, inconclusive, not_applicable or skipped
    text: str
    size: float | None
    sql: str
    queries: int
    seconds: float


class CheckDetails(CheckFigures, _CheckOutcome):
    """In the JSON, a check's own figures follow the fields that every check has."""


class Part(BaseModel):
    """One of the amounts that add up to the change."""

    name: str
    title: str
    size: float


class DayMove(BaseModel):
    day: str  # with its time, in a period that is not of whole days
    change: float


class Contributor(BaseModel):
    where: dict[str, str | None]
    change: float


class QuestionAsRead(BaseModel):
    metric: str
    measure: str
    formula: str
    table: str
    date: str
    period: str  # blank where a whole table is set against its forecast
    baseline: str
    where: list[str]
    by: list[str]
    roles: dict[str, str]
    links: dict[str, str]
    calendar: str
    time_zone: str
    week_starts: str
    suggested: list[str]


class SeriesPoint(BaseModel):
    at: str
    side: str  # period, baseline or earlier
    value: float | None  # none where there are no rows, which is not zero


class MetricDetails(Details):
    current: float
    baseline: float
    change: float
    percent: float | None
    currency: str | None
    segments: list[SegmentMove]
    offsetting: list[SegmentMove]
    checks: list[CheckDetails]
    order: list[str]  # in which the checks ran
    parts: list[Part]
    queries: int
    reading: QuestionAsRead
    series: list[SeriesPoint]
    whole: float | None = None  # of a share: the figure that stands for 100%
    days: list[DayMove] = []
    contributors: list[Contributor] = []
    bridge: list[Part] = []  # of a level with an id: new, grown, shrunk and lost
    heading: str = ""  # stands for the verdict, where that would mislead
    note: str = ""  # to send on as it is
    # With memory: a brief for each stored format, and the one that was asked for.
    briefs: dict[str, str] = {}
    audience: str = ""
    brief: str = ""

    @property
    def checks_run(self) -> int:
        return sum(check.result in ("confirmed", "ruled_out", "inconclusive") for check in self.checks)

    def as_json(self) -> dict[str, Any]:
        """Within a check too, a figure that was never given is left out."""
        return self.model_dump(mode="json", exclude_unset=True)


class ToolCall(BaseModel):
    """A check, drill-down or investigation that a follow-up ran, with the arguments that this tool takes."""

    tool: str
    check: str = ""
    by: str = ""
    period: str = ""
    baseline: str = ""
    where: list[str]


class FollowUpDetails(Details):
    calls: list[ToolCall]

    def as_json(self) -> dict[str, Any]:
        """Each call lists only its own tool's arguments."""
        return self.model_dump(mode="json", exclude_unset=True)
