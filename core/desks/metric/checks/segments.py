"""Where the change sits. It says where, and never why."""

import math
from itertools import compress
from typing import Any

from core.desks.metric.checks.leaves import gross_move, leaves_of, noise_of
from core.desks.metric.checks.variation import moved_unusually
from core.desks.metric.expressions import equal_to, segment_text
from core.desks.metric.localise import Leaves, Segment, localise
from core.desks.metric.rows import row_of
from core.desks.metric.study import Result, Study, needs, percent

_PICKED = 4.5  # deviations; more than for the total, since the segment was picked for having moved
_BY_CHANCE = 3.5  # deviations
_APART, _APART_IF_MINOR = 1.5, 2.5  # times the rate at which the rest moved
_NAMED, _MOVERS = 3, 12


def check(study: Study) -> Result:
    if not study.metric.by:
        return needs("dimensions to split by (--by A,B)")
    leaves = leaves_of(study, study.metric.by)
    found = localise(leaves)
    blamed, offsetting = found.blamed, found.offsetting
    if not study.forecast and not study.metric.is_ratio:
        blamed = _apart_from_the_rest(study, _beyond_chance(study, blamed))
    blamed, offsetting = (_unusual(study, leaves, moved) for moved in (blamed, offsetting))
    gained, lost = (abs(sum(segment.change for segment in moved)) for moved in (blamed, offsetting))
    if cancel := bool(offsetting) and (not found.blamed or (study.usual and 0 < gained < 2 * lost)):
        offsetting = sorted([*blamed, *offsetting], key=lambda segment: -abs(segment.change))
    data: dict[str, Any] = {
        "segments": [row_of(segment) for segment in (offsetting if cancel else blamed)],
        "cancel": cancel,
        "offsetting": [row_of(segment) for segment in offsetting],
        "gross": gross_move(leaves, study.compared_change),
    }
    against = "; ".join(story(study, segment) for segment in offsetting[:_NAMED])
    if cancel:
        size = sum(segment.change for segment in offsetting)
        return Result("confirmed", f"Moves offset each other under the total: {against}.", size, data=data)
    offsets = f" Against it: {against}." if against else ""
    if not blamed:
        text = "No segment moved beyond the usual." if found.blamed else "No segment accounts for the change."
        return Result("ruled_out", text + offsets, 0, data=data)
    more = f", and {len(blamed) - _NAMED} more" if len(blamed) > _NAMED else ""
    text = f"{'; '.join(story(study, segment) for segment in blamed[:_NAMED])}{more}.{offsets}"
    return Result("confirmed", text, sum(segment.change for segment in blamed), data=data)


def _unusual(study: Study, leaves: Leaves, segments: list[Segment]) -> list[Segment]:
    """Under a usual total, segments must have moved more than they do themselves."""
    if not (study.usual and segments and (study.forecast or study.period.whole_days)):
        return segments
    if not study.forecast:
        own = moved_unusually(study, [equal_to(s.where, study.probe.columns) for s in segments], _PICKED)
        if None not in own:
            return list(compress(segments, own))
    first, noise = segments[0], None if study.metric.is_ratio else noise_of(leaves)
    moved, size = abs(first.current - first.baseline), abs(first.baseline)
    if study.spans and study.timeline.by_chance and not study.metric.is_ratio and study.compared[1].value:
        band = study.results["normal_variation"].data  # a sum of random rows is as noisy in any part as in the whole
        whole = abs((band["high"] - band["low"]) / 2 / study.limits.usual_deviations / study.compared[1].value)
        noise = max(noise or 0, whole * _BY_CHANCE / _PICKED)
    if noise is None:
        return segments if study.forecast or moved > size / 4 else []
    return segments if moved > max(size / 10, _PICKED * noise * math.sqrt(size * abs(study.compared[1].value))) else []


def _beyond_chance(study: Study, blamed: list[Segment]) -> list[Segment]:
    """Where rows arrive at random, a segment must differ from the rest by more than their number explains."""
    line, before = study.timeline, study.compared[1].value
    rest, rows = before - sum(s.baseline for s in blamed), sum(line[slot].rows for slot in study.slots(1))
    if not line.by_chance or not rows or rest * before <= 0:
        return blamed
    pace = 1 + (study.compared_change - sum(segment.change for segment in blamed)) / rest

    def stands_out(segment: Segment) -> bool:
        variance = abs(before / rows) * (abs(segment.current) + pace**2 * abs(segment.baseline))
        variance *= 1 + abs(segment.baseline / rest)
        return (segment.current - pace * segment.baseline) ** 2 > _BY_CHANCE**2 * variance

    return blamed if any(map(stands_out, blamed)) else []


def _apart_from_the_rest(study: Study, blamed: list[Segment]) -> list[Segment]:
    """When a day is lost everywhere, some segment still happens to lose a little more."""
    rest = study.compared[1].value - sum(segment.baseline for segment in blamed)
    if abs(rest) < abs(study.compared[1].value) / 5 or not rest:
        return blamed
    rate = (study.compared_change - sum(segment.change for segment in blamed)) / rest
    minor = abs(sum(segment.change for segment in blamed)) < abs(study.compared_change) / 3
    times = _APART_IF_MINOR if minor else _APART
    return [s for s in blamed if not (rate and s.baseline and 0 < (s.current / s.baseline - 1) / rate < times)]


def story(study: Study, segment: Segment) -> str:
    text = f"{segment_text(segment.where)} supplies {study.show(segment.change, True)}"
    text += f" ({study.show(segment.baseline)} to {study.show(segment.current)}"
    if segment.rate is not None and segment.mix is not None:
        return f"{text}; rate {study.show(segment.rate, True)}, mix {study.show(segment.mix, True)})"
    moved = segment.current - segment.baseline
    return f"{text}, {'up' if moved >= 0 else 'down'} {percent(moved, segment.baseline)})"
