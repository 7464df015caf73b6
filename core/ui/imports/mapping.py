"""The controls that say which of their columns is which of ours, and what their words stand for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import streamlit as st

from core.engine import mappings
from core.evidence.figures import CODES
from core.evidence.wording import listed, some
from core.intake.columns import Column, fold
from core.intake.importers import Batch, OpenPoint
from core.intake.options import ReadOptions
from core.ui import layout, shell
from core.ui.imports.files import Chosen, File
from core.ui.imports.guesses import Guess, guessed_columns, guessed_value
from core.ui.imports.source import WAYS, select
from core.ui.text import faint, notice, words_of

_WORDS_SHOWN = 30  # the rest follow once these are answered
_BLANK = {"": "Leave it blank"}


def labels(header: Sequence[str]) -> list[str]:
    """Each column's heading, or its number where the heading would not single it out."""
    return [name if name and header.index(name) == n else f"#{n + 1}" for n, name in enumerate(header)]


@dataclass
class Mapper:
    chosen: Chosen
    file: File

    def __post_init__(self) -> None:
        self._batch: Batch = self.file.seen.batch
        self._columns = {column.name: column for column in self.chosen.columns}
        self._labels = labels(self._batch.header)
        self._read = {ours: [self._labels[n] for n in places] for ours, places in self._batch.mapping.items()}
        taken = {label for found in self._read.values() for label in found} | set(self.file.seen.used.ignore)
        sample = self._batch.layout.sample
        self._unread = {name: [row[n] for row in sample] for n, name in enumerate(self._labels) if name not in taken}
        self.guesses = self._column_guesses() if self._labels else {}

    def columns(self) -> None:
        about = self._questions("missing column", "guessed column", "unread column")
        used, is_open = self.file.seen.used, bool(about or self.guesses)
        unmapped = bool(self._unread and self._columns.keys() - self._read.keys())
        unseen = not (self.file.seen.remembered or self._batch.layout.preset)
        with st.expander("Column mapping", expanded=is_open or bool(self.file.seen.given.map) or (unmapped and unseen)):
            for point in about:
                self._ask(point)
            guessed = {guess.value for guess in self.guesses.values()}
            unread = [one.heading for one in about if one.about == "unread column" and one.heading not in guessed]
            if len(unread) > 1:
                waive = partial(self.chosen.answer, self.file, ignore=[*used.ignore, *unread])
                st.button(f"None of these {len(unread)} columns matters", key=self._key("ignore all"), on_click=waive)
            for cell, column in layout.grid(list(self._columns.values()), 4):
                with cell:
                    self._column(column)
            if left := [name for name in self._unread if name not in guessed]:
                faint(f"Not read: {some(left, _WORDS_SHOWN)}.")
            if self.guesses:
                confirmed = {ours: [guess.value] for ours, guess in self.guesses.items()}
                self._confirm("Confirm these columns", partial(self._map, confirmed))
            if waived := [name for name in used.ignore if name in self._labels and not self._is_read(name)]:
                faint(f"Said not to matter: {listed(waived)}. Choose one above to read it after all.")
            self._ways()

    def values(self) -> None:
        """Their words that are not known, and those that were explained before."""
        used, asked = self.file.seen.used.values, self._questions("value")
        mapped = [self._columns[ours] for ours in self._read if ours in self._columns]
        if not (asked or used or any(column.choices for column in mapped)):
            return
        guesses = self._value_guesses(asked)
        with st.expander("What their words stand for", expanded=bool(asked or self.file.seen.given.values)):
            for column in mapped:
                point = next((one for one in asked if one.column == column.name), None)
                said = used.get(self._name_in_values(column.name), {})
                words = list(dict.fromkeys([*said, *(point.values[:_WORDS_SHOWN] if point else ())]))
                if point:
                    notice("warning", point.text)
                for cell, word in layout.grid(sorted(words), 4):
                    with cell:
                        self._value(column, word, said.get(word), guesses.get((column.name, word)))
            if guesses:
                confirmed = {place: guess.value for place, guess in guesses.items()}
                self._confirm("Confirm these words", partial(self._explain, confirmed))
            self._another_word([column for column in mapped if column.choices])

    def _ask(self, point: OpenPoint) -> None:
        if point.about == "missing column" and point.column in self.guesses:
            return
        if point.about != "unread column":
            notice("warning", point.text)
        elif point.heading not in [guess.value for guess in self.guesses.values()]:
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                notice("warning", point.text)
                ignore = [*self.file.seen.used.ignore, point.heading]
                waive = partial(self.chosen.answer, self.file, ignore=ignore)
                st.button("It does not matter", key=self._key("ignore", point.heading), on_click=waive)

    def _column(self, column: Column) -> None:
        guess, key = self.guesses.get(column.name), self._key("map", column.name)
        now = [guess.value] if guess else self._read.get(column.name, [])
        label = (
            words_of(column.name) + (" (required)" if column.required else "") + (f" {guess.badge}" if guess else "")
        )
        if column.joins:
            st.session_state[key] = now
            st.multiselect(
                label, self._labels, key=key, placeholder="Not read", help=column.help or None,
                on_change=lambda: self._map({column.name: st.session_state[key]}),
            )  # fmt: skip
        else:
            select(
                label, {name: name for name in self._labels}, now[0] if len(now) == 1 else None, key,
                lambda name: self._map({column.name: [name] if name else []}),
                placeholder="Not read", help=column.help or None,
            )  # fmt: skip

    def _ways(self) -> None:
        """The currency for amounts that name none, and each answer on dates, amounts and hidden rows."""
        used, answer = self.file.seen.used, partial(self.chosen.answer, self.file)
        with layout.row("bottom"):
            if any(column.type == "currency" for column in self._columns.values()):
                select(
                    "Currency, where none is named", _currencies(), used.currency, self._key("currency"),
                    lambda code: answer(currency=code), placeholder="None", width=220,
                )  # fmt: skip
            for option, (label, choices) in WAYS.items():
                if now := getattr(used, option):
                    settle = partial(self.chosen.settle, self.file, option)
                    select(label, choices, now, self._key(option), settle, width=220)

    def _value(self, column: Column, word: str, said: str | None, guess: Guess | None) -> None:
        key, now = self._key("value", column.name, word), guess.value if guess else said
        label = f"Our {words_of(column.name).lower()} {guess.badge if guess else ''}".strip()

        def explain(meaning: str | None) -> None:
            if meaning is not None:
                self._explain({(column.name, word): meaning})

        with st.container(gap=None):
            st.text(f"“{word}”")
            if column.type in ("choice", "currency"):
                select(label, _meanings(column), now, key, explain)
            else:
                st.session_state[key] = now or ""
                st.text_input(
                    label, key=key, on_change=lambda: explain(st.session_state[key]), placeholder="A number",
                    help=column.help or None,
                )  # fmt: skip

    def _another_word(self, columns: Sequence[Column]) -> None:
        """For a word that we, or a preset, know in another sense."""
        meanings = [(column.name, value) for column in columns for value in column.choices]
        if not meanings:
            return
        known = sum(map(len, self.file.seen.used.values.values()))  # in the form's key, so a new word empties it
        with st.form(self._key(f"word {known}"), border=False), layout.row("bottom"):
            word = st.text_input("Another word of theirs").strip()
            meant = st.selectbox("Stands for", meanings, None, lambda pair: ": ".join(map(words_of, pair)))
            pressed = st.form_submit_button("Add")
        if pressed and word and meant:
            self._explain({(meant[0], word): meant[1]})
            st.rerun()
        elif pressed:
            notice("error", "Give the word, and choose what it stands for.")

    def _confirm(self, label: str, confirm: layout.View) -> None:
        with layout.row():
            st.button(label, type="primary", key=self._key(label), on_click=confirm)
            faint("Change any that is wrong first. You will not be asked again for these headings.")

    def _map(self, picked: Mapping[str, Sequence[str]]) -> None:
        """A heading that is given to one of our columns is taken from any other."""
        taken = {name for names in picked.values() for name in names}
        left = {ours: [n for n in names if n not in taken] for ours, names in self._read.items() if taken & set(names)}
        changes = {ours: self._joined(names) for ours, names in {**left, **picked}.items()}
        used = self.file.seen.used
        self.chosen.answer(self.file, map=used.map | changes, ignore=[n for n in used.ignore if n not in taken])

    def _explain(self, meanings: Mapping[tuple[str, str], str]) -> None:
        values = {name: dict(pairs) for name, pairs in self.file.seen.used.values.items()}
        for (ours, word), meaning in meanings.items():
            values.setdefault(self._name_in_values(ours), {})[word] = meaning
        self.chosen.answer(self.file, values=values)

    def _column_guesses(self) -> dict[str, Guess]:
        asked = self._questions("missing column", "guessed column", "unread column")
        loose = {one.column: one.heading for one in asked if one.about == "guessed column"}
        guesses = {ours: Guess(self._read[ours][0]) for ours in self._read if ours in loose}
        answered = self._read.keys() | self.file.seen.used.map.keys()
        free = [column for column in self._columns.values() if column.name not in answered]
        found = {ours: Guess(theirs) for ours, theirs in guessed_columns(free, self._unread).items()}
        if asked and (proposal := self._proposal("columns")):
            fits = {
                theirs: ours
                for ours, theirs in proposal.map.items()
                if theirs in self._unread and ours in self._columns.keys() - answered
            }
            found = {ours: guess for ours, guess in found.items() if guess.value not in fits}
            found |= {ours: Guess(theirs, by_model=True) for theirs, ours in fits.items()}
        # Alone, a guess is worth a question only about money or a date, in headings that nobody has seen before.
        known = self.file.seen.remembered or self._batch.layout.preset
        weighty = not known and any(self._columns[ours].type in ("money", "date") for ours in found)
        return guesses | found if asked or weighty or self.file.guessing else guesses

    def _value_guesses(self, asked: Sequence[OpenPoint]) -> dict[tuple[str, str], Guess]:
        proposal = self._proposal(" ".join(str(one.heading) for one in asked)) if asked else None
        guesses = {}
        for point in asked:
            column, values = self._columns[str(point.column)], proposal.values if proposal else {}
            proposed = values.get(column.name) or values.get(str(point.heading), {})
            for word in point.values[:_WORDS_SHOWN]:
                if word in proposed and (column.type == "count" or proposed[word] in _meanings(column)):
                    guesses[column.name, word] = Guess(proposed[word], by_model=True)
                elif meaning := guessed_value(column, word):
                    guesses[column.name, word] = Guess(meaning)
        said = self.file.seen.used.values
        return {at: guess for at, guess in guesses.items() if at[1] not in said.get(self._name_in_values(at[0]), {})}

    def _proposal(self, about: str) -> ReadOptions | None:
        """The model is asked once about these headings, and once about the words under them."""
        me, key, known = shell.caller(), (self.file.headings, about), self.chosen.proposals
        if key not in known and me.services.model:
            with st.spinner("Asking the model for a proposal"):
                known[key] = mappings.proposed(me, self.chosen.kind, self._batch)
        return known.get(key)

    def _questions(self, *about: str) -> list[OpenPoint]:
        return [point for point in self._batch.questions if point.about in about]

    def _is_read(self, label: str) -> bool:
        return any(label in names for names in self._read.values())

    def _name_in_values(self, ours: str) -> str:
        """An earlier answer may name the column by their heading."""
        names = {fold(ours), *map(fold, self._read.get(ours, ()))}
        return next((name for name in reversed(self.file.seen.used.values) if fold(name) in names), ours)

    def _joined(self, names: Sequence[str]) -> str:
        return "+".join(f"#{self._labels.index(name) + 1}" if "+" in name and names[1:] else name for name in names)

    def _key(self, *names: object) -> str:
        return ":".join(map(str, (self.file.id, hash(self.file.headings), *names)))


def _currencies() -> dict[str, str]:
    return {code: code for code in CODES.split("|")}


def _meanings(column: Column) -> dict[str, str]:
    known = _currencies() if column.type == "currency" else {value: words_of(value) for value in column.choices}
    return known if column.required else known | _BLANK
