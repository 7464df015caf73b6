"""From all that may be a figure to the few readings of a deck: which are sure, and which are worth a question."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import pairwise, product

from core.desks.pitch.reading.grounds import FORECAST
from core.desks.pitch.reading.statements import Mention
from core.desks.pitch.reading.values import find_when, month_of, this_month
from core.desks.pitch.records.metrics import FUNDS, GROWS, INCOME, MARKETS, SEVERAL, TERMS, UNIT_ECONOMICS

_MOST_OFFERED = {"price": 4, FUNDS: 12}  # of one figure; of any other, the best guess and one rival
_MOST_PLANS_OFFERED, _MOST_ASSUMED, _MOST_OF_ONE_FIGURE = 6, 2, 40
_LEAST_SUM, _MOST_PEOPLE = 1000, 50_000_000
_AGREES = Decimal("0.02")


def weigh(
    by_rules: Iterable[Mention], by_model: Sequence[Mention], denied: Sequence[Mention], in_parts: bool
) -> list[Mention]:
    """`denied` are the numbers that the model takes for someone else's."""
    mentions = _assumptions(_latest_is_actual(_distinct(by_rules)), in_parts)
    mentions = _cross_checked(_rivals(_with_the_model(mentions, _distinct(by_model), denied)))
    return list(_worth_showing([_plausible(one) for one in _in_order(_burn_by_runway(mentions))]))


def _in_order(mentions: list[Mention]) -> list[Mention]:
    """On a drawn slide, markets that are out of order have more likely been paired wrongly than stated wrongly."""
    sizes = [one for name in MARKETS for one in mentions if one.name == name and one.sure and one.by == "rules"]
    if all(a.value > b.value or a.currency != b.currency for a, b in pairwise(sizes)):
        return mentions
    doubt = "The sizes are out of order, so a label may belong to another number."
    return [replace(one, doubt=doubt) if one in sizes and one.passage.block.box else one for one in mentions]


def _burn_by_runway(mentions: list[Mention]) -> list[Mention]:
    """A burn with no period is a month's, unless the deck's cash and runway are nearer to its being a year's."""
    sure = {one.name: one for one in mentions if one.sure and one.tense == "actual"}
    burn, cash, runway = map(sure.get, ("burn", "cash", "runway"))
    if not (burn and cash and runway) or burn.per or (burn.value * runway.value) ** 2 <= 12 * cash.value**2:
        return mentions
    return [replace(one, doubt="It may be for a month or for a year.") if one is burn else one for one in mentions]


def _plausible(one: Mention) -> Mention:
    """However it is labelled: a scale can be lost in the text, and a market's people can pass for the company's."""
    tiny = one.name in ("raise", "pre_money", "post_money", "valuation", *MARKETS) and one.value < _LEAST_SUM
    huge = one.name in ("users", "customers") and one.tense == "actual" and one.value >= _MOST_PEOPLE
    return replace(one, doubt="It is an unlikely size for this figure.", grip=1) if one.sure and (tiny or huge) else one


def _distinct(mentions: Iterable[Mention]) -> list[Mention]:
    """The best mention of each value: the surest, and of those the most often repeated, first."""
    same: dict[object, list[Mention]] = defaultdict(list)
    for one in mentions:
        same[one.name, one.value, one.tense, one.part, one.tense != "actual" and one.when].append(one)
    ranked = [sorted(group, key=lambda one: (not one.sure, -one.grip, not one.per)) for group in same.values()]
    ranked.sort(key=lambda group: (not group[0].sure, -group[0].grip, -len(group)))
    kept: dict[object, list[Mention]] = defaultdict(list)
    for best, *_ in ranked:
        kept[best.name, best.tense].append(best)
    return [one for group in kept.values() for one in group[:_MOST_OF_ONE_FIGURE]]


def _latest_is_actual(mentions: list[Mention]) -> list[Mention]:
    def month(one: Mention) -> int:
        return month_of(one.when) or (this_month() if one.sure else 0)

    actual = [one for one in mentions if one.tense == "actual" and one.grip > 1]
    latest = {one.name: month(one) for one in sorted(actual, key=month)}
    return [replace(m, tense="past") if m in actual and m.when and month(m) < latest[m.name] else m for m in mentions]


