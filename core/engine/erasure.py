"""Erasing personal data: the one change that leaves no revision."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from pydantic import ValidationError

from core.engine import answers, lineage, mappings, notes
from core.engine.beliefs import beliefs, derive
from core.engine.callers import Caller
from core.engine.case_files import delete_files, folder_of
from core.engine.cases import Case, CaseRecord, ReadCase
from core.engine.copies import Json, KeptFile, Related
from core.engine.exports import fixed_choices
from core.engine.kinds import body_of, desk_of
from core.engine.lineage import Lineage, erasing_at
from core.engine.memory_index import OTHER_COPIES, other_copies
from core.engine.records import get_record
from core.engine.registry import DESKS
from core.engine.remains import Remains, Staying
from core.engine.snapshots import scratch_id
from core.errors import BadInput, MemoryUnavailable
from core.evidence.beliefs import Review
from core.evidence.readings import Confirmation
from core.evidence.records import Draft, Record, slug
from core.evidence.report import Report
from core.evidence.rules import Rule
from core.evidence.scrubbing import ERASED, Scrubber, strings
from core.evidence.telltales import Telltales, folded
from core.evidence.wording import joined, some
from core.ledger import erasing, import_log
from core.ledger.changes import Changes
from core.ledger.erasing import RecordText, Ref, ReportText
from core.ledger.outbox import Outbox
from core.ledger.records import Records, record_id
from core.ledger.reports import BELIEFS
from core.ledger.what_if import Supposing
from core.memory import learned

BACKUPS = "Backups and exports made before now still hold it, and so do the files that it came from."
_LATER = "Hindsight could not be reached: it is never shown again, and leaves Hindsight when that is back."
NOTES_ONLY = "This record is an audit trail, so it stays, and only the notes that people wrote on it go."
_NAMED = 5


@dataclass
class Erased:
    reports: list[str] = field(default_factory=list)  # those that its text was taken out of
    left_hindsight: bool = False
    note: str = ""
    parts: list[Ref] = field(default_factory=list)  # the records that were erased with it
    copies: list[Ref] = field(default_factory=list)  # the records that its words were taken out of
    files: list[str] = field(default_factory=list)  # that were deleted
    stays: list[Staying] = field(default_factory=list)

    def reach(self) -> list[str]:
        lists = {
            "Records that go with it": [" ".join(ref) for ref in self.parts],
            "Records that lose what was copied from it": [" ".join(ref) for ref in self.copies],
            "Saved reports that lose its words": self.reports,
            "Kept files that go with it": self.files,
        }
        return [f"{what}: {some(names, _NAMED)}." for what, names in lists.items() if names]

    def text(self) -> str:
        stays = [f"  {one.sentence()}" for one in self.stays]
        return "\n".join([self.note, *self.reach(), *(["What stays:"] if stays else []), *stays])


def erase(caller: Caller, kind: str, key: str, *, dry_run: bool = False) -> Erased:
    """Remove a record's text, and the product's copies of it, from the ledger, kept files and Hindsight.

    No import brings it back. An audit trail stays, and loses only its notes.
    A dry run says the same of what goes and what stays, and changes nothing.
    """
    erasure, workspace = _Erasure(caller, get_record(caller, kind, key, "manager")), caller.required_workspace()
    with workspace.database.write() as connection:
        erased = erasure.run(Changes(workspace, caller.actor, connection))
        if dry_run:
            connection.rollback()
            return replace(erased, note=joined("Nothing is erased yet.", erased.note, BACKUPS))
        erasure.delete_files()  # first, since a record that outlives a kill can be erased again, and a file cannot
    erasure.answer_again()
    workspace.forget_deleted_text()
    indexed = [
        ref for ref in (*erasure.refs, *erased.parts, *erased.copies) if body_of(ref[0]).standing.may_be_precedent
    ]
    try:
        left, remark = True, _take_out_of_hindsight(caller, indexed) if indexed else ""
    except MemoryUnavailable:
        Outbox(workspace).start_over(None)  # the whole bank is made anew, mental models and all
        left, remark = False, _LATER
    done = f"Erased, also from the saved reports that held it ({len(erased.reports)})."
    return replace(erased, left_hindsight=left, note=joined(done, erased.note, remark, BACKUPS))


class _Erasure:
    def __init__(self, caller: Caller, record: Record[Any]) -> None:
        self._caller, self._record, self._desk = caller, record, desk_of(record.body)
        self._result = Erased()
        self._cases: list[ReadCase] = []  # whose files and confirmations hold the same words
        self._files: Sequence[KeptFile] = ()
        # A better mapping may have left the same words under an earlier key.
        keys = [record.key, *import_log.other_keys(caller.required_workspace(), record.body.kind, record.key)]
        self.refs = [(record.body.kind, key) for key in keys]
        self._reviews = _reviews_quoting(caller, self._desk, self.refs)
        self._beliefs = _beliefs_resting_on(caller, self._desk, record)
        self._lost: set[str] = set()  # the texts that reports have lost so far, which a later case may carry
        scopes = {record.body.scope} if isinstance(record.body, Confirmation) else set()
        self._checked = [saved.report.id for saved in answers.reports_on(caller, self._desk, scopes)]

    def run(self, changes: Changes) -> Erased:
        held = erasing.all_records(changes)
        remains = self._whole(changes, held) if self._record.body.retractable else self._notes(changes, held)
        changes.flush()
        remains.in_ledger(changes)
        remains.in_files(self._desk, self._files)
        folders = {folder_of(self._caller, case) for case in self._cases}
        self._result.files = [file.name for file in self._files if not file.stays]
        self._result.files += ["the document that it was read from" for folder in folders if folder.exists()]
        return replace(self._result, stays=remains.listed)

    def _notes(self, changes: Changes, held: Mapping[Ref, RecordText]) -> Remains:
        text = held[self.refs[0]]
        written, found = notes.written_on(text), Lineage(set(), set())
        every = Telltales.of([body["note"] for body in written.bodies], written.bodies, lineage.vocabulary())
        lineage.follow(changes, [written], held, Related(copies=list(notes.copies(text, held))), found, every)
        # A note such as "Approved" is in the product's own words too.
        quoted = [body for body in written.bodies if folded(body["note"]) in every.values]
        remains = self._clean(changes, held, found, every, further=[replace(written, bodies=quoted)])
        self._result.copies = [ref for ref in self._result.copies if ref not in self.refs]
        self._result.note = NOTES_ONLY
        return remains

    def _whole(self, changes: Changes, held: dict[Ref, RecordText]) -> Remains:
        related = erasing_at(self._desk).related(self._caller, held[self.refs[0]], held)
        parts = {echo for ref in self.refs for echo in lineage.echoes(held[ref])} | set(related.parts)
        self._result.parts = sorted(parts & held.keys())
        gone = [held.pop(ref) for ref in (*self.refs, *self._result.parts)]
        found = Lineage(self._origins(gone), set(self._checked))
        self._files = related.files
        cells = [cell for file in self._files if file.texts and not file.stays for cell in file.texts(None)]
        bodies = [body for text in gone for body in text.bodies]
        every = Telltales.of([key for _, key in self.refs], bodies, lineage.vocabulary(), cells)
        scopes = {case.scope() for case in self._cases}
        for ref in [ref for ref, text in held.items() if text.kind == Confirmation.kind]:
            if held[ref].bodies[-1]["scope"] in scopes:
                changes.erase(Confirmation, held.pop(ref).key)
                self._result.parts.append(ref)

        lineage.follow(changes, gone, held, related, found, every)
        found.further |= erasing.citing(changes, self._beliefs)
        remains = self._clean(changes, held, found, every, gone)
        self._remove(changes, gone)
        return remains

    def _clean(
        self,
        changes: Changes,
        held: Mapping[Ref, RecordText],
        found: Lineage,
        every: Telltales,
        gone: Sequence[RecordText] = (),
        further: Sequence[RecordText] = (),
    ) -> Remains:
        """`further` are the texts that the reports which cite a copy may quote."""
        rare = lineage.distinctive(every, held, found.copies)
        remains = Remains(self._caller, every, rare)
        self._clean_copies(changes, held, found, every, rare)
        further = [*further, *self._clean_reviews(changes, held, found, rare)]
        for saved in erasing.report_texts(changes):
            quoted = [*gone, *further] if found.is_direct(saved.id) else further if saved.id in found.further else []
            remains.in_report(self._clean_report(changes, saved, quoted, found, every, rare))
        return remains

    def delete_files(self) -> None:
        for case in self._cases:
            delete_files(self._caller, case)
        for file in self._files:
            if not file.stays:
                file.path.unlink(missing_ok=True)

    def answer_again(self) -> None:
        for saved in (answers.report(self._caller, id) for id in self._checked):
            answers.answer_again(self._caller, saved.case, saved.report)

    def _origins(self, gone: Sequence[RecordText]) -> set[str]:
        """The reports that it was recorded from hold the same words, and do not cite it. So do others on that case."""
        named = {id for text in gone for id in lineage.reports_named(text)}
        cases: list[Case] = [self._record.body.read_case()] if isinstance(self._record.body, CaseRecord) else []
        for id in named:
            with suppress(BadInput):  # an id in someone's text need not be a report's
                cases.append(answers.report_at(self._caller, self._desk, id).case)
        self._cases = [case for case in cases if isinstance(case, ReadCase)]
        alike = answers.reports_on(self._caller, self._desk, {case.scope() for case in self._cases})
        return named | {saved.report.id for saved in alike}

    def _clean_copies(
        self, changes: Changes, held: Mapping[Ref, RecordText], found: Lineage, every: Telltales, rare: Telltales
    ) -> None:
        for ref, copies in found.copies.items():
            cases = erasing.report_texts(changes, lineage.reports_named(held[ref]) - found.origins)
            own = {phrase for saved in cases for phrase in lineage.own_words(saved, every)}
            taken = [(copy.fields, lineage.to_take_out(copy, every, rare, own)) for copy in copies]
            if not _rewrite(changes, held[ref], taken):
                continue
            self._result.copies.append(ref)
            left = changes.body(body_of(ref[0]), ref[1])
            if isinstance(left, Rule) and left.text == ERASED:
                changes.set_retracted(Rule, ref[1], True, "what it said was erased")
            for echo in sorted(lineage.echoes(held[ref]) & held.keys()):
                if _rewrite(changes, held[echo], [(list(held[echo].bodies[-1]), words) for _, words in taken]):
                    self._result.copies.append(echo)
                if all((one.body.kind, one.key) != echo for one in left.echoes(ref[1], "")):
                    changes.set_retracted(body_of(echo[0]), echo[1], True, "what it told of was erased")

    def _clean_reviews(
        self, changes: Changes, held: Mapping[Ref, RecordText], found: Lineage, rare: Telltales
    ) -> list[RecordText]:
        """Returns how they read before, which is how reports quote them."""
        before = []
        for id, text in self._reviews.items():
            review = held[Review.kind, id]
            before.append(replace(review, bodies=[{"text": body["text"]} for body in review.bodies]))
            changes.blank(Review, id, {"text": rare.out_of(text)})  # the belief may still have rested on a copy
            found.further |= erasing.citing(changes, [(Review.kind, id)])
            self._result.copies = list(dict.fromkeys([*self._result.copies, (Review.kind, id)]))
        return before

    def _clean_report(
        self,
        changes: Changes,
        saved: ReportText,
        quoted: Sequence[RecordText],
        found: Lineage,
        every: Telltales,
        rare: Telltales,
    ) -> ReportText:
        """Only a report that is linked to the record changes. In any other, the same word is no copy."""
        is_origin, is_direct = saved.id in found.origins, found.is_direct(saved.id)
        report, case = saved.report, saved.case
        carried = {name: case[name] for name in erasing_at(saved.desk).carried if name in case} if self._lost else {}
        carried = {name: value for name, value in carried.items() if _texts(value) & self._lost}
        if not (is_direct or saved.id in found.further or carried):
            return saved
        words = replace(rare, keys=frozenset(), values=frozenset())
        words = replace(words, names=every.names) if is_origin else words.less(lineage.own_words(saved, rare))
        for text in quoted:
            scrubber = Scrubber(text.kind, text.key, text.bodies, None if is_origin else saved.case)
            clean = scrubber.report(Report.model_validate(report), fixed_choices(saved.desk))
            report, case = (
                clean.model_dump(mode="json", exclude={"withdrawn"}),
                scrubber.json(case) if is_origin else case,
            )
        refs = [item.get("record") for item in report["evidence"]]
        report = words.out_of(report) | {"author": saved.author, "id": saved.id}
        for item, ref in zip(report["evidence"], refs, strict=True):
            item["record"] = ref
        case = words.out_of(case) if is_origin else case | words.out_of(carried)
        if not is_direct and (report, case) == (saved.report, saved.case):
            return saved
        self._lost |= _texts([saved.report, saved.case]) - _texts([report, case])
        erasing.rewrite_report(changes, saved.id, report, case)
        self._result.reports.append(saved.id)
        return replace(saved, report=report, case=case)

    def _remove(self, changes: Changes, gone: Sequence[RecordText]) -> None:
        kind = self._record.body.kind
        quotes = _sharing_words([[text.key, *(list(body.values()) for body in text.bodies)] for text in gone], kind)
        mappings.scrub(changes, kind, quotes)
        for text in reversed(gone):
            import_log.scrub_names(changes, text.kind, text.key, quotes)
            with suppress(BadInput):  # it was an echo of one before it
                changes.erase(body_of(text.kind), text.key)


def _rewrite(changes: Changes, text: RecordText, taken: Sequence[tuple[Sequence[str], Telltales]]) -> bool:
    """Whether any revision lost something."""
    kind, tidy = body_of(text.kind), erasing_at(lineage.desk_holding(text)).tidy

    def clean(body: Json) -> Json:
        left = body
        for fields, words in taken:
            left = left | {name: words.out_of(left[name]) for name in fields if name in left}
        with suppress(ValidationError):  # it then stays, and is listed
            return body if left == body else tidy(kind.model_validate(left)).model_dump(mode="json")
        return body

    reason = partial(_reason_without, [words for _, words in taken])
    if all(clean(body) == body for body in text.bodies) and list(map(reason, text.reasons)) == text.reasons:
        return False
    changes.rewrite(kind, text.key, clean, reason)
    return True


def _texts(value: Any) -> set[str]:
    return {text for _, text in strings(value)}


def _reason_without(taken: Sequence[Telltales], why: str) -> str:
    """What was done stays, and the note after it may go."""
    done, colon, note = why.partition(": ")
    for words in taken:
        note = words.out_of(note)
    return done + colon + note


def _sharing_words(told: Any, kind: str) -> Callable[[str], bool]:
    """Whether a short text, such as a file's name, has a word of these. To lose a name too many is the lesser harm."""

    def words(text: str) -> set[str]:
        return {word for word in slug(text).split("-") if len(word) > 2 or not word.isascii()}

    theirs = words(re.sub(r"\\[nrt]", " ", json.dumps(told, ensure_ascii=False))) - {kind, "null", "the", "and"}
    return lambda text: bool(words(text) & theirs)


