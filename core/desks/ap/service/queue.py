"""Putting invoices in the queue, and keeping its undecided ones judged by the books of today."""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from core.desks.ap.case import ApThresholds, Bill
from core.desks.ap.details import ApDetails
from core.desks.ap.records.queue import Queued
from core.desks.ap.rules.approvals import reads_otherwise, reopened
from core.desks.ap.rules.judgement import Judgement
from core.desks.ap.rules.recheck import cautions_of
from core.desks.ap.service.context import with_context
from core.desks.ap.service.run import Run, approved_for
from core.desks.ap.service.teaching import teach
from core.engine.answers import answer_all, compare_all, lane, report_at
from core.engine.callers import Caller
from core.engine.configuration import thresholds
from core.errors import BadInput
from core.evidence.clock import today
from core.evidence.comparison import Comparison
from core.evidence.digests import digest
from core.evidence.records import Draft, Record
from core.evidence.report import Report
from core.ledger.books import Books
from core.ledger.changes import Changes, changing
from core.ledger.records import Records, Version, record_id
from core.ledger.reports import load_report, save_reports
from core.memory.history import History

_REPORT_ID = re.compile(r"r-[0-9a-f]{10}")

_judged_at: dict[str, object] = {}  # by workspace, the state of the ledger when its queue was last judged


def check(caller: Caller, bills: Sequence[Bill], *, memory: bool = True, save: bool = True) -> list[Report]:
    """A report for each, in the order given. An invoice that is decided already gives the report of its decision."""
    caller.require("analyst", "ap")
    if bills and memory and save:
        bills = _read_again(caller, bills)
    return answer_all(caller, bills, memory, model=False, save=save, queue=True)


def compare(caller: Caller, bills: Sequence[Bill]) -> list[Comparison]:
    """Each invoice with memory and without. Nothing is saved."""
    caller.require("analyst", "ap")
    return compare_all(caller, bills, model=False)


def queue(caller: Caller, *, everything: bool = False) -> list[Queued]:
    """The undecided invoices, or all, oldest first."""
    caller.require("viewer", "ap")
    if not (workspace := caller.existing_workspace()):
        return []
    refresh(caller)
    found = Records(workspace).find(Queued, None if everything else "undecided")
    return sorted((record.body for record in found), key=lambda item: item.sequence)


def opened(caller: Caller, id: str, *, context: bool = True) -> tuple[Bill, Report]:
    """An invoice's current report, with what Hindsight finds around it. That context is not saved."""
    caller.require("viewer", "ap")
    refresh(caller)
    item = find(caller, id).body
    report = _with_status(caller, item).model_copy(update={"saved": False})
    history, _ = lane(caller, memory=context, save=False)
    return item.bill, with_context(report, history) if history else report


def refresh(caller: Caller) -> None:
    """Judge the undecided invoices afresh, if any record or threshold has changed."""
    workspace, run = caller.required_workspace(), run_of(caller, [])
    version = Records(workspace).version()
    if _judged_at.get(workspace.id) != (version, run.limits, run.today):
        _judged_at[workspace.id] = _judge_afresh(caller, run, version), run.limits, run.today


@contextmanager
def deciding(caller: Caller, items: Collection[Queued]) -> Iterator[Changes]:
    """The transaction of a decision. It bears on no other vendor's invoices, unless it changes who is a known buyer."""
    workspace = caller.required_workspace()
    run = replace(run_of(caller, []), only={item.invoice.vendor for item in items})
    version, buyers = Records(workspace).version(), {item.invoice.buyer for item in items}

    def known_buyers() -> set[str]:
        return {buyer for buyer in buyers if buyer and approved_for(run.books, buyer)}

    if not (all_judged := _judged_at.get(workspace.id) == (version, run.limits, run.today)):
        _judge_afresh(caller, run, version)
    known = known_buyers()
    with changing(workspace, caller.actor) as changes:
        yield changes
    version = _judge_afresh(caller, run, changes.version_after(version))
    if all_judged and known == known_buyers():
        _judged_at[workspace.id] = version, run.limits, run.today


def find(caller: Caller, id: str) -> Record[Queued]:
    """By its id in the queue, by one of its reports, or by its number where only one invoice has it."""
    workspace = caller.required_workspace()
    if _REPORT_ID.fullmatch(id):
        id = ApDetails.of(report_at(caller, "ap", id).report).id
    if record := Records(workspace).get(Queued, id):
        return record
    for label in ("undecided", None):
        if numbered := [r for r in Records(workspace).find(Queued, label) if r.body.invoice.number == id]:
            break
    if len(numbered) != 1:
        which = f"Several invoices have the number {id}" if numbered else f"The queue has no invoice {id}"
        raise BadInput(f"{which}.", "List the ids with: precedent ap queue --all")
    return numbered[0]


def run_of(caller: Caller, bills: Sequence[Bill]) -> Run:
    limits = thresholds(caller, "ap")
    assert isinstance(limits, ApThresholds)
    return Run(bills, limits, Books(caller.existing_workspace()))


