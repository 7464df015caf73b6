"""What is asked: a metric's definition, a period, and what it is compared with."""

from datetime import date
from decimal import Decimal
from typing import ClassVar, Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from core.engine.cases import Case, Thresholds
from core.evidence.digests import digest
from core.evidence.figures import show_money
from core.intake.options import ReadOptions

# An instant knows its time zone; a timestamp is a wall clock's reading.
Kind = Literal["integer", "number", "text", "date", "timestamp", "instant", "boolean", "other"]
Measure = Literal["sum", "count", "distinct", "mean", "ratio", "level", "median", "p75", "p90", "p95", "p99"]
PERCENTILES = {"median": 0.5, "p75": 0.75, "p90": 0.9, "p95": 0.95, "p99": 0.99}
COUNTS = ("count", "distinct")  # the measures whose value need be no number
ROLES = ("quantity", "price", "item", "stock", "record", "source", "weight", "id")
LINKS = ("stock", "prices", "loads")
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
PREVIOUS, LAST_YEAR, FORECAST = BASELINES = "previous", "last-year", "forecast"
DUST = 1e-9  # what sums of doubles leave where they should cancel


def show_amount(
    amount: float, *, currency: str | None, whole: float | None, is_ratio: bool, signed: bool = False
) -> str:
    """An amount as a report writes it: to the cent or, where that says too little, to four digits."""
    sign = "+" if signed and amount > 0 else ""
    if whole:
        share = 100 * amount / whole if abs(amount) > DUST else 0
        digits = f"{share:,.1f}" if abs(share) >= 0.5 else f"{Decimal(f'{share:.2g}'):f}"
        return f"{sign}{digits} points" if signed else f"{digits}%"
    if abs(amount) <= DUST:
        return show_money(Decimal(0), currency)
    if abs(amount) < (100 if is_ratio else 0.1):
        return f"{sign}{Decimal(f'{amount:.4g}'):f}"
    return sign + show_money(Decimal(f"{amount:.2f}"), currency)


class MadeDate(BaseModel):
    """A column of dates that queries work out. Of a label such as 2019-Q1, one column is both `year` and `part`."""

    model_config = ConfigDict(frozen=True)

    name: str
    unit: Literal["month", "month name", "quarter"]
    year: str
    part: str
    day: str = ""

    @property
    def parts(self) -> list[str]:
        return [name for name in (self.year, self.part, self.day) if name]


class Table(BaseModel):
    """A Parquet file, or a table behind a named connection. It never holds a credential."""

    model_config = ConfigDict(frozen=True)

    name: str
    columns: dict[str, Kind]
    path: str = ""  # within the home folder once it is kept
    connection: str = ""
    origin: str = ""  # the file that it was read from, which a saved metric reads again
    options: ReadOptions = ReadOptions()
    notes: tuple[str, ...] = ()
    percentages: tuple[str, ...] = ()  # the columns whose cells were written in per cent
    casts: dict[str, Literal["real", "money"]] = {}  # a warehouse's columns that are read as ordinary numbers
    made_date: MadeDate | None = None

    def dated(self, made: MadeDate | None) -> Self:
        """With this made column, in the place of any that it had."""
        columns = dict(self.columns)
        if self.made_date and self.made_date.name not in self.made_date.parts:
            del columns[self.made_date.name]
        return self.model_copy(update={"columns": columns | ({made.name: "date"} if made else {}), "made_date": made})

    @property
    def layout(self) -> str:
        """The same for every table with these columns."""
        return digest("\n".join(sorted(self.columns)), 8)

    def noting(self, note: str) -> Self:
        return self if note in self.notes else self.model_copy(update={"notes": (*self.notes, note)})


