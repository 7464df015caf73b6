"""What the series does by itself: the same step in earlier years, and a steady trend.

Each takes only what the measured causes leave, so that a holiday does not count again as the season.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from statistics import fmean, median, stdev

from core.desks.metric.case.periods import DAY, WEEK, Span
from core.desks.metric.rules.results import Result, needs
from core.desks.metric.rules.study import BASELINE, LEAST_CAUSE, PERIOD, Study
from core.evidence.wording import listed

_UNKNOWN_NOISE = 0.04  # of a step, where no history shows it
_ALONE, _IN_A_PAIR = 2.8, 1.5  # deviations by which the step must stand out in one earlier year, and in each of two
_AGREE = 4  # standard errors, among three years or more
_LEAST_POINTS, _MOST_POINTS, _MOST_DAYS = 6, 13, 56
_STEADY = 0.8  # Kendall's tau; six points of noise reach it once in a hundred times
_WHOLE_FROM = 100  # so large an estimate has no decimals worth telling
_REACH = 1.2  # times the stretch that shows a trend, which is as far as it is carried on

Points = Sequence[tuple[float, float]]  # a time and a figure, the earliest first


def seasonality(study: Study) -> Result:
    if study.forecast:
        return needs("an earlier period as the baseline")
    years = study.timeline.earlier_years
    figures = _per_day(study, [span for pair in years for span in pair])
    steps = {
        period.first_day.year: math.log(now / before)
        for (period, _), now, before in zip(years, figures[::2], figures[1::2], strict=True)
        if now and before and min(now, before) > 0
    }
    if not steps:
        return needs("the same two periods in an earlier year, and a baseline that is less than a year away")
    told = listed([f"{math.expm1(step):+.1%} in {year}" for year, step in steps.items()])
    text = f"The same step{', per day,' if _builds_up(study) else ''} was {told}."
    own = [step - study.established.usual_drift for step in steps.values()]
    if not recurs(own, study.established.usual_deviation or _UNKNOWN_NOISE):
        return Result("ruled_out", f"{text} That is no seasonal pattern.", 0)
    result = _from_what_is_left(study, median(own), text)
    if len(steps) > 1:
        return result
    if not result.confirmed:
        return replace(result, counts=False)
    return Result("inconclusive", f"{text} It may be the season, but one year cannot show that.", result.size)


def recurs(steps: Sequence[float], noise: float) -> bool:
    """Whether earlier years made a step that chance would not."""
    middle = median(steps)
    alike = [step for step in steps if step * middle > 0]
    if len(steps) > 2 and abs(fmean(steps)) * math.sqrt(len(steps)) > _AGREE * stdev(steps):
        return True
    clear = [step for step in alike if abs(step) > (_ALONE if len(steps) == 1 else _IN_A_PAIR) * noise]
    return len(clear) >= len(steps) - (len(steps) > 3)


def trend(study: Study) -> Result:
    if study.forecast:
        return needs("an earlier period as the baseline")
    apart = study.spans[PERIOD].start - study.spans[BASELINE].start
    stretches = [
        points
        for points in (_points(study, spans) for spans in _stretches(study))
        if len(points) >= _LEAST_POINTS and abs(apart) <= _REACH * (points[-1][0] - points[0][0])
    ]
    if not stretches:
        return needs(f"at least {_LEAST_POINTS} earlier figures above zero, which reach as far back as the baseline")
    points = next(filter(steady_pace, stretches), stretches[0])
    since = study.timeline.day(study.timeline.slot_at(int(points[0][0])))
    if (pace := steady_pace(points)) is None:
        return Result("ruled_out", f"It has not moved steadily one way since {since}.", 0)
    way = "risen" if pace > 0 else "fallen"
    share = math.expm1(pace * apart)
    rate = f"{share:+.1%}" if abs(share) >= LEAST_CAUSE else f"{share:+.2%}"
    text = f"It had {way} steadily since {since}, at a pace of {rate} over such a step."
    return _from_what_is_left(study, pace * apart, text, least=0)  # however slow, it is no noise


def steady_pace(points: Points) -> float | None:
    """The median slope of the logarithm, where nearly every figure lies beyond those before it."""
    slopes = [math.log(b / a) / (later - earlier) for (earlier, a), (later, b) in combinations(points, 2)]
    tau = fmean((slope > 0) - (slope < 0) for slope in slopes)
    return median(slopes) if abs(tau) >= _STEADY else None


def _from_what_is_left(study: Study, step: float, text: str, least: float = LEAST_CAUSE) -> Result:
    """`step` is the logarithm of what the baseline would be multiplied by."""
    counted = {name: result.size or 0 for name, result in study.results.items() if result.counts}
    left = study.change - sum(counted.values())
    size = (study.level(study.compared[BASELINE]) + counted.get("calendar", 0)) * math.expm1(step)
    if size * left <= 0 and size * study.sound_change <= 0:
        return Result("ruled_out", f"{text} This time it moved the other way.", size)
    if size * left <= 0:
        return Result("ruled_out", f"{text} Other causes already account for the change.", 0)
    return study.cause(min(round(size) if abs(size) > _WHOLE_FROM else size, left, key=abs), text, least=least)


def _stretches(study: Study) -> Iterator[list[Span]]:
    """Earlier periods, and a monthly table's last rows. With few periods, a level's dates or a flow's weeks."""
    line = study.timeline
    yield (periods := line.history[line.lag - 1 :: line.lag][:_MOST_POINTS])
    if line.coarse or (len(periods) < _LEAST_POINTS and study.metric.is_level):
        earlier = [slot for slot in sorted(line.slots, reverse=True) if slot < 0]
        yield list(map(line.span, earlier[: _MOST_POINTS if line.coarse else _MOST_DAYS]))
    elif len(periods) < _LEAST_POINTS and line.daily:
        weeks = map(Span(line.period.start, line.period.start + WEEK).back, range(1, _MOST_POINTS + 1))
        yield [week for week in weeks if week.start >= max(line.extent.start // DAY * DAY, line.window.start)]


def _points(study: Study, spans: Sequence[Span]) -> Points:
    figures = zip(spans, _per_day(study, spans), strict=True)
    points = sorted((span.start, figure) for span, figure in figures if figure is not None)
    return points if all(figure > 0 for _, figure in points) else []


def _builds_up(study: Study) -> bool:
    """Whether a longer month holds more for that reason alone."""
    line = study.timeline
    return study.metric.adds_up and line.daily and not line.coarse and bool(study.period.months)


def _per_day(study: Study, spans: Sequence[Span]) -> list[float | None]:
    figures = zip(spans, study.levels(spans), strict=True)
    return [figure / (span.length / DAY) if figure and _builds_up(study) else figure for span, figure in figures]
