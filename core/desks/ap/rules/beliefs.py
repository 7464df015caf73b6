"""What the desk has learned of each vendor's exceptions, found by asking the rule that judges invoices."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cached_property

from core.desks.ap.case import ApThresholds, Invoice
from core.desks.ap.records.exceptions import NEVER_AUTO, SIZELESS, TITLES, Code, Difference, show_size
from core.desks.ap.records.history import Policy, Resolution
from core.desks.ap.rules.precedent import Experience, Support, months_before
from core.errors import BadInput
from core.evidence import clock
from core.evidence.beliefs import Belief, Status
from core.evidence.records import Draft, Record
from core.evidence.wording import joined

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
class _Sort:
    """Invoices that the desk tells apart within one habit, since precedent for one is none for another."""

    vendor: str
    currency: str | None
    charge: str


@dataclass(frozen=True)
class _Answer:
    sort: _Sort
    size: Decimal | None
    support: Support

    @property
    def policy(self) -> Policy | None:
        """The one that decides in the reviewers' place, if any does."""
        return next((r.body for r in self.support.records[:1] if isinstance(r.body, Policy)), None)


@dataclass(frozen=True)
class _Habit:
    """One vendor's decisions on one exception, latest first."""

    decisions: Sequence[Record[Resolution]]
    experience: Experience
    limits: ApThresholds

    @property
    def code(self) -> Code:
        return self.decisions[0].body.exception

    @cached_property
    def approvals(self) -> list[Record[Resolution]]:
        return [record for record in self.decisions if record.body.decision == "approved"]

    @cached_property
    def sorts(self) -> list[_Sort]:
        """The latest approved first."""
        bodies = [record.body for record in self.approvals]
        stated: list[str | None] = [body.currency for body in bodies if body.currency]
        currencies = list(dict.fromkeys(stated or [None]))
        found = (
            _Sort(body.vendor, currency, charge)
            for body in bodies
            for currency in ([body.currency] if body.currency else currencies)
            for charge in (self.experience.approved_charges(body) if self.code == "extra_charge" else [""])
        )
        return list(dict.fromkeys(found))

    def asked(self, sort: _Sort, size: Decimal | None, reviewed: bool) -> _Answer:
        """What the desk says of such an invoice of today. Without `reviewed`, had no manager set the belief aside."""
        today, difference = clock.today(), Difference(self.code, size, "", (), (sort.charge,) if sort.charge else ())
        about = self.decisions[0].body.model_copy(update={"vendor": sort.vendor, "currency": sort.currency})
        support = self.experience.support(bare_invoice(about, today), difference, self.limits, today, reviewed)
        return _Answer(sort, size, support)

    def largest_cleared(self, sort: _Sort, reviewed: bool) -> _Answer:
        """Or the answer at the smallest size. Support only grows as the size falls, so it is searched by halving."""
        if self.code in SIZELESS:
            return self.asked(sort, None, reviewed)
        limits = (policy.limit for policy in self.experience.policies(sort.vendor, self.code))
        known = {size for size in (*(r.body.amount for r in self.approvals), *limits) if size is not None}
        sizes = sorted(known, reverse=True) or [Decimal(0)]
        place = bisect_left(sizes, True, key=lambda size: self.asked(sort, size, reviewed).support.weight == "enough")
        return self.asked(sort, sizes[min(place, len(sizes) - 1)], reviewed)

    def answers(self) -> list[_Answer]:
        """Those that clear, or else the latest approval's. A review is overlooked unless a policy acts anyway."""
        set_aside = self.experience.is_set_aside(self.decisions[0].body.vendor, self.code)
        for reviewed in (True, False) if set_aside else (False,):
            found = [self.largest_cleared(sort, reviewed) for sort in self.sorts]
            if clearing := [one for one in found if one.support.weight == "enough"]:
                return sorted(clearing, key=lambda one: one.policy is not None)
        return found[:1]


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
    last, limits, approvals = habit.decisions[0].body, habit.limits, habit.approvals
    rejections = [r for r in habit.decisions if r.body.decision == "rejected"]
    first, *_ = answers = habit.answers()
    clears = first.support.weight == "enough"
    status: Status = "emerging"
    if first.policy:
        status = "superseded"
    elif clears:
        status = "established"
    elif approvals[0].body.decided_on < months_before(clock.today(), limits.precedent_months):
        status = "stale"
    elif first.support.weight == "conflicting":
        status = "contested"
    acts_alone = clears and habit.code not in NEVER_AUTO and not _switched_off(habit)
    exception = _IN_A_SENTENCE.get(habit.code) or TITLES[habit.code].capitalize()
    said = f"is approved{_up_to(habit, first)}" if status == "established" else "was approved"
    claim = f"{exception} from {last.vendor} {said}"
    return Belief(
        id=habit.experience.habit_id(last.vendor, habit.code),
        text=f"{claim}: {len(approvals)} of {len(approvals) + len(rejections)}.",
        status=status,
        support=approvals,
        against=rejections,
        rule=f"{claim}.",
        effect=joined(_effect(habit, answers, acts_alone), _switched_off(habit), "" if acts_alone else _lapsed(habit)),
        acts_alone=acts_alone,
        followed=status not in ("stale", "superseded"),
    )


def _switched_off(habit: _Habit) -> str:
    """The setting by which nothing of this sort clears, if there is one."""
    limits, is_money = habit.limits, habit.code != "terms" and habit.code not in SIZELESS
    if limits.shadow:
        return "Shadow mode is on."
    if not limits.ceiling or (is_money and not (limits.cap_per_invoice and limits.cap_per_vendor_month)):
        return "The ceiling or a cap is zero."
    return ""


def _up_to(habit: _Habit, answer: _Answer) -> str:
    return f" up to {show_size(habit.code, answer.size, answer.sort.currency)}" if answer.size else ""


def _effect(habit: _Habit, answers: Sequence[_Answer], acts_alone: bool) -> str:
    if policy := answers[0].policy:
        return f"A policy decides now{', with no reviewer' if acts_alone else ''}. {policy.account()}"
    if not acts_alone:
        return f"Such an invoice goes to a person. {answers[0].support.text}"
    each = dict.fromkeys(f"{one.sort.charge}{_up_to(habit, one)}".strip() for one in answers if not one.policy)
    several = len({(sort.charge, sort.currency) for sort in habit.sorts}) > 1
    which = f" That holds for: {'; '.join(each)}." if several and any(each) else ""
    return f"Such an invoice clears with no reviewer, within the caps.{which}"


def _lapsed(habit: _Habit) -> str:
    """A policy goes by the invoice's date, so it outlasts its own last day."""
    policies = habit.experience.policies(habit.decisions[0].body.vendor, habit.code)
    ended = [p.expires_on for p in policies if p.effect == "allow" and not p.belief and p.expires_on]
    if days := [day for day in ended if day < clock.today()]:
        return f"An invoice dated within the policy that ended on {max(days)} is still judged by that policy."
    return ""
