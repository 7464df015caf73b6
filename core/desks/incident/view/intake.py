"""An alert and its logs, as files or pasted."""

import io
from collections.abc import Sequence
from typing import Any

from core.desks.incident.case import Incident
from core.desks.incident.service import cases, inbox
from core.engine.answers import answer
from core.engine.callers import Caller
from core.engine.demo import seed
from core.evidence.report import Report
from core.ui import answers, desk, shell


def intake() -> None:
    left, right = desk.files_and_text("incident")
    files = left.file_uploader("Logs, or a monitor's JSON", accept_multiple_files=True)
    text = right.text_area(
        "Or paste the alert and its logs", key="incident_text", persist_state="session", height=desk.PASTE_HEIGHT
    )
    examples = desk.example_files("incident")

    def read(example: str | None) -> Incident | None:
        if example:
            return cases.read(seed(shell.caller(), examples[example]))
        parts = given(text, files)
        return cases.read(parts[0], parts[1:]) if parts else None

    if pressed := desk.buttons("incident", "Triage", examples):
        answers.submit(pressed, read, "Choose a file, or paste an alert.", triage)


def triage(me: Caller, case: Incident, **how: Any) -> Report:
    """As `api.answer`, for a case that may have come from the inbox."""
    return inbox.mark_triaged(me, case, answer(me, case, **how))


def given(text: str, files: Sequence[io.BytesIO]) -> list[str | io.BytesIO]:
    """What was pasted, then a monitor's JSON, then logs: the first says what the alert is."""
    for file in files:
        file.seek(0)
    ordered = sorted(files, key=lambda file: not file.name.lower().endswith(".json"))
    return [text, *ordered] if text.strip() else [*ordered]
