"""What the desk has learned of each vendor's exceptions, found by asking the rule that judges invoices."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cached_property

from core.desks.ap.case import ApThresholds, Invoice
from core.desks.ap.records.exceptions import NEVER_AUTO, SIZELESS, TITLES, Difference, show_size
from core.desks.ap.records.history import Policy, Resolution
from core.desks.ap.rules.precedent import Experience, Support, months_before
from core.errors import BadInput
from core.evidence import clock
from core.evidence.beliefs import Belief, Status
from core.evidence.records import Draft, Record

_IN_A_SENTENCE = {
    "price": "A price difference",
    "quantity": "A quantity difference",
    "tax": "A tax difference",
    "terms": "A difference in payment terms",
    "currency": "Another currency",
    "arithmetic": "An arithmetic slip",
    "no_order": "An invoice with no order",
    "not_received": "An invoice for goods not received",
    "unknown_vendor": "An invoice sent as an unknown vendor",
}


@dataclass(frozen=True)
class _Habit:
    """One vendor's decisions on one exception, latest first."""

    decisions: Sequence[Record[Resolution]]
    experience: Experience
    limits: ApThresholds

    @cached_property
    def _invoice(self) -> Invoice:
        return bare_invoice(self.decisions[0].body, clock.today())

    @cached_property
    def _charges(self) -> tuple[str, ...]:
        """The belief is about the charge that was last approved."""
        charge = next((r.body.charge for r in self.decisions if r.body.decision == "approved"), None)
        return tuple(charge.split(";")) if charge else ()

    def asked(self, size: Decimal | None) -> Support:
        """What the desk would say today of an invoice with this exception, had no manager set the belief aside."""
        difference = Difference(self.decisions[0].body.exception, size, "", (), self._charges)
        return self.experience.support(self._invoice, difference, self.limits, self._invoice.date, reviewed=False)

    def policy(self, found: Support) -> Policy | None:
        """The one that decides in the reviewers' place, if any does."""
        first = (r.body for support in (found, self.asked(Decimal(0))) for r in support.records[:1])
        return next((body for body in first if isinstance(body, Policy)), None)

    def largest_cleared(self) -> tuple[Decimal | None, Support]:
        """Support only grows as the size falls, so the sizes that were approved are searched by halving."""
        if self.decisions[0].body.exception in SIZELESS:
            return None, self.asked(None)
        approved = (r.body.amount for r in self.decisions if r.body.decision == "approved")
        sizes = sorted({size for size in approved if size is not None}, reverse=True) or [Decimal(0)]
        place = bisect_left(sizes, True, key=lambda size: self.asked(size).weight == "enough")
        size = sizes[min(place, len(sizes) - 1)]
        return size, self.asked(size)


def bare_invoice(decided: Resolution, day: date) -> Invoice:
    """All that a resolution tells of its invoice."""
    about = {"number": decided.invoice or "", "vendor": decided.vendor, "currency": decided.currency, "date": day}
    return Invoice.model_validate(about | {"net": 0, "payable": 0})


def beliefs_from(experience: Experience, limits: ApThresholds) -> list[Belief]:
    habits = (_Habit(decisions, experience, limits) for decisions in experience.decisions())
    return [_belief(habit) for habit in habits if any(r.body.decision == "approved" for r in habit.decisions)]


def as_policy(belief: Belief, limit: Decimal | None, until: date | None, text: str) -> Draft:
    """A pinned or corrected belief."""
    about = belief.support[0].body
    if about.exception in NEVER_AUTO:
        raise BadInput(f"{TITLES[about.exception].capitalize()} never clears by itself, so no policy can allow it.")
    if until is None or until < clock.today():
        raise BadInput("A policy made from a belief needs an expiry, today or later.", "Use --until.")
    if limit is None and about.exception not in SIZELESS:
        raise BadInput("A policy made from a belief needs a limit.", "Use --limit.")
    policy = Policy(
        vendor=about.vendor, exception=about.exception, effect="allow", limit=limit, effective_on=clock.today(),
        expires_on=until, belief=belief.id, text=text or None, charge=about.charge,
    )  # fmt: skip
    return Draft(belief.id, policy, "a manager's review of a belief")


def _belief(habit: _Habit) -> Belief:
    last, limits = habit.decisions[0].body, habit.limits
    approvals = [r for r in habit.decisions if r.body.decision == "approved"]
    rejections = [r for r in habit.decisions if r.body.decision == "rejected"]
    size, support = habit.largest_cleared()
    status: Status = "established" if support.weight == "enough" else "emerging"
    if policy := habit.policy(support):
        status = "superseded"
    elif approvals[0].body.decided_on < months_before(clock.today(), limits.precedent_months):
        status = "stale"
    elif support.weight == "conflicting":
        status = "contested"
    clears = policy.effect == "allow" if policy else status == "established"
    acts_alone = clears and last.exception not in NEVER_AUTO and not limits.shadow
    up_to = f" up to {show_size(last.exception, size, last.currency)}" if size and status == "established" else ""
    verb = "is approved" if status == "established" else "was approved"
    exception = _IN_A_SENTENCE.get(last.exception) or TITLES[last.exception].capitalize()
    claim = f"{exception} from {last.vendor} {verb}{up_to}"
    if policy:
        effect = f"A policy decides now{', with no reviewer' if acts_alone else ''}. {policy.account()}"
    elif acts_alone:
        effect = "Such an invoice clears with no reviewer, within the caps."
    else:
        effect = f"Such an invoice goes to a person. {support.text}"
    return Belief(
        id=habit.experience.habit_id(last.vendor, last.exception),
        text=f"{claim}: {len(approvals)} of {len(approvals) + len(rejections)}.",
        status=status,
        support=approvals,
        against=rejections,
        rule=f"{claim}.",
        effect=effect,
        acts_alone=acts_alone,
    )
