"""A draft from the words on the pages. A field is sure only by its label or by a cross-check."""

import re
from collections.abc import Collection, Iterator
from decimal import Decimal
from itertools import groupby

from core.desks.ap.case import Line
from core.desks.ap.reading.pages import Page
from core.desks.ap.reading.printed import labels
from core.desks.ap.reading.printed.dates import DATE, InvoiceDates, is_date, read_dates
from core.desks.ap.reading.printed.items import Table, read_table
from core.desks.ap.reading.printed.kinds import read_title
from core.desks.ap.reading.printed.numbers import SIGN, Number, currency, decimal_mark, is_the_only_currency, numbers_in
from core.desks.ap.reading.printed.parties import checks_out, read_buyer, read_ibans, read_vendor
from core.desks.ap.reading.printed.sheet import Cell, Row, Value, folded, rows_of, values
from core.desks.ap.reading.printed.totals import Totals, read_totals, without_tax
from core.desks.ap.reading.signs import Sign, signs_in
from core.desks.ap.records.printed import FIELDS, REQUIRED, DraftInvoice, Payment, as_text
from core.evidence.digests import digest
from core.evidence.figures import DecimalMark
from core.evidence.readings import Reading, Spot, reading_id
from core.evidence.redaction import redacted
from core.evidence.wording import shorten, some
from core.intake.dates import DateOrder

_IDENTIFIER = re.compile(r"(?:(?!BOX|VOM|DU|VAN|OF|DATE)[A-Z]{1,4} (?=\d))?[^\W_](?:[\w/.-]*\w)?(?: / \d+)?")
_HALF_A_PAGE = 300  # points, of A4 or Letter
_TELLING = 5  # characters: a shorter value may come twice by chance
_NAMED = 5
_ALWAYS_ASKED = (*REQUIRED, "payment")


