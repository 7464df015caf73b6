"""A detached process that runs PostgreSQL and Hindsight, restarts them, and ends them when idle or told to."""

import contextlib
import http.client
import secrets
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path

from core.errors import MemoryUnavailable
from core.memory.embedded import embedding_model
from core.memory.embedded.logs import Relay, note
from core.memory.embedded.postgres import Cluster, Postgres, free_port
from core.memory.embedded.state import Files, Plan, Process, lack_of_room
from core.memory.status import Phase

START_SECONDS = 240  # about 15 s on two idle cores; the rest is for a slow disk and a first run
DOWNLOAD_SECONDS = 900
# More deaths than this within the window is a fault that a restart does not mend.
RESTARTS, RESTART_WINDOW = 8, 120
_PULSE_SECONDS = 3
_LAST_BYTES = 8 * 2**20
_DATABASE = "Memory's database"


class _Leave(Exception):
    """Time to stop, for an ordinary reason."""


class _Ended(MemoryUnavailable):
    """A server ended while it was starting."""

    def __init__(self, what: str, killed: bool) -> None:
        super().__init__(f"{what} ended while starting. If this goes on, delete the memory folder: it is rebuilt.")
        self.what, self.killed = what, killed


class Keeper:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._files = Files(plan.folder)
        self._state = self._files.read()  # it names us already
        self._children: list[subprocess.Popen[bytes]] = []
        self._relay: Relay | None = None
        self._signalled = False

    def run(self) -> None:
        signal.signal(signal.SIGTERM, self._on_signal)
        phase: Phase = "failed"
        try:
            self._end_servers()  # those of a keeper that was killed
            self._keep()
        except _Leave as reason:
            phase, detail = "stopped", str(reason)
        except Exception as error:
            cause = str(error) if isinstance(error, MemoryUnavailable) else f"Memory could not start: {error}."
            detail = lack_of_room(self._plan.folder) or f"{cause} The log is {self._files.log}."
        self._end_servers()
        with contextlib.suppress(OSError):  # on a full disk, clients work the cause out for themselves
            self._announce(detail, phase)

    def _keep(self) -> None:
        model, postgres = self._embedding_model(), Postgres(self._plan)
        starts: list[float] = []
        refusals = 0
        while len(starts) < RESTARTS:
            starts = [at for at in starts if at > time.monotonic() - RESTART_WINDOW] + [time.monotonic()]
            if full := lack_of_room(postgres.folder):
                raise MemoryUnavailable(full)
            self._announce("Starting the memory server.")
            try:
                cause, refusals = self._serve(postgres, model), 0
            except _Ended as ended:
                cause, refusals = f"{ended.what} ended while starting.", refusals + (not ended.killed)
                self._after_refusal(ended, refusals, postgres)
            note(f"{time.strftime('%Y-%m-%d %H:%M:%S UTC', time.gmtime())} {cause}")
            self._announce(f"{cause} Starting it again.")
            self._end_servers()
        raise MemoryUnavailable("The memory server keeps ending. Check the free memory and disk space.")

    def _after_refusal(self, ended: _Ended, refusals: int, postgres: Postgres) -> None:
        """Once may be a port that someone took meanwhile. Twice is damage, and the ledger can fill a new database."""
        if refusals == 2 and ended.what == _DATABASE and not lack_of_room(postgres.folder):
            postgres.discard()
        elif refusals >= 2:
            raise ended

    def _serve(self, postgres: Postgres, model: Path) -> str:
        """Returns the cause when a server that was running fails."""
        cluster = postgres.prepare()
        self._state.postgres = self._adopt(postgres.start())
        self._wait_for(_DATABASE, lambda: postgres.answers(cluster.password))
        port, relay = self._start_hindsight(postgres, cluster, model)
        self._wait_for("Hindsight", lambda: _healthy(port))
        relay.serving = True
        self._files.last_used.touch()
        self._announce("", "ready")
        silent, checked = 0.0, time.monotonic()
        while all(child.poll() is None for child in self._children):
            self._pause()
            if time.time() - self._files.last_used.stat().st_mtime > self._plan.idle_seconds:
                raise _Leave("It was idle for a long time.")
            if (waited := time.monotonic() - checked) > _PULSE_SECONDS:
                # Capped, since the time that a laptop slept is no sign of a hang.
                checked, silent = time.monotonic(), 0 if _healthy(port) else silent + min(waited, 2 * _PULSE_SECONDS)
                if not postgres.whole:
                    return "Memory's data was deleted."
                if lack_of_room(postgres.folder, _LAST_BYTES):  # or each write would fail with a bare 500
                    return "The disk is full."
                if silent > self._plan.hung_seconds:
                    return "The memory server stopped answering."
        return "The memory server ended unexpectedly."

    def _start_hindsight(self, postgres: Postgres, cluster: Cluster, model: Path) -> tuple[int, Relay]:
        port, key = free_port(), secrets.token_urlsafe(32)
        settings = {
            "DATABASE_URL": postgres.url(cluster.password),
            "DB_POOL_MIN_SIZE": "2",
            "DB_POOL_MAX_SIZE": "20",
            "DB_SESSION_SETUP_ON_ACQUIRE": "false",  # only a pooler in front of the database needs it
            # A bank is searched exactly up to this many passages. The approximate index of a larger one filters by
            # tags afterwards, and by default gives up after 4,000 rows.
            "VECTOR_INDEX_MIN_ROWS": "5000",
            "ANN_MAX_SCAN_TUPLES": "10000000",
            "HOST": "127.0.0.1",
            "PORT": str(port),
            "TENANT_EXTENSION": "hindsight_api.extensions.builtin.tenant:ApiKeyTenantExtension",
            "TENANT_API_KEY": key,
            "EMBEDDINGS_PROVIDER": "onnx",
            "EMBEDDINGS_ONNX_MODEL_ID": str(model),
            "EMBEDDINGS_ONNX_MODEL_PATH": str(model / embedding_model.GRAPH),
            "EMBEDDINGS_ONNX_TOKENIZER_NAME_OR_PATH": str(model),
            "EMBEDDINGS_ONNX_QUERY_PREFIX": "",
            "EMBEDDINGS_ONNX_PASSAGE_PREFIX": "",
            # A batch is padded to its longest text. One at a time is quicker, and its memory is small enough to keep.
            "EMBEDDINGS_ONNX_BATCH_SIZE": "1",
            "EMBEDDINGS_ONNX_CPU_MEM_ARENA": "true",
            "RERANKER_PROVIDER": "rrf",
            "RETAIN_EXTRACTION_MODE": "chunks",
            "MCP_ENABLED": "false",
            "WORKER_ID": "precedent",
            "LOG_LEVEL": "warning",  # at info it logs each query's text
            "LLM_TRACE_ENABLED": "false",
            **self._plan.llm,
        }
        environment = self._plan.environment | {f"HINDSIGHT_API_{k}": v for k, v in settings.items()}
        # Without the first, a .env in any parent folder overrides everything above, the host included.
        environment |= {"PYTHON_DOTENV_DISABLED": "1", "LITELLM_LOCAL_MODEL_COST_MAP": "True"}
        environment |= {"HF_HUB_OFFLINE": "1", "MALLOC_ARENA_MAX": "2"}
        environment |= {"OMP_NUM_THREADS": "1"}  # several texts are embedded at once, so each needs only one core
        command = [sys.executable, "-P", "-m", "hindsight_api.main"]
        self._state.url, self._state.key = f"http://127.0.0.1:{port}", key
        self._state.identity, self._state.own_model = cluster.identity, self._plan.llm.get("LLM_MODEL")
        # Its standard output is its own log, which quotes records when it fails to store them.
        child = subprocess.Popen(
            command, env=environment, cwd=self._plan.folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
        )
        self._state.hindsight = self._adopt(child)
        hidden = [key, cluster.password, self._plan.llm.get("LLM_API_KEY", "none")]
        self._relay = Relay(child.stderr or (), [secret for secret in hidden if secret != "none"])
        return port, self._relay

    def _embedding_model(self) -> Path:
        """In a thread, so that a stalled download cannot keep us from stopping."""
        found: Future[Path] = Future()

        def locate() -> None:
            try:
                found.set_result(embedding_model.locate(self._plan.embedding_model, self._announce))
            except Exception as error:
                found.set_exception(error)

        threading.Thread(target=locate, daemon=True).start()
        self._wait_for("The download of the embedding model", found.done, DOWNLOAD_SECONDS)
        return found.result()

    def _adopt(self, child: subprocess.Popen[bytes]) -> Process:
        self._children.append(child)
        return Process.of(child.pid)

    def _wait_for(self, what: str, done: Callable[[], bool], seconds: float = START_SECONDS) -> None:
        if self._children:
            self._announce("Starting the memory server.")
        deadline = time.monotonic() + seconds
        while not done():
            if codes := [child.returncode for child in self._children if child.poll() is not None]:
                raise _Ended(what, killed=-9 in codes)
            if time.monotonic() > deadline:
                raise MemoryUnavailable(f"{what} did not finish starting within {seconds:.0f} seconds.")
            self._pause()

    def _pause(self) -> None:
        time.sleep(0.2)
        if self._signalled or self._files.stop_request.exists() or not self._in_charge():
            raise _Leave("It was stopped.")

    def _in_charge(self) -> bool:
        """Not once our folder has been deleted, even if another keeper has made it again."""
        named = self._files.read().keeper
        return named is not None and named == self._state.keeper and self._files.last_used.exists()

    def _on_signal(self, *_: object) -> None:
        self._signalled = True

    def _end_servers(self) -> None:
        if self._state.hindsight:
            self._state.hindsight.end(signal.SIGTERM, grace=5)
        if self._state.postgres:
            self._state.postgres.end(signal.SIGINT)  # its fast shutdown
        for child in self._children:
            child.wait()
        if self._relay:
            self._relay.finish()
        self._children, self._state.hindsight, self._state.postgres = [], None, None

    def _announce(self, detail: str, phase: Phase = "starting") -> None:
        self._state.phase, self._state.detail = phase, detail
        if self._in_charge():  # never bring back a home that was deleted
            self._files.write(self._state)


def _healthy(port: int) -> bool:
    with (
        contextlib.suppress(OSError, http.client.HTTPException),
        contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout=_PULSE_SECONDS)) as connection,
    ):
        connection.request("GET", "/health")
        return connection.getresponse().status == 200
    return False
