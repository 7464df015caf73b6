"""What the fund's history adds to the first read."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from core.desks.pitch.details.history import HistoryDetails, SuggestedFlag
from core.desks.pitch.records import OUTCOME_WORDS, Company, Evaluation, Investment
from core.desks.pitch.records.flags import FLAGS
from core.desks.pitch.records.metrics import title_of
from core.desks.pitch.rules import comparables, nearest
from core.desks.pitch.rules.beliefs import flag_id, is_believed
from core.desks.pitch.rules.first_read import FirstRead
from core.desks.pitch.rules.nearest import Matches
from core.evidence.beliefs import Review, set_aside
from core.evidence.figures import find_figures
from core.evidence.findings import Finding, Source, recorded, working
from core.evidence.records import Record
from core.evidence.report import Basis
from core.evidence.rules import Rule, standing_rule
from core.evidence.wording import capital, counted, joined, some

SAME_FLAG, EVALUATED, RULES = "Same red flag, other business", "Evaluated before", "Standing rules"
NO_MATCH = "No comparable case on record."
NAMED = 5
_UNLIKE_A_LOSS = 100  # a bare number above this could be an amount


@dataclass(frozen=True)
class FlagHistory:
    """The companies that had one of this pitch's red flags."""

    code: str
    flagged: Sequence[Company]
    suggested: Sequence[Company]  # only their lessons speak of the flag
    set_aside: Record[Review] | None = None


@dataclass(frozen=True)
class FundHistory:
    """All that is on record and bears on one pitch."""

    outcomes: Mapping[str, int]  # of the whole portfolio
    matches: Matches
    flags: Sequence[FlagHistory]
    evaluations: Sequence[Record[Evaluation]]  # of this company, latest first
    rules: Sequence[Record[Rule]]
    complete: bool


@dataclass
class Precedent:
    details: HistoryDetails = field(default_factory=HistoryDetails)  # empty with memory off
    findings: list[Finding] = field(default_factory=list)
    keys: list[str] = field(default_factory=list)
    beliefs: list[str] = field(default_factory=list)
    summary: str = ""


def consult(read: FirstRead, history: FundHistory) -> Precedent:
    matches, pitch = history.matches, read.profile.subject[:2]
    findings = [*comparables.describe(matches.comparables, pitch, history.outcomes), *nearest.describe(matches, pitch)]
    if not (matches.comparables or matches.nearest or matches.beyond):
        findings += _no_match(read, history)
    keys = [match.company.key for match in matches.comparables]
    past = Precedent(_details(history), findings, keys, summary=_summary(findings, history))

    for flag in history.flags:
        if review := flag.set_aside:
            title = FLAGS[flag.code].title
            text = f"A manager {review.body.action} what was learned of the flag {title}, so it is left out."
            past.findings.append(set_aside(review, text, SAME_FLAG))
        else:
            past.findings += _same_flag(flag, history.outcomes)
            if is_believed(flag.flagged):
                past.beliefs.append(flag_id(flag.code))
        past.findings += _suggestions(flag)
    invested = any(match.same_company and match.company.cheques for match in matches.comparables)
    past.findings += _evaluated_before(read, history, invested)
    past.findings += [standing_rule(rule, RULES) for rule in history.rules]
    return past


def _details(history: FundHistory) -> HistoryDetails:
    matches = history.matches
    others = [match.company for match in matches.comparables if not match.same_company]
    return HistoryDetails(
        comparables=[match.details() for match in matches.comparables],
        nearest=[
            *(nearest.details(one.company, one.company in matches.holding) for one in matches.nearest),
            *(nearest.details(company, True) for company in matches.losses_beyond[:NAMED]),
        ],
        not_comparable=[nearest.details(company) for company, _ in matches.dismissed],
        totals=[total.details() for total in comparables.totals(others)],
        portfolio=dict(history.outcomes),
        suggested_flags=[
            SuggestedFlag(key=_suggesting(company, flag.code).key, company=company.name, flag=flag.code)
            for flag in history.flags
            for company in flag.suggested[:NAMED]
        ],
    )


def _summary(findings: Sequence[Finding], history: FundHistory) -> str:
    matches = history.matches
    others = [match.company.name for match in matches.comparables if not match.same_company]
    near = [one.company.name for one in matches.nearest if not others]
    holding = [company.name for company in (*matches.holding, *matches.losses_beyond)]
    return joined(
        "This company is already on record." if len(others) < len(matches.comparables) else "",
        f"Comparable on record: {some(others, 3)}." if others else "",
        f"Nearest on record, not confirmed: {some(near, 3)}." if near else "",
        f"The fund lost money on {some(holding, 3)}, which may be comparable." if holding else "",
        NO_MATCH if any(finding.code == "no_comparable" for finding in findings) else "",
        "" if history.complete else "The fund's history could not be searched in full.",
    )


