"""What an order's own count of what is billed adds to the invoices on record, some of which it counts too."""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import NamedTuple

from core.desks.ap.records.exceptions import ZERO
from core.desks.ap.records.queue import Queued
from core.desks.ap.rules.allocation import Share

COUNT_IN_DOUBT = "billed_count"


class Unposted(NamedTuple):
    """What an invoice that was approved here bills on a line. The accounting system may have it by now."""

    sequence: int
    quantity: Decimal
    worth: Decimal  # its amount in units at the order's price, for a system that counts money
    unseen_before: Decimal  # what no invoice explained when it was checked, and so is not this one
    vouches: bool = False  # a person approved it although the count was in doubt

    @classmethod
    def of(cls, share: Share, item: Queued) -> "Unposted":
        price = share.position.ordered.price
        worth = (share.amount / price).scaleb(6).to_integral_value().scaleb(-6) if price else share.quantity
        before = item.billed_unseen.get(share.position.record.key, ZERO)
        return cls(item.sequence, share.quantity, worth, before, item.accepted and COUNT_IN_DOUBT in item.cautions)


def unseen_under(shares: Iterable[Share]) -> dict[str, Decimal]:
    return {s.position.record.key: s.position.unseen for s in shares if s.position.ordered.billed is not None}


def not_on_record(counted: Decimal, posted: Decimal, ours: Sequence[Unposted]) -> Decimal:
    """The count holds the posted invoices, and ours only if they explain all of its rise. Else that may be others'."""
    unposted = counted - max(posted, ZERO)
    left, older, dearer = unposted, ZERO, ZERO
    credited = -sum((one.quantity for one in ours if one.quantity < 0), ZERO)  # it may have fallen by these
    for one in sorted(ours):
        older = max(older, min(one.unseen_before, unposted + credited))
        if one.quantity > 0 and left + credited - older >= min(one.quantity, one.worth):
            left -= one.quantity
            dearer += max(one.worth - one.quantity, ZERO)
    return max(left if left <= older + dearer else unposted, older)


def presumed_ours(counted: Decimal, posted: Decimal, unseen: Decimal, ours: Sequence[Unposted]) -> Decimal:
    """What only its size shows to be our invoices, since others' may be as large. A person's word settles it."""
    rise = counted - max(posted, ZERO) - unseen
    asked = max((one.sequence for one in ours if one.vouches), default=-1)
    return max(rise - sum((max(one.quantity, one.worth) for one in ours if one.sequence < asked), ZERO), ZERO)


def rests_on_the_count(share: Share) -> bool:
    """It fits what was ordered and what arrived only if the presumption is right."""
    position, ordered = share.position, share.position.ordered
    most = min(ordered.quantity, position.received) if ordered.match == "three_way" else ordered.quantity
    return share.quantity > 0 and most - position.presumed < position.billed + share.quantity <= most
