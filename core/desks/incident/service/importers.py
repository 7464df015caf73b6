"""Postmortem files as records."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from core.desks.incident.reading.postmortems import read_postmortems
from core.desks.incident.records import TeamFamily
from core.desks.incident.rules.postmortem import Postmortem
from core.desks.incident.rules.signature import signed
from core.errors import BadInput
from core.evidence.records import Draft
from core.evidence.redaction import redact
from core.intake.columns import Column
from core.intake.files import Upload, read_toml
from core.intake.importers import Batch
from core.intake.options import ReadOptions
from core.intake.validation import validation_faults

_TEMPLATES = Path(__file__).with_name("templates")


@dataclass(frozen=True)
class FamilyImporter:
    about = "Your own kinds of failure, in TOML: the phrases that show each, its likely causes, and safe checks."
    columns: Sequence[Column] = ()

    def template(self) -> Upload:
        return Upload.of(_TEMPLATES / "families.toml")

    def read(self, upload: Upload, options: ReadOptions) -> Batch:
        text = redact(options.encoded(upload).text())
        try:
            entries = read_toml(text).get("family")
        except (ValueError, RecursionError) as error:
            raise BadInput(f"{upload.name} is not valid TOML: {error}.") from None
        if not (entries and isinstance(entries, list)):
            raise BadInput(f"{upload.name} holds no [[family]]. The template shows one.")
        batch = Batch()
        for number, entry in enumerate(entries, 1):
            try:
                family = TeamFamily.model_validate(entry)
            except ValidationError as error:
                field, cause = validation_faults(error)[0]
                where = ", ".join(filter(None, (f"{upload.name}, family {number}", field)))
                raise BadInput(f"{where}: {cause}.") from None
            batch.drafts.append(Draft(family.natural_key(), family, upload.name))
        return batch


@dataclass(frozen=True)
class PostmortemImporter:
    about = "Postmortems in Markdown, text or JSON, as your team writes them. A file's name is its key."
    columns: Sequence[Column] = ()

    def template(self) -> Upload:
        return Upload.of(_TEMPLATES / "postmortem.md")

    def read(self, upload: Upload, options: ReadOptions) -> Batch:
        batch = Batch()
        for key, account in read_postmortems(options.encoded(upload), options.date_order).items():
            past = signed(Postmortem.model_validate(dict(account)))
            batch.drafts.append(Draft(key, past, upload.name))
            if past.missing:
                batch.notes.append(f"Not found in {key}, and left empty: {', '.join(past.missing)}.")
            if waiting := len(past.to_check) + sum(action.status == "to_check" for action in past.actions):
                batch.notes.append(f"Readings in {key} that no plan uses until they are checked: {waiting}.")
        return batch
