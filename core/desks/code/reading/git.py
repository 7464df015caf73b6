"""Commits, from a repository or from the saved output of `git log -p` or `git format-patch`."""

import re
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from email.utils import parsedate_to_datetime
from pathlib import Path

from core.desks.code.reading.diffs import Hunk, read_diff
from core.desks.code.reading.files import decoded
from core.errors import BadInput
from core.intake.files import MAX_BYTES, Upload

FIX_WORDS = "fix|bug|crash|regress|vulnerab|security|cve-|inject|leak|prevent|guard|handle|correct|avoid|repair|resolve"
_SECONDS = 120
_CONTEXT = 2000  # lines, so that a hunk holds its whole function
_START = re.compile(r"^(?:commit|From) ([0-9a-f]{7,64})\b.*$", re.MULTILINE)
# A repository's own configuration can name programs for each of these. None of them is started.
_NO_PROGRAMS = ("--no-ext-diff", "--no-textconv", "--no-show-signature")
_PLAIN = ("--no-color", "--no-notes", "--no-decorate", "--pretty=medium", "--date=short", "--no-merges", "-p")
_CODE = ("*.py", "*.js", "*.jsx", "*.mjs", "*.cjs", "*.ts", "*.tsx")


@dataclass(frozen=True)
class Commit:
    id: str
    day: date | None
    subject: str
    body: str
    hunks: list[Hunk]

    @property
    def sounds_like_a_fix(self) -> bool:
        return bool(re.search(rf"(?i)\b(?:hot|bug)?(?:{FIX_WORDS})", self.subject))


def fix_commits(repository: Path, limit: int, since: date | None = None) -> list[Commit]:
    """The latest commits that change code and whose message speaks of a fix."""
    which = ["-i", "-E", f"--grep={FIX_WORDS}", f"--max-count={limit}", *([f"--since={since} 00:00"] if since else [])]
    return _commits(str(repository), _log(repository, ["-U0", *which]))


def commits(repository: Path, ids: Sequence[str]) -> list[Commit]:
    found = []
    for id in ids:
        if not re.fullmatch(r"\w[\w./~^-]*", id) or ".." in id:
            raise BadInput(f"{id} does not name one commit. Give its hash.")
        one = _commits(str(repository), _log(repository, [f"-U{_CONTEXT}", f"{id}^!"]))
        if not one:
            raise BadInput(f"The commit {id} is a merge, or changes no Python, JavaScript or TypeScript.")
        found += one
    return found


def read_log(upload: Upload) -> list[Commit]:
    read = decoded(upload)
    found = _commits(upload.name, read[0].removeprefix("\ufeff")) if read else []
    if not found:
        raise BadInput(f"{upload.name} holds no commits.", "Make it with: git log -p -U40 > history.txt")
    return found


def _log(repository: Path, arguments: list[str]) -> str:
    command = ["git", "-c", "core.fsmonitor=false", "-c", "protocol.allow=never", "-C", str(repository), "log"]
    command += [*_NO_PROGRAMS, *_PLAIN, "--src-prefix=a/", "--dst-prefix=b/", *arguments, "--", *_CODE]
    try:
        ran = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL, timeout=_SECONDS, check=False)
    except FileNotFoundError:
        raise BadInput("git is not installed, so a repository cannot be read.") from None
    except subprocess.TimeoutExpired:
        raise BadInput(f"git took over {_SECONDS} s on {repository}.", "Narrow the search with --since.") from None
    if ran.returncode:
        cause = ran.stderr.decode(errors="replace").strip().partition("\n")[0].removeprefix("fatal: ")
        raise BadInput(f"git could not read {repository}: {cause}.")
    if len(ran.stdout) > MAX_BYTES:
        raise BadInput(f"Those commits are over the limit of {MAX_BYTES >> 20} MB. Ask for fewer.")
    return ran.stdout.decode(errors="replace")


def _commits(name: str, text: str) -> list[Commit]:
    _, *parts = _START.split(text.replace("\r\n", "\n"))
    found = []
    for id, rest in zip(parts[::2], parts[1::2], strict=True):
        head, _, diff = rest.partition("\ndiff --git ")
        fields, _, message = head.strip("\n").partition("\n\n")
        if mailed := re.search(r"^Subject: (?:\[.*?\] )?(.*(?:\n .*)*)", fields, re.MULTILINE):
            message = mailed[1] + "\n\n" + re.split(r"(?m)^---$", message)[0]
        subject, body = [*re.split(r"\n\s*\n", message.strip(), maxsplit=1), ""][:2]
        body = re.sub(r"(?mi)^\s*[\w-]+-(?:by|id): .*$", "", body)
        found.append(Commit(id, _day(fields), " ".join(subject.split()), " ".join(body.split()), read_diff(name, diff)))
    return found


def _day(fields: str) -> date | None:
    stated = re.search(r"^(?:Author)?Date: +(.*)", fields, re.MULTILINE)
    try:
        if stated and re.match(r"\d{4}-", stated[1]):
            return date.fromisoformat(stated[1][:10])
        return parsedate_to_datetime(stated[1]).date() if stated else None
    except ValueError:
        return None
