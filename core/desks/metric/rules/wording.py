"""A finished run in sentences: its headline, its cause, its premise, and each stakeholder's brief."""

from core.desks.metric.case.inquiry import DUST
from core.desks.metric.case.periods import Span, around
from core.desks.metric.reading.conditions import BLANK
from core.desks.metric.records import CAUSE_WORDS, Format, direction_of
from core.desks.metric.rules.checks import CHECKS, FAULTS, MEASURED, OVERLAPS, RECURRING
from core.desks.metric.rules.movers import Movers
from core.desks.metric.rules.rows import segment_name
from core.desks.metric.rules.study import BASELINE, MOST, Study, percent, up_or_down
from core.evidence.wording import joined, listed

_NAMED = 3
_OF_A_FEW_DAYS = 0.2  # of the change, which each must hold
_ALL = 1.1  # an estimate may overshoot a little
_WHOLE_POINTS, _DECIMAL_POINTS = 0.55, 0.1  # by which a claimed percentage may be out, as it was rounded
_NEAR_ENOUGH = 0.05  # of a claimed amount


def title(study: Study) -> str:
    when = study.period.label if study.spans else f"against {study.metric.expected}"
    return ", ".join(filter(None, [study.metric.title, study.where, when]))


def heading(study: Study, verdict: str) -> str:
    """Where the verdict's own name would say something else than the sentence under it."""
    if verdict == "normal_variation" and not study.usual:
        return "Hardly changed"
    if verdict == "data_gap" and study.established.has_double_load:
        return "Pipeline fault"
    return ""


def headline(study: Study) -> str:
    current, baseline = map(study.level, study.totals)
    subject = joined(study.metric.title, f"for {study.where}" if study.where else "")
    carried = f", with each {study.carried} at its latest reading" if study.carried else ""
    if study.forecast:
        told = joined(subject, _missed(study), study.metric.expected, _during(study.period) if study.spans else "")
        return f"{told}: {study.show(current)} against {study.show(baseline)}{carried}."
    then, now = _during(study.baseline), ""
    if study.metric.is_level and study.timeline.daily and study.period.unit not in (study.timeline.beat, "day"):
        beat = study.timeline.beat or "day"
        now, then = (_during(around(span.first_day, beat)) for span in study.spans)
    amount = "" if study.metric.whole else f"({study.signed(study.change)})"
    moved = f"{subject} {_moved(study)} {_during(study.period)}, from {study.show(baseline)} {then}"
    return joined(moved, "to", study.show(current), now, amount) + f"{carried}."


def cause(study: Study, verdict: str, movers: Movers) -> str:
    """What accounts for the change and, after that, what a reader must allow for."""
    sized = [name for name in (*FAULTS, *MEASURED, *RECURRING) if study.confirms(name)]
    parts = sorted(
        (name for name in sized if study.share(name) > 0), key=lambda name: (name != verdict, -study.share(name))
    )
    caveats = [_caveat(study, name) for name in sized if name in FAULTS and name not in parts]
    told = [_measured(study, name, leads=name == verdict) for name in parts[:_NAMED]]
    if verdict in sized:
        return joined(*told, *caveats)
    season = study.results["seasonality"]
    perhaps = season.text if season.outcome == "inconclusive" else ""
    rest = _unmeasured(study, verdict, "the rest" if told else "it")
    return joined(_few_days(study, movers), *told, rest, perhaps, *caveats)


