"""ap queue, show, decide, undo and the manager's commands"""

from datetime import date
from typing import Annotated, Literal

import typer

from core.cli.answers import Out, show_report
from core.cli.common import (
    Json,
    Workspace,
    day_option,
    emit,
)
from core.desks.ap.records.books import Period, invoice_account
from core.desks.ap.records.queue import Queued
from core.desks.ap.service import decisions, queue, vendor_controls
from core.desks.ap.service.coding import suggested_coding
from core.desks.ap.service.past_bills import past_bills
from core.engine.answers import widen
from core.engine.callers import DEFAULT_WORKSPACE, connect
from core.evidence.figures import show_money

commands = typer.Typer()
recording = typer.Typer()

Id = Annotated[str, typer.Argument(metavar="ID", help="The invoice's id in the queue, its report's id, or its number.")]
Note = Annotated[str, typer.Option(metavar="TEXT")]
Decision = Annotated[Literal["approved", "rejected", "escalated"], typer.Option(help="It becomes precedent.")]


@commands.command("queue")
def list_queue(
    everything: Annotated[bool, typer.Option("--all", help="Also the decided ones.")] = False,
    workspace: Workspace = DEFAULT_WORKSPACE,
    as_json: Json = False,
) -> None:
    """List the invoices that wait for a person."""
    _show(queue.queue(connect(workspace), everything=everything), as_json)


@commands.command()
def show(id: Id, out: Out = None, workspace: Workspace = DEFAULT_WORKSPACE, as_json: Json = False) -> None:
    """Open an invoice: its report, with context from memory and the model's part."""
    caller = connect(workspace)
    show_report(widen(caller, *queue.opened(caller, id)), out, as_json)


@commands.command()
def bills(vendor: str, workspace: Workspace = DEFAULT_WORKSPACE, as_json: Json = False) -> None:
    """List a vendor's past bills with no order, and their pattern."""
    found = past_bills(connect(workspace), vendor)
    pattern = f"The pattern: {found.pattern}." if found.pattern else "There is no regular pattern."
    emit(as_json, found._asdict(), "\n".join([*map(invoice_account, found.bills), pattern]))


@commands.command()
def suggest(id: Id, workspace: Workspace = DEFAULT_WORKSPACE, as_json: Json = False) -> None:
    """Suggest an invoice's expense account and approver, from a like line."""
    like = suggested_coding(connect(workspace), id)
    emit(as_json, like, like.account() if like else "There is no suggestion.")


@commands.command()
def decide(
    ids: Annotated[list[str], typer.Argument(metavar="ID...")],
    decision: Decision,
    note: Note = "",
    amount: Annotated[str | None, typer.Option(help="Approve only this much, with tax.")] = None,
    expense_account: Annotated[str, typer.Option(help="Where the cost is booked.")] = "",
    approver: Annotated[str, typer.Option(help="Who answers for the cost.")] = "",
    workspace: Workspace = DEFAULT_WORKSPACE,
    as_json: Json = False,
) -> None:
    """Record a reviewer's decision."""
    decided = decisions.decide(
        connect(workspace), ids, decision, note, amount=amount, expense_account=expense_account, approver=approver
    )
    _show(decided, as_json)


@recording.command()
def record(
    report_id: Annotated[str, typer.Argument(metavar="REPORT-ID")],
    decision: Decision,
    note: Note = "",
    workspace: Workspace = DEFAULT_WORKSPACE,
    as_json: Json = False,
) -> None:
    """Record a reviewer's decision on this report's invoice."""
    [item] = decisions.decide(connect(workspace), [report_id], decision, note)
    emit(as_json, item, _queue_line(item))


@commands.command()
def undo(
    id: Id,
    note: Note = "",
    reopen: Annotated[bool, typer.Option("--reopen", help="Let an auto-approval wait, and do not reject it.")] = False,
    workspace: Workspace = DEFAULT_WORKSPACE,
    as_json: Json = False,
) -> None:
    """Take back the last decision on an invoice. After payment, that raises a recovery."""
    _show([decisions.undo(connect(workspace), id, note, reopen=reopen)], as_json)


@commands.command()
def recovered(id: Id, note: Note = "", workspace: Workspace = DEFAULT_WORKSPACE, as_json: Json = False) -> None:
    """Close the recovery task of an invoice that was undone after export."""
    _show([decisions.recovered(connect(workspace), id, note)], as_json)


@commands.command()
def bank(
    vendor: str,
    iban: Annotated[str, typer.Argument(help="The new account, as you have checked it.")],
    refuse: Annotated[bool, typer.Option("--refuse", help="Leave the vendor's account as it is.")] = False,
    workspace: Workspace = DEFAULT_WORKSPACE,
    as_json: Json = False,
) -> None:
    """Confirm the bank account that a vendor import changed."""
    vendor_controls.confirm_bank(connect(workspace), vendor, iban, accept=not refuse)
    emit(as_json, {"vendor": vendor, "iban": iban, "confirmed": not refuse}, "Refused." if refuse else "Confirmed.")


@commands.command()
def recurring(
    vendor: str,
    amount: Annotated[str, typer.Option(help="The most for one invoice, with tax.")],
    least: Annotated[str | None, typer.Option(help="The least for one invoice, with tax.")] = None,
    period: Period = "month",
    currency: str | None = None,
    until: Annotated[date | None, day_option("The last day on which such an invoice may be dated.")] = None,
    workspace: Workspace = DEFAULT_WORKSPACE,
    as_json: Json = False,
) -> None:
    """Approve a vendor's recurring invoice that has no order, once a period."""
    caller = connect(workspace)
    approval = vendor_controls.approve_recurring(
        caller, vendor, amount, least=least, period=period, currency=currency, until=until
    )
    emit(as_json, approval, approval.account())


def _show(items: list[Queued], as_json: bool) -> None:
    emit(as_json, items, "\n".join(map(_queue_line, items)) or "No invoice waits.")


def _queue_line(item: Queued) -> str:
    state = item.verdict if item.status == "open" else item.status
    amount = show_money(item.to_pay, item.invoice.currency)
    line = f"{item.id}  {state:<17}  {item.invoice.vendor} {item.invoice.number}  {amount}  {' '.join(item.exceptions)}"
    return f"{line}  RECOVERY OPEN" if item.recovery == "open" else line
