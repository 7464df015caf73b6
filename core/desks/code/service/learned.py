"""What was learned from the fixed bugs: each pattern's trial and state, and a person's word on it."""

from collections.abc import Collection, Sequence
from pathlib import Path, PurePosixPath
from typing import Any

from pydantic import BaseModel

from core.desks.code.case import PYTHON, CodeThresholds
from core.desks.code.details import CodeDetails, CommonPattern
from core.desks.code.records import STATE_WORDS, PatternRuling, PatternState, PatternTrial, Sample
from core.desks.code.rules.beliefs import FixHistory
from core.desks.code.rules.lessons import Lesson, lessons_of, pattern_of
from core.desks.code.service.beliefs import fix_history, read_afresh
from core.desks.code.service.pattern_trials import Repository, trial_of
from core.desks.code.service.submissions import read, read_paths
from core.engine import answers
from core.engine.callers import Caller, stored
from core.errors import BadInput
from core.evidence.clock import today
from core.evidence.fixes import Fix
from core.evidence.records import Draft, Record
from core.evidence.report import Report
from core.evidence.work import Waiting
from core.intake.files import Upload
from core.ledger.changes import changing
from core.memory.history import History

_NOTES = 10  # patterns that an import's notes speak of
_SHOWN_MATCHES = 3


class FixedBug(BaseModel):
    """A fixed bug, and what was learned from it."""

    key: str
    fix: Fix
    pattern: str | None
    refusal: str | None
    state: PatternState = "no_pattern"
    why: str = ""  # it is in that state
    rule: str | None = None  # that its pattern reports under
    tried_on: list[Sample] = []
    folder: str = ""  # that a person narrowed it to
    names: list[str] = []

    def sentence(self) -> str:
        opening = f"{self.key}: {self.fix.title.rstrip('.')}."
        if not self.pattern:
            return f"{opening} It is kept with no pattern. {self.refusal}"
        return f"{opening} Its pattern: {self.pattern}. {STATE_WORDS[self.state]}. {self.why}"

    def with_matches(self) -> str:
        matches = [one for sample in self.tried_on for one in sample.matches[:_SHOWN_MATCHES]]
        return "\n".join([self.sentence(), *(f"    {one.place}: {one.code}" for one in matches)])


def taught(caller: Caller, *, limit: int | None = None) -> list[FixedBug]:
    """The fixed bugs, the latest first, each with its pattern and that pattern's state, or why it has none."""
    caller.require("viewer", "code")
    past = _past(caller)
    return _described(past, past.fixes[:limit])


def try_patterns(
    caller: Caller, repository: Path | Upload | None = None, keys: Collection[str] | None = None
) -> list[FixedBug]:
    """Tries the patterns of these fixes, or of all, on ordinary code and on a repository's folder or a ZIP of it."""
    caller.require("analyst", "code")
    fixes = read_afresh(stored(caller, Fix))
    if unknown := set(keys or ()) - {fix.key for fix in fixes}:
        raise _no_such_fix(min(unknown))
    if isinstance(repository, Upload):
        code: Repository | None = Repository(repository.name, read([repository]).files)
    else:
        code = Repository(repository.resolve().name, read_paths([repository]).files) if repository else None
    return try_new(caller, [fix.key for fix in fixes] if keys is None else keys, code)


def try_new(caller: Caller, keys: Collection[str], repository: Repository | None = None) -> list[FixedBug]:
    """Without a repository, what an earlier trial found in one still stands."""
    wanted = dict.fromkeys(keys)
    earlier = {one.body.rule: one.body.repository for one in stored(caller, PatternTrial)}
    trials = [
        trial_of(lesson, (repository.sample(lesson) if repository else None) or earlier.get(lesson.rule))
        for lesson in lessons_of(read_afresh(stored(caller, Fix)))
        if any(fix.key in wanted for fix in lesson.fixes)
    ]
    if trials:
        with changing(caller.open_workspace(), caller.actor) as changes:
            changes.save([Draft(one.natural_key(), one, "a trial of the pattern") for one in trials], "tried")
    past = _past(caller)
    fixes = {fix.key: fix for fix in past.fixes}
    return _described(past, [fixes[key] for key in wanted if key in fixes])


def narrow(caller: Caller, key: str, *, folder: str = "", names: Sequence[str] = ()) -> FixedBug:
    """Limits a fix's pattern to a folder, or to code with one of these names. With neither, it applies everywhere."""
    caller.require("manager", "code")
    steps = [step for step in PurePosixPath(folder.strip().replace("\\", "/")).parts if step != "/"]
    kept = tuple(dict.fromkeys(name.strip() for name in names if name.strip()))
    if ".." in steps or not all(any(map(str.isalnum, name)) for name in kept):
        raise BadInput("Give a folder as findings name it, such as billing/, and names as the code spells them.")
    return _rule_on(caller, key, folder="".join(f"{step}/" for step in steps), names=kept)


