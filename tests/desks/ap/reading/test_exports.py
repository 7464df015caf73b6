"""Every file here is invented, under the headings that each system writes."""

from datetime import date, timedelta
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core import api
from core.desks.ap.case import signed
from core.desks.ap.reading.importers import ALL
from core.desks.ap.records.terms import MonthTerms, read_terms
from core.intake.options import ReadOptions
from tests.support.files import table


def batch(kind, *rows, **options):
    return ALL[kind].read(table("\n".join(rows), f"{kind}.csv"), ReadOptions(**options))


def read(kind, *rows, fields):
    found = batch(kind, *rows)
    assert (found.questions, found.faults) == ([], [])
    return [tuple(getattr(draft.body, name) for name in fields.split()) for draft in found.drafts]


def bills(*rows):
    found = read("invoices", *rows, fields="invoice status")
    return [(i.number, i.order, signed(i, i.net), i.tax, signed(i, i.payable), status) for i, status in found]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (
            [
                "*ContactName,AccountNumber,BankAccountName,BankAccountNumber,DueDateBillDay,DueDateBillTerm",
                "Tern,5501,Tern,112233,14,Days After",
                "Wren,5502,,,20,Following Month",
            ],
            [("Tern", "5501", "112233", 14, None), ("Wren", "5502", None, None, None)],
        ),
        (
            [
                "Name,Reference,Banks/Account Number,Vendor Payment Terms,Active",
                "Tern,T1,112233,2/7 Net 30,True",
                ",,445566,,",
                "Wren,,,Immediate Payment,",
            ],
            [("Tern", "T1", "112233", 30, None), ("Wren", None, None, 0, "inactive")],
        ),
        (
            [
                "ID,Supplier Name,Supplier Type,Disabled,Is Frozen,Block Supplier,Default Company Bank Account",
                "S-1,Tern,Company,0,1,0,Ours",
                "S-2,Wren,Company,0,0,1,Ours",
                "Rook,Rook,Company,1,0,0,",
            ],
            [
                ("Tern", "S-1", None, None, "blocked"),
                ("Wren", "S-2", None, None, "on hold"),
                ("Rook", None, None, None, "inactive"),
            ],
        ),
        (["Internal ID,ID,Name,Terms,Inactive", "7,V7,Tern,1% 10 Net 45,Yes"], [("Tern", "V7", None, 45, "inactive")]),
        (
            [",Active Status,Vendor,Balance,Company", ",Not-active,Tern,12.00,Tern Inc"],
            [("Tern", None, None, None, "inactive")],
        ),
    ],
)
def test_a_systems_vendors_need_no_question(rows, expected):
    assert read("vendors", *rows, fields="vendor code iban terms_days stopped") == expected


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (
            [
                "Order Reference,Vendor,Status,Order Lines/Product,Order Lines/Quantity,Order Lines/Unit Price,"
                "Order Lines/Discount (%),Order Lines/Taxes,Order Lines/Billed Qty",
                "P1,Tern,Cancelled,[N] Nut,10,5.00,20,VAT 7%,0",
                ",,,,,,,Levy 2%,",
                ",,,[B] Bolt,4,2.00,0,Exempt,0",
                "P2,Wren,Locked,[N] Nut,1,5.00,0,,1",
            ],
            [
                ("P1", "Tern", 10, 4, 9, 0, "cancelled"),
                ("P1", "Tern", 4, 2, None, 0, "cancelled"),
                ("P2", "Wren", 1, 5, None, 1, "open"),
            ],
        ),
        (
            [
                "ID,Supplier,Status,Grand Total,Item Code (Items),Quantity (Items),Discount Amount (Items),"
                "Rate (Items),Amount (Items),Billed Amt (Items),"
                "Type (Purchase Taxes and Charges),Rate (Purchase Taxes and Charges)",
                "PUR-1,Tern,To Bill,50,N,10,1,4,40,12,On Net Total,10",
                ",,,,,,,,,,Actual,0",
            ],
            [("PUR-1", "Tern", 10, 4, None, 3, "open")],
        ),
        (
            [
                "*,Document Number,Name,Status,Item,Quantity,Item Rate,Amount,Quantity Billed",
                "*,PO7,Tern,Planned,,,,-40,",
                ",PO7,Tern,Planned,N,10,4,40,0",
            ],
            [("PO7", "Tern", 10, 4, None, 0, "draft")],
        ),
        (
            [
                "ContactName,PurchaseOrderNumber,Total,Quantity,UnitAmount,Discount,LineAmount,TaxType,TaxAmount,Status",
                "Tern,PO-7,34.49,3,12.50,20,30.00,GST on Expenses,4.50,Billed",
            ],
            [("PO-7", "Tern", 3, 10, 15, None, "closed")],
        ),
        (
            [",Num,Vendor,Product/Service,Qty,Total Amt", "Nut", ",7,Tern,Nut,8,20.00", "Total for Nut,,,,8,20.00"],
            [("7", "Tern", 8, Decimal("2.5"), None, None, "open")],
        ),
    ],
)
def test_a_systems_orders_need_no_question(rows, expected):
    assert read("orders", *rows, fields="order vendor quantity price tax_rate billed status") == expected


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (
            [
                "Reference,Source Document,Status,Stock Moves/Product,Stock Moves/Demand,Stock Moves/Quantity",
                "IN/1,P1,Done,Nut,10,8",
                ",,,Bolt,4,4",
                "IN/2,P1,Ready,Nut,2,2",
                "OUT/1,Return of IN/1,Done,Nut,3,3",
                "IN/3,Return of OUT/1,Done,Nut,1,1",
            ],
            [("P1", 8), ("P1", 4), ("P1", 0), ("P1", -3), ("P1", 1)],
        ),
        (
            [
                "ID,Status,Is Return,Item Code (Items),Received Quantity (Items),Accepted Quantity (Items),"
                "Rejected Quantity (Items),Purchase Order (Items)",
                "R-1,To Bill,0,N,10,9,1,PUR-1",
                "R-2,Return,1,N,-2,-2,0,PUR-1",
                "R-3,Cancelled,0,N,5,5,0,PUR-1",
                ",,,B,5,5,0,PUR-2",
            ],
            [("PUR-1", 9), ("PUR-1", -2), ("PUR-1", 0), ("PUR-2", 0)],
        ),
        (
            [
                "Reference,Source Document,Status,Type of Operation,Return of,Stock Moves/Product,Stock Moves/Quantity",
                "IN/1,P1,Done,Receipt,,Nut,8",
                "OUT/1,P1,Done,Delivery,,Nut,2",
                "OUT/2,P1,Done,Delivery,IN/0,Nut,1",
                "INT/1,P1,Done,Internal Transfer,,Nut,5",
            ],
            [("P1", 8), ("P1", -2), ("P1", -1)],
        ),
        (["Document Number,Created From,Item,Quantity", "IR1,Purchase Order #PO7,N,6"], [("PO7", 6)]),
    ],
)
def test_a_systems_receipts_need_no_question(rows, expected):
    assert read("receipts", *rows, fields="order accepted") == expected


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (
            [
                "Number,Vendor,Bill Date,Reference,Source Document,Tax Excluded,Total,Status",
                "BILL/1,Tern,2026-05-01,A1,P1,-100,-110,Paid",
                "BILL/2,Tern,2026-05-01,A2,P1,100,110,Not Paid",
                "RBILL/1,Tern,2026-05-02,C1,P1,10,11,Not Paid",
                "ACH/1,Tern,2026-05-03,A3,,-50,-50,Cancelled",
                "RACH/1,Tern,2026-05-04,C2,,20,22,Not Paid",
                ",Tern,,,,-5,-5,Draft",
            ],
            [
                ("A1", "P1", 100, 10, 110, "paid"),
                ("A2", "P1", 100, 10, 110, "posted"),
                ("C1", "P1", -10, -1, -11, "posted"),
                ("A3", None, 50, 0, 50, "void"),
                ("C2", None, -20, -2, -22, "posted"),
            ],
        ),
        (
            [
                "Number,Partner,Invoice/Bill Date,Reference,Untaxed Amount,Tax,Total,Invoice lines/Product,"
                "Invoice lines/Quantity,Invoice lines/Unit Price,Invoice lines/Discount (%),Invoice lines/Taxes",
                "RBILL/1,Tern,2026-05-01,C1,50,5,55,Nut,10,5,20,10%",
                ",,,,,,,Bolt,5,2,0,10%",
                "BILL/3,Tern,2026-05-01,,2,0,2,Bolt,1,2,0,",
            ],
            [("C1", None, -50, -5, -55, "posted"), ("n/a", None, 2, 0, 2, "posted")],
        ),
        (
            [
                "ContactName,InvoiceNumber,InvoiceDate,Total,TaxTotal,InvoiceAmountPaid,InvoiceAmountDue,Quantity,"
                "UnitAmount,LineAmount,TaxType,TaxAmount,Type,Status",
                *["Tern,A1,21/5/2026,44.0000,4.0000,0,44.0000,10,2.0000,20.0000,GST,2.0000,Bill,Awaiting Payment"] * 2,
                "Tern,C1,22/5/2026,-11,-1,0,-11,1,-10,-10,GST,-1,Bill credit note,Awaiting Payment",
                "Tern,A2,23/5/2026,9,0,0,0,1,9,9,None,0,Bill,Voided",
                "Tern,A2,23/5/2026,8,0,8,0,1,8,8,None,0,Bill,Paid",
                "A Customer,INV-1,23/5/2026,8,0,0,8,1,8,8,None,0,Sales invoice,Awaiting Payment",
            ],
            [("A1", None, 40, 4, 44, "posted"), ("C1", None, -10, -1, -11, "posted"), ("A2", None, 8, 0, 8, "paid")],
        ),
        (
            [
                "ID,Supplier,Date,Supplier Invoice No,Status,Hold Invoice,Is Return (Debit Note),Total,Net Total,"
                "Total Taxes and Charges,Grand Total,Item (Items),Accepted Qty (Items),Rate (Items),Amount (Items),"
                "Purchase Order (Items)",
                "PINV-1,Tern,2026-05-01,A1,Unpaid,1,0,50,50,5,55,N,10,4,40,PUR-1",
                ",,,,,,,,,,,B,5,2,10,PUR-1",
                "PINV-2,Tern,2026-05-02,C1,Return,0,1,-4,-4,0,-4,N,-1,4,-4,PUR-1",
            ],
            [("A1", "PUR-1", 50, 5, 55, "on_hold"), ("C1", "PUR-1", -4, 0, -4, "posted")],
        ),
        (
            [
                "*,Transaction Number,Document Number,Date,Name,Created From,Status,Item,Quantity,Amount",
                "*,VB1,A1,5/21/2026,Tern,Purchase Order #PO7,Open,,,40",
                ",VB1,A1,5/21/2026,Tern,Purchase Order #PO7,Open,N,10,40",
            ],
            [("A1", "PO7", 40, None, 40, "posted")],
        ),
        (
            [
                "Date,Transaction Type,Num,Vendor,Amount,Open Balance",
                "2026-05-01,Bill,A1,Tern,40,0",
                "2026-05-02,Vendor Credit,C1,Tern,-4,-4",
            ],
            [("A1", None, 40, None, 40, "paid"), ("C1", None, -4, None, -4, "posted")],
        ),
        (
            ["*BillNo,Supplier,Bill Date,Terms,Account,Line Amount", "A1,Tern,5/21/2026,Due on receipt,Rent,40"],
            [("A1", None, 40, None, 40, "posted")],
        ),
    ],
)
def test_a_systems_bills_are_kept_under_the_vendors_own_number(rows, expected):
    assert bills(*rows) == expected


