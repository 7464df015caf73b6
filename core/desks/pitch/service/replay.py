"""The fund's companies as trials: each is audited from its description, on the day that it was first decided."""

from collections.abc import Iterator, Mapping
from datetime import date
from functools import partial

from core.desks.pitch.case import Pitch
from core.desks.pitch.details.history import HistoryDetails
from core.desks.pitch.records import Company, Investment, companies_of
from core.engine.trials import Measure, Replay, Trial
from core.evidence.records import slug
from core.evidence.report import Report
from core.intake.documents.blocks import Block, Document
from core.ledger.books import Books
from core.memory.history import History


def trials(history: History, _books: Books) -> Iterator[Trial]:
    companies = companies_of(reversed(history.all(Investment)))
    by_key = {record.key: company for company in companies for record in company.records}
    for company in companies:
        if days := [day for record in company.records if (day := record.body.happened_at())]:
            document = Document(name=company.name, blocks=[Block(text=company.description, where="description")])
            case = Pitch(document=document, company=company.name, subject=company.description)
            score = partial(_score, company, min(days), by_key)
            yield Trial(company.key, company.name, min(days), case, company.records, score)


def _score(company: Company, day: date, by_key: Mapping[str, Company], report: Report) -> dict[str, float]:
    details = HistoryDetails.of(report)
    said = {one.key: one.outcome or "unknown" for one in details.comparables}
    precedents = list(said)
    said |= {one.key: one.outcome or "unknown" for one in details.nearest}
    then = {key: known for key in said if by_key.get(key) != company and (known := _known_on(by_key.get(key), day))}
    invented = any(key not in then or then[key].state != outcome for key, outcome in said.items())
    scores = {"found": float(bool(precedents)), "invented": float(invented)}
    if company.sector:
        alike = {key: slug(known.sector) == slug(company.sector) for key, known in then.items() if known.sector}
        of_precedents = [alike[key] for key in precedents if key in alike]
        scores["shown"] = float(any(alike.values()))
        scores["astray"] = float(bool(of_precedents) and not any(of_precedents))
    return scores


def _known_on(company: Company | None, day: date) -> Company | None:
    known = tuple(filter(None, (record.known_on(day) for record in company.records))) if company else ()
    return Company(known) if known else None


REPLAY = Replay(
    measures=[
        Measure("found", "A comparable case was found", "higher"),
        Measure("shown", "A company of the same sector was among those shown", "higher"),
        Measure("astray", "All that were found are of another sector", "lower"),
        Measure("invented", "History invented", "lower"),
    ],
    trials=trials,
    method="A case is a company, audited from its description alone on the day of its first deal. History is invented "
    "if the answer names a company or an outcome that was not known on that day. No one has said which companies are "
    "truly comparable, so the sector stands in for that.",
    hindsight_job="Hindsight finds the companies that are like a pitch. Without it the desk has the history of each "
    "red flag and the companies that a person called comparable, and makes no search by words.",
)
