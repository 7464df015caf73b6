"""The rhythm and the range of a vendor's bills that have no order."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import ROUND_DOWN, Decimal
from itertools import pairwise
from statistics import median

from core.desks.ap.case import Invoice, to_cents
from core.desks.ap.records.books import PERIOD_DAYS, Period
from core.evidence.figures import show_money

_FEWEST, _LATEST = 3, 12  # bills
_DRIFT = Decimal("0.1")  # of the usual amount: a price rise, but not a slip of a digit
_EARLY, _LATE = 0.75, 1.25  # of a period: months differ, and bills are dated on working days
_LAPSED = 3  # periods with no bill, after which a contract may have ended


def total_of(invoice: Invoice) -> Decimal:
    """With tax, and before any prepayment."""
    return max(abs(invoice.net + (invoice.tax or 0)), abs(invoice.payable))


@dataclass(frozen=True)
class Pattern:
    period: Period
    least: Decimal
    most: Decimal
    currency: str | None
    count: int

    def __str__(self) -> str:
        amounts = " to ".join(show_money(a, self.currency) for a in dict.fromkeys((self.least, self.most)))
        return f"{self.count} bills of {amounts}, one each {self.period.replace('_', ' ')}"

    @property
    def offer(self) -> tuple[Decimal, Decimal]:
        """The range for a standing approval. Half of all next bills fall outside the bare range of the first three."""
        return to_cents(self.least * (1 - _DRIFT), ROUND_DOWN), to_cents(self.most * (1 + _DRIFT), ROUND_DOWN)

    def misfit(self, invoice: Invoice, others: Sequence[date]) -> str | None:
        """`others` are the dates of all the vendor's other bills with no order, decided or not."""
        periods_apart = min(abs((invoice.date - day).days) for day in others) / PERIOD_DAYS[self.period]
        if not self.least * (1 - _DRIFT) <= total_of(invoice) <= self.most * (1 + _DRIFT):
            return "its amount is outside that range"
        if periods_apart < _EARLY:
            return "another bill covers that period"
        return "it follows a long gap" if periods_apart > _LAPSED else None


def pattern_of(bills: Sequence[Invoice], currency: str | None) -> Pattern | None:
    """Of the latest bills, where three gaps in four are one period long. One odd amount does not widen the range."""
    latest = sorted((bill for bill in bills if bill.currency == currency), key=lambda bill: bill.date)[-_LATEST:]
    if len(latest) < _FEWEST:
        return None
    gaps = [(later.date - earlier.date).days for earlier, later in pairwise(latest)]
    middle = median(map(total_of, latest))
    usual = [total for total in map(total_of, latest) if middle / 2 <= total <= middle * Decimal("1.5")]
    for period, days in PERIOD_DAYS.items():
        if len(usual) >= _FEWEST and sum(_EARLY <= gap / days <= _LATE for gap in gaps) >= 0.75 * len(gaps):
            return Pattern(period, min(usual), max(usual), currency, len(usual))
    return None
