"""The eight conditions, each with a document that meets the other seven."""

import datetime
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core import api
from core.desks.ap.case import Line
from core.desks.ap.records.books import OrderLine
from core.desks.ap.rules.units import order_units
from core.evidence.clock import today
from tests.support.files import table
from tests.support.invoices import cii, line, ubl
from tests.support.payables import IBAN, Company, invoice

PAYEE = "<cac:PayeeParty><cac:PartyName><cbc:Name>Fay</cbc:Name></cac:PartyName></cac:PayeeParty>"
MEANS = "<cac:PaymentMeans><cbc:PaymentMeansCode>{}</cbc:PaymentMeansCode></cac:PaymentMeans>"


def xml(number="R-1", quantity=10, price="10.00", code="380", extra="", unit="C62", **fields):
    usual = {"vendor": "Acme", "order": "PO-1", "date": datetime.date(2026, 6, 15), "ibans": [IBAN]}
    text = ubl(lines=[line("Anvil", quantity, price, 0)], number=number, **usual | fields).data.decode()
    text = text.replace(">380<", f">{code}<").replace("C62", unit).replace("</Invoice>", f"{extra}</Invoice>")
    return api.Upload(f"{number}.xml", text.encode())


def arrive(company, *uploads):
    return api.ap.check(company.me, [bill for upload in uploads for bill in api.ap.read(company.me, upload)])


def statuses(company):
    return [item.status for item in api.ap.queue(company.me, everything=True)]


@pytest.mark.parametrize(
    ("fields", "status", "unmet"),
    [
        ({"ibans": ["LT601010012345678901", IBAN], "extra": MEANS.format(58)}, "approved", []),
        ({"code": "325"}, "filed", ["bill"]),
        ({"extra": "<cbc:CopyIndicator>true</cbc:CopyIndicator>"}, "filed", ["bill"]),
        ({"code": "389"}, "open", ["bill"]),
        ({"code": "999"}, "open", ["bill"]),
        ({"code": "384", "refers_to": "R-0"}, "open", ["bill"]),
        ({"extra": MEANS.format(59)}, "settled", ["owed"]),
        ({"extra": MEANS.format(48)}, "settled", ["owed"]),
        ({"prepaid": 100}, "settled", ["owed"]),
        ({"extra": MEANS.format(68)}, "open", ["owed"]),
        ({"extra": PAYEE}, "open", ["owed"]),
        ({"unit": "XBX", "quantity": 1, "price": "100"}, "open", ["books"]),
        ({"date": datetime.date(2062, 6, 15)}, "open", ["plausible"]),
        ({"date": datetime.date(2006, 6, 15)}, "open", ["plausible"]),
        ({"extra": "<cbc:Note>Paid with thanks.</cbc:Note>"}, "open", ["page"]),
    ],
)  # fmt: skip
def test_only_what_is_known_for_sure_clears(fields, status, unmet):
    company = Company()
    [report] = arrive(company, xml(**fields))
    assert (statuses(company), report.details["unmet"]) == ([status], unmet)
    assert (report.verdict == "auto_approve") == (status == "approved")


def test_with_no_order_the_buyer_must_be_one_of_our_companies():
    company = Company()
    api.ap.approve_recurring(company.me, "Acme", "500")
    [report] = arrive(company, xml(order=None, date=today()))
    assert report.details["unmet"] == ["ours"]
    api.import_file(company.me, "companies", table("company\nBuyer plc"))
    assert statuses(company) == ["approved"]


@pytest.mark.parametrize("syntax", [ubl, cii])
def test_an_e_invoice_that_names_no_buyer_is_not_known_to_be_ours(syntax):
    company = Company()
    api.ap.approve_recurring(company.me, "Acme", "5000")
    upload = syntax(vendor="Acme", order=None, date=today(), ibans=[IBAN])
    [report] = arrive(company, api.Upload("a.xml", upload.data.replace(b"Buyer plc", b"")))
    assert (report.details["unmet"], statuses(company)) == (["ours"], ["open"])


def test_an_approval_makes_its_buyer_known_for_every_vendor_until_it_is_undone():
    company = Company()
    api.ap.approve_recurring(company.me, "Bolt", "500")
    arrive(company, xml(order=None, date=today()), xml("B-1", vendor="Bolt", ibans=[], order=None, date=today()))
    assert statuses(company) == ["open", "open"]
    api.ap.decide(company.me, ["R-1"], "approved")
    assert statuses(company) == ["approved", "approved"]
    api.ap.undo(company.me, "R-1")
    [report] = arrive(
        company, xml("B-2", 5, vendor="Bolt", ibans=[], order=None, date=today() - datetime.timedelta(40))
    )
    assert report.details["unmet"] == ["ours"]


@pytest.mark.parametrize("batches", [[[0], [1]], [[0, 1]], [[1], [0]]])
@pytest.mark.parametrize("number", ["R-1", "R-2"])
def test_only_the_correction_is_paid(batches, number):
    company, files = Company(ordered=10), [xml(), xml(number, 8, code="384", refers_to="R-1")]
    for batch in batches:
        arrive(company, *(files[at] for at in batch))
    paid = {item.payable: item.status for item in api.ap.queue(company.me, everything=True)}
    assert paid == {100: "replaced", 80: "approved"}


