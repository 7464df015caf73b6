"""The commands `metric` and `metrics`, and this desk's part of `record`."""

import datetime
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from core.cli.answers import Encoding, Out, check_switches, run_desk
from core.cli.common import (
    Compare,
    DateOrder,
    DecimalMark,
    HiddenRows,
    Json,
    Mapping,
    NoMemory,
    Workspace,
    announce_memory,
    day_option,
    emit,
    emit_recorded,
    pairs,
    upload_of,
)
from core.desks.metric.case import inquiry
from core.desks.metric.case.inquiry import Definition, Inquiry
from core.desks.metric.details import MetricDetails
from core.desks.metric.rules.rows import segment_name
from core.desks.metric.service import connections, definitions, follow_ups, inquiries, investigations, meanings, scans
from core.desks.metric.service.column_answers import remember_column
from core.desks.metric.service.rival_dates import WhichDate
from core.desks.metric.service.saved import metric_in, saved_metric, saved_metrics
from core.desks.metric.service.specs import Spec
from core.desks.metric.service.tables import Source, Warehouse
from core.engine import answers, callers
from core.engine.callers import DEFAULT_WORKSPACE, Caller
from core.errors import BadInput
from core.evidence.export import notices
from core.intake.options import ReadOptions

commands = typer.Typer()
recording = typer.Typer()
group = typer.Typer(help="Saved metrics, connections, formats and follow-ups.")
commands.add_typer(group, name="metrics")


def _option(flag: str, metavar: str, help: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=help)


File = Annotated[
    str,
    typer.Argument(
        metavar="FILE",
        help="CSV, gzipped CSV, Excel or Parquet; a saved metric's name; or, with --connection, a table.",
    ),
]
Value = Annotated[str | None, _option("--value", "EXPR", "A column or arithmetic on columns.")]
Per = Annotated[str | None, _option("--per", "EXPR", "Makes it a ratio of sums.")]
Measure = Annotated[
    inquiry.Measure | None,
    typer.Option("--measure", help="Default: read from the column, or ratio with --per."),
]
By = Annotated[list[str] | None, _option("--by", "A,B", "The dimensions. Default: suggested from the table.")]
Date = Annotated[str | None, _option("--date", "COL", "Dates, timestamps or epoch seconds.")]
Expected = Annotated[str | None, _option("--expected", "COL", "A forecast or budget, as the baseline.")]
Where = Annotated[list[str] | None, _option("--where", "CONDITION", "Such as region=South or Quantity>0.")]
Roles = Annotated[list[str] | None, _option("--role", "ROLE=COL", f"{', '.join(inquiry.ROLES)}.")]
Links = Annotated[list[str] | None, _option("--link", "KIND=FILE", "A table of stock, prices or loads.")]
Calendar = Annotated[str | None, _option("--calendar", "CODE", "Public holidays, such as US or GB-ENG.")]
Zone = Annotated[str | None, _option("--time-zone", "ZONE", "In which days begin, such as Europe/London.")]
Stored = Annotated[str | None, _option("--stored-in", "ZONE", "Of timestamps that name no zone, if not --time-zone.")]
Week = Annotated[str | None, _option("--week-starts", "DAY", "Default: Monday.")]
Currency = Annotated[str | None, _option("--currency", "CODE", "For showing amounts.")]
Connection = Annotated[str | None, _option("--connection", "NAME", "FILE and links are tables of this warehouse.")]
Sheet = Annotated[str | None, _option("--sheet", "NAME", "Of a workbook with several tables.")]
For = Annotated[str, _option("--for", "WHO", "Print the answer in this stakeholder's stored format.")]
AllChecks = Annotated[bool, typer.Option("--all-checks", help="Do not stop early, whatever memory suggests.")]
Means = Annotated[list[str] | None, _option("--means", "WORD=MEANING", "Explains a word of the question, once.")]
Columns = Annotated[
    list[str] | None,
    _option("--column", "NAME=WHAT", "Says once what it is: flow, level, rate, date, money, number or USD."),
]
ReportId = Annotated[str, typer.Argument(metavar="REPORT-ID")]


