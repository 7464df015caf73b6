"""The demo's metric, and its prepared cases."""

import random
from collections.abc import Collection
from datetime import date, timedelta

from core.desks.metric.case.inquiry import Definition, Inquiry
from core.desks.metric.details import MetricDetails
from core.desks.metric.records import CAUSE_WORDS, SavedMetric
from core.desks.metric.service.definitions import define
from core.desks.metric.service.inquiries import inquire
from core.desks.metric.service.investigations import save_metric
from core.desks.metric.service.scans import scan
from core.desks.metric.service.specs import Spec
from core.desks.metric.service.storing import store
from core.engine.callers import Caller
from core.engine.contract import Headline, Scene
from core.engine.demo import SEEDS, seed, weeks_moved
from core.engine.demo_dates import moved
from core.evidence import clock
from core.evidence.events import Outage
from core.evidence.report import Report
from core.evidence.wording import counted
from core.intake.files import Upload
from core.ledger.records import Records

# Each under its label, with its week in the seeds. seeds/metric/generate.py says what happened in those weeks.
EXAMPLES = {
    "A drop in the South": "Why did revenue drop 19% in the South in 2026-W13?",
    "A short week": "Why was revenue down in 2026-W14?",
    "A gap": "Why did revenue fall in 2026-W22?",
    "A spike": "Why did revenue jump in the East in 2026-W28?",
    "The latest week": "Why is revenue down 60% in 2026-W50?",
}
_EASTER = "2026-04-03,2026-04-06"  # the shop was shut. Once these days are moved, they are no country's holidays
_ORDERS = "shop orders"  # listed after revenue, which the page then opens on


def example_metric(caller: Caller) -> Definition:
    """The revenue of an invented shop, which `EXAMPLES` ask about."""
    weeks = weeks_moved(caller)
    spec = Spec(
        name="revenue",
        value="revenue",
        date="date",
        by=("region", "channel", "product"),
        calendar=moved(_EASTER, weeks) if weeks else "GB-ENG",
        currency="GBP",
    )
    return define(caller, seed(caller, SEEDS / "metric" / "examples" / "sales.csv.gz"), spec)


def example_question(caller: Caller, label: str) -> str:
    weeks = weeks_moved(caller)
    return moved(EXAMPLES[label], weeks)


def example_case(caller: Caller, label: str, *, keep: bool = True) -> Inquiry:
    metric = example_metric(caller)
    return inquire(caller, metric, question=example_question(caller, label), keep=keep)


def finish_demo(caller: Caller) -> None:
    """Save the demo's two metrics, unless that was done before. One was unusual last week, and waits for a person."""
    caller.require("manager", "metric")
    records = Records(caller.open_workspace())
    if records.find(SavedMetric) or records.find(SavedMetric, retracted=True):
        return
    sunday = clock.today() - timedelta(clock.today().isoweekday())
    save_metric(caller, _daily_orders(caller, _ORDERS, sunday, silent=(3, 4)), _ORDERS)
    save_metric(caller, example_metric(caller), "revenue")
    [found] = scan(caller, [_ORDERS], save=False)  # a saved report would say that nothing is indexed yet
    store(caller, found.natural_key(), found, "scanned")


def prepared_case(caller: Caller) -> Inquiry:
    """For the tour. The demo's saved metric already holds the copy of its table."""
    return example_case(caller, "A drop in the South")


def headline(report: Report) -> Headline:
    checks = counted(MetricDetails.of(report).checks_run, "check")
    return Headline(f"{checks} run", f"Cause: {CAUSE_WORDS[report.verdict]}")


def outage_case(caller: Caller, day: date) -> Inquiry:
    """For the tour: one feed sent nothing on the table's last day."""
    metric = _daily_orders(caller, "daily revenue", day, silent=(0,))
    return inquire(caller, metric, period=day.isoformat(), keep=False)


def scenes(caller: Caller) -> list[Scene]:
    """For the tour's story: a table that lacks the rows which the crashed service did not load."""
    return [Scene("Metric why cites the outage", case=outage_case(caller, clock.today()), headline=_traced)]


def _traced(report: Report) -> Headline:
    cited = any(item.record and item.record.kind == Outage.kind for item in report.evidence)
    return Headline("Traced to the crash" if cited else "Not traced", f"Cause: {CAUSE_WORDS[report.verdict]}")


def _daily_orders(caller: Caller, name: str, last: date, silent: Collection[int]) -> Definition:
    """An invented table. The web shop has no rows on the `silent` days, which count back from the last."""
    chance, lines = random.Random(1), ["date,feed,region,revenue"]
    for back in range(70, -1, -1):
        for feed, size in (("web shop", 5200), ("tills", 3100), ("marketplace", 1400)):
            if back in silent and feed == "web shop":
                continue
            for region in ("North", "South"):
                lines.append(f"{last - timedelta(back)},{feed},{region},{size * chance.gauss(1, 0.04):.2f}")
    spec = Spec(name=name, value="revenue", date="date", by=("feed", "region"), currency="GBP")
    return define(caller, Upload("invented orders.csv", "\n".join(lines).encode()), spec)
