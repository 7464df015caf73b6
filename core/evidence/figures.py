"""How numbers are written: `$1.2M`, `1,200,000` and `12 lakh` are one figure.

Digits, decimal marks, scale words, number words and currency signs are given their values here and nowhere else.
`find_figures` reads running text with them, and core.intake.amounts reads a cell.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import ROUND_HALF_UP, Decimal
from typing import Literal

Unit = Literal["plain", "percent", "times"]
DecimalMark = Literal["point", "comma"]

SIGNS = {
    "US$": "USD", "CA$": "CAD", "AU$": "AUD", "NZ$": "NZD", "HK$": "HKD", "MX$": "MXN", "A$": "AUD",
    "C$": "CAD", "S$": "SGD", "R$": "BRL", "$": "USD", "€": "EUR", "£": "GBP", "₹": "INR", "¥": "JPY",
    "₦": "NGN", "₩": "KRW", "₪": "ILS", "₺": "TRY", "₱": "PHP", "Rs.": "INR", "Rs": "INR", "zł": "PLN",
    "Kč": "CZK",
    "RM": "MYR", "Rp": "IDR", "KSh": "KES",
}  # fmt: skip
NAMES = {"dollar": "USD", "euro": "EUR", "pound": "GBP", "rupee": "INR", "yen": "JPY", "franc": "CHF"}
# Not every ISO code: ALL, TOP and TRY are also words.
CODES = (
    "USD|EUR|GBP|INR|JPY|CHF|CAD|AUD|NZD|SGD|HKD|CNY|SEK|NOK|DKK|PLN|CZK|HUF|RON|BRL|MXN|ZAR|NGN|KES|AED"
    "|SAR|ILS|KRW|IDR|MYR|THB|VND|EGP|PKR|BDT|TWD|ARS|CLP|COP"
)
_SHARED_SIGNS = {"$": "USD CAD AUD NZD SGD HKD MXN TWD ARS CLP COP", "¥": "JPY CNY", "Rs": "INR PKR LKR NPR"}
_POWERS = {
    2: "hundred",
    3: "k thousand thousands tsd",
    5: "lakh lakhs lac lacs l",
    6: "m mm mn mil mln mio million millions millionen millones milhões",
    7: "cr crore crores",
    9: "b bn bln billion billions mrd milliarden",
    12: "t tn trn trillion trillions",
}
SCALES = {word: Decimal(10) ** power for power, words in _POWERS.items() for word in words.split()}
_MIL_IS_A_THOUSAND = ("BRL", "MXN", "COP", "CLP", "ARS")

_SIGN = "|".join(re.escape(sign) for sign in SIGNS)
CURRENCY = rf"(?-i:{_SIGN})|{CODES}"
CURRENCY_NAME = rf"(?:{'|'.join(NAMES)})s?"
SCALE = rf"(?:lakh\s)?(?:{'|'.join(sorted(SCALES, key=len, reverse=True))})"
GROUP_SPACE = r"[ \u00a0\u202f\u2009]"
_DIGITS = rf"\d{{1,3}}(?:{GROUP_SPACE}\d{{3}}(?![\d%]|[.,]\d{{3}}))+(?:[.,]\d+)?|\d+(?:[.,'’]\d+)*|(?<![\w.])\.\d+"
_FIGURE = re.compile(
    rf"""(?P<minus>(?<![\w%)])[-−](?=\S))?
    (?:(?:(?<![a-z])|(?=[$€£₹¥]))(?P<before>(?:{CODES})\s?\$|{CURRENCY})\s?(?P<inner_minus>[-−])?
       |(?<![^\W_]))
    (?P<digits>{_DIGITS})
    (?:(?:[ \u00a0]|-(?=[a-z]{{4}}))?(?P<scale>{SCALE})
       (?:(?<=mio)\.|(?<=mrd)\.)?(?![^\W_]|[-&][a-z]))?
    (?:[ \u00a0]?(?:(?P<percent>%|percent\b|per\scent\b|pct\b)|(?P<times>[x×](?![^\W_]))
       |(?P<after>(?:{CURRENCY}|{CURRENCY_NAME})(?![^\W_]))))?""",
    re.IGNORECASE | re.VERBOSE,
)

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: n for n, word in enumerate(_SMALL.split())}
_WORDS |= {word: 20 + 10 * n for n, word in enumerate(_TENS.split())}
_BIG = "hundred|thousand|lakh|million|crore|billion|trillion|dozen"
_NUMERAL = "|".join(sorted(_WORDS, key=len, reverse=True))
_SPELLED = re.compile(
    rf"\b(?P<words>(?:{_NUMERAL}|(?:half\s)?an?(?=\s(?:{_BIG})\b))"
    rf"(?:[\s-](?:{_NUMERAL}|{_BIG}|and\sa\shalf|(?<=hundred\s)and\s(?:{_NUMERAL}))\b){{0,8}})"
    rf"(?:\s(?P<percent>percent|per\scent)|\s(?P<after>{CURRENCY_NAME})|-?(?P<times>fold))?\b",
    re.IGNORECASE,
)
_PERCENTS = {"half": 50, "a third": 33, "one third": 33, "two thirds": 67, "a quarter": 25, "three quarters": 75}
_FRACTION = re.compile(rf"\b(?:{'|'.join(_PERCENTS).replace(' ', '[ -]')})\b", re.IGNORECASE)
_TIMES = {"doubl": 2, "tripl": 3, "trebl": 3, "quadrupl": 4}
_MULTIPLE = re.compile(rf"\b({'|'.join(_TIMES)})(?:ed|ing)\b(?! down)", re.IGNORECASE)
_MAX_DIGITS = 24  # anything longer is a serial number


@dataclass(frozen=True)
class Figure:
    value: Decimal
    step: Decimal  # the place of the last digit written: 100,000 for "1.2M"
    unit: Unit = "plain"
    currency: str | None = None
    scale: Decimal = Decimal(1)
    start: int = 0
    end: int = 0
    spelled: bool = False

    @property
    def rounding(self) -> Decimal:
        """How far the true value may lie from this one. Large round numbers keep two significant digits."""
        step = self.step
        if abs(self.value) >= 10_000:
            last_nonzero = Decimal(10) ** int(self.value.normalize().as_tuple().exponent)
            step = max(step, min(last_nonzero, Decimal(10) ** (self.value.adjusted() - 1)))
        return step / 2


def currency_of(text: str) -> str | None:
    """The ISO code for a sign, a name or a common code."""
    text = text.strip()
    if text in SIGNS:
        return SIGNS[text]
    code = text.rstrip("$ ").upper()
    return code if re.fullmatch(CODES, code) else NAMES.get(text.lower().removesuffix("s"))


def shares_sign(sign: str, currency: str) -> bool:
    """Whether this is one of several currencies that are written with the sign."""
    return currency in _SHARED_SIGNS.get(sign.rstrip("."), "")


def scale_of(written: str, currency: str | None) -> Decimal | None:
    """What a match of SCALE multiplies by. None for a small `l` or `t` with no currency: litres and tonnes."""
    if written in ("l", "t") and not currency:
        return None
    scale = Decimal(1)
    for word in written.lower().split():
        scale *= 1000 if word == "mil" and currency in _MIL_IS_A_THOUSAND else SCALES[word]
    return scale


def decimal_mark_of(digits: str) -> DecimalMark | None:
    """The convention that these digits prove, if any. `1,234` and `1.234` prove none."""
    marks = re.findall(r"[.,]", digits)
    if not marks:
        return None
    last_is_point = marks[-1] == "."
    if marks.count(marks[-1]) > 1:
        return "comma" if last_is_point else "point"
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", digits):
        return None
    return "point" if last_is_point else "comma"


def read_digits(digits: str, mark: DecimalMark) -> Decimal | None:
    """The number, or None where the digits are grouped as no country groups them."""
    point, group = (".", ",") if mark == "point" else (",", ".")
    whole, _, fraction = re.sub(r"[\s'’]", group, digits).partition(point)
    apart = re.escape(group)
    grouped = rf"\d*|[1-9]\d{{0,2}}(?:{apart}\d{{3}})+|[1-9]\d?(?:{apart}\d\d)+{apart}\d{{3}}"
    if not re.fullmatch(grouped, whole) or not re.fullmatch(r"\d*", fraction) or len(digits) > _MAX_DIGITS:
        return None
    return Decimal(f"{whole.replace(group, '') or 0}.{fraction}")


def find_figures(text: str, mark: DecimalMark | None = None) -> list[Figure]:
    """Every figure in the text, in digits or in words, in order."""
    written = [figure for match in _FIGURE.finditer(text) if (figure := _written(match, mark))]
    return sorted([*_share_scales(written, text), *_spelled(text)], key=lambda figure: figure.start)


def find_fractions(text: str) -> Iterator[Figure]:
    """`half` and `two thirds`, as rough per cents. Only the caller can tell whether one is a share of anything."""
    for match in _FRACTION.finditer(text):
        percent = Decimal(_PERCENTS[match[0].lower().replace("-", " ")])
        yield Figure(percent, Decimal(10), "percent", start=match.start(), end=match.end())


def find_multiples(text: str) -> Iterator[Figure]:
    """`tripled` is anything nearer to three times than to two or four."""
    for match in _MULTIPLE.finditer(text):
        yield Figure(Decimal(_TIMES[match[1].lower()]), Decimal(1), "times", start=match.start(), end=match.end())


def _written(match: re.Match[str], mark: DecimalMark | None) -> Figure | None:
    digits, word = match["digits"], (match["scale"] or "").lower()
    currency = currency_of(match["before"] or "")
    after = currency_of(match["after"] or "")
    if after and match["before"] in (None, "$"):
        currency = after
    end = match.end()
    scale = scale_of(match["scale"] or "", currency)
    if scale is None:
        scale, word, end = Decimal(1), "", match.end("digits")
    mark = mark or decimal_mark_of(digits) or _likely_mark(digits, word, currency)
    number = read_digits(digits, mark)
    if number is None:
        return None
    sign = -1 if match["minus"] or match["inner_minus"] else 1
    unit: Unit = "percent" if match["percent"] else "times" if match["times"] else "plain"
    step = Decimal(10) ** int(number.as_tuple().exponent) * scale
    return Figure(sign * number * scale, step, unit, currency, scale, match.start(), end)


def _likely_mark(digits: str, scale: str, currency: str | None) -> DecimalMark:
    """For `1,250` and `1.250`: a price has no third decimal, and German scale words take a decimal comma."""
    if scale in ("mio", "mrd", "millionen", "milliarden"):
        return "comma"
    return "comma" if "." in digits and not scale and currency not in (None, "USD") else "point"


def _share_scales(figures: list[Figure], text: str) -> Iterator[Figure]:
    """In `$1-2M` both ends are millions of dollars, and in `10-15%` both are per cents."""
    for figure, following in zip(figures, [*figures[1:], None], strict=False):
        joined = following and re.fullmatch(r"\s?[-–]\s?", text[figure.end : following.start])
        if following and joined and figure.scale == 1 and figure.value * following.scale < following.value:
            scale = following.scale
            yield replace(
                figure, value=figure.value * scale, step=figure.step * scale, scale=scale, unit=following.unit
            )
        else:
            yield figure


def _spelled(text: str) -> Iterator[Figure]:
    for match in _SPELLED.finditer(text):
        total, group, scale = Decimal(0), Decimal(0), Decimal(1)
        for word in re.split(
            r"[\s-]", match["words"].lower().replace("and a half", "half").replace("half a ", "half ")
        ):
            if word in ("hundred", "dozen"):
                group *= 100 if word == "hundred" else 12
            elif word in SCALES:
                scale = SCALES[word]
                total, group = total + group * scale, Decimal(0)
            elif word != "and":
                group += Decimal("0.5") if word == "half" else _WORDS.get(word, 1)
        unit: Unit = "percent" if match["percent"] else "times" if match["times"] else "plain"
        currency = currency_of(match["after"] or "")
        step = Decimal(1) if group else scale / 10
        yield Figure(total + group, step, unit, currency, scale, match.start(), match.end(), spelled=True)


def plain(value: Decimal) -> str:
    """A decimal string with no exponent and no trailing zeros."""
    return f"{value.normalize() + 0:f}"


def show_number(value: Decimal, places: int = 1) -> str:
    rounded = Decimal(int(value.scaleb(places).to_integral_value(ROUND_HALF_UP))).scaleb(-places)
    return f"{Decimal(plain(rounded)):,f}"


def show_money(value: Decimal, currency: str | None) -> str:
    sign = {"USD": "$", "EUR": "€", "GBP": "£", "INR": "₹", None: ""}.get(currency, f"{currency} ")
    digits = f"{abs(value):,.2f}".removesuffix(".00")
    return f"{'-' if value < 0 else ''}{sign}{digits}"