def enqueue(caller: Caller, changes: Changes, run: Run, history: History | None) -> Iterator[Report]:
    """Within the engine's transaction, so that two clerks cannot both bill the last unit."""
    caller.require("analyst", "ap")
    fresh, _ = _judge_queue(caller, changes, run, history)
    return (fresh.get(bill.id) or _with_status(caller, find(caller, bill.id).body, bill) for bill in run.bills)


def _read_again(caller: Caller, bills: Sequence[Bill]) -> list[Bill]:
    """A decided file that now reads otherwise, keyed or mapped anew, is judged as it reads now.

    Where it was paid, that waits until the money is recovered. It is then a new invoice.
    """
    workspace = caller.open_workspace()
    ids = [record_id(workspace, Queued.kind, bill.id) for bill in bills]
    now = dict(zip(ids, bills, strict=True))
    with changing(workspace, caller.actor) as changes:
        for id, record in Records(workspace).resolve(Queued, ids).items():
            item, invoice = record.body, now[id].invoice
            if item.undecided or not reads_otherwise(item.invoice, invoice):
                continue
            if item.recovery == "done":
                now[id] = Bill.of(invoice, now[id].file, item.id, invoice.model_dump_json())
            elif not item.batch:
                again = reopened(item, for_a_person=not item.auto_approved).model_copy(update={"invoice": invoice})
                changes.save([Draft(item.id, again, item.file)], "read again, with other values")
                teach(changes, item, again)
    return [now[id] for id in ids]


def _judge_afresh(caller: Caller, run: Run, version: Version) -> Version:
    """Again while any invoice closes, since that bears on those before it. Gives the version that this leaves."""
    any_closed = True
    while any_closed:
        with changing(caller.required_workspace(), caller.actor) as changes:
            _, any_closed = _judge_queue(caller, changes, run, lane(caller, memory=True, save=True)[0])
        version = changes.version_after(version)
    return version


def _judge_queue(caller: Caller, changes: Changes, run: Run, history: History | None) -> tuple[dict[str, Report], bool]:
    """Stores what is new or has changed. Returns those reports, and whether any invoice was closed."""
    last = Records(changes.workspace).count_kinds().get(Queued.kind, 0) if run.bills else 0
    changed: list[tuple[Queued, str]] = []  # each with its source
    answered: list[tuple[Report, Bill]] = []
    for judged in run.judge(history):
        if judged.queued is None:
            last += 1
        item = _queued(judged, last)
        if judged.queued is None or _has_changed(judged.queued.body, item):
            report = judged.report
            report.author = caller.actor
            report.saved = True
            report.details["status"] = item.status
            answered.append((report, judged.match.bill))
            changed.append((item, item.file))
        changed += [(old, item.file) for old in judged.replaced()]
    changes.save([Draft(item.id, item, source) for item, source in changed], why="checked")
    save_reports(changes, answered)
    return {bill.id: report for report, bill in answered}, any(not item.undecided for item, _ in changed)


def _queued(judged: Judgement, sequence: int) -> Queued:
    bill, report = judged.match.bill, judged.report
    said = json.dumps([report.verdict, [claim.text for claim in report.claims], report.details["lines"]])
    finding: dict[str, object] = {
        "invoice": bill.invoice,
        "verdict": report.verdict,
        "exceptions": judged.match.sizes,
        "reasoning": digest(said, 16),
        "report": report.id,
        "booked_to": judged.match.booked_to,
        "cautions": cautions_of(judged.decision),
    }
    if judged.queued:
        return judged.on(judged.queued.body.model_copy(update=finding), today())
    arrival = {"id": bill.id, "sequence": sequence, "file": bill.file, "table": bill.table, "arrived_on": today()}
    return judged.on(Queued.model_validate(arrival | finding), today())


def _has_changed(before: Queued, now: Queued) -> bool:
    """Every judging makes a new report, so that alone is no change."""
    return now.model_copy(update={"report": before.report}) != before


def _with_status(caller: Caller, item: Queued, given: Bill | None = None) -> Report:
    """The report of its decision, which must not pass for a fresh approval."""
    report = load_report(caller.required_workspace(), item.report)[0]
    report.details = ApDetails.of(report).model_copy(update={"status": item.status}).as_json()
    if not item.undecided and not item.auto_approved and item.status != "filed":
        by = "" if item.status == "replaced" else f" by {item.decided_by}, on {item.decided_on}"
        if report.verdict == "auto_approve" and not item.accepted:
            report.verdict, report.summary = "recommend_reject", "It was approved at first."
        report.summary += f" Since then it was {item.status}{by}."
    if given and item.batch:
        report.summary += f" It went out in batch {item.batch}, and is not paid again."
        if reads_otherwise(item.invoice, given.invoice):
            report.verdict = "escalate"
            report.summary += " It now reads otherwise than it was paid: void that batch, or undo and recover it."
    return report
