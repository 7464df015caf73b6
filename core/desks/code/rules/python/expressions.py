"""The value of an expression, as far as it can be told without running it."""

import ast
import builtins
import re
from collections.abc import Callable
from dataclasses import replace

from core.desks.code.reading.syntax.python_formats import pieces_of
from core.desks.code.reading.syntax.units import Unit
from core.desks.code.rules.python import escaping, guards
from core.desks.code.rules.values import (
    ANY,
    FILLED,
    FIXED,
    TEXT,
    Hole,
    State,
    Trust,
    Value,
    either,
    joined,
    key_of,
    unknown,
)
from core.desks.code.rules.weaknesses import LDAP, PATH, SHELL, SSRF, XSS

Follow = Callable[[ast.Call, State], Value | None]
_REQUEST = re.compile(
    r"(?:flask\.|self\.)?(?:request|req)\.(?:args|form|values|json|get_json|data|get_data|cookies|headers|files|GET|"
    r"POST|FILES|COOKIES|META|body|query|query_params|path_params|params|match_info|view_args|post|query_string|"
    r"rel_url\.query)$"
)
_TYPED = {"input", "raw_input", "sys.argv", "sys.stdin"}
_NUMBERS = {  # calls whose result nobody outside can put a quote or a slash into
    "int", "float", "bool", "len", "round", "abs", "ord", "hash", "id", "range", "sum", "Decimal", "UUID", "uuid4",
    "hexdigest", "isoformat", "strftime", "time", "getpid", "count", "index", "ip_address", "token_hex", "mkdtemp",
    "mkstemp", "gettempdir", "randint", "date", "now", "today", "hex",
}  # fmt: skip
_CARRIERS = {  # calls whose result holds the text of their arguments
    "str", "bytes", "list", "tuple", "set", "dict", "sorted", "reversed", "enumerate", "zip", "next", "iter", "repr",
    "unquote", "unquote_plus", "b64decode", "urlsafe_b64decode", "loads", "dumps", "expanduser", "fspath", "urlparse",
    "urlsplit", "compile", "filter", "min", "max", "cast", "parse_qs", "urljoin",
}  # fmt: skip
_SAME_TEXT = {"strip", "lstrip", "rstrip", "encode", "decode", "dedent", "cleandoc", "text", "SQL", "str"}
SANITISER = re.compile(
    r"(?i)quote|escape|saniti[sz]|slugify|valid|^_?safe|secure|^Identifier$|^Literal$|^Placeholder$|mogrify|whitelist|allow"
)
_SAFE_FOR = {
    "basename": PATH,
    "secure_filename": PATH,
    "safe_join": PATH,
    "list2cmdline": SHELL,
    "escape_filter_chars": LDAP,
    "filter_format": LDAP,
}
_PARSERS = {"int", "float", "UUID", "ip_address"}
_METHODS = {*dir(str), "items", "keys", "values", "copy", "read", "readline", "read_text", "json", "dict", "to_dict"}
_PATHS = {"Path", "PurePath", "PosixPath"}


