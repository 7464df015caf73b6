"""Invoice files, made from an `Invoice` in the way that a vendor's program would make them."""

import datetime
import io
import zipfile
from decimal import Decimal
from xml.sax.saxutils import escape

import pypdfium2 as pdfium
from PIL import Image
from reportlab.pdfgen.canvas import Canvas

from core.desks.ap.case import Invoice, Line, TaxBand
from core.intake.files import Upload

IBAN = "DE89370400440532013000"


def line(description="Copy paper", quantity=10, price="4.50", rate=20, **fields):
    quantity, price = Decimal(quantity), Decimal(price)
    stated = {"quantity": quantity, "unit_price": price, "amount": round(quantity * price, 2), "tax_rate": rate}
    return Line(description=description, **stated | fields)


def invoice(lines=None, charges=(), **fields):
    """One whose totals add up, unless `fields` says otherwise. Charges bear the first line's rate."""
    lines = lines or [line(), line("Toner cartridge", 2, "640.00")]
    taxable = {each.tax_rate: sum(ln.amount for ln in lines if ln.tax_rate == each.tax_rate) for each in lines}
    taxable[lines[0].tax_rate] += sum(charge.amount for charge in charges)
    bands = [TaxBand(taxable=base, rate=rate, tax=round(base * rate / 100, 2)) for rate, base in taxable.items()]
    net, tax = sum(taxable.values()), sum(band.tax for band in bands)
    usual = {
        "number": "INV-1001",
        "date": datetime.date(2026, 3, 17),
        "vendor": "Harbour Supplies Ltd",
        "currency": "EUR",
        "order": "PO-4711",
        "net": net,
        "tax": tax,
        "gross": net + tax,
        "payable": net + tax - Decimal(fields.get("prepaid", 0)) + Decimal(fields.get("rounding", 0)),
        "ibans": [IBAN],
        "terms_days": 30,
    }
    return Invoice(lines=lines, charges=list(charges), tax_bands=bands, **usual | fields)


def as_read(bill):
    """With what its XML states besides."""
    lines = [each.model_copy(update={"unit": "C62"}) for each in bill.lines]
    code = "381" if bill.kind == "credit_note" else "380"
    return bill.model_copy(update={"lines": lines, "due": _due(bill), "type_code": code, "buyer": "Buyer plc"})


def _tag(path, *content, **attributes):
    """Nested elements, left out where they would be empty. A list holds elements, and anything else is text."""
    inner = "".join("".join(part) if isinstance(part, list) else escape(_text(part)) for part in content)
    for name in reversed(path.split("/")):
        marks = "".join(f' {key}="{value}"' for key, value in attributes.items() if value)
        inner, attributes = inner and f"<{name}{marks}>{inner}</{name}>", {}
    return inner


def _text(value):
    return "" if value is None else f"{value:f}" if isinstance(value, Decimal) else str(value)


def _due(bill):
    return None if bill.terms_days is None else bill.date + datetime.timedelta(bill.terms_days)


def _xml(name, root, namespaces, body, encoding):
    text = f'<?xml version="1.0" encoding="{encoding}"?>\n{_tag(root, body, **namespaces)}'
    return Upload(name, text.encode(encoding, "xmlcharrefreplace"))


