"""The parts of an answer in their order, with its verdict and summary."""

from datetime import UTC, datetime

from core.desks.post.details import PostDetails
from core.desks.post.reading import text as parts
from core.desks.post.reading.request import Request
from core.desks.post.reading.words import terms
from core.desks.post.records.posts import DESK, Post
from core.desks.post.rules.answer import compliance, jobs, plan
from core.desks.post.rules.answer.context import ANSWER, CAPTION, RULES, SECTIONS, Context
from core.desks.post.rules.answer.outline import outline
from core.desks.post.rules.answer.readout import readout
from core.desks.post.rules.captions import Guard, hashtags_of, starter
from core.desks.post.rules.estimate import LEAST_TO_COMPARE
from core.desks.post.rules.results import middle
from core.desks.post.rules.rulebook import BrandRule, checks_of, in_force, reading_of
from core.evidence.findings import recorded, working
from core.evidence.records import Record
from core.evidence.report import Claim, MemoryUse, Report
from core.evidence.rules import Rule
from core.evidence.wording import counted, joined, listed, shorten

_INVITATION = "That holds for this conversation."
_HEADINGS = {
    "check": "No draft to check", "compare": "Comparison", "top": "Top posts", "trend": "Trend", "report": "Report",
    "week": "Proposed calendar", "when": "When to post", "usual": "Your usual post", "last": "Your last post",
    "notes": "What people said", "test": "What to test", "rules": "Your rules", "preference": "A preference",
    "readout": "Weekly readout", "unknown": "Not understood",
}  # fmt: skip
_VIRAL = 6  # times the median; such a post is no model for the next one
_BEST, _RECENT = 5, 60  # a caption borrows from the best few of the latest posts
_TITLE, _DRAFT_GIVEN = 70, 5000  # characters


def rules_for(request: Request, saved: list[Record[Rule]]) -> list[BrandRule]:
    """The saved rules, and what this conversation adds to them."""
    known = {_plain(rule.body.text) for rule in saved}
    return in_force(saved, request.network.name, [words for words in request.said if _plain(words) not in known])


def write_report(context: Context, saved: list[Record[Rule]], memory: MemoryUse) -> Report:
    """`memory` is how the search went. Its precedents are added here, since a question may narrow them."""
    request, guard = context.request, _guard(context)
    draft, caption = request.brief.draft, None
    context.details = PostDetails(
        platform=request.network.name, intent="readout" if request.is_readout else request.job.kind, job=request.job,
        tests=[], format=None, slot=None, angle=None,
        expected=None, caption=None, offered_rules=[], rules=[], reminders=[], length=0, violations=[], guard=guard,
    )  # fmt: skip
    if request.job.kind == "plan" or draft is not None:
        lines = [*_aimed(context), *plan.format_and_slot(context), *plan.expected(context)]
        plan.angle(context)
        caption = _caption(context, guard) if draft is None else None
        plan.why(context)
        plan.tests(context)
        lines = _with_gaps(context, lines) + [claim.text for claim in context.findings.claims if _is_a_refusal(claim)]
    else:
        lines = _answered(context)
        context.details.heading = _heading(context)
    lines += compliance.offer_rules(
        context, ANSWER if request.job.kind == "preference" else RULES, _new_rules(request, saved)
    )
    violations = compliance.check_draft(context) if draft is not None else []
    violations += compliance.check_rules(context, draft or caption, guard.setting)
    plan.remembered(context, memory.state == "on")
    if draft is not None:
        lines = violations or [_kept(context), *lines]
    context.details.length = parts.length(draft or caption or "", request.network.counted)
    context.details.violations = violations
    precedents = [post.key for post in context.precedents.related]
    return Report(
        desk=DESK,
        title=shorten(request.brief.text, _TITLE),
        verdict="plan" if draft is None else "breaks_rules" if violations else "ready",
        summary=" ".join(lines) or ("That is one of your rules already." if request.offered else _INVITATION),
        memory=memory.model_copy(
            update={"precedents": precedents, "nearest": [key for key in memory.nearest if key not in precedents]}
        ),
        readings=[reading_of(rule.record) for rule in context.rules if rule.record and rule.meaning.checks],
        sections=SECTIONS,
        claims=context.findings.claims,
        evidence=context.findings.evidence,
        beliefs=list(dict.fromkeys(context.beliefs)),
        withheld=context.findings.withheld,
        details=context.details.as_json(),
    )


def _answered(context: Context) -> list[str]:
    job, chooser, results = context.request.job, context.chooser, context.results
    intent = job.kind
    if intent == "unknown":
        return [jobs.not_understood(context)]
    if intent == "check":
        return [context.say(ANSWER, "no_draft", "Give the text of the draft to have it checked.", [context.asked])]
    if intent == "week":
        return [*_aimed(context), jobs.week(context)]
    if intent == "when" and not (job.sides or job.period) and job.measure in (None, results and results.measure):
        lines = plan.format_and_slot(context, ANSWER)
        plan.why(context, ("weekday", "hour"))
        lines += [claim.text for claim in context.findings.claims if claim.code.endswith("_effect")][:2]
        plan.tests(context, ("hour", "weekday"))
        return lines
    context.details.format, context.details.slot = chooser.format(), chooser.slot()
    if intent == "preference":
        return []
    if intent == "rules":
        held = [f"“{rule.text}”" for rule in context.rules if not (rule.replaced or rule.elsewhere)]
        none = (
            "You have given no rules for this network."
            if context.results
            else "With memory off, no saved rule is read."
        )
        return [f"Your rules on {context.request.network.title}: {listed(held)}." if held else none]
    lines = [readout(context) if context.request.is_readout else jobs.answer(context)]
    if intent in ("compare", "report"):
        plan.why(context)
    elif results:
        plan.left_out(context, results.measured_by(job.measure))
    if intent in ("compare", "report") and not context.details.tests:
        plan.tests(context, most=1)
    return lines


