"""Stores this release's format: a ledger and a backup with every kind of record and a report of each desk.

.venv/bin/python -m tests.ledger.make_format

Run it as the last step of a release. The folders of earlier releases are never made again.
"""

import json
import lzma
import socket
import sqlite3
import sys
import tempfile
from contextlib import closing
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from core import api, settings
from core.desks.ap.records.books import Pack
from core.desks.ap.records.coding import Coding
from core.desks.ap.records.history import ChargeWording
from core.engine.demo import DEMO_WORKSPACE, prepared_case
from core.engine.kinds import KINDS
from core.engine.memory_index import stop_memory
from core.engine.records import record_counts
from core.engine.registry import DESKS
from core.engine.team import bind
from core.evidence.clock import today
from core.evidence.records import Draft
from core.ledger.changes import changing
from core.ledger.database import Database
from core.ledger.schema import metadata
from tests.support.invoices import text_pdf

FORMATS = Path(__file__).with_name("formats")


FAMILY = """[[family]]
title = "a jammed label printer"
phrases = ["ribbon out"]
example = "zebra-4: ERROR ribbon out"
causes = "an empty ribbon"
checks = ["Read the printer's own status page."]
"""


def answer_questions(me, reports):
    """What people tell the product when it asks, and what they keep in it."""
    api.pitch.judge(me, reports["pitch"].id, reports["pitch"].memory.precedents[0], comparable=True)
    doubtful = api.answer(me, api.pitch.read("# Kilnworks\n\n## Traction\n\nMRR: $12,000\n\nMRR: $15,000\n"))
    api.confirm(me, [api.readings(me, doubtful.id)[0].id])
    api.code.promote(me, next(bug.key for bug in api.code.taught(me) if bug.state == "active"))
    metric = api.metric.saved_metric(me, api.metric.saved_metrics(me)[0].name)
    api.metric.remember_word(me, metric, "kindly", "")
    api.metric.remember_column(me, metric.table, metric.value, "flow")
    api.metric.scan(me)
    api.ap.keep_drafts(me, api.ap.read(me, text_pdf(number="A-099")))
    api.ap.set_payer(me, "sepa", "Example GmbH", iban="DE89370400440532013000", bic="COBADEFFXXX")
    api.import_file(me, "families", api.Upload("families.toml", FAMILY.encode()))
    for other in ("Example", "Example Co"):  # the second writes over the first
        table = api.Upload("ours.csv", f"Firm,other_names\nExample GmbH,{other}\n".encode())
        api.import_file(me, "companies", table, api.ReadOptions(map={"company": "Firm"}))
    api.post.save_entry(me, {"day": today(), "title": "Open day", "type": "event"})
    said = [
        Pack(key="box", text="A box holds 12", size=12),
        ChargeWording(wording="Carriage", charge="freight"),
        Coding(invoice="A-1", vendor="V-1", wording="Toner", expense_account="6400", coded_on=today()),
    ]
    with changing(me.open_workspace(), me.actor) as changes:
        for body in said:
            changes.save([Draft(body.natural_key(), body, "an entry by Dana")], "entered")
    bind(me, "eli@example.com", "https://id.example.com#1001")


def fill(me):
    api.load_demo(me)
    api.index(me)
    api.replay(me, "code")
    cases = {desk.name: prepared_case(me, desk.name) for desk in DESKS}
    reports = {desk: api.answer(me, case) for desk, case in cases.items()}
    api.code.dismiss(me, reports["code"].id, reports["code"].details["findings"][0]["id"], "Only staff reach this")
    api.code.rehearse(me)

    answer_questions(me, reports)

    api.ap.check(me, api.ap.read(me, api.Upload.of(api.examples("ap")[0])))
    api.ap.decide(me, [api.ap.queue(me)[0].id], "rejected", "Not ordered")
    api.ap.export(me)
    vendor = api.records(me, "vendors")[0].body.vendor
    api.ap.approve_recurring(me, vendor=vendor, amount="120.00", period="month")
    api.ap.confirm(me, api.ap.read(me, text_pdf(number="A-100"))[0], {"vendor": vendor})

    api.incident.make_token(me)
    api.incident.receive(me, next(path for path in api.examples("incident") if path.suffix == ".json").read_bytes())

    api.review(me, api.beliefs(me, "pitch")[0].id, api.Ruling("retired", "The market has changed"))
    api.set_thresholds(me, "pitch", {"min_runway_months": 24})
    api.grant(me, "eli@example.com", "analyst", ["ap"])
    *_, retracted, erased = api.records(me, "investments")
    api.erase(me, "investments", erased.key)
    api.retract(me, "investments", retracted.key, "Another fund's")  # last, so that it waits in the outbox
    assert not (missing := set(KINDS) - set(record_counts(me))), f"Add a record of: {missing}"


def contents(me):
    return {
        "records": record_counts(me),
        "retracted": len(api.records(me, retracted=True)),
        "reports": {line.id: f"{line.desk} {line.verdict}" for line in api.reports(me)},
    }


def anonymise(file):
    """Nothing of the machine that made it stays, which also shows that no reader depends on the old paths."""
    names = {
        sys.executable: "python",
        str(file.parent): "/data",
        str(settings.APP_FOLDER): "/opt/precedent",
        f'"host": "{socket.gethostname()}"': '"host": "server"',
    }
    with closing(sqlite3.connect(file, isolation_level=None)) as ledger:
        for table in metadata.sorted_tables:
            assert ledger.execute(f"SELECT count(*) FROM {table.name}").fetchone()[0], f"Add a row of: {table.name}"
            for column in table.columns:
                change = f'UPDATE {table.name} SET "{column.name}" = replace("{column.name}", ?1, ?2)'
                ledger.executemany(f'{change} WHERE instr("{column.name}", ?1)', names.items())
        ledger.execute("UPDATE workspaces SET indexed_in = NULL")
        ledger.execute("VACUUM")


def main():
    folder = FORMATS / version("precedent-desk")
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        me = api.connect(DEMO_WORKSPACE, "Dana", home=scratch)
        database = Database(me.services.settings.home)  # whatever ledger and model the environment names
        me = replace(me, services=replace(me.services, database=database, model=None))
        try:
            fill(me)
            me.services.memory.bank(me.open_workspace(), wait=True).delete()
        finally:
            stop_memory(me)
        database.close()
        anonymise(database.file)
        (folder / "ledger.db.xz").write_bytes(lzma.compress(database.file.read_bytes()))
        api.backup(me, folder / "backup.zip")
        (folder / "contents.json").write_text(json.dumps(contents(me), indent=1) + "\n", "utf-8")
        database.close()
    print(f"Wrote {folder}")


if __name__ == "__main__":
    main()
