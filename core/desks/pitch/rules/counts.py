"""What Ask memory can count of the portfolio."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date

from core.desks.pitch.records.companies import Company
from core.desks.pitch.records.investments import ENDINGS, Investment, company_label
from core.evidence.counts import Amount, Countable, Facet, Item
from core.evidence.records import Record

_DEAL, _OUTCOME = "date of the deal", "date of the outcome"
_OUTCOMES = Facet(
    "outcome",
    {"active": ["still active"], "exited": ["exit"], "written off": ["write off", "wrote off"], "passed": ["pass"]},
    reached={"active": None, "exited": _OUTCOME, "written off": _OUTCOME, "passed": _DEAL},
)
_FACETS = [Facet("sector"), Facet("stage"), Facet("company", is_name=True)]
_AMOUNTS = [
    Amount("invested", ["invest", "amount invested", "money invested"]),
    Amount("returned", ["return", "get back"], comes_later=True),
]
_VERBS = ["invest", "invested", "back", "backed", "make", "made"]


def _companies(records: Sequence[Record[Investment]]) -> list[Company]:
    named = defaultdict(list)
    for record in sorted(records, key=lambda record: (record.body.happened_at() or date.max, record.key)):
        named[company_label(record.body.company)].append(record)
    return [Company(tuple(theirs)) for theirs in named.values()]


def _item(company: Company, records: Sequence[Record[Investment]], state: str, ended: date | None) -> Item:
    first, paid = records[0].body, [record.body for record in records if record.body.outcome != "passed"]
    outcome = None if state == "unknown" else state.replace("_", " ")
    return Item(
        records,
        {"outcome": outcome, "sector": first.sector or company.sector, "stage": first.stage, "company": company.name},
        {_DEAL: first.happened_at() if state == "passed" else first.invested_on, _OUTCOME: ended},
        {
            "invested": [(deal.amount, deal.currency) for deal in paid if deal.is_cheque],
            "returned": [
                (deal.returned, deal.currency) for deal in paid if deal.returned is not None or deal.outcome == "exited"
            ],
        },
        "that we passed on" if state == "passed" else "",
        ["outcome"],
    )


def _deals(records: Sequence[Record[Investment]]) -> Iterator[Item]:
    """A partial exit is no deal. What it returned goes with the company's first cheque."""
    for company in _companies(records):
        partial = [record for record in company.records if record.body.is_partial_exit]
        for record in (record for record in company.records if not record.body.is_partial_exit):
            ended = record.body.outcome_on if record.body.state in ENDINGS else None
            yield _item(company, [record, *(partial if record is company.first else ())], record.body.state, ended)


def _portfolio(records: Sequence[Record[Investment]]) -> Iterator[Item]:
    for company in _companies(records):
        others = [record for record in company.records if record is not company.first]
        yield _item(company, [company.first, *others], company.state, company.ended_on)


COUNTABLES = [
    Countable(
        "deals",
        "deal",
        [Investment],
        _deals,
        "Each cheque is a deal, so a follow-on is another.",
        [replace(_OUTCOMES, is_noun=True), *_FACETS],
        [_DEAL, _OUTCOME],
        _AMOUNTS,
        ["investment", "cheque"],
        ["company", "startup"],
        _VERBS,
    ),
    Countable(
        "companies",
        "company",
        [Investment],
        _portfolio,
        "A company counts once, with all its cheques, at the stage and the date of its first.",
        [_OUTCOMES, *_FACETS],
        [_DEAL, _OUTCOME],
        (),
        ["startup", "portfolio company"],
        verbs=_VERBS,
    ),
]
