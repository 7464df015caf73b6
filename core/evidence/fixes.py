"""A bug that was really fixed. The code audit, the supervisor and incident triage all read these."""

import keyword
import re
from datetime import date
from typing import ClassVar, Literal

from core.evidence.digests import digest
from core.evidence.events import Outage
from core.evidence.records import Body, Draft, Standing, slug
from core.evidence.redaction import redact

_MOST_NAMES = 40


def names_in(code: str) -> str:
    names = (name for name in re.findall(r"[^\W\d]\w{2,40}", code) if not keyword.iskeyword(name))
    return " ".join(list(dict.fromkeys(names))[:_MOST_NAMES]).replace("_", " ")


class Fix(Body):
    kind: ClassVar[str] = "fixes"
    standing: ClassVar[Standing] = Standing.OUTCOME
    verbatim: ClassVar[tuple[str, ...]] = ("before", "after")  # code is masked as it is read, so that it parses

    title: str
    language: str = "python"
    before: str
    after: str
    fixed_on: date | None = None
    lesson: str = ""
    origin: Literal["import", "git", "shipped", "supervisor"] = "import"
    cwe: int | None = None
    path: str = ""
    severity: Literal["low", "medium", "high", "critical"] | None = None
    # What the audit made of it, kept so that thousands of fixes need not be read again for each question.
    weaknesses: list[str] = []  # its names for what the fix removed
    shape: str = ""  # of the pattern, if one was learned
    read_as: str = ""  # a digest of what the shape rests on. If that changes, the fix is read afresh
    # Of the crash that it mended, where one was seen.
    service: str = ""
    exception: str = ""
    message: str = ""
    function: str = ""
    crashed_on: date | None = None
    pipeline: bool = False  # whether that service loads data

    def natural_key(self) -> str:
        change = digest(f"{self.before}\n{self.after}", 6)
        return f"{slug(self.title)[:50].strip('-')}-{change}"

    def account(self) -> str:
        when = f", fixed on {self.fixed_on}" if self.fixed_on else ""
        crash = f" It crashed {self.service or 'a service'} with {self.exception}." if self.exception else ""
        story = f"{self.title.rstrip('.')}{when}.{crash} {self.lesson}".strip()
        return redact(f"{story}\nBefore:\n{self.before}\nAfter:\n{self.after}")

    def subject(self) -> str:
        """With the names in the faulty code, by which other code like it recalls the fix."""
        return redact(" ".join(filter(None, (f"{self.title}.", self.exception, names_in(self.before)))))

    def labels(self) -> set[str]:
        crash = {f"exception:{self.exception}"} if self.exception else set()
        return {f"language:{self.language}", f"origin:{self.origin}", *crash}

    def happened_at(self) -> date | None:
        return self.fixed_on

    def echoes(self, key: str, source: str) -> list[Draft]:
        if not (self.pipeline and self.crashed_on):
            return []
        text = f"{self.service} was down with {self.exception}: {self.title}"
        outage = Outage(cause="pipeline", starts=self.crashed_on, ends=self.fixed_on, text=text)
        return [Draft(f"fix-{key}", outage, source)]
