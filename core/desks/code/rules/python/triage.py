"""A quick look at a function's text, so that the flow analysis walks only those that can hold a flaw."""

import ast
import re

from core.desks.code.reading.syntax.units import Unit, last_line
from core.desks.code.rules.python.callers import Function
from core.desks.code.rules.python.project import Project

_CALLS = (
    "exec(", "execute", "exec_", "eval(", "system(", "open(", "shell", "subprocess", "output(", ".raw(", "read_sql",
    ".sql(", "RawSQL", ".extra(", "send_file(", "FileResponse(", "_text(", "_bytes(", "os.re", "os.rmdir",
    "os.makedirs", "unlink(", "shutil.", "listdir(", "_string(", "Template(", ".fetch", " text(", "(text(",
    "requests.", "httpx.", "_load", "ickle.", "dill.", "marshal.", "yaml.", "jwt.decode(", "XMLParser(", "etree.",
    "objectify.", "ldap", "LDAP", "aiohttp.", "fromstring(",
)  # fmt: skip
# These are common, and most of their uses show at once that they are given no text from outside.
_COMMON_CALLS = [
    re.compile(pattern)
    for pattern in (
        r"edirect(?:Response)?\((?!\s*(?:url_for|reverse)\()",
        r"query\((?!(?:\w+\.)*[A-Z][a-z])",
        r"\.save\((?!\))",
        r"search(?<!\bre\.search)\w*\(",
        r"</?[a-z]\w*[ >]",
    )
]
_QUERY_WORDS = ("select", "insert", "update", "delete", "replace", "drop", "alter", "create", "truncate")
_QUERY = re.compile(rf"""["'][\s(]*(?:{"|".join(_QUERY_WORDS)})\s""", re.IGNORECASE)
_DIVISION = re.compile(r"[/%]=?\s*[\w(]")
_RISKY = ("os", "subprocess", "shutil", "requests", "httpx", "aiohttp", "urllib3", "tornado", "lxml", "pickle", "yaml")


def may_hold_a_flaw(text: str, aliases: tuple[str, ...] = ()) -> bool:
    """`aliases` are the names under which the file imports dangerous calls."""
    if any(word in text for word in (*_CALLS, *aliases)) or any(one.search(text) for one in _COMMON_CALLS):
        return True
    return bool(("len(" in text and _DIVISION.search(text)) or _QUERY.search(text))


def may_reach_a_sink(project: Project, unit: Unit, function: Function, depth: int) -> bool:
    """In its own text, or in that of a function within so many calls of it."""
    if (key := (function, depth)) not in project.reaches:
        project.reaches[key] = _reaches(project, unit, function, depth)
    return project.reaches[key]


def _reaches(project: Project, unit: Unit, function: Function, depth: int) -> bool:
    names = project.names(unit)
    if function not in project.calls:
        text = unit.text[unit.start_of(function.lineno) : unit.start_of(last_line(function) + 1)]
        if may_hold_a_flaw(text):
            project.calls[function] = None
        else:
            called = {names.called(node.func, function) for node in ast.walk(function) if isinstance(node, ast.Call)}
            project.calls[function] = None if any(_is_risky(names.in_full(name)) for name in called) else sorted(called)
    if (calls := project.calls[function]) is None:
        return True
    callees = (project.definition(unit, name) for name in calls if name and depth)
    return any(one and may_reach_a_sink(project, one.unit, one.function, depth - 1) for one in callees)


def risky_aliases(project: Project, unit: Unit) -> tuple[str, ...]:
    return tuple(name for name, (_, full) in project.names(unit).imports.items() if name != full and _is_risky(full))


def _is_risky(name: str) -> bool:
    return name.partition(".")[0] in _RISKY and not name.startswith(("os.path", "os.environ"))
