"""What only a manager may do: settle a vendor's new account, give a standing approval, enter our own account."""

from datetime import date
from decimal import Decimal

from core.desks.ap.records.books import Period, Recurring, Vendor
from core.desks.ap.records.payments import BankFormat, Payer
from core.desks.ap.rules.approvals import BankEntry, bank_settled
from core.desks.ap.service.run import vendors_in
from core.desks.ap.service.uploads import typed_currency
from core.engine.callers import Caller
from core.errors import BadInput
from core.evidence.records import Body, Draft, Record, slug
from core.intake.amounts import Amount, read_currency, read_typed, sign_fits
from core.intake.validation import validated
from core.ledger.books import Books
from core.ledger.changes import changing
from core.ledger.records import Records

_BOUNDS = {"amount": "The most that a bill may be", "least": "The least that a bill may be"}


def confirm_bank(caller: Caller, vendor: str, iban: str, *, accept: bool = True) -> None:
    """Accept or refuse the account that an import brought. `iban` is the one that was checked."""
    caller.require("manager", "ap")
    record = _vendor(caller, vendor)
    knows_people = caller.signed_in or caller.services.settings.knows_people

    def settled(stored: Vendor) -> Vendor:
        revisions = Records(caller.required_workspace()).revisions(Vendor.kind, record.key)
        entries = [BankEntry(r.author, r.body["pending_iban"], r.body.get("pending_others", ())) for r in revisions]
        return bank_settled(stored, iban, entries, accept=accept, manager=caller.actor if knows_people else None)

    with changing(caller.required_workspace(), caller.actor) as changes:
        why = f"{'confirmed' if accept else 'refused'} the account {iban}"
        changes.revise(Vendor, record.key, settled, why, f"an entry by {caller.actor}")


def approve_recurring(
    caller: Caller,
    vendor: str,
    amount: str | Decimal,
    *,
    least: str | Decimal | None = None,
    period: Period = "month",
    currency: str | None = None,
    until: date | None = None,
) -> Recurring:
    """Let a vendor bill from `least` up to `amount`, with tax, once a period with no order."""
    caller.require("manager", "ap")
    currency, terms = typed_currency(currency), dict[str, object](period=period, until=until)
    for name, given in (("amount", amount), ("least", least)):
        if given is not None:
            bound = read_typed(name, given) if isinstance(given, str) else Amount(given)
            currency = currency or (bound.sign and read_currency(bound.sign))
            if bound.sign and currency and not sign_fits(bound.sign, currency):
                raise BadInput(f"The amount is in {bound.sign}, and the currency is {currency}.")
            terms |= {name: bound.value, "currency": currency}
    approval = validated(Recurring, terms | {"vendor": _vendor(caller, vendor).body.vendor}, _BOUNDS)
    _enter(caller, approval, "approved")
    return approval


def set_payer(caller: Caller, format: BankFormat, name: str, **details: str | None) -> Payer:
    """For SEPA give `iban` and `bic`. For NACHA give `routing`, `company_id` and `bank`."""
    caller.require("manager", "ap")
    payer = validated(Payer, {"format": format, "name": name.strip(), **details})
    _enter(caller, payer, "entered")
    return payer


def _enter(caller: Caller, body: Body, why: str) -> None:
    with changing(caller.open_workspace(), caller.actor) as changes:
        changes.save([Draft(body.natural_key(), body, f"an entry by {caller.actor}")], why)
        changes.set_retracted(type(body), body.natural_key(), False, f"{why} again")


def _vendor(caller: Caller, name: str) -> Record[Vendor]:
    workspace = caller.required_workspace()
    record = vendors_in(Books(workspace)).named(name) or Records(workspace).get(Vendor, slug(name))
    if record is None or record.retracted:
        raise BadInput(f"{name} is not among the vendors. Import it first.")
    return record
