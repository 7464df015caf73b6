"""Questions about the posts themselves: the best one, the last one, the trend, and what a caption holds."""

import math
from collections.abc import Callable, Sequence
from statistics import fmean, median, variance

from core.desks.post.reading import text as parts
from core.desks.post.records.jobs import Period
from core.desks.post.records.measures import RATES, in_unit
from core.desks.post.rules import periods
from core.desks.post.rules.answer import plan
from core.desks.post.rules.answer.context import ANSWER, Context
from core.desks.post.rules.results import Result, Results, latest, middle
from core.evidence.findings import recorded, working
from core.evidence.wording import capital, counted, shorten

_SURE = 2.3  # standard errors, for two groups of about ten
_WINDOW = 10  # the latest posts, which a trend sets against as many before them
_POINTS = 12  # of a course, in words
_LEAST = 5  # posts on each side of a comparison
_TRAITS: dict[str, Callable[[str], int]] = {
    "hashtags": lambda text: len(parts.hashtags(text)),
    "emojis": lambda text: len(parts.emojis(text)),
    "links": lambda text: len(parts.links(text)),
    "questions": lambda text: text.count("?"),
    "caption length": len,
}


def too_thin(context: Context, results: Results, size: str) -> str:
    return context.say(ANSWER, "too_thin", f"The history is too thin to tell: {size}.", [plan.tally(results)])


def trend(context: Context, results: Results, among: Sequence[Result]) -> tuple[str, list[Result], list[Result]]:
    """The answer and, where the change is real, the recent posts and those before them."""
    unpaid = [result for result in among if not result.paid and result.day]
    unpaid = [result for result in unpaid if result.record.key not in results.maybe_paid]
    size = len(unpaid) // 2 if context.request.job.period else min(_WINDOW, len(unpaid) // 2)
    _course(context, results, among)
    if size < _LEAST:
        return too_thin(context, results, f"{counted(len(unpaid), 'dated unpaid post')} on {results.title}"), [], []
    recent, before = unpaid[-size:], unpaid[-2 * size : -size]
    gap, margin = _gap(*([math.log1p(max(result.value, 0)) for result in side] for side in (recent, before)))
    real = abs(gap) > margin
    text = (
        f"Your last {size} {'such' if len(among) < len(results.settled) else 'unpaid'} posts had a median "
        f"{results.measure} of {middle(recent):,}, and the {size} before them {middle(before):,}. "
        + (f"That is a real {'rise' if gap > 0 else 'fall'}." if real else "That is within chance.")
    )
    context.say(ANSWER, "trend", text, [working(text), *(recorded(result.record) for result in latest(recent))])
    return (text, recent, before) if real else (text, [], [])


def two_periods(context: Context, results: Results, among: Sequence[Result], first: Period, second: Period) -> str:
    sides = [(period, [result for result in among if period.holds(result.day)]) for period in (first, second)]
    text = " ".join(
        f"In {period}, {counted(len(posts), 'post')} had a median {results.measure} of {middle(posts):,}, "
        f"and {periods.total(results.measure, posts):,} in all."
        if posts
        else f"No such post of {period} has settled results."
        for period, posts in sides
    )
    cited = [recorded(result.record) for _, posts in sides for result in latest(posts)]
    return context.say(ANSWER, "month", text, [working(text), *cited])


def period(context: Context, results: Results, asked: Period) -> str:
    """A period's totals against those of the one before, in the measure that was asked for first."""
    posts = sorted(periods.posted_in(results, asked), key=lambda result: -result.value)
    if not posts:
        return too_thin(context, results, f"no post on {results.title} of {asked} has {results.measure}")
    lines = [
        f"{capital(one.measure)}: {one.now:,}"
        + ("." if one.before is None else f", against {one.before:,} ({one.change}).")
        for one in sorted(periods.totals(results, asked), key=lambda one: one.measure != results.measure)
    ]
    text = f"{asked} on {results.title}, against {asked.before()}: {counted(len(posts), 'post')}. {lines[0]}"
    text += _twice(results) if context.request.job.total else ""
    context.say(ANSWER, "period", text, [working(text), *(recorded(result.record) for result in latest(posts))])
    for line in lines[1:]:
        context.say(ANSWER, "total", line, [working(f"{line} Of the posts that went out in each period.")])
    best = f"The best had {results.measure} of {posts[0].value:,}{_described(posts[0])}."
    return f"{text} {context.say(ANSWER, 'ranked', best, [recorded(posts[0].record)])}"


def _course(context: Context, results: Results, among: Sequence[Result]) -> None:
    by, points = periods.course(results.measure, among, context.request.job.by)
    context.details.measure, context.details.series = results.measure, points
    if points:
        shown = "; ".join(f"{point.start}: {in_unit(results.measure, point.value):,}" for point in points[-_POINTS:])
        text = (
            f"{capital(results.measure)}{'' if results.measure in RATES else ' in all'}, by {by} of posting. {shown}."
        )
        context.say(ANSWER, "course", text, [working(text)])


