"""A level whose holders are each read on dates of their own. On any date, each counts with its latest reading."""

from collections.abc import Sequence
from statistics import median

from core.desks.metric.case.periods import Span
from core.desks.metric.reading.sql import quote
from core.desks.metric.rules.probe import Probe, aliased, commas
from core.desks.metric.rules.timeline import Timeline
from core.errors import BadInput
from core.evidence.wording import counted, listed

_DATES, _MORE = 8, 1.5  # so many dates have so many times the holders that one has, unless each date has them all
_OVERDUE = 2  # times the longest that any holder went unread; after that it may as well have gone
_NEVER = 10**9  # a slot after all others


def carry_readings(probe: Probe, line: Timeline) -> str:
    """Where most holders are unread on most dates, gives the probe a row for each on every date, and names them."""
    metric = probe.metric
    names = list(dict.fromkeys(filter(None, [metric.roles.get("id"), *metric.by])))
    if not (metric.is_level and names and line.daily) or metric.total_rows or not _take_turns(probe, line, names):
        return ""
    [(total, steps, skips, twins, longest, usual, start, *values)] = probe.ask(
        "SELECT COUNT(*), SUM(steps), SUM(skips), SUM(twins), MAX(gap), SUM(latest - earliest) / "
        f"NULLIF(SUM(steps), 0), MIN(earliest), {commas([f'COUNT(DISTINCT {alias})' for alias in aliased(names)])} "
        f"FROM {_holders(probe, line, names, filtered=False)}"
    )
    if not steps or 2 * skips <= steps:  # those that come in runs of dates are absent where they hold nothing
        return ""
    # Unless one column tells them apart, a holder that moved to another segment would count in both.
    holder = next((name for name, distinct in zip(names, values, strict=True) if distinct == total), None)
    if twins or not holder or metric.roles.get("id", holder) != holder:
        if probe.conditions:  # they may leave just one
            return ""
        raise not_one_date(probe, names)
    end = min(max(line.period.end, line.baseline.end), line.extent.end)
    [(whole_from, overdue, since)] = probe.ask(
        f"SELECT MAX(CASE WHEN earliest < {float(start) + float(usual)} THEN earliest END), COUNT(late), MIN(late) "
        f"FROM (SELECT earliest, CASE WHEN held <> 0 AND latest < {line.slot_at(end - 1) - _OVERDUE * int(longest)} "
        f"THEN latest END AS late FROM {_holders(probe, line, names, filtered=True)}) AS o"
    )
    if overdue:
        raise BadInput(
            f"{metric.title} is read on other dates for each {holder}, and {counted(overdue, 'reading')} may be out "
            f"of date: the oldest is of {line.day(int(since))}. Add a newer one, or a zero for what has gone."
        )
    first = int(start if whole_from is None else whole_from)
    if min(line.period.end, line.baseline.end) <= line.start(first):
        raise BadInput(f"{metric.title} has no total before {line.day(first)}, when each {holder} had been read once.")
    probe.table = _filled(probe, line.extent, holder, first)
    return holder


def not_one_date(probe: Probe, names: Sequence[str]) -> BadInput:
    return BadInput(
        f"{probe.metric.title} is read on other dates for each {listed(names)}, so no one date holds all of it. "
        "Ask about one of them, or give the rows of each reading one date, such as the end of its month."
    )


def _take_turns(probe: Probe, line: Timeline, names: Sequence[str]) -> bool:
    """A look at the last few dates, which spares most levels a pass over the whole table."""
    if len(dates := sorted(line.slots)[-_DATES:]) < 2:
        return False
    holders = aliased(names)
    rows = probe.rows([Span(line.start(dates[0]), line.start(dates[-1] + 1))], holders)
    [(count,)] = probe.ask(f"SELECT COUNT(*) FROM (SELECT DISTINCT {commas(holders)} FROM {rows}) AS h")
    return bool(count >= _MORE * median(line[slot].rows for slot in dates))


def _holders(probe: Probe, line: Timeline, names: Sequence[str], filtered: bool) -> str:
    """A row for each. Its `steps` lead from one reading to the next, and `skips` are those that pass over a date."""
    holders = aliased(names)
    keys = commas(holders)
    dated = (
        f"SELECT {keys}, slot, SUM(v) AS v, COUNT(*) - 1 AS twins, DENSE_RANK() OVER (ORDER BY slot) AS nth "
        f"FROM {probe.rows([line.extent], holders, filtered=filtered)} WHERE v IS NOT NULL GROUP BY {keys}, slot"
    )
    onward = f"OVER (PARTITION BY {keys} ORDER BY slot)"
    steps = f"SELECT *, LEAD(slot) {onward} - slot AS gap, LEAD(nth) {onward} - nth AS dates FROM ({dated}) AS d"
    return (
        f"(SELECT {keys}, COUNT(gap) AS steps, COUNT(CASE WHEN dates > 1 THEN 1 END) AS skips, SUM(twins) AS twins, "
        "MIN(slot) AS earliest, MAX(slot) AS latest, MAX(gap) AS gap, MAX(CASE WHEN gap IS NULL THEN v END) AS held "
        f"FROM ({steps}) AS s GROUP BY {keys}) AS e"
    )


def _filled(probe: Probe, extent: Span, holder: str, first: int) -> str:
    """The table with its own columns, and with each row repeated on the later dates for which it holds."""
    date, time = probe.metric.date, probe.clock.sql(extent)
    own = dict(zip(probe.columns, aliased(list(probe.columns)), strict=True))
    slot, known = probe.slot_of(time), f"FROM {probe.table} WHERE {probe.clock.within(extent)}"
    readings = (
        f"SELECT {commas([f'{quote(name)} AS {alias}' for name, alias in own.items()])}, {slot} AS from_slot, "
        f"LEAD({slot}, 1, {_NEVER}) OVER (PARTITION BY {quote(holder)} ORDER BY {time}) AS until_slot "
        f"{known} AND {probe.value} IS NOT NULL"
    )
    dates = f"SELECT {slot} AS on_slot, MAX({quote(date)}) AS dated {known} AND {slot} >= {first} GROUP BY 1"
    columns = [f"{'dated' if name == date else alias} AS {quote(name)}" for name, alias in own.items()]
    return (
        f"(SELECT {commas(columns)} FROM ({readings}) AS readings JOIN ({dates}) AS dates "
        "ON on_slot >= from_slot AND on_slot < until_slot) AS carried"
    )
