"""The part of Hindsight's HTTP API that Precedent uses.

Hindsight's own client builds some 200 models when it is imported, which takes longer than all the rest of a command.
Methods and options have the names that they have there, so its reference applies.
"""

import asyncio
from typing import Any, Generic, TypeVar
from urllib.parse import quote, urlsplit

import aiohttp
from pydantic import BaseModel, ConfigDict

from core.memory.status import Endpoint

T = TypeVar("T")
PAGE = 100  # items that Hindsight lists at a time
_AT_CAPACITY = (429, 503)
# Hindsight tidies a bank in the background. A write that meets that work can lose a deadlock, and is answered 500.
_PASSING = (*_AT_CAPACITY, 500)
_PAUSES = (0.5, 1)  # seconds before the second try and the third


class _Reply(BaseModel):
    model_config = ConfigDict(extra="allow", defer_build=True)


class Scores(_Reply):
    semantic: float | None = None  # the cosine
    keyword: float | None = None


class MemoryUnit(_Reply):
    """A passage of a document, or an observation."""

    id: str | None = None
    text: str = ""
    fact_type: str | None = None
    document_id: str | None = None
    scores: Scores | None = None
    source_memory_ids: list[str] | None = None


class MentalModel(_Reply):
    id: str
    name: str
    content: str | None = None
    reflect_response: dict[str, Any] | None = None


class Listed(_Reply, Generic[T]):
    items: list[T]


class Recalled(_Reply):
    results: list[MemoryUnit]


class Sources(_Reply):
    memories: list[MemoryUnit] | None = None


class Reflection(_Reply):
    text: str
    based_on: Sources | None = None


class Features(_Reply):
    observations: bool


class Version(_Reply):
    api_version: str
    features: Features


class Client:
    """Belongs to the event loop that made it."""

    def __init__(self, endpoint: Endpoint, timeout: float) -> None:
        self._url = endpoint.url.rstrip("/")
        self._session = aiohttp.ClientSession(
            headers={"Authorization": f"Bearer {endpoint.key}"} if endpoint.key else {},
            timeout=aiohttp.ClientTimeout(timeout),
            raise_for_status=True,
            # What is meant for this machine must not leave it through a proxy.
            trust_env=urlsplit(endpoint.url).hostname not in ("127.0.0.1", "::1", "localhost"),
        )

    async def aclose(self) -> None:
        await self._session.close()

    async def aget_version(self) -> Version:
        return Version.model_validate(await self._send("GET", "/version"))

    async def alist_banks(self, containing: str = "") -> list[str]:
        answer = await self._send("GET", "/v1/default/banks", params={"q": containing} if containing else {})
        return [bank["bank_id"] for bank in answer.get("banks", ())]

    async def acreate_bank(self, bank: str, **options: Any) -> None:
        await self._send("PUT", _path(bank), json=options)

    async def adelete_bank(self, bank: str) -> None:
        await self._send("DELETE", _path(bank))

    async def alist_documents(self, bank: str, limit: int) -> Any:
        return await self._send("GET", _path(bank, "documents"), params={"limit": limit})

    async def adelete_document(self, bank: str, id: str) -> None:
        await self._send("DELETE", _path(bank, "documents", id))

    async def aretain_batch(self, bank: str, items: list[dict[str, Any]]) -> None:
        await self._send("POST", _path(bank, "memories"), json={"items": items, "async": False})

    async def arecall(self, bank: str, query: str, **options: Any) -> Recalled:
        body = {"query": query, "include": {"entities": None}, **options}
        return Recalled.model_validate(await self._send("POST", _path(bank, "memories", "recall"), json=body))

    async def areflect(self, bank: str, query: str, include_facts: bool = False, **options: Any) -> Reflection:
        body = {"query": query, "budget": "low", "include": {"facts": {}} if include_facts else {}, **options}
        return Reflection.model_validate(await self._send("POST", _path(bank, "reflect"), _AT_CAPACITY, json=body))

    async def aget_memory(self, bank: str, id: str) -> MemoryUnit:
        return MemoryUnit.model_validate(await self._send("GET", _path(bank, "memories", id)))

    async def alist_memories(self, bank: str, limit: int | None = None, **filters: str) -> Listed[MemoryUnit]:
        return Listed[MemoryUnit](items=await self._pages(_path(bank, "memories", "list"), filters, limit))

    async def acount_memories(self, bank: str, tags: list[str]) -> int:
        """How many have all of these tags."""
        filters = [("limit", "1"), ("tags_match", "all_strict"), *(("tags", tag) for tag in tags)]
        return int((await self._send("GET", _path(bank, "memories", "list"), params=filters))["total"])

    async def alist_mental_models(self, bank: str, **filters: str) -> Listed[MentalModel]:
        return Listed[MentalModel](items=await self._pages(_path(bank, "mental-models"), filters))

    async def acreate_mental_model(self, bank: str, name: str, source_query: str, **options: Any) -> None:
        body = {"name": name, "source_query": source_query, **options}
        await self._send("POST", _path(bank, "mental-models"), _AT_CAPACITY, json=body)

    async def adelete_mental_model(self, bank: str, id: str) -> None:
        await self._send("DELETE", _path(bank, "mental-models", id))

    async def aconsolidate(self, bank: str) -> None:
        await self._send("POST", _path(bank, "consolidate"))

    async def _pages(self, path: str, filters: dict[str, str], limit: int | None = None) -> list[Any]:
        """Every page, or as many as hold `limit` items."""
        items: list[Any] = []
        while size := PAGE if limit is None else min(PAGE, limit - len(items)):
            page = (await self._send("GET", path, params={**filters, "limit": size, "offset": len(items)}))["items"]
            items += page
            if len(page) < size:
                break
        return items

    async def _send(self, method: str, path: str, again: tuple[int, ...] = _PASSING, **request: Any) -> Any:
        """Documents and banks have names of ours, so a call can be repeated. One that may have cost a model's tokens
        gives only `_AT_CAPACITY` as the statuses to try `again` after."""
        for pause in _PAUSES:
            try:
                return await self._send_once(method, path, **request)
            except aiohttp.ClientResponseError as error:
                if error.status not in again:
                    raise
            await asyncio.sleep(pause)
        return await self._send_once(method, path, **request)

    async def _send_once(self, method: str, path: str, **request: Any) -> Any:
        async with self._session.request(method, self._url + path, **request) as response:
            return await response.json()


def _path(bank: str, *parts: str) -> str:
    return "/".join(["/v1/default/banks", *(quote(part, safe="") for part in (bank, *parts))])