def ubl(bill=None, name="invoice.xml", encoding="utf-8", base_quantity=1, **fields):
    bill = bill or invoice(**fields)
    credit = bill.kind == "credit_note"
    root = "CreditNote" if credit else "Invoice"

    def money(path, amount):
        return _tag(path, amount, currencyID=bill.currency)

    def item(place, ln):
        return [
            _tag("cbc:ID", place),
            _tag("cbc:CreditedQuantity" if credit else "cbc:InvoicedQuantity", ln.quantity, unitCode="C62"),
            money("cbc:LineExtensionAmount", ln.amount),
            _tag("cac:OrderLineReference", [_tag("cbc:LineID", ln.line), _tag("cac:OrderReference/cbc:ID", ln.order)]),
            _tag("cac:Item", [
                _tag("cbc:Name", ln.description),
                _tag("cac:SellersItemIdentification/cbc:ID", ln.item),
                _tag("cac:ClassifiedTaxCategory/cbc:Percent", ln.tax_rate),
            ]),
            _tag("cac:Price", [
                money("cbc:PriceAmount", ln.unit_price and ln.unit_price * base_quantity),
                _tag("cbc:BaseQuantity", base_quantity),
            ]),
        ]  # fmt: skip

    body = [
        _tag("cbc:ID", bill.number),
        _tag("cbc:IssueDate", bill.date),
        _tag("cac:PaymentMeans/cbc:PaymentDueDate" if credit else "cbc:DueDate", _due(bill)),
        _tag(f"cbc:{root}TypeCode", 381 if credit else 380),
        _tag("cbc:DocumentCurrencyCode", bill.currency),
        _tag("cac:OrderReference/cbc:ID", bill.order),
        _tag("cac:BillingReference/cac:InvoiceDocumentReference/cbc:ID", bill.refers_to),
        _tag("cac:AccountingSupplierParty/cac:Party/cac:PartyLegalEntity/cbc:RegistrationName", bill.vendor),
        _tag("cac:AccountingCustomerParty/cac:Party/cac:PartyLegalEntity/cbc:RegistrationName", "Buyer plc"),
        *(_tag("cac:PaymentMeans/cac:PayeeFinancialAccount/cbc:ID", iban) for iban in bill.ibans),
        *(_tag("cac:AllowanceCharge", [
            _tag("cbc:ChargeIndicator", str(charge.amount >= 0).lower()),
            _tag("cbc:AllowanceChargeReason", charge.reason),
            money("cbc:Amount", abs(charge.amount)),
        ]) for charge in bill.charges),
        _tag("cac:TaxTotal", [money("cbc:TaxAmount", bill.tax)], [_tag("cac:TaxSubtotal", [
            money("cbc:TaxableAmount", band.taxable),
            money("cbc:TaxAmount", band.tax),
            _tag("cac:TaxCategory/cbc:Percent", band.rate),
        ]) for band in bill.tax_bands]),
        _tag("cac:LegalMonetaryTotal", [
            money("cbc:TaxExclusiveAmount", bill.net),
            money("cbc:TaxInclusiveAmount", bill.gross),
            money("cbc:PrepaidAmount", bill.prepaid or None),
            money("cbc:PayableRoundingAmount", bill.rounding or None),
            money("cbc:PayableAmount", bill.payable),
        ]),
        *(_tag(f"cac:{root}Line", item(place, ln)) for place, ln in enumerate(bill.lines, 1)),
    ]  # fmt: skip
    schema = "urn:oasis:names:specification:ubl:schema:xsd:"
    namespaces = {
        "xmlns": f"{schema}{root}-2",
        "xmlns:cac": f"{schema}CommonAggregateComponents-2",
        "xmlns:cbc": f"{schema}CommonBasicComponents-2",
    }
    return _xml(name, root, namespaces, body, encoding)


