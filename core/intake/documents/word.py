"""DOCX: paragraphs, tables and text boxes, with tracked changes taken as accepted."""

import io
from collections.abc import Iterator
from typing import Any

import docx
from docx.oxml.ns import qn

from core.intake.documents.blocks import BULLET, Block
from core.intake.files import Upload

_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"  # a second copy
_BREAKS = {qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:tab"): " ", qn("w:noBreakHyphen"): "-"}


def read_docx(upload: Upload) -> Iterator[Block]:
    document = docx.Document(io.BytesIO(upload.data))
    body = document.element.body
    headings = {s.style_id for s in document.styles if (s.name or "").lower().startswith(("heading", "title"))}
    paragraphs = tables = 0
    for element in body.iter(qn("w:p"), qn("w:tbl")):
        if any(True for _ in element.iterancestors(qn("w:tbl"), _FALLBACK)):
            continue
        if element.tag == qn("w:tbl"):
            tables += 1
            for row in element.iterchildren(qn("w:tr")):
                cells = [" ".join(map(_text, cell.iter(qn("w:p")))) for cell in row.iterchildren(qn("w:tc"))]
                yield Block.row(cells, f"table {tables}")
        elif (text := _text(element)).strip():
            paragraphs += 1
            for line in text.splitlines():
                role = "heading" if element.style in headings else "text"
                yield Block(text=BULLET.sub("", line), where=f"paragraph {paragraphs}", role=role)
    if not paragraphs and not tables and body.xpath(".//a:blip"):
        yield Block(text="", where="the document", role="picture")


def _text(paragraph: Any) -> str:
    parts = paragraph.iter(qn("w:t"), *_BREAKS)
    own = (part for part in parts if next(part.iterancestors(qn("w:p"))) is paragraph)
    return "".join(_BREAKS.get(part.tag) or part.text or "" for part in own)
