"""Finds the table in a file: its sheet, its header, its columns, and the rows that are data."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest

from core.errors import Ambiguous, BadInput
from core.evidence.redaction import may_hold_secret, names_a_secret, redact, redact_under
from core.intake.amounts import read_currency
from core.intake.columns import Column, apply_choices, fold, is_guess, match_header
from core.intake.files import Upload
from core.intake.options import ReadOptions
from core.intake.presets import NO_PRESET, Preset, identify, is_among
from core.intake.sheets import BrokenCell, Cell, Row, Sheet, cell_text, read_sheets

_HEADER_WITHIN = 30
_SAMPLE = 5
_TOTAL = re.compile(r"(?:grand |sub[- ]?|portfolio |fund )?(?:totals?|sum|summe|gesamt\w*|average)\b", re.I)
_FOOTNOTE = re.compile(
    r"[#*(]|[-=_ ]+$|(?:notes?|source|confidential|page \d|(?:report )?(?:exported|generated|created|printed)"
    r"|prepared|last updated|as of|end of|\d+ (?:rows?|records?))\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Layout:
    """How a table was found in its file."""

    sheets: Sequence[str] = ()
    sheet: str = ""
    encoding: str | None = None  # of a text file
    preset: str | None = None  # the system whose export it is
    sample: Sequence[Sequence[str]] = ()  # its first rows, as they stand under the header


@dataclass(frozen=True)
class Table:
    file: str
    header: list[str]
    mapping: dict[str, list[int]]
    rows: list[Row]
    left_out: list[int]  # totals, footnotes and repeated headers
    delimiter: str
    layout: Layout = field(default_factory=Layout)
    preset: Preset = NO_PRESET
    guessed: Sequence[str] = ()  # our columns that only a loose synonym matched
    ignored: Collection[int] = ()  # the places that are known not to matter
    mended: Mapping[int, Mapping[str, str]] = field(default_factory=dict)
    hidden: list[int] = field(default_factory=list)  # rows of data that the sheet does not show
    skipped: list[int] = field(default_factory=list)  # rows that the preset knows to be of another kind

    def cells(self, column: str) -> list[Cell]:
        places = self.mapping.get(column, ())
        if len(places) != 1 or self.mended:
            return [self.cell(row, column) for row in self.rows]
        place = places[0]
        return [row.cells[place] if place < len(row.cells) else "" for row in self.rows]

    def cell(self, row: Row, column: str) -> Cell:
        if self.mended and column in self.mended.get(row.number, ()):
            return self.mended[row.number][column].strip()
        places = self.mapping.get(column, ())
        if len(places) == 1:
            return row.cells[places[0]] if places[0] < len(row.cells) else ""
        cells = [row.cells[n] for n in places if n < len(row.cells) and row.cells[n] != ""]
        if broken := [cell for cell in cells if isinstance(cell, BrokenCell)]:
            return broken[0]
        if len(cells) <= 1:
            return cells[0] if cells else ""
        *texts, last = dict.fromkeys(map(cell_text, cells))
        return " ".join([*(text if text[-1] in ".!?…" else f"{text}." for text in texts), last])

    def heading(self, column: str) -> str:
        return "+".join(self.header[place] for place in self.mapping.get(column, ()))

    def label(self, place: int) -> str:
        """A column's heading, or its number where the heading would not single it out."""
        heading = self.header[place]
        return heading if heading and self.header.index(heading) == place else f"#{place + 1}"

    def unread(self) -> list[int]:
        used = {place for places in self.mapping.values() for place in places}
        return [place for place in range(len(self.header)) if place not in used]

    def place(self, row: Row, column: str | None = None) -> str:
        where = f"{self.file}, row {row.number}"
        return f"{where}, column {self.heading(column) or column}" if column else where


def sheets_of(upload: Upload, options: ReadOptions) -> list[Sheet]:
    sheets = [sheet for sheet in read_sheets(options.encoded(upload)) if sheet.rows]
    if not sheets:
        raise BadInput(f"{upload.name} is empty.")
    return sheets


def layout_of(sheets: Sequence[Sheet], sheet: Sheet, header: Sequence[str], rows: Sequence[Row]) -> Layout:
    sample = [[*map(cell_text, row.cells), *[""] * len(header)][: len(header)] for row in rows[:_SAMPLE]]
    return Layout([each.name for each in sheets if each.name], sheet.name, sheet.encoding, None, sample)