@pytest.mark.parametrize(("quantity", "outcome"), [(8, ("settled", "open", -20)), (12, ("open", None, 20))])
def test_a_correction_of_a_paid_invoice_is_only_the_difference(quantity, outcome):
    company = Company()
    arrive(company, xml())
    company.export()
    arrive(company, xml("R-2", quantity, code="384", refers_to="R-1"))
    last = api.ap.queue(company.me, everything=True)[-1]
    assert ((last.status, last.recovery, last.payable), company.export()) == (outcome, [])


def test_the_same_amount_is_suspect_with_a_like_number_or_the_same_lines():
    company = Company()
    first, suffixed, following = invoice("7781"), invoice("7781-1"), invoice("7782")
    suspect = "escalate suspected_duplicate"
    assert company.check(first, suffixed, following) == ["auto_approve", suspect, "auto_approve"]
    assert company.check(invoice("X9", description="Lot 7782")) == suspect


def test_rejecting_a_copy_leaves_its_original():
    company = Company(received=0)
    company.check(invoice("A"))
    [copy] = company.reports(invoice("A", terms_days=30))
    api.ap.decide(company.me, [copy.details["id"]], "rejected")
    company.load("receipts", "PO-1,1,2026-06-01,10,0")
    assert statuses(company) == ["approved", "rejected"]


def test_a_row_that_differs_in_one_cell_is_asked_about_and_not_added():
    [report] = Company().reports(invoice("A", description="Paper"), invoice("A", description="Paper (copy)"))
    assert (report.verdict, report.details["payable"]) == ("escalate", "100")


@pytest.mark.parametrize(
    ("limits", "verdict"),
    [({}, "recommend_approve"), ({"rates": "KWD=3"}, "auto_approve"), ({"ceilings": "KWD=90"}, "recommend_approve")],
)
def test_another_currency_waits_for_a_rate_or_a_ceiling(limits, verdict):
    company = Company()
    company.load("orders", "PO-2,1,Acme,Anvil,10,10.00,KWD,,two_way")
    api.set_thresholds(company.me, "ap", limits)
    assert company.check(invoice(order="PO-2", currency="KWD")) == verdict


def test_precedent_is_for_the_same_kind_of_charge_and_a_wording_is_asked_once():
    company = Company()
    company.approvals()
    charged = [invoice(freight="5").replace("Freight", name) for name in ("Carriage", "Late payment penalty", "Haul")]
    assert [result.split()[0] for result in company.check(*charged)] == ["auto_approve", "escalate", "escalate"]
    [asked] = api.readings(company.me)
    api.confirm(company.me, [asked.id], "freight")
    assert (statuses(company), api.readings(company.me)) == (["approved", "open", "approved"], [])


def test_decisions_on_one_day_keep_their_order():
    company = Company()
    for number, decision in zip("ABCD", ["rejected", "approved", "approved", "approved"], strict=True):
        company.check(invoice(number, freight="5"))
        api.ap.decide(company.me, [number], decision)
    assert company.check(invoice(freight="5")) == "auto_approve extra_charge"


@pytest.mark.parametrize("by_approving", [True, False])
def test_a_pack_size_is_asked_once(by_approving):
    company = Company()
    arrive(company, xml("A", 1, "100", unit="XBX"))
    [asked] = api.readings(company.me)
    api.ap.decide(company.me, ["A"], "approved") if by_approving else api.confirm(company.me, [asked.id])
    [report] = arrive(company, xml("B", 2, "100", unit="XBX"))
    assert (asked.value, report.verdict, report.details["lines"][0]["quantity"]) == ("10", "auto_approve", "20")


@given(st.integers(2, 500), st.integers(1, 99), st.sampled_from(["Carton of {}", "{}-pack", "Box ({})"]))
def test_a_named_pack_size_converts_whatever_the_price(size, packs, unit):
    ordered = OrderLine(order="1", line="1", vendor="A", quantity=1, unit_price=7, unit=unit.format(size))
    assert order_units(Line(quantity=size * packs, unit="H87", amount=Decimal(1)), ordered, {}) == packs


@pytest.mark.parametrize(
    ("number", "day", "received", "one_table", "paid"),
    [
        ("7790", 16, 25, True, ["7781", "7790"]),
        ("7790", 16, 25, False, ["7781"]),
        ("7790", 16, 19, True, ["7781"]),
        ("7790", 15, 25, True, ["7781"]),
        ("7781-1", 16, 25, True, ["7781"]),
    ],
)
def test_equal_invoices_of_one_table_are_paid_where_the_goods_cover_them(number, day, received, one_table, paid):
    company = Company(received=received)
    both = [invoice("7781", description=""), invoice(number, description="", date=f"2026-06-{day}")]
    for rows in [both] if one_table else [both[:1], both[1:]]:
        company.check(*rows)
    suspected = ["suspected_duplicate" in item.exceptions for item in api.ap.queue(company.me)]
    assert (company.export(), suspected) == (paid, [True] * (2 - len(paid)))
