"""Past incidents: recording one, correcting one, and a model's reading of one."""

from collections.abc import Sequence

from core.desks.incident.case import Incident
from core.desks.incident.rules import outcomes
from core.desks.incident.rules.outcomes import Correction, Happened
from core.desks.incident.rules.postmortem import Postmortem
from core.desks.incident.rules.readings import readings_of, replied
from core.desks.incident.rules.signature import signed, with_signature
from core.desks.incident.service import model_postmortem
from core.desks.incident.service.model_postmortem import PostmortemReading
from core.engine import answers
from core.engine.callers import Caller, stored
from core.errors import BadInput
from core.evidence.readings import Reply, WaitingReading, to_check
from core.evidence.records import Draft, Record
from core.evidence.report import Report
from core.evidence.wording import joined
from core.ledger import reports
from core.ledger.changes import changing
from core.ledger.records import Records
from core.llm.model import Spent
from core.llm.reader import Reader

_MOST_UNREAD = 10  # once more wait for the model, an import stops asking it: a folder must not stall on a free key


def record(caller: Caller, report_id: str, happened: Happened) -> Record[Postmortem]:
    """Say what happened after a triage. Said again for the same report, it revises the same record."""
    caller.require("analyst", "incident")
    saved = answers.report_at(caller, "incident", report_id)
    assert isinstance(saved.case, Incident)
    key = f"incident-{report_id.removeprefix('r-')}"
    with changing(caller.required_workspace(), caller.actor) as changes:
        before = Records(changes.workspace).get(Postmortem, key)
        if before and before.retracted:
            raise BadInput(f"{key} is retracted.", f"Restore it with: precedent unretract postmortems {key}")
        past = outcomes.incident_of(saved.case, saved.report, happened, caller.actor, before.body if before else None)
        if not past.service and past.repeats and (repeated := Records(changes.workspace).get(Postmortem, past.repeats)):
            service = "" if "service" in repeated.body.to_check else repeated.body.service
            past = signed(past.model_copy(update={"service": service}))
        if changes.save([Draft(key, past, f"what happened after {report_id}")], "what happened").erased:
            raise BadInput(f"The record {key} was erased, and cannot be made again.")
    return postmortem(caller, key)


def recorded_from(caller: Caller, report_id: str) -> Record[Postmortem] | None:
    """The incident that was recorded after this report, if one was."""
    caller.require("viewer", "incident")
    return next(iter(stored(caller, Postmortem, f"report:{report_id}")), None)


def recorded_that_day(caller: Caller, report: Report) -> str:
    """The id of another triage of this alert, after which an incident was recorded for the same day."""
    caller.require("viewer", "incident")
    found = stored(caller, Postmortem, f"triaged:{report.created_at.astimezone().date()}")
    return next((record.body.report for record in found if record.body.title == report.title), "")


def postmortems(caller: Caller) -> list[Record[Postmortem]]:
    """Every past incident that counts, latest first."""
    caller.require("viewer", "incident")
    return stored(caller, Postmortem)


def postmortem(caller: Caller, key: str) -> Record[Postmortem]:
    """One past incident, even if it is retracted."""
    caller.require("viewer", "incident")
    if found := Records(caller.required_workspace()).get(Postmortem, key):
        return found
    raise BadInput(f"There is no postmortem {key}.", "List the keys with: precedent records --kind postmortems")


def correct(caller: Caller, key: str, correction: Correction) -> Record[Postmortem]:
    """Replace parts of a postmortem. The correction outlives a repeated import."""
    caller.require("analyst", "incident")
    if correction.repeats and postmortem(caller, correction.repeats).key == key:
        raise BadInput("An incident cannot repeat itself.")
    waited = _waiting_in(postmortem(caller, key))
    with changing(caller.required_workspace(), caller.actor) as changes:
        source = postmortem(caller, key).source
        changes.revise(
            Postmortem,
            key,
            lambda past: outcomes.corrected(past, correction, caller.actor),
            "corrected",
            source,
        )
    _answer_again(caller, key, waited)
    return postmortem(caller, key)


