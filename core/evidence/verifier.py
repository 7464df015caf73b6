"""Rule 3: each figure, date, identifier and quotation in generated text is in the evidence that it cites.

Passing does not make a sentence true, so what passes keeps its `generated` badge.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal

from core.evidence.dates import Mention, find_dates
from core.evidence.figures import Figure, find_figures

# "$1M" is a rounding of 1,400,000, but nobody would accept it as one.
MAX_ROUNDING = Decimal("0.1")

_QUOTATION = re.compile(
    r"\"([^\"]+)(?:\"|$)|[“„]([^”“]+)(?:[”“]|$)|«([^»]+)»|`([^`]+)`|「([^」]+)」"
    r"|(?<!\w)['‘]((?:[^'’]|(?<=\w)['’](?=\w))+)['’](?!\w)"
)
_TOKEN = re.compile(r"#?\w+(?:(?:[-/:]|[.,'’](?=\d)|(?<=\d) (?=0\d\d\b))\w+)*")
_LINK = re.compile(r"(?:https?://|www\.)\S*[\w/]|[\w.+-]+@\w[\w.-]*\w")
_TRADE_TERMS = re.compile(r"\b(?:[bcdp]2[bcgp](?:2c)?|[23]d)\b", re.IGNORECASE)
# As a pronoun or an article, "one" counts nothing.
_UNCOUNTED_ONE = re.compile(r"one(?![\s-](?:day|week|month|quarter|year|in|out of)\b)", re.IGNORECASE)
_VAGUE_AMOUNT = re.compile(
    r"\b(?:(?:hundred|thousand|million|billion|lakh|crore|dozen)s|doubled|tripled|quadrupled|halved)\b", re.I
)


@dataclass(frozen=True)
class _Facts:
    dates: list[Mention]
    identifiers: list[str]
    figures: list[Figure]
    unreadable: list[str]  # runs of digits that are none of the above


def unsupported(text: str, sources: Sequence[str], record_keys: Iterable[str] = ()) -> list[str]:
    """What the text states and no source holds. `record_keys` names ids that look like ordinary words."""
    text = _clean(text)
    sources = [_clean(source) for source in sources]
    stated, known = _facts(text), [_facts(source) for source in sources]
    dates = [date for facts in known for date in facts.dates]
    figures = [figure for facts in known for figure in facts.figures]
    figures += [Figure(Decimal(date.year), Decimal(1)) for date in dates if date.year]

    verbatim = [next(filter(None, groups)) for groups in _QUOTATION.findall(text)]
    verbatim += [*stated.identifiers, *stated.unreadable, *_LINK.findall(text), *_VAGUE_AMOUNT.findall(text)]
    verbatim += [key for key in record_keys if contains(text, key)]
    missing = [words for words in verbatim if not any(contains(source, words) for source in sources)]
    missing += [text[date.start : date.end] for date in stated.dates if not any(map(date.follows_from, dates))]
    missing += [
        text[figure.start : figure.end]
        for figure in stated.figures
        if not any(same_figure(figure, source) for source in figures)
        and not (figure.value == 1 and _UNCOUNTED_ONE.match(text, figure.start) and figure.unit == "plain")
    ]
    return missing


def contains(source: str, words: str) -> bool:
    """Whether the source has these words, whole and in order, whatever the case, spacing and quote marks."""
    needle = _fold(words).strip(" .,;:!?…")
    pattern = rf"(?<!\w)(?<!\d[.,]){re.escape(needle)}(?!\w|[.,]\d)"
    return not needle or re.search(pattern, _fold(source)) is not None


def same_figure(stated: Figure, source: Figure) -> bool:
    """Whether the stated figure is the source's, perhaps in another format or rounded."""
    if stated.unit != source.unit or (stated.value < 0 <= source.value):
        return False
    if stated.currency and source.currency and stated.currency != source.currency:
        return False
    gap = abs(abs(stated.value) - abs(source.value))
    return gap <= min(stated.rounding, abs(source.value) * MAX_ROUNDING)


def _facts(text: str) -> _Facts:
    text = _TRADE_TERMS.sub(lambda match: "\0" * len(match[0]), text)
    in_a_date = {place for date in find_dates(text) for place in range(date.start, date.end)}
    tokens = [m for m in _TOKEN.finditer(text) if _is_identifier(m[0]) and not in_a_date >= set(range(*m.span()))]
    dates = find_dates(_blank(text, [token.span() for token in tokens]))
    rest = _blank(text, [*(token.span() for token in tokens), *((date.start, date.end) for date in dates)])
    figures = find_figures(rest)
    rest = _blank(rest, [(figure.start, figure.end) for figure in figures])
    numerals = re.findall(r"\d+(?:[.,]\d+)*", rest) + [c for c in rest if c.isnumeric() and not c.isdigit()]
    return _Facts(dates, [token[0] for token in tokens], figures, numerals)


def _is_identifier(token: str) -> bool:
    """`inv-12`, `#4411`, `007` and `7f3a` are; `USD34.6`, `18-month`, `10x` and `Mar-2024` are not."""
    if not re.search(r"\d", token):
        return False
    if any(date.start == 0 and token[date.end :][:1] in ("", "T") for date in find_dates(token)):
        return False
    if re.match(r"#|0\d", token):
        return True
    figures = find_figures(token)
    if not figures or figures[0].start > 0:
        return True
    rest = _blank(token, [(figure.start, figure.end) for figure in figures])
    return bool(re.search(r"\d", rest))


def _blank(text: str, spans: Iterable[tuple[int, int]]) -> str:
    characters = list(text)
    for start, end in spans:
        characters[start:end] = "\0" * (end - start)
    return "".join(characters)


def _clean(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).replace("\u2010", "-")
    return "".join(character for character in text if unicodedata.category(character) != "Cf")


def _fold(text: str) -> str:
    marks = str.maketrans("’‘“”–—", "''\"\"--")
    return " ".join(_clean(text).translate(marks).casefold().split())
