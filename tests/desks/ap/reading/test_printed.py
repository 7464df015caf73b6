import datetime
import io
from decimal import Decimal

import pytest
from reportlab.pdfgen.canvas import Canvas

from core.desks.ap.reading.files import read_invoice
from core.intake.files import Upload
from tests.support.invoices import IBAN, invoice, line, placed, text_pdf

FIELDS = (
    "kind",
    "number",
    "date",
    "vendor",
    "currency",
    "order",
    "net",
    "tax",
    "payable",
    "lines",
    "ibans",
    "terms_days",
)
MARCH_4 = datetime.date(2026, 3, 4)


def stated(bill, *fields):
    return {field: getattr(bill, field) for field in fields or FIELDS}


def page(*rows, columns=(50, -350, -440, -545)):
    """Rows of cells parted by `|`, in the columns of a plain table."""
    cells = (
        (x, 50 + 14 * y, text) for y, row in enumerate(rows) for x, text in zip(columns, row.split("|"), strict=False)
    )
    return [cell for cell in cells if cell[2]]


def read(*rows, **options):
    return read_invoice(placed(page(*rows, **options)))


@pytest.mark.parametrize("language", ["en", "de", "fr", "nl"])
@pytest.mark.parametrize("style", [{}, {"above": True}, {"inclusive": True}])
@pytest.mark.parametrize("kind", ["invoice", "credit_note"])
def test_a_printed_invoice_reads_whole(language, style, kind):
    bill = invoice([line(), line("Tax guide 2026", 3, "1200.00", 7)], kind=kind, date=MARCH_4, terms_days=2)
    draft = read_invoice(text_pdf(bill, language=language, **style))
    assert stated(draft) == stated(bill)
    assert draft.reconciles and not draft.doubts


def test_a_table_runs_over_pages():
    bill = invoice([line(f"Part {place}", place) for place in range(1, 70)])
    draft = read_invoice(text_pdf(bill))
    assert (draft.pages, stated(draft)) == (3, stated(bill))


def test_a_date_that_reads_both_ways_is_a_doubt_until_something_settles_it():
    upload = text_pdf(date=MARCH_4, dates="%m/%d/%Y", terms_days=None)
    draft = read_invoice(upload)
    assert (draft.date, draft.doubts) == (None, ["The date 03/04/2026 reads both ways: 3 April 2026 or 4 March 2026."])
    assert stated(read_invoice(upload, "mdy"), "date", "doubts") == {"date": MARCH_4, "doubts": []}
    assert read_invoice(text_pdf(date=MARCH_4, dates="%m/%d/%Y", terms_days=14)).date == MARCH_4
    assert read("Date: 03/04/2026", "Due: 04/03/2026", "Terms: Net 30").date == MARCH_4


def test_a_layout_follows_the_vendors_template_and_not_its_values():
    longer = {"lines": [line()] * 40, "number": "7", "order": None, "date": MARCH_4, "ibans": [], "kind": "credit_note"}
    assert read_invoice(text_pdf()).layout == read_invoice(text_pdf(**longer)).layout
    templates = [{}, {"above": True}, {"language": "de"}, {"vendor": "Other Ltd"}]
    assert len({read_invoice(text_pdf(**template)).layout for template in templates}) == len(templates)


def test_totals_that_do_not_add_up_are_left_as_printed():
    draft = read_invoice(text_pdf(net=Decimal(1400)))
    assert (draft.net, draft.tax, draft.payable, len(draft.doubts)) == (1400, 265, 1590, 2)
    assert not draft.reconciles


def test_a_letter_that_is_no_invoice_gives_nothing():
    draft = read("Dear all,", "", "The office closes at 12.30 on Friday.")
    assert not any(stated(draft, *FIELDS[1:]).values())


