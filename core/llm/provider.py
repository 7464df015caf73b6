"""One request to Groq or an OpenAI-compatible server, with every failure translated."""

import enum
import threading
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

from core.settings import GROQ_URL


class Next(enum.Enum):
    SHRINK = enum.auto()
    WAIT = enum.auto()
    RETRY = enum.auto()
    NEXT_MODEL = enum.auto()
    GIVE_UP = enum.auto()


class Failure(Exception):
    """Its message is our own. The provider's may quote the key or the prompt."""

    def __init__(self, reason: str, then: Next, wait: float = 0) -> None:
        super().__init__(reason)
        self.then = then
        self.wait = wait


@dataclass(frozen=True)
class Call:
    id: str
    name: str
    arguments: str  # as JSON, which may be malformed


@dataclass(frozen=True)
class Completion:
    text: str
    tokens: int
    calls: tuple[Call, ...] = ()


@dataclass(frozen=True)
class Provider:
    url: str
    key: str | None = field(repr=False)

    @property
    def is_groq(self) -> bool:
        return self.url == GROQ_URL

    def complete(self, body: dict[str, Any], timeout: float, headers: dict[str, str] | None = None) -> Completion:
        """The SDK's timeout is per read, so a reply that trickles in is cut off from outside.

        `headers` is filled with the reply's, also where that is a refusal.
        """
        if self.is_groq and "gpt-oss" in body["model"]:
            body = body | {"reasoning_effort": "low", "include_reasoning": False}
        reply: Future[Completion] = Future()

        def work() -> None:
            try:
                reply.set_result(self._post(body, timeout, {} if headers is None else headers))
            except Exception as error:
                reply.set_exception(error)

        threading.Thread(target=work, name="model-call", daemon=True).start()
        try:
            return reply.result(timeout)
        except TimeoutError:
            raise Failure("did not answer in time", Next.NEXT_MODEL) from None

    def _post(self, body: dict[str, Any], timeout: float, headers: dict[str, str]) -> Completion:
        import groq
        from groq.types.chat import ChatCompletion

        http = groq.DefaultHttpxClient(event_hooks={"response": [lambda reply: headers.update(reply.headers.items())]})
        # Given no key, the SDK would send GROQ_API_KEY to whichever server this is.
        client = groq.Groq(
            api_key=self.key or "none", base_url=self.url, max_retries=0, timeout=timeout, http_client=http
        )
        try:
            with client:
                return _reply(client.post("/chat/completions", body=body, cast_to=ChatCompletion))
        except groq.APIStatusError as error:
            failure = _refusal(error.status_code, str(error.body), error.response.headers.get("retry-after"))
        except groq.APITimeoutError:
            failure = Failure("did not answer in time", Next.NEXT_MODEL)
        except groq.APIError:
            failure = Failure("could not be reached", Next.NEXT_MODEL)
        except ValueError:
            failure = Failure("sent a reply that is not a completion", Next.NEXT_MODEL)
        raise failure  # outside the handler, so that no chained error carries the key


def _reply(completion: Any) -> Completion:
    try:
        choice = completion.choices[0]
        text, cut = choice.message.content, choice.finish_reason == "length"
        made = choice.message.tool_calls or ()
        calls = tuple(Call(str(call.id), str(call.function.name), str(call.function.arguments)) for call in made)
    except (AttributeError, TypeError, LookupError):
        raise Failure("sent a reply that is not a completion", Next.NEXT_MODEL) from None
    if cut or not (calls or isinstance(text, str)):
        raise Failure("gave an answer that was cut short", Next.RETRY)
    used = getattr(completion.usage, "total_tokens", 0)
    return Completion(text or "", used if isinstance(used, int) else 0, calls)


def _refusal(status: int, body: str, retry_after: str | None) -> Failure:
    if status == 401:
        return Failure("refused the key; check it in Settings", Next.GIVE_UP)
    if status == 403:
        return Failure("is blocked for this key, or refused the key; check both in Settings", Next.NEXT_MODEL)
    if status == 413 or "context_length_exceeded" in body:
        return Failure("found the request too large; lower the token budget in Settings", Next.SHRINK)
    if status == 429:
        try:
            return Failure("is at its rate limit", Next.WAIT, max(0, float(retry_after or 1)))
        except ValueError:
            return Failure("is at its rate limit", Next.NEXT_MODEL)
    if "json_validate_failed" in body or "tool_use_failed" in body:
        return Failure("gave an answer of the wrong form", Next.RETRY)
    if status == 404 or "model_decommissioned" in body:
        return Failure("is retired or unknown", Next.NEXT_MODEL)
    return Failure(f"failed with status {status}", Next.NEXT_MODEL)
