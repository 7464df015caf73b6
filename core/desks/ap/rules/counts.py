"""What Ask memory can count of the payables."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import date
from decimal import Decimal
from typing import Any

from core.desks.ap.case import KIND_WORDS, signed
from core.desks.ap.records.books import Posted, Vendor, reference
from core.desks.ap.records.exceptions import TITLES
from core.desks.ap.records.history import Resolution
from core.desks.ap.records.queue import Queued
from core.desks.ap.rules.vendors import Vendors
from core.evidence.counts import Amount, Countable, Facet, Item, Values
from core.evidence.records import Record, slug

_DATED, _DECIDED = "invoice date", "date of the decision"
_DECISIONS = {"approved": ["approve"], "rejected": ["reject"], "escalated": ["escalate"]}
_VENDOR, _REVIEWER = Facet("vendor", called=["supplier"], is_name=True), Facet("reviewer", is_name=True)
_EXCEPTIONS: dict[str, Sequence[str]] = dict.fromkeys(TITLES.values(), ())
_NOT_OWED = ("void", "draft", "replaced", "filed")


def _namer(books: Sequence[Record[Vendor]]) -> Callable[[str], str]:
    """One name for a vendor, however its records spell it."""
    vendors, seen = Vendors(books), dict[str, str]()
    return lambda name: (
        found.body.vendor if (found := vendors.named(name)) else seen.setdefault(vendors.label(name), name)
    )


def _invoices(
    books: Sequence[Record[Vendor]],
    posted: Sequence[Record[Posted]],
    queue: Sequence[Record[Queued]],
    resolutions: Sequence[Record[Resolution]],
) -> Iterator[Item]:
    """The books, the queue and past decisions may all tell of one invoice, which then counts once."""
    name = _namer(books)
    bills: dict[tuple[str, str], list[list[Record[Any]]]] = defaultdict(list)
    documents: list[Record[Any]] = [*posted, *sorted(queue, key=lambda one: (not one.body.accepted, one.body.sequence))]
    for record in documents:
        invoice = record.body.invoice
        alike = bills[name(invoice.vendor), slug(reference(invoice.number) or record.key)]
        booked = (
            told
            for told in alike
            if [one.body.kind for one in told] == [Posted.kind] and told[0].body.invoice.date == invoice.date
        )
        if isinstance(record.body, Queued) and not _is_repeat(record.body) and (same := next(booked, None)):
            same.append(record)
        else:
            alike.append([record])
    for decided in sorted(resolutions, key=lambda one: one.body.decided_on):
        alike = bills[name(decided.body.vendor), slug(decided.body.invoice or decided.key)]
        if not alike:
            alike.append([])
        if not any(isinstance(one.body, Queued) for told in alike for one in told):  # the queue has the last word
            earlier = [told for told in alike if _dated(told) <= decided.body.decided_on]
            max(earlier or alike, key=_dated).append(decided)
    tells_of_payment = any(one.body.status in ("paid", "part_paid") for one in posted)
    for (vendor, _), alike in bills.items():
        yield from (_invoice(vendor, told, tells_of_payment) for told in alike)


def _dated(told: Sequence[Record[Any]]) -> date:
    return told[0].body.invoice.date if told and isinstance(told[0].body, Posted) else date.min


def _is_repeat(item: Queued) -> bool:
    return "duplicate" in item.exceptions and not item.accepted


def _status(posted: Posted | None, queued: Queued | None, tells_of_payment: bool) -> Values:
    """Books that mark no invoice as paid do not say whether a posted one is."""
    if posted and posted.status != "posted":
        return posted.status.replace("_", " ")
    if queued and queued.accepted and (queued.batch or queued.settled_by):
        return "paid"
    if posted:
        return "posted" if tells_of_payment else None
    return () if queued else None


def _invoice(vendor: str, told: Sequence[Record[Any]], tells_of_payment: bool) -> Item:
    posted = next((one.body for one in told if isinstance(one.body, Posted)), None)
    queued = next((one.body for one in told if isinstance(one.body, Queued)), None)
    decided = [one.body for one in told if isinstance(one.body, Resolution)]
    invoice = posted.invoice if posted else queued.invoice if queued else None
    if queued:
        decision = "approved" if queued.accepted else {"open": "waiting"}.get(queued.status, queued.status)
        day, codes = queued.decided_on, list(queued.exceptions)
    else:
        last: dict[str, str] = {one.exception: one.decision for one in decided}
        decision = next((one for one in ("rejected", "escalated", "approved") if one in last.values()), "")
        day, codes = decided[-1].decided_on if decided else None, [one.exception for one in decided]
    status = posted.status if posted else queued.status if queued else ""
    aside, unless_by = "", ["decision", "exception"]
    if status in _NOT_OWED:
        aside, unless_by = "void, draft, replaced or filed", ["status"]
    elif queued and _is_repeat(queued):
        aside = "held or rejected as a duplicate"
    elif not invoice and not decided[0].invoice:
        aside, unless_by = "known only from a decision with no invoice number, which counts under exceptions", []
    amounts: dict[str, list[tuple[Decimal | None, str | None]]] = {
        "amount": [(None, None)],
        "net amount": [(None, None)],
    }
    if invoice:
        gross = invoice.net + (invoice.tax or 0) if invoice.gross is None else invoice.gross
        amounts["amount"] = [(signed(invoice, gross), invoice.currency)]
        amounts["net amount"] = [(signed(invoice, invoice.net), invoice.currency)]
    return Item(
        told,
        {
            "vendor": vendor,
            "decision": decision if decision in (*_DECISIONS, "waiting") else () if decision else None,
            "exception": [TITLES[code] for code in dict.fromkeys(codes)],
            "status": _status(posted, queued, tells_of_payment),
            "document": KIND_WORDS[invoice.kind] if invoice else "invoice",
        },
        {_DATED: invoice.date if invoice else None, _DECIDED: day},
        amounts,
        aside,
        unless_by,
    )


def _exceptions(books: Sequence[Record[Vendor]], resolutions: Sequence[Record[Resolution]]) -> Iterator[Item]:
    """One that was escalated and then decided is one exception."""
    name, told = _namer(books), defaultdict(list)
    for record in sorted(resolutions, key=lambda one: (one.body.decided_on, one.body.decision != "escalated")):
        told[name(record.body.vendor), record.body.invoice or record.key, record.body.exception].append(record)
    for (vendor, _, code), records in told.items():
        for place, record in enumerate(records, 1):
            one, superseded = record.body, record.body.decision == "escalated" and place < len(records)
            yield Item(
                [record],
                {"vendor": vendor, "decision": one.decision, "exception": TITLES[code], "reviewer": one.reviewer},
                {_DECIDED: one.decided_on},
                {"amount": [] if code == "terms" else [(one.amount, one.currency)]},  # terms differ by days
                "escalations that were decided later" if superseded else "",
                ["decision"],
            )


def _vendors(books: Sequence[Record[Vendor]]) -> Iterator[Item]:
    for record in books:
        status = [record.body.status, *(["on hold"] if record.body.on_hold else [])]
        yield Item([record], {"status": status}, {"date": None})


COUNTABLES = [
    Countable(
        "invoices",
        "invoice",
        [Vendor, Posted, Queued, Resolution],
        _invoices,
        "Invoices are those of the books, of the queue and of past decisions, each once. An amount includes tax, and "
        "a credit note counts against a total. One that went out in a batch counts as paid.",
        [
            _VENDOR,
            Facet(
                "decision",
                _DECISIONS | {"waiting": ["waiting in the queue"]},
                reached=dict.fromkeys(_DECISIONS, _DECIDED) | {"waiting": None},
            ),
            Facet("exception", _EXCEPTIONS, several=True),
            Facet(
                "status",
                {"paid": ()},
                reached=dict.fromkeys(("paid", "part paid", "posted", "void", "on hold")),
            ),
            Facet("document", {"credit note": ()}, is_noun=True),
        ],
        [_DATED, _DECIDED],
        [
            Amount("amount", ["value", "worth", "gross", "gross amount", "billed", "invoiced"]),
            Amount("net amount", ["net"]),
        ],
        ["bill"],
        verbs=["billed", "invoiced", "dated"],
    ),
    Countable(
        "exceptions",
        "exception",
        [Vendor, Resolution],
        _exceptions,
        "These are the exceptions that a person decided. Those that wait, or were cleared by themselves, count under "
        "invoices. An amount is the size of the exception.",
        [
            _VENDOR,
            Facet("decision", _DECISIONS),
            Facet("exception", _EXCEPTIONS, ["type", "kind"], is_noun=True),
            _REVIEWER,
        ],
        [_DECIDED],
        [Amount("amount", ["value", "worth"])],
        ["resolution"],
        verbs=["decide", "decided"],
    ),
    Countable(
        "vendors",
        "vendor",
        [Vendor],
        _vendors,
        "These are the vendors in the books.",
        [Facet("status", dict.fromkeys(("active", "inactive", "blocked", "on hold"), ()), several=True)],
        ["date"],
        called=["supplier"],
    ),
]
