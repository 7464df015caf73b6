"""Sorts the companies that memory found into precedents, and those that a person is asked about."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from core.desks.pitch.details.history import NearDetails
from core.desks.pitch.records import OUTCOME_WORDS, Company, Judgement
from core.desks.pitch.records.terms import shared_terms
from core.desks.pitch.rules import gate
from core.desks.pitch.rules.comparables import SECTION, Comparable
from core.desks.pitch.rules.gate import Likeness
from core.evidence.findings import Finding, Source, recorded, working
from core.evidence.records import Record
from core.evidence.report import Basis
from core.evidence.wording import capital, counted, joined, listed, shorten, some

Judged = tuple[Company, Record[Judgement]]
_NAMED = 10


@dataclass(frozen=True)
class Matches:
    comparables: list[Comparable]
    nearest: list[Likeness]
    also_close: list[Likeness]  # next in line, once the nearest are judged
    dismissed: list[Judged]
    beyond: list[Company]  # a search returns only so many, and these may be as close as its last

    @property
    def holding(self) -> list[Company]:
        """Those that keep a deck from advancing until a person has judged them."""
        return [one.company for one in (*self.nearest, *self.also_close) if one.is_close and one.company.lost_money]

    @property
    def losses_beyond(self) -> list[Company]:
        """These hold it too, since nothing shows that they are not close."""
        return [company for company in self.beyond if company.lost_money]


def match(
    terms: str,
    own: Company | None,
    ranking: Sequence[Likeness],
    judged: Sequence[Judged],
    *,
    beyond: Sequence[Company] = (),
    guessed: bool = False,
) -> Matches:
    """A person's word goes before any score. Nothing is beyond doubt if the description was `guessed`."""
    known = {company.label for company, _ in judged} | ({own.label} if own else set())
    unjudged = [one for one in ranking if one.company.label not in known]
    unsettled = [one for one in unjudged if guessed or not one.is_beyond_doubt]
    nearest = gate.nearest([one for one in ranking if one.company != own], unsettled)
    return Matches(
        comparables=[
            *([Comparable.by_name(own)] if own else []),
            *(Comparable.by_judgement(company, said) for company, said in judged if said.body.comparable),
            *(_beyond_doubt(terms, one) for one in unjudged if one.is_beyond_doubt and not guessed),
        ],
        nearest=nearest,
        also_close=[one for one in unsettled[len(nearest) :] if one.is_close],
        dismissed=[(company, said) for company, said in judged if not said.body.comparable],
        beyond=[company for company in beyond if company.label not in known],
    )


def describe(matches: Matches, pitch: Sequence[Source]) -> Iterator[Finding]:
    for one in matches.nearest:
        company = one.company
        text = f"Nearest, not confirmed: {company.name} ({shorten(company.description.rstrip('.'), 200)}). "
        sources = [_without_amounts(company), *pitch, working(one.steps(), "how near it is")]
        yield Finding("nearest", text + _outcome(company), Basis.RECORDED, sources, SECTION)
    if rest := [one.company for one in matches.also_close]:
        text = f"Also close, and not confirmed ({len(rest)}): {'; '.join(map(Company.with_outcome, rest))}."
        yield Finding("more_nearest", text, Basis.RECORDED, [*map(_without_amounts, rest)], SECTION)
    if holding := matches.holding:
        many = len(holding) > 1
        text = (
            f"{listed([company.name for company in holding])} {'are' if many else 'is'} close to this pitch, and lost "
            "money. The same causes may apply here, so the deal does not advance "
            f"unless {'they are' if many else 'it is'} judged not comparable."
        )
        yield Finding("close_loss", text, Basis.COMPUTED, [*map(_without_amounts, holding)], SECTION, "caution")
    for company, said in matches.dismissed:
        text = f"{company.name} is not comparable, as {said.author} said on {said.body.judged_on}."
        yield Finding("not_comparable", text, Basis.RECORDED, [recorded(said), _without_amounts(company)], SECTION)
    if matches.beyond:
        text = (
            f"The search reached its limit, and left out {counted(len(matches.beyond), 'company')} that may be close."
        )
        steps = working("Each could be close, if it is as like the pitch as the last that memory returned.", "search")
        yield Finding("search_limit", text, Basis.COMPUTED, [steps], SECTION)
    if losses := matches.losses_beyond:
        text = (
            f"Of those, the fund lost money on {some([company.name for company in losses], _NAMED)}. "
            "The deal does not advance until each is judged."
        )
        yield Finding("close_loss", text, Basis.COMPUTED, [*map(_without_amounts, losses[:_NAMED])], SECTION, "caution")


def details(company: Company, holds_verdict: bool = False) -> NearDetails:
    return NearDetails(
        key=company.key,
        company=company.name,
        description=company.description,
        outcome=None if company.state == "unknown" else company.state,
        holds_verdict=holds_verdict,
    )


def _beyond_doubt(terms: str, one: Likeness) -> Comparable:
    shared = ", ".join(shared_terms(terms, one.subject)[:5])
    steps = joined(one.steps(), shared and f"Words in both descriptions: {shared}.")
    return Comparable(one.company, "it describes much the same business", working(steps, "why it is comparable"))


def _outcome(company: Company) -> str:
    if company.state == "unknown":
        return "No outcome is recorded."
    loss = " at a loss" if company.state == "exited" and company.lost_money else ""
    return f"{capital(OUTCOME_WORDS[company.state])}{loss}{f' on {company.ended_on}' if company.ended_on else ''}."


def _without_amounts(company: Company) -> Source:
    """It is no precedent, so what it cost the fund has no place in this report."""
    return recorded(company.first, f"{company.name}: {company.description.rstrip('.')}. {_outcome(company)}")
