import pytest

from core import api
from tests.support.commands import precedent
from tests.support.files import table
from tests.support.payables import HEADERS, Company, invoice


def taught(company):
    return [record.body.decision for record in api.records(company.me, "resolutions")]


@pytest.mark.parametrize("decision", ["approved", "rejected", "escalated"])
def test_a_persons_decision_is_taken_back_with_what_it_taught(decision):
    company = Company()
    company.check(invoice("A", freight="5.00"))
    api.ap.decide(company.me, ["A"], decision)
    assert api.ap.undo(company.me, "A", "Wrong row").status == "open"
    assert (company.waiting(), taught(company), company.export()) == (["A"], [], [])
    assert "undid a decision: Wrong row" in api.ap.audit_trail(company.me).csv
    with pytest.raises(api.BadInput, match="nothing to undo"):
        api.ap.undo(company.me, "A")
    api.ap.decide(company.me, ["A"], "approved")
    assert (taught(company), company.export()) == (["approved"], ["A"])


def test_a_reopened_invoice_never_clears_by_itself():
    company = Company()
    company.check(invoice("A"))
    assert [api.ap.undo(company.me, "A").status for _ in range(2)] == ["rejected", "open"]
    assert (company.waiting(), company.export()) == (["A"], [])


def test_what_was_paid_is_recovered_and_never_paid_again():
    company = Company()
    company.check(invoice("A", freight="5.00"))
    api.ap.decide(company.me, ["A"], "approved")
    company.export()
    assert (api.ap.undo(company.me, "A").recovery, taught(company)) == ("open", ["rejected"])
    api.ap.recovered(company.me, "A")
    with pytest.raises(api.BadInput, match="did reach the bank"):
        api.ap.void(company.me, 1)
    assert [api.ap.undo(company.me, "A").recovery for _ in range(2)] == ["open", None]
    assert (taught(company), company.export()) == (["approved"], [])


def test_a_duplicate_is_approved_only_alone_and_with_a_note():
    company = Company()
    company.check(invoice("7"))
    ids = [report.details["id"] for report in company.reports(invoice("7", 9), invoice("B", 2, freight="5.00"))]
    for some, note, cause in ((ids, "x", "on its own"), (ids[:1], " ", "in a note")):
        with pytest.raises(api.BadInput, match=cause):
            api.ap.decide(company.me, some, "approved", note)
    api.ap.decide(company.me, ids[:1], "approved", "They reused the number")
    assert company.export() == ["7", "7"]


def test_a_rejected_file_that_is_dropped_again_has_not_cleared():
    company = Company()
    company.check(invoice("A"))
    api.ap.undo(company.me, "A")
    [report] = company.reports(invoice("A"))
    assert report.verdict == "recommend_reject" and "rejected by Dana" in report.summary


def test_a_misread_invoice_is_paid_as_it_reads_now_but_only_after_what_was_paid_is_recovered():
    company = Company()

    def read_as(quantity):
        [bill] = company.bills(invoice("S1", quantity))
        return api.ap.check(company.me, [bill.model_copy(update={"id": "q-one-file"})])[0]

    def paid():
        return [payment.amount for payment in api.ap.batch(company.me, api.ap.export(company.me)).payments]

    read_as(100)
    assert (read_as(20).verdict, paid()) == ("auto_approve", [200])
    assert "reads otherwise than it was paid" in read_as(10).summary and company.export() == []
    api.ap.recovered(company.me, api.ap.undo(company.me, "S1").id)
    assert (read_as(10).verdict, paid()) == ("auto_approve", [100])


@pytest.mark.parametrize("decision", [None, "approved", "rejected"])
def test_a_table_that_is_mapped_anew_gives_the_queue_its_new_values(decision):
    company = Company()
    upload = table("one,two,vendor,date,first,second\nA,B,Acme,2026-06-15,900,90", "day.csv")

    def check(number, amount, *ignored):
        options = api.ReadOptions(map={"invoice": number, "amount": amount}, ignore=list(ignored))
        api.ap.check(company.me, api.ap.read(company.me, upload, options))

    check("one", "first", "two", "second")
    if decision:
        api.ap.decide(company.me, ["A"], decision)
    check("two", "second", "one", "first")
    found = [(item.invoice.number, item.payable, item.status) for item in api.ap.queue(company.me, everything=True)]
    assert (found, taught(company)) == ([("B", 90, "open")], [])


@pytest.mark.parametrize("number", ["A", "B"])
@pytest.mark.parametrize("rejected_first", [False, True])
def test_rejecting_a_correction_brings_back_an_original_that_stood(number, rejected_first):
    company = Company()
    [original], [bill] = company.bills(invoice("A")), company.bills(invoice(number, 8, freight="5.00"))
    correction = bill.model_copy(update={"invoice": bill.invoice.model_copy(update={"corrects": "A"})})
    api.ap.check(company.me, [original])
    if rejected_first:
        api.ap.undo(company.me, original.id)
    api.ap.check(company.me, [correction])

    def statuses():
        return [item.status for item in api.ap.queue(company.me, everything=True)]

    assert statuses() == ["replaced", "open"]
    api.ap.decide(company.me, [correction.id], "rejected")
    assert statuses() == ["replaced" if rejected_first else "open", "rejected"]
    if not rejected_first:
        api.ap.undo(company.me, correction.id)
        assert api.ap.queue(company.me)[0].verdict == "recommend_reject"
        api.ap.decide(company.me, [correction.id], "rejected")
        api.ap.decide(company.me, [original.id], "approved")
        assert company.export() == ["A"]


def test_what_a_policy_forbids_is_approved_only_alone_and_with_a_note():
    company = Company()
    company.load("policies", "Acme,extra_charge,forbid,,2026-01-01,Delivery is included")
    company.check(invoice("A", freight="5.00"), invoice("B", price="11.00"))
    for some, note, cause in ((["B", "A"], "x", "on its own"), (["A"], "", "in a note")):
        with pytest.raises(api.BadInput, match=cause):
            api.ap.decide(company.me, some, "approved", note)
    assert company.waiting() == ["A", "B"]
    assert api.ap.decide(company.me, ["A"], "approved", "We asked for express")[0].status == "approved"


def test_a_table_that_is_checked_again_says_so(tmp_path):
    Company("default")
    (tmp_path / "day.csv").write_text(f"{HEADERS['invoices']}\n{invoice('A')}")
    first, second = (precedent("ap", "check", tmp_path / "day.csv").err for _ in range(2))
    assert not first and "Checked before, and not entered again: A (" in second
