from dataclasses import replace
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core import api
from core.desks.ap.rules.billed import Unposted, not_on_record
from core.errors import Forbidden
from tests.support.files import table
from tests.support.payables import IBAN, Company, invoice

ORDER = "order,line,vendor,item,quantity,unit_price"
BILL = "invoice,vendor,date,order,line,quantity,amount,tax"


def load(company, kind, *rows):
    return api.import_file(company.me, kind, table("\n".join(rows), f"{kind}.csv"))


def check(company, headings, cells):
    upload = table(f"{BILL},{headings}\nA1,Acme,2026-06-15,PO-1,1,10,100,19,{cells}", "day.csv")
    [report] = api.ap.check(company.me, api.ap.read(company.me, upload))
    return report.verdict, report.details["exceptions"], report.details["payable"]


@pytest.mark.parametrize(
    ("kind", "rows", "result"),
    [
        ("vendors", ["vendor,status", "Acme,blocked"], "hold"),
        ("vendors", ["vendor,Active", "Acme,no"], "hold"),
        ("orders", [f"{ORDER},status", "PO-1,1,Acme,Anvil,1000,10,draft"], "hold"),
        ("orders", [f"{ORDER},status", "PO-1,1,Acme,Anvil,1000,10,closed"], "escalate"),
        ("orders", [f"{ORDER},status", "PO-1,1,Acme,Anvil,1000,10,cancelled"], "escalate"),
        ("orders", [f"{ORDER},Discount (%)", "PO-1,1,Acme,Anvil,1000,10,15"], "escalate price"),
        ("orders", [f"{ORDER},billed", "PO-1,1,Acme,Anvil,1000,10,995"], "escalate quantity"),
        (
            "receipts",
            ["order,line,received_on,quantity,status", "PO-1,1,2026-06-01,1000,cancelled"],
            "hold not_received",
        ),
        ("receipts", ["order,line,received_on,quantity,type", "PO-1,1,2026-06-02,995,return"], "hold not_received"),
        ("invoices", [f"{BILL},status", "A1,Acme,2026-06-15,PO-1,1,1000,10000,0,void"], "auto_approve"),
        ("invoices", [f"{BILL},status", "A1,Acme,2026-06-15,PO-1,1,1000,10000,0,draft"], "auto_approve"),
        ("invoices", [f"{BILL},status", "A1,Acme,2026-06-15,PO-1,1,10,100,19,paid"], "recommend_reject duplicate"),
    ],
)
def test_what_the_books_say_decides_a_clean_invoice(kind, rows, result):
    company = Company()
    load(company, kind, *rows)
    assert company.check(invoice("A1")) == result
    assert company.export() == (["A1"] if result == "auto_approve" else [])


@pytest.mark.parametrize(
    ("headings", "cells", "result"),
    [
        ("total", "119", ("auto_approve", [], "119")),
        ("total", "500", ("escalate", ["arithmetic"], "500")),
        ("amount due", "500", ("escalate", ["arithmetic"], "500")),
        ("status", "Paid", ("hold", [], "0")),
        ("status", "Voided", ("recommend_reject", [], "119")),
        ("status", "Partially Paid", ("escalate", [], "119")),
        ("status,amount paid", "Partially Paid,19", ("auto_approve", [], "100")),
        ("payment hold", "Yes", ("hold", [], "119")),
        ("type", "Vendor Credit", ("escalate", ["quantity"], "-119")),
    ],
)
def test_what_a_table_says_of_a_new_invoice_counts(headings, cells, result):
    assert check(Company(), headings, cells) == result


def test_an_orders_own_counts_are_not_added_to_the_receipts_and_bills_that_they_count():
    company = Company(received=0)
    load(company, "orders", f"{ORDER},received,billed", "PO-1,1,Acme,Anvil,1000,10,30,10")
    load(company, "invoices", BILL, "B7,Acme,2026-05-01,PO-1,1,10,100,19")
    assert company.check(invoice(quantity=15)) == "auto_approve"
    company.load("receipts", "PO-1,1,2026-06-01,30,0")
    assert company.check(invoice(quantity=5), invoice(quantity=1)) == ["auto_approve", "hold not_received"]


def test_a_vendor_is_one_vendor_under_its_code_and_its_other_names():
    company = Company()
    load(company, "vendors", "vendor,iban,code,other_names", f"Acme,{IBAN},V9,Anvil House; Forge", "Bolt,,,Forge")
    load(company, "invoices", BILL, "B7,V9 Acme,2026-06-15,PO-1,1,10,100,19")
    company.load("policies", "Acme,extra_charge,forbid,,2026-01-01,")
    assert company.check(invoice("B7", vendor="Anvil House")) == "recommend_reject duplicate"
    assert company.check(invoice(vendor="V9", freight="5")) == "recommend_reject extra_charge"
    assert company.check(invoice(vendor="Anvil House", quantity=3)) == "auto_approve"
    assert "unknown_vendor" in company.check(invoice(vendor="Forge"))