@pytest.mark.parametrize(
    ("kind", "rows", "asked"),
    [
        ("vendors", ["vendor,AccountNumber", "Tern,5501"], "AccountNumber"),
        ("vendors", ["vendor,Zahlsperre", "Tern,A"], "Zahlsperre"),
        ("orders", ["order,vendor,quantity,price,Discount", "P1,Tern,1,50,5"], "Discount"),
        ("orders", ["Order Reference,Vendor,Order Deadline,Total", "P1,Tern,2026-05-01,55"], "quantity"),
        ("receipts", ["order,Quantity,Qty Received", "P1,10,4"], "Qty Received"),
        ("invoices", ["Number,vendor,date,amount", "BILL/1,Tern,2026-05-01,5"], "Number"),
        ("invoices", ["invoice,vendor,date,amount,Umsatzsteuer 7%", "A1,Tern,2026-05-01,10,0.70"], "Umsatzsteuer 7%"),
        ("invoices", ["invoice,vendor,date,amount,Dział,Podatek", "A1,Tern,2026-05-01,10,410,2.30"], "Podatek"),
        ("orders", ["order,vendor,quantity,price,Alennus", "P1,Tern,1,50,5 %"], "Alennus"),
        ("invoices", ["Number,Vendor,Bill Date,Tax Excluded,Total", "BILL/1,Tern,2026-05-01,-5,-5"], "invoice"),
        (
            "invoices",
            ["Bill No,Supplier,Bill Date,Account,Line Amount,Line Tax Code", "1,T,2026-05-01,Rent,5,20% S"],
            "Line Tax Code",
        ),
    ],
)
def test_what_could_change_money_is_asked_about(kind, rows, asked):
    point = batch(kind, *rows).questions[0]
    assert (point.heading or point.column) == asked


