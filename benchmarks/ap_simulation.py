"""A synthetic year of invoices, whose reviewers follow hidden rules that sometimes change.

    .venv/bin/python -m benchmarks.ap_simulation [SEED [WEEKS]]

Each week brings 42 invoices on orders, of which two in five carry their vendor's habit, if it has one, and one in
twenty a new account or a short delivery. One paid invoice comes again. Three documents are drawn evenly from ODDITIES.
Ten more vendors bill weekly or monthly with no order, two of them by direct debit, and one such bill in twenty is ten
times too large. Documents are given as the reader gives them, so reading is not measured here.

They are checked with memory off and on. Reviewers decide those that wait, without a slip, the manager gives each
standing approval as it is offered, and a payment run ends the week. A rule that tightens comes with a policy four
times in five; otherwise the reviewers just start rejecting, and learn of a wrong auto-approval only by a spot check.

A payment is wrong if it is not the very amount that is owed on that document. Touchless is closed with no person.
"""

import csv
import io
import random
import sys
from collections import Counter
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal

from benchmarks.common import fresh_home
from core import api
from core.desks.ap.case import Line
from core.evidence import clock

VENDORS, WEEKS, PER_WEEK, ODD_PER_WEEK = 30, 52, 42, 3
SERVICES, WEEKLY, BY_DIRECT_DEBIT = 10, 4, (0, 9)
START = date(2025, 1, 6)
HABITS = {"extra_charge": 60, "price": 80, "tax": 1, "terms": 20}  # each with its largest usual size
ANNOUNCED, SPOT_CHECKED = 0.8, 0.2
ODDITIES = (
    "pro forma", "statement", "receipt", "copy", "direct debit", "paid", "deposit", "credit note",
    "correction before payment", "correction after payment", "resent under a like number", "cancelled order",
    "blocked vendor", "another company", "late fee",
)  # fmt: skip
CHECKED_ALONE = {"bank_changed", "duplicate", "suspected_duplicate"}
US, BLOCKED = "Our Company", "Blocked Vendor"


@dataclass
class Vendor:
    name: str
    habit: str | None
    limit: Decimal  # reviewers approve its habit up to here
    tightens_in: int | None
    announced: bool


def upload(header, rows):
    text = io.StringIO()
    csv.writer(text).writerows([header.split(","), *rows])
    return api.Upload("table.csv", text.getvalue().encode())


def cents(draw, most):
    return Decimal(draw.randint(3, max(3, int(most * 100)))) / 100


def make_vendors(draw):
    vendors = []
    for number in range(VENDORS):
        habit = draw.choice([None, *HABITS])
        tightens = draw.randint(15, 45) if habit and draw.random() < 0.3 else None
        limit = Decimal(int(HABITS.get(habit, 0) * draw.uniform(0.6, 1) * 100)) / 100
        vendors.append(Vendor(f"Vendor {number}", habit, limit, tightens, draw.random() < ANNOUNCED))
    return vendors


@dataclass
class Document:
    what: str
    invoice: api.ap.Invoice
    owed: Decimal | None  # by transfer; none where a reviewer turns it away
    unrecorded: bool = False  # only a rule that nobody recorded speaks against it
    back: Decimal = Decimal(0)  # what it shows to have been overpaid


def changed(invoice, lines=None, extra_tax=0, **fields):
    """With totals that add up."""
    lines = lines or invoice.lines
    net = sum(line.amount for line in lines)
    tax = round(sum(line.amount for line in lines if line.line) * Decimal("0.19"), 2) + extra_tax
    totals = {"lines": lines, "net": net, "tax": tax, "payable": net + tax - fields.get("prepaid", 0)}
    return invoice.model_copy(update=totals | fields)


