"""Walks each function's statements in order, carrying what is known along every path."""

import ast
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from core.desks.code.case import DEEPEST_CALLS
from core.desks.code.reading.syntax.units import Unit, last_line
from core.desks.code.rules.flaws import Flaw
from core.desks.code.rules.python import guards
from core.desks.code.rules.python.callers import Callers, Function
from core.desks.code.rules.python.expressions import SANITISER, Evaluator
from core.desks.code.rules.python.handlers import MAY_HAVE_HANDLERS, ROUTE, handlers, parameters
from core.desks.code.rules.python.project import Attributes, Definition, Project, Surroundings
from core.desks.code.rules.python.sinks import Scope, Sinks
from core.desks.code.rules.python.summaries import Summary, bound, carried
from core.desks.code.rules.python.triage import may_hold_a_flaw, may_reach_a_sink, risky_aliases
from core.desks.code.rules.values import FILLED, FIXED, State, Trust, Value, either, joined, key_of, met, unknown
from core.desks.code.rules.weaknesses import PATH

_ENTRY = re.compile(rf"@[\w.]*{ROUTE.pattern}|def \w+\(\s*(?:self,\s*)?request\b")
_SOURCE = re.compile(r"\breq(?:uest)?\.")
# What a generator gives is not what it returns, and a stub's work is done elsewhere.
_NO_PLAIN_BODY = re.compile(r"\byield\b|NotImplementedError|\A\s*(?:pass|\.\.\.)\s*\Z")
_MAY_STOP = re.compile(r"raise|assert|abort|exit|quit|fail|error|int\(|float\(|UUID\(|relative_to|ip_address")
_MOST_CALLS = 150  # followed from one function, in all
_LONG, _SHORT, _TINY = 30, 15, 2  # lines
_RUNS_TEXT = re.compile(r"(?i)exec|eval\(|system\(|open\(|shell|output\(|sql|\.raw\(|text\(|search|select ")
_EXITS = re.compile(r"^(?:(?:sys|os|flask|ctx|pytest|self)\.)?(?:_?exit|abort|quit|fail|skip)$|parser\.error$")
_EMPTY_MAPPING = re.compile(r"= *(?:\{\}|[\w.]*[dD]ict\((?:list|set)?\))$")
_ADDS = ("append", "add", "insert", "extend", "update", "appendleft", "write")


def flow_flaws(unit: Unit, project: Project) -> tuple[list[Flaw], set[tuple[str, int]]]:
    """The flaws, and each rule and line at which a dangerous call was seen to be safe."""
    routed = handlers(unit.tree) if unit.tree and MAY_HAVE_HANDLERS.search(unit.text) else {}
    if not unit.tree or not (
        routed
        or "request." in unit.text
        or may_hold_a_flaw(unit.text, ("import os as", "from os import"))
        or _ENTRY.search(unit.text)
    ):
        return [], set()
    walk = _Walk(unit, unit.tree, project, Callers(unit.tree))
    walk.functions(walk.module(unit.tree), routed)
    return walk.sinks.finished(), walk.sinks.cleared