def find_table(
    upload: Upload,
    columns: Sequence[Column],
    options: ReadOptions,
    presets: Sequence[Preset] = (),
    sheets: Sequence[Sheet] = (),
) -> Table:
    """`sheets` spares a second reading, where the caller has them."""
    names = [column.name for column in columns]
    if unknown := [name for name in options.map if name not in names]:
        raise BadInput(f"{unknown[0]} is not one of our columns: {', '.join(names)}.")
    sheets = sheets or sheets_of(upload, options)
    finder = _Finder(columns, options, presets)
    sheet = finder.sheet(upload, sheets)
    file = f"{upload.name} ({sheet.name})" if len(sheets) > 1 else upload.name
    start = finder.header_row(sheet)
    header, body = _headings(sheet.rows[start]), sheet.rows[start + 1 :]
    if not sheet.delimiter:  # a sheet's last columns may have no heading
        header += [""] * (max((len(row.cells) for row in body), default=0) - len(header))
    preset = identify(header, presets)
    matched, ignored = finder.match(header)
    mapping = apply_choices(matched, options.map, header, file)
    guessed = [
        column.name
        for column in columns
        if column.name in mapping.keys() - options.map.keys() - preset.columns.keys()
        and is_guess(header[mapping[column.name][0]], column)
    ]
    if preset.group and preset.group not in options.map:
        mapping.setdefault(preset.group, [0])
    body = _masked(body, header, mapping, columns)
    layout = replace(layout_of(sheets, sheet, header, body), preset=preset.system or None)
    table = Table(file, header, mapping, [], [], sheet.delimiter, layout, preset, guessed, ignored, options.mended)

    if preset.system:
        body = list(_as_the_preset_reads(table, _with_further_values(table, body)))
    required = [column.name for column in columns if column.required and column.name in mapping]
    doubtful = _doubtful(replace(table, rows=body), required)
    for place, row in enumerate(body):
        apart = len(body) - place <= 3 and place > 0 and row.number > body[place - 1].number + 1
        if place in doubtful and not _is_data(table, row, required, apart, last=row is body[-1]):
            table.left_out.append(row.number)
            continue
        if row.hidden:
            table.hidden.append(row.number)
        if not row.hidden or options.hidden_rows != "skip":
            table.rows.append(row)
    return table


@dataclass(frozen=True)
class _Finder:
    columns: Sequence[Column]
    options: ReadOptions
    presets: Sequence[Preset]

    def sheet(self, upload: Upload, sheets: Sequence[Sheet]) -> Sheet:
        if (wanted := self.options.sheet) and sheets[0].name:
            for sheet in sheets:
                if sheet.name.casefold() == wanted.casefold():
                    return sheet
            raise BadInput(f"{upload.name} has no sheet {wanted}. It has: {', '.join(s.name for s in sheets)}.")
        if len(sheets) == 1:
            return sheets[0]
        fits = [self._fit(sheet.rows[self.header_row(sheet)]) for sheet in sheets]
        required = sum(column.required for column in self.columns)
        # A sheet that names more of our columns than any complete one may be the right one, under other headings.
        most = max((named for needed, named in fits if needed == required), default=None)
        if most is None:
            return max(zip(sheets, fits, strict=True), key=lambda pair: (pair[1][1], len(pair[0].rows)))[0]
        usable = [sheet for sheet, fit in zip(sheets, fits, strict=True) if fit[0] == required or fit[1] > most]
        if len(usable) > 1:
            choices = {sheet.name: f"{len(sheet.rows) - 1} rows" for sheet in usable}
            raise Ambiguous(f"{upload.name} has such a table on several sheets.", "sheet", choices)
        return usable[0]

    def header_row(self, sheet: Sheet) -> int:
        def score(place: int) -> tuple[bool, int, int]:
            row = sheet.rows[place]
            known = identify(_headings(row), self.presets) is not NO_PRESET
            return known, self._fit(row)[1], min(sum(cell != "" for cell in row.cells), 2)

        return max(range(min(len(sheet.rows), _HEADER_WITHIN)), key=score)

    def match(self, header: Sequence[str]) -> tuple[dict[str, list[int]], set[int]]:
        """Our columns' places, by the preset and then by name, and the places that do not matter."""
        preset = identify(header, self.presets)
        waived = {fold(name) for name in self.options.ignore if not re.fullmatch(r"#\d+", name)} - {""}
        ignored = {n for n, name in enumerate(header) if fold(name) in waived or f"#{n + 1}" in self.options.ignore}
        known = {ours: found for ours, found in preset.places(header).items() if ignored.isdisjoint(found)}
        taken = {place for found in known.values() for place in found}
        ignored |= {n for n, name in enumerate(header) if preset.ignores(name, header)} - taken
        free = ["" if n in ignored or n in taken else name for n, name in enumerate(header)]
        mapping = known | match_header(free, [column for column in self.columns if column.name not in preset.columns])
        return {c.name: mapping[c.name] for c in self.columns if mapping.get(c.name)}, ignored

    def _fit(self, row: Row) -> tuple[int, int]:
        """As a header, how many required columns this row names, and how many in all."""
        header = _headings(row)
        folded = set(map(fold, header)) - {""}
        named = set(self.match(header)[0])
        named |= {ours for ours, theirs in self.options.map.items() if folded & set(map(fold, theirs.split("+")))}
        return sum(column.required and column.name in named for column in self.columns), len(named)


def _headings(row: Row) -> list[str]:
    return [" ".join(cell_text(cell).split()) for cell in row.cells]


