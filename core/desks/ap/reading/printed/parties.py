"""Who sent an invoice, and the accounts that it asks to be paid into."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from stdnum.iban import calc_check_digits

from core.desks.ap.reading.printed import labels
from core.desks.ap.reading.printed.sheet import Cell, Row, folded, values
from core.evidence.records import bare_name

_ENOUGH = 4  # more than a buyer scores with a legal form and an address
_LARGE = 1.25  # times the height of the page's usual text
_LETTERHEAD = 120  # points from the top: a window for the buyer's address starts lower
_A_HEADING = 4  # cells: a row of so many heads a table
_LONGEST_NAME = 7  # words
_SHORTEST_IBAN = 15  # Norway's
_IBAN = re.compile(r"(?<![A-Z0-9])[A-Z]{2} ?\d\d(?: ?[A-Z0-9]){11,30}(?![A-Za-z0-9])")
_APART = re.compile(r" [-–|·•∙*] |, (?!Inc|Ltd|LLC)| ?[|·•] ?")


@dataclass(frozen=True)
class _Sheet:
    """The first page, less what is about the buyer."""

    cells: list[Cell]
    letterhead: list[Row]
    buyer_labels: list[Cell]  # in the letterhead
    addressed: set[str]  # the bare names under a buyer's label
    domains: set[str]  # of its web and mail addresses
    banked: str  # the text around its IBANs

    def has_domain(self, name: str) -> bool:
        return _spells(name, self.domains)

    def places(self, name: str) -> list[Cell]:
        return [cell for cell in self.cells if folded(name) in cell.key]


def read_vendor(rows: list[Row], heading: Row | None) -> tuple[str | None, bool]:
    """The name under a label, else the one in the letterhead or footer with most signs of being the sender's."""
    page = [row for row in rows if row.page == 0]
    sheet = _sheet(page, heading)
    if labelled := _labelled_vendor(page, sheet):
        name, cell = labelled
        borne_out = labels.LEGAL_FORM.search(name) or sheet.has_domain(name) or len(sheet.places(name)) > 1
        return name, bool(borne_out or (sheet.addressed and cell and cell.text == name and _has_address(cell)))
    scores = _scores(sheet)
    best = max(scores, key=lambda name: scores[name], default=None)
    best = max((name for name in scores if best and name.startswith(f"{best} ")), key=len, default=best)
    holder = next(filter(None, (_name(value.text) for value in values(rows, labels.HOLDER) if value.inline)), None)
    if holder and best and bare_name(holder) == bare_name(best):
        return best, True
    if holder and not (best and sheet.has_domain(best)):
        return holder, False
    if not best or scores[best] < _ENOUGH:
        return next(_spelling_a_domain(rows, sheet), best if sheet.buyer_labels else None), False
    return best, _is_borne_out(best, sheet, {name for name in scores if labels.LEGAL_FORM.search(name)})


def _is_borne_out(name: str, sheet: _Sheet, firms: set[str]) -> bool:
    """It heads the page, and something that a buyer's name would not have agrees with it."""
    places, first_word = sheet.places(name), bare_name(name.split()[0])
    opening = [cell for cell in places if cell.row in sheet.letterhead and _name(cell.text) == name]
    if not opening or any(other.startswith(first_word) for other in sheet.addressed):
        return False
    own = opening[0]
    at_top, at_foot = own.box.top < _LETTERHEAD, [cell for cell in places if cell.row not in sheet.letterhead]
    block = own.block(5)
    apart = {domain for cell in sheet.cells if cell not in block for domain in _domains(cell.key)}
    is_whole = name in firms or _letters(name) in sheet.domains or (own.text == name and _has_address(own))
    # The address in its own block would be there under the buyer's name too.
    not_the_buyers = sheet.addressed or any(map(_is_registered, at_foot)) or (at_top and _spells(name, apart))
    if is_whole and not_the_buyers and (sheet.has_domain(name) or (sheet.addressed and folded(name) in sheet.banked)):
        return True
    billed = any(labels.BILLED.search(label.key) for label in sheet.buyer_labels)
    return firms == {name} and at_top and billed and bool(sheet.addressed) and _has_address(own)