def test_a_new_vendor_that_takes_anothers_code_has_its_account_held_back():
    company = Company()
    load(company, "vendors", "vendor,iban,code", f"Acme,{IBAN},V9")
    load(company, "vendors", "vendor,iban", "V9,LT601010012345678901")
    company.load("orders", "PO-2,1,V9,Anvil,10,10.00,EUR,,two_way")
    assert company.check(invoice(vendor="V9", order="PO-2")) == "auto_approve"
    assert "awaits confirmation" in api.ap.next_batch(company.me).kept_back[0].why


def test_a_vendor_that_collects_its_own_money_is_in_no_batch():
    company = Company()
    load(company, "vendors", "vendor,iban,payment method", f"Acme,{IBAN},Direct Debit")
    assert company.check(invoice()) == "hold"
    assert ([item.status for item in api.ap.queue(company.me, everything=True)], company.export()) == (["settled"], [])


def test_a_tables_question_stops_it_and_is_asked_once():
    company = Company()

    def day(number):
        return table(f"invoice,vendor,date,order,amount,Steuer\n{number},Acme,2026-06-15,PO-1,100,19", "day.csv")

    [unread] = api.ap.read(company.me, day("A1"), api.ReadOptions(skip_bad_rows=True))
    assert "Steuer" in unread.error
    api.ap.remember(company.me, day("A1"), api.ReadOptions(map={"tax": "Steuer"}))
    [bill] = api.ap.read(company.me, day("A2"))
    assert bill.invoice.payable == 119


def totals(*rows):
    return table("\n".join(["invoice,vendor,date,order,Total", *rows]), "totals.csv")


@pytest.mark.parametrize(
    ("ours", "total", "result"),
    [
        ("total", "119", ["auto_approve"]),
        ("total", "47.60", ["auto_approve"]),
        ("total", "100", ["escalate", "tax"]),
        ("total", "238", ["escalate", "quantity"]),
        ("amount", "100", ["escalate", "tax"]),
    ],
)
def test_whether_a_lone_total_includes_tax_is_asked_once(ours, total, result):
    company = Company()
    company.load("orders", "PO-1,1,Acme,Anvil,10,10.00,EUR,19,")
    first = totals("A0,Acme,2026-06-01,,5")
    assert "does the column Total include tax?" in api.ap.read(company.me, first)[0].error
    api.ap.remember(company.me, first, api.ReadOptions(map={ours: "Total"}))
    [report] = api.ap.check(company.me, api.ap.read(company.me, totals(f"A1,Acme,2026-06-15,PO-1,{total}")))
    assert [report.verdict, *report.details["exceptions"]] == result


def test_a_posted_total_with_tax_bills_its_net_amount_and_is_known_when_it_comes_again():
    company = Company()
    company.load("orders", "PO-1,1,Acme,Anvil,13,10.00,EUR,19,")
    posted = totals("7781,Acme,2026-06-01,PO-1,119")
    api.import_file(company.me, "invoices", posted, api.ReadOptions(map={"total": "Total"}))
    assert company.check(invoice(quantity=3, tax="5.70")) == "auto_approve"
    assert "suspected_duplicate" in company.check(invoice("7781-1", tax="19"))


@pytest.mark.parametrize(
    ("before", "after", "posted", "billed"),
    [
        (0, 30, "A1", 30),
        (40, 40, None, 70),
        (0, 5, None, 35),
        (0, 35, None, 65),
        (40, 70, "A1", 70),
        (20, 50, "B7", 80),
    ],
)
def test_an_approved_invoice_counts_once_whether_or_not_the_orders_count_holds_it(before, after, posted, billed):
    company = Company()
    load(company, "orders", f"{ORDER},billed", f"PO-1,1,Acme,Anvil,100,10,{before}")
    assert company.check(invoice("A1", 30)) == "auto_approve"
    load(company, "orders", f"{ORDER},billed", f"PO-1,1,Acme,Anvil,100,10,{after}")
    if posted:
        company.load("invoices", invoice(posted, 30))
    assert company.check(invoice("A2", 100 - billed), invoice("A3", 1)) == ["auto_approve", "escalate quantity"]
    assert company.export() == (["A2"] if posted == "A1" else ["A1", "A2"])