def _beliefs_resting_on(caller: Caller, desk: str, record: Record[Any]) -> list[Ref]:
    """As reports cite them. It may have been retracted since they relied on it."""
    if not record.body.standing.may_be_precedent:
        return []
    counting = Supposing(caller.required_workspace(), [Draft(record.key, record.body, record.source)], [])
    return [
        (BELIEFS, belief.id)
        for belief in derive(caller, desk, counting)
        if any((one.body.kind, one.key) == (record.body.kind, record.key) for one in (*belief.support, *belief.against))
    ]


def _reviews_quoting(caller: Caller, desk: str, erased: list[Ref]) -> dict[str, str]:
    """A review quotes its belief, perhaps in this record's words. By id, how each such belief reads without it."""
    workspace = caller.required_workspace()
    reviewed = (
        [held for held in beliefs(caller, desk) if held.review] if Records(workspace).find(Review, limit=1) else []
    )
    quoting = [held.id for held in reviewed if any((item.kind, item.key) in erased for item in held.cited)]
    if not quoting:
        return {}
    left = {belief.id: belief.text for belief in derive(caller, desk, Supposing(workspace, [], erased))}
    return {id: left.get(id, ERASED) for id in quoting}


def _take_out_of_hindsight(caller: Caller, refs: Sequence[Ref]) -> str:
    """Says so if another copy of the installation keeps its own there."""
    workspace, memory = caller.required_workspace(), caller.services.memory
    memory.sync_latest(workspace, caller.waits, [record_id(workspace, *ref) for ref in refs])
    bank = memory.bank(workspace, caller.waits)
    learned.delete_mental_models(bank)
    for desk in DESKS:
        replace(bank, id=scratch_id(workspace, desk.name)).delete()
    return OTHER_COPIES if other_copies(caller) else ""
