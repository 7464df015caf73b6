"""Checking approved invoices again, at the moment of paying. What was known at their approval does not stop them."""

from collections.abc import Iterator, Sequence

from core.desks.ap.records.books import Posted, orders_named, reference
from core.desks.ap.records.exceptions import TITLES
from core.desks.ap.records.queue import Queued
from core.desks.ap.rules.decision import Decision, decide
from core.desks.ap.rules.identity import Twins, plain_number
from core.desks.ap.rules.judgement import Judge
from core.desks.ap.rules.matching import Match, match
from core.desks.ap.rules.payables import EarlierInvoice
from core.desks.ap.rules.vendors import Vendors

# The vendor's confirmed account and terms are used, whatever the invoice names.
_HARMLESS = ("bank_changed", "terms")
_GRAVE = ("hold", "escalate", "recommend_reject")


def cautions_of(decision: Decision) -> tuple[str, ...]:
    """The reasons, other than exceptions, for which an invoice must not simply be paid."""
    return tuple(r.code for r in decision.reasons if r.verdict in _GRAVE and r.code not in TITLES)


def posted_already(approved: Sequence[Queued], posted: Sequence[Posted], vendors: Vendors) -> dict[str, str]:
    """By id, those that the accounting system has too. Approving one as a duplicate pays it, unless it is paid."""
    booked = Twins((bill.invoice for bill in posted if bill.is_booked), vendors.label)
    paid = Twins((bill.invoice for bill in posted if bill.status in ("paid", "part_paid")), vendors.label)
    found = {}
    for item in approved:
        if item.invoice in paid and not item.invoice.prepaid and not item.paid_before:
            found[item.id] = "the accounting system shows a payment of it"
        elif item.invoice in booked and "duplicate" not in item.exceptions and not item.invoice.corrects:
            found[item.id] = (
                "it is posted in the accounting system, which may pay it too. Pay it there, or send it back to "
                "the queue and approve it again"
            )
    return found


def objections(approved: Sequence[Queued], judge: Judge) -> dict[str, str]:
    """By id, what has come up since. The judge's books leave these invoices out, and their credits count first."""
    found, label = {}, judge.payables.vendors.label
    orders = {
        (label(i.invoice.vendor), plain_number(i.invoice.number)): i.booked_to or i.invoice.order for i in approved
    }
    for item in sorted(approved, key=lambda item: (item.payable >= 0, item.sequence)):
        now = match(item.bill, judge.payables)
        if item.payable < 0 and (doubt := _withheld_since(item, now, judge)):
            found[item.id] = f"it no longer passes its check: {doubt.rstrip('.')}"
            waits = f"credit {item.invoice.number} may be for what was withheld from it. Send that back to the queue"
            found |= {short.id: waits for short in now.paid_short if short.batch is None}
        elif item.payable >= 0 and (news := next(_news(item, now, judge), None)):
            found[item.id] = f"it no longer passes its check: {news.rstrip('.')}"
        else:
            order = item.booked_to
            if item.payable < 0 and not orders_named(item.invoice):  # it follows an invoice that is not entered yet
                order = reference(orders.get((label(item.invoice.vendor), plain_number(item.invoice.refers_to or ""))))
            seen = EarlierInvoice(item.invoice, judge.payables.queued[item.id], booked_to=order)
            judge.payables.enter(seen, judge.payables.allocation(item.invoice, order).shares, approved=True)
    return found


def _withheld_since(credit: Queued, now: Match, judge: Judge) -> str | None:
    """An invoice was approved for less only after this credit was, so no one has seen the two together."""
    if not now.paid_short or "withheld" in credit.cautions:
        return None
    reasons = decide(now, None, judge.limits, escalated=False).reasons
    return next((reason.text for reason in reasons if reason.code == "withheld"), None)


def _news(item: Queued, now: Match, judge: Judge) -> Iterator[str]:
    if now.replaced_by:
        yield f"The correction {now.replaced_by} replaces it."
    if now.paid_before != item.paid_before:
        yield "What was paid on the invoice that it corrects has changed."
    # A duplicate is matched no further, so whoever approved one has vouched for all of it.
    for difference in [] if "duplicate" in item.exceptions else now.differences:
        known = difference.code in item.exceptions and (difference.size or 0) <= (item.exceptions[difference.code] or 0)
        if not known and difference.code not in _HARMLESS:
            yield difference.text
        experience = judge.experience if item.automatic else None
        if experience and experience.support(item.invoice, difference, judge.limits, judge.today).weight == "forbidden":
            yield f"A policy now forbids its {TITLES[difference.code]}."
    decision = decide(now, None, judge.limits, escalated=False)
    new = set(cautions_of(decision)) - set(item.cautions)
    if all(line.body.status == "closed" for line in now.not_open):  # as an order is, once it is billed
        new.discard("order_not_open")
    yield from (reason.text for reason in decision.reasons if reason.code in new)
