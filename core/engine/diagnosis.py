"""Tries each part of the installation, and names the mend for one that fails."""

import shlex
import shutil
import tempfile
from collections.abc import Callable
from http.client import HTTPException
from typing import Literal
from urllib.error import HTTPError
from urllib.request import urlopen

from pydantic import BaseModel, ValidationError

from core.engine.callers import Caller
from core.errors import SEE_DOCTOR, ModelUnavailable, PrecedentError, with_hints
from core.ledger.engines import DAMAGED
from core.ledger.grants import held
from core.ledger.outbox import Outbox
from core.ledger.schema import workspaces
from core.ledger.workspaces import all_workspaces
from core.llm.model import Question, Spent
from core.memory.banks import probe
from core.memory.embedded.server import EmbeddedServer

_LEAST_FREE_BYTES = 500 * 2**20


class Diagnosis(BaseModel):
    part: str
    ok: bool
    detail: str


class _Provider(BaseModel):
    authorization_endpoint: str
    token_endpoint: str


class _Ready(BaseModel):
    ready: Literal["yes"]


def doctor(caller: Caller) -> list[Diagnosis]:
    caller.require_administrator()
    found = [_tried(caller, "home", _home), _tried(caller, "ledger", _ledger), _tried(caller, "memory", _memory)]
    if all(part.ok for part in found[1:]):
        found.append(_tried(caller, "index", _index))
    return [*found, _tried(caller, "sign-in", _sign_in), check_model(caller)]


def check_model(caller: Caller) -> Diagnosis:
    """One small call down the chain, in the form that the desks use."""
    caller.require_administrator()
    return _tried(caller, "model", _model)


def _tried(caller: Caller, part: str, check: Callable[[Caller], str]) -> Diagnosis:
    try:
        return Diagnosis(part=part, ok=True, detail=check(caller))
    except PrecedentError as error:
        return Diagnosis(part=part, ok=False, detail=with_hints(str(error).replace(SEE_DOCTOR, _memorys_mend(caller))))
    except OSError as error:
        return Diagnosis(part=part, ok=False, detail=f"{error}. Set PRECEDENT_HOME to a folder that you can write to.")


def _home(caller: Caller) -> str:
    home = caller.services.settings.home
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    free = shutil.disk_usage(home).free
    if free < _LEAST_FREE_BYTES:
        raise PrecedentError(f"{home} has only {free >> 20} MB free. Make room, or move PRECEDENT_HOME.")
    for folder in (home, home / "files"):
        if folder.exists():
            tempfile.TemporaryFile(dir=folder).close()
    return f"{home}, with {free / 2**30:.0f} GB free."


def _ledger(caller: Caller) -> str:
    database = caller.services.database
    if not database.exists:
        return f"None yet. The first import makes {database.place}."
    if damage := database.damage():
        raise PrecedentError(f"{database.place} is damaged ({damage}). {DAMAGED.on_a_page}", DAMAGED.command_line)
    with database.write() as connection:  # changes nothing, and fails where writing would
        connection.execute(workspaces.delete().where(workspaces.c.id.is_(None)))
    return f"{database.place}; workspaces: {len(all_workspaces(database))}."


def _memory(caller: Caller) -> str:
    memory = caller.services.memory
    return probe(memory.server.endpoint(caller.waits), memory.timeout)


def _memorys_mend(caller: Caller) -> str:
    if isinstance(server := caller.services.memory.server, EmbeddedServer):
        mend = "Run precedent stop, and try again" if caller.waits else "Start memory again from the sidebar"
        return f"{mend}. The log is {server.files.log}."
    where = "HINDSIGHT_API_URL, HINDSIGHT_API_KEY" if caller.waits else "Hindsight's address, its key"
    return f"Check {where} and that server's disk, and start or restart that server."


def _index(caller: Caller) -> str:
    """Of every workspace. Catching up is the test: it finds a lost bank, and mends it."""
    waiting, refused = 0, []
    for workspace in all_workspaces(caller.services.database):
        if caller.waits:
            caller.services.memory.sync(workspace, wait=True)
        backlog = Outbox(workspace).backlog()
        waiting += backlog.waiting
        if backlog.refused:
            mend = f"precedent reindex --workspace {shlex.quote(workspace.name)}"
            refused.append(f"Hindsight refused {backlog.refused:,} records. Try again with: {mend}")
    if refused:
        raise PrecedentError("\n".join(refused))
    return f"{waiting:,} records are being indexed." if waiting else "Every workspace is indexed."


def _sign_in(caller: Caller) -> str:
    settings = caller.services.settings
    if not settings.knows_people:
        return "None is set, so the dashboard serves this machine alone."
    settings.check_exposure(None)
    if settings.oidc_issuer:
        _ask_provider(settings.oidc_issuer)
    if not settings.admins and not held(caller.services.database):
        raise PrecedentError("Nobody has a role yet. Set PRECEDENT_ADMINS to your own email address.")
    if not settings.oidc_issuer:
        return f"The proxy names each person in {settings.proxy_user_header}."
    return f"{settings.oidc_issuer} answers. It must allow the redirect to {settings.url}/oauth2callback."


def _ask_provider(issuer: str) -> None:
    try:
        with urlopen(f"{issuer}/.well-known/openid-configuration", timeout=10) as reply:
            _Provider.model_validate_json(reply.read(2**20))
    except (OSError, HTTPException, ValidationError) as error:
        cause = "its answer is no OpenID configuration" if isinstance(error, ValidationError) else error
        if isinstance(error, HTTPError):
            error.close()
        raise PrecedentError(f"{issuer} cannot sign people in ({cause}). Check PRECEDENT_OIDC_ISSUER.") from None


def _model(caller: Caller) -> str:
    if (model := caller.services.model) is None:
        return "None is set, and every desk works without one. To add one, set GROQ_API_KEY or use Settings."
    try:
        return f"{model.ask(Question('Answer in JSON that you are ready.', _Ready), Spent()).model} answers."
    except ModelUnavailable as error:
        names = "PRECEDENT_LLM_URL, PRECEDENT_LLM_KEY" if caller.services.settings.llm_url else "GROQ_API_KEY"
        raise ModelUnavailable(f"{error} Check {names} and PRECEDENT_LLM_MODELS.") from None