def last_post(context: Context, results: Results, among: Sequence[Result]) -> str:
    last = among[-1]
    text = f"Your last settled post{_described(last)} had {results.measure} of {last.value:,}."
    if estimate := results.fitted(results.settled[: results.settled.index(last)]):
        forecast = estimate.forecast(last.levels)
        text += (
            f" A post of its format, topic and time was expected to get {in_unit(results.measure, forecast.low):,} to "
            f"{in_unit(results.measure, forecast.high):,}. "
        )
        text += (
            "That is ordinary variation."
            if forecast.low <= last.value <= forecast.high
            else "One post in five falls outside, and one alone does not show why."
        )
    else:
        text += " The history is too thin to tell what to expect of it."
    return context.say(ANSWER, "last_post", text, [working(text), recorded(last.record)])


def ranked(context: Context, results: Results, among: Sequence[Result]) -> str:
    """Paid reach is no post's own doing, so paid posts count only where there are no others."""
    pool = [result for result in among if not result.paid] or among
    worst, count = context.request.job.worst, context.request.job.count
    top = sorted(pool, key=lambda result: result.value, reverse=not worst)[:count]
    known = "paid post" if top[0].paid else "post" if results.maybe_paid else "unpaid post"
    told = [f"{r.value:,}{_described(r)}" + ", perhaps promoted" * (r.record.key in results.maybe_paid) for r in top]
    text = (
        f"{'Lowest' if worst else 'Highest'} {results.measure} of {counted(len(pool), known)}: "
        f"{'; '.join(told)}. The median is {middle(pool):,}."
    )
    return context.say(ANSWER, "ranked", text, [working(text), *(recorded(result.record) for result in top)])


def usual(context: Context, results: Results, among: Sequence[Result], name: str) -> str:
    values = [result.value for result in among if not result.paid] or [result.value for result in among]
    size = counted(len(values), "post") + (", leaving out paid ones" if len(values) < len(among) else "")
    spread = f"{results.measure} of {middle(among):,}, from {min(values):,} to {max(values):,} ({size})"
    total = f"{periods.total(results.measure, among):,} in all"
    text = f"{capital(name)} had a median {spread}, and {total}."
    if context.request.job.total:
        text = f"{capital(name)}: {counted(len(among), 'measured post')}, with {results.measure} of {total}."
        text += f"{_twice(results)} They had a median {spread}." if len(among) > 1 else ""
    return context.say(ANSWER, "usual", text, [working(text), *(recorded(result.record) for result in latest(among))])


def notes(context: Context, results: Results) -> str:
    noted = context.precedents.noted
    if not noted:
        return too_thin(context, results, "no post has a note on what people said")
    text = "Your notes say: " + "; ".join(f"“{' '.join(post.body.note.split())}”" for post in noted) + "."
    return context.say(ANSWER, "audience_note", text, [recorded(post) for post in noted])


def by_network(context: Context, networks: Sequence[Results]) -> str:
    lines = [
        f"{one.title}: median {one.measure} of {middle(one.settled):,} in {counted(len(one.settled), 'post')}."
        if one.settled
        else f"{one.title}: no measured posts."
        for one in networks
    ]
    text = f"{' '.join(lines)} Each network has its own audience and way of counting, so this is no like-for-like test."
    return context.say(ANSWER, "by_network", text, [plan.tally(one) for one in networks])


def trait(context: Context, results: Results, name: str) -> str:
    """Captions with more of something against those with less, each measured against its own forecast."""
    sized = [(r, _TRAITS[name](r.record.body.text)) for r in results.settled if not r.paid and r.record.body.text]
    sized = [(r, size) for r, size in sized if r.record.key not in results.maybe_paid]
    sizes = [size for _, size in sized] or [0]
    cut = 0 if sizes.count(0) >= _LEAST else min(int(median(sizes)), max(max(sizes) - 1, 0))
    more, less = [r for r, size in sized if size > cut], [r for r, size in sized if size <= cut]
    unit = "characters" if name == "caption length" else name
    label, estimate = f"more than {cut:,} {unit}" if cut else unit, results.estimate
    if not estimate or min(len(more), len(less)) < _LEAST:
        return too_thin(
            context, results, f"{counted(len(more), 'unpaid post')} with {label}, and {len(less):,} without"
        )
    gap, margin = _gap(
        *(
            [math.log1p(max(r.value, 0)) - math.log1p(estimate.forecast(r.levels).middle) for r in side]
            for side in (more, less)
        )
    )
    real = abs(gap) > margin
    text = (
        f"Posts with {label} had a median {results.measure} of {middle(more):,}, and the others {middle(less):,} "
        f"({counted(len(more), 'post')} against {len(less):,}). With format, topic and time allowed for, "
        + (f"they do {'better' if gap > 0 else 'worse'}." if real else "any gap could be chance.")
    )
    sources = [working(text), *(recorded(result.record) for result in latest(more))]
    return context.say(ANSWER, "comparison" if real else "cannot_tell", text, sources)


def _twice(results: Results) -> str:
    return " Someone who saw two posts is counted twice." if results.measure == "reach" else ""


def _gap(first: list[float], second: list[float]) -> tuple[float, float]:
    """The difference of the means, and how much of one chance can give."""
    return fmean(first) - fmean(second), _SURE * math.sqrt(sum(variance(side) / len(side) for side in (first, second)))


def _described(result: Result) -> str:
    post = result.record.body
    facts = [post.format, f"{result.day.day} {result.day:%B %Y}" if result.day else ""]
    facts.append(post.text.strip() and f"“{shorten(post.text, 50)}”")
    return f" ({', '.join(filter(None, facts))})" if any(facts) else ""