def _masked(rows: list[Row], header: list[str], mapping: dict[str, list[int]], columns: Sequence[Column]) -> list[Row]:
    """Column by column, since nearly all are cleared at one look. A heading counts only where its column is read."""
    read = {place for places in mapping.values() for place in places}
    code = {place for column in columns if column.is_code for place in mapping.get(column.name, ())}
    masks: dict[tuple[int, Cell], str] = {}
    for place, cells in enumerate(zip_longest(*(row.cells for row in rows), fillvalue="")):
        texts = {cell for cell in cells if type(cell) is str} if place not in code else set()
        if place in read and names_a_secret(header[place]):
            masks |= {(place, text): clean for text in texts if (clean := redact_under(header[place], text)) != text}
        elif may_hold_secret("\n".join(texts)):
            masks |= {(place, text): clean for text in texts if (clean := redact(text)) != text}
    if not masks:
        return rows
    return [replace(row, cells=[masks.get(at, at[1]) for at in enumerate(row.cells)]) for row in rows]


def _with_further_values(table: Table, body: list[Row]) -> list[Row]:
    """A row that holds nothing else that is read gives its values to the row above."""
    several = [table.mapping[name][0] for name in table.preset.several if name in table.mapping]
    if not several:
        return body
    others = {place for places in table.mapping.values() for place in places} - set(several)
    rows: list[Row] = []
    for row in body:
        filled = {place for place, cell in enumerate(row.cells) if cell != ""}
        if not rows or filled & others or filled.isdisjoint(several):
            rows.append(row)
            continue
        cells = rows[-1].cells + [""] * (len(table.header) - len(rows[-1].cells))
        for place in filled.intersection(several):
            cells[place] = "; ".join(filter(None, map(cell_text, (cells[place], row.cells[place]))))
        rows[-1] = replace(rows[-1], cells=cells)
    return rows


def _as_the_preset_reads(table: Table, body: Sequence[Row]) -> Iterator[Row]:
    """Each row with what its parent and its group say of it, and without those that are no data."""
    preset, headings = table.preset, [name.casefold() for name in table.header]

    def place_of(name: str) -> int | None:
        theirs = headings.index(name.casefold()) if name.casefold() in headings else None
        return table.mapping[name][0] if name in table.mapping else theirs

    places = {name: place_of(name) for name in (*preset.carry, *(name for rule in preset.skip for name in rule))}
    key = places[preset.carry[0]] if preset.carry else None
    carried = [place for name in preset.carry if (place := places[name]) is not None]
    parent: list[Cell] = []
    group: Cell = ""
    for row in body:
        cells = row.cells + [""] * (len(headings) - len(row.cells))
        if preset.group is not None and len(row.cells) == 1:
            group = cells[0]
            continue
        if preset.group and cells[0] == "" and table.mapping.get(preset.group) == [0]:
            cells[0] = group
        if key is not None and cells[key] != "":
            parent = cells
        for place in carried if parent else ():
            cells[place] = parent[place] if cells[place] == "" else cells[place]
        if any(
            all((at := places[name]) is not None and is_among(cell_text(cells[at]), rule[name]) for name in rule)
            for rule in preset.skip
        ):
            table.skipped.append(row.number)
        else:
            yield replace(row, cells=cells)


def _doubtful(table: Table, required: list[str]) -> Collection[int]:
    """The places of the rows that may be no data: a required cell is blank, a total's label or its own heading."""
    if not required:
        return range(len(table.rows))
    places: set[int] = set()
    for name in required:
        cells, heading = table.cells(name), table.heading(name)
        texts = (cell for cell in set(cells) if isinstance(cell, str))
        odd = {text for text in texts if not text or _TOTAL.fullmatch(text) or _is_heading(text, heading)}
        places.update(place for place, cell in enumerate(cells if odd else ()) if cell in odd)
    return places


def _is_heading(text: str, heading: str) -> bool:
    return not text[0].isdigit() and fold(text) in fold(heading)


def _is_data(table: Table, row: Row, required: list[str], apart: bool, last: bool) -> bool:
    if fold(cell_text(row.cells[0])) == fold(table.header[0]) and _folded(row.cells) == _folded(table.header):
        return False
    given = [text for name in required if (text := cell_text(table.cell(row, name)))]
    if len(given) == len(required) and not any(map(_TOTAL.fullmatch, given)):
        return True
    filled = [cell_text(cell) for cell in row.cells if cell != ""]
    words = [text for text in filled if re.search(r"[^\W\d]{2}", text)] or filled
    if len(given) == len(required) and sum(not read_currency(word) for word in words) > 1:
        return True  # a company may be called Total
    if _TOTAL.match(words[0]) or _FOOTNOTE.match(filled[0]) or (apart and len(filled) == 1 and " " in filled[0]):
        return False
    unlabelled_total = last and not given and not table.cell(row, "id")
    return not (unlabelled_total and not any(re.search(r"[^\W\d]{4}", text) for text in filled))


def _folded(cells: Sequence[Cell]) -> list[str]:
    return [fold(cell_text(cell)) for cell in cells if cell != ""]
