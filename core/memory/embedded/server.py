"""Starts, finds and stops the keeper."""

import contextlib
import importlib.util
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator

from filelock import FileLock, Timeout

from core.errors import OTHER_HOME, OTHER_SERVER, SEE_DOCTOR, MemoryUnavailable
from core.memory.embedded.state import Files, Plan, Process, State, lack_of_room
from core.memory.status import Endpoint, Status
from core.settings import APP_FOLDER, GROQ_URL, Settings, child_environment

NOT_INSTALLED = f"The embedded memory server is not available on this platform. {OTHER_SERVER}"
RETRY_SECONDS = 60  # how long a failure is shown before a page tries again by itself
_STOP_SECONDS = 30
_LONGEST_STEP = 960  # the keeper bounds each of its steps, and the first download is the longest
_KEEPERS_TRIED = 3
_LONGEST_LOG = 2**20


class EmbeddedServer:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.files = Files(settings.home / "memory")

    def status(self) -> Status:
        return self._status(self.files.read())

    def start(self, delay: float = 0) -> None:
        if not _installed():
            return
        try:
            self._settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.files.folder.mkdir(mode=0o700, exist_ok=True)
            with self._turn():
                state = self.files.read()
                if not (state.kept and state.phase in ("starting", "ready")):
                    self._launch(state, delay)
        except OSError as error:
            cause = f"Memory could not start: {error}. {OTHER_HOME}"
            raise MemoryUnavailable(lack_of_room(self.files.folder) or cause) from None

    def endpoint(self, wait: bool) -> Endpoint:
        state = self.files.read()
        fresh_failure = state.phase == "failed" and time.time() - state.changed_at < RETRY_SECONDS
        if self._status(state).phase != "ready" and (wait or not fresh_failure):
            self.start()
            state = self._settled() if wait else self.files.read()
        status = self._status(state)
        if status.phase != "ready":
            raise MemoryUnavailable(status.detail)
        with contextlib.suppress(OSError):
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

    def _launch(self, state: State, delay: float) -> None:
        if full := lack_of_room(self.files.folder):
            raise MemoryUnavailable(full)
        self.files.stop_request.unlink(missing_ok=True)
        self.files.last_used.touch()
        with contextlib.suppress(OSError):
            if self.files.log.stat().st_size > _LONGEST_LOG:
                self.files.log.replace(self.files.log.with_suffix(".previous.log"))
        with self.files.log.open("ab") as log:
            keeper = subprocess.Popen(
                [sys.executable, "-m", "core.memory.embedded", str(delay)],
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                cwd=APP_FOLDER,
                env=child_environment(),
                start_new_session=True,
            )
        assert keeper.stdin
        state.keeper, state.phase, state.detail = Process.of(keeper.pid), "starting", "Starting the memory server."
        threading.Thread(target=keeper.wait, name="keeper-reaper", daemon=True).start()
        with contextlib.suppress(BrokenPipeError), keeper.stdin as pipe:  # a keeper that gets no plan leaves
            self.files.write(state)
            pipe.write(self._plan().model_dump_json().encode())

    def _settled(self) -> State:
        """Waits while it starts. A keeper that is killed meanwhile is replaced."""
        keepers, began = 1, time.time()
        while True:
            state = self.files.read()
            if state.phase in ("starting", "ready") and not state.kept and keepers < _KEEPERS_TRIED:
                keepers += 1
                self.start()
            elif self._status(state).phase != "starting":
                return state
            elif time.time() - max(state.changed_at, began) > _LONGEST_STEP:
                raise MemoryUnavailable(f"The memory server is stuck. {SEE_DOCTOR}")
            time.sleep(0.1)

    @contextlib.contextmanager
    def _turn(self) -> Iterator[None]:
        try:
            with FileLock(self.files.folder / "start.lock", timeout=3 * _STOP_SECONDS):
                yield
        except Timeout:
            raise MemoryUnavailable("Another process is stuck starting or stopping memory. End it first.") from None

    def _status(self, state: State) -> Status:
        if state.phase in ("starting", "ready") and not state.kept:
            killed = "The memory server was killed. It starts again when it is next needed."
            return Status("failed", lack_of_room(self.files.folder) or killed)
        if state.phase == "ready" and not state.serving:  # the keeper is about to notice
            return Status("starting", "The memory server ended unexpectedly. Starting it again.")
        if state.phase == "ready":
            own = f", with its own model {state.own_model}" if state.own_model else ""
            return Status("ready", f"Embedded Hindsight{own}.")
        if not _installed():
            return Status("failed", NOT_INSTALLED)
        if state.phase == "stopped" and (full := lack_of_room(self.files.folder)):
            return Status("failed", full)
        if state.phase == "stopped":
            return Status("stopped", f"{state.detail} The memory server starts when it is needed.".strip())
        return Status(state.phase, state.detail)

    def _plan(self) -> Plan:
        settings, llm = self._settings, {"LLM_PROVIDER": "none"}
        if model := settings.memory_model:
            llm = {
                "LLM_PROVIDER": "groq" if model.url == GROQ_URL else "openai",
                "LLM_BASE_URL": model.url,
                "LLM_MODEL": model.name,
                "LLM_API_KEY": model.key or "none",
                "LLM_GROQ_SERVICE_TIER": "on_demand",
                "SKIP_LLM_VERIFICATION": "true",  # recall must not depend on that model being up
            }
        return Plan(
            folder=self.files.folder,
            embedding_model=settings.embedding_model,
            idle_seconds=settings.memory_idle_minutes * 60,
            hung_seconds=3 * settings.memory_timeout,
            llm=llm,
            environment=child_environment(),
        )


def _installed() -> bool:
    return all(importlib.util.find_spec(name) for name in ("hindsight_api", "pg0"))
