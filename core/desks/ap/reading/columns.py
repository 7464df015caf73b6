"""The columns of vendors, orders, receipts and bills, with the other headings and words that stand for them."""

from dataclasses import replace

from core.desks.ap.records.terms import EXAMPLES, read_terms
from core.intake.columns import Column

_YES, _NO = "yes,y,t,1,x,ja,wahr", "no,n,f,0,nein,falsch"
_NAMES = "vendor name,supplier,supplier name,seller,payee,creditor,lieferant"
_CODES = "vendor code,vendor id,vendor number,vendor no,supplier code,supplier id,supplier number,supplier no"
_CANCELLED = "cancelled,canceled,cancel,void,voided,deleted,rejected,storniert"
_DRAFT = "draft,pending approval,awaiting approval,to approve"

NUMBER = Column(
    "invoice",
    required=True,
    synonyms="vendor invoice number,vendor invoice no,supplier invoice number,supplier invoice no,bill reference,"
    "invoice number,invoice no,inv no,inv num,bill number,bill no",
    loose="invoice id,number,num,document number,reference,bill",
    help="The vendor's own number for it.",
)
VENDOR = Column("vendor", required=True, synonyms=f"{_NAMES},{_CODES}", loose="contact name")
CURRENCY = Column("currency", "currency", synonyms="ccy,curr,currency code")
_ORDER = Column(
    "order",
    required=True,
    synonyms="order number,order no,order id,order ref,po,po number,po no,po id,purchase order,purchase order number,"
    "purchase order no,purchase order id,order reference,ord number",
)
_LINE = Column("line", synonyms="order line,po line,line number,line no,position,pos", help="The order's line.")
_ITEM = Column(
    "item", synonyms="item code,item number,sku,part number,product,article,material,material number,product/service"
)
_DESCRIPTION = Column("description", synonyms="item description,line description,details,text")
_UNIT = Column("unit", synonyms="uom,unit of measure")
_PRICE = Column("unit_price", "money", synonyms="price,unit cost,price each,rate,price per unit,sell price")
_DISCOUNT = Column(
    "discount_percent", "percent", synonyms="discount pct,discount percentage", loose="discount,disc,discount rate"
)
_IBAN = Column(
    "iban",
    synonyms="bank account,bank account number,bank account no,banks/account number,bank details",
    loose="account number,account",
)
_TERMS = Column(
    "terms_days",
    "count",
    synonyms="terms,payment terms,payment terms days,net days,credit days",
    choices={"0": "due on receipt,due upon receipt,immediate,immediate payment"},
    reads=read_terms,
    help=f"Such as {EXAMPLES}.",
)
_ON_HOLD = Column(
    "on_hold",
    "choice",
    synonyms="hold,blocked,payment hold,payment block",
    choices={"true": f"{_YES},on hold,blocked", "false": _NO},
)

COMPANIES = [
    Column("company", required=True, synonyms="name,company name,legal name,entity,subsidiary"),
    Column("other_names", synonyms="trading name,dba,alias", help="Separated by semicolons."),
]

VENDORS = [
    replace(VENDOR, synonyms=f"{_NAMES},name,display name,company name"),
    replace(_IBAN, help="Several are separated by semicolons. The first is paid."),
    _TERMS,
    _ON_HOLD,
    Column(
        "status",
        "choice",
        synonyms="vendor status,supplier status,active status",
        choices={
            "active": "approved,enabled",
            "inactive": "not active,archived,disabled,deleted",
            "blocked": "on hold,hold,frozen,suspended",
        },
    ),
    Column(
        "active", "choice", synonyms="is active,enabled", choices={"true": f"{_YES},active", "false": f"{_NO},inactive"}
    ),
    Column("inactive", "choice", synonyms="is inactive,disabled,archived", choices={"true": _YES, "false": _NO}),
    Column(
        "payment_method",
        "choice",
        synonyms="method of payment,mode of payment,preferred payment method",
        choices={
            "transfer": "bank transfer,credit transfer,wire,wire transfer,ach,eft,bacs,überweisung",
            "cheque": "check",
            "direct_debit": "sepa direct debit,autopay,lastschrift",
            "card": "credit card,debit card",
            "cash": "bar",
        },
    ),
    Column("code", synonyms=_CODES, help="By which orders and bills may name it."),
    Column("other_names", synonyms="legal name,trading name,company name,dba,alias", help="Separated by semicolons."),
    Column(
        "terms_from",
        "choice",
        choices={"invoice_date": "", "month": "end of month", "day_of_month": "", "day_of_next_month": ""},
        help="Whether the terms' number counts from the invoice's date or its month's end, or is a day of the month.",
    ),
    Column("routing", synonyms="routing number,routing no,aba,aba number,aba routing number,bank routing number"),
]

