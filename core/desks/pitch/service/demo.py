"""This desk's part of the tour."""

from decimal import Decimal

from core.desks.pitch.case import Pitch
from core.desks.pitch.details import PitchDetails
from core.desks.pitch.service.audits import read
from core.engine.callers import Caller
from core.engine.contract import Headline
from core.engine.demo import SEEDS, examples
from core.evidence.figures import show_money
from core.evidence.report import Report
from core.evidence.wording import counted
from core.intake.files import Upload


def prepared_case(caller: Caller) -> Pitch:
    caller.require("analyst", "pitch")
    return read(Upload.of(examples("pitch")[0]))


def case_to_check(caller: Caller) -> Pitch:
    """A deck that gives its burn in the middle of a long sentence."""
    caller.require("analyst", "pitch")
    return read(Upload.of(SEEDS / "pitch" / "to-check.md"))


def headline(report: Report) -> Headline:
    details = PitchDetails.of(report)
    if not details.comparables:
        return Headline("No comparison", "Only the deck's own arithmetic")
    lines = [", ".join(deal.company for deal in details.comparables)]
    for total in details.totals:
        cost, back = (show_money(Decimal(amount), total.currency) for amount in (total.invested, total.returned))
        lines.append(f"Those that ended cost {cost} and returned {back}")
    return Headline(f"{counted(len(details.comparables), 'deal')} like it", "\n".join(lines))
