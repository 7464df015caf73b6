import contextlib
import dataclasses
import json
import os
import random
import shutil
import signal
import stat
import subprocess
import sys
import threading
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from core import api
from core.desks.pitch.records import Investment
from core.engine.backups import backup, restore
from core.engine.configuration import save_settings
from core.engine.memory_index import memory_status
from core.engine.records import create_workspace, workspaces
from core.engine.registry import DESKS
from core.engine.snapshots import scratch_id
from core.errors import Forbidden
from core.ledger import backup as backup_module
from core.ledger.changes import changing
from core.ledger.schema import metadata
from tests.support.banks import documents_in
from tests.support.commands import precedent
from tests.support.files import table
from tests.support.pitches import MATCH, load_fund

MANIFEST = "precedent-backup.json"
PAUSED = """
import core.cli, core.ledger.backup
core.ledger.backup._place = lambda *_: (print(flush=True), input())
core.cli.main()
"""


def add(caller, key, count=1):
    rows = "".join(f"{key}-{n},{key} {n},Anvils for {key}\n" for n in range(count))
    return api.import_file(caller, "investments", table(f"id,company,description\n{rows}"))


def fill(me):
    add(me, "Zanzibar")
    load_fund(me)
    api.answer(me, api.pitch.read(MATCH))
    api.set_thresholds(me, "pitch", {"min_runway_months": 24})
    api.retract(me, "investments", "inv-02", "wrong fund")
    with changing(me.open_workspace(), "Dana") as changes:
        changes.erase(Investment, "Zanzibar-0")
    add(dataclasses.replace(me, workspace="other"), "b")
    (me.files() / "tables").mkdir(parents=True)
    (me.files() / "tables" / "ventes é.csv").write_bytes(b"day,sales\n")


def everything(me):
    home = me.services.settings.home
    with me.services.database.read() as connection:
        rows = {t.name: connection.execute(t.select().order_by(*t.primary_key)).all() for t in metadata.sorted_tables}
    rows["workspaces"] = [row._asdict() | {"restored_as": None} for row in rows["workspaces"]]
    return rows, {path.relative_to(home): path.read_bytes() for path in (home / "files").rglob("*") if path.is_file()}


def is_empty(me):
    rows, files = everything(me)
    return not any(rows.values()) and not files


@pytest.fixture
def saved(installation, tmp_path):
    """A small backup."""
    me = installation()
    add(me, "a")
    me.files().mkdir(parents=True)
    (me.files() / "sales.csv").write_text("day,sales\n")
    return backup(me, tmp_path / "saved.zip").file


def rewritten(file, members=None, **manifest):
    with zipfile.ZipFile(file) as archive:
        held = {name: archive.read(name) for name in archive.namelist()} | (members or {})
    held[MANIFEST] = json.dumps(json.loads(held[MANIFEST]) | manifest)
    with zipfile.ZipFile(file, "w") as archive:
        for name, data in held.items():
            archive.writestr(name, data)
    return file


@pytest.mark.parametrize("engine", ["sqlite", "postgresql"])
def test_everything_comes_back_on_either_engine_and_work_goes_on(me, installation, engine, tmp_path):
    fill(me)
    written = backup(me, tmp_path / "backup")
    assert (written.workspaces, written.files) == (["fund", "other"], 2)  # a table and a deck
    new = installation(engine)
    assert backup_module.restore_backup(new.services.database, new.services.settings.home, written.file) == written
    assert everything(new) == everything(me)
    assert add(new, "later", 40).added == 40
    assert add(new, "Zanzibar").erased == 1


def test_a_backup_is_private_and_holds_no_key_and_nothing_erased(installation, tmp_path):
    me = installation()
    fill(me)
    save_settings(me, {"PRECEDENT_LLM_KEY": "hunter2hunter2"})
    ran = precedent("backup", tmp_path / "backup")
    assert ran.status == 0 and "no settings, keys or credentials" in ran.out
    assert stat.S_IMODE((tmp_path / "backup").stat().st_mode) == 0o600
    with zipfile.ZipFile(tmp_path / "backup") as archive:
        held = b"".join(map(archive.read, archive.namelist()))
    assert b"PlateParade" in held and b"hunter2" not in held and b"Zanzibar" not in held


