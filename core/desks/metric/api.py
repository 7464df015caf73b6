"""Metric why's own calls, offered as `api.metric`."""

from core.desks.metric.case.column_question import ColumnQuestion
from core.desks.metric.case.inquiry import Definition, Inquiry
from core.desks.metric.reading.questions import Unclear
from core.desks.metric.records import Format, Investigation, SavedMetric, Scan, Word
from core.desks.metric.rules.rows import Row
from core.desks.metric.service.column_answers import remember_column
from core.desks.metric.service.connections import add_connection, connections, remove_connection
from core.desks.metric.service.definitions import define, suggestions
from core.desks.metric.service.follow_ups import drill_down, follow_up, reopened
from core.desks.metric.service.inquiries import define_for_questions, inquire, periods
from core.desks.metric.service.investigations import formats, record, recorded_from, save_metric, set_format
from core.desks.metric.service.meanings import remember_word
from core.desks.metric.service.saved import metric_in, saved_metric, saved_metrics
from core.desks.metric.service.scans import latest_scans, scan
from core.desks.metric.service.specs import Spec
from core.desks.metric.service.tables import Source, Warehouse
from core.desks.metric.service.typed_questions import Understood, understand

__all__ = [
    "ColumnQuestion",
    "Definition",
    "Format",
    "Inquiry",
    "Investigation",
    "Row",
    "SavedMetric",
    "Scan",
    "Source",
    "Spec",
    "Unclear",
    "Understood",
    "Warehouse",
    "Word",
    "add_connection",
    "connections",
    "define",
    "define_for_questions",
    "drill_down",
    "follow_up",
    "formats",
    "inquire",
    "latest_scans",
    "metric_in",
    "periods",
    "record",
    "recorded_from",
    "remember_column",
    "remember_word",
    "remove_connection",
    "reopened",
    "save_metric",
    "saved_metric",
    "saved_metrics",
    "scan",
    "set_format",
    "suggestions",
    "understand",
]  # fmt: skip