def add_signature(caller: Caller, key: str, line: str) -> Record[Postmortem]:
    """Say that a line shows this incident's cause and no other, so that an alert which has it is a repeat."""
    caller.require("analyst", "incident")
    lines = with_signature(postmortem(caller, key).body, line).stated_signature
    return correct(caller, key, Correction(signature=list(lines)))


def waiting_readings(caller: Caller) -> list[WaitingReading]:
    """What was guessed of the postmortems, and waits for a person."""
    return [one for record in postmortems(caller) for one in _waiting_in(record)]


def take_replies(caller: Caller, replies: Sequence[Reply]) -> None:
    """Store what a person said of some readings, all or nothing."""
    caller.require("analyst", "incident")
    with changing(caller.required_workspace(), caller.actor) as changes:
        left = {reply.id for reply in replies}
        for record in postmortems(caller):
            past = record.body
            if ids := left & {one.id for one in readings_of(record.key, past)}:
                left -= ids
                changes.save(
                    [Draft(record.key, replied(record.key, past, replies, caller.actor), record.source)], "checked"
                )
        if left:
            raise BadInput("That reading is no longer in its postmortem. Open the postmortem to correct it.")


def _waiting_in(record: Record[Postmortem]) -> list[WaitingReading]:
    where = {"desk": "incident", "title": record.body.title}
    found = to_check(readings_of(record.key, record.body))
    return [WaitingReading.model_validate(dict(one) | where) for one in found]


def _answer_again(caller: Caller, key: str, waited: Sequence[WaitingReading]) -> None:
    """A saved report must not go on asking what is settled, or no longer read."""
    gone = {one.id for one in waited} - {one.id for one in _waiting_in(postmortem(caller, key))}
    held = (reports.holding(caller.required_workspace(), id) for id in gone)
    for id in sorted({id for holders in held for id, waits in holders.items() if waits}):
        saved = answers.report(caller, id)
        answers.answer_again(caller, saved.case, saved.report)


def after_import(caller: Caller, kind: str, keys: Sequence[str]) -> list[str]:
    """Have the model, if there is one, read what was just imported. Returns notes."""
    caller.require("analyst", "incident")
    if kind != Postmortem.kind or not caller.services.model:
        return []
    if len(unread(caller)) > _MOST_UNREAD:
        return ["The model has not read this, as more than ten wait. It can reread them from Incident triage."]
    return read_with_model(caller, keys)


def unread(caller: Caller) -> list[Record[Postmortem]]:
    """Those that neither the model nor a person has been through."""
    return [r for r in postmortems(caller) if r.body.text and not (r.body.model_has_read or r.body.checked)]


def read_with_model(caller: Caller, keys: Sequence[str] | None = None) -> list[str]:
    """Have the model read these postmortems, or all that it has not read. What it finds is to check."""
    caller.require("analyst", "incident")
    if not (model := caller.services.model):
        raise BadInput("No model is set. Add a key on the Settings page, or correct the postmortems by hand.")
    notes: list[str] = []
    records = unread(caller) if keys is None else [postmortem(caller, key) for key in keys]
    for found in (r for r in records if r.body.text and not (r.retracted or r.body.checked)):
        reader = Reader(model, Spent(), {})
        replies = model_postmortem.read(found.body, reader)
        if not replies.values:
            return [*notes, joined(f"{found.key} is still unread.", *reader.notes)]
        notes.append(joined(_take(caller, found, replies.values, replies.whole), *reader.notes))
    return notes


def _take(caller: Caller, found: Record[Postmortem], pieces: Sequence[PostmortemReading], whole: bool) -> str:
    def completed(now: Postmortem) -> Postmortem:  # a person may have corrected it while the model read
        return model_postmortem.completed(now, pieces)[0].model_copy(update={"model_has_read": whole})

    past, false = model_postmortem.completed(found.body, pieces)
    with changing(caller.required_workspace(), caller.actor) as changes:
        changes.revise(Postmortem, found.key, completed, "read by the model", found.source)
    _answer_again(caller, found.key, _waiting_in(found))
    parts = ", ".join(part.removeprefix("stated_") for part in past.read_by_model) or "nothing more"
    dropped = f"Quotations not in the text, and dropped: {false}." if false else ""
    return joined(f"The model found in {found.key}, to check: {parts}.", dropped)