def _no_match(read: FirstRead, history: FundHistory) -> Iterator[Finding]:
    portfolio = sum(history.outcomes.values())
    if not history.complete:
        return
    if portfolio and not read.profile.terms:
        text = "The deck does not say what the company does, so the portfolio was not searched. Add it as a correction."
        sources = [working("No description was found.", "search")]
        yield Finding("no_subject", text, Basis.COMPUTED, sources, comparables.SECTION)
        return
    none = "no other" if history.matches.dismissed else "none"
    searched = f"Compared with the {counted(portfolio, 'company')} on record, and {none} is near."
    sources = [*read.profile.subject[:2], working(searched if portfolio else "No deals are on record yet.", "search")]
    yield Finding("no_comparable", NO_MATCH, Basis.COMPUTED, sources, comparables.SECTION)


def _same_flag(flag: FlagHistory, outcomes: Mapping[str, int]) -> Iterator[Finding]:
    code, counts = flag.code, Counter(company.state for company in flag.flagged)
    if not (total := comparables.invested(counts)):
        return
    named = [company for company in flag.flagged if company.state != "passed"][:NAMED]
    names = "; ".join(company.with_outcome() for company in named)
    text = f"{capital(FLAGS[code].title)}: {names}{f'; and {total - NAMED:,} more' if total > NAMED else ''}. "
    text = joined(
        text.strip(), f"In all: {comparables.tally(counts)}." if total > 1 else "", comparables.across(outcomes)
    )
    yield Finding("same_red_flag", text, Basis.RECORDED, [_without_amounts(one, code) for one in named], SAME_FLAG)


def _suggestions(flag: FlagHistory) -> Iterator[Finding]:
    title = FLAGS[flag.code].title
    for company in flag.suggested[:NAMED]:
        text = (
            f"Unconfirmed: the lesson of {company.with_outcome()} suggests the same "
            f"flag, {title}. It counts once a person confirms it."
        )
        yield Finding("suggested_red_flag", text, Basis.COMPUTED, [_without_amounts(company, flag.code)], SAME_FLAG)
    if rest := flag.suggested[NAMED:]:
        text = f"Lessons that suggest {title}, and wait until those are settled: {len(rest):,} more."
        steps = working("Counted from the lessons on record.")
        yield Finding("more_suggested_flags", text, Basis.COMPUTED, [steps], SAME_FLAG)


def _suggesting(company: Company, flag: str) -> Record[Investment]:
    return next(record for record in company.records if flag in record.body.suggested_flags)


def _without_amounts(company: Company, flag: str) -> Source:
    """A shared flag is no match, so what that company cost the fund has no place in this report."""
    shown = next((record for record in company.records if flag in record.body.flags), None)
    record, lesson = shown or _suggesting(company, flag), company.lesson or ""
    for figure in reversed(find_figures(lesson)):
        if figure.unit == "plain" and (figure.currency or figure.value > _UNLIKE_A_LOSS):
            lesson = f"{lesson[: figure.start]}[…]{lesson[figure.end :]}"
    flagged = f"Red flag: {FLAGS[flag].title}." if shown else ""
    return recorded(
        record, joined(f"{company.name}: {OUTCOME_WORDS[company.state]}.", flagged, lesson and f"Lesson: {lesson}")
    )


def _evaluated_before(read: FirstRead, history: FundHistory, invested: bool) -> Iterator[Finding]:
    earlier = [record for record in history.evaluations if record.key not in (read.case.corrects, read.case.recomputes)]
    if not earlier:
        return
    last = earlier[0].body
    status = "Evaluated before" if invested else "Evaluated before, not an investment"
    times = f" It was evaluated {len(earlier)} times in all." if len(earlier) > 1 else ""
    readings = read.figures.current
    now = {name: reading.shown for name, reading in readings.items()}
    changed = [name for name in last.figures | now if last.figures.get(name) != now.get(name)]
    text = f"{status}: on {last.evaluated_on}, with the verdict {last.verdict.replace('_', ' ')}.{times}"
    text += "" if changed else " No figure has changed since."
    yield Finding("evaluated_before", text, Basis.RECORDED, [recorded(earlier[0])], EVALUATED)
    for name in changed:
        text = f"{title_of(name)}: {last.figures.get(name, 'not stated')} then, {now.get(name, 'not stated')} now."
        sources = [recorded(earlier[0]), *([readings[name].source] if name in readings else [])]
        yield Finding("figure_changed", text, Basis.COMPUTED, sources, EVALUATED)
