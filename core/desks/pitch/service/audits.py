"""Reading a deck, and correcting its reading."""

from collections.abc import Mapping

from core.desks.pitch.case import STAGES, Pitch, stage_named
from core.desks.pitch.reading.typed import check_correction
from core.errors import BadInput
from core.evidence.redaction import redact
from core.intake.documents import Progress, read_document
from core.intake.files import Upload


def read(deck: Upload | str, progress: Progress = lambda _words: None) -> Pitch:
    """A file, or pasted text, as a case for `answer`."""
    upload = Upload("The pasted text", deck.encode(errors="replace")) if isinstance(deck, str) else deck
    return Pitch(document=read_document(upload, progress))


def corrected(
    case: Pitch,
    figures: Mapping[str, str] | None = None,
    *,
    company: str | None = None,
    description: str | None = None,
    stage: str | None = None,
    corrects: str | None = None,
) -> Pitch:
    """The case with an analyst's corrections. `corrects` is the id of the report that they were made on."""
    if stage and not stage_named(stage):
        raise BadInput(f"There is no stage {stage}. The stages are: {', '.join(STAGES)}.")
    changes = {
        "corrections": case.corrections | dict(figures or {}),
        "company": (company or "").strip() or case.company,
        "subject": redact(" ".join((description or "").split())) or case.subject,
        "stage": stage_named(stage) if stage else case.stage,
        "corrects": case.corrects or corrects,
    }
    for name, typed in (figures or {}).items():
        check_correction(name, typed)
    return case.model_copy(update=changes)
