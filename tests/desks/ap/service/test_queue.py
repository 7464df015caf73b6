import csv
import io
import zipfile
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest

from core import api
from core.desks.ap.rules.batches import totals
from core.desks.ap.service import overview
from core.desks.ap.service.run import Run
from core.engine.demo import SEEDS
from core.errors import MemoryUnavailable
from core.memory.banks import Bank
from tests.support.commands import precedent
from tests.support.files import pdf
from tests.support.invoices import text_pdf, ubl
from tests.support.payables import HEADERS, IBAN, Company, invoice
from tests.support.pitches import claim
from tests.support.servers import completion


def test_the_listing_after_a_decision_judges_again_only_if_something_else_has_changed(monkeypatch):
    company = Company(received=0)
    company.check(invoice("A"), invoice("B", vendor="Bolt", order=""), invoice("C", 7, vendor="Bolt", order=""))
    assert company.waiting() == ["A", "B", "C"]
    api.ap.decide(company.me, ["B"], "approved")
    with monkeypatch.context() as patch:
        patch.delattr(Run, "judge")
        assert company.waiting() == ["A", "C"]
    company.load("receipts", "PO-1,1,2026-06-01,10,0")
    api.ap.decide(company.me, ["C"], "approved")
    assert company.waiting() == []


def test_two_reviewers_cannot_both_decide():
    company = Company()
    company.check(invoice("A", freight="5.00"))

    def decide(name):
        try:
            return api.ap.decide(api.connect("books", name), ["A"], "approved")[0].decided_by
        except api.BadInput as error:
            assert "already approved" in str(error)

    with ThreadPoolExecutor(4) as pool:
        [winner] = filter(None, pool.map(decide, "WXYZ"))
    assert [record.body.reviewer for record in api.records(company.me, "resolutions")] == [winner]


def test_a_decision_on_a_report_that_has_changed_is_refused():
    company = Company()
    [report] = company.reports(invoice("A", freight="5.00"))
    company.load("policies", "Acme,extra_charge,forbid,,2026-01-01,")
    with pytest.raises(api.BadInput, match="judged afresh"):
        api.ap.decide(company.me, ["A"], "approved", seen={report.details["id"]: report.id})


def test_a_bank_change_is_decided_alone_and_never_learned_or_paid_to():
    company = Company()
    company.check(invoice("A", iban="LT6010"), invoice("B", freight="5.00"))
    for ids, cause in ((["B", "A"], "on its own"), (["A"], "in a note")):
        with pytest.raises(api.BadInput, match=cause):
            api.ap.decide(company.me, ids, "approved")
    assert company.waiting() == ["A", "B"]
    api.ap.decide(company.me, ["A"], "approved", "Phoned them")
    assert api.ap.batch_file(company.me, api.ap.export(company.me)).rows[0]["iban"] == IBAN
    assert company.check(invoice(iban="LT6010")) == "escalate bank_changed"


def test_an_imported_change_of_account_waits_for_confirmation():
    company = Company()
    company.check(invoice("A"))
    for _ in range(2):
        company.load("vendors", "Acme,LT6010,30,no")
    assert (company.check(invoice("B", iban="LT6010")), company.export()) == ("escalate bank_changed", [])
    with pytest.raises(api.BadInput, match="no change to LT6011"):
        api.ap.confirm_bank(company.me, "Acme", "LT6011")
    api.ap.confirm_bank(company.me, "Acme", "lt 6010")
    assert company.export() == ["A", "B"]


def test_a_batch_goes_out_once_and_merges_with_itself_as_posted():
    company = Company(ordered=20, received=20)
    company.check(invoice("=1+1"))
    assert (company.export(), company.export()) == (["=1+1"], [])
    text = api.ap.batch_file(company.me, 1).csv
    api.ap.handed_over(company.me, 1)
    assert "\n1,'=1+1,Acme,2026-06-15,PO-1,100.00," in text
    api.import_file(company.me, "invoices", api.Upload("back.csv", text.encode()))
    assert company.check(invoice("B"), invoice("C")) == ["auto_approve", "escalate quantity"]
    company.load("invoices", invoice("B"))
    assert (company.export(), [one.text for one in overview.waiting(company.me)]) == ([], ["Invoices to decide: 1"])


def test_a_comparison_counts_the_records_behind_each_invoice():
    company = Company()
    company.approvals()
    both = api.ap.compare(company.me, company.bills(invoice(freight="40.00"), invoice()))
    assert [(each.on.work.records_read, each.off.work.records_read) for each in both] == [(3, 0), (0, 0)]


def test_totals_are_kept_apart_by_currency():
    company = Company()
    company.check(invoice(), invoice(quantity=-2), invoice(currency="USD"))
    assert totals(api.ap.queue(company.me, everything=True)) == "€80 + $100"


def test_asking_for_a_batch_that_does_not_exist_closes_none():
    company = Company("default")
    company.check(invoice("A"))
    assert (precedent("ap", "export", "--batch", 0).status, api.ap.batches(company.me)) == (2, {})


