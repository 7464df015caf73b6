"""The embedded server, started by the product in the test's own home, and what kills do to it."""

import contextlib
import itertools
import json
import stat
import time

import psycopg
import pytest

from core import api
from core.engine.memory_index import stop_memory
from core.memory.embedded.keeper import RESTART_WINDOW, RESTARTS
from tests.faults.drill import CASE_TEXT, Decision, Drill, Import
from tests.faults.running import finish, launch
from tests.support.pitches import MATCH


@pytest.fixture
def drill(embedded, browser, tmp_path):
    made = Drill(browser, tmp_path, rows=8)
    with contextlib.closing(made.dashboard):
        yield made


def processes(server):
    state = server.files.read()
    return [state.keeper, state.hindsight, state.postgres]


def is_private(server):
    running = [process.running() for process in processes(server)]
    listening = {c.laddr.ip for process in running for c in process.net_connections() if c.status == "LISTEN"}
    mode = stat.S_IMODE((server.files.folder / "state.json").stat().st_mode)
    return listening == {"127.0.0.1"} and running[2].uids().real != 0 and mode == 0o600


def password_of(server):
    return json.loads((server.files.folder / "cluster.json").read_text())["password"]


def fail_a_statement_that_quotes_a_case(server):
    port = next(word for word in processes(server)[2].running().cmdline() if word.startswith("--port="))[7:]
    url = f"postgresql://postgres:{password_of(server)}@127.0.0.1:{port}/postgres"
    with psycopg.connect(url) as connection, pytest.raises(psycopg.DataError, match=CASE_TEXT):
        connection.execute("SELECT %s::integer", [CASE_TEXT])


def logs_are_clean(drill):
    logs = "".join(path.read_text() for path in drill.folder.rglob("*.log"))
    assert "ended unexpectedly" in logs and "Precedent is at" in logs
    return not [word for word in (CASE_TEXT, password_of(drill.server), drill.server.files.read().key) if word in logs]


def test_one_server_starts_for_all_and_survives_kills(drill, home):
    (home.parent / ".env").write_text("HINDSIGHT_API_HOST=0.0.0.0\n")
    first_starts = [launch("doctor", "--json") for _ in range(2)]
    for ran in map(finish, first_starts):
        assert [part for part in ran.json if not part["ok"]] == []
    assert drill.server.files.log.read_text().count("ready to accept connections") == 1
    assert is_private(drill.server)
    fail_a_statement_that_quotes_a_case(drill.server)

    drill.run("command", Import, "writing")
    drill.run("dashboard", Decision, "writing")
    drill.run("postgres", Import, "written")  # which restarts Hindsight too; the slow test kills each
    assert api.answer(drill.me, api.pitch.read(MATCH)).memory.nearest
    assert logs_are_clean(drill)

    last = processes(drill.server)
    assert stop_memory(drill.me) and not stop_memory(drill.me)
    assert not any(process.running() for process in last)


@pytest.mark.slow
def test_thirty_kills_and_more_lose_nothing_and_double_nothing(drill):
    drill.rows = 50  # more than one batch for memory
    victims, kinds = ("command", "dashboard", "hindsight", "postgres"), (Import, Decision)
    for _, moment, kind, victim in itertools.product(range(2), ("writing", "written"), kinds, victims):
        began = time.monotonic()
        drill.run(victim, kind, moment)
        if victim in ("hindsight", "postgres"):  # the keeper gives up on a server that dies more often than this
            time.sleep(max(0, began + RESTART_WINDOW / (RESTARTS - 2) - time.monotonic()))
    for kind in kinds:
        drill.run("keeper", kind, "written")
    print(*drill.outcomes, sep="\n")
    assert {stored for *_, stored, _ in drill.outcomes} == {True, False}, "no kill fell inside a transaction"
    assert logs_are_clean(drill)
