"""All that the engine may ask of a desk. core.engine.answers calls the steps in the one order there is."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from importlib import import_module
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar

from core.engine.callers import Caller
from core.engine.cases import Case, Details, Thresholds
from core.engine.copies import Erasing
from core.engine.registry import listing
from core.engine.sources import Excerpt, Place
from core.engine.trials import Replay
from core.evidence.beliefs import Belief
from core.evidence.counts import Countable
from core.evidence.export import in_full
from core.evidence.findings import Findings
from core.evidence.printouts import Part
from core.evidence.readings import Reading, Reply, WaitingReading
from core.evidence.records import Body, Draft, Record
from core.evidence.report import Report
from core.evidence.work import Waiting
from core.intake.importers import Importer
from core.intake.options import ReadOptions
from core.ledger.books import Books
from core.ledger.changes import Changes, Tally
from core.llm.model import Answer, Model, Question, Spent
from core.llm.reader import Reader
from core.memory.history import History

C = TypeVar("C", bound=Case)
T = TypeVar("T", bound=Thresholds)
R = TypeVar("R")
Given = TypeVar("Given")
Rest = ParamSpec("Rest")


@dataclass(frozen=True)
class ImportChoice:
    """Something that a file may leave unsaid, which the Import page then offers to set."""

    option: str  # a field of ReadOptions
    label: str
    choices: Mapping[str, str]  # each value, and how it is shown
    placeholder: str | None = None


@dataclass(frozen=True)
class Receiver:
    """What other programs post to /hooks/DESK/WORKSPACE."""

    admit: Callable[[Caller, str], object]  # is given the token; raises WebhookOff or WrongToken
    receive: Callable[[Caller, bytes], Tally]
    most_bytes: int


@dataclass(frozen=True)
class Headline:
    """An answer in a few words, for the tour to show in large type."""

    words: str
    detail: str = ""


@dataclass(frozen=True)
class Scene:
    """A part of the tour's story: something that was done, or a case to answer with memory and without."""

    heading: str
    log: Sequence[str] = ()
    diff: str = ""
    change: Mapping[str, Headline] = field(default_factory=dict)  # of what was done: before, and after
    case: Case | None = None
    headline: Callable[[Report], Headline] | None = None  # of its case's answers, in place of the desk's usual one


@dataclass(frozen=True)
class Checking(Generic[C]):
    """For a desk whose case is a ReadCase."""

    fields: Mapping[str, str]  # what a person may say that a reading is, or add: each field, with its label
    corrected: Callable[[Reading, str], Reading]  # with the value that a person typed; raises BadInput
    by_model: Callable[[C, Reader], C] = lambda case, _reader: case  # the case, with what the model read in it


@dataclass(frozen=True)
class Unchecked:
    """For a desk whose own records hold readings, such as a stored draft or an imported document."""

    waiting: Callable[[Caller], Sequence[WaitingReading]]
    take: Callable[[Caller, Sequence[Reply]], object]  # stores what a person said, all or nothing; raises BadInput
    tab: str = ""  # of the desk's page, on which they are checked