@pytest.mark.parametrize(
    ("kind", "rows", "cause"),
    [
        ("orders", ["order,vendor,quantity,price,subtotal", "P1,Tern,10,5,45"], "45 is not quantity times price"),
        ("receipts", ["Reference,Source Document,Status,Quantity", "OUT/1,Return of IN/1,Done,3"], "not in this file"),
        ("invoices", ["invoice,vendor,date,amount,Discount %", "A1,Tern,2026-05-01,10,5"], "before or after"),
        ("invoices", ["invoice,vendor,date,amount", "4.50001E+12,Tern,2026-05-01,10"], "rounded"),
        (
            "invoices",
            ["Document Number,Date,Name,Item,Amount", "A1,2026-05-01,Tern,,40", "A1,2026-05-01,Tern,N,40"],
            "may be the bill's total",
        ),
    ],
)
def test_figures_that_cannot_be_settled_are_faults(kind, rows, cause):
    found = batch(kind, *rows)
    assert cause in found.faults[0]
    assert found.drafts == []


@given(
    amounts=st.lists(st.integers(1, 9), min_size=1, max_size=4),
    kind=st.sampled_from(["Bill", "Credit Note"]),
    negative=st.booleans(),
    repeated=st.booleans(),
)
def test_a_total_is_read_alike_on_each_row_or_repeated_and_a_credit_with_either_sign(amounts, kind, negative, repeated):
    written, meant = -1 if negative and kind != "Bill" else 1, 1 if kind == "Bill" else -1
    net, whole = 10 * sum(amounts), sum(amounts) if repeated else None
    rows = [
        f"A1,Tern,2026-05-01,{kind},I{n},{written * 10 * a},{written * a},{written * 11 * (whole or a)}"
        for n, a in enumerate(amounts)
    ]
    expected = ("A1", None, meant * net, meant * sum(amounts), meant * (net + sum(amounts)), "posted")
    assert bills("invoice,vendor,date,type,item,amount,tax,total", *rows) == [expected]