def _unmeasured(study: Study, verdict: str, what: str) -> str:
    if verdict in OVERLAPS:
        event = study.results[verdict].records[0].body.account().rstrip(".")
        return f"It overlaps {CAUSE_WORDS[verdict]}, which is not proof: {event}."
    placed = study.established.placement
    hidden = ", ".join(f"{segment_name(row)} {study.signed(row['change'])}" for row in placed.offsetting[:_NAMED])
    against = f"Against it: {hidden}." if hidden else ""
    abnormal = "The baseline was itself abnormal." if study.confirms("abnormal_baseline") else ""
    if verdict == "segment" and placed.cancel:
        return f"Beneath the total, moves offset each other: {hidden}. That says where, and not why."
    if verdict == "segment":
        first = f"{segment_name(placed.segments[0])} supplies {study.signed(placed.segments[0]['change'])}"
        found = "No cause was found" if what == "it" else "No other cause was found"
        return joined(f"{found}, but {first}: that says where, and not why.", against, abnormal)
    if verdict == "normal_variation" and not study.usual:
        return joined("The change is too small to look for a cause.", against)
    if verdict == "normal_variation":
        normal = (
            "That is normal variation, and no cause accounts for it" if what == "it" else "The rest is normal variation"
        )
        return joined(f"{normal}.", against)
    everywhere = "It sits in no one segment." if study.results["segment"].outcome == "ruled_out" else ""
    return joined(f"No check accounts for {what}.", everywhere, abnormal, against)


def _few_days(study: Study, movers: Movers) -> str:
    """Where a few days of a longer period hold most of an unusual change."""
    if study.usual or not (movers.days and study.compared_change and (study.metric.adds_up or study.metric.is_level)):
        return ""
    line = study.timeline
    dates = sum(1 for slot in line.within(study.period) if line[slot].rows)
    days = [(slot, size) for slot, size in movers.days if size / study.compared_change >= _OF_A_FEW_DAYS]
    total = sum(size for _, size in days)
    if not days or len(days) > dates / 2 or total / study.compared_change <= MOST:
        return ""
    named = listed([_date(study, slot) for slot, _ in sorted(days)])
    return f"Most of it came {'in' if line.beat else 'on'} {named}: {study.signed(total)}."


def when(study: Study, movers: Movers) -> str:
    """Those that ran against the change are told apart, so that a fall is not explained by a rise."""
    days = movers.days[:_NAMED]
    if not days or sum(1 for slot in study.timeline.within(study.period) if study.timeline[slot].rows) < 2:
        return ""
    beside = (
        "the forecast"
        if study.forecast
        else "the date before"
        if study.metric.is_level
        else "like dates of the baseline"
    )
    told = [(f"{_date(study, slot)} ({study.signed(size)})", size * study.change < 0) for slot, size in days]
    along, against = ([text for text, opposes in told if opposes == side] for side in (False, True))
    if not along:
        return f"The dates that moved most, against {beside}, ran the other way: {listed(against)}."
    other_way = f"The other way: {listed(against)}." if against else ""
    return joined(f"The dates that moved most, against {beside}: {listed(along)}.", other_way)


def where(study: Study, movers: Movers) -> str:
    """Of the dimension that has the largest, since those of different dimensions overlap."""
    found = movers.contributors
    top = [one for one in found if one.where.keys() == found[0].where.keys()][:_NAMED]
    told = [
        f"{value or BLANK} ({study.signed(one.change)}; {study.show(one.baseline)} to {study.show(one.current)})"
        for one in top
        for value in one.where.values()
    ]
    return f"The top contributors by {', '.join(top[0].where)}: {listed(told)}." if top else ""


def bridge(study: Study, movers: Movers) -> str:
    told = [f"{count:,} {name} ({study.signed(size)})" for name, size, count in movers.bridge]
    return f"By {study.metric.roles['id']}: {listed(told)}." if told else ""


def note(study: Study, verdict: str, movers: Movers) -> str:
    """A few lines that can be sent on as they are."""
    sized = verdict in (*FAULTS, *MEASURED, *RECURRING) and verdict != "partial_period"
    usual = study.results["normal_variation"]
    judged = "There is too little history to say whether that is usual." if usual.size is None else usual.text
    lines = [
        joined(headline(study), premise(study)),
        joined(cause(study, verdict, movers), study.results[verdict].text if sized else ""),
        joined(when(study, movers), where(study, movers), bridge(study, movers)),
        joined(judged, *study.case.remarks),
    ]
    return "\n".join(filter(None, lines))


def _date(study: Study, slot: int) -> str:
    line = study.timeline
    return around(line.day(slot), line.beat).label if line.beat else line.name(slot)


