"""Team, market and product: what the deck shows, what it leaves out, and its red flags."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import groupby

from core.desks.pitch.case import PitchThresholds
from core.desks.pitch.reading.deck import Deck
from core.desks.pitch.records.metrics import GROWS, MARKETS, UNIT_ECONOMICS, parts_of
from core.desks.pitch.rules.sheet import Sheet
from core.evidence.findings import Finding, Source, quoted, working
from core.evidence.readings import Reading
from core.evidence.report import Basis, Tone
from core.evidence.wording import joined, listed

TEAM, MARKET, PRODUCT = "Team", "Market", "Product"
_LEAST_WORDS = 4  # of a line worth quoting; a shorter one is a caption or a button


@dataclass(frozen=True)
class Topic:
    """Something that a committee expects a deck to cover."""

    code: str
    section: str
    name: str
    question: str
    words: str = ""
    heading: str = ""
    figures: tuple[str, ...] = ()


REVENUE_MODEL = Topic(
    "revenue_model", PRODUCT, "how it makes money", "Who pays, how much, and how often?",
    heading="model", figures=("price", "mrr", "arr", "revenue"),
)  # fmt: skip
TOPICS = [
    Topic("subject", PRODUCT, "what the company does", "What do you sell, and to whom?", figures=("description",)),
    Topic(
        "team", TEAM, "who the team is", "Who are the founders, and are they full time?",
        r"\b(?:co-?founders?|founders?|founded by|CEO|CTO|COO|builder|our team|team of)\b",
        heading="team",
    ),
    Topic(
        "experience", TEAM, "the team's experience", "What has this team done that fits it for this market?",
        r"\b(?:ex-\w+|formerly|former|previously (?!raised)|PhD|years (?:at|in|of|as)|second-time|serial"
        r"|worked at|alumni|led)\b",
    ),
    Topic(
        "market_size", MARKET, "the size of the market", "How many buyers are there, and what would each pay?",
        heading="market", figures=MARKETS,
    ),
    Topic(
        "competition", MARKET, "the competition", "What do customers use today, and why would they switch?",
        r"\b(?:competit\w+|incumbents?|alternatives?|rivals?|unlike|first.mover)\b", heading="competition",
    ),
    Topic(
        "go_to_market", MARKET, "how it reaches customers", "Which channel brings customers, and at what cost?",
        r"\b(?:go.to.market|GTM|sales (?:team|motion|channel)|outbound|inbound|referrals?|resellers?"
        r"|distribution|partnerships?)\b",
    ),
    Topic(
        "problem", PRODUCT, "the problem", "Whose problem is this, and what does it cost them?",
        heading="problem",
    ),
    Topic(
        "traction", PRODUCT, "traction", "Who uses it today, and how has that changed month by month?",
        heading="traction", figures=GROWS,
    ),
    REVENUE_MODEL,
    Topic(
        "unit_economics", PRODUCT, "unit economics", "What does a customer cost to win, and how long do they stay?",
        figures=UNIT_ECONOMICS,
    ),
    Topic(
        "raise", PRODUCT, "the size of the raise", "How much is being raised, and on what terms?",
        heading="ask", figures=("raise",),
    ),
    Topic(
        "burn", PRODUCT, "its cash or burn", "What is in the bank, and what is the monthly net burn?",
        figures=("cash", "burn", "runway", "runway_after"),
    ),
]  # fmt: skip

ESSENTIAL = ("subject", "team", "traction", "raise")  # without these, a pitch cannot advance


def red_flags(figures: Sheet, limits: PitchThresholds) -> Iterator[Finding]:
    if (founders := figures.fact("founders")) and founders.value == "1":
        sources = [quoted(founders.quote, founders.where)]
        yield Finding("solo_founder", "The company has one founder.", Basis.INPUT, sources, TEAM, "flag")
    earns = any(figure.value for name in REVENUE_MODEL.figures if (figure := figures.get(name)))
    if (model := figures.fact("revenue_model")) and model.value == "none" and not earns:
        text = "The deck says that there is no revenue model yet."
        yield Finding("no_revenue_model", text, Basis.INPUT, [quoted(model.quote, model.where)], PRODUCT, "flag")
    share = figures.get("top_customer")
    if share and share.value > Decimal(str(limits.max_customer_share)):
        text = f"One customer brings {share.shown} of revenue, over the fund's {limits.max_customer_share:g}%."
        steps = working(f"{share.shown} > {limits.max_customer_share:g}%")
        yield Finding("dominant_customer", text, Basis.COMPUTED, [share.source, steps], MARKET, "flag")


def gaps(figures: Sheet) -> list[Topic]:
    """The essentials that only a fact can supply, and none does. No customers at all is no traction."""
    known = {fact.field for fact in figures.facts if fact.value != "0"}
    return [topic for topic in TOPICS if topic.code in ESSENTIAL and topic.figures and known.isdisjoint(topic.figures)]


def coverage(deck: Deck, figures: Sheet, readings: Sequence[Reading], by_words: bool) -> list[Finding]:
    """What the deck shows of each topic. Without `by_words`, it is in a language whose words the rules cannot miss."""
    covered: dict[object, Finding] = {}
    for topic in TOPICS:
        finding = _coverage(topic, deck, figures, readings)
        if by_words or finding.sources[0].basis is Basis.INPUT:
            covered.setdefault((finding.section, finding.tone, *finding.sources), finding)  # a sentence is quoted once
    return list(covered.values())


def _coverage(topic: Topic, deck: Deck, figures: Sheet, readings: Sequence[Reading]) -> Finding:
    def finding(code: str, text: str, sources: Sequence[Source], basis: Basis = Basis.INPUT) -> Finding:
        tone: Tone = "caution" if code == "omits" and topic.code in ESSENTIAL else "note"
        return Finding(f"{code}_{topic.code}", text, basis, list(dict.fromkeys(sources))[:3], topic.section, tone)

    missing = topic in gaps(figures)
    if not missing and (stated := [fact for fact in figures.facts if fact.field in topic.figures]):
        shown = "; ".join(
            joined("" if field == "description" else label, listed([one.shown for one in same]))
            for (field, label), same in groupby(stated, lambda fact: (fact.field, fact.label))
        )
        return finding("shows", f"On {topic.name}: {shown.rstrip('.')}.", [quoted(f.quote, f.where) for f in stated])
    near = [one for one in readings if parts_of(one.field)[1] in topic.figures or one.field == topic.code]
    if waiting := [one for one in near if one.status == "to_check" and one.field in topic.figures]:
        return finding(
            "omits", f"On {topic.name}: a reading waits to be checked.", [quoted(r.quote, r.where) for r in waiting]
        )
    outside = () if topic.heading == "competition" else ("competition",)
    worded = [p for p in deck.saying(topic.words, outside) if not p.is_heading] if topic.words else []
    headed = deck.about(topic.heading)
    telling = [p for p in headed if len(p.text.split()) >= _LEAST_WORDS] or headed or worded
    sources = [p.source for p in telling] + [quoted(r.quote, r.where) for r in near]
    quotes = " ".join(f"“{' '.join(source.quote.split())}”" for source in list(dict.fromkeys(sources))[:3])
    if sources and (missing or (near and not topic.words)):
        return finding("omits", f"On {topic.name}, nothing is known to hold today. The deck says: {quotes}", sources)
    if sources:
        return finding("shows", f"On {topic.name}: {quotes}", sources)
    searched = working(f"Looked for {topic.name} in the {deck.words:,} words of the deck.", "search")
    return finding("omits", f"Not found in the deck: {topic.name}.", [searched], Basis.COMPUTED)
