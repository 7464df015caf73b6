"""What the desk has come to believe: its learned patterns, and the rules whose findings keep being dismissed."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from core.desks.code.case import CodeThresholds
from core.desks.code.records import Dismissal, PatternState, PatternTrial
from core.desks.code.rules.lessons import LEARNED, Lesson
from core.desks.code.rules.trust import Trust, trust_in
from core.evidence.beliefs import Belief, belief_id, usual_status
from core.evidence.fixes import Fix
from core.evidence.records import Record
from core.evidence.wording import some

_NEVER_STALE = 36_500  # days: a bug that has not come back is no less a bug
_EFFECTS: dict[PatternState, str] = {
    "active": "The audit reports code of this shape, and offers the repair that held.",
    "on_trial": "The pattern is on trial, so the audit only notes code of this shape.",
    "held_back": "The pattern is held back, so the audit does not look for it.",
}


@dataclass(frozen=True)
class FixHistory:
    """All that the ledger holds for this desk. Answers and beliefs are both worked out from it."""

    fixes: Sequence[Record[Fix]]
    lessons: Sequence[Lesson]
    dismissals: Sequence[Record[Dismissal]]
    patterns: dict[str, Belief]  # by the rule that each reports under
    habits: dict[str, Belief]  # by the rule that keeps being dismissed
    trust: dict[str, Trust]  # by each pattern's rule

    def in_state(self, state: PatternState) -> list[Lesson]:
        return [lesson for lesson in self.lessons if self.trust[lesson.rule].state == state]


def derived_from(
    fixes: Sequence[Record[Fix]],
    tried: Sequence[tuple[Lesson, PatternTrial]],
    dismissals: Sequence[Record[Dismissal]],
    blocking_rules: str,
    limits: CodeThresholds,
) -> FixHistory:
    lessons = [lesson for lesson, _ in tried]
    dismissed: dict[str, list[Record[Dismissal]]] = defaultdict(list)
    for dismissal in dismissals:
        dismissed[dismissal.body.rule].append(dismissal)
    trust = {
        one.rule: trust_in(
            one, trial, dismissed.get(one.rule, []), limits.repeated_dismissals, one.rule in blocking_rules
        )
        for one, trial in tried
    }
    patterns = {one.rule: _pattern(one, dismissed.get(one.rule, []), trust[one.rule]) for one in lessons}
    habits = {
        rule: _habit(rule, records, [fix for fix in fixes if rule in fix.body.weaknesses], limits)
        for rule, records in dismissed.items()
        if len(records) >= limits.repeated_dismissals and not rule.startswith(LEARNED)
    }
    return FixHistory(fixes, lessons, dismissals, patterns, habits, trust)


def as_healing(pattern: Belief, applying: Sequence[str]) -> Belief:
    """The supervisor tests each fix in a copy, so it tries one whatever the audit makes of its pattern.

    `applying` names the running services whose supervisor applies a patch with no person.
    """
    if not any(fix.body.language == "python" for fix in pattern.support):
        return pattern
    alone = f", and applies it to {some(applying, 3)} with no person if the checks pass" if applying else ""
    effect = f"{pattern.effect} The supervisor may try its fix on a crash of this shape{alone}."
    return replace(pattern, effect=effect, acts_alone=bool(applying))


def _pattern(lesson: Lesson, dismissed: Sequence[Record[Dismissal]], trust: Trust) -> Belief:
    shape, title = " ".join(lesson.shape.split()), lesson.fixes[0].body.title.rstrip(".")
    counts = f"a real bug {len(lesson.fixes)} of {len(lesson.fixes) + len(dismissed)} times"
    status = usual_status(lesson.fixes, dismissed, enough=2, stale_days=_NEVER_STALE)
    lowered = "As it is contested, a repeat that no rule finds is rated low." if status == "contested" else ""
    return Belief(
        id=lesson.belief,
        text=f"Code shaped like “{shape}” was {counts}: {title}.",
        status=status,
        support=lesson.fixes,
        against=dismissed,
        rule=f"Block {lesson.rule} because we have fixed bugs shaped like `{shape[:120]}`",
        effect=f"{_EFFECTS[trust.state]} {lowered if trust.state == 'active' else trust.why}".strip(),
        followed=trust.state == "active",
    )


def _habit(
    rule: str, dismissed: Sequence[Record[Dismissal]], fixed: Sequence[Record[Fix]], limits: CodeThresholds
) -> Belief:
    return Belief(
        id=belief_id("code", "dismissed", rule),
        text=f"Findings of {rule} were dismissed {len(dismissed)} of {len(dismissed) + len(fixed)} times.",
        status=usual_status(dismissed, fixed, enough=limits.repeated_dismissals),
        support=dismissed,
        against=fixed,
        rule=f"Ignore {rule}",
        effect="A new finding of this rule cites the reasons given. "
        "It counts unless it is dismissed, or a rule ignores it.",
    )