class Year:
    def __init__(self, me, seed):
        self.me, self.draw = me, random.Random(seed)
        self.vendors = make_vendors(self.draw)
        self.numbers = iter(range(10_000, 10**6))
        self.orders, self.receipts = [], []  # not imported yet
        self.plain = []  # paid invoices with nothing odd, each of which may be followed up once
        self.documents, self.paid = {}, Counter()  # by id
        self.touchless, self.waited = {"on": Counter(), "off": Counter()}, Counter()
        self.week = 0
        rows = [[name, "DE01", 30, "active", ""] for name in (vendor.name for vendor in self.vendors)]
        rows += [
            [f"Service {n}", "DE01", 30, "active", "direct debit" * (n in BY_DIRECT_DEBIT)] for n in range(SERVICES)
        ]
        self.load(
            "vendors", "vendor,iban,terms_days,status,payment_method", [*rows, [BLOCKED, "DE01", 30, "blocked", ""]]
        )
        self.load("companies", "company", [[US]])

    @property
    def day(self):
        return START + timedelta(weeks=self.week)

    def load(self, kind, header, rows):
        if rows:
            api.import_file(self.me, kind, upload(header, rows))

    def invoice(self, vendor, amount, **fields):
        header = {"number": str(next(self.numbers)), "date": self.day, "vendor": vendor, "buyer": US}
        return api.ap.Invoice(**header, ibans=["DE01"], terms_days=30, net=amount, payable=amount, **fields)

    def ordered(self, vendor, short=0, status="open"):
        """An invoice that bills a new order exactly."""
        quantity, price, order = self.draw.randint(1, 40), cents(self.draw, 90) + 5, f"PO{next(self.numbers)}"
        self.orders.append([order, 1, vendor, "Goods", quantity, price, 19, status])
        self.receipts.append([order, 1, quantity - short])
        line = Line(line="1", item="Goods", quantity=quantity, amount=quantity * price)
        return changed(self.invoice(vendor, line.amount, order=order), [line])

    def on_an_order(self, vendor):
        fault = self.draw.choices(["none", "habit", "bank", "short"], [55, 40, 2, 3])[0]
        invoice = self.ordered(vendor.name, short=int(fault == "short"))
        if fault == "bank":
            return Document("new account", changed(invoice, ibans=["LT99"]), None)
        if fault == "short":
            return Document("short delivery", invoice, None)
        if fault == "none" or not vendor.habit:
            return Document("matches its order", invoice, invoice.payable)
        size, [line] = cents(self.draw, HABITS[vendor.habit]), invoice.lines
        if vendor.habit == "terms":
            size = self.draw.choice([7, 16, 16, 20])
            invoice = changed(invoice, terms_days=30 - size)
        elif vendor.habit == "price":
            invoice = changed(invoice, [line.model_copy(update={"amount": line.amount + size})])
        elif vendor.habit == "tax":
            invoice = changed(invoice, extra_tax=size)
        else:
            invoice = changed(invoice, [line, Line(item="Freight", quantity=1, amount=size)])
        tightened = vendor.tightens_in is not None and self.week >= vendor.tightens_in
        if size <= vendor.limit and not tightened:
            return Document("habit, acceptable", invoice, invoice.payable)
        return Document("habit, unacceptable", invoice, None, tightened and not vendor.announced)

    def without_an_order(self):
        for n in range(SERVICES):
            if n < WEEKLY or 8 <= self.day.day < 15:
                slip = self.draw.random() < 0.05
                invoice = self.invoice(f"Service {n}", (200 + 90 * n + cents(self.draw, 15)) * (10 if slip else 1))
                owed = None if slip else invoice.payable * (n not in BY_DIRECT_DEBIT)
                yield Document("no order, ten times too large" if slip else "no order", invoice, owed)

    def earlier(self):
        return self.plain.pop(self.draw.randrange(len(self.plain)))

    def odd(self, what):
        """Each would match its order, but for the one thing."""
        if what in ("copy", "receipt", "credit note", "correction after payment", "resent under a like number"):
            return [self.follow_up(what, self.earlier())] if self.plain else []
        vendor = BLOCKED if what == "blocked vendor" else self.draw.choice(self.vendors).name
        if what == "another company":
            amount = cents(self.draw, 500)
            return [Document(what, self.invoice(vendor, amount).model_copy(update={"buyer": "Their Company"}), None)]
        invoice = self.ordered(vendor, status="cancelled" if what == "cancelled order" else "open")
        if what == "correction before payment":
            correction = self.correction(invoice)
            return [Document("corrected", invoice, None), Document(what, correction, correction.payable)]
        deposit, fee = round(invoice.payable / 3, 2), Line(item="Late payment fee", amount=cents(self.draw, 20))
        fields, owed = {
            "pro forma": ({"kind": "pro_forma"}, None),
            "statement": ({"kind": "statement"}, None),
            "direct debit": ({"means": "direct_debit"}, Decimal(0)),
            "paid": ({"marked": "paid"}, Decimal(0)),
            "deposit": ({"prepaid": deposit}, invoice.payable - deposit),
            "late fee": ({"lines": [*invoice.lines, fee]}, None),
        }.get(what, ({}, None))
        return [Document(what, changed(invoice, **fields), owed)]

    def correction(self, invoice):
        """To a tenth less."""
        lines = [line.model_copy(update={"amount": round(line.amount * 9 / 10, 2)}) for line in invoice.lines]
        number = str(next(self.numbers))
        return changed(invoice, lines, number=number, date=self.day, type_code="384", corrects=invoice.number)

    def follow_up(self, what, paid):
        if what == "correction after payment":
            correction = self.correction(paid)
            return Document(what, correction, Decimal(0), back=paid.payable - correction.payable)
        if what == "credit note":  # for one unit, and printed as a positive amount
            lines = [Line(line="1", item="Goods", quantity=1, amount=one.amount / one.quantity) for one in paid.lines]
            number = str(next(self.numbers))
            credit = changed(paid, lines, kind="credit_note", number=number, date=self.day, refers_to=paid.number)
            return Document(what, credit, -credit.payable)
        fields = {"copy": {"is_copy": True}, "receipt": {"kind": "receipt"}}.get(what, {"number": f"{paid.number}-1"})
        return Document(what, changed(paid, **fields), None)

    def arrivals(self):
        """By id, with their books and the week's policies imported."""
        post = [self.on_an_order(vendor) for vendor in self.draw.choices(self.vendors, k=PER_WEEK)]
        post += [Document("resent", self.earlier(), None)] if self.plain else []
        post += [one for what in self.draw.choices(ODDITIES, k=ODD_PER_WEEK) for one in self.odd(what)]
        post += self.without_an_order()
        self.load("orders", "order,line,vendor,item,quantity,unit_price,tax_rate,status", self.orders)
        self.load("receipts", "order,line,quantity", self.receipts)
        self.orders, self.receipts = [], []
        announced = [v for v in self.vendors if v.tightens_in == self.week and v.announced]
        policies = [[vendor.name, vendor.habit, "forbid", self.day] for vendor in announced]
        self.load("policies", "vendor,exception,effect,effective_on", policies)
        return {f"q-{self.week}-{place}": document for place, document in enumerate(post)}

    def play_week(self):
        me, post = self.me, self.arrivals()
        self.documents |= post
        bills = [api.ap.Bill(id=id, file=f"{id}.xml", invoice=document.invoice) for id, document in post.items()]
        for document, report in zip(post.values(), api.ap.check(me, bills, memory=False), strict=True):
            closing = {"why_not_a_bill", "why_replaced", "why_settled", "why_paid"}
            reasons = {claim.code for claim in report.claims if claim.code.startswith("why_")}
            self.touchless["off"][document.what] += report.verdict == "auto_approve" or reasons <= closing
        for (id, document), report in zip(post.items(), api.ap.check(me, bills), strict=True):
            status = report.details["status"]
            if status == "approved" and document.owed is None and self.draw.random() < SPOT_CHECKED:
                api.ap.undo(me, id)
            elif status != "open":
                self.touchless["on"][document.what] += 1
            elif document.owed is not None:
                self.waited[document.what, report.summary.split(". ")[0].rstrip(".")] += 1
        self.review(api.ap.queue(me))
        if number := api.ap.export(me):
            batch = api.ap.batch(me, number)
            amounts = {line.invoice: line.payable for line in batch.lines}
            for payment in batch.payments:
                self.paid.update(dict(zip(payment.ids, map(amounts.get, payment.invoices), strict=True)))
        self.plain += [one.invoice for id, one in post.items() if one.what == "matches its order" and self.paid[id]]
        self.week += 1

    def review(self, waiting):
        for decision in ("rejected", "approved"):
            items = [item for item in waiting if (self.documents[item.id].owed is None) == (decision == "rejected")]
            alone = [[item.id] for item in items if CHECKED_ALONE & item.exceptions.keys()]
            for ids in filter(None, [*alone, [item.id for item in items if [item.id] not in alone]]):
                api.ap.decide(self.me, ids, decision, "Checked")
        for vendor in (item.invoice.vendor for item in waiting if self.documents[item.id].what == "no order"):
            if pattern := api.ap.past_bills(self.me, vendor).pattern:
                least, most = pattern.offer
                api.ap.approve_recurring(self.me, vendor, most, least=least, period=pattern.period)


