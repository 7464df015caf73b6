"""Starts, finds and stops the keeper."""

import contextlib
import importlib.util
import signal
import subprocess
import sys
import threading
import time

from filelock import FileLock

from core.errors import MemoryUnavailable
from core.memory.embedded.state import Files, Plan, Process, State
from core.memory.status import Endpoint, Status
from core.settings import APP_FOLDER, GROQ_URL, Settings, child_environment

NOT_INSTALLED = (
    "The embedded memory server is not available on this platform. Run a Hindsight elsewhere and set "
    "HINDSIGHT_API_URL to it."
)
RETRY_SECONDS = 60  # how long a failure is shown before a page tries again by itself
_STOP_SECONDS = 30


class EmbeddedServer:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.files = Files(settings.home / "memory")

    def status(self) -> Status:
        return _status(self.files.read())

    def start(self, delay: float = 0) -> None:
        if not _installed():
            return
        self._settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.files.folder.mkdir(mode=0o700, exist_ok=True)
        with self._turn():
            state = self.files.read()
            if state.kept and state.phase in ("starting", "ready"):
                return
            self.files.stop_request.unlink(missing_ok=True)
            self.files.last_used.touch()
            with self.files.log.open("wb") as log:
                keeper = subprocess.Popen(
                    [sys.executable, "-m", "core.memory.embedded", str(delay)],
                    stdin=subprocess.PIPE,
                    stdout=log,
                    stderr=log,
                    cwd=APP_FOLDER,
                    env=child_environment(),
                    start_new_session=True,
                )
            state.keeper, state.phase = Process.of(keeper.pid), "starting"
            state.detail = "Starting the memory server."
            self.files.write(state)
            assert keeper.stdin
            with contextlib.suppress(BrokenPipeError), keeper.stdin as pipe:
                pipe.write(self._plan().model_dump_json().encode())
            threading.Thread(target=keeper.wait, name="keeper-reaper", daemon=True).start()

    def endpoint(self, wait: bool) -> Endpoint:
        state = self.files.read()
        fresh_failure = state.phase == "failed" and time.time() - state.changed_at < RETRY_SECONDS
        if _status(state).phase != "ready" and (wait or not fresh_failure):
            self.start()
            state = self.files.read()
        while wait and _status(state).phase == "starting":  # the keeper bounds each of its steps
            time.sleep(0.1)
            state = self.files.read()
        status = _status(state)
        if status.phase != "ready":
            raise MemoryUnavailable(status.detail)
        self.files.last_used.touch()
        return Endpoint(state.url, state.key, state.identity)

    def stop(self) -> bool:
        if not self.files.folder.exists():
            return False
        with self._turn():
            state = self.files.read()
            was_running = any(p and p.running() for p in (state.keeper, state.hindsight, state.postgres))
            self.files.stop_request.touch()
            deadline = time.monotonic() + _STOP_SECONDS
            while state.kept and time.monotonic() < deadline:
                time.sleep(0.05)
            state = self.files.read()
            for process in filter(None, (state.keeper, state.hindsight, state.postgres)):
                process.end(signal.SIGINT, grace=5)
            self.files.write(State(detail="It was stopped."))
        return was_running

    def _turn(self) -> FileLock:
        return FileLock(self.files.folder / "start.lock")

    def _plan(self) -> Plan:
        settings, llm = self._settings, {"LLM_PROVIDER": "none"}
        if settings.memory_llm_model:
            key = settings.memory_llm_key
            llm = {
                "LLM_PROVIDER": "groq" if settings.memory_llm_url == GROQ_URL else "openai",
                "LLM_BASE_URL": settings.memory_llm_url,
                "LLM_MODEL": settings.memory_llm_model,
                "LLM_API_KEY": key.get_secret_value() if key else "none",
                "LLM_GROQ_SERVICE_TIER": "on_demand",
                "SKIP_LLM_VERIFICATION": "true",  # recall must not depend on that model being up
            }
        return Plan(
            folder=self.files.folder,
            embedding_model=settings.embedding_model,
            idle_seconds=settings.memory_idle_minutes * 60,
            llm=llm,
            environment=child_environment(),
        )


def _installed() -> bool:
    return all(importlib.util.find_spec(name) for name in ("hindsight_api", "pg0"))


def _status(state: State) -> Status:
    if state.phase in ("starting", "ready") and not state.kept:
        return Status("failed", "The memory server was killed. It starts again when it is next needed.")
    if state.phase == "ready":
        own = f", with its own model {state.own_model}" if state.own_model else ""
        return Status("ready", f"Embedded Hindsight{own}.")
    if not _installed():
        return Status("failed", NOT_INSTALLED)
    if state.phase == "stopped":
        return Status("stopped", f"{state.detail} The memory server starts when it is needed.".strip())
    return Status(state.phase, state.detail)
