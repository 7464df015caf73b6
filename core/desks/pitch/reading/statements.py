"""What one sentence says: which label each number has, and whether it is the company's own figure today."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import pairwise, takewhile
from typing import Literal

from core.desks.pitch.reading.deck import AFTER_TEAM, NOT_OURS, UNCLEAR, Passage
from core.desks.pitch.reading.values import (
    PERIOD,
    Number,
    Period,
    When,
    find_numbers,
    find_when,
    month_of,
    period_in,
    this_month,
    value_as,
)
from core.desks.pitch.reading.vocabulary import CUES, OTHER, PLAIN, TOPICS, Label, find_labels, says, words_in
from core.desks.pitch.records.metrics import GROWS, INCOME, MARKETS, METRICS, TERMS, Tense
from core.evidence.dates import find_dates
from core.intake.documents.blocks import UNREADABLE

_CLAUSE_END = re.compile(r"[,;] |\s[•·|+]\s| (?:and|but|while|so|with|against) ")
_STATEMENT_END = re.compile(r"; |\s[•·|]\s")
_PER_UNIT = re.compile(r"\+? ?(?:/ ?|per |an? (?=month|year|week))[a-z]", re.IGNORECASE)
_FOR = re.compile(r"\bfor (?:an? )?$")
_PURPOSE = re.compile(r"(?i) (?:to|for) ")
_REACH = 8  # words between a number and a label that may still be its own
_MOST_STRANGE = 6  # words, in a statement that is still plain
_STALE = 15  # months, after which a dated figure may not be today's
_LEAST_MARKET, _LEAST_ROUND = 1_000_000, 10_000
_UNLABELLED = "No label is attached to it."
AIMED_AT = "It may be reached already, or only aimed at."
_WORDY = "The words around it may change its meaning."
_RUNS_ON = "The number runs into other characters, so it may not be whole."
_RUNNING = ("mrr", "burn", "cash", "runway")  # a career is told in revenue, users and exits, and seldom in these
_AHEAD = frozenset({"plans", "milestones"})
_Stretch = tuple[int, int]  # of a sentence


@dataclass(frozen=True)
class Mention:
    """One place where the deck may give a figure."""

    name: str
    value: Decimal
    currency: str | None
    passage: Passage
    per: Period | None = None
    tense: Tense = "actual"
    when: str | None = None
    doubt: str = ""  # of what it is, which arithmetic can settle
    setting: str = ""  # a doubt of whose it is or when, which arithmetic cannot
    grip: int = 3  # how firmly its label holds it: 3 attached, 2 attached and vague, 1 nearby, 0 a heading's
    by: Literal["rules", "model", "rules and model"] = "rules"
    part: str = ""  # what a part of the funds is for
    upper: Decimal | None = None  # the other end of a range

    @property
    def sure(self) -> bool:
        return not (self.doubt or self.setting)


@dataclass(frozen=True)
class _Sentence:
    text: str
    passage: Passage
    beside: str  # the head of its column or its row
    company: frozenset[str]  # the words of the company's name
    labels: list[Label]
    numbers: list[Number]

    def clause(self, start: int, end: int, ends: re.Pattern[str] = _CLAUSE_END) -> _Stretch:
        breaks = [match.span() for match in ends.finditer(self.text)]
        first = max((stop for _, stop in breaks if stop <= start), default=0)
        return first, min((begin for begin, _ in breaks if begin >= end), default=len(self.text))

    def strange(self, start: int, end: int) -> list[str]:
        """The words in this stretch that are not plain, nor a label, a number, a date or a topic."""
        text, named = self.text[start:end], [label for label in self.labels if label.name != OTHER]
        tokens: list[Label | Number] = [*named, *self.numbers]
        taken = [(one.start - start, one.end - start) for one in tokens]
        taken += [match.span() for match in PERIOD.finditer(text)]
        taken += [match.span() for topic in ("traction", "ask", "model") for match in TOPICS[topic].finditer(text)]
        taken += [(when.start, when.end)] if (when := find_when(text)) else []
        rest = "".join(" " if any(a <= n < b for a, b in taken) else letter for n, letter in enumerate(text))
        return [word for word in words_in(rest) if word not in PLAIN and word not in self.company]


def read_statement(text: str, passage: Passage, company: str, beside: str = "") -> Iterator[Mention]:
    labels = find_labels(text)
    if any(label.name in MARKETS for label in labels):  # it is the market that is valued
        labels = [label for label in labels if not (label.weak and label.name in TERMS)]
    numbers = [n for n in find_numbers(text) if not any(label.start <= n.start < label.end for label in labels)]
    if not numbers:
        return
    sentence = _Sentence(text, passage, beside, frozenset(words_in(company)), labels, numbers)
    attached = _attached(sentence)
    free = [label for label in labels if label not in attached.values()]
    market = next((one for one in labels[:1] if one.name in MARKETS and not one.weak), None)
    for number in numbers:
        if label := attached.get(number):
            units = (one for one in free if one.name in INCOME and text[number.end : one.start] in (" ", "+ "))
            label = next(units, label) if label.name == "revenue" else label  # Revenue: $2M ARR
            name, grip = label.name, 2 if label.weak else 3
        elif label := _nearby(sentence, number, free):
            changed = number.earlier and not label.weak and not sentence.strange(0, len(text))
            name, grip = label.name, 3 if changed else 1
        else:
            name, grip = _by_setting(sentence, number, attached), 0
        if market and name != market.name and number.kind == "money" and not (grip == 3 and name in MARKETS):
            if market in free or text[: number.start].rstrip(" ~").endswith("="):  # SOM: 900 × $600 = $540K ARR
                name, grip, label = market.name, 1, market
        elif (
            grip == 1 and name in INCOME and "model" in passage.topics and _by_setting(sentence, number, {}) == "price"
        ):
            name, grip, label = "price", 0, None
        if name != OTHER and (mention := _mention(sentence, name, number, label, grip)):
            yield mention


def _attached(sentence: _Sentence) -> dict[Number, Label]:
    """From the left, so that `TAM $9B SAM $2B` and `$9B TAM $2B SAM` both pair as meant. Vague labels come last."""
    text, numbers = sentence.text, sentence.numbers
    listed = all(text[a.end : b.start].strip() == "/" for a, b in pairwise(sentence.labels))
    if listed and len(sentence.labels) > 1:  # TAM / SAM / SOM: $9B / $2B / $1M
        return dict(zip(numbers, sentence.labels, strict=True)) if len(numbers) == len(sentence.labels) else {}
    pairs: dict[Number, Label] = {}
    for weak in (False, True):
        labels = [label for label in sentence.labels if label.weak == weak]
        tokens: list[Label | Number] = sorted([*labels, *sentence.numbers], key=lambda token: token.start)
        for place, number in enumerate(tokens):
            if isinstance(number, Number) and number not in pairs:
                near = [*reversed(tokens[max(place - 2, 0) : place]), *tokens[place + 1 : place + 2]]
                # In "a seed round at $5M valuation", the label that nothing parts from it. Not in "closed a $5M round".
                if weak and not any(isinstance(token, Label) and token.name == OTHER for token in near):
                    near.sort(key=lambda token: text[number.end : token.start] != " ")
                own = (t for t in near if isinstance(t, Label) and t not in pairs.values())
                if label := next((label for label in own if _touches(sentence, label, number)), None):
                    pairs[number] = label
    return pairs


def _touches(sentence: _Sentence, label: Label, number: Number) -> bool:
    before = label.end <= number.start
    start, end = (label.end, number.start) if before else (number.end, label.start)
    gap = re.sub(r"\([^)]*\)|[()]", "", sentence.text[start:end])
    crossed = any(start <= other.start < end for other in sentence.numbers) and re.search(r"\d", gap)
    if not _fits(label, number) or label.side == ("after" if before else "before") or crossed:
        return False
    if before and gap.endswith(": ") and label.name in MARKETS and not label.weak and number.kind == "money":
        return not words_in(sentence.text[: label.start]) or not find_labels(gap)
    if _CLAUSE_END.search(gap) or (not before and re.search(r"[:–—]|\b(?:at|for|to|on|from|is)\b", gap)):
        return False
    strange = [word for word in sentence.strange(start, end) if word in words_in(gap)]
    if number.kind == "count" and label.kind != "count":  # a bare number is money only where it is announced
        return (
            before and not strange and not words_in(sentence.text[number.end : sentence.clause(start, number.end)[1]])
        )
    if before and label.kind == "count":
        return not strange and (":" in gap or bool(number.earlier))
    return set(strange) <= {"was", "were", "be", "will"} or (label.kind == "count" and len(words_in(gap)) == 1)


def _fits(label: Label, number: Number) -> bool:
    if label.name == OTHER:
        return label.kind == number.kind
    if label.weak and label.name in MARKETS and number.figure.value < _LEAST_MARKET:
        return False
    return value_as(label.name, number) is not None and not (number.figure.spelled and number.figure.value < 2)


def _nearby(sentence: _Sentence, number: Number, free: list[Label]) -> Label | None:
    def distance(label: Label) -> int:
        gap = sentence.text[min(label.end, number.end) : max(label.start, number.start)]
        return len(gap.split()) + 3 * len(_CLAUSE_END.findall(gap)) + label.weak

    fitting = [one for one in free if _fits(one, number) and (one.kind == number.kind or one.name == "growth")]
    reach = {"count": 3 if fitting and fitting[0].start > number.start else -1}.get(number.kind, _REACH)
    fitting = [label for label in fitting if label.kind == "count" or number.kind != "count"]
    return min((label for label in fitting if distance(label) <= reach), key=distance, default=None)


def _by_setting(sentence: _Sentence, number: Number, attached: dict[Number, Label]) -> str:
    """What a number with no label would be, by the heading above it or the figure beside it."""
    topics, value, after = sentence.passage.topics, number.figure.value, sentence.text[number.end :]
    names = {label.name for label in attached.values()}
    if number.kind == "percent":
        if re.match(r"(?i) of (?:\w+ )?(?:revenue|sales|MRR|ARR)", after) and says("one", sentence.text):
            return "top_customer"
        return "equity" if "raise" in names and _FOR.search(sentence.text[: number.start]) else OTHER
    if number.kind == "count" and re.match(r"\+? (?:[a-z-]+ ){1,2}(?:pay|paying)\b", after):
        return "customers"
    if number.kind == "count" and not number.figure.spelled and re.match(r"\+? (?:[a-z-]+ )?[a-z]+s\b", after):
        serves = says("us", sentence.text[: number.start]) and not sentence.strange(0, number.start)
        return "customers" if serves and not topics & NOT_OURS else OTHER
    if number.kind != "money" and (number.kind != "count" or len(sentence.text) >= 12 or value < _LEAST_ROUND):
        return OTHER
    if "market" in topics and value >= _LEAST_MARKET:
        return "tam"
    if _PER_UNIT.match(after) or ("model" in topics and (value < _LEAST_ROUND or PERIOD.search(after))):
        return "price" if "model" in topics or value < _LEAST_ROUND else OTHER
    if value >= _LEAST_ROUND and (topics & {"ask", "funds"} or not names.isdisjoint(TERMS[1:])):
        return "raise"
    return "cash" if re.search(r"(?i)\bwe have $", sentence.text[: number.start]) else OTHER


def _mention(sentence: _Sentence, name: str, number: Number, label: Label | None, grip: int) -> Mention | None:
    text = sentence.text
    start, end = (min(label.start, number.start), max(label.end, number.end)) if label else (number.start, number.end)
    first, last = sentence.clause(start, end)
    lead_in = text[: text.find(":") + 1] if ":" in text[:first] else ""
    said = f"{sentence.beside} {lead_in} {text[first:last]}"
    if name == "runway" and not says("today", said) and _bought_by_the_round(sentence, first, last):
        name = "runway_after"
    value = value_as(name, number)
    least = _LEAST_MARKET if name == "tam" and grip < 3 else _LEAST_ROUND if name in (*TERMS[:4], *MARKETS) else 0
    if value is None or (value < least and (grip < 3 or number.kind == "count")) or says("them", text[:last]):
        return None
    if name == "burn" and label and label.weak and sentence.strange(first, label.start):
        return None  # someone else spends it
    if name == "runway" and grip < 3 and not any(other.name in ("cash", "burn") for other in sentence.labels):
        return None  # something else lasts that long
    if number.kind == "count" and ((name in MARKETS and value < _LEAST_MARKET) or (name == "price" and grip < 3)):
        return None
    stop = min([last, *(other.start for other in sentence.numbers if other.start >= number.end)])
    per = period_in(text[number.end : stop]) or period_in(f"{text[first : number.start]} {sentence.beside}")
    mention = Mention(name, value, number.figure.currency, sentence.passage, per, grip=grip, upper=number.most)
    mention = _doubted(sentence, mention, number, (first, start), (end, last))
    when = find_when(text[first : end if name in TERMS else last]) or find_when(lead_in) or find_when(sentence.beside)
    ahead = says("future", f"{sentence.beside} {text[: end if name in TERMS else last]}") and not says("today", said)
    when = when or _heading_date(sentence)
    if ahead and not says("future", said) and says("present", text[first:last]):
        ahead, mention = False, replace(mention, setting="Its sentence also speaks of plans.")
    elif not when and find_dates(text[:last]) and not says("today", said) and name in GROWS:
        mention = replace(mention, setting="It is dated, with no year.")
    timed = _in_time(_in_its_place(mention, says("us", text[:last])), when, ahead, said)
    if timed and timed.sure and name == "burn" and not timed.per and (grip < 3 or timed.tense == "planned"):
        return replace(timed, doubt="It may be for a month or for a year.")
    if timed and timed.tense == "planned" and says("today", sentence.beside) and not says("future", sentence.beside):
        return replace(timed, tense="actual", when=None, setting=AIMED_AT)
    if timed and timed.sure and timed.tense == "planned" and (grip < 3 or not _is_a_plain_plan(sentence, start, end)):
        return replace(timed, doubt=_WORDY)
    return timed


def _heading_date(sentence: _Sentence) -> When | None:
    """A heading that opens with a date to come, such as `Year 2`, dates the lines that hold nothing but a figure.

    Not on a drawn slide, where the order of the text does not say what it stands over.
    """
    heading = sentence.passage.heading
    when = find_when(heading)
    opens = when and when.ahead and not words_in(heading[: when.start]) and not sentence.passage.block.box
    return when if opens and not sentence.beside and not sentence.strange(0, len(sentence.text)) else None


def _is_a_plain_plan(sentence: _Sentence, start: int, end: int) -> bool:
    """`Target: firms with $9M in revenue` has a plan's word too. A date allows a few more words before the figure."""
    text = sentence.text
    opening, _ = sentence.clause(start, end, _STATEMENT_END)
    cues = words_in(" ".join(match[0] for match in CUES["future"].finditer(text)))
    before = [word for word in sentence.strange(opening, start) if word not in cues]
    theirs = sentence.passage.topics & (NOT_OURS | {"market"}) and not says("us", text)
    return len(before) <= (3 if find_when(text) else 1) and not theirs and not _is_long(sentence, start, end)