class Evaluator:
    """Calls `on_node` for each call and division, with the state that holds there.

    `follow` gives the result of a call whose function is in the submission.
    """

    def __init__(self, unit: Unit, on_node: Callable[[ast.expr, State], None], follow: Follow) -> None:
        self.imports: dict[str, str] = {}
        self.seen: dict[ast.expr, Value] = {}
        self.formatters: set[str] = set()  # the file's functions that only put their arguments into a text
        self.groupings: set[str] = set()  # this function's mappings that get a key only together with an item
        self._unit, self._on_node, self._follow = unit, on_node, follow

    def look(self, node: ast.expr) -> Value:
        return self.seen.get(node, FIXED)

    def name_of(self, node: ast.expr) -> str:
        """The dotted name, with an import's alias undone."""
        if isinstance(node, ast.Name):
            return self.imports.get(node.id, node.id)
        return f"{self.name_of(node.value)}.{node.attr}" if isinstance(node, ast.Attribute) else ""

    def from_outside(self, origin: str, trust: Trust, node: ast.expr | ast.arg) -> Value:
        return Value((Hole(origin, trust, trail=(self._unit.step(node.lineno),)),))

    def value(self, node: ast.expr, state: State) -> Value:
        method = getattr(self, f"_{type(node).__name__.lower()}", self._other)
        found: Value = method(node, state)
        self.seen[node] = found
        return found

    def branches(self, test: ast.expr, state: State) -> tuple[State, State]:
        self.value(test, state)
        true, false = guards.shown_by(test, self.look)
        return state.given(true), state.given(false)

    def is_filled(self, node: ast.expr, state: State) -> bool:
        return self.look(node).filled or (key_of(node), FILLED) in state.facts

    def bind(self, target: ast.expr, value: Value, state: State) -> None:
        if isinstance(target, ast.Tuple | ast.List):
            paired = len(value.items) == len(target.elts)
            for place, element in enumerate(target.elts):
                self.bind(element, value.items[place] if paired else value.part(f"[{place}]"), state)
        elif isinstance(target, ast.Subscript):
            name = key_of(target.value)
            state.facts |= {(name, FILLED)}
            self.groupings.discard(name)
            if held := state.names.get(name):
                keys = held.keys and joined([held.keys, self.value(target.slice, state)], exact=False)
                state.names[name] = replace(joined([held, value], exact=False), keys=keys)
        else:
            name = key_of(target.value if isinstance(target, ast.Starred) else target)
            state.names[name] = value
            state.facts -= {(name, FILLED)}
            self.groupings.discard(name)

    def _other(self, node: ast.expr, state: State) -> Value:
        values = [self.value(child, state) for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)]
        if isinstance(node, ast.Compare | ast.UnaryOp | ast.Slice) or not values:
            return FIXED
        return values[0] if len(values) == 1 else joined(values, exact=False)

    def _constant(self, node: ast.Constant, _: State) -> Value:
        if isinstance(node.value, str | bytes):
            return Value(
                (node.value if isinstance(node.value, str) else node.value.decode("latin-1"),), filled=bool(node.value)
            )
        return FIXED

    def _name(self, node: ast.Name, state: State) -> Value:
        if node.id in state.names:
            return state.names[node.id]
        if self.name_of(node) in _TYPED:
            return self.from_outside(self.name_of(node), Trust.TYPED, node)
        return replace(FIXED, filled=True) if node.id.isupper() or node.id == "__file__" else unknown(node.id)

    def _attribute(self, node: ast.Attribute, state: State) -> Value:
        owner, name = self.value(node.value, state), self.name_of(node)
        if name in state.names:
            return state.names[name]
        if _REQUEST.match(name) or name in _TYPED:
            return self.from_outside(name, Trust.TYPED if name in _TYPED else Trust.REMOTE, node)
        if node.attr.isupper() or node.attr in ("__name__", "__tablename__", "db_table", "executable", "sep", "hex"):
            return replace(FIXED, filled=True)
        if node.attr in ("name", "stem") and isinstance(node.value, ast.Call) and "Path" in key_of(node.value.func):
            return owner.made_safe(PATH)
        match owner.parts:
            case (Hole(origin, _, marks),) if TEXT in marks and owner.exact and origin.isidentifier():
                return unknown(f"{origin}.{node.attr}")  # no text has attributes, so a decorator put an object there
            case (Hole(origin),) if node.attr == "name" and ".FILES" in origin:  # Django cuts its folders off
                return owner.part(".name").made_safe(PATH)
        return owner.part(f".{node.attr}")

    def _subscript(self, node: ast.Subscript, state: State) -> Value:
        owner = self.value(node.value, state)
        self.value(node.slice, state)
        match node:  # a file's extension has no ".." in it
            case ast.Subscript(ast.Call(ast.Attribute(_, "rsplit" | "split"), [ast.Constant("."), *_]), ast.UnaryOp()):
                return owner.part("[]").made_safe(PATH)
        if isinstance(node.slice, ast.Constant):
            state.facts |= {(key_of(node.value), FILLED)}  # or it would have raised here
            return owner.part(f"[{node.slice.value!r}]")
        return owner.part(self._key(node.slice))

    def _key(self, node: ast.expr) -> str:
        if isinstance(node, ast.Constant):
            return f"[{node.value!r}]"
        known = self.look(node)
        return f"[{known.text!r}]" if known.exact and not known.holes else "[]"

    def _joinedstr(self, node: ast.JoinedStr, state: State) -> Value:
        for part in node.values:
            if isinstance(part, ast.FormattedValue):
                self.value(part.value, state)
        return self._formatted(node) or FIXED

    def _formatted(self, node: ast.expr, template: Value | None = None) -> Value | None:
        known = template.text if template and template.exact and not template.holes else None
        if (pieces := pieces_of(node, known)) is None:
            return None
        values = [
            Value((p,), filled=True) if isinstance(p, str) else FIXED if p.numeric else self.look(p.node)
            for p in pieces
        ]
        return joined([Value(steps=template.steps if template else ()), *values])

    def _binop(self, node: ast.BinOp, state: State) -> Value:
        left, right = self.value(node.left, state), self.value(node.right, state)
        self._on_node(node, state)
        if isinstance(node.op, ast.Add):
            return joined([left, right])
        if isinstance(node.op, ast.Mod):
            return self._formatted(node, left) or joined([left, right], exact=False)
        if isinstance(node.op, ast.Div):
            return joined([left, Value(("/",)), right])
        if isinstance(node.op, ast.Mult):
            repeated = [side for side in (left, right) if side.items or (side.exact and side.filled)]
            return Value(repeated[0].parts, exact=False) if repeated else FIXED
        return joined([left, right], exact=False) if isinstance(node.op, ast.BitOr) else FIXED

    def _boolop(self, node: ast.BoolOp, state: State) -> Value:
        for operand in node.values:
            true, false = self.branches(operand, state)
            state = true if isinstance(node.op, ast.And) else false
        values = [self.look(operand) for operand in node.values]
        return replace(joined(values, exact=False), filled=isinstance(node.op, ast.Or) and values[-1].filled)

    def _ifexp(self, node: ast.IfExp, state: State) -> Value:
        true, false = self.branches(node.test, state)
        return either(true.settled(self.value(node.body, true)), false.settled(self.value(node.orelse, false)))

    def _namedexpr(self, node: ast.NamedExpr, state: State) -> Value:
        self.bind(node.target, value := self.value(node.value, state), state)
        return value

    def _lambda(self, node: ast.Lambda, state: State) -> Value:
        inner = state.given(())
        inner.names |= {argument.arg: unknown(argument.arg, Trust.PARAMETER) for argument in node.args.args}
        self.value(node.body, inner)
        return FIXED

    def _list(self, node: ast.List | ast.Tuple | ast.Set, state: State) -> Value:
        items = tuple(self.value(element, state) for element in node.elts)
        filled = any(not isinstance(element, ast.Starred) for element in node.elts)
        return replace(joined(items, exact=False), filled=filled, items=items)

    _tuple = _set = _list

    def _dict(self, node: ast.Dict, state: State) -> Value:
        keys, values = ([self.value(child, state) for child in side if child] for side in (node.keys, node.values))
        known = joined(keys, exact=False) if all(node.keys) else None
        return replace(joined([*keys, *values], exact=False), filled=any(node.keys), keys=known)

    def _listcomp(self, node: ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp, state: State) -> Value:
        inner, filled = state.given(()), True
        for loop in node.generators:
            source = self.value(loop.iter, inner)
            filled = filled and not loop.ifs and self.is_filled(loop.iter, inner)
            inner = self.entering(loop.target, loop.iter, source, inner)
            for test in loop.ifs:
                inner, _ = self.branches(test, inner)
        elements = (node.key, node.value) if isinstance(node, ast.DictComp) else (node.elt,)
        values = [inner.settled(self.value(element, inner)) for element in elements]
        return replace(joined(values, exact=False), filled=filled, length_of="")

    _setcomp = _generatorexp = _dictcomp = _listcomp

    def entering(self, target: ast.expr, source: ast.expr, value: Value, state: State) -> State:
        """The state inside a loop, which is reached only if there is something to loop over."""
        zipped = source.args if isinstance(source, ast.Call) and key_of(source.func) in ("zip", "range") else []
        inner = state.given(fact for one in (source, *zipped) for fact in guards.filled(one, self.look))
        self.bind(target, (value.keys or value).part("[]"), inner)
        match source, target:
            case ast.Call(ast.Attribute(owner, "items")), ast.Tuple([key, _]) if keys := self.look(owner).keys:
                self.bind(key, keys.part("[]"), inner)
        if group := self._group(target, source):
            inner.facts |= {(key_of(group), FILLED)}
        return inner

    def _group(self, target: ast.expr, source: ast.expr) -> ast.expr | None:
        """The variable that holds each group, in a loop over groups. No group is empty."""
        match source, target:
            case ast.Call(ast.Attribute(_, "groupby")), ast.Tuple([_, group]):
                return group
            case ast.Call(ast.Attribute(owner, "items")), ast.Tuple([_, group]) if key_of(owner) in self.groupings:
                return group
            case ast.Call(ast.Attribute(owner, "values")), _ if key_of(owner) in self.groupings:
                return target
            case ast.Call(ast.Name("sorted" | "list"), [inner]), _:
                return self._group(target, inner)
        return None

    def _call(self, node: ast.Call, state: State) -> Value:
        owner = self.value(node.func.value if isinstance(node.func, ast.Attribute) else node.func, state)
        arguments = [self.value(argument, state) for argument in (*node.args, *(k.value for k in node.keywords))]
        self._on_node(node, state)
        name = self.name_of(node.func)
        last = name.rpartition(".")[2]
        if name == "len" and node.args:
            return replace(FIXED, length_of=key_of(node.args[0]), filled=self.is_filled(node.args[0], state))
        if last in _PARSERS and arguments and len(arguments[0].parts) == 1:
            state.facts |= guards.checked(node.args[0], self.look) if node.args else set()  # or it would have raised
        if name in ("float", "int", "Decimal", "decimal.Decimal") and arguments and arguments[0].length_of:
            return arguments[0]
        if _REQUEST.match(name) or name in _TYPED or last in ("recv", "get_argument", "parse_args"):
            typed = name in _TYPED or last == "parse_args"
            return self.from_outside(f"{name}()@{node.lineno}", Trust.TYPED if typed else Trust.REMOTE, node)
        if name in ("max", "min") and len(node.args) == 1 and not node.keywords:
            state.facts |= {(key_of(node.args[0]), FILLED)}
        if followed := self._followed(node, last, arguments, state):
            return followed
        if last in _NUMBERS or (name == "map" and node.args and key_of(node.args[0]) in _NUMBERS):
            return FIXED
        return self._built(node, name, owner, arguments) or self._passed_on(node, name, owner, arguments, state)

    def _followed(self, node: ast.Call, name: str, arguments: list[Value], state: State) -> Value | None:
        """A function's name counts only where it hands its work to code that is not here."""
        if (result := self._follow(node, state)) is None:
            return None
        given = tuple(hole.origin for value in arguments for hole in value.holes)
        is_opaque = all(hole.trust == Trust.UNKNOWN and not hole.origin.startswith(given) for hole in result.holes)
        if result.holes and is_opaque and (SANITISER.search(name) or name in _NUMBERS or name in _SAFE_FOR):
            return replace(result.made_safe(_SAFE_FOR.get(name, ANY)), shows=result.shows)
        return replace(result, steps=joined(arguments).steps) if name in self.formatters else result

    def _built(self, node: ast.Call, name: str, owner: Value, arguments: list[Value]) -> Value | None:
        """Calls that put a text or a path together, or that make one safe."""
        last = name.rpartition(".")[2]
        everything = joined(arguments, exact=False)
        if name.endswith("path.join") or last in _PATHS or last == "joinpath":
            steps = [owner, *arguments] if last == "joinpath" else arguments
            return joined([part for step in steps for part in (Value(("/",)), step)][1:])
        if last in ("realpath", "abspath", "normpath", "resolve"):
            path = joined([owner] if last == "resolve" else arguments[:1])
            safe = iter(path.made_safe(guards.RESOLVED).parts)
            return replace(path, parts=tuple(part if isinstance(part, str) else next(safe) for part in path.parts))
        if name in ("shlex.quote", "shlex.join", "pipes.quote") or last in _SAFE_FOR:
            return everything.made_safe(_SAFE_FOR.get(last, SHELL))
        if name.startswith(("urllib.", "html.")) and last in ("quote", "quote_plus", "urlencode", "escape"):
            return everything.made_safe(SSRF, XSS)
        if name == "string.Template" or last in ("substitute", "safe_substitute"):
            return everything if name == "string.Template" else joined([owner, everything], exact=False)
        if last == "sub" and len(arguments) > (place := 2 if name in ("re.sub", "regex.sub") else 1):
            pattern = arguments[0] if place == 2 else owner
            return arguments[place].made_safe(*escaping.by_substituting(pattern.text, arguments[place - 1].text))
        if SANITISER.search(last) and "unquote" not in last:
            return everything.made_safe(ANY)
        if last in ("format", "format_map") and isinstance(node.func, ast.Attribute):
            return self._formatted(node, owner) or joined([owner, everything], exact=False)
        if last == "join" and len(arguments) == 1:
            if arguments[0].items and not any(isinstance(e, ast.Starred) for e in getattr(node.args[0], "elts", ())):
                spaced = [part for item in arguments[0].items for part in (owner, item)][1:]
                return joined([Value(steps=arguments[0].steps), *spaced])
            listed = arguments[0].keys or everything
            return joined([listed, owner] if owner.holes else [listed], exact=False)
        return None

    def _passed_on(self, node: ast.Call, name: str, owner: Value, arguments: list[Value], state: State) -> Value:
        last = name.rpartition(".")[2]
        method = isinstance(node.func, ast.Attribute) and name.partition(".")[0] not in self.imports.values()
        if last in _SAME_TEXT:
            return replace(
                owner if method and last not in ("text", "SQL", "dedent") else joined(arguments[:1]), filled=False
            )
        if method and last == "keys" and owner.keys:
            return owner.keys
        is_a_namesake = isinstance(node.func, ast.Attribute) and hasattr(builtins, last)  # as a query's `filter` is
        if (last in _CARRIERS and not is_a_namesake) or name == "map" or name in self.formatters:
            copied = (
                last in ("list", "tuple", "set", "sorted") and bool(node.args) and self.is_filled(node.args[0], state)
            )
            return replace(joined(arguments[1:] if name == "map" else arguments, exact=False), filled=copied)
        if method and last in ("get", "pop", "getlist") and node.args:
            # In `session.get(User, key)` and `client.get(url, params=query)`, what follows is no default.
            is_a_model = re.fullmatch(r"[A-Z]\w*[a-z]\w*", self.name_of(node.args[0]).rpartition(".")[2])
            named = [self.look(one.value) for one in node.keywords if one.arg == "default"]
            defaults = [] if is_a_model else [*arguments[1 : len(node.args)], *named]
            return replace(joined([owner.part(self._key(node.args[0])), *defaults]), filled=False)
        if method and last == "replace":
            safe = escaping.by_replacing(*(one.text for one in arguments)) if len(arguments) == 2 else []
            return joined([owner.made_safe(*safe) if safe else owner, *arguments[1:2]], exact=False)
        if method and (not owner.holes or any(hole.trust > Trust.UNKNOWN for hole in owner.holes)) and last in _METHODS:
            written_out = not owner.holes and owner.exact and bool(owner.text.strip())
            return Value(owner.parts, False, owner.steps, filled=last == "split" and bool(arguments or written_out))
        if last in ("dirname", "getcwd", "home", "cwd") and not any(argument.holes for argument in arguments):
            return FIXED
        result = Hole(f"{name or 'a call'}()@{node.lineno}", Trust.UNKNOWN)
        return Value((result,), filled=last == "split" and bool(arguments))
