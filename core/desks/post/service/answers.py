"""A request set beside the brand's history. Estimates and rules come from the ledger; recall finds related posts."""

from core.desks.post.reading.request import Request
from core.desks.post.records.posts import DESK, Post
from core.desks.post.rules.answer.context import Context
from core.desks.post.rules.answer.jobs import is_subject
from core.desks.post.rules.answer.readout import week_to_read
from core.desks.post.rules.answer.report import rules_for, write_report
from core.desks.post.rules.choices import Chooser
from core.desks.post.rules.precedents import MOST_RELATED, ON_THE_TOPIC, Precedents, about, precedents
from core.desks.post.rules.rulebook import checks_of
from core.desks.post.service.history import brand_of, chooser_of, recall
from core.evidence.report import MemoryUse, Report
from core.memory.history import History


def conclude(request: Request, history: History | None) -> Report:
    saved = history.rules(DESK) if history else []
    rules = rules_for(request, saved)
    if history is None:
        context = Context(request, None, rules, Chooser(None, checks_of(rules), {}), Precedents([], []))
        return write_report(context, saved, MemoryUse(state="off"))
    brand = brand_of(history, request.limits)
    results = brand.on(request.network.name)
    job = request.job
    if job.kind in ("plan", "week") and (aimed := results.measured_by(job.measure)).settled:
        results = aimed
    sides = [side.strip().lower() for side in job.sides if is_subject(side)]
    subject = request.subject or " ".join(sides)
    recalled = recall(history, subject or request.brief.text, sides)
    found = precedents(recalled, brand, subject)
    context = Context(request, results, rules, chooser_of(history, results, checks_of(rules)), found)
    context.by_meaning = {
        side: about(hits, side, ON_THE_TOPIC) for side, hits in zip(sides, recalled.on_sides, strict=True)
    }
    if request.is_readout and (week := week_to_read(results, request.brief)):
        question = f"In three sentences, what worked and what did not on {results.title} from {week[0]} to {week[1]}?"
        context.reflection = history.reflection(question, [Post])
    nearest = (
        [post.key for post, _ in recalled.on_subject if post not in found.related][:MOST_RELATED] if subject else []
    )
    return write_report(context, saved, history.use([], nearest))
