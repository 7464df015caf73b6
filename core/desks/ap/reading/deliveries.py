"""Whether a row of receipts is a delivery that is on record or a further one, where no id tells."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import chain, count

from core.desks.ap.records.books import Receipt, line_number
from core.errors import Ambiguous
from core.evidence.figures import plain
from core.evidence.records import Draft, Record, slug
from core.evidence.wording import some
from core.intake.options import ReadOptions

_NAMED = 5
_TELLING = 2  # equal rows, by which a file shows that it restates an earlier one
_ANSWERS = {"further": "further deliveries, which are added", "same": "the same ones, as this file has them"}


@dataclass(eq=False)
class _Row:
    draft: Draft
    receipt: Receipt
    twin: Record[Receipt] | None = None  # the stored receipt that it may stand for
    is_further: bool = False  # as a person said

    @property
    def has_id(self) -> bool:
        return self.draft.key != self.receipt.natural_key()

    @property
    def is_equal(self) -> bool:
        return self.twin is not None and _goods(self.twin.body) == _goods(self.receipt)

    @property
    def has_moved(self) -> bool:
        return self.twin is not None and _slot(self.twin.body) != _slot(self.receipt)

    @property
    def is_in_place(self) -> bool:
        return self.twin is not None and self.twin.source == self.draft.source


def told_apart(drafts: Sequence[Draft], stored: Sequence[Record[Receipt]], options: ReadOptions) -> list[Draft]:
    """Two rows of one file are two deliveries. A row and a stored receipt may be one or two, which is asked."""
    rows = [_Row(draft, draft.body) for draft in drafts if isinstance(draft.body, Receipt)]
    taken = {record.key for record in stored}
    _pair(rows, stored)
    doubtful = _doubtful(rows, stored, taken)
    if doubtful := list(dict.fromkeys([*doubtful, *_merged(rows, stored), *_pair_moved(rows, stored, taken)])):
        if options.same_day is None:
            raise Ambiguous(_question(doubtful), "same_day", _ANSWERS)
        for row in doubtful if options.same_day == "further" else ():
            row.twin, row.is_further = None, True
    parts = {record.key: record for records in _merged(rows, stored).values() for record in records}.values()
    cancelled = [Draft(r.key, r.body.model_copy(update={"status": "cancelled"}), r.source, was=r.key) for r in parts]
    return [*(_placed(row, taken) for row in rows), *cancelled]


def _slot(receipt: Receipt) -> Hashable:
    return receipt.order, line_number(receipt.line or receipt.item or ""), receipt.received_on


def _goods(receipt: Receipt) -> Hashable:
    return receipt.quantity, receipt.rejected


def _may_correct(row: _Row) -> bool:
    """A return is no correction of a delivery."""
    assert row.twin
    return not row.twin.retracted and (row.receipt.quantity < 0) == (row.twin.body.quantity < 0)


_LIKELIEST_FIRST: tuple[Callable[[_Row], bool], ...] = (
    lambda row: row.is_equal and row.is_in_place,
    lambda row: row.is_equal,
    lambda row: _may_correct(row) and row.is_in_place,
    _may_correct,
)


def _pair(rows: Sequence[_Row], stored: Sequence[Record[Receipt]]) -> None:
    named = {row.draft.key for row in rows if row.has_id} & {record.key for record in stored}
    free: dict[Hashable, list[Record[Receipt]]] = defaultdict(list)
    for record in sorted(stored, key=lambda record: (record.retracted, record.body.delivery)):
        if record.key not in named:
            free[_slot(record.body)].append(record)
    unsettled = [(row, free[_slot(row.receipt)]) for row in rows if row.draft.key not in named]
    for fits in _LIKELIEST_FIRST:
        for row, records in (pair for pair in unsettled if pair[0].twin is None):
            others = (r for r in records if not row.has_id or r.key == r.body.natural_key())  # two ids tell
            if twin := next((record for record in others if fits(replace(row, twin=record))), None):
                row.twin = twin
                records.remove(twin)


def _left_over(rows: Sequence[_Row], stored: Sequence[Record[Receipt]]) -> dict[str, list[Record[Receipt]]]:
    """By order: the receipts that count, and that no row stands for."""
    claimed = {row.draft.key for row in rows if row.has_id} | {row.twin.key for row in rows if row.twin}
    found = defaultdict(list)
    for record in stored:
        if record.key not in claimed and not record.retracted and record.body.status == "done":
            found[record.body.order].append(record)
    return found


def _merged(rows: Sequence[_Row], stored: Sequence[Record[Receipt]]) -> dict[_Row, list[Record[Receipt]]]:
    """The rows that grew, each with the other deliveries of its line and day that it may now hold too."""
    left = defaultdict(list)
    for record in chain.from_iterable(_left_over(rows, stored).values()):
        left[_slot(record.body)].append(record)
    return {
        row: parts
        for row in rows
        if row.twin and row.twin.body.status == "done" and row.receipt.quantity > row.twin.body.quantity > 0
        if (parts := [record for record in left[_slot(row.receipt)] if record.body.quantity > 0])
    }


def _pair_moved(rows: Sequence[_Row], stored: Sequence[Record[Receipt]], keys: set[str]) -> list[_Row]:
    """New rows that may be a stored receipt with another day, or with its line named another way."""
    left, days = _left_over(rows, stored), [day for row in rows if (day := row.receipt.received_on)]
    first, last = min(days, default=date.max), max(days, default=date.min)
    covered = max((row.receipt.received_on or date.min for row in rows if row.twin), default=date.min)

    def may_be(row: _Row, record: Record[Receipt]) -> bool:
        new, old = row.receipt, record.body
        if (row.has_id and record.key != old.natural_key()) or not _may_share_a_line(new, old):
            return False
        if not (new.received_on and old.received_on):
            return _goods(new) == _goods(old)
        # This file should have had the old one, or the earlier file the new one.
        overlap = first <= old.received_on <= last or new.received_on < covered
        alike = _goods(new) == _goods(old) or (covered > date.min and min(new.quantity, old.quantity) > 0)
        return overlap and alike

    new = [row for row in rows if not (row.twin or (row.has_id and row.draft.key in keys))]
    for row in new:
        fitting = [record for record in left[row.receipt.order] if may_be(row, record)]
        if twin := min(fitting, key=lambda record: _distance(row.receipt, record.body), default=None):
            row.twin = twin
            left[row.receipt.order].remove(twin)
    return [row for row in new if row.twin]


def _may_share_a_line(one: Receipt, other: Receipt) -> bool:
    if one.line and other.line:
        return line_number(one.line) == line_number(other.line)
    return not (one.item and other.item) or slug(one.item) == slug(other.item)


def _distance(one: Receipt, other: Receipt) -> tuple[bool, timedelta]:
    return _goods(one) != _goods(other), abs((one.received_on or date.min) - (other.received_on or date.min))


def _doubtful(rows: Sequence[_Row], stored: Sequence[Record[Receipt]], keys: set[str]) -> list[_Row]:
    """A file restates an earlier one if it has each line that came with that one on the day, and repeats its rows."""
    slots = {_slot(row.receipt) for row in rows}
    in_part = {(r.recorded_at, r.body.received_on) for r in stored if not r.retracted and _slot(r.body) not in slots}
    unnamed = [row for row in rows if not (row.has_id and row.draft.key in keys)]
    repeated = sum(row.is_equal for row in unnamed) + len(rows) - len(unnamed)
    # With no day, equal rows may as well be this week's standing delivery.
    differs = any(row.twin and not (row.is_equal or row.receipt.received_on) for row in rows)
    restates = (repeated >= _TELLING and not differs) or all(row.is_equal and row.is_in_place for row in unnamed)
    return [
        row
        for row in rows
        if row.twin and not row.twin.retracted and row.twin.body.status != "pending"
        if not (restates and (row.is_equal or (row.is_in_place and row.receipt.quantity > 0)))
        or (row.twin.recorded_at, row.twin.body.received_on) in in_part
    ]


def _question(rows: Sequence[_Row]) -> str:
    named = [
        f"{row.draft.source} has {plain(row.receipt.quantity)} for order {row.receipt.order}, "
        f"where {plain(row.twin.body.quantity)} are on record"
        + (f" for {row.twin.body.received_on or 'no day'}" if row.has_moved else "")
        for row in rows
        if row.twin
    ]
    return f"{some(named, _NAMED, '; ')}. No id tells them apart. Further deliveries, or the same ones?"


def _placed(row: _Row, taken: set[str]) -> Draft:
    draft, twin = row.draft, row.twin
    if row.has_id:
        return replace(draft, was=twin.key if twin else draft.key if row.is_further else None)
    if twin and not (row.has_moved and twin.key == twin.body.natural_key()):
        receipt = row.receipt.model_copy(update={"delivery": twin.body.delivery})
        return replace(draft, key=twin.key, body=receipt, was=twin.key)
    numbered = (row.receipt.model_copy(update={"delivery": number}) for number in count(1))
    receipt = next(one for one in numbered if one.natural_key() not in taken)
    taken.add(key := receipt.natural_key())
    return replace(draft, key=key, body=receipt, was=twin.key if twin else key if row.is_further else None)
