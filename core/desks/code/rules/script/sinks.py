"""The places where a value does harm: SQL, a shell, a path, `eval` and HTML."""

import re
from functools import partial

from ast_grep_py import SgNode

from core.desks.code.case import SCRIPTS, Severity
from core.desks.code.reading.syntax.script_nodes import SCOPES, arguments_of, enclosing, lines_of, start_of, text_of
from core.desks.code.reading.syntax.units import Unit
from core.desks.code.rules import sql_text
from core.desks.code.rules.flaws import Flaw
from core.desks.code.rules.python.project import Project
from core.desks.code.rules.repairs.script_sql import bound
from core.desks.code.rules.script.expressions import Evaluator
from core.desks.code.rules.script.imports import Imports
from core.desks.code.rules.values import GAP, Hole, Trust
from core.desks.code.rules.weaknesses import EVAL, PATH, SHELL, SQL, XSS

_QUERIES = re.compile(r"query|execute|exec|raw|\w+Raw|all|get|run|each|prepare|\$\w+RawUnsafe|any|one|none|unsafe")
_CONDITIONS = re.compile(r"(?:where|having|(?:and|or)(?:Where|Having))(?:Raw)?")  # of a query builder
_FILES = re.compile(
    r"(?:readFile|writeFile|appendFile|unlink|rm|readdir)(?:Sync)?|create(?:Read|Write)Stream|sendFile|download"
)
_EXECS = re.compile(r"(?:(?:.*child_?[pP]rocess.*|cp|proc|shell|shelljs)\.)?exec(?:Sync|Async|Promise)?")
_SPAWNS = re.compile(r"(?:spawn|execFile)(?:Sync)?")
_ASKS_FOR_A_SHELL = re.compile(r"shell:\s*true|^\[\s*['\"]-c['\"]")
# Only a call with one of these words is looked at.
_SINK_WORDS = (
    "query|exec|[rR]aw|all|get|run|each|prepare|any|one|unsafe|[wW]here|[hH]aving|spawn|eval|Function|setTimeout|"
    "setInterval|File|Stream|unlink|rm|readdir|download|send|write|insertAdjacentHTML"
)
_OPENS_A_STATEMENT = r"(?i)^.\s*(?:select|insert|update|delete)\s"
_SPEAKS = re.compile(r"(?i)log|debug|info|warn|error|expect|assert|equal|toBe")
_INTO_THE_PAGE = "is written into the page as HTML"


def script_flaws(unit: Unit, project: Project) -> tuple[list[Flaw], set[tuple[str, int]]]:
    """The flaws, and each rule and line at which a dangerous call was seen to be safe."""
    imports, tree = Imports(unit.text), unit.script
    sinks = _Sinks(unit, Evaluator(unit.text, imports), project)
    words = "|".join([_SINK_WORDS, *map(re.escape, imports.names)])
    called = {"field": "function", "regex": rf"(?:{words})\w*$"}
    for call in tree.find_all({"rule": {"kind": "call_expression", "has": called}}):  # type: ignore[call-overload]
        sinks.call(call, imports.full_name(text_of(call.field("function"))))
    for made in tree.find_all(kind="new_expression"):
        sinks.call(made, text_of(made.field("constructor")))
    for node in tree.find_all(any=[{"kind": "assignment_expression"}, {"kind": "augmented_assignment_expression"}]):
        if text_of(node.field("left")).endswith((".innerHTML", ".outerHTML")):
            sinks.check(XSS, node, node.field("right"), _INTO_THE_PAGE, Trust.PARAMETER)
    for pair in tree.find_all(kind="pair") if "__html" in unit.text else ():
        if text_of(pair.field("key")) == "__html":
            sinks.check(XSS, pair, pair.field("value"), _INTO_THE_PAGE, Trust.PARAMETER)
    built = {"any": [{"kind": "template_string"}, {"kind": "binary_expression"}], "regex": _OPENS_A_STATEMENT}
    for text in tree.find_all({"rule": built}):  # type: ignore[call-overload]
        sinks.leaves(text)
    return sinks.flaws, sinks.cleared


def is_readable(unit: Unit) -> bool:
    return unit.file.is_hunk or unit.script.find(kind="ERROR") is None


