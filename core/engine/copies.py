"""What a desk tells an erase: where it copies words to, and what it must keep."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from core.engine.callers import Caller
from core.evidence.records import Body
from core.ledger.erasing import RecordText, Ref

Json = dict[str, Any]


@dataclass(frozen=True)
class Copy:
    """Fields of a record that the product may have filled with the erased one's words."""

    ref: Ref
    fields: Sequence[str]
    # A twin tells of the same case, and loses what it shares with the erased record. Any other copy loses only
    # what no independent record holds: whole sentences and fields, and if the product worded it, names too.
    twin: bool = False
    worded_by_us: bool = False


@dataclass(frozen=True)
class KeptFile:
    """In the home folder."""

    path: Path
    name: str
    stays: str = ""  # why; if blank, it is deleted
    # Its texts that hold any of these words, or all of them. Without it, a file that stays is always listed.
    texts: Callable[[Collection[str] | None], Iterable[str]] | None = None


@dataclass(frozen=True)
class Related:
    """What no saved report links to the erased record."""

    parts: Sequence[Ref] = ()  # are erased with it
    copies: Sequence[Copy] = ()
    files: Sequence[KeptFile] = ()
    is_its_case: Callable[[Json], bool] | None = None  # of a saved case that was made from it
    went_by_it: Callable[[Json], bool] | None = None  # of one whose answer used it without citing it


@dataclass(frozen=True)
class Erasing:
    # By kind, for a record that names a saved report: the fields that are filled from that report's case,
    from_the_case: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # and those that may be filled from the records that it cites.
    from_precedents: Mapping[str, Sequence[str]] = field(default_factory=dict)
    carried: Sequence[str] = ()  # the fields of a case that are filled from an earlier answer
    related: Callable[[Caller, RecordText, Mapping[Ref, RecordText]], Related] = lambda *_: Related()
    # A copy that has lost words, without what is left over and with its derived fields worked out again.
    tidy: Callable[[Body], Body] = lambda body: body
    must_stay: Mapping[str, str] = field(default_factory=dict)  # by kind, why
    # By kind, the fields that hold a person's note. They are all that an erase takes from an audit trail.
    notes: Mapping[str, Sequence[str]] = field(default_factory=dict)


def of_kind(held: Mapping[Ref, RecordText], kind: type[Body], **values: str) -> list[RecordText]:
    """Those of which some revision has these values."""
    ours = (text for text in held.values() if text.kind == kind.kind)
    return [text for text in ours if any(values.items() <= body.items() for body in text.bodies)]