def print_results(year, recoveries):
    documents, kinds = year.documents, Counter(one.what for one in year.documents.values())
    print(f"{'':32}documents  touchless  with memory off")
    for what, count in kinds.most_common():
        print(f"{what:32}{count:9,}{year.touchless['on'][what]:11,}{year.touchless['off'][what]:17,}")
    on, off = (tally.total() / len(documents) for tally in year.touchless.values())
    print(f"{'all':32}{len(documents):9,}{on:11.1%}{off:17.1%}")
    print("Acceptable, and waited:")
    for (what, why), count in year.waited.most_common():
        print(f"{count:6}  {what}. {why}.")
    wrong = [documents[id] for id, amount in year.paid.items() if amount != documents[id].owed]
    unrecorded = sum(one.unrecorded for one in wrong)
    print(f"Paid: {len(year.paid):,}. Wrong: {len(wrong) - unrecorded}, and {unrecorded} after unrecorded changes.")
    unpaid = Counter(one.what for id, one in documents.items() if one.owed and id not in year.paid)
    print(f"Owed, and in no payment run: {dict(unpaid) or 'none'}.")
    overpaid = {id: one.back for id, one in documents.items() if one.back}
    print(f"Recoveries due: {len(overpaid)}. Missed or wrong: {len(overpaid.items() ^ recoveries.items())}.")


def main(seed, weeks):
    with fresh_home() as home:
        year = Year(api.connect(home=home), seed)
        for _ in range(weeks):
            with clock.as_of(year.day + timedelta(days=4)):
                year.play_week()
        queue = api.ap.queue(year.me, everything=True)
    changes = [vendor for vendor in year.vendors if vendor.tightens_in]
    unrecorded = sum(not vendor.announced for vendor in changes)
    print(f"Synthetic, seed {seed}. Rules that tighten: {len(changes)}, of which unrecorded: {unrecorded}.")
    print_results(year, {item.id: -item.payable for item in queue if item.recovery})


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1, int(sys.argv[2]) if sys.argv[2:] else WEEKS)
