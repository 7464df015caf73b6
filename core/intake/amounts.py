"""One cell as an amount: `(120.00)`, `1.234,50 €`, `$1.2M`, `12 lakh`."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, lru_cache

from core.errors import Ambiguous, BadInput
from core.evidence.figures import (
    CURRENCY,
    CURRENCY_NAME,
    GROUP_SPACE,
    SCALE,
    DecimalMark,
    currency_of,
    decimal_mark_of,
    plain,
    read_digits,
    scale_of,
    shares_sign,
)
from core.evidence.wording import capital

_MONEY = rf"(?:[A-Za-z]{{3}}\s?\$|{CURRENCY}|(?-i:[A-Z]{{3}}))"
_AMOUNT = re.compile(
    rf"""(?P<sign>[-+−–])?\s*(?P<before>{_MONEY})?\s*(?P<inner_sign>[-+−–])?\s*
    (?P<digits>\d(?:[\d.,'’]|{GROUP_SPACE}(?=\d))*|[.,]\d+)(?:e(?P<power>[-+]?\d\d?))?(?:(?<=[.,])[-–])?\s*
    (?:(?P<scale>{SCALE})\b\.?)?\s*(?P<after>{_MONEY}|{CURRENCY_NAME})?\s*(?P<last_sign>[-−])?""",
    re.IGNORECASE | re.VERBOSE,
)
_LONGEST = 120


@dataclass(frozen=True)
class Amount:
    value: Decimal
    sign: str | None = None  # the currency as it was written
    scaled: bool = False


@lru_cache(maxsize=8192)  # a column repeats its values
def read_amount(text: str, mark: DecimalMark) -> Amount:
    text = _brief(text).lstrip("'")
    bracketed = re.fullmatch(r"([^()\d]*)\((.+)\)([^()\d]*)", text)
    match = _AMOUNT.fullmatch("".join(bracketed.groups()).strip() if bracketed else text)
    number = match and read_digits(match["digits"], mark)
    if match is None or number is None:
        other = match and read_digits(match["digits"], "comma" if mark == "point" else "point") is not None
        raise ValueError(f"does not have a decimal {mark}, as other amounts do" if other else "is not a number")
    sign = match["after"] or match["before"]
    currency = read_currency(sign) if sign else None
    scale = scale_of(match["scale"] or "", currency)
    if scale is None or (sign and not currency):
        raise ValueError("is not a number")
    number = number.scaleb(int(match["power"] or 0)) * scale
    if abs(number) >= 10**18:
        raise ValueError("is too large to be an amount")
    negative = bracketed or any(match[part] not in (None, "+") for part in ("sign", "inner_sign", "last_sign"))
    return Amount(-number if negative else number, sign, scaled=bool(match["scale"]))


def read_typed(name: str, text: str) -> Amount:
    """One that a person typed into the field or the flag `name`."""
    mend = "Write it like 1234.50, 250K or $1.2M."
    with suppress(ValueError):
        try:
            return read_amount(text.strip(), decimal_mark([(text, name)], ","))
        except Ambiguous:
            large, small = (plain(read_amount(text.strip(), mark).value) for mark in ("comma", "point"))
            small += "0" * (len(small.partition(".")[2]) == 3)  # or it would read both ways again
            mend = f"Write {large} or {small}."
    raise BadInput(f"{capital(name)}: {text!r} is not a clear amount. {mend}")


def read_typed_in(currency: str | None, name: str, text: str) -> Decimal:
    """For a field that holds no currency of its own, so that a sign which says otherwise is not just dropped."""
    amount = read_typed(name, text)
    if amount.sign and not (currency and sign_fits(amount.sign, currency)):
        holds = f"is in {currency}" if currency else "has no currency on record"
        raise BadInput(f"{capital(name)}: {text!r} names a currency, but this figure {holds}. Give the number alone.")
    return amount.value


def read_currency(text: str) -> str | None:
    code = text.strip().upper()
    return currency_of(text) or (code if re.fullmatch("[A-Z]{3}", code) and code in _all_codes() else None)


def sign_fits(sign: str, currency: str) -> bool:
    """`$` fits a row in Canadian dollars; `€` does not."""
    return read_currency(sign) == currency or shares_sign(sign, currency)


def decimal_mark(cells: Iterable[tuple[str, str]], delimiter: str) -> DecimalMark:
    """The convention of a file, from its amounts, each given with its place."""
    proven: list[DecimalMark] = []
    open_cases = []
    for text, place in cells:
        match = _AMOUNT.search(_brief(text))
        if match and (mark := decimal_mark_of(match["digits"]) or _mark_by_custom(match)):
            proven.append(mark)
        elif match and re.search("[.,]", match["digits"]):
            open_cases.append((match["digits"], place))
    if proven:
        return max(("point", "comma"), key=proven.count)
    usual: DecimalMark = "comma" if delimiter == ";" else "point"
    for digits, place in open_cases:
        if ("." if usual == "point" else ",") in digits:
            readings = {mark: f"{read_digits(digits, mark)}" for mark in ("point", "comma")}
            raise Ambiguous(f"{place}: {digits} reads with a decimal point or a decimal comma.", "decimal", readings)
    return usual


def _brief(text: str) -> str:
    """The pattern tries every way to share out a run of spaces, so padding goes first. A long text is no amount."""
    text = re.sub(r"\s{3,}", "  ", text)
    return text if len(text) <= _LONGEST else ""


def _mark_by_custom(match: re.Match[str]) -> DecimalMark | None:
    """Nobody writes 250 as `250,000`, `$250,125` or `250.000 €`."""
    digits, sign = match["digits"], match["before"] or match["after"]
    if match["power"] and re.search("[.,]", digits):
        return "point" if "." in digits else "comma"
    if match["scale"]:
        return None
    if digits.endswith(",000") or ("," in digits and sign in ("$", "£", "₹")):
        return "point"
    return "comma" if digits.endswith(".000") and sign in ("€", "EUR") else None


@cache
def _all_codes() -> set[str]:
    from babel.numbers import list_currencies

    return list_currencies()
