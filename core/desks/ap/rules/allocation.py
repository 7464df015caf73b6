"""Which line of an order each line of an invoice bills, and for how much."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import TypeVar

from core.desks.ap.case import Invoice, Line, signed, to_cents
from core.desks.ap.records.books import OrderLine, Receipt, line_number
from core.desks.ap.records.exceptions import CENT, ZERO
from core.desks.ap.rules.units import order_units
from core.evidence.records import Record, slug

_CHARGE = re.compile(
    r"freight|shipping|carriage|postage|handling|surcharge|delivery (?:fee|charge)|fracht|versand", re.I
)
_CODE_AND_NAME = re.compile(r"\[([^]]+)\] (.+)")  # "[A4-80] Copy paper"
P = TypeVar("P", Line, Receipt)


@dataclass(eq=False)
class Position:
    """One line of an order, with what has arrived and what has been billed so far."""

    record: Record[OrderLine]
    packs: Mapping[str, Decimal] = field(default_factory=dict)  # the sizes that people confirmed
    receipts: list[Record[Receipt]] = field(default_factory=list)
    billed: Decimal = ZERO
    billed_amount: Decimal = ZERO
    unseen: Decimal = ZERO  # of what is billed: by no invoice on record
    presumed: Decimal = ZERO  # of the order's own count: taken for invoices that were approved here

    def __post_init__(self) -> None:
        self.ordered = self.record.body
        self.number = line_number(self.ordered.line)

    def is_called(self, word: str) -> bool:
        item = self.ordered.item or ""
        coded = _CODE_AND_NAME.fullmatch(item)
        return word in map(slug, (item, self.ordered.description or "", *(coded.groups() if coded else ())))

    @property
    def is_open(self) -> bool:
        return self.ordered.status == "open" and self.billed < self.ordered.quantity

    @property
    def received(self) -> Decimal:
        """The order's own count stands in only where no delivery is on record."""
        delivered = any(receipt.body.quantity > 0 and receipt.body.status != "pending" for receipt in self.receipts)
        counted = ZERO if delivered else self.ordered.received or ZERO
        return sum((receipt.body.accepted for receipt in self.receipts), counted)


@dataclass
class Share:
    """What one invoice bills on one position. A credit is negative."""

    position: Position
    quantity: Decimal = ZERO
    amount: Decimal = ZERO
    lines: list[Line] = field(default_factory=list)

    @property
    def is_round(self) -> bool:
        """It is whole units, or all that is open, at the order's price."""
        ordered = self.position.ordered
        units = self.quantity.to_integral_value(), ordered.quantity - self.position.billed
        return any(abs(self.amount - count * ordered.price) <= CENT for count in units)


def position_for(line: P, positions: Sequence[Position], alone: bool = False) -> Position | None:
    """By line number, else item, else description. `alone` says that the invoice has no other line."""
    number = line.line and line_number(line.line)
    numbered = next((position for position in positions if position.number == number), None)
    words = [slug(text) for text in (line.item, line.description if isinstance(line, Line) else None) if text]
    if numbered and (not words or numbered.is_called(words[0])):
        return numbered
    found: list[Position] = []
    for word in words:
        found = found or [position for position in positions if position.is_called(word)]
    # The number wins, unless the invoice plainly names what is on another line.
    if numbered and not found:
        return numbered
    if not found and len(positions) == 1 and not line.line:
        only = positions[0].ordered
        if not words or (alone and not (line.item and only.item) and not _is_a_charge(line)):
            return positions[0]
    # One item on two lines: the first that is still open, at the invoice's price if there is one.
    price = getattr(line, "unit_price", None)
    return min(found, key=lambda p: (p.billed >= p.ordered.quantity, p.ordered.price != price), default=None)


