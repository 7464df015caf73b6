"""A text that can reach a page names no flag, command or variable, and is in no validator's words."""

import ast
import re
from datetime import date
from pathlib import Path

import pytest
from pydantic import BaseModel, Field

from core.cli.listing import SHARED
from core.engine.registry import DESKS
from core.errors import BadInput
from core.intake.validation import validated

CORE = Path(__file__).parents[1] / "core"
COMMANDS = [name for listed in (*SHARED.values(), *(desk.commands for desk in DESKS)) for name in listed]
FOR_A_TERMINAL = re.compile(
    rf"(?<![\w-])--[a-z]|(?:^|: |[Rr]un )precedent (?:{'|'.join(COMMANDS)})\b"
    r"|\b(?:PRECEDENT|HINDSIGHT|GROQ)_|pip install"
)
ERRORS = {"BadInput", "PrecedentError", "MemoryUnavailable", "ModelUnavailable", "Forbidden", "Mend", "__init__"}
HINT = re.compile(r"hint|flag|_?COMMAND_LINE")  # what holds a mend for the command line is named so
EXEMPT = {
    "settings.py": "it is checked before a server starts, and the Settings page rewords the rest",
    "engine/diagnosis.py": "the Settings page rewords the doctor's findings",
    "desks/code/supervisor/job.py": "only the command makes a job",
    "desks/code/view/supervisor.py": "the supervisor is started in a terminal, and its tab says how",
    "desks/code/view/fixes.py": "it says how to get a history out of git",
    "desks/code/reading/git.py": "git's own output",
    "evidence/secret_forms.py": "other programs' options",
    "ui/sources.py": "CSS",
}


def hints_in(node):
    match node:
        case ast.Expr(value=ast.Constant()):  # a docstring
            return [node]
        case ast.Assign(targets=[target]) if HINT.search(ast.unparse(target)):
            return [node]
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)):
            if name in ERRORS:
                return node.args[1:]
            return node.args[2:3] if name == "OpenPoint" else []
    return []


def test_no_message_names_a_flag_a_command_or_a_variable():
    found = []
    for file in CORE.rglob("*.py"):
        path, source = file.relative_to(CORE), file.read_text(encoding="utf-8")
        is_a_command = "cli" in path.with_suffix("").parts or path.match("desks/*/__init__.py")
        if is_a_command or path.as_posix() in EXEMPT or not re.search("--[a-z]|precedent |[A-Z]_[A-Z]|pip ", source):
            continue
        nodes = list(ast.walk(ast.parse(source)))
        apart = {part for node in nodes for hint in hints_in(node) for part in ast.walk(hint)}
        texts = (n for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str) and n not in apart)
        found += [f"{path}:{n.lineno}" for n in texts if " " in n.value and FOR_A_TERMINAL.search(n.value)]
    assert found == []


def test_a_refused_field_is_told_in_plain_words():
    class Form(BaseModel):
        full_name: str = Field(min_length=1)
        lines: int = Field(ge=1)
        due_on: date
        code: str = Field(pattern="^[A-Z]$")

    with pytest.raises(BadInput) as refusal:
        validated(Form, {"full_name": "", "lines": 0, "due_on": "soon", "code": "7"})
    assert refusal.value.on_a_page == (
        "Full name cannot be blank. Lines cannot be less than 1. "
        "Due on must be a date, such as 2026-03-31. Code cannot hold that."
    )
