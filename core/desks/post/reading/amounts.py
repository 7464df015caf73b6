"""A rule on how many of something a post may have: one thing, one number and one bound, in any order."""

import re
from collections import defaultdict

from core.desks.post.records.checks import Check

Found = list[Check] | None

_THINGS = {
    "hashtags": "hash ?tags?", "emojis": "emojis?", "links": "links?|urls?", "@mentions": "@?mentions?",
    "exclamation marks": "exclamation (?:mark|point)s?", "em dashes": "em[- ]dash(?:es)?", "prices": "prices",
    "discounts": "discounts", "questions": "questions?", "characters": "characters|chars", "words": "words",
    "sentences": "sentences?", "lines": "lines?", "paragraphs": "paragraphs?", "capitalised words": "all[- ]caps",
}  # fmt: skip
THING = f"(?:{'|'.join(_THINGS.values())})"
_SIZES = ("characters", "words", "sentences", "lines", "paragraphs")
_MEASURED = ("sentences", "lines", "paragraphs", "prices", "discounts")  # in "sentences under 20", 20 is their size
_NOT = r"(?:no|not|never|cannot|avoid)(?: (?:ever|be|go|us(?:e|ing)|include|add|put|have|contain|run))* "
_OVER, _UNDER = "(?:(?:more|longer) than|over|above|exceed)", "(?:(?:fewer|less|shorter) than|under|below)"
_CLASSES = {
    "first_line": "(?:first|opening) line",
    "thing": THING,
    "range": r"(?:between )?\d{1,6} ?(?:-|–|to|and) ?\d{1,6}(?! (?:post|caption))",
    "number": r"\d{1,6}(?! (?:post|caption))",
    "most": rf"{_NOT}{_OVER}|at most|max(?:imum|\.)?|up to|within|limit(?:ed)?|cap(?:ped)?|or (?:fewer|less)"
    r"|only(?= \d)",
    "least": rf"{_NOT}{_UNDER}|at least|min(?:imum|\.)?|or more",
    "under": _UNDER,
    "exactly": "exactly",
    "length": "length|long$",
    "idle": r"(?:(?:an?|any|our|every|each|all|per) )?(?:post|caption)s?|we|you|it|please|always|do|must|should"
    r"|is|are|be|use|include|add|put|have|contain|keep|kept|stay|run|need(?! only)|number of|the|a|of|to|in|on|at",
}
_WORD = re.compile(
    "(?i)"
    + "|".join(rf"(?P<{name}>(?:{words})(?!\w))" for name, words in _CLASSES.items())
    + r"|(?P<other>\w+|[^\s,:])"
)


def read_amount(words: str) -> Found:
    """Sure, since a word of no class leaves it unread."""
    found = _classed(words)
    bounds = found.keys() & {"most", "least", "under", "exactly", "range"}
    if not bounds and re.search(r"(?i)\b(?:keep|kept)\b.* to \d", words):
        bounds = {"most"}
    return None if "other" in found or len(bounds) != 1 else _amount(found, bounds.pop())


def likely_amount(words: str) -> Found:
    """Only for a proposal: the other words are passed over, and a bare number is taken for the most."""
    found = _classed(words)
    return _amount(found, next((name for name in ("range", "under", "least", "exactly") if name in found), "most"))


def thing_named(word: str) -> str:
    return next(name for name, words in _THINGS.items() if re.fullmatch(words, word, re.IGNORECASE))


def count(thing: str, least: int | None = None, most: int | None = None) -> Found:
    if most is not None and (most < (least or 0) or (most == 0 and thing_named(thing) in _SIZES)):
        return None
    return [Check(kind="count", what=thing_named(thing), least=least, most=most)]


def _classed(words: str) -> dict[str, list[re.Match[str]]]:
    found = defaultdict(list)
    for match in _WORD.finditer(re.sub(r"⟦\d+⟧", "⟦⟧", words)):
        found[str(match.lastgroup)].append(match)
    return dict(found)


def _amount(found: dict[str, list[re.Match[str]]], bound: str) -> Found:
    things, figures = found.get("thing", []), [*found.get("number", []), *found.get("range", [])]
    if len(things) != 1 or len(figures) != 1:
        return None
    what, numbers = thing_named(things[0][0]), [int(digits) for digits in re.findall(r"\d+", figures[0][0])]
    if (what in _MEASURED and things[0].start() < figures[0].start()) or ("length" in found and what not in _SIZES):
        return None
    least = numbers[0] if bound in ("least", "exactly", "range") else None
    checks = count(things[0][0], least, None if bound == "least" else numbers[-1] - (bound == "under"))
    if checks and "first_line" in found:
        return [checks[0].model_copy(update={"what": "first-line characters"})] if what == "characters" else None
    return checks