def _assumptions(mentions: list[Mention], in_parts: bool) -> list[Mention]:
    """A company with no takings has no margin or churn yet. With no cash, it has no runway yet."""
    actual = {one.name for one in mentions if one.tense == "actual" and one.sure and one.value}
    planned = {(one.name, one.value) for one in mentions if one.tense == "planned"}
    forecast = any(name in GROWS for name, _ in planned)
    unproven = (forecast or in_parts) and not actual & {*INCOME, "customers"}

    nil = any(one.name in (*INCOME, "customers") and one.tense == "actual" and not one.value for one in mentions)
    held = any(one.name in ("cash", "burn") and one.tense == "actual" for one in mentions)
    raising = any(one.name == "raise" for one in mentions)

    def judged(one: Mention) -> Mention:
        if one.tense != "actual":
            return one
        average = one.name == "price" and re.search(r"(?i)ARP[AUC]|ACV|average", one.passage.text)
        if (one.name in UNIT_ECONOMICS or average) and unproven:
            tense = one.tense if not forecast or "users" in actual or "traction" in one.passage.topics else "planned"
            return replace(one, tense=tense, setting="The deck shows no revenue, so it may be an assumption.")
        if one.name == "runway" and raising and not held and "traction" not in one.passage.topics:
            return replace(one, name="runway_after", setting="It may be today's runway, or what the round buys.")
        if nil and one.value and one.name in (*INCOME, "customers"):
            return replace(one, setting="The deck also says that it has no revenue or no customers.")
        if one.name in GROWS and (one.name, one.value) in planned:
            return replace(one, setting="The deck also gives it as a target.")
        return one

    terms = {(one.name, one.value) for one in mentions if one.name in TERMS and one.tense == "actual"}
    return _distinct(judged(one) for one in mentions if one.tense == "actual" or (one.name, one.value) not in terms)


def _with_the_model(mentions: list[Mention], by_model: list[Mention], denied: Sequence[Mention]) -> list[Mention]:
    unmatched, merged = list(by_model), []
    for one in mentions:
        same = [other for other in unmatched if (other.name, other.value) == (one.name, one.value)]
        alike = sorted((other for other in same if other.tense == one.tense), key=lambda other: other.when != one.when)
        if alike:
            unmatched.remove(alike[0])
            one = replace(one, by="rules and model", per=one.per or alike[0].per, when=one.when or alike[0].when)
            one = one if one.passage.block.ocr else replace(one, doubt="", setting="")
        elif any(other.tense != one.tense and "actual" in (one.tense, other.tense) for other in same):
            one = replace(one, setting="The model and the rules differ on whether it is today's figure.")
        elif any((other.value, other.passage.block.page) == (one.value, one.passage.block.page) for other in denied):
            one = replace(one, setting="The model takes it for someone else's figure.")
        elif one.tense == "actual" and any(_same_number(one, other) for other in by_model):
            one = replace(one, doubt="The model takes it for another figure.")
        merged.append(one)
    return [*merged, *unmatched]


def _same_number(one: Mention, other: Mention) -> bool:
    return other.value == one.value and other.name != one.name and other.passage.block == one.passage.block


def _rivals(mentions: list[Mention]) -> list[Mention]:
    """Two values for one figure are both in doubt, unless one has the plainer label or both readers behind it."""

    def standing(one: Mention) -> tuple[bool, int]:
        return (True, 3) if one.by == "rules and model" else (False, one.grip)

    sure = [one for one in mentions if one.sure and one.tense == "actual" and one.name not in SEVERAL]
    doubted = [a for a in sure if any(b.name == a.name and b is not a and standing(b) >= standing(a) for b in sure)]
    rounds = [one.passage for one in doubted if one.name == "raise"]
    if all(one in doubted for one in sure if one.name == "raise"):  # then its terms may be another round's too
        doubted += [one for one in sure if one.name in TERMS and one.passage in rounds]
    plans = [one for one in mentions if one.sure and one.tense == "planned" and one.when and one.by == "rules"]
    dated = Counter((one.name, one.when, one.per, one.passage.heading) for one in plans)
    doubted += [one for one in plans if dated[one.name, one.when, one.per, one.passage.heading] > 1 and _unsaid(one)]
    return [replace(m, doubt="The deck gives another value for it too.") if m in doubted else m for m in mentions]


def _unsaid(one: Mention) -> bool:
    """Whether its date is its row's or its heading's. Two sentences that each give the date are two scenarios."""
    return one.passage.block.role == "row" or not find_when(one.passage.text)


