"""The first read: ruff, secrets and flow analysis, with other tools' findings merged in. It has no history."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from core.desks.code import scripts
from core.desks.code.case import CodeThresholds, Submission
from core.desks.code.flaws import Flaw
from core.desks.code.python.flow import flow_flaws
from core.desks.code.repairs import simple
from core.desks.code.ruff_rules import ruff_flaws
from core.desks.code.units import Unit
from core.desks.code.weaknesses import BY_RUFF_CODE, SECRET, SYNTAX, WEAKNESSES, by_cwe, rank
from core.errors import BadInput
from core.intake.code.files import CodeFile
from core.intake.code.languages import PROSE, PYTHON, SCRIPTS, is_test
from core.intake.code.sarif import Reported, Severity
from core.ledger.books import Books


@dataclass
class Examined:
    unit: Unit
    flaws: list[Flaw] = field(default_factory=list)
    cleared: set[tuple[str, int]] = field(default_factory=set)  # a rule, and a line that was seen to be safe from it
    gap: str = ""  # why some of the checks could not read it

    def is_new(self, flaw: Flaw) -> bool:
        """A diff answers only for what it changes, and no file for its scaffolding."""
        changed = self.unit.file.changed
        lines = [line for line in flaw.lines if line in self.unit.extent]
        touched = changed is None or any(self.unit.file_line(line) in changed for line in lines)
        return flaw.imported or (bool(lines) and touched)


@dataclass
class FirstRead:
    case: Submission
    limits: CodeThresholds
    examined: list[Examined]


def first_read(case: Submission, limits: CodeThresholds, _books: Books) -> FirstRead:
    if not case.files and not case.unread and not case.reported:
        raise BadInput("This submission was too large to be saved with its report. Submit it again.")
    examined = examine(case.files)
    _merge(examined, case.reported)
    return FirstRead(case, limits, examined)


def examine(files: Sequence[CodeFile]) -> list[Examined]:
    examined = [_own_checks(Unit(file)) for file in files]
    python = [one for one in examined if one.unit.file.language == PYTHON]
    for one, found in zip(python, ruff_flaws([one.unit for one in python]), strict=True):
        one.flaws += found
        if not one.unit.tree:
            broken = one.unit.file.is_hunk or any(flaw.rule == SYNTAX for flaw in found)
            one.gap = "it does not parse" if broken else "the flow analysis cannot read this version of Python's syntax"
    return examined


def _own_checks(unit: Unit) -> Examined:
    one = Examined(unit)
    try:
        if unit.file.language == PYTHON:
            one.flaws, one.cleared = flow_flaws(unit)
        elif unit.file.language in SCRIPTS:
            one.flaws, one.cleared = scripts.script_flaws(unit)
            one.gap = "" if scripts.is_readable(unit) else "part of it does not parse"
    except RecursionError:
        one.gap = "it is nested too deeply for the flow analysis"
    one.flaws += _secrets(unit)
    return one


def _secrets(unit: Unit) -> list[Flaw]:
    flaws = []
    for secret in unit.file.secrets:
        line = unit.extent.start + secret.line - 1
        example = is_test(unit.file.path) or unit.file.language == PROSE
        if not secret.certain and simple.is_in_a_docstring(unit, secret, line):
            continue  # an example of use, which is masked all the same
        severity: Severity = "critical" if secret.certain else "low" if example else "high"
        detail = (
            f"`{secret.name}` holds a {secret.kind}." if secret.name else f"This line holds a secret: {secret.kind}."
        )
        flaw = Flaw.of(SECRET, (line, line), detail, "secret detection", severity)
        flaw.mark = secret.mark
        flaw.repairs.append(partial(simple.from_the_environment, unit, secret, line))
        flaws.append(flaw)
    return flaws


def _merge(examined: list[Examined], reported: Sequence[Reported]) -> None:
    """A result that is one of our flaws, or an earlier result, adds its tool's name and nothing else."""
    by_path: dict[str, list[Examined]] = defaultdict(list)
    for file in examined:
        by_path[file.unit.file.path].append(file)
    for result in reported:
        places = by_path[result.path]
        one = next((p for p in places if not p.unit.file.text or p.unit.own_line(result.line) in p.unit.extent), None)
        if one is None:
            one = Examined(Unit(CodeFile(path=result.path, language=PROSE, text="")))
            places.append(one)
            examined.append(one)
        first, last = one.unit.own_line(result.line), one.unit.own_line(min(result.end_line, result.line + 20))
        names, tool = _weaknesses(result), f"{result.tool} {result.rule}"
        twin = _ruff_code(result.rule)
        same = [
            flaw
            for flaw in one.flaws
            if one.is_new(flaw)
            and flaw.touches(first, last)
            and (
                flaw.rule in names
                or tool in flaw.tools
                or flaw.cwe in result.cwes
                or (twin and twin == _ruff_code(flaw.rule))
            )
        ]
        if same:
            flaw = min(same, key=lambda flaw: abs(flaw.line - first))
            flaw.tools += [tool] * (tool not in flaw.tools)
            flaw.severity = max(flaw.severity, result.severity, key=rank)
            continue
        known = WEAKNESSES[names[0]] if len(names) == 1 else None
        title, why = (known.title, known.why) if known else (f"Reported by {result.tool}", "")
        cwe = result.cwes[0] if result.cwes else known.cwe if known else None
        severity = known.severity if known and not result.graded else result.severity
        one.flaws.append(
            Flaw(result.rule, first, last, result.message, severity, title, why, cwe, tools=[tool], imported=True)
        )


def _ruff_code(rule: str) -> str:
    """Bandit's B1xx to B7xx are ruff's S1xx to S7xx. Ruff's own B rules have other numbers."""
    return re.sub(r"^B(?=[1-7]\d\d$)", "S", rule) if re.fullmatch(r"[A-Z]+\d{3,4}", rule) else ""


def _weaknesses(result: Reported) -> list[str]:
    """The rule's number comes first, since Bandit gives some rules a CWE that is another weakness's."""
    if known := BY_RUFF_CODE.get(_ruff_code(result.rule)):
        return [known.name]
    if result.rule == "invalid-syntax":
        return [SYNTAX]
    return [SECRET] if result.is_secret else list(dict.fromkeys(name for cwe in result.cwes for name in by_cwe(cwe)))
