"""Where the change sits. It says where, and never why."""

from itertools import compress

from core.desks.metric.reading.conditions import equal_to, segment_text
from core.desks.metric.rules.checks.usual import moved_unusually
from core.desks.metric.rules.leaves import as_percentiles, gross_move, searched
from core.desks.metric.rules.localise import Segment
from core.desks.metric.rules.movers import contributors
from core.desks.metric.rules.results import Placement, Result, needs
from core.desks.metric.rules.rows import row_of
from core.desks.metric.rules.study import BASELINE, LARGE_MOVE, Study, percent
from core.evidence.wording import joined, some

_PICKED = 4.5  # deviations; more than for the total, since the segment was picked for having moved
_CLEAR_MOVE, _CLEAR_MOVE_BLIND = 0.1, 0.25  # of its own baseline, where the noise could be measured and where not
_APART, _APART_IF_MINOR = 1.5, 2.5  # times the rate at which the rest moved
_MINOR = 1 / 3  # of the change
_LEAST_REST = 0.2  # of the baseline; less is no measure of how everything moved
_CANCELS = 0.5  # of the blamed move: when so much moved against it under a usual total, the offset is the finding
_NAMED = 3


def check(study: Study) -> Result:
    if not study.metric.by:
        return needs("dimensions to split by")
    shared = study.established.searched.queries if study.established.searched else ()
    search = searched(study)
    found, measured = search.found, search.found.noise is not None
    blamed, offsetting = (as_percentiles(study, search.leaves, moved) for moved in (found.blamed, found.offsetting))
    if not (study.forecast or study.metric.is_ratio or study.metric.is_percentile):
        blamed = _apart_from_the_rest(study, blamed)
    blamed, offsetting = (_unusual(study, moved, measured) for moved in (blamed, offsetting))
    mostly_offset = study.usual and 0 < _CANCELS * abs(_change(blamed)) < abs(_change(offsetting))
    cancel = bool(offsetting) and (mostly_offset or not found.blamed)
    if cancel:
        blamed = offsetting = sorted([*blamed, *offsetting], key=lambda segment: -abs(segment.change))
    gross = gross_move(search.leaves, study.compared_change)
    study.established.placement = Placement(list(map(row_of, blamed)), list(map(row_of, offsetting)), cancel, gross)

    against = f"Against it: {_stories(study, offsetting)}." if offsetting else ""
    if cancel:
        text = f"Moves offset each other under the total: {_stories(study, offsetting)}."
    elif blamed:
        text = joined(f"{_stories(study, blamed)}.", against)
    elif large := _moved_far(study):
        text = f"No segment stands apart for sure, but some moved far: {_stories(study, large)}."
        return Result("inconclusive", joined(text, against), 0, shared=shared)
    else:
        text = joined(f"No segment {'moved beyond the usual' if found.blamed else 'accounts for the change'}.", against)
    return Result("confirmed" if blamed else "ruled_out", text, _change(blamed), shared=shared)


def _moved_far(study: Study) -> list[Segment]:
    return [one for one in contributors(study) if abs(one.current - one.baseline) >= LARGE_MOVE * abs(one.baseline)]


def _change(segments: list[Segment]) -> float:
    return sum(segment.change for segment in segments)


def _apart_from_the_rest(study: Study, blamed: list[Segment]) -> list[Segment]:
    """When a day is lost everywhere, some segment still happens to lose a little more."""
    whole = study.compared[BASELINE].value
    rest = whole - sum(segment.baseline for segment in blamed)
    if not rest or abs(rest) < _LEAST_REST * abs(whole):
        return blamed
    rate = (study.compared_change - _change(blamed)) / rest
    times = _APART_IF_MINOR if abs(_change(blamed)) < _MINOR * abs(study.compared_change) else _APART

    def moved_alike(segment: Segment) -> bool:
        return bool(rate and segment.baseline) and 0 < (segment.current / segment.baseline - 1) / rate < times

    return [segment for segment in blamed if not moved_alike(segment)]


def _unusual(study: Study, segments: list[Segment], noise_is_measured: bool) -> list[Segment]:
    """Under a usual total, a segment must have moved more than it does itself or, with no history, clearly."""
    if not (study.usual and segments and (study.forecast or study.period.whole_days)):
        return segments
    own = moved_unusually(study, [equal_to(segment.where, study.probe.columns) for segment in segments], _PICKED)
    if own is not None:
        return list(compress(segments, own))
    if study.forecast and not noise_is_measured:
        return segments
    least = _CLEAR_MOVE if noise_is_measured else _CLEAR_MOVE_BLIND
    return (
        segments if any(abs(s.current - s.baseline) > least * abs(s.baseline) or _is_mix(s) for s in segments) else []
    )


def _is_mix(segment: Segment) -> bool:
    """Its own ratio may have stood still."""
    return abs(segment.mix or 0) > abs(segment.rate or 0)


def _stories(study: Study, segments: list[Segment]) -> str:
    return some([_story(study, segment) for segment in segments], _NAMED, "; ")


def _story(study: Study, segment: Segment) -> str:
    if segment.rate is not None and segment.mix is not None:
        how = f"; rate {study.signed(segment.rate)}, mix {study.signed(segment.mix)}"
    elif study.metric.is_percentile:
        how = ""
    else:
        moved = segment.current - segment.baseline
        how = f", {'up' if moved >= 0 else 'down'} {percent(moved, segment.baseline)}"
    levels = f"{study.show(segment.baseline)} to {study.show(segment.current)}"
    return f"{segment_text(segment.where)} supplies {study.signed(segment.change)} ({levels}{how})"
