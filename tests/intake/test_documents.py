import io

import pytest
from PIL import Image
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.util import Inches
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

from core import api
from core.desks.pitch.records.metrics import METRICS
from core.intake.documents import read_document
from core.intake.files import OLE
from tests.support.files import fill, pdf, saved, slides, text_box, word
from tests.support.pitches import read


def figures(upload):
    return {one.field: (float(one.value), one.where) for one in read(upload).readings if one.field in METRICS}


def picture():
    data = io.BytesIO()
    Image.new("RGB", (40, 40)).save(data, "PNG")
    return io.BytesIO(data.getvalue())


def picture_deck():
    deck = slides("")
    deck.slides[0].shapes.add_picture(picture(), 0, 0)
    return saved(deck, "deck.pptx")


def test_a_pdfs_numbers_find_the_labels_below_them_whatever_the_drawing_order():
    numbers = [(60, 220, 36, "$54K"), (280, 220, 36, "$80K"), (500, 220, 36, "120")]
    labels = [(500, 195, 14, "Customers"), (60, 195, 14, "MRR"), (280, 195, 14, "Monthly burn")]
    deck = pdf([(60, 300, 40, "Kilnworks")], [(60, 350, 26, "Traction"), *numbers, *labels])
    assert figures(deck) == {"mrr": (54_000, "slide 2"), "burn": (80_000, "slide 2"), "customers": (120, "slide 2")}


def misnamed(line, names, turn=0):
    """A PDF whose font draws each of these characters rightly, and gives it another's name."""
    canvas = Canvas(data := io.BytesIO(), pagesize=(720, 720), pageCompression=0)
    pdfmetrics.registerFont(TTFont("Vera", "Vera.ttf"))
    canvas.translate(360, 360)
    canvas.rotate(turn)
    canvas.setFont("Vera", 14)
    canvas.drawString(-300, 0, line)
    canvas.save()
    content = data.getvalue()
    for drawn, named in names.items():
        entry = b"> <%04X>" % ord(drawn)
        assert content.count(entry) == 1
        content = content.replace(entry, b"> <%04X>" % ord(named))
    return api.Upload("deck.pdf", content)


@pytest.mark.parametrize("turn", [0, 90, 180, 270])
def test_what_a_font_calls_a_digit_is_one_only_if_it_is_drawn_as_one(turn):
    line = "Price: $5–25 a month — it’s 1234567890"
    [block] = read_document(misnamed(line, {"–": "3", "—": "4", "’": "9"}, turn)).blocks
    assert block.text == "Price: $5–25 a month – it\ufffds 1234567890"


def test_a_footnotes_mark_is_no_part_of_its_number():
    [customers] = [r for r in read(misnamed("Customers: 120¹", {"¹": "1"})).readings if r.field == "customers"]
    assert (customers.value, customers.status) == ("120", "to_check")


def test_a_pdfs_table_keeps_actuals_apart_from_projections():
    rows = [["", "2025A", "2026A", "2027E"], ["ARR", "$200K", "$650K", "$2M"], ["Customers", "40", "120", "400"]]
    cells = [(60 + 130 * c, 280 - 28 * r, 14, text) for r, row in enumerate(rows) for c, text in enumerate(row) if text]
    deck = pdf([(60, 350, 26, "Financials"), *cells])
    assert figures(deck) == {"arr": (650_000, "slide 1"), "customers": (120, "slide 1")}


def test_a_pdfs_wrapped_sentence_is_one_sentence():
    deck = pdf(
        [(60, 300, 14, "After a strong year of selling to studios we are raising"), (60, 283, 14, "$2M in new money.")]
    )
    assert figures(deck) == {"raise": (2_000_000, "slide 1")}


