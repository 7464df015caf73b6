"""The AP queue, as the registry loads it."""

from core.desks.ap.case import ApThresholds, Bill
from core.desks.ap.details import ApDetails
from core.desks.ap.reading import deliveries, importers, order_lines
from core.desks.ap.records.books import Layout, OrderLine, Pack, Receipt, Recurring, Vendor
from core.desks.ap.records.coding import Coding
from core.desks.ap.records.drafts import StoredDraft
from core.desks.ap.records.history import ChargeWording
from core.desks.ap.records.payments import Batch, Payer
from core.desks.ap.records.queue import Queued
from core.desks.ap.rules.beliefs import as_policy
from core.desks.ap.rules.counts import COUNTABLES
from core.desks.ap.service import checking, demo
from core.desks.ap.service.erasing import ERASING
from core.desks.ap.service.explanation import question, take_answer
from core.desks.ap.service.overview import waiting, would_change
from core.desks.ap.service.queue import enqueue
from core.desks.ap.service.replay import REPLAY
from core.desks.ap.service.run import Run, beliefs
from core.desks.ap.service.sources import source
from core.engine.contract import Desk, Unchecked

DESK = Desk(
    case=Bill,
    thresholds=ApThresholds,
    details=ApDetails,
    kinds=[
        *(importer.body for importer in importers.ALL.values()),
        Queued,
        Batch,
        Payer,
        Coding,
        Recurring,
        Layout,
        Pack,
        ChargeWording,
        StoredDraft,
    ],
    importers=importers.ALL,
    erasing=ERASING,
    countables=COUNTABLES,
    export_heading="Invoice check",
    first_read=Run,
    conclude=Run.reports,
    enqueue=enqueue,
    question=question,
    take_answer=take_answer,
    beliefs=beliefs,
    replay=REPLAY,
    as_policy=as_policy,
    prepared_case=demo.prepared_case,
    headline=demo.headline,
    finish_demo=demo.finish_demo,
    keeps_its_dates=demo.keeps_its_dates,
    source=source,
    unchecked=Unchecked(checking.waiting, checking.take, "Queue"),
    waiting=waiting,
    known_again={Vendor.kind: importers.VENDORS.matched, OrderLine.kind: order_lines.known_again},
    told_apart={Receipt.kind: deliveries.told_apart},
    would_change=would_change,
)
