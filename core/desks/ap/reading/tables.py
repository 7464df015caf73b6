"""Invoices as a table, one row for each line or for each invoice."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from shlex import quote
from typing import Any

from core.desks.ap.case import Invoice, Line, to_cents
from core.desks.ap.reading.book_rows import comes_to, missing_column
from core.desks.ap.reading.signs import signs_in
from core.desks.ap.records.books import Posted, discounted, reference
from core.desks.ap.records.exceptions import CENT, ZERO, is_reworded
from core.desks.ap.records.terms import MonthTerms
from core.evidence.figures import plain
from core.evidence.wording import shorten, some
from core.intake.importers import Batch, OpenPoint
from core.intake.sheets import Row, cell_text
from core.intake.tables import Table
from core.intake.values import Values

_Read = tuple[Row, dict[str, Any]]  # a row, and its values

_OF_THE_WHOLE = ("currency", "terms_days", "net_total", "tax_total", "amount_paid", "balance")
_GRAVEST_FIRST = ("void", "paid", "on_hold", "part_paid", "draft")
_NAMED, _REMARK = 5, 200
_COMPARED = 50  # earlier rows of the same amount


def gather_posted(table: Table, values: Values) -> None:
    """A bill that was voided and entered again is kept as it was entered again."""
    bills = _bills(table, values, new=False)
    booked = {bill.natural_key() for _, bill in bills if bill.is_booked}
    bills = [(row, bill) for row, bill in bills if bill.is_booked or bill.natural_key() not in booked]
    values.rows = [(row, dict(bill)) for row, bill in bills]
    invoices = [(str(row.number), bill.invoice) for row, bill in bills if bill.is_booked]
    if rows := [row for row, invoice in invoices if not _adds_up(invoice)]:
        values.notes.append(f"A stated total is not what the lines and tax come to: row {some(rows, _NAMED)}.")
    if rows := [row for row, invoice in invoices if not reference(invoice.number)]:
        values.notes.append(f"With no number of the vendor's, a resend is not known by it: row {some(rows, _NAMED)}.")


def gather_new(table: Table, values: Values) -> None:
    """An import counts a repeated invoice once. In the queue the second must be seen, as a duplicate."""
    values.rows = [(row, dict(bill, id=str(row.number))) for row, bill in _bills(table, values, new=True)]


def lone_total(batch: Batch, file: str) -> Iterator[OpenPoint]:
    """With no other amount and no tax beside it, nothing shows whether a total is before tax or with it."""
    others = set(batch.mapping) - {"total"}
    if "total" in batch.mapping and not (_states_an_amount(others) or others & {"tax", "tax_total"}):
        heading = batch.header[batch.mapping["total"][0]]
        text = (
            f"{file}: does the column {heading} include tax? If so it is the total. If it is before tax, or no tax "
            "is charged, it is the amount."
        )
        flag = f"--map {quote(f'total={heading}')} or --map {quote(f'amount={heading}')}"
        yield OpenPoint("guessed column", text, flag, "total", heading)


def _bills(table: Table, values: Values, new: bool) -> list[tuple[Row, Posted]]:
    """Rows with one vendor, number and date are one bill, which is given with its first row."""
    if not _states_an_amount(set(table.mapping)):
        values.questions.append(missing_column(table, "amount"))
        return []
    groups: dict[object, list[_Read]] = defaultdict(list)
    faulty = {row.number for row in table.rows} - {row.number for row, _ in values.rows}
    for row, fields in values.rows:
        if fault := _line_fault(fields):
            values.refuse(table, row, *fault)
            faulty.add(row.number)
        else:
            own = fields.get("internal_number")
            unnumbered = None if own or reference(fields["invoice"]) else fields.get("order", row.number)
            groups[fields["vendor"].casefold(), fields["invoice"], fields["date"], own, unnumbered].append(
                (row, fields)
            )
    # An invoice with a line missing would be a wrong invoice, so it is left out whole.
    broken = {str(table.cell(row, "invoice")) for row in table.rows if row.number in faulty}
    bills, noted = [], [place for place in table.unread() if new and place not in table.ignored]
    for rows in (entry for group in groups.values() for entry in _entries(group)):
        copies = _near_copies(rows)
        if not new:
            values.notes += [f"{text} Both are counted." for text in copies.values()]
            copies = {}
        kept = [fields for row, fields in rows if row.number not in copies]
        first, bill = rows[0][0], _Bill(table, kept, tuple(f"{text} It is left out." for text in copies.values()))
        if fault := bill.fault():
            values.refuse(table, first, *fault)
        elif str(table.cell(first, "invoice")) not in broken:
            bills.append((first, _with_notes(bill.posted(), [row for row, _ in rows], noted)))
    return sorted(bills, key=lambda bill: bill[0].number)


def _with_notes(bill: Posted, rows: list[Row], places: list[int]) -> Posted:
    """A cell that is not read may still say that a bill is not to be paid, as a note on an e-invoice may."""
    texts = dict.fromkeys(cell_text(cell) for row in rows for place in places for cell in row.cells[place : place + 1])
    if bill.status == "paid" or not (remarks := tuple(shorten(text, _REMARK) for text in texts if signs_in(text))):
        return bill
    return bill.model_copy(update={"invoice": bill.invoice.model_copy(update={"remarks": remarks})})


def _states_an_amount(names: set[str]) -> bool:
    return bool(names & {"amount", "net_total", "total"}) or {"quantity", "unit_price"} <= names


def _line_fault(row: dict[str, Any]) -> tuple[str, str] | None:
    if not _states_an_amount(set(row)):
        return "amount", "give an amount, or a quantity and a unit price"
    if (percent := row.get("discount_percent")) and "amount" in row:
        if not {"quantity", "unit_price"} <= row.keys():
            return "discount_percent", "with no quantity and price, the amount may be before or after this discount"
        if not comes_to(row["amount"], row["quantity"], discounted(row["unit_price"], percent)):
            return "amount", f"{plain(row['amount'])} is not quantity times price, less {plain(percent)}%"
    return None


def _entries(group: list[_Read]) -> list[list[_Read]]:
    """A credit or a void entry may share a bill's number. So may a copy: every row twice is not twice the size."""
    parts: dict[object, list[_Read]] = defaultdict(list)
    kind, void = "bill", False
    for row, fields in group:
        kind, void = fields.get("type", kind), fields["status"] == "void" if "status" in fields else void
        parts[kind, void].append((row, fields))
    return [copy for rows in parts.values() for copy in _copies(rows)]


