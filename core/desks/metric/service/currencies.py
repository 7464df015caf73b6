"""Two currencies are never added. Among several, a figure is taken for money until a person says that it is not."""

from collections.abc import Sequence

from core.desks.metric.case.column_question import ColumnQuestion
from core.desks.metric.case.inquiry import COUNTS, Definition
from core.desks.metric.reading import suggest
from core.desks.metric.reading.expressions import WHERE, arithmetic
from core.desks.metric.reading.sql import quote
from core.desks.metric.records import COLUMN_UNITS
from core.desks.metric.rules.probe import Probe
from core.desks.metric.service.column_answers import answers_on
from core.desks.metric.service.vocabulary import probing
from core.engine.callers import Caller
from core.errors import BadInput
from core.intake.amounts import read_currency
from core.intake.columns import unit_of

_CODE, _MOST_CODES = 3, 300  # the letters of one, and more than there are


def check_currencies(caller: Caller, metric: Definition, where: Sequence[str]) -> None:
    """Raises `ColumnQuestion` where these rows hold several, and nobody has said what the figure is."""
    caller.require("viewer", "metric")
    if metric.currency or metric.measure in COUNTS or not (figures := _may_be_money(caller, metric)):
        return
    with probing(caller, metric, where) as probe:
        mixed = [(name, found) for name in _columns(probe) if len(found := _held(probe, name)) > 1]
    if not mixed:
        return
    (name, held), figure = mixed[0], next(iter(figures))
    cause = f"The column {name} holds {len(held)} currencies, and two currencies are never added."
    mend = f"Ask about one, such as {name}={min(held.values())}"
    if "money" in figures.values():
        raise BadInput(f"{cause} {mend}.", f"Use --where {name}=CODE, or --currency CODE if it was converted.")
    question = f"{cause} {mend}, or say whether {figure} is money."
    raise ColumnQuestion(question, figure, COLUMN_UNITS, "currency", {"CODE": "it was converted to that"})


def has_a_currency_column(caller: Caller, metric: Definition) -> bool:
    with probing(caller, metric) as probe:
        return bool(_columns(probe))


def _may_be_money(caller: Caller, metric: Definition) -> dict[str, str | None]:
    """The value and its divisor, each with what was said of it. Counts of rows and per cents are none."""
    table, said = metric.table, answers_on(caller, metric.table, "unit")

    def is_settled(name: str) -> bool:
        sign = unit_of(name).sign or ""
        is_converted = sign.isalpha() and read_currency(sign)  # as in `Amount (USD)`; many currencies share $
        is_plain = table.columns[name] == "boolean" or name in table.percentages
        return bool(is_converted) or is_plain or said.get(name, "money") != "money"

    figures = [text.partition(WHERE)[0] for text in (metric.value, metric.per) if text]
    return {
        text: said.get(text)
        for text in figures
        if said.get(text, "money") == "money" and not all(map(is_settled, arithmetic(text, table.columns).columns))
    }


def _columns(probe: Probe) -> list[str]:
    """By its name, or because its values are currencies' codes or signs. Longer texts stay in the engine."""
    texts = [name for name, kind in probe.columns.items() if kind == "text" and name != probe.metric.date]
    if not texts:
        return []
    top = f"(SELECT {', '.join(map(quote, texts))} FROM {probe.table} LIMIT {suggest.SAMPLE_ROWS}) AS s"
    short = (f"AVG(CASE WHEN LENGTH({n}) <= {_CODE} THEN 1.0 WHEN {n} <> '' THEN 0.0 END)" for n in map(quote, texts))
    [shares] = probe.ask(f"SELECT {', '.join(short)} FROM {top}")

    def holds_codes(name: str) -> bool:
        brief = f"LENGTH({quote(name)}) BETWEEN 1 AND {_CODE}"
        values = probe.ask(f"SELECT DISTINCT {quote(name)} FROM {top} WHERE {brief} LIMIT {_MOST_CODES}")
        return 2 * sum(bool(read_currency(value)) for (value,) in values) > len(values)

    return [
        name
        for name, share in zip(texts, shares, strict=True)
        if suggest.names(name, r"\b(?:currency|ccy)\b") or (2 * (share or 0) > 1 and holds_codes(name))
    ]


def _held(probe: Probe, name: str) -> dict[str, str]:
    """Each currency, with one way in which the column writes it."""
    found = probe.ask(f"SELECT DISTINCT {quote(name)} FROM {probe.table} WHERE {probe.filter} LIMIT {_MOST_CODES}")
    return {read_currency(text) or text.strip().casefold(): text for (text,) in found if text and text.strip()}
