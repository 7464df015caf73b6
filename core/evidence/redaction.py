"""The one masker. Text passes through it before it is stored, put into memory or sent to a model."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeVar

from pydantic import BaseModel

from core.evidence.secret_forms import BY_FORM, BY_NAME, BY_PLACE, CARD, IS, KEY, KEY_VALUE, NO_PASSWORD, PASSWORD, Form

T = TypeVar("T")
Span = tuple[int, int]

MASK = "[redacted]"
SHORTEST = 7  # characters of a text that holds a secret and shows it to be one: `cvv=123`

_FORMS = (*BY_FORM, *BY_PLACE, *BY_NAME)
_FLAGS = re.IGNORECASE | re.VERBOSE
_CARD_DIGITS = r"[2-6](?:[ -]?\d){12,18}"
_CALLED_A_CARD = Form(("card", "pan", "cc"), rf"""{CARD}(?:{IS}|[ >])\\?["']?(?P<secret>{_CARD_DIGITS})\b""")
_GROUPED_AS_A_CARD = re.compile(r"[3-6](?<![\w-].)(?<!\d .)\d{3}(?:[ -]\d{4}){3}(?![ -]?\d)")
# One number in ten passes a card's check digit by chance, so what a payment goes by must not be taken for a card.
_OTHER_NUMBER = re.compile(
    r"(?i)(?:\b(?:inv|order|po\b|ref|acc|a/c|iban|konto|rechnung|factur|customer|tracking|n[or]\b|number)[^\d\n]{0,24}"
    r"|#\s*|\b[A-Z]{2}\d\d [A-Z]{4} )\Z"
)
_HEADING = rf"[\w .*`-]{{0,40}}?(?:(?P<password>{PASSWORD})|(?P<key>{KEY})|(?P<card>{CARD}))[:*` ]{{0,4}}"
_A_PASSWORD = rf"(?!{NO_PASSWORD}|\d{{4}}-\d\d-\d\d|[-:]+$)\S{{4,}}"
_A_KEY = rf"(?=.*[a-z])(?!\d{{4}}-\d\d-\d\d){KEY_VALUE}"
_ROWS = r"(?m)(?:^[^\n|\t]*[|\t].*\n?)+"  # lines of a table in Markdown, or as pasted from a spreadsheet

# In lower case. A text that holds none of these, and no group of digits, is left as it is.
HINTS = tuple(dict.fromkeys(hint for form in (*_FORMS, _CALLED_A_CARD) for hint in form.hints))


def redact(text: str) -> str:
    if len(text) < SHORTEST:
        return text
    hints = _hints_in(text)
    pieces, done = [], 0
    for start, end in sorted([*_found(text, _FORMS, hints), *_cards(text, hints)]):
        if start >= done:
            pieces += [text[done:start], MASK]
        done = max(done, end)
    text = "".join([*pieces, text[done:]])
    is_table = hints and ("|" in text or "\t" in text)
    return re.sub(_ROWS, lambda rows: _as_a_table(rows[0]), text) if is_table else text


def may_hold_secret(text: str) -> bool:
    """A quick look at many texts at once."""
    return bool(_hints_in(text) or _GROUPED_AS_A_CARD.search(text))


def secrets_in(text: str, forms: Iterable[Form]) -> Iterator[Span]:
    """Where they stand. Two may overlap."""
    return _found(text, forms, _hints_in(text))


def names_a_secret(heading: str) -> bool:
    return bool(re.fullmatch(_HEADING, heading.strip(), _FLAGS))


def redact_under(heading: str, cell: str) -> str:
    """In a table, the word that gives a secret away stands in another cell."""
    if named := re.fullmatch(_HEADING, heading.strip(), _FLAGS):
        form = _A_PASSWORD if named["password"] else _A_KEY if named["key"] else _CARD_DIGITS
        if re.fullmatch(form, value := cell.strip(), _FLAGS) and (not named["card"] or _passes_luhn(value)):
            return cell.replace(value, MASK)
    return redact(cell)


def redact_rows(rows: Sequence[Sequence[str]]) -> list[list[str]]:
    """A table whose names may stand across its first row, or each beside its value."""
    clean = [[_beside(left, cell) for left, cell in zip(("", *row), row, strict=False)] for row in rows]
    if clean and MASK not in "".join(clean[0]):
        for place in (place for place, heading in enumerate(rows[0]) if names_a_secret(heading)):
            for row in (row for row in clean[1:] if place < len(row)):
                row[place] = redact_under(rows[0][place], row[place])
    return clean


def redacted(value: T) -> T:
    """With every text in it masked, at any depth; the very same object where there is nothing to mask.

    A model lists under `verbatim` the fields that must stay to the letter, such as code, which is masked as it is read.
    """
    return _redacted(value)  # type: ignore[no-any-return]


def _redacted(value: Any) -> Any:
    if isinstance(value, str):
        return value if (clean := redact(value)) == value else clean
    if type(value) in (list, tuple):
        changed = _changed(enumerate(value))
        return type(value)(changed.get(place, item) for place, item in enumerate(value)) if changed else value
    if isinstance(value, dict):
        return value | changed if (changed := _changed(value.items())) else value
    if isinstance(value, BaseModel):
        kept = getattr(type(value), "verbatim", ())
        changed = _changed(field for field in vars(value).items() if field[0] not in kept)
        return value.model_copy(update=changed) if changed else value
    return value


def _changed(items: Iterable[tuple[Any, Any]]) -> dict[Any, Any]:
    return {name: clean for name, item in items if item and (clean := _redacted(item)) is not item}


def _hints_in(text: str) -> set[str]:
    return set(filter(text.lower().__contains__, HINTS))


def _found(text: str, forms: Iterable[Form], hints: set[str]) -> Iterator[Span]:
    for form in forms if hints else ():
        for found in () if hints.isdisjoint(form.hints) else form.pattern.finditer(text):
            if not found["secret"].startswith(MASK):
                yield found.span("secret")


def _beside(left: str, cell: str) -> str:
    """`Password | Role` is a row of headings."""
    is_heading = re.fullmatch(r"[*\s]*[A-Z][a-z]+[*\s]*", cell) or (left.strip().islower() and _is_column_name(cell))
    return redact(cell) if is_heading else redact_under(left, cell)


def _is_column_name(cell: str) -> bool:
    return bool(re.fullmatch(r"[a-z_]+", cell.strip()))


def _as_a_table(lines: str) -> str:
    rule = "|" if "|" in lines else "\t"
    rows = [line.split(rule) for line in lines.split("\n")]
    if not any(names_a_secret(cell) for row in rows for cell in row):
        return lines
    return "\n".join(map(rule.join, redact_rows(rows)))


def _cards(text: str, hints: set[str]) -> Iterator[Span]:
    """Where the text calls it a card, or groups it as one amid words that call it nothing else."""
    spans = list(_found(text, [_CALLED_A_CARD], hints))
    for found in _GROUPED_AS_A_CARD.finditer(text):
        if found[0] != text.strip() and not _OTHER_NUMBER.search(text[max(0, found.start() - 40) : found.start()]):
            spans.append(found.span())
    return (span for span in spans if _passes_luhn(text[slice(*span)]))


def _passes_luhn(number: str) -> bool:
    digits = [int(digit) for digit in reversed(number) if digit.isdigit()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0
