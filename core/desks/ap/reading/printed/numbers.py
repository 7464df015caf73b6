"""The numbers in a cell, and the conventions of the document that they stand in."""

import re
from collections import Counter
from dataclasses import dataclass
from decimal import Decimal

from core.desks.ap.reading.printed.sheet import Cell, Row
from core.evidence.figures import DecimalMark, decimal_mark_of
from core.intake.amounts import read_amount, read_currency, sign_fits
from core.intake.documents.layout import Piece

_CODES = "EUR|USD|GBP|CHF|CAD|AUD|NZD|SGD|HKD|INR|JPY|CNY|SEK|NOK|DKK|PLN|CZK|HUF|RON|ZAR|AED|MXN|BRL"
SIGN = rf"(?:(?:US|CA?|AU?|NZ|S|HK)?\$|[€£¥₹]|(?<![A-Za-z])(?:{_CODES}|Euros?|euros?|zł|Kč|Rs\.?)(?![A-Za-z]))"
_NO_CENTS = r"[.,][-–]{1,2}"  # as in 12,--
# Only where a number stands among a cell's words. What it is worth is for `read_amount` to say.
_PLACE = re.compile(
    rf"""(?<![^\s:])\(?(?:[-−–]\ ?(?={SIGN})|[-−–])?(?:{SIGN}\ ?)?[-−–]?
    (?P<digits>\d{{1,3}}(?:\ \d{{3}})+(?:[.,]\d+)?|\d+(?:[.,'’]\d+)*)(?:{_NO_CENTS})?
    (?:\ ?%)?-?(?:\ ?{SIGN}(?!\ ?\d))?\)?(?=[\s:*]|x\b|[.,](?:\s|$)|$)""",
    re.VERBOSE,
)
_STATES = (
    "A[KLRZ]|C[AOT]|D[CE]|FL|GA|HI|I[ADLN]|K[SY]|LA|M[ADEINOST]|N[CDEHJMVY]|O[HKR]|PA|RI|S[CD]|T[NX]|UT|V[AT]|W[AIVY]"
)
_US_ADDRESS = re.compile(rf"[A-Za-z],? (?:{_STATES}),? (\d{{5}})(?:-\d{{4}})?(?![\w-])")
_CANADIAN_ADDRESS = re.compile(r"\b[A-Z]\d[A-Z] \d[A-Z]\d\b")
_OF_MONEY = re.compile(f"{SIGN}|{_NO_CENTS}")


@dataclass(frozen=True)
class Number:
    value: Decimal
    box: Piece
    start: int
    end: int
    percent: bool
    money: bool  # it has cents or a currency


def numbers_in(cell: Cell, mark: DecimalMark) -> list[Number]:
    found = []
    for place in _PLACE.finditer(cell.text):
        text, digits, percent = place[0], place["digits"], "%" in place[0]
        # A lone bracket belongs to the words around it, and a rate has no sign.
        written = text if text.startswith("(") and text.endswith(")") else text.strip("()")
        try:
            value = amount_of(digits if percent else written, mark)
        except ValueError:
            continue
        if abs(value) < 10**15:
            money = not percent and bool(_OF_MONEY.search(text) or re.search(r"[.,]\d\d$", digits))
            found.append(Number(value, cell.part(*place.span()), *place.span(), percent, money))
    return found


def amount_of(text: str, mark: DecimalMark) -> Decimal:
    """With or without its currency. `mark` is the document's, for an amount that does not show its own."""
    bare = _OF_MONEY.sub("", text).strip()
    return read_amount(bare, _mark_before_dash(text) or decimal_mark_of(bare.strip("()-−– ")) or mark).value


def _mark_before_dash(text: str) -> DecimalMark | None:
    dash = re.search(_NO_CENTS, text)
    return None if dash is None else "comma" if dash[0][0] == "," else "point"


def decimal_mark(text: str) -> DecimalMark:
    marks = re.findall(r"\d([.,])(?:\d\d(?![.,]?\d)|[-–](?!\d))", text)
    return "comma" if marks.count(",") > marks.count(".") else "point"


def currency(rows: list[Row]) -> str | None:
    """The sign that the amounts carry most. A code on the invoice, else its addresses, say which dollar `$` is."""
    text = " ".join(row.text for row in rows)
    signs = Counter(re.findall(SIGN, text))
    if not signs:  # a rarer code counts only right after an amount, since TOP and ALL are words too
        return next(filter(None, map(read_currency, re.findall(r"\d[.,]\d\d ([A-Z]{3})\b", text))), None)
    commonest = signs.most_common(1)[0][0]
    codes = [sign for sign, _ in signs.most_common() if re.fullmatch(_CODES, sign) and sign_fits(commonest, sign)]
    if not codes and commonest == "$" and _CANADIAN_ADDRESS.search(text) and not _US_ADDRESS.search(text):
        return "CAD"
    return codes[0] if codes else read_currency(commonest)


def is_the_only_currency(code: str | None, text: str) -> bool:
    """A bare dollar, yen or rupee is of more than one country, unless both parties are in the United States."""
    signs = set(re.findall(SIGN, text))
    named = {read_currency(sign) for sign in signs - {"$", "¥", "Rs", "Rs."}}
    if "$" in signs and len(set(_US_ADDRESS.findall(text))) > 1 and not _CANADIAN_ADDRESS.search(text):
        named.add("USD")
    return all(sign_fits(sign, code or "") for sign in signs) and named == {code}