class _Sinks:
    def __init__(self, unit: Unit, values: Evaluator, project: Project) -> None:
        self.flaws: list[Flaw] = []
        self.cleared: set[tuple[str, int]] = set()
        self._unit, self._values, self._project = unit, values, project

    def call(self, node: SgNode, name: str) -> None:
        if not (arguments := arguments_of(node)):
            return
        first, last, options = arguments[0], name.rpartition(".")[2], " ".join(map(text_of, arguments[1:]))
        if name in ("eval", "Function", "window.eval") or re.fullmatch(r"runIn\w*Context", last):
            self.check(EVAL, node, arguments[-1] if name == "Function" else first, f"is run by {last}")
        elif last in ("setTimeout", "setInterval") and first.kind() in ("template_string", "binary_expression"):
            self.check(EVAL, node, first, f"is run by {last}")
        elif query := self._query_in(last, first):
            if flaw := self.check(SQL, node, query, "is spliced into a query"):
                flaw.repairs.append(partial(bound, self._unit, last, arguments, self._values.read, self._project))
        elif _EXECS.fullmatch(name):
            self.check(SHELL, node, first, "reaches a shell")
        elif _SPAWNS.fullmatch(last) and _ASKS_FOR_A_SHELL.search(options):
            if not self.check(SHELL, node, first, "reaches a shell") and arguments[1].kind() == "array":
                self.check(SHELL, node, arguments[1], "reaches a shell")
        elif _FILES.fullmatch(last) and not re.search(r"\broot\b", options):
            self._path(node, first)
        elif name in ("document.write", "document.writeln") or last == "insertAdjacentHTML":
            self.check(XSS, node, arguments[-1], _INTO_THE_PAGE, Trust.PARAMETER)
        elif name.startswith("res") and last in ("send", "write") and "<" in self._values.read(first).text:
            self.check(XSS, node, first, "is sent back as HTML", Trust.REMOTE)

    def leaves(self, text: SgNode) -> None:
        """A query that is returned or passed on is a flaw already, if a value is spliced into it."""
        owner = text.parent() or text
        is_passed = owner.kind() == "arguments" and not _SPEAKS.search(text_of((owner.parent() or owner).child(0)))
        is_kept = owner.kind() == "variable_declarator" and enclosing(text, SCOPES).kind() != "program"
        if not (is_passed or is_kept or owner.kind() in ("return_statement", "arrow_function")):
            return
        if any(flaw.rule == SQL and lines_of(text)[0] in flaw.lines for flaw in self.flaws):
            return
        value = self._values.read(text)
        if sql_text.is_statement(value.text) and any(sql_text.is_a_value(value, hole) for hole in value.holes):
            self.check(SQL, text, text, "is spliced into a query")

    def _query_in(self, method: str, argument: SgNode) -> SgNode | None:
        if _CONDITIONS.fullmatch(method) and argument.kind() in ("template_string", "binary_expression"):
            return argument if sql_text.may_be_sql(f"WHERE {self._values.read(argument).text}") else None
        if not _QUERIES.fullmatch(method):
            return None
        query = self._values.member(argument, ("text", "sql", "query")) or argument  # the rest holds bound values
        return query if sql_text.may_be_sql(self._values.read(query).text) else None

    def _path(self, call: SgNode, path: SgNode) -> None:
        """A function that opens the path that it is given is no flaw. One that confines a name to a folder may be."""
        value = self._values.read(path)
        is_in_a_fixed_folder = "/" in value.text.partition(GAP)[0]
        self.check(
            PATH, call, path, "becomes part of a path", Trust.PARAMETER if is_in_a_fixed_folder else Trust.REMOTE
        )

    def check(
        self, rule: str, sink: SgNode, argument: SgNode | None, what: str, least: Trust = Trust.UNKNOWN
    ) -> Flaw | None:
        """`least` is the most trusted origin that is still a flaw here."""
        value = self._values.read(argument)
        first, last = lines_of(sink)[0], lines_of(argument or sink)[-1]
        holes = [hole for hole in value.holes if not _is_checked(hole, sink, rule)]
        if not holes:
            self.cleared |= {(rule, line) for line in (*range(first, last + 1), *self._values.lines)}
        if not holes or (worst := max(holes, key=lambda hole: hole.trust)).trust < least:
            return None
        origin = ", which comes from the request," if worst.trust == Trust.REMOTE else ""
        severity = self._severity(rule, worst, first, is_spliced=value.text != GAP)
        flaw = Flaw.of(rule, (first, last), f"`{worst.origin[:80]}`{origin} {what}.", "flow analysis", severity)
        flaw.built_on, flaw.inputs = list(self._values.lines), len({hole.origin for hole in holes})
        self.flaws.append(flaw)
        return flaw

    def _severity(self, rule: str, worst: Hole, line: int, is_spliced: bool) -> Severity:
        if worst.trust == Trust.REMOTE:
            # A browser encodes the brackets in its own address, and opens no file of the server's.
            if rule in (PATH, XSS) and re.search(
                r"location\.(?:href|search)" if rule == XSS else "location", worst.origin
            ):
                return "medium"
            return "high" if rule in (PATH, XSS) else "critical"
        function = self._unit.function_name(line)
        is_input = worst.trust == Trust.PARAMETER and is_spliced and rule in (SQL, SHELL) and function
        if not is_input:
            return "medium"
        call = re.compile(rf"(?<![\w$])(?<!function ){re.escape(function)}\((?![^()]*\)[^;\n]*\{{)")
        return "medium" if any(map(call.search, (self._unit.text, *self._project.texts(*SCRIPTS)))) else "high"


def _is_checked(hole: Hole, sink: SgNode, rule: str) -> bool:
    """Whether a condition before the call tests the value, or a variable that holds it."""
    scope = enclosing(sink, SCOPES)
    before = scope.text()[: start_of(sink) - start_of(scope)]
    tests = " ".join(re.findall(r"\bif\s*\(.*", before))
    if rule == PATH and re.search(r"startsWith\(|includes\(['\"]\.\.", tests):
        return True
    origin = re.escape(hole.origin)
    names = [origin, *map(re.escape, re.findall(rf"\b(\w+)\s*=\s*{origin}", before))]
    names += re.findall(r"\w+", " ".join(re.findall(rf"\{{([^{{}}]*)\}}\s*=\s*{origin}", before)))
    value = f"(?:{'|'.join(names)})"
    return bool(re.search(rf"(?:includes|has|test|isInteger|isValid\w*)\(\s*{value}\s*\)|\b{value}\.match\(/\^", tests))
