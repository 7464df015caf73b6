"""A document as the sentences of a pitch, each knowing what its part of the pitch is about."""

import re
from dataclasses import dataclass
from functools import cached_property

from core.desks.pitch.reading.values import find_when
from core.desks.pitch.reading.vocabulary import ENGLISH, FOREIGN, TOPICS, says, words_in
from core.evidence.findings import Source, quoted
from core.evidence.readings import Spot
from core.intake.documents import Block, Document

Topics = frozenset[str]
NOT_OURS = frozenset({"competition", "others", "team", "problem"})
UNCLEAR = "unclear"  # under a heading that may still belong to the plans or the rivals above it
AFTER_TEAM = "after the team"  # under a heading that may be about a founder
FOREIGN_DECK = "The deck is not in English."
_LASTING = frozenset({"plans", "milestones", "competition", "others"})  # no subheading ends these
_SENTENCE_END = re.compile(
    r"(?<=[.!?])(?<!\bRs\.)(?<!\b[DM]r\.)(?<!\b[A-Z]\.)(?<!\bvs\.)(?<!approx\.)(?<!\bca\.)(?<!e\.g\.)(?<!\best\.)"
    r"(?<!\bavg\.)(?<!\bAvg\.)(?<!\bProf\.)(?<!\bincl\.)(?!(?<=Mio\.) (?:EUR|€))\s+(?![a-z]{2,}\b(?!:))"
)
_MAX_SENTENCE = 1000
_TITLE_WORDS = 6  # a longer heading is a sentence, whose words name no topic
_PARTS_OF_A_NOTE = 4
_LEAST_FOREIGN = 8  # words; a few names with accents make no language


@dataclass(frozen=True)
class Passage:
    text: str
    block: Block
    topics: Topics  # of the headings above it, and of its own lead-in
    heading: str
    is_heading: bool = False

    @property
    def topic(self) -> str:
        return next((name for name in TOPICS if name in self.topics), "")

    @property
    def source(self) -> Source:
        return quoted(self.text, self.block.where)

    @property
    def spot(self) -> Spot:
        return Spot(page=self.block.page, boxes=(self.block.box,) if self.block.box else ())


@dataclass(frozen=True)
class Deck:
    passages: list[Passage]
    instructions: list[Passage]  # aimed at a machine that reads the deck, and read no further

    @cached_property
    def words(self) -> int:
        return sum(len(word) > 1 for passage in self.passages for word in words_in(passage.text))

    @cached_property
    def in_parts(self) -> bool:
        """A short note is about the company throughout. A deck has parts that are about other things."""
        return len({(passage.block.page, passage.heading) for passage in self.passages}) > _PARTS_OF_A_NOTE

    @cached_property
    def foreign(self) -> bool:
        words = [word for passage in self.passages for word in words_in(passage.text)]
        foreign = sum(word in FOREIGN or not word.isascii() for word in words)
        return foreign >= _LEAST_FOREIGN and foreign > sum(word in ENGLISH for word in words)

    def saying(self, pattern: str, outside: tuple[str, ...] = ()) -> list[Passage]:
        words = re.compile(pattern, re.IGNORECASE)
        return [p for p in self.passages if p.topics.isdisjoint(outside) and words.search(p.text)]

    def about(self, topic: str) -> list[Passage]:
        return [p for p in self.passages if topic in p.topics and not p.is_heading]

    def doubt(self, passage: Passage) -> str:
        """What makes anything that the rules read here a guess."""
        if passage.block.ocr:
            return "It was read from a picture."
        if passage.block.loose:
            return "Only its place on the slide ties it to its label."
        return FOREIGN_DECK if self.foreign else ""


def read_deck(document: Document) -> Deck:
    deck = Deck([], [])
    outer = inner = Topics()
    heading, page, titled_ahead = "", -1, False
    for block in map(_prose_if_long, document.blocks):
        if opens := block.page != page:
            outer, inner, heading, page = Topics(), Topics(), "", block.page
        titled = block.role == "heading" or (block.role == "text" and (opens or block.text.endswith(":")))
        named = _topics(block.text, titled and bool(deck.passages)) if block.role in ("heading", "text") else Topics()
        is_heading = (block.role == "heading" or bool(named)) and not says("order", block.text)
        if block.role == "heading" or opens:
            titled_ahead = block.role == "heading" and bool(named & _LASTING)
        elif named and titled_ahead:  # "Key metrics:" under a heading of plans introduces a list, and ends nothing
            named |= {UNCLEAR}
        if is_heading and page and outer:
            inner = named
        elif is_heading:
            above = [UNCLEAR] if outer & {*_LASTING, UNCLEAR} else [AFTER_TEAM] if outer & {"team", AFTER_TEAM} else []
            outer = named or Topics([] if page else above)
        heading = block.text.rstrip(":") if is_heading else heading
        topics = inner | (outer & _LASTING) if inner else outer
        if lead_in := re.match(r"([^:|]{2,30})(?::| [-–—|] )", block.text):
            own = _topics(lead_in[1], titled=False)
            topics = own | (topics & _LASTING) if own - _LASTING else own | topics
        for text in [block.text] if block.role == "row" else _sentences(block.text):
            (deck.instructions if says("order", text) else deck.passages).append(
                Passage(text, block, topics, heading, is_heading)
            )
    return deck


def _prose_if_long(block: Block) -> Block:
    """A row is read whole, at a cost that grows faster than its length."""
    too_long = block.role == "row" and len(block.text) > _MAX_SENTENCE
    return block.model_copy(update={"role": "text", "cells": []}) if too_long else block


def _topics(line: str, titled: bool) -> Topics:
    """A title is about whatever it names. Any other line must be the name of a topic and no more."""
    if len(line) > _MAX_SENTENCE:
        return Topics()
    bare = re.sub(r"(?i)^[\W\d]*(?:(?:the|our) )?|\W+$", "", line)
    short = len(words_in(line)) <= _TITLE_WORDS
    named = {name for name, words in TOPICS.items() if (words.search if titled and short else words.fullmatch)(bare)}
    if titled and re.fullmatch(r"(?:\w ){4,40}\w", line):  # S P A C E D  O U T, with no gap left between its words
        runs = [line[::2], *(line[::2][start:][:size] for start in range(len(line) // 2 - 4) for size in range(6, 14))]
        named = {name for name, words in TOPICS.items() if any(map(words.fullmatch, runs))}
    when = find_when(line)
    if (titled and says("future", line) and "plans" not in named) or (when and when.ahead and short and titled):
        named.add("milestones")
    elif when and when.ahead and len(line) - (when.end - when.start) <= 2:
        named.add("plans")
    return Topics(named)


def _sentences(text: str) -> list[str]:
    pieces = rf"\S.{{0,{_MAX_SENTENCE}}}(?=\s|$)|\S{{1,{_MAX_SENTENCE}}}"
    return [piece for sentence in _SENTENCE_END.split(text) for piece in re.findall(pieces, sentence)]
