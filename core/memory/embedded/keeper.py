"""A detached process that runs PostgreSQL and Hindsight, restarts them, and ends them when idle or told to."""

import contextlib
import http.client
import os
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
from core.memory.embedded.postgres import Cluster, Postgres, free_port
from core.memory.embedded.state import Files, Plan, Process
from core.memory.status import Phase

START_SECONDS = 240  # about 15 s on two idle cores; the rest is for a slow disk and a first run
DOWNLOAD_SECONDS = 900
# More deaths than this within the window is a fault that a restart does not mend.
RESTARTS, RESTART_WINDOW = 5, 120


class _Leave(Exception):
    """Time to stop, for an ordinary reason."""


class Keeper:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._files = Files(plan.folder)
        self._state = self._files.read()
        self._state.keeper = Process.of(os.getpid())
        self._children: list[subprocess.Popen[bytes]] = []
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
            detail = f"{cause} The log is {self._files.log}."
        self._end_servers()
        self._announce(detail, phase)

    def _keep(self) -> None:
        model = self._embedding_model()
        starts: list[float] = []
        while len(starts) < RESTARTS:
            starts = [at for at in starts if at > time.monotonic() - RESTART_WINDOW] + [time.monotonic()]
            self._announce("Starting the memory server.")
            self._serve(model)
            self._announce("The memory server ended unexpectedly. Starting it again.")
            self._end_servers()
        raise MemoryUnavailable("The memory server keeps ending. Check the free memory and disk space.")

    def _serve(self, model: Path) -> None:
        """Returns when a server that was running dies."""
        postgres = Postgres(self._plan)
        cluster = postgres.prepare()
        self._state.postgres = self._adopt(postgres.start())
        self._wait_for("Memory's database", lambda: postgres.answers(cluster.password))
        port = self._start_hindsight(postgres, cluster, model)
        self._wait_for("Hindsight", lambda: _healthy(port))
        self._files.last_used.touch()
        self._announce("", "ready")
        while all(child.poll() is None for child in self._children):
            self._pause()
            if time.time() - self._files.last_used.stat().st_mtime > self._plan.idle_seconds:
                raise _Leave("It was idle for a long time.")

    def _start_hindsight(self, postgres: Postgres, cluster: Cluster, model: Path) -> int:
        port, key = free_port(), secrets.token_urlsafe(32)
        settings = {
            "DATABASE_URL": postgres.url(cluster.password),
            "DB_POOL_MIN_SIZE": "2",
            "DB_POOL_MAX_SIZE": "20",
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
            "EMBEDDINGS_ONNX_BATCH_SIZE": "8",  # 32 long texts at once take 400 MB more, and no less time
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
        command = [sys.executable, "-P", "-m", "hindsight_api.main"]
        self._state.url, self._state.key = f"http://127.0.0.1:{port}", key
        self._state.identity, self._state.own_model = cluster.identity, self._plan.llm.get("LLM_MODEL")
        child = subprocess.Popen(command, env=environment, cwd=self._plan.folder, stdout=subprocess.DEVNULL)
        self._state.hindsight = self._adopt(child)
        return port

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
            if any(child.poll() is not None for child in self._children):
                raise MemoryUnavailable(f"{what} ended while starting.")
            if time.monotonic() > deadline:
                raise MemoryUnavailable(f"{what} did not finish starting within {seconds:.0f} seconds.")
            self._pause()

    def _pause(self) -> None:
        time.sleep(0.2)
        if self._signalled or self._files.stop_request.exists() or not self._files.last_used.exists():
            raise _Leave("It was stopped.")

    def _on_signal(self, *_: object) -> None:
        self._signalled = True

    def _end_servers(self) -> None:
        if self._state.hindsight:
            self._state.hindsight.end(signal.SIGTERM, grace=5)
        if self._state.postgres:
            self._state.postgres.end(signal.SIGINT)  # its fast shutdown
        for child in self._children:
            child.wait()
        self._children, self._state.hindsight, self._state.postgres = [], None, None

    def _announce(self, detail: str, phase: Phase = "starting") -> None:
        self._state.phase, self._state.detail = phase, detail
        if self._plan.folder.exists():  # never bring back a home that was deleted
            self._files.write(self._state)


def _healthy(port: int) -> bool:
    with (
        contextlib.suppress(OSError, http.client.HTTPException),
        contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout=2)) as connection,
    ):
        connection.request("GET", "/health")
        return connection.getresponse().status == 200
    return False
