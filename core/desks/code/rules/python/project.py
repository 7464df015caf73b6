"""The files of one submission, and which function of theirs a call reaches."""

import ast
import posixpath
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from core.desks.code.case import PYTHON, CodeFile
from core.desks.code.reading.languages import is_test
from core.desks.code.reading.secrets import masked
from core.desks.code.reading.syntax.units import Unit
from core.desks.code.rules.python.callers import Callers, Function
from core.desks.code.rules.values import Value

Attributes = Callable[[], dict[str, Value]]
_BLOCKS = ("body", "handlers", "cases", "orelse", "finalbody")
_LONGEST_DETOUR = 8  # imports, base classes and instances, between a name and its function


class Definition(NamedTuple):
    unit: Unit
    function: Function
    is_bound: bool  # its first parameter is the object or the class


class Surroundings(NamedTuple):
    """What the functions of one file find around them."""

    imports: dict[str, str]
    names: dict[str, Value]
    attributes: dict[Function, Attributes]
    callers: Callers


class Names:
    """What one file defines and imports."""

    def __init__(self, tree: ast.Module) -> None:
        self.imports: dict[str, tuple[int, str]] = {}  # how many leading dots, and the dotted name
        self.defined: dict[str, Function | ast.ClassDef | None] = {}  # None for a name with several meanings
        self.owners: dict[ast.AST, ast.ClassDef] = {}  # of each method
        self._tree = tree
        self._instances: dict[ast.AST, dict[str, str]] = {}
        for node in _statements(tree, nested=True):
            if isinstance(node, ast.Import):
                tops = [(one.asname, one.name if one.asname else one.name.partition(".")[0]) for one in node.names]
                self.imports |= {alias or name: (0, name) for alias, name in tops}
            elif isinstance(node, ast.ImportFrom):
                module = f"{node.module}." if node.module else ""
                self.imports |= {one.asname or one.name: (node.level, module + one.name) for one in node.names}
            elif isinstance(node, Function | ast.ClassDef) and node not in self.owners:
                self.defined[node.name] = None if node.name in self.defined else node
                if isinstance(node, ast.ClassDef):
                    self.owners |= dict.fromkeys(node.body, node)

    def instances(self, scope: ast.AST | None = None) -> dict[str, str]:
        """The class of each variable that is made by a call or has an annotation. By default, the module's."""
        scope = scope or self._tree
        if scope not in self._instances:
            self._instances[scope] = dict(_made_in(scope))
        return self._instances[scope]

    def called(self, function: ast.expr, scope: ast.AST) -> str:
        """The dotted name of what is called, with a known object's class in the place of the object."""
        name, owner = dotted(function), self.owners.get(scope)
        first, dot, rest = name.partition(".")
        if not dot:
            return name
        if owner and first in ("self", "cls"):
            member, dot, last = rest.partition(".")
            made = self.instances(owner).get(f"self.{member}")
            return f"{made}.{last}" if made and dot else f"{owner.name}.{rest}"
        return f"{self.instances(scope).get(first) or self.instances().get(first) or first}.{rest}"

    def in_full(self, name: str) -> str:
        first, dot, rest = name.partition(".")
        return self.imports.get(first, (0, first))[1] + dot + rest


