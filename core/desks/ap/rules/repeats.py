"""Invoices of one vendor for one amount that may be one invoice, under a number that was changed."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Generic, Protocol, TypeVar

from core.desks.ap.case import Invoice, Line
from core.desks.ap.records.books import line_number, order_label, orders_named
from core.desks.ap.records.exceptions import is_reworded
from core.desks.ap.rules.allocation import Share
from core.desks.ap.rules.identity import plain_number
from core.evidence.records import slug

_SHORTEST_STEM = 3  # characters: 1 is no likeness of 15
_COMPARED = 60  # the latest invoices of one amount on one order: five years of a monthly bill
_MOST_PARTS = 12
_LOOK_ALIKE = str.maketrans("oil", "011")
_A_MONTH = 25  # days; a month's service may be billed a few days early


class _Seen(Protocol):
    @property
    def invoice(self) -> Invoice: ...


S = TypeVar("S", bound=_Seen)


@dataclass
class SameAmount(Generic[S]):
    """Most amounts never come again, so the invoices are indexed only once one does."""

    unindexed: list[S] = field(default_factory=list)
    _index: dict[object, list[S]] = field(default_factory=lambda: defaultdict(list))

    def like_numbered(self, invoice: Invoice) -> list[S]:
        """7781 and 7781-1, or 7O81 and 7081. Never 7782, which is the next bill."""
        number = _number(invoice.number)
        found = [seen for key in [number, ("stem", number), *_stems(invoice.number)] for seen in self._under(key)]
        if len(number) > _SHORTEST_STEM and not orders_named(invoice):  # two digits changed places, on one day
            swapped = (number[:at] + number[at + 1] + number[at] + number[at + 2 :] for at in range(len(number) - 1))
            found += [seen for other in swapped for seen in self._under(other) if seen.invoice.date == invoice.date]
        return found if number else []

    def on_the_same_order(self, invoice: Invoice) -> Iterator[S]:
        """With the same lines, the latest first."""
        orders = _orders(invoice)
        latest = self._under(orders)[-_COMPARED:] if orders else []
        return (seen for seen in reversed(latest) if _same_lines(invoice, seen.invoice))

    def _under(self, key: object) -> list[S]:
        for seen in self.unindexed:
            number = seen.invoice.number
            for own in (_number(number), _orders(seen.invoice), *(("stem", stem) for stem in _stems(number))):
                self._index[own].append(seen)
        self.unindexed.clear()
        return self._index.get(key, [])


def is_a_further_delivery(invoice: Invoice, twins: Sequence[Invoice], shares: Sequence[Share], one_table: bool) -> bool:
    """Each of the equal invoices has a delivery of its own, or for a service a month of its own.

    Where one table lists them all, each under a number, it is enough that the goods received cover all that is billed.
    """
    days = min(abs((invoice.date - twin.date).days) for twin in twins)
    numbered = all(_number(one.number) for one in (invoice, *twins))

    def explained(share: Share) -> bool:
        if share.position.ordered.match == "two_way":
            return days >= _A_MONTH
        position = share.position
        covered = one_table and numbered and 0 < share.quantity <= position.received - position.billed
        deliveries = sum(one.body.accepted == share.quantity for one in position.receipts)
        return days > 0 and (covered or deliveries > len(twins))

    return bool(shares) and all(map(explained, shares))


@lru_cache(maxsize=65536)
def _number(text: str) -> str:
    return re.sub(r"[\W_]", "", plain_number(text)).translate(_LOOK_ALIKE).lstrip("0")


@lru_cache(maxsize=65536)
def _stems(number: str) -> frozenset[str]:
    """What is left without a prefix or a suffix. A run of digits is never cut: 100 is no stem of 1001."""
    parts = re.findall(r"\d+|[^\W\d_]+", number)[:_MOST_PARTS]
    stems = {_number("".join(some)) for at in range(1, len(parts)) for some in (parts[:at], parts[at:])}
    return frozenset(stem for stem in stems if len(stem) >= _SHORTEST_STEM)


def _orders(invoice: Invoice) -> frozenset[str]:
    return frozenset(map(order_label, orders_named(invoice)))


def _same_lines(one: Invoice, other: Invoice) -> bool:
    """What only one of them states makes no difference. An export may hold a bill as one bare amount."""
    if one.includes_tax != other.includes_tax:
        return True
    ours, theirs = (sorted(each.lines, key=lambda line: abs(line.amount)) for each in (one, other))
    if len(ours) != len(theirs):
        return any(len(lines) <= 1 and not any(line.quantity for line in lines) for lines in (ours, theirs))
    for line in ours:
        if (twin := next((twin for twin in theirs if _same_line(line, twin)), None)) is None:
            return False
        theirs.remove(twin)
    return True


def _same_line(one: Line, other: Line) -> bool:
    if abs(one.amount) != abs(other.amount):
        return False
    if one.quantity and other.quantity and abs(one.quantity) != abs(other.quantity):
        return False
    if one.line and other.line and line_number(one.line) != line_number(other.line):
        return False
    if one.item and other.item and slug(one.item) != slug(other.item):
        return False
    return is_reworded(one.description, other.description)
