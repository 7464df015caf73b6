"""Recording what became of a deal."""

from collections.abc import Callable

from core.desks.pitch.case import Pitch, PitchThresholds
from core.desks.pitch.details import PitchDetails
from core.desks.pitch.reading.portfolio import INVESTMENTS
from core.desks.pitch.reading.profile import Profile
from core.desks.pitch.records import ENDINGS, Company, Investment, companies_of, company_label
from core.desks.pitch.rules import outcomes
from core.desks.pitch.rules.first_read import first_read
from core.desks.pitch.rules.outcomes import Happened
from core.engine import answers
from core.engine.callers import Caller, label_counts, stored
from core.errors import BadInput
from core.evidence.records import Draft, Record
from core.evidence.redaction import redact
from core.evidence.report import Report
from core.evidence.work import Waiting
from core.ledger.changes import Changes, changing
from core.ledger.records import Records

IMPORTERS = {Investment.kind: INVESTMENTS}


def record(
    caller: Caller, report_id: str, happened: Happened, *, company: str | None = None, description: str | None = None
) -> Record[Investment]:
    """Say what happened after an audit. Said again of the same deck, in any report, it revises the same record."""
    caller.require("analyst", "pitch")
    report, case = _audit(caller, report_id)
    deck = case.scope()
    typed_name, typed = (redact(" ".join((text or "").split())) for text in (company, description))
    name, currency = typed_name or outcomes.known(report, "company"), PitchDetails.of(report).currency
    description = typed or outcomes.known(report, "description")
    with changing(caller.required_workspace(), caller.actor) as changes:
        same_deck = _recorded_from(caller, report_id, deck)
        on_record = _company(caller, same_deck.body.company if same_deck else name or "")
        before = same_deck or outcomes.deal_of(happened, on_record)
        if same_deck and happened.outcome not in ENDINGS:
            deal = outcomes.as_audited(same_deck.body, report, name, description)
        elif before:
            deal = before.body
        else:
            description = description or (on_record.description if on_record else None)
            deal = outcomes.new_deal(report, name, description, deck, _profile(caller, case))
            if not name and _company(caller, deal.company):
                raise BadInput(
                    f"The deck may be from {deal.company}, which is on record. Give the company's name.",
                    "Use --company.",
                )
        if on_record and on_record.cheques and happened.outcome in ENDINGS:
            key = _end(changes, on_record, happened, currency, f"what happened after {report_id}")
        else:
            deal = outcomes.updated(deal, happened, currency)
            key = before.key if before else free_key(changes, deal.natural_key())
            changes.save([Draft(key, deal, f"what happened after {report_id}")], "what happened")
    return saved(caller, key)


def recorded_from(caller: Caller, report_id: str) -> Record[Investment] | None:
    """The deal that was recorded after this report, or after another of the same deck."""
    caller.require("viewer", "pitch")
    return _recorded_from(caller, report_id, _audit(caller, report_id)[1].scope())


def waiting(caller: Caller) -> list[Waiting]:
    """What waits for a person, a line for each kind."""
    caller.require("viewer", "pitch")
    suggested = sum(label_counts(caller, Investment, "suggested:").values())
    text = f"Red flags that a lesson suggests, to confirm: {suggested:,}"
    return [Waiting(text, suggested, "Portfolio")] if suggested else []


def update(caller: Caller, key: str, happened: Happened) -> Record[Investment]:
    """Record the outcome of one cheque, by its key, or of a whole company, by its name."""
    caller.require("analyst", "pitch")
    if not Records(caller.required_workspace()).get(Investment, key) and _company(caller, key):
        return update_company(caller, key, happened)
    return revise(caller, key, lambda deal: outcomes.updated(deal, happened), "what happened")


def update_company(caller: Caller, name: str, happened: Happened) -> Record[Investment]:
    """Record the outcome of a company, with all its cheques."""
    caller.require("analyst", "pitch")
    with changing(caller.required_workspace(), caller.actor) as changes:
        key = _end(changes, company(caller, name), happened, None, f"an entry by {caller.actor}")
    return saved(caller, key)


def confirm_flag(caller: Caller, key: str, flag: str, *, confirmed: bool = True) -> Record[Investment]:
    """Say that a past investment had a red flag, or that it did not."""
    why = f"{'confirmed' if confirmed else 'dismissed'} the red flag {flag}"
    return revise(caller, key, lambda deal: outcomes.with_flag(deal, flag, confirmed), why)


def company(caller: Caller, name: str) -> Company:
    """By its name, or by the key of any of its records."""
    caller.require("viewer", "pitch")
    keyed = Records(caller.required_workspace()).get(Investment, name)
    if found := _company(caller, name) or (_company(caller, keyed.body.company) if keyed else None):
        return found
    raise BadInput(f"The portfolio has no company {name}.")


def revise(caller: Caller, key: str, edit: Callable[[Investment], Investment], why: str) -> Record[Investment]:
    caller.require("analyst", "pitch")
    with changing(caller.required_workspace(), caller.actor) as changes:
        changes.revise(Investment, key, edit, why, source=f"an entry by {caller.actor}")
    return saved(caller, key)


def saved(caller: Caller, key: str) -> Record[Investment]:
    caller.require("viewer", "pitch")
    if found := Records(caller.required_workspace()).get(Investment, key):
        return found
    raise BadInput(f"The record {key} was erased, and cannot be made again.")


def free_key(changes: Changes, wanted: str) -> str:
    """Another record of that day may have the key, perhaps a retracted one."""
    key, number = wanted, 1
    while Records(changes.workspace).get(Investment, key):
        number += 1
        key = f"{wanted}-cheque-{number}"
    return key


def _end(changes: Changes, whole: Company, happened: Happened, currency: str | None, source: str) -> str:
    """Returns the key of the record that holds the amounts and the lesson."""
    revised = outcomes.of_company(whole, happened, currency)
    changes.save([Draft(key, deal, source) for key, deal in revised], "what happened")
    return revised[-1][0]


def _company(caller: Caller, name: str) -> Company | None:
    return next(iter(companies_of(stored(caller, Investment, company_label(name)))), None)


def _profile(caller: Caller, case: Pitch) -> Profile:
    """With the words that the audit searched by, sure or not."""
    return first_read(answers.as_checked(caller, case), PitchThresholds()).profile


def _audit(caller: Caller, report_id: str) -> tuple[Report, Pitch]:
    audit = answers.report_at(caller, "pitch", report_id)
    assert isinstance(audit.case, Pitch)
    return audit.report, audit.case


def _recorded_from(caller: Caller, report_id: str, deck: str) -> Record[Investment] | None:
    found = stored(caller, Investment, f"report:{report_id}") or stored(caller, Investment, f"deck:{deck}")
    return next(iter(found), None)
