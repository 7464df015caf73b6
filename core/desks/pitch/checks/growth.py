"""A claimed growth rate against the endpoints that the deck gives."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from core.desks.pitch.checks.result import money, number, result
from core.desks.pitch.figures.metrics import METRICS
from core.desks.pitch.figures.reading import MONTHS_IN, Reading, Span
from core.desks.pitch.figures.sheet import Sheet
from core.desks.pitch.thresholds import PitchThresholds
from core.evidence.figures import show_number
from core.evidence.findings import Finding

_INCOME = ("mrr", "arr", "revenue")
_MOST_MONTHS = 600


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
    for claimed in figures.all("growth")[:10]:
        changes = [change for change in _changes(figures, claimed) if change.months or not claimed.period]
        if not changes:
            continue
        fitting = [change for change in changes if _fits(claimed, change, limits.tolerance)]
        change = (fitting or changes)[0]
        if not fitting and not claimed.period and change.end.source != claimed.source:
            continue  # a rate with no period, said elsewhere, may be of any stretch of time
        period = claimed.period or (
            None if not fitting or _agrees(claimed, change.rate(None, None), limits.tolerance) else "month"
        )
        factor = change.rate(period and MONTHS_IN[period], change.months)
        rate = f"{show_number((factor.value - 1) * 100)}%{f' a {period}' if period else ''}"
        is_money = METRICS[change.end.name].kind == "money"
        start, end = (money(s, change.end) if is_money else number(s) for s in (change.start, change.end.span))
        path = f"{start} to {end}" + (f" in {show_number(change.months)} months" if change.months else "")
        power = (
            f" ^ ({show_number(MONTHS_IN[period], 2)} ÷ {show_number(change.months)})"
            if period and change.months
            else ""
        )
        steps = f"({end} ÷ {start}){power} − 1 = {rate}"
        if fitting:
            text = f"Growth of {claimed.shown} agrees with {path}, which is {rate}."
            yield result("growth_ok", "ok", text, steps, claimed, change.began, change.end)
        else:
            text = f"The deck claims growth of {claimed.shown}, but {path} is {rate}."
            yield result("growth_mismatch", "flag", text, steps, claimed, change.began, change.end)


def _fits(claimed: Reading, change: _Change, tolerance: float) -> bool:
    # January to June is five steps, and people call it six months.
    lengths = (
        [change.months, change.months - 1, change.months + 1]
        if change.months and change.months > 2
        else [change.months]
    )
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
        dated = sorted((r for r in readings if r.month), key=lambda reading: reading.month or 0)
        for began in dated[:-1]:
            if (began.period, began.currency) == (dated[-1].period, dated[-1].currency) and began.month != dated[
                -1
            ].month:
                changes.append(
                    _Change(began.span, dated[-1], Decimal((dated[-1].month or 0) - (began.month or 0)), began)
                )
        yield from (c for c in changes if c.start.low > 0 and (c.months is None or 1 <= c.months <= _MOST_MONTHS))
