"""What the desk keeps: saved metrics, confirmed investigations, and how each stakeholder likes an answer."""

import re
from datetime import date
from typing import ClassVar, Literal, Self, get_args

from pydantic import field_validator, model_validator

from core.desks.metric.case.inquiry import BASELINES, PREVIOUS, WEEKDAYS, Definition
from core.desks.metric.case.periods import canonical, read_period
from core.errors import BadInput
from core.evidence.digests import digest
from core.evidence.records import Body, Standing, slug
from core.evidence.redaction import redact
from core.evidence.wording import counted, joined
from core.intake.amounts import read_currency

Cause = Literal[
    "partial_period", "data_gap", "calendar", "outlier", "pricing", "stockout", "competitor", "event", "segment",
    "seasonality", "trend", "normal_variation", "unexplained",
]  # fmt: skip
Direction = Literal["fall", "rise"]
CAUSES: tuple[Cause, ...] = get_args(Cause)
CAUSE_WORDS: dict[str, str] = {
    "partial_period": "a partial period",
    "data_gap": "a pipeline fault",
    "calendar": "the calendar",
    "outlier": "single records",
    "pricing": "pricing",
    "stockout": "a stock-out",
    "competitor": "a competitor's promotion",
    "event": "a recorded event",
    "segment": "one segment",
    "seasonality": "the season",
    "trend": "a trend",
    "normal_variation": "normal variation",
    "unexplained": "not found",
}
COLUMN_KINDS = {
    "flow": "a flow, whose rows add up",
    "level": "a level, taken at each period's end",
    "rate": "a rate or an average",
}
COLUMN_UNITS = {"money": "money, in each row's own currency", "number": "not money"}
COLUMN_ANSWERS = COLUMN_KINDS | COLUMN_UNITS | {"date": "the date by which rows count"}
MOST_LINES = 5
_EVERY = {"week": "weekly", "month": "monthly", "quarter": "quarterly", "year": "yearly"}
_SIGNS = {"!=": "not", "<=": "to", ">=": "from", "<": "under", ">": "over", "+": "plus", "/": "by"}


def direction_of(change: float) -> Direction:
    return "fall" if change < 0 else "rise"


def signed_slug(text: str) -> str:
    """A slug that tells `region=South` from `region!=South`, and `a/b` from `a*b`."""
    return slug(re.sub("|".join(map(re.escape, _SIGNS)), lambda sign: f" {_SIGNS[sign[0]]} ", text))


def metric_label(name: str) -> str:
    return f"metric:{slug(name)}"


def pattern_of(period: str, direction: str | None) -> str:
    """Such as `Monday drops` or `weekly rises`."""
    moves = {"fall": "drops", "rise": "rises"}.get(direction or "", "changes")
    if not period:
        return f"{moves} against the forecast"
    span = read_period(period)
    return f"{WEEKDAYS[span.first_day.weekday()] if span.unit == 'day' else _EVERY.get(span.unit, 'other')} {moves}"


class SavedMetric(Body):
    kind: ClassVar[str] = "metrics"
    standing: ClassVar[Standing] = Standing.BOOK

    definition: Definition
    home: str = ""  # where its table was kept, for a replay

    def natural_key(self) -> str:
        return slug(self.definition.name)

    def account(self) -> str:
        metric = self.definition
        by = f", by {', '.join(metric.by)}" if metric.by else ""
        return f"The metric {metric.name} is {metric.formula} in {metric.table.name}{by}."


class Investigation(Body):
    """A cause that an analyst confirmed or corrected."""

    kind: ClassVar[str] = "investigations"
    standing: ClassVar[Standing] = Standing.OUTCOME

    metric: str
    formula: str = ""
    period: str = ""
    baseline: str = ""  # blank: the previous period or, with no period, the forecast
    where: str = ""
    direction: Direction | None = None
    cause: Cause
    ruled_out: tuple[Cause, ...] = ()
    unreliable: str = ""  # a note on a source that cannot be trusted
    note: str = ""
    confirmed_on: date
    report: str = ""
    proposed: Cause | None = None  # what the desk had said
    seconds: dict[str, float] = {}  # that each check took
    case: str = ""  # as JSON, so that a replay can ask it again

    @field_validator("period")
    @classmethod
    def _is_a_period(cls, period: str) -> str:
        try:
            return canonical(period)
        except BadInput as error:
            raise ValueError(str(error).rstrip(".")) from None

    @field_validator("baseline")
    @classmethod
    def _is_a_baseline(cls, baseline: str) -> str:
        named = slug(baseline)
        if named == PREVIOUS:
            return ""
        return named if named in BASELINES else cls._is_a_period(baseline)

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.cause in self.ruled_out:
            raise ValueError(f"{self.cause} is both the cause and ruled out")
        return self

    @property
    def pattern(self) -> str:
        return pattern_of(self.period, self.direction)

    def natural_key(self) -> str:
        against = f"against {self.baseline}" if self.baseline else ""
        return signed_slug(f"{self.metric} {self.period or self.report or self.confirmed_on} {against} {self.where}")

    def account(self) -> str:
        moved = {"fall": "fell", "rise": "rose"}.get(self.direction or "", "moved")
        when = f"in {self.period}" if self.period else "against its forecast"
        against = f"against {self.baseline}" if self.baseline else ""
        question = joined(self.metric, moved, when, against, f"for {self.where}" if self.where else "")
        answer = f"The cause was {CAUSE_WORDS[self.cause]}, confirmed on {self.confirmed_on}."
        ruled_out = f"Ruled out: {', '.join(CAUSE_WORDS[cause] for cause in self.ruled_out)}." if self.ruled_out else ""
        unreliable = f"Unreliable source: {self.unreliable}" if self.unreliable else ""
        return redact(joined(f"{question}.", answer, ruled_out, self.note, unreliable))

    def subject(self) -> str:
        """The question alone. Neither the cause nor a note may make it look like another case."""
        return subject_of(self.metric, self.pattern, self.where)

    def labels(self) -> set[str]:
        names = {metric_label(name) for name in (self.metric, self.formula) if name}
        unreliable = {f"unreliable:{name}" for name in names} if self.unreliable else set()
        return names | unreliable | ({f"report:{self.report}"} if self.report else set())

    def happened_at(self) -> date:
        return self.confirmed_on


