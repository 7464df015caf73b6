"""Missing or late rows, a source gone silent, blank values and a double load. Missing is not zero."""

import math
from collections import defaultdict
from collections.abc import Iterator
from statistics import median

from core.desks.metric.details import CheckFigures
from core.desks.metric.rules.checks.closures import closed_for, lost
from core.desks.metric.rules.checks.duplicates import double_loads
from core.desks.metric.rules.checks.faults import Fault
from core.desks.metric.rules.checks.late import late_rows
from core.desks.metric.rules.checks.sources import silent_sources
from core.desks.metric.rules.leaves import searched
from core.desks.metric.rules.links import Load, loads
from core.desks.metric.rules.probe import Sum
from core.desks.metric.rules.results import Result
from core.desks.metric.rules.study import BASELINE, SIDES, Study
from core.evidence.wording import joined, listed

_BY_CHANCE = 4  # deviations
_TRIFLE = 0.05  # of the largest fault
_TOLD = 4
_GAP_OR_CLOSURE = "It is either a gap in the data or a closure: the data cannot tell which."


def check(study: Study) -> Result:
    if study.forecast:
        return _blank_actuals(study)
    if study.metric.is_percentile:
        return _under_a_percentile(study)
    if faults := _faults(study):
        return _judged(study, faults)
    return Result("ruled_out", "No missing or late rows, no silent source, no blank values and no double load.", 0)


def _under_a_percentile(study: Study) -> Result:
    """What missing rows would do to it cannot be known, so a fault is told and not sized."""
    told = " ".join(fault.text for fault in _faults(study)[:_TOLD])
    if told:
        return Result("inconclusive", f"{told} What that does to a percentile cannot be measured.")
    return Result("ruled_out", "No missing or late rows, no silent source and no double load.", 0)


def _judged(study: Study, faults: list[Fault]) -> Result:
    largest = max(fault.weight for fault in faults)
    faults = sorted((f for f in faults if f.weight >= _TRIFLE * largest), key=lambda fault: -abs(fault.back.value))
    size = study.effect(*(sum((fault.back for fault in faults if fault.side == side), Sum()) for side in SIDES))
    told = [f"In the baseline: {fault.text}" if fault.side == BASELINE else fault.text for fault in faults[:_TOLD]]
    text = joined(*told, f"That is an estimated {study.signed(size)}.")
    figures = CheckFigures(faults=list(dict.fromkeys(fault.kind for fault in faults)))
    if not study.fault_matters(size):
        return Result("ruled_out", f"{text} It is too little to matter here.", size, figures=figures)
    study.established.may_be_a_closure = any(fault.may_be_a_closure for fault in faults[:_TOLD])
    study.established.has_double_load = "double_load" in figures.faults
    return Result("confirmed", text, size, counts=True, figures=figures)


def _faults(study: Study) -> list[Fault]:
    """Each kind leaves alone the rows that an earlier kind accounts for."""
    if study.metric.by:
        searched(study)  # every run needs it, and it shows which dimensions have few values
    logged = loads(study)
    closed = study.established.closed = [slot for slot, load in logged.items() if load.rightly_empty]
    faults: list[Fault] = []
    for side in SIDES:
        if study.timeline.beat and not study.metric.is_level:
            faults += _empty_beats(study, side)
        elif empty := [slot for slot in _empty(study, side) if slot not in closed]:
            study.established.has_empty_slots = True
            faults.append(_gap(study, side, empty, logged))
    silent: defaultdict[int, float] = defaultdict(float)
    for fault, shares in silent_sources(study):
        faults.append(fault)
        for slot, share in shares.items():
            silent[slot] += share
    faults += double_loads(study)
    for side in SIDES:
        faults += [*late_rows(study, side, logged, silent), *_blanks(study, side)]
    return faults


def _empty_beats(study: Study, side: int) -> Iterator[Fault]:
    """With one date a month no day is due, but a whole month can still be missing."""
    line = study.timeline
    own = line.beats(study.spans[side])
    if empty := [beat for beat in own if not line.has_rows(beat)]:
        study.established.has_empty_slots = True
        others = [beat for beat in own if beat not in empty] or line.beats(study.spans[1 - side])
        back = sum(map(line.total, others), Sum()) * (len(empty) / max(len(others), 1))
        if study.metric.measure == "distinct" and len(empty) < len(own):
            back = Sum()  # most who were seen in one month were seen in another
        text = f"There are no rows for {listed([beat.label for beat in empty])}. {_GAP_OR_CLOSURE}"
        yield Fault("missing_rows", side, back, text, may_be_a_closure=True)


def _blank_actuals(study: Study) -> Result:
    rows = study.unmatched
    unplanned = f"{rows.without_forecast:,} rows have no forecast." if rows.without_forecast else ""
    if not rows.without_value:
        return Result("ruled_out", joined("Every row that has a forecast has a value.", unplanned), 0)
    size = study.effect(Sum(rows.their_forecast), Sum())
    blank = f"{rows.without_value:,} rows have a forecast of {study.show(rows.their_forecast)} and no value."
    text, matters = joined(blank, "Missing is not zero.", unplanned), study.fault_matters(size)
    figures = CheckFigures(faults=["blank_values"])
    return Result("confirmed" if matters else "ruled_out", text, size, counts=matters, figures=figures)


def _empty(study: Study, side: int) -> list[int]:
    line, probe = study.timeline, study.probe
    slots = [slot for slot in study.slots(side) if line.is_missing(slot) and not closed_for(line, slot)]
    slots = [slot for slot in slots if line.extent.start < line.start(slot + 1) and line.start(slot) < line.extent.end]
    if slots and probe.conditions and (study.is_about_an_item or not line.never_quiet):
        # On a day when the table has other rows, an item may be out of stock, and a thin slice is just quiet.
        rows = probe.rows([study.spans[side]], filtered=False)
        loaded = {int(slot) for slot, _ in probe.ask(f"SELECT slot, COUNT(*) FROM {rows} GROUP BY slot")}
        return [slot for slot in slots if slot not in loaded]
    return slots


def _gap(study: Study, side: int, slots: list[int], logged: dict[int, Load]) -> Fault:
    text = f"There are no rows for {study.timeline.names(slots)}, which usually would have some."
    if logged and all(slot not in logged or logged[slot].failed for slot in slots):
        reading = "The load log shows a failed load, or none, so this is a gap and not a closure."
    elif logged and all(slot in logged and logged[slot].rows for slot in slots):
        reading = "The load log counts rows that never reached this table."
    else:
        reading = _GAP_OR_CLOSURE
    return Fault("missing_rows", side, lost(study, side, slots), f"{text} {reading}", reading == _GAP_OR_CLOSURE)


def _blanks(study: Study, side: int) -> Iterator[Fault]:
    """More rows without a value than this table has by nature."""
    line = study.timeline
    if study.metric.measure not in ("sum", "ratio", "level"):
        return
    usual = median([1 - line[s].valued / line[s].rows for s in line.reference if line[s].rows] or [0])
    back, counts = Sum(), {}
    for slot in study.slots(side):
        found = line[slot]
        excess = found.rows - found.valued - usual * found.rows
        if excess > _BY_CHANCE * math.sqrt(usual * found.rows):
            counts[slot] = found.rows - found.valued
            back += Sum(line.expected(slot).value / (line.usual_rows(slot) or found.rows) * excess)
    if counts:
        study.established.unsound.update(counts)
        text = f"{sum(counts.values()):,} rows have no value, on {line.names(list(counts))}. Missing is not zero."
        yield Fault("blank_values", side, back, text)
