"""The tables that fill the books and AP's memory."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from core.desks.ap.reading import book_rows, columns, tables
from core.desks.ap.reading.columns import CURRENCY, VENDOR
from core.desks.ap.records.books import Company, OrderLine, Posted, Receipt, Tolerance, Vendor, vendor_label
from core.desks.ap.records.exceptions import TITLES
from core.desks.ap.records.history import Policy, Resolution
from core.evidence.records import Draft, Record
from core.intake.columns import Column
from core.intake.files import Upload
from core.intake.importers import Batch, TableImporter
from core.intake.options import ReadOptions
from core.intake.presets import identify, load_presets
from core.intake.weighty import EVERY_TOPIC

_PRESETS = Path(__file__).with_name("presets")
_OTHER_WORDS = {
    "extra_charge": "freight,shipping,surcharge,additional charge",
    "price": "price variance,price mismatch",
    "quantity": "qty,quantity variance,quantity mismatch",
    "tax": "vat,tax rounding,tax mismatch",
    "no_order": "no po,missing po",
    "unknown_order": "wrong po,unknown po,wrong order",
}
_EXCEPTION = Column(
    "exception",
    "choice",
    required=True,
    synonyms="exception code,exception type,type,reason code",
    choices={code: f"{title},{_OTHER_WORDS.get(code, title)}" for code, title in TITLES.items()},
)
_ANY_VENDOR = Column("vendor", synonyms=VENDOR.synonyms, help="Blank means all vendors.")
_CHARGE = Column("charge", synonyms="charge type", help="What an extra charge is for, such as freight.")
_EXAMPLE = "Example Supplies (invented)"


class _PricedImporter(TableImporter):
    def read(self, upload: Upload, options: ReadOptions) -> Batch:
        """A plain `Discount` may be money, and is asked about. One headed `Discount (%)` says what it is."""
        batch = super().read(upload, options)
        batch.questions = [
            point
            for point in batch.questions
            if (point.about, point.column) != ("guessed column", "discount_percent") or "%" not in str(point.heading)
        ]
        return batch


class _OrderImporter(_PricedImporter):
    def read(self, upload: Upload, options: ReadOptions) -> Batch:
        batch = super().read(upload, options)
        return replace(batch, states_its_keys=bool(batch.mapping.get("line")))


class _BillImporter(_PricedImporter):
    def read(self, upload: Upload, options: ReadOptions) -> Batch:
        batch = super().read(upload, options)
        preset = identify(batch.header, load_presets(_PRESETS, self.body.kind))
        if "total" not in options.map | preset.columns:
            batch.questions += tables.lone_total(batch, upload.name)
        return batch


class _VendorImporter(TableImporter):
    def matched(self, drafts: Sequence[Draft], stored: Sequence[Record[Vendor]]) -> list[Draft]:
        """A new vendor that takes another's name or code takes its orders too, so a new account is a bank change."""
        known = {record.key for record in stored}
        with_account = [record for record in stored if record.body.iban or record.body.pending_iban]
        aliases = {vendor_label(name): r.body for r in with_account for name in r.body.aliases}
        gone = {vendor_label(n): r.body for r in with_account if r.retracted for n in (r.body.vendor, *r.body.aliases)}

        def held_back(draft: Draft) -> Draft:
            new = draft.body
            assert isinstance(new, Vendor)
            labels = [vendor_label(name) for name in (new.vendor, *new.aliases)]
            twin = next((gone[label] for label in labels if label in gone), aliases.get(labels[0]))
            if draft.key in known or twin is None:
                return draft
            body = new.imported_over(twin.model_copy(update={"vendor": new.vendor}))
            return replace(draft, body=body.without(twin, [new]) if gone.keys() & labels else body)

        return list(map(held_back, drafts))


