"""Each measured post, planned again from what was known on the day that it went out."""

import math
from bisect import insort
from collections.abc import Iterator
from functools import partial
from statistics import median

from core.desks.post.case import Brief, PostThresholds
from core.desks.post.details import PostDetails
from core.desks.post.records.checks import Check, clock
from core.desks.post.records.networks import networks
from core.desks.post.records.posts import DESK
from core.desks.post.rules.breaches import Setting, breach
from core.desks.post.rules.results import Result, Results
from core.desks.post.rules.rulebook import checks_of, in_force
from core.desks.post.service.history import brand_of
from core.engine.trials import Measure, Replay, Trial
from core.evidence.report import Report
from core.evidence.wording import shorten
from core.ledger.books import Books
from core.memory.history import History


def trials(history: History, _books: Books) -> Iterator[Trial]:
    brand, rules = brand_of(history, PostThresholds()), history.rules(DESK)
    for results in brand.each_network():
        if (name := results.platform) not in networks():
            continue
        dated = [result for result in results.settled if result.day]
        waiting = sorted(dated, key=lambda result: str(result.record.body.outcome_at()), reverse=True)
        known: list[float] = []
        for result in dated:
            post = result.record.body
            day = post.happened_at()
            assert day
            while waiting and str(waiting[-1].record.body.outcome_at()) < str(day):
                insort(known, waiting.pop().value)
            held = [rule for rule in rules if rule.body.since and rule.body.since <= day]
            score = partial(_score, results, result, median(known) if known else None, checks_of(in_force(held, name)))
            title = shorten(post.text, 60) or result.record.key
            yield Trial(result.record.key, title, day, _case(name, result), [result.record], score)


def _case(platform: str, result: Result) -> Brief:
    post = result.record.body
    at = f"{result.day}" if result.minute is None else f"{result.day}T{clock(result.minute)}"
    given = None if post.topic_assigned else post.topic
    return Brief(
        text="Write a post",
        platform=platform,
        words=post.text,
        format=post.format,
        topic=given,
        at=at,
        paid=result.paid,
    )


def _score(
    results: Results, result: Result, guess: float | None, checks: list[Check], report: Report
) -> dict[str, float]:
    scores, details = {}, PostDetails.of(report)
    expected = details.expected
    if guess is not None:
        forecast = expected.middle if expected and expected.measure == results.measure else guess
        scores["forecast_error"] = abs(math.log1p(forecast) - math.log1p(result.value))
    if checks and result.record.body.text:
        caption, setting = details.caption or "", Setting(day=result.levels["weekday"])
        scores["rules_kept"] = float(bool(caption) and not any(breach(check, caption, setting) for check in checks))
    return scores


REPLAY = Replay(
    measures=[
        Measure("forecast_error", "Forecast error (log scale)", "lower", share=False),
        Measure("rules_kept", "Captions that keep the rules", "higher"),
    ],
    trials=trials,
    method=(
        "A case is a measured post, planned from its own words, format and time before its result was known. An "
        "answer with no forecast, as every one with memory off is, is scored on the median of the earlier posts, "
        "which an owner could work out alone. Rules are the dated ones in force that day, judged by the desk's own "
        "checks; a caption that is withheld counts as not keeping them. The scores cannot show that following a plan "
        "raises reach."
    ),
    hindsight_job=(
        "Forecasts and rules come from the ledger. Hindsight finds the posts and audience notes on a subject, which "
        "the desk otherwise looks for by shared words. Whether those make a better post is not scored."
    ),
)
