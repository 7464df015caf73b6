"""A flaw at a place in a file, and the edits that would mend it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from core.desks.code.case import Severity
from core.desks.code.details import Edit, Origin, Step
from core.desks.code.reading.syntax.units import Unit
from core.desks.code.rules.python.project import Project
from core.desks.code.rules.weaknesses import WEAKNESSES

LONGEST_SPAN = 20  # lines; a tool that marks a whole function would otherwise touch every flaw in it


@dataclass(frozen=True)
class Repair:
    edits: Sequence[Edit]  # in the text of the flaw's unit
    note: str
    origin: Origin = "mechanical"
    differs: str = ""  # how the code behaves differently on good input


@dataclass
class Flaw:
    rule: str
    line: int  # in the text of its unit
    end_line: int
    detail: str
    severity: Severity
    title: str
    why: str
    cwe: int | None = None
    built_on: Sequence[int] = ()  # the earlier lines that lead up to it
    tools: list[str] = field(default_factory=list)
    mark: str = ""  # what tells it from another flaw in the same words
    imported: bool = False  # only another tool reports it
    trail: Sequence[Step] = ()  # the way of a value from outside, from its source to the sink
    no_fix: str = ""  # why it cannot be mended mechanically
    remote: bool = False  # a request's value reaches it
    inputs: int = 0  # how many unsafe values reach it
    old: bool = False  # the base of the change has it too
    repeats: list[str] = field(default_factory=list)  # the keys of the fixed bugs whose pattern it has
    # Ways to mend it, the best first. Each is worked out only when it is wanted.
    repairs: list[Callable[[], Repair | None]] = field(default_factory=list)

    @classmethod
    def of(cls, rule: str, lines: tuple[int, int], detail: str, tool: str, severity: Severity | None = None) -> "Flaw":
        kind = WEAKNESSES[rule]
        return cls(rule, *lines, detail, severity or kind.severity, kind.title, kind.why, kind.cwe, tools=[tool])

    @property
    def lines(self) -> list[int]:
        return sorted({*self.built_on, *range(self.line, self.end_line + 1)})

    def touches(self, first: int, last: int) -> bool:
        return any(first <= line <= last for line in self.lines)


def applied(text: str, edits: Iterable[Edit]) -> str:
    """All places count in the original text, so no edit shifts another. Equal edits are made once."""
    pieces, done = [], 0
    for edit in sorted(dict.fromkeys(edits), key=lambda edit: (edit.start, edit.end)):
        pieces += [text[done : edit.start], edit.text]
        done = edit.end
    return "".join([*pieces, text[done:]])


@dataclass
class CheckedFile:
    unit: Unit
    flaws: list[Flaw] = field(default_factory=list)
    cleared: set[tuple[str, int]] = field(default_factory=set)  # a rule, and a line that was seen to be safe from it
    gap: str = ""  # why some of the checks could not read it
    project: Project = field(default_factory=Project)  # the files into which its calls were followed

    def is_new(self, flaw: Flaw) -> bool:
        """A diff answers only for what it changes, and no file for its scaffolding."""
        changed = self.unit.file.changed
        lines = [line for line in flaw.lines if line in self.unit.extent]
        touched = changed is None or any(self.unit.file_line(line) in changed for line in lines)
        return not flaw.old and (flaw.imported or (bool(lines) and touched))
