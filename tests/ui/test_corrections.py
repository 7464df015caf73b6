"""The correction form, drawn without a browser."""

import sys
from decimal import Decimal

import pytest
from streamlit.testing.v1 import AppTest

from core import api
from core.engine.corrections import apply_correction
from core.engine.kinds import body_of
from tests.support import posts
from tests.support.commands import precedent
from tests.support.payables import Company, invoice
from tests.support.pitches import BROKEN
from tests.ui.test_pages import opened, text_of

FORM = """
import streamlit as st
from core import api
from core.ui import shell
from core.ui.memory.correct import correction_form
me = api.connect({workspace!r})
record = api.get_record(me, {kind!r}, {key!r})
st.session_state["workspace"] = me.workspace
revision = st.session_state.setdefault("opened at", record.revision)
st.session_state[f"correct:{{record.body.kind}}:{{record.key}}:{{revision}}:open"] = True
shell.show_told()
correction_form(me, record)
"""
EVERY_KIND = """
import streamlit as st
from core import api
from core.ui.memory.fields import model_fields
fullest = {r.body.kind: r.body for r in sorted(api.records(api.connect("demo")), key=lambda r: len(str(r.body)))}
stored = {kind: body.model_dump(mode="json") for kind, body in fullest.items() if body.retractable}
st.session_state["found"] = stored, {kind: model_fields(type(fullest[kind]), one, kind) for kind, one in stored.items()}
"""


@pytest.fixture(autouse=True)
def alone(monkeypatch):
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])


def form(me, kind, key):
    return AppTest.from_string(FORM.format(workspace=me.workspace, kind=kind, key=key), default_timeout=60).run()


def saved(app, **typed):
    for label, text in (typed | {"Why is it corrected?": "Misread"}).items():
        next(field for field in app.text_input if field.label == label).set_value(text)
    app.button[0].click().run()
    assert not app.exception
    return " ".join(element.proto.body for element in app.get("html"))


def test_every_kind_has_plain_fields_that_give_back_what_is_stored():
    api.load_demo(api.connect("demo"))
    app = AppTest.from_string(EVERY_KIND, default_timeout=120).run()
    assert not app.exception
    stored, untouched = app.session_state["found"]
    for kind, fields in stored.items():
        assert untouched[kind] == {name: one for name, one in fields.items() if name not in body_of(kind).worked_out}
    assert len(stored) > 12 and "Signature version" not in [box.label for box in app.text_input]
    assert [box.label for box in (*app.text_input, *app.text_area) if box.value.startswith(('["', '{"', "[{"))] == []


def test_a_nested_field_is_corrected_and_a_refusal_keeps_what_was_typed():
    company = Company()
    company.load("invoices", invoice("A", freight="40"))
    [before] = api.records(company.me, "invoices")
    app = form(company.me, "invoices", before.key)
    assert "Nothing was changed" in saved(app)
    assert "The field “invoice, terms days” must be a whole number." in saved(app, **{"Terms days": "soon"})
    assert "soon" in [field.value for field in app.text_input]
    assert "Corrected: invoice." in saved(app, **{"Terms days": "14"})
    [after] = api.records(company.me, "invoices")
    assert (after.revision, after.body.invoice) == (2, before.body.invoice.model_copy(update={"terms_days": 14}))


def test_a_correction_that_changes_nothing_says_so_and_leaves_no_revision():
    me = Company().me
    assert "Nothing was changed" in saved(form(me, "vendors", "acme"), **{"Terms days": "030"})
    command = ["correct", "vendors", "acme", "--why", "Asked", "--workspace", "books", "--set"]
    assert precedent(*command, "terms_days=30").out.startswith("Nothing was changed")
    same = precedent(*command, "terms_days=30", "--json").json
    assert (same["revision"], same["changed"]) == (1, [])
    assert precedent(*command, "terms_days=14", "--json").json["changed"] == ["terms_days"]
    cleared = apply_correction(me, "vendors", "acme", {"iban": ""}, "Closed")
    assert (cleared.changed, cleared.kept, cleared.record.revision) == ([], ["iban"], 2)


def test_a_figure_is_read_as_a_person_writes_it_or_refused():
    company = Company()
    app = form(company.me, "orders", "PO-1/1")
    assert "Write 12500 or 12.5." in saved(app, **{"Unit price": "12.500"})
    assert "this figure is in EUR" in saved(app, **{"Unit price": "$12"})
    assert "Corrected" in saved(app, **{"Unit price": "€12,50", "Quantity": "2,000"})
    order = api.get_record(company.me, "orders", "PO-1/1").body
    assert (order.unit_price, order.quantity) == (Decimal("12.5"), 2000)


def test_a_corrected_currency_or_desk_is_one_that_exists():
    company = Company()
    company.load("invoices", invoice("A"))
    api.import_file(company.me, "rules", api.Upload("rules.txt", b"No freight."), api.ReadOptions(desk="ap"))
    [bill], [rule] = api.records(company.me, "invoices"), api.records(company.me, "rules")
    in_beads = {"invoice": bill.body.invoice.model_dump(mode="json") | {"currency": "beads"}}
    for record, changes, cause in ((bill, in_beads, "not a currency"), (rule, {"desk": "accounts"}, "no desk")):
        with pytest.raises(api.BadInput, match=cause):
            api.correct(company.me, record.body.kind, record.key, changes, "Misread")
    assert api.correct(company.me, "orders", "PO-1/1", {"currency": "usd"}, "Misread").body.currency == "USD"
    assert api.correct(company.me, "rules", rule.key, {"desk": "Pitch audit"}, "Misfiled").body.desk == "pitch"


def test_two_people_who_correct_one_record_lose_neither_change():
    me = Company().me
    app = form(me, "orders", "PO-1/1")
    api.correct(me, "orders", "PO-1/1", {"quantity": "900"}, "Cut")
    assert "Dana changed quantity while this form was open" in saved(app, Quantity="800")
    assert "Corrected: item." in saved(app, Quantity="1000", Item="Hammer")
    order = api.get_record(me, "orders", "PO-1/1").body
    assert (order.quantity, order.item) == (900, "Hammer")


def test_the_products_own_assessment_can_be_retracted_and_not_reworded():
    me = api.connect()
    api.answer(me, api.pitch.read(BROKEN))
    [evaluation] = api.records(me, "evaluations")
    folds = [fold.label for fold in opened("memory", kind="evaluations", key=evaluation.key).expander]
    assert "Retract" in folds and "Correct" not in folds
    assert "metric_scans" not in text_of(opened("memory", kind="deals", key="a"))


def test_a_correction_clears_a_figure_that_a_later_export_would_leave():
    me = posts.brand(posts.history(count=3))
    post = api.records(me, "posts")[0]
    assert post.body.reach and api.correct(me, "posts", post.key, {"reach": ""}, "Not ours").body.reach is None


def test_an_invoices_page_offers_to_erase_its_notes():
    company = Company()
    [report] = company.reports(invoice("A", freight="40"))
    [item] = api.ap.decide(company.me, [report.id], "approved", "Noor agreed", amount="10")
    script = f"""
from unittest.mock import patch
import streamlit as st
from core import api
from core.ui.memory.one import one_record
st.session_state["workspace"] = "books"
with patch("core.ui.shell.caller", lambda: api.connect("books")):
    one_record("queue", {item.id!r})
"""
    app = AppTest.from_string(script, default_timeout=60).run()
    app.checkbox[0].check()
    next(button for button in app.button if button.label == "Erase it").click().run()
    assert not app.exception and api.get_record(company.me, "queue", item.id).body.note == "[erased]"
