"""A manager's review of a belief, and what it would change."""

from collections import Counter
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from core.engine.answers import as_checked, report, reports
from core.engine.beliefs import belief, derive, desk_named_in, no_such_belief
from core.engine.callers import Caller
from core.engine.cases import ReadCase
from core.engine.configuration import thresholds
from core.engine.contract import load_desk
from core.engine.kinds import body_of
from core.errors import BadInput, PrecedentError
from core.evidence import clock
from core.evidence.beliefs import Action, Belief, Review, record_mark
from core.evidence.records import Draft
from core.evidence.report import Report
from core.evidence.reviewed import ReviewedBelief
from core.evidence.rules import Rule
from core.intake.amounts import read_typed_in
from core.intake.importers import MAX_RULE_LENGTH
from core.intake.validation import validating
from core.ledger.books import Books
from core.ledger.changes import changing
from core.ledger.records import Records
from core.ledger.reports import BELIEFS
from core.ledger.what_if import Supposing
from core.memory.history import History

_ANSWERED_AGAIN = 12
_SOURCE = "a manager's review of a belief"
_MARKED = 20  # records of a belief that its review marks


@dataclass(frozen=True)
class Ruling:
    """What a manager says of a belief. `why` is the reason to retire it, or the right rule when correcting it."""

    action: Action
    why: str = ""
    limit: str | Decimal | None = None  # these two make a policy of an AP belief
    until: date | None = None


@dataclass(frozen=True)
class Changed:
    report: str
    title: str
    before: str
    after: str
    lost: list[str]  # the claims that it would no longer make


@dataclass(frozen=True)
class Consequences:
    lines: list[str]
    changed: list[Changed]


@dataclass(frozen=True)
class _Plan:
    saved: list[Draft]
    retracted: list[tuple[str, str]]


def preview_review(caller: Caller, id: str, ruling: Ruling) -> Consequences:
    """What would change, found by answering the latest cases that it bears on again. Writes nothing."""
    desk, plan = desk_named_in(id), _plan(caller, id, ruling)
    workspace, memory = caller.required_workspace(), caller.services.memory

    def history(supposing: bool) -> History:
        return History(
            workspace, memory, caller.waits, Supposing(workspace, plan.saved, plan.retracted) if supposing else None
        )

    lines = [f"Stored as a rule: {draft.body.account()}" for draft in plan.saved[1:]]
    lines += [f"The rule made from it, {key}, is retracted." for _, key in plan.retracted]
    if at_the_desk := load_desk(desk).would_change:
        lines += at_the_desk(caller, id, history(False), history(True))
    related = [
        line for cited in ((BELIEFS, id), (Review.kind, id)) for line in reports(caller, desk, cited, _ANSWERED_AGAIN)
    ]
    latest = {line.title: line for line in sorted(related, key=lambda line: line.created_at)}
    loaded, changed, asked = load_desk(desk), [], 0
    for line in list(latest.values())[-_ANSWERED_AGAIN:]:
        try:
            case, limits = report(caller, line.id).case, thresholds(caller, desk)
            case = as_checked(caller, case) if isinstance(case, ReadCase) else case
            now, then = (
                loaded.conclude(loaded.first_read([case], limits, Books(workspace)), history(s))[0]
                for s in (False, True)
            )
        except PrecedentError:  # its file or its warehouse is gone
            continue
        asked += 1
        if (lost := _lost(now, then)) or now.verdict != then.verdict:
            changed.append(Changed(line.id, line.title, now.verdict_words, then.verdict_words, lost))
    return Consequences([*lines, _summed_up(asked, changed)], changed)