def cii(bill=None, name="invoice.xml", encoding="utf-8", base_quantity=1, **fields):
    bill = bill or invoice(**fields)

    def day(path, date):
        return _tag(f"{path}/udt:DateTimeString", date and f"{date:%Y%m%d}", format="102")

    def item(place, ln):
        return [
            _tag("AssociatedDocumentLineDocument/LineID", place),
            _tag("SpecifiedTradeProduct", [_tag("SellerAssignedID", ln.item), _tag("Name", ln.description)]),
            _tag("SpecifiedLineTradeAgreement", [
                _tag("BuyerOrderReferencedDocument", [_tag("IssuerAssignedID", ln.order), _tag("LineID", ln.line)]),
                _tag("NetPriceProductTradePrice", [
                    _tag("ChargeAmount", ln.unit_price and ln.unit_price * base_quantity),
                    _tag("BasisQuantity", base_quantity),
                ]),
            ]),
            _tag("SpecifiedLineTradeDelivery/BilledQuantity", ln.quantity, unitCode="C62"),
            _tag("SpecifiedLineTradeSettlement", [
                _tag("ApplicableTradeTax/RateApplicablePercent", ln.tax_rate),
                _tag("SpecifiedTradeSettlementLineMonetarySummation/LineTotalAmount", ln.amount),
            ]),
        ]  # fmt: skip

    account = "SpecifiedTradeSettlementPaymentMeans/PayeePartyCreditorFinancialAccount/IBANID"
    settlement = [
        _tag("InvoiceCurrencyCode", bill.currency),
        *(_tag(account, iban) for iban in bill.ibans),
        *(_tag("ApplicableTradeTax", [
            _tag("CalculatedAmount", band.tax),
            _tag("BasisAmount", band.taxable),
            _tag("RateApplicablePercent", band.rate),
        ]) for band in bill.tax_bands),
        *(_tag("SpecifiedTradeAllowanceCharge", [
            _tag("ChargeIndicator/udt:Indicator", str(charge.amount >= 0).lower()),
            _tag("ActualAmount", abs(charge.amount)),
            _tag("Reason", charge.reason),
        ]) for charge in bill.charges),
        day("SpecifiedTradePaymentTerms/DueDateDateTime", _due(bill)),
        _tag("SpecifiedTradeSettlementHeaderMonetarySummation", [
            _tag("TaxBasisTotalAmount", bill.net),
            _tag("TaxTotalAmount", bill.tax, currencyID=bill.currency),
            _tag("RoundingAmount", bill.rounding or None),
            _tag("GrandTotalAmount", bill.gross),
            _tag("TotalPrepaidAmount", bill.prepaid or None),
            _tag("DuePayableAmount", bill.payable),
        ]),
        _tag("InvoiceReferencedDocument/IssuerAssignedID", bill.refers_to),
    ]  # fmt: skip
    body = [
        _tag("rsm:ExchangedDocument", [
            _tag("ID", bill.number),
            _tag("TypeCode", 381 if bill.kind == "credit_note" else 380),
            day("IssueDateTime", bill.date),
        ]),
        _tag("rsm:SupplyChainTradeTransaction", [
            *(_tag("IncludedSupplyChainTradeLineItem", item(place, ln)) for place, ln in enumerate(bill.lines, 1)),
            _tag("ApplicableHeaderTradeAgreement", [
                _tag("SellerTradeParty/Name", bill.vendor),
                _tag("BuyerTradeParty/Name", "Buyer plc"),
                _tag("BuyerOrderReferencedDocument/IssuerAssignedID", bill.order),
            ]),
            _tag("ApplicableHeaderTradeSettlement", settlement),
        ]),
    ]  # fmt: skip
    schema = "urn:un:unece:uncefact:data:standard:"
    namespaces = {
        "xmlns": f"{schema}ReusableAggregateBusinessInformationEntity:100",
        "xmlns:rsm": f"{schema}CrossIndustryInvoice:100",
        "xmlns:udt": f"{schema}UnqualifiedDataType:100",
    }
    return _xml(name, "rsm:CrossIndustryInvoice", namespaces, body, encoding)


# Titles, the labels of the head, the table's headings, and the labels of the totals.
_WORDING = {
    "en": "Invoice|Credit note;Invoice no.|Invoice date|Due date|PO number;"
    "Description|Qty|Unit price|VAT|Amount;Net total|VAT|Total",
    "de": "Rechnung|Gutschrift;Rechnungsnummer|Rechnungsdatum|Fällig am|Ihre Bestellung;"
    "Bezeichnung|Menge|Einzelpreis|MwSt.|Gesamt;Nettobetrag|zzgl. MwSt.|Rechnungsbetrag",
    "fr": "Facture|Avoir;N° de facture|Date de facture|Échéance|Bon de commande;"
    "Désignation|Qté|Prix unitaire|TVA|Montant;Total HT|TVA|Total TTC",
    "nl": "Factuur|Creditnota;Factuurnummer|Factuurdatum|Vervaldatum|Ordernummer;"
    "Omschrijving|Aantal|Prijs|BTW|Bedrag;Totaal excl. BTW|BTW|Te betalen",
}
_DATES = {"en": "%d %B %Y", "de": "%d.%m.%Y", "fr": "%d/%m/%Y", "nl": "%d-%m-%Y"}
_MARKS = {"en": ",.", "de": ".,", "fr": " ,", "nl": ".,"}