@commands.command()
def metric(
    file: File, value: Value = None, per: Per = None, measure: Measure = None, by: By = None, date: Date = None,
    period: Annotated[str, _option("--period", "P", "2011-W49, 2011-11, a date, or START..END.")] = "",
    baseline: Annotated[str, _option("--baseline", "P", "A period, previous, last-year or forecast.")] = "",
    expected: Expected = None, where: Where = None, role: Roles = None, link: Links = None, calendar: Calendar = None,
    question: Annotated[str, _option("--ask", "QUESTION", "In place of --period and --where.")] = "",
    like: Annotated[str | None, _option("--metric", "NAME", "Read FILE as this saved metric.")] = None,
    time_zone: Zone = None, stored_zone: Stored = None, week_starts: Week = None, currency: Currency = None,
    connection: Connection = None, audience: For = "", all_checks: AllChecks = False, sheet: Sheet = None,
    mapping: Mapping = None, date_order: DateOrder = None, decimal: DecimalMark = None, out: Out = None,
    encoding: Encoding = None, means: Means = None, no_memory: NoMemory = False, compare: Compare = False,
    column: Columns = None, hidden_rows: HiddenRows = None, workspace: Workspace = DEFAULT_WORKSPACE,
    as_json: Json = False,
) -> None:  # fmt: skip
    """Find why a metric moved."""
    check_switches(no_memory, compare)
    caller = callers.connect(workspace)
    spec = Spec(
        value=value, per=per, measure=measure, by=_split(by), date=date, expected=expected, roles=_roles(role),
        calendar=calendar, time_zone=time_zone, stored_zone=stored_zone, week_starts=week_starts, currency=currency,
    )  # fmt: skip
    defined = _defined(
        caller,
        file,
        connection,
        spec,
        _options(sheet, encoding, date_order, decimal, mapping, hidden_rows),
        link,
        column,
        like,
        bool(question),
    )
    _remember(caller, defined, means)
    case = inquiries.inquire(
        caller, defined, period, baseline=baseline or ("forecast" if expected else ""), where=where or (),
        question=question, audience=audience, all_checks=all_checks, keep=not (no_memory or compare),
    )  # fmt: skip
    _answer(caller, case, no_memory, compare, out, as_json)


@group.command()
def ask(
    question: Annotated[str, typer.Argument(metavar="QUESTION")], audience: For = "", all_checks: AllChecks = False,
    means: Means = None, out: Out = None, no_memory: NoMemory = False, compare: Compare = False,
    column: Columns = None, workspace: Workspace = DEFAULT_WORKSPACE, as_json: Json = False,
) -> None:  # fmt: skip
    """Ask about a saved metric in plain words."""
    check_switches(no_memory, compare)
    caller = callers.connect(workspace)
    defined = _explained(caller, partial(definitions.define, caller, like=metric_in(caller, question)), column)
    _remember(caller, defined, means)
    keep = not (no_memory or compare)
    case = inquiries.inquire(caller, defined, question=question, audience=audience, all_checks=all_checks, keep=keep)
    _answer(caller, case, no_memory, compare, out, as_json)


@group.command()
def save(
    name: Annotated[str, typer.Argument(metavar="NAME")], file: File, value: Value = None, per: Per = None,
    measure: Measure = None, by: By = None, date: Date = None, expected: Expected = None, where: Where = None,
    role: Roles = None, link: Links = None, calendar: Calendar = None, time_zone: Zone = None,
    stored_zone: Stored = None, week_starts: Week = None, currency: Currency = None, connection: Connection = None,
    sheet: Sheet = None, mapping: Mapping = None, date_order: DateOrder = None, decimal: DecimalMark = None,
    encoding: Encoding = None, column: Columns = None, hidden_rows: HiddenRows = None,
    workspace: Workspace = DEFAULT_WORKSPACE, as_json: Json = False,
) -> None:  # fmt: skip
    """Save a metric's definition. Its file is read again each time that it is asked about."""
    caller = callers.connect(workspace)
    spec = Spec(
        value=value, per=per, measure=measure, by=_split(by), date=date, expected=expected, roles=_roles(role),
        calendar=calendar, time_zone=time_zone, stored_zone=stored_zone, week_starts=week_starts, currency=currency,
        where=tuple(where) if where else None,
    )  # fmt: skip
    defined = _defined(
        caller,
        file,
        connection,
        spec,
        _options(sheet, encoding, date_order, decimal, mapping, hidden_rows),
        link,
        column,
    )
    saved = investigations.save_metric(caller, defined, name)
    emit(as_json, saved.to_json(), f"Saved. {saved.body.account()}")


@group.command()
def scan(
    names: Annotated[list[str] | None, typer.Argument(metavar="[NAME]...", help="Default: every saved metric.")] = None,
    fail_on_unusual: Annotated[bool, typer.Option("--fail-on-unusual", help="Exit with 1 if one is unusual.")] = False,
    workspace: Workspace = DEFAULT_WORKSPACE,
    as_json: Json = False,
) -> None:
    """Investigate each saved metric's latest period, and list the unusual ones first."""
    found = scans.scan(callers.connect(workspace), names or ())
    lines = [
        f"{'FAILED' if one.error else 'UNUSUAL' if one.unusual else 'usual':<8} {one.account()} {one.report}".rstrip()
        for one in found
    ]
    emit(as_json, found, "\n".join(lines) or f"No metric is saved in {workspace}.")
    if any(one.error for one in found):
        raise typer.Exit(2)
    if fail_on_unusual and any(one.unusual for one in found):
        raise typer.Exit(1)


