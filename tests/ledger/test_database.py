import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
import sqlalchemy as sa

from core import api
from core.desks.pitch.records import Investment
from core.engine.records import create_workspace
from core.evidence.records import Draft
from core.ledger.changes import changing
from core.ledger.database import Busy, Database
from core.ledger.schema import records
from core.ledger.workspaces import all_workspaces
from tests.support.commands import precedent
from tests.support.pitches import load_fund

HOLD_A_TURN = """
from core import api
with api.connect().services.database.turn("the index", 60):
    print(flush=True)
    input()
"""


def another_process(me):
    """Its own connections to the same ledger."""
    url = me.services.settings.database_url
    return closing(Database(me.services.settings.home, url and url.get_secret_value()))


def test_a_ledger_from_a_newer_release_is_refused_untouched(home):
    load_fund(api.connect())
    api.disconnect()
    with closing(sqlite3.connect(home / "ledger.db")) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    before = (home / "ledger.db").read_bytes()
    for command in (["records"], ["reindex"], ["backup", home.parent / "backup"]):
        ran = precedent(*command)
        assert ran.status == 1 and "newer Precedent" in ran.err
    assert (home / "ledger.db").read_bytes() == before


def test_a_running_process_stops_writing_once_a_newer_release_has_upgraded_the_ledger(me):
    with me.services.database.write() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(api.PrecedentError, match="newer Precedent"):
        load_fund(me)
    with another_process(me) as other, pytest.raises(api.PrecedentError, match="newer Precedent"):
        all_workspaces(other)


def test_a_damaged_ledger_is_named_with_its_mend(home):
    home.mkdir()
    (home / "ledger.db").write_text("this is no database, though it is long enough to be taken for one" * 9)
    with pytest.raises(api.PrecedentError, match=r"ledger\.db cannot be used.*precedent restore"):
        api.records(api.connect())


def test_first_starts_at_once_migrate_once(me):
    def start(_):
        with another_process(me) as database, database.read() as connection:
            return connection.scalar(sa.select(sa.func.count()).select_from(records))

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(start, range(4))) == [0] * 4


def test_a_turn_is_held_by_one_process_and_dies_with_it(me):
    database, pipes = me.services.database, {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", HOLD_A_TURN], **pipes) as holder:
        assert holder.stdout.readline()
        with database.turn("another", 0), pytest.raises(Busy), database.turn("the index", 0.05):
            pass
        holder.kill()
    with database.turn("the index", 30), pytest.raises(Busy), database.turn("the index", 0):
        pass


def test_a_crowd_of_writers_cannot_starve_one_that_reads(me):
    database, together = me.services.database, threading.Barrier(40)
    create_workspace(me)

    def write(_):
        together.wait()
        with database.write():
            return len(all_workspaces(database))

    with ThreadPoolExecutor(40) as pool:
        assert set(pool.map(write, range(40))) == {1}


def test_a_snapshot_does_not_see_later_writes_or_hold_them_up(me):
    create_workspace(me)
    with me.services.database.snapshot() as connection:
        load_fund(me)
        assert connection.execute(records.select()).all() == []
    assert api.records(me)


def test_any_character_can_be_stored(me):
    body = Investment(company="Acme", description="Anvils\0 联通 🙂")
    with changing(me.open_workspace(), "Dana") as changes:
        changes.save([Draft("a", body, "a form")], "a\0note")
    assert api.records(me, "investments")[0].body == body


def test_an_error_does_not_quote_what_was_being_written(me):
    with pytest.raises(sa.exc.IntegrityError) as raised, me.services.database.write() as connection:
        connection.execute(records.insert().values(id="x", account="Zanzibar merger"))
    assert "Zanzibar" not in str(raised.value)


@pytest.mark.parametrize("password", ["hunter2", "x@hunter2"])
def test_a_postgresql_that_cannot_be_reached_is_named_without_its_password(monkeypatch, password, dead_port):
    monkeypatch.setenv("PRECEDENT_DATABASE_URL", f"postgresql://dana:{password}@127.0.0.1:{dead_port}/ledger")
    ran = precedent("records")
    assert ran.status and "PRECEDENT_DATABASE_URL" in ran.err and "hunter2" not in ran.err
