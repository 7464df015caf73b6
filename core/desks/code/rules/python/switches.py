"""Calls that turn a protection off, whatever values they are given, and that ruff has no rule for."""

import ast
import re
from functools import partial

from core.desks.code.reading.syntax.units import Unit, last_line
from core.desks.code.rules.flaws import Flaw
from core.desks.code.rules.repairs import simple
from core.desks.code.rules.weaknesses import LOADER, UNVERIFIED, XML


def unsafe_switch(unit: Unit, call: ast.Call, name: str) -> Flaw | None:
    lines = call.lineno, last_line(call)
    if name in ("yaml.unsafe_load", "yaml.unsafe_load_all"):
        flaw = Flaw.of(LOADER, lines, f"`{name}` builds any object.", "flow analysis", "medium")
        flaw.repairs.append(partial(simple.safe_load, unit, call))
        return flaw
    if name.endswith("jwt.decode") and re.search(r"\bverify=False|'verify_signature': False", ast.unparse(call)):
        return Flaw.of(UNVERIFIED, lines, "The token is decoded with its signature unchecked.", "flow analysis")
    if name.endswith("XMLParser") and "resolve_entities=True" in ast.unparse(call):
        detail = "With `resolve_entities=True`, a document can have the parser read this machine's files."
        return Flaw.of(XML, lines, detail, "flow analysis", "medium")
    return None
