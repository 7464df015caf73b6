"""UBL 2 invoices and credit notes, as Peppol and XRechnung use them."""

from decimal import Decimal

from core.desks.ap.case import Charge, Invoice, Line
from core.desks.ap.reading import fields
from core.desks.ap.reading.fields import required
from core.desks.ap.reading.markup import Node

_NAME = ("PartyLegalEntity/RegistrationName", "PartyName/Name")


def read_ubl(root: Node) -> Invoice:
    number = required(root, root.text("ID"), "invoice number (ID)")
    issued = required(root, root.date("IssueDate"), "issue date (IssueDate)")
    seller = root.one("AccountingSupplierParty/Party").text(*_NAME)
    trading_name = root.text("AccountingSupplierParty/Party/PartyName/Name")
    currency = (root.text("DocumentCurrencyCode") or "").upper() or None
    totals = root.one("LegalMonetaryTotal")
    payable = required(root, totals.number("PayableAmount"), "amount due (PayableAmount)")
    gross = totals.number("TaxInclusiveAmount")
    charges = [_charge(node) for node in root.all("AllowanceCharge")]
    order = root.text("OrderReference/ID")
    due = root.date("DueDate", "PaymentMeans/PaymentDueDate", "PaymentTerms/PaymentDueDate")
    invoice = Invoice(
        kind=fields.kind("381" if "CreditNote" in root.element.tag else root.text("InvoiceTypeCode"), gross, payable),
        number=number,
        date=issued,
        vendor=required(root, seller, "seller's name (AccountingSupplierParty)"),
        currency=currency,
        order=order,
        net=required(root, _net(totals, charges), "net total (TaxExclusiveAmount)"),
        tax=fields.tax_total(root.all("TaxTotal/TaxAmount"), currency),
        gross=gross,
        prepaid=totals.number("PrepaidAmount") or Decimal(0),
        rounding=totals.number("PayableRoundingAmount") or Decimal(0),
        payable=payable,
        lines=[_line(node, place, order) for place, node in enumerate(root.all("InvoiceLine", "CreditNoteLine"), 1)],
        charges=charges,
        tax_bands=fields.tax_bands(
            (
                band.number("TaxableAmount"),
                band.number("TaxCategory/Percent", "Percent"),
                fields.tax_total(band.all("TaxAmount"), currency),
            )
            for band in root.all("TaxTotal/TaxSubtotal")
        ),
        ibans=fields.accounts(node.text() for node in root.all("PaymentMeans/PayeeFinancialAccount/ID")),
        terms_days=fields.days_between(issued, due),
        refers_to=root.text("BillingReference/InvoiceDocumentReference/ID"),
        due=due,
        type_code=root.text("InvoiceTypeCode", "CreditNoteTypeCode"),
        is_copy=(root.text("CopyIndicator") or "").lower() in ("true", "1"),
        trading_name=None if trading_name == seller else trading_name,
        buyer=root.one("AccountingCustomerParty/Party").text(*_NAME) or "",
        payee=root.one("PayeeParty").text(*_NAME),
        payment_reference=root.text("PaymentMeans/PaymentID"),
        **fields.means(
            (node.text() for node in root.all("PaymentMeans/PaymentMeansCode")),
            mandate=bool(root.all("PaymentMeans/PaymentMandate")),
            card=bool(root.all("PaymentMeans/CardAccount")),
        ),
    )
    for terms in root.all("PaymentTerms"):
        until = terms.date("SettlementPeriod/EndDate")
        days = Decimal((until - issued).days) if until else None
        invoice = fields.early_discount(invoice, days, terms.number("SettlementDiscountPercent"), None)
    return fields.with_notes(invoice, root.all("Note", "PaymentTerms/Note", "PaymentMeans/InstructionNote"))


def _net(totals: Node, charges: list[Charge]) -> Decimal | None:
    """UBL outside EN 16931 may state only the sum of its lines."""
    net, lines = totals.number("TaxExclusiveAmount"), totals.number("LineExtensionAmount")
    return lines + sum(charge.amount for charge in charges) if net is None and lines is not None else net


def _line(node: Node, place: int, invoice_order: str | None) -> Line:
    order = node.text("OrderLineReference/OrderReference/ID")
    return Line(
        order=None if order == invoice_order else order,
        line=node.text("OrderLineReference/LineID"),
        item=node.text("Item/BuyersItemIdentification/ID", "Item/SellersItemIdentification/ID"),
        description=node.text("Item/Name", "Item/Description"),
        quantity=node.number("InvoicedQuantity", "CreditedQuantity"),
        unit=node.one("InvoicedQuantity", "CreditedQuantity").element.get("unitCode"),
        unit_price=fields.price_of_one(node.number("Price/PriceAmount"), node.number("Price/BaseQuantity")),
        amount=required(node, node.number("LineExtensionAmount"), f"amount on line {place} (LineExtensionAmount)"),
        tax_rate=node.number("Item/ClassifiedTaxCategory/Percent", "TaxTotal/TaxSubtotal/TaxCategory/Percent"),
    )


def _charge(node: Node) -> Charge:
    reason = node.text("AllowanceChargeReason", "AllowanceChargeReasonCode")
    return fields.charge(node, node.text("ChargeIndicator"), reason, node.number("Amount"))
