"""What waits to be checked: stored drafts, pack sizes, and the kinds of charges."""

from collections.abc import Iterator, Sequence
from typing import Any, get_args

from core.desks.ap.case import Bill
from core.desks.ap.records.books import Pack
from core.desks.ap.records.drafts import StoredDraft
from core.desks.ap.records.history import ChargeKind, ChargeWording, wording_key
from core.desks.ap.records.queue import Queued
from core.desks.ap.rules.charges import Charges
from core.desks.ap.service import uploads
from core.desks.ap.service.queue import check, refresh
from core.engine.answers import lane
from core.engine.callers import Caller
from core.engine.case_files import delete_files, keep_files
from core.errors import BadInput
from core.evidence.digests import digest
from core.evidence.figures import plain
from core.evidence.readings import Reading, Reply, WaitingReading, reading_id, to_check
from core.evidence.records import Body, Draft
from core.evidence.redaction import MASK
from core.evidence.wording import some
from core.intake.amounts import read_typed
from core.intake.validation import validated
from core.ledger.books import Books
from core.ledger.changes import changing

_LIKE = 0.5  # the least similarity at which a confirmed wording suggests its kind
_KINDS = ", ".join(get_args(ChargeKind)).replace("_", " ")


def keep_drafts(caller: Caller, found: Sequence[uploads.Unconfirmed]) -> None:
    """They then wait, with their files, until a person has checked them."""
    caller.require("analyst", "ap")
    for one in found:
        # The one reading that is always asked carries what is new on the page.
        new = {"doubt": f"New on its page: {some(one.new_text, 6, '; ')}. Is it still to be paid, and how?"}
        readings = [
            r.model_copy(update=new) if r.field == "payment" and one.new_text else r for r in one.draft.readings
        ]
        draft = one.draft.model_copy(update={"readings": readings, "text": []})
        stored = StoredDraft(digest=digest(one.upload.data), file=one.upload.name, draft=draft)
        _save(caller, [stored], "read")
        if not any(MASK in page for page in one.draft.text):  # or the file would hold what its text has had masked
            keep_files(caller, stored.printed.model_copy(update={"original": one.upload.data}))


def drafts(caller: Caller) -> list[StoredDraft]:
    """Those that wait, oldest first."""
    caller.require("viewer", "ap")
    found = Books(caller.existing_workspace()).labelled(StoredDraft, ["waits"])
    return [record.body for record in sorted(found, key=lambda record: (record.recorded_at, record.body.file))]


def discard_draft(caller: Caller, stored: StoredDraft) -> None:
    caller.require("analyst", "ap")
    _save(caller, [stored.model_copy(update={"waits": False})], "discarded")
    delete_files(caller, stored.printed)


def waiting(caller: Caller) -> list[WaitingReading]:
    found = [(stored.file, one) for stored in drafts(caller) for one in to_check(stored.draft.readings)]
    found += [(one.where, one) for one in questions(caller)]
    return [WaitingReading.model_validate(dict(one) | {"desk": "ap", "title": title}) for title, one in found]


def questions(caller: Caller) -> list[Reading]:
    """What the waiting invoices ask. Hindsight suggests a charge's kind, for all wordings in one trip."""
    caller.require("viewer", "ap")
    asked = dict(_asked(caller))
    wordings = [one.quote for one in asked.values() if one.field == "charge"]
    history, _ = lane(caller, memory=True, save=False)
    if not (wordings and history and history.all(ChargeWording)):
        return list(asked.values())
    for wording, hits in zip(wordings, history.like(ChargeWording, wordings), strict=True):
        if hits and hits[0].similarity >= _LIKE:
            near, key = hits[0].record.body, wording_key(wording)
            doubt = f"It is like {near.wording}, which was confirmed. One of: {_KINDS}."
            suggested = {"value": near.charge, "shown": near.charge.replace("_", " "), "doubt": doubt}
            asked[key] = asked[key].model_copy(update=suggested)
    return list(asked.values())