def test_an_invoice_is_found_by_a_number_that_looks_like_a_reports_id():
    company = Company()
    company.check(invoice("r-100", freight="5.00"))
    assert api.ap.decide(company.me, ["r-100"], "approved")[0].status == "approved"


def test_a_keyed_invoice_is_read_as_it_is_typed():
    company = Company()
    [scan] = api.ap.read(company.me, pdf([]))
    typed = {"vendor": "Acme", "number": "S1", "date": "15.06.2026", "order": "PO-1", "currency": "eur"}
    typed |= {"net": "100,00", "tax": "19", "prepaid": "50", "payable": "69"}
    [report] = api.ap.check(company.me, [api.ap.confirm(company.me, scan, typed)])
    assert (report.verdict, report.details["date"], report.details["payable"]) == ("auto_approve", "2026-06-15", "69")
    for wrong in ({"date": "03/04/2026"}, {"date": "9999-01-01"}, {"date": "June 2026"}, {"currency": "shells"}):
        with pytest.raises(api.BadInput, match=r"The (date|currency) .* is not (clear|known)"):
            api.ap.confirm(company.me, scan, typed | wrong)


def test_the_good_invoices_of_a_table_go_on_when_asked(tmp_path):
    Company("default")
    day = tmp_path / "day.csv"
    day.write_text("\n".join([HEADERS["invoices"], invoice("A"), invoice("B", quantity="ten")]))
    ran = precedent("ap", "check", day, "--skip-bad-rows", "--json")
    assert (ran.status, ran.json[0]["verdict"]) == (2, "auto_approve") and "row 3" in ran.json[1]["error"]


def test_an_undo_is_a_rejection_and_after_export_a_recovery_task():
    company = Company()
    company.approvals()
    [report] = company.reports(invoice("A", freight="40.00"))
    batch = api.ap.batch_file(company.me, api.ap.export(company.me))
    assert api.ap.undo(company.me, report.id, "Not agreed").recovery == "open"
    assert api.ap.batch_file(company.me, 1) == batch
    assert company.check(invoice(freight="40.00")) == "escalate extra_charge"
    assert api.ap.recovered(company.me, "A").recovery == "done"
    trail = [row for row in api.ap.audit_trail(company.me).rows if row["invoice"] == "A"]
    assert [(row["who"], row["what"][:13], row["report"]) for row in trail] == [
        (who, what, report.id)
        for who, what in [
            ("Precedent", "auto-approved"),
            ("Dana", "exported in b"),
            ("Dana", "undid an auto"),
            ("Dana", "recovered"),
        ]
    ]
    with pytest.raises(api.BadInput, match="audit trail"):
        api.retract(company.me, "queue", report.details["id"], "to pay it again")


def test_a_text_pdf_is_a_draft_until_its_layout_is_known():
    me = api.connect()
    [waiting] = api.ap.read(me, text_pdf(number="A-100"))
    assert isinstance(waiting, api.ap.Unconfirmed) and waiting.draft.reconciles
    api.ap.confirm(me, waiting, {"number": "A-101"})
    assert isinstance(api.ap.read(me, text_pdf(number="A-102"))[0], api.ap.Unconfirmed)
    api.ap.confirm(me, waiting, {"vendor": "Acme"})
    [known], [wrong_sum] = api.ap.read(me, text_pdf(number="A-102")), api.ap.read(me, text_pdf(payable=Decimal("7.77")))
    assert (known.invoice.number, known.invoice.vendor, type(wrong_sum)) == ("A-102", "Acme", api.ap.Unconfirmed)


def test_a_bad_file_takes_its_place_and_a_scan_can_be_keyed_in(tmp_path):
    Company("default")
    with zipfile.ZipFile(tmp_path / "day.zip", "w") as archive:
        archive.writestr("a.xml", ubl().data)
        archive.writestr("b.xml", "<Invoice>")
        archive.writestr("c.csv", f"{HEADERS['invoices']}\n{invoice('C')}")
    (tmp_path / "scan.pdf").write_bytes(pdf([]).data)
    ran = precedent("ap", "check", tmp_path / "day.zip", tmp_path / "scan.pdf", "--json")
    assert (ran.status, [result.get("verdict") for result in ran.json]) == (2, ["escalate", None, "auto_approve", None])
    assert ran.json[1]["file"] == f"{tmp_path}/day.zip/b.xml" and "is a scan" in ran.json[3]["error"]
    keyed = ["vendor=Acme", "number=S1", "date=2026-06-15", "order=PO-1", "net=50", "payable=50"]
    assert (
        precedent("ap", "confirm", tmp_path / "scan.pdf", *(f"--set={v}" for v in keyed), "--json").json["verdict"]
        == "auto_approve"
    )


