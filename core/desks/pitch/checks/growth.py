"""A claimed growth rate against the endpoints that the deck gives."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal

from core.desks.pitch.case import PitchThresholds
from core.desks.pitch.checks.result import money, number, result
from core.desks.pitch.figures.metrics import METRICS
from core.desks.pitch.figures.reading import MONTHS_IN, Reading, Span
from core.desks.pitch.figures.sheet import Sheet
from core.evidence.figures import show_number
from core.evidence.findings import Finding

_INCOME = ("mrr", "arr", "revenue")
_MOST_MONTHS = 600  # a longer stretch is a misreading
_MOST_CLAIMS = 10  # more is a table, and each would be set against every other figure


@dataclass(frozen=True)
class _Change:
    start: Span
    end: Reading
    months: Decimal | None
    began: Reading | None = None

    def rate(self, months_per_period: Decimal | None, months: Decimal | None) -> Span:
        """As a factor per period: 1.2 for 20%. With no period, over the whole change."""
        power = months_per_period / months if months_per_period and months else Decimal(1)
        factor = self.end.span / self.start
        return Span(factor.value**power, factor.low**power, factor.high**power)


def growth_against_endpoints(figures: Sheet, limits: PitchThresholds) -> Iterator[Finding]:
    for claimed in figures.all("growth")[:_MOST_CLAIMS]:
        changes = [change for change in _changes(figures, claimed) if change.months or not claimed.period]
        if not changes:
            continue
        fitting = [change for change in changes if _fits(claimed, change, limits.tolerance)]
        change = (fitting or changes)[0]
        if not fitting and not claimed.period and change.end.source != claimed.source:
            continue  # a rate with no period, said elsewhere, may be of any stretch of time
        yield _result(claimed, change, bool(fitting), limits.tolerance)


def _result(claimed: Reading, change: _Change, fits: bool, tolerance: float) -> Finding:
    period = claimed.period
    if not period and fits and not _agrees(claimed, change.rate(None, None), tolerance):
        # It is not the whole change, so it fits as a rate of one of these.
        period = "month" if _fits(replace(claimed, period="month"), change, tolerance) else "year"
    factor = change.rate(period and MONTHS_IN[period], change.months)
    rate = f"{show_number((factor.value - 1) * 100)}%{f' a {period}' if period else ''}"
    is_money = METRICS[change.end.name].kind == "money"
    start, end = (money(span, change.end) if is_money else number(span) for span in (change.start, change.end.span))
    path = f"{start} to {end}" + (f" in {show_number(change.months)} months" if change.months else "")
    steps = f"({end} ÷ {start})"
    if period and change.months:
        steps += f" ^ ({show_number(MONTHS_IN[period], 2)} ÷ {show_number(change.months)})"
    steps += f" − 1 = {rate}"
    if fits:
        text = f"Growth of {claimed.shown} agrees with {path}, which is {rate}."
        return result("growth_ok", "ok", text, steps, claimed, change.began, change.end)
    text = f"The deck claims growth of {claimed.shown}, but {path} is {rate}."
    return result("growth_mismatch", "flag", text, steps, claimed, change.began, change.end)


def _fits(claimed: Reading, change: _Change, tolerance: float) -> bool:
    lengths = [change.months]
    if change.months and change.months > 2:  # January to June is five steps, and people call it six months
        lengths += [change.months - 1, change.months + 1]
    periods = [MONTHS_IN[claimed.period]] if claimed.period else [None, MONTHS_IN["month"], MONTHS_IN["year"]]
    return any(_agrees(claimed, change.rate(period, months), tolerance) for period in periods for months in lengths)


def _agrees(claimed: Reading, factor: Span, tolerance: float) -> bool:
    percent = Span(*(max(value - 1, Decimal(0)) * 100 for value in (factor.value, factor.low, factor.high)))
    return claimed.span.agrees(percent, tolerance)


def _changes(figures: Sheet, claimed: Reading) -> Iterator[_Change]:
    names = _INCOME if claimed.of in (*_INCOME, None) else (str(claimed.of),)
    if claimed.of is None and not any(figures.get(name) for name in _INCOME):
        names = ("gmv", "customers", "users")
    for name in names:
        readings = figures.all(name)
        changes = [_Change(r.earlier, r, r.months_earlier) for r in readings if r.earlier]
        changes += _between_dates(readings)
        yield from (c for c in changes if c.start.low > 0 and (c.months is None or 1 <= c.months <= _MOST_MONTHS))


def _between_dates(readings: list[Reading]) -> Iterator[_Change]:
    """From each dated value to the latest."""
    dated = sorted(((reading.month, reading) for reading in readings if reading.month), key=lambda pair: pair[0])
    for month, began in dated[:-1]:
        last_month, last = dated[-1]
        if (began.period, began.currency) == (last.period, last.currency) and month != last_month:
            yield _Change(began.span, last, Decimal(last_month - month), began)