@group.command("list")
def list_all(workspace: Workspace = DEFAULT_WORKSPACE, as_json: Json = False) -> None:
    """List the saved metrics, the connections and the formats."""
    caller = callers.connect(workspace)
    metrics = saved_metrics(caller)
    names = connections.connections(caller)
    forms = investigations.formats(caller)
    lines = [
        *(f"metric      {found.name}: {found.formula} in {found.table.name}" for found in metrics),
        *(f"connection  {name}" for name in names),
        *(f"format      {form.account()}" for form in forms),
    ]
    text = "\n".join(lines) or f"Nothing in {workspace}."
    emit(as_json, {"metrics": metrics, "connections": names, "formats": forms}, text)


@group.command()
def suggest(
    file: File, connection: Connection = None, sheet: Sheet = None, date_order: DateOrder = None,
    decimal: DecimalMark = None, encoding: Encoding = None, hidden_rows: HiddenRows = None,
    workspace: Workspace = DEFAULT_WORKSPACE, as_json: Json = False,
) -> None:  # fmt: skip
    """Show a table's columns, and the metric that they suggest."""
    options = _options(sheet, encoding, date_order, decimal, None, hidden_rows)
    columns, spec = definitions.suggestions(callers.connect(workspace), _source(file, connection), options)
    parts = {"value": spec.value, "date": spec.date, "by": ",".join(spec.by or ()), "expected": spec.expected}
    lines = [
        f"Columns: {', '.join(f'{name} ({kind})' for name, kind in columns.items())}",
        *(f"--{part} {text}" for part, text in parts.items() if text),
        *(f"--role {role}={name}" for role, name in spec.roles.items()),
    ]
    emit(as_json, {"columns": columns, **spec.model_dump(include={*parts, "roles"})}, "\n".join(lines))


@group.command()
def connect(
    name: Annotated[str, typer.Argument(metavar="NAME")],
    remove: Annotated[bool, typer.Option("--remove", help="Forget it.")] = False,
    workspace: Workspace = DEFAULT_WORKSPACE,
    as_json: Json = False,
) -> None:
    """Name a warehouse. Its address is read from the input, to keep it out of the shell's history.

    postgresql://USER:PASSWORD@HOST/DATABASE, sc://HOST:PORT for Spark Connect, or local for Spark on this machine.
    """
    caller = callers.connect(workspace)
    if remove:
        connections.remove_connection(caller, name)
    else:
        address = typer.prompt("Address", hide_input=True, err=True) if sys.stdin.isatty() else sys.stdin.readline()
        connections.add_connection(caller, name, address)
    emit(
        as_json,
        {"connections": connections.connections(caller)},
        f"{name} is {'removed' if remove else 'connected'}.",
    )


@group.command("format")
def set_format(
    audience: Annotated[str, typer.Argument(metavar="WHO")],
    lines: Annotated[int | None, typer.Option(help="1 to 5. Default: every check in detail.")] = None,
    workspace: Workspace = DEFAULT_WORKSPACE,
    as_json: Json = False,
) -> None:
    """Store how a stakeholder likes an answer, for --for."""
    stored = investigations.set_format(callers.connect(workspace), audience, lines=lines)
    emit(as_json, stored.to_json(), stored.body.account())


@group.command()
def rest(report_id: ReportId, out: Out = None, workspace: Workspace = DEFAULT_WORKSPACE, as_json: Json = False) -> None:
    """Answer a report's question again, with the checks that it skipped."""
    caller = callers.connect(workspace)
    case, _ = follow_ups.reopened(caller, report_id)
    _answer(
        caller, case.model_copy(update={"all_checks": True}), no_memory=False, compare=False, out=out, as_json=as_json
    )


@group.command()
def drill(
    report_id: ReportId, by: Annotated[str, _option("--by", "COL", "Any column of the table.")], where: Where = None,
    workspace: Workspace = DEFAULT_WORKSPACE, as_json: Json = False,
) -> None:  # fmt: skip
    """Split a report's change by one column."""
    caller = callers.connect(workspace)
    case, _ = follow_ups.reopened(caller, report_id)
    rows = follow_ups.drill_down(caller, case, by, where=where or ())
    lines = [f"{case.metric.show(row['change'], signed=True):>16}  {segment_name(row)}" for row in rows]
    emit(as_json, rows, "\n".join(lines))


