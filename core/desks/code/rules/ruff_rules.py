"""Which of ruff's results are flaws where they stand, and how severe."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from core.desks.code.case import Severity
from core.desks.code.reading.languages import is_test
from core.desks.code.reading.syntax.units import Unit
from core.desks.code.rules.flaws import LONGEST_SPAN, Flaw
from core.desks.code.rules.python import surroundings
from core.desks.code.rules.repairs import simple
from core.desks.code.rules.weaknesses import BY_RUFF_CODE, MUTABLE, SYNTAX, unproven

# These judge by the look of one expression. The flow analysis replaces them wherever it can read the file.
_REPLACED = {"S102", "S307", "S601", "S602", "S604", "S605", "S608", "S610", "S611"}
_NOT_IN_SNIPPETS = {"F821", "F823", "F701", "F702", "F706", "PLE0117"}
_GUARDS_SOMETHING = re.compile(
    r"(?i)passw|secret|token|otp\b|nonce|salt|session|api_?key|signature|reset|invit|verif|\bpin\b|\bpwd?\b"
)
_ONLY_NAMES = re.compile(r"(?i)cache|etag|dedup")  # a digest that nobody gains by forging
_OUR_WORDS = {
    "B006": "The default `{}` is changed or kept by the function.",
    "S301": "`{}` builds any object.",
    "S302": "`{}` trusts its input.",
    "S506": "This loader builds any object.",
}


def ruff_flaws(units: Sequence[Unit], results: Sequence[dict[str, Any]]) -> list[list[Flaw]]:
    found: list[list[Flaw]] = [[] for _ in units]
    for result in results:
        number = int(Path(result["filename"]).stem)
        flaw = _flaw(units[number], result)
        if flaw and not any(_repeats(flaw, earlier) for earlier in found[number]):
            found[number].append(flaw)
    return found


def _repeats(flaw: Flaw, earlier: Flaw) -> bool:
    once_a_file = flaw.rule == SYNTAX or (flaw.rule == "undefined-name" and flaw.detail == earlier.detail)
    return flaw.rule == earlier.rule and (once_a_file or (flaw.line == earlier.line and flaw.rule != MUTABLE))


def _flaw(unit: Unit, result: dict[str, Any]) -> Flaw | None:
    code, start, end = result["code"], result["location"], result["end_location"]
    line = min(start["row"], max(len(unit.lines), 1))
    detail = result["message"].rstrip(".") + "."
    if code in (None, "invalid-syntax"):
        return None if unit.tree or unit.file.is_hunk else Flaw.of(SYNTAX, (line, line), detail, "ruff")
    weakness = BY_RUFF_CODE.get(code)
    if not weakness or (unit.tree and code in _REPLACED) or (unit.file.snippet and code in _NOT_IN_SNIPPETS):
        return None
    place = unit.start_of(line) + start["column"] - 1, unit.start_of(end["row"]) + end["column"] - 1
    if not (severity := _severity(unit, code, line, place)):
        return None
    if code in _OUR_WORDS:
        detail = _OUR_WORDS[code].format(" ".join(unit.text[slice(*place)].split())[:60])
    flaw = Flaw.of(weakness.name, (line, min(end["row"], line + LONGEST_SPAN)), detail, f"ruff {code}", severity)
    flaw.repairs.append(partial(simple.for_ruff, unit, code, place))
    return flaw


def _severity(unit: Unit, code: str, line: int, place: tuple[int, int]) -> Severity | None:
    """Some rules matter only in some surroundings. None where this one does not."""
    usual = unproven(BY_RUFF_CODE[code].severity)
    if code in ("S311", "S324", "S303"):
        first, _, name = unit.function_at(line) or (line, line, "")
        nearby = name + " " + unit.excerpt(max(first, line - 2), line)
        if _GUARDS_SOMETHING.search(nearby):
            return usual
        return None if code == "S311" or _ONLY_NAMES.search(nearby) or is_test(unit.file.path) else "low"
    if code == "S108":
        return "low" if re.search(r"open\(|write", unit.lines[line - 1]) else None
    return usual if _matters(unit, code, line, place) else None


def _matters(unit: Unit, code: str, line: int, place: tuple[int, int]) -> bool:
    match code:
        case "F821" if (
            unit.text[slice(*place)] == "get_ipython"
        ):  # IPython defines it, and code asks for it to find out
            return False
        case "F821":  # not in a quoted annotation, nor in a module that makes its names as it runs
            return not unit.text.endswith(("'", '"'), 0, place[0]) and not re.search(r"globals\(\)|vars\(\)", unit.text)
        case "B006":
            return surroundings.default_is_shared(unit, place)
        case "B023":
            return surroundings.outlives_its_turn(unit, place)
        case "RUF024":
            return not surroundings.is_part_of_a_table(unit, place)
        case "B039":  # ruff takes what any call gives for mutable
            return bool(re.match(r"[\[{]|(?:list|dict|set|defaultdict|deque)\(", unit.text[slice(*place)]))
        case "B015":
            return not (is_test(unit.file.path) and "raises" in unit.excerpt(line - 3, line))
        case "S103":  # others may run it, and not change it
            return not re.fullmatch(r"0o[0-7][0145]{2}", unit.text[slice(*place)])
        case "S202":
            return not re.search(r"filter=(?!.fully)", unit.excerpt(line, line + 3))
    return True
