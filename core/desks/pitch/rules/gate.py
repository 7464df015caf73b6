"""How like a pitch each recalled company is. docs/benchmarks.md says how these constants were chosen."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from core.desks.pitch.records import Company
from core.desks.pitch.records.terms import overlap

NEAREST = 3
NEAR = 0.30  # well under the weakest true pair of the calibration half, 0.39
FLOOR = 0.57  # of a close company, for a portfolio of 25 of ordinary breadth
MARGIN = 0.10  # above the floor, a match is beyond doubt
LEAST_BEYOND_DOUBT = 0.65  # a small portfolio makes chance likeness rarer, but no likeness stronger
WORDING_WEIGHT = 0.2  # more would find as many of the labelled pairs, and fewer that are put in other words

_USUAL_SIZE, _LEAST_SIZE = 25, 5
_SIZE_SLOPE = 0.065  # how far the floor falls as the portfolio shrinks by a factor of e
_USUAL_CROWDING, _MOST_CROWDING = 0.14, 0.45
_CROWDING_WEIGHT = 0.5
_POSSIBLE_MATCHES = 3  # the nearest few may be true matches, so they do not count as crowding


@dataclass(frozen=True)
class Likeness:
    company: Company
    subject: str  # of its record that is most like the pitch
    meaning: float
    wording: float
    floor: float
    guessed: bool = False  # that record's description was read from a deck, and not confirmed

    @property
    def score(self) -> float:
        return self.meaning + WORDING_WEIGHT * self.wording

    @property
    def is_near(self) -> bool:
        return self.score >= NEAR

    @property
    def is_close(self) -> bool:
        return self.score >= self.floor

    @property
    def is_beyond_doubt(self) -> bool:
        return self.score >= self._certain and not self.guessed

    @property
    def _certain(self) -> float:
        return max(self.floor + MARGIN, LEAST_BEYOND_DOUBT)

    def steps(self) -> str:
        return (
            f"Likeness in meaning {self.meaning:.2f} + {WORDING_WEIGHT} × shared wording {self.wording:.2f} = "
            f"{self.score:.2f}. In this portfolio {self.floor:.2f} is close, and {self._certain:.2f} is beyond doubt."
        )


def ranked(terms: str, companies: Sequence[Company], meanings: Mapping[str, float], portfolio: int) -> list[Likeness]:
    """Best first. `meanings` is by record's key, and a company is as like the pitch as the likest of its records."""
    likest = [max(company.records, key=lambda record: meanings.get(record.key, -1)) for company in companies]
    close = floor([meanings[record.key] for record in likest], portfolio)
    found = [
        Likeness(
            company,
            subject := record.body.subject(),
            meanings[record.key],
            overlap(terms, subject),
            close,
            record.body.description == record.body.guessed_description,
        )
        for company, record in zip(companies, likest, strict=True)
    ]
    return sorted(found, key=lambda one: -one.score)


def nearest(ranking: Sequence[Likeness], unsettled: Sequence[Likeness]) -> list[Likeness]:
    """Those to put to a person. If anything is near, the first three are shown however far the others are."""
    leading = ranking[:NEAREST] if ranking and ranking[0].is_near else []
    return [one for one in unsettled[:NEAREST] if one.is_near or one in leading]


def may_go_on(ranking: Sequence[Likeness]) -> bool:
    """Whether a company that the search did not return could be close, with every word shared."""
    return any(one.meaning + WORDING_WEIGHT >= one.floor for one in _farthest(ranking))


def beyond_the_search(terms: str, ranking: Sequence[Likeness], portfolio: Sequence[Company]) -> list[Company]:
    """Those that it did not return and that may be close. None is nearer in meaning than the farthest that it did."""
    returned = {one.company.label for one in ranking}
    return [
        company
        for last in _farthest(ranking)
        for company in portfolio
        if company.label not in returned
        and any(replace(last, wording=overlap(terms, one.body.subject())).is_close for one in company.records)
    ]


def _farthest(ranking: Sequence[Likeness]) -> list[Likeness]:
    return sorted(ranking, key=lambda one: one.meaning)[:1]


def floor(similarities: Sequence[float], portfolio: int) -> float:
    """Chance likeness grows with the size of a portfolio and with how narrow it is, so the floor does too.

    Crowding is how like the pitch the runners-up are. It is capped, or a specialist would match nothing.
    """
    size = min(max(portfolio, _LEAST_SIZE), _USUAL_SIZE)
    ranking = [*sorted(similarities, reverse=True), *[0.0] * size][:size]
    crowding = fmean(ranking[_POSSIBLE_MATCHES:]) if portfolio > 2 * _POSSIBLE_MATCHES else _USUAL_CROWDING
    return (
        FLOOR
        + _SIZE_SLOPE * math.log(size / _USUAL_SIZE)
        + _CROWDING_WEIGHT * (min(crowding, _MOST_CROWDING) - _USUAL_CROWDING)
    )