class _Walk:
    """A statement is handled by the method that is named after its class, or else by `_other`."""

    def __init__(
        self, unit: Unit, scope: Scope, project: Project, callers: Callers, stack: Sequence[Scope] = ()
    ) -> None:
        self.unit = unit
        self.values = Evaluator(unit, lambda node, state: self.sinks.visit(node, state), self._follow)
        self.sinks: Sinks = Sinks(unit, self.values, scope, project, callers)
        self.summary = Summary()
        self._project, self._stack = project, stack  # the functions whose calls led here
        self._allowance = [_MOST_CALLS]  # shared with the walks that it starts
        self._runs_text = False  # whether any value that is not fixed may be a flaw here, and not only a request's
        self._ends_here: set[ast.expr] = set()  # calls that never return
        self._later: list[tuple[Function, Attributes]] = []
        self._own: Attributes = dict

    def module(self, tree: ast.Module) -> dict[str, Value]:
        top = self.block(tree.body, State()) or State()
        listed = re.findall(r"\bglobal ([\w, ]+)", self.unit.text) if "global " in self.unit.text else []
        rebound = {name for names in listed for name in re.findall(r"\w+", names)}
        return {name: _from_afar(name, value) for name, value in top.names.items() if name not in rebound}

    def functions(self, outer: dict[str, Value], routed: dict[Function, str]) -> None:
        waiting, self._later = self._later, []
        aliases = risky_aliases(self._project, self.unit)
        for function, own in waiting:
            text, wanted = _body(self.unit, function), self.unit.file.only_calls
            if wanted and function.col_offset <= 4 and function.name not in wanted and "def " not in text:
                continue
            first = min(one.lineno for one in (function, *function.decorator_list))
            whole = self.unit.text[self.unit.start_of(first) : self.unit.start_of(last_line(function) + 1)]
            has_input = "request." in text or function in routed or _ENTRY.search(whole)
            if not (may_hold_a_flaw(text, aliases) or (has_input and self._leads_to_a_sink(self.unit, function))):
                continue
            self.sinks.scope, self._own, self._allowance = function, dict, [_MOST_CALLS]
            self._runs_text = bool(_RUNS_TEXT.search(text))
            self.values.groupings.clear()
            given = parameters(function, routed.get(function, ""), self.unit, self._project)
            state = State(outer | own() | given)
            inner = self.block(function.body, state) or state
            self.functions(inner.names, routed)

    def _follow(self, call: ast.Call, state: State) -> Value | None:
        """Sums up what the called function does with these arguments, and takes over its checks and its flaws."""
        arguments = [self.values.look(one) for one in (*call.args, *(keyword.value for keyword in call.keywords))]
        if not (callee := self._callee(call, arguments, state)):
            return None
        self._allowance[0] -= 1

        def argument(node: ast.expr) -> Value:
            value = state.settled(self.values.look(node))
            is_from_outside = any(hole.trail for hole in value.holes)
            return carried(value, self.sinks.way_of(value, call) if is_from_outside else ())

        summary = self._summary(callee, bound(callee, call, argument), state)
        here = self.unit.step(call.lineno)
        for flaw in summary.flaws:
            if here in flaw.trail and (flaw.rule != PATH or flaw.remote):
                self.sinks.reached(call, flaw, joined(one for one in arguments if any(h.trail for h in one.holes)))
        self.sinks.followed.add(call)
        if not summary.returns:
            self._ends_here.add(call)
        state.facts |= summary.checked
        return summary.result(arguments, f"{self.values.name_of(call.func)}()@{call.lineno}")

    def _callee(self, call: ast.Call, arguments: Sequence[Value], state: State) -> Definition | None:
        """A value from outside is followed, but not into a long function with no sink. So is a source or a check."""
        if len(self._stack) >= DEEPEST_CALLS or self._allowance[0] <= 0 or getattr(call.func, "id", "") in state.names:
            return None
        name = self._project.names(self.unit).called(call.func, self.sinks.scope)
        callee = self._project.definition(self.unit, name) if name else None
        if not callee or callee.function in (*self._stack, self.sinks.scope):
            return None
        text = _body(callee.unit, callee.function)
        if _NO_PLAIN_BODY.search(text):
            return None
        is_short = text.count("\n") <= (_SHORT if self._runs_text else _TINY) and len(self._stack) < 2
        is_a_source = "return" in text and _SOURCE.search(text)
        claims_to_check = self._runs_text and (SANITISER.search(name) or guards.CHECKER.search(callee.function.name))
        is_given_input = any(hole.trail for one in arguments for hole in one.holes)
        if is_given_input and self._leads_to_a_sink(callee.unit, callee.function):
            return callee
        is_dropped = isinstance(self.sinks.statement, ast.Expr) and self.sinks.statement.value is call
        if is_dropped and not (
            claims_to_check or guards.CHECKER.search(callee.function.name) or _MAY_STOP.search(text)
        ):
            return None
        is_telling = is_short or is_a_source or claims_to_check or (is_given_input and text.count("\n") <= _LONG)
        return callee if is_telling else None

    def _leads_to_a_sink(self, unit: Unit, function: Function) -> bool:
        return may_reach_a_sink(self._project, unit, function, DEEPEST_CALLS - len(self._stack))

    def _summary(self, callee: Definition, given: dict[str, Value], caller: State) -> Summary:
        unit, function, _ = callee
        origins = tuple(hole.origin for value in given.values() for hole in value.holes)
        facts = frozenset(fact for fact in caller.facts if fact[1] != FILLED and fact[0].startswith(origins))
        key = function, tuple(given.values()), facts, len(self._stack), self._runs_text
        if key in self._project.summaries:
            known: Summary = self._project.summaries[key]
            return known
        around = self._around(unit)
        walk = _Walk(unit, function, self._project, around.callers, (*self._stack, self.sinks.scope))
        walk.values.imports, walk._allowance = dict(around.imports), self._allowance
        walk._runs_text = self._runs_text
        names = around.names | around.attributes.get(function, dict)() | given
        if end := walk.block(function.body, State(names, facts)):
            walk.summary.if_false.append(end.facts)
        walk.summary.flaws = walk.sinks.found
        if self._allowance[0] > 0:  # or it was cut short
            self._project.summaries[key] = walk.summary
        return walk.summary

    def _around(self, unit: Unit) -> Surroundings:
        known = self._project.surroundings
        if unit not in known:
            assert unit.tree
            walk = _Walk(unit, unit.tree, self._project, callers := Callers(unit.tree))
            walk._allowance = [0]
            names = walk.module(unit.tree)
            known[unit] = Surroundings(walk.values.imports, names, dict(walk._later), callers)
        return known[unit]

    def block(self, statements: Sequence[ast.stmt], start: State) -> State | None:
        """The state at its end, or None if it never gets there. What cannot be reached is read all the same."""
        state, reached = start, True
        for statement in statements:
            self.sinks.statement = statement
            after = getattr(self, f"_{type(statement).__name__.lower()}", self._other)(statement, state)
            state, reached = after or state, reached and after is not None
        return state if reached else None

    def _other(self, node: ast.stmt, state: State) -> State | None:
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.expr):
                self.values.value(child, state)
        return None if isinstance(node, ast.Raise | ast.Continue) else state

    def _return(self, node: ast.Return, state: State) -> None:
        result = node.value or ast.Constant(None)
        value = self.values.value(result, state)
        if not self._stack:
            self.sinks.leaves(result, state)
            self.sinks.answers(result, state)
            return
        true, false = guards.shown_by(result, self.values.look)
        if not isinstance(result, ast.Constant) or result.value:
            self.summary.if_true.append(state.facts.union(true))
        if not isinstance(result, ast.Constant) or not result.value:
            self.summary.if_false.append(state.facts.union(false))
        if getattr(result, "value", "") is not None:
            self.summary.returned.append(carried(state.settled(value), self.sinks.way_of(value, node)))

    def _import(self, node: ast.Import, state: State) -> State:
        for alias in node.names:
            top = alias.name.partition(".")[0]
            self.values.imports[alias.asname or top] = alias.name if alias.asname else top
        return state

    def _importfrom(self, node: ast.ImportFrom, state: State) -> State:
        self.values.imports |= {a.asname or a.name: f"{node.module or ''}.{a.name}" for a in node.names}
        return state

    def _functiondef(self, node: Function, state: State) -> State:
        self._later.append((node, self._own))
        if not node.col_offset and _only_formats(node):
            self.values.formatters.add(node.name)
        return state

    _asyncfunctiondef = _functiondef

    def _classdef(self, node: ast.ClassDef, state: State) -> State:
        @cache
        def attributes() -> dict[str, Value]:
            declared = {name: value for name, value in inner.names.items() if value is not before.get(name)}
            return _attributes(node, self.unit.source(node), declared)

        outer, self._own, before = self._own, attributes, dict(state.names)
        inner = self.block(node.body, state.given(())) or state
        self._own = outer
        return state

    def _assign(self, node: ast.Assign | ast.AnnAssign, state: State) -> State:
        if node.value:
            value = replace(FIXED, filled=True) if self._is_a_table(node) else self.values.value(node.value, state)
            if isinstance(node.value, ast.Name | ast.Attribute) and self.values.is_filled(node.value, state):
                value = replace(value, filled=True)
            self.sinks.leaves(node.value, state)
            self._note(node, value)
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                self.values.bind(target, value.step(node), state)
        return state

    _annassign = _assign

    def _note(self, statement: ast.stmt, kept: Value) -> None:
        if any(hole.trail for hole in kept.holes):
            self.sinks.carrying.add(statement)

    def _is_a_table(self, node: ast.Assign | ast.AnnAssign) -> bool:
        """A long constant collection is not worth walking."""
        if last_line(node) - node.lineno < 8 or not isinstance(node.value, ast.Dict | ast.Set | ast.List | ast.Tuple):
            return False
        text = self.unit.source(node)
        return bool(re.match(r"[A-Z_]+\b", text)) and not may_hold_a_flaw(text)

    def _augassign(self, node: ast.AugAssign, state: State) -> State:
        whole = ast.copy_location(ast.BinOp(node.target, node.op, node.value), node)
        was_filled = self.values.value(node.target, state).filled or self.values.is_filled(node.target, state)
        value = self.values.value(whole, state)
        self.sinks.leaves(whole, state)
        self._note(node, self.values.look(node.value))
        self.values.bind(node.target, replace(value, filled=value.filled or was_filled).step(node), state)
        return state

    def _expr(self, node: ast.Expr, state: State) -> State | None:
        self.values.value(node.value, state)
        if not isinstance(call := node.value, ast.Call):
            return state
        name, look = self.values.name_of(call.func), self.values.look
        if isinstance(call.func, ast.Attribute) and call.func.attr in _ADDS and call.args:
            self._add_to(call.func, look(call.args[-1]), node, state)
        elif isinstance(call.func, ast.Attribute) and call.func.attr == "relative_to":
            state.facts |= guards.checked(call.func.value, look, PATH)
        elif guards.CHECKER.search(name.rpartition(".")[2]) and not name.startswith("subprocess."):
            by_name = [] if call in self.sinks.followed else [guards.checked(one, look) for one in call.args]
            state.facts = state.facts.union(*by_name, *(guards.filled(one, look) for one in call.args))
        return None if _EXITS.search(name) or call in self._ends_here else state

    def _add_to(self, method: ast.Attribute, added: Value, statement: ast.stmt, state: State) -> None:
        owner, adds_one = key_of(method.value), method.attr not in ("extend", "update")
        if owner in state.names:
            before = state.names[owner]
            self._note(statement, added)
            both = joined([before, state.settled(added)], exact=False)
            state.names[owner] = replace(both, filled=before.filled or adds_one or added.filled).step(statement)
        elif adds_one:
            state.facts |= {(owner, FILLED)}
            if (mapping := _grouped_in(method.value)) in state.names and self._starts_empty(state.names[mapping]):
                self.values.groupings.add(mapping)

    def _starts_empty(self, mapping: Value) -> bool:
        return len(mapping.steps) == 1 and bool(_EMPTY_MAPPING.search(self.unit.source(mapping.steps[0])))

    def _assert(self, node: ast.Assert, state: State) -> State:
        return self.values.branches(node.test, state)[0]

    def _if(self, node: ast.If, state: State) -> State | None:
        true, false = self.values.branches(node.test, state)
        return met([self.block(node.body, true), self.block(node.orelse, false)])

    def _while(self, node: ast.While, state: State) -> State | None:
        true, _ = self.values.branches(node.test, state)
        return self.block(node.orelse, met([state, self.block(node.body, true)]) or state) or state

    def _for(self, node: ast.For | ast.AsyncFor, state: State) -> State | None:
        source = self.values.value(node.iter, state)
        after = self.block(node.body, self.values.entering(node.target, node.iter, source, state))
        if after and self.values.is_filled(node.iter, state):
            return self.block(node.orelse, after) or after
        both = met([state, after]) or state
        # A loop that checks each item has checked them all.
        both.facts |= {fact for fact in (after.facts if after else ()) if fact[1] != FILLED and fact[0].endswith("]")}
        return self.block(node.orelse, both) or both

    _asyncfor = _for

    def _with(self, node: ast.With | ast.AsyncWith, state: State) -> State | None:
        for item in node.items:
            value = self.values.value(item.context_expr, state)
            if item.optional_vars:
                self.values.bind(item.optional_vars, value, state)
        suppressed = any("suppress(Zero" in key_of(item.context_expr) for item in node.items)
        self.sinks.catching += suppressed
        after = self.block(node.body, state)
        self.sinks.catching -= suppressed
        return after

    _asyncwith = _with

    def _try(self, node: ast.Try | ast.TryStar, state: State) -> State | None:
        caught = " ".join(key_of(handler.type) for handler in node.handlers if handler.type)
        meant_for_it = len(node.body) == 1 and "Exception" in caught.split()
        catches = meant_for_it or bool(re.search("ZeroDivisionError|ArithmeticError", caught))
        self.sinks.catching += catches
        inner = state.given(())
        tried = self.block(node.body, inner)
        self.sinks.catching -= catches
        failed = met([state, tried or inner]) or state
        ends = [self.block(handler.body, failed.given(())) for handler in node.handlers]
        after = met([tried and self.block(node.orelse, tried), *ends])
        final = self.block(node.finalbody, after or failed)
        return after and final

    _trystar = _try

    def _match(self, node: ast.Match, state: State) -> State | None:
        subject, ends = self.values.value(node.subject, state), []
        for case in node.cases:
            literal = isinstance(case.pattern, ast.MatchValue | ast.MatchOr)
            inner = state.given(guards.checked(node.subject, self.values.look) if literal else ())
            inner.names |= {name: subject for part in ast.walk(case.pattern) if (name := getattr(part, "name", None))}
            ends.append(self.block(case.body, self.values.branches(case.guard, inner)[0] if case.guard else inner))
        last = node.cases[-1]
        return met(ends if isinstance(last.pattern, ast.MatchAs) and not last.guard else [*ends, state])


