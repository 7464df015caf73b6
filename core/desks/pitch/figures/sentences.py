"""What a sentence's figures mean: whose they are, for what period, and whether they have happened yet."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal

from core.desks.pitch.deck import Passage
from core.desks.pitch.figures.context import Context
from core.desks.pitch.figures.cues import CLAUSE_END, cue, last_end
from core.desks.pitch.figures.dating import months_named, period_dated
from core.desks.pitch.figures.labels import OTHER, Label, find_labels
from core.desks.pitch.figures.metrics import GROWS, MARKETS, METRICS, TERMS
from core.desks.pitch.figures.numbers import Number
from core.desks.pitch.figures.owners import is_someone_elses
from core.desks.pitch.figures.pairing import Pair, pair_up
from core.desks.pitch.figures.reading import PERIOD, Period, Reading, Span, Status, period_in

_FUTURE = cue(
    r"will(?! last)|(?:would|should)(?! love| like| know)|could|\w+['’]ll|hop(?:e|ing) to|expect\w*|forecast\w*"
    r"|project(?:ed|ing|ions?)|(?<=we )project|(?:if|once) we|break[- ]?even at|milestones? (?:for|with)"
    r"|^at(?= [\d,]+ \w+,? we (?:reach|hit|get|break))"
    r"|target(?:s|ed|ing)?(?! market)|goal|aim(?:s|ing)?|plan(?:s|ning)? (?:to|for|is)|planned|(?:the|our) plan"
    r"|on track|anticipat\w+|budgeted|to (?:reach|hit|get to|grow|scale|achieve|take us)"
    r"|(?:gets?|takes?|brings?) us to|path to|next (?:year|\d+ months)"
    r"|(?:by|in) (?:year|month) \d+|by (?:the )?(?:end|year.end)|within \w+ (?:months|years)|at scale|rising to"
    r"|(?:after|post)[- ](?:the |this )?(?:raise|round|clos\w+|funding)|(?:FY ?)?(?:20)?\d\d ?(?-i:[EFP])"
)
_PRESENT = cue(r"today|now|current(?:ly)?|as of|actuals?|at present|so far|to date|we have|existing|reached")
_PAST = cue(r"ago|last year|at launch|started (?:at|with)|used to")
_EARLIER_ROUND = cue(
    r"raised|closed|previous(?:ly)?|prior|last (?:round|year)|earlier|to date|so far|backed|secured|was|went public"
)
_AFTER_RAISE = cue(
    r"(?:after|with|post|including|from)[- ](?:the |this |our )?(?:new )?"
    r"(?:raise|round|clos\w+|funding|investment|money)"
    r"|(?:this|the) (?:raise|round|funding|capital|investment)|extend\w*|to fund|funds|buys?|raising|seeking|proceeds"
)
_ROUGHLY = re.compile(
    r"(?:~|≈|>|\b(?:about|around|roughly|approx\w*\.?|nearly|almost|over|under|more than|c\.) )$", re.I
)
_THE_ASK = re.compile(
    r"(?:the |our )?(?:ask|raise|raising|round|fundraise|funding ask|(?:(?:pre-?)?seed|series [A-D])(?: round)?)", re.I
)
_BARE_AMOUNT = re.compile(r"(?:(?:amount|size|target|total)\W+)?", re.IGNORECASE)  # before it, under such a heading
_NOT_YET = cue(r"potential|prospective|target|waitlist|pilots?|new|added|lost|churned|interview\w*|survey\w*|top|first")
_THIS_ROUND = re.compile(r"raising|seeking|opening|\bnow\b|this round", re.IGNORECASE)
_AROUND_THE_ROUND = re.compile(r"\b(before|after) (?:the|this) (?:investment|round|raise)\b", re.IGNORECASE)
_LATER_ROUND = re.compile(r"next round|future|later|follow(?:ed|ing) by", re.IGNORECASE)
_SOLD_BY_OTHERS = cue(r"sales (?:\w+ )?(?:on|through|via) (?:the|our) (?:platform|marketplace)")
_GREW = cue(r"gr[eo]w(?:s|n|ing)?|rose|increased|up")
_THE_COMPANY = cue(r"we|they|it|that|which|business|company|^\W*(?:now|currently|still|already)")
_ADJECTIVE = 22  # characters before a label in which its period can stand, as in "average monthly net burn"
_SOON = 6  # months; a round, or a year's end, that is nearer than this is still spoken of as now
_SMALLEST_MARKET = 10**6


def read_sentence(text: str, passage: Passage, context: Context) -> Iterator[Reading]:
    """`text` is the passage's own, or a label and a number that its layout puts together."""
    pairs, numbers = pair_up(text)
    opener = next((n for n in numbers[:1] if n.kind == "money" and _BARE_AMOUNT.fullmatch(text[: n.start])), None)
    if opener and _THE_ASK.fullmatch(passage.heading) and all(pair.number is not opener for pair in pairs):
        pairs = [Pair.implied(Label("raise", "money", "", weak=True), opener), *pairs]
    for pair in pairs:
        sentence = _Sentence(text, passage, context, pair, pairs, numbers)
        if reading := sentence.reading():
            yield reading
            if reading.status == "projected" and reading.earlier:  # a plan starts from where things stand
                yield Reading(
                    reading.name, reading.earlier, reading.source, reading.currency, reading.period, weak=True
                )