class Project:
    def __init__(self, units: Sequence[Unit] = (), library: Mapping[str, str] | None = None) -> None:
        self.units = list(units)
        self.surroundings: dict[Unit, Surroundings] = {}  # of the files that a call was followed into
        self.variables: dict[tuple[str, str], str] = {}  # the environment variable that each secret would get
        self.summaries: dict[Hashable, Any] = {}  # by a function and what it is given
        self.calls: dict[Function, list[str] | None] = {}  # what each calls. None where it may hold a sink itself
        self.reaches: dict[tuple[Function, int], bool] = {}  # whether a sink may be within so many calls
        self._library = library or {}
        self._python = {u.file.path: u for u in units if u.file.language == PYTHON and not u.file.is_hunk}
        self._names: dict[Unit, Names] = {}
        self._found: dict[tuple[Unit, str], Definition | None] = {}
        self._used: dict[tuple[str, bool], bool] = {}

    def texts(self, *languages: str) -> list[str]:
        own = [unit.text for unit in self.units if unit.file.language in languages]
        return [*own, *self._library.values()] if PYTHON in languages else own

    def uses(self, unit: Unit, function: str, *, calls: bool = False) -> bool:
        """Whether Python outside the tests names this function, or calls it, other than to define or import it."""
        if (key := (function, calls)) not in self._used:
            texts = {**self._library, **{path: one.text for path, one in self._python.items()}}
            name = re.escape(function)
            word = re.compile(rf"{name}(?<!\w{name})(?<!def {name})" + (r"\(" if calls else r"\b"))
            paths = (path for path, text in texts.items() if word.search(text) and not is_test(path))
            self._used[key] = any(_uses(self._unit(path), function, calls) for path in paths)
        return self._used[key] or (unit not in self._python.values() and _uses(unit, function, calls))

    @cached_property
    def converters(self) -> dict[str, set[str]]:
        """For each name in the routes of Django's URL tables, the kinds of text that it is declared to take."""
        found = defaultdict(set)
        for text in (text for text in self.texts(PYTHON) if "urlpatterns" in text):
            for kind, name in re.findall(r"(?<!\?P)<(?:(\w+):)?(\w+)>", text):
                found[name].add(kind or "str")
            for name, form in re.findall(r"\(\?P<(\w+)>([^)]*)\)", text):
                is_a_word = re.fullmatch(r"(?:\\[dw]|\[(?:[\w-]|\\[dw-])+\])[+*\d{},]*", form)
                found[name].add("slug" if is_a_word else "str" if form.startswith("[^/") else "path")
        return dict(found)

    def names(self, unit: Unit) -> Names:
        if unit not in self._names:
            self._names[unit] = Names(unit.tree or ast.Module([], []))
        return self._names[unit]

    def definition(self, unit: Unit, name: str, detour: int = 0) -> Definition | None:
        """The function that a dotted name stands for in this file, if its body is in the submission."""
        if (unit, name) not in self._found and detour < _LONGEST_DETOUR:
            self._found[unit, name] = self._look_up(unit, name, detour + 1)
        return self._found.get((unit, name))

    def _look_up(self, unit: Unit, name: str, detour: int) -> Definition | None:
        names, (first, _, rest) = self.names(unit), name.partition(".")
        node = names.defined.get(first)
        if isinstance(node, ast.ClassDef):
            for member in reversed(node.body):
                if isinstance(member, Function) and member.name == rest:
                    return Definition(unit, member, "staticmethod" not in map(dotted, member.decorator_list))
            inherited = (self.definition(unit, f"{dotted(base)}.{rest}", detour) for base in node.bases if rest)
            return next(filter(None, inherited), None)
        if node:
            return None if rest or first in names.imports else Definition(unit, node, False)
        if first in names.imports:
            level, imported = names.imports[first]
            steps = [*imported.split("."), *filter(None, rest.split("."))]
            for cut in reversed(range(0 if level else 1, len(steps))):
                if module := self._module(unit.file.path, level, steps[:cut]):
                    return self.definition(module, ".".join(steps[cut:]), detour)
        elif rest and (made := names.instances().get(first)):
            return self.definition(unit, f"{made}.{rest}", detour)
        return None

    def _module(self, importer: str, level: int, steps: list[str]) -> Unit | None:
        if level:
            stem = posixpath.normpath(posixpath.join(posixpath.dirname(importer), *[".."] * (level - 1), *steps))
            return self._unit(self._stems.get(stem))
        if steps[0] in sys.stdlib_module_names:
            return None
        stem = "/".join(steps)
        roots = [one.removesuffix(stem) for one in self._by_last_step[steps[-1]] if f"/{one}".endswith(f"/{stem}")]
        roots = [root for root in roots if not root or self._stems.get(root[:-1]) != f"{root}__init__.py"]
        near = sorted(filter(importer.startswith, roots), key=len)
        if near or len(roots) == 1:
            return self._unit(self._stems[(near or roots)[-1] + stem])
        inside = self._stems.get("/".join(steps[1:]))  # the package's own folder was submitted
        return self._unit(inside) if inside != importer else None

    def _unit(self, path: str | None) -> Unit | None:
        if path and path not in self._python:
            self._python[path] = Unit(CodeFile.of(path, PYTHON, masked(self._library[path])[0]))
        return self._python[path] if path else None

    @cached_property
    def _stems(self) -> dict[str, str]:
        paths = [path for path in (*self._library, *self._python) if path.endswith(".py")]
        return {posixpath.normpath(path.removesuffix("__init__.py").removesuffix(".py")): path for path in paths}

    @cached_property
    def _by_last_step(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for stem in self._stems:
            found[posixpath.basename(stem)].append(stem)
        return found


def _uses(unit: Unit | None, function: str, calls: bool) -> bool:
    nodes = ast.walk(unit.tree) if unit and unit.tree else ()
    used = (getattr(node, "func", None) if calls else node for node in nodes)
    return any(function in (getattr(node, "id", ""), getattr(node, "attr", "")) for node in used)


def dotted(node: ast.expr | None) -> str:
    """`Store(db).find` is `Store.find`. Blank for what is no such chain."""
    match node:
        case ast.Name(name):
            return name
        case ast.Attribute(ast.Call(owner) | owner, name) if start := dotted(owner):
            return f"{start}.{name}"
    return ""


def _statements(node: ast.AST, nested: bool) -> Iterator[ast.AST]:
    for child in (one for part in _BLOCKS for one in getattr(node, part, ())):
        yield child
        if hasattr(child, "body") and (nested or not isinstance(child, Function | ast.ClassDef)):
            yield from _statements(child, nested)


def _made_in(scope: ast.AST) -> Iterator[tuple[str, str]]:
    if isinstance(scope, Function):
        yield from ((one.arg, dotted(one.annotation)) for one in (*scope.args.args, *scope.args.kwonlyargs))
    for node in _statements(scope, nested=isinstance(scope, ast.ClassDef)):
        match node:
            case ast.Assign([target], ast.Call(made)) | ast.AnnAssign(target, _, ast.Call(made)):
                yield dotted(target), dotted(made)
            case ast.With(items) | ast.AsyncWith(items):
                for item in items:
                    if isinstance(item.context_expr, ast.Call) and item.optional_vars:
                        yield dotted(item.optional_vars), dotted(item.context_expr.func)
