"""The audit's own checks of a file: the flow analysis and secrets."""

import re
from dataclasses import dataclass
from functools import partial

from core.desks.code.case import (
    PROSE,
    PYTHON,
    SCRIPTS,
    TEMPLATES,
    CodeFile,
    CodeThresholds,
    Secret,
    Severity,
    Submission,
)
from core.desks.code.reading.languages import is_test, ships
from core.desks.code.reading.syntax.units import Unit
from core.desks.code.rules.flaws import CheckedFile, Flaw
from core.desks.code.rules.markup import unescaped_values
from core.desks.code.rules.python.flow import flow_flaws
from core.desks.code.rules.python.project import Project
from core.desks.code.rules.python.surroundings import is_in_a_docstring
from core.desks.code.rules.repairs.secrets import from_the_environment
from core.desks.code.rules.script.sinks import is_readable, script_flaws
from core.desks.code.rules.weaknesses import SECRET, unproven

_NEVER_PUBLIC = re.compile(r"(?i)pass|pw|secret|private")


@dataclass
class FirstRead:
    case: Submission
    limits: CodeThresholds
    examined: list[CheckedFile]


def own_checks(unit: Unit, project: Project) -> CheckedFile:
    one = CheckedFile(unit, project=project)
    try:
        if unit.file.language == PYTHON:
            one.flaws, one.cleared = flow_flaws(unit, project)
        elif unit.file.language in SCRIPTS:
            one.flaws, one.cleared = script_flaws(unit, project)
            one.gap = "" if is_readable(unit) else "part of it does not parse"
        elif unit.file.language == TEMPLATES:
            one.flaws = unescaped_values(unit)
    except RecursionError:
        one.gap = "it is nested too deeply for the flow analysis"
    one.flaws += [] if unit.file.only_calls else _secrets(unit, project)
    return one


def _secrets(unit: Unit, project: Project) -> list[Flaw]:
    flaws = []
    for secret in unit.file.secrets:
        line = unit.extent.start + secret.line - 1
        may_be_an_example = not secret.certain and is_in_a_docstring(unit, secret, line)
        if may_be_an_example and not secret.live:
            continue
        severity = unproven(_severity(unit.file, secret)) if may_be_an_example else _severity(unit.file, secret)
        detail = (
            f"`{secret.name}` holds a {secret.kind}." if secret.name else f"This line holds a secret: {secret.kind}."
        )
        flaw = Flaw.of(SECRET, (line, line), detail, "secret detection", severity)
        flaw.mark = secret.mark
        flaw.repairs.append(partial(from_the_environment, unit, secret, line, project))
        flaws.append(flaw)
    return flaws


def _severity(file: CodeFile, secret: Secret) -> Severity:
    """High takes a value that looks live, in code that ships. A name alone proves nothing."""
    if not ships(file.path) or file.language == PROSE:
        is_for_show = secret.plain or is_test(file.path) or file.language == PROSE
        return "low" if is_for_show and not secret.certain else "medium"
    if not secret.live:
        return "medium"
    if secret.certain:
        return "critical"
    # What a browser is sent holds keys that are meant to be seen.
    may_be_public = file.language in (*SCRIPTS, TEMPLATES) and secret.name and not _NEVER_PUBLIC.search(secret.name)
    return "medium" if may_be_public else "high"
