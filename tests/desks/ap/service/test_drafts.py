import pytest
from PIL import Image
from reportlab.lib.utils import ImageReader

from core import api
from core.desks.ap.reading.files import read_invoice
from core.desks.ap.service.model_reading import InvoiceReading, Item, by_model
from core.intake.documents.pictures import page_picture
from core.llm.reader import Replies
from tests.desks.ap.reading.test_printed import page
from tests.support.commands import precedent
from tests.support.invoices import placed
from tests.support.payables import Company, invoice


def printed(number="7781", quantity=10, title="INVOICE", beneath=(), draw=None):
    net = f"{quantity * 10}.00"
    rows = [f"Acme Ltd|||{title}", "1 Mill Road", "", f"Invoice number: {number}", "Invoice date: 2026-06-15"]
    rows += ["PO number: PO-1", "", "Description|Qty|Unit price|Amount", f"Anvil|{quantity}|10.00|{net}"]
    rows += [f"||Subtotal|{net}", f"||VAT 10%|{quantity}.00", f"||Total EUR|{quantity * 11}.00", *beneath]
    return placed(page(*rows), draw=draw)


@pytest.mark.parametrize(
    ("change", "read"),
    [
        ({"title": "PRO FORMA INVOICE"}, ("pro_forma", "transfer", 220)),
        ({"beneath": ["PAID by card. Thank you."]}, ("invoice", "paid", 220)),
        ({"beneath": ["||Less advance|-20.00", "||Left|200.00"]}, ("invoice", "transfer", 200)),
        ({"beneath": ["Settled in our shop"]}, ("invoice", "transfer", 220)),
    ],
)
def test_a_known_layout_goes_through_only_while_its_page_says_nothing_new(change, read):
    me = api.connect()
    api.ap.confirm(me, *api.ap.read(me, printed()), {})
    [same], [changed] = api.ap.read(me, printed("7790", 20)), api.ap.read(me, printed("7790", 20, **change))
    assert (same.invoice.payable, {one.status for one in same.readings}) == (220, {"sure"})
    assert changed.new_text and (changed.draft.kind, changed.draft.payment, changed.draft.payable) == read


def in_a_form(canvas):
    canvas.beginForm("stamp")
    canvas.drawInlineImage(Image.new("RGB", (9, 9), "red"), 300, 300)
    canvas.endForm()
    canvas.doForm("stamp")


def slanted(canvas):
    canvas.rotate(30)
    canvas.drawString(300, 100, "PAID")


STAMPS = {
    "outlines": lambda canvas: canvas.lines([(300, 300, 310, 330), (310, 330, 320, 300)]),
    "a ring": lambda canvas: canvas.circle(300, 300, 40),
    "a picture": lambda canvas: canvas.drawImage(ImageReader(Image.new("RGB", (9, 9), "red")), 300, 300),
    "a picture in a form": in_a_form,
    "a note": lambda canvas: canvas.textAnnotation("Settled", (300, 300, 340, 340)),
    "a word that the page has upright too": slanted,
    "none": lambda canvas: canvas.line(50, 300, 500, 300),
}


@pytest.mark.parametrize("stamp", STAMPS)
def test_a_stamp_stops_a_known_layout_however_it_is_drawn_and_a_longer_frame_does_not(stamp):
    def draw(canvas):
        canvas.roundRect(40, 500, 520, 260, 8)
        STAMPS[stamp](canvas)

    me, terms = api.connect(), ["UNPAID"]
    first = printed(beneath=terms, draw=lambda canvas: canvas.roundRect(40, 600, 520, 160, 8))
    api.ap.confirm(me, *api.ap.read(me, first), {})
    [second] = api.ap.read(me, printed("7790", 20, beneath=terms, draw=draw))
    assert isinstance(second, api.ap.Bill) == (stamp == "none")


def test_a_draft_is_stored_and_joins_the_queue_once_its_readings_are_checked(tmp_path):
    company = Company("default")
    (tmp_path / "a.pdf").write_bytes(printed().data)
    assert precedent("ap", "check", tmp_path / "a.pdf").status == 2
    waiting = {one.field: one.id for one in api.readings(company.me)}
    assert "payment" in waiting and not waiting.keys() & {"kind", "number", "date", "payable"}
    with pytest.raises(api.BadInput, match="Payment is one of"):
        api.confirm(company.me, [waiting["payment"]], "shells")
    api.confirm(company.me, list(waiting.values()))
    assert (api.readings(company.me), company.export()) == ([], ["7781"])
    [item] = api.ap.queue(company.me, everything=True)
    assert {one.status for one in api.report(company.me, item.report).report.readings} == {"confirmed"}
    assert not list((company.me.files() / "cases").iterdir())


def test_a_scan_is_read_and_what_it_prints_only_once_is_not_sure():
    draft = read_invoice(api.Upload("a.jpg", page_picture(printed().data, 1)))
    assert (draft.scan, draft.number, draft.payable) == (True, "7781", 110)
    assert {one.field for one in draft.readings if one.status == "sure"} == {"net", "tax", "payable"}


