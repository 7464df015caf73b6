import errno
import os
from datetime import date
from decimal import Decimal
from xml.etree import ElementTree

import pytest

from core import api
from core.desks.ap.case import EarlyDiscount
from core.evidence import clock
from tests.support.commands import precedent
from tests.support.files import table
from tests.support.payables import IBAN, Company, invoice

OURS = {"iban": "DE89 3704 0044 0532 0130 00", "bic": "COBADEFFXXX"}


def kept_back(company, **terms):
    return {item.invoice.number: why for item, why in api.ap.next_batch(company.me, **terms).kept_back}


def transfers(company, **terms):
    return [(payment.amount, payment.invoices) for payment in api.ap.next_batch(company.me, **terms).payments]


def test_credits_are_netted_or_carried_forward():
    company = Company()
    company.check(invoice("A"))
    company.export()
    company.check(invoice("CN", quantity=-6), invoice("B", quantity=4))
    assert company.export() == [] and "by €20, and is carried forward" in kept_back(company)["CN"]
    company.check(invoice("C", quantity=5))
    assert transfers(company) == [(30, ["CN", "B", "C"])]
    rows = api.ap.batch_file(company.me, api.ap.export(company.me)).rows
    assert [(row["payable"], row["transferred"]) for row in rows] == [(-60, 30), (40, None), (50, None)]


def test_a_return_keeps_an_invoice_back_until_its_credit_comes():
    company = Company(ordered=10, received=10)
    company.check(invoice("A"))
    company.load("receipts", "PO-1,1,2026-06-20,-4,0")
    assert company.export() == [] and "6 have been accepted" in kept_back(company)["A"]
    company.check(invoice("CN", quantity=-4))
    assert transfers(company) == [(60, ["A", "CN"])]


@pytest.mark.parametrize(
    ("kind", "text", "why"),
    [
        ("orders", "order,line,vendor,quantity,unit_price,status\nPO-1,1,Acme,1000,10,cancelled", "was cancelled"),
        ("policies", "vendor,exception,effect,effective_on\nAcme,extra_charge,forbid,2026-01-01", "now forbids"),
        ("invoices", "invoice,vendor,date,amount\nA,Acme,2026-06-15,105", "posted in the accounting system"),
        ("invoices", "invoice,vendor,date,amount,status\nA,Acme,2026-06-15,105,paid", "shows a payment"),
    ],
)
def test_what_came_up_since_its_approval_keeps_an_invoice_back_until_a_person_has_seen_it(kind, text, why):
    company = Company()
    company.approvals()
    assert company.check(invoice("A", freight="5.00")) == "auto_approve extra_charge"
    api.import_file(company.me, kind, table(text, "later.csv"))
    assert company.export() == [] and why in kept_back(company)["A"]
    api.ap.undo(company.me, "A", reopen=True)
    api.ap.decide(company.me, ["A"], "approved", "Agreed with the buyer")
    assert company.export() == ([] if "paid" in text else ["A"])


def test_a_vendor_with_no_account_is_not_paid():
    company = Company()
    company.check(invoice("A", vendor="Bolt", order=""))
    api.ap.decide(company.me, ["A"], "approved")
    assert (company.export(), kept_back(company)) == ([], {"A": "the vendor has no bank account on file"})


def test_a_discount_is_taken_only_in_time_and_makes_its_invoice_due():
    company = Company()
    [bill] = company.bills(invoice("A"))
    offer = EarlyDiscount(percent=2, until=date(2026, 6, 25), amount=2)
    api.ap.check(company.me, [bill.model_copy(update={"invoice": bill.invoice.model_copy(update={"discount": offer})})])
    with clock.as_of(date(2026, 6, 20)):
        assert transfers(company, due_by=date(2026, 6, 25)) == [(98, ["A"])]
        assert transfers(company, pay_on=date(2026, 6, 26)) == transfers(company, discounts=False) == [(100, ["A"])]
        assert "not due until 2026-07-15" in kept_back(company, due_by=date(2026, 6, 24))["A"]


def test_a_bank_file_pays_only_what_is_due_within_a_week_and_a_table_names_the_rest():
    company = Company("default")
    company.check(invoice("A"))
    with clock.as_of(date(2026, 7, 7)):
        assert kept_back(company, format="sepa") == {"A": "it is not due until 2026-07-15"}
        for terms in ({"pay_on": date(2026, 7, 8)}, {"due_by": date(2026, 8, 1)}):
            assert transfers(company, format="sepa", **terms) == [(100, ["A"])]
        assert "Not due within a week, and listed all the same: A." in precedent("ap", "export", "--dry-run").err