def subject_of(metric: str, pattern: str, where: str) -> str:
    return f"{metric}: {pattern} {where}".strip()


class Format(Body):
    """How long an answer a stakeholder wants."""

    kind: ClassVar[str] = "formats"
    standing: ClassVar[Standing] = Standing.STATEMENT

    audience: str
    lines: int | None = None  # none: every check in detail

    @field_validator("lines")
    @classmethod
    def _is_short(cls, lines: int | None) -> int | None:
        if lines is not None and not 1 <= lines <= MOST_LINES:
            raise ValueError(f"a brief has 1 to {MOST_LINES} lines; leave it blank for full detail")
        return lines

    def natural_key(self) -> str:
        return slug(self.audience)

    def account(self) -> str:
        wants = counted(self.lines, "line") if self.lines else "every check in detail"
        return f"{self.audience} gets {wants}."


class Word(Body):
    """What a word means in questions about tables with these columns."""

    kind: ClassVar[str] = "metric_words"
    standing: ClassVar[Standing] = Standing.STATEMENT

    word: str
    meaning: str = ""  # blank: it does not matter
    table: str
    columns: str  # a digest of their names

    def natural_key(self) -> str:
        return f"{slug(self.word)}-{self.columns}"

    def account(self) -> str:
        means = f"means {self.meaning}" if self.meaning else "does not matter"
        return f"In questions about {self.table}, “{self.word}” {means}."

    def subject(self) -> str:
        return self.word

    def labels(self) -> set[str]:
        return {f"columns:{self.columns}"}


class ColumnAnswer(Body):
    """What a person said of a column, in tables with these columns: its kind, its unit, or that it is the date."""

    kind: ClassVar[str] = "metric_columns"
    standing: ClassVar[Standing] = Standing.STATEMENT

    column: str  # or arithmetic on columns
    answer: str  # one of COLUMN_ANSWERS, or the one currency that it is in
    table: str
    columns: str  # a digest of their names

    @field_validator("answer")
    @classmethod
    def _is_known(cls, answer: str) -> str:
        if (word := answer.strip().lower()) in COLUMN_ANSWERS:
            return word
        if code := read_currency(answer):
            return code
        raise ValueError(f"a column is one of {', '.join(COLUMN_ANSWERS)}, or a currency such as USD")

    @property
    def about(self) -> Literal["kind", "unit", "date"]:
        return "date" if self.answer == "date" else "kind" if self.answer in COLUMN_KINDS else "unit"

    def natural_key(self) -> str:
        if self.about == "date":  # a table has one
            return f"date-{self.columns}"
        return f"{slug(self.column)}-{self.about}-{digest(self.columns + self.column, 8)}"

    def account(self) -> str:
        said = COLUMN_ANSWERS.get(self.answer, f"money, all in {self.answer}")
        return f"In {self.table}, {self.column} is {said}."

    def labels(self) -> set[str]:
        return {f"columns:{self.columns}"}


class Scan(Body):
    """What the desk last found in a saved metric's latest period."""

    kind: ClassVar[str] = "metric_scans"
    standing: ClassVar[Standing] = Standing.ASSESSMENT

    metric: str
    scanned_on: date
    period: str = ""
    figure: str = ""
    change: str = ""
    percent: float | None = None
    unusual: bool = False
    judged: bool = True  # without enough history, whatever is not known to be usual is listed with the unusual
    verdict: str = ""
    summary: str = ""
    last_time: str = ""  # the cause that was last confirmed for this metric
    report: str = ""  # of an unusual one
    error: str = ""  # why it could not be scanned

    def natural_key(self) -> str:
        return slug(self.metric)

    def account(self) -> str:
        if self.error:
            return f"{self.metric} could not be scanned. {self.error}"
        return joined(self.summary, f"Found last time: {self.last_time}." if self.last_time else "")
