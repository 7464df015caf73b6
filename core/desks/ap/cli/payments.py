"""ap export, void, payer and trail"""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import Annotated, Any

import typer

from core.cli.common import Json, Workspace, day_option, emit, out_option, warn
from core.desks.ap.records.payments import BankFormat, Batch, Format
from core.desks.ap.rules.batches import KeptBack, NextBatch, discount_words, totals
from core.desks.ap.service import payments, vendor_controls
from core.engine.callers import DEFAULT_WORKSPACE, Caller, connect
from core.errors import BadInput
from core.evidence.figures import show_money
from core.evidence.wording import counted, some

commands = typer.Typer()

Out = Annotated[Path | None, out_option("Write the file here instead of printing it.", "--out")]


@commands.command()
def export(
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the list, and close nothing.")] = False,
    due_by: Annotated[
        date | None, day_option("Pay only what is due, or loses its discount, by then. For a bank file: in a week.")
    ] = None,
    pay_on: Annotated[date | None, day_option("The day on which the bank is to pay.")] = None,
    format: Annotated[Format | None, typer.Option(help="CSV, unless you choose a bank file.")] = None,
    no_discounts: Annotated[bool, typer.Option("--no-discounts", help="Take no early-payment discount.")] = False,
    expect: Annotated[str | None, typer.Option(metavar="MARK", help="Stop unless the list is that dry run's.")] = None,
    batch: Annotated[int | None, typer.Option(help="Fetch an earlier batch again.")] = None,
    out: Out = None,
    workspace: Workspace = DEFAULT_WORKSPACE,
    as_json: Json = False,
) -> None:
    """Close the next payment batch, and give it as CSV or as a bank file."""
    caller = connect(workspace)
    if batch is not None:
        if dry_run or due_by or pay_on or no_discounts or expect:
            raise BadInput("A closed batch is fetched as it is. With --batch, give only --format and --out.")
        _fetch(caller, batch, format, out, as_json)
        return
    for number in payments.unfetched(caller):
        warn(f"Batch {number} is closed, and its file may not have been received: precedent ap export --batch {number}")
    terms: dict[str, Any] = {"format": format or "csv", "due_by": due_by, "pay_on": pay_on}
    run = payments.next_batch(caller, **terms, discounts=not no_discounts)
    if out and not dry_run:
        _refuse_to_overwrite(out)
    for item, why in run.kept_back:
        warn(f"Kept back {item.invoice.number} from {item.invoice.vendor}: {why}.")
    if run.early and not due_by:
        numbers = some([item.invoice.number for item in run.early], 10)
        warn(f"Not due within a week, and listed all the same: {numbers}. To keep such back, give --due-by.")
    if dry_run or not (run.ready or expect):
        lines = payments.lines_of(run.ready, run.payments)
        listed = Batch(number=run.number, lines=lines, payments=run.payments)
        emit(as_json, _as_json(listed, run.kept_back) | {"batch": None, "mark": run.mark}, _as_text(run))
        return
    with _new_file(out) as write:
        closed = payments.export(caller, **terms, discounts=not no_discounts, seen=expect or run.mark, write=write)
        if closed is None:
            raise BadInput("That list has nothing to pay, so no batch was closed.")
    warn(f"This is batch {closed}. To fetch it again: precedent ap export --batch {closed}")
    _hand_over(caller, payments.batch(caller, closed), run.kept_back, out, as_json)


@commands.command()
def void(
    batch: int,
    note: Annotated[str, typer.Option(metavar="TEXT", help="Why.")] = "",
    workspace: Workspace = DEFAULT_WORKSPACE,
    as_json: Json = False,
) -> None:
    """Void a batch that never reached the bank, so that its invoices can be paid."""
    freed = payments.void(connect(workspace), batch, note)
    said = f"Batch {batch} is void: delete its file. Unpaid again: {counted(len(freed), 'invoice')}."
    emit(as_json, {"batch": batch, "invoices": freed}, said)


