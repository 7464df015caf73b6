"""What the operator asked to have supervised, and within which limits."""

import re
import shlex
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path

from core.desks.code.reading.secrets import masked
from core.errors import BadInput
from core.evidence.digests import digest
from core.evidence.records import slug
from core.evidence.redaction import MASK, redact

WINDOW = 600  # seconds within which restarts and repairs count against their budgets
MAX_REPAIRS = 3  # a service that needs more has something else wrong with it
LONGEST_PAUSE = 30  # seconds
LEAST_TRIAL = 30  # seconds
SECRET_NAME = re.compile(r"pass|pwd|secret|token|credential|auth|key$|dsn|cookie", re.IGNORECASE)
_LARGEST = 1e9  # more overflows a timer; the comparison also keeps out nan and inf


def fingerprint(*parts: object) -> str:
    return digest("\0".join(map(str, parts)), 10)


@dataclass(frozen=True)
class Job:
    """A command to supervise from a folder, and the check that a patch must pass."""

    command: tuple[str, ...]
    check: str
    folder: Path
    environment: Mapping[str, str] = field(repr=False)  # the service's, credentials and all
    _: KW_ONLY
    apply: bool = False
    name: str = ""
    pipeline: bool = False
    reproduce: bool = False
    healthy_after: float | None = None
    health: str = ""  # a shell command that must pass at the end of a patch's trial
    restarts: int = 0  # more declares that the job is safe to run again
    pause: float = 0.25  # before the first restart; it doubles with each
    check_timeout: float = 300
    check_variables: tuple[str, ...] = ()
    max_lines: int = 40
    output: int | None = None  # a file descriptor for the service's standard output; by default it has ours
    quiet: bool = False  # shows nothing that the service prints

    def __post_init__(self) -> None:
        if not self.command or not self.command[0].strip():
            raise BadInput("Give the command to supervise after --, as in: heal --check 'pytest -q' -- python app.py")
        if not self.check.strip():
            raise BadInput("--check needs a command that fails while the bug is there and passes once it is fixed.")
        if not self.folder.is_dir():
            raise BadInput(f"{self.folder} is not a folder.")
        if not all(0 < number < _LARGEST for number in (self.trial(0), self.check_timeout, self.max_lines)):
            raise BadInput("--healthy-after, --check-timeout and --max-lines must be above zero.")
        if not all(0 <= number < _LARGEST for number in (self.restarts, self.pause)):
            raise BadInput("--restarts and --pause must be zero or more.")
        object.__setattr__(self, "folder", self.folder.resolve())

    def trial(self, crashed_after: float) -> float:
        """How long a patched service must stay up. By default, well past the point at which it crashed."""
        return max(LEAST_TRIAL, 2 * crashed_after) if self.healthy_after is None else self.healthy_after

    @property
    def title(self) -> str:
        """Its given name, or else that of the script or module that it runs."""
        words = self.command
        script = next((Path(word).stem for word in words if word.endswith(".py") and " " not in word), "")
        module = words[words.index("-m") + 1] if "-m" in words[:-1] else ""
        return self.name.strip() or script or module or Path(words[0]).name

    @property
    def id(self) -> str:
        return f"{slug(self.title)[:40]}-{fingerprint(self.folder, self.name.strip() or self.command)}"

    @property
    def shown_command(self) -> str:
        return redact(shlex.join(self.command))

    def without_secrets(self, text: str) -> str:
        """What the service printed, less the values of its own secret variables and any other secret."""
        for name, value in self.environment.items():
            if SECRET_NAME.search(name) and len(value) >= 6 and name not in ("PWD", "OLDPWD"):
                text = text.replace(value, MASK)
        return redact(masked(text)[0])