def _grouped_in(group: ast.expr) -> str:
    """The `groups` of `groups[key]` or `groups.setdefault(key, [])`."""
    match group:
        case ast.Subscript(ast.Name(name)) | ast.Call(ast.Attribute(ast.Name(name), "setdefault")):
            return name
    return ""


def _from_afar(name: str, value: Value) -> Value:
    """A module's or class's variable as a function sees it. An empty container is filled somewhere else."""
    if not value.parts or (
        value.parts == FIXED.parts and not name.isupper() and value.steps and _is_none(value.steps[-1])
    ):
        return unknown(name)
    if name.isupper() and all(hole.trust == Trust.UNKNOWN for hole in value.holes):
        fixed = tuple(part if isinstance(part, str) else "0" for part in value.parts)
        return Value(fixed, value.exact and not value.holes, filled=True)
    return replace(value, steps=())


def _body(unit: Unit, function: Function) -> str:
    first = (_statements(function) or function.body)[0].lineno
    return unit.text[unit.start_of(first) : unit.start_of(last_line(function) + 1)]


def _statements(function: Function) -> list[ast.stmt]:
    first = function.body[0]
    return function.body[1:] if isinstance(first, ast.Expr) and isinstance(first.value, ast.Constant) else function.body


def _only_formats(function: Function) -> bool:
    """Whether all that it does is to return a text made of its arguments."""
    match _statements(function):
        case [ast.Return(ast.JoinedStr() | ast.BinOp() | ast.Constant() as text)]:
            names = {node.id for node in ast.walk(text) if isinstance(node, ast.Name)}
            return names <= {argument.arg for argument in function.args.args}
    return False


def _is_none(statement: ast.stmt) -> bool:
    return getattr(getattr(statement, "value", None), "value", 0) is None


def _attributes(node: ast.ClassDef, text: str, declared: dict[str, Value]) -> dict[str, Value]:
    """The attributes that the class only ever sets to literals."""
    fields = {key_of(one.target) for one in node.body if isinstance(one, ast.AnnAssign)} if node.decorator_list else ()
    found = {name: _from_afar(name, value) for name, value in declared.items() if name not in fields}
    for name, sign, written in re.findall(r"\bself\.(\w+)(?:: [^=\n]+)? *(\+?=)(?!=) *(.*)", text):
        literal = re.fullmatch(r"([\"'])([^\"']+)\1|[A-Z_]+|\d+", written.strip()) if sign == "=" else None
        value = Value((literal[2] or "0",), bool(literal[2]), filled=True) if literal else unknown(f"self.{name}")
        found[name] = either(found.get(name, value), value)
    return {f"{owner}.{name}": value for name, value in found.items() if not value.holes for owner in ("self", "cls")}
