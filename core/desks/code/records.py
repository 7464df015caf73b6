"""What the desk keeps besides fixed bugs: dismissals, how patterns fared, and what the supervisor saw and tried.

No crash or patch is precedent: only a patch that held becomes a `Fix`.
"""

import re
from datetime import date, datetime
from typing import ClassVar, Literal

from pydantic import BaseModel

from core.evidence.records import Body, Standing, slug

Scope = Literal["finding", "file", "folder", "workspace"]
PatternState = Literal["active", "on_trial", "held_back", "no_pattern"]
ServiceState = Literal["running", "on_trial", "finished", "stopped", "needs_person"]
Cause = Literal["bug", "signal", "memory", "dependency", "exit"]
PatchState = Literal["refused", "proposed", "on_trial", "held", "rolled_back", "undone", "left"]

STATE_WORDS: dict[PatternState, str] = {
    "active": "Active",
    "on_trial": "On trial",
    "held_back": "Held back",
    "no_pattern": "No pattern",
}
SERVICE_WORDS: dict[ServiceState, str] = {
    "running": "running",
    "on_trial": "running with a patch on trial",
    "finished": "finished",
    "stopped": "stopped",
    "needs_person": "stopped for a person",
}
PATCH_WORDS: dict[PatchState, str] = {
    "refused": "refused",
    "proposed": "proposed, not applied",
    "on_trial": "applied, on trial",
    "held": "held",
    "rolled_back": "failed and rolled back",
    "undone": "undone before it was judged",
    "left": "left to a person who edited the file",
}


def is_paste(path: str) -> bool:
    """Every paste has the same name, which so says nothing of where its code is."""
    return bool(re.fullmatch(r"pasted(?:\.(?:py|js|ts))?", path))


class Dismissal(Body):
    """A person's word that a finding is no flaw."""

    kind: ClassVar[str] = "dismissals"
    standing: ClassVar[Standing] = Standing.STATEMENT

    rule: str
    title: str
    scope: Scope
    path: str
    finding: str  # the id of the one that was dismissed
    reason: str
    on: date
    paste: str = ""  # a digest of the pasted code, where the finding was in a paste

    @property
    def reach(self) -> str:
        if is_paste(self.path) and self.scope != "workspace":
            return "one finding in one paste" if self.scope == "finding" else "all of one paste"
        places = {"finding": f"one finding in {self.path}", "file": f"all of {self.path}", "workspace": "every file"}
        return places.get(self.scope) or f"everything under {self._folder or './'}"

    @property
    def _folder(self) -> str:
        return self.path[: self.path.rfind("/") + 1]

    def covers(self, finding_id: str, rule: str, path: str, paste: str = "") -> bool:
        if is_paste(self.path) and self.scope != "workspace":
            is_whole = self.scope != "finding" and bool(self.paste) and rule == self.rule
            return self.paste in ("", paste) and (is_whole or finding_id == self.finding)
        if self.scope == "finding":
            return finding_id == self.finding
        within = {"file": path == self.path, "folder": path.startswith(self._folder), "workspace": True}
        return rule == self.rule and within[self.scope]

    def natural_key(self) -> str:
        key = self.finding if self.scope == "finding" else slug(f"{self.rule} {self.reach}")
        return f"{key}-{self.paste}" if self.paste else key

    def account(self) -> str:
        return f"On {self.on}, “{self.title}” was dismissed for {self.reach}: {self.reason}"

    def happened_at(self) -> date:
        return self.on


class Sighting(BaseModel, frozen=True):
    place: str
    code: str


class Sample(BaseModel, frozen=True):
    """What a pattern matched in one body of code. The search stops once it is known to be noisy."""

    name: str
    lines: int
    allowed: int
    matches: tuple[Sighting, ...]

    @property
    def is_noisy(self) -> bool:
        return len(self.matches) > self.allowed

    def sentence(self) -> str:
        count = len(self.matches)
        how_many = f"{'at least ' * self.is_noisy}{count or 'no'} {'match' if count <= 1 else 'matches'}"
        return f"{how_many} in {self.lines:,} lines of {self.name}"


