"""What an analyst says about a table, with the gaps filled from a saved metric and from the table itself."""

import re
from collections.abc import Mapping
from typing import Self

from pydantic import BaseModel, ConfigDict

from core.desks.metric.case.inquiry import COUNTS, ROLES, WEEKDAYS, Definition, Measure, Table
from core.desks.metric.reading import suggest
from core.desks.metric.reading.columns import Columns, column
from core.desks.metric.reading.expressions import arithmetic, counted_column, quotient
from core.desks.metric.reading.sql import NUMERIC
from core.errors import Ambiguous, BadInput
from core.intake.columns import apply_choices


class Spec(BaseModel):
    """What the analyst gives. What is left out comes from the saved metric, or is suggested from the table."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str | None = None
    measure: Measure | None = None
    value: str | None = None
    per: str | None = None
    date: str | None = None
    expected: str | None = None
    by: tuple[str, ...] | None = None
    roles: dict[str, str] = {}  # a blank takes a role away
    where: tuple[str, ...] | None = None
    calendar: str | None = None
    time_zone: str | None = None
    stored_zone: str | None = None
    week_starts: str | None = None
    currency: str | None = None

    @classmethod
    def of(cls, metric: Definition) -> Self:
        """The spec that gives this definition again, with nothing left to suggest."""
        settled = {"week_starts": WEEKDAYS[metric.week_starts], "roles": dict.fromkeys(ROLES, "") | metric.roles}
        still_open = {"measure": None} if metric.may_be else {}
        return cls.model_validate(metric.model_dump(include=set(cls.model_fields)) | settled | still_open)


def merged(spec: Spec, like: Definition) -> Spec:
    """Once it measures something else, it no longer goes by the saved metric's name."""
    saved = Spec.of(like)
    given = spec.model_dump(exclude_none=True) | {"roles": saved.roles | spec.roles}
    if any(getattr(spec, part) not in (None, getattr(saved, part)) for part in ("value", "per", "measure")):
        of_the_column = like.measure in ("sum", "ratio", "level") or like.weight or like.whole
        given = {"name": None, "measure": None if of_the_column else like.measure} | given
        given["roles"] = {role: name for role, name in saved.roles.items() if role not in ("weight", "id")} | spec.roles
    return saved.model_copy(update=given)


def mapped(spec: Spec, chosen: Mapping[str, str], table: Table) -> Spec:
    """`--map date=Order Date` names a part or a role. Any other name stands for that column in the parts and roles."""
    header = list(table.columns)
    theirs = {ours: header[places[0]] for ours, places in apply_choices({}, chosen, header, table.name).items()}
    if not theirs:
        return spec

    def renamed(text: str) -> str:
        return re.sub(rf"(?<!\w)(?:{'|'.join(map(re.escape, theirs))})(?!\w)", lambda ours: theirs[ours[0]], text)

    parts = {
        part: renamed(text) if (text := getattr(spec, part)) else theirs.get(part)
        for part in ("value", "per", "date", "expected")
    }
    roles = {role: theirs[role] for role in ROLES if role in theirs}
    roles |= {role: renamed(name) for role, name in spec.roles.items()}
    return spec.model_copy(update=parts | {"roles": roles, "by": spec.by and tuple(map(renamed, spec.by))})