@group.command("follow-up")
def follow_up(
    report_id: ReportId, question: Annotated[str, typer.Argument(metavar="QUESTION")],
    workspace: Workspace = DEFAULT_WORKSPACE, as_json: Json = False,
) -> None:  # fmt: skip
    """Ask more about a report, such as "by channel" or "was it pricing in the North?"."""
    caller = callers.connect(workspace)
    answer = follow_ups.follow_up(caller, *follow_ups.reopened(caller, report_id), question)
    lines = [f"  - {claim.text} [{claim.basis}]" for claim in answer.claims]
    emit(as_json, answer, "\n".join([answer.summary, *lines, *notices(answer)]))


@recording.command()
def record(
    report_id: ReportId,
    cause: Annotated[str | None, _option("--cause", "CAUSE", "To correct it. Default: the report's verdict.")] = None,
    note: Annotated[str, _option("--note", "TEXT", "What you found.")] = "",
    unreliable: Annotated[str, _option("--unreliable", "TEXT", "A note on a source that cannot be trusted.")] = "",
    ruled_out: Annotated[list[str] | None, _option("--ruled-out", "CAUSE", "What you ruled out yourself.")] = None,
    on: Annotated[datetime.date | None, day_option("When it was confirmed. Default: today.")] = None,
    workspace: Workspace = DEFAULT_WORKSPACE,
    as_json: Json = False,
) -> None:
    """Confirm or correct the cause that a report found."""
    caller = callers.connect(workspace)
    stored = investigations.record(
        caller, report_id, cause=cause, note=note, unreliable=unreliable, ruled_out=_split(ruled_out) or (), on=on
    )
    emit_recorded(caller, stored, as_json)


def _split(given: list[str] | None) -> tuple[str, ...] | None:
    """A flag that may be repeated, or hold several names between commas."""
    return None if given is None else tuple(part.strip() for text in given for part in text.split(",") if part.strip())


def _roles(given: list[str] | None) -> dict[str, str]:
    return pairs(given, "--role", "ROLE=COL")


def _options(
    sheet: Sheet,
    encoding: Encoding,
    date_order: DateOrder,
    decimal: DecimalMark,
    mapping: Mapping,
    hidden_rows: HiddenRows,
) -> ReadOptions:
    chosen = pairs(mapping, "--map", "OURS=THEIRS")
    return ReadOptions(
        sheet=sheet, encoding=encoding, date_order=date_order, decimal=decimal, map=chosen, hidden_rows=hidden_rows
    )


def _source(file: str, connection: str | None) -> Source:
    if connection:
        return Warehouse(connection, file)
    return upload_of(file) if file == "-" else Path(file)  # a path is not read into memory


def _defined(
    caller: Caller, file: str, connection: str | None, spec: Spec, options: ReadOptions,
    link: list[str] | None, column: Columns, like: str | None = None, asked: bool = False,
) -> Definition:  # fmt: skip
    links = {kind: _source(name, connection) for kind, name in pairs(link, "--link", "KIND=FILE").items()}
    if not connection and not Path(file).exists() and _is_saved(caller, file):
        source, like = None, file
    else:
        source = _source(file, connection)
    saved = saved_metric(caller, like) if like else None
    define = inquiries.define_for_questions if asked else definitions.define
    return _explained(caller, partial(define, caller, source, spec, options, links=links, like=saved), column)


def _explained(caller: Caller, define: Callable[[], Definition], column: Columns) -> Definition:
    """An answer is kept for the table's columns, so the table is opened first, and then read in its light."""
    if not column:
        return define()
    try:
        table = define().table
    except WhichDate as question:
        table = question.table
    for text in column:
        name, is_a_pair, answer = text.rpartition("=")
        if not is_a_pair:
            raise BadInput(f"--column takes NAME=WHAT, and not {text}.")
        remember_column(caller, table, name, answer)
    return define()


def _remember(caller: Caller, metric: Definition, means: Means) -> None:
    for text in means or ():
        word, is_a_pair, meaning = text.partition("=")
        if not is_a_pair:
            raise BadInput(f"--means takes WORD=MEANING, and not {text}.")
        meanings.remember_word(caller, metric, word, meaning)


def _is_saved(caller: Caller, name: str) -> bool:
    return any(metric.name.casefold() == name.casefold() for metric in saved_metrics(caller))


def _answer(caller: Caller, case: Inquiry, no_memory: bool, compare: bool, out: Path | None, as_json: bool) -> None:
    if case.audience and no_memory:
        raise BadInput("--for reads a stored format, so it cannot take --no-memory.")
    if case.audience and not (compare or out or as_json):
        announce_memory(caller)
        emit(False, None, MetricDetails.of(answers.answer(caller, case, model=False)).brief)
    else:
        run_desk(caller, case, no_memory, compare, out, as_json)
