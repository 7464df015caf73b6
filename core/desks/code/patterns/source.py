"""A file to search, parsed when it is first needed, with what its names stand for."""

import re
import textwrap
from bisect import bisect_right
from collections import defaultdict
from functools import cached_property

from core.desks.code.patterns import python, vocabulary
from core.desks.code.patterns.tree import Node, dotted, local

LANGUAGES = ("python", "javascript", "typescript")
SPELLINGS = {"py": "python", "js": "javascript", "jsx": "javascript", "ts": "typescript", "tsx": "typescript"}
BINDERS = ("assign", "update", "walrus", "for", "each", "param")


def language_named(name: str) -> str:
    name = name.strip().lower()
    return SPELLINGS.get(name, name)


class Source:
    def __init__(self, text: str, language: str) -> None:
        self.text = text
        self.language = language_named(language)
        self._bindings: dict[Node, dict[int, list[Node]]] = {}

    @property
    def is_python(self) -> bool:
        return self.language == "python"

    @cached_property
    def root(self) -> Node | None:
        """None where the text cannot be read as its language."""
        return self.parse(strict=False)

    def parse(self, *, strict: bool) -> Node | None:
        if self.is_python:
            text = self.text.removeprefix("\ufeff")
            shift = len(self.text) - len(text)
            if tree := python.parse(text, shift):
                return tree
            opening = "if 1:\n"  # lets an indented excerpt parse where it stands
            tree = python.parse(opening + text, shift - len(opening))
            return tree and Node("block", "", [k for s in tree.kids for k in _opened(s)], 0, len(self.text))
        if self.language not in LANGUAGES:
            return None
        from core.desks.code.patterns import script

        return script.parse(self.text, self.language, strict=strict)

    @cached_property
    def by_kind(self) -> dict[str, list[Node]]:
        nodes = defaultdict(list)
        for node in self.root.walk() if self.root else ():
            nodes[node.kind].append(node)
        return nodes

    @cached_property
    def imports(self) -> dict[str, Node]:
        return {alias.value: alias for alias in self.by_kind["alias"]}

    @cached_property
    def variables(self) -> set[str]:
        """The names that it gives a value somewhere."""
        return {name.value for name in self.by_kind["name"] if is_bound_here(name)}

    @cached_property
    def models(self) -> set[str]:
        owners = (node.kids[0] for node in self.by_kind["attr"] if node.kids[1].value in vocabulary.MANAGERS)
        return {owner.value for owner in owners if owner.kind == "name" and owner.value[0].isupper()}

    @cached_property
    def names(self) -> set[str]:
        return {node.value for kind in ("name", "title", "alias") for node in self.by_kind[kind]}

    @cached_property
    def coroutines(self) -> set[str]:
        titles = [(_title(function), function.note) for function in self.by_kind["func"]]
        return {title for title, note in titles if note} - {title for title, note in titles if not note} - {""}

    @cached_property
    def newline(self) -> str:
        return "\r\n" if "\r\n" in self.text else "\n"

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer(r"\r\n|\r|\n", self.text))]

    def line(self, offset: int) -> int:
        return max(1, bisect_right(self._line_starts, offset))

    def line_start(self, offset: int) -> int:
        return self._line_starts[self.line(offset) - 1]

    def line_end(self, offset: int) -> int:
        found = re.compile(r"[\r\n]").search(self.text, offset)
        return found.start() if found else len(self.text)

    def indent(self, offset: int) -> str:
        line = self.text[self.line_start(offset) : self.line_end(offset)]
        return line[: len(line) - len(line.lstrip(" \t"))]

    @cached_property
    def indent_step(self) -> str:
        for block in self.by_kind["block"]:
            if block.parent and block.kids:
                outer, inner = self.indent(block.parent.start), self.indent(block.kids[0].start)
                if len(inner) > len(outer):
                    return inner[len(outer) :]
        return "    " if self.is_python else "  "

    def has_word(self, word: str) -> bool:
        """Without parsing. A word that ends in a bracket must be called."""
        return word in self._words or (word[-1] == "(" and word[:-1] in self._words and word[:-1] in self._called)

    @cached_property
    def _words(self) -> set[str]:
        return {*re.findall(r"\w+", self.text), *(re.findall(r"[\w$]+", self.text) if "$" in self.text else ())}

    @cached_property
    def _called(self) -> set[str]:
        return set(re.findall(r"\b(\w++)\s*\(", self.text))

    def of(self, node: Node) -> str:
        return self.text[node.start : node.end]

    def qualified(self, node: Node) -> str:
        """What a chain of names stands for, whichever way it was imported."""
        head, dot, rest = dotted(node).partition(".")
        if alias := self.imports.get(head):
            return alias.note + dot + rest
        if not self.is_python or head in self.variables:
            return head + dot + rest
        if head in ("datetime", "date") and rest.partition(".")[0] not in vocabulary.IN_DATETIME:
            return f"datetime.{head}{dot}{rest}"
        return vocabulary.USUAL.get(head, head) + dot + rest

    def is_fixed(self, node: Node) -> bool:
        """Whether a chain of names belongs to the language or a library, and so is the same in every program."""
        if not dotted(node):
            return False
        head = next(part for part in node.walk() if part.kind == "name")
        name = head.value
        if name in self.variables or name in self.models:
            return False
        if name in self.imports:
            return not name.isupper() or name in vocabulary.USUAL or len(name) < 4
        if name[0].isupper() and not name.isupper():
            return True
        if not self.is_python:
            is_global = name in vocabulary.SCRIPT_GLOBALS and head.is_first_of("attr", "call")
            return is_global or name in ("JSON", "URL", "parseInt", "parseFloat")
        if head.is_first_of("attr"):
            is_usual = name in vocabulary.USUAL or dotted(node) in ("date.today", "dict.fromkeys")
            return is_usual or name in vocabulary.MODULES
        if head.is_first_of("call"):
            return name in vocabulary.BUILTINS or name in vocabulary.USUAL or name == "datetime"
        return name in vocabulary.TYPES or name in vocabulary.USUAL

    def bindings(self, node: Node) -> list[Node]:
        """The places in its scope, before it, that give this name or member a value."""
        scope = node.scope
        if scope not in self._bindings:
            found = self._bindings[scope] = defaultdict(list)
            for part in local(scope):
                if part.kind in ("name", "attr") and is_bound_here(part):
                    found[part.key].append(part)
        places = self._bindings[scope].get(node.key, [])
        return [place for place in places if place.start < node.start and not _is_computed_from(place, node)]

    def definition(self, node: Node) -> Node | None:
        """The expression that last gave a variable its value, where that is plain to see."""
        places = self.bindings(node) if node.kind in ("name", "attr") else []
        binder = places[-1].parent if places else None
        if binder is None or binder.kind not in ("assign", "walrus", "item"):
            return None
        value = binder.kids[0 if binder.kind == "item" else -1]
        return value.kids[0] if value.kind == "await" else value

    def lines_feeding(self, line: int) -> set[int]:
        """A line, and those on which the variables that it reads got their values."""
        read = [name for name in self.by_kind["name"] if self.line(name.start) == line and not is_bound_here(name)]
        return {line, *(self.line(origin.start) for name in read if (origin := self.definition(name)))}