@dataclass(frozen=True)
class Desk(Generic[C, T, R]):
    case: type[C]
    thresholds: type[T]
    details: type[Details]
    kinds: Sequence[type[Body]]
    importers: Mapping[str, Importer]
    export_heading: str

    # Rule 1: the first read is not given the history. Both steps take a batch, since a case may bear on the next.
    first_read: Callable[[Sequence[C], T, Books], R]
    conclude: Callable[[R, History | None], Sequence[Report]]
    prepared_case: Callable[[Caller], C]  # for the tour
    checking: Checking[C] | None = None
    unchecked: Unchecked | None = None
    # What an export holds under its heading. It is given any saved report, also one of an earlier release.
    export_parts: Callable[[Report], Sequence[Part]] = in_full
    # What surrounds a quotation of the case. Several places share a page or a `where`; it may mark only the first.
    source: Callable[[C, Sequence[Place]], Excerpt | None] = lambda _case, _places: None

    # The case, as the model takes it to be meant. The last argument gives the summary that a case would get.
    directed: Callable[[C, Model, Spent, Callable[[C], str]], C] = lambda case, _model, _spent, _summary_of: case
    # Rule 2: the model's answer can add findings and details to a finished report, and nothing else.
    question: Callable[[C, Report], Question[Any] | None] = lambda _case, _report: None
    take_answer: Callable[[Answer[Any], Report, Findings], Details | None] = lambda _answer, _report, _findings: None
    # Before an answer that will be saved: completes records of an earlier release that the answer rests on.
    before_answer: Callable[[Caller], None] = lambda _caller: None
    # What the ledger keeps of having answered.
    assessments: Callable[[C, Report], Sequence[Draft]] = lambda _case, _report: ()
    # At a desk that keeps a queue: concludes the batch, and stores it and its reports, in the transaction of the first
    # read. What it returns, a report for each case, is gone through after the commit.
    enqueue: Callable[[Caller, Changes, R, History | None], Iterable[Report]] | None = None

    # From the code that `conclude` decides with. Those that a manager set aside are listed too.
    beliefs: Callable[[History, T, Books], Sequence[Belief]] = lambda _history, _limits, _books: ()
    # Where a pinned belief becomes more than a rule in words: it is given a limit, an expiry and the manager's note.
    as_policy: Callable[[Belief, Decimal | None, date | None, str], Draft] | None = None
    # Before a review of the belief with this id: the open work under the history as it is, and as it would be.
    would_change: Callable[[Caller, str, History, History], list[str]] | None = None
    replay: Replay | None = None
    countables: Sequence[Countable] = ()  # what Ask memory can count and total

    import_choices: Mapping[str, Callable[[], Sequence[ImportChoice]]] = field(default_factory=dict)  # by kind
    # By kind: gives a file's drafts the keys of the stored records that they stand for.
    known_again: Mapping[str, Callable[[list[Draft], list[Record[Any]]], list[Draft]]] = field(default_factory=dict)
    # The same, where it may have to ask: it is given the records as they were imported, and the user's answers.
    told_apart: Mapping[str, Callable[[list[Draft], list[Record[Any]], ReadOptions], list[Draft]]] = field(
        default_factory=dict
    )
    # After an import that changed something: is given its kind and its keys, and returns notes.
    after_import: Callable[[Caller, str, Sequence[str]], list[str]] = lambda _caller, _kind, _keys: []

    waiting: Callable[[Caller], list[Waiting]] = lambda _caller: []  # for Home: what waits for a person
    # After the seeds are imported: leaves work waiting. It does not wait for memory, and changes nothing when repeated.
    finish_demo: Callable[[Caller], None] = lambda _caller: None
    keeps_its_dates: Callable[[], set[str]] = set  # a line of the seeds that holds one of these words is not moved
    headline: Callable[[Report], Headline] = lambda report: Headline(report.verdict_words)
    case_to_check: Callable[[Caller], C] | None = None  # for the tour: one with a reading that waits for a person
    story: Callable[[Caller], Sequence[Scene]] | None = None
    webhook: Receiver | None = None
    erasing: Erasing = field(default_factory=Erasing)  # where it copies words to, which an erase follows


def one_by_one(
    step: Callable[Concatenate[Given, Rest], R],
) -> Callable[Concatenate[Sequence[Given], Rest], Sequence[R]]:
    """A step for a batch, at a desk whose cases have no bearing on one another."""

    def for_batch(batch: Sequence[Given], /, *args: Rest.args, **kwargs: Rest.kwargs) -> Sequence[R]:
        return [step(one, *args, **kwargs) for one in batch]

    return for_batch


def load_desk(name: str) -> Desk[Any, Any, Any]:
    """Imports the desk, and its libraries with it."""
    desk: Desk[Any, Any, Any] = import_module(f"core.desks.{listing(name).name}.desk").DESK
    return desk
