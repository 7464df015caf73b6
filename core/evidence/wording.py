"""The bits of English that every desk's sentences need."""

import re
from collections.abc import Sequence


def counted(number: int, noun: str, plural: str = "") -> str:
    """`1 file`, `1,200 fixes`. Only an irregular plural need be given."""
    if number == 1:
        return f"1 {noun}"
    if not plural and re.search(r"[^aeiou]y$", noun):
        plural = f"{noun[:-1]}ies"
    return f"{number:,} {plural or noun + ('es' if noun.endswith(('s', 'x', 'ch', 'sh')) else 's')}"


def listed(items: Sequence[str], last: str = "and") -> str:
    """`a, b and c`."""
    return f"{', '.join(items[:-1])} {last} {items[-1]}" if len(items) > 1 else "".join(items)


def some(items: Sequence[str], most: int, between: str = ", ") -> str:
    """`a, b and 7 more`."""
    named = between.join(items[:most])
    return f"{named} and {len(items) - most:,} more" if len(items) > most else named


def capital(text: str) -> str:
    """Unlike str.capitalize, it leaves the other letters alone."""
    return text[:1].upper() + text[1:]


def shorten(text: str, length: int) -> str:
    """On one line, and cut between words where it is longer than `length`, which the ellipsis is added to."""
    text = " ".join(text.split())
    return text if len(text) <= length else f"{text[:length].rpartition(' ')[0] or text[:length]}…"


def joined(*sentences: str) -> str:
    """Those that are not blank, as one paragraph."""
    return " ".join(filter(None, sentences))


def field_words(name: str) -> str:
    """`pending_iban` is "pending IBAN"."""
    return re.sub(r"\b(?:iban|bic|cwe|id)(?=s?\b)", lambda word: word[0].upper(), name.replace("_", " "))