def test_the_model_bears_a_reading_out_or_casts_doubt_and_invents_nothing():
    class Replying:
        notes = ()

        def read(self, *_):
            said = [
                ("vendor", "Acme Ltd", "Acme Ltd"),
                ("payable", "Subtotal 100.00", "100.00"),
                ("buyer", "Zed", "Zed"),
            ]
            items = [Item(field=field, quote=quote, value=value) for field, quote, value in said]
            return Replies([InvoiceReading(kind="invoice", payment="transfer", items=items)], whole=True)

    read = {one.field: (one.value, one.status) for one in by_model(read_invoice(printed()), Replying(), "").readings}
    assert (read["vendor"], read["payable"]) == (("Acme Ltd", "sure"), ("110.00", "to_check"))
    assert "buyer" not in read


def test_the_models_amounts_are_read_by_the_documents_mark_and_bring_back_no_earlier_balance():
    class Replying:
        notes = ()

        def read(self, *_):
            items = [Item(field=field, quote=text, value=text) for field, text in said.items()]
            return Replies([InvoiceReading(kind="invoice", payment="transfer", items=items)], whole=True)

    said = {"net": "€ 1.000", "payable": "1.600,-"}
    rows = ["Invoice 17", "Subtotal|€ 1.000", "Tax|100,00", "Total|1.100,00", "From May|500,00", "To pay|1.600,-"]
    draft = by_model(read_invoice(placed(page(*rows))), Replying(), "")
    [payable] = [one for one in draft.readings if one.field == "payable"]
    assert (draft.net, draft.payable, payable.status) == (1000, 1100, "to_check")
    assert {one.by for one in draft.readings if one.field == "net"} == {"rules and model"}


@pytest.mark.parametrize(("last", "amounts"), [("50.00", [20, 30]), ("7.00", [20, 30, 7])])
def test_a_bare_amount_that_sums_the_lines_is_no_line(last, amounts):
    rows = ["Acme Ltd|||INVOICE", "", "Description|Qty|Unit price|Amount", "Anvil|2|10.00|20.00", "Tongs|3|10.00|30.00"]
    draft = read_invoice(placed(page(*rows, f"By Friday|||{last}")))
    assert [line.amount for line in draft.lines] == amounts


def test_erasing_a_waiting_draft_deletes_its_file(tmp_path):
    me = Company("default").me
    (tmp_path / "a.pdf").write_bytes(printed().data)
    precedent("ap", "check", tmp_path / "a.pdf")
    [record], [folder] = api.records(me, "drafts"), (me.files() / "cases").iterdir()
    api.erase(me, "drafts", record.key)
    assert (folder.exists(), api.readings(me)) == (False, [])


def test_a_confirmed_wording_suggests_the_kind_of_a_like_charge_and_a_person_still_confirms_it(memory):
    company = Company()

    def asked(*wordings):
        company.check(*(invoice(freight="5.00").replace("Freight", wording) for wording in wordings))
        return {one.quote: one for one in api.readings(company.me)}

    api.confirm(company.me, [asked("Haulage to site")["Haulage to site"].id], "freight")
    api.index(company.me)
    found = asked("Haulage to your warehouse", "Birthday cake", "Haulage to site")
    assert {quote: one.value for quote, one in found.items()} == {
        "Haulage to your warehouse": "freight",
        "Birthday cake": "",
    }
    api.confirm(company.me, [found["Haulage to your warehouse"].id])
    assert [record.body.charge for record in api.records(company.me, "charges")] == ["freight"] * 2


def _confirming(**values):
    return lambda me: api.ap.confirm(me, api.ap.read(me, printed())[0], values)


@pytest.mark.parametrize(
    ("attempt", "refusal"),
    [
        (_confirming(number="", date=""), "The invoice still needs its number and date."),
        (_confirming(terms_days="soon"), "Give the terms as a number of days, such as 30."),
        (_confirming(currency="beans"), "The currency beans is not known. Use a code such as USD."),
        (_confirming(lines=[{"amount": "5"}, {"item": "Nut"}]), "The amount of line 2 cannot be blank."),
        (lambda me: api.ap.approve_recurring(me, "Acme", "-5"), "The most that a bill may be cannot be less than 0."),
        (
            lambda me: api.ap.approve_recurring(me, "Acme", "5", least="9"),
            "The least that a bill may be is above the most.",
        ),
        (lambda me: api.ap.set_payer(me, "sepa", "Us", iban="DE1"), "A SEPA file needs a valid IBAN and a valid BIC."),
    ],
)
def test_a_refusal_is_a_sentence_in_the_forms_own_words(attempt, refusal):
    with pytest.raises(api.BadInput) as refused:
        attempt(Company().me)
    assert refused.value.on_a_page == refusal
