"""What policies and reviewers' decisions say about one exception of one vendor. All of them count, exactly."""

import calendar
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import lru_cache
from typing import Any, Literal

from core.desks.ap.case import ApThresholds, Invoice
from core.desks.ap.records.exceptions import Code, Difference, currencies_differ, show_size
from core.desks.ap.records.history import ChargeWording, Policy, Resolution, wording_key
from core.desks.ap.rules.charges import Charges, kinds_named
from core.desks.ap.rules.vendors import Vendors
from core.evidence.beliefs import Review, belief_id
from core.evidence.records import Record, slug
from core.evidence.wording import counted

Weight = Literal["forbidden", "conflicting", "set_aside", "none", "some", "enough"]
_UNNAMED = frozenset({"freight"})  # what an approval that names no charge is taken to be for
_ORDINARY = frozenset({"freight", "packaging", "surcharge"})  # what a policy that names none allows


@dataclass(frozen=True)
class Support:
    weight: Weight
    text: str
    records: Sequence[Record[Any]] = ()  # the latest first
    belief: str | None = None  # where reviewers' decisions, and no policy, gave it this weight


@dataclass(frozen=True)
class _Policies:
    """Those on one exception, latest first."""

    own: list[Record[Policy]]
    general: list[Record[Policy]]  # for all vendors

    def in_force(self, day: date) -> Record[Policy] | None:
        """The vendor's latest, unless the one for all vendors is later and stricter."""
        own = next((policy for policy in self.own if policy.body.holds_on(day)), None)
        general = next((policy for policy in self.general if policy.body.holds_on(day)), None)
        if own and general and own.body.effect == "allow" and general.body.effective_on > own.body.effective_on:
            lower = general.body.limit is not None and (own.body.limit is None or general.body.limit < own.body.limit)
            return general if general.body.effect == "forbid" or lower else own
        return own or general

    def governing(self, invoiced_on: date, today: date) -> Record[Policy] | None:
        """The one of the invoice's day. One that a manager made from a belief holds for an invoice of any date."""
        current = self.in_force(today)
        if current and current.body.belief:
            return current
        dated = _Policies([p for p in self.own if not p.body.belief], [p for p in self.general if not p.body.belief])
        return dated.in_force(min(invoiced_on, today))


class Experience:
    def __init__(
        self,
        policies: Iterable[Record[Policy]],
        resolutions: Iterable[Record[Resolution]],
        set_aside: Callable[[str], Record[Review] | None],
        vendors: Vendors,
        wordings: Iterable[Record[ChargeWording]] = (),
    ) -> None:
        """`set_aside` gives the review in which a manager retired or corrected a belief."""
        self._same_vendor, self._label = vendors.are_same, vendors.label
        self._set_aside = set_aside
        self._charges = Charges({record.key: record.body.charge for record in wordings})
        self._policies: dict[tuple[str, str], list[Record[Policy]]] = defaultdict(list)
        self._resolutions: dict[tuple[str, str], list[Record[Resolution]]] = defaultdict(list)
        # Latest first. Where the order within a day is not known, a prohibition and a rejection are the later word.
        for policy in sorted(policies, key=lambda r: (r.body.effective_on, r.body.effect, r.key), reverse=True):
            self._policies[self._label(policy.body.vendor), policy.body.exception].append(policy)
        for decided in sorted(resolutions, key=lambda r: (_when(r), r.body.decision, r.key), reverse=True):
            self._resolutions[self._label(decided.body.vendor), decided.body.exception].append(decided)

    def support(
        self, invoice: Invoice, difference: Difference, limits: ApThresholds, today: date, reviewed: bool = True
    ) -> Support:
        """Policies speak first, then reviewers. Without `reviewed`, a manager's setting aside is overlooked."""
        policies = self._policies_for(invoice.vendor, difference.code)
        decisions = self._decisions_on(invoice.vendor, difference.code, months_before(today, limits.precedent_months))
        if things := self._charges.things(difference.charges):
            decisions = [r for r in decisions if self._bears_on(r.body, things)]
            policies = _Policies(
                *([p for p in some if self._bears_on(p.body, things)] for some in (policies.own, policies.general))
            )
        policy = policies.governing(invoice.date, today)
        if policy and _forbids(policy.body, difference):
            text = "A policy in force forbids it, whatever was decided before."
            return Support("forbidden", text, [policy, *decisions])
        newer = policies.in_force(max(invoice.date, today))
        if newer and newer is not policy and (newer.body.effect == "forbid" or not _covers(newer.body, difference)):
            text = "A policy that took effect on another day than the invoice's bears on it."
            return Support("conflicting", text, [newer])

        allowing = policy if policy and policy.body.effect == "allow" else None
        rejection = next((r for r in decisions if r.body.decision == "rejected"), None)
        if rejection and allowing and rejection.body.decided_on < allowing.body.effective_on:
            rejection = None  # the policy is the later word
        if allowing and not rejection and _covers(allowing.body, difference):
            return Support("enough", "A policy allows it.", [allowing])
        belief = self.habit_id(invoice.vendor, difference.code)
        if reviewed and (review := self._set_aside(belief)):
            text = f"A manager {review.body.action} what was learned of this on {review.body.on}, so a person decides."
            return Support("set_aside", text, [review])
        found = _by_approvals(invoice, difference, limits, decisions, rejection, policy)
        return found if found.weight == "none" or not decisions else replace(found, belief=belief)

    def habit_id(self, vendor: str, code: str) -> str:
        return _habit_id(self._label(vendor), code)

    def decisions(self) -> Iterable[list[Record[Resolution]]]:
        """For each vendor and exception, latest first."""
        return [found for found in self._resolutions.values() if found]

    def is_set_aside(self, vendor: str, code: str) -> bool:
        return self._set_aside(self.habit_id(vendor, code)) is not None

    def policies(self, vendor: str, code: Code) -> list[Policy]:
        """Its own and those for all vendors, in force or not."""
        found = self._policies_for(vendor, code)
        return [record.body for record in (*found.own, *found.general)]

    def approved_charges(self, approval: Resolution) -> list[str]:
        """A wording for each thing that an approval of an extra charge is precedent for."""
        if approval.charge:
            return [thing.replace("_", " ") for thing in sorted(self._charges.things(approval.charge.split(";")))]
        return sorted(kinds_named(approval.note or "") - {"late_fee"} or _UNNAMED)

    def _bears_on(self, said: Resolution | Policy, things: frozenset[str]) -> bool:
        """A word for a charge must name all that is charged. A word against one need name only a part, or nothing."""
        is_policy = isinstance(said, Policy)
        prose, word = (said.text, said.effect) if isinstance(said, Policy) else (said.note, said.decision)
        named = self._charges.things(said.charge.split(";")) if said.charge else frozenset()
        if word not in ("allow", "approved"):
            return not named or bool(named & things)
        if not (named or (prose and things <= {wording_key(prose)})):
            # A note that says "no late fee" must not allow one.
            named = kinds_named(prose or "") - {"late_fee"} or (_ORDINARY if is_policy else _UNNAMED)
        return not named or things <= named

    def _policies_for(self, vendor: str, code: Code) -> _Policies:
        own = [p for p in self._policies[self._label(vendor), code] if self._same_vendor(p.body.vendor or "", vendor)]
        return _Policies(own, self._policies[self._label(None), code])

    def _decisions_on(self, vendor: str, code: Code, oldest: date) -> list[Record[Resolution]]:
        """This vendor's that have not aged out, latest first. An invoice's own date cannot bring one back."""
        alike = self._resolutions[self._label(vendor), code]
        names = {name for name in {r.body.vendor for r in alike} if self._same_vendor(name, vendor)}
        return [r for r in alike if r.body.decided_on >= oldest and r.body.vendor in names]


