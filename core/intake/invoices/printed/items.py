"""The table of line items: its columns from its heading, and its lines from the rows beneath."""

import re
from dataclasses import dataclass, field, replace
from decimal import Decimal

from core.evidence.figures import DecimalMark
from core.intake.documents.layout import Piece
from core.intake.invoices.model import Line
from core.intake.invoices.printed import labels
from core.intake.invoices.printed.numbers import SIGN, Number, numbers_in
from core.intake.invoices.printed.sheet import Cell, Row, folded
from core.intake.invoices.printed.totals import role_of

_WORDED = ("description", "item")


@dataclass(frozen=True)
class Column:
    role: str
    box: Piece


@dataclass
class Table:
    columns: list[Column] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)
    extras: list[Line] = field(default_factory=list)  # freight or a discount, after the subtotal
    rows: set[Row] = field(default_factory=set)  # its headings and lines
    heading: Row | None = None


def read_table(rows: list[Row], mark: DecimalMark) -> Table:
    table = Table()
    columns: list[Column] = []
    after_subtotal = False
    last: Cell | None = None  # the description that a wrapped row would continue
    for row in rows:
        if (found := _columns(row)) and (not table.lines or _roles(found) == _roles(table.columns)):
            columns, last = found, None
            table.rows.add(row)
            if not table.lines:
                table.columns, table.heading = found, row
        elif columns:
            line = _line(row, columns, mark)
            itemised = line and line.quantity is not None and line.unit_price is not None
            if line is None:
                last = _wrap(table, last, row)
            elif not itemised and (role := _summary(row, line)):
                after_subtotal, last = after_subtotal or role != "carried", None
                if role in ("due", "gross", "total", "tax"):
                    columns = []
            elif after_subtotal and not itemised:
                table.extras.append(line)
            elif itemised or not labels.INCLUDED_PART.match(folded(line.description or "")):
                table.lines.append(line)
                table.rows.add(row)
                last = next((cell for cell in row.cells if cell.text == line.description), None)
    return table


def _roles(columns: list[Column]) -> list[str]:
    return [column.role for column in columns]


def _summary(row: Row, line: Line) -> str | None:
    """`Tax advice` is a line, and `Tax 20%` is not."""
    label = re.sub(rf"{SIGN}|[\d.,]*\d", " ", row.text)
    for cell in reversed(row.cells):
        role = role_of(cell.key)
        if role in ("tax", "paid") and "%" not in label and _other_words(cell.key, role):
            continue
        if role and (line.quantity is None or not _other_words(cell.key, role)):
            return role
    return None if line.description or line.item or line.quantity is not None else "subtotal"


def _other_words(key: str, role: str) -> list[str]:
    rest = labels.TOTALS[role].sub("", key)
    usual = ("total", "totaal", "sales", "amount", "montant", "zzgl", "summe", "received", "made", "eur", "usd", "gbp")
    return [word for word in re.findall("[a-z]{3,}", rest) if word not in usual]


def _wrap(table: Table, last: Cell | None, row: Row) -> Cell | None:
    cell = row.cells[0]
    if not last or len(row.cells) > 1 or last.beneath() is not cell or ":" in cell.text:
        return None
    if abs(cell.box.left - last.box.left) > 2 or cell.box.top - last.box.bottom > 0.45 * last.box.height:
        return None
    table.lines[-1] = table.lines[-1].model_copy(update={"description": f"{table.lines[-1].description} {cell.text}"})
    return cell


def _columns(row: Row) -> list[Column]:
    if len(row.cells) < 2 or re.search(r"\d[.,]\d|\d{3}", row.text):
        return []
    columns = [column for cell in row.cells for column in _headings(cell)]
    roles = _roles(columns)
    renamed = {
        "name": "item" if "description" in roles else "description",
        "net": "other" if "amount" in roles and "rate" not in roles else "amount",
        "plain price": "price",
    }
    columns = [replace(column, role=renamed.get(column.role, column.role)) for column in columns]
    prices = [place for place, column in enumerate(columns) if column.role == "price"]
    if prices and "amount" not in _roles(columns):
        columns[prices[-1]] = replace(columns[prices[-1]], role="amount")
    found = set(_roles(columns))
    return columns if "amount" in found and found & {"description", "quantity", "item"} else []


def _headings(cell: Cell) -> list[Column]:
    """Headings set close together come as one cell."""
    found, place = [], 0
    while place < len(cell.key):
        matches = [
            (role, match) for role, pattern in labels.COLUMNS.items() if (match := pattern.match(cell.key, place))
        ]
        if matches:
            role, match = max(matches, key=lambda each: each[1].end())
            found.append(Column(role, cell.part(*match.span())))
        place = match.end() if matches else place + 1
    if len(found) == 1 and len(cell.words) <= 5:
        return [Column(found[0].role, cell.box)]
    return found if found and len(cell.words) <= 3 * len(found) else [Column("other", cell.box)]


def _line(row: Row, columns: list[Column], mark: DecimalMark) -> Line | None:
    numbers: dict[str, list[Number]] = {}
    texts: dict[str, list[str]] = {}
    for cell in row.cells:
        home, end = _nearest(cell.box, columns), len(cell.text)
        found = numbers_in(cell, mark)
        worded = home.role in _WORDED or not found or found[0].start > 0
        for number in found:
            column = _nearest(number.box, columns)
            if column.role not in _WORDED and (not worded or column.box.overlap(number.box) > 0):
                numbers.setdefault(column.role, []).append(number)
                end = min(end, number.start)
        if text := cell.text[:end].strip():
            texts.setdefault(_text_role(cell.part(0, end), columns), []).append(text)
    amounts = [number for number in numbers.get("amount", []) if not number.percent]
    quantity, price = (_first(numbers, role) for role in ("quantity", "price"))
    if not amounts or not (amounts[-1].money or (quantity is not None and price is not None)):
        return None
    description, item = " ".join(texts.get("description", [])), " ".join(texts.get("item", []))
    if not item and (coded := re.fullmatch(r"\[(\S+)\] (.+)", description)):
        item, description = coded.groups()
    return Line(
        item=item or None,
        description=description or None,
        quantity=quantity,
        unit_price=price,
        amount=_net_amount(amounts, quantity, price),
        tax_rate=_rate(numbers.get("rate", [])),
    )


def _first(numbers: dict[str, list[Number]], role: str) -> Decimal | None:
    return next((number.value for number in numbers.get(role, []) if not number.percent), None)


def _net_amount(amounts: list[Number], quantity: Decimal | None, price: Decimal | None) -> Decimal:
    """Of a net and a gross column, the net."""
    stated = [number.value for number in amounts]
    return next((each for each in stated if quantity and price and each == quantity * price), min(stated, key=abs))


def _rate(numbers: list[Number]) -> Decimal | None:
    """A column headed only `VAT` holds rates or amounts, so a rate has to look like one."""
    rates = [n.value for n in numbers if n.percent] or [n.value for n in numbers if not n.money and 0 <= n.value < 30]
    return rates[0] if rates else None


def _nearest(box: Piece, columns: list[Column]) -> Column:
    return max(columns, key=lambda column: column.box.overlap(box))


def _text_role(box: Piece, columns: list[Column]) -> str:
    """Text is set from the left, so a short one can fall short of a heading that is centred."""
    column = _nearest(box, columns)
    missed = column.box.overlap(box) <= 0 and column.role in ("other", "item") and box.left > column.box.right
    following = columns[columns.index(column) + 1 :]
    if missed and following and following[0].role == "description":
        return "description"
    if column.role == "item" and "description" not in _roles(columns) and " " in box.text:
        return "description"
    return column.role
