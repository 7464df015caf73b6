"""What people tell the Code audit: that a fix shipped, that a finding is none, and which commits were fixes."""

from collections.abc import Callable, Sequence
from datetime import date
from itertools import islice
from pathlib import Path
from typing import Any, Literal, get_args

from pydantic import BaseModel

from core.desks.code.case import BOM, CodeFile, Submission
from core.desks.code.details import LOGIC, CodeFinding, findings_of
from core.desks.code.reading import git
from core.desks.code.reading.files import decoded
from core.desks.code.reading.languages import language_of_a_fix
from core.desks.code.reading.secrets import masked
from core.desks.code.reading.syntax.units import Unit
from core.desks.code.records import Dismissal, Scope
from core.desks.code.rules.lessons import LEARNED, REPEAT
from core.desks.code.service.commits import MOST_PLACES, code_paths, fixes_in, places_in
from core.desks.code.service.importer import MAX_SIDE, storable
from core.desks.code.service.learned import FixedBug, try_new
from core.desks.code.service.pattern_search import as_read
from core.desks.code.service.pattern_trials import Repository
from core.desks.code.service.precedents import paste_mark
from core.desks.code.service.submissions import read_paths
from core.engine import answers
from core.engine.callers import Caller, stored
from core.errors import BadInput
from core.evidence.clock import happened_on, today
from core.evidence.fixes import Fix
from core.evidence.records import B, Draft, Record
from core.evidence.redaction import redact
from core.intake.files import Upload
from core.ledger.changes import changing
from core.ledger.records import Records

_SHORTEST_HASH = 4  # as in git


class Candidate(BaseModel):
    """A commit that may be a fix, for a person to pick."""

    commit: str
    day: date | None
    subject: str
    paths: list[str]


def teach(
    caller: Caller,
    title: str,
    before: Upload | str,
    after: Upload | str,
    *,
    language: str | None = None,
    lesson: str = "",
    on: date | None = None,
) -> FixedBug:
    """Stores one fixed bug, from its code before and after."""
    caller.require("analyst", "code")
    if not title.strip():
        raise BadInput("Give the bug a title.")
    old, new = _text(before), _text(after)
    language = language_of_a_fix(language or "", old, new, before.name if isinstance(before, Upload) else "")
    fix = _fix(old, new, title.strip(), lesson, on, language=language)
    return _taught(caller, fix.natural_key(), fix, f"an entry by {caller.actor}")


def record(
    caller: Caller,
    report_id: str,
    finding: str,
    after: Upload | str | None = None,
    *,
    title: str = "",
    lesson: str = "",
    on: date | None = None,
) -> FixedBug:
    """Says that a finding's fix shipped, as proposed or as in `after`. Only then is a proposal a precedent."""
    caller.require("analyst", "code")
    found = _finding(caller, report_id, finding)
    if not found.context:
        raise BadInput(f"The code at {found.place} is not in the report.", "Add the fix with: precedent fixes add")
    if after is not None:
        mended = _as_shipped(found, _text(after))
    elif found.fix:
        mended = found.fix.after
    else:
        raise BadInput(f"No fix was proposed for {found.place}. Give the code that shipped.", "Use --after FILE.")
    usual = found.title.removeprefix(REPEAT)
    if found.function and not found.rule.startswith(LEARNED):
        usual += f" in {found.function}"
    facts = {
        "language": found.language,
        "origin": "shipped",
        "path": found.path,
        "cwe": found.cwe,
        "severity": found.severity,
    }
    fix = _fix(found.context, mended, title.strip() or usual, lesson, on, **facts)
    return _taught(caller, _shipped_key(found.id), fix, f"what happened after {report_id}")


def shipped_for(caller: Caller, finding_id: str) -> Fix | None:
    """The fix that was recorded as shipped for this finding."""
    caller.require("viewer", "code")
    return next((one.body for one in stored(caller, Fix) if one.key == _shipped_key(finding_id)), None)


def _shipped_key(finding_id: str) -> str:
    return f"shipped-{finding_id.removeprefix('f-')}"


