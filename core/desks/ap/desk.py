"""The AP queue, as the registry loads it."""

from core.desks.ap import beliefs, importers, model_read
from core.desks.ap.books import Layout, Recurring
from core.desks.ap.case import ApThresholds, Bill
from core.desks.ap.records import Queued
from core.desks.ap.replay import REPLAY
from core.desks.ap.run import Run
from core.desks.contract import Desk
from core.evidence import clock
from core.evidence.report import Report
from core.ledger.books import Books
from core.memory.history import History


def _prepare(bill: Bill, limits: ApThresholds, books: Books) -> Run:
    return Run([bill], limits, books, clock.today())


def _judge(run: Run, history: History | None) -> Report:
    """One invoice as it would be judged now. Only `api.ap.check` puts an invoice in the queue."""
    return next(judged.report for judged in run.judge(history, again=True) if judged.match.bill.id == run.bills[0].id)


DESK = Desk(
    case=Bill,
    thresholds=ApThresholds,
    kinds=[*(importer.body for importer in importers.ALL.values()), Queued, Recurring, Layout],
    importers=importers.ALL,
    export_heading="Invoice check",
    first_read=_prepare,
    conclude=_judge,
    question=model_read.question,
    take_answer=model_read.take_answer,
    beliefs=beliefs.beliefs,
    replay=REPLAY,
    as_policy=beliefs.as_policy,
)
