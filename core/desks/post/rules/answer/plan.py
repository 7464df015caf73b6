"""The plan: format, slot, angle and expected range, why, and what to test where the history cannot tell."""

from collections import Counter
from collections.abc import Sequence
from datetime import timedelta

from core.desks.post.reading.topics import own_topic, usual_topic
from core.desks.post.records.levels import DAYS, Factor
from core.desks.post.records.measures import ExpectedRange, in_unit
from core.desks.post.records.posts import Post
from core.desks.post.rules.answer.context import MEMORY_OFF, PLAN, REMEMBERED, TEST, WHY, Context
from core.desks.post.rules.beliefs import id_of
from core.desks.post.rules.choices import Choice
from core.desks.post.rules.estimate import LEAST_TO_COMPARE, LEAST_TO_FORECAST
from core.desks.post.rules.results import CITED, Results, latest, middle
from core.desks.post.rules.statements import NOUNS, figures, grounds, proposal, statement, times
from core.evidence.clock import today
from core.evidence.findings import Source, recorded, working
from core.evidence.records import Record
from core.evidence.wording import capital, counted, joined, listed

ASKS_FOR_ZONE = "Which time zone is the brand in? No hour is proposed until its profile says."


def format_and_slot(context: Context, section: str = PLAN) -> list[str]:
    """Sets both in the details, and returns the sentences of the summary."""
    request, chooser, lines = context.request, context.chooser, []
    closed = [day for day in request.days if not chooser.allows("weekday", day)]
    days = [day for day in request.days if day not in closed]
    only_notice = days and request.job.event and not request.job.period  # nobody asked for those days
    if closed and not only_notice and (sources := context.rules_on("opening", "weekday")):
        text = f"Your rules leave out {listed(closed)}, so the plan does too."
        lines.append(context.say(section, "closed_day", text, sources, "caution"))
    if closed and not days and request.job.event:  # it goes out on the last open day before
        before = (request.job.event - timedelta(step) for step in range(len(DAYS)))
        days = [DAYS[day.weekday()] for day in before if day >= today() and chooser.allows_date(day)][:1]
    if event := request.job.event:
        text = f"It must go out by {event:%A} {event.day} {event:%B}, the day that it is about."
        lines.append(context.say(section, "deadline", text, [working(text), context.asked]))
        days = days or closed[-1:]
    details = context.details
    details.format, details.slot = chooser.format(), chooser.slot(days)
    if request.job.kind == "when":
        return [*lines, capital(_slot(context, section, days).removeprefix("Slot: "))]
    said = [(_format(context, section), details.format), (_slot(context, section, days), details.slot)]
    return [*lines, *(text for text, chosen in said if chosen)]


def _format(context: Context, section: str) -> str:
    choice, wanted = context.chooser.choose("format"), context.request.format
    if not choice:
        text = f"Format: {cannot_tell(context, 'format')}"
    elif wanted and wanted not in choice.levels:
        why = "does best" if choice.effect else "is what your rules prefer"
        text = f"Format: {context.chooser.format()} {why}, though you asked for {wanted}."
    else:
        text = f"Format: {context.chooser.format()}."
    return context.say(section, "format", text, _basis(context, "format", choice))


def _slot(context: Context, section: str, days: Sequence[str]) -> str:
    chooser, zone = context.chooser, context.results and context.results.brand.zone
    day, time = chooser.choose("weekday", days), chooser.time()
    if slot := chooser.slot(days):
        text = f"Slot: {slot} ({zone.key})." if zone and time else f"Slot: {slot}."
        if not (day and time):
            text += f" No {'time of day' if day else 'day'} stands out."
    else:
        text = f"Slot: {cannot_tell(context, 'weekday', 'hour')}"
    if context.results and context.results.needs_zone and not time:
        text = f"Slot: {slot}. {ASKS_FOR_ZONE}" if slot else f"Slot: no day stands out. {ASKS_FOR_ZONE}"
    for_day, for_hour = _basis(context, "weekday", day), _basis(context, "hour", time and time[1])
    return context.say(section, "slot", text, [*for_hour, *for_day] if time and not day else [*for_day, *for_hour])


