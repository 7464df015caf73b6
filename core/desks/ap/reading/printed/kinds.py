"""What a printed document is, by its title, and whether it is still to be paid."""

import re
from dataclasses import dataclass

from core.desks.ap.case import Kind
from core.desks.ap.reading.printed import labels
from core.desks.ap.reading.printed.sheet import Cell, Row

_TOP = 25  # rows
_LONGEST = 3  # words of a title that is not printed alone
_NUMBER = r"(?: ?(?:[:#]|number|nummer|no\.?|nr\.?|n ?°))*(?: ?\S*\d.*)?"


@dataclass(frozen=True)
class Title:
    kind: Kind
    cell: Cell | None = None
    sure: bool = False


def read_title(rows: list[Row]) -> Title:
    """The largest title decides. It is sure where it stands alone, and no other kind is named as one."""
    found: list[tuple[Kind, Cell, bool]] = []
    for cell in (cell for row in rows[:_TOP] if row.page == 0 for cell in row.cells):
        key = re.sub(r"(?<=\b\w) (?=\w\b)", "", cell.key)  # I N V O I C E
        for kind, words in labels.TITLES.items():
            if title := words.search(key):
                alone = title.start() == 0 and bool(re.fullmatch(_NUMBER, key[title.end() :]))
                found += [(kind, cell, alone)] if alone or len(key.split()) <= _LONGEST else []
                break
    if not found:
        return Title("invoice")
    kind, cell, alone = max(found, key=lambda one: (one[0] in ("pro_forma", "credit_note"), round(one[1].box.height)))
    return Title(kind, cell, (alone or kind == "pro_forma") and {other for other, _, _ in found} == {kind})
