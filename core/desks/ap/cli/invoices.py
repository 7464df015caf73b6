"""ap read, check and confirm"""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, TypeAlias

import typer

from core.cli.answers import check_switches, comparison_text
from core.cli.common import (
    Compare,
    DateOrder,
    Json,
    NoMemory,
    Workspace,
    emit,
    pairs,
    reads_tables,
    upload_of,
    warn,
    without_collecting,
)
from core.desks.ap.case import Bill, Invoice
from core.desks.ap.details import ApDetails
from core.desks.ap.reading.archive import Unread
from core.desks.ap.records.printed import FIELDS, DraftInvoice, as_text
from core.desks.ap.service import checking, queue, uploads
from core.engine.callers import DEFAULT_WORKSPACE, Caller, connect
from core.errors import BadInput
from core.evidence.readings import Reading, reading_id
from core.evidence.report import Report
from core.evidence.wording import some
from core.intake.files import Upload
from core.intake.options import ReadOptions

commands = typer.Typer()

Files = Annotated[list[Path], typer.Argument(metavar="FILE...", help="Tables, UBL or CII XML, PDFs, or ZIPs of these.")]
_SHOWN = {
    "kind", "number", "date", "vendor", "currency", "order", "lines", "buyer", "payee", "means", "payment", "ibans",
    "due", "discount", "corrects",
}  # fmt: skip
FileContent: TypeAlias = Bill | uploads.Unconfirmed | Unread


@commands.command()
@reads_tables
def read(files: Files, options: ReadOptions, workspace: Workspace = DEFAULT_WORKSPACE, as_json: Json = False) -> None:
    """Show how invoices are read. Stores nothing."""
    results = []
    for file, found in _read(connect(workspace), files, options):
        if isinstance(found, Bill):
            results.append(_as_read(file, found.invoice, found.readings or _as_stated(file, found.invoice)))
        elif isinstance(found, uploads.Unconfirmed) and any(one.quote for one in found.draft.readings):
            draft = found.draft
            results.append(_as_read(file, draft, draft.readings) | {"draft": True, "doubts": draft.doubts})
        else:
            results.append(_failure(file, found))
    lines = [_as_text(result) for result in results if "error" not in result]
    _finish(as_json, results, lines)


@commands.command()
@reads_tables
def check(
    files: Files,
    options: ReadOptions,
    no_memory: NoMemory = False,
    compare: Compare = False,
    workspace: Workspace = DEFAULT_WORKSPACE,
    as_json: Json = False,
) -> None:
    """Check invoices, and put them in the queue."""
    check_switches(no_memory, compare)
    caller = connect(workspace)
    found = _read(caller, files, options, remember=not (no_memory or compare) and options != ReadOptions())
    bills = [item for _, item in found if isinstance(item, Bill)]
    if not (no_memory or compare):
        _say_checked_before(caller, bills)
    with without_collecting():
        answers: Sequence[Any] = (
            queue.compare(caller, bills) if compare else queue.check(caller, bills, memory=not no_memory)
        )
    if not (no_memory or compare):
        checking.keep_drafts(caller, [item for _, item in found if isinstance(item, uploads.Unconfirmed)])
    remaining = iter(answers)
    results = [next(remaining) if isinstance(item, Bill) else _failure(file, item) for file, item in found]
    _finish(as_json, results, [] if as_json else [comparison_text(a) if compare else _line(a) for a in answers])


@commands.command()
def confirm(
    file: Annotated[Path, typer.Argument(metavar="FILE")],
    values: Annotated[
        list[str] | None, typer.Option("--set", metavar="FIELD=VALUE", help="Such as net=420.00.")
    ] = None,
    date_order: DateOrder = None,
    workspace: Workspace = DEFAULT_WORKSPACE,
    as_json: Json = False,
) -> None:
    """Confirm a PDF or a scan as `ap read` shows it, and check it."""
    caller = connect(workspace)
    found = uploads.draft_of(caller, Upload.of(file), ReadOptions(date_order=date_order))
    bill = uploads.confirm(caller, found, pairs(values, "--set", "FIELD=VALUE"))
    _say_checked_before(caller, [bill])
    [report] = queue.check(caller, [bill])
    emit(as_json, report, _line(report))


