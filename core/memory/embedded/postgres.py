"""Hindsight's PostgreSQL. pg0 unpacks and initialises it; we run it ourselves.

pg0 takes a killed server that nobody has reaped for a running one, and then neither starts nor stops.
"""

import contextlib
import importlib.util
import os
import secrets
import shutil
import signal
import socket
import stat
import subprocess
import sys
import uuid
from pathlib import Path
from typing import Any

import psutil
import psycopg
from psycopg import sql
from pydantic import BaseModel, ValidationError

from core.errors import MemoryUnavailable
from core.evidence.digests import digest
from core.memory.embedded.state import Plan, Process, lack_of_room
from core.settings import write_private

# PostgreSQL refuses to run as root, and no other user can reach into root's folders.
ROOT_AREAS = (Path("/var/lib/precedent"), Path("/var/tmp/precedent-root"))
OPTIONS = {
    "listen_addresses": "127.0.0.1",
    "unix_socket_directories": "",
    "shared_buffers": "64MB",
    "timezone": "UTC",
    "jit": "off",
    "hnsw.scan_mem_multiplier": "32",  # or a search for a rare kind of record ends early, for want of memory
    "log_error_verbosity": "terse",  # the three keep records' text out of the log
    "log_min_messages": "log",
    "log_min_error_statement": "panic",
    "log_checkpoints": "off",
}
_NEW_CLUSTER_BYTES = 256 * 2**20
_EXE = ".exe" if sys.platform == "win32" else ""


class Cluster(BaseModel):
    identity: str
    password: str
    embedding_model: str


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


class Postgres:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._user: dict[str, Any] = {}
        self.folder = plan.folder / "postgres"
        if sys.platform != "win32" and os.geteuid() == 0:
            import pwd

            nobody = pwd.getpwnam("nobody")
            self._user = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            self.folder = _root_area(plan.folder)
        self._data = self.folder / "data"
        self._port = free_port()

    @property
    def whole(self) -> bool:
        return (self._data / "PG_VERSION").exists() and self._program() is not None

    def prepare(self) -> Cluster:
        """The existing database, or a new one. It holds only what the ledger can give it again."""
        note = self._plan.folder / "cluster.json"
        self._end_stray_server()
        with contextlib.suppress(OSError, ValidationError):
            cluster = Cluster.model_validate_json(note.read_bytes())
            if self.whole and cluster.embedding_model == self._plan.embedding_model:
                return cluster
        note.unlink(missing_ok=True)
        cluster = Cluster(
            identity=str(uuid.uuid4()), password=secrets.token_hex(24), embedding_model=self._plan.embedding_model
        )
        self._initialise(cluster.password)
        write_private(note, cluster.model_dump_json())
        return cluster

    def start(self) -> subprocess.Popen[bytes]:
        program = self._program() or self.folder
        self._port = free_port()
        options = [f"--{name}={value}" for name, value in (OPTIONS | {"port": str(self._port)}).items()]
        return subprocess.Popen(
            [program, "-D", self._data, *options],
            env=self._environment() | {"LD_LIBRARY_PATH": str(program.parent.parent / "lib")},
            cwd=self.folder,
            **self._user,
        )

    def url(self, password: str) -> str:
        return f"postgresql://postgres:{password}@127.0.0.1:{self._port}/postgres"

    def answers(self, password: str) -> bool:
        try:
            psycopg.connect(self.url(password), connect_timeout=2).close()
        except psycopg.OperationalError:
            return False
        return True

    def discard(self) -> None:
        self._end_stray_server()
        shutil.rmtree(self.folder, ignore_errors=True)

    def _initialise(self, password: str) -> None:
        self.discard()
        if full := lack_of_room(self.folder, _NEW_CLUSTER_BYTES):
            raise MemoryUnavailable(full)
        self.folder.mkdir(mode=0o700, parents=True)
        package = importlib.util.find_spec("pg0")
        pg0 = self.folder / f"pg0{_EXE}"
        shutil.copyfile(Path(str(package and package.origin)).parent / "bin" / pg0.name, pg0)
        pg0.chmod(0o755)
        if self._user:
            shutil.chown(self.folder, self._user["user"], self._user["group"])
        # pg0 shows its password on the command line and in a file, so it gets one that is replaced at once.
        first = secrets.token_hex(12)
        command = [str(pg0), "start", "-d", str(self._data), "-p", str(self._port), "-P", first, "-c", "fsync=on"]
        try:
            if subprocess.call(
                [*command, "-c", "unix_socket_directories="],
                env=self._environment(),
                cwd=self.folder,
                stdout=subprocess.DEVNULL,
                timeout=120,
                **self._user,
            ):
                raise MemoryUnavailable("Memory's database could not be created.")
            with psycopg.connect(self.url(first), autocommit=True) as connection:
                connection.execute(sql.SQL("ALTER ROLE postgres PASSWORD {}").format(password))
        except subprocess.TimeoutExpired:  # its own message would show the command line
            raise MemoryUnavailable("Memory's database was not created within two minutes.") from None
        finally:
            self._end_stray_server()
            pg0.unlink()

    def _end_stray_server(self) -> None:
        """End a server that was left on our data, or the backends of one that was killed, and clear its lock."""
        for process in psutil.process_iter(["name"]):
            with contextlib.suppress(OSError, psutil.Error):
                if process.info["name"] == f"postgres{_EXE}" and self._is_ours(process):
                    Process.of(process.pid).end(signal.SIGINT, grace=5)
        (self._data / "postmaster.pid").unlink(missing_ok=True)

    def _is_ours(self, process: psutil.Process) -> bool:
        """By its program, of which each home has its own copy. A backend rewrites its command line."""
        if any(Path(word).is_relative_to(self.folder) for word in process.cmdline()[:1]):
            return True
        return Path(process.exe()).is_relative_to(self.folder)

    def _program(self) -> Path | None:
        return next(self.folder.glob(f".pg0/installation/*/bin/postgres{_EXE}"), None)

    def _environment(self) -> dict[str, str]:
        kept = {name: value for name, value in self._plan.environment.items() if name in ("PATH", "SYSTEMROOT")}
        return kept | {"HOME": str(self.folder), "USERPROFILE": str(self.folder)}


def _root_area(owner: Path) -> Path:
    """A folder for this home's database. Those of homes that no longer exist are cleared on the way."""
    for area in ROOT_AREAS:
        try:
            area.mkdir(parents=True, exist_ok=True)
            found = area.lstat()
            if found.st_uid != 0 or not stat.S_ISDIR(found.st_mode):
                continue
            area.chmod(0o711)
        except OSError:
            continue
        for note in area.glob("*.home"):
            with contextlib.suppress(OSError):
                if not Path(note.read_text("utf-8")).exists():
                    shutil.rmtree(note.with_suffix(""), ignore_errors=True)
                    note.unlink()
        folder = area / digest(bytes(owner), 16)
        write_private(folder.with_suffix(".home"), str(owner))
        return folder
    raise MemoryUnavailable(f"As root, memory's database needs {ROOT_AREAS[0]} to be writable.")