def test_only_the_list_that_was_shown_is_closed():
    company = Company("default")
    company.check(invoice("A"))
    shown = precedent("ap", "export", "--dry-run", "--json").json
    assert (shown["batch"], shown["payments"][0]["amount"], shown["payments"][0]["account"]) == (None, "100.00", IBAN)
    company.check(invoice("B", quantity=3))
    assert "has changed" in precedent("ap", "export", "--expect", shown["mark"]).err
    assert api.ap.batches(company.me) == {}
    api.ap.undo(company.me, "B")
    assert precedent("ap", "export", "--expect", shown["mark"], "--json").json["invoices"] == shown["invoices"]


def test_a_file_is_never_overwritten_and_a_full_disk_closes_nothing(tmp_path, monkeypatch):
    company, out = Company("default"), tmp_path / "run" / "batch.csv"
    out.parent.mkdir()
    company.check(invoice("Ü1"))

    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        assert "No space left" in precedent("ap", "export", "--out", out).err
    assert (api.ap.batches(company.me), list(out.parent.iterdir())) == ({}, [])
    assert precedent("ap", "export", "--out", out).status == 0
    first = out.read_bytes()
    assert "Ü1".encode() in first and "exists already" in precedent("ap", "export", "--out", out).err
    company.check(invoice("B", quantity=3))
    assert precedent("ap", "export", "--out", out).status == 2
    assert (out.read_bytes(), api.ap.batches(company.me)) == (first, {1: 1})


def test_a_batch_that_no_one_fetched_is_named_until_it_is():
    company = Company("default")
    company.check(invoice("A"))
    api.ap.export(company.me)
    assert "Batch 1 is closed, and its file may not" in precedent("ap", "export").err
    precedent("ap", "export", "--batch", 1)
    assert precedent("ap", "export").err == ""


def test_a_void_batch_is_paid_under_a_new_number_and_leaves_nothing_to_recover():
    company = Company("default")
    company.check(invoice("A"), invoice("B", quantity=3))
    company.export()
    api.ap.undo(company.me, "B")
    assert precedent("ap", "void", 1, "--note", "Upload failed").status == 0
    assert "was voided" in precedent("ap", "export", "--batch", 1).err
    assert (company.export(), api.ap.batches(company.me)) == (["A"], {2: 1})
    assert [item.recovery for item in api.ap.queue(company.me, everything=True)] == [None, None]
    assert "voided batch 1: Upload failed" in api.ap.audit_trail(company.me).csv


def test_a_sepa_file_has_one_transfer_a_vendor_and_only_what_it_can_carry():
    company = Company("default")
    company.load("vendors", "Müller & Söhne,FR1420041010050500013M02606,30,no", "Typo,DE03120300000000202051,30,no")
    others = [invoice(number, vendor=name, order="") for number, name in (("M1", "Müller & Söhne"), ("T1", "Typo"))]
    company.check(invoice("A"), invoice("CN", quantity=-1, price="10.00"), invoice("U", 3, currency="USD"), *others)
    api.ap.decide(company.me, ["U", "M1", "T1"], "approved")
    assert "your own bank details" in precedent("ap", "export", "--format", "sepa").err
    with pytest.raises(api.BadInput, match="a valid IBAN"):
        api.ap.set_payer(company.me, "sepa", "Us", **OURS | {"iban": "DE88370400440532013000"})
    api.ap.set_payer(company.me, "sepa", "Us GmbH", **OURS)
    ran = precedent("ap", "export", "--format", "sepa")
    assert "pays only EUR" in ran.err and "not a valid IBAN" in ran.err
    root = ElementTree.fromstring(ran.out)
    assert "pain.001.001.09" in root.tag and root.findtext(".//{*}GrpHdr/{*}CtrlSum") == "190.00"
    assert [
        [transfer.findtext(f".//{{*}}{name}") for name in ("Nm", "IBAN", "InstdAmt", "Ustrd")]
        for transfer in root.iterfind(".//{*}CdtTrfTxInf")
    ] == [["Acme", IBAN, "90.00", "A, CN"], ["Muller + Sohne", "FR1420041010050500013M02606", "100.00", "M1"]]
    assert precedent("ap", "export", "--batch", 1).out == ran.out


