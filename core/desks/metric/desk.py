"""Metric why, as the registry loads it."""

from core.desks.metric.case.inquiry import Inquiry, MetricThresholds
from core.desks.metric.details import MetricDetails
from core.desks.metric.reading.importers import EVENTS, FORMATS, INVESTIGATIONS
from core.desks.metric.records import ColumnAnswer, Format, Investigation, SavedMetric, Scan, Word
from core.desks.metric.rules.counts import COUNTABLES
from core.desks.metric.rules.export import export_parts
from core.desks.metric.service import model_read, precedents, report
from core.desks.metric.service.demo import finish_demo, headline, prepared_case, scenes
from core.desks.metric.service.erasing import ERASING
from core.desks.metric.service.investigations import waiting
from core.desks.metric.service.replay import REPLAY
from core.engine.contract import Desk, one_by_one
from core.evidence.events import Event, Outage

DESK = Desk(
    case=Inquiry,
    thresholds=MetricThresholds,
    details=MetricDetails,
    kinds=[Investigation, Event, Format, SavedMetric, Word, ColumnAnswer, Scan, Outage],
    importers={Investigation.kind: INVESTIGATIONS, Event.kind: EVENTS, Format.kind: FORMATS},
    erasing=ERASING,
    countables=COUNTABLES,
    export_heading="Metric investigation",
    export_parts=export_parts,
    first_read=one_by_one(report.first_read),
    conclude=one_by_one(report.conclude),
    question=model_read.question,
    take_answer=model_read.take_answer,
    beliefs=precedents.beliefs,
    replay=REPLAY,
    prepared_case=prepared_case,
    waiting=waiting,
    finish_demo=finish_demo,
    headline=headline,
    story=scenes,
)
