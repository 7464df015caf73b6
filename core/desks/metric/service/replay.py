"""Confirmed investigations, asked again."""

from collections.abc import Iterator, Mapping
from functools import partial

from core.desks.metric.case.inquiry import FORECAST, PREVIOUS, Inquiry, Table
from core.desks.metric.details import MetricDetails
from core.desks.metric.records import Investigation, SavedMetric
from core.desks.metric.service.engines import file_of, home_of, stored_connections
from core.engine.trials import Measure, Replay, Trial
from core.evidence.records import slug
from core.evidence.report import Report
from core.ledger.books import Books
from core.memory.history import History


def _score(cause: str, report: Report) -> dict[str, float]:
    details = MetricDetails.of(report)
    return {"cause": report.verdict == cause, "checks": details.checks_run, "queries": details.queries}


def _case(past: Investigation, saved: Mapping[str, SavedMetric]) -> Inquiry | None:
    """As it was asked. An imported investigation is asked of the saved metric that it names."""
    if past.case:
        case = Inquiry.model_validate_json(past.case)
    elif past.period and (metric := saved.get(slug(past.metric))):
        if past.baseline == FORECAST and not metric.definition.expected:
            return None
        case = Inquiry(
            metric=metric.definition,
            period=past.period,
            baseline=past.baseline or PREVIOUS,
            where=(past.where,) if past.where else (),
            home=metric.home,
        )
    else:
        return None
    if not all(_is_at_hand(table, case.home) for table in (case.metric.table, *case.metric.links.values())):
        return None
    return case.model_copy(update={"until": past.confirmed_on, "all_checks": False, "audience": ""})


def _is_at_hand(table: Table, home: str) -> bool:
    if table.connection:
        return table.connection in stored_connections(home_of(home))
    return file_of(table, home).is_file()


def trials(history: History, books: Books) -> Iterator[Trial]:
    saved = {record.key: record.body for record in books.all(SavedMetric)}
    for record in reversed(history.all(Investigation)):
        past = record.body
        if case := _case(past, saved):
            title = ", ".join(filter(None, [past.metric, past.where, past.period]))
            yield Trial(record.key, title, past.confirmed_on, case, [record], partial(_score, past.cause))


REPLAY = Replay(
    [
        Measure("checks", "Checks run", "lower", share=False),
        Measure("queries", "Queries", "lower", share=False),
        Measure("cause", "The confirmed cause", "higher"),
    ],
    trials,
    "A case is a confirmed investigation whose table is still at hand, without any row dated after its confirmation. "
    "Memory off runs every check; memory on orders them and may stop, so the cause should be the same in both. "
    "A table that was mended since, as a warehouse's often is, no longer shows the fault that was found then.",
    "A metric's own investigations come from the ledger. Hindsight weighs them, and adds those of kindred metrics, "
    "which matters most while a metric has few of its own. It also suggests what an unknown word means, which a "
    "replay does not score.",
)
