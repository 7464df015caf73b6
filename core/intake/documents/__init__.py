"""Text, Markdown, PDF, PPTX, DOCX and photos, as blocks of text that know where they stand."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import groupby

from core.errors import BadInput
from core.evidence.digests import digest
from core.evidence.redaction import redact, redact_rows
from core.intake.documents.blocks import Block, Document, Progress, is_photo, refuse_too_long
from core.intake.documents.scans import Scanner
from core.intake.files import OLE, Upload, tidy

__all__ = ["SUFFIXES", "Block", "Document", "Progress", "damage_refused", "read_document"]

_PHOTOS = ("png", "jpg", "jpeg", "webp", "tif", "tiff")
SUFFIXES = ("pdf", "pptx", "docx", "md", "markdown", "txt", *_PHOTOS)


def read_document(upload: Upload, progress: Progress = lambda words: None) -> Document:
    if not is_photo(upload.data):
        upload.refuse_unreadable()
    progress(f"Reading {upload.name}")
    document = Document(name=upload.name, blocks=[], digest=digest(upload.data), original=upload.data)
    scanner, size = Scanner(progress), 0
    with damage_refused(upload):
        for block in _blocks(upload, scanner):
            size += len(block.text) + 1
            refuse_too_long(upload, size)
            if block.role == "picture":
                scanner.unread.append(block.where)
            elif block.role == "hidden":
                document.hidden.append(block.where)
            elif (block := _cleaned(block)).text.strip(" |"):
                document.blocks.append(block)
    if not document.blocks:
        if scanner.unread:
            advice = scanner.cause or "Use a sharper copy, or paste the text."
            raise BadInput(f"{upload.name} holds only images, and no text was read in them. {advice}")
        cause = "has text only on hidden slides, if any" if document.hidden else "is empty: it holds no text"
        raise BadInput(f"{upload.name} {cause}.")
    document.blocks = list(_with_tables_masked(document.blocks))
    document.unread, document.why_unread = scanner.unread, scanner.cause
    document.turns = {number: turn for number, turn in scanner.turns.items() if turn}
    return document


@contextmanager
def damage_refused(upload: Upload) -> Iterator[None]:
    try:
        yield
    except BadInput:
        raise
    except Exception as error:  # each library has its own errors for a damaged file, and lets others through
        raise upload.corrupt() from error


def _blocks(upload: Upload, scanner: Scanner) -> Iterable[Block]:
    """By content, since a name can be wrong. The libraries are imported only for their own format."""
    if is_photo(upload.data):
        from core.intake.documents.photos import read_photo

        return read_photo(upload, scanner)
    if b"%PDF-" in upload.data[:1024] and upload.suffix not in (".txt", ".md"):
        from core.intake.documents.pdf import read_pdf

        return read_pdf(upload, scanner)
    if upload.data.startswith(b"PK\x03\x04"):
        parts = upload.parts()
        if any(part.startswith("ppt/") for part in parts):
            from core.intake.documents.slides import read_pptx

            return read_pptx(upload, scanner)
        if any(part.startswith("word/") for part in parts):
            from core.intake.documents.word import read_docx

            return read_docx(upload)
    if upload.data.startswith((b"PK\x03\x04", OLE, b"{\\rtf")):
        raise BadInput(f"{upload.name} is not in a format that can be read. Save it as PDF, PPTX, DOCX or text.")
    if upload.suffix[1:] in ("pdf", "pptx", "docx", *_PHOTOS):
        raise upload.corrupt()
    from core.intake.documents.text import read_text

    return read_text(upload)


def _cleaned(block: Block) -> Block:
    def clean(text: str) -> str:
        return redact(" ".join(tidy(text).split()))

    return block.model_copy(update={"text": clean(block.text), "cells": [clean(cell) for cell in block.cells]})


def _with_tables_masked(blocks: Iterable[Block]) -> Iterator[Block]:
    """A cell may be known for a secret only by its heading, or by the cell before it."""
    for _, run in groupby(blocks, lambda block: (block.page, len(block.cells))):
        rows = list(run)
        for block, cells in zip(rows, redact_rows([row.cells for row in rows]), strict=True):
            text = block.text
            for was, now in zip(block.cells, cells, strict=True):
                text = text.replace(was, now)
            yield block if cells == block.cells else block.model_copy(update={"text": text, "cells": cells})
