"""Stack traces of the JVM, .NET, Python, Node, Go, Ruby and PHP, and their innermost application frame.

`TraceReader` finds them in a log. `python_tracebacks` reads Python's own output whole, with every frame and cause.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from pydantic import BaseModel, ConfigDict

PYTHON_HEADING = "Traceback (most recent call last):"
KEPT_FRAMES = 5  # the innermost of the application's own
_HELD_FRAMES = 200  # while a trace is read, which a runaway recursion makes endless

_END = r"\s*(?:~?\[[^\]]*\]|\{)?\s*$"
_PYTHON_FRAME = r'File "(?P<file>{file})", line (?P<line>{line})(?:, in (?P<function>{function}))?'
# In a log, a frame is looked for amid other words. On a line of its own, its names may hold anything.
_PYTHON = re.compile(_PYTHON_FRAME.format(file='[^"]+', line=r"\d+", function=r"\S+") + r"\s*$")
_PYTHON_ALONE = re.compile(r"\s+" + _PYTHON_FRAME.format(file=".+", line=r"\d{1,9}", function=".+"))
_RAISED = re.compile(r"([A-Za-z_][\w.<>]*)(?:: ?(.*))?")
_GO = re.compile(r"^\s*(?P<file>[\w/@.+~-]+\.go):(?P<line>\d+)(?: \+0x[0-9a-f]+)?\s*$")
_GO_CALL = re.compile(r"^\s*(?:created by )?(?P<function>[\w/.*()\[\]-]+?)(?:\([^()]*\)| in goroutine \d+)?\s*$")
_OTHERS = [
    re.compile(pattern)
    for pattern in (
        # JVM
        r"(?:^|\s)at (?:[\w.@-]*/)*(?P<function>[\w$<>]+(?:\.[\w$<>/-]+)+)\((?P<file>[\w$ .<>-]*?)(?::(?P<line>\d+)"
        rf")?\){_END}",
        # .NET
        r"(?:^|\s)at (?P<function>[\w`<>+|.\[\],]+)\(.{0,400}\)(?: in (?P<file>.+):line (?P<line>\d+))?\s*$",
        # Node, with a function's name and without
        r"(?:^|\s)at (?:async |new )?(?P<function>[^\s(]+)(?: \[as \w+\])? \((?P<file>[^()]+?)(?::(?P<line>\d+)"
        rf")?(?::\d+)?\){_END}",
        rf"^\s*at (?:async )?(?P<file>\S+\.\w+|node:\S+?):(?P<line>\d+)(?::\d+)?{_END}",
        # Ruby, PHP
        r"^\s*(?:from )?(?P<file>\S+\.rb):(?P<line>\d+):in [`'](?P<function>[^']+)'(?:: (?P<error>.+))?\s*$",
        r"^\s*#\d+ (?P<file>\S+\.php)\((?P<line>\d+)\): (?P<function>[\w\\:>{}-]+)",
    )
]
_FILLER = re.compile(r"\s*(?:\.\.\.(?: \d+ .*)?|--- End of .*|goroutine \d+ .*|\[signal .*|Stack trace:|[~^]+)\s*$")
_LIBRARY_CODE = re.compile(
    r"(?:javax?|jakarta|jdk|sun|com\.sun|kotlinx?|scala|akka|reactor|okhttp3|okio|feign|retrofit2|redis\.clients|"
    r"org\.(?:springframework|apache|hibernate|postgresql|eclipse|jboss|jooq|glassfish|mariadb|quartz|slf4j)|"
    r"com\.(?:zaxxer|mysql|mchange|google|fasterxml|amazonaws|mongodb|rabbitmq)|software\.amazon|ch\.qos|oracle|"
    r"io\.(?:netty|grpc|micrometer|vertx|lettuce|undertow|quarkus|agroal|r2dbc|opentelemetry|github\.resilience4j)|"
    r"System|Microsoft|Npgsql|Newtonsoft|Dapper|Polly|StackExchange|Confluent|runtime|net/http|database/sql|sync)\."
    r"|panic$|.*\$\$(?:Enhancer|FastClass|SpringCGLIB)|.*\$Proxy\d"
)
_LIBRARY_FILE = re.compile(
    r"site-packages|dist-packages|[/\\]lib[/\\]python\d|<frozen|node_modules|^node:|^internal/|^<anonymous>|^native$|"
    r"/gems/|/lib/ruby/|/vendor/|/pkg/mod/|/go/src/(?!\w+\.\w+/|app/)|^(?:sqlalchemy|django|psycopg2?|flask)/"
)
EXCEPTION = re.compile(r"\b(?:\w+(?:\.|::|\\))*((?:[A-Z]\w*)?(?:Exception|Error|Fault))\b(?![.\w])|\b(panic):")
_NO_NAME = re.compile(r"lambda|func\d+|anonymous|Object|module|exports|block|in|MoveNext|d__\d+|levels")
_PYTHON_ERROR = re.compile(r"(?:^|[\s|])(?:[\w.]+\.)?[A-Z]\w+(?::\s|$)")


class Frame(BaseModel):
    model_config = ConfigDict(frozen=True)

    function: str
    file: str
    line: int | None = None
    text: str  # as the log has it
    number: int = 0  # its line in the log

    @property
    def name(self) -> str:
        """`Class.method` or `module.function`: the same after a rebuild, and on another host."""
        parts = [part for part in re.findall(r"[^\W\d]\w*", self.function) if not _NO_NAME.fullmatch(part)]
        module = re.split(r"[/\\]", self.file)[-1].partition(".")[0]
        return ".".join(parts[-2:] if len(parts) > 1 else filter(None, [module, *parts]))


class Trace(BaseModel):
    model_config = ConfigDict(frozen=True)

    error: str  # the line that says what was thrown: the root cause, where there are several
    lead: str = ""  # the log line that announced it
    number: int = 0
    count: int = 1
    frames: tuple[Frame, ...] = ()  # the application's own, innermost first


@dataclass(frozen=True)
class PythonTraceback:
    exception: str
    message: str
    frames: list[Frame]  # all of them, outermost first
    text: str
    cause: "PythonTraceback | None" = None  # raised `from` it
    lines_after: int = 0  # printed since it ended

    @property
    def chain(self) -> list["PythonTraceback"]:
        """It and its causes, the first cause last."""
        links = [self]
        while cause := links[-1].cause:
            links.append(cause)
        return links

    @property
    def name(self) -> str:
        return self.exception.rpartition(".")[2]


def python_tracebacks(printed: str) -> Iterator[PythonTraceback]:
    """In the order printed, without those that Python itself ignored."""
    printed = re.sub(r"\x1b\[[\d;]*m", "", printed)
    lines = [re.sub(r"^ +\| ", "", line) for line in printed.splitlines()]  # the margin of an exception group
    found = None
    for start in (number for number, line in enumerate(lines) if line.endswith(PYTHON_HEADING)):
        if start and lines[start - 1].startswith("Exception ignored"):
            continue
        last = next((n for n in range(start + 1, len(lines)) if lines[n][:1].strip()), None)
        if last is None or not (raised := _RAISED.fullmatch(lines[last])):
            continue
        frames = [
            Frame(function=match["function"] or "", file=match["file"], line=_line_of(match), text=match[0].strip())
            for line in lines[start:last]
            if (match := _PYTHON_ALONE.fullmatch(line))
        ]
        cause = None
        if start >= 4 and "direct cause" in lines[start - 2]:
            named = _RAISED.fullmatch(lines[start - 4])  # a cause that was never raised has no frames
            cause = found or (PythonTraceback(named[1], named[2] or "", [], "") if named else None)
        text = "\n".join([PYTHON_HEADING, *lines[start + 1 : last + 1][-60:]])
        found = PythonTraceback(raised[1], raised[2] or "", frames, text, cause, len(lines) - last - 1)
        yield found


def _line_of(frame: re.Match[str]) -> int | None:
    return int(frame["line"][:9]) if frame["line"] else None


def exception_in(text: str) -> str:
    found = [match[1] or match[2] for match in EXCEPTION.finditer(text)]
    return next((name for name in found if name not in ("Error", "Exception")), found[0] if found else "")


def is_application(frame: Frame) -> bool:
    return not (_LIBRARY_CODE.match(frame.function) or _LIBRARY_FILE.search(frame.file))


def _may_be_a_frame(text: str) -> bool:
    """Asked of every line of a log, and far quicker than the patterns."""
    return "at " in text or 'File "' in text or ".go:" in text or ".rb:" in text or ".php(" in text


def is_frame(text: str) -> bool:
    return _may_be_a_frame(text) and bool(_frame_in(text))


def _frame_in(text: str) -> re.Match[str] | None:
    return next(filter(None, (form.search(text) for form in (_PYTHON, _GO, *_OTHERS))), None)


@dataclass
class TraceReader:
    """Is given a log line by line, and holds one trace at a time."""

    done: list[Trace] = field(default_factory=list)
    _before: tuple[str, str, int] = ("", "", 0)  # the last two ordinary lines, and the later one's number
    _head: tuple[str, str, int] | None = None
    _frames: list[Frame] = field(default_factory=list)
    _outer: list[Frame] = field(default_factory=list)
    _python: bool = False
    _source_follows: bool = False
    _go_call: str | None = None  # none outside a goroutine's dump

    def take(self, text: str, number: int) -> bool:
        """Whether the line is part of a trace's body, and so no log line of its own."""
        if _may_be_a_frame(text) and (match := _frame_in(text)):
            return self._add(match, text, number)
        if "Traceback (most recent" in text or _FILLER.match(text):
            self._go_call = "" if "goroutine" in text else self._go_call
            return True
        if self._go_call is not None and (call := _GO_CALL.match(text)):
            self._go_call = call["function"]
            return True
        if self._head and self._continues(text, number):
            return self._python
        self.close()
        self._before = (self._before[1], text, number)
        return False

    def close(self) -> None:
        if self._head:
            lead, error, number = self._head
            frames = [*(reversed(self._frames) if self._python else self._frames), *self._outer]
            self.done.append(
                Trace(error=error.strip(), lead=lead.strip(), number=number, frames=tuple(frames[:KEPT_FRAMES]))
            )
            self._head, self._frames, self._outer, self._python = None, [], [], False
        self._go_call = None

    def _add(self, match: re.Match[str], text: str, number: int) -> bool:
        parts = match.groupdict()
        function = parts.get("function") or ""
        if match.re is _GO:
            call = None if self._go_call is not None else _GO_CALL.match(self._before[1])
            if call:  # a dump with no goroutine line, whose first call was taken for a log line
                self._before = ("", self._before[0], number - 2)
            function, self._go_call = call["function"] if call else self._go_call or "", ""
        heads_it = bool(parts.get("error") or exception_in(text[: match.start()]))  # the error and a frame, on one line
        if heads_it:
            self.close()
            self._before = (self._before[1], text, number)
        self._head = self._head or self._before
        self._python = self._source_follows = match.re is _PYTHON
        shown = f"{function} {text.strip()}" if match.re is _GO else text[match.start() :].strip()
        frame = Frame(function=function, file=parts["file"] or "", line=_line_of(match), text=shown, number=number)
        if is_application(frame) and len(self._frames) < _HELD_FRAMES:
            self._frames.append(frame)
        return not heads_it

    def _continues(self, text: str, number: int) -> bool:
        assert self._head
        if self._python:
            source, self._source_follows = self._source_follows, False
            if source and (text.startswith("    ") or "     " in text or not _PYTHON_ERROR.search(text)):
                return text[:1].isspace() or "     " in text
            if _PYTHON_ERROR.search(text) and not re.search(r"\b(?:INFO|WARN|WARNING|DEBUG)\b", text):
                self._head = (self._head[1], text, number)
            return False
        if "Caused by:" in text:
            self._head = (self._head[0] or self._head[1], text, number)
            self._frames, self._outer = [], [*self._frames, *self._outer][:KEPT_FRAMES]
            return True
        return False