def test_a_backup_taken_among_writes_holds_whole_imports_only(me, installation, tmp_path):
    add(me, "first", 20)
    done = threading.Event()

    def write():
        for n in range(60):
            if not done.is_set():
                add(me, f"k{n}", 20)

    with ThreadPoolExecutor(1) as pool:
        writing = pool.submit(write)
        files = [backup(me, tmp_path / f"backup-{n}").file for n in range(3)]
        done.set()
        writing.result()
    for file in files:
        new = installation()
        restore(new, file)
        rows, _ = everything(new)
        assert len(rows["records"]) == len(rows["revisions"]) == len(rows["outbox"])
        assert len(rows["records"]) % 20 == 0


def test_a_restore_rebuilds_memory(memory, installation, tmp_path):
    me = installation()
    api.import_file(me, "investments", table("id,company,description\nk,Kitco,Meal kits with recipes for parents\n"))
    api.index(me)
    assert precedent("backup", tmp_path / "backup", "--json").json["records"] == 1
    api.retract(me, "investments", "k", "after the backup")
    api.index(me)
    new = installation()
    assert precedent("restore", tmp_path / "backup", "--json").json["memory_fault"] is None
    assert memory_status(new).waiting == 0
    assert api.answer(new, api.pitch.read(MATCH), save=False).memory.precedents == ["k"]


def test_a_rehearsal_on_the_same_hindsight_leaves_the_live_bank_alone(memory, installation, tmp_path):
    live = installation()
    add(live, "early")
    backup(live, tmp_path / "backup")
    add(live, "late")
    api.index(live)
    before = documents_in(memory.address, live.open_workspace().bank)
    copy = installation()
    assert "reindex --only-copy --workspace fund" in precedent("restore", tmp_path / "backup").out
    add(copy, "rehearsed")
    api.reindex(copy)
    assert "another copy" in api.erase(copy, "investments", "early-0").note
    assert documents_in(memory.address, live.open_workspace().bank) == before and len(before) == 4
    assert scratch_id(copy.open_workspace(), "pitch") != scratch_id(live.open_workspace(), "pitch")
    assert precedent("reindex", "--only-copy", "--workspace", "fund").status == 0
    assert not live.services.memory.bank(live.open_workspace(), wait=True).exists()
    assert len(documents_in(memory.address, copy.open_workspace().bank)) == 2


def test_a_restore_with_memory_down_is_done_and_says_so(saved, installation):
    new = installation()
    ran = precedent("restore", saved)
    assert ran.status == 0 and "rebuilt once it answers" in ran.err
    assert len(api.records(new, "investments")) == 1


def test_a_restore_never_overwrites_data(saved, me):
    add(me, "mine")
    before = everything(me)
    with pytest.raises(api.BadInput, match="already holds data"):
        restore(me, saved)
    assert everything(me) == before


def test_a_restore_never_overwrites_a_file_but_follows_one_that_was_killed(saved, installation):
    [name] = [name for name in json.loads(zipfile.Path(saved, MANIFEST).read_text())["sha256"] if "sales" in name]
    new = installation()
    left = new.services.settings.home / name
    left.parent.mkdir(parents=True)
    left.write_text("mine")
    with pytest.raises(api.BadInput, match="never overwrites a file"):
        restore(new, saved)
    left.write_text("day,sales\n")
    assert restore(new, saved).files == 1


def test_a_workspace_that_was_only_looked_at_is_no_obstacle(saved, installation):
    new = installation()
    create_workspace(new)
    assert restore(new, saved).workspaces == workspaces(new) == ["fund"]