@pytest.mark.parametrize(
    ("later", "lines"),
    [
        (["Bolt,7,2"], ["Anvil 5", "Bolt 7", "Cog 9"]),
        (["Cog,4,3"], ["Anvil 5", "Bolt 7", "Cog 4"]),
        (["Cog,9,3", "Drill,1,4"], ["Anvil 5", "Bolt 7", "Cog 9", "Drill 1"]),
        (["Drill,1,4", "Anvil,5,1", "Bolt,7,2", "Cog,9,3"], ["Anvil 5", "Bolt 7", "Cog 9", "Drill 1"]),
        (["Anvil,5,1", "Rivet,7,2", "Cog,9,3"], ["Anvil 5", "Rivet 7", "Cog 9"]),
    ],
)
def test_a_later_export_of_unnumbered_order_lines_overwrites_no_other_line(later, lines):
    me = api.connect()
    for rows in (["Anvil,5,1", "Bolt,7,2", "Cog,9,3"], later, later):
        text = "\n".join(["order,vendor,currency,item,quantity,unit_price", *(f"P1,Acme,EUR,{row}" for row in rows)])
        api.import_file(me, "orders", table(text, "orders.csv"))
    stored = {record.key: f"{record.body.item} {record.body.quantity}" for record in api.records(me, "orders")}
    assert stored == {f"P1/{number}": line for number, line in enumerate(lines, 1)}


