"""What a row of vendors, orders or receipts comes to, with its other cells and the other rows taken into account."""

from collections import Counter
from decimal import Decimal
from shlex import quote
from typing import Any

from core.desks.ap.reading.columns import RECEIVED
from core.desks.ap.records.books import account_number, discounted, line_number
from core.desks.ap.records.exceptions import CENT
from core.desks.ap.records.terms import MonthTerms
from core.evidence.figures import plain
from core.evidence.wording import some
from core.intake.columns import match_header
from core.intake.questions import OpenPoint
from core.intake.sheets import cell_text
from core.intake.tables import Table
from core.intake.values import Values

_PLACES = 6  # of a price or a quantity that is found by division
_NAMED = 5


def gather_companies(_table: Table, values: Values) -> None:
    for _, fields in values.rows:
        fields["other_names"] = _other_names(fields, fields["company"])


def gather_vendors(table: Table, values: Values) -> None:
    uncounted = []
    rows, values.rows = values.rows, []
    for row, fields in rows:
        active, inactive = fields.pop("active", None), fields.pop("inactive", None)
        if (active == "false" or inactive == "true") and fields.get("status") != "blocked":
            fields["status"] = "inactive"
        if "terms_days" not in fields and (terms := cell_text(table.cell(row, "terms_days"))):
            uncounted.append(f"{fields['vendor']} ({terms})")
        fields["other_names"] = _other_names(fields, fields["vendor"])
        _settle_accounts(fields)
        if fields.get("code") == fields["vendor"]:
            del fields["code"]
        if fault := _settle_terms(fields):
            values.refuse(table, row, "terms_days", fault)
        else:
            values.rows.append((row, fields))
    if uncounted:
        values.notes.append(f"These terms give no single due date, so the invoice's counts: {some(uncounted, _NAMED)}.")


def gather_orders(table: Table, values: Values) -> None:
    """A line with no number takes its place in its order."""
    if "amount" not in table.mapping and (missing := [n for n in ("quantity", "unit_price") if n not in table.mapping]):
        values.questions += [missing_column(table, name) for name in missing]
        values.rows = []
    places: Counter[str] = Counter()
    rows, values.rows = values.rows, []
    for row, fields in rows:
        places[fields["order"]] += 1
        fields.setdefault("line", str(places[fields["order"]]))
        if "tax_amount" in fields and "tax_rate" in table.preset.several:  # one tax may be due on another
            fields.pop("tax_rate", None)
        if fault := _settle_price(fields):
            values.refuse(table, row, *fault)
        else:
            values.rows.append((row, fields))


def gather_receipts(table: Table, values: Values) -> None:
    _ask_which_quantity(table, values)
    _settle_returns(table, values)
    seen: Counter[object] = Counter()
    for _, fields in values.rows:
        line = line_number(fields.get("line") or fields.get("item") or "")
        day = fields["order"], line, fields.get("received_on")
        seen[day] += 1
        fields["delivery"] = seen[day]
        if "id" in fields:  # one delivery note covers several lines
            fields["id"] = f"{fields['id']}/{fields['order']}/{line}"


def missing_column(table: Table, name: str) -> OpenPoint:
    text = (
        f"{table.file} has no column for {name}: each line needs an amount, or a quantity and a unit price. "
        f"Its columns are: {', '.join(filter(None, table.header))}."
    )
    return OpenPoint("missing column", text, f"--map {name}=COLUMN", name)


def comes_to(amount: Decimal, quantity: Decimal, price: Decimal) -> bool:
    """A price that is shown to the cent may be half a cent off, but that never explains over 1% of the amount."""
    return abs(abs(amount) - abs(quantity * price)) <= CENT + min(abs(quantity) * CENT / 2, abs(amount) / 100)


def _other_names(fields: dict[str, Any], own: str) -> list[str]:
    return [name for name in map(str.strip, fields.get("other_names", "").split(";")) if name and name != own]


def _settle_accounts(fields: dict[str, Any]) -> None:
    routing = fields.pop("routing", None)
    if accounts := list(dict.fromkeys(filter(None, map(account_number, fields.pop("iban", "").split(";"))))):
        first, *fields["other_ibans"] = accounts
        fields["iban"] = f"{routing.zfill(9)}/{first}" if routing else first  # one account: a change of either waits