def test_a_restore_that_fails_at_its_last_step_leaves_nothing(saved, me, monkeypatch):
    place = backup_module._place

    def place_and_fail(source, destination):
        place(source, destination)
        raise OSError("the disk went away")

    monkeypatch.setattr(backup_module, "_place", place_and_fail)
    with pytest.raises(api.PrecedentError, match="the disk went away"):
        restore(me, saved)
    assert is_empty(me)


def test_any_damage_is_refused_untouched_or_is_harmless(saved, installation):
    whole, seeded, expected = saved.read_bytes(), random.Random(0), everything(api.connect())
    places = [*seeded.sample(range(len(whole)), 15), *seeded.sample(range(len(whole) - 300, len(whole)), 25)]
    flipped = [whole[:at] + bytes([whole[at] ^ 0xFF]) + whole[at + 1 :] for at in places]
    refused = 0
    for data in [b"", b"id,company\n", whole[:-30], whole[: len(whole) // 2], *flipped]:
        saved.write_bytes(data)
        new = installation()
        try:
            backup_module.restore_backup(new.services.database, new.services.settings.home, saved)
        except api.BadInput as error:
            refused += 1
            assert "damaged" in str(error)
            assert list(new.services.settings.home.glob("*")) == []
        else:
            assert everything(new) == expected
    assert refused > 20


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"ledger_format": "9999"}, "newer Precedent"),
        ({"layout": 2, "sha256": "of another shape"}, "newer Precedent"),
        ({"members": {"ledger.db": b"another ledger"}}, "damaged"),
        ({"sha256": {"ledger.db": "", "files/../settings.json": ""}}, "damaged"),
    ],
)
def test_a_newer_or_altered_backup_is_refused_untouched(saved, installation, change, cause):
    new = installation()
    ran = precedent("restore", rewritten(saved, **change))
    assert ran.status == 2 and cause in ran.err
    assert list(new.services.settings.home.glob("*")) == []


def test_a_backup_replaces_an_earlier_backup_and_no_other_file(saved, tmp_path):
    me = api.connect()
    assert backup(me, saved).records == 1
    home = me.services.settings.home
    for wrong in (home / "ledger.db", tmp_path, tmp_path / "no" / "folder", home / "files" / "backup"):
        assert precedent("backup", wrong).status == 2
    assert workspaces(me) == ["fund"]


@pytest.mark.parametrize("command", ["backup", "restore"])
def test_a_killed_backup_or_restore_leaves_no_working_folder(saved, installation, tmp_path, command):
    if command == "restore":
        installation()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", PAUSED, command, saved], start_new_session=True, **pipes) as running:
        assert running.stdout.readline() and list(tmp_path.rglob(".precedent-unfinished-*/ledger.db"))
        sweepers = psutil.Process(running.pid).children()
        os.killpg(running.pid, signal.SIGKILL)
    while any(is_running(one) for one in sweepers):
        time.sleep(0.01)
    assert list(tmp_path.rglob(".precedent-unfinished-*")) == []


def is_running(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def test_a_backup_clears_what_a_stopped_machine_left_and_not_what_a_running_one_holds(saved, tmp_path):
    with backup_module._scratch(tmp_path, "") as running:
        (running / "ledger.db").write_text("records")
        shutil.copytree(running, tmp_path / ".precedent-unfinished-killed")
        backup(api.connect(), saved)
        assert list(tmp_path.glob(".precedent-unfinished-*")) == [running]
    assert not running.exists()


def test_an_empty_home_is_not_backed_up_in_silence(tmp_path):
    assert "no ledger" in precedent("backup", tmp_path / "backup").err
    assert "cannot be read" in precedent("restore", tmp_path / "backup").err


def test_no_role_is_enough_to_back_up_restore_or_see_the_doctor(saved):
    manager = dataclasses.replace(api.connect(), roles={desk.name: "manager" for desk in DESKS})
    for call in (lambda: backup(manager, saved), lambda: restore(manager, saved), lambda: api.doctor(manager)):
        with pytest.raises(Forbidden):
            call()
