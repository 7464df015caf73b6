"""Incident triage's own calls, offered as `api.incident`."""

from core.desks.incident.case import Incident
from core.desks.incident.outcomes import Correction, Happened
from core.desks.incident.records import RESULT_WORDS, Postmortem, Received
from core.intake.incidents.results import Result
from core.workflows.incident.receiving import MAX_BODY, case_of, dismiss, inbox, mark_triaged, receive, waiting
from core.workflows.incident.remembering import (
    after_import,
    correct,
    postmortem,
    postmortems,
    read_with_model,
    record,
    recorded_from,
    runbook,
    services,
)
from core.workflows.incident.tokens import WebhookOff, WrongToken, admit, make_token, revoke_token, webhook_is_on
from core.workflows.incident.triaging import prepared_case, read, with_logs

__all__ = [
    "MAX_BODY", "RESULT_WORDS", "Correction", "Happened", "Incident", "Postmortem", "Received", "Result", "WebhookOff",
    "WrongToken", "admit", "after_import", "case_of", "correct", "dismiss", "inbox", "make_token", "mark_triaged",
    "postmortem", "postmortems", "prepared_case", "read", "read_with_model", "receive", "record", "recorded_from",
    "revoke_token", "runbook", "services", "waiting", "webhook_is_on", "with_logs",
]  # fmt: skip
