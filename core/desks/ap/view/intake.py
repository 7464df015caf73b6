"""The day's files: checking them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from core.desks.ap.case import Bill
from core.desks.ap.details import ApDetails
from core.desks.ap.reading.archive import Unread, unpack
from core.desks.ap.reading.files import is_invoice_file
from core.desks.ap.records.books import Posted
from core.desks.ap.service.checking import keep_drafts
from core.desks.ap.service.queue import check, compare
from core.desks.ap.service.uploads import Unconfirmed, checked_before, draft_of, preview_table, read, remember
from core.desks.ap.view.checking import to_be_checked
from core.desks.ap.view.invoice import show_invoice
from core.engine import demo
from core.errors import BadInput
from core.evidence.report import Report
from core.evidence.wording import counted
from core.intake.files import Upload
from core.intake.importers import Batch
from core.intake.options import ReadOptions
from core.ui import desk, layout, shell
from core.ui.comparison import show_comparison
from core.ui.imports.flow import review
from core.ui.imports.source import answer_to
from core.ui.text import Badge, Cell, errors_shown, faint, notice, table

_LISTED = 200
_OFFERED = 5  # files to key in again; one that was mis-keyed is dropped by itself


@dataclass
class Drop:
    """What became of the files that were last checked."""

    files: list[tuple[Upload, ReadOptions] | Unread]  # each with the answers about it
    memory: bool
    compare: bool
    save: bool
    options: dict[str, str] = field(default_factory=dict)  # the answers to what a document leaves ambiguous
    bills: list[Bill] = field(default_factory=list)
    answers: list[Any] = field(default_factory=list)  # for each bill a report, or a comparison
    new: set[str] = field(default_factory=set)  # the ids of the bills that were not in the queue before
    printed: dict[str, Upload] = field(default_factory=dict)  # by a bill's id, its PDF or scan
    unread: list[Unread] = field(default_factory=list)
    unconfirmed: list[Unconfirmed] = field(default_factory=list)

    @property
    def keeps(self) -> bool:
        return self.save and self.memory and not self.compare

    def read(self) -> None:
        found = [item for file in self.files for item in ([file] if isinstance(file, Unread) else self._read(*file))]
        self.unread = [item for item in found if isinstance(item, Unread)]
        self.unconfirmed = [item for item in found if isinstance(item, Unconfirmed)]
        if self.keeps:
            keep_drafts(shell.caller(), self.unconfirmed)
        me, bills = shell.caller(), [item for item in found if isinstance(item, Bill)]
        self.new |= {bill.id for bill in bills} - checked_before(me, bills).keys()
        self.answers = compare(me, bills) if self.compare else check(me, bills, memory=self.memory, save=self.save)
        self.bills = bills

    def settle(self, option: str, choice: str) -> None:
        self.options[option] = choice
        shell.attempt(self.read, "The files were read again.")

    def key_again(self, upload: Upload) -> None:
        me = shell.caller()
        keep_drafts(me, [draft_of(me, upload, ReadOptions.model_validate(self.options))])

    def _read(self, upload: Upload, options: ReadOptions) -> list[Bill | Unconfirmed | Unread]:
        if is_invoice_file(upload):
            found = read(shell.caller(), upload, ReadOptions.model_validate(self.options))
            self.printed |= {one.id: upload for one in found if isinstance(one, Bill) and not one.invoice.type_code}
            return found
        found = read(shell.caller(), upload, options)
        if self.save and any(isinstance(item, Bill) for item in found):
            remember(shell.caller(), upload, options)
        return found


def intake() -> None:
    slot, examples = shell.slot("drop"), {"A month of invoices": demo.examples("ap")}
    label = "Invoices: tables, UBL or CII XML, PDFs, scans, or a ZIP of these"
    chosen = st.file_uploader(label, accept_multiple_files=True)
    with st.container():
        files = _reviewed(_unpacked(chosen))
    pressed = desk.buttons("ap", "Check", examples)
    with errors_shown():
        if pressed:
            last: Drop | None = st.session_state.pop(slot, None)
            if pressed.example:
                files = [(Upload.of(path), ReadOptions()) for path in examples[pressed.example]]
            elif pressed.compare and last and not files:
                files = last.files
            if not files:
                raise BadInput("Choose one or more invoice files.")
            drop = st.session_state[slot] = Drop(files, desk.memory_is_on("ap"), pressed.compare, pressed.save)
            with st.spinner("Checking"):
                drop.read()
        if slot in st.session_state:
            _outcome(st.session_state[slot])
    to_be_checked()


def _unpacked(chosen: Sequence[UploadedFile]) -> dict[str, Upload | Unread]:
    """By id. A ZIP is opened once, for as long as it is in the box."""
    before: dict[str, list[Upload | Unread]] = st.session_state.get(shell.slot("unpacked"), {})
    now = {}
    for file in chosen:
        try:
            now[file.file_id] = before.get(file.file_id) or unpack(shell.uploaded(file))
        except BadInput as error:
            now[file.file_id] = [Unread(file.name, error.on_a_page)]
    st.session_state[shell.slot("unpacked")] = now
    return {f"{id}-{number}": part for id, parts in now.items() for number, part in enumerate(parts)}


def _reviewed(parts: dict[str, Upload | Unread]) -> list[tuple[Upload, ReadOptions] | Unread]:
    """The tables among them go through the import flow, and one that is not ready is named in its place."""

    def preview(upload: Upload, options: ReadOptions) -> tuple[Batch, str]:
        batch = preview_table(shell.caller(), upload, options)
        return batch, f"It holds {counted(len(batch.drafts), 'invoice')} to check."

    tables = {id: part for id, part in parts.items() if isinstance(part, Upload) and not is_invoice_file(part)}
    files: dict[str, tuple[Upload, ReadOptions] | Unread] = {
        id: part if isinstance(part, Unread) else (part, ReadOptions()) for id, part in parts.items()
    }
    for file in review("ap queue", Posted.kind, tables, preview, folded=True, without=("Status", "Key")):
        name, why = file.upload.name, f"{file.upload.name} {file.obstacle}, so it was not checked."
        files[file.id] = Unread(name, why) if file.obstacle else (file.upload, file.seen.used)
    return list(files.values())


def _outcome(drop: Drop) -> None:
    if drop.answers and drop.save:
        new = {bill.id: report for bill, report in zip(drop.bills, drop.answers, strict=True) if bill.id in drop.new}
        if new:
            cleared = sum(report.verdict == "auto_approve" for report in new.values())
            notice("success", f"Checked {len(new):,}. Cleared by themselves: {cleared:,}.")
        if again := len(drop.bills) - len(new):
            notice("info", f"Checked before, and not entered again: {again:,}.")
        if drop.keeps:
            _offer_keying_again(drop)
    elif drop.answers:
        _unsaved(drop)
    if drop.unread:
        notice("error", "\n".join(item.error for item in drop.unread[:_LISTED]))
    for question in {item.question.option: item.question for item in drop.unread if item.question}.values():
        answer_to(question, f"ap:{id(drop)}", drop.settle)
    if drop.unconfirmed and not drop.keeps:
        notice("warning", "\n".join(item.why for item in drop.unconfirmed[:_LISTED]))


def _offer_keying_again(drop: Drop) -> None:
    """One that stands approved is undone first."""
    unapproved = (
        bill.id
        for bill, report in zip(drop.bills, drop.answers, strict=True)
        if bill.id not in drop.new and ApDetails.of(report).status not in ("approved", "settled")
    )
    for key in [key for key in dict.fromkeys(unapproved) if key in drop.printed][:_OFFERED]:
        upload = drop.printed[key]
        anew = (partial(drop.key_again, upload), f"{upload.name} waits as a draft.")
        with layout.row():
            st.text(upload.name)
            st.button("Key it in again", f"again:{key}", on_click=shell.attempt, args=anew)


def _unsaved(drop: Drop) -> None:
    faint("Nothing was put in the queue.")
    reports: list[Report] = [both.on for both in drop.answers] if drop.compare else drop.answers
    if drop.compare:
        compared = [(both.on.title, _verdict(both.on), _verdict(both.off)) for both in drop.answers[:_LISTED]]
        table(["Invoice", "Memory on", "Memory off"], compared)
    else:
        table(["Invoice", "Verdict", "Why"], [(one.title, _verdict(one), one.summary) for one in reports[:_LISTED]])
    place = st.selectbox("Look at one", range(len(reports)), None, lambda place: reports[place].title)
    if place is not None and drop.compare:
        show_comparison(drop.answers[place], drop.bills[place])
    elif place is not None:
        show_invoice(reports[place], drop.bills[place])


def _verdict(report: Report) -> Cell:
    return Badge(report.verdict, report.verdict_words)
