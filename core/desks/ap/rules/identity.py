"""When two invoices of one vendor are the same invoice."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from datetime import date
from decimal import Decimal
from functools import lru_cache
from typing import Literal, NamedTuple

from core.desks.ap.case import Invoice
from core.desks.ap.records.books import reference

_TURN_OF_THE_YEAR = 31  # days; a number that comes again in January may still be December's invoice
_POSTING_DELAY = 60  # days; an invoice is posted by the second month's close at the latest


@lru_cache(maxsize=65536)
def plain_number(number: str) -> str:
    return "".join((reference(number) or "").casefold().split()).lstrip("'")


@lru_cache(maxsize=65536)
def _core(number: str) -> str:
    return re.sub(r"\D", "", number).lstrip("0") or re.sub(r"\W", "", number)


class Identity(NamedTuple):
    number: str  # blank where the invoice has none
    date: date
    amount: Decimal
    is_credit: bool
    order: str | None = None
    total: Decimal | None = None  # with tax, where that is stated

    @classmethod
    def of(cls, invoice: Invoice) -> "Identity":
        number = plain_number(invoice.number)
        total = abs(invoice.net + (invoice.tax or 0)) if invoice.tax or invoice.includes_tax else None
        is_credit = invoice.kind == "credit_note"
        return cls(number, invoice.date, abs(invoice.net), is_credit, reference(invoice.order), total)

    def is_as_much(self, other: "Identity") -> bool:
        return self.amount == other.amount or (self.total is not None and self.total == other.total)

    def is_alike(self, other: "Identity") -> bool:
        """In all that is known of an invoice with no number."""
        return (self.number, self.date, self.order) == (other.number, other.date, other.order) and self.is_as_much(
            other
        )

    @property
    def core(self) -> str:
        """What `3411`, `003411` and `A3411` share. Only invoices that share it need comparing."""
        return _core(self.number) or str(self.date)


def likeness(new: Identity, old: Identity) -> Literal["duplicate", "suspected_duplicate"] | None:
    """An equal date and amount alone is nothing: one real payment in ten has such a twin."""
    if new.is_credit != old.is_credit or new.core != old.core:
        return None
    if not new.number or not old.number:
        return "suspected_duplicate" if new.is_alike(old) and new.order else None
    if new.number == old.number:
        numbering_restarted = new.date.year != old.date.year and abs((new.date - old.date).days) > _TURN_OF_THE_YEAR
        return "suspected_duplicate" if numbering_restarted else "duplicate"
    letters = [re.sub(r"[\W\d_]", "", identity.number) for identity in (new, old)]
    two_series = all(letters) and letters[0] != letters[1]  # A100 and B100
    return None if two_series and not new.is_as_much(old) else "suspected_duplicate"


def _is_same(one: Identity, other: Identity) -> bool:
    """One invoice in two systems: its number may have been padded, and it may be dated the day it was posted."""
    if one.is_credit != other.is_credit or one.number.lstrip("0") != other.number.lstrip("0"):
        return False
    if not one.number:
        return one.is_alike(other)
    days_apart = abs((one.date - other.date).days)
    return days_apart == 0 or (one.is_as_much(other) and days_apart <= _POSTING_DELAY)


class Twins:
    """Knows each of these invoices again when the accounting system gives it back."""

    def __init__(self, invoices: Iterable[Invoice], label: Callable[[str], str]) -> None:
        self._label = label
        self._known: dict[tuple[str, str], list[Identity]] = defaultdict(list)
        for invoice in invoices:
            identity = Identity.of(invoice)
            self._known[self._label(invoice.vendor), identity.core].append(identity)

    def __contains__(self, invoice: Invoice) -> bool:
        identity = Identity.of(invoice)
        alike = self._known.get((self._label(invoice.vendor), identity.core), ())
        return any(_is_same(identity, other) for other in alike)
