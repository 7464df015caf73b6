"""What people have said about a table's figures, for every table with the same columns."""

from core.desks.metric.case.inquiry import Table
from core.desks.metric.reading import columns
from core.desks.metric.reading.expressions import arithmetic
from core.desks.metric.reading.sql import TEMPORAL
from core.desks.metric.records import ColumnAnswer
from core.desks.metric.service.storing import store
from core.engine.callers import Caller, stored
from core.engine.records import retract
from core.errors import BadInput
from core.evidence.records import Record
from core.intake.validation import validated


def remember_column(caller: Caller, table: Table, column: str, answer: str) -> Record[ColumnAnswer]:
    """Say that it is a `flow`, `level` or `rate`; or `money`, a plain `number`, or all in a currency such as USD.
    Of several columns of dates, one is the `date`."""
    caller.require("analyst", "metric")
    is_the_date = answer.strip().lower() == "date"
    name = columns.column(column, table.columns) if is_the_date else arithmetic(column, table.columns).text
    if is_the_date and table.columns[name] not in TEMPORAL:
        raise BadInput(f"The column {name} holds no dates.")
    body = validated(ColumnAnswer, {"column": name, "answer": answer, "table": table.name, "columns": table.layout})
    return store(caller, body.natural_key(), body, "explained a column", restore=True)


def forget_column(caller: Caller, said: ColumnAnswer) -> None:
    """It is asked about again where it matters."""
    caller.require("manager", "metric")
    retract(caller, ColumnAnswer.kind, said.natural_key(), "The answer was taken back.")


def explained_columns(caller: Caller, table: Table) -> list[ColumnAnswer]:
    caller.require("viewer", "metric")
    return [found.body for found in stored(caller, ColumnAnswer, f"columns:{table.layout}")]


def answers_on(caller: Caller, table: Table, about: str) -> dict[str, str]:
    return {one.column: one.answer for one in explained_columns(caller, table) if one.about == about}
