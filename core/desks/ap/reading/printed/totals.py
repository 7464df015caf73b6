"""The net, the tax and the amount due: every labelled amount is a candidate, and arithmetic chooses."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from decimal import ROUND_HALF_UP, Decimal
from itertools import combinations, pairwise, product

from core.desks.ap.case import Line
from core.desks.ap.reading.printed import labels
from core.desks.ap.reading.printed.numbers import SIGN, Number, numbers_in
from core.desks.ap.reading.printed.sheet import Cell, Row
from core.evidence.figures import DecimalMark

_CENT = Decimal("0.01")
_LABEL_WORDS = 9  # more is a sentence
_ROWS_BENEATH = 6
_CANDIDATES = 30  # of each role, from the end: choosing is cubic


@dataclass(frozen=True)
class Totals:
    net: Decimal | None
    tax: Decimal | None
    gross: Decimal | None
    payable: Decimal | None
    agree: bool = False  # net and tax make the total
    prepaid: Decimal | None = None
    more_follows: bool = False  # beneath the total stands an amount that nothing explains
    net_is_printed: bool = False  # among the totals, and not only as the sum of the lines
    asked: Decimal | None = None  # as due, where that is more than this bill, as with an earlier balance
    change_given: bool = False  # as at a till


def role_of(key: str) -> str | None:
    if len(key.split()) > _LABEL_WORDS:
        return None
    return next((role for role, pattern in labels.TOTALS.items() if pattern.search(key)), None)


def read_totals(rows: list[Row], mark: DecimalMark, line_sums: list[Decimal], every_row: list[Row]) -> Totals:
    """`rows` are those around the lines."""
    stated = _stated(rows, mark)
    numbers = [number for row in every_row for cell in row.cells for number in numbers_in(cell, mark)]
    found = _of_this_bill(stated, line_sums, numbers)
    net, tax, gross = found.net, found.tax, found.gross
    due, beneath = stated["due"], _beneath_the_total(rows, gross, mark)
    payable = due[0] if due and (gross not in due or stated["paid"]) else gross
    prepaid = asked = None
    # Whatever their labels: the total, less one amount, makes the next.
    for pair in pairwise(beneath):
        paid, rest = sorted(pair, key=lambda amount: amount in due)  # the sum holds either way round
        breakdown = (paid, rest) in {(net, tax), (tax, net)}
        if gross and paid and abs(gross) - abs(paid) == abs(rest) and not breakdown:
            prepaid, payable = abs(paid).copy_sign(gross), abs(rest).copy_sign(gross)
    if gross and not due and gross in map(abs, stated["paid"]):
        payable = Decimal(0)
    # What is asked beyond a bill that adds up may have been billed before, and would be paid twice.
    if gross and gross > 0 and (any(stated["earlier"]) or (net and net + (tax or 0) == gross)):
        totals = [payable or gross, *(_totals(stated) if any(stated["earlier"]) else [])]
        asked = next((total for total in totals if total - gross >= 1), None)  # less is rounding
        payable = gross - (prepaid or 0) if asked and asked == payable else payable
    explained = [net, tax, gross, *(stated["tax"] if tax in _sums(stated["tax"]) else [])]
    more = bool(asked) or any(stated["earlier"]) or any(amount and amount not in explained for amount in beneath)
    change = not due and len(beneath) > 1 and beneath[1] > 0 and beneath[0] - beneath[1] == gross
    return replace(found, payable=payable, prepaid=prepaid, more_follows=more, asked=asked, change_given=change)


def _stated(rows: list[Row], mark: DecimalMark) -> defaultdict[str, list[Decimal]]:
    """By role, the last first."""
    stated: defaultdict[str, list[Decimal]] = defaultdict(list)
    for cell in (cell for row in reversed(rows) for cell in reversed(row.cells)):
        for role, amount in _labelled(cell, mark):
            if len(stated[role]) < _CANDIDATES:
                stated[role].append(amount)
    for amounts in stated.values():  # one with cents comes before a count of pieces under the same label
        amounts.sort(key=lambda amount: amount.as_tuple().exponent == 0)
    return stated


def _totals(stated: dict[str, list[Decimal]]) -> list[Decimal]:
    return stated["gross"] + stated["total"] + stated["due"]


def _of_this_bill(stated: dict[str, list[Decimal]], line_sums: list[Decimal], numbers: list[Number]) -> Totals:
    """By labels that add up, else by amounts that do, else as it is printed."""
    money = [number.value for number in numbers if number.money]
    if agreeing := _agreeing(stated, line_sums):
        net, tax, gross = agreeing
        if tax and (whole := _with_another_band(net, tax, money)):
            return Totals(*whole, sum(whole, Decimal(0)), sum(whole, Decimal(0)))
        printed = net in stated["net"] + stated["subtotal"]
        agree = _in_cents(agreeing) and (printed or net in stated["total"] + line_sums[:1])
        return Totals(net, tax, gross, gross, agree, net_is_printed=printed)
    if worked_out := _by_arithmetic(stated, money, {number.value for number in numbers if number.percent}):
        net, tax, gross = worked_out
        # A tip or a charge would add up as well.
        is_tax = set(stated["tax"]) == {tax} or any(_is_rate(rate, net, tax) for rate in stated["rate"])
        agree = is_tax and gross in _totals(stated) and set(stated["net"]) <= {net} and _in_cents(worked_out)
        return Totals(net, tax, gross, gross, agree, net_is_printed=True)
    before_tax, tax, total = _surest(stated)
    own = [*money, *line_sums, *([before_tax + (tax or 0)] if before_tax else [])]
    if total is None:
        total = next((each for each in line_sums if each in money[-_ROWS_BENEATH:]), None)
    else:
        total = next((rest for earlier in stated["earlier"] if (rest := total - earlier) > 0 and rest in own), total)
    return Totals(before_tax, tax, total, total)


def _with_another_band(net: Decimal, tax: Decimal, money: list[Decimal]) -> tuple[Decimal, Decimal] | None:
    """Each rate's band adds up by itself. The whole is a net and a tax that are printed, as are their parts and sum."""
    printed = {amount for amount in money[-_CANDIDATES:] if amount * net > 0}
    nets = [net + other for other in printed if net + other in printed]
    taxes = [tax + other for other in (*printed, Decimal(0)) if tax + other in printed]
    wholes = ((n, t) for n, t in product(nets, taxes) if n + t in printed and abs(t - tax) < abs(n - net))
    return max(wholes, key=lambda whole: abs(whole[0]), default=None)


