"""A change split by the values of one column."""

from contextlib import closing

from core.desks.metric.case.inquiry import Inquiry, MetricThresholds
from core.desks.metric.reading.columns import column
from core.desks.metric.rules.checks import partial
from core.desks.metric.rules.engine import OpenEngine
from core.desks.metric.rules.leaves import as_percentiles, by_value, leaves_of
from core.desks.metric.rules.rows import Row, rounded, row_of
from core.desks.metric.rules.study import Study

_MOST_ROWS = 12


def split(case: Inquiry, limits: MetricThresholds, open_engine: OpenEngine, by: str) -> tuple[Study, list[Row]]:
    with closing(open_engine(case.metric.table)) as engine:
        study = Study(case, limits, engine, open_engine, ())
        partial.check(study)  # it cuts both periods alike
        return study, _rows(study, column(by, case.metric.table.columns))


def _rows(study: Study, name: str) -> list[Row]:
    """Each value with its part of the change, the largest first and the rest as one."""
    leaves = leaves_of(study, [name])
    values = sorted(by_value(leaves, 0), key=lambda one: (-abs(one.change), str(one.where[name])))
    rows = list(map(row_of, as_percentiles(study, leaves, values[:_MOST_ROWS])))
    if rest := values[_MOST_ROWS:]:
        rows.append(
            Row(where={}, others=len(rest), change=rounded(study.compared_change - sum(row["change"] for row in rows)))
        )
    return rows