class Definition(BaseModel):
    """A metric: what is measured, in which table, and by which dates and dimensions."""

    model_config = ConfigDict(frozen=True)

    verbatim: ClassVar[tuple[str, ...]] = ("table", "links", "where", "total_rows")  # they must match the table

    name: str = ""
    table: Table
    measure: Measure = "sum"
    value: str = ""
    per: str = ""
    date: str = ""
    expected: str = ""  # a forecast or budget, in the same rows
    by: tuple[str, ...] = ()
    roles: dict[str, str] = {}
    where: tuple[str, ...] = ()
    links: dict[str, Table] = {}
    calendar: str = ""
    time_zone: str = ""
    stored_zone: str = ""  # of timestamps that name none, where that is not the metric's own
    week_starts: int = Field(0, ge=0, le=6)  # 0 is Monday
    currency: str | None = None  # that all of the value is in
    whole: float | None = None  # of a share, which is shown in per cent and points: the figure that stands for 100%
    may_be: Measure | None = None  # nobody asked for a sum, and the column may be of this kind instead
    total_rows: tuple[str, ...] = ()  # conditions, each of which picks rows that are totals of the others
    totals_hold_more: bool = False  # than the other rows add up to, as a country does beside its cities
    suggested: tuple[str, ...] = ()  # the parts that nobody gave

    @property
    def formula(self) -> str:
        return {
            "sum": self.value,
            "count": f"count of {self.value or 'rows'}",
            "distinct": f"distinct {self.value}",
            "mean": f"{self.value} weighted by {self.weight}" if self.weight else f"mean {self.value}",
            "level": f"closing {self.value}",
            "ratio": f"{self.value} per {self.per}",
        }.get(self.measure, f"{self.measure} {self.value}")

    @property
    def title(self) -> str:
        return self.name or (self.value if self.is_level or self.weight else self.formula)

    @property
    def weight(self) -> str:
        return self.roles.get("weight", "") if self.measure == "mean" else ""

    @property
    def is_level(self) -> bool:
        return self.measure == "level"

    @property
    def is_percentile(self) -> bool:
        return self.measure in PERCENTILES

    @property
    def needs_its_rows(self) -> bool:
        """Whether a period's figure cannot be worked out from those of its days."""
        return self.measure == "distinct" or self.is_percentile

    @property
    def is_ratio(self) -> bool:
        return self.measure in ("mean", "ratio")

    @property
    def adds_up(self) -> bool:
        """Whether the whole is the sum of its days and segments."""
        return self.measure in ("sum", "count")

    @property
    def splits(self) -> list[str]:
        """The columns that a drill-down may split by, the dimensions first."""
        kinds, taken = self.table.columns, (self.date, self.value, self.per)
        others = [name for name, kind in kinds.items() if kind in ("text", "integer", "boolean") and name not in taken]
        return list(dict.fromkeys([*self.by, *others]))

    @property
    def shown_currency(self) -> str | None:
        return self.currency if self.measure in ("sum", "level") or self.is_percentile else None

    def show(self, amount: float, *, signed: bool = False) -> str:
        return show_amount(
            amount, currency=self.shown_currency, whole=self.whole, is_ratio=self.is_ratio, signed=signed
        )

    def show_size(self, change: float) -> str:
        """A change without its sign."""
        return self.show(abs(change), signed=True).removeprefix("+")


class Premise(BaseModel):
    """What the question takes for granted."""

    model_config = ConfigDict(frozen=True)

    direction: Literal["fall", "rise"] | None = None
    percent: float | None = None
    amount: float | None = None


class Inquiry(Case):
    """Why a metric moved from its baseline to a period, in the rows that meet the conditions."""

    desk: ClassVar[str] = "metric"
    verbatim: ClassVar[tuple[str, ...]] = ("where",)  # they must match the table

    metric: Definition
    period: str = ""
    baseline: str = PREVIOUS
    where: tuple[str, ...] = ()
    question: str = ""
    premise: Premise = Premise()
    remarks: tuple[str, ...] = ()  # on how the question was read
    audience: str = ""
    all_checks: bool = False
    until: date | None = None  # a replay sees no later row
    home: str = ""  # where kept tables and connections are

    @property
    def conditions(self) -> tuple[str, ...]:
        return (*self.metric.where, *self.where)


class MetricThresholds(Thresholds):
    cause_percent: float = Field(
        20,
        gt=0,
        le=100,
        title="Least share of a cause",
        description="Per cent of the change that a cause must explain.",
    )
    stop_percent: float = Field(
        80, gt=50, le=100, title="Share that ends a run",
        description="With precedents, the run stops once one measured cause explains this much of the change.",
    )  # fmt: skip
    usual_deviations: float = Field(
        2.8, gt=0, le=10, title="Normal variation", description="Deviations within which a change is usual."
    )
