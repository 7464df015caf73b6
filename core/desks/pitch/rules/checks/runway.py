"""How long the money lasts."""

import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal

from core.desks.pitch.case import PitchThresholds
from core.desks.pitch.reading.vocabulary import says
from core.desks.pitch.rules.checks.result import Worked, limit, money, number, result
from core.desks.pitch.rules.sheet import Sheet, Span, StatedFigure
from core.evidence.findings import Finding

_PEAK = re.compile(r"\bpeak|\bat most\b|\bby (?:month|year|the end)\b", re.IGNORECASE)


def claimed_runway(figures: Sheet, limits: PitchThresholds) -> Iterator[Finding]:
    claimed, cash, burn = figures.get("runway"), figures.get("cash"), net_burn(figures)
    if not (claimed and cash and burn):
        return
    months = cash.span / burn.monthly
    steps = f"{cash.shown} ÷ {money(burn.monthly, burn)} a month = {number(months)} months"
    funded = _after_raise(figures, burn)
    if _whole_months(claimed).agrees(months, limits.tolerance):
        text = f"The claimed runway of {claimed.shown} agrees with cash and burn, which give {number(months)}."
        yield result("runway_ok", "ok", text, steps, claimed, cash, burn)
    elif (
        funded
        and _whole_months(claimed).agrees(funded.span, limits.tolerance)
        and not says("today", claimed.source.quote)
        and cash.source.quote != claimed.source.quote
    ):
        text = f"The claimed runway of {claimed.shown} holds only with the raise. Today's cash lasts {number(months)}."
        yield result("runway_counts_raise", "note", text, f"{steps}; {funded.steps}", claimed, *funded.used)
    else:
        text = f"The deck claims {claimed.shown} of runway, but cash and burn give {number(months)}."
        yield result("runway_mismatch", "flag", text, steps, claimed, cash, burn)


def claimed_runway_after_raise(figures: Sheet, limits: PitchThresholds) -> Iterator[Finding]:
    """Burn rises after a raise, so only a claim above what today's burn allows is a contradiction."""
    claimed, funded = figures.get("runway_after"), _after_raise(figures, net_burn(figures))
    if not (claimed and funded and figures.get("cash")):
        return
    months, steps, used = funded
    if _whole_months(claimed).exceeds(months, limits.tolerance):
        text = f"The deck claims {claimed.shown} of runway after the raise, but today's burn gives {number(months)}."
        yield result("runway_mismatch", "flag", text, steps, claimed, *used)


def runway_after_raise(figures: Sheet, limits: PitchThresholds) -> Iterator[Finding]:
    """The shortest of what today's burn gives, what the planned burn gives, and what the founders plan for."""
    wanted = limit(limits.min_runway_months)
    burns = (net_burn(figures), planned_burn(figures))
    options = [funded for burn in burns if (funded := _after_raise(figures, burn))]
    if claimed := figures.get("runway_after"):
        span = claimed.span if claimed.ranged else Span.around(claimed.value)
        planned = Worked(span, f"the deck itself plans for {claimed.shown}", [claimed])
        shorter = [one for one in options if span.exceeds(one.span, limits.tolerance)]
        if shorter and not figures.get("cash") and not wanted.exceeds(span, 0):
            yield from _unproven(claimed, min(shorter, key=lambda option: option.span.value))
            return
        options = [*options, planned] if figures.get("cash") else [planned]
    if not options:
        return
    proven = [one for one in options if _is_known(one.used) and wanted.exceeds(one.span, 0)]
    months, steps, used = min(proven or options, key=lambda option: option.span.value)
    steps += f"; the fund wants {number(wanted)}"
    counted = figures.get("cash") or figures.get("runway") or claimed
    what = "After the raise, the money" if counted else "No cash is stated. The raise alone"
    lasts = f"{what} lasts {number(months)} months"
    if used == [claimed]:
        lasts = f"The deck plans for {used[0].shown} of runway after the raise"
    if not wanted.exceeds(months, 0):
        yield result("funded_runway_ok", "ok", f"{lasts}; the fund wants {number(wanted)}.", steps, *used)
    elif _is_known(used):
        yield result("short_runway", "flag", f"{lasts}, under the fund's {number(wanted)}.", steps, *used)
    else:
        yield result("runway_may_be_short", "caution", f"{lasts}, under the fund's {number(wanted)}.", steps, *used)


def _is_known(used: list[StatedFigure]) -> bool:
    """Whether a runway counts what the company has today, and rests on no plan."""
    return any(one.name in ("cash", "runway") for one in used) and all(one.status == "actual" for one in used)


def _unproven(claimed: StatedFigure, funded: Worked) -> Iterator[Finding]:
    """Cash that the deck does not state may make up the difference. The plan's own check speaks for a planned burn."""
    if all(one.status == "actual" for one in funded.used):
        text = (
            f"The deck plans for {claimed.shown} of runway, but states no cash, "
            f"and at today's burn the money lasts {number(funded.span)} months."
        )
        yield result("runway_unproven", "caution", text, funded.steps, claimed, *funded.used)


def _after_raise(figures: Sheet, burn: StatedFigure | None) -> Worked | None:
    asked, cash, left = figures.get("raise"), figures.get("cash"), figures.get("runway")
    if not (asked and burn):
        return None
    agreed = asked if asked.ranged else replace(asked, span=Span.around(asked.value))  # a round's size is not rounded
    monthly = f"{money(burn.monthly, burn)} a month"
    if burn.status == "projected":
        monthly += " as planned"
    if cash:
        months = (cash.span + agreed.span) / burn.monthly
        return Worked(
            months, f"({cash.shown} + {asked.shown}) ÷ {monthly} = {number(months)} months", [cash, asked, burn]
        )
    months = agreed.span / burn.monthly
    if left:
        months += left.span
        return Worked(
            months, f"{left.shown} + {asked.shown} ÷ {monthly} = {number(months)} months", [left, asked, burn]
        )
    return Worked(months, f"{asked.shown} ÷ {monthly} = {number(months)} months", [asked, burn])


def net_burn(figures: Sheet) -> StatedFigure | None:
    """Where only the outgoings are stated, revenue is taken off them. None when nothing is being burnt."""
    burn, income = figures.get("burn"), figures.get("mrr") or figures.get("revenue")
    gross = burn and not burn.corrected and _is_gross(burn.source.quote)
    if burn and gross and income and income.currency == burn.currency and (income.period or income.name == "mrr"):
        out, back = burn.monthly, income.monthly
        net = Span(out.value - back.value, max(out.low - back.high, Decimal(0)), out.high - back.low)
        burn = replace(burn, span=net, period="month")
    return burn if burn and burn.value > 0 else None


def _is_gross(quote: str) -> bool:
    return bool(re.search(r"(?i)gross burn|^(?!.*burn).*(?:expenses|costs|opex|spend)", quote))


def planned_burn(figures: Sheet) -> StatedFigure | None:
    """The burn that the deck plans once it has the money. A peak or a distant year's says little of the average."""
    today = figures.get("burn")
    if today and today.corrected:
        return None
    planned = (r for r in figures.projections if r.name == "burn" and r.value > 0 and not r.when)
    return next((burn for burn in planned if not _PEAK.search(burn.source.quote)), None)


def _whole_months(claimed: StatedFigure) -> Span:
    """7.8 months is honestly called 7."""
    return replace(claimed.span, high=max(claimed.span.high, claimed.value + 1))
