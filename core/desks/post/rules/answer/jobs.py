"""The jobs that look at results, each in the measure and the period that were asked for."""

from collections.abc import Callable

from core.desks.post.reading.questions import measure_in
from core.desks.post.reading.topics import usual_topic
from core.desks.post.reading.words import terms
from core.desks.post.records.jobs import EACH_NETWORK, JOBS, TRAITS, Period
from core.desks.post.records.levels import DAYS, PARTS, Factor, format_family, is_format
from core.desks.post.records.measures import FOLLOWS_ONLY
from core.desks.post.records.networks import network_name, networks
from core.desks.post.records.posts import Post
from core.desks.post.rules.answer import comparisons, lookups, plan
from core.desks.post.rules.answer.comparisons import Level
from core.desks.post.rules.answer.context import ANSWER, MEMORY_OFF, PLAN, Context
from core.desks.post.rules.results import Results
from core.desks.post.rules.week import plan_week
from core.evidence.clock import today
from core.evidence.findings import working
from core.evidence.wording import counted, joined, listed

_FACTORS: dict[str, Factor] = {"format": "format", "topic": "topic"}
_MOST_WEEKS = 13


def not_understood(context: Context) -> str:
    job = context.request.job
    if job.measure == "follows" and "follows" in map(measure_in, job.unread):
        text = f"The history cannot tell. {FOLLOWS_ONLY} Ask for new follows, or for the posts that brought most."
        return context.say(ANSWER, "other_measure", text, [context.asked], "caution")
    unread = f" ({listed([f'“{word}”' for word in job.unread[:4]])})" if job.unread else ""
    nearest = listed([JOBS[kind] for kind in job.nearest or JOBS], "or")
    text = (
        f"That was not understood{unread}, so it is not answered. {'Nearest' if job.nearest else 'Choose'}: {nearest}."
    )
    return context.say(ANSWER, "not_understood", text, [context.asked], "caution")


def week(context: Context) -> str:
    job, results = context.request.job, context.results
    if results is None or job.period is None:
        return context.say(ANSWER, "too_thin", "A calendar needs the history, and memory is off.", [MEMORY_OFF])
    starts = [day for day in job.period.days if day >= today()][::7][:_MOST_WEEKS]
    entries = [
        e for day in starts for e in plan_week(results, context.chooser, day, job.count) if job.period.holds(e.day)
    ]
    for entry in entries:
        text = joined(
            f"{entry.day:%A} {entry.day} {entry.clock}".strip() + ":", entry.format, entry.topic and f"on {entry.topic}"
        )
        context.say(PLAN, "week_entry", f"{text}. {entry.why}", [working(entry.why), plan.tally(results)])
    text = f"{counted(len(entries), 'post')} proposed on {results.title} for {job.period}. The calendar can keep them."
    return context.say(ANSWER, "week", text, [plan.tally(results)])


def answer(context: Context) -> str:
    """Returns the summary."""
    job, results = context.request.job, context.results
    if results is None:
        text = "The history cannot tell: memory is off, so no results were read."
        return context.say(ANSWER, "too_thin", text, [MEMORY_OFF])
    if any(map(_is_network, job.sides)):
        return _across_networks(context, results)
    if job.kind == "notes":
        return lookups.notes(context, results)
    usual, results = results, results.measured_by(job.measure)
    if not any(post.body.figure(results.measure) is not None for post in results.posts):
        asked = f"has a figure for {job.measure}" if job.measure and usual.posts else "has settled results yet"
        code = "other_measure" if job.measure else "too_thin"
        others = [] if usual.posts else [one.title for one in usual.brand.each_network() if one.posts]
        text = joined(
            f"The history cannot tell: no post on {results.title} {asked}.",
            f"Your posts are on {listed(others)}: choose that network." if others else "",
        )
        return context.say(ANSWER, code, text, [plan.tally(usual)])
    if job.kind == "report" and not job.sides:
        return _report(context, results)
    traits = [side for side in job.sides if side in TRAITS]
    levels: list[Level] = []
    for side in (side for side in job.sides if side not in (*TRAITS, *_FACTORS)):
        results, level = _level(context, results, side)
        levels.append(level)
    if job.kind == "compare" and job.period and (job.against or not job.sides) and not traits:
        among = [result for result in results.settled if all(result.has(*level) for level in levels)]
        return lookups.two_periods(context, results, among, job.period, job.against or job.period.before())
    results = results.within(job.period)
    text = joined(f"For {job.period}:" if job.period else "", _of_levels(context, results, levels, traits))
    if job.measure == "follows" and job.kind in ("usual", "trend"):
        return joined(text, context.say(ANSWER, "follows_only", FOLLOWS_ONLY, [plan.tally(results)]))
    return text


