"""What an import makes of a record that is stored already."""

import json

from pydantic import ValidationError

from core.evidence.records import Body, Standing
from core.ledger.rows import Row


def merged(row: Row, new: Body) -> Body:
    """Keep what people corrected here, unless the file has changed that same field since."""
    kind = type(new)
    if row.imported is None:
        changes = new.model_dump(mode="json", exclude_defaults=True)
    else:
        before = kind.model_validate_json(row.imported).model_dump(mode="json")
        changes = {name: value for name, value in new.model_dump(mode="json").items() if value != before[name]}
    try:
        return kind.model_validate(json.loads(row.body) | changes)
    except ValidationError:  # the two contradict each other, and the file is the later word
        return new


def held_back(body: Body, stored: Body | None, undone: Body) -> Body:
    """A change to the books that would have waited for a person still does, though what it replaces was undone."""
    if body.standing is not Standing.BOOK or (stored is not None and body.imported_over(stored) != body):
        return body
    guarded = body.imported_over(undone).without(undone, [body])
    changed = body.model_dump(exclude_defaults=True).keys() if stored is None else _differing(body, stored)
    return guarded if changed & _differing(body, guarded) else body


def _differing(one: Body, other: Body) -> set[str]:
    return {name for name, value in one if value != getattr(other, name)}


def only_adds_to(row: Row, new: Body) -> bool:
    """Whether it says all that the last import said, as the same row does once more of its columns are read."""
    before = type(new).model_validate_json(row.imported or row.body).model_dump(exclude_defaults=True)
    return before == new.model_dump(include=set(before), exclude_defaults=True)
