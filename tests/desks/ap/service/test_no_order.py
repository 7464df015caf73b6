from datetime import date, timedelta
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core import api
from core.desks.ap.case import Invoice
from core.desks.ap.records.books import PERIOD_DAYS
from core.desks.ap.rules.patterns import pattern_of
from tests.support.payables import Company, invoice


def bill(number, day, price="50.00", **fields):
    return invoice(number, order="", line="", date=day, price=price, **fields)


@pytest.mark.parametrize(
    ("day", "price", "verdict", "words"),
    [
        ("2026-06-14", "52.00", "recommend_approve", "and this one fits it"),
        ("2026-06-14", "500.00", "escalate", "outside that range"),
        ("2026-05-20", "50.00", "escalate", "another bill covers that period"),
        ("2026-11-14", "50.00", "escalate", "a long gap"),
    ],
)
def test_a_bill_is_recommended_only_where_it_fits_its_vendors_pattern(day, price, verdict, words):
    company = Company()
    company.load("invoices", *(bill(f"70{month}", f"2026-0{month}-14") for month in range(1, 6)))
    [report] = company.reports(bill("990", day, price))
    assert report.verdict == verdict and any(words in claim.text for claim in report.claims)
    assert str(api.ap.past_bills(company.me, "Acme").pattern) == "5 bills of €500, one each month"


@given(st.sampled_from(list(PERIOD_DAYS)), st.integers(4, 20), st.integers(0, 19))
def test_a_pattern_has_its_period_and_one_odd_amount_does_not_widen_it(period, count, odd):
    def nth(n):
        day, amount = date(2020, 1, 1) + timedelta(n * PERIOD_DAYS[period]), Decimal(1000 if n == odd else 100)
        return Invoice(number=str(n), date=day, vendor="Acme", net=amount, payable=amount)

    pattern = pattern_of([nth(n) for n in range(count)], None)
    assert (pattern.period, pattern.least, pattern.most) == (period, 100, 100)
    assert pattern.offer == (90, 110)


def test_a_weekly_standing_approval_has_a_range_and_its_bills_make_no_pattern():
    company = Company()
    api.ap.approve_recurring(company.me, "Acme", "550", least="450", period="week")
    days = {"11": "06-01", "22": "06-08", "33": "06-15"}
    assert set(company.check(*(bill(number, f"2026-{day}") for number, day in days.items()))) == {"auto_approve"}
    assert (
        company.check(bill("44", "2026-06-21", "51.00"), bill("55", "2026-06-29", "44.00")) == ["escalate no_order"] * 2
    )
    assert api.ap.past_bills(company.me, "Acme").pattern is None


def test_a_like_line_suggests_the_account_and_only_the_same_line_is_exported_unasked(memory):
    company = Company()
    company.check(
        bill("11", "2026-05-01", description="Office cleaning"),
        bill("22", "2026-05-02", "9.00", description="Legal advice"),
    )
    api.ap.decide(company.me, ["11"], "approved", expense_account="6330", approver="Kim")
    api.ap.decide(company.me, ["22"], "approved", expense_account="6825", approver="Lee")
    api.index(company.me)
    items = {"33": "Office cleaning", "44": "Cleaning of the offices in June", "55": "Diesel"}
    company.check(*(bill(number, "2026-06-01", f"{number}.00", description=item) for number, item in items.items()))
    suggested = [api.ap.suggested_coding(company.me, number) for number in items]
    assert [like and (like.expense_account, like.approver) for like in suggested] == [("6330", "Kim")] * 2 + [None]
    api.ap.decide(company.me, ["33", "44"], "approved")
    rows = api.ap.batch_file(company.me, api.ap.export(company.me)).rows
    assert [row["expense_account"] for row in rows] == ["6330", "6825", "6330", None]
