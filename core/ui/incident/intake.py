"""An alert and its logs, as files or pasted."""

import io
from collections.abc import Sequence
from typing import Any

from core import api
from core.ui import asking, desk


def intake() -> None:
    left, right = desk.files_and_text("incident")
    files = left.file_uploader("Logs, or a monitor's JSON", accept_multiple_files=True)
    text = right.text_area(
        "Or paste the alert and its logs", key="incident_text", persist_state="session", height=desk.PASTE_HEIGHT
    )
    examples = desk.example_files("incident")

    def read(example: str | None) -> api.incident.Incident | None:
        if example:
            return api.incident.read(examples[example])
        parts = given(text, files)
        return api.incident.read(parts[0], parts[1:]) if parts else None

    if pressed := desk.buttons("incident", "Triage", examples):
        asking.submit(pressed, read, "Choose a file, or paste an alert.", triage)


def triage(me: api.Caller, case: api.incident.Incident, **how: Any) -> api.Report:
    """As `api.answer`, for a case that may have come from the inbox."""
    return api.incident.mark_triaged(me, case, api.answer(me, case, **how))


def given(text: str, files: Sequence[io.BytesIO]) -> list[str | io.BytesIO]:
    """What was pasted, then a monitor's JSON, then logs: the first says what the alert is."""
    for file in files:
        file.seek(0)
    ordered = sorted(files, key=lambda file: not file.name.lower().endswith(".json"))
    return [text, *ordered] if text.strip() else [*ordered]
