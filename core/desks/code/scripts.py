"""The main injection rules for JavaScript and TypeScript, following variables within their function."""

import re
from collections.abc import Container, Iterator
from functools import partial

from ast_grep_py import SgNode

from core.desks.code import sql_text
from core.desks.code.flaws import Edit, Flaw, Repair
from core.desks.code.python.values import FIXED, Hole, Trust, Value, joined, unknown
from core.desks.code.repairs.sql import bind
from core.desks.code.repairs.templates import FIRST_TERM, TERM
from core.desks.code.units import Unit
from core.desks.code.weaknesses import EVAL, PATH, SHELL, SQL, XSS
from core.intake.code.sarif import Severity

_FUNCTIONS = {"function_declaration", "method_definition", "arrow_function", "function_expression", "program"}
_WRAPPERS = {
    "parenthesized_expression",
    "await_expression",
    "as_expression",
    "non_null_expression",
    "template_substitution",
}
_REQUEST = re.compile(
    r"(?:req|request|ctx|ctx\.request|event)\??\.(?:query|params|body|headers|cookies|queryStringParameters)\b"
    r"|(?:window\.|document\.)?location\.(?:hash|search|href)|\w*[sS]earchParams\.get"
)
_HARMLESS = re.compile(
    r"(?i)^(?:Number|parseInt|parseFloat|Boolean|Math\.\w+|Date\.now)$|escape|saniti[sz]e|quote|basename|encodeURI|toFixed$"
)
_CARRIES = re.compile(
    r"^(?:String|decodeURI\w*|JSON\.\w+|path\.normalize)$|\.(?:trim|to\w+|slice|substring|replace\w*|split|join|get)$"
)
_QUERIES = re.compile(
    r"(?:^|\.)(?:query|execute|exec|raw|\w+Raw|all|get|run|each|prepare|\$\w+RawUnsafe|any|one|none|unsafe)$"
)
_FILES = re.compile(
    r"(?:^|\.)(?:(?:readFile|writeFile|appendFile|unlink|rm|readdir)(?:Sync)?|create(?:Read|Write)Stream|sendFile|download)$"
)
_SINKS = (
    "query|exec|[rR]aw|all|get|run|each|prepare|any|one|unsafe|spawn|eval|Function|setTimeout|setInterval|runIn|"
    "File|Stream|unlink|rm|readdir|download|send|write|insertAdjacentHTML"
)
# Reading one value stops at this depth, or after this many nodes. Following a variable costs more than a level.
_DEEPEST, _MOST_NODES, _A_VARIABLE = 120, 2000, 10


def script_flaws(unit: Unit) -> tuple[list[Flaw], set[tuple[str, int]]]:
    reader = _Reader(unit)
    called = {"field": "function", "regex": rf"(?:{_SINKS})\w*$"}
    for call in unit.script.find_all({"rule": {"kind": "call_expression", "has": called}}):  # type: ignore[call-overload]
        reader.call(call, _text(call.field("function")))
    for made in unit.script.find_all(kind="new_expression"):
        reader.call(made, _text(made.field("constructor")))
    for node in unit.script.find_all(
        any=[{"kind": "assignment_expression"}, {"kind": "augmented_assignment_expression"}]
    ):
        if _text(node.field("left")).endswith((".innerHTML", ".outerHTML")):
            reader.check(XSS, node, node.field("right"), "is written into the page as HTML", Trust.PARAMETER)
    for pair in unit.script.find_all(kind="pair") if "__html" in unit.text else ():
        if _text(pair.field("key")) == "__html":
            reader.check(XSS, pair, pair.field("value"), "is written into the page as HTML", Trust.PARAMETER)
    return reader.flaws, reader.cleared


def is_readable(unit: Unit) -> bool:
    return unit.file.is_hunk or unit.script.find(kind="ERROR") is None