def read_draft(pages: list[Page], date_order: DateOrder | None, scope: str = "") -> DraftInvoice:
    """`scope` names the file, for the ids of its readings."""
    rows = rows_of([page.words for page in pages])
    mark = decimal_mark("\n".join(row.text for row in rows))
    table = read_table(rows, mark)
    around = [row for row in rows if row not in table.rows]
    sums = [_sum(table.lines), _sum(table.lines + table.extras)] if table.lines else []
    totals = read_totals(around, mark, sums, rows)
    with_extras = bool(sums) and sums[0] != totals.net and sums[1] in (totals.net, totals.gross)
    lines = without_tax(table.lines + table.extras if with_extras else table.lines, totals)
    number, number_source, sure_number = _identifier(around, labels.NUMBER, labels.SURE_NUMBERS)
    order, order_source, sure_order = _identifier(around, labels.ORDER, 1)
    dates, title, ibans = read_dates(around, date_order), read_title(around), read_ibans(around)
    vendor, sure_vendor = read_vendor(rows, table.heading)
    stamps = [stamp for page in pages for stamp in page.stamps]
    signs = _signs(around, stamps, mark)
    kind = "credit_note" if (totals.gross or 0) < 0 else "pro_forma" if "pro_forma" in signs else title.kind
    unnamed = title.cell is None and not any(labels.DOCUMENT.search(row.key) for row in rows)
    from_a_till = totals.change_given or (unnamed and totals.gross)
    kind = "receipt" if kind == "invoice" and from_a_till and not (ibans or order) else kind
    if not number:  # it may be known by its series, its booking or its transaction
        number, number_source, _ = _identifier(around, [labels.ANY_NUMBER], 0)
        number, number_source = (None, None) if number == order and kind != "receipt" else (number, number_source)
    payment = _payment(signs, totals, kind == "receipt")
    draft = DraftInvoice(
        scan=any(page.scan for page in pages) or not rows,
        pages=len(pages),
        layout=_layout(vendor, table, [number_source, dates.source]),
        kind=kind,
        number=number,
        date=dates.date,
        vendor=vendor,
        buyer=read_buyer(rows),
        currency=currency([row for row in rows if re.search(r"\d[.,]\d\d\b", row.text)] + rows),
        order=order or _bare_order(around),
        net=totals.net,
        tax=totals.tax,
        prepaid=None if payment == "paid" else totals.prepaid,
        payable=totals.gross if payment == "paid" and totals.gross else totals.payable,
        payment=payment,
        is_copy="copy" in signs,
        lines=lines,
        ibans=ibans,
        terms_days=dates.terms_days,
        doubts=[
            *filter(None, [dates.doubt]),
            *_several_invoices(around),
            *_doubts(lines, totals),
            *(f"The IBAN {iban} fails its check digits." for iban in ibans if not checks_out(iban)),
            *(f"Page {at} has no text, and was not read." for at, page in enumerate(pages, 1) if not page.words),
            *(f"It says: {shorten(signs[sign], 120)}" for sign in ("void", "corrects", "copy") if sign in signs),
        ],
        fixed_text=list(dict.fromkeys([*_fixed_text(around, lines), *stamps])),
        text=["\n".join(_spaced(row) for row in rows if row.page == at) for at in range(len(pages))],
        turns={at: page.turn for at, page in enumerate(pages, 1) if page.turn},
    )
    names_the_document = bool(number_source and labels.TITLES[kind].match(number_source.cell.key))
    is_no_bill = title.sure and kind in ("receipt", "statement")
    labelled = {
        "kind": title.sure and kind == title.kind and not (kind == "invoice" and {"do_not_pay", "void"} & set(signs)),
        "number": sure_number or (names_the_document and (is_no_bill or _is_repeated(number, draft))),
        "date": dates.sure,
        "vendor": sure_vendor,
        "order": sure_order,
        "currency": is_the_only_currency(draft.currency, " ".join(row.text for row in rows)),
        "terms_days": dates.sure,
    }
    sure = {name for name, holds in labelled.items() if holds}
    sure = (sure & _beyond_a_slip(draft, dates) if draft.scan else sure) | _checked(draft, totals)
    cells = {"kind": title.cell} | {
        name: source.cell
        for name, source in (("number", number_source), ("order", order_source), ("date", dates.source))
        if source
    }
    guesses = {"date": as_text(dates.guess)}
    found = _readings(draft, _Pages(pages, rows, mark), cells, sure, guesses, scope)
    said = next((signs[sign] for sign in ("paid", "direct_debit", "card", "do_not_pay") if sign in signs), "")
    readings = [
        one.model_copy(update={"quote": shorten(said, 200)}) if one.field == "payment" else one for one in found
    ]
    return redacted(draft.model_copy(update={"readings": readings}))


def _checked(draft: DraftInvoice, totals: Totals) -> set[str]:
    """The fields that a sum or a check digit bears out."""
    lines = _sum(draft.lines) if draft.lines else None
    adds_up = totals.agree and (totals.tax is not None or lines == totals.gross)
    is_all = totals.payable == totals.gross and not totals.more_follows and draft.kind != "statement"
    checked = {
        "net": adds_up and totals.tax is not None and (lines == totals.net or (totals.net_is_printed and totals.tax)),
        "tax": adds_up and totals.tax,
        "payable": adds_up and is_all,
        "ibans": all(map(checks_out, draft.ibans)) and len(draft.ibans) == 1 and draft.payment == "transfer",
    }
    return {name for name, holds in checked.items() if holds}


def _beyond_a_slip(draft: DraftInvoice, dates: InvoiceDates) -> set[str]:
    """OCR may slip on any character, but not into a whole title, nor twice alike."""
    beyond = {
        "kind": draft.kind != "invoice" or draft.buyer,  # a till may call its slip an invoice
        "number": _is_repeated(draft.number, draft),
        "vendor": _is_repeated(draft.vendor, draft),
        "date": dates.borne_out,
        "currency": len(re.findall(SIGN, " ".join(draft.text))) > 1,
    }
    return {name for name, holds in beyond.items() if holds}


def _is_repeated(value: str | None, draft: DraftInvoice) -> bool:
    if value is None or len(value) < _TELLING:
        return False
    return len(re.findall(rf"(?<!\w){re.escape(value)}(?![\w/-])", " ".join(draft.text), re.IGNORECASE)) > 1


