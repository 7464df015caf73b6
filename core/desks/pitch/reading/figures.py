"""Every place where a deck may give a figure: its sentences, its tables, and labels that stand over numbers."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from core.desks.pitch.reading.deck import AFTER_TEAM, FOREIGN_DECK, Deck, Passage
from core.desks.pitch.reading.grounds import grounded
from core.desks.pitch.reading.statements import Mention, read_statement
from core.desks.pitch.reading.values import find_numbers, find_when
from core.desks.pitch.reading.vocabulary import CUES, PLAIN, find_labels, says, words_in
from core.desks.pitch.records.metrics import GROWS, MARKETS, METRICS
from core.evidence.figures import SCALES
from core.intake.documents.blocks import is_number

_LABEL_WORDS = 7
_LEAST_MARKET = 10_000  # under its own heading; less is a price in the sum that leads to it
_ASIDE = re.compile(r"\([^)]*\)")
_BARE = "Only its slide suggests what it is."
_APART = "Its label may belong to another number."
_TOPIC_OF = {"raise": "ask", "price": "model"} | dict.fromkeys(MARKETS, "market")
_SCALE_NOTE = re.compile(r"\((?:in )?([$€£₹]|[A-Z]{3})? ?(?:in )?(['’]?000s?|[KkMm]|mm|thousands|millions)\)")


def find_mentions(deck: Deck, company: str) -> Iterator[Mention]:
    for _, group in groupby(deck.passages, lambda passage: passage.block.page):
        slide = list(group)
        # In a drawn slide, the order of the text does not say what a heading such as "Targets" stands over.
        mixed = any(p.block.box and len(p.text) < 60 and says("future", p.text) for p in slide)
        rivals = any(p.block.page and len(p.text) < 30 and says("them", p.text) for p in slide)
        former = {p.heading for p in slide if says("past", p.text)}
        runs = groupby(slide, lambda passage: passage.block.role == "row")
        found = [one for is_table, run in runs for one in (_table if is_table else _lines)(list(run), company)]
        for mention in (*grounded(deck, slide, found), *_strays(slide, found, company)):
            mention = replace(mention, doubt=deck.doubt(mention.passage) or mention.doubt)
            if deck.foreign:
                mention = replace(mention, setting=FOREIGN_DECK)
            elif mention.passage.block.role == "notes":
                mention = replace(mention, setting="It is only in the speaker's notes.")
            elif rivals and mention.name == "price" and mention.sure and not says("us", mention.passage.text):
                mention = replace(mention, setting="Its slide also speaks of other companies.")
            elif mention.passage.topics & {"team", AFTER_TEAM} and mention.passage.heading in former:
                mention = replace(mention, setting="It may be of a founder's earlier company.")
            elif mixed and mention.name in GROWS and mention.tense == "actual" and mention.sure:
                ours = says("us", mention.passage.text) or says("today", mention.passage.text)
                mention = mention if ours else replace(mention, setting="Its slide also speaks of plans.")
            yield mention


def _strays(slide: Sequence[Passage], found: Sequence[Mention], company: str) -> Iterator[Mention]:
    """An amount that no label holds may be what the line above it names, or what anything on its slide is about."""
    held = {(one.passage.block.text, one.value) for one in found if one.grip > 1}
    labels = [label for p in slide if _is_label(p) for label in find_labels(p.text)]
    named = {_TOPIC_OF.get(label.name) for label in labels if not label.weak}
    about = {topic for topic in _TOPIC_OF.values() if topic in named or any(topic in p.topics for p in slide)}
    for above, line in pairwise(slide):
        amounts = [n for n in find_numbers(line.text) if n.kind == "money"]
        if amounts and (market := _market_named(line.heading)):
            guesses = read_statement(f"{market.upper()}: {line.text[amounts[0].start : amounts[0].end]}", line, company)
            yield from (replace(one, grip=1, doubt=_APART) for one in guesses if one.value >= _LEAST_MARKET)
        if not amounts or any((line.block.text, n.figure.value) in held for n in amounts):
            continue
        one_amount = len(amounts) == 1 or (line.block.cells and is_number(line.block.cells[-1]))
        if one_amount and _is_label(above) and _only_names(above.text) and not above.is_heading:
            text = f"{above.text.rstrip(':')}: {line.text[amounts[-1].start :]}"
            guesses = read_statement(text, replace(line, text=f"{above.text}\n{line.text}"), company)
            yield from (replace(one, grip=1, doubt=_APART) for one in guesses if one.grip > 1)
        if line.block.page and not about & line.topics:
            guesses = read_statement(line.text, replace(line, topics=line.topics | about), company)
            yield from (replace(one, doubt=_BARE) for one in guesses if not one.grip)


def _market_named(heading: str) -> str | None:
    named = {label.name for label in find_labels(heading) if label.name in MARKETS and not label.weak}
    return named.pop() if len(named) == 1 else None


def _lines(lines: Sequence[Passage], company: str) -> Iterator[Mention]:
    """A number on a line of its own takes the label above it or below it, whichever its run of lines starts with."""
    taken = -1
    for place, line in enumerate(lines):
        above = lines[place - 1] if place and place - 1 != taken and _is_label(lines[place - 1]) else None
        below = lines[place + 1] if place + 1 < len(lines) and _is_label(lines[place + 1]) else None
        below = None if below and below.is_heading else below
        alone = is_number(line.text)
        if above and above.is_heading and below and alone:
            above = None
        sized = above and _sizes(above, line)
        label = above if above and (alone or sized) else below if alone else None
        if not label:
            yield from read_statement(line.text, line, company)
            continue
        taken = place + 1 if label is below else taken
        after = lines[place + 2].text if place + 2 < len(lines) else ""
        unsure = line.block.box or (above and below and not is_number(after)) or not _only_names(label.text)
        quote = f"{label.text}\n{line.text}" if label is above else f"{line.text}\n{label.text}"
        found = list(read_statement(f"{label.text.rstrip(':')}: {line.text}", replace(line, text=quote), company))
        for mention in found or read_statement(line.text, line, company):
            yield replace(mention, doubt=_APART) if found and unsure else mention


def _sizes(label: Passage, line: Passage) -> bool:
    """Under the name of a market stands its size: alone, or opening a line that says what the market is."""
    named, numbers = find_labels(label.text)[0], find_numbers(line.text)
    opens = numbers and numbers[0].kind == "money" and not words_in(line.text[: numbers[0].start])
    labelled = any(own.name in MARKETS for own in find_labels(line.text))
    return named.name in MARKETS and bool(opens or (len(line.text.split()) <= 3 and not labelled))


def _is_label(line: Passage) -> bool:
    return len(line.text.split()) <= _LABEL_WORDS and bool(find_labels(line.text)) and not find_numbers(line.text)


def _only_names(text: str) -> bool:
    label = find_labels(text)[0]
    rest = words_in(f"{text[: label.start]} {text[label.end :]}")
    return (label.name in MARKETS and not label.weak) or PLAIN.issuperset(rest)


def _table(rows: Sequence[Passage], company: str) -> Iterator[Mention]:
    heads: Sequence[str] = []
    for place, row in enumerate(rows):
        cells = row.block.cells
        aside = _ASIDE if not place and len(cells) > 2 and len(rows) > 1 else _SCALE_NOTE  # a head may say "Fee (2%)"
        if not any(find_numbers(aside.sub("", cell)) for cell in cells):
            heads = cells
            continue
        if len(heads) != len(cells):
            below = rows[place + 1].block.cells if place + 1 < len(rows) else []
            labels_below = len(below) == len(cells) and all(map(is_number, cells)) and not any(map(find_numbers, below))
            yield from _row(row, below if labels_below else [""] * len(cells), company)
        else:
            yield from _row(row, heads, company)


def _row(row: Passage, heads: Sequence[str], company: str) -> Iterator[Mention]:
    cells = row.block.cells
    if len(cells) == 2 and is_number(cells[0]) and not heads[0] and not find_numbers(cells[1]):
        cells = cells[::-1]
    stub = cells[0] if not find_numbers(cells[0]) else ""
    if re.fullmatch(r"(?i)year|month", heads[0]) and cells[0].isdigit():
        stub = cells[0] if len(cells[0]) == 4 else f"{heads[0]} {cells[0]}"
    status = next((cell for cell in cells[1:] if CUES["future"].fullmatch(cell)), "")
    for column, (head, cell) in enumerate(zip(heads, cells, strict=True)):
        if stub and not column:
            continue
        by_row = _names_a_figure(stub) and not _names_a_figure(head)
        label, beside = (head, stub) if _names_a_figure(head) else (stub, head)
        if len(cells) == 2 and not head and not by_row and find_when(label) and _names_a_figure(row.heading):
            named = find_labels(row.heading)[0]
            label, beside = row.heading[named.start : named.end], label
        if note := _SCALE_NOTE.search(f"{label} {heads[0]} {head}"):
            cell = _scaled(cell, note)
        label = _SCALE_NOTE.sub("", label).strip().rstrip(":")
        beside = status or beside
        text = f"{cell} {label}" if re.match(r"/|per ", label) else f"{label}: {cell}" if label else cell
        for mention in read_statement(text, row, company, beside):
            understood = not beside or find_when(beside) or says("future", beside) or beside.lower() == company.lower()
            if understood or PLAIN.issuperset(words_in(beside)) or (mention.name == "price" and "model" in row.topics):
                yield mention
            elif column <= 1 or not by_row:
                yield replace(mention, grip=1, setting=f"It stands under or beside “{beside}”.")


def _names_a_figure(text: str) -> bool:
    return any(label.name in METRICS for label in find_labels(text))


def _scaled(cell: str, note: re.Match[str]) -> str:
    """`300` under `($000s)` is `$300 k`."""
    if not re.fullmatch(r"[$€£₹]?[\d.,]+", cell):
        return cell
    return f"{note[1] or '' if cell[0].isdigit() else ''}{cell} {note[2] if note[2].lower() in SCALES else 'k'}"
