"""The deck, as a file or pasted."""

from core import api
from core.ui import asking, desk, shell


def intake() -> None:
    left, right = desk.files_and_text("pitch")
    file = left.file_uploader("The deck", api.pitch.SUFFIXES)
    text = right.text_area(
        "Or paste the pitch", key="pitch_text", persist_state="session", height=desk.PASTE_HEIGHT, disabled=bool(file)
    )
    examples = desk.example_files("pitch")

    def read(example: str | None) -> api.pitch.Pitch | None:
        if example:
            return api.pitch.read(api.Upload.of(examples[example]))
        if file:
            return api.pitch.read(shell.uploaded(file))
        return api.pitch.read(text) if text.strip() else None

    if pressed := desk.buttons("pitch", "Audit", examples):
        asking.submit(pressed, read, "Choose a deck, or paste a pitch.")
