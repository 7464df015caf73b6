"""What a desk tells the replay engine: its past cases, and how an answer to one is scored."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, Literal

from core.engine.cases import Case
from core.evidence.records import Record, RecordRef
from core.evidence.report import Report
from core.ledger.books import Books
from core.memory.history import History


@dataclass(frozen=True)
class Measure:
    name: str
    title: str
    better: Literal["higher", "lower"]
    share: bool = True  # a case scores 0 or 1, and the mean is shown in per cent
    # It asks whether a precedent that is on record was found. Every case that has one counts, also where memory had
    # nothing: to leave those to the control group would hide each miss.
    retrieval: bool = False


@dataclass(frozen=True)
class Trial:
    """One past case, as it looked before anyone knew its answer."""

    key: str
    title: str
    day: date
    case: Case
    answers: Sequence[Record[Any]]  # the records that tell how it ended, which are held back until it is scored
    score: Callable[[Report], Mapping[str, float]]  # by measure; one that does not apply to this case is left out
    # Where the records hold too little to make the whole case again: the desk's own way to judge what there is.
    judge: Callable[[Any, History | None], Report] | None = None  # is given the thresholds


@dataclass(frozen=True)
class Replay:
    measures: Sequence[Measure]
    # It is given the whole history, and so must put nothing in a case that was not known on its day.
    # Cases of one day are answered in the order given.
    trials: Callable[[History, Books], Iterable[Trial]]
    method: str  # two or three sentences on what a case is, and on what the scores cannot show
    hindsight_job: str = ""  # what the desk asks Hindsight for, and how much of that the measures see


def drawn_on(report: Report) -> set[RecordRef]:
    """The records that an answer applies. A rule that is only shown, or a case shown as not the same, is not one."""
    used = (claim for claim in report.claims if claim.code not in ("standing_rule", "not_the_same"))
    return {item.record for claim in used for item in report.cited_by(claim) if item.record}
