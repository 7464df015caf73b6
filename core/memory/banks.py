"""The calls that Precedent makes on Hindsight's banks. Each function is one trip."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, time
from typing import TYPE_CHECKING, Any

from core.evidence.records import Likeness
from core.evidence.redaction import redact
from core.memory.status import Endpoint
from core.memory.worker import trip

if TYPE_CHECKING:
    from core.memory.client import Client, MemoryUnit

MISSION = (
    "You are one team's record of what really happened: its cases, decisions, outcomes and standing rules. "
    "Answer only from those records, name the ones that you rely on, and say so when there are none."
)
MOST_RECALLED = 100  # passages that Hindsight finds by meaning for one query, at its lowest budget
_QUERY_BYTES = 1200  # Hindsight refuses a query of over 500 tokens
_RECALLS_AT_ONCE = 4
_ALL_TOKENS = 300_000  # room for every passage found, since Hindsight drops what does not fit and does not say so
_CHUNK = 1000  # characters; only the beginning of a longer passage would be embedded


@dataclass(frozen=True)
class Document:
    id: str
    text: str
    tags: list[str]
    happened_at: date | None = None
    entities: Mapping[str, str] = field(default_factory=dict)  # each name, with its type


@dataclass(frozen=True)
class Hits:
    """What one query found."""

    documents: dict[str, Likeness]
    cut_short: bool = False  # Hindsight gave up before it had looked at all that has these tags

    @property
    def cosines(self) -> dict[str, float]:
        return {id: hit.meaning for id, hit in self.documents.items() if hit.meaning}


@dataclass(frozen=True)
class Bank:
    endpoint: Endpoint
    id: str
    timeout: float

    def exists(self) -> bool:
        async def operation(client: "Client") -> bool:
            return await unless_missing(client.alist_documents(self.id, limit=1))

        return trip(self.endpoint, operation, self.timeout)

    def others(self, prefix: str) -> list["Bank"]:
        """The other banks of its server whose names begin so."""
        names = trip(self.endpoint, lambda client: client.alist_banks(prefix), self.timeout)
        return [replace(self, id=name) for name in names if name.startswith(prefix) and name != self.id]

    def create(self) -> None:
        async def operation(client: "Client") -> None:
            # Chunks are stored verbatim with no model call, also where the server has a model.
            await client.acreate_bank(
                self.id, reflect_mission=MISSION, retain_extraction_mode="chunks", retain_chunk_size=_CHUNK
            )

        trip(self.endpoint, operation, self.timeout)

    def delete(self) -> None:
        trip(self.endpoint, lambda client: unless_missing(client.adelete_bank(self.id)), self.timeout)

    def write(self, documents: Sequence[Document], remove: Sequence[str] = ()) -> None:
        items = [
            {
                "document_id": document.id,
                "content": redact(document.text),
                "tags": document.tags,
                "timestamp": _timestamp(document.happened_at),
                "entities": [{"text": redact(name), "type": type} for name, type in document.entities.items()],
            }
            for document in documents
        ]

        async def operation(client: "Client") -> None:
            for id in remove:
                await unless_missing(client.adelete_document(self.id, id))
            if items:
                await client.aretain_batch(self.id, items)

        trip(self.endpoint, operation, self.timeout + sum(1 + len(one.text) // _CHUNK for one in documents))

    def recall(self, queries: Sequence[str], tags: list[str]) -> list[dict[str, float]]:
        """For each query, the cosine of each document found."""
        return [hits.cosines for hits in self.search(queries, tags)]

    def search(self, queries: Sequence[str], tags: list[str]) -> list[Hits]:
        """For each query, the documents found by meaning, by keyword or through an entity. A hit is not yet a match."""

        async def passages(client: "Client", text: str, budget: str) -> list["MemoryUnit"]:
            answer = await client.arecall(
                self.id,
                text,
                types=["world", "experience"],  # observations are a model's words
                tags=tags,
                tags_match="all_strict",  # the default also returns what has no tags
                budget=budget,
                max_tokens=_ALL_TOKENS,
                min_scores={"semantic": -1.0},  # with no floor, too few passages can only mean a search cut short
            )
            return answer.results

        async def one(client: "Client", turns: asyncio.Semaphore, query: str, held: int) -> Hits:
            text = redact(query).encode()[: _QUERY_BYTES if query.isascii() else 480].decode(errors="ignore")
            if not any(character.isalnum() for character in text):
                return Hits({})
            async with turns:
                found = await passages(client, text, "low")
                # A few long documents can fill the whole answer.
                if held > MOST_RECALLED and 2 * len(set(_by_meaning(found))) < MOST_RECALLED:
                    found = await passages(client, text, "mid")
            # Half, since Hindsight's other ways of searching take some of the places.
            return Hits(_likeness(found), cut_short=2 * len(_by_meaning(found)) < min(held, MOST_RECALLED))

        async def operation(client: "Client") -> list[Hits]:
            turns, held = asyncio.Semaphore(_RECALLS_AT_ONCE), await client.acount_memories(self.id, tags)
            return await asyncio.gather(*(one(client, turns, query, held) for query in queries))

        return trip(self.endpoint, operation, self.timeout) if queries else []

    def reflect(self, question: str, tags: list[str]) -> tuple[str, list[str]]:
        """The answer of Hindsight's own model, and the documents behind it. Refused where it has no model."""

        async def operation(client: "Client") -> tuple[str, list[str]]:
            answer = await client.areflect(
                self.id,
                redact(question),
                tags=tags,
                tags_match="any_strict",
                include_facts=True,
                # Observations and mental models may outlive a retraction, and lead back to no record.
                fact_types=["world", "experience"],
                exclude_mental_models=True,
            )
            memories = (answer.based_on and answer.based_on.memories) or []
            return answer.text, [memory.document_id for memory in memories if memory.document_id]

        return trip(self.endpoint, operation, 3 * self.timeout)


def record_of(document: str) -> str:
    """A document is named after its record and its part."""
    return document.rpartition("-")[0]


def probe(endpoint: Endpoint, timeout: float) -> str:
    """One line about a server that answers and takes our key."""

    async def operation(client: "Client") -> str:
        await client.alist_banks()
        version = await client.aget_version()
        return f"Hindsight {version.api_version}{', with its own model' if version.features.observations else ''}."

    return trip(endpoint, operation, timeout)


def _by_meaning(passages: Sequence["MemoryUnit"]) -> list[str | None]:
    """The document of each passage that has a cosine."""
    return [passage.document_id for passage in passages if passage.scores and passage.scores.semantic is not None]


def _likeness(passages: Sequence["MemoryUnit"]) -> dict[str, Likeness]:
    """Each document is as near as its nearest passage."""
    documents: dict[str, Likeness] = {}
    for passage in passages:
        if passage.document_id and passage.scores:
            meaning, keyword = passage.scores.semantic or 0, passage.scores.keyword or 0
            if meaning >= 0 or keyword:
                best = documents.get(passage.document_id, Likeness())
                documents[passage.document_id] = Likeness(max(meaning, best.meaning), max(keyword, best.keyword))
    return documents


def _timestamp(day: date | None) -> str:
    return datetime.combine(day, time(12), UTC).isoformat() if day else "unset"


async def unless_missing(call: Any) -> bool:
    try:
        await call
    except Exception as error:
        if getattr(error, "status", None) == 404:
            return False
        raise
    return True
