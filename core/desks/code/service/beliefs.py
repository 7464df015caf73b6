"""Reads from the ledger what answers and beliefs rest on."""

from collections.abc import Sequence
from dataclasses import replace

from core.desks.code.case import CodeThresholds
from core.desks.code.records import Dismissal, PatternRuling, PatternTrial, Service
from core.desks.code.rules.beliefs import FixHistory, as_healing, derived_from
from core.desks.code.rules.lessons import lessons_of
from core.desks.code.rules.standing_rules import order_in
from core.desks.code.service.pattern_search import as_read
from core.desks.code.service.pattern_trials import trial_of
from core.evidence.beliefs import Belief
from core.evidence.fixes import Fix
from core.evidence.records import Record
from core.ledger.books import Books
from core.memory.history import History


def read_afresh(stored: Sequence[Record[Fix]]) -> list[Record[Fix]]:
    bodies = as_read([record.body for record in stored])
    return [r if body is r.body else replace(r, body=body) for r, body in zip(stored, bodies, strict=True)]


def fix_history(history: History, limits: CodeThresholds) -> FixHistory:
    """A pattern with no trial on record, such as one that an earlier release stored, is tried here and now."""
    fixes = read_afresh(history.all(Fix))
    trials = {one.body.rule: one.body for one in history.assessments(PatternTrial, "tried")}
    rulings = {one.body.rule: one.body for one in history.all(PatternRuling)}
    lessons = [replace(lesson, ruling=rulings.get(lesson.rule)) for lesson in lessons_of(fixes)]
    tried = [(one, trials.get(one.rule) or trial_of(one)) for one in lessons]
    orders = filter(None, map(order_in, history.rules("code")))
    blocking = " ".join(order.record.body.text for order in orders if order.effect == "block")
    return derived_from(fixes, tried, history.all(Dismissal), blocking, limits)


def beliefs(history: History, limits: CodeThresholds, _books: Books) -> list[Belief]:
    past = fix_history(history, limits)
    services = (record.body for record in history.assessments(Service, ""))
    applying = sorted({one.name for one in services if one.applies and one.state in ("running", "on_trial")})
    return [*(as_healing(pattern, applying) for pattern in past.patterns.values()), *past.habits.values()]
