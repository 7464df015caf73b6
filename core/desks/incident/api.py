"""Incident triage's own calls, offered as `api.incident`."""

from core.desks.incident.case import Incident
from core.desks.incident.records import Received, Result
from core.desks.incident.rules.outcomes import Correction, Happened
from core.desks.incident.rules.postmortem import Postmortem
from core.desks.incident.service.cases import read, with_logs
from core.desks.incident.service.inbox import case_of, dismiss, inbox, mark_triaged, receive
from core.desks.incident.service.postmortems import (
    add_signature,
    correct,
    postmortem,
    postmortems,
    read_with_model,
    record,
)
from core.desks.incident.service.runbooks import runbook, services
from core.desks.incident.service.tokens import make_token, revoke_token, webhook_is_on

__all__ = [
    "Correction",
    "Happened",
    "Incident",
    "Postmortem",
    "Received",
    "Result",
    "add_signature",
    "case_of",
    "correct",
    "dismiss",
    "inbox",
    "make_token",
    "mark_triaged",
    "postmortem",
    "postmortems",
    "read",
    "read_with_model",
    "receive",
    "record",
    "revoke_token",
    "runbook",
    "services",
    "webhook_is_on",
    "with_logs",
]