def _in_cents(amounts: Iterable[Decimal | None]) -> bool:
    return all(amount.as_tuple().exponent in (0, -1, -2) for amount in amounts if amount)


def _is_rate(rate: Decimal, net: Decimal, tax: Decimal) -> bool:
    return abs(net * rate / 100 - tax) <= _CENT


def _beneath_the_total(rows: list[Row], gross: Decimal | None, mark: DecimalMark) -> list[Decimal]:
    """The amounts that end the next few rows."""
    ends = [[number.value for number in numbers_in(row.cells[-1], mark) if number.money][-1:] for row in rows]
    places = [at for at in range(len(rows)) if ends[at] == [gross]]
    first = next((at for at in places if role_of(rows[at].key)), places[-1] if places else len(rows))
    return [amount for found in ends[first + 1 : first + 1 + _ROWS_BENEATH] for amount in found]


def _by_arithmetic(
    stated: dict[str, list[Decimal]], money: list[Decimal], rates: set[Decimal]
) -> tuple[Decimal, Decimal, Decimal] | None:
    """With labels in another language, or torn from their amounts: two amounts that make a third.

    A rate on the page leads from one to the other, or the smaller is called tax, or they end the page in that order.
    """
    last = set(list(dict.fromkeys(amount for amount in reversed(money) if amount > 0))[:_CANDIDATES])
    totals = _totals(stated)
    less_earlier = [total - earlier for total in totals for earlier in stated["earlier"]]
    found = []
    for tax, net in combinations(sorted(last), 2):
        gross = net + tax
        fits = any(_is_rate(rate, net, tax) for rate in rates) or tax in stated["tax"]
        ends_the_page = money[-3:] == [net, tax, gross] and 3 * tax < net
        if gross in last and (fits or ends_the_page) and not {net, tax} & set(stated["earlier"]):
            found += [(net, tax, gross)] if gross >= max(totals or last) or gross in less_earlier else []
    return max(found, key=lambda one: (one[2] in totals, one[2]), default=None)


