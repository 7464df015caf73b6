"""What a person records after an audit: a pass or an investment, and later how it ended."""

from collections.abc import Mapping
from datetime import date
from decimal import Decimal
from typing import Any

from pydantic import BaseModel, ConfigDict

from core.desks.pitch.details import PitchDetails
from core.desks.pitch.reading.profile import Profile
from core.desks.pitch.records import ENDINGS, Company, Investment, Outcome
from core.desks.pitch.records.flags import FLAGS, flags_in
from core.errors import BadInput
from core.evidence.clock import happened_on
from core.evidence.figures import show_money
from core.evidence.readings import facts
from core.evidence.records import Record
from core.evidence.report import Report
from core.intake.amounts import Amount, read_currency, read_typed, sign_fits
from core.intake.validation import validated

_LEAST_TERMS = 5  # fewer are a slogan, by which no later pitch would find the deal


class Happened(BaseModel):
    """Amounts are as typed, such as `250K` or `€1,2 Mio`. What is left out stays as it was."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    outcome: Outcome
    on: date | None = None  # today, unless the record has a date for this already
    amount: str | None = None
    returned: str | None = None
    currency: str | None = None
    lesson: str | None = None


def deal_of(happened: Happened, company: Company | None) -> Record[Investment] | None:
    """The record that news from a deck not yet on record is about, or None for a new deal."""
    if not company:
        return None
    day = happened_on(happened.on)
    if happened.outcome == "passed":
        return next((r for r in company.records if r.body.outcome == "passed" and r.body.happened_at() == day), None)
    if not company.cheques:
        return None
    latest = company.cheques[-1]
    if happened.outcome in ENDINGS:
        return latest
    # A follow-on takes a day or an amount of its own. With neither, this only says again that the fund invested.
    amount = happened.amount and read_typed("amount", happened.amount).value
    repeats = not happened.on and company.state not in ENDINGS and (not amount or latest.body.amount in (None, amount))
    return next((r for r in company.cheques if r.body.invested_on == day), latest if repeats else None)


def known(report: Report, field: str) -> str | None:
    """The company's name or description, unless it is only a guess."""
    return next((fact.value for fact in facts(report.readings) if fact.field == field), None)


def new_deal(report: Report, company: str | None, description: str | None, deck: str, read: Profile) -> Investment:
    """What happened is never refused for a guess. A guessed description finds the nearest, and makes no precedent."""
    named = (one.value for one in report.readings if one.field == "company")
    company = company or next(named, None) or PitchDetails.of(report).company
    guess = read.description if not description and len(read.terms.split()) >= _LEAST_TERMS else None
    if not company or not (described := description or guess):
        lacking, flag = ("name", "--company") if not company else ("description", "--description")
        cause = f"The audit did not find this company's {lacking}. Give it, so that it can be found again."
        raise BadInput(cause, f"Use {flag}.")
    deal = Investment(company=company, description=described, guessed_description=guess, deck=deck)
    return as_audited(deal, report, None, None)


def as_audited(deal: Investment, report: Report, company: str | None, description: str | None) -> Investment:
    """The deal with what its latest audit found. What a person said of its lesson's flags stays."""
    details = PitchDetails.of(report)
    codes = [*details.flags, *sorted(deal.flags & flags_in(deal.lesson or ""))]
    found = {
        "company": company or deal.company,
        "description": description or deal.description,
        "guessed_description": None if description else deal.guessed_description,
        "stage": details.stage or deal.stage,
        "red_flags": [FLAGS[code].title for code in dict.fromkeys(codes) if code not in deal.dismissed_flags],
        "report": report.id,
    }
    return deal.model_copy(update=found)


def of_company(company: Company, happened: Happened, usual_currency: str | None) -> list[tuple[str, Investment]]:
    """Each record that a company's outcome changes, with its key. The last gets the amounts and the lesson."""
    held = [record for record in company.cheques if record.body.state not in ENDINGS]
    *earlier, last = held or company.cheques or company.records[-1:]
    if len(company.cheques) > 1 and (happened.amount or happened.outcome == "passed"):
        raise BadInput(f"{company.name} has several cheques. Correct or retract each by itself.")
    back = [record for record in company.records if record.body.returned]
    if held and back and happened.outcome == "exited" and not happened.returned:
        raise BadInput(f"{company.name} has returned some money already. Give all that came back, with that.")
    if happened.returned and (others := [record.body for record in back if record.key != last.key]):
        happened = happened.model_copy(update={"returned": _remainder(company, others, happened.returned)})
    if len(company.cheques) > 1 and happened.outcome not in ENDINGS:  # no one day is that of every cheque
        happened = happened.model_copy(update={"on": None})
    alike = Happened(outcome=happened.outcome, on=happened.on)
    revised = [(record.key, updated(record.body, alike)) for record in earlier]
    return [*revised, (last.key, updated(last.body, happened, usual_currency))]


