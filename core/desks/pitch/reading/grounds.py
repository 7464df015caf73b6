"""A figure that nothing casts doubt on is not yet sure: it needs a ground. These are the grounds."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, takewhile

from core.desks.pitch.reading.deck import Deck, Passage
from core.desks.pitch.reading.statements import AIMED_AT, Mention
from core.desks.pitch.reading.vocabulary import CUES, PLAIN, TOPICS, find_labels, says, words_in
from core.desks.pitch.records.metrics import GROWS, INCOME, MARKETS, METRICS, TERMS
from core.intake.documents import Block

FORECAST = (*INCOME, "customers", "users", "burn", "runway", "runway_after")
_TICK = re.compile("[✅✓✔☑]")
_SHORT_LINE = 60  # characters, of a line that may stand over others


def grounded(deck: Deck, slide: Sequence[Passage], found: Sequence[Mention]) -> Iterator[Mention]:
    """`found` is all that may be a figure on this slide."""
    listed = _price_list(slide, found)
    for one in found:
        if not one.sure:
            yield one
        elif one.tense == "planned":
            yield replace(one, doubt=_of_a_plan(one, found))
        elif one.name == "price" and one.grip < 3 and (deck.in_parts or "model" in one.passage.topics):
            apart = any(_opens_plans(line) or says("cost", line) for line in _captions(one.passage, slide))
            tier = one.passage.block in listed and not apart
            yield replace(one, doubt="" if tier else "It is not in a list of the company's prices.")
        else:
            yield replace(one, setting=_of_today(one, slide, found) if deck.in_parts else "")


def _of_a_plan(one: Mention, found: Sequence[Mention]) -> str:
    """Only a forecast's own lines are sure. Its rates and averages are as often the trade's, or today's."""
    if one.name == "price":
        beside = {other.name for other in found if other.passage == one.passage and other.grip == 3}
        if "customers" in beside and not beside.isdisjoint(INCOME):
            return ""
    text = one.passage.text
    since_launch = (one.when or "").startswith("month") and _shows_traction(one.passage.heading)
    if _TICK.search(text) or (since_launch and not says("future", text)):
        return AIMED_AT
    if one.name not in FORECAST:
        return "It may be an assumption, a target or today's figure."
    vague = one.name == "revenue" and not (one.per and (one.when or says("us", text)))
    return "The stretch of time that it is for is not clear." if vague else ""


def _shows_traction(heading: str) -> bool:
    return bool(TOPICS["traction"].search(heading)) and not (says("accounts", heading) or _opens_plans(heading))


def _opens_plans(line: str) -> bool:
    return says("future", line) or bool(TOPICS["plans"].search(line))


def _of_today(one: Mention, slide: Sequence[Passage], found: Sequence[Mention]) -> str:
    """In a deck of many parts, a label does not say whose a figure is, or when. Its heading or its sentence must."""
    passage, of_the_round = one.passage, one.name in (*TERMS, "runway_after")
    asked = not passage.topics.isdisjoint({"ask", "funds"})
    if METRICS[one.name].kind == "money" and not one.currency:
        return "It has no currency."
    if one.grip < 3 and not (one.name in ("raise", "equity", "runway_after") and asked):
        return "Its label is vague."
    if one.name in (*MARKETS, "raise", "runway_after") or says("us", passage.text) or says("today", passage.text):
        return ""
    if of_the_round:
        return "" if asked or any(other.name == "raise" for other in found) else "Its slide names no round."
    if any(map(_opens_plans, _captions(passage, slide))):
        return "Its slide also speaks of plans."
    if one.name in (*GROWS, "growth"):
        at_home = "traction" in passage.topics and bool(one.when or not says("accounts", passage.heading))
    elif asked:  # a burn beside the round is the one that the round pays for, unless today's cash stands with it
        at_home = any(other.name == "cash" and other.grip == 3 for other in found)
    else:
        elsewhere = TOPICS["problem"].search(passage.heading) or TOPICS["market"].search(passage.heading)
        at_home = not (elsewhere or passage.topics.isdisjoint({"traction", "model"}))
    claimed = not passage.topics and words_in(passage.heading)[:1] == ["we"] and says("present", passage.heading)
    return "" if at_home or claimed else "Nothing says that it is the company's own figure today."


def _captions(passage: Passage, slide: Sequence[Passage]) -> list[str]:
    """The short lines above it in its part. `Enterprise (future)` is no heading, and may stand over it all the same."""
    above = takewhile(lambda line: line.block is not passage.block, slide)
    lines = (line.text for line in above if line.heading == passage.heading and line.block.role != "row")
    return [text for text in lines if len(text) < _SHORT_LINE]


def _price_list(slide: Sequence[Passage], found: Sequence[Mention]) -> list[Block]:
    """Under the business model: a run of prices for one period, of which one is named as a tier, or its only price."""
    prices = [one for one in found if one.name == "price"]
    periods = {id(one.passage.block): one.per for one in reversed(prices) if one.grip > 1}
    listed: list[Block] = []
    for per, group in groupby(slide, lambda line: periods.get(id(line.block))):
        run = [line for line in group if per and "model" in line.topics]
        if any(_is_a_tier(_name_in(line)) or (len(prices) == 1 and not words_in(_name_in(line))) for line in run):
            listed += [line.block for line in run if not says("us", _name_in(line))]
    return listed


def _name_in(line: Passage) -> str:
    return re.split(r"[\d(:|]", line.text)[0]


def _is_a_tier(name: str) -> bool:
    sold = any(label.name == "price" for label in find_labels(name))
    return sold or (says("tier", name) and PLAIN.issuperset(words_in(CUES["tier"].sub("", name))))
