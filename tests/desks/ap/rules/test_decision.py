import itertools
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core import api
from core.desks.ap.records.exceptions import NEVER_AUTO, TITLES
from core.evidence import clock
from tests.support.payables import Company, invoice

workspaces = (f"w{number}" for number in itertools.count())


def freight(company, amount="40.00", **options):
    return company.check(invoice(freight=amount), **options).removesuffix(" extra_charge")


@pytest.mark.parametrize(
    ("history", "verdict"),
    [
        ([], "escalate"),
        ([{}], "auto_approve"),
        ([{"count": 2}], "recommend_approve"),
        ([{"count": 2}, {"count": 5, "size": "39.99"}], "recommend_approve"),
        ([{"size": ""}], "recommend_approve"),
        ([{"vendor": "Bolt"}], "escalate"),
        ([{"code": "price"}], "escalate"),
        ([{"day": "2024-12-14"}], "escalate"),
        ([{"day": "2024-12-15"}], "auto_approve"),
        ([{"decision": "escalated"}], "escalate"),
        ([{"decision": "rejected"}], "escalate"),
        ([{}, {"decision": "rejected", "count": 1}], "escalate"),
        ([{}, {"decision": "rejected", "count": 1, "day": "2026-04-01"}], "auto_approve"),
    ],
)
def test_freight_clears_only_on_enough_recent_approvals_of_that_size(history, verdict):
    company = Company()
    for decisions in history:
        company.approvals(**decisions)
    with clock.as_of(date(2026, 6, 15)):
        assert freight(company) == verdict


def test_three_approvals_of_one_invoice_are_one():
    company = Company()
    company.load("resolutions", *(f"77,Acme,extra_charge,40,approved,2026-05-0{day}," for day in (1, 2, 3)))
    assert freight(company) == "recommend_approve"


@pytest.mark.parametrize(
    ("policies", "approved", "verdict"),
    [
        (["Acme,extra_charge,allow,50,2026-01-01"], False, "auto_approve"),
        ([",extra_charge,allow,,2026-01-01"], False, "auto_approve"),
        (["Acme,extra_charge,allow,30,2026-01-01"], False, "recommend_approve"),
        (["Acme,extra_charge,allow,30,2026-06-01"], True, "recommend_approve"),
        (["Acme,extra_charge,allow,50,2126-01-01"], False, "escalate"),
        (["Acme,extra_charge,forbid,,2026-06-01"], True, "recommend_reject"),
        (["Acme,extra_charge,forbid,,2026-07-01"], True, "escalate"),
        (["Acme,extra_charge,forbid,,2126-07-01"], True, "auto_approve"),
        (["Acme,extra_charge,forbid,50,2026-06-01"], True, "auto_approve"),
        (["Acme,extra_charge,forbid,,2026-01-01", "Acme,extra_charge,allow,50,2026-02-01"], False, "auto_approve"),
        (["Acme,extra_charge,allow,50,2026-01-01", ",extra_charge,forbid,,2026-02-01"], False, "recommend_reject"),
        (["Acme,extra_charge,allow,50,2026-01-01", ",extra_charge,allow,10,2026-02-01"], False, "recommend_approve"),
        (["Acme,extra_charge,forbid,,2026-01-01", ",extra_charge,allow,50,2026-02-01"], False, "recommend_reject"),
    ],
)
def test_the_policy_in_force_decides(policies, approved, verdict):
    company = Company()
    company.load("policies", *(f"{policy}," for policy in policies))
    if approved:
        company.approvals()
    assert freight(company) == verdict


def test_a_newer_rejection_overrides_a_policy():
    company = Company()
    company.load("policies", "Acme,extra_charge,allow,50,2026-01-01,")
    company.approvals(decision="rejected", count=1)
    assert freight(company) == "escalate"


def test_the_caps_hold_per_invoice_and_per_vendor_and_month():
    company = Company()
    company.approvals(size="500")
    assert freight(company, "100.01") == "recommend_approve"
    assert [freight(company, "100.00") for _ in range(6)] == ["auto_approve"] * 5 + ["recommend_approve"]
    assert company.check(invoice(freight="100.00", date="2026-07-01")) == "auto_approve extra_charge"


def test_every_exception_must_clear_and_the_gravest_decides():
    company = Company(received=5)
    company.approvals()
    company.load("policies", "Acme,terms,forbid,,2026-01-01,")
    cases = [
        {"quantity": 1, "price": "11.00", "freight": "5.00"},
        {"freight": "5.00"},
        {"terms_days": 7},
        {"terms_days": 7, "iban": "X1"},
    ]
    assert [r.verdict for r in company.reports(*(invoice(**case) for case in cases))] == [
        "escalate",
        "hold",
        "recommend_reject",
        "escalate",
    ]


