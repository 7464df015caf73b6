"""Looks up what the fund's history holds on a pitch and on each red flag, for the rules to judge."""

from collections import Counter
from collections.abc import Iterable

from core.desks.pitch.case import PitchThresholds
from core.desks.pitch.records import Company, Evaluation, Investment, Judgement, companies_of, company_label
from core.desks.pitch.records.flags import FLAGS
from core.desks.pitch.records.judgements import company_id, pitch_ids
from core.desks.pitch.rules import gate
from core.desks.pitch.rules.beliefs import flag_belief, flag_id, is_believed
from core.desks.pitch.rules.first_read import FirstRead
from core.desks.pitch.rules.nearest import Judged, match
from core.desks.pitch.rules.precedent import FlagHistory, FundHistory, Precedent, consult
from core.desks.pitch.rules.report import write_report
from core.evidence.beliefs import Belief
from core.evidence.records import Record
from core.evidence.report import MemoryUse, Report
from core.ledger.books import Books
from core.memory.history import History


class _Portfolio:
    """The records as companies. Only companies with several records are read whole, so an audit reads few."""

    def __init__(self, history: History) -> None:
        self._history = history
        self._sizes = {f"company:{name}": count for name, count in history.counts(Investment, "company:").items()}
        several = history.all_labelled(Investment, [label for label, count in self._sizes.items() if count > 1])
        self._several = {company.label: company for company in companies_of(several)}
        outcomes = Counter(history.counts(Investment, "outcome:")) - Counter(record.body.state for record in several)
        self.outcomes = outcomes + Counter(company.state for company in self._several.values())

    def behind(self, records: Iterable[Record[Investment]]) -> list[Company]:
        return [self._several.get(company.label, company) for company in companies_of(records)]

    def labelled(self, label: str) -> list[Company]:
        return self.behind(self._history.labelled(Investment, label))

    def judged(self, ids: list[str]) -> list[Judged]:
        """The companies that a person has judged against the pitch with these ids, each by the latest word."""
        judgements = sorted(self._history.all_labelled(Judgement, ids), key=lambda record: record.recorded_at)
        said = {record.body.other_than(ids): record for record in judgements}
        labels = [label for label in self._sizes if company_id(label) in said] if said else []
        companies = self.behind(self._history.all_labelled(Investment, labels))
        return [(company, said[company_id(company.label)]) for company in sorted(companies, key=lambda one: one.name)]


def conclude(read: FirstRead, history: History | None) -> Report:
    if not history:
        return write_report(read, Precedent(), MemoryUse(state="off"))
    past = consult(read, _fund_history(read, history))
    return write_report(read, past, history.use(past.keys, [one.key for one in past.details.nearest]))


def beliefs(history: History, _limits: PitchThresholds, _books: Books) -> list[Belief]:
    portfolio = _Portfolio(history)
    flagged = {code: portfolio.labelled(f"flag:{code}") for code in FLAGS}
    return [flag_belief(code, its, portfolio.outcomes) for code, its in flagged.items() if is_believed(its)]


def _fund_history(read: FirstRead, history: History) -> FundHistory:
    name, terms, portfolio = read.profile.company, read.profile.terms, _Portfolio(history)
    own = next(iter(portfolio.labelled(company_label(name))), None) if name else None
    [hits] = history.like(Investment, [terms])
    meanings = {hit.record.key: hit.similarity for hit in hits}
    ranking = gate.ranked(terms, portfolio.behind(hit.record for hit in hits), meanings, portfolio.outcomes.total())
    judged = [pair for pair in portfolio.judged(pitch_ids(name, read.case.scope())) if pair[0] != own]
    beyond = []
    if history.complete and len(ranking) < portfolio.outcomes.total() and gate.may_go_on(ranking):
        beyond = gate.beyond_the_search(terms, ranking, companies_of(history.all(Investment)))
    return FundHistory(
        outcomes=portfolio.outcomes,
        matches=match(terms, own, ranking, judged, beyond=beyond, guessed=not read.profile.sure_description),
        flags=[_flag_history(code, history, portfolio) for code in read.flags],
        evaluations=history.assessments(Evaluation, company_label(name)) if name else [],
        rules=history.rules("pitch"),
        complete=history.complete,
    )


def _flag_history(code: str, history: History, portfolio: _Portfolio) -> FlagHistory:
    flagged = portfolio.labelled(f"flag:{code}")
    suggested = [
        company
        for company in portfolio.labelled(f"suggested:{code}")
        if not any(code in (*record.body.flags, *record.body.dismissed_flags) for record in company.records)
    ]
    return FlagHistory(code, flagged, suggested, history.set_aside(flag_id(code)))
