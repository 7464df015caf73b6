"""How much of the old code a pattern keeps. What it does not keep is a hole, which any expression fills."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntFlag

from core.desks.code.patterns import vocabulary
from core.desks.code.patterns.changes import Splice
from core.desks.code.patterns.rare_shapes import is_odd, literal_sort, stands_for_its_sort
from core.desks.code.patterns.sites import Site
from core.desks.code.patterns.source import Source, is_bound_here
from core.desks.code.patterns.tree import LITERALS, Node, called, dotted

RARE = 3.0  # the weight of one uncommon word, which is enough by itself
ODD = 2.0
STRUCTURE = {
    **dict.fromkeys(("binop", "compare", "logic", "unary", "update", "index", "slice", "fstr", "ternary"), 0.5),
    **dict.fromkeys(("return", "raise", "if", "for", "while", "with", "try", "list", "dict", "set", "await"), 0.5),
    **dict.fromkeys(("assert", "handler", "pass", "lambda", "listcomp", "generatorexp", "delete"), 1.0),
    "param": 1.5,
}


class Detail(IntFlag):
    """What may be added to a pattern that says too little. Lower values tie it less to one program."""

    OPERANDS = 1  # the calls and operators inside the expression
    ORIGINS = 2  # where its variables got their values
    COMPANION = 4  # another use of the same variables
    STATEMENT = 8  # what stands around the expression
    WORDS = 16  # the program's own members, functions and strings
    RECEIVER = 32  # the name of the object whose method is called


@dataclass
class Outline:
    before: Source
    sites: list[Site]
    tops: dict[Site, list[Node]] = field(default_factory=dict)  # where matching starts
    kept: set[Node] = field(default_factory=set)
    changed: set[Node] = field(default_factory=set)
    origins: dict[int, Node] = field(default_factory=dict)  # by the key of a variable
    companion: Node | None = None
    pinned: set[Node] = field(default_factory=set)
    awaited: set[Node] = field(default_factory=set)  # callees that any coroutine may stand for
    detail: Detail = Detail(0)  # noqa: RUF009

    @property
    def parts(self) -> list[Node]:
        tops = dict.fromkeys(top for tops in self.tops.values() for top in tops)
        return [*self.origins.values(), *tops, *filter(None, [self.companion])]

    def visible(self) -> Iterator[Node]:
        """The nodes that matching looks at: those kept, and the holes just under them."""
        waiting = self.parts
        while waiting:
            node = waiting.pop()
            yield node
            if node in self.kept and not self.before.is_fixed(node):
                waiting += [kid for kid in node.kids if kid.kind != "kw" or kid in self.kept]

    def weight(self) -> float:
        """How unlikely sound code is to look like this by chance."""
        nodes = list(self.visible())
        holes = Counter(node.key for node in nodes if node not in self.kept and node.kind not in LITERALS)
        # In `[x for x in xs if ...]` the repeated variable is no sign of anything.
        items = {node.kids[0].key for node in nodes if node.kind == "each" and node.kids[0].key == node.siblings[0].key}
        shared = sum(min(count - 1, 2) for key, count in holes.items() if key not in items)
        kept = sum(self._weight(node) + (ODD if is_odd(node) else 0) for node in nodes if node in self.kept)
        # A ratio that is a statement's whole result is far rarer than a division.
        ratios = 1.5 * sum(site.guards_a_ratio and self.tops[site] != site.roots for site in self.sites)
        starts_empty = any(origin.kind == "dict" and not origin.kids for origin in self.origins.values())
        tallies = 1 if starts_empty and self.sites[0].is_a_tally else 0
        return kept + shared + ratios + tallies + sum(map(_weight_of_the_change, self.sites))

    def _weight(self, node: Node) -> float:
        if node in self.awaited:
            return RARE
        if node in self.pinned:
            return 2
        if node.kind in ("name", "member") or self.before.is_fixed(node):
            word = node.value if node.kind == "member" else self.before.qualified(node)
            return 1.5 if word in ("open", "zip") else 1 if word in vocabulary.COMMON or len(word) < 3 else RARE
        if node.kind in LITERALS:
            is_plain = node.value in vocabulary.PLAIN_VALUES or (node.kind == "str" and len(node.value) < 2)
            return 0.5 if is_plain else 1 if node.value.isdigit() and int(node.value) <= 10 else 2
        if (
            node.kind == "kw"
            or (node.kind == "tuple" and is_bound_here(node))
            or (node.kind == "none" and node.is_first_of("handler"))
        ):
            return 1.5
        if node.kind == "args" and node.parent and self.before.is_fixed(node.parent.kids[0]):
            return any(isinstance(edit, Splice) and edit.old is node for site in self.sites for edit in site.edits)
        if node.kind in ("binop", "update") and node.value in vocabulary.DIVISIONS:
            return 1.5 if any(called(kid) == "len" or dotted(kid).endswith(".length") for kid in node.kids) else 1
        return STRUCTURE.get(node.kind, 0)

    def words(self) -> list[frozenset[str]]:
        """A file can hold a match only if it holds one word of each set."""
        needed = set()
        for node in self.visible():
            if node not in self.kept or node in self.awaited or node in self.pinned:
                continue
            if self.before.is_fixed(node):
                names = vocabulary.family(self.before.qualified(node))
                opening = "(" if node.is_first_of("call") and names <= vocabulary.BUILTINS else ""
                needed.add(frozenset(name.rpartition(".")[2] + opening for name in names))
            elif node.kind in ("name", "member", "kw") or _is_a_key(node):
                needed.add(frozenset({node.value}))
            elif word := _word_of_a_literal(node):
                needed.add(frozenset({word}))
        return [*needed, *(frozenset({"async", called(callee.parent or callee)}) for callee in self.awaited)]


def _word_of_a_literal(node: Node) -> str:
    """One that any code with this literal spells out. Wording that values are put into may differ, as may 0 and -1."""
    if node.kind == "const":
        return node.value if re.fullmatch(r"[2-9]", node.value) else ""
    if (
        node.kind != "str"
        or node.is_under("binop", "attr", "fstr")
        or not node.value.isprintable()
        or "\\" in node.value
    ):
        return ""
    return max(re.findall(r"\w+", node.value), key=len, default="") if node.value.isascii() else ""


def _is_a_key(node: Node) -> bool:
    return node.kind == "str" and node.value.isascii() and node.value.isidentifier() and node.is_under("pair", "index")


def _weight_of_the_change(site: Site) -> float:
    """Some fixes fit only where more holds than their code shows, and matching checks that too."""
    root = site.roots[0]
    is_dropped = site.role == "run" and root.kind == "expr" and [new.kind for new in site.given] == ["assign"]
    is_made_optional = root.kind == "attr" and any(new.value == "?" for new in site.given)
    if root.kind == "call" and any(edit.old.kind == "member" for edit in site.edits):
        return 0.75 * sum(kid.kind == "str" for kid in root.kids[1].kids)
    if site.is_copy:
        return RARE
    if site.lock:
        return 2
    needs_a_member = called(root) in vocabulary.FAIL_WITHOUT_THE_ITEM and site.test is not None
    if is_dropped or is_made_optional or needs_a_member or site.is_any_use or site.is_made_a_test:
        return 1.5
    if site.role == "run" and root.kind == "assign" and any(new.kind == "with" for new in site.given):
        return 1  # it is never closed
    return 0.5 if site.test and root.kind == "attr" else 0


def last_word(node: Node) -> str:
    name = dotted(node).rpartition(".")[2]
    return "" if name in ("self", "this") else name


def name_words(node: Node) -> set[str]:
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}", last_word(node))}


def shape(outline: Outline) -> str:
    """The pattern as code, with `$A`, `$B` and so on for its holes."""
    letters: dict[int, str] = {}
    source = outline.before

    def hole(key: int) -> str:
        return letters.setdefault(key, f"${chr(ord('A') + len(letters) % 26)}")

    def drawn(node: Node) -> str:
        if node.kind == "member" and (node in outline.kept or node.parent in outline.awaited):
            return node.value
        if node not in outline.kept and stands_for_its_sort(node):
            return f"${literal_sort(node).upper()}"
        if node not in outline.kept:
            return "..." if node.kind in ("block", "kw", "params") else hole(node.key)
        text, reached = "", node.start
        for kid in [] if source.is_fixed(node) else sorted(node.kids, key=lambda kid: kid.start):
            if kid.start >= reached and kid.end > kid.start:
                text, reached = text + source.text[reached : kid.start] + drawn(kid), kid.end
        return re.sub(r"\s+", " ", re.sub(r"\s#.*", "", text + source.text[reached : node.end]))

    text = "; ".join(dict.fromkeys(drawn(top) for tops in outline.tops.values() for top in tops))
    clauses = [f"{hole(key)} is {drawn(origin)}" for key, origin in outline.origins.items()]
    if other := outline.companion:
        opening = "del " if other.is_under("delete") else ""
        closing = " = ..." if other.is_first_of("assign") else ""
        clauses.append(f"the function also has {opening}{drawn(other)}{closing}")
    text += f", where {' and '.join(clauses)}" if clauses else ""
    for site in outline.sites:
        if site.is_copy:
            return text + ", not copied before it is changed"
        if site.role in ("before", "after", "wrap"):
            return text + (", unguarded" if site.test or site.role == "wrap" else ", with a step missing")
    return text + (", not awaited" if outline.awaited else "")
