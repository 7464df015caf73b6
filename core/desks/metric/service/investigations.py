"""What an analyst stores: a metric, a confirmed cause, a stakeholder's format."""

from collections.abc import Sequence
from datetime import date

from core.desks.metric.case.inquiry import PREVIOUS, Definition
from core.desks.metric.details import MetricDetails
from core.desks.metric.reading.importers import cause_named
from core.desks.metric.records import (
    CAUSE_WORDS,
    CAUSES,
    Format,
    Investigation,
    SavedMetric,
    Scan,
    direction_of,
    metric_label,
)
from core.desks.metric.service.connections import home
from core.desks.metric.service.follow_ups import reopened
from core.desks.metric.service.stored_tables import kept
from core.desks.metric.service.storing import store
from core.engine import answers
from core.engine.callers import Caller, stored
from core.errors import BadInput
from core.evidence.clock import happened_on
from core.evidence.records import Record, slug
from core.evidence.redaction import redact
from core.evidence.wording import counted
from core.evidence.work import EARLIER_REPORTS, Waiting
from core.intake.validation import validated
from core.ledger.changes import changing
from core.ledger.records import Records

LATEST = 50  # reports, among which Home and a scan look for those that wait
_LONGEST_NAME = 100


def save_metric(caller: Caller, metric: Definition, name: str) -> Record[SavedMetric]:
    """Save a definition under a name, with a copy of its table. Saved again, it is revised."""
    caller.require("analyst", "metric")
    name = " ".join(name.split())
    if not any(map(str.isalnum, name)) or len(name) > _LONGEST_NAME:
        raise BadInput(f"Give the metric a name of up to {_LONGEST_NAME} characters.")
    if not metric.date and not metric.expected:
        raise BadInput("A saved metric needs a date column, or a forecast column.")
    named = kept(caller, metric).model_copy(update={"name": name, "suggested": ()})
    workspace, key = caller.open_workspace(), slug(name)
    before, scanned = Records(workspace).get(SavedMetric, key), Records(workspace).get(Scan, key)
    saved = store(caller, key, SavedMetric(definition=named, home=str(home(caller))), "saved the metric")
    if before and before.revision != saved.revision and scanned and not scanned.retracted:
        with changing(workspace, caller.actor) as changes:
            changes.set_retracted(Scan, key, True, "the metric was saved again")
    return saved


def record(
    caller: Caller,
    report_id: str,
    *,
    cause: str | None = None,
    note: str = "",
    unreliable: str = "",
    ruled_out: Sequence[str] = (),
    on: date | None = None,
) -> Record[Investigation]:
    """Confirm a report's cause, or correct it. Said again of the same question, it revises the same record."""
    caller.require("analyst", "metric")
    case, report = reopened(caller, report_id)
    found = _cause(cause or report.verdict)
    details = MetricDetails.of(report)
    checks, reading = details.checks, details.reading
    # Only what a check really ruled out, or the analyst did. What was skipped stays open.
    by_checks = [check.name for check in checks if check.result == "ruled_out" and check.name in CAUSES]
    excluded = [*(name for name in by_checks if name != found), *map(_cause, ruled_out)]
    fields = {
        "metric": case.metric.title,
        "formula": case.metric.formula,
        "period": reading.period,
        "baseline": "" if case.baseline == PREVIOUS or not case.period else case.baseline,
        "where": " & ".join(reading.where),
        "direction": direction_of(details.change),
        "cause": found,
        "ruled_out": tuple(dict.fromkeys(excluded)),
        "unreliable": redact(" ".join(unreliable.split())),
        "note": redact(" ".join(note.split())),
        "confirmed_on": happened_on(on),
        "report": report_id,
        "proposed": report.verdict,
        "seconds": {check.name: check.seconds for check in checks if check.result != "skipped"},
        "case": case.model_dump_json(exclude_defaults=True),
    }
    body = validated(Investigation, fields)
    before = recorded_from(caller, report_id)
    return store(caller, before.key if before else body.natural_key(), body, f"confirmed after {report_id}")


def recorded_from(caller: Caller, report_id: str) -> Record[Investigation] | None:
    """The investigation that was confirmed after this report, if one was."""
    caller.require("viewer", "metric")
    return next(iter(stored(caller, Investigation, f"report:{report_id}")), None)


def set_format(caller: Caller, audience: str, *, lines: int | None = None) -> Record[Format]:
    """Store how many lines a stakeholder wants. With no number, they get every check in detail."""
    caller.require("analyst", "metric")
    if not any(map(str.isalnum, audience)):
        raise BadInput("Say whom the format is for.")
    body = validated(Format, {"audience": " ".join(audience.split()), "lines": lines})
    return store(caller, body.natural_key(), body, "set the format")


def formats(caller: Caller) -> list[Format]:
    """The stakeholders' stored formats."""
    caller.require("viewer", "metric")
    return [found.body for found in stored(caller, Format)]


def waiting(caller: Caller) -> list[Waiting]:
    """For Home: the unusual metrics, and how many questions were answered lately and have no confirmed cause."""
    caller.require("viewer", "metric")
    saved = {found.key for found in stored(caller, SavedMetric)}
    unusual = [found.body for found in stored(caller, Scan) if found.body.unusual and found.key in saved]
    alerts = [Waiting(_alert(one), report=one.report) for one in unusual if not _is_settled(caller, one)]
    return [*alerts, *_unconfirmed(caller)]


def _alert(scan: Scan) -> str:
    """A verdict may be only a part of the change, or only where it sits, so it is not called the cause."""
    finding = scan.verdict != "unexplained" and CAUSE_WORDS.get(scan.verdict)
    found = f"Main finding: {finding}" if finding else "No cause was found"
    return f"{scan.metric} is unusual in {scan.period}: {scan.change}. {found}."


def _is_settled(caller: Caller, scan: Scan) -> bool:
    """Whether that period's cause is confirmed, after the scan's own report or another."""
    confirmed = (found.body for found in stored(caller, Investigation, metric_label(scan.metric)))
    return any(one.period == scan.period and (not one.where or one.report == scan.report) for one in confirmed)


def _unconfirmed(caller: Caller) -> list[Waiting]:
    if not (lines := answers.reports(caller, "metric", limit=LATEST)):
        return []
    done = Records(caller.required_workspace()).labelled(Investigation, [f"report:{line.id}" for line in lines])
    confirmed = {found.body.report for found in done}
    count = len({line.title for line in lines} - {line.title for line in lines if line.id in confirmed})
    verb = "waits" if count == 1 else "wait"
    text = f"{counted(count, 'investigation')} {verb} for a confirmed cause."
    return [Waiting(text, count, EARLIER_REPORTS)] if count else []


def _cause(text: str) -> str:
    if name := cause_named(text):
        return name
    raise BadInput(f"There is no cause {text}. The causes are: {', '.join(CAUSES)}.")