@pytest.mark.parametrize("answer", ["approval", "A1", "B7"])
def test_an_invoice_that_fits_only_if_the_count_is_of_our_invoices_waits_for_one_answer(answer):
    company = Company()
    load(company, "orders", f"{ORDER},billed", "PO-1,1,Acme,Anvil,100,10,0")
    assert company.check(invoice("A1", 30)) == "auto_approve"
    load(company, "orders", f"{ORDER},billed", "PO-1,1,Acme,Anvil,100,10,30")
    assert company.check(invoice("A2", 35), invoice("A3", 20)) == ["auto_approve", "escalate"]
    if answer == "approval":
        api.ap.decide(company.me, ["A3"], "approved", "Nobody else billed it")
    else:
        company.load("invoices", invoice(answer, 30))
    assert company.check(invoice("A4", 15)) == ("escalate quantity" if answer == "B7" else "auto_approve")
    assert ("A3" in company.export()) == (answer != "B7")


@pytest.mark.parametrize(
    ("kind", "headings", "row"),
    [
        ("vendors", "vendor,Stav", "Acme,Blokován"),
        ("orders", f"{ORDER},État", "PO-1,1,Acme,Anvil,1000,10,Annulée"),
        ("orders", f"{ORDER},Anulado", "PO-1,1,Acme,Anvil,1000,10,1"),
        ("receipts", "order,line,quantity,状態", "PO-1,1,5,取消"),
        ("invoices", f"{BILL},Статус", "A1,Acme,2026-06-15,PO-1,1,10,100,19,Оплачен"),
    ],
)
def test_a_status_in_any_language_is_asked_about(kind, headings, row):
    with pytest.raises(api.BadInput, match="may be a status"):
        load(Company(), kind, headings, row)


def test_a_day_of_payment_is_asked_about_and_a_note_that_speaks_of_payment_stops_its_bill():
    company = Company()
    rows = [f"A{n},Acme,2026-06-15,PO-1,1,{n}00,{n}000,{n * 190}" for n in (1, 2, 3)]
    day = table(f"{BILL},Fecha de pago,Notes\n{rows[0]},2026-06-16,\n{rows[1]},,Paid by card\n{rows[2]},,Rush", "a.csv")
    assert "may be the day on which it was paid" in api.ap.read(company.me, day)[0].error
    api.ap.remember(company.me, day, api.ReadOptions(map={"payment_status": "Fecha de pago"}))
    reports = api.ap.check(company.me, api.ap.read(company.me, day))
    assert [report.verdict for report in reports] == ["hold", "escalate", "auto_approve"]


def test_a_foreign_status_is_explained_once_and_a_heading_that_is_understood_is_not_asked_about():
    company = Company()

    def bill(number):
        return table(f"{BILL},Stan,Cost Center\nA{number},Acme,2026-06-15,PO-1,1,10,100,19,Zapłacona,Sales", "day.csv")

    assert "Stan (Zapłacona) is not read" in api.ap.read(company.me, bill(1))[0].error
    api.ap.remember(
        company.me, bill(1), api.ReadOptions(map={"status": "Stan"}, values={"status": {"Zapłacona": "paid"}})
    )
    api.ap.check(company.me, api.ap.read(company.me, bill(2)))
    assert company.waiting() == company.export() == []


@given(st.integers(0, 9), st.lists(st.integers(1, 9), max_size=4), st.integers(0, 4))
def test_older_billing_is_found_again_however_many_of_our_invoices_the_count_has_caught_up_with(older, sizes, caught):
    ours = [Unposted(place, Decimal(size), Decimal(size), Decimal(older)) for place, size in enumerate(sizes)]
    assert not_on_record(Decimal(older + sum(sizes[:caught])), Decimal(0), ours) == older


def test_terms_that_follow_the_month_are_checked_and_give_the_day_of_payment():
    company = Company()
    load(company, "vendors", "vendor,iban,terms", f"Acme,{IBAN},day 20 of next month")
    invoices = [invoice(quantity=n, terms_days=terms) for n, terms in enumerate(["", "20th of next month", 7], 1)]
    assert company.check(*invoices) == ["auto_approve", "auto_approve", "escalate terms"]
    assert [str(item.due) for item in api.ap.next_batch(company.me).ready] == ["2026-07-20"] * 2


def test_a_vendors_further_account_waits_for_a_second_person_and_is_never_paid_into():
    company, further = Company(), "LT601010012345678901"
    load(company, "vendors", "vendor,iban", f"Acme,{IBAN}; {further}")
    assert company.check(invoice(iban=further)) == "escalate bank_changed"
    with pytest.raises(Forbidden):
        api.ap.confirm_bank(replace(company.me, signed_in=True), "Acme", further)
    api.ap.confirm_bank(company.me, "Acme", further)
    assert company.waiting() == []
    assert [payment.account for payment in api.ap.next_batch(company.me).payments] == [IBAN]
