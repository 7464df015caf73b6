"""The work at a desk, as a manager counts it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from core.evidence.figures import show_money
from core.evidence.wording import listed

EARLIER_REPORTS = "Earlier reports"  # the tab that every desk's page has


@dataclass(frozen=True)
class Waiting:
    """Something that waits for a person, and the report or the tab of its desk's page where they see to it."""

    text: str
    count: int = 1
    tab: str = ""
    report: str = ""


@dataclass(frozen=True)
class Arrivals:
    """What came to a queue on one day."""

    day: date
    cases: int = 0
    touchless: int = 0
    questions: int = 0


@dataclass(frozen=True)
class Cleared:
    """A case that beliefs cleared with no person, and that no one has taken back."""

    day: date
    amount: Decimal
    currency: str  # blank where the case states none
    beliefs: frozenset[str]  # the ids under which its report cites them


def totals(cleared: Iterable[Cleared]) -> dict[str, Decimal]:
    """By currency, since two are never added."""
    sums: dict[str, Decimal] = defaultdict(Decimal)
    for one in cleared:
        sums[one.currency] += one.amount
    return dict(sorted(sums.items()))


def show_totals(money: dict[str, Decimal]) -> str:
    return listed([show_money(amount, currency or None) for currency, amount in money.items()]) or "0"