def take(caller: Caller, replies: Sequence[Reply], added: dict[str, Any] | None = None) -> None:
    """A draft joins the queue once nothing in it is left to check. `added` holds fields that it has no reading of."""
    caller.require("analyst", "ap")
    said = {reply.id: reply for reply in replies}
    stored = [one for one in drafts(caller) if any(reading.id in said for reading in one.draft.readings)]
    asked = [one for one in questions(caller) if one.id in said] if not stored or len(said) > 1 else []
    if said.keys() - {one.id for one in (*asked, *(reading for each in stored for reading in each.draft.readings))}:
        raise BadInput("That reading no longer waits. Reload the page.")
    answers = [_answer(caller, one, said[one.id]) for one in asked]
    checked = [_checked(one, said) for one in stored]
    whole = [(one, _values(one) | (added or {})) for one in checked if not to_check(one.draft.readings)]
    for one, values in whole:
        uploads.as_invoice(one.draft, values)  # a refusal comes before anything is stored
    _save(caller, [*answers, *checked], "checked")
    bills: list[Bill] = [uploads.confirm_draft(caller, one, values) for one, values in whole]
    if bills:
        check(caller, bills)
    elif answers:
        refresh(caller)


def _checked(stored: StoredDraft, said: dict[str | None, Reply]) -> StoredDraft:
    readings = []
    for one in stored.draft.readings:
        if reply := said.get(one.id):
            if reply.field and reply.field != one.field:
                raise BadInput(f"{one.label} stays {one.label.lower()}. Correct its value instead.")
            text = "" if reply.drop else one.shown if reply.value is None else reply.value.strip()
            uploads.typed(one.field, text)
            by = one.by if text == one.shown else "person"
            one = one.model_copy(update={"value": text, "shown": text, "status": "confirmed", "by": by, "doubt": ""})
        readings.append(one)
    return stored.model_copy(update={"draft": stored.draft.model_copy(update={"readings": readings})})


def _values(stored: StoredDraft) -> dict[str, Any]:
    """One that was read, and accepted as it was, keeps the value that the reader parsed."""
    return {
        one.field: one.value
        for one in stored.draft.readings
        if one.by == "person" or getattr(stored.draft, one.field) is None
    }


def _asked(caller: Caller) -> Iterator[tuple[str, Reading]]:
    items = [record.body for record in Books(caller.existing_workspace()).labelled(Queued, ["undecided"])]
    history, _ = lane(caller, memory=True, save=False)
    charges = Charges({record.key: record.body.charge for record in history.all(ChargeWording)} if history else {})
    for item in sorted(items, key=lambda item: item.sequence):
        where = f"{item.invoice.vendor} {item.invoice.number}"
        for wording in (wording for wording in item.charges if not charges.is_known(wording)):
            key = wording_key(wording)
            yield key, _question(key, "charge", "Kind of charge", "", wording, where, f"One of: {_KINDS}.")
        for pack in item.packs:
            size, doubt = plain(pack.size) if pack.size else "", "How many of the smaller unit does the larger hold?"
            yield pack.key, _question(pack.key, "pack_size", "Pack size", size, pack.text, where, doubt)


def _question(key: str, field: str, label: str, value: str, quote: str, where: str, doubt: str) -> Reading:
    return Reading(
        id=reading_id("ap", field, key), field=field, label=label, value=value, shown=value, status="to_check",
        quote=quote, where=where, by="rules", doubt=doubt, decisive=True,
    )  # fmt: skip


def _answer(caller: Caller, reading: Reading, reply: Reply) -> Body:
    text = (reading.shown if reply.value is None else reply.value).strip()
    if reading.field == "charge":
        kind = "other" if reply.drop else text.lower().replace(" ", "_")
        if kind not in get_args(ChargeKind):
            raise BadInput(f"Say what kind of charge {reading.quote} is: {_KINDS}.")
        return ChargeWording.model_validate({"wording": reading.quote, "charge": kind})
    if reply.drop or not text:
        raise BadInput(f"{reading.quote} Give the pack size, or decide the invoice.")
    key = next(key for key, one in _asked(caller) if one.id == reading.id)
    return validated(
        Pack, {"key": key, "text": reading.quote, "size": read_typed("pack size", text).value}, {"size": "A pack size"}
    )


def _save(caller: Caller, bodies: Sequence[Body], why: str) -> None:
    with changing(caller.open_workspace(), caller.actor) as changes:
        for body in bodies:
            if changes.save([Draft(body.natural_key(), body, f"an entry by {caller.actor}")], why).retracted:
                changes.set_retracted(type(body), body.natural_key(), False, why)