def dismiss(
    caller: Caller, report_id: str, finding: str, reason: str, *, scope: Scope = "finding"
) -> Record[Dismissal]:
    """Says that a finding is no flaw. To say so beyond one file takes a manager."""
    if scope not in get_args(Scope):
        raise BadInput(f"A dismissal's scope is one of {', '.join(get_args(Scope))}, and not {scope}.")
    caller.require(_role_for(scope), "code")
    if not reason.strip():
        raise BadInput("A dismissal needs a reason, which is shown with every later audit of that code.")
    found = _finding(caller, report_id, finding)
    if found.rule == LOGIC:
        raise BadInput("A model's remark counts towards no verdict, so there is nothing to dismiss.")
    said = redact(masked(" ".join(reason.split()))[0])
    body = Dismissal(
        rule=found.rule, title=found.title, scope=scope, path=found.path, finding=found.id, reason=said, on=today()
    )
    case = answers.report_at(caller, "code", report_id).case
    if scope != "workspace" and isinstance(case, Submission):
        body = body.model_copy(update={"paste": paste_mark(found.path, case.files)})
    return _save(caller, body.natural_key(), body, f"what happened after {report_id}")


def dismissals_of(caller: Caller, report_id: str) -> dict[str, list[Record[Dismissal]]]:
    """By a finding's id, the dismissals that cover it now, whether they came before its report or after."""
    caller.require("viewer", "code")
    if not (dismissals := stored(caller, Dismissal)):
        return {}
    saved = answers.report_at(caller, "code", report_id)
    files = saved.case.files if isinstance(saved.case, Submission) else []
    covering = {
        one.id: [r for r in dismissals if r.body.covers(one.id, one.rule, one.path, paste_mark(one.path, files))]
        for one in (*findings_of(saved.report), *findings_of(saved.report, "dismissed"))
    }
    return {id: records for id, records in covering.items() if records}


def reopen(caller: Caller, report_id: str, finding: str) -> list[Record[Dismissal]]:
    """Retracts the dismissals that cover a finding, so that it counts again. It takes the role that made them."""
    caller.require("analyst", "code")
    found = _finding(caller, report_id, finding)
    if not (covering := dismissals_of(caller, report_id).get(found.id)):
        raise BadInput(f"No dismissal covers the finding at {found.place}.")
    for one in covering:
        caller.require(_role_for(one.body.scope), "code")
    with changing(caller.required_workspace(), caller.actor) as changes:
        for one in covering:
            changes.set_retracted(Dismissal, one.key, True, f"reopened from {report_id}")
    return covering


def _role_for(scope: Scope) -> Literal["analyst", "manager"]:
    return "analyst" if scope in ("finding", "file") else "manager"


def candidates(history: Path | Upload, *, limit: int = 50, since: date | None = None) -> list[Candidate]:
    """Commits that may be fixes and can be learned, from a repository or a saved `git log -p`. Nothing is stored."""
    if isinstance(history, Path):
        found = git.fix_commits(history, limit, since)
    else:
        found = [one for one in git.read_log(history) if not (since and one.day and one.day < since)]
        found = sorted(found, key=lambda one: not one.sounds_like_a_fix)[:limit]
    return [
        Candidate(commit=c.id[:12], day=c.day, subject=redact(c.subject), paths=paths)
        for c in found
        if (paths := code_paths(c)) and _can_be_learned(history, c)
    ]


def _can_be_learned(history: Path | Upload, commit: git.Commit) -> bool:
    try:
        whole = git.commits(history, [commit.id])[0] if isinstance(history, Path) else commit
    except BadInput:
        return False
    return 0 < len(list(islice(places_in(whole), MOST_PLACES + 1))) <= MOST_PLACES


def from_git(
    caller: Caller, history: Path | Upload, picked: Sequence[str], *, say: Callable[[str], None] = lambda _: None
) -> list[FixedBug]:
    """Stores each function that the picked commits changed, and tries the patterns. `say` is told what is left out."""
    caller.require("analyst", "code")
    logged = [] if isinstance(history, Path) else git.read_log(history)
    drafts: dict[str, Fix] = {}
    reasons = []
    for id in picked:
        try:
            drafts |= _fixes_of(_commit(history, logged, id))
        except BadInput as reason:
            reasons.append(reason.on_a_page)
    if not drafts:
        raise BadInput(f"{' '.join(dict.fromkeys(reasons)) or 'No commit was picked.'} Nothing was stored.")
    source = f"the git history of {history.name or 'this folder'}"
    read = list(zip(drafts, as_read(list(drafts.values())), strict=True))
    with changing(caller.open_workspace(), caller.actor) as changes:
        if changes.save([Draft(key, fix, source) for key, fix in read], source, imported=True).erased:
            reasons.append("A fix that was erased cannot be made again.")
    repository = None
    if isinstance(history, Path) and any(fix.shape for _, fix in read):
        try:
            repository = Repository(history.resolve().name, read_paths([history]).files)
        except BadInput as reason:
            say(f"The patterns could not be tried on the repository. {reason}")
    bugs = try_new(caller, drafts, repository)
    for why in reasons:
        say(f"Left out: {why}")
    return bugs


