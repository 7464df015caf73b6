"""This desk's part of the tour."""

from core.desks.pitch.case import Pitch
from core.desks.pitch.details import PitchDetails
from core.desks.pitch.service.audits import read
from core.engine.callers import Caller
from core.engine.contract import Headline
from core.engine.demo import SEEDS, examples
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
    if not (deals := PitchDetails.of(report).comparables):
        return Headline("No deal to compare", "Only the deck's own arithmetic")
    ends = (f"{deal.company}: {(deal.outcome or 'no outcome yet').replace('_', ' ')}" for deal in deals)
    return Headline(f"{counted(len(deals), 'deal')} like it", "\n".join(ends))
