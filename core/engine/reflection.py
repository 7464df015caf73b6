"""The one switch for Hindsight's reflection and observations, and the test of the key that comes first."""

from collections.abc import Mapping

from core.engine.callers import Caller
from core.engine.diagnosis import Diagnosis
from core.llm.provider import Failure, Next, Provider
from core.settings import Settings

# A reflection's first request alone is over 5,000 tokens, and each later round repeats it with what was recalled.
# This leaves room for one reflection, and for an observation and a desk's own call, in the same minute.
LEAST_TOKENS_A_MINUTE = 50_000
_TOOL = {"name": "ready", "description": "Say that you are ready.", "parameters": {"type": "object", "properties": {}}}


def check_reflection(caller: Caller) -> Diagnosis:
    """Whether the key's limits would allow it. Changes nothing, and sends no record."""
    caller.require_administrator()
    return tested(caller.services.settings)


def tested(settings: Settings) -> Diagnosis:
    ok, detail = _tested(settings)
    return Diagnosis(part="reflection", ok=ok, detail=detail)


def _tested(settings: Settings) -> tuple[bool, str]:
    if settings.hindsight_url:
        return False, "You use an existing Hindsight, which reflects if it has a model of its own. Set that up there."
    if not (model := settings.model_copy(update={"reflection": True}).memory_model):
        return False, "There is no key to use yet. Add a Groq key or a local server in Settings, under Model."
    provider, headers, failure = Provider(model.url, model.key), dict[str, str](), None
    # Reflection works through tools, so a model that takes none fails here and not later.
    body = {"model": model.name, "messages": [{"role": "user", "content": "Are you ready?"}], "max_tokens": 300}
    try:
        provider.complete(body | {"tools": [{"type": "function", "function": _TOOL}]}, settings.llm_deadline, headers)
    except Failure as error:
        failure = None if error.then is Next.RETRY else error  # an answer that is cut short is still an answer
    limit = _tokens_a_minute(headers)
    if limit is not None and limit < LEAST_TOKENS_A_MINUTE:
        return False, (
            f"This key allows {model.name} {limit:,} tokens a minute, and reflection needs {LEAST_TOKENS_A_MINUTE:,}. "
            "It takes a paid key or a local server. The desks and recall work without it."
        )
    if failure:
        return False, f"The limits could not be tested: {model.name} {failure}."
    if limit is not None:
        return True, f"This key allows {model.name} {limit:,} tokens a minute, which is enough."
    if provider.is_groq:
        return False, "Groq did not state this key's limits. Try again later."
    return True, f"{model.name} answers, and its server states no limit."


def _tokens_a_minute(headers: Mapping[str, str]) -> int | None:
    stated = headers.get("x-ratelimit-limit-tokens", "")
    return int(stated) if stated.isdecimal() else None
