"""A private working folder that does not outlive its process, however that ends."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

_PREFIX, _IN_USE = ".precedent-unfinished-", "in-use"
# Its input ends when this process does, also by a signal that cannot be caught.
_SWEEPER = "import shutil, sys; sys.stdin.read(); shutil.rmtree(sys.argv[1], ignore_errors=True)"


@contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    """By default in the system's temporary folder."""
    _clear_abandoned(parent or Path(tempfile.gettempdir()))
    with tempfile.TemporaryDirectory(prefix=_PREFIX, dir=parent) as name:
        folder = Path(name).absolute()
        sweep = [sys.executable, "-I", "-S", "-c", _SWEEPER, str(folder)]
        quiet = subprocess.DEVNULL
        with (
            subprocess.Popen(sweep, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, start_new_session=True),
            FileLock(folder / _IN_USE),
        ):
            yield folder


def _clear_abandoned(parent: Path) -> None:
    """What a machine that stopped left. A folder is filled only once it is locked, and a lock dies with its process."""
    for folder in list(parent.glob(f"{_PREFIX}*")):
        with suppress(OSError):  # it is in use, or is someone else's
            if not folder.is_symlink() and any(path.name != _IN_USE for path in folder.iterdir()):
                with FileLock(folder / _IN_USE, timeout=0):
                    pass
                shutil.rmtree(folder)
