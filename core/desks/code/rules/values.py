"""What is known of a value at one point in a function."""

import ast
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from core.desks.code.details import Step

Facts = frozenset[tuple[str, str]]
ANY = "any"  # safe for every sink
FILLED = "filled"
# Marks of a handler's parameter: it is a text and no object; it is one step of an address, and so has no slash.
TEXT, SEGMENT = "text", "segment"
GAP = "\x02"  # stands in a text for what is not known
_MOST_PARTS, _MOST_STEPS = 80, 30  # without these, a text built over many branches grows exponentially


class Trust(IntEnum):
    UNKNOWN = 1  # an attribute, or what a call gave
    PARAMETER = 2
    TYPED = 3  # by whoever runs the program
    REMOTE = 4


class Hole(NamedTuple):
    """A part of a value that the code does not fix."""

    origin: str
    trust: Trust
    safe_for: frozenset[str] = frozenset()
    trail: tuple[Step, ...] = ()  # for what comes from outside: its source, and its way into this function


@dataclass(frozen=True, slots=True)
class Value:
    parts: tuple[str | Hole, ...] = ()
    exact: bool = True  # whether the parts are the text itself, in order, on every path
    steps: tuple[ast.stmt, ...] = ()  # the statements that made it
    filled: bool = False  # known not to be empty
    length_of: str = ""
    items: tuple["Value", ...] = ()  # of a list or tuple that was written out
    shows: tuple[Facts, Facts] | None = None  # of a followed call: what holds if it is true, and if it is false
    keys: "Value | None" = None  # of a dictionary whose every key was seen going in

    @property
    def holes(self) -> list[Hole]:
        return [part for part in self.parts if isinstance(part, Hole)]

    @property
    def text(self) -> str:
        return "".join(part if isinstance(part, str) else GAP for part in self.parts)

    def made_safe(self, *sinks: str) -> "Value":
        return Value(
            tuple(hole._replace(safe_for=hole.safe_for.union(sinks)) for hole in self.holes), False, self.steps
        )

    def step(self, statement: ast.stmt) -> "Value":
        steps = (*self.steps[-_MOST_STEPS:], statement)
        return Value(self.parts, self.exact, steps, self.filled, self.length_of, self.items, self.shows, self.keys)

    def part(self, name: str) -> "Value":
        """An attribute or an item of it."""
        holes = self.holes
        if len(holes) == 1 == len(self.parts):
            return Value((holes[0]._replace(origin=(holes[0].origin + name)[:200]),), steps=self.steps)
        return Value(self.parts, False, self.steps)


FIXED = Value(("0",), exact=False)  # a number, or another value that nobody outside chooses the text of


def unknown(origin: str, trust: Trust = Trust.UNKNOWN) -> Value:
    return Value((Hole(origin, trust),))


def joined(values: Iterable[Value], exact: bool = True) -> Value:
    values = list(values)
    parts = tuple(part for value in values for part in value.parts)
    if len(parts) > _MOST_PARTS:
        distinct = list(dict.fromkeys(parts))
        holes = sorted((part for part in distinct if isinstance(part, Hole)), key=lambda hole: -hole.trust)
        parts, exact = (*distinct[: _MOST_PARTS // 2], *holes[: _MOST_PARTS // 2]), False
    steps = tuple(dict.fromkeys(step for value in values for step in value.steps))
    return Value(parts, exact and all(value.exact for value in values), steps, any(value.filled for value in values))


def either(one: Value, other: Value) -> Value:
    """The value after two paths meet."""
    if one is other:
        return one
    pairs = zip(one.parts, other.parts, strict=False)
    shared = next((n for n, (a, b) in enumerate(pairs) if a != b), min(len(one.parts), len(other.parts)))
    both = joined([one, Value(other.parts[shared:], steps=other.steps)], exact=False)
    length_of = one.length_of if one.length_of == other.length_of else ""
    keys = either(one.keys, other.keys) if one.keys and other.keys else None
    return Value(both.parts, False, both.steps, one.filled and other.filled, length_of, keys=keys)


@dataclass
class State:
    names: dict[str, Value] = field(default_factory=dict)
    # What the tests so far have shown: (an origin, the sink that it is safe for), or (an expression, FILLED).
    facts: Facts = frozenset()

    def given(self, facts: Iterable[tuple[str, str]]) -> "State":
        return State(dict(self.names), self.facts.union(facts))

    def unsafe(self, value: Value, sink: str) -> list[Hole]:
        checked = [origin for origin, safe_for in self.facts if safe_for in (sink, ANY)]
        return [
            hole
            for hole in value.holes
            if not hole.safe_for & {sink, ANY}
            and not any(
                hole.origin == origin or hole.origin.startswith((f"{origin}.", f"{origin}[")) for origin in checked
            )
        ]

    def settled(self, value: Value, name: str = "") -> Value:
        """With this path's checks written into it, for when it meets a path that did not make them."""
        if not self.facts:
            return value
        parts = tuple(self._with_checks(part) if isinstance(part, Hole) else part for part in value.parts)
        filled = value.filled or (name, FILLED) in self.facts
        return Value(parts, value.exact, value.steps, filled, value.length_of, value.items, value.shows, value.keys)

    def _with_checks(self, hole: Hole) -> Hole:
        sinks = [sink for origin, sink in self.facts if origin == hole.origin]
        return hole._replace(safe_for=hole.safe_for.union(sinks)) if sinks else hole


def met(states: Iterable[State | None]) -> State | None:
    """Where paths meet. None stands for a path that does not get there."""
    reached = [state for state in states if state]
    if not reached:
        return None
    names, facts = dict(reached[0].names), reached[0].facts
    for state in reached[1:]:
        facts &= state.facts
        for name, value in state.names.items():
            if names.setdefault(name, value) is not value:
                names[name] = either(reached[0].settled(names[name], name), state.settled(value, name))
    return State(names, facts)


def key_of(node: ast.expr) -> str:
    """An expression's identity, for what is known of its length. Views and copies are as long as their source."""
    match node:
        case ast.Name(name):
            return name
        case ast.Attribute(ast.Name(owner), name):
            return f"{owner}.{name}"
        case ast.NamedExpr(target):
            return target.id
        case ast.Call(ast.Attribute(owner, "values" | "keys" | "items" | "copy"), []):
            return key_of(owner)
        case ast.Call(
            ast.Name("list" | "set" | "sorted" | "tuple" | "enumerate" | "reversed" | "len" | "range"), [one]
        ):
            return key_of(one)
    return ast.unparse(node)
