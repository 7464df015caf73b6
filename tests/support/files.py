"""Files as their programs write them."""

import io

import docx
import openpyxl
import pptx
from pptx.util import Inches
from reportlab.pdfgen.canvas import Canvas

from core import api


def table(text, name="deals.csv", encoding="utf-8"):
    return api.Upload(name, text.encode(encoding))


def saved(document, name):
    data = io.BytesIO()
    document.save(data)
    return api.Upload(name, data.getvalue())


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return saved(book, "deals.xlsx")


def pdf(*pages, **options):
    """Each page is a list of (x, y, size, text), drawn in that order. An empty page gets a shape."""
    data = io.BytesIO()
    canvas = Canvas(data, pagesize=(720, 405), **options)
    for page in pages:
        for x, y, size, text in page:
            canvas.setFont("Helvetica", size)
            canvas.drawString(x, y, text)
        if not page:
            canvas.rect(50, 50, 300, 200, fill=1)
        canvas.showPage()
    canvas.save()
    return api.Upload("deck.pdf", data.getvalue())


def slides(*titles):
    deck = pptx.Presentation()
    for title in titles:
        deck.slides.add_slide(deck.slide_layouts[5]).shapes.title.text = title
    return deck


def text_box(shapes, x, y, text):
    shapes.add_textbox(Inches(x), Inches(y), Inches(2), Inches(0.6)).text_frame.text = text


def fill(grid, rows):
    for r, row in enumerate(rows):
        for c, text in enumerate(row):
            grid.cell(r, c).text = text


def word(heading, *paragraphs, rows=()):
    document = docx.Document()
    document.add_heading(heading)
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    if rows:
        fill(document.add_table(len(rows), len(rows[0])), rows)
    return saved(document, "memo.docx")
