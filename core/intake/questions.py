"""What a table leaves open. Nothing is stored until each is answered."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from shlex import quote
from typing import Literal

from core.intake.columns import Column
from core.intake.sheets import cell_text
from core.intake.tables import Table
from core.intake.weighty import Topic, holds_amounts, holds_states, is_understood, looks_like, suggested

_SHOWN = 5


@dataclass(frozen=True)
class OpenPoint:
    about: Literal["missing column", "guessed column", "unread column", "value", "hidden rows"]
    text: str  # as a page asks it
    flag: str  # how a command answers it
    column: str | None = None  # ours
    heading: str | None = None  # theirs
    values: Sequence[str] = ()  # their words that are not known


def unmapped(table: Table, columns: Sequence[Column]) -> list[OpenPoint]:
    """The questions without whose answers no row can be read."""
    questions = []
    for column in columns:
        name, places = column.name, table.mapping.get(column.name, [])
        if column.required and not places:
            text = f"{table.file} has no column for {name}. Its columns are: {', '.join(filter(None, table.header))}."
            flag = f"--map {name}=COLUMN"
            if others := [sheet for sheet in table.layout.sheets if sheet != table.layout.sheet]:
                text, flag = f"{text} Its other sheets are: {', '.join(others)}.", f"{flag} or --sheet NAME"
            questions.append(OpenPoint("missing column", text, flag, name))
        elif len(places) > 1 and not column.joins:
            text = f"{table.file} has several columns for {name}: {', '.join(table.header[n] for n in places)}."
            flag = " or ".join(f"--map '{name}=#{n + 1}'" for n in places)
            questions.append(OpenPoint("missing column", text, flag, name))
    return questions


def doubts(table: Table, columns: Sequence[Column], topics: Sequence[Topic]) -> Iterator[OpenPoint]:
    """The questions about a table that can be read, and might be read wrongly."""
    for name in table.guessed:
        if shown := _examples(table, table.mapping[name][0]):
            heading = table.heading(name)
            text = f"{table.file}: is the column {heading} ({listed(shown)}) the {name}? Its heading leaves that open."
            flag = f"--map {quote(f'{name}={heading}')} or --ignore {quote(heading)}"
            yield OpenPoint("guessed column", text, flag, name, heading)
    sought = [column for column in columns if column.sought and column.name not in table.mapping]
    dated = [column for column in columns if column.dated and column.name not in table.mapping]
    may_stop = "block" in topics and not table.preset.system and not unmapped(table, columns)
    for place in (place for place in table.unread() if place not in table.ignored and (topics or sought)):
        heading, cells = table.label(place), _examples(table, place)
        alike = " or ".join(column.name for column in sought if looks_like(column.type, cells))
        what = alike or suggested(table.header[place], cells, topics)
        if not what and "tax" in topics and not table.preset.system and holds_amounts(table.header[place], cells):
            what = "a tax, a discount or a charge"
        if not what and may_stop and holds_states(table.header[place], cells):
            what = "a status"
        if not what and may_stop and dated and looks_like("date", cells) and not is_understood(table.header[place]):
            what = f"the day on which it was {dated[0].dated}, and so its {dated[0].name}"
        if what:
            what = f"the column for {alike}" if alike else what
            text = f"{table.file}: the column {heading} ({listed(cells)}) is not read, and may be {what}."
            flag = f"--map {quote(f'OURS={heading}')} or --ignore {quote(heading)}"
            yield OpenPoint("unread column", f"{text} Map it, or say that it does not matter.", flag, None, heading)


def hidden_rows(table: Table) -> OpenPoint:
    text = f"{table.file} has hidden rows: {listed(list(map(str, table.hidden)))}. Should they be read?"
    return OpenPoint("hidden rows", text, "--hidden-rows read or --hidden-rows skip")


def unknown_values(table: Table, column: Column, words: Sequence[str], why: str) -> OpenPoint:
    heading = table.heading(column.name) or column.name
    shown = listed([repr(word) for word in words])
    said = f"none of {shown} {why.replace('is not', 'is', 1)}" if words[1:] else f"{shown} {why}"
    text = f"{table.file}, column {heading}: {said}. Say what {'each' if words[1:] else 'it'} stands for."
    return OpenPoint("value", text, f"--values {quote(f'{column.name}:{words[0]}=OURS')}", column.name, heading, words)


def listed(texts: Sequence[str]) -> str:
    more = f" and {len(texts) - _SHOWN:,} more" if len(texts) > _SHOWN else ""
    return ", ".join(text[:60] for text in texts[:_SHOWN]) + more


def _examples(table: Table, place: int) -> list[str]:
    cells = dict.fromkeys(row.cells[place] for row in table.rows if place < len(row.cells))
    return [text for text in map(cell_text, cells) if text]
