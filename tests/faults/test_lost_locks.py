"""Hindsight answers 500 when PostgreSQL ends one of its statements, as it does to the loser of a deadlock."""

import time
import uuid
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from core.memory.banks import Bank, Document
from tests.support.databases import server_of

END_THE_WAITING = "SELECT pg_cancel_backend(pid) FROM pg_locks WHERE pg_backend_pid() = ANY(pg_blocking_pids(pid))"


@pytest.mark.parametrize(
    ("call", "left"),
    [
        (lambda bank: bank.delete(), None),
        (lambda bank: bank.write([], remove=["a"]), set()),
        (lambda bank: bank.write([Document("a", "Rivets", ["other"])]), set()),
    ],
    ids=["emptying", "removing", "replacing"],
)
def test_a_write_that_loses_its_lock_is_made_again(hindsight, call, left):
    bank = Bank(hindsight.address, f"locks-{uuid.uuid4()}", 60)
    bank.create()
    bank.write([Document("a", "Anvils", ["tools"])])
    with ThreadPoolExecutor() as pool, psycopg.connect(f"{server_of(hindsight)}/postgres") as rival:
        rival.execute("SELECT FROM documents WHERE bank_id = %s FOR UPDATE", [bank.id])
        made = pool.submit(call, bank)
        while not rival.execute(f"{END_THE_WAITING} AND NOT granted").fetchall():
            assert not made.done()
            time.sleep(0.05)
    made.result()
    assert (set(bank.recall(["Anvils"], ["tools"])[0]) if bank.exists() else None) == left
