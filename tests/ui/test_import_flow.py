"""The import flow, drawn without a browser."""

from core import api
from core.engine import imports
from core.engine.kinds import importer
from core.engine.records import create_workspace
from core.ui.imports.guesses import guessed_columns
from tests.support.files import workbook
from tests.support.servers import completion
from tests.ui.test_pages import alone, opened, text_of

__all__ = ["alone"]


def drop(app, **files):
    app.file_uploader[0].set_value([(f"{name}.csv", data, "text/csv") for name, data in files.items()])
    return app.run()


def named(widgets, label):
    [widget] = [one for one in widgets if one.label.startswith(label)]
    return widget


def stored(field):
    return {r.body.company: str(getattr(r.body, field)) for r in api.records(api.connect(), "investments")}


def test_files_with_the_same_headings_are_asked_about_once_and_one_that_is_not_ready_is_named():
    head = b"Who,description,invested_on\n"
    files = {"a": b"Acme,Anvils,03/04/2021", "b": b"Bolt,Bolts,05/06/2021", "c": b"Cog,Cogs,13/04/2021"}
    app = drop(opened("import"), **{name: head + row for name, row in files.items()}, d=b" ")
    named(app.selectbox, "Company").select("Who").run()
    named(app.button, "Month first").click().run()
    named(app.button, "Import 3 files").click().run()
    assert "Not imported: d.csv cannot be read." in text_of(app)
    assert stored("invested_on") == {"Acme": "2021-03-04", "Bolt": "2021-05-06", "Cog": "2021-04-13"}


def test_a_rerun_reads_no_file_again_until_a_record_changes(monkeypatch):
    read, real = [], imports.preview_import
    monkeypatch.setattr(imports, "preview_import", lambda *given: read.append(given) or real(*given))
    data = b"company,description\nAcme,Anvils"
    app = drop(opened("import"), a=data).run().run()
    assert (len(read), "1 added" in text_of(app)) == (1, True)
    api.import_file(api.connect(), "investments", api.Upload("other.csv", data))
    assert "1 unchanged" in text_of(app.run())


def test_another_encoding_is_on_offer_and_a_wrong_one_can_be_changed():
    app = drop(opened("import"), a="company,description\nŁódka,Boats".encode("cp1250"))
    assert named(app.selectbox, "Encoding").value == "cp1252"
    named(app.selectbox, "Encoding").select("utf-8").run()
    assert "Cannot be read" in text_of(app)
    named(app.selectbox, "Encoding").select("cp1250").run()
    named(app.button, "Import").click().run()
    assert stored("description") == {"Łódka": "Boats"}


def test_a_models_proposal_is_badged_and_holds_only_once_it_is_confirmed(model):
    model.script = [completion({"columns": [{"ours": "company", "theirs": "Wer"}], "values": [], "ignore": []})]
    app = drop(opened("import"), a=b"Wer,description\nAcme,Anvils")
    company = named(app.selectbox, "Company")
    assert (company.value, "model's proposal" in company.label) == ("Wer", True)
    assert named(app.button, "Import").disabled
    named(app.button, "Confirm these columns").click().run()
    named(app.button, "Import").click().run()
    assert stored("description") == {"Acme": "Anvils"}


def test_several_unread_columns_are_waived_with_one_press():
    create_workspace(api.connect())
    table = b"invoice,vendor,date,amount,currency,Rebate,Zustand\nA-1,Acme,2026-03-18,100,EUR,5,geprueft"
    app = drop(opened("ap"), day=table)
    named(app.button, "None of these 2 columns matters").click().run()
    named(app.button, "Check").click().run()
    assert [item.invoice.number for item in api.ap.queue(api.connect())] == ["A-1"]


def test_the_days_invoices_wait_for_an_answer_that_is_then_remembered():
    create_workspace(api.connect())
    table = b"invoice,vendor,date,amount,currency,Rebate\n%s,Acme,2026-03-18,100,EUR,5"
    app = drop(opened("ap"), day=table % b"A-1")
    named(app.button, "Check").click().run()
    assert "day.csv needs an answer, so it was not checked." in text_of(app)
    assert "--" not in text_of(app)
    named(app.button, "It does not matter").click().run()
    named(app.button, "Check").click().run()
    app = drop(opened("ap"), later=table % b"B-2")
    assert "Your earlier answers were used" in text_of(app)
    named(app.button, "Check").click().run()
    assert [item.invoice.number for item in api.ap.queue(api.connect())] == ["A-1", "B-2"]


def test_the_page_asks_once_which_of_two_dates_counts():
    table = b"published,month,tickets\n2026-05-01,2026-01-01,5\n2026-05-01,2026-02-01,9"
    app = opened("metric")
    app.file_uploader[0].set_value(("t.csv", table, "text/csv")).run()
    named(app.selectbox, "Rows count by").select("month").run()
    named(app.button, "Remember the date column").click().run()
    app = opened("metric")
    app.file_uploader[0].set_value(("later.csv", table, "text/csv")).run()
    assert named(app.selectbox, "Date column").value == "month"


def test_a_metrics_table_is_read_from_the_chosen_sheet_and_in_the_chosen_encoding():
    app, days = opened("metric"), [f"2026-03-0{day}" for day in range(1, 5)]
    book = workbook(**{name: [["date", name], *([day, 5] for day in days)] for name in ("sales", "refunds")})
    app.file_uploader[0].set_value((book.name, book.data, "text/plain")).run()
    named(app.selectbox, "Sheet").select("refunds").run()
    assert "which has: date, refunds." in text_of(app)
    text = "\n".join(["date,sprzedaż", *(f"{day},5" for day in days)])
    app.file_uploader[0].set_value(("sales.csv", text.encode("cp1250"), "text/csv")).run()
    named(app.selectbox, "Encoding").select("cp1250").run()
    assert "which has: date, sprzedaż." in text_of(app)


def test_a_guess_needs_cells_that_fit_as_well_as_words():
    columns = importer("investments").columns
    assert guessed_columns(columns, {"Our Cheque": ["1,500.00"]}) == {"amount": "Our Cheque"}
    assert guessed_columns(columns, {"Our Cheque": ["posted"], "Deal Reference": ["a-1"]}) == {}