class PatternTrial(Body):
    """How a pattern fared on its own fix, and on other code."""

    kind: ClassVar[str] = "pattern_trials"
    standing: ClassVar[Standing] = Standing.ASSESSMENT

    rule: str
    tells_apart: bool = True  # it finds its own bug before the fix, and is silent after it
    repository: Sample | None = None
    corpus: Sample | None = None

    @property
    def samples(self) -> list[Sample]:
        return [sample for sample in (self.repository, self.corpus) if sample]

    def natural_key(self) -> str:
        return slug(self.rule)

    def account(self) -> str:
        return f"The pattern {self.rule} had {' and '.join(one.sentence() for one in self.samples) or 'no trial'}."

    def labels(self) -> set[str]:
        return {"tried"}


class PatternRuling(Body):
    """A person's word on a pattern: where it applies, and whether it counts."""

    kind: ClassVar[str] = "pattern_rulings"
    standing: ClassVar[Standing] = Standing.STATEMENT

    rule: str
    folder: str = ""
    names: tuple[str, ...] = ()
    promoted: bool = False
    held_back: bool = False  # what it fits is a habit of the code, and no bug
    dismissals_seen: tuple[str, ...] = ()  # the keys of those that the promotion overrules
    on: date

    @property
    def reach(self) -> str:
        under = f" under {self.folder}" if self.folder else ""
        return f"code{under}" + (f" that names {' or '.join(self.names)}" if self.names else "")

    def natural_key(self) -> str:
        return slug(self.rule)

    def account(self) -> str:
        what = "promoted, for" if self.promoted else "held back, for" if self.held_back else "set to"
        return f"On {self.on}, the pattern {self.rule} was {what} all {self.reach}."

    def happened_at(self) -> date:
        return self.on


class Service(Body):
    kind: ClassVar[str] = "services"
    standing: ClassVar[Standing] = Standing.ASSESSMENT

    id: str
    name: str
    folder: str
    command: str
    check: str
    applies: bool
    pipeline: bool
    state: ServiceState
    note: str = ""
    at: datetime
    # The supervisor's process, by which a page can tell that it was killed.
    host: str
    pid: int
    born: float

    def natural_key(self) -> str:
        return self.id

    def account(self) -> str:
        return f"The service {self.name} is {SERVICE_WORDS[self.state]}. {self.note}".strip()

    def happened_at(self) -> date:
        return self.at.astimezone().date()


class Crash(Body):
    kind: ClassVar[str] = "crashes"
    standing: ClassVar[Standing] = Standing.ASSESSMENT
    verbatim: ClassVar[tuple[str, ...]] = ("reproducer",)  # masked as code

    id: str
    service: str
    at: datetime
    cause: Cause
    status: int
    exception: str = ""
    message: str = ""
    path: str = ""
    line: int = 0
    function: str = ""
    traceback: str = ""
    reproducer: str = ""
    survived: bool = False  # a handler or a thread failed, and the process went on

    @property
    def headline(self) -> str:
        what = ": ".join(filter(None, (self.exception, self.message)))
        return f"{what} ({self.path}, line {self.line})" if self.path else what

    def natural_key(self) -> str:
        return self.id

    def account(self) -> str:
        return f"The service {self.service} {'survived an exception' if self.survived else 'crashed'}. {self.headline}"

    def happened_at(self) -> date:
        return self.at.astimezone().date()


class Patch(Body):
    kind: ClassVar[str] = "patches"
    standing: ClassVar[Standing] = Standing.ASSESSMENT
    verbatim: ClassVar[tuple[str, ...]] = ("diff",)  # masked as code

    id: str
    service: str
    crash: str
    at: datetime
    path: str
    place: str  # a digest of the project, the file and the code that it replaces
    diff: str
    precedent: str
    by: Literal["pattern", "model"]
    state: PatchState
    note: str = ""
    failed: bool = False  # the service crashed again with it, so it is not tried here a second time
    fix: str = ""  # the key of the fix that it became

    def natural_key(self) -> str:
        return self.id

    def account(self) -> str:
        return f"A patch to {self.path}, adapted from {self.precedent}: {PATCH_WORDS[self.state]}. {self.note}".strip()

    def labels(self) -> set[str]:
        return {f"failed:{self.place}"} if self.failed else set()

    def happened_at(self) -> date:
        return self.at.astimezone().date()
