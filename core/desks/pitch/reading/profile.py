"""Who is pitching, what they do and at what stage, and the two red flags that a deck can state in words."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from core.desks.pitch.reading.deck import NOT_OURS, Deck, Passage
from core.desks.pitch.reading.values import find_numbers
from core.desks.pitch.reading.vocabulary import CUES, PLAIN, STAGES, TOPICS, find_labels, says, words_in
from core.desks.pitch.records.terms import key_terms
from core.evidence.findings import Source

_NAME = r"[A-Z0-9À-Þ][\w&'’.-]*(?: (?:& )?[A-Z][\w&'’.-]*){0,3}"
_COVER, _BODY = 6, 400  # sentences in which a deck names itself, and says what it does
_PROMISE = re.compile(r"(?i)\byour?\b|[?!]$|\bfound(?:ed|ers?)\b|\bCEO\b")
_ADDRESS = ("@", "://", "www.")
_FOR_WHOM = re.compile(r"(?i) (?:for|that|which) ")
_LEAST_TERMS, _TERMS_OF_A_TAGLINE, _WORDS_OF_A_TAGLINE = 3, 5, 8


@dataclass(frozen=True)
class Said:
    """A field whose value is words."""

    field: str
    value: str
    passage: Passage
    doubt: str = ""


@dataclass(frozen=True)
class Profile:
    """The name, the stage and `sure_description` are facts. The rest may hold a guess, and serves only to search."""

    company: str | None
    subject: list[Source]
    stage: str | None
    sure_description: str = ""

    @property
    def description(self) -> str:
        return " ".join(s.quote if s.quote[-1] in ".!?…" else f"{s.quote}." for s in self.subject)

    @property
    def terms(self) -> str:
        return " ".join(key_terms(self.description, self.company))


def read_profile(deck: Deck, company: str | None) -> list[Said]:
    """`company` is the name, where a person gave it."""
    names = sorted(_names(deck), key=lambda said: bool(said.doubt))
    named = names[0] if names else None
    if named and any(not one.doubt and not {*words_in(one.value)} & {*words_in(named.value)} for one in names[1:]):
        named = replace(named, doubt="The cover bears another name too.")
    guessed = not company and bool(named and named.doubt)
    company = company or (named.value if named else "")
    found = [named, _description(deck, company, guessed), _stage(deck), *_flags(deck, company)]
    for passage in deck.saying(r"^(?:sector|industry|vertical|category) ?[:|] ?\w[^|]*$", tuple(NOT_OURS))[:1]:
        found.append(Said("sector", re.split(r"[:|]", passage.text, maxsplit=1)[1].strip(), passage))
    return [replace(said, doubt=deck.doubt(said.passage) or said.doubt) for said in found if said]


def _names(deck: Deck) -> Iterator[Said]:
    """A title is the name if the deck uses it again, or if it is one word alone above the rest."""
    body, guess = deck.passages[:_BODY], "It may not be the company's name."
    lower = {word for passage in body for word in re.findall(r"(?<![\w.@/])[a-z]+\b(?![.@]\w)", passage.text)}
    for place, passage in enumerate(p for p in body[:_COVER] if p.block.page == body[0].block.page):
        if labelled := re.match(rf"(?i:company|startup|(?:company |project )?name) ?[:|] ?({_NAME})", passage.text):
            yield Said("company", labelled[1].rstrip("."), passage)
        if re.search(r"(?i)\bfounder|\bCEO\b", passage.text):
            continue
        for part in re.split(r" [-–—|·•/] |[:,(]", passage.text):
            name = re.sub(r"^\W+|\W+$", "", " ".join(CUES["document"].sub("", part).split()))
            if not re.fullmatch(_NAME, name) or _is_no_name(name) or (part.endswith(("!", "?")) and place == 0):
                continue
            uses = [p.text for p in body if p is not passage and name.lower() in p.text.lower()]
            coined = not lower.issuperset(words_in(name))
            acts = any(re.match(rf"(?i){re.escape(name)} (?:is|[a-z]+s)\b", text) for text in uses)
            alone = place == 0 and passage.is_heading and part == passage.text and " " not in name
            address = "-?".join(map(re.escape, name.split()))
            addressed = any(re.search(rf"(?i){address}\.[a-z]{{2,}}\b", p.text) for p in body)
            # On a drawn cover, a badge or a slogan comes first as often as the name does, and recurs as often.
            titles = place == 0 and (alone or (_in_prose(name, body) if passage.block.box else bool(uses)))
            whole = part == passage.text.rstrip(":")
            sure = ((acts or addressed) and whole) or (coined and titles) or (acts and place == 0)
            leads = place == 0 or " " not in name or name.isupper()  # further down, several words are a subtitle
            if (
                sure
                or (leads and (passage.is_heading or (uses and passage.text.startswith(part))))
                or (coined and place == 0 and uses)
                or (name == passage.text and " " not in name)
            ):
                spelled = (m[0] for text in uses if (m := re.search(f"(?i){re.escape(name)}", text)))
                name = next((one for one in spelled if name.isupper() and one[0].isupper() and not one.isupper()), name)
                spaced = _with_its_spaces(name, body)
                doubt = "The deck spells it in two ways." if spaced != name else "" if sure else guess
                yield Said("company", spaced, passage, doubt)
    acting = [(m[1], p) for p in body if (m := re.match(rf"({_NAME}) (?:is|[a-z]+s) ", p.text)) and not p.is_heading]
    acting = [(name, p) for name, p in acting if not (p.block.cells or _is_no_name(name) or words_in(name)[0] in lower)]
    for name, times in Counter(name for name, _ in acting).most_common(1):
        passage = next(p for other, p in acting if other == name)
        sentence = passage.text.endswith(".")  # "Firing schedules for studios" has no verb
        opens = sentence and passage is body[0] and (" " in name or not name.endswith("s"))
        if opens or times > 1 or (sentence and " " not in name):
            yield Said("company", name, passage, "" if opens else guess)


def _in_prose(name: str, body: Sequence[Passage]) -> bool:
    """Whether a sentence past the cover spells it with capitals, other than at its start."""
    inside = re.compile(rf"(?<=[a-z,] )(?=[A-Z])(?i:{re.escape(name)})\b")
    return any(inside.search(p.text) for p in body if p.block.page != body[0].block.page)


def _with_its_spaces(name: str, body: Sequence[Passage]) -> str:
    """A logo, or a PDF's text, may close up words that the deck's own sentences keep apart."""
    apart = re.sub(r"(?<=[a-z])(?=[A-Z])", " ?", re.escape(name))
    spellings = (match[0] for passage in body for match in re.finditer(rf"\b{apart}\b", passage.text))
    return next((one for one in spellings if one != name), name)


def _is_no_name(name: str) -> bool:
    words = words_in(name)
    labelled = any(label.end - label.start == len(name) for label in find_labels(name))
    topical = any(topic.fullmatch(re.sub(r"(?i)^(?:the|our) ", "", name)) for topic in TOPICS.values())
    return len(name) < 2 or PLAIN.issuperset(words) or words[0] in ("we", "our", "this") or labelled or topical


def describing(deck: Deck, company: str) -> list[Passage]:
    """The sentences that may say what the company does: its own statements, its cover, and its product's slide."""
    body = deck.passages[:_BODY]

    def place(passage: Passage) -> int:
        if _acts(passage.text, company) and passage.topics <= {"product"}:
            return 0
        on_the_cover = (passage.block.page, passage.heading) == (body[0].block.page, body[0].heading)
        return 1 if on_the_cover and not passage.topics else 2 if passage.topic == "product" else 3

    prose = [replace(p, text=_before_its_figures(p.text)) for p in body if p.block.role in ("text", "heading")]
    prose = [p for p in prose if len(key_terms(CUES["document"].sub("", p.text), company or None)) >= 2]
    prose = [p for p in prose if not any(sign in p.text for sign in _ADDRESS)]
    return sorted((p for p in prose if place(p) < 3), key=place) or [p for p in prose if not p.is_heading][:2]


