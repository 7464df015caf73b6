"""The parts that every desk has. core.workflows.answering calls them in the one order there is."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any, ClassVar, Generic, TypeVar

from pydantic import BaseModel, ConfigDict

from core.desks.replay import Replay
from core.evidence.beliefs import Belief
from core.evidence.findings import Findings
from core.evidence.records import Body, Draft
from core.evidence.report import Report
from core.intake.amounts import read_amount
from core.intake.importers import Importer
from core.ledger.books import Books
from core.llm.model import Answer, Question
from core.memory.history import History


class Case(BaseModel):
    model_config = ConfigDict(frozen=True)

    desk: ClassVar[str]


class Thresholds(BaseModel):
    """The Settings page builds its form from each field's type, title and description."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


def typed_amount(value: Any) -> Any:
    """For a threshold that is money: `750K` and `10,000` will do, and blank is none."""
    if isinstance(value, str):
        return read_amount(value.strip(), "point").value if value.strip() else None
    return value


C = TypeVar("C", bound=Case)
T = TypeVar("T", bound=Thresholds)
R = TypeVar("R")


@dataclass(frozen=True)
class Desk(Generic[C, T, R]):
    case: type[C]
    thresholds: type[T]
    kinds: Sequence[type[Body]]
    importers: Mapping[str, Importer]
    export_heading: str
    # Rule 1: the first read is not given the history.
    first_read: Callable[[C, T, Books], R]
    conclude: Callable[[R, History | None], Report]
    # Rule 2: the model's answer can add findings and details to a finished report, and nothing else.
    question: Callable[[C, Report], Question[Any] | None]
    take_answer: Callable[[Answer[Any], Report, Findings], Mapping[str, Any]]
    # What the ledger keeps of having answered.
    assessments: Callable[[C, Report], Sequence[Draft]] = lambda _case, _report: ()
    # From the code that `conclude` decides with. Those that a manager set aside are listed too.
    beliefs: Callable[[History, T, Books], Sequence[Belief]] = lambda _history, _limits, _books: ()
    replay: Replay | None = None
    # Where a pinned belief becomes more than a rule in words: it is given a limit, an expiry and the manager's note.
    as_policy: Callable[[Belief, Decimal | None, date | None, str], Draft] | None = None