def _settle_terms(fields: dict[str, Any]) -> str | None:
    """Gives the fault, if there is one."""
    counted_from, terms = fields.pop("terms_from", "invoice_date"), fields.pop("terms_days", None)
    if isinstance(terms, int) and counted_from == "month":
        terms = MonthTerms(days=terms)
    elif isinstance(terms, int) and counted_from != "invoice_date":
        if not 1 <= terms <= 31:
            return f"{terms} is no day of a month"
        terms = MonthTerms(next_month=counted_from == "day_of_next_month", day=terms)
    fields |= {"month_terms": str(terms)} if isinstance(terms, MonthTerms) else {"terms_days": terms}
    return None


def _settle_price(fields: dict[str, Any]) -> tuple[str, str] | None:
    """Fills in what the line's other figures imply. Gives the column at fault and why, where they disagree."""
    amount, tax, billed = fields.pop("amount", None), fields.pop("tax_amount", None), fields.pop("billed_amount", None)
    if amount is not None and "unit_price" not in fields:
        if fields.setdefault("quantity", Decimal(1)) <= 0:
            return "quantity", "this must be above zero"
        fields["unit_price"] = _divided(amount, fields["quantity"])
        fields.pop("discount_percent", None)  # it is in the amount already
    if "unit_price" not in fields:
        return "unit_price", "this is required, and is blank"
    price = discounted(fields["unit_price"], fields.get("discount_percent"))
    if "quantity" not in fields:
        if not (amount and price):
            return "quantity", "this is required, and is blank"
        fields["quantity"] = _divided(amount, price)
    value = fields["quantity"] * price
    if amount is not None and (amount * value < 0 or not comes_to(amount, fields["quantity"], price)):
        return "amount", f"{plain(amount)} is not quantity times price, less any discount, which is {plain(value)}"
    if tax is not None and value and "tax_rate" not in fields:
        rates = [round(tax * 100 / value, places) for places in range(4)]
        fields["tax_rate"] = next((rate for rate in rates if abs(value * rate / 100 - tax) <= CENT / 2), rates[-1])
    if billed is not None and price:
        fields.setdefault("billed", _divided(billed, price))
    return None


def _divided(amount: Decimal, by: Decimal) -> Decimal:
    return Decimal(plain((amount / by).scaleb(_PLACES).to_integral_value().scaleb(-_PLACES)))


def _ask_which_quantity(table: Table, values: Values) -> None:
    """Beside `Qty Received`, a plain `Quantity` may be what was ordered."""
    unread = set(table.unread()) - set(table.ignored)
    others = [heading if place in unread else "" for place, heading in enumerate(table.header)]
    for place in match_header(others, [RECEIVED]).get("quantity", ()):
        if any(row.cells[place : place + 1] not in ([], [""], [table.cell(row, "quantity")]) for row in table.rows):
            heading = table.label(place)
            text = f"{table.file}: what arrived is read from {table.heading('quantity')}, and {heading} differs."
            flag = f"--ignore {quote(heading)}, or else map it and ignore the other"
            values.questions.append(OpenPoint("unread column", text, flag, None, heading))


def _settle_returns(table: Table, values: Values) -> None:
    """A return is negative. One that names a receipt is on that receipt's order, and the return of a return arrives."""
    by_id = {fields["id"]: dict(fields) for _, fields in values.rows if "id" in fields}
    rows, values.rows = values.rows, []
    for row, fields in rows:
        chain, first = [], fields
        while (earlier := first.get("return_of")) in by_id and earlier not in chain:
            chain.append(earlier)
            first = by_id[earlier]
        if first["order"] == first.get("return_of"):
            values.refuse(
                table, row, "order", f"it returns {first['order']}, which is not in this file; give its order"
            )
            continue
        steps_back = len(chain) + ("return_of" in first)
        if fields.pop("type", None) == "return" or steps_back % 2:
            fields["quantity"] = -abs(fields["quantity"])
        if fields.pop("return_of", None) == fields["order"]:
            fields["order"] = first["order"]
        values.rows.append((row, fields))