def _remainder(company: Company, others: list[Investment], returned: str) -> str:
    """Of all that came back, what the company's other records do not hold yet."""
    if not company.position:
        raise BadInput(f"{company.name}'s money is in several currencies. Record what came back of each cheque.")
    told, earlier = read_typed("returned", returned), sum((deal.returned or Decimal(0) for deal in others), Decimal(0))
    if told.value < earlier:
        back = show_money(earlier, company.position.currency)
        raise BadInput(f"{company.name} has returned {back} already. Give all that came back, with that.")
    return f"{told.sign or ''} {told.value - earlier:.2f}"


def updated(deal: Investment, happened: Happened, usual_currency: str | None = None) -> Investment:
    passed = happened.outcome == "passed"
    if passed and happened.amount:
        raise BadInput("A deal that was passed on has no amount.")
    if passed and deal.amount and not deal.report:
        raise BadInput(f"The fund invested in {deal.company}. If that is wrong, retract the record.")
    told = {"outcome": happened.outcome, "lesson": " ".join((happened.lesson or "").split()) or deal.lesson}
    changes = told | _dates(deal, happened) | _amounts(deal, happened, usual_currency)
    return validated(Investment, deal.model_dump() | changes)


def with_flag(deal: Investment, code: str, confirmed: bool) -> Investment:
    if code not in FLAGS:
        raise BadInput(f"There is no red flag {code}. The flags are: {', '.join(FLAGS)}.")
    dismissed = [other for other in deal.dismissed_flags if other != code]
    if confirmed:
        kept = [text for text in deal.red_flags if text != FLAGS[code].title]
        return deal.model_copy(update={"red_flags": [*kept, FLAGS[code].title], "dismissed_flags": dismissed})
    kept = [text for text in deal.red_flags if flags_in(text) != {code}]
    deal = deal.model_copy(update={"red_flags": kept, "dismissed_flags": [*dismissed, code]})
    if code in deal.flags:
        raise BadInput(
            f"{deal.company}'s own record shows this flag, in its founders, revenue_model or red_flags. Correct that."
        )
    return deal


def _dates(deal: Investment, happened: Happened) -> dict[str, Any]:
    """With no day given it is today, unless this only says again what the record says already."""
    day = happened_on(happened.on)
    is_new = happened.outcome != deal.outcome
    if happened.outcome in ENDINGS:
        return {"outcome_on": day if happened.on or is_new else deal.outcome_on}
    # An imported deal with no outcome was made long ago. One from an audit, or one that was passed on, is made now.
    decided_now = is_new and (deal.outcome == "passed" or (deal.outcome is None and deal.report is not None))
    return {"invested_on": day if happened.on or decided_now else deal.invested_on, "outcome_on": None}


def money(deal: Investment, typed: Mapping[str, str | None], currency: str | None, usual: str | None) -> dict[str, Any]:
    """The fields that these typed amounts change, with the currency that they are in."""
    amounts = {name: read_typed(name.replace("_", " "), text) for name, text in typed.items() if text}
    changes: dict[str, Any] = {name: amount.value for name, amount in amounts.items()}
    if amounts or currency:
        changes["currency"] = _currency(deal, currency, amounts, usual)
    return changes


def _amounts(deal: Investment, happened: Happened, usual_currency: str | None) -> dict[str, Any]:
    changes = money(deal, {"amount": happened.amount, "returned": happened.returned}, happened.currency, usual_currency)
    passed = happened.outcome == "passed"
    if happened.outcome != deal.outcome and (deal.outcome in ENDINGS or passed):
        changes.setdefault("returned", None)  # it belonged to the outcome that this one replaces
    return changes | {"amount": None, "fair_value": None, "currency": None} if passed else changes


def _currency(deal: Investment, typed: str | None, amounts: dict[str, Amount], usual: str | None) -> str | None:
    """That of an amount which stays, else the one given, else the first that the amounts' signs fit."""
    given = read_currency(typed) if typed else None
    if typed and not given:
        raise BadInput(f"{typed} is not a currency. Use a code such as USD.")
    signs = [amount.sign for amount in amounts.values() if amount.sign]
    kept = {"amount", "returned", "fair_value"} - amounts.keys()
    keeps_an_amount = any(getattr(deal, name) is not None for name in kept)
    fixed = deal.currency if keeps_an_amount else None
    candidates = [fixed or given] if fixed or given else [deal.currency, usual, *map(read_currency, signs)]
    for currency in filter(None, candidates):
        if given in (None, currency) and all(sign_fits(sign, currency) for sign in signs):
            return currency
    if given or signs:
        raise BadInput(f"A deal's amounts are all in one currency{f', and this one is in {fixed}' if fixed else ''}.")
    return None