class _Reader:
    def __init__(self, unit: Unit) -> None:
        self.flaws: list[Flaw] = []
        self.cleared: set[tuple[str, int]] = set()
        self._unit = unit
        self._lines: list[int] = []
        self._budget = 0

    def call(self, node: SgNode, name: str) -> None:
        listed = node.field("arguments")
        arguments = _named(listed) if listed and listed.kind() == "arguments" else []  # a tagged template escapes
        if not arguments:
            return
        first, last, options = arguments[0], name.rpartition(".")[2], " ".join(map(_text, arguments[1:]))
        of_a_process = re.search(r"^(?:exec\w*)$|child_?[pP]rocess|^(?:cp|proc|shell|shelljs)\.", name)
        if name in ("eval", "Function", "window.eval") or last.startswith("runIn"):
            self.check(EVAL, node, arguments[-1] if name == "Function" else first, f"is run by {last}")
        elif last in ("setTimeout", "setInterval") and first.kind() in ("template_string", "binary_expression"):
            self.check(EVAL, node, first, f"is run by {last}")
        elif _QUERIES.search(name) and sql_text.may_be_sql(self._read(first).text):
            if flaw := self.check(SQL, node, first, "is spliced into a query"):
                flaw.repairs.append(partial(self._bound, last, arguments))
        elif of_a_process and last in ("exec", "execSync", "execAsync", "execPromise"):
            self.check(SHELL, node, first, "reaches a shell")
        elif re.fullmatch(r"(?:spawn|execFile)(?:Sync)?", last) and re.search(
            r"shell:\s*true|^\[\s*['\"]-c['\"]", options
        ):
            if not self.check(SHELL, node, first, "reaches a shell") and arguments[1].kind() == "array":
                self.check(SHELL, node, arguments[1], "reaches a shell")
        elif _FILES.search(name) and not re.search(r"\broot\b", options):
            self.check(PATH, node, first, "becomes part of a path", Trust.REMOTE)
        elif name in ("document.write", "document.writeln") or last == "insertAdjacentHTML":
            self.check(XSS, node, arguments[-1], "is written into the page as HTML", Trust.PARAMETER)
        elif name.startswith("res") and last in ("send", "write") and "<" in self._read(first).text:
            self.check(XSS, node, first, "is sent back as HTML", Trust.REMOTE)

    def check(
        self, rule: str, sink: SgNode, argument: SgNode | None, what: str, least: Trust = Trust.UNKNOWN
    ) -> Flaw | None:
        value = self._read(argument)
        first, last = sink.range().start.line + 1, (argument or sink).range().end.line + 1
        holes = [hole for hole in value.holes if not self._is_checked(hole, sink, rule)]
        if not holes:
            self.cleared |= {(rule, line) for line in (*range(first, last + 1), *self._lines)}
        if not holes or (worst := max(holes, key=lambda hole: hole.trust)).trust < least:
            return None
        remote: Severity = "high" if rule in (PATH, XSS) else "critical"
        origin = ", which comes from the request," if worst.trust == Trust.REMOTE else ""
        detail = f"`{worst.origin[:80]}`{origin} {what}."
        flaw = Flaw.of(rule, (first, last), detail, "flow analysis", remote if origin else None)
        flaw.built_on = list(self._lines)
        self.flaws.append(flaw)
        return flaw

    def _read(self, node: SgNode | None) -> Value:
        self._lines, self._budget = [], _MOST_NODES
        return self._value(node, 0)

    def _value(self, node: SgNode | None, depth: int) -> Value:
        self._budget -= 1
        if node is None or depth > _DEEPEST or self._budget < 0:
            return unknown("a value")
        kind, text, inner = node.kind(), node.text(), partial(self._value, depth=depth + 1)
        if kind in ("string_fragment", "escape_sequence"):
            return Value((text.removeprefix("\\") if text[-1] in "'\"`" else " " if text == "\\n" else text,))
        if kind in ("string", "template_string", "array", "object") or (
            kind == "binary_expression" and _text(node.field("operator")) in ("+", "||", "??")
        ):
            return joined(map(inner, _named(node)))
        if kind in _WRAPPERS or kind == "pair":
            return inner(node.field("value") or next(iter(_named(node)), None))
        if kind == "ternary_expression":
            tested = _text(node.field("condition"))
            sides = [
                side
                for side in (node.field("consequence"), node.field("alternative"))
                if f"({_text(side)})" not in tested
            ]
            return joined(map(inner, sides), exact=False)
        if _REQUEST.match(text):
            return unknown(text, Trust.REMOTE)
        if kind in ("identifier", "shorthand_property_identifier"):
            return self._variable(node, depth + _A_VARIABLE)
        if kind in ("member_expression", "subscript_expression"):
            name = _text(node.field("property"))
            return (
                FIXED
                if name == "length" or name.isupper()
                else inner(node.field("object")).part(f".{name}" if name else "[]")
            )
        return self._result(node, depth) if kind == "call_expression" else unknown("this") if kind == "this" else FIXED

    def _result(self, call: SgNode, depth: int) -> Value:
        function, listed = call.field("function"), call.field("arguments")
        name = _text(function)
        if _HARMLESS.search(name.rpartition(")")[2]) or not listed or listed.kind() != "arguments":
            return FIXED
        arguments = _named(listed)
        if name.endswith((".map", ".fill")) and arguments:
            made = arguments[0].field("body") or arguments[0]
            return (
                FIXED
                if re.fullmatch(r"Number|.\?.|`\$\$\{.*\}`", made.text())
                else self._value(function and function.field("object"), depth + 1)
            )
        if name in ("path.join", "path.resolve") or _CARRIES.search(name):
            owner = function.field("object") if function and not name.startswith(("path.", "JSON.")) else None
            return joined(self._value(part, depth + 1) for part in ([owner] if owner else arguments))
        return unknown(f"{name[:60]}()")

    def _variable(self, use: SgNode, depth: int) -> Value:
        name = use.text()
        for scope in (node for node in use.ancestors() if node.kind() in _FUNCTIONS):
            if writes := list(_writes(scope, name, use)):
                if scope.kind() != "program":
                    self._lines += [line for write in writes for line in _lines(write)]
                return joined(self._value(write, depth) for write in writes)
            if re.search(
                rf"(?<![\w$]){re.escape(name)}(?![\w$])", _text(scope.field("parameters") or scope.field("parameter"))
            ):
                return unknown(name, Trust.PARAMETER)
        return FIXED if name.isupper() or name == "__dirname" else unknown(name)

    def _is_checked(self, hole: Hole, sink: SgNode, rule: str) -> bool:
        """Whether a condition before the call tests the value, or a variable that holds it."""
        scope = _enclosing(sink, _FUNCTIONS)
        before = scope.text()[: sink.range().start.index - scope.range().start.index]
        tests = " ".join(re.findall(r"\bif\s*\(.*", before))
        if rule == PATH and re.search(r"startsWith\(|includes\(['\"]\.\.", tests):
            return True
        origin = re.escape(hole.origin)
        names = [origin, *map(re.escape, re.findall(rf"(\w+)\s*=\s*{origin}", before))]
        names += re.findall(r"\w+", " ".join(re.findall(rf"\{{([^{{}}]*)\}}\s*=\s*{origin}", before)))
        return bool(re.search(rf"(?:includes|has|test|isInteger|isValid\w*)\(\s*(?:{'|'.join(names)})\s*\)", tests))

    def _bound(self, method: str, arguments: list[SgNode]) -> Repair | None:
        """Only for a template that is written in the call, with no values bound yet."""
        query, rest = arguments[0], arguments[1:]
        if method not in ("query", "execute", "all", "get", "run") or query.kind() != "template_string":
            return None
        if any(argument.kind() not in _FUNCTIONS for argument in rest):
            return None
        parts = {chr(FIRST_TERM + place): part for place, part in enumerate(_named(query))}
        slots = {mark: part for mark, part in parts.items() if part.kind() == "template_substitution"}
        template = "".join(mark if mark in slots else part.text() for mark, part in parts.items())
        numbered = bool(re.search(r"['\"]pg['\"]|\$1\b", self._unit.text))
        values: list[str] = []

        def written(text: str) -> str:
            return "`" + re.sub(TERM, lambda mark: slots[mark[0]].text(), text) + "`"

        def placeholder(content: str) -> str:
            values.append(slots[content].text()[2:-1] if content in slots else written(content))
            return f"${len(values)}" if numbered else "?"

        new = written(bind(template, lambda mark: bool(self._read(slots[mark]).holes), placeholder))
        place = query.range().start.index, query.range().end.index
        note = "Binds the values as parameters." + ("" if numbered else " It assumes a driver whose placeholder is ?.")
        return Repair([Edit(*place, f"{new}, [{', '.join(values)}]")], note) if values else None