def review(caller: Caller, id: str, ruling: Ruling) -> ReviewedBelief:
    """Confirm, correct, retire, restore or pin a belief. The desk obeys from its next answer on."""
    caller.require("manager", desk_named_in(id))
    with changing(caller.required_workspace(), caller.actor) as changes:
        plan, why = _plan(caller, id, ruling), f"{ruling.action}: {ruling.why}".rstrip(": ")
        if changes.save(plan.saved, why).erased:
            raise BadInput(
                "The rule made from this belief was erased, and cannot be made again. Import a rule instead."
            )
        for draft in plan.saved[1:]:
            changes.set_retracted(type(draft.body), draft.key, False, why)
        for kind, key in plan.retracted:
            changes.set_retracted(body_of(kind), key, True, why)
    return belief(caller, id, records=1).belief


def _plan(caller: Caller, id: str, ruling: Ruling) -> _Plan:
    desk, action, why = desk_named_in(id), ruling.action, " ".join(ruling.why.split())
    caller.require("manager", desk)
    found = next((derived for derived in derive(caller, desk) if derived.id == id), None)
    if found is None:
        raise no_such_belief(id)
    stored = Records(caller.required_workspace())
    before = (record := stored.get(Review, id)) and record.body
    _check(action, why, bool(before and before.sets_aside), bool(before and before.rule))
    rule = _rule(found, ruling, why) if action in ("pinned", "corrected") else None
    old = before.rule if before else None
    kept = (rule.body.kind, rule.key) if rule else old if action == "confirmed" else None
    with validating():
        new = Review(
            belief=id,
            desk=desk,
            text=found.text,
            status=found.status,
            action=action,
            why=why,
            on=clock.today(),
            rule=kept,
            rested_on=tuple(record_mark(record.key) for record in found.support[-_MARKED:]),
        )
    outdated = [old] if old and old != kept and stored.get(body_of(old[0]), old[1]) else []
    return _Plan([Draft(id, new, _SOURCE), *filter(None, [rule])], outdated)


def _check(action: Action, why: str, set_aside: bool, has_rule: bool) -> None:
    if action == "restored" and not (set_aside or has_rule):
        raise BadInput("This belief is in force, so there is nothing to restore.")
    if action in ("confirmed", "pinned") and set_aside:
        raise BadInput("This belief is set aside. Restore it first.")
    if action in ("retired", "corrected") and not why:
        raise BadInput("Say why it is retired." if action == "retired" else "Say what holds instead.")
    if len(why) > MAX_RULE_LENGTH:
        raise BadInput(f"That is over the limit of {MAX_RULE_LENGTH:,} characters.")


def _rule(found: Belief, ruling: Ruling, why: str) -> Draft:
    as_policy, has_terms = load_desk(found.desk).as_policy, ruling.limit not in (None, "") or ruling.until
    if as_policy and (ruling.action == "pinned" or has_terms):
        with validating():
            return as_policy(found, _limit(found, ruling.limit), ruling.until, why)
    if has_terms:
        raise BadInput("Only a belief of the AP queue takes a limit and an expiry.")
    rule = Rule(
        desk=found.desk, text=why if ruling.action == "corrected" else found.rule or found.text, since=clock.today()
    )
    return Draft(found.id, rule, _SOURCE)


def _limit(found: Belief, given: str | Decimal | None) -> Decimal | None:
    if not isinstance(given, str):
        return given
    currency, *others = {getattr(record.body, "currency", None) for record in found.support}
    return read_typed_in(None if others else currency, "the limit", given) if given.strip() else None


def _lost(now: Report, then: Report) -> list[str]:
    staying = {claim.text for claim in then.claims}
    return [claim.text for claim in now.claims if claim.text not in staying]


def _summed_up(asked: int, changed: list[Changed]) -> str:
    if not asked:
        return "No saved answer relied on it, so only later ones can change."
    moves = Counter(f"{item.before} to {item.after}" for item in changed if item.before != item.after)
    verdicts = "".join(f" From {move.lower()}: {count}." for move, count in moves.items())
    return f"Of the latest {asked} cases that it bears on, {len(changed)} would be answered otherwise today.{verdicts}"