@pytest.mark.parametrize("font", ["Helvetica", "Courier", "Times-Roman"])
def test_an_american_invoice_with_freight_and_a_deposit(font):
    rows = page(
        "Redwood Tools|||INVOICE", "410 Pine St", "Portland, OR 97204", "P.O. Box 17", "", "",
        "Bill To:||Invoice #|10452", "Acme Inc.||Date|Mar 4, 2026", "9 Elm St||P.O. #|PO-88", "", "",
        "Item|Qty|Rate|Amount", "Total station hire|2|$600.00|$1,200.00", "Tax advice|||$50.00",
        "||Subtotal|$1,250.00", "||Shipping|$20.00", "||Sales Tax (8%)|$100.00", "||Total|$1,370.00",
        "||Deposit paid|($370.00)", "||Balance Due|$1,000.00", "Payment is due within 15 days.",
    )  # fmt: skip
    draft = read_invoice(placed(rows, font=font))
    assert (draft.vendor, draft.number, draft.date, draft.order) == ("Redwood Tools", "10452", MARCH_4, "PO-88")
    assert (draft.net, draft.tax, draft.payable, draft.currency, draft.terms_days) == (1270, 100, 1000, "USD", 15)
    assert [each.amount for each in draft.lines] == [1200, 50, 20]
    assert draft.doubts == ["The total is 1370.00, but the amount due is 1000.00."]


def test_a_german_letter_with_a_senders_line_and_an_amount_carried_over():
    columns = (50, 80, -350, -440, -545)
    first = page(
        "Holz Meier GmbH · Waldweg 3 · 80331 München", "", "Käufer AG", "Ring 5", "10115 Berlin", "", "",
        "Rechnung Nr. RE 2026/17 vom 04.03.2026", "", "Pos.|Bezeichnung|Menge|Einzelpreis|Gesamtpreis",
        "1|Balken 10 x 20|1.000 Stk|1,50 €|1.500,00 €", "|||Übertrag|1.500,00 €", columns=columns,
    )  # fmt: skip
    second = page(
        "|||Übertrag|1.500,00 €", "2|Montage|2,5 Std.|40,00 €|100,00 €", "|||Summe|1.600,00 €",
        "|||19 % USt.|304,00 €", "|||Gesamtbetrag|1.904,00 €", "Zahlbar innerhalb von 30 Tagen.",
        "Bei Zahlung innerhalb von 10 Tagen 2 % Skonto.", "IBAN DE89 3704 0044 0532 0130 00 BIC COBADEFF",
        columns=columns,
    )  # fmt: skip
    draft = read_invoice(placed(first, second))
    assert (draft.vendor, draft.number, draft.date) == ("Holz Meier GmbH", "RE 2026/17", MARCH_4)
    assert [(each.description, each.quantity) for each in draft.lines] == [("Balken 10 x 20", 1000), ("Montage", 2.5)]
    assert (draft.reconciles, draft.payable, draft.ibans, draft.terms_days) == (True, 1904, [IBAN], 30)


def test_headings_on_two_rows_and_a_quantity_before_the_description():
    draft = read(
        "Facture n° F-12 du 1er mars 2026", "", "Qté|Désignation|Prix|Montant", "||unitaire HT|HT",
        "2|Chaise 45|1 050,00|2 100,00", "||Total H.T.|2 100,00", "||T.V.A. 20 %|420,00", "||Net à payer|2 520,00 €",
        columns=(50, 90, -440, -545),
    )  # fmt: skip
    assert (draft.number, draft.date, draft.net, draft.tax, draft.payable) == (
        "F-12",
        MARCH_4.replace(day=1),
        2100,
        420,
        2520,
    )
    assert draft.lines == [line("Chaise 45", 2, "1050", None)]


def test_the_buyer_is_never_taken_for_the_vendor():
    assert read("Invoice 17", "Bill to:", "Acme Ltd", "9 Elm St").vendor is None
    under_a_logo = [""] * 8 + ["Acme Ltd", "9 Elm St", "", "", "Invoice 17"]
    assert read(*under_a_logo).vendor is None
    assert read(*under_a_logo, *[""] * 30, "Quay Ltd | 12 Quay Road", "VAT GB123456789").vendor == "Quay Ltd"