def promote(caller: Caller, key: str) -> FixedBug:
    """Makes a fix's pattern active, whatever its trial and the dismissals so far say."""
    caller.require("manager", "code")
    past = _past(caller)
    rule = _lesson_of(past, key).rule
    seen = tuple(one.key for one in past.dismissals if one.body.rule == rule)
    return _rule_on(caller, key, promoted=True, held_back=False, dismissals_seen=seen)


def hold_back(caller: Caller, key: str) -> FixedBug:
    """Says that what a fix's pattern fits is no bug. Promoting it takes that back."""
    caller.require("manager", "code")
    return _rule_on(caller, key, promoted=False, held_back=True)


def undecided(caller: Caller, report: Report) -> list[CommonPattern]:
    """The patterns that this audit asks about, and on which nobody has had a word since."""
    caller.require("viewer", "code")
    if not (asked := CodeDetails.of(report).common_patterns):
        return []
    past = _past(caller)
    open_rules = {one.rule for one in past.in_state("active") if not past.trust[one.rule].vouched}
    return [one for one in asked if one.rule in open_rules]


def waiting(caller: Caller) -> list[Waiting]:
    """For Home: what the latest audit asks."""
    return [
        Waiting(f"Is the pattern of “{one.title}” a bug or a habit?", report=line.id)
        for line in answers.reports(caller, "code", limit=1)
        for one in undecided(caller, answers.report(caller, line.id).report)
    ]


def after_import(caller: Caller, kind: str, keys: Sequence[str]) -> list[str]:
    """Tries what was just imported, and tells of the patterns, those that are not active first."""
    if kind != Fix.kind:
        return []
    bugs = sorted(
        {bug.rule: bug for bug in try_new(caller, keys) if bug.rule}.values(),
        key=lambda bug: (bug.state == "active", not any(one.matches for one in bug.tried_on)),
    )
    more = [f"{len(bugs) - _NOTES:,} more patterns were tried. The list of fixes has them."] * (len(bugs) > _NOTES)
    return [*(bug.with_matches() for bug in bugs[:_NOTES]), *more]


def promote_untried(caller: Caller) -> None:
    """The demo's invented team has no repository to try its JavaScript on, so it promotes that pattern itself."""
    for bug in taught(caller):
        if bug.state == "on_trial" and bug.fix.language != PYTHON and bug.fix.origin == "import":
            promote(caller, bug.key)


def _rule_on(caller: Caller, key: str, **word: Any) -> FixedBug:
    lesson = _lesson_of(_past(caller), key)
    ruling = (lesson.ruling or PatternRuling(rule=lesson.rule, on=today())).model_copy(update=word | {"on": today()})
    with changing(caller.required_workspace(), caller.actor) as changes:
        tally = changes.save([Draft(ruling.natural_key(), ruling, f"an entry by {caller.actor}")], "ruled on")
        if tally.erased:
            raise BadInput("The ruling on that pattern was erased, and cannot be made again.")
        if tally.retracted:
            changes.set_retracted(PatternRuling, ruling.natural_key(), False, "said again")
    past = _past(caller)
    return _described(past, [fix for fix in past.fixes if fix.key == key])[0]


def _past(caller: Caller) -> FixHistory:
    workspace = caller.existing_workspace()
    limits = CodeThresholds.model_validate(workspace.thresholds("code") if workspace else {})
    return fix_history(History(workspace, caller.services.memory, wait=False), limits)


def _lesson_of(past: FixHistory, key: str) -> Lesson:
    if lesson := next((one for one in past.lessons if any(fix.key == key for fix in one.fixes)), None):
        return lesson
    raise BadInput(f"{key} has no pattern.") if any(fix.key == key for fix in past.fixes) else _no_such_fix(key)


def _no_such_fix(key: str) -> BadInput:
    return BadInput(f"There is no fixed bug {key}.", "List them with: precedent fixes list")


def _described(past: FixHistory, fixes: Sequence[Record[Fix]]) -> list[FixedBug]:
    lessons = {fix.key: lesson for lesson in past.lessons for fix in lesson.fixes}

    def described(record: Record[Fix]) -> FixedBug:
        if not (lesson := lessons.get(record.key)):
            return FixedBug(key=record.key, fix=record.body, pattern=None, refusal=str(pattern_of(record.body)))
        trust, ruling = past.trust[lesson.rule], lesson.ruling
        narrowed = f" It applies only to {ruling.reach}." if ruling and (ruling.folder or ruling.names) else ""
        return FixedBug(
            key=record.key,
            fix=record.body,
            pattern=" ".join(lesson.shape.split()),
            refusal=None,
            state=trust.state,
            why=trust.why + narrowed,
            rule=lesson.rule,
            tried_on=trust.trial.samples,
            folder=ruling.folder if ruling else "",
            names=list(ruling.names) if ruling else [],
        )

    return list(map(described, fixes))
