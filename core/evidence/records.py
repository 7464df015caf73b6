"""A record is one thing that happened, that a person said, or that the product assessed."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from decimal import Decimal
from enum import StrEnum
from functools import lru_cache
from typing import Annotated, Any, ClassVar, Generic, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, PlainSerializer

from core.evidence.figures import plain

_HUGE = Decimal("1e60")  # beyond any product of amounts, and well within what Decimal can work with
Number = Annotated[Decimal, Field(allow_inf_nan=False, gt=-_HUGE, lt=_HUGE), PlainSerializer(plain, when_used="json")]
Money = Annotated[Number, Field(ge=0)]

_LEGAL_FORM = re.compile(r"(?:-(?:inc|ltd|llc|llp|gmbh|corp|co|pvt|plc|bv|ag|sas|pty|limited|private))+$")


class Standing(StrEnum):
    OUTCOME = "outcome"
    STATEMENT = "statement"
    ASSESSMENT = "assessment"
    BOOK = "book"  # reference data that belongs to the case, not to experience: memory off sees it too

    @property
    def may_be_precedent(self) -> bool:
        """Rule 4: only what happened, or what a person said, is evidence."""
        return self in (Standing.OUTCOME, Standing.STATEMENT)


class Body(BaseModel):
    """The typed content of one kind of record."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    kind: ClassVar[str]
    standing: ClassVar[Standing]
    retractable: ClassVar[bool] = True
    verbatim: ClassVar[tuple[str, ...]] = ()  # the fields in which the ledger masks no secrets
    worked_out: ClassVar[tuple[str, ...]] = ()  # the fields that Precedent keeps up itself, which no form shows

    def natural_key(self) -> str:
        """The record's key where the user gives none."""
        raise NotImplementedError

    def account(self) -> str:
        """The whole record in plain sentences: what is quoted, searched and reflected on."""
        raise NotImplementedError

    def subject(self) -> str | None:
        """What the record is about, alone, for matching against the subject of a case."""
        return None

    def passages(self) -> str:
        """Its full text, for a kind that is searched passage by passage."""
        return ""

    def entities(self) -> dict[str, str]:
        """The names that link those passages to other records', each with its type."""
        return {}

    def labels(self) -> set[str]:
        """What the ledger can find this record by, exactly."""
        return set()

    def imported_over(self, stored: Self) -> Self:
        """What an import may make of a stored record. A kind can hold a change back for a person."""
        return self

    def corrected_over(self, stored: Self) -> Self:
        """What a correction may make of it: as a rule, no more than an import may."""
        return self.imported_over(stored)

    def without(self, undone: Self, standing: Sequence[Self]) -> Self:
        """What is left of it when an import is undone that said `undone`, while others that said `standing` hold."""
        return self

    def echoes(self, key: str, source: str) -> list["Draft"]:
        """Records of a shared kind that tell other desks of this one. They are saved, retracted and erased with it."""
        return []

    def happened_at(self) -> date | None:
        return None

    def outcome_at(self) -> date | None:
        """When the outcome became known, where that was later than the event."""
        return None

    def before_outcome(self) -> Self:
        """This record as it stood until its outcome was known."""
        return self


B = TypeVar("B", bound=Body)


class RecordRef(BaseModel):
    model_config = ConfigDict(frozen=True)

    kind: str
    key: str
    revision: int


@dataclass(frozen=True)
class Likeness:
    """How a search found a record's passages. With neither score, it was through an entity that they share."""

    meaning: float = 0.0  # the best passage's cosine
    keyword: float = 0.0  # and the best score for its words, which compares only within one search


@dataclass(frozen=True)
class Draft:
    """A record that is not stored yet."""

    key: str
    body: Body
    source: str
    was: str | None = None  # the key of the record that it carries on; its own, if it is known to carry on no other


@dataclass(frozen=True, slots=True)
class Record(Generic[B]):
    key: str
    body: B
    revision: int
    recorded_at: datetime
    author: str
    source: str
    retracted: bool = False

    @property
    def ref(self) -> RecordRef:
        return RecordRef(kind=self.body.kind, key=self.key, revision=self.revision)

    def known_on(self, day: date) -> "Record[B] | None":
        """What was known of this record on that day. What has no date was not known."""
        happened, outcome = self.body.happened_at(), self.body.outcome_at()
        if happened is None or happened > day:
            return None
        return self if outcome and outcome <= day else replace(self, body=self.body.before_outcome())

    def to_json(self) -> dict[str, Any]:
        happened = self.body.happened_at()
        return {
            "kind": self.body.kind,
            "key": self.key,
            "standing": self.body.standing.value,
            "happened_at": happened.isoformat() if happened else None,
            "body": self.body.model_dump(mode="json"),
            "revision": self.revision,
            "recorded_at": self.recorded_at.isoformat(),
            "author": self.author,
            "source": self.source,
            "retracted": self.retracted,
        }


@lru_cache(maxsize=65536)
def slug(text: str) -> str:
    """Lower case with dashes, in any script."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    kept = "".join(c if unicodedata.category(c)[0] in "LNM" else " " for c in folded)
    return re.sub(" +", "-", kept.strip()) or folded.strip()


def bare_name(company: str) -> str:
    """A company's name without its case, its spacing and its legal form."""
    return _LEGAL_FORM.sub("", slug(company)).replace("-", "")
