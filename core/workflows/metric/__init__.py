"""Metric why's own calls, offered as `api.metric`."""

from core.desks.metric.case import LINKS, ROLES, WEEKDAYS, Definition, Inquiry
from core.desks.metric.records import CAUSE_WORDS, CAUSES, Format, Investigation
from core.desks.metric.rows import Row, segment_name
from core.desks.metric.watching import CheckState, watching_checks
from core.intake.frames import SUFFIXES
from core.workflows.metric.asking import inquire, periods
from core.workflows.metric.connections import add_connection, connections, remove_connection
from core.workflows.metric.defining import define, suggestions
from core.workflows.metric.demo import EXAMPLES, example_metric, finish_demo, outage_case, prepared_case
from core.workflows.metric.following import drill_down, follow_up, reopened
from core.workflows.metric.recording import formats, record, recorded_from, save_metric, set_format, waiting
from core.workflows.metric.saved import metric_in, saved_metric, saved_metrics
from core.workflows.metric.specs import Spec
from core.workflows.metric.tables import Source, Warehouse

__all__ = [
    "CAUSES", "CAUSE_WORDS", "EXAMPLES", "LINKS", "ROLES", "SUFFIXES", "WEEKDAYS", "CheckState", "Definition", "Format",
    "Inquiry", "Investigation", "Row", "Source", "Spec", "Warehouse", "add_connection", "connections", "define",
    "drill_down", "example_metric", "finish_demo", "follow_up", "formats", "inquire", "metric_in", "outage_case",
    "periods", "prepared_case", "record", "recorded_from", "remove_connection", "reopened", "save_metric",
    "saved_metric", "saved_metrics", "segment_name", "set_format", "suggestions", "waiting", "watching_checks",
]  # fmt: skip