def _heading(context: Context) -> str:
    job, intent = context.request.job, context.details.intent
    if any(claim.code == "not_understood" for claim in context.findings.claims):
        return _HEADINGS["unknown"]
    if intent == "top" and job.worst:
        return "Weakest posts"
    return "Total" if intent == "usual" and job.total else _HEADINGS.get(intent, "")


def _aimed(context: Context) -> list[str]:
    measure, results = context.request.job.measure, context.results
    if not (measure and results and measure != results.measure):
        return []
    text = f"No post on {results.title} has a figure for {measure}, so the plan cannot aim at it."
    return [context.say(ANSWER, "other_measure", text, [plan.tally(results)], "caution")]


def _is_a_refusal(claim: Claim) -> bool:
    """The owner asked for words that their own rules forbid, which the summary must not leave to the small print."""
    return claim.section == CAPTION and claim.tone == "caution"


def _kept(context: Context) -> str:
    reminders = len(context.details.reminders)
    rules = " and keeps the rules that code can check" if context.rules else ""
    yours = f"Yours to check: {counted(reminders, 'reminder')}." if reminders else ""
    return joined(f"The draft is within {context.request.network.title}'s limits{rules}.", yours)


def _with_gaps(context: Context, lines: list[str]) -> list[str]:
    """The summary also says what the history cannot tell."""
    gaps = [name for name, chosen in (("format", context.details.format), ("slot", context.details.slot)) if not chosen]
    if context.results is None:
        return [*lines, "With memory off, nothing is known of your results or your saved rules."]
    if context.results.needs_zone:
        lines = lines if any(plan.ASKS_FOR_ZONE in line for line in lines) else [*lines, plan.ASKS_FOR_ZONE]
    if not gaps:
        return lines
    if not context.results.effects() or len(context.results.settled) < LEAST_TO_COMPARE:
        size = f"{counted(len(context.results.settled), 'measured post')} on {context.results.title}"
        return [*lines, f"The history is too thin to tell the best {' or '.join(gaps)}: {size}."]
    return [*lines, f"The history cannot tell the best {' or '.join(gaps)} yet."]


def _guard(context: Context) -> Guard:
    request, brief = context.request, context.request.brief
    own = [f"#{word}" for word in request.subject.lower().replace(".", " ").split() if word.isalpha() and terms(word)]
    return Guard(
        network=request.network,
        checks=checks_of(context.rules),
        given=[*brief.earlier, brief.text, *filter(None, [brief.words, brief.draft and brief.draft[:_DRAFT_GIVEN]])],
        about=f"{brief.text} sponsored" if brief.paid else brief.text,
        day=request.days[0] if len(request.days) == 1 else None,
        spare_tags=list(dict.fromkeys([*hashtags_of(_best(context)), *own])),
    )


def _best(context: Context) -> list[Record[Post]]:
    """The related posts that did best unpaid. With no subject, the best of the latest, on the advised topic."""
    if not context.results:
        return []
    results, related = context.results, {post.key for post in context.precedents.related}
    most = _VIRAL * (middle(results.settled) or 1)
    usable = [r for r in results.settled if not r.paid and r.record.body.text and r.value <= most]
    pool = [result for result in usable if result.record.key in related]
    if not context.request.subject:
        topic = context.chooser.choose("topic")
        pool = [result for result in usable if not topic or result.levels["topic"] in topic.levels][-_RECENT:]
    allowed = [result for result in pool if context.chooser.allows("topic", result.levels["topic"] or "")]
    return [result.record for result in sorted(allowed, key=lambda result: -result.value)[:_BEST]]


def _caption(context: Context, guard: Guard) -> str | None:
    """A request is never a caption: without the post's own words, there is an outline and no more."""
    if not (words := context.request.brief.words):
        outline(context, _best(context), guard)
        return None
    found, faults = starter(words, _best(context), guard), guard.faults(words)
    if not found:
        text = "These words make no caption."
        text = f"No starter caption could be made to keep the rules: {'; '.join(faults)}." if faults else text
        context.say(CAPTION, "no_caption", text, [working(text), context.asked], "caution" if faults else "note")
        return None
    parts_used = {"your own words": bool(words), "your best earlier posts": bool(found.borrowed)}
    made = listed([name for name, used in parts_used.items() if used])
    steps = working(f"Put together from {made}, then trimmed or completed until it kept every check:\n{found.text}")
    text = f"A starter to edit, from {made}: “{' '.join(found.text.split())}”"
    context.say(CAPTION, "starter_caption", text, [steps, context.asked, *map(recorded, found.borrowed)])
    if faults and words not in found.text:
        text = f"Your own words were changed, because as given {'; '.join(faults)}."
        context.say(CAPTION, "words_changed", text, [working(text), context.asked], "caution")
    context.details.caption = found.text
    return found.text


def _new_rules(request: Request, saved: list[Record[Rule]]) -> dict[str, list[str]]:
    """Each preference that is not a rule in force, with the rules that saving it would replace."""
    standing = {_plain(rule.text) for rule in in_force(saved, None) if not rule.replaced_by}
    found = {}
    for words in (words for words in request.offered if _plain(words) not in standing):
        if_saved = Record("", Rule(desk=DESK, text=words), 0, datetime.now(UTC), "", "")
        *older, newest = in_force([*saved, if_saved], None)
        found[words] = [rule.text for rule in older if any(newer is newest for newer in rule.replaced_by)]
    return found


def _plain(text: str) -> str:
    return " ".join(text.casefold().split()).rstrip(".!")