@commands.command()
def discard(
    name: Annotated[str, typer.Argument(metavar="FILE", help="Its name, as `readings` gives it.")],
    workspace: Workspace = DEFAULT_WORKSPACE,
    as_json: Json = False,
) -> None:
    """Discard a draft that waits to be checked."""
    caller = connect(workspace)
    if not (named := [one for one in checking.drafts(caller) if one.file in (name, Path(name).name)]):
        raise BadInput(f"No draft of {name} waits. List them with: precedent readings")
    checking.discard_draft(caller, named[0])
    emit(as_json, {"discarded": named[0].file}, "Discarded.")


def _read(
    caller: Caller, files: list[Path], options: ReadOptions, remember: bool = False
) -> list[tuple[str, FileContent]]:
    """Each with its file as the user named it, and its place in that file if it is a ZIP."""
    found: list[tuple[str, FileContent]] = []
    for path in files:
        try:
            upload = upload_of(path)
            items = uploads.read(caller, upload, options)
            if remember and any(isinstance(item, Bill) for item in items):
                uploads.remember(caller, upload, options)
        except BadInput as error:
            items = [Unread(path.name, str(error))]
        for item in items:
            name = item.upload.name if isinstance(item, uploads.Unconfirmed) else item.file
            inside = name.removeprefix(path.name).partition(", row ")[0]
            found.append((str(path) + (inside if inside.startswith("/") else ""), item))
    return found


def _say_checked_before(caller: Caller, bills: Sequence[Bill]) -> None:
    known = uploads.checked_before(caller, bills)
    if again := [f"{bill.invoice.number} ({known[bill.id]})" for bill in bills if bill.id in known]:
        warn(f"Checked before, and not entered again: {some(again, 10)}.")


def _as_read(file: str, invoice: Invoice | DraftInvoice, readings: Sequence[Reading]) -> dict[str, Any]:
    amounts = {name: as_text(getattr(invoice, name)) or None for name in ("net", "tax", "payable")}
    stated = invoice.model_dump(mode="json", include=_SHOWN)
    return {"file": file, **stated, **amounts, "readings": [one.model_dump(mode="json") for one in readings]}


def _as_stated(file: str, invoice: Invoice) -> list[Reading]:
    """Each field of XML or of a table is sure by its structure."""
    texts = {name: as_text(getattr(invoice, name, None)) for name in FIELDS}
    return [
        Reading(
            id=reading_id(file, invoice.number, name), field=name, label=FIELDS[name], value=text, shown=text,
            status="sure", quote=text, where=file, by="structure",
        )
        for name, text in texts.items()
        if text and (name != "prepaid" or invoice.prepaid)
    ]  # fmt: skip


def _as_text(result: dict[str, Any]) -> str:
    unsure = ",".join(one["field"] for one in result["readings"] if one["status"] == "to_check")
    shown = {name: value for name, value in result.items() if name not in ("lines", "readings") and value is not None}
    return " ".join(f"{name}={value}" for name, value in (shown | ({"to_check": unsure} if unsure else {})).items())


def _failure(file: str, item: Unread | uploads.Unconfirmed) -> dict[str, Any]:
    error = (
        item.command_line or item.error
        if isinstance(item, Unread)
        else f"{item.why} Use the AP page, precedent readings, or: precedent ap confirm"
    )
    warn(f"precedent: {error}")
    return {"file": file, "error": error}


def _finish(as_json: bool, results: list[Any], lines: list[str]) -> None:
    if as_json or lines:
        emit(as_json, results, "\n".join(lines))
    raise typer.Exit(2 if any(isinstance(result, dict) and "error" in result for result in results) else 0)


def _line(report: Report) -> str:
    return f"{ApDetails.of(report).id}  {report.verdict:<17}  {report.title}. {report.summary}"