def _is_long(sentence: _Sentence, start: int, end: int) -> bool:
    return len(sentence.strange(*sentence.clause(start, end, _STATEMENT_END))) > _MOST_STRANGE


def _doubted(sentence: _Sentence, mention: Mention, number: Number, lead: _Stretch, trail: _Stretch) -> Mention:
    text, topics, name, value, grip = sentence.text, sentence.passage.topics, mention.name, mention.value, mention.grip
    is_tier = name == "price" and "model" in topics and bool(_PER_UNIT.match(text, number.end))
    if is_tier and not any(other.name not in ("price", "growth") for other in sentence.labels):
        wordy = len(sentence.strange(lead[0], number.start)) > 3 or says("cost", text) or value >= _LEAST_ROUND
        mention = replace(mention, grip=max(grip, 2), doubt=_UNLABELLED if wordy else "")
    elif name == "equity" and not grip and not sentence.strange(*trail) and not sentence.strange(*lead):
        mention = replace(mention, grip=2)  # raising so much for such a share
    elif grip < 2:
        mention = replace(mention, doubt=_UNLABELLED)
    elif name == "users" and grip == 2:
        mention = replace(mention, grip=1, doubt=_UNLABELLED)
    elif number.kind == "count" and METRICS[name].kind in ("money", "percent") and (value < _LEAST_ROUND or grip == 2):
        mention = replace(mention, grip=1, doubt="It has no unit.")
    elif name in MARKETS and _is_worked_on(sentence, lead[1], number):
        mention = replace(mention, grip=1, setting="It may be only a step towards the market's size.")
    elif doubt := _wording(sentence, name, grip, lead, trail):
        mention = replace(mention, setting=doubt, doubt=doubt if grip == 2 else "")
    return replace(mention, doubt=_RUNS_ON) if _runs_on(text, number) else mention