def _writes(scope: SgNode, name: str, use: SgNode) -> Iterator[SgNode]:
    """What the variable is given before its use, from the last assignment that is sure to have run."""
    kinds = ("variable_declarator", "assignment_expression", "augmented_assignment_expression", "for_in_statement")
    found: list[SgNode] = []
    around = {(node.range().start.index, node.kind()) for node in use.ancestors()}
    for node in scope.find_all(any=[{"kind": kind} for kind in kinds]):
        target, value = node.field("name") or node.field("left"), node.field("value") or node.field("right")
        if not (target and value) or not re.search(rf"(?<![\w$.]){re.escape(name)}(?![\w$.\[])", target.text()):
            continue
        owner = _enclosing(node, _FUNCTIONS)
        block = _enclosing(node, ("statement_block", "program"))
        earlier = value.range().end.index <= use.range().start.index
        later_constant = scope.kind() == "program" and value.range().start.index > use.range().end.index and not found
        if (
            owner.range().start.index == scope.range().start.index
            and owner.kind() == scope.kind()
            and (earlier or later_constant)
        ):
            sure = (
                node.kind() != "augmented_assignment_expression" and (block.range().start.index, block.kind()) in around
            )
            found = [value] if sure else [*found, value]
    yield from found


def _lines(node: SgNode) -> range:
    return range(node.range().start.line + 1, node.range().end.line + 2)


def _named(node: SgNode) -> list[SgNode]:
    return [child for child in node.children() if child.is_named() and child.kind() != "comment"]


def _text(node: SgNode | None) -> str:
    return node.text() if node else ""


def _enclosing(node: SgNode, kinds: Container[str]) -> SgNode:
    """Else the outermost node, which in a file that does not parse is no program."""
    around = node.ancestors()
    return next((one for one in around if one.kind() in kinds), around[-1])
