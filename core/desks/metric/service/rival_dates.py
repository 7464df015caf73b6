"""A table with several columns of dates that fall in different months. Only a person knows which one is meant."""

from contextlib import closing

from core.desks.metric.case.inquiry import Table
from core.desks.metric.reading import suggest
from core.desks.metric.reading.sql import TEMPORAL, quote, table_sql
from core.desks.metric.service.column_answers import answers_on
from core.desks.metric.service.connections import home
from core.desks.metric.service.engines import open_engine
from core.engine.callers import Caller
from core.errors import Ambiguous, BadInput

_FILLED = 0.9  # of the rows; a column with fewer dates tells of something that only some rows have


class WhichDate(Ambiguous):
    def __init__(self, table: Table, names: list[str]) -> None:
        question = f"The dates in {' and '.join(names)} fall in different months. By which do the rows count?"
        super().__init__(question, "date", dict.fromkeys(names, "dates"))
        self.table = table
        hint = " or ".join(f'--column "{name}=date"' for name in names)
        BadInput.__init__(self, question, f"Say which, once, with {hint}. For this run alone, give --date.")


def date_as_told(caller: Caller, table: Table) -> str | None:
    """The column that a person chose, or None where the first will do. Raises `WhichDate` where it may not."""
    if told := next(iter(answers_on(caller, table, "date")), None):
        return told
    dated = [name for name, kind in table.columns.items() if kind in TEMPORAL]
    first, *others = [name for name in dated if not suggest.names(name, suggest.LOAD_STAMP)] or [""]
    if not others or first.casefold() == "date":
        return None
    months = ", ".join(
        f"SUBSTRING(CAST({quote(name)} AS TEXT), 1, 7) AS m{n}" for n, name in enumerate([first, *others])
    )
    counts = (f"COUNT(m{n}), COUNT(CASE WHEN m{n} <> m0 THEN 1 END)" for n in range(1, len(others) + 1))
    top = f"(SELECT {months} FROM {table_sql(table)} LIMIT {suggest.SAMPLE_ROWS}) AS s"
    with closing(open_engine(table, str(home(caller)))) as engine:
        [(rows, *found)] = engine.ask(f"SELECT COUNT(m0), {', '.join(counts)} FROM {top}")
    each = zip(others, found[::2], found[1::2], strict=True)
    if rivals := [name for name, given, apart in each if given >= _FILLED * rows and 2 * apart > rows]:
        raise WhichDate(table, [first, *rivals])
    return None
