"""The decision on an invoice. Each reason asks for a verdict, and the gravest wins."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal

from core.desks.ap.case import ApThresholds
from core.desks.ap.records.exceptions import NEVER_AUTO, TITLES, Code, Difference, money_in
from core.desks.ap.records.queue import Status, Verdict
from core.desks.ap.rules.clearing import CONDITIONS, Circumstances, Reason
from core.desks.ap.rules.matching import Match
from core.desks.ap.rules.precedent import Support
from core.evidence.clock import today
from core.evidence.figures import show_money

GRAVEST_FIRST: tuple[Verdict, ...] = ("recommend_reject", "escalate", "hold", "recommend_approve", "auto_approve")
_SHORT_OF_ENOUGH: dict[str, tuple[Verdict, str]] = {
    "none": ("escalate", "there is no recent history to go by."),
    "conflicting": ("escalate", "the history conflicts."),
    "set_aside": ("escalate", "a manager set aside what was learned of it."),
    "some": ("recommend_approve", "there is some support, but not enough to clear it."),
}


@dataclass(frozen=True)
class Decision:
    verdict: Verdict
    reasons: list[Reason]
    at_stake: Decimal  # the money in its exceptions
    unmet: list[str]  # of the rule's conditions
    closes: Status | None  # the status that it takes with no person

    @property
    def only_shadowed(self) -> bool:
        return [reason.code for reason in self.reasons if reason.verdict != "auto_approve"] == ["shadow"]


def decide(match: Match, support: Mapping[Code, Support] | None, limits: ApThresholds, escalated: bool) -> Decision:
    """`support` is None with memory off. `escalated` says that a person has taken the invoice out of our hands."""
    at, at_stake = Circumstances(match, limits, today()), money_in(match.sizes)
    excepted = {d.code: _for_exception(d, support[d.code] if support else None, match) for d in match.differences}
    against = {
        name: [*(reason for code, reason in excepted.items() if code in condition.exceptions), *condition.unmet(at)]
        for name, condition in CONDITIONS.items()
    }
    against["precedent"] += _for_limits(match, at_stake, limits) if at_stake else []
    reasons = [reason for found in against.values() for reason in found]
    if final := [reason for reason in reasons if reason.closes in ("filed", "replaced")]:
        return Decision(final[0].verdict, final[:1], at_stake, ["bill"], None if escalated else final[0].closes)
    if escalated:
        reasons.append(Reason("escalate", "A reviewer escalated or reopened it, so a person decides.", "escalated"))
    if limits.shadow:
        reasons.append(Reason("recommend_approve", "Shadow mode is on, so nothing clears by itself.", "shadow"))
    reasons.sort(key=lambda reason: (reason.code != "bank_changed", GRAVEST_FIRST.index(reason.verdict)))
    unmet = [name for name, found in against.items() if any(reason.verdict != "auto_approve" for reason in found)]
    waits = [reason for reason in reasons if reason.verdict != "auto_approve" and not reason.closes]
    if not reasons:
        reasons = [Reason("auto_approve", "It matches the books, and is below the ceiling.", "clean")]
    if waits:
        return Decision(waits[0].verdict, reasons, at_stake, unmet, None)
    return Decision(reasons[0].verdict, reasons, at_stake, unmet, reasons[0].closes or "approved")


def _for_exception(difference: Difference, support: Support | None, match: Match) -> Reason:
    code = difference.code

    def reason(verdict: Verdict, why: str) -> Reason:
        return Reason(verdict, f"{TITLES[code].capitalize()}: {why}", code)

    if code == "bank_changed":
        return reason("escalate", "confirm it with the vendor, through a contact that you already have.")
    if code == "duplicate":
        return reason("recommend_reject", "this invoice came before.")
    if support and support.weight == "forbidden":
        return reason("recommend_reject", "a policy in force forbids it.")
    if code == "not_received":
        return reason("hold", "it is checked again when the receipt arrives.")
    if code in ("suspected_duplicate", "unknown_vendor"):
        return reason("escalate", "this always needs a person.")
    if code == "no_order" and match.fits_pattern and (support is None or support.weight in ("none", "some")):
        return reason("recommend_approve", "it fits the pattern of this vendor's earlier bills.")
    if support is None:
        return reason("escalate", "with memory off, every exception needs a person.")
    if support.weight != "enough":
        return reason(*_SHORT_OF_ENOUGH[support.weight])
    if code in NEVER_AUTO:
        return reason("recommend_approve", "the history supports it, but this never clears by itself.")
    if code == "unknown_order" and not match.booked_to:
        return reason("escalate", "it does not fully match exactly one open order.")
    return reason("auto_approve", "the history clears it." if support.belief else "a policy allows it.")


def _for_limits(match: Match, at_stake: Decimal, limits: ApThresholds) -> Iterator[Reason]:
    """Precedent clears only so much."""
    rate, currency = limits.rate_of(match.currency) or 0, match.bill.invoice.currency
    per_invoice, per_month = (
        show_money(cap, limits.currency or currency) for cap in (limits.cap_per_invoice, limits.cap_per_vendor_month)
    )
    if at_stake * rate > limits.cap_per_invoice:
        text = f"Its exceptions come to {show_money(at_stake, currency)}, over the cap of {per_invoice}."
        yield Reason("recommend_approve", text, "invoice_cap")
    elif at_stake and (match.cleared_in_month + at_stake) * rate > limits.cap_per_vendor_month:
        text = f"It would take this vendor's month over the cap of {per_month}."
        yield Reason("recommend_approve", text, "month_cap")
