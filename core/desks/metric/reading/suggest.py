"""A metric's parts, as a table's names and values suggest them."""

import re
from collections.abc import Collection, Mapping

from core.desks.metric.case.inquiry import Kind
from core.desks.metric.reading.columns import Columns
from core.desks.metric.reading.sql import NUMERIC, TEMPORAL

PRODUCT = (
    r"\b(?:item|sku|product|article|stock ?code|upc|ean|asin|category|brand|model|material|variant|campaign|promo)"
)
BUYER = r"\b(?:customer|client|account|buyer|user|member|visitor)"
MONEY = (
    r"\b(?:revenue|rev|sales?|turnover|amount|gmv|total|net|gross|takings|value|cost|spend|income|umsatz|bookings|"
    r"money)\b"
)
TOTAL = r"\b(?:totals?|sum|average|ytd|gesamt)\b"
PER_UNIT = r"\b(?:price|preis|prix|precio|cost|fee|fare|tariff|cpm|arpu|(?:hourly|daily|day|nightly|room|unit) rate)\b"
# Two loads of one row differ in these.
LOAD_STAMP = (
    r"\b(?:load\w*|batch|ingest\w*|etl|insert\w*|sync\w*|extract\w*|import\w*|file|row|unnamed|uuid)\b|^(?:id|index)$"
)
NUMERIC_ROLES = ("quantity", "price", "stock", "weight")
_ROLES = {
    "quantity": (
        r"(?!.*(?:stock|inventory|return))"
        r"(?:\w+ )?(?:quantity|qty|units?|volume|pieces|menge)(?: (?:sold|ordered|shipped))?"
    ),
    "price": (
        r"(?:(?:unit|avg|average|selling|sales?|net|list|item) ?)?(?:price|preis)(?: (?:each|per \w+|\w{3}))?"
        r"|asp|(?:avg |average )?(?:cp[acil]|cost per \w+|unit cost)"
    ),
    "item": r"(?:sku|item|product|article|stock ?code|upc|ean|asin)(?: (?:id|code|no|number|key|name))?",
    "stock": (
        r"(?:(?:closing|opening|ending|units?|qty) )?(?:in )?(?:stock|inventory|on ?hand)"
        r"(?: (?:on hand|level|qty|units))?"
    ),
    "record": r"(?:order|invoice|transaction|receipt|booking|txn) ?(?:id|no|nr|num|number|key)?",
    "source": r"(?:data )?(?:source|feed)(?: (?:system|name|id))?",
}
_FORECAST = r"\b(?:forecast|budget|plan|target|expected|predict\w*)\b"
_DATED = r"\b(?:date|day|time|timestamp|ts|datetime|epoch|week|month|datum|at|min|minute)\b"
_PLACE = r"\b(?:store|shop|branch|site|region|channel|warehouse|segment|tier|plan)\b"
SAMPLE_ROWS = 20_000  # rows from the top of the table, in which a column's values are counted
_SMALL_TABLE = 50  # rows; in a budget of a few lines, each may have a value of its own
_FEW_VALUES, _MOST_DIMENSIONS = 100, 6
_ROWS_A_BUYER = 10  # with fewer, a buyer is a record and not a segment


def names(column: str, pattern: str) -> bool:
    """Whether a column's name, taken as lower-case words, holds the pattern."""
    return bool(re.search(pattern, _words(column)))


def roles(columns: Columns) -> dict[str, str]:
    found: dict[str, str] = {}
    for role, pattern in _ROLES.items():
        kinds = NUMERIC if role in NUMERIC_ROLES else ("text", "integer")
        if name := _first(columns, kinds, f"^(?:{pattern})$"):
            found[role] = name
    return found


def date_column(columns: Columns) -> str | None:
    own = [name for name in columns if not names(name, LOAD_STAMP)]
    typed = [name for name in own if columns[name] in TEMPORAL]
    return next(iter(typed or [name for name in own if names(name, _DATED)]), None)


def value(columns: Columns, date: str | None = None) -> str | None:
    numbers = [name for name, kind in columns.items() if kind in NUMERIC and not names(name, _FORECAST)]
    known = roles(columns)
    if money := [name for name in numbers if names(name, MONEY) and name not in known.values()]:
        return min(money, key=lambda name: names(name, "cost|spend"))
    if "quantity" in known and "price" in known:
        return f"{known['quantity']}*{known['price']}"
    labels = rf"{_DATED}|\bid\b|^(?:year|yr|quarter|qtr)$"
    others = [name for name in numbers if not names(name, labels) and name not in (date, known.get("record"))]
    return known.get("quantity") or (others[0] if len(others) == 1 else None)


def id_column(columns: Columns) -> str | None:
    """What a level is made up of: customers, employees or items."""
    holder = rf"(?:{BUYER}|subscription|contract|employee|company|loan)(?: ?(?:id|no|number|key|code|name))?$"
    return (
        _first(columns, ("text", "integer"), holder)
        or roles(columns).get("item")
        or _first(columns, ("text",), "name$")
    )


def forecast(columns: Columns) -> str | None:
    return _first(columns, NUMERIC, _FORECAST)


def dimension_candidates(columns: Columns, taken: Collection[str | None]) -> list[str]:
    return [name for name, kind in columns.items() if name not in taken and _could_split(name, kind)]


def dimensions(distinct: Mapping[str, int], rows: int) -> tuple[str, ...]:
    """Columns with few distinct values in the table's first rows, and the one that names the buyer."""
    # A column that is constant at the top of a sorted table may vary further down.
    sizes = {name: count for name, count in distinct.items() if count > 1 or rows == SAMPLE_ROWS}
    most = min(_FEW_VALUES, rows / 2) if rows > _SMALL_TABLE else rows
    few = [name for name, count in sizes.items() if count <= most]
    buyers = [name for name, count in sizes.items() if names(name, BUYER) and count <= rows / _ROWS_A_BUYER]
    return tuple(dict.fromkeys([*few[:_MOST_DIMENSIONS], *buyers[:1]]))


def _could_split(name: str, kind: Kind) -> bool:
    if names(name, f"{LOAD_STAMP}|{_DATED}|weekday|year|quarter"):
        return False
    is_a_key = kind in NUMERIC and names(name, f"({_PLACE}|{BUYER}|{PRODUCT})( ?(id|no|key|code))?$")
    return is_a_key or kind in ("text", "boolean")


def _first(columns: Columns, kinds: Collection[str], pattern: str) -> str | None:
    return next((name for name, kind in columns.items() if kind in kinds and names(name, pattern)), None)


def _words(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).casefold()