def cannot_tell(context: Context, *factors: Factor) -> str:
    results, nouns = context.results, listed([NOUNS[factor] for factor in factors], "or")
    if results is None:
        return f"with memory off there is no history to choose a {nouns} by."
    size = f"{counted(len(results.settled), 'measured post')} on {results.title}"
    if len(results.settled) < LEAST_TO_COMPARE:
        return f"the history is too thin to tell which {nouns} is best: {size}, and it takes {LEAST_TO_COMPARE}."
    if not any(results.effects(factor) for factor in factors):
        return f"the history cannot tell which {nouns} is best. Its {size} show no second one to compare."
    if any(e.helps and e.factor in factors for e in [*context.chooser.supported, *context.chooser.set_aside]):
        return f"the history cannot tell which {nouns} is best among those that are open to this post."
    return f"the history cannot tell which {nouns} is best. In {size}, none leads by more than chance would give."


def angle(context: Context) -> None:
    notes, topic = context.precedents.noted, context.chooser.choose("topic")
    chosen = None
    for post in notes:
        lead = "Also keep in mind" if chosen else "Angle: speak to"
        day = _day(_on_the_brands_clock(context, post))
        text = f"{lead} your note on the post of {day}: “{' '.join(post.body.note.split())}”"
        said = context.say(PLAN, "audience_note", text, [recorded(post)])
        chosen = chosen or said
    if topic and not context.request.subject:
        text = f"{'Topic' if chosen else 'Angle'}: {topic.levels[0]}."
        said = context.say(PLAN, "angle", text, _basis(context, "topic", topic))
        chosen = chosen or said
    context.details.angle = chosen and capital(chosen.removeprefix("Angle: "))


def expected(context: Context) -> list[str]:
    request, results, chooser = context.request, context.results, context.chooser
    if not results or not results.estimate:
        if results:
            text = f"No range yet: it takes {LEAST_TO_FORECAST} measured posts on {results.title}."
            context.say(PLAN, "too_thin", text, [tally(results)])
        return []
    days = [day for day in request.days if chooser.allows("weekday", day) or request.brief.at]
    time = chooser.time()
    chosen: dict[Factor, str | None] = {
        "format": request.format or _first(chooser.choose("format")),
        "topic": topic_of(context) if request.subject or request.brief.topic else _first(chooser.choose("topic")),
        "weekday": _first(chooser.choose("weekday", days)) or (days[0] if len(days) == 1 else None),
        "hour": request.part or _first(time and time[1]),
        "paid": "paid" if request.brief.paid else None,
    }
    retired = {effect.factor for effect in chooser.set_aside}
    levels = {factor: level for factor, level in chosen.items() if level and factor not in retired}
    forecast = results.estimate.forecast(levels)
    low, mid, high = (
        in_unit(results.measure, _rounded(value)) for value in (forecast.low, forecast.middle, forecast.high)
    )
    context.details.expected = ExpectedRange(measure=results.measure, low=low, middle=mid, high=high)
    asked = f" as {request.format}" if request.format and request.format != _first(chooser.choose("format")) else ""
    text = f"Expected {results.measure}{asked}: {low:,} to {high:,}, most likely about {mid:,}."
    given = ", ".join(f"{factor} {level}" for factor, level in levels.items() if factor != "paid") or "a usual post"
    steps = (
        f"{text} For {given}, {'paid' if request.brief.paid else 'unpaid'}. Four posts in five land in such a range."
    )
    context.say(PLAN, "expected", text, [working(steps), tally(results)])
    return [text]


def topic_of(context: Context) -> str | None:
    text, own = context.request.subject, context.results.brand.topics if context.results else []
    given = (context.request.brief.topic or "").lower() or own_topic(text, usual_topic(text), own)
    if given or not context.results:
        return given
    related = context.precedents.related  # else the topic of most of the posts that are like it in meaning
    topics = Counter(context.results.brand.topic_of(post.body) for post in related)
    return next((topic for topic, count in topics.items() if count > max(len(related) / 2, 1)), None)


def why(context: Context, factors: Sequence[Factor] = ("format", "topic", "weekday", "hour", "paid")) -> None:
    results, chooser = context.results, context.chooser
    if not results:
        return
    mine = {("format", context.request.format), ("topic", topic_of(context))}
    for effect in results.effects():
        wanted = (effect.factor, effect.level) in mine
        warns = wanted and effect.hurts and effect not in chooser.set_aside
        said = id_of(results, effect) in context.beliefs
        if effect.factor in factors and (effect in chooser.supported or warns) and not said:
            context.rely_on(WHY, effect, "caution" if warns else "note")
    if "format" in factors:
        _runner_up(context, results)
    for effect in chooser.set_aside:
        context.tell_set_aside(WHY, effect)
    if recent := latest([result for result in results.settled if not result.paid]):
        text = (
            f"Your latest unpaid posts on {results.title} had {results.measure} of {figures(recent)}. "
            f"The median of all is {middle(results.settled):,}."
        )
        context.say(WHY, "norm", text, [tally(results), *(recorded(result.record) for result in recent)])
    left_out(context, results)


