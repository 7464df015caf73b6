"""Mutated samples through every reader. Each must give an answer or a BadInput, and nothing else."""

import itertools
import os
import random
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import pytest

from core import api
from core.desks.pitch.reading.deck import read_deck
from core.intake.files import read_json
from tests.support.fuzzing import FLOOD_BYTES, FLOODS, at_most, flooded, mutated, raised_at
from tests.support.readers import READERS

SECONDS = float(os.environ.get("PRECEDENT_TEST_FUZZ_SECONDS", 120))
SEED = os.environ.get("PRECEDENT_TEST_FUZZ_SEED", "")
HANG = 10  # seconds of CPU; an input of this size takes a hundredth of that unless a pattern backtracks


def faults(name, damages, folder):
    """By the line that raised it, the file that shows each fault."""
    read, samples = READERS[name][0], READERS[name][1]()
    draw, found, count = random.Random(name + SEED), {}, 0
    for sample in samples:
        read(sample)
    for count, damage in enumerate(damages, 1):
        sample = draw.choice(samples)
        upload = api.Upload(sample.name, damage(draw, sample.data, samples))
        try:
            with suppress(api.BadInput), at_most(HANG):
                read(upload)
        except Exception as error:
            if (place := raised_at(error)) not in found:
                found[place] = str(folder / f"{count}-{sample.name}")
                Path(found[place]).write_bytes(upload.data)
    print(f"{name}: {count:,} inputs", *found.items(), flush=True)
    return found


@pytest.mark.parametrize("name", READERS)
def test_a_few_damaged_inputs_give_an_answer_or_name_their_fault(name, tmp_path):
    assert not faults(name, [mutated] * 5, tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("name", READERS)
def test_minutes_of_damaged_input_do_too(name, tmp_path):
    ends = time.process_time() + SECONDS
    assert not faults(
        name, itertools.takewhile(lambda _: time.process_time() < ends, itertools.repeat(mutated)), tmp_path
    )


@pytest.mark.slow
@pytest.mark.parametrize("name", READERS)
def test_a_long_run_of_one_sign_does_not_hang_a_reader(name, tmp_path):
    assert not faults(name, [partial(flooded, flood) for flood in FLOODS] * 4, tmp_path)


@pytest.mark.parametrize(
    ("name", "data"),
    [("expression", b"(revenue) / 2[]"), ("condition", b" " * 3000 + b"x"), ("correction", b"amount=1e999250000")],
    ids=["subscript", "spaces", "exponent"],
)
def test_what_fuzzing_found_is_refused(name, data):
    with pytest.raises(api.BadInput), at_most(HANG):
        READERS[name][0](api.Upload("typed.txt", data))


@pytest.mark.parametrize(
    ("name", "file", "before", "flood", "after"),
    [
        ("formats", "a.csv", "audience,lines\nBoard,", "[", ""),
        ("events", "a.csv", "kind,starts\nother,2026-03", " ", "-29"),
        ("fixes", "a.csv", 'title,before,after\nA,"x', "\n", 'y",z'),
        ("postmortems", "a.md", "# Outage\n## Symptoms", "(", "\nIt was down."),
        ("source", "a.py", "x = ", "{", ""),
        ("alert", "a.log", "ERROR down\n\tat com.shop", "/", ".Cart.add(Cart.java:1)"),
        ("families", "a.toml", "a", ".a", " = 1"),
        ("postmortems", "a.md", "+++\na", ".a", " = 1\n+++\n# Outage\nIt was down."),
        ("resolutions", "a.csv", "invoice,vendor,exception,decision,decided_on\n1,A,price,x", "(", ",2026-03-01"),
    ],
)
def test_the_floods_that_once_hung_a_reader_do_not(name, file, before, flood, after):
    with suppress(api.BadInput), at_most(HANG):
        READERS[name][0](api.Upload(file, (before + flood * FLOOD_BYTES + after).encode()))


def test_a_number_of_too_many_digits_in_toml_is_no_crash():
    digits = b"n = " + b"7" * 5000
    with pytest.raises(api.BadInput, match="not valid TOML"):
        READERS["families"][0](api.Upload("a.toml", digits))
    READERS["postmortems"][0](api.Upload("a.md", b"+++\n%s\n+++\n# Outage\nIt was down." % digits))


def test_half_a_character_in_json_is_replaced_and_a_whole_one_is_kept():
    assert read_json(r'["\ud800a", "\ud83d\ude00", "\\ud800"]') == ["\ufffda", "😀", r"\ud800"]


def test_a_line_separator_inside_a_json_string_is_read():
    assert read_json(api.Upload("a.json", '["a\u2028b"]'.encode()).text()) == ["a\nb"]


def test_a_script_that_does_not_parse_is_audited_as_far_as_it_goes():
    lines = [
        'app.get("/a", async (req, res) => {',
        " @@ class A:",
        " const rows = await db.query(`SELECT * FROM t WHERE a = '${req.query.a}'`);",
    ]
    assert "Block" in READERS["source"][0](api.Upload("a.js", "\n".join(lines).encode()))


def test_a_very_long_row_of_a_deck_is_read_as_prose_and_the_other_rows_as_rows():
    deck = f"# Kiln\n\n| Metric | Value |\n| --- | --- |\n| Notes | {'no ' * 3000} |\n| MRR | $5K |\n"
    case = api.pitch.read(api.Upload("a.md", deck.encode()))
    assert [passage.text for passage in read_deck(case.document).passages if passage.block.role == "row"][1:] == [
        "MRR | $5K"
    ]
    assert api.answer(api.connect(), case, memory=False).details["figures"]["mrr"] == "5000"
