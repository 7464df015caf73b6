"""A pattern is a guess until it has been tried: whether one is active, on trial or held back, and why."""

from collections.abc import Sequence
from dataclasses import dataclass

from core.desks.code.patterns.source import excerpt
from core.desks.code.records import Dismissal, PatternState, PatternTrial
from core.desks.code.rules.lessons import Lesson
from core.evidence.fixes import Fix
from core.evidence.records import Record

# A pattern is rare with at most one match in this many lines. A team has dozens of patterns, whose matches add up.
LINES_PER_MATCH = 25_000
SIBLINGS = 2  # however small a repository is, a mistake may really have been made this often


@dataclass(frozen=True)
class Trust:
    state: PatternState
    why: str
    trial: PatternTrial
    vouched: bool = False  # a person, and not only the trial, stands behind it


def allowed_in(lines: int) -> int:
    return max(SIBLINGS, lines // LINES_PER_MATCH)


def trust_in(
    lesson: Lesson, trial: PatternTrial, dismissed: Sequence[Record[Dismissal]], demoted_at: int, pinned: bool
) -> Trust:
    ruling = lesson.ruling
    against = [one for one in dismissed if not (ruling and one.key in ruling.dismissals_seen)]
    state, why = _as_tried(lesson, trial)
    if ruling and ruling.promoted:
        state, why = "active", "A person promoted it."
    elif ruling and ruling.held_back:
        state, why = "held_back", "A person said that what it fits is no bug."
    if pinned:
        return Trust("active", "A standing rule blocks on it.", trial, vouched=True)
    if state == "active" and len(against) >= demoted_at:
        return Trust("on_trial", f"Its findings were dismissed {len(against)} times.", trial)
    return Trust(state, why, trial, vouched=bool(ruling and ruling.promoted))


def _as_tried(lesson: Lesson, trial: PatternTrial) -> tuple[PatternState, str]:
    if noisy := [sample for sample in trial.samples if sample.is_noisy]:
        return "held_back", f"It is too common to be a mistake: {noisy[0].sentence()}."
    if not trial.tells_apart:
        return "held_back", "It does not both find its own bug before the fix and stay silent after it."
    if not trial.repository and all(fix.body.origin == "git" for fix in lesson.fixes):
        return "on_trial", "It has not been tried on the repository that it came from. Try it there, or promote it."
    if not trial.samples:
        return "on_trial", "There was no code in its language to try it on."
    return "active", f"It finds its own bug, and has {' and '.join(one.sentence() for one in trial.samples)}."


def tells_apart(lesson: Lesson, fix: Fix) -> bool:
    before, after = (excerpt(text, fix.language) for text in (fix.before, fix.after))
    return bool(before and after and lesson.find(before) and not lesson.find(after))