def _copies(rows: list[_Read]) -> list[list[_Read]]:
    alike: dict[str, list[_Read]] = defaultdict(list)
    for row in rows:
        alike[repr(row[1])].append(row)
    if _total_counts_them_all(rows) or len({len(same) for same in alike.values()}) > 1:
        return [rows]
    return [list(copy) for copy in zip(*alike.values(), strict=True)]


def _total_counts_them_all(rows: list[_Read]) -> bool:
    net = sum((_amount(fields) or ZERO for _, fields in rows), ZERO)
    tax = rows[0][1].get("tax_total") or sum((fields.get("tax", ZERO) for _, fields in rows), ZERO)
    sums = {"net_total": abs(net), "total": abs(net) + abs(tax)}
    return bool(net) and any(abs(rows[0][1].get(name, ZERO)) == added for name, added in sums.items())


def _near_copies(rows: list[_Read]) -> dict[int, str]:
    """By row: those that repeat an earlier one in all but one cell, and name nothing else that is billed."""
    if len(rows) == 1 or _total_counts_them_all(rows):
        return {}
    found: dict[int, str] = {}
    alike: dict[object, list[_Read]] = defaultdict(list)
    for row, fields in rows:
        group = alike[fields.get("quantity"), _amount(fields)]
        for earlier, theirs in group[-_COMPARED:]:
            differing = [name for name in {*fields, *theirs} if fields.get(name) != theirs.get(name)]
            if len(differing) <= 1 and not any(_is_another_line(name, fields, theirs) for name in differing):
                but = "".join(f", but for its {name.replace('_', ' ')}" for name in differing)
                found.setdefault(row.number, f"Row {row.number} repeats row {earlier.number}{but}.")
        group.append((row, fields))
    return found


def _is_another_line(name: str, one: dict[str, Any], other: dict[str, Any]) -> bool:
    if name == "description" and "line" not in one and "item" not in one:
        return not is_reworded(one.get(name), other.get(name))
    return name in ("order", "line", "item") and name in one and name in other


def _amount(row: dict[str, Any]) -> Decimal | None:
    if "amount" in row or not {"quantity", "unit_price"} <= row.keys():
        return row.get("amount")
    return to_cents(row["quantity"] * discounted(row["unit_price"], row.get("discount_percent")))


def _adds_up(invoice: Invoice) -> bool:
    lines, taxed = sum(line.amount for line in invoice.lines), invoice.net + (invoice.tax or 0)
    return abs(lines - invoice.net) <= CENT and (invoice.tax is None or abs(taxed - invoice.payable) <= CENT)


