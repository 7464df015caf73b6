"""Damage for files, and the means to tell one fault from another."""

import io
import re
import signal
import traceback
import zipfile
from contextlib import contextmanager

CONTENT = r"/(?:document|sheet\d+|slide\d+|sharedStrings)\.xml$"  # where an Office file keeps what people wrote
ODD = [
    b"", b" ", b"\n", b"\r", b"\x00", b"\xff", b'"', b"'", b",", b";", b"\t", b"|", b"\\", b"-", b"(", b"[", b"{", b"}",
    b"<",
    b"0", b"-1", b"1e999", b"NaN", b"inf", b"9" * 40, b"9" * 5000, b"0.0000000001", b"null", b"true",
    b"[]", b"{}", b"[" * 1200,
    b"0001-01-01", b"9999-12-31", b"2026-02-30", b"24:60", b"2026-W54", b"\\ud800", b"a" * 3000, b" " * 3000,
    *(text.encode() for text in ("²", "٣", "İ", "ß", "½", "\u2028", "\ufeff", "\u200d", "👍🏽")),
]  # fmt: skip
FLOODS = [*(bytes([sign]) for sign in b"[({< \n\"'`*_#$-./:=\\@|a1"), b"a ", b"1,", b"a.", b"A-", b"1 ", b"no "]
FLOOD_BYTES = 90_000  # within the limit on a cell, and enough for a pattern that is quadratic to take many seconds


def flooded(flood, draw, data, _others):
    """With a long run of one sign or word, between two of its words."""
    at = draw.choice([word.start() for word in re.finditer(rb"\b|^", data)])
    return data[:at] + flood * (FLOOD_BYTES // len(flood)) + data[at:]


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
