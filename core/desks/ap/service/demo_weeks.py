"""The demo's past weeks, worked through in the queue. The seeds hold what people said; the desk decides the rest."""

import csv
from collections import defaultdict
from dataclasses import replace
from datetime import timedelta
from typing import cast

from core.desks.ap.case import Bill
from core.desks.ap.records.history import Decided
from core.desks.ap.service import checking, payments
from core.desks.ap.service.decisions import decide
from core.desks.ap.service.queue import check, queue
from core.desks.ap.service.uploads import read
from core.engine.callers import Caller
from core.engine.demo import SEEDS, seed, weeks_behind
from core.engine.imports import import_file
from core.engine.replays import without_hindsight
from core.evidence import clock
from core.evidence.readings import Reply

_FOLDER = SEEDS / "ap" / "past-weeks"


def work_past_weeks(caller: Caller) -> None:
    """Once a week, the week's invoices are checked. The approved ones are paid today.

    A queue that is in use is left alone, since its own invoices would be judged in the past and paid too.
    """
    caller.require("manager", "ap")
    if queue(caller, everything=True):
        return
    for kind in ("vendors", "orders", "receipts"):
        import_file(caller, kind, seed(caller, _FOLDER / f"{kind}.csv"))
    bills = [bill for bill in read(caller, seed(caller, _FOLDER / "invoices.csv")) if isinstance(bill, Bill)]
    latest = max(bill.invoice.date for bill in bills)
    last_check = clock.today() - timedelta(weeks=weeks_behind(caller))
    weeks_back: dict[int, list[Bill]] = defaultdict(list)
    for bill in bills:
        weeks_back[(latest - bill.invoice.date).days // 7].append(bill)
    for back in sorted(weeks_back, reverse=True):
        with clock.backdated(last_check - timedelta(weeks=back)):
            check(caller, weeks_back[back])
            _review(without_hindsight(caller))
    if number := payments.export(caller):
        payments.handed_over(caller, number)


def _review(caller: Caller) -> None:
    """What the desk did not ask is not answered, and what it cleared is not decided."""
    answers = _rows("answers.csv")
    for asked in checking.questions(caller):
        checking.take(caller, [Reply(asked.id, answer) for about, answer in answers if about in asked.quote])
    waiting = {item.invoice.number: item.id for item in queue(caller)}
    for number, decision, reviewer, note in _rows("decisions.csv"):
        if number in waiting:
            decide(replace(caller, actor=reviewer), [waiting[number]], cast(Decided, decision), note)


def _rows(name: str) -> list[list[str]]:
    """Below the file's title and its headings."""
    return list(csv.reader((_FOLDER / name).read_text("utf-8").splitlines()[2:]))
