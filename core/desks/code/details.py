"""The details of an audit's report: its findings and their fixes."""

from typing import Literal, NamedTuple, Self

from pydantic import BaseModel

from core.desks.code.case import Severity
from core.engine.cases import Details
from core.errors import BadInput
from core.evidence.report import Report

Origin = Literal["mechanical", "precedent", "model"]
UNTESTED = "proposed, not tested"
LOGIC = "logic"  # the rule of a bug that a model found


class Edit(NamedTuple):
    start: int
    end: int
    text: str

    def moved(self, by: int) -> "Edit":
        return Edit(self.start + by, self.end + by, self.text)

    def collides(self, other: "Edit") -> bool:
        return self != other and self.start < other.end and other.start < self.end


class Step(BaseModel, frozen=True):
    """One line on a value's way from its source to a sink."""

    path: str
    line: int
    code: str

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}"


class Proposal(BaseModel):
    """A fix for one finding."""

    label: str = UNTESTED
    origin: Origin
    note: str
    differs: str = ""  # how the code behaves differently on good input. The note ends with it
    diff: str
    in_patch: bool  # false where it overlaps another fix
    edits: list[Edit]  # by character, in the masked text of the finding's file
    after: str  # the finding's context with this fix made


class CodeFinding(BaseModel):
    """One finding."""

    id: str  # the same wherever in its function the code moves
    rule: str
    cwe: int | None
    path: str
    line: int
    end_line: int
    lines: list[int]
    severity: Severity
    title: str
    detail: str
    why: str
    tools: list[str]
    language: str
    function: str
    code: str
    context: str  # its function, or the statements around it
    file: int  # which of the case's files
    precedent: str | None = None
    match: Literal["structure", "weakness"] | None = None
    patterns: list[str] = []  # the learned rules that see it, whichever rule reports it
    flow: list[Step] = []  # from the source to the sink
    fix: Proposal | None = None
    no_fix: str | None = None  # why it has none
    dismissed: str | None = None  # the reason

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}"


class CommonPattern(BaseModel):
    """A learned pattern that fits so many places that it may be a habit. A person says which it is."""

    fix: str  # the key of the fixed bug that taught it
    rule: str
    title: str
    severity: Severity  # of its findings, if it is a bug
    places: list[str]


class CodeDetails(Details):
    findings: list[CodeFinding] = []  # the worst first
    dismissed: list[CodeFinding] = []
    common_patterns: list[CommonPattern] = []
    patch: str = ""  # every fix but a model's, with secrets masked
    not_checked: dict[str, str] = {}  # the reason, by path
    files: int = 0
    lines: int = 0  # in the languages that are checked
    base: str | None = None
    already_there: int = 0  # findings in the files read that the base has too, which are not listed
    skipped: list[str] = []  # vendored folders and minified files
    folder: str = ""  # the way from the repository's root to where the paths count from
    model_findings: list[CodeFinding] = []
    model_fixes: dict[str, Proposal] = {}  # by the id of a finding that has no other fix

    @classmethod
    def of(cls, report: Report) -> Self:
        if report.desk != "code":
            raise BadInput(f"{report.id} is not the report of a code audit.")
        return super().of(report)


def findings_of(
    report: Report, part: Literal["findings", "dismissed", "model_findings"] = "findings"
) -> list[CodeFinding]:
    """An audit's findings as objects, each with a model's fix where it has no other."""
    details = CodeDetails.of(report)
    found = {"findings": details.findings, "dismissed": details.dismissed, "model_findings": details.model_findings}
    for finding in found[part]:
        finding.fix = finding.fix or details.model_fixes.get(finding.id)
        finding.no_fix = None if finding.fix else finding.no_fix
    return found[part]
