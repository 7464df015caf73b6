"""Hangs, a full disk and a port in use: a clear message, and no waiting for ever."""

import os
import shutil
import socket
import subprocess
from pathlib import Path

import pytest

from core import api
from core.engine.demo import SEEDS
from tests.faults.running import finish, launch
from tests.support.commands import precedent
from tests.support.files import table
from tests.support.pitches import load_fund
from tests.support.servers import Reply, ScriptedModel

DECK = api.examples("pitch")[0]


@pytest.fixture
def hung():
    """The address of a server that takes connections and never answers."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield f"http://127.0.0.1:{server.getsockname()[1]}"


def failed_parts():
    ran = precedent("doctor", "--json")
    assert ran.status == 1
    return {part["part"]: part["detail"] for part in ran.json if not part["ok"]}


def test_a_hung_hindsight_is_named_and_the_work_goes_on(hung, monkeypatch):
    monkeypatch.setenv("HINDSIGHT_API_URL", hung)
    monkeypatch.setenv("PRECEDENT_MEMORY_TIMEOUT", "0.3")
    imported = precedent("import", "investments", SEEDS / "pitch" / "investments.csv")
    assert imported.status == 0 and "did not answer within 0.3 seconds" in imported.err
    audited = precedent("pitch", DECK)
    assert audited.status == 0 and "did not answer within" in audited.out
    assert "restart that server" in failed_parts()["memory"]


def test_a_hung_model_is_named_and_the_verdict_stands(hung, monkeypatch):
    without = precedent("pitch", DECK, "--no-memory", "--json").json
    monkeypatch.setenv("PRECEDENT_LLM_URL", hung)
    monkeypatch.setenv("PRECEDENT_LLM_DEADLINE", "0.5")
    report = precedent("pitch", DECK, "--no-memory", "--json").json
    assert (report["verdict"], report["model"]["state"]) == (without["verdict"], "unavailable")
    assert "in time" in report["model"]["note"]
    assert "PRECEDENT_LLM_URL" in failed_parts()["model"]


def test_a_port_in_use_is_named_with_its_mend(hung):
    ran = finish(launch("serve", "--port", hung.rpartition(":")[2]))
    assert ran.status == 1 and "is in use" in ran.err and "--port" in ran.err


def test_the_doctor_finds_damage_that_opening_the_ledger_does_not(home):
    load_fund(api.connect())
    api.disconnect()
    with (home / "ledger.db").open("r+b") as ledger:
        ledger.seek(-8192, os.SEEK_END)
        ledger.write(b"\xff" * 8192)
    assert "precedent restore" in failed_parts()["ledger"]


def test_the_doctor_names_a_home_that_is_no_folder(home):
    home.write_text("")
    assert "PRECEDENT_HOME" in failed_parts()["home"]


def test_the_doctor_tries_the_sign_in_provider_and_wants_someone_to_hold_a_role(monkeypatch):
    with ScriptedModel() as provider:
        for name in ("OIDC_CLIENT_ID", "OIDC_CLIENT_SECRET", "COOKIE_SECRET"):
            monkeypatch.setenv(f"PRECEDENT_{name}", "s" * 32)
        monkeypatch.setenv("PRECEDENT_URL", "https://precedent.invalid")
        monkeypatch.setenv("PRECEDENT_OIDC_ISSUER", provider.url)
        working = Reply(body={"authorization_endpoint": provider.url, "token_endpoint": provider.url})
        provider.script = [Reply(404), Reply(body="<html>"), working]
        assert all("PRECEDENT_OIDC_ISSUER" in failed_parts()["sign-in"] for _ in range(2))
        assert "PRECEDENT_ADMINS" in failed_parts()["sign-in"]
        monkeypatch.setenv("PRECEDENT_ADMINS", "dana@example.com")
        assert "sign-in" not in failed_parts()


class SmallDisk:
    """A real file system of 4 MB, which only the commands run through it can see."""

    def __init__(self, folder, holder, user):
        self._under = ["nsenter", f"--target={holder.pid}", "--mount", f"--wd={Path.cwd()}"]
        self._under += ["--user", "--preserve-credentials"] * user
        self.inside = Path(f"/proc/{holder.pid}/root{folder}")

    def run(self, *arguments):
        return finish(launch(*arguments, under=self._under))

    def fill(self, leaving):
        (self.inside / "ballast").unlink(missing_ok=True)
        (self.inside / "ballast").write_bytes(bytes(shutil.disk_usage(self.inside).free - leaving))


@pytest.fixture
def disk(home):
    if not (shutil.which("unshare") and shutil.which("nsenter")):
        pytest.skip("a private file system needs Linux's unshare and nsenter")
    home.mkdir()
    user = os.geteuid() != 0
    script = ["sh", "-c", 'mount -t tmpfs -o size=4m tmpfs "$0" && echo && read _', home]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(["unshare", "--mount", *["--map-root-user"] * user, *script], **pipes) as holder:
        if not holder.stdout.readline():
            pytest.skip("this machine does not allow a private file system")
        yield SmallDisk(home, holder, user)


def test_a_full_disk_is_named_and_costs_nothing_that_was_stored(disk, home, tmp_path, monkeypatch):
    rules, deals = tmp_path / "rules.txt", tmp_path / "deals.csv"
    rules.write_text("Never invest in tobacco.")
    deals.write_bytes(table("id,company,description\n" + "".join(f"{n},F{n},Anvils\n" for n in range(400))).data)
    monkeypatch.setenv("HINDSIGHT_API_URL", "")
    first = disk.run("import", "rules", rules, "--desk", "pitch")
    assert first.status == 0 and "Stored." in first.err and "Make room" in first.err

    for leaving in (100_000, 0):
        disk.fill(leaving)
        ran = disk.run("import", "investments", deals)
        assert ran.status == 1 and "disk is full" in ran.err, ran.err
    doctor = disk.run("doctor", "--json")
    assert [part["part"] for part in doctor.json if "Make room" in part["detail"]] == ["home", "ledger", "memory"]

    disk.fill(100_000)
    refused = disk.run("backup", home / "backup")
    assert refused.status == 1 and "full" in refused.err and not list(disk.inside.glob(".precedent-*"))
    (disk.inside / "ballast").unlink()
    assert len(disk.run("records", "--json").json) == 1
