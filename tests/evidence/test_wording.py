from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import BadInput
from core.evidence import clock
from core.evidence.digests import digest
from core.evidence.wording import capital, counted, joined, listed, shorten, some


@pytest.mark.parametrize(
    ("given_", "said"),
    [
        ((1, "fix"), "1 fix"),
        ((1200, "fix"), "1,200 fixes"),
        ((0, "query"), "0 queries"),
        ((2, "day"), "2 days"),
        ((2, "match"), "2 matches"),
        ((2, "person", "people"), "2 people"),
    ],
)
def test_a_count_agrees_with_its_noun(given_, said):
    assert counted(*given_) == said


def test_lists_read_as_english():
    assert [listed("abc"[:size], "or") for size in range(4)] == ["", "a", "a or b", "a, b or c"]
    assert [some("abc", most) for most in (2, 3)] == ["a, b and 1 more", "a, b, c"]
    assert joined("One.", "", capital("two of AP's.")) == "One. Two of AP's."


@given(st.text(), st.integers(1, 40))
def test_a_shortened_text_is_the_start_of_the_whole_and_says_when_it_is_cut(text, length):
    whole, short = " ".join(text.split()), shorten(text, length)
    assert short == whole or (short.endswith("…") and whole.startswith(short[:-1]) and 0 < len(short) - 1 <= length)


def test_a_digest_never_changes():
    assert digest("abc", 12) == digest(b"abc", 12) == "ba7816bf8f01"


def test_what_happened_is_dated_today_unless_it_is_earlier():
    with clock.as_of(date(2026, 3, 2)):
        assert [clock.happened_on(day) for day in (None, date(2026, 3, 1))] == [date(2026, 3, 2), date(2026, 3, 1)]
        with pytest.raises(BadInput, match="2026-03-03 is in the future"):
            clock.happened_on(date(2026, 3, 3))