def test_a_credit_note_has_its_own_number_and_not_the_invoices():
    draft = read("Invoice no.: 17", "Credit note no.: CN-3", "Your reference|PO445", "P.O. BOX 12")
    assert (draft.kind, draft.number, draft.order) == ("credit_note", "CN-3", "PO445")


def test_a_discount_and_freight_among_the_totals_become_lines():
    draft = read(
        "Description|Hours|Rate|Total", "Design work", "|10|90.00|900.00", "||Subtotal|900.00", "||Discount|90.00",
        "||GST 10%|81.00", "||Freight|9.00", "||Total AUD|$900.00",
    )  # fmt: skip
    assert [(ln.description, ln.amount) for ln in draft.lines] == [
        ("Design work", 900),
        ("Discount", -90),
        ("Freight", 9),
    ]
    assert (draft.net, draft.tax, draft.payable, draft.currency) == (819, 81, 900, "AUD")


@pytest.mark.parametrize("angle", [0, 90, 180, 270])
def test_a_turned_page_is_read_and_its_watermark_is_not(angle):
    saved = io.BytesIO()
    canvas = Canvas(saved)
    canvas.translate(300, 400)
    canvas.rotate(angle)
    for x, y, text in [(0, 0, "Invoice no."), (0, -15, "A-17"), (100, 0, "Total"), (100, -15, "12.00")]:
        canvas.drawString(x, y, text)
    canvas.rotate(-45)
    canvas.drawString(0, 0, "COPY 2")
    canvas.save()
    assert stated(read_invoice(Upload("a.pdf", saved.getvalue())), "number", "payable") == {
        "number": "A-17",
        "payable": 12,
    }


def test_an_iban_that_fails_its_check_digits_is_kept_and_doubted():
    wrong = IBAN[:-1] + "1"
    draft = read_invoice(text_pdf(ibans=[wrong]))
    assert (draft.ibans, draft.doubts) == ([wrong], [f"The IBAN {wrong} fails its check digits."])


def test_plain_lines_of_text_are_read_without_a_table():
    draft = read(
        "Quay Studio", "Invoice #: 2026-017", "Date: 2026-03-04", "Photo prints 12 x £2.50 £30.00",
        "2 Frames @ £10.00 £20.00", "Subtotal: £50.00", "VAT @ 20%: £10.00", "Total due: £60.00",
    )  # fmt: skip
    assert draft.lines == [line("Photo prints", 12, "2.50", None), line("Frames", 2, "10", None)]
    assert (draft.reconciles, draft.vendor, draft.number, draft.currency) == (True, "Quay Studio", "2026-017", "GBP")


def test_terms_are_read_beneath_their_label():
    assert read("Invoice no.|Terms", "A-17|21 days").terms_days == 21


def test_days_are_a_quantity():
    [billed] = read("Description|Days|Day rate|Amount", "Data migration|6|650.00|3,900.00", "Total|||3,900.00").lines
    assert (billed.quantity, billed.unit_price, billed.amount) == (6, 650, 3900)


def sure(draft):
    return {one.field for one in draft.readings if one.status == "sure"}


@pytest.mark.parametrize(
    "totals",
    [
        ["Subtotal|100.00", "Tax|10.00", "Total|110.00", "Still open from May|500.00", "Total due|610.00"],
        ["Subtotal|100.00", "Tax|10.00", "Previous balance|500.00", "Total|610.00"],
        ["Balance brought forward|500.00", "This month|110.00", "Amount due|610.00"],
        ["Last bill|700.00", "Payments|-200.00", "Subtotal|100.00", "Tax|10.00", "Total|110.00", "Balance|610.00"],
    ],
)
def test_an_earlier_balance_is_not_offered_as_payable(totals):
    draft = read("Invoice 17", *(f"||{row}" for row in totals))
    assert (draft.payable, "payable" in sure(draft)) == (110, False)
    assert draft.doubts[-1].startswith("It asks for 610.00, but this bill is 110.00.")