@commands.command()
def payer(
    format: BankFormat,
    name: Annotated[str, typer.Option(help="Your company, as the bank knows it.")],
    iban: Annotated[str | None, typer.Option(help="For SEPA.")] = None,
    bic: Annotated[str | None, typer.Option(help="For SEPA.")] = None,
    routing: Annotated[str | None, typer.Option(help="For NACHA: your bank's routing number.")] = None,
    company_id: Annotated[str | None, typer.Option(help="For NACHA: the ID that your bank gave you.")] = None,
    bank: Annotated[str | None, typer.Option(help="For NACHA: your bank's name.")] = None,
    workspace: Workspace = DEFAULT_WORKSPACE,
    as_json: Json = False,
) -> None:
    """Enter the account that a bank file pays from."""
    details = {"iban": iban, "bic": bic, "routing": routing, "company_id": company_id, "bank": bank}
    entered = vendor_controls.set_payer(connect(workspace), format, name, **details)
    emit(as_json, entered, entered.account())


@commands.command()
def trail(out: Out = None, workspace: Workspace = DEFAULT_WORKSPACE, as_json: Json = False) -> None:
    """Give the audit trail as CSV."""
    rows, text = payments.audit_trail(connect(workspace))
    if out:
        out.write_text(text, encoding="utf-8", newline="")
    _give(as_json, rows, text, out)


def _fetch(caller: Caller, number: int, format: Format | None, out: Path | None, as_json: bool) -> None:
    closed = payments.batch(caller, number)
    if format not in (None, "csv", closed.format):
        raise BadInput(f"Batch {number} was closed as {closed.format}. For another file, void it and export again.")
    if format == "csv":
        closed = closed.model_copy(update={"bank_file": None})
    if out and not (out.is_file() and out.read_bytes() == payments.file_text(closed).encode()):
        _refuse_to_overwrite(out)
        with _new_file(out) as write:
            write(closed)
    warn(f"This is batch {number} again. Do not send it to the bank twice.")
    _hand_over(caller, closed, [], out, as_json)


def _hand_over(caller: Caller, closed: Batch, kept_back: list[KeptBack], out: Path | None, as_json: bool) -> None:
    _give(as_json, _as_json(closed, kept_back), payments.file_text(closed), out)
    sys.stdout.flush()
    if caller.may("analyst", "ap") and (closed.bank_file or closed.format == "csv"):
        payments.handed_over(caller, closed.number)


def _refuse_to_overwrite(out: Path) -> None:
    if out.exists() and (out.stat().st_size or not out.is_file()):
        raise BadInput(f"{out} exists already, and may hold an earlier batch. Nothing was exported. Name a new file.")


@contextmanager
def _new_file(out: Path | None) -> Iterator[Callable[[Batch], None]]:
    """The file is written before its batch is closed, and gets its name only afterwards."""
    if out is None:
        yield lambda _: None
        return
    draft = out.with_name(f".{os.getpid()}.batch.part")

    def write(closed: Batch) -> None:
        try:
            with draft.open("wb") as file:
                file.write(payments.file_text(closed).encode())
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise BadInput(f"{out} could not be written, so nothing was exported: {error.strerror}.") from None

    try:
        yield write
        draft.replace(out)
    finally:
        if draft.exists():
            draft.unlink()


def _give(as_json: bool, value: Any, text: str, out: Path | None) -> None:
    if as_json or out:
        emit(as_json, value, f"Wrote {out}.")
    else:
        sys.stdout.buffer.write(text.encode())  # as UTF-8, whatever the console's encoding is


def _as_json(closed: Batch, kept_back: list[KeptBack]) -> dict[str, Any]:
    return {
        "batch": closed.number,
        "invoices": closed.lines,
        "payments": closed.payments,
        "kept_back": [
            {"invoice": k.item.invoice.number, "vendor": k.item.invoice.vendor, "why": k.why} for k in kept_back
        ],
        "bank_file": closed.bank_file,
    }


def _as_text(run: NextBatch) -> str:
    if not run.ready:
        return "Every approved invoice is kept back." if run.kept_back else "No approved invoice waits for export."
    lines = [
        f"{item.invoice.vendor} {item.invoice.number}  {show_money(item.to_pay, item.invoice.currency)}  "
        f"due {item.due or 'at once'}  {discount_words(item)}".rstrip()
        for item in run.ready
    ]
    lines += [f"Pay {show_money(p.amount, p.currency)} to {p.vendor}, {p.account or 'by cheque'}" for p in run.payments]
    closing = f"To close exactly this list, run the command without --dry-run and with: --expect {run.mark}"
    return "\n".join([*lines, f"In all {totals(run.ready)}, on {run.terms.pay_on}. {closing}"])
