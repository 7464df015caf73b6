"""What Hindsight holds and has made of a bank: facts, observations and mental models. The last two are generated."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from core.evidence.redaction import redact
from core.memory.banks import Bank, record_of, unless_missing
from core.memory.index import ACCOUNT
from core.memory.worker import trip

_MOST_OBSERVATIONS = 50
_MOST_SOURCES = 40
_QUERY_BYTES = 480  # in any script, within the 500 tokens that Hindsight takes


@dataclass(frozen=True)
class Fact:
    type: str
    part: str  # account or subject
    text: str


@dataclass(frozen=True)
class Generated:
    form: Literal["observation", "mental model"]
    name: str
    text: str
    records: Sequence[str]  # their ids; a blank stands for a source that Hindsight no longer has


def facts(bank: Bank, record: str) -> list[Fact]:
    async def operation(client: Any) -> list[Fact]:
        return [
            Fact(item.fact_type, part, item.text)
            for part in ("account", "subject")
            for item in (await client.alist_memories(bank.id, document_id=f"{record}-{part}")).items
        ]

    return trip(bank.endpoint, operation, bank.timeout)


def nearest_passages(bank: Bank, question: str) -> dict[str, str]:
    """By record id, the part of its account that is nearest in meaning."""

    async def operation(client: Any) -> dict[str, str]:
        query = redact(question).encode()[:_QUERY_BYTES].decode(errors="ignore")
        options = {"tags_match": "all_strict", "budget": "low", "max_tokens": 16_000, "min_scores": {"semantic": 0.0}}
        answer = await client.arecall(bank.id, query, types=["world", "experience"], tags=[ACCOUNT], **options)
        hits = sorted(
            (hit for hit in answer.results if hit.document_id and hit.scores), key=lambda hit: hit.scores.semantic or 0
        )
        return {record_of(hit.document_id): hit.text for hit in hits}

    return trip(bank.endpoint, operation, bank.timeout)


def generated(bank: Bank) -> list[Generated]:
    async def operation(client: Any) -> list[Generated]:
        sources = _Sources(client, bank)
        models = (await client.alist_mental_models(bank.id, detail="full")).items
        found = [made for model in models if (made := await _read(model, sources))]
        for item in (await client.alist_memories(bank.id, type="observation", limit=_MOST_OBSERVATIONS)).items:
            found.append(Generated("observation", "", item.text, await sources.of(item.source_memory_ids or [])))
        # Hindsight observes as it retains, so what was indexed before it had a model waits to be asked for.
        if all(made.form != "observation" for made in found) and (await client.aget_version()).features.observations:
            await client.aconsolidate(bank.id)
        return found

    return trip(bank.endpoint, operation, bank.timeout)


def mental_model(bank: Bank, id: str, name: str, question: str, tags: list[str]) -> Generated | None:
    """Hindsight writes one in the background, so the first call only asks for it. It replaces any of that name."""

    async def operation(client: Any) -> Generated | None:
        if not (await client.aget_version()).features.observations:
            return None
        models = (await client.alist_mental_models(bank.id, detail="full")).items
        if model := next((model for model in models if model.id == id), None):
            return await _read(model, _Sources(client, bank))
        for outdated in (model for model in models if model.name == name):
            await unless_missing(client.adelete_mental_model(bank.id, outdated.id))
        # Observations and other mental models lead back to no record.
        trigger = {"fact_types": ["world", "experience"], "exclude_mental_models": True, "tags_match": "any_strict"}
        await client.acreate_mental_model(bank.id, name, redact(question), tags=tags, trigger=trigger, id=id)
        return None

    return trip(bank.endpoint, operation, bank.timeout)


def delete_mental_models(bank: Bank) -> None:
    """Hindsight drops the observations of a deleted document by itself, and keeps these."""

    async def operation(client: Any) -> None:
        for model in (await client.alist_mental_models(bank.id)).items:
            await unless_missing(client.adelete_mental_model(bank.id, model.id))

    trip(bank.endpoint, operation, bank.timeout)


async def _read(model: Any, sources: "_Sources") -> Generated | None:
    based_on = (model.reflect_response or {}).get("based_on") or {}
    ids = [fact["id"] for group in ("world", "experience") for fact in based_on.get(group) or []]
    return (
        Generated("mental model", model.name, model.content, await sources.of(ids)) if model.content and ids else None
    )


class _Sources:
    """Leads facts back to records, and asks for each fact once."""

    def __init__(self, client: Any, bank: Bank) -> None:
        self._client, self._bank = client, bank.id
        self._known: dict[str, str] = {}

    async def of(self, facts: Sequence[str]) -> list[str]:
        if len(facts) > _MOST_SOURCES:  # too many to check, and so not to be shown
            return [""]
        await asyncio.gather(*(self._look_up(id) for id in facts if id not in self._known))
        return list(dict.fromkeys(self._known[id] for id in facts))

    async def _look_up(self, id: str) -> None:
        async def fetch() -> None:
            fact = await self._client.aget_memory(self._bank, id)
            self._known[id] = record_of(dict(fact).get("document_id") or "")

        self._known[id] = ""
        await unless_missing(fetch())
