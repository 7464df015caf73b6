"""A desk's answer: claims, each with its basis and the evidence that it rests on."""

import secrets
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, Field, PrivateAttr, model_validator

from core.evidence import clock
from core.evidence.readings import Reading
from core.evidence.records import RecordRef


class Basis(StrEnum):
    INPUT = "input"
    COMPUTED = "computed"
    RECORDED = "recorded"
    GENERATED = "generated"


BASIS_MEANINGS = {
    Basis.INPUT: "quoted from the case",
    Basis.COMPUTED: "worked out by code",
    Basis.RECORDED: "from a stored record",
    Basis.GENERATED: "written by a model; its figures come from its sources, and its reasoning was not checked",
}

Tone = Literal["flag", "caution", "ok", "note"]
TONE_WORDS: dict[Tone, str] = {"flag": "Flag", "caution": "Caution", "ok": "Holds", "note": ""}


class Evidence(BaseModel):
    id: str
    basis: Basis
    quote: str
    where: str
    record: RecordRef | None = None


class Claim(BaseModel):
    code: str
    text: str
    basis: Basis
    evidence: list[str]
    section: str
    tone: Tone = "note"


class MemoryUse(BaseModel):
    state: Literal["on", "off", "unavailable"]
    precedents: list[str] = []
    nearest: list[str] = []  # the closest records that are not precedents, best first
    note: str = ""


class ModelUse(BaseModel):
    state: Literal["off", "on", "unavailable"] = "off"
    name: str | None = None
    note: str = ""


class Work(BaseModel):
    recalls: int = 0
    records_read: int = 0
    model_calls: int = 0
    tokens: int = 0
    seconds: float = 0


def heading_of(verdict: str, heading: str | None) -> str:
    """A desk's details may give a heading in the verdict's stead."""
    return heading or verdict.replace("_", " ").capitalize()


@dataclass(frozen=True)
class Origin:
    """Where a report's records are, so that an export can look them up again. It is no part of the report's value."""

    home: Path | None = field(default=None, compare=False)
    workspace: str = field(default="", compare=False)


class Report(BaseModel):
    id: str = Field(default_factory=lambda: f"r-{secrets.token_hex(5)}")
    desk: str
    title: str
    created_at: datetime = Field(default_factory=lambda: clock.now().replace(microsecond=0))
    author: str = ""
    saved: bool = False
    verdict: str
    summary: str
    memory: MemoryUse
    model: ModelUse = Field(default_factory=ModelUse)
    sections: list[str]
    claims: list[Claim]
    evidence: list[Evidence]
    readings: list[Reading] = []
    beliefs: list[str] = []  # the ids of those that this answer relied on
    withdrawn: list[RecordRef] = []  # cited, and retracted or erased since. The ledger fills it in on loading
    withheld: int = 0
    work: Work = Field(default_factory=Work)
    details: dict[str, Any] = {}
    _origin: Origin = PrivateAttr(default_factory=Origin)

    @model_validator(mode="after")
    def _claims_rest_on_evidence(self) -> Self:
        known = {item.id: item for item in self.evidence}
        for claim in self.claims:
            if not claim.evidence or not known.keys() >= set(claim.evidence):
                raise ValueError(f"the claim {claim.code} cites no evidence of this report")
            if claim.basis is Basis.RECORDED and not any(known[id].record for id in claim.evidence):
                raise ValueError(f"the recorded claim {claim.code} cites no record")
            if claim.section not in self.sections:
                raise ValueError(f"the claim {claim.code} is in no section of this report")
        return self

    @property
    def origin(self) -> Origin:
        return self._origin

    def of(self, origin: Origin) -> Self:
        self._origin = origin
        return self

    @property
    def verdict_words(self) -> str:
        return heading_of(self.verdict, self.details.get("heading"))

    def cited_by(self, claim: Claim) -> list[Evidence]:
        known = {item.id: item for item in self.evidence}
        return [known[id] for id in claim.evidence]

    def by_section(self) -> dict[str, list[Claim]]:
        grouped = {name: [c for c in self.claims if c.section == name] for name in self.sections}
        return {name: claims for name, claims in grouped.items() if claims}