def _runs_on(text: str, number: Number) -> bool:
    """Whether it is only a part of what stands between two spaces, as in `$1M3$1.5M`, where a dash was lost."""
    before, after = text[: number.start].rpartition(" ")[2], text[number.end :].partition(" ")[0]
    beside = before[-1:] + after[:1]
    return UNREADABLE in beside or any(map(str.isdigit, before[-1:] + "".join(takewhile(str.isalnum, after))))


def _is_worked_on(sentence: _Sentence, start: int, number: Number) -> bool:
    """A factor of a sum, or what a share is taken of."""
    _, close = sentence.clause(number.start, number.end, _STATEMENT_END)
    after = re.sub(r"\([^)]*\)", "", sentence.text[number.start : close])
    return bool(re.search(r"[=×]|\s[x*]\s", after) or re.search(r"% of (?:\w+ )?$", sentence.text[:start]))


def _bought_by_the_round(sentence: _Sentence, first: int, last: int) -> bool:
    if any(label.name in ("cash", "burn") for label in sentence.labels):
        return says("round", sentence.text[first:last])
    return says("round", sentence.text) or "funds" in sentence.passage.topics


def _wording(sentence: _Sentence, name: str, grip: int, lead: _Stretch, trail: _Stretch) -> str:
    """A statement is plain if it is short, and nothing but plain words stand between its start and its figure."""
    text, topics = sentence.text, sentence.passage.topics
    before, after = sentence.strange(0, lead[1]), sentence.strange(*trail)
    opening, close = sentence.clause(lead[1], trail[0], _STATEMENT_END)
    starts_anew = says("us", text[slice(*lead)]) or (name in TERMS and says("today", text[slice(*lead)]))
    if starts_anew or name in (*TERMS, *MARKETS):
        before = sentence.strange(lead[0] if starts_anew or name in MARKETS else opening, lead[1])
    if says("hedge", text[lead[0] : trail[0]]) or "<" in text[lead[0] : trail[0]]:
        return "It may be a limit, and not the figure itself."
    pays = re.search(r"(?i)\b(we )?pay", text[lead[0] : trail[0]])
    if name == "raise" and grip == 3 and sentence.passage.is_heading and len(before) <= 1:
        return ""
    if name == "price" and pays and (pays[1] or not PERIOD.search(text)):
        return "It may be a payment, and no price."
    runs_on = after and not _PURPOSE.match(text, trail[0])
    other_round = runs_on or find_when(text) or ((topics or after) and "ask" not in topics)
    if grip == 2 and (name in MARKETS or (name == "raise" and other_round)):
        return "Its label is vague."
    qualified = METRICS[name].kind == "count" and sentence.strange(lead[1], trail[0])
    if before or qualified or (name == "equity" and runs_on and not text.startswith(" (", trail[0])):
        return _WORDY
    if name in (*TERMS, *MARKETS, "runway_after"):  # what follows says what the round is for, or what the market is
        return _WORDY if sentence.strange(opening, lead[1]) and _is_long(sentence, lead[1], trail[0]) else ""
    stands_alone = starts_anew or says("present", text[lead[0] : trail[1]]) or ":" in text[opening : trail[0]]
    premise = not stands_alone and words_in(text[slice(*lead)]) and sentence.strange(trail[1], close)
    return _WORDY if after or premise or _is_long(sentence, lead[1], trail[0]) else ""


