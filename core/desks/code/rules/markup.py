"""The places where a Jinja or Django template turns its escaping off."""

import re

from core.desks.code.reading.syntax.units import Unit
from core.desks.code.rules.flaws import Flaw
from core.desks.code.rules.weaknesses import XSS

_OUTPUT = re.compile(r"\{#.*?#\}|\{\{(.{1,2000}?)\}\}", re.DOTALL)
_UNESCAPED = re.compile(r"(?<![\w.|])([A-Za-z_][\w.\[\]]*)((?:\s*\|\s*\w+(?:\([^()]*\))?)*?)\s*\|\s*safe\b")
_ESCAPES = re.compile(r"\b(?:e|escape\w*|forceescape|tojson|int|float|length|urlencode)\b")
_UNREAD = re.compile(
    r"""(?is)<script\b[^>]*>(?!\s*</script).*?(?:</script|\Z)|\son\w+\s*=\s*(?:"[^"]*"|'[^']*'|\S+)|javascript:.*?>"""
    r"|\{%-?\s*autoescape\s+(?:false|off).*?(?:endautoescape|\Z)"
)


def unread_parts(text: str) -> set[str]:
    """The scripts in a page, and its blocks with escaping off, for which there are no rules."""
    return set(_UNREAD.findall(text))


def unescaped_values(unit: Unit) -> list[Flaw]:
    """Low, because where the value comes from is not known. Each value is one flaw in its file."""
    flaws: dict[str, Flaw] = {}
    for output in _OUTPUT.finditer(unit.text) if "safe" in unit.text else ():
        for found in _UNESCAPED.finditer(output[1] or ""):
            if not _ESCAPES.search(found[2]):
                line = unit.line_at(output.start(1) + found.start())
                detail = f"`{found[1]}` is marked safe, and so is written into the page without escaping."
                flaws.setdefault(found[1], Flaw.of(XSS, (line, line), detail, "template check", "low"))
    return list(flaws.values())