def test_a_pptx_gives_up_its_groups_tables_charts_and_notes():
    deck = slides("Kilnworks", "Traction", "Market", "Growth")
    inner = deck.slides[1].shapes.add_group_shape().shapes.add_group_shape().shapes
    for x, y, text in [(1, 2, "$54K"), (5, 2, "$400K"), (5, 2.7, "Cash in bank"), (1, 2.7, "MRR")]:
        text_box(inner, x, y, text)
    fill(
        deck.slides[2].shapes.add_table(2, 2, 0, Inches(2), Inches(6), Inches(1)).table,
        [["TAM", "SAM"], ["$9B", "$1B"]],
    )
    deck.slides[2].notes_slide.notes_text_frame.text = "Mention that we burn $80K a month."
    chart = CategoryChartData()
    chart.categories = ["2025", "2026", "2027E"]
    chart.add_series("ARR ($K)", [200, 648, 2000])
    deck.slides[3].shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, 0, Inches(2), Inches(6), Inches(4), chart)
    assert figures(saved(deck, "deck.pptx")) == {
        "mrr": (54_000, "slide 2"), "cash": (400_000, "slide 2"), "tam": (9 * 10**9, "slide 3"),
        "sam": (10**9, "slide 3"), "burn": (80_000, "slide 3, notes"), "arr": (648_000, "slide 4"),
    }  # fmt: skip


def test_a_docx_gives_up_its_paragraphs_and_tables():
    memo = word("Kilnworks", "We are raising ₹2 Cr.", rows=[["MRR", "₹5 lakh"]])
    assert figures(memo) == {"raise": (20_000_000, "paragraph 2"), "mrr": (500_000, "table 1")}


@pytest.mark.parametrize(
    ("text", "where"),
    [
        ("A\n\n---\n\nMRR: $5K", "slide 2"),
        ("Slide 1: A\nSlide 9: Traction\nMRR: $5K", "slide 9"),
        ("A\n\nMRR: **$5K**", "line 3"),
    ],
)
def test_text_knows_its_slides_or_lines(text, where):
    assert figures(api.Upload("pitch.txt", text.encode("utf-16"))) == {"mrr": (5000, where)}


@pytest.mark.parametrize(
    ("upload", "cause"),
    [
        (api.Upload("deck.pdf", b""), "is empty"),
        (api.Upload("deck.md", b" \n\n"), "is empty"),
        (saved(slides(), "deck.pptx"), "is empty"),
        (pdf([(9, 9, 9, "x")], encrypt="secret"), "encrypted"),
        (api.Upload("deck.pptx", OLE + "EncryptedPackage".encode("utf-16-le")), "encrypted"),
        (api.Upload("deck.pdf", b"%PDF-1.7 and then nothing"), "corrupt"),
        (api.Upload("deck.pptx", b"text"), "corrupt"),
        (api.Upload("memo.docx", word("A").data[:900]), "corrupt"),
        (pdf([], []), "only images"),
        (picture_deck(), "only images"),
        (api.Upload("deck.png", picture().read()), "only images"),
        (api.Upload("deck.png", picture().read()[:50]), "corrupt"),
        (api.Upload("deck.ppt", OLE + b"old"), "Save it as PDF"),
        (api.Upload("deck.txt", b"a " * 300_000), "limit"),
    ],
)
def test_an_unreadable_document_names_the_cause(upload, cause):
    with pytest.raises(api.BadInput, match=cause):
        read_document(upload)


def test_a_slide_that_is_only_a_picture_is_reported():
    found = read(pdf([(60, 300, 14, "MRR is $5K.")], []))
    assert [f.text[:42] for f in found.findings if f.code == "unread_pages"] == [
        "Only a picture, and so not read: slide 2. "
    ]


def test_a_hidden_slide_is_named_and_not_read_and_the_others_keep_their_numbers():
    deck = slides("Kilnworks", "Old terms", "The ask")
    deck.slides[1].element.set("show", "0")
    document = read_document(saved(deck, "deck.pptx"))
    assert [(block.text, block.page) for block in document.blocks] == [("Kilnworks", 1), ("The ask", 3)]
    assert document.hidden == ["slide 2"]


def test_a_document_holds_its_file_but_never_prints_or_stores_it():
    document = read_document(api.Upload("deck.md", b"<!-- aside -->"))
    assert document.original == b"<!-- aside -->"
    assert "original" not in repr(document) + document.model_dump_json()
    assert document.digest != read_document(api.Upload("deck.md", b"Another")).digest