@dataclass(frozen=True)
class _Bill:
    """One bill's rows. Totals that disagree are kept as they are stated, for the rules to find."""

    table: Table
    rows: list[dict[str, Any]]
    repeated_rows: tuple[str, ...]

    def fault(self) -> tuple[str, str] | None:
        if clash := next((name for name in _OF_THE_WHOLE if len(set(self._stated(name))) > 1), None):
            return clash, "this differs between the invoice's rows"
        if None in self._amounts and len(self.rows) > 1:
            return "amount", "each line of an invoice with several rows needs its amount"
        bare = [_amount(row) or ZERO for row in self.rows if "item" not in row and "quantity" not in row]
        if self.table.preset.system and len(bare) == 1 and len(self.rows) > 1 and not self._stated("total"):
            others = sum(filter(None, self._amounts), ZERO) - bare[0]
            if abs(others) == abs(bare[0]):
                return "amount", "a row with no item comes to as much as the others, and may be the bill's total"
        return None

    def posted(self) -> Posted:
        invoice = self._invoice()
        said = {*self._stated("status"), *self._stated("payment_status")}
        said |= {"on_hold"} if "true" in self._stated("on_hold") else set()
        paid, balance, whole = self._first("amount_paid"), self._first("balance"), abs(invoice.payable)
        if balance is not None and not said & {"draft", "void"}:
            paid = whole - abs(balance) if paid is None else paid
            if paid <= -1:  # more is due than the bill comes to, and by more than rounding
                invoice = invoice.model_copy(update={"payable": balance.copy_sign(invoice.payable)})
            paid = max(paid, ZERO) if self._first("amount_paid") is None else paid
        said |= {"paid"} if paid and abs(paid) >= whole else set()
        status = next((word for word in _GRAVEST_FIRST if word in said), "posted")
        return Posted.model_validate({"invoice": invoice, "status": status, "paid": abs(paid) if paid else None})

    def _invoice(self) -> Invoice:
        amounts, taxes = [amount for amount in self._amounts if amount is not None], self._stated("tax")
        added = sum(amounts, ZERO)
        tax = self._first("tax_total") if self._stated("tax_total") else sum(taxes, ZERO) if taxes else None
        net, total = self._first("net_total"), self._total(added + (tax or 0))
        includes_tax = net is None and tax is None and not amounts
        if net is None:
            net = added if amounts or total is None else total - (tax or ZERO).copy_sign(total)
        elif tax is None and total is not None:
            tax = total - net
        sign = self._sign(net + (tax or 0) if total is None else total)
        if self._first("type"):  # the type gives the sign, however the amounts are written
            amounts = [-amount if added * sign < 0 else amount for amount in amounts]
            tax = tax if tax is None or net * sign >= 0 else -tax
            net, total = sign * abs(net), total and sign * abs(total)
        gross = net + (tax or 0) if total is None else total
        order, dated, terms = self._first("order"), self._first("date"), self._first("terms_days")
        return Invoice(
            kind="credit_note" if sign < 0 else "invoice",
            number=self._first("invoice"),
            order=order,
            net=net,
            tax=tax,
            gross=gross,
            includes_tax=includes_tax,
            payable=gross,
            repeated_rows=self.repeated_rows,
            lines=[_line(row, amount, order) for row, amount in zip(self.rows, amounts or [net], strict=True)],
            ibans=list(dict.fromkeys(self._stated("iban"))),
            terms_days=(terms.due(dated) - dated).days if isinstance(terms, MonthTerms) else terms,
            **{name: self._first(name) for name in ("date", "vendor", "currency", "due")},
        )

    def _sign(self, gross: Decimal) -> int:
        """A negative bill is a credit, unless its system is one that turns the signs of its totals."""
        kind = self._first("type")
        return -1 if kind == "credit" or (gross < 0 and not (kind and self.table.preset.negate)) else 1

    def _total(self, expected: Decimal) -> Decimal | None:
        """One that is the same on every row is the whole bill's, unless the rows' own add up to that."""
        if not (totals := self._stated("total")):
            return None
        added = sum(totals, ZERO)
        by_row = len(set(totals)) > 1 or abs(abs(added) - abs(expected)) <= CENT * len(totals)
        return added if by_row else Decimal(totals[0])

    @cached_property
    def _amounts(self) -> list[Decimal | None]:
        return list(map(_amount, self.rows))

    def _stated(self, name: str) -> list[Any]:
        return [row[name] for row in self.rows if row.get(name) is not None]

    def _first(self, name: str) -> Any:
        return next(iter(self._stated(name)), None)


def _line(row: dict[str, Any], amount: Decimal, order: str | None) -> Line:
    price = row.get("unit_price")
    return Line(
        order=row.get("order") if row.get("order") != order else None,
        amount=amount,
        unit_price=price and discounted(price, row.get("discount_percent")),
        **{name: row.get(name) for name in ("line", "item", "description", "quantity", "unit")},
    )