def _before_its_figures(text: str) -> str:
    figures = [number.start for number in find_numbers(text) if number.kind in ("money", "percent")]
    return re.sub(r"(?:^|,| and )(?:(?!,| and ).)*$", "", text[: figures[0]]) if figures else text


def _acts(text: str, company: str) -> bool:
    """`Acme is a …`, `Acme is … for …`, or a verb with an object: not `Acme is different`, nor `Acme steps in`."""
    does = r"is (?:an?|the) |is (?:[\w-]+(?<!ed) ){1,4}for |(?!was|has|is )[a-z]+s (?!(?:in|on|at|to|up|out|for|with) )"
    subject = rf"{re.escape(company)}(?: \([^)]*\))? (?:{does})|" if company else ""
    return bool(re.match(rf"(?i)\W*(?:{subject}we (?:make|build|sell|help|provide|offer) )", text))


def _description(deck: Deck, company: str, guessed: bool) -> Said | None:
    """A statement of what the company is or does, or a cover line that is long and concrete enough to be no slogan."""

    def promise(passage: Passage) -> tuple[bool, bool, bool, int]:
        text = passage.text
        says_for_whom = bool(_FOR_WHOM.search(text)) or bool(company and company in text)
        terms = min(len(key_terms(text, company or None)), 5)
        return not says("document", text), says_for_whom and not _PROMISE.search(text), passage in cover, terms

    passages, cover = describing(deck, company), deck.passages[:_COVER]
    for passage in passages:
        text, terms = passage.text, len(key_terms(passage.text, company or None))
        goes_on = any(p.text.startswith("It ") for before, p in pairwise(cover) if before == passage)
        long = goes_on or (terms >= _TERMS_OF_A_TAGLINE and len(text.split()) >= _WORDS_OF_A_TAGLINE)
        tagline = passage in cover and not passage.topics and long and _FOR_WHOM.search(text) and text.endswith(".")
        tagline = tagline and not says("document", text)
        # Past the cover, a slide's "Acme keeps fees low" is as likely a virtue as the business.
        defines = passage in cover or not passage.block.box or f"{company} is ".lower() in text.lower()
        stated = _acts(text, company if defines and not guessed else "") and passage.topics <= {"product"}
        if (stated or tagline) and terms >= _LEAST_TERMS and not _PROMISE.search(text):
            return Said("description", text, passage)
    best = max(passages[:10], key=promise, default=None)
    return Said("description", best.text, best, "It may be a slogan, and not what is sold.") if best else None