def _sheet(page: list[Row], heading: Row | None) -> _Sheet:
    letterhead = page[: page.index(heading)] if heading in page else page[:15]
    found = [cell for row in page for cell in row.cells if labels.BUYER.search(cell.key)]
    if heading in page:  # beneath the lines, a bare `To` is that of the slip which goes back to the vendor
        found = [cell for cell in found if cell.row in letterhead or labels.BILLED.search(cell.key)]
    buyers = {cell for label in found for cell in _section(label)}
    named = (_name(_after_its_label(cell)) for cell in buyers)
    cells = [cell for row in page for cell in row.cells if cell not in buyers]
    banks = [at for at, row in enumerate(page) if _IBAN.search(row.text) and not labels.OWN_ACCOUNT.search(row.key)]
    return _Sheet(
        cells,
        letterhead,
        [cell for cell in found if cell.row in letterhead],
        {bare_name(name) for name in named if name},
        {domain for cell in cells for domain in _domains(cell.key)},
        " ".join(row.key for at in banks for row in page[max(at - 2, 0) : at + 2] if row not in letterhead),
    )


def _scores(sheet: _Sheet) -> dict[str, int]:
    heights = sorted(cell.box.height for cell in sheet.cells)
    scores: dict[str, int] = {}
    inner: set[Cell] = set()  # the later lines of an address
    # The buyer's section often has the seller's beside it, under a heading in whatever words.
    headings = [cell for label in sheet.buyer_labels for cell in label.row.cells if cell in sheet.cells]
    headings = [cell for cell in headings if len(cell.words) == 1 and (first := _opening(cell)) and _name(first.text)]
    facing = {_opening(cell) for cell in headings}
    for cell in sheet.cells:
        name, above = _name(cell.text), cell.row in sheet.letterhead and len(cell.row.cells) < _A_HEADING
        if not name or bare_name(name) in sheet.addressed or cell in headings:
            continue
        is_firm, at_top = labels.LEGAL_FORM.search(name), cell.box.top < _LETTERHEAD
        if not (is_firm or (above and cell not in inner)):
            continue
        leads, at_left = at_top and not scores, cell.box.left < _LETTERHEAD
        has_address = _has_address(cell) or (cell in facing and any(map(_has_address, cell.block(2))))
        others = sheet.cells if above and at_left and has_address and not sheet.buyer_labels else []
        left_of_two = any(_is_beside(other, cell) and _name(other.text) and other.block(2)[1:] for other in others)
        signs = _points(
            (2, is_firm),
            (3, sheet.has_domain(name)),
            (1, has_address),
            (2, cell.text != name and re.search(r"\d{4}", cell.text)),  # a sender's line, over the window
            (2, _is_registered(cell)),
            (1, len(sheet.places(name)) > 1),
            (2, above and folded(name) in sheet.banked),
        )
        place = _points(
            (2, cell.box.height > _LARGE * heights[len(heights) // 2]),
            (2, at_top),
            (1, leads),
            (1, leads and at_left),
            (1, sheet.buyer_labels),
            (2, cell in facing and has_address),
            (3, left_of_two),
        )
        if leads or is_firm or has_address or signs > 2:
            scores[name] = max(signs + place, scores.get(name, 0))
        inner.update(cell.block(4) if has_address else [])
    return scores


def _spelling_a_domain(rows: list[Row], sheet: _Sheet) -> Iterator[str]:
    """Where the name is only in a logo, running text may still spell out the web address."""
    domains = sheet.domains | {domain for row in rows if row.page for domain in _domains(row.key)}
    for cell in [*sheet.cells, *(cell for row in rows if row.page for cell in row.cells)]:
        words = [word.strip(",.:;()") for word in cell.text.split()]
        for start in (at for at, word in enumerate(words) if word[:1].isupper()):
            names = (" ".join(words[start : start + count]) for count in (1, 2, 3))
            yield from (name for name in names if _letters(name) in domains and bare_name(name) not in sheet.addressed)


def read_buyer(rows: list[Row]) -> str | None:
    """Only under a label that says who is billed."""
    for value in values([row for row in rows if row.page == 0], labels.BILLED):
        near = [value.text] if value.inline else [*(cell.text for cell in value.cell.block(1)), value.text]
        if name := next(filter(None, map(_name, near)), None):
            return name
    return None


def _letters(name: str) -> str:
    return re.sub(r"\W", "", folded(labels.LEGAL_FORM.sub("", name)))


def _spells(name: str, domains: set[str]) -> bool:
    letters = _letters(name)
    return any(letters.startswith(domain) or (len(letters) > 3 and letters in domain) for domain in domains)


def _domains(key: str) -> list[str]:
    return [domain.replace("-", "") for domain in re.findall(r"(?:@|www\.|//)([a-z0-9-]{4,})\.", key)]


def _labelled_vendor(rows: list[Row], sheet: _Sheet) -> tuple[str, Cell | None] | None:
    """Beside or beneath `Seller`, or at `Name:` in the section that it heads. With the cell that opens that section."""
    for label in (cell for row in rows for cell in row.cells if labels.SELLER.search(cell.key)):
        section, first = [cell.row for cell in label.block(3)], _opening(label)
        named = [each.text for each in values(section, labels.NAME) if each.cell.box.overlap(label.box) > 0]
        own = [value for value in values([label.row], labels.SELLER) if value.cell is label]
        beneath = [first.text] if first and not any(value.inline for value in own) else []
        for text in [*named, *(value.text for value in own), *beneath]:
            name = _name(re.sub(r" \d{6,}$", "", text))  # a tax number may follow it
            runs_on = text.islower() and not labels.LEGAL_FORM.search(text)  # the label is a word in a sentence
            if name and not runs_on and bare_name(name) not in sheet.addressed:
                all_of_it = not re.search(r"[\d@:|]", text) and len(text.split()) <= _LONGEST_NAME
                return text if all_of_it and not labels.LEGAL_FORM.search(text) else name, first
    return None


def _points(*signs: tuple[int, object]) -> int:
    return sum(points for points, holds in signs if holds)


def _is_registered(cell: Cell) -> bool:
    return any(labels.REGISTRATION.search(other.key) or "@" in other.key for other in cell.block(5))


def _has_address(cell: Cell) -> bool:
    return any(
        re.search(r"\d\w?,? [a-z]{2}|[a-z]{2}[.,]? \d|@", other.key) and ":" not in other.key for other in cell.block(2)
    )


def _is_beside(other: Cell, cell: Cell) -> bool:
    return other.box.left > cell.box.right and abs(other.box.top - cell.box.top) < 2 * cell.box.height


def _opening(heading: Cell) -> Cell | None:
    """The first cell of the section that it heads, which may be set off by a rule and some space."""
    following = heading.row.next.cells if heading.row.next else []
    box = heading.box
    aligned = (c for c in following if abs(c.box.left - box.left) < 2 and c.box.top - box.bottom < 4 * box.height)
    return heading.beneath() or next(aligned, None)


def _after_its_label(cell: Cell) -> str:
    label = labels.BUYER.search(cell.key)
    return cell.text[label.end() if label else 0 :].strip(" :")


def _section(label: Cell) -> list[Cell]:
    """A buyer's label, and what stands under it."""
    rest = _after_its_label(label)
    beside = [cell for cell in label.beside[:1] if not labels.SELLER.search(cell.key)]
    start = label if rest or label.beneath() else next(iter(beside), _opening(label) or label)
    listed = beside if not rest and (below := label.beneath()) and not _name(below.text) else []  # a column of labels
    return [label, start, *listed, *takewhile(lambda each: not labels.SELLER.search(each.key), start.block(5))]


def _name(text: str) -> str | None:
    name = _APART.split(text)[0].strip()
    legal = list(labels.LEGAL_FORM.finditer(name))
    if not legal and re.match(r", [a-z]+ [a-z]", text[len(name) :]):  # the opening of a sentence
        return None
    name = name[: legal[-1].end()] if legal else name
    if len(name.split()) > _LONGEST_NAME or re.search(r"[:@]|www\.", name) or not re.search(r"[^\W\d]{2}", name):
        return None
    other_words = labels.DOCUMENT if legal else labels.NOT_A_NAME
    if any(label.search(folded(name)) for label in (other_words, labels.BUYER, labels.SELLER)):
        return None
    return name if legal or not re.search(r"\d\d|(?:^| )\d\b|[.!?,]$|^[a-z]{1,3}$", name) else None


def read_ibans(rows: list[Row]) -> list[str]:
    """One that fails its check digits is kept only where it is called an IBAN."""
    found = []
    for row in rows:
        if labels.OWN_ACCOUNT.search(row.key):
            continue
        for match in (match for cell in row.cells for match in _IBAN.finditer(cell.text)):
            groups = re.split(" (?:BIC|SWIFT)", match[0])[0].split()
            readings = ["".join(groups[:end]) for end in range(len(groups), 0, -1)]
            if valid := next(filter(checks_out, readings), None):
                found.append(valid)
            elif re.search(rf"(?i)iban\W*{match[0]}", row.text):
                found.append(readings[0])
    return list(dict.fromkeys(found))


def checks_out(iban: str) -> bool:
    """By its check digits alone: an account in a country that the IBAN registry lacks must still be seen."""
    return len(iban) >= _SHORTEST_IBAN and calc_check_digits(iban) == iban[2:4]
