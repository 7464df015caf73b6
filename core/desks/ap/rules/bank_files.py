"""A batch as a bank takes it: SEPA credit transfers (pain.001.001.09), or ACH credits (NACHA, CCD with an addenda)."""

import re
import string
from collections.abc import Sequence
from datetime import date, datetime
from decimal import Decimal

from sepaxml import SepaTransfer
from sepaxml.validation import ValidationError
from stdnum import iban
from stdnum.us import rtn
from text_unidecode import unidecode

from core.desks.ap.case import to_cents
from core.desks.ap.records.payments import FORMATS, BankFormat, Payer, Payment
from core.errors import BadInput

_CURRENCY = {"sepa": "EUR", "nacha": "USD"}
_TOO_MUCH = {"sepa": 10**9, "nacha": 10**8}
_US_ACCOUNT = re.compile(r"([0-9]{9})/([A-Z0-9]{1,17})")
_FILE_IDS = string.ascii_uppercase + string.digits  # they tell one day's files apart
_RECORD, _BLOCK = 94, 10


def unfit(format: BankFormat, account: str | None, amount: Decimal, currency: str | None) -> str | None:
    """Why such a file cannot carry this transfer. One that the bank refuses can fail the whole file."""
    if currency != _CURRENCY[format]:
        return f"a {FORMATS[format]} file pays only {_CURRENCY[format]}, and it names {currency or 'no currency'}"
    if account is None:
        return "the vendor is paid by cheque"
    if format == "sepa" and not iban.is_valid(account, check_country=False):
        return f"the vendor's account {account} is not a valid IBAN"
    if format == "nacha" and not ((parts := _US_ACCOUNT.fullmatch(account)) and rtn.is_valid(parts[1])):
        return f"the vendor's account {account} is not a valid routing number and account number"
    if amount != to_cents(amount) or amount >= _TOO_MUCH[format]:
        return f"a {FORMATS[format]} transfer cannot be of {amount:f}"
    return None


def sepa(payer: Payer, payments: Sequence[Payment], pay_on: date) -> str:
    debtor = {"name": _latin(payer.name), "IBAN": payer.iban, "BIC": payer.bic, "currency": "EUR", "batch": True}
    document = SepaTransfer(debtor, schema="pain.001.001.09")
    for payment in payments:
        document.add_payment(
            {
                "name": _latin(payment.vendor),
                "IBAN": iban.compact(payment.account or ""),
                "amount": _cents(payment),
                "description": remittance(payment, 140),
                "execution_date": pay_on,
                "endtoend_id": payment.id,
            }
        )
    try:
        return str(document.export(validate=True, pretty_print=True).decode())
    except ValidationError as error:
        cause = getattr(error.__cause__, "reason", error)
        refusal = "A bank would refuse this SEPA file, so no batch was closed. Check its names and accounts."
        raise BadInput(refusal, f"Its schema says: {cause}") from None


def nacha(payer: Payer, payments: Sequence[Payment], pay_on: date, number: int, now: datetime) -> str:
    """One batch of credits to checking accounts, with no offsetting debit."""
    our_bank, company = (payer.routing or "")[:8], payer.company_id
    entries, entry_hash = [], 0
    for place, payment in enumerate(payments, 1):
        routing, _, account = (payment.account or "").partition("/")
        entry_hash += int(routing[:8])
        receiver = f"{routing}{account:17}{_cents(payment):010}{_field(payment.id, 15)}{_field(payment.vendor, 22)}"
        entries.append(f"622{receiver}  1{our_bank}{place:07}")
        entries.append(f"705{remittance(payment, 80):80}0001{place:07}")
    totals = f"{entry_hash % 10**10:010}{0:012}{sum(map(_cents, payments)):012}"
    blocks = -(-(len(entries) + 4) // _BLOCK)
    file_id = _FILE_IDS[(number - 1) % len(_FILE_IDS)]
    names = _field(payer.bank or "", 23) + _field(payer.name, 23)
    originator = f"{_field(payer.name, 16)}{'':20}{company}"
    records = [
        f"101 {payer.routing}{company}{now:%y%m%d%H%M}{file_id}094101{names}{'':8}",
        f"5220{originator}CCD{'PAYMENT':10}{'':6}{pay_on:%y%m%d}{'':3}1{our_bank}{number:07}",
        *entries,
        f"8220{len(entries):06}{totals}{company}{'':25}{our_bank}{number:07}",
        f"9{1:06}{blocks:06}{len(entries):08}{totals}{'':39}",
    ]
    if any(len(record) != _RECORD for record in records):
        raise BadInput("The batch is too large for one NACHA file. Pay what is due by an earlier date first.")
    records += ["9" * _RECORD] * (blocks * _BLOCK - len(records))
    return "".join(f"{record}\r\n" for record in records)


def remittance(payment: Payment, room: int) -> str:
    """As many whole references as fit, and how many more there are."""
    references = [_latin(reference) for reference in payment.references]
    for kept in range(min(len(references), room), 0, -1):
        more = f" +{len(references) - kept} more" if kept < len(references) else ""
        if len(text := ", ".join(references[:kept]) + more) <= room:
            return text
    return references[0][:room]


def _latin(text: str) -> str:
    """The characters that every SEPA bank takes, and ACH too."""
    return " ".join(re.sub(r"[^A-Za-z0-9/?:().,'+-]", " ", unidecode(text).replace("&", "+")).split()) or "?"


def _field(text: str, width: int) -> str:
    return _latin(text).upper()[:width].ljust(width)


def _cents(payment: Payment) -> int:
    return int(payment.amount * 100)