ORDERS = [
    _ORDER,
    _LINE,
    VENDOR,
    _ITEM,
    _DESCRIPTION,
    Column(
        "quantity", "number", synonyms="qty,ordered,quantity ordered,ordered quantity,qty ordered,ordered qty,units"
    ),
    replace(_PRICE, help="Before the discount."),
    CURRENCY,
    Column("tax_rate", "percent", synonyms="vat rate,tax percent,vat percent,gst rate", help="Per cent."),
    Column(
        "match",
        "choice",
        synonyms="match type,matching",
        help="Services match two ways, with no receipt.",
        choices={"three_way": "3 way,3,goods", "two_way": "2 way,2,service,services"},
    ),
    Column(
        "status",
        "choice",
        synonyms="order status,po status",
        choices={
            "open": "approved,authorised,authorized,confirmed,released,issued,ordered,partially received,received",
            "draft": _DRAFT,
            "on_hold": "hold,blocked",
            "closed": "completed,billed,fully billed",
            "cancelled": _CANCELLED,
        },
    ),
    _DISCOUNT,
    _UNIT,
    Column(
        "amount",
        "money",
        synonyms="line amount,net amount,subtotal,line net,line total",
        loose="total",
        help="The line's value after its discount, before tax.",
    ),
    Column("tax_amount", "money", synonyms="line tax,vat amount", help="On that line, where no rate is given."),
    Column("received", "number", synonyms="received qty,qty received,quantity received,received quantity"),
    Column("billed", "number", synonyms="billed qty,qty billed,quantity billed,billed quantity,qty invoiced"),
    Column("billed_amount", "money", synonyms="billed amt,amount billed"),
]

RECEIVED = Column(
    "quantity",
    "number",
    required=True,
    synonyms="quantity received,qty received,received quantity,received qty,delivered qty,delivered quantity,qty,"
    "delivered,received",
)
RECEIPTS = [
    Column("id", synonyms="receipt,receipt id,receipt number,grn,grn number,delivery note"),
    _ORDER,
    _LINE,
    _ITEM,
    RECEIVED,
    Column(
        "received_on",
        "date",
        synonyms="date,received date,date received,receipt date,delivery date,posting date,received",
    ),
    Column("rejected", "number", synonyms="quantity rejected,rejected quantity,qty rejected,damaged"),
    Column(
        "status",
        "choice",
        synonyms="receipt status",
        choices={
            "done": "received,completed,complete,posted,delivered,accepted,closed",
            "pending": f"{_DRAFT},expected,waiting,in transit",
            "cancelled": f"{_CANCELLED},reversed",
        },
    ),
    Column(
        "type",
        "choice",
        synonyms="document type,transaction type",
        choices={"receipt": "goods receipt,item receipt", "return": "vendor return,purchase return,returned"},
    ),
    Column("return_of", help="The id of a receipt in the same file, whose goods went back."),
]

_BILL_STATUS = {
    "posted": "open,unpaid,not paid,approved,authorised,authorized,awaiting payment,overdue",
    "paid": "paid in full,settled,in payment,bezahlt",
    "part_paid": "partly paid,partially paid,partial",
    "on_hold": "hold,blocked,disputed",
    "draft": _DRAFT,
    "void": _CANCELLED,
}
BILLS = [
    NUMBER,
    VENDOR,
    Column("date", "date", required=True, synonyms="invoice date,issue date,document date,bill date,billed at"),
    replace(_ORDER, required=False),
    _LINE,
    _ITEM,
    _DESCRIPTION,
    Column("quantity", "number", synonyms="qty,quantity billed,billed quantity,units"),
    _PRICE,
    Column("amount", "money", synonyms="net,net amount,line amount,line total,line net", help="Before tax."),
    Column(
        "tax",
        "money",
        synonyms="tax amount,tax amt,vat,vat amount,vat amt,gst,sales tax,line tax amount",
        help="Money, on that row.",
    ),
    CURRENCY,
    _IBAN,
    _TERMS,
    Column(
        "type",
        "choice",
        synonyms="document type,doc type,transaction type,invoice type",
        choices={
            "bill": "invoice,vendor bill,purchase invoice,standard,rechnung",
            "credit": "credit note,credit memo,vendor credit,supplier credit,bill credit,vendor credit note,gutschrift",
        },
    ),
    Column("status", "choice", synonyms="invoice status,bill status", choices=_BILL_STATUS),
    Column(
        "payment_status",
        "choice",
        synonyms="payment state,is paid,paid",
        dated="paid",
        choices=_BILL_STATUS
        | {"posted": f"{_BILL_STATUS['posted']},false,{_NO}", "paid": f"{_BILL_STATUS['paid']},true,{_YES}"},
    ),
    _ON_HOLD,
    _DISCOUNT,
    Column("net_total", "money", synonyms="untaxed amount,amount untaxed,total net", help="Of the whole bill."),
    Column("tax_total", "money", synonyms="total tax,vat total,total vat", help="Of the whole bill."),
    Column(
        "total",
        "money",
        synonyms="gross,gross amount,grand total,total amount,amount total,invoice total",
        help="With tax, of the whole bill or of that row.",
    ),
    Column("amount_paid", "money", synonyms="paid amount", help="Of the whole bill."),
    Column(
        "balance",
        "money",
        synonyms="amount due,open balance,balance due,outstanding amount,payable",
        help="Still unpaid.",
    ),
    Column("due", "date", synonyms="due date,due on,due at"),
    Column("internal_number", help="Your system's, which only tells two bills apart."),
    _UNIT,
]