def premise(study: Study) -> str:
    """The correction, where the question takes something for granted that the table does not bear out."""
    claimed, baseline = study.case.premise, study.level(study.totals[BASELINE])
    if claimed.direction and (_is_flat(study) or claimed.direction != direction_of(study.change)):
        return f"It did not {claimed.direction}: it {_moved(study)}."
    if claimed.percent is not None and baseline:
        rounding = _WHOLE_POINTS if claimed.percent.is_integer() else _DECIMAL_POINTS
        meant = filter(None, [baseline, study.metric.whole])  # of a share, "2%" may mean two points
        if all(abs(abs(study.change / base) * 100 - claimed.percent) > rounding for base in meant):
            return f"It {_moved(study)}, not {claimed.percent:g}%."
    if claimed.amount is not None and abs(abs(study.change) - claimed.amount) > _NEAR_ENOUGH * claimed.amount:
        return f"It {_verb(study)} by {study.metric.show_size(study.change)}, not {study.show(claimed.amount)}."
    return ""


def brief(study: Study, verdict: str, movers: Movers, form: Format) -> str:
    def named(outcome: str) -> str:
        causes = (n for n in CHECKS if study.results[n].outcome == outcome and n not in ("segment", "normal_variation"))
        return ", ".join(CHECKS[name].title.lower() for name in causes) or "nothing"

    lines = [joined(headline(study), premise(study)), cause(study, verdict, movers)]
    if form.lines == 1:
        return joined(*lines)
    if form.lines:
        lines.append(f"Where: {study.results['segment'].text}")
        lines += [f"Ruled out: {named('ruled_out')}.", f"Not run: {named('skipped')}."]
        return "\n".join(lines[: form.lines])
    for name, check in CHECKS.items():
        result = study.results[name]
        lines.append(f"{check.title}, {result.outcome.replace('_', ' ')}: {result.text}")
    return "\n".join(lines)


def _measured(study: Study, name: str, leads: bool) -> str:
    if name == "partial_period" and (partial := _at_the_cut_off(study)):
        return partial
    share = study.share(name)
    opening = "The cause is" if leads and share > MOST else "Part of it is"
    size = f"{share:.0%} of the change" if share < _ALL else "more than the whole change"
    return f"{opening} {_named(study, name)}: {study.signed(study.results[name].size or 0)}, {size}."


def _caveat(study: Study, name: str) -> str:
    if name == "partial_period" and (partial := _at_the_cut_off(study)):
        return partial
    size = study.results[name].size or 0
    without = f"Without it, the change would be about {study.signed(study.change - size)}."
    return f"A caveat, which worked against the change: {_named(study, name)}. {without}"


def _at_the_cut_off(study: Study) -> str:
    like = study.results["partial_period"].figures
    if like.change is None or like.baseline is None:
        return ""
    return f"The period is partial: at the same cut-off it is {up_or_down(like.change, like.baseline)}."


def _named(study: Study, name: str) -> str:
    return CAUSE_WORDS[name] + (", or a closure" if name == "data_gap" and study.established.may_be_a_closure else "")


def _is_flat(study: Study) -> bool:
    return abs(study.change) <= DUST


def _verb(study: Study) -> str:
    return "fell" if study.change < 0 else "rose"


def _moved(study: Study) -> str:
    if _is_flat(study):
        return "did not change"
    baseline = study.level(study.totals[BASELINE])
    if study.metric.whole or (study.metric.is_percentile and baseline <= 0):
        return f"{_verb(study)} {study.metric.show_size(study.change)}"
    return f"{_verb(study)} {percent(study.change, baseline)}"


def _missed(study: Study) -> str:
    if _is_flat(study):
        return "matches"
    expected = study.level(study.totals[BASELINE])
    share = f"({percent(study.change, expected)})" if expected else ""
    return joined("is", study.metric.show_size(study.change), share, "below" if study.change < 0 else "above")


def _during(span: Span) -> str:
    return f"{'on' if span.unit == 'day' else 'in'} {span.label}"