def test_totals_under_unknown_labels_are_found_by_arithmetic_and_a_tip_is_not_surely_tax():
    foreign = read("Lasku 17", "||Veroton|200,00", "||ALV 24 %|48,00", "||Maksettava|248,00")
    tipped = read("Invoice 17", "||Food|200.00", "||Service 10%|20.00", "||Total|220.00")
    assert (foreign.net, foreign.tax, foreign.payable, tipped.payable) == (200, 48, 248, 220)
    assert not {"net", "tax"} & (sure(foreign) | sure(tipped))


def test_one_band_of_tax_is_not_taken_for_the_whole():
    bands = ["|300.00|57.00|357.00", "|100.00|7.00|107.00", "|400.00|64.00|464.00"]
    draft = read("Invoice 17", "", "|Net|VAT|Gross", *bands)
    assert (draft.net, draft.tax, draft.payable) == (400, 64, 464)


def test_what_is_left_may_be_printed_before_what_was_paid():
    draft = read("Invoice 17", "||Total|110.00", "||Balance due|70.00", "||Transfer of 3 May|40.00")
    assert (draft.prepaid, draft.payable) == (40, 70)


def test_a_slip_that_gives_change_is_a_receipt_whatever_its_title():
    draft = read("Tax invoice", "Total|5.35", "Cash|10.00", "Back|4.65")
    assert (draft.kind, draft.payment, draft.payable) == ("receipt", "paid", Decimal("5.35"))


@pytest.mark.parametrize(
    ("head", "foot", "vendor", "is_sure"),
    [
        (["Quay Studio", "12 Quay Road"], ["hello@quaystudio.example"], "Quay Studio", True),
        (["Quay Studio", "12 Quay Road", "", "Bill to:", "Acme"], ["Quay Studio", f"IBAN {IBAN}"], "Quay Studio", True),
        (["Quay Ltd", "12 Quay Road", "", "Bill to:", "Acme Ltd"], [], "Quay Ltd", True),
        (["Acme Ltd", "9 Elm St", "ap@acme.example"], [], "Acme Ltd", False),  # it may be the buyer, under a logo
        (["Acme Corp", "9 Elm St", "", "Bill to:", "Acme Finance"], [], "Acme Corp", False),
        ([], ["We at Quay Studio are grateful.", "www.quaystudio.example"], "Quay Studio", False),
    ],
)
def test_a_vendor_is_sure_only_where_the_page_bears_it_out_as_no_buyers_name_is(head, foot, vendor, is_sure):
    draft = read(*head, "", "", "Description|Qty|Price|Amount", "Anvil|2|10.00|20.00", *[""] * 20, *foot)
    assert (draft.vendor, "vendor" in sure(draft)) == (vendor, is_sure)


@pytest.mark.parametrize(
    ("rows", "is_sure"),
    [
        (["Leeds, 4 March 2026", "Due: 3 April 2026"], True),
        (["Invoice for our visit of 4 March 2026"], False),
        (["Delivered|4 March 2026"], False),
        (["Delivered", "4 March 2026"], False),
        (["4 March 2026", "", "", "Shipped: 2 March 2026"], False),
    ],
)
def test_a_date_with_no_label_is_sure_only_where_it_can_be_nothing_else(rows, is_sure):
    [date] = [one for one in read(*rows).readings if one.field == "date"]
    assert (date.value, date.status == "sure") == ("2026-03-04", is_sure)


@pytest.mark.parametrize(("second", "is_doubted"), [("7782", True), ("7781", False)])
def test_a_file_with_two_invoices_says_so(second, is_doubted):
    pages = [page("Acme Ltd|||INVOICE", f"Invoice number: {number}", "||Total|50.00") for number in ("7781", second)]
    doubts = " ".join(read_invoice(placed(*pages)).doubts)
    assert ("several invoices: 7781 on page 1" in doubts) == is_doubted