@lru_cache(maxsize=4096)
def _habit_id(label: str, code: str) -> str:
    return belief_id("ap", label, code)


def _when(decided: Record[Resolution]) -> tuple[date, float]:
    """Decisions that were made here keep their order within a day. An import says only the day."""
    made_here = decided.key.startswith("q-") and decided.key.endswith(f"/{decided.body.exception}")
    return decided.body.decided_on, decided.recorded_at.timestamp() if made_here else 0


def _by_approvals(
    invoice: Invoice,
    difference: Difference,
    limits: ApThresholds,
    decisions: list[Record[Resolution]],
    rejection: Record[Resolution] | None,
    policy: Record[Policy] | None,
) -> Support:
    """Only approvals that came after the last rejection, and after a policy that set a lower limit, count."""
    narrowed = policy.body.effective_on if policy and policy.body.effect == "allow" else date.min
    since = max(_when(rejection) if rejection else (date.min, 0), (narrowed, math.inf))
    approvals = [r for r in decisions if r.body.decision == "approved"]
    large_enough: dict[str, Record[Resolution]] = {}
    for approval in approvals:
        if _when(approval) > since and _at_least(approval.body, difference, invoice):
            large_enough.setdefault(slug(approval.body.invoice or approval.key).lstrip("0"), approval)
    count, needed = len(large_enough), limits.approvals_needed
    size = show_size(difference.code, difference.size, invoice.currency)
    at_size = "" if difference.size is None else f" at {size} or more"
    said = f"People approved this for the vendor{at_size} on {counted(count, 'invoice')}"
    if count >= needed:
        return Support("enough", f"{said}.", list(large_enough.values()))
    if rejection:
        text = f"It was rejected on {rejection.body.decided_on}. Since then: {count} of the {needed} approvals needed."
        return Support("conflicting", text, [rejection, *filter(None, [policy]), *approvals])
    if policy and policy.body.effect == "allow":
        return Support("some", "A policy allows it, but not at this size.", [policy, *approvals])
    if approvals:
        return Support("some", f"{said}; {needed} are needed. Approvals of any size: {len(approvals)}.", approvals)
    what = "such a charge" if difference.charges else "exception"
    return Support("none", f"No approval and no policy is on record for this vendor and {what}.", decisions)


def _covers(policy: Policy, difference: Difference) -> bool:
    return policy.limit is None or difference.size is None or difference.size <= policy.limit


def _forbids(policy: Policy, difference: Difference) -> bool:
    under_the_limit = policy.limit is not None and difference.size is not None and difference.size <= policy.limit
    return policy.effect == "forbid" and not under_the_limit


def _at_least(approval: Resolution, difference: Difference, invoice: Invoice) -> bool:
    """An approval of unknown size authorises nothing, except where the exception itself has no size."""
    if difference.size is None:
        return True
    same_money = difference.code == "terms" or not currencies_differ(approval.currency, invoice.currency)
    return same_money and approval.amount is not None and approval.amount >= difference.size


def months_before(day: date, months: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 - months, 12)
    return date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))
