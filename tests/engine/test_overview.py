import subprocess
import sys
from datetime import timedelta
from decimal import Decimal

from core import api
from core.engine.overview import waiting
from core.engine.trends import cleared_by, reliance, trends
from core.evidence import clock
from tests.support.commands import precedent
from tests.support.files import table
from tests.support.payables import Company, invoice

UNSURE = "# Kiln\nWe sell kilns to potters.\n## The ask\n$2M\n## Market\n$4B\n$300M\n"


def believing():
    company = Company()
    company.approvals(day=clock.today())
    company.load("orders", "PO-2,1,Acme,Vice,1000,10.00,USD,,two_way")
    api.set_thresholds(company.me, "ap", {"currency": "EUR", "rates": "USD=0.9"})
    return company


def test_each_invoice_counts_once_and_only_what_a_belief_cleared_is_its_money():
    company, today = believing(), clock.today()
    dated = {"date": today - timedelta(3)}
    with clock.as_of(today - timedelta(1)):
        company.check(invoice("A", **dated), invoice("B", 11, freight="90", **dated))
    dollars = invoice("D", 13, freight="30", order="PO-2", currency="USD", **dated)
    company.check(invoice("C", 12, freight="40", **dated), dollars, invoice("E", 14, freight="20", **dated))
    company.approvals(size="90", count=1, day=today)
    assert company.waiting() == ["B"]  # which was judged again, in a second report
    api.ap.undo(company.me, "E", "Not ours")

    found = trends(company.me)
    before, now = found.periods[-2:]
    assert (found.by, before.cases, before.touchless_share, before.cleared) == ("day", {"ap": 2}, 0.5, {})
    assert (now.cases, now.touchless, now.cleared) == ({"ap": 3}, 2, {"EUR": Decimal(160), "USD": Decimal(160)})
    [held] = api.beliefs(company.me)
    assert (
        reliance(company.me, [held])[held.id].sentence() == "It cleared 2 invoices with no person, for €160 and $160."
    )

    shown = precedent("overview", "--by", "month", "--workspace", "books", "--json").json
    assert sum(one["invoices"] for one in shown["periods"]) == 5 and len(shown["periods"]) == 12
    assert shown["waiting"]["ap"][0] == {"text": "Invoices to decide: 1", "count": 1, "tab": "Queue", "report": ""}
    assert "€160 and $160" in precedent("overview", "--workspace", "books").out
    [listed] = precedent("beliefs", "--status", "contested", "--workspace", "books", "--json").json
    assert listed["rests_on_it"]["money"] == {"EUR": "160", "USD": "160"}
    assert precedent("beliefs", "--acts-alone", "--workspace", "books", "--json").json == []


def test_what_a_pinned_belief_clears_rests_on_it():
    company = Company()
    company.approvals(count=1, day=clock.today())
    [held] = api.beliefs(company.me)
    api.review(company.me, held.id, api.Ruling("pinned", limit="25", until=clock.today()))
    company.check(invoice(freight="25", date=clock.today()))
    assert [one.amount for one in cleared_by(company.me, [held])] == [125]


def test_a_question_counts_once_whether_it_waits_is_confirmed_or_is_dropped():
    me = api.connect("fund")
    report = api.answer(me, api.pitch.read(table(UNSURE, "kiln.md")))
    asked = [one.id for one in api.readings(me)]
    [link] = waiting(me)["pitch"]
    assert len(asked) > 1 and (link.report, link.count) == (report.id, len(asked))
    assert trends(me).periods[-1].questions_per_case == len(asked)
    api.confirm(me, asked[:1], drop=True)
    api.confirm(me, asked[1:])
    api.answer(me, api.pitch.read(table(UNSURE, "kiln.md")))
    assert (trends(me).periods[-1].questions_per_case, waiting(me)["pitch"]) == (len(asked) / 2, [])

    api.grant(me, "clerk@example.com", "viewer", ["ap"])
    theirs = trends(api.connect_as("clerk@example.com", "fund")).periods[-1]
    assert (theirs.cases, theirs.questions) == ({}, 0)


def test_the_overview_imports_no_desk_at_which_nothing_can_wait():
    api.answer(api.connect(), api.pitch.read(table(UNSURE, "kiln.md")))
    script = (
        "import sys; from core.engine import callers, overview, trends; me = callers.connect();"
        "print(len(overview.waiting(me)['pitch']), trends.trends(me).periods[-1].cases,"
        "[name for name in sys.modules if name.endswith('.desk')])"
    )
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert ran.stdout.strip() == "1 {'pitch': 1} []"