def test_a_wrong_reference_clears_only_against_exactly_one_open_order():
    company = Company(ordered=10, received=10)
    company.approvals("unknown_order", size="")
    company.load("orders", "PO-2,1,Acme,Anvil,10,10.00,EUR,,two_way")
    assert company.check(invoice("A", order="JOB-7")) == "escalate unknown_order"
    assert company.check(invoice("B", order="PO-2")) == "auto_approve"
    assert (company.waiting(), company.check(invoice("C"))) == ([], "escalate quantity")


def test_memory_off_sees_the_books_and_no_history_and_queues_nothing():
    company = Company()
    company.approvals()
    company.load("invoices", invoice("A"))
    assert freight(company, memory=False) == "escalate"
    assert company.check(invoice("A"), memory=False) == "recommend_reject duplicate"
    [both] = api.ap.compare(company.me, company.bills(invoice(freight="40.00")))
    assert (both.diff.verdict, len(both.on.memory.precedents)) == ({"on": "auto_approve", "off": "escalate"}, 3)
    assert api.ap.queue(company.me, everything=True) == api.reports(company.me) == []


def test_reviewers_teach_it_and_its_own_approvals_do_not():
    company = Company()
    company.check(*(invoice(number, freight="40.00") for number in "ABCDE"))
    api.ap.decide(company.me, ["A", "B", "C"], "approved")
    assert (company.waiting(), len(api.records(company.me, "resolutions"))) == ([], 3)
    api.retract(company.me, "resolutions", api.records(company.me, "resolutions")[0].key, "a slip")
    assert freight(company) == "recommend_approve"


def test_holds_shadow_mode_and_escalations_wait_for_a_person():
    company = Company()
    api.set_thresholds(company.me, "ap", {"shadow": True})
    [shadowed, _] = company.reports(invoice("A"), invoice("B"))
    assert (shadowed.verdict, shadowed.details["would_auto_approve"]) == ("recommend_approve", True)
    api.ap.decide(company.me, ["B"], "escalated")
    api.set_thresholds(company.me, "ap", {"shadow": False})
    assert company.waiting() == ["B"]
    company.load("vendors", "Acme,,30,yes")
    assert (company.check(invoice()), company.export()) == ("hold", [])


FAULTS = {
    "duplicate": {"number": "3411"}, "suspected_duplicate": {"number": "A3411"}, "bank_changed": {"iban": "LT6010"},
    "unknown_vendor": {"vendor": "Nobody"}, "quantity": {"quantity": 21}, "not_received": {"quantity": 11},
    "currency": {"currency": "USD"},
}  # fmt: skip
history = st.tuples(
    st.sampled_from(list(TITLES)), st.sampled_from(["", "1", "99999"]), st.sampled_from(["Acme", "Nobody"])
)


@settings(max_examples=25)
@given(st.lists(history, max_size=4), st.lists(history, max_size=4), st.permutations(sorted(NEVER_AUTO)))
def test_no_history_makes_a_never_auto_exception_auto_approve(approvals, policies, codes):
    company = Company(next(workspaces), ordered=20, received=10)
    api.set_thresholds(company.me, "ap", {"cap_per_invoice": 10**6, "cap_per_vendor_month": 10**6})
    company.load("invoices", invoice("3411", quantity=1))
    for code, size, vendor in [*approvals, (codes[0], "99999", "Acme")]:
        company.approvals(code, size, vendor=vendor)
    allowed = {(vendor, code): size for code, size, vendor in [*policies, *((code, "", "") for code in TITLES)]}
    company.load("policies", *(f"{vendor},{code},allow,{size},2026-01-01," for (vendor, code), size in allowed.items()))
    for code in codes:
        verdict, *exceptions = company.check(invoice(**{"quantity": 1} | FAULTS[code]), save=False).split()
        assert code in exceptions and verdict != "auto_approve"


def test_a_belief_about_invoices_with_no_order_has_the_size_that_really_clears():
    company = Company()
    company.approvals("no_order", size="")
    assert [belief.status for belief in api.beliefs(company.me)] == ["emerging"]
    company.approvals("no_order", size="60")
    [belief] = api.beliefs(company.me)
    assert (belief.status, "up to 60" in belief.text) == ("established", True)
    assert company.check(invoice(order="", quantity=6), invoice(order="", quantity=7)) == [
        "auto_approve no_order",
        "recommend_approve no_order",
    ]