def _in_its_place(mention: Mention, ours: bool) -> Mention | None:
    """What the headings above a figure make of it."""
    name, topics = mention.name, mention.passage.topics
    at_home = "ask" if name in (*TERMS, "runway_after") else "market" if name in MARKETS else "traction"
    at_home = "model" if name == "price" else at_home
    foreign = topics & (NOT_OURS if name in (*TERMS, *MARKETS) else NOT_OURS | {"market"})
    if name in _RUNNING and mention.sure and mention.grip == 3 and topics <= {"team", AFTER_TEAM}:
        return mention
    if name == "raise" and ours and mention.grip == 3:
        foreign &= {"competition", "others"}
    if foreign and (at_home not in topics or "others" in topics):
        named = mention.grip == 3 and name in (*TERMS, *MARKETS) and "competition" not in topics
        if not (named or (ours and mention.grip > 1)):
            return None
        return replace(mention, setting="Its slide is about something else, so it may not be the company's own.")
    priced = name == "price" and (TOPICS["model"].search(mention.passage.heading) or not topics & _AHEAD)
    titled = name == "raise" and mention.grip == 3 and mention.passage.is_heading and topics == {"milestones"}
    if name in MARKETS or titled or (at_home in topics and (priced or (at_home == "ask" and "plans" not in topics))):
        return mention
    if "plans" in topics and name == "raise" and ours and mention.grip == 3:
        return replace(mention, setting="It may be a later round.")
    if "plans" in topics and says("today", mention.passage.text) and mention.passage.block.role != "row":
        return replace(mention, setting=AIMED_AT)
    if "plans" in topics:
        return replace(mention, tense="planned", setting="")
    if "funds" in topics and name not in (*TERMS, "runway_after") and not ours:
        return None
    if "milestones" in topics or ("ask" in topics and name in GROWS and not ours):
        tense: Tense = "actual" if "traction" in topics or ours or name in TERMS else "planned"
        return replace(mention, tense=tense, setting=AIMED_AT)
    if topics & {UNCLEAR, AFTER_TEAM}:
        return replace(mention, setting="It may belong to the part of the deck above it.")
    return mention


def _in_time(mention: Mention | None, when: When | None, ahead: bool, said: str) -> Mention | None:
    if not mention:
        return None
    name = mention.name
    if name in ("som", "runway_after") or (name in MARKETS and not ahead and not (when and when.ahead)):
        return mention
    if name in MARKETS or (name in TERMS and mention.tense == "actual" and (ahead or when)):
        return replace(mention, setting="It may be of another time than today.")
    mention = replace(mention, when=when.name if when else None)
    if when and METRICS[name].periodic and name != "price" and not mention.per and "-" not in when.name:
        mention = replace(mention, per="month" if when.name.startswith("month") else "year")
    if ahead or (when and when.ahead):
        return replace(mention, tense="planned", setting="")
    if when and when.marked_actual:
        return replace(mention, tense="actual")
    if (
        mention.tense == "actual"
        and says("past", said)
        and not says("today", said)
        and name in GROWS
        and not mention.per
    ):
        return replace(mention, tense="past")
    if mention.tense == "actual" and when:
        old = this_month() - (month_of(when.name) or 0) > _STALE
        if old or (when.name.isdigit() and "traction" not in mention.passage.topics):
            return replace(mention, setting="It is dated, and may be a forecast or out of date.")
    return mention