def _report(context: Context, results: Results) -> str:
    job = context.request.job
    text = lookups.period(context, results, job.period or Period.months(today().year, today().month - 1))
    if job.measure == "follows":
        return joined(text, context.say(ANSWER, "follows_only", FOLLOWS_ONLY, [plan.tally(results)]))
    return text


def _is_network(side: str) -> bool:
    return network_name(side) in networks() or side.strip().lower().rstrip("s") == EACH_NETWORK


def _across_networks(context: Context, results: Results) -> str:
    job, brand = context.request.job, results.brand
    if job.kind not in ("compare", "report") or not all(map(_is_network, job.sides)):
        text = "Networks can be compared or reported on. For anything else, ask about one network at a time."
        return context.say(ANSWER, "not_understood", text, [context.asked], "caution")
    named = [brand.on(name) for name in map(network_name, job.sides) if name in networks()]
    each = [one.measured_by(job.measure) for one in named or brand.each_network() or [results]]
    if job.kind == "report":
        return " ".join(_report(context, one) for one in each)
    return lookups.by_network(context, [one.within(job.period) for one in each])


def _of_levels(context: Context, results: Results, levels: list[Level], traits: list[str]) -> str:
    job = context.request.job
    if not results.settled:
        return lookups.too_thin(context, results, f"no post on {results.title} has settled {results.measure}")
    if (
        job.kind == "report"
        or (traits and (levels or job.kind != "compare"))
        or (levels and job.kind in ("when", "test"))
    ):
        return _mixed(context)
    if job.kind == "when":
        return comparisons.overall(context, results, ["weekday", "hour"])
    if job.kind == "test":
        plan.tests(context, most=1)
        return " ".join(context.details.tests) or comparisons.overall(context, results, [])
    if job.kind == "compare":
        if traits:
            return " ".join(lookups.trait(context, results, trait) for trait in traits)
        if len(levels) == 2 and levels[0][0] == levels[1][0]:
            return comparisons.compared(context, results, *levels)
        each = " ".join(comparisons.explained(context, results, level) for level in levels)
        return each or comparisons.overall(context, results, [_FACTORS[side] for side in job.sides if side in _FACTORS])
    factors = {factor for factor, _ in levels}
    among = [r for r in results.settled if all(any(r.has(*one) for one in levels if one[0] == f) for f in factors)]
    name = listed([results.name(*level) for level in levels]) or f"your posts on {results.title}"
    if not among:
        return lookups.too_thin(context, results, f"it has no measured {name}")
    if job.kind == "trend":
        text, recent, before = lookups.trend(context, results, among)
        comparisons.confounders(context, results, ("paid", "paid"), recent, before)
        return text
    if job.kind == "top":
        return lookups.ranked(context, results, among)
    return (
        lookups.last_post(context, results, among)
        if job.kind == "last"
        else lookups.usual(context, results, among, name)
    )


def is_subject(side: str) -> bool:
    word = side.strip().lower()
    times = (*map(str.lower, DAYS), "weekend", "weekday", *PARTS)
    return not (
        is_format(word) or word.rstrip("s") in times or word in (*TRAITS, *_FACTORS, "paid") or _is_network(word)
    )


def _mixed(context: Context) -> str:
    text = f"That job cannot be narrowed to {listed(list(context.request.job.sides))}. Compare each by itself."
    return context.say(ANSWER, "not_understood", text, [context.asked], "caution")


def _level(context: Context, results: Results, side: str) -> tuple[Results, Level]:
    """A subject that is none of the brand's topics becomes one, for the posts that are about it."""
    word = side.strip().lower()
    if is_format(word) or word in results.used("format"):
        format, posted = format_family(word), results.used("format")
        films = [name for name in ("video", "reel", "short") if name in posted]
        alone = len(context.request.job.sides) == 1  # an owner whose only films are reels means those by "video"
        return results, ("format", films[0] if format == "video" and films and alone else format)
    if (day := word.rstrip("s")).capitalize() in DAYS or day in ("weekend", "weekday"):
        return results, ("weekday", day if day.startswith("week") else day.capitalize())
    if day in PARTS or word == "paid":
        return results, ("hour", day) if day in PARTS else ("paid", word)
    usual = usual_topic(word) if len(word.split()) == 1 else None
    for topic in results.used("topic"):
        if topic == word or (terms(word) and terms(topic) == terms(word)) or (usual and usual_topic(topic) == usual):
            return results, ("topic", topic)
    return results.with_topic(usual or word, _is_about(context, word, usual)), ("topic", usual or word)


def _is_about(context: Context, words: str, usual: str | None) -> Callable[[Post], bool]:
    recalled = context.by_meaning.get(words, [])
    texts = {record.body.text for record in recalled}
    return lambda post: (
        post.text in texts
        or bool(usual_topic(post.text) == usual if usual else terms(words) and terms(words) <= terms(post.text))
    )
