"""What one log line states: its level, its statuses and its durations."""

import re
from typing import Literal

Level = Literal["error", "warning", "info", ""]
_CODE = re.compile(
    r"(?<![\w.,:/#-])[1-5]\d\d(?![\w%-]|[.,:]\d| ?(?:ms|s|sec\w*|[kmg]i?b|bytes|records|rows|messages)\b)"
    r"|(?<=[\"s]:)[1-5]\d\d\b(?![.,]\d)",
    re.IGNORECASE,
)
_SAYS_STATUS = re.compile(
    r"(?:status\w*|code|http\S*|\breturn\w*|respon\w*|replied|answered|got|received|error|with|upstream|result|[-=]>|→"
    r"|\b(?:GET|POST|PUT|PATCH|DELETE|HEAD) \S+)[\"']?(?: an?)?[ :=(\[\"']{1,3}$",
    re.IGNORECASE,
)
_STATUS_WORDS = re.compile(
    r" \(?(?:bad |service |gateway |too many|internal |not found|forbidden|unauthori|errors?\b|respons|status|rate\b)",
    re.IGNORECASE,
)
_REFUSALS = frozenset(("401", "403", "404", "429", "502", "503", "504"))
OTHER_CODE = re.compile(
    r"(?:exit(?:ed)?(?: with)?(?: code| status)?|errno|sqlstate|signal|ORA)[ :=\[-]{1,2}(\w*\d\w*)", re.I
)
_DURATION = re.compile(
    r"(?<![\w.])(?:(\d{1,4})m)?(\d{1,3}(?:,\d{3})+|\d{1,12}(?:\.\d+)?) ?"
    r"(ms|msecs?|millis(?:econds?)?|s|secs?|seconds?|min|minutes?)\b"
    r"|(?:duration|elapsed|latency|took|time)[_.]?(ms|millis|s|secs?|seconds)[\"']?[=:] ?(\d{1,12}(?:\.\d+)?)",
    re.IGNORECASE,
)
_LEVEL = re.compile(
    r"\b(FATAL|CRIT(?:ICAL)?|SEVERE|PANIC|ERROR|ERR|WARN(?:ING)?|WRN|INFO|INF|NOTICE|DEBUG|TRACE|LOG)\b"
    r"|(?i:(?:level|lvl|severity)\"?[=:] ?\"?|\[)(?i:(fatal|crit|emerg|error|warn|info|notice|debug|trace))"
    r"|^([EWIF])\d{4} |^(fail|warn|info|crit): "
)
_TROUBLE = re.compile(
    r"error|exception|fail|fatal|panic|refus|denied|reject|time[d ]*out|exceed|exhaust|expired|leak|kill|unable|cannot|"
    r"could not|too many|too large|no space|no more|deadlock|invalid|unavailable|unhealthy|throttl|evict|slow",
    re.IGNORECASE,
)
_ERRNO = re.compile(r"\bE(?:CONN[A-Z]+|AI_[A-Z]+|NO(?:SPC|MEM|ENT|TFOUND)|MFILE|PIPE|ACCES|HOSTUNREACH|ADDR[A-Z]+)\b")
_STAMP = re.compile(r"\d\d:\d\d:\d\d|^\{.*\}$")


def statuses(text: str) -> list[str]:
    """HTTP statuses, told from other numbers of three digits by the words around them."""
    return [
        match[0]
        for match in _CODE.finditer(text)
        if _SAYS_STATUS.search(text, max(0, match.start() - 80), match.start())
        or _STATUS_WORDS.match(text, match.end())
    ]


def codes(text: str) -> list[str]:
    """What sets two lines apart that are otherwise alike. A bare 429 may be no status, but it is not a 401."""
    found = statuses(text) or [code for code in _CODE.findall(text) if code in _REFUSALS]
    return [*found, *OTHER_CODE.findall(text)]


def reasons(text: str) -> list[str]:
    """What a line gives as its `reason:`, which also sets it apart."""
    return [words.lower() for words in re.findall(r"(?i)\breason[\"']?[:=] ?[\"']?([a-z]+(?: [a-z]+)?)", text)]


def error_code(text: str) -> list[str]:
    """A constant with which a line ends, after a colon, as in "pod does not fit: NodeAffinity"."""
    return re.findall(r"[a-z)\]]: ((?:[A-Z][a-z]+){2,}|[A-Z]+(?:_[A-Z]+)+)\.?$", text)


def errors_given(text: str) -> list[str]:
    """The `error` field of a structured line. Its message says what was being done, and this why it failed."""
    return re.findall(r'\berr(?:or)?(?:": ?|=)"((?:[^"\\]|\\.)+)', text)


def is_a_command(text: str) -> bool:
    """What a person typed at a shell's prompt."""
    return bool(re.match(r"(?:\S+[@:]\S+(?: \S+)?)?\$ \S|\[?\S+@\S+(?: \S+\])?# \S", text))


def durations(text: str) -> list[tuple[float, int]]:
    """Each in seconds, with its place in the text."""
    found = []
    for match in _DURATION.finditer(text):
        unit = (match[3] or match[4]).lower()
        scale = 60 if unit.startswith("min") else 0.001 if unit.startswith("m") else 1
        seconds = float((match[2] or match[5]).replace(",", "")) * scale + 60 * int(match[1] or 0)
        found.append((seconds, match.start(2) if match[2] else match.start(5)))
    return found


def level_of(text: str) -> Level:
    if not (match := _LEVEL.search(text)):
        return ""
    word = next(filter(None, match.groups())).lower()
    return "warning" if word[0] == "w" else "error" if word[0] in "fcspe" else "info"


def is_troubled(text: str) -> bool:
    return level_of(text) in ("error", "warning") or bool(_TROUBLE.search(text) or _ERRNO.search(text))


def looks_logged(text: str) -> bool:
    """Whether a program wrote this line, and not a person."""
    return bool(_STAMP.search(text) or level_of(text))