def left_out(context: Context, results: Results) -> None:
    if results.provisional:
        text = (
            "Provisional, and left out of the estimates until measured again: "
            f"{counted(len(results.provisional), 'post')}."
        )
        context.say(WHY, "provisional", text, [recorded(post) for post in results.provisional[:CITED]], "caution")
    if unsure := list(results.maybe_paid.values()):
        text = (
            "Left out of the estimates until you say, under Results, whether they were promoted, since they "
            f"reached far more people than usual and few of those responded: {counted(len(unsure), 'post')}."
        )
        context.say(WHY, "maybe_paid", text, [recorded(post) for post in unsure[:CITED]], "caution")
    if results.unmeasured:
        text = (
            f"Left out for having no {results.measure}, which no other measure stands in for: "
            f"{counted(results.unmeasured, 'post')}."
        )
        context.say(WHY, "other_measure", text, [tally(results)])
    if results.posts and not results.brand.platforms:
        context.say(
            WHY,
            "no_network",
            f"Your posts name no network, and were taken as {results.title}'s.",
            [tally(results)],
            "caution",
        )
    if results.needs_zone:
        text = ASKS_FOR_ZONE
        context.say(WHY, "no_time_zone", text, [tally(results)], "caution")


def tests(context: Context, factors: Sequence[Factor] = ("format", "hour", "weekday"), most: int = 2) -> None:
    results = context.results
    if not results:
        return
    texts = []
    for test in list(filter(None, map(context.chooser.experiment, factors)))[:most]:
        text = proposal(results, test)
        texts.append(context.say(TEST, "test", text, _basis(context, test.factor, None)))
    context.details.tests = texts


def remembered(context: Context, complete: bool) -> None:
    for post in context.precedents.related:
        is_early = context.results and context.results.brand.is_provisional(post.body)
        text = joined(_on_the_brands_clock(context, post).account(), "Its figures are provisional." if is_early else "")
        context.say(REMEMBERED, "related_post", text, [recorded(post)])
    if context.results and complete and context.request.subject and not context.precedents.related:
        context.say(REMEMBERED, "no_precedent", "No earlier post is about this.", [tally(context.results)])
    if context.results and (profile := context.results.brand.profile):
        context.say(REMEMBERED, "profile", profile.body.account(), [recorded(profile)])


def tally(results: Results) -> Source:
    """What there was to go on, as the source of a claim that it is not enough."""
    return working(
        f"On {results.title}: {counted(len(results.settled), 'settled post')} with {results.measure}, "
        f"{len(results.provisional):,} provisional, {results.unmeasured:,} without it. "
        f"Median {middle(results.settled) or 0:,}."
    )


def _runner_up(context: Context, results: Results) -> None:
    choice = context.chooser.choose("format")
    rivals = [effect for effect in results.effects("format") if choice and effect.level not in choice.levels]
    if choice and choice.effect and results.estimate and len(rivals) > 1:
        gap = results.estimate.between("format", choice.effect.level, rivals[0].level)
        if gap and not gap.supported:
            rival = results.name("format", rivals[0].level)
            text = f"The history cannot yet tell {results.name('format', gap.level)} from {rival} alone."
            context.say(WHY, "runner_up", text, [working(f"{statement(results, gap, rival)}.")])


def _basis(context: Context, factor: Factor, choice: Choice | None) -> list[Source]:
    results = context.results
    if choice and choice.effect and results:
        return grounds(results, choice.effect)
    if choice:
        return context.rules_on(factor)
    if not results:
        return [MEMORY_OFF]
    rows = [
        f"{e.level}: {times(e.size)} times ({times(e.low)} to {times(e.high)}), {counted(e.posts, 'post')}"
        for e in results.effects(factor)
    ]
    return [working("\n".join([f"Each {NOUNS[factor]} against the others:", *rows])) if rows else tally(results)]


def _first(choice: Choice | None) -> str | None:
    return choice.levels[0] if choice else None


def _on_the_brands_clock(context: Context, post: Record[Post]) -> Post:
    day, minute = context.results.brand.when(post.body.published_at) if context.results else (None, None)
    return post.body if minute is None else post.body.model_copy(update={"published_on": day})


def _day(post: Post) -> str:
    day = post.happened_at()
    return f"{day.day} {day:%B %Y}" if day else "an unknown day"


def _rounded(value: float) -> float:
    """To three digits: more would claim a precision that is not there."""
    return float(f"{value:.3g}")