class _Pages:
    """Finds a value's place."""

    def __init__(self, pages: list[Page], rows: list[Row], mark: DecimalMark) -> None:
        self._pages, self._mark = pages, mark
        self._cells = [cell for row in rows for cell in row.cells]

    def holding(self, value: object, label: Cell | None) -> list[Cell]:
        if isinstance(value, Decimal):
            found = (c for c in reversed(self._cells) if any(abs(n.value) == abs(value) for n in self._numbers(c)))
            return [cell for cell in [next(found, None)] if cell]
        text = as_text(value).split(", ")[0].replace(" ", "")
        near = [label, *label.beside[:1], *label.block(1)] if label else self._cells
        own = [cell for cell in near if text and text in cell.text.replace(" ", "")][:1]
        dated = [cell for cell in near if label and DATE.search(cell.text)][:1]
        return list(dict.fromkeys([*([label] if label else []), *(own or dated)]))

    def spot(self, cells: list[Cell]) -> Spot:
        page = self._pages[cells[0].row.page if cells else 0]
        boxes = tuple(
            (box.left / page.width, box.top / page.height, box.right / page.width, box.bottom / page.height)
            for box in (cell.box for cell in cells)
        )
        return Spot(page=cells[0].row.page + 1 if cells else 1, boxes=boxes)

    def _numbers(self, cell: Cell) -> list[Number]:
        return numbers_in(cell, self._mark)


def _readings(
    draft: DraftInvoice,
    pages: _Pages,
    cells: dict[str, Cell | None],
    sure: set[str],
    guesses: dict[str, str],
    scope: str,
) -> Iterator[Reading]:
    for name, label in FIELDS.items():
        value = getattr(draft, name)
        text = as_text(value) or guesses.get(name, "")
        if text or name in _ALWAYS_ASKED:
            held = [] if name in ("payment", "terms_days") else pages.holding(value, cells.get(name))
            spot = pages.spot(held)
            quote = _spaced(held[0].row) if held and isinstance(value, Decimal) else " ".join(c.text for c in held)
            is_sure = name in sure and bool(as_text(value))
            yield Reading(
                id=reading_id(scope, name), field=name, label=label, value=text,
                status="sure" if is_sure else "to_check",
                shown=text.replace("_", " ") if name in ("kind", "payment") else text, quote=shorten(quote, 200),
                where=f"page {spot.page}", by="rules", spot=spot, decisive=not is_sure and name in _ALWAYS_ASKED,
                doubt="" if is_sure else _why_unsure(draft, name, text),
            )  # fmt: skip


def _why_unsure(draft: DraftInvoice, name: str, text: str) -> str:
    if not text:
        return "It was not found."
    if name == "payment":
        return "One of: transfer, paid, direct debit, card."
    if name == "date" and draft.date is None:
        return "It has no label, or day and month can be read both ways."
    return "It was read by OCR." if draft.scan else "No label or sum bears it out."


def _spaced(row: Row) -> str:
    return " | ".join(cell.text for cell in row.cells)


def _signs(rows: list[Row], stamps: list[str], mark: DecimalMark) -> dict[Sign, str]:
    """Each with the words that give it. `Paid 100.00` among the totals is an amount, and says nothing of the rest."""
    found: dict[Sign, str] = {sign: stamp for stamp in stamps for sign in signs_in(stamp)}
    for row in rows:
        for cell in row.cells:
            amounts = (number.money for one in (cell, *cell.beside[:1]) for number in numbers_in(one, mark))
            signs = signs_in(cell.text)
            found |= dict.fromkeys(signs - {"paid"} if "paid" in signs and any(amounts) else signs, cell.text)
    return found


def _payment(signs: Collection[Sign], totals: Totals, is_receipt: bool) -> Payment:
    if is_receipt or (totals.gross and totals.payable == 0) or ("paid" in signs and not totals.prepaid):
        return "paid"
    return "direct_debit" if "direct_debit" in signs else "card" if "card" in signs else "transfer"


