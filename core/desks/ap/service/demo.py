"""The demo's invoices of this week, and the part of its history that keeps its dates."""

import re

from core.desks.ap.case import Bill
from core.desks.ap.service.demo_weeks import work_past_weeks
from core.desks.ap.service.queue import check
from core.desks.ap.service.uploads import read
from core.engine.callers import Caller
from core.engine.contract import Headline
from core.engine.demo import SEEDS, examples, seed
from core.engine.imports import import_file
from core.evidence.report import Report

_THIS_WEEK = SEEDS / "ap" / "this-week"
_UNDER_CONTRACT = "Ferrostock Metals"
_ORDER = re.compile(r"PO-\d+")


def keeps_its_dates() -> set[str]:
    """The example file never moves. Nor may what it bills or repeats, or the story of the policy that it breaks."""
    orders, posted = ((SEEDS / "ap" / name).read_text("utf-8") for name in ("orders.csv", "invoices.csv"))
    unbilled = set(_ORDER.findall(orders)) - set(_ORDER.findall(posted))
    its_orders = (order for line in orders.splitlines() if _UNDER_CONTRACT in line for order in _ORDER.findall(line))
    return {_UNDER_CONTRACT, *its_orders, *unbilled, *_ORDER.findall(examples("ap")[0].read_text("utf-8"))}


def finish_demo(caller: Caller) -> None:
    """Work through the past weeks, and put in the queue those invoices of this week that need a person."""
    caller.require("manager", "ap")
    work_past_weeks(caller)
    for kind in ("orders", "receipts"):
        import_file(caller, kind, seed(caller, _THIS_WEEK / f"{kind}.csv"))
    check(caller, _bills(caller, "waiting.csv"))


def prepared_case(caller: Caller) -> Bill:
    """An invoice with an exception that reviewers' decisions clear."""
    return _bills(caller, "tour.csv")[0]


def headline(report: Report) -> Headline:
    return Headline("Clears by itself" if report.verdict == "auto_approve" else "Waits for a person", report.summary)


def _bills(caller: Caller, name: str) -> list[Bill]:
    return [bill for bill in read(caller, seed(caller, _THIS_WEEK / name)) if isinstance(bill, Bill)]
