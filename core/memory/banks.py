"""The calls that Precedent makes on Hindsight's banks. Each function is one trip."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time
from typing import TYPE_CHECKING, Any

from core.evidence.records import Likeness
from core.evidence.redaction import redact
from core.memory.status import Endpoint
from core.memory.worker import trip

if TYPE_CHECKING:
    from core.memory.client import Client

MISSION = (
    "You are one team's record of what really happened: its cases, decisions, outcomes and standing rules. "
    "Answer only from those records, name the ones that you rely on, and say so when there are none."
)
MOST_RECALLED = 100  # documents that Hindsight returns for one query
_QUERY_BYTES = 1200  # Hindsight refuses a query of over 500 tokens
_RECALLS_AT_ONCE = 4
_CHUNK = 1000  # characters; only the beginning of a longer passage would be embedded


@dataclass(frozen=True)
class Document:
    id: str
    text: str
    tags: list[str]
    happened_at: date | None = None
    entities: Mapping[str, str] = field(default_factory=dict)  # each name, with its type


@dataclass(frozen=True)
class Bank:
    endpoint: Endpoint
    id: str
    timeout: float

    def exists(self) -> bool:
        async def operation(client: "Client") -> bool:
            return await unless_missing(client.alist_documents(self.id, limit=1))

        return trip(self.endpoint, operation, self.timeout)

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
        """For each query, the cosine of each document found. A non-empty answer is not yet a match."""
        return [{id: hit.meaning for id, hit in answer.items() if hit.meaning} for answer in self.search(queries, tags)]

    def search(self, queries: Sequence[str], tags: list[str]) -> list[dict[str, Likeness]]:
        """For each query, the documents found by meaning, by keyword or through an entity."""

        async def one(client: "Client", turns: asyncio.Semaphore, query: str) -> dict[str, Likeness]:
            text = redact(query).encode()[: _QUERY_BYTES if query.isascii() else 480].decode(errors="ignore")
            if not any(character.isalnum() for character in text):
                return {}
            async with turns:
                answer = await client.arecall(
                    self.id,
                    text,
                    types=["world", "experience"],  # observations are a model's words
                    tags=tags,
                    tags_match="all_strict",  # the default also returns what has no tags
                    budget="low",
                    max_tokens=16_000,
                    min_scores={"semantic": 0.0},
                )
            scores: dict[str, Likeness] = {}
            for hit in answer.results:
                if not (hit.document_id and hit.scores):
                    continue
                best = scores.get(hit.document_id, Likeness())
                meaning, keyword = hit.scores.semantic or 0, hit.scores.keyword or 0
                scores[hit.document_id] = Likeness(max(meaning, best.meaning), max(keyword, best.keyword))
            return scores

        async def operation(client: "Client") -> list[dict[str, Likeness]]:
            turns = asyncio.Semaphore(_RECALLS_AT_ONCE)
            return await asyncio.gather(*(one(client, turns, query) for query in queries))

        return trip(self.endpoint, operation, self.timeout)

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