def settled(spec: Spec, table: Table, found_date: str | None = None) -> Definition:
    """As much of the definition as the columns' names and types can settle."""
    columns = table.columns
    measure = spec.measure or ("ratio" if spec.per else "sum")
    if measure == "ratio" and not spec.per and (parts := quotient(spec.value or "", columns)):
        spec = spec.model_copy(update={"value": parts[0], "per": parts[1]})
    if measure == "ratio" and not spec.per:
        raise _which("A ratio needs a column to divide by.", "per", columns, numbers=True)
    if spec.per and measure != "ratio":
        raise BadInput("Only a ratio is divided by another column.")
    date = _date(found_date or spec.date, columns)
    value = _value(spec, measure, columns, date)
    roles = _roles(spec, columns, "" if measure in COUNTS else value)
    guessed = {
        "value": value and not spec.value,
        "date": date and not spec.date,
        "roles": roles.keys() - spec.roles.keys(),
    }
    return Definition(
        name=" ".join((spec.name or "").split()),
        table=table,
        measure=measure,
        value=value,
        per=arithmetic(spec.per, columns).text if spec.per else "",
        date=date,
        expected=arithmetic(spec.expected, columns).text if spec.expected else "",
        by=tuple(dict.fromkeys(column(name, columns) for name in spec.by or ())),
        roles=roles,
        calendar=(spec.calendar or "").strip().upper(),
        time_zone=spec.time_zone or "",
        stored_zone=spec.stored_zone or "",
        week_starts=_weekday(spec.week_starts or WEEKDAYS[0]),
        suggested=tuple(part for part, was in guessed.items() if was),
    )


def numeric_columns(metric: Definition) -> list[str]:
    expressions = [metric.per, metric.expected, "" if metric.measure in COUNTS else metric.value]
    names = [name for text in expressions if text for name in arithmetic(text, metric.table.columns).columns]
    return [*names, *(metric.roles[role] for role in suggest.NUMERIC_ROLES if role in metric.roles)]


def _value(spec: Spec, measure: Measure, columns: Columns, date: str) -> str:
    if measure in COUNTS and spec.value:
        return column(spec.value, columns)
    if measure == "count":
        return ""  # it counts rows
    if counted_column(spec.value or "", columns):
        raise BadInput("A distinct count can stand alone, or divide another figure. It cannot be divided.")
    if measure != "distinct" and (text := spec.value or suggest.value(columns, date)):
        return arithmetic(text, columns).text
    raise _which("It is not clear which column to measure.", "value", columns, numbers=measure != "distinct")


def _which(question: str, option: str, columns: Columns, numbers: bool) -> Ambiguous:
    fitting = {name: kind for name, kind in columns.items() if kind in NUMERIC or not numbers}
    return Ambiguous(question, option, fitting or columns)


def _date(name: str | None, columns: Columns) -> str:
    if name is None:
        return suggest.date_column(columns) or ""
    return column(name, columns) if name else ""


def _weekday(name: str) -> int:
    days = [number for number, day in enumerate(WEEKDAYS) if day.lower().startswith(name.lower())]
    if len(days) != 1:
        raise BadInput(f"A week starts on one of {', '.join(WEEKDAYS)}, and not on {name}.")
    return days[0]


def _roles(spec: Spec, columns: Columns, value: str) -> dict[str, str]:
    """Those given, and those that names suggest. In `clicks*cpc`, the factor that is no price is the quantity."""
    if unknown := spec.roles.keys() - set(ROLES):
        raise BadInput(f"There is no role {min(unknown)}. The roles are: {', '.join(ROLES)}.")
    given = {role: name and column(name, columns) for role, name in spec.roles.items()}
    guessed = {role: name for role, name in suggest.roles(columns).items() if name not in given.values()}
    used = arithmetic(value, columns).columns if value else ()
    factors = used if len(used) == 2 and "*" in value else ()
    priced = [name for name in factors if suggest.names(name, suggest.PER_UNIT)]
    if len(priced) == 1 and priced[0] not in given.values():
        guessed["price"] = priced[0]
    price = (guessed | given).get("price")
    if price in factors and guessed.get("quantity") not in factors:
        guessed["quantity"] = next(name for name in used if name != price)
    is_money = price in used or any(suggest.names(name, suggest.MONEY) for name in used)
    if not (is_money or given.get("price") or given.get("quantity")):
        guessed = {role: name for role, name in guessed.items() if role not in ("price", "quantity") or name in used}
    return {role: name for role, name in (guessed | given).items() if name}
