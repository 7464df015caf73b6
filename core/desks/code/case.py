"""What is submitted for an audit, and the settings that it is judged by."""

import re
from typing import ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field, field_serializer

from core.engine.cases import Case, Thresholds

PYTHON, JAVASCRIPT, TYPESCRIPT = "python", "javascript", "typescript"
SCRIPTS = (JAVASCRIPT, TYPESCRIPT)
CHECKED = (PYTHON, *SCRIPTS)
TEMPLATES = "html"
SETTINGS, PROSE, DIFF, UNKNOWN = "settings", "text", "diff", "an unknown language"

BOM = "\ufeff"
Severity = Literal["low", "medium", "high", "critical"]
DEEPEST_CALLS = 5  # that a value is followed through, one within another
KEPT_CHARACTERS = 400_000  # of code, with a saved report
_SECRET_CWES = {259, 321, 798}
_SECRET_SCANNERS = re.compile(r"(?i)gitleaks|trufflehog|ggshield")


class Secret(BaseModel):
    model_config = ConfigDict(frozen=True)

    line: int
    placeholder: str
    kind: str
    name: str = ""  # what the code calls it
    certain: bool = False  # by its own form, whatever it is called
    plain: bool = False  # a word, as people choose for a database that is thrown away
    live: bool = True  # its value has the form of one that is in use, and is not of a kind that is meant to be public
    mark: str = ""  # 12 bits of its hash: enough to notice a new value, too few to recover one


class CodeFile(BaseModel):
    model_config = ConfigDict(frozen=True)

    path: str
    language: str
    text: str = Field(repr=False)  # with one kind of line end and, once in a case, with its secrets masked
    secrets: list[Secret] = []
    snippet: bool = False  # cut out of a program, so that it may use names that it does not define
    first_line: int = 1
    changed: list[int] | None = None  # for a diff: the lines that it adds, or that border on what it removes
    only_calls: list[str] = []  # of a file that is as at the base: its functions that call what changed
    encoding: str = "utf-8"
    bom: bool = False
    crlf: bool = False  # how most of its lines end
    other_endings: list[int] = []  # the lines that end the other way, counted from 0

    @property
    def is_hunk(self) -> bool:
        return self.snippet and self.changed is not None

    @property
    def is_wide(self) -> bool:
        """No patch tool reads these encodings."""
        return self.encoding.startswith(("utf-16", "utf-32"))

    @property
    def line_count(self) -> int:
        return self.text.count("\n") + (self.text[-1:] not in ("", "\n"))

    @classmethod
    def of(cls, path: str, language: str, written: str, encoding: str = "utf-8") -> "CodeFile":
        """Keeps what is needed to write the file again, byte for byte."""
        endings = re.findall(r"\r\n|\r|\n", written) if "\r" in written else []
        crlf = 2 * endings.count("\r\n") > len(endings)
        return cls(
            path=path,
            language=language,
            text=written.removeprefix(BOM).replace("\r\n", "\n").replace("\r", "\n"),
            encoding=encoding,
            bom=written.startswith(BOM),
            crlf=crlf,
            other_endings=[place for place, ending in enumerate(endings) if (ending == "\r\n") != crlf],
        )


class ToolResult(BaseModel):
    model_config = ConfigDict(frozen=True)

    tool: str
    rule: str
    title: str = ""
    message: str
    path: str
    line: int
    end_line: int
    severity: Severity
    cwes: list[int] = []
    graded: bool = True  # whether the severity is the tool's own judgement

    @property
    def is_secret(self) -> bool:
        named = re.search(r"(?i)^[BS]10[567]$|secret|hard-?coded.?(?:pass|cred|key|token)|api.?key", self.rule)
        return bool(named or _SECRET_CWES.intersection(self.cwes) or _SECRET_SCANNERS.search(self.tool))


class CodeThresholds(Thresholds):
    block_at: Severity = Field("high", title="Block at", description="The least severity that blocks.")
    review_at: Severity = Field("low", title="Review at", description="The least severity that asks for a review.")
    repeated_dismissals: int = Field(
        3, ge=2, le=100, title="Dismissals that make a belief",
        description="From this many dismissals of one rule, its new findings say so.",
    )  # fmt: skip


class Submission(Case):
    """Code with its secrets masked, and what other tools reported of it."""

    desk: ClassVar[str] = "code"
    verbatim: ClassVar[tuple[str, ...]] = ("files", "reported", "earlier", "library", "values")  # masked as code

    title: str
    files: list[CodeFile]
    reported: list[ToolResult] = []
    unread: dict[str, str] = {}
    passed_over: list[str] = []
    skipped: list[str] = []  # vendored folders and minified files
    folder: str = ""  # the way from the repository's root to where the paths count from
    base: str | None = None  # the commit or branch since which a finding must be new
    earlier: list[CodeFile] = Field([], exclude=True, repr=False)  # the changed and deleted files, at the base
    # The checkout's other Python files, by path. Each is masked only if a call is followed into it.
    library: dict[str, str] = Field({}, exclude=True, repr=False)
    # What each placeholder stands for. It is never saved, and only a download puts it back.
    values: dict[str, str] | None = Field(None, exclude=True, repr=False)

    @field_serializer("files")
    def _only_if_small(self, files: list[CodeFile]) -> list[CodeFile]:
        """Settings and prose are read for secrets alone, so they are saved without their text."""
        kept = [file.model_copy(update={"text": ""}) if file.language in (PROSE, SETTINGS) else file for file in files]
        return kept if sum(len(file.text) for file in kept) <= KEPT_CHARACTERS else []
