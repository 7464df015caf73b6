"""Mutated samples through every reader. Each must give an answer or a BadInput, and nothing else."""

import io
import itertools
import os
import random
import re
import signal
import time
import traceback
import zipfile
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from core import api
from core.intake.files import read_json
from tests.support.readers import READERS

SECONDS = float(os.environ.get("PRECEDENT_TEST_FUZZ_SECONDS", 120))
SEED = os.environ.get("PRECEDENT_TEST_FUZZ_SEED", "")
HANG = 10  # seconds of CPU; an input of this size takes a hundredth of that unless a pattern backtracks
CONTENT = r"/(?:document|sheet\d+|slide\d+|sharedStrings)\.xml$"  # where an Office file keeps what people wrote
ODD = [
    b"", b" ", b"\n", b"\r", b"\x00", b"\xff", b'"', b"'", b",", b";", b"\t", b"|", b"\\", b"-", b"(", b"[", b"{", b"}",
    b"<",
    b"0", b"-1", b"1e999", b"NaN", b"inf", b"9" * 40, b"9" * 5000, b"0.0000000001", b"null", b"true",
    b"[]", b"{}", b"[" * 1200,
    b"0001-01-01", b"9999-12-31", b"2026-02-30", b"24:60", b"2026-W54", b"\\ud800", b"a" * 3000, b" " * 3000,
    *(text.encode() for text in ("²", "٣", "İ", "ß", "½", "\u2028", "\ufeff", "\u200d", "👍🏽")),
]  # fmt: skip


def mutated(draw, data, others):
    """Damage to a ZIP's bytes seldom gets past its checksums, so most of it is done to one of its parts."""
    if not data.startswith(b"PK") or draw.random() < 0.1:
        return mutated_bytes(draw, data, others)
    packed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as before, zipfile.ZipFile(packed, "w") as after:
        content = [name for name in before.namelist() if re.search(CONTENT, name)]
        chosen = draw.choice(content if content and draw.random() < 0.8 else before.namelist())
        for name in before.namelist():
            after.writestr(
                name, mutated_bytes(draw, before.read(name), others) if name == chosen else before.read(name)
            )
    return packed.getvalue()


def mutated_bytes(draw, data, others):
    for _ in range(draw.choice([1, 1, 2, 5])):
        pieces = re.findall(rb"[\w.:-]+|.", data, re.DOTALL) if draw.random() < 0.7 else data.splitlines(keepends=True)
        pieces = pieces or [b""]
        at = draw.randrange(len(pieces))
        ways = {
            "replace": [draw.choice(ODD)],
            "insert": [pieces[at], draw.choice(ODD)],
            "borrow": [draw.choice(pieces)],
            "repeat": [pieces[at]] * draw.choice([0, 2, 30]),
            "splice": [draw.choice(draw.choice(others).data.splitlines(keepends=True))],
        }
        pieces[at : at + 1] = draw.choice(list(ways.values()))
        data = b"".join(pieces[: at + 1] if draw.random() < 0.03 else pieces)[:300_000]
    return data


@contextmanager
def at_most(seconds):
    def stop(*_):
        raise RuntimeError(f"one input took over {seconds} s of CPU")

    signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def raised_at(error):
    frames = traceback.extract_tb(error.__traceback__)
    ours = [frame for frame in frames if "/core/" in frame.filename and "site-packages" not in frame.filename]
    return f"{type(error).__name__} at {(ours or frames)[-1].filename}:{(ours or frames)[-1].lineno}"


def faults(name, rounds, folder):
    """By the line that raised it, the file that shows each fault."""
    read, samples = READERS[name][0], READERS[name][1]()
    draw, found, count = random.Random(name + SEED), {}, 0
    for sample in samples:
        read(sample)
    for count in rounds:
        sample = draw.choice(samples)
        upload = api.Upload(sample.name, mutated(draw, sample.data, samples))
        try:
            with suppress(api.BadInput), at_most(HANG):
                read(upload)
        except Exception as error:
            if (place := raised_at(error)) not in found:
                found[place] = str(folder / f"{count}-{sample.name}")
                Path(found[place]).write_bytes(upload.data)
    print(f"{name}: {count + 1:,} inputs", *found.items(), flush=True)
    return found


@pytest.mark.parametrize("name", READERS)
def test_a_few_damaged_inputs_give_an_answer_or_name_their_fault(name, tmp_path):
    assert not faults(name, range(5), tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("name", READERS)
def test_minutes_of_damaged_input_do_too(name, tmp_path):
    ends = time.process_time() + SECONDS
    assert faults(name, itertools.takewhile(lambda _: time.process_time() < ends, itertools.count()), tmp_path) == {}


@pytest.mark.parametrize(
    ("name", "data"), [("expression", b"(revenue) / 2[]"), ("condition", b" " * 3000)], ids=["subscript", "spaces"]
)
def test_what_fuzzing_found_is_refused(name, data):
    with pytest.raises(api.BadInput), at_most(HANG):
        READERS[name][0](api.Upload("typed.txt", data))


def test_half_a_character_in_json_is_replaced_and_a_whole_one_is_kept():
    assert read_json(r'["\ud800a", "\ud83d\ude00", "\\ud800"]') == ["\ufffda", "😀", r"\ud800"]


def test_a_script_that_does_not_parse_is_audited_as_far_as_it_goes():
    lines = [
        'app.get("/a", async (req, res) => {',
        " @@ class A:",
        " const rows = await db.query(`SELECT * FROM t WHERE a = '${req.query.a}'`);",
    ]
    assert "Block" in READERS["source"][0](api.Upload("a.js", "\n".join(lines).encode()))
