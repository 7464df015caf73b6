"""One trip to Hindsight: a short-lived thread with its own event loop and its own client.

The client's HTTP session belongs to the loop that made it, and callers may have a loop of their own.
"""

import asyncio
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from typing import TYPE_CHECKING, TypeVar
from urllib.parse import urlsplit

from core.errors import SEE_DOCTOR, MemoryUnavailable
from core.memory.status import Endpoint

if TYPE_CHECKING:
    from core.memory.client import Client

T = TypeVar("T")


class Missing(MemoryUnavailable):
    """Hindsight has no such bank or document."""


class Refused(MemoryUnavailable):
    """Hindsight will not take this request, however often it is sent."""


def trip(endpoint: Endpoint, operation: Callable[["Client"], Awaitable[T]], timeout: float) -> T:
    from core.memory.client import Client  # only what talks to Hindsight pays for importing an HTTP library

    result: Future[T] = Future()

    async def call() -> T:
        client = Client(endpoint, timeout)
        try:
            return await asyncio.wait_for(operation(client), timeout)
        finally:
            await client.aclose()

    def work() -> None:
        try:
            result.set_result(asyncio.run(call()))
        except BaseException as error:
            result.set_exception(error)

    thread = threading.Thread(target=work, name="hindsight-trip", daemon=True)
    thread.start()
    thread.join(timeout + 5)  # the margin is for a name look-up, which cannot be cancelled
    try:
        return result.result(timeout=0)
    except Exception as error:
        raise _translated(error, endpoint, timeout) from None


def _translated(error: Exception, endpoint: Endpoint, timeout: float) -> MemoryUnavailable:
    server = f"Hindsight at {urlsplit(endpoint.url).netloc.rpartition('@')[2]}"
    status = getattr(error, "status", None)
    if isinstance(error, TimeoutError):
        return MemoryUnavailable(f"{server} did not answer within {timeout:g} seconds. {SEE_DOCTOR}")
    if isinstance(error, OSError):
        return MemoryUnavailable(f"{server} cannot be reached. {SEE_DOCTOR}")
    if status in (401, 403):
        return MemoryUnavailable(f"{server} refused the key. {SEE_DOCTOR}")
    if status == 404:
        return Missing(f"{server} answered 404, so it may be no Hindsight. {SEE_DOCTOR}")
    if status in (400, 413, 422):
        return Refused(f"{server} refused the request ({status}).")
    return MemoryUnavailable(f"{server} failed ({status or type(error).__name__}). {SEE_DOCTOR}")