def text_pdf(bill=None, name="invoice.pdf", language="en", above=False, dates=None, inclusive=False, **fields):
    """`above` sets labels over their values, `dates` is a strftime format, and `inclusive` puts tax in the lines."""
    bill = bill or invoice(**fields)
    titles, labels, headings, totals = (part.split("|") for part in _WORDING[language].split(";"))

    def figure(amount, rate=0):
        amount = amount * (1 + Decimal(rate if inclusive else 0) / 100)
        return f"{amount:,.2f}".translate(str.maketrans(",.", _MARKS[language]))

    def row(y, cells):
        return [(50, y, cells[0]), *((-x, y, text) for x, text in zip((330, 410, 465, 545), cells[1:], strict=True))]

    page = [(50, 50, bill.vendor), (50, 63, "12 Quay Road"), (50, 76, "20457 Hamburg")]
    page += [(400, 50, titles[bill.kind == "credit_note"]), (50, 130, "Buyer plc"), (50, 143, "7 Mill Lane")]
    days = [day and day.strftime(dates or _DATES[language]) for day in (bill.date, _due(bill))]
    for place, (label, value) in enumerate(zip(labels, [bill.number, *days, bill.order], strict=True)):
        if value and above:
            page += [(50 + 125 * place, 200, label), (50 + 125 * place, 214, value)]
        elif value:
            page += [(340, 170 + 14 * place, f"{label}:"), (-545, 170 + 14 * place, value)]
    page += row(260, headings)
    pages, y = [page], 280
    for ln in bill.lines:
        if y > 680:
            pages.append(page := row(60, headings))
            y = 80
        prices = figure(ln.unit_price, ln.tax_rate), f"{ln.tax_rate}%", figure(ln.amount, ln.tax_rate)
        page += row(y, [ln.description, str(ln.quantity), *prices])
        y += 18
    taxes = [(f"{totals[1]} {band.rate}%", band.tax) for band in bill.tax_bands]
    for label, amount in [(totals[0], bill.net), *taxes, (totals[2], bill.payable)]:
        y += 15
        page += [(350, y, label), (-545, y, f"{figure(amount)} {bill.currency}")]
    page += [(50, 790 + 12 * place, f"IBAN: {iban}") for place, iban in enumerate(bill.ibans)]
    return placed(*pages, name=name)


def placed(*pages, name="invoice.pdf", font="Helvetica", draw=None, **options):
    """A PDF from each page's (x, y, text). y grows down the page, and a negative x is the text's right edge."""
    saved = io.BytesIO()
    canvas = Canvas(saved, invariant=True, **options)
    for page in pages:
        canvas.setFont(font, 9)
        for x, y, text in page:
            (canvas.drawRightString if x < 0 else canvas.drawString)(abs(x), 842 - y, text)
        if draw:
            draw(canvas)
        canvas.showPage()
    canvas.save()
    return Upload(name, saved.getvalue())


def factur_x(xml=None, name="invoice.pdf", attached_as="factur-x.xml", printed=None):
    saved = io.BytesIO()
    with pdfium.PdfDocument((printed or text_pdf()).data) as document:
        document.new_attachment(attached_as).set_data((xml or cii()).data)
        document.save(saved)
    return Upload(name, saved.getvalue())


def scan(name="scan.png", size=(600, 850), pages=1):
    """In the format that its name gives, PDF included."""
    saved = io.BytesIO()
    saved.name = name
    first, *others = (Image.new("RGB", size, (255 - 100 * page,) * 3) for page in range(pages))
    first.save(saved, **({"save_all": True, "append_images": others} if others else {}))
    return Upload(name, saved.getvalue())


def zipped(*uploads, name="batch.zip"):
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w") as archive:
        for upload in uploads:
            archive.writestr(upload.name, upload.data)
    return Upload(name, saved.getvalue())
