"""A belief is a pattern that a desk derives from its records and acts on. It is never stored; its reviews are."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, ClassVar, Literal

from core.evidence.clock import today
from core.evidence.digests import digest
from core.evidence.findings import Finding, recorded
from core.evidence.records import Body, Record, Standing
from core.evidence.report import Basis

Status = Literal["emerging", "established", "contested", "stale", "superseded", "retired"]
Action = Literal["confirmed", "corrected", "retired", "restored", "pinned"]

_APART = "\x1f"  # stands in no topic


def belief_id(desk: str, *topic: str) -> str:
    """From what the belief is about, never from its counts, so that a review outlives new evidence."""
    return f"{desk}-{digest(_APART.join(topic), 10)}"


def record_mark(key: str) -> str:
    """A key may hold words that are later erased, and a review outlives that."""
    return digest(key, 10)


@dataclass(frozen=True)
class Belief:
    id: str
    text: str  # with its counts: "Restarting pgbouncer never helped: 0 of 2."
    status: Status
    support: Sequence[Record[Any]]
    against: Sequence[Record[Any]] = ()
    rule: str = ""  # its wording as a standing rule, with no counts, for a manager who pins it
    effect: str = ""  # what the desk does because of it
    acts_alone: bool = False  # whether it lets the product act with no person
    followed: bool = True  # whether the desk's answers rely on it today, unless a manager has set it aside

    @property
    def desk(self) -> str:
        return self.id.rpartition("-")[0]


def usual_status(
    support: Sequence[Record[Any]], against: Sequence[Record[Any]], enough: int = 3, stale_days: int = 365
) -> Status:
    """For a desk with no test of its own: contested from one record in four against."""
    days = [day for record in support if (day := record.body.outcome_at() or record.body.happened_at())]
    if against and 3 * len(against) >= len(support):
        return "contested"
    if days and (today() - max(days)).days > stale_days:
        return "stale"
    return "established" if len(support) >= enough else "emerging"


class Review(Body):
    """A manager's latest word on one belief, whose id is its key. Its revisions are the audit trail."""

    kind: ClassVar[str] = "reviews"
    standing: ClassVar[Standing] = Standing.STATEMENT
    retractable: ClassVar[bool] = False

    belief: str
    desk: str
    text: str  # the belief as the manager saw it
    status: Status
    action: Action
    why: str = ""
    on: date
    rule: tuple[str, str] | None = None  # the kind and key of the rule that pins or corrects it
    rested_on: tuple[str, ...] = ()  # the `record_mark` of its latest evidence, by which a desk can find it again

    @property
    def sets_aside(self) -> bool:
        return self.action in ("retired", "corrected")

    def natural_key(self) -> str:
        return self.belief

    def account(self) -> str:
        return f"On {self.on} a manager {self.action} the belief “{self.text}” {self.why}".strip()

    def labels(self) -> set[str]:
        return {"set_aside"} if self.sets_aside else set()

    def happened_at(self) -> date:
        return self.on


def set_aside(review: Record[Review], text: str, section: str) -> Finding:
    """Tells the reader that a belief would have applied here, but for a manager's review."""
    return Finding("belief_set_aside", text, Basis.RECORDED, [recorded(review)], section)
