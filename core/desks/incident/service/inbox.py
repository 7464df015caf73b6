"""The inbox, which the webhook fills."""

import io
from collections.abc import Iterator
from datetime import timedelta

from core.desks.incident.case import Incident
from core.desks.incident.reading import vendors
from core.desks.incident.reading.alerts import MAX_JSON, of_notices, read_alert
from core.desks.incident.records import NO_CAUSE, WAITING, Received
from core.desks.incident.rules.postmortem import Postmortem
from core.engine.callers import Caller, label_counts, stored
from core.errors import BadInput
from core.evidence.digests import digest
from core.evidence.records import Draft, Record
from core.evidence.report import Report
from core.evidence.work import Waiting
from core.intake.encodings import decode
from core.intake.files import read_json
from core.ledger.changes import Tally, changing
from core.ledger.database import now
from core.ledger.records import Records

MAX_BODY = MAX_JSON
_LATEST = 200  # entries that the inbox lists
# Sentry has one id for every flare of an issue, and some senders give no id or time at all. After this long, their
# alert is news again.
_QUIET = timedelta(days=1)


def receive(caller: Caller, body: bytes) -> Tally:
    """Put a payload's alerts in the inbox, each once however often it is sent."""
    caller.require("analyst", "incident")
    if len(body) > MAX_BODY:
        raise BadInput(f"The payload is over the limit of {MAX_BODY >> 20} MB.")
    arrived = dict(_entries(body))
    workspace = caller.open_workspace()
    with changing(workspace, caller.actor) as changes:
        known = {key: Records(workspace).get(Received, key) for key in arrived}
        drafts = [Draft(key, _merged(known[key], entry), "the webhook") for key, entry in arrived.items()]
        return changes.save(drafts, "received")


def inbox(caller: Caller, *, everything: bool = False) -> list[Record[Received]]:
    """What waits, latest first. With `everything`, also the latest of what was triaged, dismissed or resolved."""
    caller.require("viewer", "incident")
    return stored(caller, Received, None if everything else WAITING, _LATEST)


def case_of(caller: Caller, key: str) -> Incident:
    """An alert of the inbox, as a case for `answer`."""
    caller.require("viewer", "incident")
    entry = Records(caller.required_workspace()).get(Received, key)
    if not entry or entry.retracted:
        raise BadInput(f"The inbox has no alert {key}.", "List them with: precedent incidents inbox")
    return Incident(alert=entry.body.alert, inbox=key)


def mark_triaged(caller: Caller, case: Incident, report: Report) -> Report:
    """Note in the inbox that the case's alert has a saved report now. Returns that report."""
    caller.require("analyst", "incident")
    if case.inbox and report.saved:
        _mark(caller, case.inbox, "triaged", report=report.id)
    return report


def dismiss(caller: Caller, key: str, *, undo: bool = False) -> None:
    """Take an alert out of the inbox with no triage, or with `undo` put it back."""
    caller.require("analyst", "incident")
    _mark(caller, key, "put back" if undo else "dismissed", dismissed=not undo)


def waiting(caller: Caller) -> list[Waiting]:
    """Lines for Home on what waits for a person."""
    caller.require("viewer", "incident")
    alerts = sum(label_counts(caller, Received, WAITING).values())
    causeless = sum(label_counts(caller, Postmortem, NO_CAUSE).values())
    counts = {
        ("Alerts in the inbox", "Inbox"): alerts,
        ("Postmortems in which no cause was found", "Postmortems"): causeless,
    }
    return [Waiting(f"{what}: {number:,}", number, tab) for (what, tab), number in counts.items() if number]


def _mark(caller: Caller, key: str, why: str, **state: object) -> None:
    with changing(caller.required_workspace(), caller.actor) as changes:
        changes.revise(Received, key, lambda entry: entry.model_copy(update=state), why, "the inbox")


def _entries(body: bytes) -> Iterator[tuple[str, Received]]:
    received = now().replace(microsecond=0)
    try:
        found = vendors.notices(read_json(decode("The payload", body).text))
    except (ValueError, RecursionError):
        found = None
    if found is None:
        alert = read_alert("payload.json" if body.lstrip()[:1] == b"{" else "The payload", io.BytesIO(body))
        yield _key(alert.model_dump_json()), Received(alert=alert, received=received)
    for notice in found or ():
        entry = Received(
            alert=of_notices([notice]), received=received, changed=notice.changed, critical=notice.critical
        )
        yield _key(f"{notice.vendor} {notice.identity}"), entry


def _merged(known: Record[Received] | None, new: Received) -> Received:
    """Senders repeat themselves, and their messages can arrive out of order."""
    if known is None:
        return new
    old = known.body
    since = new.changed - old.changed if new.changed and old.changed else None
    undated = not (new.alert.started or old.changed)  # as plain text and Grafana's old alerts are
    if new.alert.resolved:
        if old.alert.resolved or (since and since < timedelta(0)):
            return old
        return old.model_copy(update={"alert": old.alert.model_copy(update={"resolved": True}), "changed": new.changed})
    if old.alert.resolved:
        return new if undated or (since and since > timedelta(0)) else old
    if new.critical and not old.critical and not (since and since < timedelta(0)):
        # What was put aside as a warning is news again. A stored entry may not say how grave it was.
        return new if old.critical is False else old.model_copy(update={"critical": True})
    if since and since > _QUIET and new.alert.vendor == "Sentry":
        return new
    if undated and not old.waits and new.received - old.received > _QUIET:
        return new
    if new.alert.traces and not old.alert.traces:  # Sentry tells of an issue first, and of its event afterwards
        return old.model_copy(update={"alert": new.alert})
    return old


def _key(identity: str) -> str:
    return f"a-{digest(identity, 12)}"
