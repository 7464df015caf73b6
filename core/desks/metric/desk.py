"""Metric why, as the registry loads it."""

from core.desks.contract import Desk
from core.desks.metric import beliefs, model_read, report, run
from core.desks.metric.case import Inquiry, MetricThresholds
from core.desks.metric.importers import EVENTS, FORMATS, INVESTIGATIONS
from core.desks.metric.records import Format, Investigation, SavedMetric
from core.desks.metric.replay import REPLAY
from core.evidence.events import Event

DESK = Desk(
    case=Inquiry,
    thresholds=MetricThresholds,
    kinds=[Investigation, Event, Format, SavedMetric],
    importers={Investigation.kind: INVESTIGATIONS, Event.kind: EVENTS, Format.kind: FORMATS},
    export_heading="Metric investigation",
    first_read=run.first_read,
    conclude=report.conclude,
    question=model_read.question,
    take_answer=model_read.take_answer,
    beliefs=beliefs.beliefs,
    replay=REPLAY,
)