def _cross_checked(mentions: list[Mention]) -> list[Mention]:
    """Figures that the deck's own arithmetic ties together were read rightly."""

    def of(*names: str) -> list[Mention]:
        return [m for m in mentions if m.name in names and m.tense == "actual" and m.by != "model" and m.value][:4]

    def near(one: Decimal, other: Decimal) -> bool:
        return abs(one - other) <= other * _AGREES

    ties: list[tuple[Mention, ...]] = [(m, a) for m, a in product(of("mrr"), of("arr")) if near(m.value * 12, a.value)]
    for asked, share, worth in product(of("raise"), of("equity"), of("pre_money", "post_money", "valuation")):
        nothing = Decimal(0)
        after = {"pre_money": [asked.value], "post_money": [nothing]}.get(worth.name, [nothing, asked.value])
        if any(near(asked.value * 100 / (worth.value + added), share.value) for added in after):
            ties.append((asked, share, worth))
    rounds = product(of("raise"), of("pre_money"), of("post_money"))
    ties += [(asked, pre, post) for asked, pre, post in rounds if near(post.value - pre.value, asked.value)]
    sizes = product(*(of(name) for name in MARKETS))  # had the labels slipped by a row, one would be left bare
    ties += [tie for tie in sizes if tie[0].value > tie[1].value > tie[2].value and all(map(_labelled_in_text, tie))]
    # A forecast adds up as well as an actual does, so one of the figures must be plainly today's.
    borne_out = [one for tie in ties if any(map(_is_of_today, tie)) for one in tie]
    borne_out = [one for one in borne_out if not one.setting.startswith("The model")]
    rivalled = {a.name for a in borne_out for b in borne_out if a.name == b.name and a.value != b.value}
    lifted = [one for one in borne_out if one.name not in rivalled]
    names = {one.name for one in lifted}
    return [
        replace(one, doubt="", setting="")
        if one in lifted
        else replace(one, doubt="The deck gives another value for it too.")
        if one.sure and one.tense == "actual" and one.name in names
        else one
        for one in mentions
    ]


def _labelled_in_text(one: Mention) -> bool:
    return one.grip == 3 and bool(one.currency) and not (one.setting or one.passage.block.ocr)


def _is_of_today(one: Mention) -> bool:
    return not one.setting and (one.sure or one.name not in GROWS or "traction" in one.passage.topics)


def _promise(one: Mention) -> tuple[bool, int, Decimal]:
    """Of the bare amounts under the ask, the largest is the round, and the others are its parts."""
    return one.by == "rules", -one.grip, -one.value if one.name == "raise" and not one.grip else Decimal(0)


def _worth_showing(mentions: list[Mention]) -> Iterator[Mention]:
    """All that is sure, and of the rest the best guesses."""
    yield from (one for one in mentions if one.sure)
    known = {one.value for one in mentions if one.sure and one.tense == "actual"}
    sized = {one.value for one in mentions if one.grip and one.name in MARKETS}
    settled = {one.name for one in mentions if one.sure and one.tense == "actual" and one.name not in SEVERAL}
    guesses: dict[str, list[Mention]] = defaultdict(list)
    for one in sorted((one for one in mentions if not one.sure), key=_promise):
        if one.tense == "planned" and (one.grip == 3 or (one.grip == 2 and one.when)):
            guesses["planned"].append(one)
        elif one.tense == "actual" and (one.grip > 1 or one.value not in (known if one.grip else known | sized)):
            guesses[one.name].append(one)
    plans = {(one.name, one.value) for one in mentions if one.sure and one.tense == "planned"}
    fresh = [one for one in guesses.pop("planned", []) if one.when or (one.name, one.value) not in plans]
    forecast = sorted((one for one in fresh if one.name in FORECAST or one.by != "rules"), key=lambda one: not one.when)
    assumed = [one for one in fresh if one not in forecast]
    yield from forecast[:_MOST_PLANS_OFFERED] + assumed[: max(_MOST_ASSUMED - len(forecast), 0)]
    for name, (best, *rest) in guesses.items():
        rivals = [one for one in (best, *rest) if one.grip > 1 and (not one.setting or one.by != "rules")]
        if name in SEVERAL:
            shown = sum(one.sure and one.name == name for one in mentions)
            listed = [one for one in (best, *rest) if not shown or "model" in one.passage.topics or one.by != "rules"]
            yield from listed[: max(_MOST_OFFERED[name] - shown, 1)]
        elif name in settled:
            yield from rivals[:1]
        else:
            yield from rivals[:2] or [best, *rest][: 2 if name in MARKETS else 1]
