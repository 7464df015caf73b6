"""UN/CEFACT Cross Industry Invoices: Factur-X, ZUGFeRD 2 and XRechnung, and ZUGFeRD 1 under its older names."""

from decimal import Decimal

from core.desks.ap.case import Charge, Invoice, Line
from core.desks.ap.reading import fields
from core.desks.ap.reading.fields import required
from core.desks.ap.reading.markup import Node

_ORDER = ("BuyerOrderReferencedDocument/IssuerAssignedID", "BuyerOrderReferencedDocument/ID")
_RATE = ("RateApplicablePercent", "ApplicablePercent")


def read_cii(root: Node) -> Invoice:
    document = root.one("ExchangedDocument", "HeaderExchangedDocument")
    trade = root.one("SupplyChainTradeTransaction", "SpecifiedSupplyChainTradeTransaction")
    agreement = trade.one("ApplicableHeaderTradeAgreement", "ApplicableSupplyChainTradeAgreement")
    settlement = trade.one("ApplicableHeaderTradeSettlement", "ApplicableSupplyChainTradeSettlement")
    totals = settlement.one(
        "SpecifiedTradeSettlementHeaderMonetarySummation", "SpecifiedTradeSettlementMonetarySummation"
    )
    number = required(root, document.text("ID"), "invoice number (ExchangedDocument/ID)")
    issued = required(root, document.date("IssueDateTime/*", "IssueDateTime"), "issue date (IssueDateTime)")
    currency = (settlement.text("InvoiceCurrencyCode") or "").upper() or None
    gross, prepaid = totals.number("GrandTotalAmount"), totals.number("TotalPrepaidAmount") or Decimal(0)
    payable = totals.number("DuePayableAmount")
    if payable is None and gross is not None and root.element.tag == "CrossIndustryDocument":  # optional in ZUGFeRD 1
        payable = gross - prepaid
    payable = required(root, payable, "amount due (DuePayableAmount)")
    payee_accounts = settlement.all("SpecifiedTradeSettlementPaymentMeans/PayeePartyCreditorFinancialAccount")
    order = agreement.text(*_ORDER)
    terms, means = settlement.all("SpecifiedTradePaymentTerms"), settlement.all("SpecifiedTradeSettlementPaymentMeans")
    due = settlement.date("SpecifiedTradePaymentTerms/DueDateDateTime/*")
    invoice = Invoice(
        kind=fields.kind(document.text("TypeCode"), gross, payable),
        number=number,
        date=issued,
        vendor=required(root, agreement.text("SellerTradeParty/Name"), "seller's name (SellerTradeParty)"),
        currency=currency,
        order=order,
        net=required(root, totals.number("TaxBasisTotalAmount"), "net total (TaxBasisTotalAmount)"),
        tax=fields.tax_total(totals.all("TaxTotalAmount"), currency),
        gross=gross,
        prepaid=prepaid,
        rounding=totals.number("RoundingAmount") or Decimal(0),
        payable=payable,
        lines=[
            _line(node, place, order)
            for place, node in enumerate(trade.all("IncludedSupplyChainTradeLineItem"), 1)
            if _is_billed(node)
        ],
        charges=_charges(settlement),
        tax_bands=fields.tax_bands(
            (band.number("BasisAmount"), band.number(*_RATE), band.number("CalculatedAmount"))
            for band in settlement.all("ApplicableTradeTax")
        ),
        ibans=fields.accounts(account.text("IBANID", "ProprietaryID") for account in payee_accounts),
        terms_days=fields.days_between(issued, due),
        refers_to=settlement.text("InvoiceReferencedDocument/IssuerAssignedID"),
        due=due,
        type_code=document.text("TypeCode"),
        is_copy=(document.text("CopyIndicator/*", "CopyIndicator") or "").lower() in ("true", "1"),
        trading_name=agreement.text("SellerTradeParty/SpecifiedLegalOrganization/TradingBusinessName"),
        buyer=agreement.text("BuyerTradeParty/Name") or "",
        payee=settlement.text("PayeeTradeParty/Name"),
        payment_reference=settlement.text("PaymentReference"),
        **fields.means(
            (node.text("TypeCode") for node in means),
            mandate=any(node.text("DirectDebitMandateID") for node in terms),
            card=any(node.all("ApplicableTradeSettlementFinancialCard") for node in means),
        ),
    )
    for offer in (offer for node in terms for offer in node.all("ApplicableTradePaymentDiscountTerms")):
        days, percent, base = map(offer.number, ("BasisPeriodMeasure", "CalculationPercent", "BasisAmount"))
        invoice = fields.early_discount(invoice, days, percent, base)
    notes = settlement.all("SpecifiedTradePaymentTerms/Description", "*/Information")
    return fields.with_notes(invoice, [*document.all("IncludedNote/Content"), *notes])


def _is_billed(node: Node) -> bool:
    """A line can be a bare note, or a heading that sums the lines beneath it."""
    if node.text("AssociatedDocumentLineDocument/LineStatusReasonCode") in ("GROUP", "INFORMATION"):
        return False
    return bool(node.text("SpecifiedTradeProduct/Name", "*/BilledQuantity", "*/*/LineTotalAmount"))


def _line(node: Node, place: int, invoice_order: str | None) -> Line:
    agreement = node.one("SpecifiedLineTradeAgreement", "SpecifiedSupplyChainTradeAgreement")
    product, price = node.one("SpecifiedTradeProduct"), agreement.one("NetPriceProductTradePrice")
    order = agreement.text(*_ORDER)
    return Line(
        order=None if order == invoice_order else order,
        line=agreement.text("BuyerOrderReferencedDocument/LineID"),
        item=product.text("BuyerAssignedID", "SellerAssignedID"),
        description=product.text("Name", "Description"),
        quantity=node.number("*/BilledQuantity"),
        unit=node.one("*/BilledQuantity").element.get("unitCode"),
        unit_price=fields.price_of_one(price.number("ChargeAmount"), price.number("BasisQuantity")),
        amount=required(node, node.number("*/*/LineTotalAmount"), f"amount on line {place} (LineTotalAmount)"),
        tax_rate=node.one("*/ApplicableTradeTax").number(*_RATE),
    )


def _charges(settlement: Node) -> list[Charge]:
    return [
        fields.charge(
            node,
            node.text("ChargeIndicator/*", "ChargeIndicator"),
            node.text("Reason", "ReasonCode"),
            node.number("ActualAmount"),
        )
        for node in settlement.all("SpecifiedTradeAllowanceCharge")
    ] + [
        fields.charge(node, "true", node.text("Description"), node.number("AppliedAmount"))
        for node in settlement.all("SpecifiedLogisticsServiceCharge")
    ]
