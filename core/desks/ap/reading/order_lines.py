"""Which stored line of an order a row stands for, where its file numbers none and may hold only the open ones."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import count

from core.desks.ap.records.books import OrderLine
from core.evidence.records import Draft, Record


def _what(line: OrderLine) -> str:
    return (line.item or line.description or "").casefold()


_ALIKE: tuple[Callable[[OrderLine], Hashable], ...] = (
    lambda line: (_what(line), line.description, line.quantity, line.unit_price),
    lambda line: (_what(line), line.unit_price),
    _what,
)


def known_again(drafts: Sequence[Draft], stored: Sequence[Record[OrderLine]]) -> list[Draft]:
    """A row keeps the number of the line with its item, wherever it now stands in the order."""
    before: dict[str, list[OrderLine]] = defaultdict(list)
    for record in stored:
        before[record.body.order].append(record.body)
    rows: dict[str, dict[int, OrderLine]] = defaultdict(dict)
    for place, draft in enumerate(drafts):
        assert isinstance(draft.body, OrderLine)
        if draft.body.order in before:
            rows[draft.body.order][place] = draft.body
    found = list(drafts)
    for order, lines in rows.items():
        for place, number in _numbers(dict(lines), before[order]):
            line = lines[place].model_copy(update={"line": number})
            found[place] = replace(drafts[place], key=line.natural_key(), body=line)
    return found


def _numbers(rows: dict[int, OrderLine], stored: list[OrderLine]) -> Iterator[tuple[int, str]]:
    """A row that is like no line takes its own place only in a whole order, where that line was edited."""
    free = {line.line: line for line in sorted(stored, key=lambda line: (len(line.line), line.line))}
    taken, is_whole = set(free), len(rows) >= len(stored)
    for likeness in _ALIKE:
        alike = defaultdict(list)
        for number, line in free.items():
            alike[likeness(line)].append(number)
        for place, row in list(rows.items()):
            if numbers := alike[likeness(row)]:
                del rows[place], free[numbers[0]]
                yield place, numbers.pop(0)
    unused = (number for number in map(str, count(1)) if number not in taken)
    for place, row in rows.items():
        yield place, row.line if is_whole and row.line in free else next(unused)