def allocate(invoice: Invoice, lines: Sequence[Line], positions: Sequence[Position]) -> tuple[list[Share], list[Line]]:
    """The shares, and the lines that are on no line of the order."""
    shares: dict[Position, Share] = {}
    strays = []
    for line in (_less_tax(line, positions) for line in lines) if invoice.includes_tax else lines:
        amount = signed(invoice, line.amount)
        if position := position_for(line, positions, alone=len(lines) == 1):
            parts = [(position, _quantity(line, amount, position), amount)]
        else:
            parts = _lump_sum(line, amount, positions) if len(lines) == 1 else []
        if not parts:
            strays.append(line)
        for position, quantity, part in parts:
            share = shares.setdefault(position, Share(position))
            share.quantity, share.amount = share.quantity + quantity, share.amount + part
            share.lines.append(line)
    return list(shares.values()), strays


def allocate_settled(invoice: Invoice, lines: Sequence[Line], positions: Sequence[Position]) -> list[Share]:
    """An invoice that was paid has used the order up, also where its lines are worded so that none pairs."""
    shares, strays = allocate(invoice, lines, positions)
    any_paired = bool(shares)
    for line in strays:
        if not _is_a_charge(line) and (amount := signed(invoice, line.amount)) > 0:
            priced = [position for position in positions if position.ordered.price == line.unit_price][:1]
            if priced or not any_paired:
                spread = _lump_sum(Line(amount=amount), amount, priced or positions)
                shares += [Share(*part) for part in spread]
    return shares


def _less_tax(line: Line, positions: Sequence[Position]) -> Line:
    """At the rate of its own line of the order, else at that of all that is still open."""
    own = position_for(line, positions, alone=True)
    billed = [own] if own else positions
    left = [(p, p.ordered.quantity - p.billed) for p in billed if p.billed < p.ordered.quantity]
    values = [(q * p.ordered.price, p.ordered.tax_rate) for p, q in left or [(p, p.ordered.quantity) for p in billed]]
    net = sum(value for value, _ in values)
    gross = sum(value * (100 + (rate or 0)) / 100 for value, rate in values)
    return line.model_copy(update={"amount": to_cents(line.amount * net / gross)}) if gross else line


def _is_a_charge(line: Line | Receipt) -> bool:
    return bool(_CHARGE.search(f"{line.item} {getattr(line, 'description', '')}"))


def _quantity(line: Line, amount: Decimal, position: Position) -> Decimal:
    price = position.ordered.price
    worth = _rounded(amount / price) if price else ZERO
    if not (quantity := order_units(line, position.ordered, position.packs)):
        whole = worth.to_integral_value()
        return whole if abs(whole * price - amount) < CENT else worth
    if amount >= 0:
        return abs(quantity) if amount else quantity
    # A credit of a few cents a unit corrects the price, and must not free the whole quantity.
    return -abs(quantity) if not price or -amount + CENT >= abs(quantity) * price else worth


def _lump_sum(line: Line, amount: Decimal, positions: Sequence[Position]) -> list[tuple[Position, Decimal, Decimal]]:
    """One bare amount against an order of several lines is spread over what is open (for a credit, billed)."""
    if line.line or line.item or line.quantity not in (None, 1, -1):
        return []
    still_open = [p.ordered.quantity - p.billed if amount > 0 else p.billed for p in positions]
    for quantities in (still_open, [p.ordered.quantity for p in positions]):
        left = [(position, quantity) for position, quantity in zip(positions, quantities, strict=True) if quantity > 0]
        value = sum((quantity * position.ordered.price for position, quantity in left), ZERO)
        is_all_of_it = abs(value - abs(amount)) <= CENT
        if value and (is_all_of_it or not line.description):
            part = Decimal(1).copy_sign(amount) if is_all_of_it else amount / value
            return [(p, _rounded(q * part), _rounded(q * part) * p.ordered.price) for p, q in left]
    return []


def _rounded(quantity: Decimal) -> Decimal:
    """To six places. `quantize` would fail on a very large one."""
    return quantity.scaleb(6).to_integral_value().scaleb(-6)