def _agreeing(
    stated: dict[str, list[Decimal]], line_sums: list[Decimal]
) -> tuple[Decimal, Decimal | None, Decimal] | None:
    taxes, grosses = stated["tax"], _totals(stated)
    nets = stated["net"] + stated["subtotal"]
    if not nets or set(nets) & set(line_sums):  # the lines never overrule a printed net
        nets += line_sums
    nets += _sums(stated["net"])
    for gross in grosses:
        for tax in sorted(taxes + _sums(taxes), key=lambda tax: not tax):
            if gross - tax in nets + stated["total"] and (tax or not any(taxes)) and abs(tax) <= abs(gross - tax):
                return gross - tax, tax, gross
    for gross in [] if any(taxes) else grosses[:1]:  # only the rate of tax is printed
        for net, rate in product(nets, stated["rate"]):
            if _is_rate(rate, net, gross - net) and gross != net:
                return net, gross - net, gross
    if not any(taxes) and grosses and grosses[0] in nets:
        return grosses[0], None, grosses[0]
    for gross in set(grosses) & set(line_sums):  # prices include tax, and no net is printed
        if taxes and not stated["net"]:
            tax = sum(set(taxes), Decimal(0))
            return gross - tax, tax, gross
    return None


def _sums(amounts: list[Decimal]) -> list[Decimal]:
    """Of the bands, where there is one to each rate."""
    return [sum(amounts, Decimal(0)), sum(set(amounts), Decimal(0))] if len(amounts) > 1 else []


def _surest(stated: dict[str, list[Decimal]]) -> tuple[Decimal | None, Decimal | None, Decimal | None]:
    """What is printed, where it does not add up."""
    nets, taxes = stated["net"] or stated["subtotal"], set(stated["tax"])
    grosses = stated["gross"] or stated["total"] or stated["due"]
    return next(iter(nets), None), taxes.pop() if len(taxes) == 1 else None, next(iter(grosses), None)


def _labelled(cell: Cell, mark: DecimalMark) -> Iterator[tuple[str, Decimal]]:
    own = [number for number in numbers_in(cell, mark) if number.money]
    role = role_of(cell.key)
    if role is None:
        return
    if role == "tax":
        yield from (("rate", n.value) for one in (cell, *cell.beside[:1]) for n in numbers_in(one, mark) if n.percent)
    beside = []
    for other in cell.beside:
        if not _is_figure(other):
            break
        beside += [number for number in numbers_in(other, mark) if not number.percent]
    if beside := [number for number in beside if number.money] or (beside if role != "tax" else []):
        yield role, beside[-1].value
    elif own:
        yield role, own[-1].value
    else:
        yield from _beneath(cell, mark)


def _beneath(cell: Cell, mark: DecimalMark) -> Iterator[tuple[str, Decimal]]:
    """Amounts under their labels, as in a table of tax bands."""
    key = cell.key
    for role, pattern in labels.TOTALS.items():
        if match := pattern.search(key):
            box = cell.part(*match.span())
            key = key[: match.start()] + " " * len(match[0]) + key[match.end() :]
            first = cell.beneath(box)
            for below in [first, *first.block(4)] if first and "%" not in cell.text else []:
                if not _is_figure(below) or _is_a_line_item(below):
                    break
                found = [n for n in numbers_in(below, mark) if n.money and n.box.overlap(box) > -box.height]
                if found:
                    yield role, max(found, key=lambda number: number.box.overlap(box)).value


def _is_a_line_item(amount: Cell) -> bool:
    """It has a position or a quantity, and then words. A band of tax has not."""
    before = [cell for cell in amount.row.cells if cell.box.left < amount.box.left]
    return bool(before) and before[0].text.isdigit() and any(len(cell.words) > 2 for cell in before)


def _is_figure(cell: Cell) -> bool:
    return not re.search(r"[^\W\d]|\d[-/]\d", re.sub(SIGN, "", cell.text))


def without_tax(lines: list[Line], totals: Totals) -> list[Line]:
    """Lines that add up to the gross total include tax. They are restated net where the rates lead to the net."""
    net, gross = totals.net, totals.gross
    if not net or not gross or net == gross or sum(line.amount for line in lines) != gross:
        return lines
    overall = ((gross / net - 1) * 100).quantize(Decimal("0.1"))
    restated = []
    for line in lines:
        factor = 1 + (overall if line.tax_rate is None else line.tax_rate) / 100
        if factor <= 0:
            return lines
        price = line.unit_price and (line.unit_price / factor).quantize(Decimal("0.0001"))
        amount = (line.amount / factor).quantize(_CENT, ROUND_HALF_UP)
        restated.append(line.model_copy(update={"amount": amount, "unit_price": price}))
    left_over = net - sum(line.amount for line in restated)
    if abs(left_over) > _CENT * len(lines):
        return lines
    largest = max(restated, key=lambda line: abs(line.amount))
    return [ln.model_copy(update={"amount": ln.amount + left_over}) if ln is largest else ln for ln in restated]