def test_the_demo_month_on_the_command_line(tmp_path):
    demo = ("--workspace", "demo", "--json")
    me = api.connect("demo")
    for kind in ("vendors", "tolerances", "orders", "receipts", "invoices", "resolutions", "policies"):
        api.import_file(me, kind, api.Upload.of(SEEDS / "ap" / f"{kind}.csv"))
    reports = precedent("ap", "check", *api.examples("ap"), *demo).json
    assert [(report["verdict"], *report["details"]["exceptions"]) for report in reports] == [
        ("auto_approve",), ("auto_approve", "tax"), ("auto_approve", "unknown_order"), ("auto_approve", "terms"),
        ("recommend_reject", "duplicate"), ("recommend_reject", "extra_charge"), ("hold", "not_received"),
        ("escalate", "bank_changed"), ("escalate", "unknown_vendor", "no_order"),
    ]  # fmt: skip
    approval = ("--decision", "approved", "--note", "We asked for express")
    assert precedent("record", reports[5]["id"], *approval, *demo).json["status"] == "approved"
    assert "already approved" in precedent("ap", "decide", "F2685", "--decision", "rejected", *demo).err
    assert precedent("ap", "undo", "C2686", *demo).json[0]["status"] == "rejected"
    assert len(precedent("ap", "queue", *demo).json) == 4
    assert precedent("ap", "export", "--out", tmp_path / "no" / "b.csv", *demo).status == 2
    batch = precedent("ap", "export", "--out", tmp_path / "b.csv", *demo).json
    assert (batch["batch"], len(batch["invoices"]), precedent("ap", "export", *demo).json["batch"]) == (1, 4, None)
    assert precedent("ap", "export", "--batch", 1, *demo).json == batch
    assert "Memory is unavailable" in precedent("ap", "show", "T2689", *demo).json["memory"]["note"]
    assert len(list(csv.DictReader(io.StringIO(precedent("ap", "trail", "--workspace", "demo").out)))) == 15


def test_hindsight_adds_context_and_a_model_words_it_and_neither_decides(memory, model, monkeypatch):
    company = Company()
    company.load(
        "resolutions",
        "9,Bolt,extra_charge,30,rejected,2026-05-01,Freight was included in the quote",
        "9,Bolt,tax,1,approved,2026-05-01,Freight tax",
    )
    [saved] = company.reports(invoice("A", freight="40.00"))
    reflect = Bank.reflect

    def with_a_model(bank, question, tags):
        """This server has none, so its real refusal is checked and its real documents are used."""
        with pytest.raises(MemoryUnavailable, match="400"):
            reflect(bank, question, tags)
        return "Freight was rejected. It happened 12 times.", list(bank.recall([question], tags[1:])[0])

    monkeypatch.setattr(Bank, "reflect", with_a_model)
    bill, report = api.ap.opened(company.me, "A")
    assert [c.text[:46] for c in report.claims if c.code == "context"] == [
        "Another vendor: A reviewer rejected extra char"
    ]
    assert (claim(report, "reflection").text, report.withheld) == ("Freight was rejected.", 1)
    assert (report.verdict, report.memory.precedents) == (saved.verdict, [])

    notes = ["Please explain the freight of €40 on invoice A.", "We will pay €55."]
    model.script = [completion({"sentences": [], "note_to_vendor": note}) for note in notes]
    assert [api.widen(company.me, bill, report).details.get("drafted_note") for _ in notes] == [notes[0], None]
    assert api.report(company.me, saved.id).report == saved


def test_ap_read_gives_every_public_invoice_as_expected(public_data, home):
    folder = public_data / "invoices"
    with (folder / "expected.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    read = precedent("ap", "read", *(folder / row["file"] for row in rows), "--json").json
    assert [(r["number"], r["date"], Decimal(r["payable"]), len(r["lines"])) for r in read] == [
        (row["invoice_number"], row["issue_date"], Decimal(row["payable"]), int(row["line_count"])) for row in rows
    ]
    assert not home.exists()
    assert len(precedent("ap", "check", *(folder / row["file"] for row in rows), "--json").json) == len(rows)


def test_an_undecided_invoice_read_again_is_judged_as_it_reads_now():
    company = Company()
    upload = api.Upload("day.csv", f"{HEADERS['invoices']}\n{invoice(date='03/04/2026', freight='5.00')}".encode())
    for order in ("dmy", "mdy"):
        api.ap.check(company.me, api.ap.read(company.me, upload, api.ReadOptions(date_order=order)))
    assert [str(item.invoice.date) for item in api.ap.queue(company.me)] == ["2026-03-04"]


def test_a_resend_of_a_paid_and_undone_invoice_waits_for_the_recovery():
    company = Company()
    company.check(invoice("7"))
    company.export()
    api.ap.undo(company.me, "7")
    assert company.check(invoice("7", terms_days=30)) == "recommend_reject duplicate"
    assert company.check(invoice("7", quantity=9)) == "escalate suspected_duplicate"


@pytest.mark.parametrize(
    ("posted", "why"),
    [
        ({"number": "0007"}, "posted in the accounting system"),
        ({"date": "2026-07-02"}, "posted in the accounting system"),
        ({"date": "2026-01-05", "quantity": 3}, "number came before"),
    ],
)
def test_only_the_same_invoice_merges_with_a_posted_one(posted, why):
    company = Company()
    company.check(invoice("7"))
    company.load("invoices", invoice(**{"number": "7"} | posted))
    assert company.export() == [] and why in api.ap.next_batch(company.me).kept_back[0].why
