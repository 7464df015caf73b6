"""Where claims and their evidence are gathered. Generated text enters only through the verifier."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from core.evidence.phrases import QUOTATION, unquoted
from core.evidence.pointers import POINTER, Offer, misdirected
from core.evidence.records import Record, RecordRef
from core.evidence.redaction import redact
from core.evidence.report import Basis, Claim, Evidence, Report, Tone
from core.evidence.verifier import unfounded, unsupported

# A sentence can invent history without one figure in it, so these words need a record behind them.
_SPEAKS_OF_HISTORY = re.compile(
    r"\b(?:precedents?|on record|(?:our|your|the fund['’]s) (?:own )?(?:portfolio|history|past|previous)"
    r"|(?:we|you|the fund) (?:(?:have|has|had|previously|already|once) )*"
    r"(?:invested|lost|backed|passed|wrote off|written off|seen|saw)"
    r"|(?:past|previous|prior|earlier|comparable|similar) (?:investments?|deals?|cases?))\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Source:
    """Evidence that has no id yet."""

    basis: Basis
    quote: str
    where: str
    record: RecordRef | None = None

    @classmethod
    def of(cls, evidence: "Evidence | Source") -> "Source":
        return cls(evidence.basis, evidence.quote, evidence.where, evidence.record)


@dataclass(frozen=True, kw_only=True)
class Offered(Source):
    """A source as a model was shown it, with the facts in it that a sentence may point to."""

    facts: Mapping[str, Offer] = field(compare=False)


def facts_in(offered: Mapping[str, Source]) -> dict[str, Offer]:
    return {id: fact for one in offered.values() if isinstance(one, Offered) for id, fact in one.facts.items()}


def rests_on(text: str, cited: Sequence[str], offered: Mapping[str, Source]) -> list[str]:
    """The ids of a sentence's sources. To point to a fact is to cite its source."""
    facts, ids = facts_in(offered), [*cited, *(pointer["id"] for pointer in POINTER.finditer(text))]
    return list(dict.fromkeys(facts[id].source if id in facts else id for id in ids))


def _own_words(text: str, harmless: Sequence[str]) -> str:
    """With a plain word for each pointer, and for each match of these patterns that is not part of a quotation."""
    either = "|".join(filter(None, harmless))
    pattern = rf"(?P<harmless>(?i:`(?:{either})`|\b(?:{either})\b))|{QUOTATION.pattern}"
    return re.sub(pattern, lambda match: "that" if match["harmless"] else match[0], POINTER.sub("that", text))


def quoted(quote: str, where: str) -> Source:
    return Source(Basis.INPUT, quote, where)


def working(steps: str, where: str = "working") -> Source:
    return Source(Basis.COMPUTED, steps, where)


def recorded(record: Record[Any], quote: str | None = None) -> Source:
    where = f"{record.body.kind} {record.key} ({record.body.standing}), from {record.source}"
    return Source(Basis.RECORDED, quote or record.body.account(), where, record.ref)


@dataclass(frozen=True)
class Finding:
    """A claim whose evidence has no ids yet. Desks' rules return these."""

    code: str
    text: str
    basis: Basis
    sources: Sequence[Source]
    section: str
    tone: Tone = "note"


class Findings:
    def __init__(self, findings: Iterable[Finding] = ()) -> None:
        self.claims: list[Claim] = []
        self.withheld = 0
        self._evidence: dict[object, Evidence] = {}
        for finding in findings:
            self.add(finding)

    @classmethod
    def of(cls, report: Report) -> "Findings":
        findings = cls()
        findings.claims, findings.withheld = list(report.claims), report.withheld
        findings._evidence = {_key(item): item for item in report.evidence}
        return findings

    @property
    def evidence(self) -> list[Evidence]:
        return list(self._evidence.values())

    def add(self, finding: Finding) -> None:
        if finding.basis is Basis.GENERATED:
            raise ValueError("generated text goes through add_generated")
        self._append(finding)

    def add_generated(
        self,
        code: str,
        text: str,
        cited: Sequence[str],
        offered: Mapping[str, Source],
        section: str,
        tone: Tone = "note",
        terms: str = "",
    ) -> bool:
        """Add a model's sentence, with the facts that it points to printed, or only count it.

        `terms` is a pattern for words that are neither a name nor a figure at this desk.
        """
        ids = "|".join(map(re.escape, offered))
        text = " ".join(re.sub(rf"\s*[\[(](?:(?:{ids})[,; ]*)+[\])]", "", text).split())
        if not text:
            return False
        cited, facts = rests_on(text, cited, offered), facts_in(offered)
        sources = [offered[id] for id in cited if id in offered]
        keys = {source.record.key for source in offered.values() if source.record}
        texts = [source.quote for source in sources] + [source.record.key for source in sources if source.record]
        own = _own_words(text, [*(re.escape(source.where) for source in sources), terms])
        stands = (
            0 < len(sources) == len(cited)
            and not misdirected(text, facts)
            and not re.search("[{}]", unquoted(own))
            and not unfounded(own, texts, keys)
            and (any(source.record for source in sources) or not _SPEAKS_OF_HISTORY.search(own))
        )
        if stands:
            text = POINTER.sub(lambda pointer: facts[pointer["id"]].printed, text)
            self._append(Finding(code, redact(text), Basis.GENERATED, sources, section, tone))
        self.withheld += not stands
        return stands

    def add_draft(self, code: str, text: str, given: Source, section: str) -> bool:
        """Add an artefact, such as a caption. It claims nothing, and may state what it was given."""
        if stands := not unsupported(text, [given.quote]):
            self._append(Finding(code, redact(" ".join(text.split())), Basis.GENERATED, [given], section))
        self.withheld += not stands
        return stands

    def add_reflection(self, text: str, records: Sequence[Record[Any]], section: str, most: int = 6) -> None:
        """Hindsight's own words, sentence by sentence, against the records that it drew on. It cannot point."""
        offered = {f"s{number}": recorded(record) for number, record in enumerate(records, 1)}
        sentences = [part.strip("#*- ") for part in re.split(r"(?<=[.!?])\s+|\n+", text)]
        for sentence in [*filter(None, sentences)][:most]:
            self.add_generated("reflection", sentence, list(offered), offered, section)

    def _append(self, finding: Finding) -> None:
        ids = list(dict.fromkeys(self._id(source) for source in finding.sources))
        self.claims.append(
            Claim(
                code=finding.code,
                text=finding.text,
                basis=finding.basis,
                evidence=ids,
                section=finding.section,
                tone=finding.tone,
            )
        )

    def _id(self, source: Source) -> str:
        key = _key(source)
        if key not in self._evidence:
            id = f"e{len(self._evidence) + 1}"
            self._evidence[key] = Evidence(
                id=id, basis=source.basis, quote=source.quote, where=source.where, record=source.record
            )
        return self._evidence[key].id


def _key(source: Evidence | Source) -> object:
    """A plain tuple, which hashes many times faster than a model does."""
    ref = source.record
    return source.basis, source.quote, source.where, ref and (ref.kind, ref.key, ref.revision)
