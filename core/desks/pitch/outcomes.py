"""What a person records after an audit: a pass or an investment, and later how it ended."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from pydantic import BaseModel, ConfigDict

from core.desks.pitch.flags import FLAGS
from core.desks.pitch.records import Investment, Outcome
from core.errors import BadInput
from core.evidence.records import Record
from core.evidence.report import Report
from core.intake.amounts import Amount, decimal_mark, read_amount, read_currency, sign_fits

_ENDINGS = ("exited", "written_off")


class Happened(BaseModel):
    """Amounts are as typed, such as `250K` or `€1,2 Mio`. What is left out stays as it was."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    outcome: Outcome
    on: date | None = None  # today, unless the record has a date for this already
    amount: str | None = None
    returned: str | None = None
    currency: str | None = None
    lesson: str | None = None


def deal_of(
    report: Report, happened: Happened, company: str | None, on_record: Sequence[Record[Investment]]
) -> Record[Investment] | None:
    """The record that this news is about, or None for a new deal. `on_record` is the company's, latest first."""
    held = [record for record in on_record if record.body.outcome in ("active", None)]
    ended = [record for record in on_record if record.body.outcome in _ENDINGS]
    for record in on_record:
        if record.body.report == report.id:
            return record
    if happened.outcome not in _ENDINGS:
        return None
    if len(candidates := held or ended) > 1:
        keys = ", ".join(record.key for record in candidates)
        raise BadInput(f"{company} has several rounds on record: {keys}. Record each with: precedent outcome KEY")
    return next(iter(candidates), None)


def new_deal(report: Report, company: str | None, description: str | None) -> Investment:
    description = description or report.details["subject"]
    if not company or not description:
        lacking = "name (--company)" if not company else "description (--description)"
        raise BadInput(f"The audit found no {lacking} for this company. Give one, so that it can be found again.")
    return Investment(
        company=company,
        description=description,
        stage=report.details["stage"],
        red_flags=[FLAGS[code].title for code in report.details["flags"]],
        report=report.id,
    )


def updated(deal: Investment, happened: Happened, today: date, usual_currency: str | None = None) -> Investment:
    ending = happened.outcome in _ENDINGS
    if happened.on and happened.on > today:
        raise BadInput(f"{happened.on} is in the future. Record only what has happened.")
    if happened.outcome == "passed" and happened.amount:
        raise BadInput("A deal that was passed on has no amount.")
    if happened.outcome == "passed" and deal.amount and not deal.report:
        raise BadInput(f"The fund invested in {deal.company}. If that is wrong, retract the record.")
    amounts = {name: _amount(name, text) for name in ("amount", "returned") if (text := getattr(happened, name))}
    changes: dict[str, Any] = {name: amount.value for name, amount in amounts.items()}
    if amounts or happened.currency:
        changes["currency"] = _currency(deal, happened, amounts, usual_currency)
    same = happened.outcome == deal.outcome
    if ending:
        changes["outcome_on"] = happened.on or (deal.outcome_on if same else today)
    else:
        is_news = deal.outcome in ("passed", None) and not same and not (deal.outcome is None and deal.report is None)
        changes |= {"invested_on": happened.on or (today if is_news else deal.invested_on), "outcome_on": None}
    if not same and "returned" not in changes and (deal.outcome in _ENDINGS or happened.outcome == "passed"):
        changes["returned"] = None  # it belonged to the outcome that this one replaces
    if happened.outcome == "passed":
        changes |= {"amount": None, "currency": None}
    lesson = " ".join((happened.lesson or "").split()) or deal.lesson
    return Investment.model_validate(deal.model_dump() | changes | {"outcome": happened.outcome, "lesson": lesson})


def with_flag(deal: Investment, code: str, confirmed: bool) -> Investment:
    if code not in FLAGS:
        raise BadInput(f"There is no red flag {code}. The flags are: {', '.join(FLAGS)}.")
    dismissed = [other for other in deal.dismissed_flags if other != code]
    kept = [text for text in deal.red_flags if text != FLAGS[code].title]
    if confirmed:
        return deal.model_copy(update={"red_flags": [*kept, FLAGS[code].title], "dismissed_flags": dismissed})
    return deal.model_copy(update={"red_flags": kept, "dismissed_flags": [*dismissed, code]})


def _amount(name: str, text: str) -> Amount:
    try:
        return read_amount(text.strip(), decimal_mark([(text, name)], ","))
    except (ValueError, BadInput):
        raise BadInput(f"{name}: {text!r} is not a clear amount. Write it like 250000, 250K or $1.2M.") from None


def _currency(deal: Investment, happened: Happened, amounts: dict[str, Amount], usual: str | None) -> str | None:
    given = read_currency(happened.currency) if happened.currency else None
    if happened.currency and not given:
        raise BadInput(f"{happened.currency} is not a currency. Use a code such as USD.")
    signs = [amount.sign for amount in amounts.values() if amount.sign]
    keeps_an_amount = any(getattr(deal, name) is not None for name in {"amount", "returned"} - amounts.keys())
    fixed = deal.currency if keeps_an_amount else None
    for currency in filter(
        None, [fixed] if fixed else [given] if given else [deal.currency, usual, *map(read_currency, signs)]
    ):
        if given in (None, currency) and all(sign_fits(sign, currency) for sign in signs):
            return currency
    if given or signs:
        raise BadInput(f"A deal's amounts are all in one currency{f', and this one is in {fixed}' if fixed else ''}.")
    return None
