"""What the desk has learned: each step's record under each trigger, counted as the plan counts it."""

from core.desks.incident.rules.lessons import Lesson, setting_of
from core.evidence.beliefs import Belief, usual_status

_ENOUGH = 2  # incidents are rare, so a second one establishes a belief
_ADVISED = "Advised when this trigger is seen again, unless a team rule forbids it."


def belief_of(lesson: Lesson) -> Belief:
    step, first = lesson.step, lesson.group[0]
    worked, worse, idle = ([past.record for past, _ in step.with_result(r)] for r in ("worked", "worse", "no_effect"))
    where, cause = setting_of(first)
    tries = len(worked) + len(worse) + len(idle)
    if step.helps:
        said = f"worked: {len(worked)} of {tries}"
        support, against = worked, idle
        rule = f"When the cause is “{cause}”, this step works: {step.text}."
    else:
        said = f"made it worse: {len(worse)} of {tries}" if worse else f"never helped: 0 of {tries}"
        support, against = [*worse, *idle], worked
        rule = f"When the cause is “{cause}”, do not repeat this step: {step.text}."
    return Belief(
        id=lesson.id,
        text=f"“{step.text}” {said}, {where}when the cause was “{cause}”.",
        status=usual_status(support, against, enough=_ENOUGH),
        support=support,
        against=against,
        rule=rule,
        effect=_ADVISED if step.helps else "A warning in the plan.",
    )
