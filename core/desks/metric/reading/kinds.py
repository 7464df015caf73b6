"""Whether a column is a flow, a level or a rate. A name alone never settles it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from statistics import median, pstdev

from core.desks.metric.reading.suggest import MONEY, names

_LEVEL = (
    r"\b(?:c?mrr|arr|head ?count|ftes?|employ(?:ees|ment)|staff|stock|inventory|invt|on ?hand|balances?|subscribers|"
    r"followers|members|seats|listings|backlog|outstanding|aum|assets|debt|population|active|[dwm]au|open|closing|"
    r"ending|cumulative|running|ytd|level)\b"
)
_MOVEMENT = r"\b(?:new|added|adds|change|delta|churn(?:ed)?|lost|gained|expansion|contraction|sold|received|hired)\b"
_SHARE = r"\b(?:rate|ratio|share|pct|percent(?:age)?|ctr|cvr|conversion|churn|retention|margin|utili[sz]ation)\b"
_AVERAGE = r"\b(?:rate|ratio|pct|percent(?:age)?|avg|average|mean|median|per|aov|arpu|cp[acm]|roas|score|rating|nps)\b"
_ENOUGH_DATES = 6
CARRIES_OVER = 0.1  # of a level: the most that it usually moves from one date to the next
_SMOOTH = 0.6  # a step, in the series' own deviations; independent figures step by 0.95
_A_WEEK, _FURTHER = 7, 1.5  # so many steps take a level so many times as far as one does
_JUMP = 5  # usual steps: a flow's fall or a level's refill, which tells neither from the other
_BARELY, _SOME_MOVES = 0.005, 2  # of the total: a step too small for a flow; and the steps that show it
_STAIRS = 5  # different figures, in a series that mostly stands still
_ROUNDING, _CLEARLY = 0.003, 3  # the mean miss of shares written as whole per cents; and times that miss


@dataclass(frozen=True)
class Fit:
    """How well one column over another, `divisor`, gives a rate that is written `times` as large."""

    divisor: str
    times: int
    miss: float
    spread: float


def named_as_level(name: str) -> bool:
    return names(name, _LEVEL) and not names(name, _MOVEMENT)


def named_as_attendance(name: str) -> bool:
    """Those active on a day may be summed, averaged or taken at the end, and only the asker knows which."""
    return names(name, r"\b(?:active|dau|open|staff)\b")


def named_as_rate(name: str) -> bool:
    return "%" in name or names(name, _AVERAGE)


def named_as_price(name: str) -> bool:
    return names(name, r"\b(?:price|rent|fare|fee|wage|tariff)s?\b")


def named_as_share(name: str) -> bool:
    """Such a name may also be that of an amount, as `margin` is."""
    return "%" in name or names(name, _SHARE)


def carries_over(totals: Sequence[float]) -> bool:
    """Whether each date's total is near the one before."""
    steps = [abs(later - earlier) for earlier, later in pairwise(totals)]
    return bool(steps) and median(steps) <= CARRIES_OVER * median(map(abs, totals))


def drifts(totals: Sequence[float]) -> bool:
    """A level goes on from where it was, so it steps by far less than it ranges. A flow starts afresh each time."""
    if len(totals) < _ENOUGH_DATES or not carries_over(totals):
        return False
    steps = [later - earlier for earlier, later in pairwise(totals)]
    if not (step := median(map(abs, steps))):
        moves = [abs(one) for one in steps if one]
        goes_on = len(set(totals)) >= max(_STAIRS, len(moves) / 2)
        return goes_on and median(moves) <= CARRIES_OVER * median(map(abs, totals))
    steps.remove(max(steps, key=abs))  # a flow that fell once ranges widely too
    calm = list(accumulate((one for one in steps if abs(one) <= _JUMP * step), initial=0.0))
    return min(_stride(totals), _stride(calm)) > _FURTHER * step and step < _SMOOTH * pstdev(calm)


def barely_moves(totals: Sequence[float]) -> bool:
    """What starts afresh on each date does not come out all but the same each time. One fixed figure may be either."""
    moves = [abs(later - earlier) for earlier, later in pairwise(totals) if later != earlier]
    if len(totals) < _ENOUGH_DATES or len(moves) < _SOME_MOVES:
        return False
    stands_still = 2 * len(moves) < len(totals)
    return median(moves) <= (CARRIES_OVER if stands_still else _BARELY) * median(map(abs, totals))


def _stride(totals: Sequence[float]) -> float:
    later = totals[min(_A_WEEK, len(totals) // 2) :]
    return median(abs(b - a) for a, b in zip(totals, later, strict=False))


def whole_of(name: str, largest: float, has_fractions: bool) -> float | None:
    """Of a column of shares: the figure that stands for 100%."""
    if not named_as_share(name):
        return None
    if largest <= 1:
        return 1 if has_fractions else None
    return 100 if "%" in name or names(name, r"\b(?:pct|percent(?:age)?)\b") else None


def best_fit(fits: Sequence[Fit]) -> Fit | None:
    """The quotient that gives the rate to within its rounding, and varies by more than it misses."""
    close = [fit for fit in fits if fit.miss <= _ROUNDING and fit.miss < fit.spread / _CLEARLY]
    return min(close, key=lambda fit: fit.miss, default=None)


def named_divisor(rate: str, columns: Sequence[str]) -> str | None:
    """`Time per session` is weighted by `Sessions`."""
    unit = rate.casefold().replace("_", " ").partition(" per ")[2].strip()
    return next((name for name in columns if unit and name.casefold() in (unit, f"{unit}s")), None)


def may_be_part(name: str, whole: str) -> bool:
    """Money over a count is a price, however small, and no share."""
    return names(whole, MONEY) or not names(name, MONEY)