def _commit(history: Path | Upload, logged: Sequence[git.Commit], id: str) -> git.Commit:
    if isinstance(history, Path):
        return git.commits(history, [id])[0]
    fitting = [commit for commit in logged if len(id) >= _SHORTEST_HASH and commit.id.startswith(id)]
    if not fitting:
        raise BadInput(f"{history.name} has no commit {id}.")
    return fitting[0]


def _fixes_of(commit: git.Commit) -> dict[str, Fix]:
    fixes = fixes_in(commit)
    if not fixes:
        raise BadInput(f"The commit {commit.id[:12]} changes no existing code outside its tests.")
    if len(fixes) > MOST_PLACES:
        raise BadInput(f"The commit {commit.id[:12]} changes {len(fixes)} places, too many to be one fix.")
    key = f"git-{commit.id[:10]}"
    return {f"{key}-{number}" if len(fixes) > 1 else key: fix for number, fix in enumerate(fixes, 1)}


def _taught(caller: Caller, key: str, fix: Fix, source: str) -> FixedBug:
    return try_new(caller, [_save(caller, key, fix, source).key])[0]


def _finding(caller: Caller, report_id: str, wanted: str) -> CodeFinding:
    report = answers.report_at(caller, "code", report_id).report
    found = [*findings_of(report), *findings_of(report, "dismissed"), *findings_of(report, "model_findings")]
    fitting = [finding for finding in found if wanted in (finding.id, finding.place, finding.rule)]
    if len(fitting) != 1:
        ids = "; ".join(f"{finding.id} ({finding.place}, {finding.rule})" for finding in (fitting or found)[:10])
        cause = f"has {len(fitting)} findings that fit {wanted}" if fitting else f"has no finding {wanted}"
        raise BadInput(f"{report_id} {cause}. Name one by its id: {ids or 'it has none'}.")
    return fitting[0]


def _text(code: Upload | str) -> str:
    if isinstance(code, str):
        return code
    if (read := decoded(code)) is None:
        raise BadInput(f"{code.name} is a binary file. Give source code.")
    return read[0].removeprefix(BOM).replace("\r\n", "\n")


def _as_shipped(found: CodeFinding, after: str) -> str:
    """From a whole file, only the finding's function is taken."""
    unit = Unit(CodeFile.of(found.path, found.language, after).model_copy(update={"snippet": True}))
    # Given without its class, a method has only the last part of its name.
    for name in (found.function, found.function.rpartition(".")[2]):
        if name and (function := next((one for one in unit.functions if one.name == name), None)):
            return unit.excerpt(function.first, function.last)
    if unit.file.line_count > 3 * found.context.count("\n") + 10:
        raise BadInput(
            f"The code that shipped is much longer than that at {found.place}. Give only the lines that replace it."
        )
    return unit.file.text


def _fix(before: str, after: str, title: str, lesson: str, on: date | None, **facts: Any) -> Fix:
    if not before.strip() or not after.strip() or before.split() == after.split():
        raise BadInput("A fix needs the code before it and the code after it, and the two must differ.")
    if max(len(before), len(after)) > MAX_SIDE:
        raise BadInput(f"The code is over the limit of {MAX_SIDE:,} characters. Give the function that changed.")
    fix = Fix.model_validate(storable(before, after, title, lesson.strip()) | facts | {"fixed_on": happened_on(on)})
    return as_read([fix])[0]


def _save(caller: Caller, key: str, body: B, source: str) -> Record[B]:
    workspace = caller.open_workspace()
    with changing(workspace, caller.actor) as changes:
        tally = changes.save([Draft(key, body, source)], source)
        if tally.erased:
            raise BadInput("That record was erased, and cannot be made again.")
        if tally.retracted:
            changes.set_retracted(type(body), key, False, "said again")
    saved = Records(workspace).get(type(body), key)
    assert saved
    return saved
