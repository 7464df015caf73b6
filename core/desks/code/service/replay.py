"""The replay: would the audit have caught each bug, knowing only the fixes before it?"""

import re
from collections.abc import Iterator
from functools import partial

from core.desks.code.case import CodeThresholds, Submission
from core.desks.code.details import findings_of
from core.desks.code.rules.lessons import snippet
from core.desks.code.service.beliefs import fix_history
from core.desks.code.service.precedents import ON_TRIAL
from core.engine.trials import Measure, Replay, Trial, drawn_on
from core.evidence.fixes import Fix
from core.evidence.report import Report
from core.ledger.books import Books
from core.memory.history import History


def _trials(history: History, _books: Books) -> Iterator[Trial]:
    past = fix_history(history, CodeThresholds())
    shapes = {fix.key: lesson.belief for lesson in past.lessons for fix in lesson.fixes}
    stored = {fix.key: fix for fix in history.all(Fix)}
    seen: dict[str, set[str]] = {}  # by key, the marks of each earlier fix
    for record in reversed(past.fixes):
        fix = record.body
        if fix.fixed_on:
            marks = {*fix.weaknesses, f"{fix.cwe or ''}", shapes.get(record.key, ""), _change(fix)} - {""}
            files = [snippet(fix.before, fix.language, "before"), snippet(fix.after, fix.language, "after")]
            score = partial(_score, repeated={key for key, its in seen.items() if marks & its})
            yield Trial(
                record.key,
                fix.title,
                fix.fixed_on,
                Submission(title=fix.title, files=files),
                [stored[record.key]],
                score,
            )
            seen[record.key] = marks


def _change(fix: Fix) -> str:
    """The calls and attributes that a fix brings in. Two fixes that bring in the same ones mend the same mistake."""
    before, after = (set(re.findall(r"\.\w+|\w+(?=[(=])", text)) for text in (fix.before, fix.after))
    return " ".join(sorted(after - before))


def _score(report: Report, repeated: set[str]) -> dict[str, float]:
    """A bug is caught by a finding that the fixed form no longer has."""
    before, after = ([f.rule for f in findings_of(report) if f.path == side] for side in ("before", "after"))
    noted = [claim.text.partition(":")[0] for claim in report.claims if claim.code == ON_TRIAL]
    is_noted = noted.count("before") > noted.count("after")
    caught = float(is_noted or any(before.count(rule) > after.count(rule) for rule in before))
    scores = {"caught": caught, "alarm": float(bool(after))}
    if repeated:
        cited = {ref.key for ref in drawn_on(report) if ref.kind == Fix.kind}
        scores |= {"repeat_caught": caught, "cited": float(bool(cited & repeated))}
    return scores


REPLAY = Replay(
    measures=[
        Measure("repeat_caught", "Repeat bugs caught", "higher"),
        Measure("caught", "All bugs caught", "higher"),
        Measure("alarm", "Findings on the fixed code", "lower"),
        Measure("cited", "The fix that it repeats was cited", "higher", retrieval=True),
    ],
    trials=_trials,
    method="A case is a dated fixed bug, audited as it stood before its fix and after. It is caught if the faulty form "
    "has a finding, or a note from a pattern on trial, that the fixed form lacks. "
    "It is a repeat if an earlier fix had the same weakness or pattern, "
    "or brought in the same calls. Only bugs that someone fixed are on record, so this says little of false alarms.",
    hindsight_job="Findings come from rules and from patterns learned in the ledger. Hindsight orders a finding's "
    "precedents, and recalls fixes that have no active pattern for code that is like theirs.",
)
