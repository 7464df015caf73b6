"""Plain text and Markdown. Rules (`---`), form feeds or `Slide 3` lines divide it into slides."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.token import Token

from core.evidence.redaction import redact
from core.intake.documents.blocks import BULLET, Block, is_number, refuse_too_long, runs_on
from core.intake.files import Upload

_SLIDE = re.compile(r"[\[(=\- ]*(?:slide|page) ?#?(\d{1,3})(?:[\])=\- ]*$|[\])]? ?[:.\-–—|] ?)", re.IGNORECASE)
_FRONT_MATTER = re.compile(r"\A---\n(?:[\w-]+:.*\n)+---\n")
# Pasted text is indented and underlined for other reasons than Markdown's.
_PARSER = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["code", "lheading", "reference"])


def read_text(upload: Upload) -> Iterator[Block]:
    text = upload.text()
    refuse_too_long(upload, len(text))
    text = _FRONT_MATTER.sub(lambda match: "\n" * match[0].count("\n"), redact(text)).replace("\f", "\n---\n")
    blocks = list(_blocks(_PARSER.parse(text)))
    numbered = any(block and _SLIDE.match(block.text) for block in blocks)
    divided = numbered or None in blocks[1:-1]
    page, started = 1, False
    for block in blocks:
        if block is None:
            if started and not numbered:
                page += 1
            started = False
            continue
        if marker := _SLIDE.match(block.text):
            page, title = int(marker[1]), block.text[marker.end() :]
            short = len(title.split()) <= 5 and not re.search(r"\d", title)
            block = Block(text=title, where="", role="heading" if short else "text")
        started = True
        yield block.model_copy(update={"where": f"slide {page}", "page": page}) if divided else block


def _blocks(tokens: list[Token]) -> Iterator[Block | None]:
    """None stands for a break between slides."""
    cells: list[str] | None = None
    line = 0
    for before, token in zip([None, *tokens], tokens, strict=False):
        line = token.map[0] + 1 if token.map else line
        if token.type == "hr":
            yield None
        elif token.type == "tr_open":
            cells = []
        elif token.type == "tr_close":
            yield Block.row(cells or [], f"line {line}")
            cells = None
        elif token.type == "fence":
            yield from _lines(token.content, line + 1)
        elif token.type == "inline":
            text = "".join("\n" if "break" in c.type else c.content for c in token.children or () if c.type != "image")
            if cells is not None:
                cells.append(text)
            elif before and before.type == "heading_open":
                yield Block(text=text, where=f"line {line}", role="text" if is_number(text) else "heading")
            else:
                yield from _lines(text, line)


def _lines(text: str, first: int) -> Iterator[Block]:
    blocks: list[Block] = []
    last = ""
    for number, line in enumerate(map(str.strip, text.split("\n")), first):
        cells = re.split(r"\t+| {3,}| *\| *", line.strip("| "))
        if len(cells) > 1 and all(len(cell.split()) <= 6 for cell in cells):
            row = Block.row(cells, f"line {number}")
            blocks.append(row.model_copy(update={"text": line}))
        elif re.fullmatch(r"={3,}", line) and blocks:
            blocks[-1].role = "heading"
        elif blocks and blocks[-1].role == "text" and runs_on(last, line) and not _SLIDE.match(line):
            blocks[-1].text += f" {line}"
        else:
            blocks.append(Block(text=BULLET.sub("", line), where=f"line {number}"))
        last = line
    yield from blocks