def is_bound_here(node: Node) -> bool:
    while node.parent and node.is_under("tuple", "list", "array_pattern", "object_pattern"):
        node = node.parent
    return node.is_first_of(*BINDERS) or (node.is_under("item", "handler") and node.place == 1)


def _is_computed_from(place: Node, node: Node) -> bool:
    return place.parent is not None and place.parent.kind in ("assign", "update") and place.parent.holds(node)


def _opened(statement: Node) -> list[Node]:
    return statement.kids[1].kids if statement.start < 0 else [statement]


def _title(function: Node) -> str:
    if function.parent and function.is_under("assign"):
        return dotted(function.parent.kids[0])
    return function.kids[0].value


def excerpt(text: str, language: str) -> Source | None:
    """One side of a fix, which may be cut from anywhere: what it lacks to parse is added around it."""
    text = textwrap.dedent(text.replace("\r\n", "\n").removeprefix("\ufeff")).strip("\n").rstrip()
    if language == "python":
        last = text.rpartition("\n")[2]
        body = f"\n{last[: len(last) - len(last.lstrip())]}    ..."
        forms = [
            opening + text + closing
            for opening in ("", "try:\n    ...\n", "if ...:\n    ...\n")
            for closing in ("", body)
        ]
        forms.append(f"_({text}\n)")
    else:
        unclosed = "\n}" * max(0, text.count("{") - text.count("}"))
        forms = [text + unclosed, f"class _ {{\n{text}{unclosed}\n}}", f"_({{\n{text}\n}})"]
    for form in forms:
        source = Source(form + "\n", language)
        if root := source.parse(strict=True):
            source.root = root
            return source
    return None
