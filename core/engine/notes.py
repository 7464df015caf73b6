"""A record that is an audit trail stays. What can be erased of it is what people wrote on it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from core.engine.copies import Copy
from core.engine.lineage import desk_holding, erasing_at, reports_named
from core.errors import BadInput
from core.evidence.beliefs import Review
from core.evidence.scrubbing import ERASED
from core.ledger.erasing import RecordText, Ref

NO_KEY = "\0"


def written_on(text: RecordText) -> RecordText:
    """Its notes, and those in the reasons of its revisions, as if they were a record that nothing cites."""
    said = {body.get(name) for body in text.bodies for name in _fields(text)}
    said |= {why.partition(": ")[2] for why in text.reasons}
    if not (notes := sorted(note for note in said if note and note != ERASED)):
        raise BadInput(f"Records of the kind {text.kind} are an audit trail, and this one holds no note to erase.")
    return replace(text, key=NO_KEY, bodies=[{"desk": desk_holding(text), "note": note} for note in notes], notes=[])


def copies(text: RecordText, held: Mapping[Ref, RecordText]) -> Iterator[Copy]:
    """The record itself, and those that were made in the same act."""
    yield Copy((text.kind, text.key), _fields(text), twin=True)
    if text.kind == Review.kind:
        yield from (
            Copy(tuple(body["rule"]), ["text", "meaning"], twin=True) for body in text.bodies if body.get("rule")
        )
    noted, reports = erasing_at(desk_holding(text)).notes, reports_named(text)
    for ref, other in held.items():
        if other.kind in noted and other.kind != text.kind and reports_named(other) & reports:
            yield Copy(ref, noted[other.kind], twin=True)


def _fields(text: RecordText) -> Sequence[str]:
    return ["why"] if text.kind == Review.kind else erasing_at(desk_holding(text)).notes.get(text.kind, ())