COMPANIES = TableImporter(
    Company,
    about="Your own companies. An invoice that is addressed to anyone else waits, unless it fully matches an order.",
    columns=columns.COMPANIES,
    example=["Example Holdings (invented)", "Example Shops"],
    gather=book_rows.gather_companies,
)
VENDORS = _VendorImporter(
    Vendor,
    about="Your vendors. A changed bank account waits for confirmation on the AP page.",
    columns=columns.VENDORS,
    example=[_EXAMPLE, "DE02120300000000202051", "30", "no", "active", "", "", "transfer", "V-100", "", "", ""],
    gather=book_rows.gather_vendors,
    presets=_PRESETS,
    weighty=("status", "block"),
)
TOLERANCES = TableImporter(
    Tolerance,
    about="How far an invoice may differ without being an exception. With none, only rounding to the cent passes.",
    columns=[
        _ANY_VENDOR,
        _EXCEPTION,
        Column("per", "choice", choices={"unit": "per unit,each", "total": "in total,line"}),
        Column("percent", "percent", synonyms="percentage,pct,per cent"),
        Column("amount", "money", synonyms="absolute,limit", help="Units for quantity, days for terms."),
    ],
    example=["", "price", "unit", "2", "0.50"],
)
ORDERS = _OrderImporter(
    OrderLine,
    about="Purchase orders, one row for each line.",
    columns=columns.ORDERS,
    example=f"PO-1001,1,{_EXAMPLE},A4-80,Copy paper,100,4.20,EUR,19,three_way,open,,ream,,,,,".split(","),
    gather=book_rows.gather_orders,
    presets=_PRESETS,
    weighty=EVERY_TOPIC,
)
RECEIPTS = TableImporter(
    Receipt,
    about="Goods received, one row for each line of a delivery.",
    columns=columns.RECEIPTS,
    example=["GRN-1", "PO-1001", "1", "A4-80", "100", "2026-03-16", "0", "done", "receipt", ""],
    gather=book_rows.gather_receipts,
    presets=_PRESETS,
    weighty=("status", "type", "block"),
)
INVOICES = _BillImporter(
    Posted,
    about="Invoices that are already posted, one row for each line. New ones go to the AP queue, in the same layout.",
    columns=columns.BILLS,
    example=f"2026-114,{_EXAMPLE},2026-03-18,PO-1001,1,A4-80,,100,4.20,420.00,79.80,EUR,,30,bill,,,,,,,,,,,,".split(
        ","
    ),
    gather=tables.gather_posted,
    presets=_PRESETS,
    weighty=EVERY_TOPIC,
)
NEW_INVOICES = replace(INVOICES, gather=tables.gather_new)
RESOLUTIONS = TableImporter(
    Resolution,
    about="What reviewers decided about past exceptions. This is what the queue learns from.",
    columns=[
        Column("id", synonyms="resolution id"),
        Column("invoice", synonyms=f"{columns.NUMBER.synonyms},invoice id,number"),
        VENDOR,
        _EXCEPTION,
        Column("amount", "money", synonyms="size,difference,variance", help="The size of the difference."),
        CURRENCY,
        Column(
            "decision",
            "choice",
            required=True,
            synonyms="resolution,outcome,status",
            choices={"approved": "approve,accepted", "rejected": "reject,declined,denied", "escalated": "escalate"},
        ),
        Column("decided_on", "date", required=True, synonyms="date,decision date,resolved on,date decided"),
        Column("reviewer", synonyms="decided by,approver,resolved by,user"),
        Column("note", synonyms="notes,comment,comments,reason"),
        _CHARGE,
    ],
    example=f"res-1,2026-114,{_EXAMPLE},extra_charge,12.50,EUR,approved,2026-03-20,Dana,As agreed,Freight".split(","),
)
POLICIES = TableImporter(
    Policy,
    about="What contracts and managers allow or forbid, from a date on.",
    columns=[
        Column("id", synonyms="policy id"),
        _ANY_VENDOR,
        _EXCEPTION,
        Column(
            "effect", "choice", required=True, choices={"allow": "allowed,permit", "forbid": "forbidden,deny,block"}
        ),
        Column("limit", "money", synonyms="maximum,max,up to", help="Allowed up to it, or forbidden above it."),
        Column(
            "effective_on", "date", required=True, synonyms="effective,effective date,effective from,from,start date"
        ),
        Column("text", synonyms="description,note,policy"),
        Column("expires_on", "date", synonyms="expires,expiry,expiry date,until,valid until,end date"),
        _CHARGE,
    ],
    example=["pol-1", _EXAMPLE, "extra_charge", "forbid", "", "2026-07-01", "Delivery is included from July.", "", ""],
)

ALL = {
    importer.body.kind: importer
    for importer in (VENDORS, TOLERANCES, ORDERS, RECEIPTS, INVOICES, RESOLUTIONS, POLICIES, COMPANIES)
}
