"""Every release must open what each earlier one wrote."""

import json
import lzma
from pathlib import Path

import pytest
import sqlalchemy as sa
from alembic import command
from alembic.config import Config

from core import api
from core.engine.team import team
from core.ledger import backup_file, database, schema
from tests.ledger.make_format import FORMATS, contents

RELEASES = pytest.mark.parametrize("stored", sorted(FORMATS.iterdir()), ids=lambda folder: folder.name)


def opens_whole(me, stored):
    """Listing a record, or opening a report, reads it into today's types."""
    expected = json.loads((stored / "contents.json").read_text("utf-8"))
    assert contents(me) == expected
    assert {kind: len(api.records(me, kind)) for kind in expected["records"]} == expected["records"]
    for id in expected["reports"]:
        report = api.report(me, id).report
        assert report.verdict in api.export_report(report, "json") and api.export_report(report, "html")
    assert api.thresholds(me, "pitch").min_runway_months == 24
    assert [grant.person for grant in team(me)] == ["eli@example.com"]
    reviewed = [record.key for record in api.records(me, "reviews")]
    assert reviewed and [held.id for held in api.beliefs(me) if held.status == "retired"] == reviewed


@RELEASES
def test_a_stored_ledger_opens(stored, home):
    home.mkdir()
    (home / "ledger.db").write_bytes(lzma.decompress((stored / "ledger.db.xz").read_bytes()))
    opens_whole(api.connect("demo"), stored)


@RELEASES
def test_a_stored_backup_restores_and_its_tables_can_be_asked_again(stored, me):
    api.restore(me, stored / "backup.zip")
    demo = api.connect("demo")
    opens_whole(demo, stored)
    case, before = api.metric.reopened(demo, api.reports(demo, "metric")[0].id)
    assert api.answer(demo, case, memory=False).details["change"] == pytest.approx(before.details["change"])


def test_a_backup_of_the_first_format_goes_through_every_migration(me, tmp_path, monkeypatch):
    old = sa.create_engine(f"sqlite:///{tmp_path / 'old.db'}")
    with old.begin() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(Path(database.__file__).with_name("migrations")))
        command.upgrade(config, "0001")
        connection.exec_driver_sql("INSERT INTO workspaces VALUES ('w', 'fund', '2026-01-05 09:00:00', 'Dana', NULL)")
        connection.exec_driver_sql(
            "INSERT INTO thresholds VALUES ('w', 'pitch', 1, '{\"min_runway_months\": 30}', '2026-01-05 09:00:00', 'D')"
        )
    old.dispose()
    with monkeypatch.context() as earlier, (tmp_path / "old.zip").open("wb") as out:
        earlier.setattr(backup_file, "HEAD", "0001")
        assert backup_file.pack(out, {"ledger.db": tmp_path / "old.db"}).ledger_format < schema.HEAD
    api.restore(me, tmp_path / "old.zip")
    assert (api.thresholds(me, "pitch").min_runway_months, team(me)) == (30, [])