def test_a_nacha_file_has_each_field_in_its_place():
    company = Company("default")
    api.import_file(
        company.me, "vendors", table("vendor,routing number,bank account\nÉcho Inc,021000021,00123-45", "v.csv")
    )
    company.check(invoice("E1", vendor="Écho Inc", order="", currency="USD", price="12.34", iban="0012345"))
    assert list(api.ap.decide(company.me, ["E1"], "approved")[0].exceptions) == ["no_order"]
    details = ("--routing", "011000015", "--company-id", "1234567890", "--bank", "First Bank")
    assert precedent("ap", "payer", "nacha", "--name", "Us Inc", *details).status == 0
    with clock.as_of(date(2026, 6, 26)):  # a Friday
        text = api.ap.batch(company.me, api.ap.export(company.me, format="nacha")).bank_file
    records = text.splitlines()
    assert [len(record) for record in records] == [94] * 10 and "".join(r[0] for r in records) == "1567899999"

    def at(record, *spans):
        return [records[record][first - 1 : last].rstrip() for first, last in spans]

    assert at(0, (4, 13), (14, 23), (34, 40), (41, 63)) == [" 011000015", "1234567890", "A094101", "FIRST BANK"]
    assert at(1, (2, 4), (41, 53), (70, 75), (79, 94)) == ["220", "1234567890CCD", "260629", "1011000010000001"]
    assert at(2, (2, 12), (13, 29), (30, 39), (55, 76)) == ["22021000021", "0012345", "0000012340", "ECHO INC"]
    assert at(2, (79, 94)) + at(3, (2, 83), (84, 94)) == ["1011000010000001", "05E1", "00010000001"]
    assert at(4, (5, 10), (11, 20), (21, 32), (33, 44)) == ["000002", "0002100002", "0" * 12, "000000012340"]
    assert at(5, (2, 7), (8, 13), (14, 21), (22, 55)) == ["000001", "000001", "00000002", records[4][10:44]]


def test_a_smaller_amount_is_paid_and_teaches_nothing():
    company = Company()
    company.check(invoice("A", freight="40.00"))
    for amount, note, cause in (("140.01", "x", "at most €140"), ("100", "", "why less"), ("£100", "x", "is in £")):
        with pytest.raises(api.BadInput, match=cause):
            api.ap.decide(company.me, ["A"], "approved", note, amount=amount)
    api.ap.decide(company.me, ["A"], "approved", "Without the freight", amount=Decimal(100))
    [row] = api.ap.batch_file(company.me, api.ap.export(company.me)).rows
    assert (row["payable"], row["withheld"], api.records(company.me, "resolutions")) == (100, 40, [])


@pytest.mark.parametrize(("quantity", "verdict"), [(-4, "recommend_reject"), (-5, "escalate")])
def test_a_credit_for_what_was_withheld_is_not_deducted_again(quantity, verdict):
    company = Company()
    company.check(invoice("A", price="14.00"))
    api.ap.decide(company.me, ["A"], "approved", "At the order's price", amount=Decimal(100))
    [credit] = api.ap.check(company.me, company.bills(invoice("C", quantity=quantity)))
    assert credit.verdict == verdict and "Invoice A was approved for €40 less" in credit.model_dump_json()
    assert transfers(company) == [(100, ["A"])]


def credited_while_it_waits():
    company = Company()
    company.check(invoice("B"), invoice("A", quantity=5, price="18.00"), invoice("C", quantity=-4))
    return company


@pytest.mark.parametrize(("decision", "paid"), [("rejected", 150), ("approved", 110)])
def test_a_credit_from_before_a_smaller_approval_is_decided_again(decision, paid):
    company = credited_while_it_waits()
    api.ap.decide(company.me, ["A"], "approved", "At the order's price", amount=Decimal(50))
    assert transfers(company) == [(100, ["B"])] and "a second time" in kept_back(company)["C"]
    api.ap.undo(company.me, "C", reopen=True)
    api.ap.next_batch(company.me)
    api.ap.decide(company.me, ["C"], decision, "Asked the vendor")
    assert [amount for amount, _ in transfers(company)] == [paid]


def test_what_an_exported_credit_deducted_cannot_be_withheld_too():
    company = credited_while_it_waits()
    assert transfers(company) == [(60, ["B", "C"])]
    company.export()
    with pytest.raises(api.BadInput, match="Credit C deducted that difference already"):
        api.ap.decide(company.me, ["A"], "approved", "At the order's price", amount=Decimal(50))
    api.ap.decide(company.me, ["A"], "approved", "Credited")
    assert transfers(company) == [(90, ["A"])]