def stage_in(text: str) -> str | None:
    found = [(match.start(), name) for name, words in STAGES.items() if (match := words.search(text))]
    return min(found)[1] if found else None


def _stage(deck: Deck) -> Said | None:
    """The round on offer, not one that is past or hoped for."""
    found = []
    for place, passage in enumerate(deck.passages):
        if not (stage := stage_in(passage.text)) or passage.topics & (NOT_OURS | {"plans", "milestones"}):
            continue
        match = STAGES[stage].search(passage.text)
        lead = passage.text[: match.start() if match else 0]
        names = {label.name for label in find_labels(passage.text) if not label.weak}
        if "other" in names or says("future", lead) or re.search(r"\b(?:to|before|after) (?:\w+ )?$", lead):
            continue
        announced = len(passage.text.split()) <= 8 and (place < _COVER or "ask" in passage.topics)
        if "raise" in names or announced or re.search(r"(?i)\b(?:stage|round) ?[:|] ?$", lead):
            found.append(Said("stage", stage, passage))
        elif place < _COVER or "ask" in passage.topics or re.search(r"(?i)\bround\b", passage.text):
            found.append(Said("stage", stage, passage, "It may be another round than this one."))
    plain = [said for said in found if not said.doubt]
    if len({said.value for said in plain}) > 1:
        return replace(plain[0], doubt="The deck names another stage too.")
    return next(iter(plain or found), None)


def _flags(deck: Deck, company: str) -> Iterator[Said]:
    """Sure only where the company says it of itself."""
    for cue, field, value, home in (("solo", "founders", "1", "team"), ("no_model", "revenue_model", "none", "model")):
        found = []
        for passage in deck.passages:
            if not (match := CUES[cue].search(passage.text)) or passage.topics & (NOT_OURS - {home} | {"market"}):
                continue
            lead = passage.text[: match.start()]
            if says("them", lead) or says("hedge", lead) or re.search(r"(?i)n['’]t |\b(?:for|was) (?:\w+ )?$", lead):
                continue
            ours = {*PLAIN, *words_in(company)}.issuperset(words_in(lead))
            plain = ours or (home in passage.topics and lead.rstrip().endswith((",", "(", "-", "–", "—", "|", ":")))
            found.append(Said(field, value, passage, "" if plain else "It may be said of someone else."))
        yield from sorted(found, key=lambda said: bool(said.doubt))[:1]