@dataclass(frozen=True)
class _Sentence:
    text: str
    passage: Passage
    context: Context
    pair: Pair
    pairs: list[Pair]
    numbers: list[Number]

    def reading(self) -> Reading | None:
        name, number = self._name(), self.pair.number
        lead = self.text[: number.start]
        if name == OTHER or is_someone_elses(name, lead, self._start, self.passage.topic, self.context):
            return None
        roughly = bool(_ROUGHLY.search(lead)) or self.text[number.figure.end :][:1] == "+"
        span = Span.of(name, number.figure, roughly)
        if number.upper:
            span = replace(span, high=max(span.high, Span.of(name, number.upper).high))
        if name == "growth" and number.kind == "ratio":  # 3x is 200% more
            span = Span(*(max(value - 1, Decimal(0)) * 100 for value in (span.value, span.low, span.high)))
        months = months_named(self._clause(), self.context.today)
        reading = Reading(
            name,
            span,
            self.passage.source,
            number.figure.currency,
            self._period(name) if METRICS[name].periodic else None,
            self._status(name, months),
            max(months, default=self.context.month if re.search(r"(?i)\btoday\b", self._clause()) else None),
            self.pair.mark.label.weak or self.passage.block.role == "notes" or self._is_lesser(name),
            of=self._what_grew() if name == "growth" else None,
        )
        if number.earlier and name in GROWS:
            return replace(reading, earlier=Span.of(name, number.earlier), months_earlier=self._months_of_change())
        return reading

    @property
    def _start(self) -> int:
        return min(self.pair.mark.start, self.pair.number.start)

    @property
    def _end(self) -> int:
        return max(self.pair.mark.end, self.pair.number.end)

    def _clause(self) -> str:
        """The pair with its own words on either side, up to a comma or the next pair of its kind."""
        rivals = [p for p in self.pairs if p is not self.pair and p.number.kind == self.pair.number.kind]
        start = max([0, *(p.number.end for p in rivals if p.number.end <= self._start)])
        start = max([start, *(m.end() for m in CLAUSE_END.finditer(self.text, 0, self._start))])
        return self.text[start : self._end] + self._tail()

    def _tail(self) -> str:
        following = [min(p.mark.start, p.number.start) for p in self.pairs]
        end = min([len(self.text), *(place for place in following if place >= self._end)])
        tail = CLAUSE_END.split(self.text[self._end : end])[0]
        return re.split(r"\(?(?:up|down) from|\b(?:to|which|that|vs)\b", tail)[0]

    def _name(self) -> str:
        label, clause = self.pair.mark.label, self._clause()
        lead = self.text[: self._start]
        if label.name == "runway":
            on_the_ask = self.passage.topic in ("ask", "plans") and self.passage.heading not in self.context.beside_cash
            of_the_round = on_the_ask or self.passage.text in self.context.about_the_round
            after = _AFTER_RAISE.search(lead + clause) or _FUTURE.search(clause) or of_the_round
            return "runway_after" if after and not _PRESENT.search(clause) else "runway"
        if label.name == "revenue" and re.search(r"(?i)recurring", clause):
            return {"month": "mrr", "year": "arr"}.get(period_in(clause) or "", "revenue")
        if label.name == "revenue" and _SOLD_BY_OTHERS.search(clause):
            return "gmv"
        if label.name in ("margin", "churn") and self.text[: self.pair.number.start].endswith(" by "):
            return OTHER  # a change, not a level
        if label.name in TERMS and self._is_another_round(clause, lead):
            return OTHER
        if label.name == "valuation" and (when := _AROUND_THE_ROUND.search(clause)):
            return "pre_money" if when[1].lower() == "before" else "post_money"
        if label.name == "equity" and not any(p.mark.label.name in TERMS[:-1] for p in self.pairs):
            return OTHER if label.weak or self.passage.topic == "team" else "equity"
        if label.name == "growth" and self._something_else_grew(lead):
            return OTHER
        if label.name == "price" and label.weak and not self._period("price"):
            return OTHER
        if label.name in ("customers", "users") and (self.passage.topic == "market" or _NOT_YET.search(clause)):
            return OTHER
        if label.name == "tam" and label.weak and self.pair.number.figure.value < _SMALLEST_MARKET:
            return OTHER
        return label.name

    def _is_another_round(self, clause: str, lead: str) -> bool:
        if re.search(r"(?i)raising|seeking|looking|\bask", clause):
            return False
        cues = list(_EARLIER_ROUND.finditer(lead + clause))
        return bool(cues) and not _THIS_ROUND.search((lead + clause)[cues[-1].end() :])

    def _something_else_grew(self, lead: str) -> bool:
        if self.passage.topic == "market" or re.search(r"(?i)\b(?:market|industry|TAM)\b", lead):
            return True
        subject = CLAUSE_END.split(lead)[-1]
        is_named = self.context.company and self.context.company in subject
        is_verb = _GREW.match(self.text, self.pair.mark.start)
        return bool(is_verb and subject.strip()) and not (is_named or _THE_COMPANY.search(subject) or self._what_grew())

    def _is_lesser(self, name: str) -> bool:
        return name == "burn" and bool(re.search(r"(?i)gross", self._clause()))

    def _period(self, name: str) -> Period | None:
        number, mark = self.pair.number, self.pair.mark
        after = self.text[number.end : self._end] + self._tail()
        adjectives = CLAUSE_END.split(self.text[max(0, self._start - _ADJECTIVE) : self._start])[-1]
        before = adjectives + self.text[self._start : number.start]
        if name == "growth":  # "MoM" is a label too, so the tail stops short of it
            after = CLAUSE_END.split(self.text[number.end :])[0]
            after = re.split(r"\bfrom\b|\d", after)[0] if PERIOD.search(re.split(r"\d", after)[0]) else ""
        if name == "price" and re.match(r"(?i)MRR|ARR", self.text[mark.start :]):
            return "month" if self.text[mark.start] in "mM" else "year"
        if stated := period_in(after) or period_in(before):
            return stated
        if name in ("revenue", "gmv") and months_named(self._clause(), self.context.today):
            return period_dated(self._clause())
        if name == "burn" and re.search(r"(?i)burned .* in (?:Q[1-4]|20\d\d)", self._clause()):
            return period_dated(self._clause())
        return "month" if name == "burn" else None

    def _status(self, name: str, months: list[int]) -> Status:
        clause = self._clause()
        far_off = any(month > self.context.month + _SOON for month in months)
        if name in (*MARKETS, "runway_after"):
            return "actual"
        if name in TERMS:
            return "projected" if far_off or _LATER_ROUND.search(clause) else "actual"
        upto = self.text[: self._end] + self._tail()
        future, present = last_end(upto, _FUTURE), last_end(upto, _PRESENT)
        dated_ahead = any(month > self.context.month and (month % 12 or far_off) for month in months)
        if dated_ahead or future > present or re.search(r"(?i)\bby (?:\w+ )?20\d\d", clause):
            return "projected"
        if self.passage.topic == "plans" and not present:
            return "projected"
        return "past" if _PAST.search(clause) and not self.pair.number.earlier and name != "growth" else "actual"

    def _what_grew(self) -> str | None:
        marks = [mark for mark in find_labels(self.text) if mark.label.name in GROWS]
        if re.search(r"(?i)\buser (?:base|growth)", self._clause()):
            return "users"
        before = [mark for mark in marks if mark.start < self._end + len(self._tail())]
        return before[-1].label.name if before else marks[0].label.name if marks else None

    def _months_of_change(self) -> Decimal | None:
        paired = [pair.number for pair in self.pairs]
        durations = [n.figure.value for n in self.numbers if n.kind == "months" and n not in paired]
        if durations:
            return durations[0]
        if len(months := months_named(self.text, self.context.today)) >= 2:
            return Decimal(abs(months[1] - months[0])) or None
        says_a_year = re.search(r"(?i)\b(?:a|last|past) year\b", self.text[self.pair.number.end :])
        is_its_period = period_in(self._tail()[: len(" a year ")])  # "$2M a year"
        return Decimal(12) if says_a_year and not is_its_period else None