def _fixed_text(rows: list[Row], lines: list[Line]) -> Iterator[str]:
    """An amount of nothing is kept, so that `Deposit 0.00` is not `Deposit 50.00`."""
    described = " ".join(line.description or "" for line in lines)
    for row in rows:
        nothing = " 0" if re.search(r"(?<![\d.,])0[.,]00\b", row.text) else ""
        for cell in row.cells:
            words = " ".join(re.sub(r"\S*\d\S*", " ", DATE.sub(" ", cell.text)).split())
            wrapped = len(row.cells) == 1 and cell.text in described and not signs_in(cell.text)
            if re.search(r"[^\W\d]", words) and not wrapped:
                yield words + nothing


def _sum(lines: list[Line]) -> Decimal:
    return sum((line.amount for line in lines), Decimal(0))


def _identifier(rows: list[Row], patterns: list[re.Pattern[str]], plain: int) -> tuple[str | None, Value | None, bool]:
    """It is sure under one of the first `plain` labels, where it is all of its cell and that label gives no other."""
    for rank, pattern in enumerate(patterns):
        if found := list(_identifiers(rows, pattern)):
            text, value = found[0]
            whole = not re.search(r"^\S|^ \S*\d", value.text[len(text) :])
            alone = {other for other, each in found if each.below == value.below} == {text}
            return text, value, rank < plain and whole and alone and not (value.below and rank == plain - 1 > 0)
    return None, None, False


def _identifiers(rows: list[Row], pattern: re.Pattern[str]) -> Iterator[tuple[str, Value]]:
    for value in values(rows, pattern):
        match = _IDENTIFIER.match(value.text)
        if not match or not re.search(r"\d", match[0]) or re.match(r"\d+[.,]\d\d\b(?![.-])", value.text):
            continue
        dated, rest = DATE.match(value.text), folded(value.text[match.end() :])
        stands_alone = value.inline or not rest or re.match(r" (?:vom|du|van|dated|of|[-/(])", rest)
        is_numbered = labels.DOCUMENT.search(value.label) and labels.NUMBERED.search(value.label) and value.inline
        if stands_alone and (is_numbered or not (dated and is_date(dated[0]))):
            yield match[0], value


def _bare_order(rows: list[Row]) -> str | None:
    """One such as `PO-4711` needs no label."""
    orders = {order for row in rows for order in labels.BARE_ORDER.findall(row.text)}
    return orders.pop() if len(orders) == 1 else None


def _several_invoices(rows: list[Row]) -> Iterator[str]:
    first_pages: dict[str, int] = {}
    for page, its_rows in groupby(rows, lambda row: row.page):
        number, _, sure = _identifier(list(its_rows), labels.NUMBER, labels.SURE_NUMBERS)
        if number and sure:
            first_pages.setdefault(number, page + 1)
    if len(first_pages) > 1:
        named = some([f"{number} on page {page}" for number, page in first_pages.items()], _NAMED)
        yield f"It may hold several invoices: {named}. A file is entered as one, so give each a file of its own."


def _doubts(lines: list[Line], totals: Totals) -> list[str]:
    doubts = []
    if lines and totals.net is not None and _sum(lines) != totals.net:
        doubts.append(f"The lines add up to {_sum(lines)}, but the net total is {totals.net}.")
    if totals.net is not None and totals.gross is not None and totals.net + (totals.tax or 0) != totals.gross:
        doubts.append(f"Net and tax add up to {totals.net + (totals.tax or 0)}, but the total is {totals.gross}.")
    if totals.asked:
        doubts.append(f"It asks for {totals.asked}, but this bill is {totals.gross}. The rest may be an earlier one.")
    elif totals.gross is not None and totals.payable != totals.gross:
        doubts.append(f"The total is {totals.gross}, but the amount due is {totals.payable}.")
    return doubts


def _layout(vendor: str | None, table: Table, sources: list[Value | None]) -> str:
    """The sender, the table's headings, and the wording and side of the main labels: nothing that a value moves."""
    headings = [(re.sub(SIGN, "", column.box.text), round(column.box.height)) for column in table.columns]
    placed = [
        (re.sub(rf"\S*\d\S*|{labels.DOCUMENT.pattern}", "", each.label), each.below, each.cell.box.left > _HALF_A_PAGE)
        for each in sources
        if each
    ]
    if not (vendor or headings or placed):
        return ""
    return digest(repr((vendor, headings, placed)), 12)