@pytest.mark.parametrize(
    ("taxes", "amount", "rate"),
    [
        (["GST 5%", "PST 7%"], "", 12),
        (['"5,5% G,2% Eco"'], "", Decimal("7.5")),
        (["21% G", "-15% WH"], "", 6),
        (["VAT-19%"], "", 19),
        (["19%", "Levy"], "", None),
        (["19% (50% deductible)"], "", None),
        (["10%", "10% on top"], "10.50", 21),
    ],
)
def test_all_taxes_of_an_odoo_line_count(taxes, amount, rate):
    header = "Order Reference,Vendor,Order Lines/Product,Order Lines/Quantity,Order Lines/Unit Price,Order Lines/Tax"
    rows = [f"P1,Tern,Nut,10,5,{amount},{taxes[0]}", *(f",,,,,,{tax}" for tax in taxes[1:]), ",,Bolt,1,2,,3%"]
    assert read("orders", f"{header},Order Lines/Taxes", *rows, fields="item tax_rate") == [("Nut", rate), ("Bolt", 3)]


def test_the_taxes_of_an_odoo_bill_are_asked_about_where_no_total_holds_them():
    header = "Number,Partner,Invoice/Bill Date,Reference,Invoice lines/Subtotal,Invoice lines/Taxes"
    [point] = batch("invoices", header, "BILL/1,Tern,2026-05-01,A1,50,10%").questions
    assert point.heading == "Invoice lines/Taxes"


def test_all_accounts_of_an_odoo_vendor_are_kept():
    rows = ["Name,Banks/Account Number", "Tern,11 22", ",3344", ",5566", "Wren,7788"]
    assert read("vendors", *rows, fields="iban other_ibans") == [("1122", ("3344", "5566")), ("7788", ())]


_ODOO = "Name,Vendor Payment Terms"
_XERO = "ContactName,AccountNumber,BankAccountName,BankAccountNumber,DueDateBillDay,DueDateBillTerm"


@pytest.mark.parametrize(
    ("header", "cells", "due"),
    [
        (_ODOO, "End of Following Month", "2026-02-28"),
        (_ODOO, "10 Days after End of Next Month", "2026-03-10"),
        (_ODOO, '"90 days, on the 10th"', "2026-05-10"),
        (_XERO, ",,,20,OFFOLLOWINGMONTH", "2026-02-20"),
        (_XERO, ",,,31,Following Month", "2026-02-28"),
        (_XERO, ",,,31,DAYSAFTERBILLMONTH", "2026-03-03"),
        (_XERO, ",,,25,OFCURRENTMONTH", "2026-01-25"),
        ("vendor,terms", "EOM", "2026-01-31"),
        ("vendor,terms", "20th of the following month", "2026-02-20"),
        ("vendor,terms", "2/10 Net 30", "2026-02-14"),
    ],
)
def test_terms_that_follow_the_month_give_their_due_date(header, cells, due):
    [(days_to_pay,)] = read("vendors", header, f"Tern,{cells}", fields="days_to_pay")
    assert str(date(2026, 1, 15) + timedelta(days_to_pay(date(2026, 1, 15)))) == due


@pytest.mark.parametrize("terms", ["EOM Net 30", "Net 30 EOM", "30 days end of month"])
def test_terms_that_read_two_ways_are_asked_about(terms):
    rows = _ODOO, f"Tern,{terms}"
    assert batch("vendors", *rows).questions[0].values == [terms]
    [draft] = batch("vendors", *rows, values={"terms_days": {terms: "end of month after 30 days"}}).drafts
    assert draft.body.days_to_pay(date(2026, 1, 15)) == 44


@given(st.integers(0, 99), st.booleans(), st.integers(-31, 99), st.dates(date(2000, 1, 1), date(2099, 1, 1)))
def test_month_terms_read_back_as_written_and_a_later_invoice_is_never_due_sooner(wait, next_month, number, dated):
    terms = MonthTerms(wait, next_month, -number if number < 0 else None, max(number, 0))
    assert read_terms(str(terms)) == terms
    assert dated <= terms.due(dated) <= terms.due(dated + timedelta(1))


def test_instalments_are_named():
    found = batch("vendors", _ODOO, 'Tern,"30% Now, Balance 60 Days"', "Wren,30 Days", "Rook,")
    assert [draft.body.terms_days for draft in found.drafts] == [None, 30, None]
    assert any(note.endswith(": Tern (30% Now, Balance 60 Days).") for note in found.notes)
